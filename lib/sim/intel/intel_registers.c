/* Which registers an Intel core has, which bits they take, and what a write sets off. */
#include "sim/intel/chip.h"
#include "sim/state.h"

enum {
	PMC = 0xc1,
	PERFEVTSEL = 0x186,
	MISC_ENABLE = 0x1a0,
	LBR_SELECT = 0x1c8,
	LBR_TOS = 0x1c9,
	DEBUGCTL = 0x1d9,
	FIXED_CTR = 0x309,
	PERF_METRICS = 0x329,
	PERF_CAPABILITIES = 0x345,
	FIXED_CTR_CTRL = 0x38d,
	GLOBAL_STATUS = 0x38e,
	GLOBAL_CTRL = 0x38f,
	GLOBAL_OVF_CTRL = 0x390,
	PEBS_ENABLE = 0x3f1,
	PEBS_DATA_CFG = 0x3f2,
	PMC_FULL_WIDTH = 0x4c1,
	DS_AREA = 0x600,
	KNIGHTS_LBR_FROM = 0x680,
	KNIGHTS_LBR_TO = 0x6c0,
	LBR_INFO = 0x1200,
	LBR_CTL = 0x14ce,
	LBR_DEPTH = 0x14cf,
	LBR_FROM = 0x1500,
	LBR_TO = 0x1600,
	V6_GENERAL = 0x1900,
	V6_FIXED = 0x1980,
};

enum { CHECKPOINT_COUNTER = 2, WHOLE = 255 };

#define CAPABLE_OF_FULL_WIDTH BIT(13)
#define CAPABLE_OF_METRICS BIT(15)

static uint64_t counter_set(const struct intel *chip)
{
	return (BIT(chip->general) - 1) | (uint64_t)chip->core.fixed << 32;
}

static uint64_t global_bits(const struct intel *chip)
{
	return counter_set(chip) | (chip->core.metrics ? GLOBAL_METRICS : 0);
}

static uint64_t select_bits(const struct intel *chip, unsigned n)
{
	bool logs = n < LOGGING_COUNTERS && !(chip->options.flags & P4PMU_INTEL_SIM_NO_LOGGING);

	return (BITS(31, 0) & ~SELECT_ANY_THREAD) |
	       bits_if(chip, HAS_ANY_THREAD, SELECT_ANY_THREAD) |
	       bits_if(chip, HAS_TSX, SELECT_IN_TX) |
	       bits_if(chip, HAS_TSX, n == CHECKPOINT_COUNTER ? SELECT_IN_TX_CHECKPOINT : 0) |
	       bits_if(chip, HAS_ADAPTIVE_PEBS, SELECT_ADAPTIVE) |
	       bits_if(chip, HAS_ARCH_LBR, logs ? SELECT_LOG : 0) |
	       bits_if(chip, HAS_VERSION_6, SELECT_EQUAL | SELECT_EXTENSION);
}

static uint64_t fixed_control_bits(const struct intel *chip)
{
	uint64_t each =
		0xb | bits_if(chip, HAS_ANY_THREAD, 4) | bits_if(chip, HAS_ADAPTIVE_PEBS, BIT(32));
	uint64_t bits = 0;

	for (unsigned n = 0; n < MOST_FIXED; n++)
		if (chip->core.fixed & BIT(n))
			bits |= each << 4 * n;
	return bits;
}

static uint64_t pebs_bits(const struct intel *chip)
{
	if (has(chip, HAS_ADAPTIVE_PEBS))
		return counter_set(chip);
	/* The upper bits turn on load latency and precise stores. */
	if (chip->core.kind & BIG_CORES)
		return BITS(3, 0) | BITS(35, 32) | BIT(63);
	return chip->core.kind == GOLDMONT_PLUS ? counter_set(chip) : BIT(0);
}

static struct cell find_ring_lbr(struct intel *chip, uint32_t address)
{
	if (address - KNIGHTS_LBR_FROM < KNIGHTS_DEPTH)
		return CELL(chip->lbr.entries[address - KNIGHTS_LBR_FROM].from, UINT64_MAX);
	if (address - KNIGHTS_LBR_TO < KNIGHTS_DEPTH)
		return CELL(chip->lbr.entries[address - KNIGHTS_LBR_TO].to, UINT64_MAX);
	if (address == LBR_SELECT)
		return CELL(chip->lbr.control, BITS(8, 0));
	return address == LBR_TOS ? CELL(chip->lbr.top, KNIGHTS_DEPTH - 1) : ABSENT;
}

