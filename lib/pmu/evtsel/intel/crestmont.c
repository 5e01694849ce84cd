/* Sierra Forest and Grand Ridge. The counter width and LBR depth are those of Meteor Lake's
 * Crestmont cores. */
#include "pmu/evtsel/intel/intel.h"

extern const struct event_list p4pmu_srf_events, p4pmu_grr_events;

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

/* clang-format off */
#define PMU(id, other_name, words) { \
	.name = (id), .aliases = (other_name), .description = (words), \
	.family = &p4pmu_intel_family, .metrics = metrics, \
	.counters = GENERAL(8) | FIXED_UP_TO(2), .overflow_at = BIT(48), \
	.max_period = MAX_PERIOD, .width = 48, .max_rate = 255 }

static const struct model srf = {
	PMU("srf", "sierraforest", "Intel Sierra Forest"), &p4pmu_crestmont, &p4pmu_srf_events,
	{ .family = 6, .models = { ONLY(0xaf) } },
};

static const struct model grr = {
	PMU("grr", "grandridge", "Intel Grand Ridge"), &p4pmu_crestmont, &p4pmu_grr_events,
	{ .family = 6, .models = { ONLY(0xb6) } },
};
/* clang-format on */

const struct p4pmu_pmu *p4pmu_srf(void)
{
	return &srf.pmu;
}

const struct p4pmu_pmu *p4pmu_grr(void)
{
	return &grr.pmu;
}
