/* The counting API: checks its arguments, and passes the work to a backend. */
#include "backend/counters.h"

#include <alloca.h>
#include <stdlib.h>

#include "core/base/error.h"
#include "core/event/event.h"

static COLD int no_handle(struct p4pmu_error *why)
{
	return FAIL(why, P4PMU_E_ARGUMENT,
		    "the handle is NULL; check the result of p4pmu_counters_open()");
}

/* After a fork(), two copies of the msr backend's state would write the same registers. */
static int check_handle(const struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	if (!counters)
		return no_handle(why);
	if (counters->owner && counters->owner != counters->os->process_id(counters->os))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the registers belong to the process that opened them; after a fork, "
			    "close this handle and open another");
	return 0;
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
			(struct p4pmu_machine){ .size = sizeof *machine, .pmu = p4pmu_pmu_at(0) };
	return 0;
}

static int configure(struct p4pmu_counters *counters, const struct p4pmu_counters_options *options,
		     struct p4pmu_error *why)
{
	const uint32_t known_flags = P4PMU_COUNTERS_BY_PASS | P4PMU_COUNTERS_NO_RDPMC;
	int status;

	if (options->backend > P4PMU_BACKEND_MOCK || options->flags & ~known_flags)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the options have an unknown backend or flag; see <p4pmu/counters.h>");
	if ((status = p4pmu_copy_in(&counters->plan_options, sizeof counters->plan_options,
				    options->plan, "p4pmu_plan_options", why)) ||
	    (status = choose_machine(counters, options, why)) ||
	    (status = p4pmu_scope_import(counters->os, &counters->scope, options->scope, why)))
		return status;
	if (options->backend == P4PMU_BACKEND_MSR && counters->scope.kind != P4PMU_SCOPE_CPUS)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"the msr backend cannot follow a task; give it a scope of whole CPUs, or "
			"use the perf backend");
	counters->flags = options->flags;
	counters->first_pass = options->first_pass;
	counters->plan_options.flags |= P4PMU_PLAN_SPLIT;
	counters->safe_ns = UINT64_MAX;
	counters->passes = 1;
	return 0;
}

static int set_up(struct p4pmu_counters *counters, struct event_source source,
		  const struct p4pmu_counters_options *given, struct p4pmu_error *why)
{
	static int (*const open_backend[])(struct p4pmu_counters *, struct p4pmu_error *) = {
		[P4PMU_BACKEND_PERF] = p4pmu_perf_counters_open,
		[P4PMU_BACKEND_MSR] = p4pmu_msr_open,
		[P4PMU_BACKEND_MOCK] = p4pmu_mock_open,
	};
	struct p4pmu_counters_options options;
	int status = p4pmu_copy_in(&options, sizeof options, given, "p4pmu_counters_options", why);

	if (status || (status = configure(counters, &options, why)))
		return status;
	int count = p4pmu_events_import(counters->os, &counters->machine, source, &counters->events,
					why);
	if (count < 0)
		return count;
	counters->count = (size_t)count;
	if (!(counters->scratch = calloc(counters->count, sizeof *counters->scratch)))
		return p4pmu_fail_memory(why);
	/* Only samples have a precision, so for a count the highest is none. */
	for (size_t i = 0; i < counters->count; i++)
		if (event_of(&counters->events[i])->flags & EVENT_MOST_PRECISE)
			event_of(&counters->events[i])->precise = 0;
	if (options.backend == P4PMU_BACKEND_MSR)
		counters->owner = counters->os->process_id(counters->os);
	if (options.backend != P4PMU_BACKEND_MOCK && counters->scope.kind == P4PMU_SCOPE_CPUS &&
	    (status = p4pmu_cpu_watch_open(counters->os, &counters->scope, &counters->watch, why)))
		return status;
	status = open_backend[options.backend](counters, why);
	if (status || counters->pass == counters->first_pass)
		return status;
	return p4pmu_counters_select(counters, counters->first_pass, why);
}

int p4pmu_counters_open_on(const struct os *os, struct p4pmu_counters **handle,
			   struct event_source source, const struct p4pmu_counters_options *options,
			   struct p4pmu_error *why)
{
	if (!handle)
		return FAIL(why, P4PMU_E_ARGUMENT, "there is no place for the handle; give one");
	if (!(*handle = calloc(1, sizeof **handle)))
		return p4pmu_fail_memory(why);
	(*handle)->os = os;
	int status = set_up(*handle, source, options, why);
	if (status) {
		p4pmu_counters_close(*handle, NULL);
		*handle = NULL;
	}
	return status;
}

int p4pmu_counters_open_events(struct p4pmu_counters **counters, const struct p4pmu_event *events,
			       size_t count, const struct p4pmu_counters_options *options,
			       struct p4pmu_error *why)
{
	return p4pmu_counters_open_on(p4pmu_os(), counters, EVENT_ARRAY(events, count), options,
				      why);
}

int p4pmu_counters_open(struct p4pmu_counters **counters, const char *events,
			const struct p4pmu_counters_options *options, struct p4pmu_error *why)
{
	return p4pmu_counters_open_on(p4pmu_os(), counters, EVENT_TEXT(events), options, why);
}

int p4pmu_counters_start(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	int status = check_handle(counters, why);

	if (status)
		return status;
	counters->running = true;
	return counters->ops->start(counters, why);
}

/* What the CPUs do while the handle is stopped matters only once it starts again. */
static void look_at_cpus(struct p4pmu_counters *counters)
{
	if (counters->running && p4pmu_cpus_changed(counters->watch))
		counters->doubts |= P4PMU_DOUBT_CPUS;
}

int p4pmu_counters_stop(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	int status = check_handle(counters, why);

	if (status)
		return status;
	status = counters->ops->stop(counters, why);
	look_at_cpus(counters);
	counters->running &= status != 0;
	return status;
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
	struct p4pmu_count *all =
		count == counters->count ? counts : alloca(counters->count * sizeof *all);
	int status = counters->ops->read(counters, all, why);

	if (status || !count)
		return status;
	look_at_cpus(counters);
	for (size_t i = 0; i < count; i++) {
		all[i].flags |= counters->doubts;
		p4pmu_count_interval(NULL, &all[i], &counts[i]);
	}
	return 0;
}

int p4pmu_counters_read(struct p4pmu_counters *counters, struct p4pmu_count *counts, size_t count,
			struct p4pmu_error *why)
{
	if (counters && counts && count == counters->count && !counters->watch && !counters->doubts)
		return counters->ops->read(counters, counts, why);
	return read_some(counters, counts, count, why);
}

int p4pmu_counters_reset(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	int status = check_handle(counters, why);

	return status ? status : counters->ops->reset(counters, why);
}

int p4pmu_counters_select(struct p4pmu_counters *counters, unsigned pass, struct p4pmu_error *why)
{
	if (check_handle(counters, why))
		return P4PMU_E_ARGUMENT;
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
	int status = counters->ops ? counters->ops->close(counters, why) : 0;
	p4pmu_cpu_watch_close(counters->watch);
	free(counters->events);
	free(counters->scratch);
	free(counters);
	return status;
}
