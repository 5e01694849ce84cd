/* Which registers a model has, which bits they take, and what an access sets off. */
#include "sim/netburst/chip.h"
#include "sim/period.h"
#include "sim/state.h"

_Static_assert(sizeof(struct netburst) <= SIM_SIZE, "fits the memory that callers give");

enum {
	MISC_ENABLE = 0x1a0,
	LAST_EXCEPTION_FROM = 0x1d7,
	LAST_EXCEPTION_TO = 0x1d8,
	DEBUGCTL = 0x1d9,
	LBR_TOP = 0x1da,
	LBR_PACKED = 0x1db,
	COUNTER0 = 0x300,
	CCCR0 = 0x360,
	TC_PRECISE_EVENT = 0x3f0,
	PEBS_ENABLE = 0x3f1,
	PEBS_MATRIX_VERT = 0x3f2,
	DS_AREA = 0x600,
	LBR_FROM = 0x680,
	LBR_TO = 0x6c0,
};

#define MISC_FAST_STRINGS BIT(0)
#define MISC_COUNTERS BIT(7)
#define MISC_NO_BTS BIT(11)
#define MISC_NO_PEBS BIT(12)
#define MISC_READ_ONLY (MISC_COUNTERS | MISC_NO_BTS | MISC_NO_PEBS)
#define DEBUGCTL_LBR BIT(0)

static bool packs_branches(const struct netburst *chip)
{
	return chip->options.model < 3;
}

static unsigned lbr_depth(const struct netburst *chip)
{
	return packs_branches(chip) ? 4 : LBR_PAIRS;
}

static bool has_escr(const struct netburst *chip, uint32_t address)
{
	unsigned unit = address & ~1U;

	return p4pmu_nbsim_readers(unit) && address != SSU + 1 &&
	       (unit != IQ || chip->options.model < 3);
}

static uint64_t cccr_bits(const struct netburst *chip, unsigned n)
{
	uint64_t bits = BITS(26, 12) | CCCR_CASCADE | CCCR_OVF;

	if (chip->base.threads > 1)
		bits |= CCCR_PMI_T1;
	if (chip->options.model >= 2 && (n == 12 || n >= 15))
		bits |= CCCR_EXTENDED_CASCADE;
	return bits;
}

static struct cell find(struct netburst *chip, unsigned index, uint32_t address)
{
	struct thread *thread = &chip->threads[index];
	bool siblings = chip->base.threads > 1;
	uint32_t from = packs_branches(chip) ? LBR_PACKED : LBR_FROM;

	if (address - COUNTER0 < COUNTERS)
		return CELL(chip->counters[address - COUNTER0].value, UINT64_MAX);
	if (address - CCCR0 < COUNTERS)
		return CELL(chip->counters[address - CCCR0].cccr, cccr_bits(chip, address - CCCR0));
	if (has_escr(chip, address))
		return CELL(chip->escrs[address - FIRST_ESCR],
			    BITS(30, 2) | (siblings ? ESCR_T1 : 0));
	if (address - from < lbr_depth(chip))
		return CELL(thread->lbr_from[address - from], UINT64_MAX);
	if (address - LBR_TO < LBR_PAIRS && !packs_branches(chip))
		return CELL(thread->lbr_to[address - LBR_TO], UINT64_MAX);
	switch (address) {
	case MISC_ENABLE:
		return CELL(thread->misc_enable, UINT64_MAX);
	case DEBUGCTL:
		return CELL(thread->debugctl, BITS(6, 0));
	case LBR_TOP:
		return CELL(thread->lbr_top, lbr_depth(chip) - 1);
	case DS_AREA:
		return CELL(thread->ds_area, UINT64_MAX);
	case TC_PRECISE_EVENT:
		return CELL(chip->precise_event, UINT32_MAX);
	case PEBS_ENABLE:
		return CELL(chip->pebs_enable, BITS(25, 0) | (siblings ? PEBS_T1 : 0));
	case PEBS_MATRIX_VERT:
		return CELL(chip->matrix_vert, UINT32_MAX);
	default:
		return ABSENT;
	}
}

/* The two PEBS switches mean "this thread" and "its sibling". */
static uint64_t as_seen_by(unsigned thread, uint32_t address, uint64_t value)
{
	bool differ = !(value & PEBS_T0) != !(value & PEBS_T1);

	return address == PEBS_ENABLE && thread && differ ? value ^ (PEBS_T0 | PEBS_T1) : value;
}

