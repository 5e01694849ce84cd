/* Best effort: a backend gets only the events that it can count, and the API keeps the caller's
 * numbering. Without it, the two numberings are the same. */
#ifndef P4PMU_BACKEND_BEST_EFFORT_H
#define P4PMU_BACKEND_BEST_EFFORT_H

#include "backend/counters.h"
#include "core/event/event.h"

/* One of the caller's events. */
struct selection {
	struct p4pmu_event event;
	struct p4pmu_error *refusal; /* NULL if it is counted */
	size_t place;		     /* then, its number for the backend */
	size_t origin;		     /* of the backend's event that has this entry's number */
};

/* Leave out each event that the backend refuses, until it opens. */
int p4pmu_open_best_effort(struct p4pmu_counters *counters, enum p4pmu_backend backend,
			   struct p4pmu_error *why);
void p4pmu_free_selection(struct p4pmu_counters *counters);

/* Move the backend's counts, at the front of room for all, to the caller's places. */
void p4pmu_spread_counts(const struct p4pmu_counters *counters, struct p4pmu_count *counts);

static inline const struct p4pmu_error *refusal_of(const struct p4pmu_counters *counters,
						   size_t index)
{
	return counters->selection ? counters->selection[index].refusal : NULL;
}

static inline size_t backend_index(const struct p4pmu_counters *counters, size_t index)
{
	return counters->selection ? counters->selection[index].place : index;
}

static inline size_t caller_index(const struct p4pmu_counters *counters, size_t index)
{
	return counters->selection ? counters->selection[index].origin : index;
}

#endif
