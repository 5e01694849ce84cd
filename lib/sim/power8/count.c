/* Who counts what, and what an overflow does. */
#include "sim/power8/model.h"

/* The freeze bits within a counter's nine bits of MMCR2. */
enum { FREEZE_PRIVILEGED = 0x100, FREEZE_PROBLEM = 0x80, FREEZE_WAIT = 8, FREEZE_HYPERVISOR = 4 };

/* Fields of a raw event code. */
enum { CODE_SELECTOR = 0xff, CODE_EVENT = 0xf8ff, CODE_PMC = 0xf0000 };

uint32_t p4pmu_power8_model_code(const struct model *model, unsigned pmc)
{
	if (pmc >= PMC5)
		return pmc == PMC5 ? 0x500fa : 0x600f4;
	uint32_t code = (pmc + 1) << 16 | (uint8_t)(model->mmcr1 >> (24 - 8 * pmc));

	if (model->qemu)
		return code;
	return code | (uint32_t)(model->mmcr1 >> (35 - pmc) & 1) << 11 |
	       (uint32_t)(model->mmcr1 >> (60 - 4 * pmc) & 15) << 12;
}

static bool outside_the_pmu(const struct model *model, unsigned pmc)
{
	return !model->qemu && pmc >= PMC5 &&
	       field_get(model->mmcr0, MMCR0_PMCC) == PMCC_WRITE_WITHOUT_56;
}

static bool frozen(const struct model *model, unsigned pmc, uint64_t msr, bool run)
{
	uint64_t in_mmcr0 = MMCR0_FC | (pmc < PMC5 ? MMCR0_FC14 : MMCR0_FC56);
	uint64_t in_mmcr2;

	if (model->qemu)
		return model->mmcr0 & in_mmcr0;
	if (outside_the_pmu(model, pmc))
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
	return (model->mmcr0 & in_mmcr0) || (model->mmcr2 >> (55 - 9 * pmc) & in_mmcr2);
}

enum source p4pmu_power8_model_source(const struct model *model, unsigned pmc, uint64_t msr,
				      bool run)
{
	uint32_t code = p4pmu_power8_model_code(model, pmc);

	if (!(code & CODE_SELECTOR) || frozen(model, pmc, msr, run))
		return NOTHING;
	if (pmc >= PMC5) {
		bool ungated = model->qemu ||
			       ((model->mmcr0 & MMCR0_C56RUN) && !outside_the_pmu(model, pmc));

		return !run && !ungated ? NOTHING : pmc == PMC5 ? INSTRUCTIONS : CYCLES;
	}
	if ((code & CODE_EVENT) == 0x1e || code == 0x100f0)
		return CYCLES;
	if ((code & CODE_EVENT) == 0x02 || code == 0x100fe)
		return INSTRUCTIONS;
	if (code == 0x400fa)
		return run ? INSTRUCTIONS : NOTHING;
	if (model->qemu)
		return NOTHING;
	if (code == 0x200f4 || code == 0x100fa)
		return run ? CYCLES : NOTHING;
	return OTHER_EVENT;
}

static bool condition_enabled(const struct model *model, unsigned pmc)
{
	return (model->mmcr0 & (pmc == PMC1 ? MMCR0_PMC1CE : MMCR0_PMCJCE)) &&
	       !outside_the_pmu(model, pmc);
}

static bool overflow_acts(const struct model *model, unsigned pmc)
{
	if (!model->qemu && pmc == PMC1 && (model->mmcr0 & MMCR0_TRIGGER))
		return true;
	return condition_enabled(model, pmc) && (model->mmcr0 & (MMCR0_FCECE | MMCR0_PMAE));
}

static uint64_t until_negative(const struct model *model, unsigned pmc)
{
	return NEGATIVE - MIN(model->pmc[pmc], NEGATIVE);
}

uint64_t p4pmu_power8_model_headroom(const struct model *model, unsigned pmc)
{
	return overflow_acts(model, pmc) ? MAX(until_negative(model, pmc), 1) : NEVER;
}

void p4pmu_power8_model_credit(struct model *model)
{
	uint64_t width = model->qemu ? UINT64_MAX : UINT32_MAX;

	for (unsigned left = model->cycle_counters; left; left &= left - 1) {
		uint64_t *counter = &model->pmc[lowest_bit(left)];

		*counter = (*counter + model->base.now_ns - model->credited_ns) & width;
	}
	model->credited_ns = model->base.now_ns;
}

