/* read_vs_syscall: reading a running group of four software events, over the bare read() of one. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <p4pmu/counters.h>

#include "timing.h"

enum { EVENTS = 4, HANDLES = 5 };

static int open_by_hand(void)
{
	static const uint64_t configs[EVENTS] = { PERF_COUNT_SW_TASK_CLOCK,
						  PERF_COUNT_SW_PAGE_FAULTS,
						  PERF_COUNT_SW_PAGE_FAULTS_MIN,
						  PERF_COUNT_SW_PAGE_FAULTS_MAJ };
	int leader = -1;

	for (int i = 0; i < EVENTS; i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof attr,
			.config = configs[i],
			.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING,
			.exclude_kernel = 1,
		};
		int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);

		if (fd < 0)
			give_up("perf_event_open failed");
		leader = i ? leader : fd;
	}
	return leader;
}

int main(void)
{
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_counters *counters[HANDLES];
	struct p4pmu_count counts[EVENTS];
	uint64_t words[3 + EVENTS];
	double ours = 0, bare = 0;
	int leaders[HANDLES], failed = 0;

	/* Several of each, since where the kernel allocates a group changes its speed. */
	for (int i = 0; i < HANDLES; i++) {
		if (p4pmu_counters_open(&counters[i],
					"{task-clock,page-faults,minor-faults,major-faults}:u",
					NULL, &why) ||
		    p4pmu_counters_start(counters[i], &why))
			give_up(why.message);
		leaders[i] = open_by_hand();
	}
	for (int round = 0; round < 5000; round++) {
		TIME_ROUND(bare, 100,
			   failed |=
			   read(leaders[round % HANDLES], words, sizeof words) != sizeof words);
		TIME_ROUND(ours, 100,
			   failed |=
			   p4pmu_counters_read(counters[round % HANDLES], counts, EVENTS, &why));
	}
	if (failed)
		give_up("a read failed");
	fprintf(stderr, "# a read takes %.0f ns, and %.0f ns bare\n", ours, bare);
	printf("read_vs_syscall %.3f\n", ours / bare);
	return 0;
}