static bool read_register(struct p4pmu_sim *sim, unsigned thread, uint32_t address, uint64_t *value)
{
	struct netburst *chip = (struct netburst *)sim;
	struct cell cell = find(chip, thread, address);

	if (!cell.value && address != LAST_EXCEPTION_FROM && address != LAST_EXCEPTION_TO)
		return false;
	*value = cell.value ? as_seen_by(thread, address, *cell.value) : 0;
	chip->just_written = 0;
	return true;
}

static void write_counter(struct netburst *chip, unsigned n, uint64_t value)
{
	struct counter *counter = &chip->counters[n];
	bool live = (escr_at(chip, p4pmu_nbsim_source(chip, n)) & ESCR_SELECT) ||
		    (counter->cccr & CCCR_COMPARE);

	if (live && chip->just_written != COUNTER0 + n &&
	    has_erratum(chip, P4PMU_NETBURST_SIM_LIVE_WRITE))
		value += BIT(32);
	counter->value = value & COUNTER_BITS;
	counter->wrapped = counter->carried = false;
}

static void write_cccr(struct netburst *chip, unsigned n, uint64_t value)
{
	struct counter *counter = &chip->counters[n];
	uint32_t before = p4pmu_nbsim_running(chip);

	if (counter->cccr & ~value & CCCR_OVF)
		counter->wrapped = false;
	counter->cccr = value;

	uint32_t after = p4pmu_nbsim_running(chip);
	chip->base.counting = after;
	if (!((before & ~after) >> n & 1))
		return;
	if (counter->carried && has_erratum(chip, P4PMU_NETBURST_SIM_LOST_CARRY))
		counter->value = (counter->value - BIT(32)) & COUNTER_BITS;
	counter->carried = counter->compared = false;
}

static bool write_register(struct p4pmu_sim *sim, unsigned thread, uint32_t address, uint64_t value)
{
	struct netburst *chip = (struct netburst *)sim;
	struct cell cell = find(chip, thread, address);

	if (!cell.value || value & ~cell.bits)
		return false;
	if (address - COUNTER0 < COUNTERS)
		write_counter(chip, address - COUNTER0, value);
	else if (address - CCCR0 < COUNTERS)
		write_cccr(chip, address - CCCR0, value);
	else if (address == MISC_ENABLE)
		*cell.value = (value & ~MISC_READ_ONLY) | (*cell.value & MISC_READ_ONLY);
	else
		*cell.value = as_seen_by(thread, address, value);
	chip->just_written = address;
	return true;
}

static bool owns_register(struct p4pmu_sim *sim, uint32_t address)
{
	return find((struct netburst *)sim, 0, address).value || address == LAST_EXCEPTION_FROM ||
	       address == LAST_EXCEPTION_TO;
}

/* Bit 31 asks for a fast read, of the low half alone. */
static bool read_counter(struct p4pmu_sim *sim, uint32_t ecx, uint64_t *value)
{
	uint32_t n = ecx & BITS(30, 0);

	if (n >= COUNTERS || !read_register(sim, 0, COUNTER0 + n, value))
		return false;
	*value &= ecx & BIT(31) ? UINT32_MAX : UINT64_MAX;
	return true;
}

static uint64_t misc_features(const struct netburst *chip)
{
	return MISC_NO_BTS | (chip->options.memory ? 0 : MISC_NO_PEBS) |
	       (chip->options.flags & P4PMU_NETBURST_SIM_UNAVAILABLE ? 0 : MISC_COUNTERS);
}

static void power_on(struct p4pmu_sim *sim)
{
	struct netburst *chip = (struct netburst *)sim;

	for (unsigned i = 0; i < SIM_MAX_THREADS; i++)
		chip->threads[i].misc_enable = MISC_FAST_STRINGS | misc_features(chip);
}

static void transfer_thread(struct netburst *chip, unsigned index, struct sim_state *state)
{
	struct thread *thread = &chip->threads[index];
	uint64_t misc_enable = p4pmu_state_word(state, &thread->misc_enable, UINT64_MAX);

	p4pmu_state_require(state, (misc_enable & MISC_READ_ONLY) == misc_features(chip));
	p4pmu_state_cell(state, find(chip, index, DEBUGCTL));
	p4pmu_state_cell(state, find(chip, index, LBR_TOP));
	p4pmu_state_cell(state, find(chip, index, DS_AREA));
	for (unsigned i = 0; i < LBR_PAIRS; i++) {
		p4pmu_state_word(state, &thread->lbr_from[i], UINT64_MAX);
		p4pmu_state_word(state, &thread->lbr_to[i], UINT64_MAX);
	}
	p4pmu_state_word(state, &thread->ip, UINT64_MAX);
}