static struct cell find_arch_lbr(struct intel *chip, uint32_t address)
{
	if (address - LBR_FROM < chip->lbr.depth)
		return CELL(chip->lbr.entries[address - LBR_FROM].from, UINT64_MAX);
	if (address - LBR_TO < chip->lbr.depth)
		return CELL(chip->lbr.entries[address - LBR_TO].to, UINT64_MAX);
	if (address - LBR_INFO < chip->lbr.depth)
		return CELL(chip->lbr.entries[address - LBR_INFO].info, UINT64_MAX);
	if (address == LBR_CTL)
		return CELL(chip->lbr.control, BITS(3, 0) | BITS(22, 16));
	return address == LBR_DEPTH ? CELL(chip->lbr.depth, BITS(5, 3)) : ABSENT;
}

static struct cell find(struct intel *chip, uint32_t address)
{
	if (address - PMC < chip->general)
		return CELL(chip->values[address - PMC], UINT64_MAX);
	if (address - PMC_FULL_WIDTH < chip->general && has(chip, HAS_FULL_WIDTH))
		return CELL(chip->values[address - PMC_FULL_WIDTH], chip->width);
	if (address - PERFEVTSEL < chip->general)
		return CELL(chip->selects[address - PERFEVTSEL],
			    select_bits(chip, address - PERFEVTSEL));
	if (address - FIXED_CTR < MOST_FIXED && chip->core.fixed & BIT(address - FIXED_CTR))
		return CELL(chip->values[FIRST_FIXED + address - FIXED_CTR], chip->width);
	switch (address) {
	case MISC_ENABLE:
		return CELL(chip->misc_enable, UINT64_MAX);
	case DEBUGCTL: /* bits 1 and 14 are not the PMU's, and are only kept */
		return CELL(chip->debugctl, DEBUGCTL_LBR | BIT(1) | DEBUGCTL_FREEZE_LBR | BIT(14));
	case FIXED_CTR_CTRL:
		return CELL(chip->fixed_control, fixed_control_bits(chip));
	case GLOBAL_CTRL:
		return CELL(chip->global_control, global_bits(chip));
	case GLOBAL_OVF_CTRL:
		return CELL(chip->status,
			    global_bits(chip) | BITS(63, 62) |
				    bits_if(chip, HAS_VERSION_4, BIT(55) | BITS(61, 58)));
	case PEBS_ENABLE:
		return CELL(chip->pebs_enable, pebs_bits(chip));
	case PEBS_DATA_CFG:
		return has(chip, HAS_ADAPTIVE_PEBS) ? CELL(chip->pebs_data, BITS(31, 0)) : ABSENT;
	case DS_AREA:
		return CELL(chip->ds_area, UINT64_MAX);
	default:
		break;
	}

	const struct qualifier *qualifier = p4pmu_intelsim_extra(&chip->core, address);
	if (qualifier)
		return CELL(chip->extras[qualifier->extra], qualifier->bits);
	if (has(chip, HAS_RING_LBR))
		return find_ring_lbr(chip, address);
	return has(chip, HAS_ARCH_LBR) ? find_arch_lbr(chip, address) : ABSENT;
}

/* Version 6 gives each counter a block of four addresses, beside the older ones. */
static uint32_t older_address(const struct intel *chip, uint32_t address)
{
	uint32_t general = (address - V6_GENERAL) / 4, fixed = (address - V6_FIXED) / 4;

	if (!has(chip, HAS_BLOCKS))
		return address;
	if (general < chip->general && address % 4 < 2)
		return (address % 4 ? PERFEVTSEL : PMC_FULL_WIDTH) + general;
	return fixed < MOST_FIXED && address % 4 == 0 ? FIXED_CTR + fixed : address;
}

