/* The registers: who may reach them, and what an access sets off. */
#include "sim/power8/chip.h"
#include "sim/state.h"

/* Privileged numbers. A register's problem-state number is USER_OFFSET lower. */
enum {
	SPR_CTRL = 152,
	SPR_PVR = 287,
	SPR_SIER = 784,
	SPR_MMCR2,
	SPR_MMCRA,
	SPR_PMC1,
	SPR_PMC5 = SPR_PMC1 + PMC5,
	SPR_PMC6,
	SPR_MMCR0 = 795,
	SPR_SIAR,
	SPR_SDAR,
	SPR_MMCR1,
	SPR_MMCRC = 851, /* the hypervisor's, with no other number */
	USER_OFFSET = 16,
};

#define PVR_POWER8_2_0 0x4d0200
#define MMCR0_USER_BITS (MMCR0_FC | MMCR0_PMAE | MMCR0_PMAO)
#define MMCR2_USER_BITS UINT64_C(0x4020100804020000)

struct access {
	uint64_t *storage;
	uint64_t mask; /* the bits that it sees */
	uint32_t spr;  /* the privileged number */
	bool by_user_number, problem_state, guest, write;
};

static bool is_pmc(uint32_t spr)
{
	return spr >= SPR_PMC1 && spr <= SPR_PMC6;
}

static uint64_t *find_storage(struct power8 *chip, uint32_t spr)
{
	switch (spr) {
	case SPR_CTRL:
		return &chip->ctrl;
	case SPR_SIER:
		return &chip->sier;
	case SPR_MMCR2:
		return &chip->mmcr2;
	case SPR_MMCRA:
		return &chip->mmcra;
	case SPR_MMCR0:
		return &chip->mmcr0;
	case SPR_SIAR:
		return &chip->siar;
	case SPR_SDAR:
		return &chip->sdar;
	case SPR_MMCR1:
		return &chip->mmcr1;
	default:
		return is_pmc(spr) ? &chip->pmc[spr - SPR_PMC1] : NULL;
	}
}

static int judge_problem_state(const struct power8 *chip, const struct access *access)
{
	uint64_t pmcc = field_get(chip->mmcr0, MMCR0_PMCC);
	uint32_t spr = access->spr;
	/* The ISA's "group A" are the registers that problem state may be allowed to write. */
	bool group_a = is_pmc(spr) || spr == SPR_MMCR0 || spr == SPR_MMCR2 ||
		       (spr == SPR_MMCRA && !chip->qemu);

	if (!access->by_user_number || (access->write && !group_a))
		return P4PMU_POWER8_PRIVILEGED;
	if (spr == SPR_CTRL || (chip->qemu && !group_a))
		return P4PMU_POWER8_NO_FAULT;
	if (pmcc == PMCC_NOTHING ||
	    (pmcc == PMCC_WRITE_WITHOUT_56 && (spr == SPR_PMC5 || spr == SPR_PMC6)))
		return P4PMU_POWER8_FACILITY;
	return access->write && pmcc == PMCC_READ ? P4PMU_POWER8_ASSISTANCE : P4PMU_POWER8_NO_FAULT;
}

/* Find where an access goes and which bits it sees, or give its fault. */
static int resolve(struct power8 *chip, struct access *access)
{
	access->mask = UINT64_MAX;
	if (access->spr == SPR_MMCRC && !chip->qemu) {
		access->storage = &chip->mmcrc;
		return access->guest || access->problem_state ? P4PMU_POWER8_PRIVILEGED : 0;
	}
	access->by_user_number = access->spr < SPR_SIER && access->spr != SPR_CTRL;
	access->spr += access->by_user_number ? USER_OFFSET : 0;
	access->storage = find_storage(chip, access->spr);
	if (!access->storage)
		return P4PMU_POWER8_NOT_MINE;
	/* CTRL is written by one number and read by the other. */
	if (access->spr == SPR_CTRL && access->write == access->by_user_number)
		return P4PMU_POWER8_PRIVILEGED;
	if (chip->qemu && access->spr == SPR_SIER && access->by_user_number)
		access->storage = &chip->user_sier;
	if (!chip->qemu && is_pmc(access->spr))
		access->mask = UINT32_MAX;
	if (!access->problem_state)
		return P4PMU_POWER8_NO_FAULT;
	if (access->spr == SPR_MMCR0 || access->spr == SPR_MMCR2)
		access->mask = access->spr == SPR_MMCR0 ? MMCR0_USER_BITS : MMCR2_USER_BITS;
	return judge_problem_state(chip, access);
}

