/* AMD's Zen cores: their rules and their models. The figures are those of Linux
 * 6.12, arch/x86/events/amd. Zen 6 is taken to have the counters of Zen 5. */
#include "pmu/evtsel/evtsel.h"
#include "pmu/evtsel/metrics/metrics.h"

extern const struct event_list p4pmu_zen1_events, p4pmu_zen2_events, p4pmu_zen3_events,
	p4pmu_zen4_events, p4pmu_zen5_events, p4pmu_zen6_events;

/* Floating-point operations can gain more in a cycle than one counter takes. */
static const struct constraint constraints[] = {
	{ AMD_EVENT, CODE_AMD_FLOPS, CODE_AMD_FLOPS, GENERAL_COUNTERS &UINT64_MAX / 3 },
	{ 0 },
};

/* What IBS takes in place of a precise event: cycles, and retired ops. */
static const struct constraint sampled_by_ibs[] = {
	{ UINT64_MAX, 0x76, 0x76, GENERAL_COUNTERS },
	{ UINT64_MAX, 0xc1, 0xc1, GENERAL_COUNTERS },
	{ 0 },
};

#define ZEN                                                                                        \
	.layout = &p4pmu_amd_layout, .constraints = constraints,                                   \
	.pebs_constraints = sampled_by_ibs, .quirks = PRECISE_IS_IBS, .max_precise = 2

static const struct core zen = { ZEN }, zen4 = { ZEN, .lbr_depth = 16 };

/* clang-format off */
#define PMU(id, other_names, words) { \
	.name = (id), .aliases = (other_names), .description = (words), \
	.family = &p4pmu_amd_family, .metrics = p4pmu_amd_metrics, .counters = GENERAL(6), \
	.overflow_at = BIT(48), .max_period = BIT(47) - 1, .width = 48, .max_rate = 255, \
	.traits = PMU_ADVISORY }

static const struct model models[] = {
	{ PMU("zen1", "amdzen1 amd64_fam17h_zen1 amd64_fam17h", "AMD Zen 1"), &zen, &p4pmu_zen1_events,
	  { .family = 0x17, .models = { { 0x00, 0x2f }, { 0x50, 0x5f } } } },
	{ PMU("zen2", "amdzen2 amd64_fam17h_zen2", "AMD Zen 2"), &zen, &p4pmu_zen2_events,
	  { .family = 0x17, .models = { { 0x30, 0x4f }, { 0x60, 0x7f }, { 0x90, 0x91 }, { 0xa0, 0xaf } } } },
	{ PMU("zen3", "amdzen3 amd64_fam19h_zen3", "AMD Zen 3"), &zen, &p4pmu_zen3_events,
	  { .family = 0x19, .models = { { 0x00, 0x0f }, { 0x20, 0x5f } } } },
	{ PMU("zen4", "amdzen4 amd64_fam19h_zen4", "AMD Zen 4"), &zen4, &p4pmu_zen4_events,
	  { .family = 0x19, .models = { { 0x10, 0x1f }, { 0x60, 0xaf } } } },
	{ PMU("zen5", "amdzen5 amd64_fam1ah_zen5", "AMD Zen 5"), &zen4, &p4pmu_zen5_events,
	  { .family = 0x1a, .models = { { 0x00, 0x2f }, { 0x40, 0x4f }, { 0x60, 0x7f }, { 0xd0, 0xd7 } } } },
	{ PMU("zen6", "amdzen6 amd64_fam1ah_zen6", "AMD Zen 6"), &zen4, &p4pmu_zen6_events,
	  { .family = 0x1a, .models = { { 0x50, 0x5f }, { 0x80, 0xaf }, { 0xc0, 0xcf }, { 0xd8, 0xef } } } },
};
/* clang-format on */

const struct model_list p4pmu_amd_models = { models, ARRAY_SIZE(models) };
