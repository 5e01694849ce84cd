/* The counters over a batch of cycles: edges, overflow, interrupts and cascades. */
#include "sim/netburst/chip.h"

/* The counter whose overflow starts each counter. */
static const uint8_t cascade_source[COUNTERS] = { 2,  3, 0, 1,	6,  7,	4,  5,	10,
						  11, 8, 9, 14, 15, 12, 13, 14, 15 };
static const uint8_t extended_source[COUNTERS] = { [12] = 16, [15] = 17, [16] = 17, [17] = 16 };

/* The counters whose overflow would start counter `n`. */
static uint32_t starters(const struct netburst *chip, unsigned n)
{
	uint64_t cccr = chip->counters[n].cccr;

	return (cccr & CCCR_CASCADE ? 1U << cascade_source[n] : 0) |
	       (cccr & CCCR_EXTENDED_CASCADE ? 1U << extended_source[n] : 0);
}

uint32_t p4pmu_nbsim_running(const struct netburst *chip)
{
	uint32_t running = 0, overflowed = 0;

	for (unsigned n = 0; n < COUNTERS; n++) {
		running |= chip->counters[n].cccr & CCCR_ENABLE ? 1U << n : 0;
		overflowed |= chip->counters[n].cccr & CCCR_OVF ? 1U << n : 0;
	}
	if (has_erratum(chip, P4PMU_NETBURST_SIM_DEAD_COUNTER1))
		running &= ~(1U << 1);
	for (unsigned n = 0; overflowed && n < COUNTERS; n++)
		running |= starters(chip, n) & overflowed ? 1U << n : 0;
	return running;
}

static bool flags_overflow(const struct netburst *chip, const struct counter *counter)
{
	return !(counter->cccr & (CCCR_PMI_T0 | CCCR_PMI_T1)) ||
	       !has_erratum(chip, P4PMU_NETBURST_SIM_UNFLAGGED_OVERFLOW);
}

/* How often `gains` can be added before the time that sets off a cascade. */
static uint64_t times_before_cascade(const struct netburst *chip, const uint32_t gains[COUNTERS])
{
	uint64_t times = UINT64_MAX;
	uint32_t awaited = 0;

	for (unsigned n = 0; n < COUNTERS; n++)
		awaited |= starters(chip, n);
	for (; awaited; awaited &= awaited - 1) {
		unsigned n = lowest_bit(awaited);
		const struct counter *counter = &chip->counters[n];

		if (gains[n] && flags_overflow(chip, counter) && !(counter->cccr & CCCR_OVF))
			times = MIN(times, quotient_of(counts_to_overflow(counter) - 1, gains[n]));
	}
	return times;
}

static void overflow(const struct netburst *chip, struct counter *counter)
{
	if (flags_overflow(chip, counter))
		counter->cccr |= CCCR_OVF;
	counter->wrapped = true;
}

static void interrupt(struct netburst *chip, struct counter *counter)
{
	counter->wrapped = false;
	if (!(counter->cccr & CCCR_ENABLE) && has_erratum(chip, P4PMU_NETBURST_SIM_SILENT_CASCADE))
		return;
	if (counter->cccr & CCCR_PMI_T0)
		chip->base.interrupts |= 1;
	if (counter->cccr & CCCR_PMI_T1 && !has_erratum(chip, P4PMU_NETBURST_SIM_DEAD_PMI_T1))
		chip->base.interrupts |= 2;
}

static void count(struct netburst *chip, unsigned n, uint32_t gain, uint64_t times)
{
	struct counter *counter = &chip->counters[n];
	uint64_t counts;

	/* Of a huge number, only the low 40 bits matter, and that it is huge. */
	if (__builtin_mul_overflow(times, gain, &counts))
		counts |= BIT(63);
	if (!counts)
		return;
	if (counter->cccr & CCCR_FORCE_OVF) {
		overflow(chip, counter);
		interrupt(chip, counter);
	}
	/* Each turn but the last two stores a PEBS record. */
	while (counts) {
		if (counter->wrapped) {
			interrupt(chip, counter);
			if (p4pmu_nbsim_sample(chip, n)) {
				counts--;
				continue;
			}
			if (counts >> 41) /* further whole wraps change nothing */
				counts = (counts & COUNTER_BITS) | BIT(40);
		}

		uint64_t part = MIN(counts, BIT(40) - counter->value);
		counter->value = (counter->value + part) & COUNTER_BITS;
		counts -= part;
		if (!counter->value)
			overflow(chip, counter);
	}
	counter->carried = (uint32_t)counter->value < gain;
}

static void count_all(struct netburst *chip, const uint32_t gains[COUNTERS], uint64_t times)
{
	for (unsigned n = 0; n < COUNTERS; n++)
		if (gains[n])
			count(chip, n, gains[n], times);
}

uint64_t p4pmu_nbsim_repeat(struct netburst *chip, const uint32_t gains[COUNTERS], uint64_t times)
{
	uint64_t quiet = times_before_cascade(chip, gains);

	times = MIN(times, quiet);
	count_all(chip, gains, times);
	return times;
}

uint64_t p4pmu_nbsim_run(struct netburst *chip, const struct levels *levels, uint64_t cycles)
{
	uint32_t gains[COUNTERS];

	for (unsigned n = 0; n < COUNTERS; n++) {
		struct counter *counter = &chip->counters[n];

		gains[n] = levels->of[n];
		if (detects_edges(counter)) {
			gains[n] = levels->of[n] && !counter->compared;
			counter->compared = levels->of[n];
			if (gains[n])
				cycles = 1;
		}
	}

	uint64_t quiet = times_before_cascade(chip, gains);
	cycles = MIN(cycles - 1, quiet) + 1;
	count_all(chip, gains, cycles);
	chip->base.now_ns += cycles;
	chip->just_written = 0;
	return cycles;
}

static bool can_happen(const struct p4pmu_sim *sim, const struct p4pmu_netburst_activity *activity)
{
	return (!activity->unit || p4pmu_nbsim_readers(activity->unit)) && activity->select < 64 &&
	       activity->thread < sim->threads && activity->rate < 16 &&
	       activity->flags < 2 * P4PMU_NETBURST_ACTIVITY_CANCELLED;
}

int p4pmu_netburst_sim_advance(struct p4pmu_sim *sim,
			       const struct p4pmu_netburst_activity *activities, size_t count,
			       uint64_t cycles)
{
	struct netburst *chip = p4pmu_nbsim_of(sim);

	if (!chip || (count && !activities))
		return P4PMU_E_ARGUMENT;
	for (size_t i = 0; i < count; i++)
		if (!can_happen(sim, &activities[i]))
			return P4PMU_E_ARGUMENT;
	while (cycles) {
		struct signals signals = { .chip = chip, .running = p4pmu_nbsim_running(chip) };
		struct levels levels;

		for (size_t i = 0; i < count; i++)
			p4pmu_nbsim_sense(&signals, &activities[i]);
		p4pmu_nbsim_settle(&signals, &levels);
		cycles -= p4pmu_nbsim_run(chip, &levels, cycles);
	}
	return 0;
}
