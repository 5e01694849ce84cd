/* What can be counted only with tags: the replay metrics, and the recipes. */
#include "pmu/netburst/netburst.h"

// clang-format off
/* SDM table 19-33. Bit 24 of PEBS_ENABLE turns tagging on; the others choose the cause. */
const struct replay_metric p4pmu_netburst_replays[REPLAY_METRICS] = {
	{ "L1_LD_MISS", "1stl_cache_load_miss_retired", "Loads retired that missed L1",
	  0x01000001, 0x01, 0, 0 },
	{ "L2_LD_MISS", "2ndl_cache_load_miss_retired",
	  "Loads retired that missed L2, where the miss was seen early", 0x01000002, 0x01, 0, 0 },
	{ "DTLB_LD_MISS", "dtlb_load_miss_retired", "Loads retired that missed the data TLB",
	  0x01000004, 0x01, 0, 0 },
	{ "DTLB_ST_MISS", "dtlb_store_miss_retired", "Stores retired that missed the data TLB",
	  0x01000004, 0x02, 0, 0 },
	{ "DTLB_ALL_MISS", "dtlb_all_miss_retired",
	  "Loads and stores retired that missed the data TLB", 0x01000004, 0x03, 0, 0 },
	{ "BR_MSP", "tagged_mispred_branch", "Mispredicted branches retired, fit for PEBS",
	  0x01018000, 0x10, 0, 0 },
	{ "MOB_LD_REPLAY", "mob_load_replay_retired",
	  "Loads retired that could not take their data from an earlier store",
	  0x01000200, 0x01, 0, PACK(MOB_LOAD_REPLAY, 0x30) },
	{ "SP_LD_RET", "split_load_retired", "Loads retired that crossed a cache line",
	  0x01000400, 0x01, NOT_EVEN, PACK(LOAD_PORT_REPLAY, 0x2) },
	{ "SP_ST_RET", "split_store_retired", "Stores retired that crossed a cache line",
	  0x01000400, 0x02, NOT_ODD, PACK(STORE_PORT_REPLAY, 0x2) },
};

#define ALL(key) PACK(key, 0x8000)

/* SDM tables 19-31 and 19-32, then those of PAPI's presets that no single event spells. */
const struct recipe p4pmu_netburst_recipes[RECIPES] = {
	{ "memory_loads", "Load uops retired", FRONT_END_EVENT, 0, { PACK(UOP_TYPE, 0x2) } },
	{ "memory_stores", "Store uops retired", FRONT_END_EVENT, 0, { PACK(UOP_TYPE, 0x4) } },
	{ "packed_SP_retired", "Uops retired on vectors of floats",
	  EXECUTION_EVENT, 0, { ALL(PACKED_SP_UOP) } },
	{ "packed_DP_retired", "Uops retired on vectors of doubles",
	  EXECUTION_EVENT, 0, { ALL(PACKED_DP_UOP) } },
	{ "scalar_SP_retired", "SSE uops retired on one float",
	  EXECUTION_EVENT, 0, { ALL(SCALAR_SP_UOP) } },
	{ "scalar_DP_retired", "SSE uops retired on one double",
	  EXECUTION_EVENT, 0, { ALL(SCALAR_DP_UOP) } },
	{ "64_bit_MMX_retired", "Integer vector uops retired on 64 bits",
	  EXECUTION_EVENT, 0, { ALL(MMX64_UOP) } },
	{ "128_bit_MMX_retired", "Integer vector uops retired on 128 bits",
	  EXECUTION_EVENT, 0, { ALL(MMX128_UOP) } },
	{ "X87_FP_retired", "x87 arithmetic uops retired",
	  EXECUTION_EVENT, 0, { ALL(X87_FP_UOP) } },
	{ "X87_SIMD_memory_moves_retired", "x87 and vector uops retired that only move data",
	  EXECUTION_EVENT, 0, { PACK(X87_SIMD_MOVES_UOP, 0x18) } },
	{ "PAPI_FP_OPS", "x87 uops, and SSE uops on one double, retired",
	  EXECUTION_EVENT, 1, { ALL(X87_FP_UOP), ALL(SCALAR_DP_UOP) } },
	{ "PAPI_VEC_INS", "Uops retired on vectors of floats or doubles",
	  EXECUTION_EVENT, 2, { ALL(PACKED_SP_UOP), ALL(PACKED_DP_UOP) } },
	{ "PAPI_TOT_INS", "Instructions retired on the path really taken",
	  INSTR_RETIRED, 0, { 0 } },
	{ "PAPI_LST_INS", "Load and store uops retired", FRONT_END_EVENT, 0, { PACK(UOP_TYPE, 0x6) } },
	{ "PAPI_FP_OPS_X87_SSE_SP", "x87 uops, and SSE uops on one float, retired",
	  EXECUTION_EVENT, 1, { ALL(X87_FP_UOP), ALL(SCALAR_SP_UOP) } },
	{ "PAPI_FP_OPS_SSE_SP_SSE_DP", "SSE uops retired on one float or double",
	  EXECUTION_EVENT, 1, { ALL(SCALAR_SP_UOP), ALL(SCALAR_DP_UOP) } },
	{ "PAPI_VEC_INS_MMX", "Integer vector uops retired",
	  EXECUTION_EVENT, 2, { ALL(MMX64_UOP), ALL(MMX128_UOP) } },
};
// clang-format on
