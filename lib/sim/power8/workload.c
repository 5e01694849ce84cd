/* The built-in workload: a running thread that spends three cycles of four in problem state. Its
 * rates are made up. */
#include "sim/power8/chip.h"

enum { PERIOD = 4000, USER_SHARE = 3, KERNEL_SHARE = 1 };

/* Counts in a thousand cycles. Two codes in a row are one event on two counters. */
static const struct {
	uint32_t code, other_code;
	uint16_t rate;
} rates[] = {
	{ 0x10068, 0, 240 },	   /* branches */
	{ 0x400f6, 0, 6 },	   /* mispredicted branches */
	{ 0x100ee, 0, 400 },	   /* L1 loads */
	{ 0x3e054, 0x400f0, 20 },  /* L1 load misses */
	{ 0x300f0, 0, 8 },	   /* L1 store misses */
	{ 0x4c042, 0, 4 },	   /* loads from L3 */
	{ 0x300fe, 0, 1 },	   /* loads from beyond L3 */
	{ 0x17080, 0, 120 },	   /* L2 stores */
	{ 0x17082, 0, 3 },	   /* L2 store misses */
	{ 0x300fc, 0, 2 },	   /* data TLB misses */
	{ 0x400fc, 0, 1 },	   /* instruction TLB misses */
	{ 0x200fd, 0, 5 },	   /* instruction cache misses */
	{ 0x04080, 0, 300 },	   /* fetches from L1 */
	{ 0x100f4, 0, 100 },	   /* floating-point operations */
	{ 0x100f8, 0, 90 },	   /* front-end stalls */
	{ 0x4000a, 0x1e054, 350 }, /* completion stalls */
	{ 0x200f2, 0x300f2, 1500 }, { 0x10034, 0x300e2, 3 }, { 0x10038, 0x40038, 2 },
	{ 0x18082, 0x3e05e, 2 },    { 0x1d04e, 0x400e8, 1 }, { 0x20036, 0x40036, 60 },
	{ 0x2003c, 0x3002e, 4 },
};

static unsigned rate_of(enum source source, uint32_t code)
{
	uint32_t on_any_counter = (uint16_t)code;

	if (source != OTHER_EVENT)
		return source == CYCLES ? 1000 : source == INSTRUCTIONS ? 1250 : 0;
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		if (rates[i].code == code || rates[i].other_code == code ||
		    rates[i].code == on_any_counter)
			return rates[i].rate;
	return 1 + on_any_counter % 47;
}

/* A counter's counts in PERIOD cycles. */
static unsigned counter_rate(const struct power8 *chip, unsigned pmc)
{
	uint32_t code = p4pmu_p8sim_code(chip, pmc);

	return USER_SHARE * rate_of(p4pmu_p8sim_source(chip, pmc, MSR_PR, true), code) +
	       KERNEL_SHARE * rate_of(p4pmu_p8sim_source(chip, pmc, 0, true), code);
}

/* Play up to the next overflow that changes anything. Returns the cycles played. */
static uint64_t play_stretch(struct power8 *chip, uint64_t cycles)
{
	unsigned phase = (unsigned)remainder_of(chip->played, PERIOD);
	uint64_t timer = p4pmu_power8_sim_ns_to_overflow(&chip->base);
	/* The chip's own cycle counting serves QEMU, where no counter depends on the state. */
	unsigned timed = chip->qemu ? chip->counting[CYCLES] : 0;
	unsigned rate[PMCS];
	bool overflow = false;

	if (timed)
		cycles = MIN(cycles, timer);
	for (unsigned pmc = PMC1; pmc < PMCS; pmc++) {
		uint64_t headroom = p4pmu_p8sim_headroom(chip, pmc);

		rate[pmc] = timed >> pmc & 1 ? 0 : counter_rate(chip, pmc);
		if (rate[pmc] && headroom != NEVER) {
			uint64_t goal = phase * rate[pmc] / PERIOD + headroom;

			cycles = MIN(cycles,
				     quotient_of(goal * PERIOD + rate[pmc] - 1, rate[pmc]) - phase);
		}
	}
	p4pmu_p8sim_credit(chip);
	chip->played += cycles;
	chip->base.now_ns += cycles;
	if (!chip->qemu)
		chip->credited_ns = chip->base.now_ns;

	uint64_t periods = quotient_of(cycles, PERIOD);
	unsigned end = phase + (unsigned)remainder_of(cycles, PERIOD);
	for (unsigned pmc = PMC1; pmc < PMCS; pmc++) {
		uint64_t count =
			periods * rate[pmc] + end * rate[pmc] / PERIOD - phase * rate[pmc] / PERIOD;

		overflow |= count && p4pmu_p8sim_add(chip, pmc, count);
	}
	if (overflow)
		p4pmu_p8sim_alert(chip);
	p4pmu_p8sim_refresh(chip);
	p4pmu_power8_sim_advance(&chip->base, chip->base.now_ns, 0);
	return cycles;
}

void p4pmu_p8sim_play(struct p4pmu_sim *sim, uint64_t cycles)
{
	/* An overflow disarms what it sets off, so there are only a few stretches. */
	while (cycles)
		cycles -= play_stretch(chip_of(sim), cycles);
}
