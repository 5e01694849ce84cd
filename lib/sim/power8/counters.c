/* Who counts what, and what an overflow does. */
#include "sim/power8/chip.h"

/* The freeze bits within a counter's nine bits of MMCR2. */
enum { FREEZE_PRIVILEGED = 0x100, FREEZE_PROBLEM = 0x80, FREEZE_WAIT = 8, FREEZE_HYPERVISOR = 4 };

/* Raw event codes. The first two count on any of PMC1-4, and the others name their counter. */
enum { INST_CMPL = 0x02, CYC = 0x1e, CYC_ON_1 = 0x100f0, INST_CMPL_ON_1 = 0x100fe };
enum { RUN_INST_CMPL_ON_4 = 0x400fa, RUN_CYC_ON_2 = 0x200f4, ANY_THRD_RUN_CYC = 0x100fa };
enum { RUN_INST_CMPL = 0x500fa, RUN_CYC = 0x600f4 };

/* Fields of a raw event code. */
enum { CODE_SELECTOR = 0xff, CODE_EVENT = 0xf8ff, CODE_PMC = 0xf0000 };

uint32_t p4pmu_p8sim_code(const struct power8 *chip, unsigned pmc)
{
	if (pmc >= PMC5)
		return pmc == PMC5 ? RUN_INST_CMPL : RUN_CYC;
	uint32_t code = (pmc + 1) << 16 | (uint8_t)(chip->mmcr1 >> (24 - 8 * pmc));

	if (chip->qemu)
		return code;
	return code | (uint32_t)(chip->mmcr1 >> (35 - pmc) & 1) << 11 |
	       (uint32_t)(chip->mmcr1 >> (60 - 4 * pmc) & 15) << 12;
}

static bool outside_the_pmu(const struct power8 *chip, unsigned pmc)
{
	return !chip->qemu && pmc >= PMC5 &&
	       field_get(chip->mmcr0, MMCR0_PMCC) == PMCC_WRITE_WITHOUT_56;
}

static bool frozen(const struct power8 *chip, unsigned pmc, uint64_t msr, bool run)
{
	uint64_t in_mmcr0 = MMCR0_FC | (pmc < PMC5 ? MMCR0_FC14 : MMCR0_FC56);
	uint64_t in_mmcr2;

	if (chip->qemu)
		return chip->mmcr0 & in_mmcr0;
	if (outside_the_pmu(chip, pmc))
		return false;
	if (msr & MSR_PR) {
		in_mmcr0 |= MMCR0_FCP;
		in_mmcr2 = FREEZE_PROBLEM;
	} else {
		in_mmcr0 |= msr & MSR_HV ? MMCR0_FCHV : MMCR0_FCS;
		in_mmcr2 = msr & MSR_HV ? FREEZE_HYPERVISOR : FREEZE_PRIVILEGED;
	}
	in_mmcr0 |= msr & MSR_PMM ? MMCR0_FCM1 : MMCR0_FCM0;
	in_mmcr0 |= pmc == PMC1 ? 0 : MMCR0_TRIGGER;
	if (!run) {
		in_mmcr0 |= pmc < PMC5 ? MMCR0_FCWAIT : 0;
		in_mmcr2 |= FREEZE_WAIT;
	}
	return (chip->mmcr0 & in_mmcr0) || (chip->mmcr2 >> (55 - 9 * pmc) & in_mmcr2);
}

enum source p4pmu_p8sim_source(const struct power8 *chip, unsigned pmc, uint64_t msr, bool run)
{
	uint32_t code = p4pmu_p8sim_code(chip, pmc);

	if (!(code & CODE_SELECTOR) || frozen(chip, pmc, msr, run))
		return NOTHING;
	if (pmc >= PMC5) {
		bool ungated =
			chip->qemu || ((chip->mmcr0 & MMCR0_C56RUN) && !outside_the_pmu(chip, pmc));

		if (!run && !ungated)
			return NOTHING;
		return pmc == PMC5 ? INSTRUCTIONS : CYCLES;
	}
	if ((code & CODE_EVENT) == CYC || code == CYC_ON_1)
		return CYCLES;
	if ((code & CODE_EVENT) == INST_CMPL || code == INST_CMPL_ON_1)
		return INSTRUCTIONS;
	if (code == RUN_INST_CMPL_ON_4)
		return run ? INSTRUCTIONS : NOTHING;
	if (chip->qemu)
		return NOTHING;
	if (code == RUN_CYC_ON_2 || code == ANY_THRD_RUN_CYC)
		return run ? CYCLES : NOTHING;
	return OTHER_EVENT;
}

