/* The counting API: checks its arguments, and passes the work to a backend. A handle has none if
 * best effort has left no event. */
#include "backend/counters.h"

#include <alloca.h>
#include <stdlib.h>

#include "backend/best_effort.h"
#include "core/family.h"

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

int p4pmu_counters_start(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	int status = check_handle(counters, why);

	if (status)
		return status;
	counters->running = true;
	return counters->ops ? counters->ops->start(counters, why) : 0;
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
	status = counters->ops ? counters->ops->stop(counters, why) : 0;
	look_at_cpus(counters);
	counters->running &= status != 0;
	return status;
}

/* The totals, or with `part` those of part number `index`. */
static int read_backend(struct p4pmu_counters *counters, size_t index, struct p4pmu_part *part,
			struct p4pmu_count *counts, struct p4pmu_error *why)
{
	int status = part ? counters->ops->read_part(counters, index, part, counts, why)
			  : counters->ops->read(counters, counts, why);

	if (status)
		return status;
	look_at_cpus(counters);
	for (size_t i = 0; i < counters->count; i++) {
		counts[i].flags |= counters->doubts;
		p4pmu_count_interval(NULL, &counts[i], &counts[i]);
	}
	return 0;
}

static NOINLINE int read_some(struct p4pmu_counters *counters, size_t index,
			      struct p4pmu_part *part, struct p4pmu_count *counts, size_t count,
			      struct p4pmu_error *why)
{
	if (!counters)
		return no_handle(why);
	if (count > counters->asked || (count && !counts))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the handle has %zu events; give an array for at most that many",
			    counters->asked);
	struct p4pmu_count *all =
		count == counters->asked ? counts : alloca(counters->asked * sizeof *all);
	int status = counters->ops ? read_backend(counters, index, part, all, why) : 0;

	if (status || !count)
		return status;
	if (counters->count < counters->asked)
		p4pmu_spread_counts(counters, all);
	memmove(counts, all, count * sizeof *counts);
	return 0;
}

int p4pmu_counters_read(struct p4pmu_counters *counters, struct p4pmu_count *counts, size_t count,
			struct p4pmu_error *why)
{
	if (counters && counts && count == counters->count && count == counters->asked &&
	    !counters->watch && !counters->doubts)
		return counters->ops->read(counters, counts, why);
	return read_some(counters, 0, NULL, counts, count, why);
}

int p4pmu_counters_read_part(struct p4pmu_counters *counters, size_t index, struct p4pmu_part *part,
			     struct p4pmu_count *counts, size_t count, struct p4pmu_error *why)
{
	struct p4pmu_part unwanted;

	if (counters && index >= counters->parts)
		return 0;
	int status = read_some(counters, index, part ? part : &unwanted, counts, count, why);

	return status ? status : 1;
}

int p4pmu_counters_overflows(struct p4pmu_counters *counters, uint64_t *overflows, size_t count)
{
	bool any = false;

	if (!counters || !counters->overflow_signal || count > counters->asked ||
	    (count && !overflows))
		return P4PMU_E_ARGUMENT;
	for (size_t i = 0; i < counters->asked; i++) {
		uint64_t taken = refusal_of(counters, i)
					 ? 0
					 : counters->ops->take_overflows(
						   counters, backend_index(counters, i));

		any |= taken != 0;
		if (i < count)
			overflows[i] = taken;
	}
	return any;
}

int p4pmu_counters_rearm(struct p4pmu_counters *counters, size_t index, uint64_t period,
			 struct p4pmu_error *why)
{
	if (!counters || !counters->overflow_signal || index >= counters->asked ||
	    refusal_of(counters, index))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "there is no such event; give a handle that has an overflow signal, "
			    "and an event that it counts");
	return counters->ops->rearm(counters, backend_index(counters, index), period, why);
}

int p4pmu_counters_reset(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	int status = check_handle(counters, why);

	return status || !counters->ops ? status : counters->ops->reset(counters, why);
}

int p4pmu_counters_select(struct p4pmu_counters *counters, unsigned pass, struct p4pmu_error *why)
{
	if (check_handle(counters, why))
		return P4PMU_E_ARGUMENT;
	if (pass >= counters->passes)
		return FAIL(why, P4PMU_E_ARGUMENT, "there is no pass %u; choose one from 0 to %u",
			    pass, counters->passes - 1);
	int status = counters->ops ? counters->ops->select(counters, pass, why) : 0;
	if (!status)
		counters->pass = pass;
	return status;
}

int p4pmu_counters_describe(const struct p4pmu_counters *counters, struct p4pmu_counters_info *info)
{
	if (!counters)
		return P4PMU_E_ARGUMENT;
	struct p4pmu_counters_info ours = { .events = (uint32_t)counters->asked,
					    .passes = counters->passes,
					    .pass = counters->pass,
					    .safe_ns = counters->safe_ns,
					    .pmu = counters->machine.pmu,
					    .parts = (uint32_t)counters->parts,
					    .refused =
						    (uint32_t)(counters->asked - counters->count) };
	return p4pmu_copy_out(info, &ours, sizeof ours);
}

const struct p4pmu_event *p4pmu_counters_event(const struct p4pmu_counters *counters, size_t index)
{
	if (!counters || index >= counters->asked)
		return NULL;
	return counters->selection ? &counters->selection[index].event : &counters->events[index];
}

int p4pmu_counters_descriptor(const struct p4pmu_counters *counters, size_t index,
			      struct p4pmu_descriptor *descriptor)
{
	struct p4pmu_descriptor ours = { .size = sizeof ours };

	if (!counters)
		return P4PMU_E_ARGUMENT;
	if (!counters->ops || !counters->ops->descriptor ||
	    !counters->ops->descriptor(counters, index, &ours))
		return 0;
	if (ours.event < counters->count)
		ours.event = (uint32_t)caller_index(counters, ours.event);
	return p4pmu_copy_out(descriptor, &ours, sizeof ours) ? P4PMU_E_ARGUMENT : 1;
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
	p4pmu_free_selection(counters);
	free(counters->events);
	free(counters->scratch);
	free(counters);
	return status;
}
