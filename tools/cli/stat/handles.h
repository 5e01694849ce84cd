/* `p4pmu stat`: the library's handles of one run, as if they were one. There is one for each
 * process or thread, or for each cgroup. Calls that return false have printed a message. */
#ifndef P4PMU_CLI_STAT_HANDLES_H
#define P4PMU_CLI_STAT_HANDLES_H

#include "stat/stat.h"

/* Start from all zero. */
struct handles {
	struct counting *counting;
	struct handle *list;
	size_t count;
	struct p4pmu_count *scratch;
	unsigned passes, pass; /* of the handle that has most */
	uint64_t safe_ns;
	struct p4pmu_sim *sim; /* of the mock */
};

/* It also finds the parts and the refusals. `child` runs the command. */
bool open_handles(struct handles *handles, struct counting *counting, int child, unsigned pass);
bool for_each_handle(const struct handles *handles,
		     int (*act)(struct p4pmu_counters *, struct p4pmu_error *));
/* The numbers go round. */
bool select_pass(struct handles *handles, unsigned pass);
/* Sum the counts of each part. The own times are absent. */
bool read_handles(const struct handles *handles, struct p4pmu_count *totals);
/* `totals` may be NULL. */
void keep_handles_notes(const struct handles *handles, const struct p4pmu_count *totals);
/* Also after a failed open. */
bool close_handles(struct handles *handles);

#endif
