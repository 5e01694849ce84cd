/* Which registers a model has, which bits they take, and what a write sets off. */
#include "sim/intel/chip.h"

_Static_assert(sizeof(struct intel) <= SIM_SIZE, "fits the memory that callers give");

enum {
	PMC = 0xc1,
	PERFEVTSEL = 0x186,
	MISC_ENABLE = 0x1a0,
	OFFCORE_RSP = 0x1a6,
	LBR_SELECT = 0x1c8,
	LBR_TOS = 0x1c9,
	DEBUGCTL = 0x1d9,
	FIXED_CTR = 0x309,
	PERF_CAPABILITIES = 0x345,
	FIXED_CTR_CTRL = 0x38d,
	GLOBAL_STATUS = 0x38e,
	GLOBAL_CTRL = 0x38f,
	GLOBAL_OVF_CTRL = 0x390,
	PEBS_ENABLE = 0x3f1,
	PEBS_DATA_CFG = 0x3f2,
	PEBS_LD_LAT_THRESHOLD = 0x3f6,
	PMC_FULL_WIDTH = 0x4c1,
	DS_AREA = 0x600,
	KNIGHTS_LBR_FROM = 0x680,
	KNIGHTS_LBR_TO = 0x6c0,
	LBR_INFO = 0x1200,
	SNOOP_RSP = 0x1328,
	LBR_CTL = 0x14ce,
	LBR_DEPTH = 0x14cf,
	LBR_FROM = 0x1500,
	LBR_TO = 0x1600,
};

enum { KNIGHTS_LANDING = 0x57, KNIGHTS_MILL = 0x85, SIERRA_FOREST = 0xaf, GRAND_RIDGE = 0xb6 };

/* Read-only: there are counters, but neither BTS nor PEBS. */
#define MISC_FEATURES (BIT(7) | BIT(11) | BIT(12))
#define MISC_FAST_STRINGS BIT(0)
#define CAPABLE_OF_FULL_WIDTH BIT(13)

static uint64_t counter_set(const struct intel *chip)
{
	return (BIT(chip->general) - 1) | BITS(34, 32);
}

static struct cell find_knights(struct intel *chip, uint32_t address)
{
	if (address - PERFEVTSEL < chip->general)
		return CELL(chip->selects[address - PERFEVTSEL], BITS(31, 0));
	if (address - KNIGHTS_LBR_FROM < KNIGHTS_DEPTH)
		return CELL(chip->lbr.entries[address - KNIGHTS_LBR_FROM].from, UINT64_MAX);
	if (address - KNIGHTS_LBR_TO < KNIGHTS_DEPTH)
		return CELL(chip->lbr.entries[address - KNIGHTS_LBR_TO].to, UINT64_MAX);
	switch (address) {
	case OFFCORE_RSP:
		return CELL(chip->offcore[0], UINT64_C(0x799ffbb6e7));
	case OFFCORE_RSP + 1:
		return CELL(chip->offcore[1], UINT64_C(0x399ffbffe7));
	case LBR_SELECT:
		return CELL(chip->lbr.control, BITS(8, 0));
	case LBR_TOS:
		return CELL(chip->lbr.top, KNIGHTS_DEPTH - 1);
	case FIXED_CTR_CTRL:
		return CELL(chip->fixed_control, 0xfff);
	case PEBS_ENABLE:
		return CELL(chip->pebs_enable, BIT(0));
	default:
		return ABSENT;
	}
}

static struct cell find_crestmont(struct intel *chip, uint32_t address)
{
	uint32_t n = address - PERFEVTSEL;
	bool logs = n < LOGGING_COUNTERS && !(chip->flags & P4PMU_INTEL_SIM_NO_LOGGING);

	if (n < chip->general)
		return CELL(chip->selects[n], (BITS(31, 0) & ~SELECT_ANY_THREAD) | SELECT_ADAPTIVE |
						      (logs ? SELECT_LOG : 0));
	if (address - LBR_FROM < chip->lbr.depth)
		return CELL(chip->lbr.entries[address - LBR_FROM].from, UINT64_MAX);
	if (address - LBR_TO < chip->lbr.depth)
		return CELL(chip->lbr.entries[address - LBR_TO].to, UINT64_MAX);
	if (address - LBR_INFO < chip->lbr.depth)
		return CELL(chip->lbr.entries[address - LBR_INFO].info, UINT64_MAX);
	switch (address) {
	case OFFCORE_RSP:
		return CELL(chip->offcore[0], UINT64_C(0x800ff3ffffffffff));
	case OFFCORE_RSP + 1:
		return CELL(chip->offcore[1], UINT64_C(0x000ff3ffffffffff));
	case SNOOP_RSP:
	case SNOOP_RSP + 1:
		return CELL(chip->snoop[address - SNOOP_RSP], UINT64_MAX);
	case PEBS_LD_LAT_THRESHOLD:
		return CELL(chip->load_latency, BITS(15, 0));
	case LBR_CTL:
		return CELL(chip->lbr.control, BITS(3, 0) | BITS(22, 16));
	case LBR_DEPTH:
		return CELL(chip->lbr.depth, BITS(5, 3));
	case FIXED_CTR_CTRL:
		return CELL(chip->fixed_control, UINT64_C(0x11100000bbb));
	case PEBS_ENABLE:
		return CELL(chip->pebs_enable, counter_set(chip));
	case PEBS_DATA_CFG:
		return CELL(chip->pebs_data, BITS(31, 0));
	default:
		return ABSENT;
	}
}

