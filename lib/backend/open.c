/* Opening a handle of the counting API. */
#include <stdlib.h>

#include "backend/best_effort.h"
#include "core/event/settings.h"
#include "core/family.h"

static int choose_machine(struct p4pmu_counters *counters,
			  const struct p4pmu_counters_options *options, struct p4pmu_error *why)
{
	struct p4pmu_machine *machine = &counters->machine;

	if (options->backend != P4PMU_BACKEND_MOCK)
		return p4pmu_host_require(counters->os, options->machine, machine, why);
	if (options->machine)
		return p4pmu_machine_import(machine, options->machine, why);
	p4pmu_host_detect(counters->os, machine);
	if (machine->pmu == p4pmu_generic() || is_advisory(machine->pmu))
		*machine =
			(struct p4pmu_machine){ .size = sizeof *machine, .pmu = p4pmu_pmu_at(0) };
	return 0;
}

static int check_backend(const struct p4pmu_counters *counters,
			 const struct p4pmu_counters_options *options, struct p4pmu_error *why)
{
	const struct scope *scope = &counters->scope;

	if (options->backend == P4PMU_BACKEND_MSR &&
	    (scope->kind != P4PMU_SCOPE_CPUS || scope->cgroup))
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"the msr backend cannot follow a task; give it a scope of whole CPUs, or "
			"use the perf backend");
	if (options->backend != P4PMU_BACKEND_PERF &&
	    (options->overflow_signal || counters->perf_options.amend ||
	     counters->perf_options.filters))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "only the perf backend has filters, hooks and overflow signals; use "
			    "that one");
	if (options->overflow_signal &&
	    (scope->kind != P4PMU_SCOPE_THREAD || scope_inherits(scope)))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "Linux sends a handle's signals to one thread, whichever overflowed; "
			    "open a handle in each thread, without children");
	return 0;
}

static int configure(struct p4pmu_counters *counters, const struct p4pmu_counters_options *options,
		     struct p4pmu_error *why)
{
	const uint32_t known_flags =
		P4PMU_COUNTERS_BY_PASS | P4PMU_COUNTERS_NO_RDPMC | P4PMU_COUNTERS_BEST_EFFORT;
	int status;

	if (options->backend > P4PMU_BACKEND_MOCK || options->flags & ~known_flags ||
	    options->reserved)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the options have an unknown backend or flag; see <p4pmu/counters.h>");
	if ((status = p4pmu_copy_in(&counters->plan_options, sizeof counters->plan_options,
				    options->plan, "p4pmu_plan_options", why)) ||
	    (status = p4pmu_copy_in(&counters->perf_options, sizeof counters->perf_options,
				    options->perf, "p4pmu_perf_options", why)) ||
	    (status = choose_machine(counters, options, why)) ||
	    (status = p4pmu_scope_import(counters->os, &counters->scope, options->scope, why)))
		return status;
	counters->flags = options->flags;
	counters->first_pass = options->first_pass;
	counters->overflow_signal = options->overflow_signal;
	counters->plan_options.flags |= P4PMU_PLAN_SPLIT;
	counters->safe_ns = UINT64_MAX;
	counters->passes = 1;
	if (options->flags & P4PMU_COUNTERS_BEST_EFFORT)
		counters->machine.flags |= P4PMU_MACHINE_KEEP_UNKNOWN;
	return check_backend(counters, options, why);
}

/* An event that was kept although nobody could read it. Reading it again gives the reason. */
static int refuse_unknown(const struct p4pmu_counters *counters, size_t index,
			  struct p4pmu_error *why)
{
	const char *text = ((const struct host_event *)&counters->events[index])->label;
	struct p4pmu_machine machine = counters->machine;

	machine.flags &= ~(uint32_t)P4PMU_MACHINE_KEEP_UNKNOWN;
	int status = p4pmu_host_parse_on(counters->os, &machine, text, NULL, 0, why);

	if (status >= 0)
		status = FAIL(
			why, P4PMU_E_NAME,
			"the event that begins '%s' cannot be read; parse it alone for the reason",
			text);
	p4pmu_error_only_event(why, index);
	return status;
}

int p4pmu_open_backend(struct p4pmu_counters *counters, enum p4pmu_backend backend,
		       struct p4pmu_error *why)
{
	static int (*const open_backend[])(struct p4pmu_counters *, struct p4pmu_error *) = {
		[P4PMU_BACKEND_PERF] = p4pmu_perf_counters_open,
		[P4PMU_BACKEND_MSR] = p4pmu_msr_open,
		[P4PMU_BACKEND_MOCK] = p4pmu_mock_open,
	};
	const struct p4pmu_counters before = *counters;

	for (size_t i = 0; i < counters->count; i++)
		if (host_event_has(event_of(&counters->events[i]), HOST_UNKNOWN))
			return refuse_unknown(counters, i, why);
	int status = open_backend[backend](counters, why);

	if (status && counters->ops)
		counters->ops->close(counters, NULL);
	if (status)
		*counters = before;
	return status;
}

/* One that could not be read may have had one. */
static bool has_period(const struct p4pmu_counters *counters)
{
	for (size_t i = 0; i < counters->count; i++) {
		const struct event *event = event_of(&counters->events[i]);

		if (event->period || settings_of(&counters->events[i]).frequency ||
		    host_event_has(event, HOST_UNKNOWN))
			return true;
	}
	return false;
}

static int set_up(struct p4pmu_counters *counters, struct event_source source,
		  const struct p4pmu_counters_options *given, struct p4pmu_error *why)
{
	struct p4pmu_counters_options options;
	int status = p4pmu_copy_in(&options, sizeof options, given, "p4pmu_counters_options", why);

	if (status || (status = configure(counters, &options, why)))
		return status;
	int count = p4pmu_events_import(counters->os, &counters->machine, source, &counters->events,
					why);
	if (count < 0)
		return count;
	counters->asked = counters->count = (size_t)count;
	if (!(counters->scratch = calloc(counters->count, sizeof *counters->scratch)))
		return p4pmu_fail_memory(why);
	/* Only samples have a precision, so for a count the highest is none. */
	for (size_t i = 0; i < counters->count; i++)
		if (event_of(&counters->events[i])->flags & EVENT_MOST_PRECISE)
			event_of(&counters->events[i])->precise = 0;
	if (counters->overflow_signal && !has_period(counters))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "no event would send the signal; give one a period, as in "
			    "cycles:period=1000000");
	if (options.backend == P4PMU_BACKEND_MSR)
		counters->owner = counters->os->process_id(counters->os);
	if (options.backend != P4PMU_BACKEND_MOCK && counters->scope.kind == P4PMU_SCOPE_CPUS &&
	    (status = p4pmu_cpu_watch_open(counters->os, &counters->scope, &counters->watch, why)))
		return status;
	status = options.flags & P4PMU_COUNTERS_BEST_EFFORT
			 ? p4pmu_open_best_effort(counters, options.backend, why)
			 : p4pmu_open_backend(counters, options.backend, why);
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
