/* One simulator of each shape, and random use of it, for the tests that hold for every family. */
#ifndef P4PMU_TESTS_SIM_CHIPS_H
#define P4PMU_TESTS_SIM_CHIPS_H

#include "support/rig.h"

enum chip {
	PRESCOTT_HT,
	WILLAMETTE,
	CRESTMONT,
	KNIGHTS_LANDING,
	SAPPHIRE_RAPIDS,
	LION_COVE,
	ZEN2,
	ZEN4,
	POWER8,
	POWER8_AS_QEMU,
	CHIPS
};

#define BLOCK(...)                                                                                 \
	(&(struct p4pmu_sim_block){ .size = sizeof(struct p4pmu_sim_block), __VA_ARGS__ })
#define advance(...) assert_int_equal(p4pmu_sim_advance(rig.sim, BLOCK(__VA_ARGS__)), 0)

static inline void power_on_chip(enum chip chip)
{
	static const uint8_t cores[][2] = {
		[CRESTMONT] = { 6, 0xaf },	 [KNIGHTS_LANDING] = { 6, 0x57 },
		[SAPPHIRE_RAPIDS] = { 6, 0x8f }, [LION_COVE] = { 6, 0xbd },
		[ZEN2] = { 0x17, 0x31 },	 [ZEN4] = { 0x19, 0x11 },
	};

	if (chip == PRESCOTT_HT)
		power_on_pentium4(.model = 4, .threads = 2);
	else if (chip == WILLAMETTE)
		power_on_pentium4(.model = 1, .errata = P4PMU_NETBURST_SIM_LIVE_WRITE |
							P4PMU_NETBURST_SIM_LOST_CARRY);
	else if (chip >= POWER8)
		power_on_power8(&OPTIONS(power8_sim, .flags = chip == POWER8_AS_QEMU));
	else
		power_on_core(cores[chip][0], cores[chip][1], 0, 0);
}

/* Stretches of addresses that hold every register of every simulator. */
static const struct {
	uint32_t first, last;
} register_ranges[] = { { 0, 0x700 },
			{ 0x1200, 0x1a00 },
			{ 0xc0000300, 0xc0000310 },
			{ 0xc0010000, 0xc0010010 },
			{ 0xc0010200, 0xc0010210 } };

#define FOR_EACH_ADDRESS(address)                                                                  \
	for (size_t range_ = 0; range_ < LENGTH(register_ranges); range_++)                        \
		for (uint32_t address = register_ranges[range_].first;                             \
		     (address) <= register_ranges[range_].last; (address)++)

#endif
