/* The synthetic workload. Its figures are made up to look like an ordinary program, and an event
 * that is not listed here simply happens now and then. */
#include "sim/intel/chip.h"
#include "sim/period.h"

enum { EVERY_UMASK = 0x10000 };

/* The first row that fits an event holds. */
static const struct pattern {
	uint32_t event;
	uint8_t spans, rate;
} patterns[] = {
	{ 0x003c, ALWAYS, 1 }, /* cycles */
	{ 0x013c, ALWAYS, 1 },
	{ 0x0300, ALWAYS, 1 },
	{ 0x00c0, S348 | S100 | S39 | S9, 2 }, /* instructions and uops */
	{ 0x10c2, S348 | S100 | S39, 3 },
	{ 0x00c2, S348 | S100 | S39, 3 },
	{ 0x00c4, S100 | S39 | S9 | S2, 1 }, /* branches */
	{ 0x7ec4, S100 | S9, 1 },
	{ 0x00c5, S2 | WRONG_PATH, 2 },
	{ 0xc5 | EVERY_UMASK, S2, 1 },
	{ 0x4004, S348, 1 }, /* loads and stores */
	{ 0x81d0, S348, 1 },
	{ 0x8004, S100, 1 },
	{ 0x82d0, S100, 1 },
	{ 0x4f2e, S39 | S2, 1 }, /* caches */
	{ 0x412e, S2, 1 },
	{ 0x0380, S348 | S2, 1 },
	{ 0x0180, S348, 1 },
	{ 0x0280, S2, 1 },
	{ 0x0071, S500, 3 }, /* the six top-down spans of each cycle */
	{ 0x0072, S348 | S100 | S39, 3 },
	{ 0x0073, S39, 1 },
	{ 0x0074, ALWAYS, 3 },
};

static struct pattern offcore_pattern(const struct intel *chip, uint64_t wanted)
{
	enum { ANY_REQUEST = 0x8000 };
	uint8_t requests = (uint8_t)MIN(bit_count(wanted & OFFCORE_REQUESTS), 3);

	if (chip->knights && wanted & ANY_REQUEST)
		requests = 4;
	if (chip->knights && wanted & OFFCORE_OUTSTANDING)
		return (struct pattern){ 0, S500, 2 * requests };
	if (wanted & OFFCORE_ANY_RESPONSE)
		return (struct pattern){ 0, S9 | S2, requests };
	return (struct pattern){ 0, wanted & ~OFFCORE_REQUESTS ? S2 : 0, requests };
}

static struct pattern pattern_of(const struct intel *chip, uint64_t event)
{
	unsigned offcore = register_of(event, OFFCORE);

	if (offcore < 2)
		return offcore_pattern(chip, chip->offcore[offcore]);
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (patterns[i].event == event ||
		    patterns[i].event == ((event & SELECT_CODE) | EVERY_UMASK))
			return patterns[i];
	return (struct pattern){ 0, bit_count(event) % 2 ? S9 : S2 | WRONG_PATH, 1 };
}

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
	struct pattern pattern = pattern_of(chip, select & SELECT_EVENT);

	for (unsigned phase = 0; phase < PHASES; phase++)
		period->levels[phase][n] = p4pmu_intelsim_level(
			select, pattern.spans & phase_span(phase) ? pattern.rate : 0,
			phase_is_kernel(phase));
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
				periods = MIN(periods,
					      (chip->width - chip->values[n]) / period->gains[n]);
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
			cycles -= skip(chip, &period, cycles / PERIOD);
	}
}
