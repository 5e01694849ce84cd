/* The rules of Intel's small cores. The figures are those of Linux 6.12, arch/x86/events/intel, or
 * of 7.2 where a core is NEWER_THAN_LINUX. A row that no config could reach is left out. */
#include "pmu/evtsel/intel/intel.h"

/* It happens on every cycle, so Linux samples it in place of precise cycles. */
enum { INSTRUCTIONS_BELOW_16 = 0x108000c0 };

/* clang-format off */
#define GRACEMONT_FIXED THREE_FIXED, ALSO_FIXED(0x013c, 2)
#define SKYMONT_FIXED GRACEMONT_FIXED, ALSO_FIXED(0x0073, 4), ALSO_FIXED(0x019c, 5), ALSO_FIXED(0x02c2, 6)

static const struct constraint three_fixed[] = { THREE_FIXED, END };
static const struct constraint gracemont[] = { GRACEMONT_FIXED, END };
static const struct constraint skymont[] = { SKYMONT_FIXED, END };
static const struct constraint arctic_wolf[] = {
	SKYMONT_FIXED, UMASK(0x01b7, BIT(0)), UMASK(0x02b7, BIT(1)), UMASK(0x04b7, BIT(2)),
	UMASK(0x08b7, BIT(3)), UMASK(0x0175, BIT(0)), UMASK(0x0275, BIT(1)), UMASK(0x21d3, BIT(0)),
	UMASK(0x22d3, BIT(0)), END,
};

static const struct constraint silvermont_pebs[] = {
	PLAIN(INSTRUCTIONS_BELOW_16, BIT(0)), ANY_PLAIN(BIT(0)), END,
};
static const struct constraint goldmont_pebs[] = { ANY_PLAIN(BIT(0)), END };
static const struct constraint gracemont_pebs[] = {
	PLAIN(0x05d0, GENERAL(2)), PLAIN(0x06d0, GENERAL(6)), END,
};
static const struct constraint later_crestmont_pebs[] = { PLAIN(0x05d0, GENERAL(2)), END };

#define OFFCORE_B7(valid0, valid1) TWO_OFFCORE(0x01b7, valid0, 0x02b7, valid1)
#define SNOOPS { 0x0127, SNOOP_0, UINT64_MAX }, { 0x0227, SNOOP_1, UINT64_MAX }

static const struct extra_use silvermont_extras[] = { OFFCORE_B7(0x768005ffff, 0x368005ffff), END };
static const struct extra_use knights_extras[] = { OFFCORE_B7(0x799ffbb6e7, 0x399ffbffe7), END };
static const struct extra_use goldmont_extras[] = { OFFCORE_B7(0x760005ffbf, 0x360005ffbf), END };
static const struct extra_use tremont_extras[] = {
	OFFCORE_B7(0x800ff0ffffff9fff, 0x000ff0ffffff9fff), END,
};
static const struct extra_use gracemont_extras[] = {
	OFFCORE_B7(0x3fffffffff, 0x3fffffffff), LATENCY(0x05d0), END,
};
static const struct extra_use crestmont_extras[] = {
	OFFCORE_B7(0x800ff3ffffffffff, 0x000ff3ffffffffff), LATENCY(0x05d0), SNOOPS, END,
};
static const struct extra_use arctic_wolf_extras[] = {
	{ 0x01b7, OFF_MODULE_0, 0xc0ffffffffffffff }, LATENCY(0x05d0), SNOOPS, END,
};

const struct core p4pmu_bonnell = {
	RULES(three_fixed, silvermont_pebs, NULL), .optional_bits = EVTSEL_ANY,
	.precise_cycles = { INSTRUCTIONS_BELOW_16 }, .max_precise = 2, .lbr_depth = 8,
	.quirks = LBR_FIXES_SKID,
};

const struct core p4pmu_silvermont = {
	RULES(three_fixed, silvermont_pebs, silvermont_extras), .optional_bits = EVTSEL_ANY,
	.max_precise = 2, .lbr_depth = 8,
};

const struct core p4pmu_knights_landing = {
	RULES(three_fixed, silvermont_pebs, knights_extras), .optional_bits = EVTSEL_ANY,
	.quirks = PAIRS_OFFCORE, .max_precise = 2, .lbr_depth = P4PMU_KNL_LBR_DEPTH,
};

const struct core p4pmu_goldmont = {
	RULES(three_fixed, goldmont_pebs, goldmont_extras), .optional_bits = EVTSEL_ANY,
	.quirks = LBR_CALL_STACK, .max_precise = 3, .lbr_depth = 32,
};

#define GOLDMONT_PLUS_ON(more) \
	.quirks = PEBS_EVERYWHERE | LBR_CALL_STACK | (more), .max_precise = 3, .lbr_depth = 32

const struct core p4pmu_goldmont_plus = {
	RULES(three_fixed, NULL, goldmont_extras), GOLDMONT_PLUS_ON(PPP_ON_COUNTER_0),
};

const struct core p4pmu_tremont = {
	RULES(three_fixed, NULL, tremont_extras), GOLDMONT_PLUS_ON(PPP_ON_COUNTER_0),
	.ppp_instructions = FIXED(0) | BIT(0),
};

const struct core p4pmu_gracemont = {
	RULES(gracemont, gracemont_pebs, gracemont_extras),
	GOLDMONT_PLUS_ON(PPP_ON_COUNTER_0 | PPP_NEEDS_128 | ARCH_LBR),
	.ppp_instructions = FIXED(0) | BIT(0),
};

#define MONT(usual, pebs, extra, bits, more) { \
	RULES(usual, pebs, extra), GOLDMONT_PLUS_ON(PPP_NEEDS_128 | ARCH_LBR | (more)), \
	.optional_bits = (bits), .ppp_instructions = FIXED(0) | GENERAL(2), \
	.ppp_counters = GENERAL(2), .lbr_log_counters = 0xf }

const struct core p4pmu_crestmont = MONT(gracemont, gracemont_pebs, crestmont_extras, 0, 0);
const struct core p4pmu_crestmont_low_power =
	MONT(gracemont, later_crestmont_pebs, crestmont_extras, 0, NEWER_THAN_LINUX);
const struct core p4pmu_skymont =
	MONT(skymont, gracemont_pebs, crestmont_extras, EVTSEL_VERSION_6, 0);
const struct core p4pmu_darkmont =
	MONT(skymont, NULL, crestmont_extras, EVTSEL_VERSION_6, NEWER_THAN_LINUX);
const struct core p4pmu_arctic_wolf =
	MONT(arctic_wolf, NULL, arctic_wolf_extras, EVTSEL_VERSION_6, NEWER_THAN_LINUX);
/* clang-format on */
