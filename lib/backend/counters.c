/* The counting API: checks its arguments, and passes the work to a backend. */
#include "backend/counters.h"

#include <errno.h>
#include <stdlib.h>

#include <p4pmu/netburst.h>

#include "backend/host/host.h"
#include "core/base/error.h"
#include "core/event/event.h"

static COLD int no_handle(struct p4pmu_error *why)
{
	return FAIL(why, P4PMU_E_ARGUMENT,
		    "the handle is NULL; check the result of p4pmu_counters_open()");
}

static int out_of_memory(struct p4pmu_error *why)
{
	return p4pmu_fail_errno(why, ENOMEM, "open the counters");
}

static int choose_machine(struct p4pmu_counters *counters,
			  const struct p4pmu_counters_options *options, struct p4pmu_error *why)
{
	struct p4pmu_machine *machine = &counters->machine;

	if (options->backend != P4PMU_BACKEND_MOCK)
		return p4pmu_host_require(counters->os, options->machine, machine, why);
	if (options->machine)
		return p4pmu_machine_import(machine, options->machine, why);
	p4pmu_host_detect(counters->os, machine);
	if (machine->pmu == p4pmu_generic())
		*machine =
			(struct p4pmu_machine){ .size = sizeof *machine, .pmu = p4pmu_netburst(2) };
	return 0;
}

static int configure(struct p4pmu_counters *counters, const struct p4pmu_counters_options *given,
		     struct p4pmu_error *why)
{
	const uint32_t known_flags = P4PMU_COUNTERS_BY_PASS | P4PMU_COUNTERS_NO_RDPMC;
	struct p4pmu_counters_options options;
	int status = p4pmu_copy_in(&options, sizeof options, given, "p4pmu_counters_options", why);

	if (status)
		return status;
	if (options.backend > P4PMU_BACKEND_MOCK || options.flags & ~known_flags)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the options have an unknown backend or flag; see <p4pmu/counters.h>");
	if ((status = p4pmu_copy_in(&counters->plan_options, sizeof counters->plan_options,
				    options.plan, "p4pmu_plan_options", why)) ||
	    (status = choose_machine(counters, &options, why)) ||
	    (status = p4pmu_scope_import(counters->os, &counters->scope, options.scope, why)))
		return status;
	if (options.backend == P4PMU_BACKEND_MSR && counters->scope.kind != P4PMU_SCOPE_CPUS)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"the msr backend cannot follow a task; give it a scope of whole CPUs, or "
			"use the perf backend");
	counters->backend = options.backend;
	counters->flags = options.flags;
	counters->first_pass = options.first_pass;
	counters->plan_options.flags |= P4PMU_PLAN_SPLIT;
	counters->safe_ns = UINT64_MAX;
	counters->passes = 1;
	return 0;
}

static void release(struct p4pmu_counters *counters)
{
	free(counters->events);
	free(counters->scratch);
	free(counters);
}

static int make_room(struct p4pmu_counters *counters, size_t count, struct p4pmu_error *why)
{
	if (count > P4PMU_MAX_EVENTS)
		return FAIL(why, P4PMU_E_LIMIT, "%zu events are too many; open at most %d at once",
			    count, P4PMU_MAX_EVENTS);
	if (!count)
		return FAIL(why, P4PMU_E_ARGUMENT, "there are no events; give at least one");
	counters->count = count;
	counters->events = calloc(count, sizeof *counters->events);
	counters->scratch = calloc(count, sizeof *counters->scratch);
	return counters->events && counters->scratch ? 0 : out_of_memory(why);
}

/* The events come as text if that is not NULL, and otherwise as an array. */
struct source {
	const char *text;
	const struct p4pmu_event *events;
	size_t count;
};

static int take_events(struct p4pmu_counters *counters, struct source source,
		       struct p4pmu_error *why)
{
	const struct os *os = counters->os;
	int status;

	if (!source.text) {
		status = make_room(counters, source.events ? source.count : 0, why);
		if (!status && source.events)
			memcpy(counters->events, source.events,
			       source.count * sizeof *source.events);
		return status;
	}
	status = p4pmu_host_parse_on(os, &counters->machine, source.text, NULL, 0, why);
	if (status >= 0)
		status = make_room(counters, (size_t)status, why);
	if (status >= 0)
		status = p4pmu_host_parse_on(os, &counters->machine, source.text, counters->events,
					     counters->count, why);
	return MIN(status, 0);
}

