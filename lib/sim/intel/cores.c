/* The simulated cores, their extra registers, and the CPUID numbers that lead to them. */
#include "sim/intel/cores.h"

enum {
	V3 = HAS_ANY_THREAD | HAS_FULL_WIDTH,
	V4 = HAS_FULL_WIDTH | HAS_VERSION_4,
	V5 = V4 | HAS_ADAPTIVE_PEBS,
	V6 = V5 | HAS_VERSION_6 | HAS_BLOCKS,
};

static const struct core cores[] = {
	/* kind, features, general, with SMT, fixed, width, slots, metrics */
	{ NEHALEM, HAS_ANY_THREAD, 4, 0, 0x07, 48, 4, 0 },
	{ WESTMERE, HAS_ANY_THREAD, 4, 0, 0x07, 48, 4, 0 },
	{ SANDY_BRIDGE, V3, 8, 4, 0x07, 48, 4, 0 },
	{ HASWELL, V3 | HAS_TSX, 8, 4, 0x07, 48, 4, 0 },
	{ SKYLAKE, V4 | HAS_ANY_THREAD | HAS_TSX, 8, 4, 0x07, 48, 4, 0 },
	{ ICE_LAKE, V5 | HAS_TSX, 8, 0, 0x0f, 48, 5, 4 },
	{ GOLDEN_COVE, V5 | HAS_TSX | HAS_LOW_STALLS, 8, 0, 0x0f, 48, 6, 8 },
	{ REDWOOD_COVE, V5 | HAS_TSX | HAS_LOW_STALLS, 8, 0, 0x0f, 48, 6, 8 },
	{ LION_COVE, V6, 10, 0, 0x0f, 48, 8, 8 },
	{ COYOTE_COVE, V6, 8, 0, 0x0f, 48, 8, 8 },
	{ BONNELL, HAS_ANY_THREAD, 2, 0, 0x07, 40, 3, 0 },
	{ SILVERMONT, V3, 2, 0, 0x07, 40, 3, 0 },
	{ KNIGHTS, V3 | HAS_RING_LBR, 2, 0, 0x07, 40, 3, 0 },
	{ GOLDMONT, V4 | HAS_ANY_THREAD, 4, 0, 0x07, 48, 3, 0 },
	{ GOLDMONT_PLUS, V4, 4, 0, 0x07, 48, 3, 0 },
	{ TREMONT, V5, 4, 0, 0x07, 48, 4, 0 },
	{ GRACEMONT, V5, 6, 0, 0x07, 48, 5, 0 },
	{ CRESTMONT, V5 | HAS_ARCH_LBR, 8, 0, 0x07, 48, 6, 0 },
	{ SKYMONT, V6, 8, 0, 0x77, 48, 8, 0 },
	{ ARCTIC_WOLF, V6, 8, 0, 0x77, 48, 8, 0 },
	{ ZEN1, 0, 6, 0, 0, 48, 6, 0 },
	{ ZEN4, HAS_PERFMON_V2, 6, 0, 0, 48, 6, 0 },
	{ ZEN5, HAS_PERFMON_V2, 6, 0, 0, 48, 8, 0 },
};

enum { P_CORE = 0x40, E_CORE = 0x20 };

/* In both tables the first row that fits holds. */
static const struct intel_models {
	uint32_t kind;
	uint8_t family, type, native; /* the last two are of CPUID leaf 0x1a; 0 fits any */
	uint8_t models[9];
} intel_models[] = {
	{ NEHALEM, 6, 0, 0, { 0x1a, 0x1e, 0x1f, 0x2e } },
	{ WESTMERE, 6, 0, 0, { 0x25, 0x2c, 0x2f } },
	{ SANDY_BRIDGE, 6, 0, 0, { 0x2a, 0x2d, 0x3a, 0x3e } },
	{ HASWELL, 6, 0, 0, { 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56 } },
	{ SKYLAKE, 6, 0, 0, { 0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 } },
	{ ICE_LAKE, 6, 0, 0, { 0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7 } },
	{ GOLDEN_COVE, 6, 0, 0, { 0x8f, 0xcf } },
	{ GOLDEN_COVE, 6, P_CORE, 0, { 0x97, 0x9a, 0xb7, 0xba, 0xbf } },
	{ REDWOOD_COVE, 6, 0, 0, { 0xad, 0xae } },
	{ REDWOOD_COVE, 6, P_CORE, 0, { 0xaa, 0xac, 0xb5 } },
	{ LION_COVE, 6, P_CORE, 0, { 0xbd, 0xc5, 0xc6, 0xcc, 0xd5, 0xe5 } },
	{ COYOTE_COVE, 0x12, P_CORE, 0, { 0x01, 0x03 } },
	{ BONNELL, 6, 0, 0, { 0x1c, 0x26, 0x27, 0x35, 0x36 } },
	{ SILVERMONT, 6, 0, 0, { 0x37, 0x4a, 0x4c, 0x4d, 0x5a } },
	{ KNIGHTS, 6, 0, 0, { 0x57, 0x85 } },
	{ GOLDMONT, 6, 0, 0, { 0x5c, 0x5f } },
	{ GOLDMONT_PLUS, 6, 0, 0, { 0x7a } },
	{ TREMONT, 6, 0, 0, { 0x86, 0x96, 0x9c } },
	{ GRACEMONT, 6, 0, 0, { 0xbe } },
	{ GRACEMONT, 6, E_CORE, 0, { 0x97, 0x9a, 0xb7, 0xba, 0xbf } },
	{ CRESTMONT, 6, 0, 0, { 0xaf, 0xb6 } },
	{ CRESTMONT, 6, E_CORE, 0, { 0xaa, 0xac, 0xb5 } },
	{ CRESTMONT, 6, E_CORE, 2, { 0xc5 } },
	{ SKYMONT, 6, 0, 0, { 0xdd } },
	{ SKYMONT, 6, E_CORE, 0, { 0xbd, 0xc5, 0xc6, 0xcc, 0xd5, 0xe5 } },
	{ ARCTIC_WOLF, 0x12, E_CORE, 0, { 0x01, 0x03 } },
};

