/* The two branch stacks: Knights Landing's ring, and the architectural LBR. */
#include "sim/intel/chip.h"
#include "sim/state.h"

#define CTL_ENABLE BIT(0)
#define CTL_KERNEL BIT(1)
#define CTL_USER BIT(2)
#define CTL_CALL_STACK BIT(3)

#define SUPPRESS_KERNEL BIT(0)
#define SUPPRESS_USER BIT(1)

#define INFO_CYCLES BITS(15, 0)
#define INFO_TYPE BITS(59, 56)
#define INFO_TIMED BIT(60)
#define MISPREDICTED BIT(63)

static const struct kind {
	uint8_t suppress_bit, select_bit, type;
} kinds[] = {
	[P4PMU_INTEL_SIM_CONDITIONAL] = { 2, 16, 0 },
	[P4PMU_INTEL_SIM_INDIRECT_JUMP] = { 6, 18, 1 },
	[P4PMU_INTEL_SIM_JUMP] = { 7, 17, 2 },
	[P4PMU_INTEL_SIM_INDIRECT_CALL] = { 4, 20, 3 },
	[P4PMU_INTEL_SIM_CALL] = { 3, 19, 4 },
	[P4PMU_INTEL_SIM_RETURN] = { 5, 21, 5 },
	[P4PMU_INTEL_SIM_FAR] = { 8, 22, 8 },
};

bool p4pmu_intelsim_recording(const struct intel *chip)
{
	if (has(chip, HAS_RING_LBR))
		return chip->debugctl & DEBUGCTL_LBR;
	return chip->lbr.control & CTL_ENABLE && !(chip->status & STATUS_LBR_FROZEN);
}

static void record(struct intel *chip, uint64_t from, uint64_t to, unsigned kind, uint64_t info)
{
	struct lbr *lbr = &chip->lbr;
	size_t last = (size_t)lbr->depth - 1;

	if (kind == P4PMU_INTEL_SIM_RETURN && lbr->control & CTL_CALL_STACK) {
		memmove(lbr->entries, lbr->entries + 1, last * sizeof *lbr->entries);
		lbr->entries[last] = (struct lbr_entry){ 0 };
		return;
	}
	if (lbr->timed)
		info |= INFO_TIMED | MIN(chip->base.now_ns - lbr->since_ns, INFO_CYCLES);
	for (unsigned n = 0; n < LOGGING_COUNTERS; n++) {
		info |= (uint64_t)lbr->logged[n] << (32 + 2 * n);
		lbr->logged[n] = 0;
	}
	memmove(lbr->entries + 1, lbr->entries, last * sizeof *lbr->entries);
	lbr->entries[0] =
		(struct lbr_entry){ from, to, field_set(info, INFO_TYPE, kinds[kind].type) };
	lbr->since_ns = chip->base.now_ns;
	lbr->timed = true;
}

int p4pmu_intel_sim_branch(struct p4pmu_sim *sim, uint64_t from, uint64_t to, unsigned kind,
			   unsigned state)
{
	struct intel *chip = p4pmu_intelsim_of(sim);
	bool kernel = state & P4PMU_INTEL_SIM_KERNEL;
	uint64_t wrong = state & P4PMU_INTEL_SIM_MISPREDICTED ? MISPREDICTED : 0;

	if (!chip || kind >= ARRAY_SIZE(kinds) || state >= 2 * P4PMU_INTEL_SIM_MISPREDICTED)
		return P4PMU_E_ARGUMENT;
	if (!p4pmu_intelsim_recording(chip))
		return 0;

	struct lbr *lbr = &chip->lbr;
	if (has(chip, HAS_ARCH_LBR)) {
		if (lbr->control & (kernel ? CTL_KERNEL : CTL_USER) &&
		    lbr->control & BIT(kinds[kind].select_bit))
			record(chip, from, to, kind, wrong);
	} else if (!(lbr->control & ((kernel ? SUPPRESS_KERNEL : SUPPRESS_USER) |
				     BIT(kinds[kind].suppress_bit)))) {
		lbr->top = (lbr->top + 1) % KNIGHTS_DEPTH;
		lbr->entries[lbr->top].from = (from & ~MISPREDICTED) | wrong;
		lbr->entries[lbr->top].to = to;
	}
	return 0;
}

void p4pmu_intelsim_transfer_lbr(struct intel *chip, struct sim_state *state)
{
	struct lbr *lbr = &chip->lbr;
	uint64_t depth = p4pmu_state_word(state, &lbr->depth, BITS(5, 3));

	p4pmu_state_require(
		state, depth && depth <= (has(chip, HAS_RING_LBR) ? KNIGHTS_DEPTH : MOST_DEPTH));
	p4pmu_state_word(state, &lbr->top, KNIGHTS_DEPTH - 1);
	for (unsigned i = 0; i < MOST_DEPTH; i++) {
		p4pmu_state_word(state, &lbr->entries[i].from, UINT64_MAX);
		p4pmu_state_word(state, &lbr->entries[i].to, UINT64_MAX);
		p4pmu_state_word(state, &lbr->entries[i].info, UINT64_MAX);
	}
	p4pmu_state_word(state, &lbr->since_ns, UINT64_MAX);
	p4pmu_state_flag(state, &lbr->timed);
	for (unsigned n = 0; n < LOGGING_COUNTERS; n++)
		STATE_NUMBER(state, lbr->logged[n], MOST_LOGGED);
}
