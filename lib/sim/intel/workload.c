/* Playing the synthetic workload. */
#include "sim/intel/chip.h"
#include "sim/period.h"

/* Each phase is a block of code, and the blocks of each mode form a loop. */
static void end_phase(struct p4pmu_sim *sim, unsigned phase)
{
	static const uint8_t endings[SPANS] = {
		P4PMU_INTEL_SIM_CONDITIONAL, P4PMU_INTEL_SIM_CALL,
		P4PMU_INTEL_SIM_JUMP,	     P4PMU_INTEL_SIM_INDIRECT_CALL,
		P4PMU_INTEL_SIM_RETURN,	     P4PMU_INTEL_SIM_INDIRECT_JUMP,
		P4PMU_INTEL_SIM_CONDITIONAL,
	};
	bool kernel = phase_is_kernel(phase);
	uint64_t code = kernel ? UINT64_C(0xffffffff81000000) : 0x401000;

	p4pmu_intel_sim_branch(
		sim, code + phase % SPANS * 0x40 + 0x30, code + (phase + 1) % SPANS * 0x40,
		endings[phase % SPANS],
		(kernel ? P4PMU_INTEL_SIM_KERNEL : 0) |
			(phase_span(phase) == S2 ? P4PMU_INTEL_SIM_MISPREDICTED : 0));
}

/* What each counter adds in a cycle of each phase. */
struct period {
	uint8_t levels[PHASES][COUNTERS];
	uint32_t gains[COUNTERS]; /* in a whole period */
};

static void measure_period(const struct intel *chip, struct period *period, unsigned n)
{
	uint64_t select = p4pmu_intelsim_select(chip, n);
	struct pattern pattern =
		select ? p4pmu_intelsim_pattern(chip, select) : (struct pattern){ 0 };
	unsigned most = p4pmu_intelsim_most(chip, n);
	/* The sibling does as much as this thread, so half of the core's slots are its own. */
	bool both = select & SELECT_ANY_THREAD && chip->options.flags & P4PMU_INTEL_SIM_SMT;

	for (unsigned phase = 0; phase < PHASES; phase++) {
		unsigned input =
			(unsigned)((pattern.spans & phase_span(phase) ? pattern.rate : 0) +
				   (pattern.full_spans & phase_span(phase) ? chip->core.slots : 0));
		unsigned level =
			p4pmu_intelsim_level(select, MIN(input, most), phase_is_kernel(phase));

		period->levels[phase][n] = (uint8_t)(level << both);
	}
	period->gains[n] = 0;
	for (unsigned phase = 0, last = PHASES - 1; phase < PHASES; last = phase++)
		period->gains[n] += select & SELECT_EDGE
					    ? period->levels[phase][n] && !period->levels[last][n]
					    : period->levels[phase][n] * phase_cycles[phase];
}

/* Pass over whole periods at once, but not over those whose branches will be in the LBR at the end,
 * or when an interrupt freezes it. Returns the cycles. */
static uint64_t skip(struct intel *chip, const struct period *period, uint64_t periods)
{
	if (p4pmu_intelsim_recording(chip)) {
		for (unsigned n = 0; n < COUNTERS && chip->debugctl & DEBUGCTL_FREEZE_LBR; n++)
			if (period->gains[n] && p4pmu_intelsim_select(chip, n) & SELECT_INTERRUPT)
				periods = MIN(periods, quotient_of(chip->width - chip->values[n],
								   period->gains[n]));
		periods -= MIN(periods, chip->lbr.depth + 1);
	}
	for (unsigned n = 0; n < COUNTERS; n++)
		p4pmu_intelsim_count(chip, n, period->gains[n], periods);
	chip->base.now_ns += periods * PERIOD;
	chip->lbr.timed &= !periods;
	return periods * PERIOD;
}

void p4pmu_intelsim_play(struct p4pmu_sim *sim, uint64_t cycles)
{
	struct intel *chip = (struct intel *)sim;
	struct period period;

	for (unsigned n = 0; n < COUNTERS; n++)
		measure_period(chip, &period, n);
	while (cycles) {
		uint32_t rest;
		unsigned phase = phase_at(chip->position, &rest);
		uint32_t part = (uint32_t)MIN(cycles, rest);

		p4pmu_intelsim_run(chip, period.levels[phase], part);
		if (part == rest)
			end_phase(sim, phase);
		cycles -= part;
		chip->position = (chip->position + part) % PERIOD;
		if (!chip->position)
			cycles -= skip(chip, &period, quotient_of(cycles, PERIOD));
	}
}