static bool condition_enabled(const struct power8 *chip, unsigned pmc)
{
	return (chip->mmcr0 & (pmc == PMC1 ? MMCR0_PMC1CE : MMCR0_PMCJCE)) &&
	       !outside_the_pmu(chip, pmc);
}

static bool overflow_acts(const struct power8 *chip, unsigned pmc)
{
	if (!chip->qemu && pmc == PMC1 && (chip->mmcr0 & MMCR0_TRIGGER))
		return true;
	return condition_enabled(chip, pmc) && (chip->mmcr0 & (MMCR0_FCECE | MMCR0_PMAE));
}

static uint64_t until_negative(const struct power8 *chip, unsigned pmc)
{
	return NEGATIVE - MIN(chip->pmc[pmc], NEGATIVE);
}

uint64_t p4pmu_p8sim_headroom(const struct power8 *chip, unsigned pmc)
{
	return overflow_acts(chip, pmc) ? MAX(until_negative(chip, pmc), 1) : NEVER;
}

void p4pmu_p8sim_credit(struct power8 *chip)
{
	uint64_t width = chip->qemu ? UINT64_MAX : UINT32_MAX;

	for (unsigned left = chip->counting[CYCLES]; left; left &= left - 1) {
		uint64_t *counter = &chip->pmc[lowest_bit(left)];

		*counter = (*counter + chip->base.now_ns - chip->credited_ns) & width;
	}
	chip->credited_ns = chip->base.now_ns;
}

void p4pmu_p8sim_arm(struct power8 *chip, unsigned pmc)
{
	uint64_t wait = until_negative(chip, pmc);
	uint64_t due = wait < NEVER - chip->credited_ns ? chip->credited_ns + wait : NEVER;

	if (!(chip->counting[CYCLES] >> pmc & 1) ||
	    !(chip->qemu ? condition_enabled(chip, pmc) : overflow_acts(chip, pmc)))
		due = NEVER;
	else if (chip->qemu) /* its timer only ever moves earlier */
		due = MIN(due, chip->due_ns[pmc]);
	chip->due_ns[pmc] = due;
}

void p4pmu_p8sim_arm_all(struct power8 *chip)
{
	for (unsigned pmc = PMC1; pmc < PMCS; pmc++)
		p4pmu_p8sim_arm(chip, pmc);
}

static void sort_counters(struct power8 *chip)
{
	/* QEMU looks at the run latch only when it adds instructions. */
	bool run = chip->qemu || (chip->ctrl & CTRL_RUN);

	memset(chip->counting, 0, sizeof chip->counting);
	for (unsigned pmc = PMC1; pmc < PMCS; pmc++)
		chip->counting[p4pmu_p8sim_source(chip, pmc, chip->msr, run)] |= 1U << pmc;
	chip->base.counting = any_counts(chip);
	chip->translated_mmcr0 = chip->mmcr0;
}

/* The effect of an enabled counter-negative condition. */
static void signal_condition(struct power8 *chip)
{
	if (chip->mmcr0 & MMCR0_FCECE)
		chip->mmcr0 = (chip->mmcr0 | MMCR0_FC) & ~(chip->qemu ? MMCR0_FCECE : 0);
	if (chip->mmcr0 & MMCR0_PMAE) {
		chip->mmcr0 = (chip->mmcr0 | MMCR0_PMAO) & ~MMCR0_PMAE;
		chip->base.interrupts = !chip->qemu;
	}
}

static bool condition_holds(const struct power8 *chip)
{
	for (unsigned pmc = PMC1; pmc < PMCS; pmc++)
		if (chip->pmc[pmc] >= NEGATIVE && !(chip->counting[NOTHING] >> pmc & 1) &&
		    condition_enabled(chip, pmc))
			return true;
	return false;
}

void p4pmu_p8sim_refresh(struct power8 *chip)
{
	if (!chip->qemu && chip->pmc[PMC1] >= NEGATIVE)
		chip->mmcr0 &= ~MMCR0_TRIGGER;
	sort_counters(chip);
	if (chip->qemu)
		return;
	if (condition_holds(chip)) {
		signal_condition(chip);
		sort_counters(chip);
	}
	p4pmu_p8sim_arm_all(chip);
}

void p4pmu_p8sim_alert(struct power8 *chip)
{
	bool freezes = chip->mmcr0 & MMCR0_FCECE;

	p4pmu_p8sim_credit(chip);
	signal_condition(chip);
	if (chip->qemu && !freezes)
		return;
	p4pmu_p8sim_refresh(chip);
	p4pmu_p8sim_arm_all(chip);
}