/* Each byte is a metric's share of the slots counter, in 255ths. */
static uint64_t read_metrics(const struct intel *chip)
{
	uint64_t slots = chip->values[SLOTS_COUNTER], value = 0;

	for (unsigned n = 0; slots && n < chip->core.metrics; n++) {
		uint64_t share =
			quotient_of(chip->values[FIRST_METRIC + n] * WHOLE + slots / 2, slots);

		value |= MIN(share, WHOLE) << 8 * n;
	}
	return value;
}

static bool write_metrics(struct intel *chip, uint64_t value)
{
	if (chip->core.metrics < MOST_METRICS && value >> 8 * chip->core.metrics)
		return false;
	for (unsigned n = 0; n < MOST_METRICS; n++)
		chip->values[FIRST_METRIC + n] = quotient_of(
			(value >> 8 * n & WHOLE) * chip->values[SLOTS_COUNTER] + WHOLE / 2, WHOLE);
	return true;
}

bool p4pmu_intelsim_read(struct intel *chip, uint32_t address, uint64_t *value)
{
	struct cell cell = find(chip, older_address(chip, address));

	if (address == PERF_CAPABILITIES) /* the low bits are the LBR format */
		*value = bits_if(chip, HAS_RING_LBR, 0x01) | bits_if(chip, HAS_ARCH_LBR, 0x3f) |
			 bits_if(chip, HAS_FULL_WIDTH, CAPABLE_OF_FULL_WIDTH) |
			 (chip->core.metrics ? CAPABLE_OF_METRICS : 0);
	else if (address == GLOBAL_STATUS)
		*value = chip->status;
	else if (address == PERF_METRICS && chip->core.metrics)
		*value = read_metrics(chip);
	else if (cell.value)
		*value = address == GLOBAL_OVF_CTRL ? 0 : *cell.value;
	else
		return false;
	return true;
}

bool p4pmu_intelsim_write(struct intel *chip, uint32_t address, uint64_t value)
{
	if (address == PERF_METRICS && chip->core.metrics)
		return write_metrics(chip, value);
	address = older_address(chip, address);

	struct cell cell = find(chip, address);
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

bool p4pmu_intelsim_owns(struct intel *chip, uint32_t address)
{
	uint32_t first = address & ~(uint32_t)(MOST_DEPTH - 1);
	uint64_t value;

	/* An entry beyond the LBR's present depth faults, but is still the PMU's. */
	if (first == LBR_FROM || first == LBR_TO || first == LBR_INFO)
		address = first;
	return p4pmu_intelsim_read(chip, address, &value);
}

bool p4pmu_intelsim_rdpmc(struct intel *chip, uint32_t ecx, uint64_t *value)
{
	enum { FIXED_TYPE = 1 << 30, METRICS_TYPE = 1 << 29 };

	if (ecx < chip->general)
		return p4pmu_intelsim_read(chip, PMC + ecx, value);
	if (ecx - FIXED_TYPE < MOST_FIXED)
		return p4pmu_intelsim_read(chip, FIXED_CTR + (ecx - FIXED_TYPE), value);
	return ecx == METRICS_TYPE && p4pmu_intelsim_read(chip, PERF_METRICS, value);
}

void p4pmu_intelsim_transfer(struct intel *chip, struct sim_state *state)
{
	/* The cell of GLOBAL_OVF_CTRL is the status. */
	static const uint16_t addresses[] = { DEBUGCTL,	   FIXED_CTR_CTRL, GLOBAL_OVF_CTRL,
					      GLOBAL_CTRL, PEBS_ENABLE,	   PEBS_DATA_CFG,
					      DS_AREA };
	uint64_t misc_enable = p4pmu_state_word(state, &chip->misc_enable, UINT64_MAX);

	p4pmu_state_require(state, (misc_enable & MISC_FEATURES) == MISC_FEATURES);
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
		p4pmu_state_cell(state, find(chip, addresses[i]));
	for (unsigned n = 0; n < MOST_GENERAL; n++)
		p4pmu_state_cell(state, find(chip, PERFEVTSEL + n));
	for (unsigned n = 0; n < EXTRAS; n++)
		p4pmu_state_cell(state, find(chip, p4pmu_intelsim_extra_address(n)));
	p4pmu_state_cell(state, find(chip, has(chip, HAS_RING_LBR) ? LBR_SELECT : LBR_CTL));
}