/* False where QEMU only loads or stores the register, and its PMU does not notice. */
static bool noticed(const struct power8 *chip, const struct access *access)
{
	if (!chip->qemu)
		return true;
	if (access->by_user_number && !access->problem_state)
		return false;
	return is_pmc(access->spr) ||
	       (access->write && (access->spr == SPR_MMCR0 || access->spr == SPR_MMCR1));
}

static void after_write(struct power8 *chip, uint32_t spr)
{
	if (!chip->qemu) {
		if (spr == SPR_MMCR0)
			chip->base.interrupts = (chip->mmcr0 & MMCR0_PMAO) != 0;
		p4pmu_p8sim_refresh(chip);
	} else if (is_pmc(spr)) {
		p4pmu_p8sim_arm(chip, spr - SPR_PMC1);
	} else {
		p4pmu_p8sim_refresh(chip);
		if (spr == SPR_MMCR0)
			p4pmu_p8sim_arm_all(chip);
	}
}

static int perform(struct power8 *chip, struct access access, uint64_t *value)
{
	if (access.spr == SPR_PVR) {
		if (access.write || access.problem_state)
			return P4PMU_POWER8_PRIVILEGED;
		*value = PVR_POWER8_2_0;
		return P4PMU_POWER8_NO_FAULT;
	}
	int fault = resolve(chip, &access);

	if (fault)
		return fault;
	if (noticed(chip, &access))
		p4pmu_p8sim_credit(chip);
	if (!access.write) {
		*value = *access.storage & access.mask;
		return P4PMU_POWER8_NO_FAULT;
	}
	*access.storage = (*access.storage & ~access.mask) | (*value & access.mask);
	if (noticed(chip, &access))
		after_write(chip, access.spr);
	return P4PMU_POWER8_NO_FAULT;
}

static struct access in_current_state(const struct power8 *chip, uint32_t spr, bool write)
{
	return (struct access){ .spr = spr,
				.problem_state = chip->msr & MSR_PR,
				.guest = !(chip->msr & MSR_HV),
				.write = write };
}

int p4pmu_power8_sim_mfspr(struct p4pmu_sim *sim, uint64_t now_ns, uint32_t spr, uint64_t *value)
{
	struct power8 *chip = chip_of(sim);

	if (!is_power8(sim) || !value)
		return P4PMU_E_ARGUMENT;
	p4pmu_p8sim_reach(chip, now_ns);
	return perform(chip, in_current_state(chip, spr, false), value);
}

int p4pmu_power8_sim_mtspr(struct p4pmu_sim *sim, uint64_t now_ns, uint32_t spr, uint64_t value)
{
	struct power8 *chip = chip_of(sim);

	if (!is_power8(sim))
		return P4PMU_E_ARGUMENT;
	p4pmu_p8sim_reach(chip, now_ns);
	p4pmu_p8sim_begin_block(chip);
	return perform(chip, in_current_state(chip, spr, true), &value);
}

void p4pmu_power8_sim_set_msr(struct p4pmu_sim *sim, uint64_t now_ns, uint64_t msr)
{
	struct power8 *chip = chip_of(sim);

	if (!is_power8(sim))
		return;
	p4pmu_p8sim_reach(chip, now_ns);
	chip->msr = msr;
	chip->translated_mmcr0 = chip->mmcr0;
	if (!chip->qemu) {
		p4pmu_p8sim_credit(chip);
		p4pmu_p8sim_refresh(chip);
	}
}

