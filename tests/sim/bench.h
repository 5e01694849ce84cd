/* One simulator under test, reached only through its ports. */
#ifndef P4PMU_TESTS_SIM_BENCH_H
#define P4PMU_TESTS_SIM_BENCH_H

#include <p4pmu/intel_sim.h>
#include <p4pmu/netburst_sim.h>

#include "support/test.h"

#define ONE(bit) (UINT64_C(1) << (bit))

static uint64_t memory[P4PMU_SIM_SIZE_MAX / 8];
static struct p4pmu_sim *sim;

static inline struct p4pmu_port port_of(unsigned thread)
{
	struct p4pmu_port port = { .size = sizeof port };

	if (p4pmu_sim_port(sim, thread, &port) || !port.read || !port.write || !port.clock)
		FAIL_TEST("no port for thread %u", thread);
	return port;
}

static inline bool takes_on(unsigned thread, uint32_t address, uint64_t value)
{
	struct p4pmu_port port = port_of(thread);

	return !port.write(port.context, address, value);
}

static inline bool exists(uint32_t address)
{
	struct p4pmu_port port = port_of(0);
	uint64_t value;

	return !port.read(port.context, address, &value);
}

static inline uint64_t get_on(unsigned thread, uint32_t address)
{
	struct p4pmu_port port = port_of(thread);
	uint64_t value = 0;

	assert_int_equal(port.read(port.context, address, &value), 0);
	return value;
}

#define takes(address, value) takes_on(0, address, value)
#define put(address, value) assert_true(takes(address, value))
#define get(address) get_on(0, address)
#define interrupted(thread) p4pmu_sim_take_interrupt(sim, thread)

/* The bits that a register takes, found one at a time. */
static inline uint64_t writable_bits(uint32_t address)
{
	uint64_t bits = 0;

	for (unsigned bit = 0; bit < 64; bit++)
		bits |= takes(address, ONE(bit)) ? ONE(bit) : 0;
	return bits;
}

/* Have a sequence of batches and one big batch leave the same state behind. */
static inline void assert_same_play(uint64_t *seed, uint64_t cycles, const uint32_t *addresses,
				    size_t count)
{
	static uint64_t start[LENGTH(memory)];
	uint64_t whole[128];

	memcpy(start, memory, sizeof start);
	p4pmu_sim_play(sim, cycles);
	for (size_t i = 0; i < count; i++)
		whole[i] = get(addresses[i]);
	int raised = interrupted(0);

	memcpy(memory, start, sizeof start);
	for (uint64_t left = cycles, part; left; left -= part) {
		part = 1 + random_below(seed, left < 900 ? (size_t)left : 900);
		p4pmu_sim_play(sim, part);
	}
	for (size_t i = 0; i < count; i++)
		assert_int_equal(get(addresses[i]), whole[i]);
	assert_int_equal(interrupted(0), raised);
	assert_int_equal(port_of(0).clock(port_of(0).context), cycles);
}

#endif