static void transfer(struct p4pmu_sim *sim, struct sim_state *state)
{
	struct netburst *chip = (struct netburst *)sim;

	p4pmu_state_begin(state, sim, STATE_PENTIUM4);
	p4pmu_state_option(state, "model", chip->options.model);
	p4pmu_state_option(state, "stepping", chip->options.stepping);
	p4pmu_state_option(state, "errata", chip->options.errata);
	p4pmu_state_option(state, "flags", chip->options.flags);
	p4pmu_state_option(state, "memory", chip->options.memory != NULL);
	for (unsigned n = 0; n < COUNTERS; n++) {
		struct counter *counter = &chip->counters[n];

		p4pmu_state_word(state, &counter->value, COUNTER_BITS);
		p4pmu_state_cell(state, find(chip, 0, CCCR0 + n));
		p4pmu_state_flag(state, &counter->compared);
		p4pmu_state_flag(state, &counter->wrapped);
		p4pmu_state_flag(state, &counter->carried);
	}
	for (uint32_t i = 0; i < ESCR_ADDRESSES; i++)
		p4pmu_state_cell(state, find(chip, 0, FIRST_ESCR + i));
	for (uint32_t address = TC_PRECISE_EVENT; address <= PEBS_MATRIX_VERT; address++)
		p4pmu_state_cell(state, find(chip, 0, address));
	STATE_NUMBER(state, chip->just_written, UINT32_MAX);
	STATE_NUMBER(state, chip->position, PERIOD - 1);
	for (unsigned i = 0; i < sim->threads; i++)
		transfer_thread(chip, i, state);
	if (state->step == STATE_LOAD)
		sim->counting = p4pmu_nbsim_running(chip);
}

static const struct sim_ops ops = {
	.read = read_register,
	.write = write_register,
	.play = p4pmu_nbsim_play,
	.owns = owns_register,
	.power_on = power_on,
	.state_offset = offsetof(struct netburst, counters),
	.transfer = transfer,
	.advance = p4pmu_nbsim_advance,
	.limit = p4pmu_nbsim_limit,
	.cpuid = p4pmu_nbsim_cpuid,
	.rdpmc = read_counter,
};

struct netburst *p4pmu_nbsim_of(struct p4pmu_sim *sim)
{
	return sim && sim->ops == &ops ? (struct netburst *)sim : NULL;
}

int p4pmu_netburst_sim_init(struct p4pmu_sim **sim, void *memory, size_t size,
			    const struct p4pmu_netburst_sim_options *options,
			    struct p4pmu_error *why)
{
	struct p4pmu_netburst_sim_options ours;
	int status = p4pmu_copy_in(&ours, sizeof ours, options, "p4pmu_netburst_sim_options", why);

	if (status)
		return status;
	if (ours.model == 5 || ours.model > 6 || ours.stepping > 15)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "no NetBurst is model %u, stepping %u; choose model 0, 1, 2, 3, 4 or 6 "
			    "and a stepping up to 15",
			    (unsigned)ours.model, (unsigned)ours.stepping);
	if (ours.errata >= 2 * P4PMU_NETBURST_SIM_DEAD_PMI_T1 ||
	    ours.flags >= 2 * P4PMU_NETBURST_SIM_UNAVAILABLE)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the simulator's errata or flags hold an unknown bit; use those of "
			    "netburst_sim.h");
	status = p4pmu_sim_create(sim, memory, size, &ops, ours.threads ? ours.threads : 1, why);
	if (status)
		return status;

	struct netburst *chip = memory;
	chip->options = ours;
	power_on(*sim);
	return 0;
}

int p4pmu_netburst_sim_branch(struct p4pmu_sim *sim, unsigned thread, uint64_t from, uint64_t to)
{
	struct netburst *chip = p4pmu_nbsim_of(sim);

	if (!chip || thread >= sim->threads)
		return P4PMU_E_ARGUMENT;

	struct thread *own = &chip->threads[thread];
	own->ip = to;
	if (own->debugctl & DEBUGCTL_LBR) {
		own->lbr_top = (own->lbr_top + 1) & (lbr_depth(chip) - 1);
		own->lbr_from[own->lbr_top] =
			packs_branches(chip) ? to << 32 | (uint32_t)from : from;
		own->lbr_to[own->lbr_top] = to;
	}
	return 0;
}
