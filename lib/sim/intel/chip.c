/* Making a simulator, and handing each access to its vendor's registers. */
#include "sim/intel/chip.h"
#include "sim/period.h"
#include "sim/state.h"

_Static_assert(sizeof(struct intel) <= SIM_SIZE, "fits the memory that callers give");

enum { ARROW_LAKE_H = 0xc5 }; /* it reports version 5, unlike its cores elsewhere */

static bool read_register(struct p4pmu_sim *sim, unsigned thread, uint32_t address, uint64_t *value)
{
	struct intel *chip = (struct intel *)sim;

	(void)thread;
	return chip->core.kind & AMD ? p4pmu_intelsim_amd_read(chip, address, value)
				     : p4pmu_intelsim_read(chip, address, value);
}

/* A metric counts only while the slots counter does. */
static bool is_counting(const struct intel *chip)
{
	for (unsigned n = 0; chip->global_control && n < FIRST_METRIC; n++)
		if (p4pmu_intelsim_select(chip, n) & (SELECT_USER | SELECT_KERNEL))
			return true;
	return false;
}

static bool write_register(struct p4pmu_sim *sim, unsigned thread, uint32_t address, uint64_t value)
{
	struct intel *chip = (struct intel *)sim;
	bool done = chip->core.kind & AMD ? p4pmu_intelsim_amd_write(chip, address, value)
					  : p4pmu_intelsim_write(chip, address, value);

	(void)thread;
	sim->counting = is_counting(chip);
	return done;
}

static bool owns_register(struct p4pmu_sim *sim, uint32_t address)
{
	struct intel *chip = (struct intel *)sim;
	uint64_t value;

	return chip->core.kind & AMD ? p4pmu_intelsim_amd_read(chip, address, &value)
				     : p4pmu_intelsim_owns(chip, address);
}

static bool read_counter(struct p4pmu_sim *sim, uint32_t ecx, uint64_t *value)
{
	struct intel *chip = (struct intel *)sim;

	return chip->core.kind & AMD ? p4pmu_intelsim_amd_rdpmc(chip, ecx, value)
				     : p4pmu_intelsim_rdpmc(chip, ecx, value);
}

static void power_on(struct p4pmu_sim *sim)
{
	struct intel *chip = (struct intel *)sim;

	chip->lbr.depth = has(chip, HAS_RING_LBR) ? KNIGHTS_DEPTH : MOST_DEPTH;
	chip->misc_enable = MISC_FEATURES | MISC_FAST_STRINGS;
	/* Without a global control, nothing holds the counters back. */
	if (chip->core.kind & AMD && !has(chip, HAS_PERFMON_V2))
		chip->global_control = BIT(chip->general) - 1;
}

static void transfer(struct p4pmu_sim *sim, struct sim_state *state)
{
	struct intel *chip = (struct intel *)sim;

	p4pmu_state_begin(state, sim, STATE_EVENT_SELECT);
	p4pmu_state_option(state, "family", chip->options.family);
	p4pmu_state_option(state, "model", chip->options.model);
	p4pmu_state_option(state, "core_type", chip->options.core_type);
	p4pmu_state_option(state, "flags", chip->options.flags);
	for (unsigned n = 0; n < COUNTERS; n++)
		p4pmu_state_word(state, &chip->values[n], chip->width);
	for (unsigned n = 0; n < MOST_GENERAL; n++)
		p4pmu_state_flag(state, &chip->compared[n]);
	STATE_NUMBER(state, chip->position, PERIOD - 1);
	if (chip->core.kind & AMD)
		p4pmu_intelsim_amd_transfer(chip, state);
	else
		p4pmu_intelsim_transfer(chip, state);
	if (has(chip, HAS_RING_LBR) || has(chip, HAS_ARCH_LBR))
		p4pmu_intelsim_transfer_lbr(chip, state);
	if (state->step == STATE_LOAD)
		sim->counting = is_counting(chip);
}

static const struct sim_ops ops = {
	.read = read_register,
	.write = write_register,
	.play = p4pmu_intelsim_play,
	.owns = owns_register,
	.power_on = power_on,
	.state_offset = offsetof(struct intel, values),
	.transfer = transfer,
	.advance = p4pmu_intelsim_advance,
	.limit = p4pmu_intelsim_limit,
	.cpuid = p4pmu_intelsim_cpuid,
	.rdpmc = read_counter,
};

struct intel *p4pmu_intelsim_of(struct p4pmu_sim *sim)
{
	return sim && sim->ops == &ops ? (struct intel *)sim : NULL;
}

int p4pmu_intel_sim_init(struct p4pmu_sim **sim, void *memory, size_t size,
			 const struct p4pmu_intel_sim_options *options, struct p4pmu_error *why)
{
	struct p4pmu_intel_sim_options ours;
	int status = p4pmu_copy_in(&ours, sizeof ours, options, "p4pmu_intel_sim_options", why);

	if (status)
		return status;

	uint32_t family = ours.family ? ours.family : 6;
	const struct core *core = p4pmu_intelsim_core(family, ours.model, ours.core_type);
	if (!core)
		return FAIL(
			why, P4PMU_E_ARGUMENT,
			"there is no simulator of family 0x%x, model 0x%x, core type 0x%x; give "
			"the CPUID numbers of a supported core, such as model 0x57 or 0x8f",
			(unsigned)family, (unsigned)ours.model, (unsigned)ours.core_type);
	if (ours.flags >= 2 * P4PMU_INTEL_SIM_SMT)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the simulator's flags hold an unknown bit; use those of intel_sim.h");
	status = p4pmu_sim_create(sim, memory, size, &ops, 1, why);
	if (status)
		return status;

	struct intel *chip = memory;
	bool halved = ours.flags & P4PMU_INTEL_SIM_SMT && core->general_smt;
	chip->core = *core;
	if (ours.flags & P4PMU_INTEL_SIM_NARROW_WRITES)
		chip->core.features &= (uint16_t)~HAS_FULL_WIDTH;
	if (family == 6 && ours.model == ARROW_LAKE_H)
		chip->core.features &= (uint16_t)~HAS_BLOCKS;
	chip->options = ours;
	chip->options.family = family;
	chip->general = halved ? core->general_smt : core->general;
	chip->width = BIT(core->width) - 1;
	power_on(*sim);
	return 0;
}
