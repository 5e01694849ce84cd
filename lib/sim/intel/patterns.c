/* How often each event happens in the synthetic workload. The figures are made up to look like an
 * ordinary program, and an event that is not listed here simply happens now and then. */
#include "sim/intel/chip.h"
#include "sim/period.h"

enum { EVERY_UMASK = 0x1000000 };

/* Top-down. In each span the slots of a cycle add up to the core's width:
 *   S500        the back end stalls; all but two slots wait for memory
 *   S348        three slots retire, and the front end lacks the bandwidth for the rest
 *   S100, S9    the front end delivers nothing
 *   S39         work after a mispredicted branch
 *   S2, WRONG_PATH  recovery from a machine clear */
/* clang-format off */
#define SLOTS		{ 0, 0, ALWAYS }
#define RETIRING	{ S348, 3, 0 }
#define HEAVY		{ S100, 1, 0 }
#define ISSUED		{ S348, 3, S39 }
#define SPECULATION	{ 0, 0, S39 | S2 | WRONG_PATH }
#define MISPREDICTS	{ 0, 0, S39 }
#define CLEARS		{ 0, 0, S2 | WRONG_PATH }
#define FRONT		{ S348, -3, S348 | S100 | S9 }
#define FETCH_LATENCY	{ 0, 0, S100 | S9 }
#define FETCH_BANDWIDTH	{ S348, -3, S348 }
#define BACK		{ 0, 0, S500 }
#define MEMORY		{ S500, -2, S500 }
#define IN(spans, rate)	{ spans, rate, 0 }
/* clang-format on */

enum {
	FORMULAS = KINDS(SANDY_BRIDGE, ICE_LAKE), /* top-down from uops and stall cycles */
	SLOT_EVENTS = KINDS(ICE_LAKE, COYOTE_COVE),
	COVES = KINDS(GOLDEN_COVE, COYOTE_COVE),
	GOLDMONTS = GOLDMONT | GOLDMONT_PLUS,
	MONTS = TREMONT | GRACEMONT,
	SKYMONTS = SKYMONT | ARCTIC_WOLF,
	NEHALEMS = NEHALEM | WESTMERE,
};

