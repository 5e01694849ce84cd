/* The metrics of Arm's cores. The top-down formulas are rearranged from those of Arm's
 * telemetry-solution: Copyright 2022-2025 Arm Ltd., under the Apache License 2.0. */
#include "pmu/evtsel/metrics/metrics.h"

/* clang-format off */
const struct p4pmu_metric p4pmu_arm_metrics[] = {
	IPC,
	BRANCH_MISS_RATE("[branch-misses]", "[branches]"),
	BRANCH_MISS_RATE("[BR_MIS_PRED]", "[BR_PRED]"),
	MISS_RATE("cache", "[cache-misses]", "[cache-references]",
		  "Accesses that missed the L1 data cache"),
	L1I_MISS_RATE("[L1I_CACHE_REFILL]", "[L1I_CACHE]"),
	MISS_RATE("l1d", "[L1D_CACHE_REFILL]", "[L1D_CACHE]", "Accesses that missed the L1 data cache"),
	L2_MISS_RATE("[L2D_CACHE_REFILL]", "[L2D_CACHE]"),
	MISS_RATE("dtlb", "[DTLB_WALK]", "[L1D_TLB]", "Accesses that needed a page walk"),
	MISS_RATE("dtlb", "[L1D_TLB_REFILL]", "[L1D_CACHE]", "Accesses that missed the L1 data TLB"),
	MISS_RATE("itlb", "[ITLB_WALK]", "[INST_RETIRED]", "Page walks for code, per instruction"),
	MISS_RATE("itlb", "[L1I_TLB_REFILL]", "[INST_RETIRED]",
		  "Misses of the instruction TLB, per instruction"),
	{ NULL, NULL, NULL, NULL },
};

#define N2 " neoverse_n2 neoverse_n2_r0p3"
#define V3 " neoverse_v3 neoverse_v3ae"
#define C1_PREMIUM " c1_premium c1_ultra"
#define WITH_LEVEL_1 N2 " neoverse_v1 neoverse_v2"
#define WITH_LEVEL_2 " neoverse_n3" V3 " c1_nano c1_pro" C1_PREMIUM

static const char cores[] =
	FOR(" neoverse_n1")
	LET(frontend_stalled_cycles, STALL_FRONTEND / CPU_CYCLES)
	LET(backend_stalled_cycles, STALL_BACKEND / CPU_CYCLES)

	FOR(WITH_LEVEL_1 WITH_LEVEL_2)
	LET(width, 5)
	LET(clocks, CPU_CYCLES)
	LET(slots, width * clocks)
	LET(stalls, STALL_SLOT)
	LET(frontend_stalls, STALL_SLOT_FRONTEND)
	LET(flushes, STALL_FRONTEND_FLUSH)
	LET(wasted, flushes)
	LET(frontend_bound, frontend_stalls / slots - flushes / clocks)
	LET(bad_speculation, (1 - OP_RETIRED / OP_SPEC) * (1 - stalls / slots) + wasted / clocks)
	LET(backend_bound, STALL_SLOT_BACKEND / slots)
	LET(retiring, OP_RETIRED / OP_SPEC * (1 - stalls / slots))

	FOR(N2 " neoverse_v2")
	LET(flushes, BR_MIS_PRED)
	LET(wasted, 4 * BR_MIS_PRED)
	LET(backend_bound, STALL_SLOT_BACKEND / slots - 3 * BR_MIS_PRED / clocks)

	FOR(" neoverse_n2")
	LET(stalls, STALL_SLOT - clocks)
	LET(frontend_stalls, STALL_SLOT_FRONTEND - clocks)

	FOR(" neoverse_v1")
	LET(flushes, 4 * BR_MIS_PRED)

	FOR(" neoverse_v1 neoverse_v2")
	LET(width, 8)

	FOR(V3 C1_PREMIUM)
	LET(width, 10)

	FOR(" c1_nano")
	LET(width, 3)

	FOR(WITH_LEVEL_2)
	LET(frontend_core_bound, STALL_FRONTEND_CPUBOUND / STALL_FRONTEND)
	LET(frontend_mem_bound, STALL_FRONTEND_MEMBOUND / STALL_FRONTEND)
	LET(backend_core_bound, STALL_BACKEND_CPUBOUND / STALL_BACKEND)
	LET(backend_mem_bound, STALL_BACKEND_MEMBOUND / STALL_BACKEND)

	/* These cores count on while they wait for an interrupt or an event. */
	FOR(" c1_pro" C1_PREMIUM)
	LET(asleep, IMP_WFX_CLOCK_CYCLES)
	LET(clocks, CPU_CYCLES - asleep)
	LET(stalls, STALL_SLOT - width * asleep)

	FOR(" c1_pro")
	LET(backend_bound, (STALL_SLOT_BACKEND - width * asleep) / slots)
	LET(backend_core_bound, (STALL_BACKEND_CPUBOUND - asleep) / (STALL_BACKEND - asleep))
	LET(backend_mem_bound, STALL_BACKEND_MEMBOUND / (STALL_BACKEND - asleep))

	FOR(C1_PREMIUM)
	LET(frontend_stalls, STALL_SLOT_FRONTEND - width * asleep)
	LET(flushes, STALL_FRONTEND_FLUSH - asleep)
	LET(frontend_core_bound, (STALL_FRONTEND_CPUBOUND - asleep) / (STALL_FRONTEND - asleep))
	LET(frontend_mem_bound, STALL_FRONTEND_MEMBOUND / (STALL_FRONTEND - asleep));
/* clang-format on */

const char *const p4pmu_arm_topdown[] = { cores, NULL };
