/* A block's totals as events. */
#include "sim/intel/chip.h"

enum {
	EVENT_D0_CORES = KINDS(SANDY_BRIDGE, COYOTE_COVE) | KINDS(GOLDMONT, ARCTIC_WOLF),
	EVENT_04_CORES = SILVERMONT | KNIGHTS,
	EVENT_0B_CORES = NEHALEM | WESTMERE,
};

static const struct {
	uint32_t kinds;
	uint16_t event, total;
} total_events[] = {
	{ INTEL, 0x003c, TOTAL_CYCLES },
	{ INTEL, 0x013c, TOTAL_CYCLES }, /* reference cycles, on general and on fixed counters */
	{ INTEL, 0x0300, TOTAL_CYCLES },
	{ INTEL | AMD, 0x00c0, TOTAL_INSTRUCTIONS },
	{ INTEL, 0x00c4, TOTAL_BRANCHES },
	{ NEHALEM | WESTMERE, 0x04c4, TOTAL_BRANCHES },
	{ INTEL, 0x00c5, TOTAL_BRANCH_MISSES },
	{ INTEL, 0x4f2e, TOTAL_CACHE_REFERENCES },
	{ INTEL, 0x412e, TOTAL_CACHE_MISSES },
	{ EVENT_D0_CORES, 0x81d0, TOTAL_LOADS },
	{ EVENT_D0_CORES, 0x82d0, TOTAL_STORES },
	{ EVENT_04_CORES, 0x4004, TOTAL_LOADS },
	{ EVENT_04_CORES, 0x8004, TOTAL_STORES },
	{ EVENT_0B_CORES, 0x010b, TOTAL_LOADS },
	{ EVENT_0B_CORES, 0x020b, TOTAL_STORES },
	{ BONNELL, 0xa140, TOTAL_LOADS },
	{ BONNELL, 0xa240, TOTAL_STORES },
	{ AMD, 0x0076, TOTAL_CYCLES },
	{ AMD, 0x00c2, TOTAL_BRANCHES },
	{ AMD, 0x00c3, TOTAL_BRANCH_MISSES },
	{ AMD, 0x0129, TOTAL_LOADS },
	{ AMD, 0x0229, TOTAL_STORES },
	{ AMD, 0xff60, TOTAL_CACHE_REFERENCES },
	{ AMD, 0x0964, TOTAL_CACHE_MISSES },
};

/* The total that feeds a select's event, or TOTALS. */
static unsigned total_of(const struct intel *chip, uint64_t select)
{
	for (size_t i = 0; select && i < ARRAY_SIZE(total_events); i++)
		if (total_events[i].event == event_of(select) &&
		    total_events[i].kinds & chip->core.kind)
			return total_events[i].total;
	return TOTALS;
}

static void run_stretch(struct p4pmu_sim *sim, const struct sim_block *block,
			const uint8_t rates[TOTALS], uint64_t cycles)
{
	struct intel *chip = (struct intel *)sim;
	uint8_t levels[COUNTERS] = { 0 };

	for (unsigned n = 0; sim->counting && n < FIRST_METRIC; n++) {
		uint64_t select = p4pmu_intelsim_select(chip, n);
		unsigned total = total_of(chip, select);

		levels[n] = p4pmu_intelsim_level(select, total < TOTALS ? rates[total] : 0,
						 block_is_kernel(block));
	}
	p4pmu_intelsim_run(chip, levels, cycles);
}

void p4pmu_intelsim_advance(struct p4pmu_sim *sim, const struct sim_block *block)
{
	p4pmu_sim_spread(sim, block, run_stretch);
}

/* A merged pair stops at each carry out of its lower counter, which is early but never late. */
void p4pmu_intelsim_limit(const struct p4pmu_sim *sim, struct sim_block *limits)
{
	const struct intel *chip = (const struct intel *)sim;

	for (unsigned n = 0; n < FIRST_METRIC; n++) {
		uint64_t select = p4pmu_intelsim_select(chip, n);
		unsigned total = select & SELECT_CMASK ? TOTAL_CYCLES : total_of(chip, select);

		if (total < TOTALS &&
		    select & (block_is_kernel(limits) ? SELECT_KERNEL : SELECT_USER))
			limits->totals[total] =
				MIN(limits->totals[total], chip->width - chip->values[n] + 1);
	}
}
