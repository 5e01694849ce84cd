/* An open handle of the perf backend. */
#ifndef P4PMU_BACKEND_PERF_COUNT_H
#define P4PMU_BACKEND_PERF_COUNT_H

#include "backend/counters.h"
#include "backend/perf/count/overflow.h"
#include "backend/perf/count/rdpmc.h"

/* A read gives { value, enabled, running } or, of a group, { count, enabled, running, values }. */
enum { WORD_ENABLED = 1, WORD_RUNNING, HEAD_WORDS };

/* What a read needs of each member, kept small and together. */
struct member_state {
	uint32_t event;	      /* by its index; NO_EVENT for a helper or a CPU's clock */
	uint32_t first_value; /* the word of a read: 0 or HEAD_WORDS */
	uint32_t pass;	      /* its group's */
	struct perf_event_mmap_page *page; /* for RDPMC, or NULL */
};

/* An event on one target. */
struct event_state {
	struct reading at_reset;
	uint32_t flags;		 /* enum p4pmu_count_flag and enum p4pmu_doubt */
	struct reading checked;	 /* the totals that quirks::is_miscount() last saw */
	struct reading to_reset; /* what a reset will take off, once it has read every target */
};

/* A read works on its own stack, so that it may interrupt another. */
struct perf_counters {
	struct perf perf;
	struct member_state *members;
	struct event_state *events;  /* for each target, all of them */
	uint64_t *guard_values;	     /* for each descriptor, what it last read if it is a guard's */
	struct overflows *overflows; /* NULL without a signal */
	struct rdpmc_owner *owner;   /* NULL without RDPMC */
	bool needs_no_sums; /* each of a few events has one descriptor, and its reading is its count
			     */
};

enum { FEW_MEMBERS = 32 };

int p4pmu_perf_counters_read(struct p4pmu_counters *counters, struct p4pmu_count *counts,
			     struct p4pmu_error *why);
int p4pmu_perf_counters_read_part(struct p4pmu_counters *counters, size_t index,
				  struct p4pmu_part *part, struct p4pmu_count *counts,
				  struct p4pmu_error *why);

#endif
