/* NetBurst's registers in the manual's terms. */
#ifndef P4PMU_TESTS_SIM_NETBURST_H
#define P4PMU_TESTS_SIM_NETBURST_H

#include "support/rig.h"

enum { COUNTER = 0x300, CCCR = 0x360, PEBS_ENABLE = 0x3f1, MATRIX_VERT = 0x3f2 };
enum { BSU = 0x3a0, FSB = 0x3a2, FIRM = 0x3a4, MOB = 0x3aa, SAAT = 0x3ae, BPU = 0x3b2 };
enum { CRU0 = 0x3b8, RAT = 0x3bc, MS = 0x3c0, CRU2 = 0x3cc };
enum { T1_USR = 1, T1_OS = 2, T0_USR = 4, T0_OS = 8, T0 = 12 };
enum { KERNEL = P4PMU_NETBURST_ACTIVITY_KERNEL, BOGUS = P4PMU_NETBURST_ACTIVITY_BOGUS };

#define EVENT(select, mask) ((uint64_t)(select) << 25 | (uint64_t)(mask) << 9)
#define TAG(value) (0x10 | (value) << 5)
#define ENABLE ONE(12)
#define STOPPED(escr_select) (0x30000 | (uint64_t)(escr_select) << 13)
#define RUNNING(escr_select) (STOPPED(escr_select) | ENABLE)
#define ABOVE(threshold) (ONE(18) | (uint64_t)(threshold) << 20)
#define COMPLEMENT ONE(19)
#define EDGE ONE(24)
#define FORCE_OVF ONE(25)
#define PMI_T0 ONE(26)
#define PMI_T1 ONE(27)
#define CASCADE ONE(30)
#define OVF ONE(31)
#define MINUS(counts) (ONE(40) - (counts))

typedef struct p4pmu_netburst_activity activity;

/* An activity of thread 0 in user mode, unless more members follow. */
#define DOING(unit_, select_, mask_, ...)                                                          \
	((activity){ .unit = (unit_), .select = (select_), .mask = (mask_), .rate = __VA_ARGS__ })

static inline void run_all(uint64_t cycles, const activity *activities, size_t count)
{
	assert_int_equal(p4pmu_netburst_sim_advance(rig.sim, activities, count, cycles), 0);
}

#define run(cycles, ...)                                                                           \
	run_all(cycles, (activity[]){ __VA_ARGS__ },                                               \
		sizeof((activity[]){ __VA_ARGS__ }) / sizeof(activity))

/* Read a counter and clear it. */
static inline uint64_t drain(unsigned n)
{
	uint64_t value = peek(COUNTER + n);

	poke(COUNTER + n, 0);
	return value;
}

#endif
