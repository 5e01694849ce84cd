/* One cycle's way from the units to the counters: ESCR filters, tagging, wiring, comparison. */
#include "sim/netburst/chip.h"

enum { MOST_PER_CYCLE = 15 };

/* Event selects that have rules of their own. */
enum {
	IOQ_ALLOCATION = 0x03,
	IOQ_ACTIVE_ENTRIES = 0x1a,
	GLOBAL_POWER_EVENTS = 0x13,
	BSQ_ALLOCATION = 0x05,
	BSQ_ACTIVE_ENTRIES = 0x06,
	INSTR_RETIRED = 0x02,
	INSTR_COMPLETED = 0x07,
	UOP_TYPE = 0x02,
};

enum { NBOGUS_NTAG = 1, BOGUS_NTAG = 4 };
enum { CAUSE_MOB = 1 << 9, CAUSE_SPLIT = 1 << 10, CAUSE_BRANCH = 3 << 15, KIND_LOAD = 1 };

/* The four blocks of counters, and the unit behind each value of a CCCR's ESCR select. */
static const struct block {
	uint32_t counters;
	uint16_t units[8];
} blocks[] = {
	{ 0x0000f, { BPU, IS, MOB, ITLB, PMH, IX, FSB, BSU } },
	{ 0x000f0, { MS, TC, TBPU } },
	{ 0x00f00, { FLAME, FIRM, SAAT, U2L, 0, DAC } },
	{ 0x3f000, { IQ, ALF, RAT, SSU, CRU0, CRU2, CRU4 } },
};

/* The counters that read the odd ESCR of a pair: 2, 3, 6, 7, 10, 11, 14, 15 and 17. */
enum { ODD_SIDE = 0x2cccc };

uint32_t p4pmu_nbsim_readers(unsigned unit)
{
	for (size_t i = 0; unit && i < ARRAY_SIZE(blocks); i++)
		for (size_t select = 0; select < ARRAY_SIZE(blocks[i].units); select++)
			if (blocks[i].units[select] == unit)
				return blocks[i].counters;
	return 0;
}

static unsigned wired_escr(unsigned n, uint64_t select)
{
	unsigned unit = blocks[MIN(n / 4, 3)].units[select];

	return unit ? unit + (ODD_SIDE >> n & 1) : 0;
}

unsigned p4pmu_nbsim_source(const struct netburst *chip, unsigned n)
{
	return wired_escr(n, field_get(chip->counters[n].cccr, CCCR_ESCR));
}

static bool is_thread_independent(unsigned unit, unsigned select)
{
	switch (unit) {
	case FIRM:
	case PMH:
		return true;
	case TC:
		return select == 0x01;
	case DAC:
		return select == 0x05;
	case FSB:
		return select != IOQ_ALLOCATION && select != IOQ_ACTIVE_ENTRIES &&
		       select != GLOBAL_POWER_EVENTS;
	default:
		return false;
	}
}

/* Before CPUID signature 0xf27. */
static bool has_early_bus_unit(const struct netburst *chip)
{
	unsigned model = chip->options.model, stepping = chip->options.stepping;

	return model < 2 || (model == 2 && stepping && stepping < 7);
}

static bool ignores_privilege(const struct netburst *chip, unsigned unit, unsigned select)
{
	return unit == FSB && (select == IOQ_ACTIVE_ENTRIES ||
			       (select == IOQ_ALLOCATION && has_early_bus_unit(chip)));
}

/* A queue's entries are followed only if the even ESCR picks the same ones as they come in. */
static bool follows(const struct netburst *chip, unsigned unit, unsigned allocation)
{
	uint64_t even = escr_at(chip, unit);

	return field_get(even, ESCR_SELECT) == allocation &&
	       !((even ^ escr_at(chip, unit + 1)) & ESCR_MASK);
}

