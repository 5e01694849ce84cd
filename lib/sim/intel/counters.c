/* The counters over a batch of cycles: event matching, comparison, logging and overflow. */
#include "sim/intel/chip.h"

enum { FIXED_KERNEL = 1, FIXED_USER = 2, FIXED_INTERRUPT = 8, MOST_LOGGED = 3 };

/* A counter's bit in the global control and status registers. */
static uint64_t global_bit(unsigned n)
{
	return BIT(n < MOST_GENERAL ? n : 32 + n - MOST_GENERAL);
}

uint64_t p4pmu_intelsim_select(const struct intel *chip, unsigned n)
{
	static const uint16_t fixed_events[FIXED] = { 0x00c0, 0x003c, 0x0300 };

	if (!(chip->global_control & global_bit(n)))
		return 0;
	/* Event code 0 stands for the fixed counters, and selects nothing on a general one. */
	if (n < MOST_GENERAL) {
		uint64_t select = chip->selects[n];

		return select & SELECT_ENABLE && select & SELECT_CODE ? select : 0;
	}

	uint64_t control = chip->fixed_control >> 4 * (n - MOST_GENERAL);
	return fixed_events[n - MOST_GENERAL] | (control & FIXED_KERNEL ? SELECT_KERNEL : 0) |
	       (control & FIXED_USER ? SELECT_USER : 0) |
	       (control & FIXED_INTERRUPT ? SELECT_INTERRUPT : 0);
}

uint8_t p4pmu_intelsim_level(uint64_t select, unsigned input, bool kernel)
{
	uint64_t cmask = field_get(select, SELECT_CMASK);

	if (!(select & (kernel ? SELECT_KERNEL : SELECT_USER)))
		return 0;
	if (cmask)
		return (input >= cmask) == !(select & SELECT_INVERT);
	return (uint8_t)input;
}

void p4pmu_intelsim_count(struct intel *chip, unsigned n, uint32_t gain, uint64_t times)
{
	uint64_t counts;
	bool wraps = __builtin_mul_overflow(times, gain, &counts);

	wraps |= counts > chip->width - chip->values[n];
	chip->values[n] = (chip->values[n] + counts) & chip->width;
	if (!wraps)
		return;
	chip->status |= global_bit(n);
	if (!(p4pmu_intelsim_select(chip, n) & SELECT_INTERRUPT))
		return;
	chip->base.interrupts = 1;
	if (!(chip->debugctl & DEBUGCTL_FREEZE_LBR))
		return;
	if (chip->knights)
		chip->debugctl &= ~DEBUGCTL_LBR;
	else
		chip->status |= STATUS_LBR_FROZEN;
}

void p4pmu_intelsim_run(struct intel *chip, const uint8_t levels[COUNTERS], uint64_t cycles)
{
	struct lbr *lbr = &chip->lbr;
	bool recording = p4pmu_intelsim_recording(chip);

	for (unsigned n = 0; n < COUNTERS; n++) {
		uint64_t select = n < MOST_GENERAL ? chip->selects[n] : 0, times = cycles;
		unsigned gain = levels[n];

		if (select & SELECT_EDGE) {
			gain = levels[n] && !chip->compared[n];
			chip->compared[n] = levels[n];
			times = 1;
		}
		if (n < LOGGING_COUNTERS && select & SELECT_LOG && recording)
			lbr->logged[n] = (uint8_t)MIN(
				lbr->logged[n] + gain * MIN(times, MOST_LOGGED), MOST_LOGGED);
		if (gain)
			p4pmu_intelsim_count(chip, n, gain, times);
	}
	lbr->timed &= recording;
	chip->base.now_ns += cycles;
}

static bool offcore_matches(const struct intel *chip, uint64_t wanted, uint64_t detail)
{
	if (!(wanted & detail & OFFCORE_REQUESTS))
		return false;
	if (chip->knights && detail & OFFCORE_OUTSTANDING)
		return wanted & OFFCORE_OUTSTANDING;
	return wanted & (OFFCORE_ANY_RESPONSE | (detail & ~OFFCORE_REQUESTS));
}

static bool matches(const struct intel *chip, uint64_t event,
		    const struct p4pmu_intel_activity *activity)
{
	unsigned offcore = register_of(event, OFFCORE), snoop = register_of(event, SNOOP);

	if (offcore < 2)
		return register_of(activity->event, OFFCORE) < 2 &&
		       offcore_matches(chip, chip->offcore[offcore], activity->detail);
	if (snoop < 2 && !chip->knights)
		return register_of(activity->event, SNOOP) < 2 &&
		       chip->snoop[snoop] & activity->detail;
	if (event == LOAD_LATENCY && !chip->knights && activity->detail <= chip->load_latency)
		return false;
	return event == activity->event;
}

int p4pmu_intel_sim_advance(struct p4pmu_sim *sim, const struct p4pmu_intel_activity *activities,
			    size_t count, uint64_t cycles, unsigned state)
{
	struct intel *chip = p4pmu_intelsim_of(sim);
	uint8_t levels[COUNTERS];

	if (!chip || (count && !activities) || state > P4PMU_INTEL_SIM_KERNEL)
		return P4PMU_E_ARGUMENT;
	for (size_t i = 0; i < count; i++)
		if (activities[i].event > SELECT_EVENT || activities[i].rate > MOST_PER_CYCLE)
			return P4PMU_E_ARGUMENT;
	for (unsigned n = 0; n < COUNTERS; n++) {
		uint64_t select = p4pmu_intelsim_select(chip, n);
		unsigned input = 0;

		for (size_t i = 0; select && i < count; i++)
			if (matches(chip, select & SELECT_EVENT, &activities[i]))
				input = MIN(input + activities[i].rate, MOST_PER_CYCLE);
		levels[n] = p4pmu_intelsim_level(select, input, state);
	}
	if (cycles)
		p4pmu_intelsim_run(chip, levels, cycles);
	return 0;
}
