/* The event-select PMU's registers in the manual's terms. */
#ifndef P4PMU_TESTS_SIM_INTEL_H
#define P4PMU_TESTS_SIM_INTEL_H

#include "support/rig.h"

enum { KNL = 0x57, KNM = 0x85, SRF = 0xaf, GRR = 0xb6 };
enum { SKX = 0x55, ICX = 0x6a, SPR = 0x8f, ADL = 0x97, LNL = 0xbd };
enum { PMC = 0xc1, EVTSEL = 0x186, OFFCORE = 0x1a6, DEBUGCTL = 0x1d9, FIXED = 0x309 };
enum { FIXED_CTRL = 0x38d, STATUS = 0x38e, GLOBAL_CTRL = 0x38f, ACKNOWLEDGE = 0x390, WIDE = 0x4c1 };
enum { USR = 0x410000, OS = 0x420000, EDGE = 0x40000, INT = 0x100000, INV = 0x800000 };
enum { KERNEL = P4PMU_INTEL_SIM_KERNEL };

#define AMD_SELECT 0xc0010200
#define AMD_COUNTER 0xc0010201
#define AMD_STATUS 0xc0000300
#define AMD_GLOBAL_CTRL 0xc0000301

#define CMASK(value) ((uint64_t)(value) << 24)

/* Start with every counter allowed to run. */
static inline void boot(unsigned model, unsigned flags)
{
	power_on_core(0, model, 0, flags);
	poke(GLOBAL_CTRL, model == KNL || model == KNM ? 0x700000003 : 0x7000000ff);
}

static inline void run_with(uint64_t cycles, uint32_t event, uint32_t rate, uint64_t detail,
			    unsigned state)
{
	struct p4pmu_intel_activity activity = { detail, event, rate };

	assert_int_equal(p4pmu_intel_sim_advance(rig.sim, &activity, 1, cycles, state), 0);
}

#define run(cycles, event, rate) run_with(cycles, event, rate, 0, 0)

#endif
