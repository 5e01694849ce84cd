/* The metrics of Intel's models. The top-down formulas are those of Intel's TMA spreadsheets, under
 * ../LICENSE.intel. */
#include "pmu/evtsel/intel/intel.h"
#include "pmu/evtsel/metrics/metrics.h"

/* clang-format off */
#define L1D_MISS_RATE(misses, all) \
	MISS_RATE("l1d", misses, all, "Loads that missed the L1 data cache")

const struct p4pmu_metric p4pmu_intel_metrics[] = {
	IPC,
	BRANCH_MISS_RATE("[branch-misses]", "[branches]"),
	MISS_RATE("cache", "[cache-misses]", "[cache-references]",
		  "Requests that missed the last cache level"),
	L1I_MISS_RATE("[ICACHE.MISSES]", "[ICACHE.ACCESSES]"),
	L1I_MISS_RATE("[ICACHE.MISSES]", "([ICACHE.MISSES] + [ICACHE.HIT])"),
	L1I_MISS_RATE("[ICACHE_64B.IFTAG_MISS]", "([ICACHE_64B.IFTAG_MISS] + [ICACHE_64B.IFTAG_HIT])"),
	L1I_MISS_RATE("[L1I.MISSES]", "[L1I.READS]"),
	L1D_MISS_RATE("[MEM_LOAD_RETIRED.L1_MISS]", "[MEM_INST_RETIRED.ALL_LOADS]"),
	L1D_MISS_RATE("[MEM_LOAD_UOPS_RETIRED.L1_MISS]", "[MEM_UOPS_RETIRED.ALL_LOADS]"),
	L1D_MISS_RATE("[MEM_UOPS_RETIRED.L1_MISS_LOADS]", "[MEM_UOPS_RETIRED.ALL_LOADS]"),
	MISS_RATE("l1d", "[L1-dcache-load-misses]", "[L1-dcache-loads]",
		  "Lines brought into the L1 data cache, per load"),
	L2_MISS_RATE("[L2_RQSTS.MISS]", "[L2_RQSTS.REFERENCES]"),
	L2_MISS_RATE("[L2_REQUEST.MISS]", "([L2_REQUEST.MISS] + [L2_REQUEST.HIT])"),
	MISS_RATE("dtlb", "[dTLB-load-misses]", "[dTLB-loads]", "Loads that missed the data TLB"),
	MISS_RATE("dtlb", "[MEM_UOPS_RETIRED.DTLB_MISS_LOADS]", "[MEM_UOPS_RETIRED.ALL_LOADS]",
		  "Loads that missed the data TLB"),
	MISS_RATE("itlb", "[iTLB-load-misses]", "[instructions]",
		  "Misses of the instruction TLB, per instruction"),
	{ NULL, NULL, NULL, NULL },
};

#define SANDY_BRIDGE " snb jkt"
#define IVY_BRIDGE " ivb ivt"
#define HASWELL " hsw hsx"
#define BROADWELL " bdw bdx bdw_de"
#define SKYLAKE " skl skx clx"
#define ICE_LAKE " icl icx tgl rkl"
#define GOLDEN_COVE " spr emr gnr adl_glc mtl_rwc"
#define LION_COVE " lnl_lnc arl_lnc ptl_cgc"

