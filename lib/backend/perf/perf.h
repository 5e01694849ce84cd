/* What counting and sampling through perf_event_open() share. */
#ifndef P4PMU_BACKEND_PERF_H
#define P4PMU_BACKEND_PERF_H

#include <linux/perf_event.h>

#include <p4pmu/plan.h>

#include "backend/linux/scope.h"

/* One descriptor's worth of a group. */
struct perf_member {
	/* From p4pmu_event_to_attr(), with a hybrid host's kind of core filled in. */
	struct perf_event_attr attr;
	struct p4pmu_event event; /* as resolved by the plan */
	uint32_t index;		  /* the event asked for */
	uint32_t flags;		  /* enum p4pmu_slot_flag */
};

enum perf_group_kind {
	GROUP_SOFTWARE, /* needs no counter, so it always runs */
	GROUP_PLANNED,	/* one pass of the plan */
	GROUP_UNPLANNED /* on a PMU without tables: it may prove too large to open */
};

struct perf_group {
	struct perf_member *members; /* in the order to open them in */
	uint32_t count;
	uint32_t kind;
	uint32_t pass; /* of a planned group */
	/* On a hybrid host a group of the core PMU comes once for each kind of core, in a row, and
	 * this counts the copies from 0. */
	uint32_t copy;
	const struct cpus *cpus; /* the only CPUs that its PMU serves, or NULL */
	bool needs_cpu;		 /* its PMU cannot follow a task */
};

struct perf_layout {
	struct perf_group *groups;
	size_t group_count;
	struct perf_member *members; /* of all groups */
	size_t member_count;
	struct p4pmu_plan *plan; /* of the native events alone, or NULL */
	struct perf_pmus *pmus;	 /* private */
	void *plan_memory;
};

enum perf_layout_flag {
	/* Leave software events in their braces, as a sampling leader needs. Otherwise they get a
	 * group apart, so as not to wait for a counter. */
	LAYOUT_KEEP_BRACES = 1,
	/* Put all software events in one group, in braces or not. */
	LAYOUT_JOIN_SOFTWARE = 2,
};

/* Sort events into groups. Native ones go through the planner with `options` (NULL or imported;
 * P4PMU_PLAN_SPLIT is the caller's choice), for P4PMU_TARGET_PERF and around the NMI watchdog.
 * Planned groups come first. On failure there is nothing to free. */
int p4pmu_perf_layout(const struct os *os, const struct p4pmu_machine *machine,
		      const struct p4pmu_event *events, size_t count,
		      const struct p4pmu_plan_options *options, unsigned flags,
		      struct perf_layout *layout, struct p4pmu_error *why);
void p4pmu_perf_layout_free(struct perf_layout *layout);

static inline bool perf_type_is_core(uint32_t type)
{
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW;
}

/* Whether to open a group on a target at all. */
static inline bool perf_group_covers(const struct perf_group *group, struct target target)
{
	return target.cpu < 0 || !group->cpus || cpus_has(group->cpus, target.cpu);
}

/* Open `attr`, which may be longer than this header's, for `member`. `leader` is a descriptor or
 * -1. Returns a close-on-exec descriptor, or a failure that names the event, the cause and the
 * cure, with the errno in why->os_error. A task that is gone gives P4PMU_E_NO_DEVICE. */
int p4pmu_perf_open_member(const struct os *os, const struct perf_member *member,
			   const struct perf_event_attr *attr, struct target target, int leader,
			   struct p4pmu_error *why);

/* Name `member` in an error that has just been filled. Returns `code`. */
int p4pmu_perf_blame(const struct perf_member *member, int code, struct p4pmu_error *why) COLD;

/* Explain the positive errno that opening `attr` gave. Returns the code. */
int p4pmu_perf_explain(const struct os *os, const struct perf_event_attr *attr,
		       struct target target, int error, struct p4pmu_error *why) COLD;

/* Linux loads a NetBurst counter with the period of its previous load. With this period every load
 * is the same, the longest that the counter takes. */
#define NETBURST_COUNTING_PERIOD BIT(62)

/* Make `period` the previous load of the counters that a planned NetBurst group can land on, on
 * every CPU of the scope. A member whose attr has a sample_period gets that instead. It moves the
 * calling thread about, then restores its affinity. */
int p4pmu_netburst_prime(const struct os *os, const struct scope *scope,
			 const struct perf_group *group, uint64_t period, struct p4pmu_error *why);

#endif
