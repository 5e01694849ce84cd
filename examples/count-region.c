/* Count what a region of this program does, on any Linux host. */
#include <inttypes.h>
#include <stdio.h>

#include <p4pmu/counters.h>

static void work(void)
{
	static volatile char memory[4 << 20];

	for (size_t i = 0; i < sizeof memory; i += 4096)
		memory[i]++;
}

int main(void)
{
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_counters *counters;
	struct p4pmu_count counts[2];

	if (p4pmu_counters_open(&counters, "task-clock:u,page-faults:u", NULL, &why) < 0) {
		fprintf(stderr, "%s\n", why.message);
		/* 77 tells a test runner that this host forbids counting. */
		return why.code == P4PMU_E_PERMISSION || why.code == P4PMU_E_UNSUPPORTED ? 77 : 1;
	}
	int failed = p4pmu_counters_start(counters, &why);
	work();
	failed = failed || p4pmu_counters_stop(counters, &why) ||
		 p4pmu_counters_read(counters, counts, 2, &why);
	p4pmu_counters_close(counters, NULL);
	if (failed) {
		fprintf(stderr, "%s\n", why.message);
		return 1;
	}
	printf("%" PRIu64 " ns, %" PRIu64 " page faults (%s)\n", counts[0].count, counts[1].count,
	       p4pmu_count_state_name(counts[1].state));
	return 0;
}
