/* The rules of Intel's big cores. The figures are those of Linux 6.12, arch/x86/events/intel, or of
 * 7.2 where a core is NEWER_THAN_LINUX. A row that no config could reach is left out. */
#include "pmu/evtsel/intel/intel.h"

#define LOW(count) GENERAL(count)
#define LEAKS (LOW(4) | EXCLUSIVE)

/* Events that happen on every cycle, which Linux samples in place of precise cycles. */
enum {
	INSTRUCTIONS_BELOW_16 = 0x108000c0,
	PREC_DIST_BELOW_16 = 0x108001c0,
	UOPS_BELOW_16 = 0x108001c2
};

/* clang-format off */
static const struct constraint nehalem[] = {
	THREE_FIXED, CODES(0x40, 0x43, LOW(2)), CODE(0x48, LOW(2)), CODE(0x4e, LOW(2)),
	CODE(0x51, LOW(2)), CODE(0x63, LOW(2)), END,
};

static const struct constraint westmere[] = {
	THREE_FIXED, CODE(0x51, LOW(2)), CODE(0x60, BIT(0)), CODE(0x63, LOW(2)), CODE(0xb3, BIT(0)), END,
};

#define NEHALEM_PEBS \
	PLAIN(0x100b, LOW(4)), PLAIN_CODE(0x0f, LOW(4)), PLAIN(0x010c, LOW(4)), \
	PLAIN_CODE(0xc0, LOW(4)), CODE(0xc2, LOW(4)), PLAIN_CODE(0xc4, LOW(4)), \
	PLAIN_CODE(0xc7, LOW(4)), PLAIN(0x20c8, LOW(4)), PLAIN_CODE(0xcb, LOW(4)), \
	PLAIN_CODE(0xf7, LOW(4)), PLAIN(INSTRUCTIONS_BELOW_16, LOW(4))

static const struct constraint nehalem_pebs[] = { NEHALEM_PEBS, PLAIN(0x02c5, LOW(4)), END };
static const struct constraint westmere_pebs[] = { NEHALEM_PEBS, PLAIN_CODE(0xc5, LOW(4)), END };

static const struct constraint sandy_bridge[] = {
	THREE_FIXED, UMASK(0x04a3, LOW(4)), UMASK(0x05a3, LOW(4)), UMASK(0x02a3, BIT(2)),
	UMASK(0x06a3, BIT(2)), CODE(0x48, BIT(2)), UMASK(0x01c0, BIT(1)), CODE(0xcd, BIT(3)),
	CODES(0xd0, 0xd3, LEAKS), END,
};

static const struct constraint ivy_bridge[] = {
	THREE_FIXED, UMASK(0x0148, BIT(2)), UMASK(0x0279, LOW(4)), UMASK(0x019c, LOW(4)),
	UMASK(0x02a3, LOW(4)), UMASK(0x04a3, LOW(4)), UMASK(0x05a3, LOW(4)), UMASK(0x06a3, LOW(4)),
	UMASK(0x08a3, BIT(2)), UMASK(0x0ca3, BIT(2)), UMASK(0x01c0, BIT(1)),
	CODES(0xd0, 0xd3, LEAKS), END,
};

#define SANDY_BRIDGE_PEBS \
	PLAIN(0x01c0, BIT(1)), PLAIN(0x01cd, BIT(3)), PLAIN(0x02cd, BIT(3)), \
	PLAIN(UOPS_BELOW_16, LOW(4)), CODES(0xd0, 0xd3, LEAKS), ANY_PLAIN(LOW(4))

static const struct constraint sandy_bridge_pebs[] = { SANDY_BRIDGE_PEBS, END };
static const struct constraint ivy_bridge_pebs[] = {
	SANDY_BRIDGE_PEBS, PLAIN(PREC_DIST_BELOW_16, BIT(1)), END,
};

static const struct constraint haswell[] = {
	THREE_FIXED, UMASK(0x0148, BIT(2)), UMASK(0x01c0, BIT(1)), CODE(0xcd, BIT(3)),
	UMASK(0x08a3, BIT(2)), UMASK(0x0ca3, BIT(2)), UMASK(0x04a3, LOW(4)),
	CODES(0xd0, 0xd3, LEAKS), END,
};

static const struct constraint broadwell[] = {
	THREE_FIXED, UMASK(0x0148, BIT(2)), { 0x08ff, 0x08a3, 0x08a3, BIT(2) },
	CODES(0xd0, 0xd2, LOW(4)), CODE(0xcd, LOW(4)), END,
};