static int open_backend(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	int status = counters->backend == P4PMU_BACKEND_PERF  ? p4pmu_perf_open(counters, why)
		     : counters->backend == P4PMU_BACKEND_MSR ? p4pmu_msr_open(counters, why)
							      : p4pmu_mock_open(counters, why);

	if (status || counters->pass == counters->first_pass)
		return status;
	status = p4pmu_counters_select(counters, counters->first_pass, why);
	if (status)
		counters->ops->close(counters, NULL);
	return status;
}

static int open_from(const struct os *os, struct p4pmu_counters **handle, struct source source,
		     const struct p4pmu_counters_options *options, struct p4pmu_error *why)
{
	if (!handle)
		return FAIL(why, P4PMU_E_ARGUMENT, "there is no place for the handle; give one");
	*handle = NULL;

	struct p4pmu_counters *counters = calloc(1, sizeof *counters);
	if (!counters)
		return out_of_memory(why);
	counters->os = os;
	int status = configure(counters, options, why);
	if (status || (status = take_events(counters, source, why)) ||
	    (status = open_backend(counters, why))) {
		release(counters);
		return status;
	}
	*handle = counters;
	return 0;
}

int p4pmu_counters_open_on(const struct os *os, struct p4pmu_counters **counters,
			   const struct p4pmu_event *events, size_t count,
			   const struct p4pmu_counters_options *options, struct p4pmu_error *why)
{
	return open_from(os, counters, (struct source){ NULL, events, count }, options, why);
}

int p4pmu_counters_open_events(struct p4pmu_counters **counters, const struct p4pmu_event *events,
			       size_t count, const struct p4pmu_counters_options *options,
			       struct p4pmu_error *why)
{
	return p4pmu_counters_open_on(p4pmu_os(), counters, events, count, options, why);
}

int p4pmu_counters_open(struct p4pmu_counters **counters, const char *events,
			const struct p4pmu_counters_options *options, struct p4pmu_error *why)
{
	return open_from(p4pmu_os(), counters, (struct source){ events, NULL, 0 }, options, why);
}

int p4pmu_counters_start(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	return counters ? counters->ops->start(counters, why) : no_handle(why);
}

int p4pmu_counters_stop(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	return counters ? counters->ops->stop(counters, why) : no_handle(why);
}

static NOINLINE int read_some(struct p4pmu_counters *counters, struct p4pmu_count *counts,
			      size_t count, struct p4pmu_error *why)
{
	if (!counters)
		return no_handle(why);
	if (count > counters->count || (count && !counts))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the handle has %zu events; give an array for at most that many",
			    counters->count);
	int status = counters->ops->read(counters, counters->scratch, why);
	if (!status && count)
		memcpy(counts, counters->scratch, count * sizeof *counts);
	return status;
}

int p4pmu_counters_read(struct p4pmu_counters *counters, struct p4pmu_count *counts, size_t count,
			struct p4pmu_error *why)
{
	if (counters && counts && count == counters->count)
		return counters->ops->read(counters, counts, why);
	return read_some(counters, counts, count, why);
}

int p4pmu_counters_reset(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	return counters ? counters->ops->reset(counters, why) : no_handle(why);
}

int p4pmu_counters_select(struct p4pmu_counters *counters, unsigned pass, struct p4pmu_error *why)
{
	if (!counters)
		return no_handle(why);
	if (pass >= counters->passes)
		return FAIL(why, P4PMU_E_ARGUMENT, "there is no pass %u; choose one from 0 to %u",
			    pass, counters->passes - 1);
	int status = counters->ops->select(counters, pass, why);
	if (!status)
		counters->pass = pass;
	return status;
}

int p4pmu_counters_describe(const struct p4pmu_counters *counters, struct p4pmu_counters_info *info)
{
	if (!counters)
		return P4PMU_E_ARGUMENT;
	struct p4pmu_counters_info ours = { .events = (uint32_t)counters->count,
					    .passes = counters->passes,
					    .pass = counters->pass,
					    .safe_ns = counters->safe_ns };
	return p4pmu_copy_out(info, &ours, sizeof ours);
}

const struct p4pmu_event *p4pmu_counters_event(const struct p4pmu_counters *counters, size_t index)
{
	return counters && index < counters->count ? &counters->events[index] : NULL;
}

struct p4pmu_sim *p4pmu_counters_sim(struct p4pmu_counters *counters)
{
	return counters ? counters->sim : NULL;
}

int p4pmu_counters_close(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	if (!counters)
		return 0;
	int status = counters->ops->close(counters, why);
	release(counters);
	return status;
}
