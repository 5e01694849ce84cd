/* The registers of AMD's cores. */
#include "sim/intel/chip.h"
#include "sim/state.h"

#define GLOBAL_STATUS UINT32_C(0xc0000300)
#define GLOBAL_CONTROL UINT32_C(0xc0000301)
#define GLOBAL_STATUS_CLEAR UINT32_C(0xc0000302)
#define LEGACY_SELECT UINT32_C(0xc0010000)
#define LEGACY_COUNTER UINT32_C(0xc0010004)
#define PAIRS UINT32_C(0xc0010200) /* a select, then its counter */

#define SELECT_BITS                                                                                \
	((BITS(31, 0) & ~(BIT(19) | SELECT_ANY_THREAD)) | AMD_CODE_TOP | AMD_GUEST_ONLY |          \
	 AMD_HOST_ONLY)

enum { LEGACY_COUNTERS = 4 };

/* The first four counters have older addresses too. */
static uint32_t newer_address(uint32_t address)
{
	if (address - LEGACY_SELECT < LEGACY_COUNTERS)
		return PAIRS + 2 * (address - LEGACY_SELECT);
	if (address - LEGACY_COUNTER < LEGACY_COUNTERS)
		return PAIRS + 2 * (address - LEGACY_COUNTER) + 1;
	return address;
}

static struct cell find(struct intel *chip, uint32_t address)
{
	uint32_t n = (address - PAIRS) / 2;
	uint64_t counters = BIT(chip->general) - 1;

	if (n < chip->general)
		return address % 2 ? CELL(chip->values[n], chip->width)
				   : CELL(chip->selects[n], SELECT_BITS);
	if (!has(chip, HAS_PERFMON_V2))
		return ABSENT;
	switch (address) {
	case GLOBAL_CONTROL:
		return CELL(chip->global_control, counters);
	case GLOBAL_STATUS:
	case GLOBAL_STATUS_CLEAR:
		return CELL(chip->status, counters | STATUS_LBR_FROZEN);
	default:
		return ABSENT;
	}
}

bool p4pmu_intelsim_amd_read(struct intel *chip, uint32_t address, uint64_t *value)
{
	address = newer_address(address);

	struct cell cell = find(chip, address);
	uint32_t n = (address - PAIRS) / 2;
	if (!cell.value)
		return false;
	*value = address == GLOBAL_STATUS_CLEAR ? 0 : *cell.value;
	if (address % 2 && p4pmu_intelsim_merged(chip, n))
		*value |= chip->values[n + 1] << chip->core.width;
	return true;
}

bool p4pmu_intelsim_amd_write(struct intel *chip, uint32_t address, uint64_t value)
{
	address = newer_address(address);

	struct cell cell = find(chip, address);
	if (!cell.value || value & ~cell.bits || address == GLOBAL_STATUS)
		return false;
	if (address == GLOBAL_STATUS_CLEAR)
		value = chip->status & ~value;
	else if (address >= PAIRS && address % 2 == 0)
		chip->compared[(address - PAIRS) / 2] = false;
	*cell.value = value;
	return true;
}

bool p4pmu_intelsim_amd_rdpmc(struct intel *chip, uint32_t ecx, uint64_t *value)
{
	return ecx < chip->general && p4pmu_intelsim_amd_read(chip, PAIRS + 2 * ecx + 1, value);
}

void p4pmu_intelsim_amd_transfer(struct intel *chip, struct sim_state *state)
{
	uint64_t counters = BIT(chip->general) - 1;

	for (unsigned n = 0; n < chip->general; n++)
		p4pmu_state_word(state, &chip->selects[n], SELECT_BITS);
	p4pmu_state_word(state, &chip->status, counters);

	uint64_t control = p4pmu_state_word(state, &chip->global_control, counters);
	p4pmu_state_require(state, has(chip, HAS_PERFMON_V2) || control == counters);
}