/* The first row that fits an event holds. */
static const struct row {
	uint32_t kinds, event;
	struct pattern pattern;
} rows[] = {
	{ SLOT_EVENTS, 0x0400, SLOTS },
	{ SLOT_EVENTS, 0x01a4, SLOTS },
	{ SLOT_EVENTS, 0x8000, RETIRING }, /* PERF_METRICS */
	{ SLOT_EVENTS, 0x8100, SPECULATION },
	{ SLOT_EVENTS, 0x8200, FRONT },
	{ SLOT_EVENTS, 0x8300, BACK },
	{ COVES, 0x8400, HEAVY },
	{ COVES, 0x8500, MISPREDICTS },
	{ COVES, 0x8600, FETCH_LATENCY },
	{ COVES, 0x8700, MEMORY },
	{ BIG_CORES | SKYMONTS, 0x02c2, RETIRING },
	{ BIG_CORES | SKYMONTS, 0x019c, FRONT },
	{ SLOT_EVENTS | SKYMONTS, 0x02a4, BACK },
	{ COVES, 0x04a4, SPECULATION },
	{ COVES, 0x08a4, MISPREDICTS },
	{ COVES, 0x10a4, MEMORY },
	{ COVES, 0x049c, IN(S100 | S9, 1) },
	{ COVES, 0x01ae, ISSUED },
	{ COVES | GOLDMONTS | TREMONT, 0x01c2, HEAVY },

	{ KINDS(NEHALEM, SKYLAKE), 0x01c2, IN(S348 | S100 | S39, 3) },
	{ KINDS(NEHALEM, ICE_LAKE), 0x010e, ISSUED },
	{ FORMULAS, 0x010d, IN(S2 | WRONG_PATH, 1) }, /* cycles of recovery */
	{ FORMULAS, 0x030d, IN(S2 | WRONG_PATH, 1) },
	{ FORMULAS, 0x01c3, IN(S2, 1) }, /* machine clears */
	{ FORMULAS, 0x3079, HEAVY },
	{ BIG_CORES, 0x01b1, IN(S348, 4) }, /* uops executed */
	{ BIG_CORES, 0x02b1, IN(S348, 4) },
	{ BIG_CORES, 0x04a3, IN(S500 | S9, 4) }, /* stalls, at the rate that their cmask asks for */
	{ SANDY_BRIDGE | HASWELL, 0x06a3, IN(S348, 6) },
	{ SKYLAKE | ICE_LAKE, 0x14a3, IN(S348, 20) },

	{ GOLDMONTS, 0x009c, FRONT },
	{ GOLDMONTS, 0x000e, ISSUED },
	{ GOLDMONTS, 0x01ca, BACK },
	{ GOLDMONTS, 0x02ca, CLEARS },
	{ GOLDMONTS | MONTS, 0x00c2, RETIRING },
	{ MONTS, 0x0071, FRONT },
	{ MONTS, 0x0074, BACK },
	{ GRACEMONT | SKYMONTS, 0x0073, SPECULATION },
	{ GRACEMONT | SKYMONTS, 0x7271, FETCH_LATENCY },
	{ GRACEMONT | SKYMONTS, 0x8d71, FETCH_BANDWIDTH },
	{ GRACEMONT | SKYMONTS, 0x0373, CLEARS },
	{ MONTS | SKYMONTS, 0x0473, MISPREDICTS },
	{ KINDS(GRACEMONT, ARCTIC_WOLF), 0x0174, IN(S500, 2) },
	{ SKYMONTS, 0x0500, SPECULATION }, /* fixed counters 4 to 6 */
	{ SKYMONTS, 0x0600, FRONT },
	{ SKYMONTS, 0x0700, RETIRING },
	{ TREMONT, 0x0673, SPECULATION },
	{ TREMONT, 0x0273, CLEARS },
	{ TREMONT, 0x0434, IN(S348, 1) }, /* cycles that wait for memory */
	{ TREMONT, 0x2071, IN(S100, 2) }, /* the front end's stalls, by cause */
	{ TREMONT, 0x0271, IN(S100, 1) },
	{ TREMONT, 0x4071, IN(S100, 1) },
	{ TREMONT, 0x0871, IN(S348, 1) },
	{ TREMONT, 0x71 | EVERY_UMASK, IN(S9, 1) },

	/* Crestmont has a split of its own. */
	{ CRESTMONT | KNIGHTS, 0x0071, IN(S500, 3) },
	{ CRESTMONT | KNIGHTS, 0x0072, IN(S348 | S100 | S39, 3) },
	{ CRESTMONT | KNIGHTS, 0x0073, IN(S39, 1) },
	{ CRESTMONT | KNIGHTS, 0x0074, IN(ALWAYS, 3) },
	{ CRESTMONT, 0x7271, IN(S500, 2) },
	{ CRESTMONT, 0x8d71, IN(S500, 1) },
	{ CRESTMONT, 0x0473, IN(S9, 3) },
	{ CRESTMONT, 0x0373, IN(S2 | WRONG_PATH, 3) },

	{ INTEL, 0x003c, IN(ALWAYS, 1) }, /* cycles */
	{ INTEL, 0x013c, IN(ALWAYS, 1) },
	{ INTEL, 0x0300, IN(ALWAYS, 1) },
	{ INTEL | AMD, 0x00c0, IN(S348 | S100 | S39 | S9, 2) }, /* instructions and uops */
	{ KINDS(NEHALEM, ICE_LAKE), 0x01c0, IN(S348 | S100 | S39 | S9, 2) },
	{ INTEL, 0x10c2, IN(S348 | S100 | S39, 3) },
	{ INTEL, 0x00c2, IN(S348 | S100 | S39, 3) },
	{ INTEL, 0x00c4, IN(S100 | S39 | S9 | S2, 1) }, /* branches */
	{ BIG_CORES, 0x04c4, IN(S100 | S39 | S9 | S2, 1) },
	{ INTEL, 0x7ec4, IN(S100 | S9, 1) },
	{ INTEL, 0x00c5, IN(S2 | WRONG_PATH, 2) },
	{ INTEL, 0xc5 | EVERY_UMASK, IN(S2, 1) },
	{ INTEL, 0x4004, IN(S348, 1) }, /* loads */
	{ INTEL, 0x81d0, IN(S348, 1) },
	{ SANDY_BRIDGE, 0xf1d0, IN(S348, 1) },
	{ NEHALEMS, 0x010b, IN(S348, 1) },
	{ NEHALEMS, 0x0f40, IN(S348, 1) },
	{ BONNELL, 0x2140, IN(S348, 1) },
	{ INTEL, 0x8004, IN(S100, 1) }, /* stores */
	{ INTEL, 0x82d0, IN(S100, 1) },
	{ SANDY_BRIDGE, 0xf2d0, IN(S100, 1) },
	{ NEHALEMS, 0x020b, IN(S100, 1) },
	{ NEHALEMS, 0x0f41, IN(S100, 1) },
	{ BONNELL, 0x2240, IN(S100, 1) },
	{ INTEL, 0x4f2e, IN(S39 | S2, 1) }, /* caches and TLBs */
	{ INTEL, 0x412e, IN(S2, 1) },
	{ INTEL, 0x0380, IN(S348 | S2, 1) },
	{ INTEL, 0x0180, IN(S348, 1) },
	{ INTEL, 0x0280, IN(S2, 1) },
	{ BIG_CORES, 0x01d1, IN(S348, 1) },
	{ BIG_CORES, 0xff24, IN(S39 | S9, 1) },
	{ BIG_CORES, 0x0183, IN(S348, 1) },
	{ BIG_CORES, 0x1085, IN(S39, 1) },
	{ BIG_CORES, 0x2085, IN(S39, 1) },
	{ BIG_CORES, 0x6085, IN(S39, 1) },
	{ BONNELL, 0x4f29, IN(S39, 1) },
	{ BONNELL, 0x4f2a, IN(S39, 1) },

	{ AMD, 0x00076, IN(ALWAYS, 1) }, /* cycles */
	{ AMD, 0x10120, IN(ALWAYS, 1) },
	{ AMD, 0x000c2, IN(S100 | S39 | S9 | S2, 1) }, /* branches */
	{ AMD, 0x000c3, IN(S2 | WRONG_PATH, 2) },
	{ AMD, 0x03 | EVERY_UMASK, IN(S9, 16) }, /* FLOPs: too many for an unmerged counter */
	{ AMD, 0x000c1, RETIRING },
	{ AMD, 0x100c2, HEAVY },
	{ AMD, 0x007aa, ISSUED },
	{ AMD, 0x101a0, FRONT },
	{ AMD, 0x11ea0, BACK },
	{ AMD, 0x160a0, CLEARS },      /* these slots go to the sibling thread */
	{ AMD, 0x002d6, IN(S500, 1) }, /* cycles that retire nothing, and those due to a load */
	{ AMD, 0x0a2d6, IN(S348, 1) },
	{ AMD, 0x00729, IN(S348 | S100, 1) }, /* loads and stores */
	{ AMD, 0x00129, IN(S348, 1) },
	{ AMD, 0x00229, IN(S100, 1) },
	{ AMD, 0x00040, IN(S348 | S100, 1) }, /* caches and TLBs */
	{ AMD, 0x0ff60, IN(S39 | S2, 1) },
	{ AMD, 0x00964, IN(S2, 1) },
	{ AMD, 0x00080, IN(S348, 1) },
	{ AMD, 0x11f8e, IN(S348, 1) },
	{ AMD, 0x0ff45, IN(S39, 1) },
	{ AMD, 0x00084, IN(S39, 1) },
};

