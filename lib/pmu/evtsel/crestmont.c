/* Sierra Forest and Grand Ridge. The register masks and PEBS rules are those of Linux 6.12. The
 * counter width and LBR depth are those of Meteor Lake's Crestmont cores. */
#include "pmu/evtsel/evtsel.h"

static const struct p4pmu_metric metrics[] = {
	COMMON_METRICS,
	{ "l1d_miss_rate", "100 * [MEM_LOAD_UOPS_RETIRED.L1_MISS] / [MEM_UOPS_RETIRED.ALL_LOADS]",
	  "%", "Loads that missed the L1 data cache" },
	{ "l2_miss_rate", "100 * [L2_REQUEST.MISS] / ([L2_REQUEST.MISS] + [L2_REQUEST.HIT])", "%",
	  "Requests that missed the L2" },
	{ "dtlb_miss_rate",
	  "100 * [DTLB_LOAD_MISSES.WALK_COMPLETED] / [MEM_UOPS_RETIRED.ALL_LOADS]", "%",
	  "Loads that needed a page walk" },
	{ "itlb_miss_rate", "100 * [ITLB_MISSES.WALK_COMPLETED] / [instructions]", "%",
	  "Page walks for code, per instruction" },
	{ "flops", "[FP_FLOPS_RETIRED.ALL] / seconds", "FLOP/s", "Floating-point operations" },
	{ NULL, NULL, NULL, NULL },
};

#define CRESTMONT_MODEL(model_bit)                                                                 \
	{                                                                                          \
		.catalogue = &p4pmu_crestmont_catalogue,                                           \
		.extra_valid = { [OFFCORE_0] = 0x800ff3ffffffffff,                                 \
				 [OFFCORE_1] = 0x000ff3ffffffffff,                                 \
				 [LOAD_LATENCY] = 0xffff,                                          \
				 [SNOOP_0] = UINT64_MAX,                                           \
				 [SNOOP_1] = UINT64_MAX },                                         \
		.fixed2_alias = 0x013c, .bit = (model_bit), .max_precise = 3, .lbr_depth = 32,     \
		.lbr_log_counters = 0xf, .arch_lbr = true, .pebs_everywhere = true                 \
	}

#define CRESTMONT_PMU(short_name, words, number, model_bit)                                        \
	{                                                                                          \
		.name = (short_name), .description = (words), .family = &p4pmu_evtsel_family,      \
		.tables = &(const struct model)CRESTMONT_MODEL(model_bit), .metrics = metrics,     \
		.counters = BITS(7, 0) | FIXED_COUNTERS, .overflow_at = BIT(48),                   \
		.max_period = MAX_PERIOD, .model = (number), .width = 48, .max_rate = 255          \
	}

static const struct p4pmu_pmu srf = CRESTMONT_PMU("srf", "Intel Sierra Forest", 0xaf, 1);
static const struct p4pmu_pmu grr = CRESTMONT_PMU("grr", "Intel Grand Ridge", 0xb6, 2);

const struct p4pmu_pmu *p4pmu_srf(void)
{
	return &srf;
}

const struct p4pmu_pmu *p4pmu_grr(void)
{
	return &grr;
}