bool p4pmu_p8sim_add(struct power8 *chip, unsigned pmc, uint64_t count)
{
	uint64_t *counter = &chip->pmc[pmc];

	if (chip->qemu) {
		*counter += count;
		if (*counter < NEGATIVE || !condition_enabled(chip, pmc))
			return false;
		*counter = NEGATIVE;
		return true;
	}
	/* Judged by the distance, since a long block may carry the counter right round. */
	bool overflows = count >= until_negative(chip, pmc) && overflow_acts(chip, pmc);

	*counter = (uint32_t)(*counter + count);
	if (overflows && !condition_enabled(chip, pmc)) {
		p4pmu_p8sim_credit(chip);
		chip->mmcr0 &= ~MMCR0_TRIGGER;
		p4pmu_p8sim_refresh(chip);
		return false;
	}
	return overflows;
}

static unsigned first_due(const struct power8 *chip)
{
	unsigned first = PMC1;

	for (unsigned pmc = PMC2; pmc < PMCS; pmc++)
		if (chip->due_ns[pmc] < chip->due_ns[first])
			first = pmc;
	return first;
}

/* Act on each cycle overflow before the time `end`, at its own time. */
static void expire_before(struct power8 *chip, uint64_t end)
{
	for (unsigned pmc; chip->due_ns[pmc = first_due(chip)] < end;) {
		chip->base.now_ns = MAX(chip->base.now_ns, chip->due_ns[pmc]);
		chip->due_ns[pmc] = NEVER;
		if (chip->qemu) {
			p4pmu_p8sim_alert(chip);
		} else {
			p4pmu_p8sim_credit(chip);
			p4pmu_p8sim_refresh(chip);
		}
	}
}

static void expire_now(struct power8 *chip)
{
	expire_before(chip, chip->base.now_ns + (chip->base.now_ns < NEVER));
}

static void move_clock(struct power8 *chip, uint64_t now_ns)
{
	expire_before(chip, now_ns);
	chip->base.now_ns = MAX(chip->base.now_ns, now_ns);
}

void p4pmu_p8sim_reach(struct power8 *chip, uint64_t now_ns)
{
	move_clock(chip, now_ns);
	if (!chip->qemu) /* QEMU's timers wait for the end of the block */
		expire_now(chip);
}

void p4pmu_p8sim_begin_block(struct power8 *chip)
{
	if (!chip->qemu || chip->block != BLOCK_FRESH || !chip->counting[INSTRUCTIONS])
		return;
	if (chip->counting[INSTRUCTIONS] != BIT(PMC5))
		chip->block = BLOCK_GENERAL;
	else
		chip->block =
			chip->translated_mmcr0 & MMCR0_PMCJCE ? BLOCK_PMC5_ALERTS : BLOCK_PMC5;
}

static void add_to_each(struct power8 *chip, unsigned counters, uint64_t count)
{
	bool overflow = false;

	for (; counters; counters &= counters - 1)
		overflow |= p4pmu_p8sim_add(chip, lowest_bit(counters), count);
	if (overflow)
		p4pmu_p8sim_alert(chip);
}

static unsigned instruction_takers(const struct power8 *chip)
{
	bool waits = chip->qemu && (uint8_t)chip->mmcr1 != INST_CMPL && !(chip->ctrl & CTRL_RUN);

	return chip->counting[INSTRUCTIONS] & ~(waits ? 1U << PMC4 : 0);
}

static void add_instructions(struct power8 *chip, uint64_t count)
{
	p4pmu_p8sim_begin_block(chip);
	if (chip->block <= BLOCK_GENERAL) {
		add_to_each(chip, instruction_takers(chip), count);
		return;
	}
	/* QEMU's short cut, which compares with a sign. */
	chip->pmc[PMC5] += count;
	if (chip->block == BLOCK_PMC5_ALERTS && chip->pmc[PMC5] >= NEGATIVE &&
	    chip->pmc[PMC5] <= INT64_MAX) {
		chip->pmc[PMC5] = NEGATIVE;
		p4pmu_p8sim_alert(chip);
	}
}

void p4pmu_power8_sim_advance(struct p4pmu_sim *sim, uint64_t now_ns, uint64_t instructions)
{
	struct power8 *chip = chip_of(sim);

	if (!is_power8(sim))
		return;
	move_clock(chip, now_ns);
	if (instructions)
		add_instructions(chip, instructions);
	chip->block = BLOCK_FRESH;
	expire_now(chip);
}

