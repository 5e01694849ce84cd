/* Precise samples, written to the debug store in the guest's memory. */
#include "sim/netburst/chip.h"

/* The fields of the DS area, in words of 4 or 8 bytes. The reset value always has 8. */
enum { DS_INDEX = 5, DS_MAXIMUM, DS_THRESHOLD, DS_RESET };
enum { FIRST_PEBS_COUNTER = 16, NARROW_REGISTERS = 10, WIDE_REGISTERS = 18, RECORD_IP = 1 };

static bool load(const struct netburst *chip, uint64_t address, size_t width, uint64_t *value)
{
	uint8_t bytes[8];

	if (chip->options.memory(chip->options.context, address, bytes, width, 0))
		return false;
	for (*value = 0; width--;)
		*value = *value << 8 | bytes[width];
	return true;
}

static bool store(const struct netburst *chip, uint64_t address, size_t width,
		  const uint64_t *values, size_t count)
{
	uint8_t bytes[8 * WIDE_REGISTERS];

	for (size_t i = 0; i < width * count; i++)
		bytes[i] = (uint8_t)(values[i / width] >> 8 * (i % width));
	return !chip->options.memory(chip->options.context, address, bytes, width * count, 1);
}

static bool is_sampling(const struct netburst *chip, unsigned n)
{
	unsigned source = p4pmu_nbsim_source(chip, n);
	uint64_t select = field_get(escr_at(chip, source), ESCR_SELECT);

	return n >= FIRST_PEBS_COUNTER && chip->options.memory &&
	       chip->pebs_enable & PEBS_T0 << (n - FIRST_PEBS_COUNTER) && (source & ~1U) == CRU2 &&
	       (select == FRONT_END_EVENT || select == EXECUTION_EVENT || select == REPLAY_EVENT);
}

bool p4pmu_nbsim_sample(struct netburst *chip, unsigned n)
{
	if (!is_sampling(chip, n))
		return false;

	unsigned thread = n - FIRST_PEBS_COUNTER;
	bool wide = chip->options.flags & P4PMU_NETBURST_SIM_DS64;
	size_t width = wide ? 8 : 4, words = wide ? WIDE_REGISTERS : NARROW_REGISTERS;
	uint64_t area = chip->threads[thread].ds_area, index, maximum, threshold, reset;
	if (!load(chip, area + DS_INDEX * width, width, &index) ||
	    !load(chip, area + DS_MAXIMUM * width, width, &maximum) ||
	    !load(chip, area + DS_THRESHOLD * width, width, &threshold) ||
	    !load(chip, area + DS_RESET * width, 8, &reset))
		return false;

	uint64_t next = (index + words * width) & (wide ? UINT64_MAX : UINT32_MAX);
	if (index >= maximum || next > maximum ||
	    (next < index && !has_erratum(chip, P4PMU_NETBURST_SIM_PEBS_OVERRUN)))
		return false;

	uint64_t registers[WIDE_REGISTERS] = { [RECORD_IP] = chip->threads[thread].ip };
	if (chip->options.snapshot)
		chip->options.snapshot(chip->options.context, thread, registers);
	if (!store(chip, index, width, registers, words) ||
	    !store(chip, area + DS_INDEX * width, width, &next, 1))
		return false;
	if (next >= threshold)
		chip->base.interrupts |= 1U << thread;
	chip->counters[n].value = reset & COUNTER_BITS;
	chip->counters[n].cccr &= ~CCCR_OVF;
	return true;
}