static bool port_read(struct p4pmu_sim *sim, unsigned thread, uint32_t spr, uint64_t *value)
{
	(void)thread;
	return !perform(chip_of(sim), (struct access){ .spr = spr }, value);
}

static bool port_write(struct p4pmu_sim *sim, unsigned thread, uint32_t spr, uint64_t value)
{
	(void)thread;
	return !perform(chip_of(sim), (struct access){ .spr = spr, .write = true }, &value);
}

static bool owns_register(struct p4pmu_sim *sim, uint32_t spr)
{
	return spr == SPR_PVR ||
	       resolve(chip_of(sim), &(struct access){ .spr = spr }) != P4PMU_POWER8_NOT_MINE;
}

static void power_on(struct p4pmu_sim *sim)
{
	struct power8 *chip = chip_of(sim);

	chip->mmcr0 = MMCR0_FC;
	chip->credited_ns = sim->now_ns;
	for (unsigned pmc = PMC1; pmc < PMCS; pmc++)
		chip->due_ns[pmc] = NEVER;
}

/* Who counts what is saved too, because in QEMU it can lag behind the registers. */
static void transfer(struct p4pmu_sim *sim, struct sim_state *state)
{
	struct power8 *chip = chip_of(sim);
	uint64_t *const words[] = { &chip->mmcr0,	&chip->mmcr1,
				    &chip->mmcr2,	&chip->mmcra,
				    &chip->mmcrc,	&chip->sier,
				    &chip->siar,	&chip->sdar,
				    &chip->ctrl,	&chip->msr,
				    &chip->credited_ns, &chip->played,
				    &chip->user_sier,	&chip->translated_mmcr0 };

	p4pmu_state_begin(state, sim, STATE_POWER8);
	p4pmu_state_option(state, "flags", chip->qemu ? P4PMU_POWER8_SIM_QEMU_7_2 : 0);
	for (unsigned pmc = PMC1; pmc < PMCS; pmc++) {
		p4pmu_state_word(state, &chip->pmc[pmc], chip->qemu ? UINT64_MAX : UINT32_MAX);
		p4pmu_state_word(state, &chip->due_ns[pmc], UINT64_MAX);
	}
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		p4pmu_state_word(state, words[i], UINT64_MAX);
	for (unsigned source = NOTHING; source < SOURCES; source++)
		STATE_NUMBER(state, chip->counting[source], BIT(PMCS) - 1);
	STATE_NUMBER(state, chip->block, chip->qemu ? BLOCK_PMC5_ALERTS : BLOCK_FRESH);
	if (state->step == STATE_LOAD)
		sim->counting = any_counts(chip);
}

int p4pmu_power8_sim_init(struct p4pmu_sim **sim, void *memory, size_t size,
			  const struct p4pmu_power8_sim_options *options, struct p4pmu_error *why)
{
	static const struct sim_ops ops = {
		.read = port_read,
		.write = port_write,
		.play = p4pmu_p8sim_play,
		.owns = owns_register,
		.power_on = power_on,
		.state_offset = offsetof(struct power8, pmc),
		.transfer = transfer,
		.advance = p4pmu_p8sim_advance,
		.limit = p4pmu_p8sim_limit,
	};
	struct p4pmu_power8_sim_options ours;
	int status = p4pmu_copy_in(&ours, sizeof ours, options, "p4pmu_power8_sim_options", why);

	if (status)
		return status;
	if (ours.flags & ~(uint32_t)P4PMU_POWER8_SIM_QEMU_7_2)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "unknown simulator flags in %#x; use those of p4pmu_power8_sim_flag",
			    (unsigned)ours.flags);
	status = p4pmu_sim_create(sim, memory, size, &ops, 1, why);
	if (status)
		return status;
	chip_of(*sim)->qemu = ours.flags & P4PMU_POWER8_SIM_QEMU_7_2;
	power_on(*sim);
	return 0;
}
