/* The one layer over perf_event_open(), under both counting and sampling. Its user sorts events
 * into groups, finishes each member's attr, and then opens, switches and reads them. */
#ifndef P4PMU_BACKEND_PERF_H
#define P4PMU_BACKEND_PERF_H

#include <linux/perf_event.h>

#include <p4pmu/count.h>
#include <p4pmu/perf.h>
#include <p4pmu/plan.h>

#include "backend/host/kinds.h"
#include "backend/linux/scope.h"
#include "core/base/perf_attr.h"
#include "core/event/event.h"

/* An event or a helper in a group. It gets a descriptor on each target. */
struct perf_member {
	union {
		struct perf_event_attr attr;
		char attr_with_config3[ATTR_CONFIG3_OFFSET + 8]; /* which older headers lack */
	};
	struct p4pmu_event event; /* as the plan resolved it */
	uint32_t index;		  /* of the event asked for, or NO_EVENT */
	uint32_t flags;		  /* enum p4pmu_slot_flag */
	bool is_guard;		  /* a helper that reads zero unless Linux has miscounted */
	bool is_padding;	  /* a helper that only keeps other groups off a counter */
	bool signals;		  /* it counts, and sends a signal at each overflow */
	/* On a hybrid host, an event has a member for each kind of core that has it. A sum of
	 * boxes has one for each box. */
	uint8_t copy;	      /* how many of them come before this one */
	uint8_t missed_kinds; /* mask of the kinds that have none */
	uint32_t first;	      /* the first of them, by its place in `members` */
};

#define NO_EVENT UINT32_MAX
#define EVERY_PASS UINT32_MAX

struct perf_group {
	struct perf_member *members; /* in the order to open them in */
	uint32_t count;
	uint32_t pass;		 /* in which it is enabled; starts as EVERY_PASS */
	const struct cpus *cpus; /* the only CPUs that its PMU serves, or NULL */
	bool needs_cpu;		 /* its PMU cannot follow a task */
	bool software;		 /* it needs no counter, so it always runs */
	bool may_split;		 /* if it proves too large to open; starts false */
	/* On a hybrid host, a group is repeated for each kind of core that has one of its events.
	 */
	const struct core_kind *kind; /* NULL on other hosts, and for other PMUs */
	bool is_copy;
	/* It is a software event whose running time is how long a task is on one CPU of `kind`. */
	bool clocks_cpu;
	int clocked_cpu;
};

struct descriptor {
	int fd; /* -1 where a member is not open */
	/* For a leader, how many descriptors from this one on are in its group; else 0. */
	uint32_t group_size;
};

/* Start from the first five. What they point to must stay in place. */
struct perf {
	const struct os *os;
	const struct p4pmu_machine *machine;
	const struct scope *scope;
	bool only_counts; /* so helpers may be added freely, and any event may lead */
	struct p4pmu_perf_options options; /* the caller's, which p4pmu_perf_open() applies */

	/* Set by p4pmu_perf_make_groups(). The first groups are the passes of the plan. */
	const struct quirks *quirks;
	struct perf_group *groups;
	struct perf_member *members; /* of all groups, in their order */
	size_t group_count, planned_count, member_count;
	struct p4pmu_plan *plan;  /* of the native events alone, or NULL; on a hybrid, of some */
	struct core_kinds *kinds; /* NULL if all events are software's */
	struct outer_pmu *outer_pmus;
	bool mixes_pmus;    /* braces held hardware events of several PMUs */
	bool splits_braces; /* they held more than a pass takes */

	/* Set by p4pmu_perf_open(). */
	struct target *targets;
	size_t target_count;
	struct descriptor *descriptors; /* see descriptor_of() */
	bool was_split;			/* a group of hardware events was too large */
	uint32_t doubts;		/* enum p4pmu_doubt */

	uint32_t pass; /* the one that has the counters; it may be set before the open */
	bool running;
};

/* Where software events go. */
enum software_grouping {
	SOFTWARE_APART,	    /* out of a hardware group, so as not to wait for a counter */
	SOFTWARE_JOINED,    /* likewise, and all in one group, for one read() */
	SOFTWARE_IN_BRACES, /* where they were written, as a leader that samples needs */
};

/* Sort events into groups. Native ones are planned with `options`, for P4PMU_TARGET_PERF and around
 * the NMI watchdog. Whether this or any later call fails or not, p4pmu_perf_close() cleans up. */
int p4pmu_perf_make_groups(struct perf *perf, const struct p4pmu_event *events, size_t count,
			   struct p4pmu_plan_options options, enum software_grouping grouping,
			   struct p4pmu_error *why);
void p4pmu_perf_free_groups(struct perf *perf);

/* Append a software group of one. There is room for one such, and for one on each CPU of a hybrid
 * host. */
struct perf_group *p4pmu_perf_add_group(struct perf *perf, const struct perf_member *member);

/* Refuse what Linux would open, and then give a wrong count for. p4pmu_perf_make_groups() calls
 * the first, and p4pmu_perf_open() the second. */
int p4pmu_perf_check_topdown(const struct os *os, const struct p4pmu_event *events, size_t count,
			     struct p4pmu_error *why);
