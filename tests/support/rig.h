/* One simulated PMU, reached only through its ports, and a driver on it. */
#ifndef P4PMU_TEST_RIG_H
#define P4PMU_TEST_RIG_H

#include "fixtures.h"

enum { RIG_EVENTS = 16 };

static struct {
	struct p4pmu_machine machine;
	struct p4pmu_sim *sim;
	struct p4pmu_port port; /* starts as that of thread 0 */
	struct p4pmu_driver *driver;
	size_t count; /* of the driver's events */
	struct p4pmu_error why;
	uint64_t sim_memory[P4PMU_SIM_SIZE_MAX / 8];
	uint64_t driver_memory[P4PMU_DRIVER_SIZE_MAX(RIG_EVENTS) / 8];
} rig = { .why.size = sizeof(struct p4pmu_error) };

static inline struct p4pmu_port port_of(unsigned thread)
{
	struct p4pmu_port port = { .size = sizeof port };

	if (p4pmu_sim_port(rig.sim, thread, &port) || !port.read || !port.write || !port.clock)
		FAIL_TEST("no port for thread %u", thread);
	return port;
}

/* `status` is that of making the simulator. */
static inline void connect_rig(struct p4pmu_machine machine, int status)
{
	assert_ok(status, rig.why);
	rig.machine = machine;
	rig.port = port_of(0);
	rig.why = NEW_ERROR;
}

static inline void power_on_netburst(struct p4pmu_netburst_sim_options chip)
{
	struct p4pmu_machine machine =
		pentium4(chip.model, chip.threads == 2 ? P4PMU_MACHINE_HT : 0);

	machine.signature = chip.stepping ? 0xf00 | chip.model << 4 | chip.stepping : 0;
	connect_rig(machine, p4pmu_netburst_sim_init(&rig.sim, rig.sim_memory,
						     sizeof rig.sim_memory, &chip, &rig.why));
}

#define power_on_pentium4(...) power_on_netburst(OPTIONS(netburst_sim, __VA_ARGS__))

/* `pmu` is for a driver, and may be NULL without one. */
static inline void power_on_intel(const struct p4pmu_pmu *pmu, struct p4pmu_intel_sim_options chip)
{
	connect_rig(MACHINE(pmu), p4pmu_intel_sim_init(&rig.sim, rig.sim_memory,
						       sizeof rig.sim_memory, &chip, &rig.why));
}

static inline void power_on_core(uint32_t family, uint32_t model, uint32_t core_type,
				 uint32_t flags)
{
	power_on_intel(NULL, OPTIONS(intel_sim, .model = model, .flags = flags, .family = family,
				     .core_type = core_type));
}

static inline void power_on_power8(const struct p4pmu_power8_sim_options *chip)
{
	connect_rig(MACHINE(p4pmu_power8()),
		    p4pmu_power8_sim_init(&rig.sim, rig.sim_memory, sizeof rig.sim_memory, chip,
					  &rig.why));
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

static inline uint64_t peek_on(unsigned thread, uint32_t address)
{
	struct p4pmu_port port = port_of(thread);
	uint64_t value = 0;

	assert_int_equal(port.read(port.context, address, &value), 0);
	return value;
}

#define takes(address, value) takes_on(rig.port.thread, address, value)
#define poke(address, value) assert_true(takes(address, value))
#define peek(address) peek_on(rig.port.thread, address)
#define interrupted(thread) p4pmu_sim_take_interrupt(rig.sim, thread)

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
	static uint64_t start[LENGTH(rig.sim_memory)];
	uint64_t whole[128];

	memcpy(start, rig.sim_memory, sizeof start);
	p4pmu_sim_play(rig.sim, cycles);
	for (size_t i = 0; i < count; i++)
		whole[i] = peek(addresses[i]);
	int raised = interrupted(0);

	memcpy(rig.sim_memory, start, sizeof start);
	for (uint64_t left = cycles, part; left; left -= part) {
		part = 1 + random_below(seed, left < 900 ? (size_t)left : 900);
		p4pmu_sim_play(rig.sim, part);
	}
	for (size_t i = 0; i < count; i++)
		assert_int_equal(peek(addresses[i]), whole[i]);
	assert_int_equal(interrupted(0), raised);
	assert_int_equal(port_of(0).clock(port_of(0).context), cycles);
}

static inline int try_open(const char *list, struct p4pmu_driver_options options)
{
	struct p4pmu_event events[RIG_EVENTS];

	rig.count = events_from(rig.machine, list, events, RIG_EVENTS);
	return p4pmu_driver_open(&rig.driver, rig.driver_memory, p4pmu_driver_size(rig.count),
				 &rig.machine, &rig.port, events, rig.count, &options, &rig.why);
}

static inline void begin(const char *list, struct p4pmu_driver_options options)
{
	assert_ok(try_open(list, options), rig.why);
	assert_ok(p4pmu_driver_start(rig.driver, &rig.why), rig.why);
}

static inline struct p4pmu_count reading(size_t index)
{
	struct p4pmu_count counts[RIG_EVENTS];

	assert_ok(p4pmu_driver_read(rig.driver, counts, rig.count, &rig.why), rig.why);
	return counts[index];
}

#define assert_exact(index, expected)                                                              \
	do {                                                                                       \
		assert_int_equal(reading(index).count, expected);                                  \
		assert_int_equal(reading(index).state, P4PMU_COUNT_EXACT);                         \
	} while (0)

/* One read, in which each event has its exact count. */
#define assert_counts(...) check_counts((const uint64_t[RIG_EVENTS]){ __VA_ARGS__ })

static inline void check_counts(const uint64_t *expected)
{
	struct p4pmu_count counts[RIG_EVENTS];

	assert_ok(p4pmu_driver_read(rig.driver, counts, rig.count, &rig.why), rig.why);
	for (size_t i = 0; i < rig.count; i++) {
		assert_int_equal(counts[i].count, expected[i]);
		assert_int_equal(counts[i].raw, expected[i]);
		assert_int_equal(counts[i].state, P4PMU_COUNT_EXACT);
	}
}

#endif