static const char four_wide_cores[] =
	FOR(SANDY_BRIDGE IVY_BRIDGE HASWELL BROADWELL SKYLAKE ICE_LAKE)
	LET(branch_mispredicts, bad_speculation * misses / (misses + MACHINE_CLEARS.COUNT))
	LET(misses, BR_MISP_RETIRED.ALL_BRANCHES)
	LET(memory_bound, backend_bound * (memory_stalls + store_stalls) / backend_cycles)
	LET(memory_stalls, CYCLE_ACTIVITY.STALLS_MEM_ANY)
	LET(stalls, CYCLE_ACTIVITY.STALLS_TOTAL)
	LET(microcode, retired / UOPS_ISSUED.ANY * IDQ.MS_UOPS / slots)
	LET(starved, IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE)

	FOR(SANDY_BRIDGE IVY_BRIDGE HASWELL BROADWELL SKYLAKE)
	LET(clocks, CPU_CLK_UNHALTED.THREAD)
	LET(slots, 4 * clocks)
	WITH_SMT(slots, 2 * CPU_CLK_UNHALTED.THREAD_ANY)
	LET(recovery, 4 * INT_MISC.RECOVERY_CYCLES)
	WITH_SMT(recovery, 2 * INT_MISC.RECOVERY_CYCLES_ANY)
	LET(retired, UOPS_RETIRED.RETIRE_SLOTS)
	LET(frontend_bound, IDQ_UOPS_NOT_DELIVERED.CORE / slots)
	LET(fetch_latency, 4 * starved / slots)
	LET(fetch_bandwidth, frontend_bound - fetch_latency)
	LET(bad_speculation, (UOPS_ISSUED.ANY - retired + recovery) / slots)
	LET(machine_clears, bad_speculation - branch_mispredicts)
	LET(backend_bound, 1 - frontend_bound - (UOPS_ISSUED.ANY + recovery) / slots)
	LET(core_bound, backend_bound - memory_bound)
	LET(retiring, retired / slots)
	LET(heavy_operations, microcode)
	LET(light_operations, retiring - heavy_operations)
	LET(store_stalls, RESOURCE_STALLS.SB)
	LET(backend_cycles, stalls + few_uops - if(fetch_latency > 0.1, RS_EVENTS.EMPTY_CYCLES, 0) +
	    store_stalls)
	LET(is_fast, INST_RETIRED.ANY / clocks > 1.8)
	LET(few_uops, UOPS_EXECUTED.CYCLES_GE_1_UOP_EXEC - if(is_fast,
	    UOPS_EXECUTED.CYCLES_GE_3_UOPS_EXEC, UOPS_EXECUTED.CYCLES_GE_2_UOPS_EXEC))

	FOR(SANDY_BRIDGE IVY_BRIDGE HASWELL)
	LET(fetch_latency, 4 * min(clocks, starved) / slots)
	LET(memory_stalls, min(clocks, CYCLE_ACTIVITY.STALLS_LDM_PENDING))
	LET(stalls, min(clocks, CYCLE_ACTIVITY.CYCLES_NO_EXECUTE))

	FOR(SANDY_BRIDGE)
	LET(memory_stalls, min(clocks, CYCLE_ACTIVITY.STALLS_L1D_PENDING))
	LET(stalls, min(clocks, CYCLE_ACTIVITY.CYCLES_NO_DISPATCH))
	LET(few_uops, UOPS_DISPATCHED.THREAD:c1 - if(is_fast, UOPS_DISPATCHED.THREAD:c3,
	    UOPS_DISPATCHED.THREAD:c2))

	FOR(HASWELL)
	LET(few_in_core, UOPS_EXECUTED.CORE:c1 - if(is_fast, UOPS_EXECUTED.CORE:c3,
	    UOPS_EXECUTED.CORE:c2))
	LET(few_uops, few_in_core)
	WITH_SMT(few_uops, few_in_core / 2)

	FOR(SKYLAKE ICE_LAKE)
	LET(store_stalls, EXE_ACTIVITY.BOUND_ON_STORES)
	LET(backend_cycles, stalls + EXE_ACTIVITY.1_PORTS_UTIL +
	    retiring * EXE_ACTIVITY.2_PORTS_UTIL + store_stalls)

	FOR(SKYLAKE)
	LET(heavy_operations, (retired + UOPS_RETIRED.MACRO_FUSED - INST_RETIRED.ANY) / slots);

