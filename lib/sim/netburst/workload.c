/* The synthetic workload, which every thread runs. Its figures are made up to look like an ordinary
 * program. */
#include "sim/netburst/chip.h"
#include "sim/period.h"

enum { LOAD = 1, STORE = 2, BRANCH = 0x10 };

static const struct pattern {
	uint16_t unit;
	uint8_t select;
	uint16_t mask; /* each bit happens by itself, unless `together` */
	uint8_t spans, rate;
	bool together;
	uint8_t kind;
	uint32_t causes;
} patterns[] = {
// clang-format off
#define EACH(unit, select, mask, spans, rate) { unit, select, mask, spans, rate, false, 0, 0 }
#define WHOLE(unit, select, mask, spans, rate) { unit, select, mask, spans, rate, true, 0, 0 }
#define REPLAYED(unit, select, mask, spans, kind, causes) \
	{ unit, select, mask, (spans) | WRONG_PATH, 1, !(mask), kind, causes }
	// clang-format on
	/* Cycles, instructions and uops */
	EACH(FSB, 0x13, 0x0001, ALWAYS, 1),
	EACH(CRU0, 0x02, 0x0001, S348, 2),
	EACH(CRU0, 0x02, 0x0001, S100 | S39 | S9, 1),
	EACH(CRU0, 0x02, 0x0004, WRONG_PATH, 3),
	EACH(CRU0, 0x07, 0x0001, S348, 2),
	EACH(CRU0, 0x07, 0x0001, S100 | S39 | S9, 1),
	EACH(CRU0, 0x07, 0x0002, WRONG_PATH, 3),
	EACH(CRU0, 0x01, 0x0001, S348 | S39, 3),
	EACH(CRU0, 0x01, 0x0001, S100 | S9, 2),
	EACH(CRU0, 0x01, 0x0002, WRONG_PATH, 3),
	EACH(RAT, 0x02, 0x0002, S348 | WRONG_PATH, 1),
	EACH(RAT, 0x02, 0x0004, S100 | WRONG_PATH, 1),
	EACH(ALF, 0x01, 0x0020, S39, 1),
	EACH(CRU2, 0x02, 0x0045, S2, 1),
	/* The front end */
	EACH(TC, 0x01, 0x0001, S348, 1),
	EACH(TC, 0x01, 0x0004, S100, 1),
	EACH(TC, 0x01, 0x004a, S9, 1),
	EACH(TC, 0x01, 0x00b0, S2, 1),
	EACH(TC, 0x06, 0x0010, S2, 2),
	EACH(BPU, 0x03, 0x0001, S9, 1),
	EACH(ITLB, 0x18, 0x0001, S100, 1),
	EACH(ITLB, 0x18, 0x0006, S2, 1),
	EACH(MS, 0x05, 0x0001, S2, 1),
	EACH(MS, 0x09, 0x0002, S348 | S100, 3),
	EACH(MS, 0x09, 0x0005, S39, 1),
	/* Branches: 159, of which 10 are mispredicted */
	EACH(TBPU, 0x04, 0x0002, S100 | S39, 1),
	EACH(TBPU, 0x04, 0x000c, S9, 1),
	EACH(TBPU, 0x04, 0x0011, S2, 1),
	EACH(TBPU, 0x05, 0x0002, S2, 2),
	EACH(TBPU, 0x05, 0x001d, S2, 1),
	EACH(CRU2, 0x06, 0x0001, S39, 1),
	EACH(CRU2, 0x06, 0x0002, S2, 2),
	EACH(CRU2, 0x06, 0x0004, S100 | S9, 1),
	EACH(CRU2, 0x06, 0x0008, S2, 3),
	EACH(CRU0, 0x03, 0x0001, S2, 5),
	REPLAYED(0, 0, 0, S9, BRANCH, 0x18000),
	/* Floating point and SIMD */
	EACH(FIRM, 0x08, 0x8000, S100 | WRONG_PATH, 1),
	EACH(FIRM, 0x0c, 0x8000, S39 | WRONG_PATH, 1),
	EACH(FIRM, 0x0a, 0x8000, S39 | S9 | WRONG_PATH, 1),
	EACH(FIRM, 0x0e, 0x8000, S39 | S2 | WRONG_PATH, 1),
	EACH(FIRM, 0x02, 0x8000, S2 | WRONG_PATH, 1),
	EACH(FIRM, 0x1a, 0x8000, S9 | WRONG_PATH, 1),
	EACH(FIRM, 0x04, 0x8000, S9 | S2 | WRONG_PATH, 1),
	EACH(FIRM, 0x2e, 0x0018, S39 | WRONG_PATH, 1),
	EACH(FIRM, 0x34, 0x8000, S2 | WRONG_PATH, 1),
	EACH(CRU2, 0x03, 0x001f, S2, 1),
	/* Loads, stores and their misses */
	REPLAYED(0, 0, 0, S9 | S2, LOAD, 0x1),
	REPLAYED(0, 0, 0, S2, LOAD, 0x2),
	REPLAYED(0, 0, 0, S9, LOAD, 0x4),
	REPLAYED(0, 0, 0, S2, STORE, 0x4),
	REPLAYED(MOB, 0x03, 0x003a, S2, LOAD, 0x200),
	REPLAYED(SAAT, 0x04, 0x0002, S9, LOAD, 0x400),
	REPLAYED(SAAT, 0x05, 0x0002, S2, STORE, 0x400),
	EACH(SAAT, 0x08, 0x0001, S9, 1),
	EACH(SAAT, 0x08, 0x000e, S2, 1),
	EACH(DAC, 0x02, 0x000c, S2, 1),
	EACH(DAC, 0x05, 0x0001, S9, 1),
	EACH(DAC, 0x05, 0x0006, S2, 1),
	EACH(PMH, 0x01, 0x0001, S9 | S2, 1),
	EACH(PMH, 0x01, 0x0002, S2, 1),
	EACH(BSU, 0x0c, 0x0002, S39, 1),
	EACH(BSU, 0x0c, 0x0045, S9, 1),
	EACH(BSU, 0x0c, 0x00b8, WRONG_PATH, 1),
	EACH(BSU, 0x0c, 0x0f00, S2, 1),
	/* The bus. The queues' masks are fields that describe one request, and may be all zero. */
	WHOLE(BSU, 0x05, 0x3fef, S9, 1),
	WHOLE(BSU, 0x05, 0x0000, S2, 1),
	WHOLE(BSU, 0x06, 0x3fef, S500, 2),
	WHOLE(BSU, 0x06, 0x0000, S348, 1),
	WHOLE(FSB, 0x03, 0xefff, S9, 1),
	WHOLE(FSB, 0x1a, 0xefff, S500, 2),
	EACH(FSB, 0x17, 0x0009, S9, 1),
	EACH(FSB, 0x17, 0x0012, S100, 1),
	EACH(FSB, 0x17, 0x0024, S2, 1),
	EACH(FSB, 0x16, 0x007e, S2, 1),
	EACH(FSB, 0x08, 0x0007, S2, 1),
	EACH(FSB, 0x06, 0x00c4, S2, 1),
	EACH(FSB, 0x04, 0x0306, S9, 1),
};