static unsigned event_takers(const struct power8 *chip, uint64_t code)
{
	uint32_t fields = code & CODE_PMC ? CODE_PMC | CODE_EVENT : CODE_EVENT;
	unsigned takers = 0;

	for (unsigned pmc = PMC1; pmc < PMC5; pmc++)
		if (!((p4pmu_p8sim_code(chip, pmc) ^ code) & fields))
			takers |= 1U << pmc;
	return takers & chip->counting[OTHER_EVENT];
}

void p4pmu_power8_sim_add_events(struct p4pmu_sim *sim, uint64_t code, uint64_t count)
{
	if (is_power8(sim))
		add_to_each(chip_of(sim), event_takers(chip_of(sim), code), count);
}

int p4pmu_power8_sim_counts_instructions(const struct p4pmu_sim *sim)
{
	return is_power8(sim) && ((const struct power8 *)sim)->counting[INSTRUCTIONS] != 0;
}

uint64_t p4pmu_power8_sim_ns_to_overflow(const struct p4pmu_sim *sim)
{
	const struct power8 *chip = (const struct power8 *)sim;
	uint64_t due = is_power8(sim) ? chip->due_ns[first_due(chip)] : NEVER;

	return due == NEVER ? NEVER : due - sim->now_ns;
}

uint64_t p4pmu_power8_sim_instructions_to_overflow(const struct p4pmu_sim *sim)
{
	const struct power8 *chip = (const struct power8 *)sim;
	uint64_t least = NEVER;

	if (!is_power8(sim))
		return NEVER;
	if (chip->qemu && chip->counting[INSTRUCTIONS] == BIT(PMC5) &&
	    (chip->translated_mmcr0 & MMCR0_PMCJCE) && (chip->mmcr0 & (MMCR0_FCECE | MMCR0_PMAE)))
		return MAX(until_negative(chip, PMC5), 1);
	for (unsigned left = instruction_takers(chip); left; left &= left - 1) {
		uint64_t headroom = p4pmu_p8sim_headroom(chip, lowest_bit(left));

		least = MIN(least, headroom);
	}
	return least;
}

/* The events that a block's other totals feed. */
static const struct {
	uint32_t code, total;
} block_events[] = {
	{ 0x10068, TOTAL_BRANCHES },	     /* PM_BRU_FIN */
	{ 0x40060, TOTAL_BRANCHES },	     /* PM_BR_CMPL */
	{ 0x400f6, TOTAL_BRANCH_MISSES },    /* PM_BR_MPRED_CMPL */
	{ 0x1002e, TOTAL_LOADS },	     /* PM_LD_CMPL */
	{ 0x20016, TOTAL_STORES },	     /* PM_ST_CMPL */
	{ 0x100ee, TOTAL_CACHE_REFERENCES }, /* PM_LD_REF_L1 */
	{ 0x3e054, TOTAL_CACHE_MISSES },     /* PM_LD_MISS_L1, on either of two counters */
	{ 0x400f0, TOTAL_CACHE_MISSES },
};

/* Every total is counted before an overflow at the block's end freezes anything. */
void p4pmu_p8sim_advance(struct p4pmu_sim *sim, const struct sim_block *block)
{
	struct power8 *chip = chip_of(sim);
	bool overflow = false;

	move_clock(chip, sim->now_ns + MIN(block->totals[TOTAL_CYCLES], NEVER - sim->now_ns));
	for (size_t i = 0; chip->counting[OTHER_EVENT] && i < ARRAY_SIZE(block_events); i++) {
		unsigned taker = event_takers(chip, block_events[i].code);
		uint64_t count = block->totals[block_events[i].total];

		overflow |= taker && count && p4pmu_p8sim_add(chip, lowest_bit(taker), count);
	}
	p4pmu_power8_sim_advance(sim, sim->now_ns, block->totals[TOTAL_INSTRUCTIONS]);
	if (overflow)
		p4pmu_p8sim_alert(chip);
}

void p4pmu_p8sim_limit(const struct p4pmu_sim *sim, struct sim_block *limits)
{
	const struct power8 *chip = (const struct power8 *)sim;
	uint64_t ns = p4pmu_power8_sim_ns_to_overflow(sim);

	limits->totals[TOTAL_CYCLES] = MAX(ns, 1);
	limits->totals[TOTAL_INSTRUCTIONS] = p4pmu_power8_sim_instructions_to_overflow(sim);
	for (size_t i = 0; i < ARRAY_SIZE(block_events); i++) {
		unsigned taker = event_takers(chip, block_events[i].code);
		uint64_t headroom = taker ? p4pmu_p8sim_headroom(chip, lowest_bit(taker)) : NEVER;
		uint64_t *limit = &limits->totals[block_events[i].total];

		*limit = MIN(*limit, headroom);
	}
}
