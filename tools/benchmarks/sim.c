/* sim_batch_ratio: a long batch of the NetBurst simulator over a short one, on six counters. */
#include <p4pmu/p4pmu.h>

#include "timing.h"

int main(void)
{
	static const struct p4pmu_netburst_activity activities[] = {
		{ .unit = 0x3a2, .select = 0x13, .mask = 0x001, .rate = 1 },
		{ .unit = 0x3b8, .select = 0x02, .mask = 0x001, .rate = 3 },
		{ .unit = 0x3b8, .select = 0x03, .mask = 0x001, .rate = 1 },
		{ .unit = 0x3c2, .select = 0x04, .mask = 0x002, .rate = 1 },
		{ .unit = 0x3a0, .select = 0x0c, .mask = 0x101, .rate = 1 },
	};
	struct p4pmu_counters_options options = { .size = sizeof options,
						  .backend = P4PMU_BACKEND_MOCK };
	struct p4pmu_machine machine = { .size = sizeof machine, .pmu = p4pmu_netburst(4) };
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_counters *counters;
	struct p4pmu_count cycles;
	double brief = 0, lengthy = 0;

	options.machine = &machine;
	if (p4pmu_counters_open(
		    &counters,
		    "cycles,instructions,branches,branch-misses,cache-references,cache-misses",
		    &options, &why) ||
	    p4pmu_counters_start(counters, &why))
		give_up(why.message);
	struct p4pmu_sim *sim = p4pmu_counters_sim(counters);
	for (int round = 0; round < 2000; round++) {
		TIME_ROUND(brief, 50,
			   p4pmu_netburst_sim_advance(sim, activities, LENGTH(activities), 1000));
		TIME_ROUND(lengthy, 50,
			   p4pmu_netburst_sim_advance(sim, activities, LENGTH(activities),
						      1000000000));
		if (p4pmu_counters_read(counters, &cycles, 1, &why) ||
		    cycles.count != (round + UINT64_C(1)) * 50 * 1000001000)
			give_up("the simulator miscounted");
	}
	fprintf(stderr, "# 10^9 cycles take %.0f ns, and 10^3 take %.0f ns\n", lengthy, brief);
	printf("sim_batch_ratio %.2f\n", lengthy / brief);
	return p4pmu_counters_close(counters, NULL) != 0;
}
