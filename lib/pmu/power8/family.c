/* POWER8, put together. */
#include "pmu/power8/power8.h"

static const struct p4pmu_metric metrics[] = {
	{ "ipc", "[PM_RUN_INST_CMPL] / [PM_RUN_CYC]", "", "Instructions completed in a run cycle" },
	{ "cpi", "[PM_RUN_CYC] / [PM_RUN_INST_CMPL]", "", "Run cycles for each instruction" },
	{ "branch_miss_rate", "100 * [PM_BR_MPRED_CMPL] / [PM_BRU_FIN]", "%",
	  "Branches that were mispredicted" },
	{ "l1d_miss_rate", "100 * [PM_LD_MISS_L1] / [PM_LD_REF_L1]", "%",
	  "Loads that miss the L1 data cache" },
	{ "dtlb_mpki", "1000 * [PM_DTLB_MISS] / [PM_RUN_INST_CMPL]", "",
	  "Data TLB misses in a thousand instructions" },
	{ "frontend_stalls", "100 * [PM_GCT_NOSLOT_CYC] / [PM_RUN_CYC]", "%",
	  "Run cycles with nothing waiting to complete" },
	{ "backend_stalls", "100 * [PM_CMPLU_STALL] / [PM_RUN_CYC]", "%",
	  "Run cycles in which completion is stalled" },
	{ "flops", "[PM_FLOP] / seconds", "/s", "Floating-point operations finished in a second" },
	{ 0 },
};

const struct family p4pmu_power8_family = {
	.names = &p4pmu_power8_names,
	.configs = &p4pmu_power8_configs,
	.placement = &p4pmu_power8_placement,
	.manual = &p4pmu_power8_manual,
	.linux_model = &p4pmu_power8_linux,
	.driver = &p4pmu_power8_driver,
};

const struct p4pmu_pmu *p4pmu_power8(void)
{
	static const struct p4pmu_pmu pmu = {
		.name = "power8",
		.description = "IBM POWER8, POWER8E and POWER8NVL",
		.family = &p4pmu_power8_family,
		.metrics = metrics,
		.counters = ALL_PMCS,
		.overflow_at = BIT(31),
		.max_period = BIT(31) - 1,
		.width = 32,
		.max_rate = 40, /* eight instructions a cycle at 5 GHz */
		.traits = PMU_HYPERVISOR_LEVEL,
	};

	return &pmu;
}