void p4pmu_power8_model_arm(struct model *model, unsigned pmc)
{
	uint64_t wait = until_negative(model, pmc);
	uint64_t due = wait < NEVER - model->credited_ns ? model->credited_ns + wait : NEVER;

	if (!(model->cycle_counters >> pmc & 1) ||
	    !(model->qemu ? condition_enabled(model, pmc) : overflow_acts(model, pmc)))
		due = NEVER;
	else if (model->qemu) /* its timer only ever moves earlier */
		due = MIN(due, model->due_ns[pmc]);
	model->due_ns[pmc] = due;
}

static void sort_counters(struct model *model)
{
	/* QEMU looks at the run latch only when it adds instructions. */
	bool run = model->qemu || (model->ctrl & CTRL_RUN);
	unsigned sets[OTHER_EVENT + 1] = { 0 };

	for (unsigned pmc = PMC1; pmc < PMCS; pmc++)
		sets[p4pmu_power8_model_source(model, pmc, model->msr, run)] |= 1U << pmc;
	model->cycle_counters = sets[CYCLES];
	model->instruction_counters = sets[INSTRUCTIONS];
	model->other_counters = sets[OTHER_EVENT];
	model->translated_mmcr0 = model->mmcr0;
}

/* The effect of an enabled counter-negative condition. */
static void signal_condition(struct model *model)
{
	if (model->mmcr0 & MMCR0_FCECE)
		model->mmcr0 = (model->mmcr0 | MMCR0_FC) & ~(model->qemu ? MMCR0_FCECE : 0);
	if (model->mmcr0 & MMCR0_PMAE) {
		model->mmcr0 = (model->mmcr0 | MMCR0_PMAO) & ~MMCR0_PMAE;
		model->base.interrupts = !model->qemu;
	}
}

static bool condition_holds(const struct model *model)
{
	unsigned counting =
		model->cycle_counters | model->instruction_counters | model->other_counters;

	for (; counting; counting &= counting - 1)
		if (model->pmc[lowest_bit(counting)] >= NEGATIVE &&
		    condition_enabled(model, lowest_bit(counting)))
			return true;
	return false;
}

void p4pmu_power8_model_refresh(struct model *model)
{
	if (!model->qemu && model->pmc[PMC1] >= NEGATIVE)
		model->mmcr0 &= ~MMCR0_TRIGGER;
	sort_counters(model);
	if (model->qemu)
		return;
	if (condition_holds(model)) {
		signal_condition(model);
		sort_counters(model);
	}
	for (unsigned pmc = PMC1; pmc < PMCS; pmc++)
		p4pmu_power8_model_arm(model, pmc);
}

void p4pmu_power8_model_alert(struct model *model)
{
	bool freezes = model->mmcr0 & MMCR0_FCECE;

	p4pmu_power8_model_credit(model);
	signal_condition(model);
	if (model->qemu && !freezes)
		return;
	p4pmu_power8_model_refresh(model);
	for (unsigned pmc = PMC1; pmc < PMCS; pmc++)
		p4pmu_power8_model_arm(model, pmc);
}

bool p4pmu_power8_model_add(struct model *model, unsigned pmc, uint64_t count)
{
	uint64_t *counter = &model->pmc[pmc];

	if (model->qemu) {
		*counter += count;
		if (*counter < NEGATIVE || !condition_enabled(model, pmc))
			return false;
		*counter = NEGATIVE;
		return true;
	}
	/* Judged by the distance, since a long block may carry the counter right round. */
	bool overflows = count >= until_negative(model, pmc) && overflow_acts(model, pmc);

	*counter = (uint32_t)(*counter + count);
	if (overflows && !condition_enabled(model, pmc)) {
		p4pmu_power8_model_credit(model);
		model->mmcr0 &= ~MMCR0_TRIGGER;
		p4pmu_power8_model_refresh(model);
		return false;
	}
	return overflows;
}

static unsigned first_due(const struct model *model)
{
	unsigned first = PMC1;

	for (unsigned pmc = PMC2; pmc < PMCS; pmc++)
		if (model->due_ns[pmc] < model->due_ns[first])
			first = pmc;
	return first;
}

/* Act on each cycle overflow before the time `end`, at its own time. */
static void expire_before(struct model *model, uint64_t end)
{
	for (unsigned pmc; model->due_ns[pmc = first_due(model)] < end;) {
		model->base.now_ns = MAX(model->base.now_ns, model->due_ns[pmc]);
		model->due_ns[pmc] = NEVER;
		if (model->qemu) {
			p4pmu_power8_model_alert(model);
		} else {
			p4pmu_power8_model_credit(model);
			p4pmu_power8_model_refresh(model);
		}
	}
}

