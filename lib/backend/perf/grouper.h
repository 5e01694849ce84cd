/* The state of p4pmu_perf_make_groups(). */
#ifndef P4PMU_BACKEND_PERF_GROUPER_H
#define P4PMU_BACKEND_PERF_GROUPER_H

#include "backend/perf/perf.h"

struct grouper {
	struct perf *perf;
	const struct p4pmu_event *events;
	size_t count;
	enum software_grouping grouping;
	struct p4pmu_plan_options options;
	struct p4pmu_error *why;
	unsigned kind_count;	   /* more than 1 on a hybrid host */
	struct p4pmu_event *views; /* there, all events as each kind of core has them */
	struct {
		uint32_t braces; /* the first event in the same braces */
		uint32_t first;	 /* as in perf_member */
		uint16_t set;	 /* of events that are planned together, or 0 */
		uint8_t kinds;	 /* mask of those that have it, if it is a core's */
		uint8_t copies;	 /* how many members it has so far */
	} of[P4PMU_MAX_EVENTS];
	uint32_t chosen[P4PMU_MAX_EVENTS]; /* the events of the plan or the group being made */
};

static inline const struct event *event_at(const struct grouper *grouper, size_t index)
{
	return const_event_of(&grouper->events[index]);
}

/* It needs no counter. */
static inline bool is_software(const struct event *event)
{
	return event->type == TYPE_SOFTWARE || event->type == TYPE_TRACEPOINT ||
	       event->type == TYPE_BREAKPOINT;
}

/* An event as one kind of core has it, or NULL. */
static inline const struct p4pmu_event *view_on(const struct grouper *grouper, unsigned kind,
						size_t index)
{
	if (!grouper->views)
		return &grouper->events[index];
	return grouper->of[index].kinds >> kind & 1 ? &grouper->views[kind * grouper->count + index]
						    : NULL;
}

/* groups.c */
struct perf_group *p4pmu_begin_group(struct perf *perf);
/* Append event number `index`, or a helper of it, to the last group. */
int p4pmu_add_member(struct grouper *grouper, const struct p4pmu_event *event, size_t index,
		     uint32_t flags);
/* Give the last group to a kind of core. */
void p4pmu_bind_to_kind(const struct grouper *grouper, unsigned kind, bool is_copy);

/* passes.c */
/* Choose the events to plan. Returns how many helpers they can need, or a failure. */
int p4pmu_choose_planned(struct grouper *grouper);
int p4pmu_add_passes(struct grouper *grouper);

#endif