static const struct amd_models {
	uint32_t kind;
	uint8_t family, first, last;
} amd_models[] = {
	{ ZEN1, 0x17, 0x00, 0xaf }, { ZEN4, 0x19, 0x10, 0x1f }, { ZEN4, 0x19, 0x60, 0xaf },
	{ ZEN1, 0x19, 0x00, 0x5f }, { ZEN5, 0x1a, 0x00, 0xef },
};

static uint32_t kind_of(uint32_t family, uint32_t model, uint32_t core_type)
{
	uint32_t type = core_type ? core_type >> 24 : P_CORE, native = core_type & 0xffffff;

	for (size_t i = 0; i < ARRAY_SIZE(intel_models); i++) {
		const struct intel_models *row = &intel_models[i];

		if (row->family != family || (row->type && row->type != type) ||
		    (row->native && row->native != native))
			continue;
		for (size_t n = 0; n < sizeof row->models && row->models[n]; n++)
			if (row->models[n] == model)
				return row->kind;
	}
	for (size_t i = 0; i < ARRAY_SIZE(amd_models); i++)
		if (amd_models[i].family == family && amd_models[i].first <= model &&
		    model <= amd_models[i].last)
			return amd_models[i].kind;
	return 0;
}

const struct core *p4pmu_intelsim_core(uint32_t family, uint32_t model, uint32_t core_type)
{
	uint32_t kind = kind_of(family, model, core_type);

	for (size_t i = 0; i < ARRAY_SIZE(cores); i++)
		if (cores[i].kind == kind)
			return &cores[i];
	return NULL;
}

/* A register takes the bits that Linux allows on any model of the kind, and those that the vendor's
 * lists use. Of an address's rows, the first gives them. */