int p4pmu_perf_check_groups(const struct perf *perf, struct p4pmu_error *why);

/* Open every group on every target, disabled. See p4pmu_scope_targets() for `per_cpu`. */
int p4pmu_perf_open(struct perf *perf, bool per_cpu, struct p4pmu_error *why);
void p4pmu_perf_close(struct perf *perf);

/* The caller's options, which p4pmu_perf_open() applies before and after it opens the groups. */
int p4pmu_perf_amend(const struct perf *perf, struct p4pmu_error *why);
int p4pmu_perf_set_filters(const struct perf *perf, struct p4pmu_error *why);

/* Returns 1, 0 past the last, or P4PMU_E_ARGUMENT. `descriptor` is the caller's. */
int p4pmu_perf_descriptor(const struct perf *perf, size_t index,
			  struct p4pmu_descriptor *descriptor);

/* Make the dry run that Linux needs on this machine, if any. */
int p4pmu_perf_dry_run(const struct perf *perf, struct p4pmu_error *why);

/* If starting or selecting fails, nothing is left running. */
int p4pmu_perf_start(struct perf *perf, struct p4pmu_error *why);
int p4pmu_perf_stop(struct perf *perf, struct p4pmu_error *why);
int p4pmu_perf_select(struct perf *perf, uint32_t pass, struct p4pmu_error *why);

/* The slow half of perf_read(), after a read() that gave `error`. */
int p4pmu_perf_retry_read(const struct os *os, int fd, uint64_t *words, size_t size, int error,
			  struct p4pmu_error *why) COLD;

/* Read a descriptor's counts. Returns how many bytes came, or a failure. */
static ALWAYS_INLINE int perf_read(const struct os *os, int fd, uint64_t *words, size_t size,
				   struct p4pmu_error *why)
{
	int got = (int)os_read(os, fd, words, size);

	return got >= 0 ? got : p4pmu_perf_retry_read(os, fd, words, size, -got, why);
}

/* What a person should know about the groups, a line each. */
void p4pmu_perf_notes(const struct perf *perf, struct text *text);

/* Returns a descriptor or minus errno. `leader_fd` is -1 for a leader. */
int p4pmu_perf_open_event(const struct os *os, struct perf_event_attr *attr, struct target target,
			  int leader_fd);

/* Whether `attr` is a generic event for one kind of core, on a kernel that does not understand the
 * PMU's type in bits 63-32 of its config. If so, `kind` is filled. */
bool p4pmu_perf_lacks_extended_type(const struct os *os, const struct perf_event_attr *attr,
				    struct core_kind *kind);

/* See whether an event opens, after setting its size. Returns 0 or a positive errno. */
int p4pmu_perf_probe(const struct os *os, struct perf_event_attr *attr, struct target target);

/* Turn the positive errno that opening `attr` gave into a cause and a cure. Returns the code. */
int p4pmu_perf_explain(const struct os *os, const struct perf_event_attr *attr,
		       struct target target, int error, struct p4pmu_error *why) COLD;

/* Name `member` in an error that has just been filled. Returns `code`. */
int p4pmu_perf_blame(const struct perf_member *member, int code, struct p4pmu_error *why) COLD;

// NOLINTBEGIN(bugprone-macro-parentheses): `group` and `member` are declared here
#define FOR_EACH_MEMBER(perf, group, member)                                                       \
	for (const struct perf_group *group = (perf)->groups;                                      \
	     group < (perf)->groups + (perf)->group_count; group++)                                \
		for (struct perf_member *member = group->members;                                  \
		     member < group->members + group->count; member++)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool group_covers(const struct perf_group *group, int cpu)
{
	return cpu < 0 || !group->cpus || cpus_has(group->cpus, cpu);
}

/* The kind of core that a group of the core's events is for. */
static inline const struct core_kind *kind_of(const struct perf *perf,
					      const struct perf_group *group)
{
	return group->kind ? group->kind : perf->kinds->kind;
}

/* Whether a member's event is counted on no core of this kind. */
static inline bool member_misses(const struct perf *perf, const struct perf_member *member,
				 const struct core_kind *kind)
{
	return member->missed_kinds >> (kind - perf->kinds->kind) & 1;
}

static inline bool pass_is_selected(const struct perf *perf, uint32_t pass)
{
	return pass == EVERY_PASS || pass == perf->pass;
}

static inline struct descriptor *descriptor_of(const struct perf *perf, size_t target,
					       const struct perf_member *member)
{
	return &perf->descriptors[target * perf->member_count + (size_t)(member - perf->members)];
}

static inline size_t descriptor_count(const struct perf *perf)
{
	return perf->target_count * perf->member_count;
}

static inline bool member_is_asked_for(const struct perf_member *member)
{
	return member->index != NO_EVENT && !(member->flags & P4PMU_SLOT_HELPER);
}

static inline bool member_is_native(const struct perf_member *member)
{
	return const_event_of(&member->event)->flags & EVENT_NATIVE;
}

static inline bool member_seeks_precision(const struct perf_member *member)
{
	return const_event_of(&member->event)->flags & EVENT_MOST_PRECISE;
}

static inline bool perf_type_is_core(uint32_t type)
{
	return type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW;
}

#endif
