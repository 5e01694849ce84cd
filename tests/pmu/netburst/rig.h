/* The driver on a simulated Pentium 4. */
#ifndef P4PMU_TEST_NETBURST_RIG_H
#define P4PMU_TEST_NETBURST_RIG_H

#include "support/fixtures.h"

enum { RIG_EVENTS = 16, FSB = 0x3a2, CRU = 0x3b8, TC = 0x3c4 };

struct rig {
	struct p4pmu_machine machine;
	struct p4pmu_sim *sim;
	struct p4pmu_port port;
	struct p4pmu_driver *driver;
	struct p4pmu_error why;
	size_t count;
	uint64_t sim_memory[P4PMU_SIM_SIZE_MAX / 8];
	uint64_t driver_memory[P4PMU_DRIVER_SIZE_MAX(RIG_EVENTS) / 8];
};

static inline struct rig *power_on(struct p4pmu_netburst_sim_options chip)
{
	static struct rig rig;

	chip.size = sizeof chip;
	rig.machine = pentium4(chip.model, chip.threads == 2 ? P4PMU_MACHINE_HT : 0);
	rig.machine.signature = chip.stepping ? 0xf00 | chip.model << 4 | chip.stepping : 0;
	rig.port = (struct p4pmu_port){ .size = sizeof rig.port };
	rig.why = NEW_ERROR;
	assert_ok(p4pmu_netburst_sim_init(&rig.sim, rig.sim_memory, sizeof rig.sim_memory, &chip,
					  &rig.why),
		  rig.why);
	assert_int_equal(p4pmu_sim_port(rig.sim, 0, &rig.port), 0);
	return &rig;
}

static inline int try_open(struct rig *rig, const char *list, struct p4pmu_driver_options options)
{
	struct p4pmu_event events[RIG_EVENTS];
	int count = p4pmu_event_parse_list(&rig->machine, list, events, RIG_EVENTS, &rig->why);

	assert_ok(count, rig->why);
	options.size = sizeof options;
	rig->count = (size_t)count;
	return p4pmu_driver_open(&rig->driver, rig->driver_memory, p4pmu_driver_size(rig->count),
				 &rig->machine, &rig->port, events, rig->count, &options,
				 &rig->why);
}

static inline void begin(struct rig *rig, const char *list, struct p4pmu_driver_options options)
{
	assert_ok(try_open(rig, list, options), rig->why);
	assert_ok(p4pmu_driver_start(rig->driver, &rig->why), rig->why);
}

static inline struct p4pmu_count reading(struct rig *rig, size_t index)
{
	struct p4pmu_count counts[RIG_EVENTS];

	assert_ok(p4pmu_driver_read(rig->driver, counts, rig->count, &rig->why), rig->why);
	return counts[index];
}

#define assert_exact(rig, index, expected)                                                         \
	do {                                                                                       \
		assert_int_equal(reading(rig, index).count, expected);                             \
		assert_int_equal(reading(rig, index).state, P4PMU_COUNT_EXACT);                    \
	} while (0)

/* In each cycle a thread runs in user mode, retires 3 instructions and flushes the trace cache. */
static inline void work_on(struct rig *rig, uint8_t thread, uint64_t cycles)
{
	const struct p4pmu_netburst_activity steady[] = {
		{ .unit = FSB, .select = 0x13, .mask = 0x01, .rate = 1, .thread = thread },
		{ .unit = CRU, .select = 0x02, .mask = 0x01, .rate = 3, .thread = thread },
		{ .unit = TC, .select = 0x06, .mask = 0x10, .rate = 1, .thread = thread },
	};

	assert_int_equal(p4pmu_netburst_sim_advance(rig->sim, steady, LENGTH(steady), cycles), 0);
}

static inline void work(struct rig *rig, uint64_t cycles)
{
	work_on(rig, 0, cycles);
}

static inline uint64_t peek(const struct rig *rig, uint32_t address)
{
	uint64_t value = 0;

	assert_int_equal(rig->port.read(rig->port.context, address, &value), 0);
	return value;
}

static inline void poke(const struct rig *rig, uint32_t address, uint64_t value)
{
	assert_int_equal(rig->port.write(rig->port.context, address, value), 0);
}

#endif
