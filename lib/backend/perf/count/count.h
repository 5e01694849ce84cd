/* An open handle of the perf backend. */
#ifndef P4PMU_BACKEND_PERF_COUNT_H
#define P4PMU_BACKEND_PERF_COUNT_H

#include "backend/counters.h"
#include "backend/perf/count/rdpmc.h"

/* Stands for the pass of an event that counts in all of them, and for the event of a helper. */
#define NONE UINT32_MAX

/* A read gives { value, enabled, running } or, of a group, { count, enabled, running, values }. */
enum { WORD_ENABLED = 1, WORD_RUNNING, HEAD_WORDS };

struct descriptor {
	int fd;
	uint32_t event;			   /* by its index, or NONE */
	uint32_t member;		   /* its place in the layout */
	struct perf_event_mmap_page *page; /* for RDPMC, or NULL */
};

/* One group that the kernel knows, on one target. */
struct open_group {
	struct descriptor *descriptors; /* the leader first */
	uint32_t count;
	uint32_t first_value; /* 0 or HEAD_WORDS */
	uint32_t pass;
	bool mapped; /* every descriptor has its page */
};

/* What is kept for each event asked for. */
struct tally {
	struct reading zero; /* the totals at the last reset */
	uint32_t flags;	     /* enum p4pmu_count_flag */
	uint32_t pass;
};

struct perf_state {
	struct open_group *groups;
	size_t group_count;
	struct tally *tallies;
	uint64_t *words; /* room for the largest read */
	bool direct;	 /* each event has one descriptor, and there is one pass */
	bool running;

	struct rdpmc_owner *owner; /* NULL without RDPMC */

	struct reading *sums;	/* of each member over all targets */
	uint64_t *pass_enabled; /* of each pass */
	struct descriptor *descriptors;
	size_t descriptor_count;
	struct perf_layout layout;
	bool unsettled; /* threads kept appearing while the events were opened */
};

int p4pmu_perf_read(struct p4pmu_counters *counters, struct p4pmu_count *counts,
		    struct p4pmu_error *why);

#endif
