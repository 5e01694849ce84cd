/* The metrics of AMD's Zen cores. The top-down formulas are AMD's, as Linux's perf has them. They
 * take x / 0 as 0. */
#include "pmu/evtsel/metrics/metrics.h"

/* clang-format off */
#define LOADS_AND_STORES "[ls_dispatch:0x7]"

const struct p4pmu_metric p4pmu_amd_metrics[] = {
	IPC,
	BRANCH_MISS_RATE("[branch-misses]", "[branches]"),
	MISS_RATE("cache", "[cache-misses]", "[cache-references]", "Requests that missed the L2"),
	L1I_MISS_RATE("[ic_tag_hit_miss.instruction_cache_miss]",
		      "[ic_tag_hit_miss.all_instruction_cache_accesses]"),
	L1I_MISS_RATE("[ic_fw32_miss]", "[ic_fw32]"),
	MISS_RATE("l1d", "[L1-dcache-load-misses]", LOADS_AND_STORES,
		  "Data requests to the L2, per access"),
	L2_MISS_RATE("[cache-misses]", "[cache-references]"),
	MISS_RATE("dtlb", "[dTLB-load-misses]", LOADS_AND_STORES, "Accesses that needed a page walk"),
	MISS_RATE("itlb", "[iTLB-load-misses]", "[instructions]",
		  "Page walks for code, per instruction"),
	{ NULL, NULL, NULL, NULL },
};

static const char zen[] =
	FOR(" zen4 zen5 zen6")
	LET(slots, width * ls_not_halted_cyc)
	LET(frontend_bound, ratio(de_no_dispatch_per_slot.no_ops_from_frontend, slots))
	LET(bad_speculation, ratio(de_src_op_disp.all - ex_ret_ops, slots))
	LET(backend_bound, ratio(de_no_dispatch_per_slot.backend_stalls, slots))
	LET(smt_contention, ratio(de_no_dispatch_per_slot.smt_contention, slots))
	LET(retiring, ratio(ex_ret_ops, slots))
	LET(latency, ratio(width * starved, slots))
	LET(mispredicts, bad_speculation * ratio(ex_ret_brn_misp, ex_ret_brn_misp + resyncs))
	LET(restarts, bad_speculation * ratio(resyncs, ex_ret_brn_misp + resyncs))
	LET(memory, backend_bound * ratio(ex_no_retire.load_not_complete,
	    ex_no_retire.not_complete))
	LET(microcode, retiring * ratio(ex_ret_ucode_ops, ex_ret_ops))

	FOR(" zen4")
	LET(width, 6)
	LET(starved, de_no_dispatch_per_slot.no_ops_from_frontend:c6)
	LET(resyncs, resyncs_or_nc_redirects)
	LET(frontend_bound_latency, latency)
	LET(frontend_bound_bandwidth, frontend_bound - latency)
	LET(bad_speculation_mispredicts, mispredicts)
	LET(bad_speculation_pipeline_restarts, restarts)
	LET(backend_bound_memory, memory)
	LET(backend_bound_cpu, backend_bound - memory)
	LET(retiring_fastpath, retiring - microcode)
	LET(retiring_microcode, microcode)

	FOR(" zen5 zen6")
	LET(width, 8)
	LET(starved, de_no_dispatch_per_slot.no_ops_from_frontend:c8)
	LET(resyncs, bp_redirects.resync)
	LET(frontend_bound_by_latency, latency)
	LET(frontend_bound_by_bandwidth, frontend_bound - latency)
	LET(bad_speculation_from_mispredicts, mispredicts)
	LET(bad_speculation_from_pipeline_restarts, restarts)
	LET(backend_bound_by_memory, memory)
	LET(backend_bound_by_cpu, backend_bound - memory)
	LET(retiring_from_fastpath, retiring - microcode)
	LET(retiring_from_microcode, microcode)

	FOR(" zen6")
	LET(resyncs, bp_fe_redir.resync);
/* clang-format on */

const char *const p4pmu_amd_topdown[] = { zen, NULL };