static bool offers(const struct netburst *chip, unsigned unit, bool odd, unsigned select)
{
	if (unit == FSB && select == IOQ_ALLOCATION)
		return !odd || !has_early_bus_unit(chip);
	if (unit == FSB && select == IOQ_ACTIVE_ENTRIES)
		return odd && follows(chip, unit, IOQ_ALLOCATION);
	if (unit == BSU && select == BSQ_ALLOCATION)
		return !odd;
	if (unit == BSU && select == BSQ_ACTIVE_ENTRIES)
		return odd && follows(chip, unit, BSQ_ALLOCATION);
	if (unit == CRU0 && select == INSTR_COMPLETED)
		return chip->options.model >= 3;
	return true;
}

static bool in_kernel(const struct p4pmu_netburst_activity *activity)
{
	return activity->flags & P4PMU_NETBURST_ACTIVITY_KERNEL;
}

static bool sees(const struct netburst *chip, bool odd,
		 const struct p4pmu_netburst_activity *activity)
{
	unsigned unit = activity->unit, select = activity->select;
	uint64_t escr = escr_at(chip, unit + odd), mask = field_get(escr, ESCR_MASK);

	if (field_get(escr, ESCR_SELECT) != select ||
	    (mask != activity->mask && !(mask & activity->mask)))
		return false;

	uint64_t modes = field_get(escr, activity->thread ? ESCR_T1 : ESCR_T0);
	if (is_thread_independent(unit, select))
		modes = field_get(escr, ESCR_T0) | field_get(escr, ESCR_T1);
	if (!ignores_privilege(chip, unit, select))
		modes &= in_kernel(activity) ? 2 : 1;
	return modes && offers(chip, unit, odd, select);
}

static void add_capped(uint8_t *total, unsigned rate)
{
	*total = (uint8_t)MIN(*total + rate, MOST_PER_CYCLE);
}

/* Show an activity to its unit. Returns the ESCRs that saw it: 1 the even one, 2 the odd one. */
static unsigned show(struct signals *signals, const struct p4pmu_netburst_activity *activity)
{
	unsigned sides = 0;

	for (unsigned odd = 0; activity->unit && odd < 2; odd++)
		if (sees(signals->chip, odd, activity)) {
			add_capped(&signals->seen[activity->unit + odd - FIRST_ESCR],
				   activity->rate);
			sides |= 1U << odd;
		}
	/* A unit has no power, and so tags nothing, unless one of its counters runs. */
	return sides && (p4pmu_nbsim_readers(activity->unit) & signals->running) ? sides : 0;
}

static void retire_tagged(struct signals *signals, struct p4pmu_netburst_activity uop,
			  unsigned select, uint64_t mask)
{
	uop.unit = CRU2;
	uop.select = (uint8_t)select;
	uop.mask = (uint16_t)mask;
	show(signals, &uop);
}

static bool is_replay_tagged(const struct netburst *chip, const struct p4pmu_netburst_activity *uop,
			     unsigned sides)
{
	uint64_t causes = chip->pebs_enable & uop->replay_causes;

	if (!(chip->pebs_enable & PEBS_TAGGING) || !(chip->matrix_vert & uop->replay_kind))
		return false;
	if (!sides)
		causes &= ~(uint64_t)CAUSE_MOB;
	if (!(sides & (uop->replay_kind & KIND_LOAD ? 2 : 1)))
		causes &= ~(uint64_t)CAUSE_SPLIT;
	if ((chip->pebs_enable & CAUSE_BRANCH) != CAUSE_BRANCH)
		causes &= ~(uint64_t)CAUSE_BRANCH;
	return causes;
}

