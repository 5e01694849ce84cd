/* What differs between the simulated cores. Figures are from the vendors' manuals and event lists
 * and from Linux's driver; on purpose, nothing is shared with the encoder, so that each checks the
 * other. */
#ifndef P4PMU_SIM_INTEL_CORES_H
#define P4PMU_SIM_INTEL_CORES_H

#include "core/base/util.h"

/* The kinds of core, as bits, so that a row of a table can hold for several. A kind also stands for
 * its successors up to the next one. */
enum {
	NEHALEM = 1 << 0,
	WESTMERE = 1 << 1,
	SANDY_BRIDGE = 1 << 2,
	HASWELL = 1 << 3,
	SKYLAKE = 1 << 4,
	ICE_LAKE = 1 << 5,
	GOLDEN_COVE = 1 << 6,
	REDWOOD_COVE = 1 << 7,
	LION_COVE = 1 << 8,
	COYOTE_COVE = 1 << 9,
	BONNELL = 1 << 10,
	SILVERMONT = 1 << 11,
	KNIGHTS = 1 << 12,
	GOLDMONT = 1 << 13,
	GOLDMONT_PLUS = 1 << 14,
	TREMONT = 1 << 15,
	GRACEMONT = 1 << 16,
	CRESTMONT = 1 << 17,
	SKYMONT = 1 << 18,
	ARCTIC_WOLF = 1 << 19,
	ZEN1 = 1 << 20,
	ZEN4 = 1 << 21,
	ZEN5 = 1 << 22,
};

/* The kinds from `first` to `last`. */
#define KINDS(first, last) (2 * (last) - (first))

enum {
	BIG_CORES = KINDS(NEHALEM, COYOTE_COVE),
	INTEL = KINDS(NEHALEM, ARCTIC_WOLF),
	AMD = KINDS(ZEN1, ZEN5),
};

enum feature {
	HAS_ANY_THREAD = 1 << 0,
	HAS_FULL_WIDTH = 1 << 1, /* aliases of the counters that take all their bits */
	HAS_TSX = 1 << 2,
	HAS_VERSION_4 = 1 << 3, /* more bits in the global status */
	HAS_ADAPTIVE_PEBS = 1 << 4,
	HAS_VERSION_6 = 1 << 5, /* eq, and a second unit mask */
	HAS_RING_LBR = 1 << 6,
	HAS_ARCH_LBR = 1 << 7,	 /* with counter logging */
	HAS_PERFMON_V2 = 1 << 8, /* AMD's global control and status */
	HAS_LOW_STALLS = 1 << 9, /* only counters 0 to 3 see the stalls on cache misses */
	HAS_BLOCKS = 1 << 10,	 /* second addresses, in a block for each counter */
};

struct core {
	uint32_t kind;
	uint16_t features;
	uint8_t general, general_smt; /* the second is 0 where SMT takes none away */
	uint8_t fixed;		      /* bit n: it has fixed counter n */
	uint8_t width;
	uint8_t slots;	 /* of top-down, in a cycle */
	uint8_t metrics; /* the fields of PERF_METRICS */
};

/* What an extra register asks of an event. */
enum test { BY_RESPONSE, BY_LATENCY, BY_BITS };

/* Extra registers, in the order in which a chip keeps them. */
enum { RSP0, RSP1, OMR0, OMR1, OMR2, OMR3, LATENCY, FRONT_END, SNOOP0, SNOOP1, EXTRAS };

/* An event that an extra register qualifies. */
struct qualifier {
	uint32_t kinds;
	uint16_t event;
	uint16_t first; /* the event that reaches both registers of a pair */
	uint8_t extra, test;
	uint64_t bits; /* that the register takes */
};

/* NULL if there is no such core. */
const struct core *p4pmu_intelsim_core(uint32_t family, uint32_t model, uint32_t core_type);
/* NULL if the event needs no extra register. */
const struct qualifier *p4pmu_intelsim_qualifier(const struct core *core, uint64_t event);
uint32_t p4pmu_intelsim_extra_address(unsigned extra);
/* A qualifier of the extra register at `address`, or NULL. */
const struct qualifier *p4pmu_intelsim_extra(const struct core *core, uint32_t address);

#endif
