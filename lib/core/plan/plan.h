/* The private contents of struct p4pmu_plan, and the steps that build one. */
#ifndef P4PMU_CORE_PLAN_H
#define P4PMU_CORE_PLAN_H

#include "core/plan/solver.h"

/* An event asked for, with its helpers. */
struct plan_event {
	struct slot *slots; /* its own, then its helpers' */
	uint8_t slot_count;
	uint8_t room; /* it fits beside any fewer events than this; see p4pmu_find_room() */
	struct plan_event *provider; /* an event asked for that does its helper's job, or NULL */
	struct settings settings;
	/* Set by p4pmu_find_reach(). */
	struct register_set reach; /* every register that any of its placements wants */
	uint64_t helper_counters;  /* those of its reach that a helper wants */
	uint64_t signature;	   /* equal for events with the same placements */
	/* For passes.c. A bundle is a list of events, and the first stands for all of them. */
	struct plan_event *bundle, *next_in_bundle;
	struct plan_event *next_in_pass;
	uint16_t pass, best_pass;
};

struct p4pmu_plan {
	struct request request;
	struct solver solver;
	uint64_t max_steps;
	uint32_t flags; /* enum p4pmu_plan_result */
	unsigned passes, event_count, slot_count;
	struct slot *slots;
	struct slot **order; /* the slots, pass by pass */
	struct plan_event *events;
	struct plan_event **queue;	   /* scratch: events in some order */
	struct plan_event **first_in_pass; /* scratch: each pass's list of bundles */
};

static inline bool is_judged(const struct request *request)
{
	return is_for_perf(request) && !(request->flags & PLAN_UNJUDGED);
}

/* Give the next search its own work limit. */
static inline void renew_budget(struct p4pmu_plan *plan)
{
	plan->solver.step_limit = plan->solver.steps + plan->max_steps;
}

/* The index after the last event that shares braces with this one. */
static inline unsigned braces_end(const struct p4pmu_plan *plan, unsigned index)
{
	while (++index < plan->event_count &&
	       plan->events[index].slots->event.flags & EVENT_GROUPED)
		;
	return index;
}

/* Shell's sort of an array of pointers: in place, and quick on the few that are usual. */
#define SORT(type, array, count, before)                                                           \
	for (unsigned gap_ = (count) / 3 | 1;; gap_ = gap_ * 5 / 11 | 1) {                         \
		for (unsigned i_ = gap_, j_; i_ < (count); i_++) {                                 \
			struct type *moved_ = (array)[i_];                                         \
			for (j_ = i_; j_ >= gap_ && before(moved_, (array)[j_ - gap_]);            \
			     j_ -= gap_)                                                           \
				(array)[j_] = (array)[j_ - gap_];                                  \
			(array)[j_] = moved_;                                                      \
		}                                                                                  \
		if (gap_ == 1)                                                                     \
			break;                                                                     \
	}

/* Fill the plan's events and slots. Those without :t0 or :t1 count `threads`. */
int p4pmu_add_events(struct p4pmu_plan *plan, const struct p4pmu_event *events, unsigned threads,
		     struct p4pmu_error *why);

/* Sort the slots into the order to solve them in, and set each slot's rank and twin. */
void p4pmu_rank_slots(struct p4pmu_plan *plan);

/* Set an event's reach and signature. */
void p4pmu_find_reach(const struct request *request, struct plan_event *event);

/* Move to the front those events whose reach connects them with the first. Returns how many;
 * they come with the narrowest choice of counters first, and equal signatures together. */
unsigned p4pmu_gather_component(struct plan_event **events, unsigned count);

/* Set the room of each event of a component. */
void p4pmu_find_room(struct solver *solver, struct plan_event *const *events, unsigned count);

/* The solver has just failed on the first `count` events of the queue: say why. */
int p4pmu_explain_conflict(struct p4pmu_plan *plan, unsigned count, struct p4pmu_error *why);

/* Give every slot a pass and a counter, in as few passes as can be found. */
int p4pmu_split(struct p4pmu_plan *plan, struct p4pmu_error *why) COLD;

/* Linux picks the counters itself, so a plan for it shows those that the model of Linux picks. */
int p4pmu_use_linux_counters(const struct p4pmu_plan *plan, struct p4pmu_error *why);

/* Collect the slots of one pass and list its writes. Returns how many, or P4PMU_E_LIMIT. */
int p4pmu_load_pass(const struct p4pmu_plan *plan, unsigned number, struct pass *pass,
		    struct p4pmu_write list[P4PMU_MAX_WRITES], struct p4pmu_error *why);

/* Fill the caller's view of a slot. */
void p4pmu_resolve(const struct request *request, const struct slot *slot,
		   struct p4pmu_slot *resolved);

#endif
