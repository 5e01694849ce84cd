/* The counters over a batch of cycles: event matching, comparison, logging and overflow. */
#include "sim/intel/chip.h"

enum { FIXED_KERNEL = 1, FIXED_USER = 2, FIXED_ANY_THREAD = 4, FIXED_INTERRUPT = 8 };
enum { MERGE = 0x0f00ff, MOST_UNMERGED = 15, FIRST_METRIC_EVENT = 0x8000 };

/* A counter's bit in the global control and status registers. */
static uint64_t global_bit(unsigned n)
{
	return BIT(n < FIRST_FIXED ? n : 32 + n - FIRST_FIXED);
}

/* The host runs all the time, and a guest never. */
static uint64_t amd_select(uint64_t select)
{
	if ((select & (AMD_GUEST_ONLY | AMD_HOST_ONLY)) == AMD_GUEST_ONLY)
		return 0;
	return field_set(select & BITS(31, 0), SELECT_EXTENSION, field_get(select, AMD_CODE_TOP));
}

static uint64_t general_select(const struct intel *chip, unsigned n)
{
	uint64_t select = chip->selects[n];
	uint32_t event = event_of(select);

	if (!(select & SELECT_ENABLE))
		return 0;
	if (chip->core.kind & AMD)
		return event_of(amd_select(select)) == MERGE ? 0 : amd_select(select);
	if (has(chip, HAS_LOW_STALLS) && n > 3 &&
	    (event == 0x05a3 || event == 0x06a3 || event == 0x0ca3))
		return 0;
	/* Event code 0 stands for the fixed counters, and nothing runs in a transaction. */
	return select & SELECT_CODE && !(select & SELECT_IN_TX) ? select : 0;
}

static uint64_t fixed_select(const struct intel *chip, unsigned n)
{
	static const uint16_t events[MOST_FIXED] = { 0x00c0, 0x003c, 0x0300, 0x0400,
						     0x0500, 0x0600, 0x0700 };
	uint64_t control = chip->fixed_control >> 4 * (n - FIRST_FIXED);

	return events[n - FIRST_FIXED] | (control & FIXED_KERNEL ? SELECT_KERNEL : 0) |
	       (control & FIXED_USER ? SELECT_USER : 0) |
	       (control & FIXED_ANY_THREAD ? SELECT_ANY_THREAD : 0) |
	       (control & FIXED_INTERRUPT ? SELECT_INTERRUPT : 0);
}

/* A metric runs when, and in the modes that, the slots counter does. */
static uint64_t metric_select(const struct intel *chip, unsigned metric)
{
	if (metric >= chip->core.metrics || !(chip->global_control & GLOBAL_METRICS) ||
	    !(chip->global_control & global_bit(SLOTS_COUNTER)))
		return 0;
	return (fixed_select(chip, SLOTS_COUNTER) & (SELECT_KERNEL | SELECT_USER)) |
	       (FIRST_METRIC_EVENT + (metric << 8));
}

uint64_t p4pmu_intelsim_select(const struct intel *chip, unsigned n)
{
	if (n >= FIRST_METRIC)
		return metric_select(chip, n - FIRST_METRIC);
	if (!(chip->global_control & global_bit(n)))
		return 0;
	return n < FIRST_FIXED ? general_select(chip, n) : fixed_select(chip, n);
}

bool p4pmu_intelsim_merged(const struct intel *chip, unsigned n)
{
	if (!(chip->core.kind & AMD) || n >= chip->general || n % 2)
		return false;

	uint64_t next = amd_select(chip->selects[n + 1]);
	return next & SELECT_ENABLE && event_of(next) == MERGE;
}

unsigned p4pmu_intelsim_most(const struct intel *chip, unsigned n)
{
	return chip->core.kind & AMD && !p4pmu_intelsim_merged(chip, n) ? MOST_UNMERGED
									: MOST_PER_CYCLE;
}