/* A machine without PERF_METRICS, such as a virtual one, also lacks the fixed counter of slots. */
static const char wider_cores[] =
	FOR(ICE_LAKE GOLDEN_COVE LION_COVE)
	LET(slots, TOPDOWN.SLOTS_P)
	WITH_PERF_METRICS(slots, TOPDOWN.SLOTS)
	LET(sum, PERF_METRICS.FRONTEND_BOUND + PERF_METRICS.BAD_SPECULATION +
	    PERF_METRICS.RETIRING + PERF_METRICS.BACKEND_BOUND)
	LET(bubbles, IDQ_BUBBLES.CORE)
	LET(undelivered, bubbles / slots)
	WITH_PERF_METRICS(undelivered, PERF_METRICS.FRONTEND_BOUND / sum)
	/* Dropped uops are a part of the undelivered ones, so a larger count corrects nothing. */
	LET(dropping, INT_MISC.UOP_DROPPING / slots)
	LET(dropped, if(dropping > undelivered, 0, dropping))
	LET(frontend_bound, undelivered - dropped)
	LET(fetch_bandwidth, max(0, frontend_bound - fetch_latency))
	LET(bad_speculation, max(0, 1 - frontend_bound - backend_bound - retiring))
	LET(machine_clears, max(0, bad_speculation - branch_mispredicts))
	LET(blocked, TOPDOWN.BACKEND_BOUND_SLOTS / slots)
	WITH_PERF_METRICS(blocked, PERF_METRICS.BACKEND_BOUND / sum)
	LET(backend_bound, blocked)
	LET(core_bound, max(0, backend_bound - memory_bound))
	LET(retired, UOPS_RETIRED.SLOTS)
	LET(retiring, retired / slots)
	WITH_PERF_METRICS(retiring, PERF_METRICS.RETIRING / sum)
	LET(light_operations, max(0, retiring - heavy_operations))

	FOR(ICE_LAKE)
	LET(bubbles, IDQ_UOPS_NOT_DELIVERED.CORE)
	LET(fetch_latency, 5 * starved / slots - dropped)
	LET(backend_bound, blocked + 5 * INT_MISC.CLEARS_COUNT / slots)
	LET(heavy_operations, microcode + retiring * (UOPS_DECODED.DEC0 -
	    UOPS_DECODED.DEC0:c1) / IDQ.MITE_UOPS)

	FOR(GOLDEN_COVE LION_COVE)
	LET(fetch_latency, 6 * IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE / slots - dropped)
	WITH_PERF_METRICS(fetch_latency, PERF_METRICS.FETCH_LATENCY / sum - dropped)
	LET(branch_mispredicts, TOPDOWN.BR_MISPREDICT_SLOTS / slots)
	WITH_PERF_METRICS(branch_mispredicts, PERF_METRICS.BRANCH_MISPREDICTS / sum)
	LET(memory_bound, TOPDOWN.MEMORY_BOUND_SLOTS / slots)
	WITH_PERF_METRICS(memory_bound, PERF_METRICS.MEMORY_BOUND / sum)
	LET(heavy_operations, UOPS_RETIRED.HEAVY / slots)
	WITH_PERF_METRICS(heavy_operations, PERF_METRICS.HEAVY_OPERATIONS / sum)

	FOR(LION_COVE)
	LET(frontend_bound, undelivered)
	LET(fetch_latency, IDQ_BUBBLES.FETCH_LATENCY / CPU_CLK_UNHALTED.THREAD)
	WITH_PERF_METRICS(fetch_latency, PERF_METRICS.FETCH_LATENCY / sum)
	WITH_PERF_METRICS(bad_speculation, PERF_METRICS.BAD_SPECULATION / sum);

#define GOLDMONT " glm glp"
#define TREMONT " snr ehl"
#define GRACEMONT " adl_grt adln"
#define CRESTMONT " mtl_cmt arl_cmt srf grr"
#define SKYMONT " lnl_skt arl_skt"