static struct cell find(struct intel *chip, uint32_t address)
{
	if (address - PMC < chip->general)
		return CELL(chip->values[address - PMC], UINT64_MAX);
	if (address - PMC_FULL_WIDTH < chip->general &&
	    !(chip->flags & P4PMU_INTEL_SIM_NARROW_WRITES))
		return CELL(chip->values[address - PMC_FULL_WIDTH], chip->width);
	if (address - FIXED_CTR < FIXED)
		return CELL(chip->values[MOST_GENERAL + address - FIXED_CTR], chip->width);
	switch (address) {
	case MISC_ENABLE:
		return CELL(chip->misc_enable, UINT64_MAX);
	case DEBUGCTL: /* bits 1 and 14 are not the PMU's, and are only kept */
		return CELL(chip->debugctl, DEBUGCTL_LBR | BIT(1) | DEBUGCTL_FREEZE_LBR | BIT(14));
	case GLOBAL_CTRL:
		return CELL(chip->global_control, counter_set(chip));
	case GLOBAL_OVF_CTRL:
		return CELL(chip->status, counter_set(chip) | BITS(63, 62) |
						  (chip->knights ? 0 : BIT(55) | BITS(61, 58)));
	case DS_AREA:
		return CELL(chip->ds_area, UINT64_MAX);
	default:
		return chip->knights ? find_knights(chip, address) : find_crestmont(chip, address);
	}
}

static bool read_register(struct p4pmu_sim *sim, unsigned thread, uint32_t address, uint64_t *value)
{
	struct intel *chip = (struct intel *)sim;
	struct cell cell = find(chip, address);

	(void)thread;
	if (address == PERF_CAPABILITIES) /* the low bits are the LBR format */
		*value = (chip->knights ? 0x01 : 0x3f) |
			 (chip->flags & P4PMU_INTEL_SIM_NARROW_WRITES ? 0 : CAPABLE_OF_FULL_WIDTH);
	else if (address == GLOBAL_STATUS)
		*value = chip->status;
	else if (cell.value)
		*value = address == GLOBAL_OVF_CTRL ? 0 : *cell.value;
	else
		return false;
	return true;
}

static bool write_register(struct p4pmu_sim *sim, unsigned thread, uint32_t address, uint64_t value)
{
	struct intel *chip = (struct intel *)sim;
	struct cell cell = find(chip, address);

	(void)thread;
	if (!cell.value || value & ~cell.bits ||
	    (address == LBR_DEPTH && (!value || value > MOST_DEPTH)))
		return false;
	if (address - PMC < chip->general)
		value = (value & BIT(31) ? value | BITS(63, 32) : (uint32_t)value) & chip->width;
	else if (address - PERFEVTSEL < chip->general)
		chip->compared[address - PERFEVTSEL] = false;
	else if (address == MISC_ENABLE)
		value |= MISC_FEATURES;
	else if (address == GLOBAL_OVF_CTRL)
		value = chip->status & ~value;
	else if (address == LBR_DEPTH)
		chip->lbr = (struct lbr){ .control = chip->lbr.control };
	*cell.value = value;
	return true;
}

static const struct sim_ops ops = { read_register, write_register, p4pmu_intelsim_play };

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

	bool knights = ours.model == KNIGHTS_LANDING || ours.model == KNIGHTS_MILL;
	if (!knights && ours.model != SIERRA_FOREST && ours.model != GRAND_RIDGE)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "there is no simulator of model 0x%x; choose 0x57, 0x85, 0xaf or 0xb6",
			    (unsigned)ours.model);
	if (ours.flags >= 2 * P4PMU_INTEL_SIM_NO_LOGGING)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the simulator's flags hold an unknown bit; use those of intel_sim.h");
	status = p4pmu_sim_create(sim, memory, size, &ops, 1, why);
	if (status)
		return status;

	struct intel *chip = memory;
	chip->knights = knights;
	chip->flags = ours.flags;
	chip->general = knights ? 2 : MOST_GENERAL;
	chip->width = knights ? BITS(39, 0) : BITS(47, 0);
	chip->lbr.depth = knights ? KNIGHTS_DEPTH : MOST_DEPTH;
	chip->misc_enable = MISC_FEATURES | MISC_FAST_STRINGS;
	return 0;
}
