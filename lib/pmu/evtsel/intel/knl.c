/* Knights Landing and Knights Mill. */
#include "pmu/evtsel/intel/intel.h"

extern const struct event_list p4pmu_knl_events;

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
	static const struct model model = {
		.pmu = { .name = "knl",
			 .aliases = "knm knightslanding knightsmill",
			 .description = "Intel Xeon Phi: Knights Landing and Knights Mill",
			 .family = &p4pmu_intel_family,
			 .metrics = metrics,
			 .counters = GENERAL(2) | FIXED_UP_TO(2),
			 .overflow_at = BIT(40),
			 .max_period = MAX_PERIOD,
			 .width = 40,
			 /* OUTSTANDING adds every waiting request on every cycle. */
			 .max_rate = 64 },
		.core = &p4pmu_knights_landing,
		.events = &p4pmu_knl_events,
		.processors = { .family = 6, .models = { ONLY(0x57), ONLY(0x85) } },
	};

	return &model.pmu;
}