#define BROADWELL_PEBS \
	PLAIN(0x01c0, BIT(1)), PLAIN(PREC_DIST_BELOW_16, BIT(1)), PLAIN(UOPS_BELOW_16, LOW(4)), \
	ANY_PLAIN(LOW(4))

static const struct constraint broadwell_pebs[] = { BROADWELL_PEBS, END };
static const struct constraint haswell_pebs[] = {
	PLAIN(0x11d0, LEAKS), PLAIN(0x12d0, LEAKS), PLAIN(0x21d0, LEAKS), PLAIN(0x41d0, LEAKS),
	PLAIN(0x42d0, LEAKS), PLAIN(0x81d0, LEAKS), PLAIN(0x82d0, LEAKS),
	PLAIN_CODES(0xd1, 0xd3, LEAKS), BROADWELL_PEBS, END,
};

static const struct constraint skylake[] = {
	THREE_FIXED, UMASK(0x01c0, BIT(1)), CODES(0xd0, 0xd2, LOW(4)), CODE(0xcd, LOW(4)),
	CODE(0xc6, LOW(4)), END,
};

static const struct constraint skylake_pebs[] = {
	PLAIN(0x01c0, BIT(1)), PLAIN(PREC_DIST_BELOW_16, BIT(1)),
	PLAIN(INSTRUCTIONS_BELOW_16, LOW(4)), ANY_PLAIN(LOW(4)), END,
};

#define METRIC(n) UMASK(CODE_FIRST_METRIC + 0x100 * (n), BIT(METRIC_BASE + (n)))
#define TOP_DOWN_1 ONLY_FIXED(0x0100, 0), ONLY_FIXED(CODE_SLOTS, 3), METRIC(0), METRIC(1), METRIC(2), METRIC(3)
#define TOP_DOWN_2 TOP_DOWN_1, METRIC(4), METRIC(5), METRIC(6), METRIC(7), ALSO_FIXED(0x013c, 2)
#define PEBS_ON_FIXED PLAIN(0x0100, FIXED(0)), PLAIN(CODE_SLOTS, FIXED(3))

static const struct constraint ice_lake[] = {
	THREE_FIXED, TOP_DOWN_1, ALSO_FIXED(0x01c0, 0), CODES(0x03, 0x0a, LOW(4)),
	CODES(0x1f, 0x28, LOW(4)), CODE(0x32, LOW(4)), CODES(0x48, 0x56, LOW(4)),
	CODES(0x60, 0x8b, LOW(4)), UMASK(0x04a3, LOW(8)), UMASK(0x10a3, LOW(8)), UMASK(0x14a3, LOW(8)),
	CODE(0xa3, LOW(4)), CODES(0xa8, 0xb0, LOW(4)), CODES(0xb7, 0xbd, LOW(4)),
	CODES(0xd0, 0xe6, LOW(4)), CODES(0xef, 0xf4, LOW(4)), END,
};

static const struct constraint ice_lake_pebs[] = { PEBS_ON_FIXED, PLAIN(0x01c0, FIXED(0)), END };

static const struct constraint golden_cove[] = {
	THREE_FIXED, TOP_DOWN_2, CODE(0x2e, LOW(8)), CODE(0x3c, LOW(8)), CODES(0x01, 0x8f, LOW(4)),
	UMASK(0x01a3, LOW(4)), UMASK(0x02a3, LOW(4)), UMASK(0x08a3, LOW(4)), UMASK(0x04a4, BIT(0)),
	UMASK(0x08a4, BIT(0)), UMASK(0x02cd, BIT(0)), CODE(0xce, BIT(0)), CODES(0xd0, 0xdf, LOW(4)),
	END,
};

static const struct constraint golden_cove_pebs[] = {
	PEBS_ON_FIXED, PLAIN_CODE(0xc0, BITS(7, 1)), PLAIN(0x01cd, BITS(7, 1)), END,
};

/* Cougar Cove's rules are these, but for the first three. */
static const struct constraint lion_cove[] = {
	UMASK(0x012a, LOW(4)), UMASK(0x012b, LOW(4)), UMASK(0x00e0, LOW(4)),
	THREE_FIXED, TOP_DOWN_2, CODE(0x20, LOW(4)), UMASK(0x0148, BIT(2)), UMASK(0x0175, BIT(2)),
	UMASK(0x08a3, BIT(2)), UMASK(0x0ca3, BIT(2)), UMASK(0x04a4, BIT(0)), UMASK(0x08a4, BIT(0)),
	UMASK(0x10a4, BIT(3)), UMASK(0x01b1, BIT(3)), UMASK(0x01cd, BITS(9, 2)), UMASK(0x02cd, LOW(2)),
	UMASK(0x87d0, LOW(10)), CODES(0xd0, 0xdf, LOW(4)), END,
};