uint8_t p4pmu_intelsim_level(uint64_t select, unsigned input, bool kernel)
{
	uint64_t cmask = field_get(select, SELECT_CMASK);

	if (!(select & (kernel ? SELECT_KERNEL : SELECT_USER)))
		return 0;
	if (cmask)
		return (select & SELECT_EQUAL ? input == cmask : input >= cmask) ==
		       !(select & SELECT_INVERT);
	return (uint8_t)input;
}

/* Returns whether it overflowed. */
static bool add(struct intel *chip, unsigned n, uint64_t counts)
{
	uint64_t before = chip->values[n];

	chip->values[n] = (before + counts) & chip->width;
	if (!p4pmu_intelsim_merged(chip, n))
		return counts > chip->width - before;
	before |= chip->values[n + 1] << chip->core.width;
	chip->values[n + 1] = (before + counts) >> chip->core.width;
	return before + counts < before;
}

void p4pmu_intelsim_count(struct intel *chip, unsigned n, uint32_t gain, uint64_t times)
{
	uint64_t counts;
	bool wraps = __builtin_mul_overflow(times, gain, &counts);

	wraps |= add(chip, n, counts);
	if (!wraps || n >= FIRST_METRIC)
		return;
	chip->status |= global_bit(n);
	if (!(p4pmu_intelsim_select(chip, n) & SELECT_INTERRUPT))
		return;
	chip->base.interrupts = 1;
	if (!(chip->debugctl & DEBUGCTL_FREEZE_LBR))
		return;
	if (has(chip, HAS_RING_LBR))
		chip->debugctl &= ~DEBUGCTL_LBR;
	else if (has(chip, HAS_ARCH_LBR))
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
	uint64_t requests = offcore_requests(chip);

	if (!(wanted & detail & requests))
		return false;
	if (chip->core.kind == KNIGHTS && detail & OFFCORE_OUTSTANDING)
		return wanted & OFFCORE_OUTSTANDING;
	return wanted & (OFFCORE_ANY_RESPONSE | (detail & ~requests));
}

/* `ours` is the qualifier of the counter's `event`, if it has one. */
static bool matches(const struct intel *chip, uint32_t event, const struct qualifier *ours,
		    const struct p4pmu_intel_activity *activity)
{
	if (!ours)
		return event == activity->event;

	const struct qualifier *theirs = p4pmu_intelsim_qualifier(&chip->core, activity->event);
	uint64_t wanted = chip->extras[ours->extra];

	if (!theirs || theirs->first != ours->first)
		return false;
	if (ours->test == BY_RESPONSE)
		return offcore_matches(chip, wanted, activity->detail);
	return ours->test == BY_LATENCY ? activity->detail > wanted : activity->detail & wanted;
}

static uint32_t highest_event(const struct intel *chip)
{
	return chip->core.kind & AMD ? 0xfffff : has(chip, HAS_VERSION_6) ? 0xffffff : 0xffff;
}

int p4pmu_intel_sim_advance(struct p4pmu_sim *sim, const struct p4pmu_intel_activity *activities,
			    size_t count, uint64_t cycles, unsigned state)
{
	struct intel *chip = p4pmu_intelsim_of(sim);
	uint8_t levels[COUNTERS];

	if (!chip || (count && !activities) || state > P4PMU_INTEL_SIM_KERNEL)
		return P4PMU_E_ARGUMENT;
	for (size_t i = 0; i < count; i++)
		if (activities[i].event > highest_event(chip) ||
		    activities[i].rate > MOST_PER_CYCLE)
			return P4PMU_E_ARGUMENT;
	for (unsigned n = 0; n < COUNTERS; n++) {
		uint64_t select = p4pmu_intelsim_select(chip, n);
		uint32_t event = event_of(select);
		const struct qualifier *qualifier =
			select ? p4pmu_intelsim_qualifier(&chip->core, event) : NULL;
		unsigned input = 0, most = p4pmu_intelsim_most(chip, n);

		for (size_t i = 0; select && i < count; i++)
			if (matches(chip, event, qualifier, &activities[i]))
				input = MIN(input + activities[i].rate, most);
		levels[n] = p4pmu_intelsim_level(select, input, state);
	}
	if (cycles)
		p4pmu_intelsim_run(chip, levels, cycles);
	return 0;
}
