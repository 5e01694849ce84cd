/* Formulas for `stat -M`. */
#include "pmu/netburst/netburst.h"

#define INSTRUCTIONS "[instr_retired:NBOGUSNTAG:NBOGUSTAG]"
/* PKI is "per kilo-instruction". */
#define PER_1000(event) "1000 * [" event "] / " INSTRUCTIONS, "PKI"

/* On NetBurst, perf's cache-references and iTLB-loads count hits only. */
const struct p4pmu_metric p4pmu_netburst_metrics[] = {
	{ "ipc", INSTRUCTIONS " / [cycles]", "",
	  "Instructions retired per cycle, mispredicted paths left out" },
	{ "branch_miss_rate", "100 * [branch-misses] / [branch_retired:MMNP:MMNM:MMTP:MMTM]", "%",
	  "Share of branches that were mispredicted" },
	{ "cache_miss_rate", "100 * [cache-misses] / ([cache-references] + [cache-misses])", "%",
	  "Share of L2 and L3 accesses that missed" },
	{ "l1d_miss_rate", "100 * [L1-dcache-load-misses] / [memory_loads]", "%",
	  "Share of loads that missed L1" },
	{ "dtlb_miss_rate", "100 * [dTLB-load-misses] / [memory_loads]", "%",
	  "Share of loads that missed the data TLB" },
	{ "itlb_miss_rate", "100 * [iTLB-load-misses] / ([iTLB-loads] + [iTLB-load-misses])", "%",
	  "Share of look-ups that missed the instruction TLB" },
	{ "flops",
	  "([X87_FP_retired] + [scalar_SP_retired] + [scalar_DP_retired] + "
	  "4 * [packed_SP_retired] + 2 * [packed_DP_retired]) / seconds",
	  "FLOP/s", "Floating-point operations retired in a second" },
	{ "bus_utilization", "100 * [FSB_data_activity:DRDY_DRV:DRDY_OWN] / [cycles]", "%",
	  "Share of cycles in which this processor's data was on the bus" },
	{ "aliasing_64k", PER_1000("memory_cancel:64K_CONF"), "Aliasing conflicts in L1" },
	{ "failed_forwards", PER_1000("mob_load_replay_retired"), "Failed store forwarding" },
	{ "split_accesses", PER_1000("memory_complete:LSC:SSC"), "Accesses across a cache line" },
	{ "x87_assists", PER_1000("x87_assist:POAO:POAU:PREA"),
	  "x87 values that needed microcode" },
	{ "sse_assists", PER_1000("SSE_input_assist"), "SSE inputs that needed microcode" },
	{ "machine_clears", PER_1000("machine_clear:CLEAR:edge"), "Flushes of the pipeline" },
	/* The event cannot tell the threads apart, as cycles can, so it is its own divisor. */
	{ "trace_build_time", "100 * [TC_deliver_mode:DB:BD:BB:BI:IB] / [TC_deliver_mode:mask=255]",
	  "%", "Share of the trace cache's time spent building" },
	{ NULL, NULL, NULL, NULL },
};