static const struct constraint lion_cove_pebs[] = {
	PEBS_ON_FIXED, PLAIN(0x012a, BIT(0)), PLAIN(0x012b, BIT(0)), END,
};

static const struct constraint coyote_cove[] = {
	THREE_FIXED, TOP_DOWN_2, CODE(0x20, LOW(4)), CODE(0x79, LOW(4)), UMASK(0x0275, LOW(4)),
	UMASK(0x0176, LOW(4)), UMASK(0x04a4, BIT(0)), UMASK(0x08a4, BIT(0)), UMASK(0x01cd, BITS(7, 2)),
	UMASK(0x02cd, LOW(2)), CODES(0xd0, 0xd1, LOW(4)), CODE(0xd4, LOW(4)), CODE(0xd6, LOW(4)),
	CODE(0xdf, LOW(4)), CODE(0xce, BIT(0)), UMASK(0x01b1, BIT(3)), UMASK(0x01b2, LOW(4)),
	UMASK(0x02b2, LOW(4)), UMASK(0x0847, LOW(4)), UMASK(0x0446, LOW(4)), UMASK(0x0846, LOW(4)),
	UMASK(0x0148, LOW(4)), END,
};

static const struct constraint pebs_on_fixed[] = { PEBS_ON_FIXED, END };
static const struct constraint architectural[] = { THREE_FIXED, ONLY_FIXED(CODE_SLOTS, 3), END };

#define OFFCORE_B7(valid) TWO_OFFCORE(0x01b7, valid, 0x01bb, valid)
#define OFFCORE_2A(valid) TWO_OFFCORE(0x012a, valid, 0x012b, valid)
#define FRONT_ENDS(bubbles) \
	{ 0x02c6, FRONT_END, 0x9 }, { 0x03c6, FRONT_END, 0x7fff1f }, \
	{ 0x40ad, FRONT_END, bubbles }, { 0x04c2, FRONT_END, 0x8 }

static const struct extra_use nehalem_extras[] = { { 0x01b7, OFFCORE_0, 0xffff }, LATENCY(0x100b), END };
static const struct extra_use westmere_extras[] = { OFFCORE_B7(0xffff), LATENCY(0x100b), END };
static const struct extra_use client_extras[] = { OFFCORE_B7(0x3f807f8fff), LATENCY(0x01cd), END };
static const struct extra_use server_extras[] = { OFFCORE_B7(0x3fffff8fff), LATENCY(0x01cd), END };
static const struct extra_use skylake_extras[] = {
	OFFCORE_B7(0x3fffff8fff), LATENCY(0x01cd), { 0x01c6, FRONT_END, 0x7fff17 }, END,
};
static const struct extra_use ice_lake_extras[] = {
	OFFCORE_B7(0x3fffffbfff), LATENCY(0x01cd), { 0x01c6, FRONT_END, 0x7fff17 }, END,
};
static const struct extra_use golden_cove_extras[] = {
	OFFCORE_2A(0x3fffffffff), LATENCY(0x01cd), { 0x01c6, FRONT_END, 0x7fff1f },
	{ 0x40ad, FRONT_END, 0x7 }, { 0x04c2, FRONT_END, 0x8 }, END,
};
static const struct extra_use redwood_cove_extras[] = {
	OFFCORE_2A(0x3fffffffff), LATENCY(0x01cd), FRONT_ENDS(0x7), END,
};
static const struct extra_use lion_cove_extras[] = {
	OFFCORE_2A(0xfffffffffff), LATENCY(0x01cd), FRONT_ENDS(0xf), END,
};
/* Intel lists values for 0x1d6, which Linux 7.2 ignores. */
static const struct extra_use coyote_cove_extras[] = {
	{ 0x012a, OFF_MODULE_0, 0x40ffffff0000ffff }, { 0x01d6, OFF_MODULE_0, UINT64_MAX },
	LATENCY(0x01cd), FRONT_ENDS(0xf), END,
};

const struct core p4pmu_nehalem = {
	RULES(nehalem, nehalem_pebs, nehalem_extras), .optional_bits = EVTSEL_ANY,
	.min_period = 32, .max_precise = 2, .lbr_depth = 16,
	.quirks = LBR_FIXES_SKID,
};

const struct core p4pmu_westmere = {
	RULES(westmere, westmere_pebs, westmere_extras), .optional_bits = EVTSEL_ANY,
	.max_precise = 2, .lbr_depth = 16,
	.quirks = LBR_FIXES_SKID,
};