static const char atoms[] =
	FOR(GOLDMONT TREMONT GRACEMONT CRESTMONT SKYMONT)
	LET(clocks, CPU_CLK_UNHALTED.CORE)
	LET(frontend_bound, TOPDOWN_FE_BOUND.ALL / slots)
	LET(backend_bound, TOPDOWN_BE_BOUND.ALL / slots)
	LET(retiring, TOPDOWN_RETIRING.ALL / slots)

	FOR(GOLDMONT)
	LET(slots, 3 * clocks)
	LET(frontend_bound, UOPS_NOT_DELIVERED.ANY / slots)
	LET(bad_speculation, (UOPS_ISSUED.ANY - UOPS_RETIRED.ANY +
	    ISSUE_SLOTS_NOT_CONSUMED.RECOVERY) / slots)
	LET(backend_bound, ISSUE_SLOTS_NOT_CONSUMED.RESOURCE_FULL / slots)
	LET(retiring, UOPS_RETIRED.ANY / slots)

	FOR(GOLDMONT TREMONT)
	LET(ms_uops, UOPS_RETIRED.MS / slots)

	FOR(TREMONT GRACEMONT CRESTMONT SKYMONT)
	LET(branch_mispredicts, TOPDOWN_BAD_SPECULATION.MISPREDICT / slots)

	FOR(TREMONT)
	LET(slots, 4 * clocks)
	LET(fetch_latency, (TOPDOWN_FE_BOUND.ITLB + TOPDOWN_FE_BOUND.ICACHE +
	    TOPDOWN_FE_BOUND.BRANCH_DETECT + TOPDOWN_FE_BOUND.BRANCH_RESTEER) / slots)
	LET(fetch_bandwidth, (TOPDOWN_FE_BOUND.CISC + TOPDOWN_FE_BOUND.DECODE +
	    TOPDOWN_FE_BOUND.PREDECODE + TOPDOWN_FE_BOUND.OTHER) / slots)
	LET(bad_speculation, TOPDOWN_BAD_SPECULATION.ALL / slots)
	LET(machine_clears, TOPDOWN_BAD_SPECULATION.MONUKE / slots)
	LET(memory_bound, (MEM_BOUND_STALLS.LOAD_L2_HIT + MEM_BOUND_STALLS.LOAD_LLC_HIT +
	    MEM_BOUND_STALLS.LOAD_DRAM_HIT + MEM_BOUND_STALLS.STORE_BUFFER_FULL) / clocks)
	LET(core_bound, max(0, backend_bound - memory_bound))
	LET(base, retiring - ms_uops)

	FOR(GRACEMONT CRESTMONT SKYMONT)
	LET(ifetch_latency, TOPDOWN_FE_BOUND.FRONTEND_LATENCY / slots)
	LET(ifetch_bandwidth, TOPDOWN_FE_BOUND.FRONTEND_BANDWIDTH / slots)
	LET(machine_clears, TOPDOWN_BAD_SPECULATION.MACHINE_CLEARS / slots)
	LET(core_bound, TOPDOWN_BE_BOUND.ALLOC_RESTRICTIONS / slots)
	LET(resource_bound, backend_bound - core_bound)

	FOR(GRACEMONT)
	LET(slots, 5 * clocks)
	LET(bad_speculation, 1 - frontend_bound - backend_bound - retiring)

	FOR(CRESTMONT SKYMONT)
	LET(bad_speculation, TOPDOWN_BAD_SPECULATION.ALL_P / slots)
	LET(backend_bound, TOPDOWN_BE_BOUND.ALL_P / slots)

	FOR(CRESTMONT)
	LET(slots, 6 * clocks)
	LET(frontend_bound, TOPDOWN_FE_BOUND.ALL_P / slots)
	LET(retiring, TOPDOWN_RETIRING.ALL_P / slots)

	FOR(SKYMONT)
	LET(slots, 8 * clocks);
/* clang-format on */

const char *const p4pmu_intel_topdown[] = { four_wide_cores, wider_cores, atoms, NULL };