static struct pattern offcore_pattern(const struct intel *chip, uint64_t wanted)
{
	enum { ANY_REQUEST = 0x8000 };
	bool knights = chip->core.kind == KNIGHTS;
	int16_t requests = (int16_t)MIN(bit_count(wanted & offcore_requests(chip)), 3);

	if (knights && wanted & ANY_REQUEST)
		requests = 4;
	if (knights && wanted & OFFCORE_OUTSTANDING)
		return (struct pattern)IN(S500, (int16_t)(2 * requests));
	if (wanted & OFFCORE_ANY_RESPONSE)
		return (struct pattern)IN(S9 | S2, requests);
	return (struct pattern)IN(wanted & ~offcore_requests(chip) ? S2 : 0, requests);
}

struct pattern p4pmu_intelsim_pattern(const struct intel *chip, uint64_t select)
{
	uint32_t event = event_of(select);
	const struct qualifier *qualifier = p4pmu_intelsim_qualifier(&chip->core, event);

	if (qualifier && qualifier->test == BY_RESPONSE)
		return offcore_pattern(chip, chip->extras[qualifier->extra]);
	if (qualifier && qualifier->extra == FRONT_END && !chip->extras[FRONT_END])
		return (struct pattern)IN(0, 0);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (rows[i].kinds & chip->core.kind &&
		    (rows[i].event == event || rows[i].event == ((event & ~0xff00U) | EVERY_UMASK)))
			return rows[i].pattern;

	/* Many names include a cmask, and would never count at one a cycle. */
	uint64_t cmask =
		chip->core.kind & (KNIGHTS | CRESTMONT) ? 0 : field_get(select, SELECT_CMASK);
	return (struct pattern)IN(bit_count(event) % 2 ? S9 : S2 | WRONG_PATH,
				  (int16_t)MAX(cmask, 1));
}