#define SANDY_BRIDGE(extra) { \
	RULES(sandy_bridge, sandy_bridge_pebs, extra), .optional_bits = EVTSEL_ANY, \
	.precise_cycles = { UOPS_BELOW_16 }, .quirks = SMT_ERRATUM | LBR_FIXES_SKID, \
	.general_with_smt = 4, \
	.max_precise = 2, .lbr_depth = 16 }

const struct core p4pmu_sandy_bridge = SANDY_BRIDGE(client_extras);
const struct core p4pmu_sandy_bridge_ep = SANDY_BRIDGE(server_extras);

#define IVY_BRIDGE_ON \
	.precise_cycles = { UOPS_BELOW_16, PREC_DIST_BELOW_16 }, .general_with_smt = 4, \
	.max_precise = 3, .lbr_depth = 16
#define IVY_BRIDGE(extra) { \
	RULES(ivy_bridge, ivy_bridge_pebs, extra), IVY_BRIDGE_ON, .optional_bits = EVTSEL_ANY, \
	.quirks = SMT_ERRATUM | LBR_FIXES_SKID }

const struct core p4pmu_ivy_bridge = IVY_BRIDGE(client_extras);
const struct core p4pmu_ivy_bridge_ep = IVY_BRIDGE(server_extras);

const struct core p4pmu_haswell = {
	RULES(haswell, haswell_pebs, server_extras), IVY_BRIDGE_ON,
	.optional_bits = EVTSEL_ANY | EVTSEL_TSX, .quirks = SMT_ERRATUM | LBR_CALL_STACK,
	.min_period = 32,
};

const struct core p4pmu_broadwell = {
	RULES(broadwell, broadwell_pebs, server_extras), IVY_BRIDGE_ON,
	.optional_bits = EVTSEL_ANY | EVTSEL_TSX, .quirks = LBR_CALL_STACK,
};

const struct core p4pmu_skylake = {
	RULES(skylake, skylake_pebs, skylake_extras), .optional_bits = EVTSEL_ANY | EVTSEL_TSX,
	.precise_cycles = { INSTRUCTIONS_BELOW_16, PREC_DIST_BELOW_16 }, .quirks = LBR_CALL_STACK,
	.general_with_smt = 4, .max_precise = 3, .lbr_depth = 32,
};

#define ICE_LAKE_ON .ppp_instructions = FIXED(0), .max_precise = 3, .lbr_depth = 32
#define ICE_LAKE(bits) { \
	RULES(ice_lake, ice_lake_pebs, ice_lake_extras), ICE_LAKE_ON, .optional_bits = (bits), \
	.quirks = PEBS_EVERYWHERE | LBR_CALL_STACK }

const struct core p4pmu_ice_lake = ICE_LAKE(EVTSEL_TSX);
const struct core p4pmu_tiger_lake = ICE_LAKE(0);

#define COVE(usual, pebs, extra, bits, logging, more) { \
	RULES(usual, pebs, extra), ICE_LAKE_ON, .optional_bits = (bits), .ppp_counters = BIT(0), \
	.quirks = PEBS_EVERYWHERE | PPP_NEEDS_128 | ARCH_LBR | LBR_CALL_STACK | (more), \
	.lbr_log_counters = (logging) }

const struct core p4pmu_sapphire_rapids =
	COVE(golden_cove, golden_cove_pebs, golden_cove_extras, EVTSEL_TSX, 0, 0);
const struct core p4pmu_golden_cove =
	COVE(golden_cove, golden_cove_pebs, golden_cove_extras, 0, 0, 0);
const struct core p4pmu_granite_rapids =
	COVE(golden_cove, golden_cove_pebs, redwood_cove_extras, EVTSEL_TSX, 0xf, 0);
const struct core p4pmu_redwood_cove =
	COVE(golden_cove, golden_cove_pebs, redwood_cove_extras, 0, 0xf, 0);
const struct core p4pmu_lion_cove =
	COVE(lion_cove, lion_cove_pebs, lion_cove_extras, EVTSEL_VERSION_6, 0xf, 0);
const struct core p4pmu_cougar_cove =
	COVE(lion_cove + 3, lion_cove_pebs, lion_cove_extras, EVTSEL_VERSION_6, 0xf, NEWER_THAN_LINUX);
const struct core p4pmu_coyote_cove =
	COVE(coyote_cove, pebs_on_fixed, coyote_cove_extras, EVTSEL_VERSION_6, 0xf, NEWER_THAN_LINUX);

const struct core p4pmu_architectural = {
	RULES(architectural, NULL, NULL), .quirks = PEBS_EVERYWHERE | ARCH_LBR | LBR_CALL_STACK,
	.max_precise = 3, .lbr_depth = 32,
};
/* clang-format on */
