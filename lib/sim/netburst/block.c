/* A block's totals as the activities of units. */
#include "sim/netburst/chip.h"

/* Every branch is a taken conditional one, and every cache reference is a read of the L2. */
static const struct block_event {
	uint16_t unit, mask;
	uint8_t select, total;
	uint8_t less; /* the part of the total that another row has, or 0 */
} block_events[] = {
	{ FSB, 0x001, 0x13, TOTAL_CYCLES, 0 },			    /* global_power_events */
	{ CRU0, 0x001, 0x02, TOTAL_INSTRUCTIONS, 0 },		    /* instr_retired */
	{ CRU0, 0x001, 0x07, TOTAL_INSTRUCTIONS, 0 },		    /* instr_completed */
	{ TBPU, 0x002, 0x04, TOTAL_BRANCHES, 0 },		    /* retired_branch_type */
	{ CRU2, 0x004, 0x06, TOTAL_BRANCHES, TOTAL_BRANCH_MISSES }, /* branch_retired */
	{ CRU2, 0x008, 0x06, TOTAL_BRANCH_MISSES, 0 },
	{ CRU0, 0x001, 0x03, TOTAL_BRANCH_MISSES, 0 }, /* mispred_branch_retired */
	{ TBPU, 0x002, 0x05, TOTAL_BRANCH_MISSES, 0 }, /* retired_mispred_branch_type */
	{ RAT, 0x002, 0x02, TOTAL_LOADS, 0 },	       /* uop_type */
	{ RAT, 0x004, 0x02, TOTAL_STORES, 0 },
	{ BSU, 0x002, 0x0c, TOTAL_CACHE_REFERENCES, TOTAL_CACHE_MISSES }, /* bsq_cache_reference */
	{ BSU, 0x100, 0x0c, TOTAL_CACHE_MISSES, 0 },
};

static void sense_rates(const struct netburst *chip, const struct sim_block *block,
			const uint8_t rates[TOTALS], struct levels *levels)
{
	struct signals signals = { .chip = chip, .running = p4pmu_nbsim_running(chip) };

	for (size_t i = 0; signals.running && i < ARRAY_SIZE(block_events); i++) {
		const struct block_event *event = &block_events[i];
		int rate = rates[event->total] - (event->less ? rates[event->less] : 0);

		if (rate <= 0)
			continue;

		/* Only loads and stores are uops that can be tagged. */
		struct p4pmu_netburst_activity activity = {
			.unit = event->unit,
			.mask = event->mask,
			.select = event->select,
			.thread = (uint8_t)block->thread,
			.rate = (uint8_t)rate,
			.flags = (block_is_kernel(block) ? P4PMU_NETBURST_ACTIVITY_KERNEL : 0) |
				 (event->unit == RAT ? 0 : P4PMU_NETBURST_ACTIVITY_CANCELLED),
		};
		p4pmu_nbsim_sense(&signals, &activity);
	}
	p4pmu_nbsim_settle(&signals, levels);
}

static void run_rates(struct p4pmu_sim *sim, const struct sim_block *block,
		      const uint8_t rates[TOTALS], uint64_t cycles)
{
	struct netburst *chip = (struct netburst *)sim;
	struct levels levels;

	while (cycles) {
		sense_rates(chip, block, rates, &levels);
		cycles -= p4pmu_nbsim_run(chip, &levels, cycles);
	}
}

void p4pmu_nbsim_advance(struct p4pmu_sim *sim, const struct sim_block *block)
{
	p4pmu_sim_spread(sim, block, run_rates);
}

/* Tags make it hard to say what feeds a counter, so try each total and see which levels rise.
 * Cycles and instructions stay on for the later tries, since a tag needs an instruction to land on.
 */
static void find_gains(const struct netburst *chip, const struct sim_block *block,
		       uint8_t gains[COUNTERS][TOTALS])
{
	uint8_t rates[TOTALS] = { 0 };
	struct levels before = { 0 }, after;

	for (unsigned t = 0; t < TOTALS; t++) {
		rates[t] = 1;
		sense_rates(chip, block, rates, &after);
		for (unsigned n = 0; n < COUNTERS; n++)
			gains[n][t] = (uint8_t)MAX(after.of[n] - before.of[n], 0);
		if (t <= TOTAL_INSTRUCTIONS)
			before = after;
		else
			rates[t] = 0;
	}
}

void p4pmu_nbsim_limit(const struct p4pmu_sim *sim, struct sim_block *limits)
{
	static const uint8_t once_a_cycle[TOTALS] = { [TOTAL_CYCLES] = 1 };
	const struct netburst *chip = (const struct netburst *)sim;
	uint8_t gains[COUNTERS][TOTALS];

	find_gains(chip, limits, gains);
	for (uint32_t left = p4pmu_nbsim_running(chip); left; left &= left - 1) {
		unsigned n = lowest_bit(left);
		const struct counter *counter = &chip->counters[n];

		/* The interrupt comes with the first count after the overflow. */
		p4pmu_sim_limit(limits, counter->wrapped ? 1 : counts_to_overflow(counter),
				counter->cccr & CCCR_COMPARE ? once_a_cycle : gains[n]);
	}
}