static void sense_pattern(struct signals *signals, const struct pattern *pattern, unsigned phase)
{
	struct p4pmu_netburst_activity activity = {
		.unit = pattern->unit,
		.select = pattern->select,
		.rate = pattern->rate,
		.flags = (phase_is_kernel(phase) ? P4PMU_NETBURST_ACTIVITY_KERNEL : 0) |
			 (phase_span(phase) == WRONG_PATH ? P4PMU_NETBURST_ACTIVITY_BOGUS : 0),
		.replay_causes = pattern->causes,
		.replay_kind = pattern->kind,
	};
	uint16_t left = pattern->mask;

	do {
		activity.mask = pattern->together ? left : left & -left;
		for (activity.thread = 0; activity.thread < signals->chip->base.threads;
		     activity.thread++)
			p4pmu_nbsim_sense(signals, &activity);
		left &= ~activity.mask;
	} while (left);
}

static void sense_period(const struct netburst *chip, struct levels levels[PHASES])
{
	uint32_t running = p4pmu_nbsim_running(chip);

	for (unsigned phase = 0; phase < PHASES; phase++) {
		struct signals signals = { .chip = chip, .running = running };

		for (size_t i = 0; running && i < ARRAY_SIZE(patterns); i++)
			if (patterns[i].spans & phase_span(phase))
				sense_pattern(&signals, &patterns[i], phase);
		p4pmu_nbsim_settle(&signals, &levels[phase]);
	}
}

/* Pass over whole periods at once. The edge detectors must have seen the last phase. */
static uint64_t skip(struct netburst *chip, const struct levels levels[PHASES], uint64_t periods)
{
	uint32_t gains[COUNTERS] = { 0 };

	for (unsigned n = 0; n < COUNTERS; n++)
		for (unsigned phase = 0, last = PHASES - 1; phase < PHASES; last = phase++)
			gains[n] += detects_edges(&chip->counters[n])
					    ? levels[phase].of[n] && !levels[last].of[n]
					    : levels[phase].of[n] * phase_cycles[phase];

	uint64_t cycles = p4pmu_nbsim_repeat(chip, gains, periods) * PERIOD;
	chip->base.now_ns += cycles;
	return cycles;
}

/* A loop of 16 branches, one every 8 cycles. Only the last round can still be in the LBR. */
static void take_branches(struct p4pmu_sim *sim, uint64_t cycles)
{
	uint64_t end = sim->now_ns / 8, taken = end - (sim->now_ns - cycles) / 8;

	for (uint64_t i = end - MIN(taken, LBR_PAIRS + taken % LBR_PAIRS); i != end; i++)
		for (unsigned thread = 0; thread < sim->threads; thread++)
			p4pmu_netburst_sim_branch(sim, thread, 0x401030 + i % 16 * 0x40,
						  0x401000 + (i + 1) % 16 * 0x40);
}

void p4pmu_nbsim_play(struct p4pmu_sim *sim, uint64_t cycles)
{
	struct netburst *chip = (struct netburst *)sim;
	struct levels levels[PHASES];

	sense_period(chip, levels);
	for (uint64_t left = cycles; left;) {
		uint32_t rest;
		unsigned phase = phase_at(chip->position, &rest);
		uint64_t done = p4pmu_nbsim_run(chip, &levels[phase], MIN(left, rest));

		left -= done;
		chip->position = (chip->position + (uint32_t)done) % PERIOD;
		if (p4pmu_nbsim_running(chip) != levels[0].running)
			sense_period(chip, levels);
		else if (!chip->position && left >= 2 * PERIOD)
			/* Play the last period out, so that the last increment is real. */
			left -= skip(chip, levels, quotient_of(left, PERIOD) - 1);
	}
	take_branches(sim, cycles);
}
