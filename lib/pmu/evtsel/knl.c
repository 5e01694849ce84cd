/* Knights Landing and Knights Mill. The register masks and PEBS rules are those of Linux 6.12. */
#include "pmu/evtsel/evtsel.h"

static const struct model model = {
	.catalogue = &p4pmu_knl_catalogue,
	.extra_valid = { [OFFCORE_0] = 0x799ffbb6e7, [OFFCORE_1] = 0x399ffbffe7 },
	.bit = 1,
	.max_precise = 2,
	.lbr_depth = P4PMU_KNL_LBR_DEPTH,
	.any_thread = true,
	.pairs_offcore = true,
};

static const struct p4pmu_metric metrics[] = {
	COMMON_METRICS,
	{ "l1d_miss_rate", "100 * [MEM_UOPS_RETIRED.L1_MISS_LOADS] / [MEM_UOPS_RETIRED.ALL_LOADS]",
	  "%", "Loads that missed the L1 data cache" },
	{ "dtlb_miss_rate",
	  "100 * [MEM_UOPS_RETIRED.DTLB_MISS_LOADS] / [MEM_UOPS_RETIRED.ALL_LOADS]", "%",
	  "Loads that missed the data TLB" },
	{ "itlb_miss_rate", "100 * [PAGE_WALKS.I_SIDE_WALKS] / [instructions]", "%",
	  "Page walks for code, per instruction" },
	{ "offcore_latency",
	  "[OFFCORE_RESPONSE.DEMAND_DATA_RD.OUTSTANDING] / "
	  "[OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_RESPONSE]",
	  "cycles", "Average wait of a demand read that left the core" },
	{ "mcdram_traffic", "64 * [OFFCORE_RESPONSE.ANY_REQUEST.MCDRAM] / seconds", "B/s",
	  "Lines that MCDRAM supplied, without write-backs" },
	{ "ddr_traffic", "64 * [OFFCORE_RESPONSE.ANY_REQUEST.DDR] / seconds", "B/s",
	  "Lines that DDR supplied, without write-backs" },
	{ NULL, NULL, NULL, NULL },
};

const struct p4pmu_pmu *p4pmu_knl(void)
{
	static const struct p4pmu_pmu pmu = {
		.name = "knl",
		.aliases = "knm",
		.description = "Intel Xeon Phi: Knights Landing and Knights Mill",
		.family = &p4pmu_evtsel_family,
		.tables = &model,
		.metrics = metrics,
		.counters = BITS(1, 0) | FIXED_COUNTERS,
		.overflow_at = BIT(40),
		.max_period = MAX_PERIOD,
		.model = 0x57,
		.width = 40,
		.max_rate = 64, /* OUTSTANDING adds every waiting request on every cycle */
	};

	return &pmu;
}
