/* The family's parts, its models and its metrics. */
#include "pmu/netburst/netburst.h"

const struct family p4pmu_netburst_family = {
	.names = &p4pmu_netburst_names,
	.configs = &p4pmu_netburst_configs,
	.placement = &p4pmu_netburst_placement,
	.linux_model = &p4pmu_netburst_linux,
	.driver = &p4pmu_netburst_driver,
};

/* On NetBurst, perf's cache-references and iTLB-loads count hits only. */
static const struct p4pmu_metric metrics[] = {
	{ "ipc", "[instr_retired:NBOGUSNTAG:NBOGUSTAG] / [cycles]", "",
	  "Instructions retired per cycle, mispredicted paths left out" },
	{ "branch_miss_rate", "100 * [branch-misses] / [branch_retired:MMNP:MMNM:MMTP:MMTM]", "%",
	  "Share of branches that were mispredicted" },
	{ "cache_miss_rate", "100 * [cache-misses] / ([cache-references] + [cache-misses])", "%",
	  "Share of L2 and L3 accesses that missed" },
	{ "l1d_miss_rate", "100 * [L1-dcache-load-misses] / [memory_loads]", "%",
	  "Share of loads that missed L1" },
	{ "dtlb_miss_rate", "100 * [dTLB-load-misses] / [memory_loads]", "%",
	  "Share of loads that missed the data TLB" },
	{ "itlb_miss_rate", "100 * [iTLB-load-misses] / ([iTLB-loads] + [iTLB-load-misses])", "%",
	  "Share of look-ups that missed the instruction TLB" },
	{ "flops",
	  "([X87_FP_retired] + [scalar_SP_retired] + [scalar_DP_retired] + "
	  "4 * [packed_SP_retired] + 2 * [packed_DP_retired]) / seconds",
	  "FLOP/s", "Floating-point operations retired in a second" },
	{ "bus_utilization", "100 * [FSB_data_activity:DRDY_DRV:DRDY_OWN] / [cycles]", "%",
	  "Share of cycles in which this processor's data was on the bus" },
	{ NULL, NULL, NULL, NULL },
};

/* 15 counts a cycle at 3.8 GHz is the most that any model can do. */
#define MODEL(number, name_, description_)                                                         \
	{                                                                                          \
		.name = (name_), .description = (description_), .aliases = "netburst netburst_p",  \
		.family = &p4pmu_netburst_family, .metrics = metrics,                              \
		.counters = BIT(COUNTERS) - 1, .overflow_at = BIT(40), .max_period = BIT(39) - 1,  \
		.model = (number), .width = 40, .max_rate = 57,                                    \
		.traits = PMU_SHARED_COUNTERS | PMU_WRITE_TWICE | PMU_STOP_LOSES_CARRY,            \
	}

const struct p4pmu_pmu *p4pmu_netburst(unsigned model)
{
	static const struct p4pmu_pmu models[] = {
		MODEL(0, "netburst_m0", "Pentium 4, model 0 (early Willamette)"),
		MODEL(1, "netburst_m1", "Pentium 4, model 1 (Willamette)"),
		MODEL(2, "netburst", "Pentium 4, model 2 (Northwood)"),
		MODEL(3, "netburst_m3", "Pentium 4, model 3 (early Prescott)"),
		MODEL(4, "netburst_p", "Pentium 4, model 4 (Prescott)"),
		MODEL(6, "netburst_m6", "Pentium 4, model 6 (Cedar Mill)"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (models[i].model == model)
			return &models[i];
	return NULL;
}