static const struct qualifier qualifiers[] = {
	{ NEHALEM | WESTMERE, 0x01b7, 0x01b7, RSP0, BY_RESPONSE, 0xffff },
	{ WESTMERE, 0x01bb, 0x01b7, RSP1, BY_RESPONSE, 0xffff },
	{ KINDS(SANDY_BRIDGE, SKYLAKE), 0x01b7, 0x01b7, RSP0, BY_RESPONSE, 0x3fffff8fff },
	{ KINDS(SANDY_BRIDGE, SKYLAKE), 0x01bb, 0x01b7, RSP1, BY_RESPONSE, 0x3fffff8fff },
	{ ICE_LAKE, 0x01b7, 0x01b7, RSP0, BY_RESPONSE, 0x3fffffbfff },
	{ ICE_LAKE, 0x01bb, 0x01b7, RSP1, BY_RESPONSE, 0x3fffffbfff },
	{ GOLDEN_COVE | REDWOOD_COVE, 0x012a, 0x012a, RSP0, BY_RESPONSE, 0x3fffffffff },
	{ GOLDEN_COVE | REDWOOD_COVE, 0x012b, 0x012a, RSP1, BY_RESPONSE, 0x3fffffffff },
	{ LION_COVE, 0x012a, 0x012a, RSP0, BY_RESPONSE, 0xfffffffffff },
	{ LION_COVE, 0x012b, 0x012a, RSP1, BY_RESPONSE, 0xfffffffffff },
	{ COYOTE_COVE, 0x012a, 0x012a, OMR0, BY_RESPONSE, 0x40ffffff0000ffff },
	{ COYOTE_COVE, 0x022a, 0x012a, OMR1, BY_RESPONSE, 0x40ffffff0000ffff },
	{ COYOTE_COVE, 0x042a, 0x012a, OMR2, BY_RESPONSE, 0x40ffffff0000ffff },
	{ COYOTE_COVE, 0x082a, 0x012a, OMR3, BY_RESPONSE, 0x40ffffff0000ffff },
	{ COYOTE_COVE, 0x01d6, 0x01d6, OMR0, BY_RESPONSE, 0 },
	{ COYOTE_COVE, 0x02d6, 0x01d6, OMR1, BY_RESPONSE, 0 },
	{ COYOTE_COVE, 0x04d6, 0x01d6, OMR2, BY_RESPONSE, 0 },
	{ COYOTE_COVE, 0x08d6, 0x01d6, OMR3, BY_RESPONSE, 0 },
	{ SILVERMONT, 0x01b7, 0x01b7, RSP0, BY_RESPONSE, 0x768005ffff },
	{ SILVERMONT, 0x02b7, 0x01b7, RSP1, BY_RESPONSE, 0x368005ffff },
	{ KNIGHTS, 0x01b7, 0x01b7, RSP0, BY_RESPONSE, 0x799ffbb6e7 },
	{ KNIGHTS, 0x02b7, 0x01b7, RSP1, BY_RESPONSE, 0x399ffbffe7 },
	{ GOLDMONT | GOLDMONT_PLUS, 0x01b7, 0x01b7, RSP0, BY_RESPONSE, 0x760005ffbf },
	{ GOLDMONT | GOLDMONT_PLUS, 0x02b7, 0x01b7, RSP1, BY_RESPONSE, 0x360005ffbf },
	{ TREMONT, 0x01b7, 0x01b7, RSP0, BY_RESPONSE, 0x800ff0ffffff9fff },
	{ TREMONT, 0x02b7, 0x01b7, RSP1, BY_RESPONSE, 0x000ff0ffffff9fff },
	{ GRACEMONT, 0x01b7, 0x01b7, RSP0, BY_RESPONSE, 0x8003f03fffffffff },
	{ GRACEMONT, 0x02b7, 0x01b7, RSP1, BY_RESPONSE, 0x0003f03fffffffff },
	{ CRESTMONT | SKYMONT, 0x01b7, 0x01b7, RSP0, BY_RESPONSE, 0x800ff3ffffffffff },
	{ CRESTMONT | SKYMONT, 0x02b7, 0x01b7, RSP1, BY_RESPONSE, 0x000ff3ffffffffff },
	{ ARCTIC_WOLF, 0x01b7, 0x01b7, OMR0, BY_RESPONSE, 0xc0ffffffffffffff },
	{ ARCTIC_WOLF, 0x02b7, 0x01b7, OMR1, BY_RESPONSE, 0xc0ffffffffffffff },
	{ ARCTIC_WOLF, 0x04b7, 0x01b7, OMR2, BY_RESPONSE, 0xc0ffffffffffffff },
	{ ARCTIC_WOLF, 0x08b7, 0x01b7, OMR3, BY_RESPONSE, 0xc0ffffffffffffff },

	{ NEHALEM | WESTMERE, 0x100b, 0x100b, LATENCY, BY_LATENCY, 0xffff },
	{ KINDS(SANDY_BRIDGE, COYOTE_COVE), 0x01cd, 0x01cd, LATENCY, BY_LATENCY, 0xffff },
	{ KINDS(GRACEMONT, ARCTIC_WOLF), 0x05d0, 0x05d0, LATENCY, BY_LATENCY, 0xffff },

	{ SKYLAKE | ICE_LAKE, 0x01c6, 0x01c6, FRONT_END, BY_BITS, 0x7fff17 },
	{ GOLDEN_COVE, 0x01c6, 0x01c6, FRONT_END, BY_BITS, 0x7fff1f },
	{ KINDS(REDWOOD_COVE, COYOTE_COVE), 0x03c6, 0x03c6, FRONT_END, BY_BITS, 0x7fff1f },
	{ KINDS(REDWOOD_COVE, COYOTE_COVE), 0x02c6, 0x02c6, FRONT_END, BY_BITS, 0 },
	{ KINDS(GOLDEN_COVE, COYOTE_COVE), 0x40ad, 0x40ad, FRONT_END, BY_BITS, 0 },
	{ KINDS(GOLDEN_COVE, COYOTE_COVE), 0x04c2, 0x04c2, FRONT_END, BY_BITS, 0 },

	{ KINDS(CRESTMONT, ARCTIC_WOLF), 0x0127, 0x0127, SNOOP0, BY_BITS, UINT64_MAX },
	{ KINDS(CRESTMONT, ARCTIC_WOLF), 0x0227, 0x0127, SNOOP1, BY_BITS, UINT64_MAX },
};

const struct qualifier *p4pmu_intelsim_qualifier(const struct core *core, uint64_t event)
{
	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++)
		if (qualifiers[i].kinds & core->kind && qualifiers[i].event == event)
			return &qualifiers[i];
	return NULL;
}

uint32_t p4pmu_intelsim_extra_address(unsigned extra)
{
	static const uint16_t addresses[EXTRAS] = { 0x1a6, 0x1a7, 0x3e0, 0x3e1,	 0x3e2,
						    0x3e3, 0x3f6, 0x3f7, 0x1328, 0x1329 };

	return addresses[extra];
}

const struct qualifier *p4pmu_intelsim_extra(const struct core *core, uint32_t address)
{
	for (size_t i = 0; i < ARRAY_SIZE(qualifiers); i++)
		if (qualifiers[i].kinds & core->kind &&
		    p4pmu_intelsim_extra_address(qualifiers[i].extra) == address)
			return &qualifiers[i];
	return NULL;
}