static void expire_now(struct model *model)
{
	expire_before(model, model->base.now_ns + (model->base.now_ns < NEVER));
}

static void move_clock(struct model *model, uint64_t now_ns)
{
	expire_before(model, now_ns);
	model->base.now_ns = MAX(model->base.now_ns, now_ns);
}

void p4pmu_power8_model_reach(struct model *model, uint64_t now_ns)
{
	move_clock(model, now_ns);
	if (!model->qemu) /* QEMU's timers wait for the end of the block */
		expire_now(model);
}

void p4pmu_power8_model_begin_block(struct model *model)
{
	if (!model->qemu || model->block != BLOCK_FRESH || !model->instruction_counters)
		return;
	if (model->instruction_counters != BIT(PMC5))
		model->block = BLOCK_GENERAL;
	else
		model->block =
			model->translated_mmcr0 & MMCR0_PMCJCE ? BLOCK_PMC5_ALERTS : BLOCK_PMC5;
}

static void add_to_each(struct model *model, unsigned counters, uint64_t count)
{
	bool overflow = false;

	for (; counters; counters &= counters - 1)
		overflow |= p4pmu_power8_model_add(model, lowest_bit(counters), count);
	if (overflow)
		p4pmu_power8_model_alert(model);
}

static unsigned instruction_takers(const struct model *model)
{
	bool waits = model->qemu && (uint8_t)model->mmcr1 != 0x02 && !(model->ctrl & CTRL_RUN);

	return model->instruction_counters & ~(waits ? 1U << PMC4 : 0);
}

static void add_instructions(struct model *model, uint64_t count)
{
	p4pmu_power8_model_begin_block(model);
	if (model->block <= BLOCK_GENERAL) {
		add_to_each(model, instruction_takers(model), count);
		return;
	}
	/* QEMU's short cut, which compares with a sign. */
	model->pmc[PMC5] += count;
	if (model->block == BLOCK_PMC5_ALERTS && model->pmc[PMC5] >= NEGATIVE &&
	    model->pmc[PMC5] <= INT64_MAX) {
		model->pmc[PMC5] = NEGATIVE;
		p4pmu_power8_model_alert(model);
	}
}

void p4pmu_power8_sim_advance(struct p4pmu_sim *sim, uint64_t now_ns, uint64_t instructions)
{
	struct model *model = model_of(sim);

	move_clock(model, now_ns);
	if (instructions)
		add_instructions(model, instructions);
	model->block = BLOCK_FRESH;
	expire_now(model);
}

void p4pmu_power8_sim_add_events(struct p4pmu_sim *sim, uint64_t code, uint64_t count)
{
	struct model *model = model_of(sim);
	uint32_t fields = code & CODE_PMC ? CODE_PMC | CODE_EVENT : CODE_EVENT;
	unsigned takers = 0;

	for (unsigned pmc = PMC1; pmc < PMC5; pmc++)
		if (!((p4pmu_power8_model_code(model, pmc) ^ code) & fields))
			takers |= 1U << pmc;
	add_to_each(model, takers & model->other_counters, count);
}

int p4pmu_power8_sim_counts_instructions(const struct p4pmu_sim *sim)
{
	return ((const struct model *)sim)->instruction_counters != 0;
}

uint64_t p4pmu_power8_sim_ns_to_overflow(const struct p4pmu_sim *sim)
{
	const struct model *model = (const struct model *)sim;
	uint64_t due = model->due_ns[first_due(model)];

	return due == NEVER ? NEVER : due - sim->now_ns;
}

uint64_t p4pmu_power8_sim_instructions_to_overflow(const struct p4pmu_sim *sim)
{
	const struct model *model = (const struct model *)sim;
	uint64_t least = NEVER;

	if (model->qemu && model->instruction_counters == BIT(PMC5) &&
	    (model->translated_mmcr0 & MMCR0_PMCJCE) && (model->mmcr0 & (MMCR0_FCECE | MMCR0_PMAE)))
		return MAX(until_negative(model, PMC5), 1);
	for (unsigned left = instruction_takers(model); left; left &= left - 1) {
		uint64_t headroom = p4pmu_power8_model_headroom(model, lowest_bit(left));

		least = MIN(least, headroom);
	}
	return least;
}