void p4pmu_nbsim_sense(struct signals *signals, const struct p4pmu_netburst_activity *activity)
{
	struct retiring *retiring = signals->retiring[activity->thread][in_kernel(activity)];
	bool bogus = activity->flags & P4PMU_NETBURST_ACTIVITY_BOGUS;
	uint64_t tags = 0;

	signals->awake |= 1U << activity->thread;
	if (activity->unit == CRU0 && activity->select == INSTR_RETIRED &&
	    (activity->mask == NBOGUS_NTAG || activity->mask == BOGUS_NTAG)) {
		/* Held back until all of this cycle's front-end tags are known. */
		add_capped(&retiring[activity->mask == BOGUS_NTAG].instructions, activity->rate);
		return;
	}

	unsigned sides = show(signals, activity);
	if (activity->flags & P4PMU_NETBURST_ACTIVITY_CANCELLED)
		return;
	if (sides && activity->unit == RAT && activity->select == UOP_TYPE) {
		add_capped(&retiring[bogus].tags, activity->rate);
		retire_tagged(signals, *activity, FRONT_END_EVENT, 1U << bogus);
	}
	/* The retirement unit is downstream of all tagging: its own tag fields do nothing. */
	for (unsigned odd = 0; sides && activity->unit != CRU2 && odd < 2; odd++) {
		uint64_t escr = escr_at(signals->chip, activity->unit + odd);

		if (sides >> odd & 1 && escr & ESCR_TAG_ENABLE)
			tags |= field_get(escr, ESCR_TAG);
	}
	if (tags)
		retire_tagged(signals, *activity, EXECUTION_EVENT, tags << 4 * bogus);
	if (is_replay_tagged(signals->chip, activity, sides))
		retire_tagged(signals, *activity, REPLAY_EVENT, 1U << bogus);
}

static void retire_instructions(struct signals *signals, unsigned thread, bool kernel, bool bogus)
{
	struct retiring retiring = signals->retiring[thread][kernel][bogus];
	uint8_t tagged = MIN(retiring.tags, retiring.instructions);
	struct p4pmu_netburst_activity part = {
		.unit = CRU0,
		.select = INSTR_RETIRED,
		.mask = bogus ? BOGUS_NTAG : NBOGUS_NTAG,
		.thread = (uint8_t)thread,
		.rate = retiring.instructions - tagged,
		.flags = kernel ? P4PMU_NETBURST_ACTIVITY_KERNEL : 0,
	};

	if (!retiring.instructions)
		return;
	show(signals, &part);
	part.mask <<= 1;
	part.rate = tagged;
	show(signals, &part);
}

/* A counter has no power unless one of the ESCRs that it could read holds an event. */
static bool has_power(const struct netburst *chip, unsigned n)
{
	for (unsigned select = 0; select < ARRAY_SIZE(blocks[0].units); select++)
		if (escr_at(chip, wired_escr(n, select)) & ESCR_SELECT)
			return true;
	return false;
}

static bool threads_suit(const struct signals *signals, uint64_t cccr)
{
	enum { ANY = 3 };
	uint64_t wanted = field_get(cccr, CCCR_ACTIVE_THREAD);

	if (wanted == ANY)
		return signals->awake;
	return signals->chip->base.threads > 1 && wanted == bit_count(signals->awake);
}

static uint8_t level_of(const struct signals *signals, unsigned n)
{
	const struct netburst *chip = signals->chip;
	uint64_t cccr = chip->counters[n].cccr;
	unsigned source = p4pmu_nbsim_source(chip, n);
	uint8_t input = source ? signals->seen[source - FIRST_ESCR] : 0;

	if (!threads_suit(signals, cccr) || !has_power(chip, n))
		return 0;
	if ((source & ~1U) == RAT && field_get(escr_at(chip, source), ESCR_SELECT) == UOP_TYPE)
		input = 0; /* it only tags */
	if (!(cccr & CCCR_COMPARE))
		return input;
	return (input > field_get(cccr, CCCR_THRESHOLD)) == !(cccr & CCCR_COMPLEMENT);
}

void p4pmu_nbsim_settle(struct signals *signals, struct levels *levels)
{
	for (unsigned thread = 0; thread < signals->chip->base.threads; thread++)
		for (unsigned kernel = 0; kernel < 2; kernel++)
			for (unsigned bogus = 0; bogus < 2; bogus++)
				retire_instructions(signals, thread, kernel, bogus);
	*levels = (struct levels){ .running = signals->running };
	for (uint32_t left = signals->running; left; left &= left - 1)
		levels->of[lowest_bit(left)] = level_of(signals, lowest_bit(left));
}
