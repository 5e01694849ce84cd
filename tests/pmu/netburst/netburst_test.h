/* A steady workload for a simulated Pentium 4. */
#ifndef P4PMU_NETBURST_TEST_H
#define P4PMU_NETBURST_TEST_H

#include "support/rig.h"

enum { FSB = 0x3a2, CRU = 0x3b8, TC = 0x3c4 };

/* In each cycle a thread runs in user mode, retires 3 instructions and flushes the trace cache. */
static inline void work_on(uint8_t thread, uint64_t cycles)
{
	const struct p4pmu_netburst_activity steady[] = {
		{ .unit = FSB, .select = 0x13, .mask = 0x01, .rate = 1, .thread = thread },
		{ .unit = CRU, .select = 0x02, .mask = 0x01, .rate = 3, .thread = thread },
		{ .unit = TC, .select = 0x06, .mask = 0x10, .rate = 1, .thread = thread },
	};

	assert_int_equal(p4pmu_netburst_sim_advance(rig.sim, steady, LENGTH(steady), cycles), 0);
}

static inline void work(uint64_t cycles)
{
	work_on(0, cycles);
}

#endif
