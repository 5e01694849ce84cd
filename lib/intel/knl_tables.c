/* Generated from knl.events by tools/intel_tables.py; edit those. The names and
 * encodings are Intel's: see LICENSE.intel. */
/* clang-format off */
#include "intel/tables.h"

#pragma GCC diagnostic ignored "-Woverlength-strings"

static const char text[] =
	"\0"
	"ANY_P\0"
	"Instructions retired\0"
	"ANY\0"
	"Instructions retired (fixed counter 0)\0"
	"ANY_PS\0"
	"Instructions retired (for precise sampling)\0"
	"INST_RETIRED\0"
	"THREAD_P\0"
	"Unhalted cycles of the core clock\0"
	"THREAD\0"
	"Unhalted cycles of the core clock (fixed counter 1)\0"
	"REF\0"
	"Unhalted cycles of the reference clock\0"
	"REF_TSC\0"
	"Unhalted cycles at the TSC's rate (fixed counter 2)\0"
	"CPU_CLK_UNHALTED\0"
	"LD_BLOCK_ST_FORWARD\0"
	"Retired memory uops that had to be reissued: loads that overlap a store which cannot forward\0"
	"LD_BLOCK_STD_NOTREADY\0"
	"Retired memory uops that had to be reissued: loads that waited for a store's data\0"
	"ST_SPLITS\0"
	"Retired memory uops that had to be reissued: stores across two cache lines\0"
	"LD_SPLITS\0"
	"Retired memory uops that had to be reissued: loads across two cache lines\0"
	"LOCK\0"
	"Retired memory uops that had to be reissued: locked loads\0"
	"STA_FULL\0"
	"Retired memory uops that had to be reissued: stores that found the store address buffer full\0"
	"ANY_LD\0"
	"Retired memory uops that had to be reissued: all loads\0"
	"ANY_ST\0"
	"Retired memory uops that had to be reissued: all stores\0"
	"RECYCLEQ\0"
	"L1_MISS_LOADS\0"
	"Retired memory uops: loads that missed the L1 data cache\0"
	"L2_HIT_LOADS\0"
	"Retired memory uops: loads that hit the L2\0"
	"L2_MISS_LOADS\0"
	"Retired memory uops: loads that missed the L2\0"
	"DTLB_MISS_LOADS\0"
	"Retired memory uops: loads that missed the data TLB\0"
	"UTLB_MISS_LOADS\0"
	"Retired memory uops: loads that missed the micro TLB\0"
	"HITM\0"
	"Retired memory uops: loads served by a modified line of the tile's other core\0"
	"ALL_LOADS\0"
	"Retired memory uops: all loads\0"
	"ALL_STORES\0"
	"Retired memory uops: all stores\0"
	"MEM_UOPS_RETIRED\0"
	"D_SIDE_CYCLES\0"
	"Page walks for data, in cycles\0"
	"D_SIDE_WALKS\0"
	"Page walks for data\0"
	"I_SIDE_CYCLES\0"
	"Page walks for instructions, in cycles\0"
	"I_SIDE_WALKS\0"
	"Page walks for instructions\0"
	"CYCLES\0"
	"Page walks of both kinds, in cycles\0"
	"WALKS\0"
	"Page walks of both kinds\0"
	"PAGE_WALKS\0"
	"MISS\0"
	"Requests to the L2 that missed\0"
	"REFERENCE\0"
	"Requests to the L2\0"
	"L2_REQUESTS\0"
	"ALL\0"
	"Requests that the L2 turned away because its outgoing queue was full\0"
	"L2_REQUESTS_REJECT\0"
	"Requests of this core that the L2's queue turned away\0"
	"CORE_REJECT_L2Q\0"
	"ALLOC_XQ\0"
	"L2 prefetches that got a place in the outgoing queue\0"
	"L2_PREFETCHER\0"
	"HIT\0"
	"Instruction fetches that hit the instruction cache\0"
	"MISSES\0"
	"Instruction fetches that missed the instruction cache\0"
	"ACCESSES\0"
	"Instruction fetches\0"
	"ICACHE\0"
	"ICACHE_FILL_PENDING_CYCLES\0"
	"Cycles in which fetch waited for an instruction cache miss\0"
	"FETCH_STALL\0"
	"MS\0"
	"Uops retired from microcode\0"
	"Uops retired\0"
	"SCALAR_SIMD\0"
	"Uops retired: scalar SSE and AVX work\0"
	"PACKED_SIMD\0"
	"Uops retired: packed SSE and AVX work\0"
	"UOPS_RETIRED\0"
	"SMC\0"
	"Pipeline flushes for self-modifying code\0"
	"MEMORY_ORDERING\0"
	"Pipeline flushes to keep memory accesses in order\0"
	"FP_ASSIST\0"
	"Pipeline flushes for a floating-point assist\0"
	"Pipeline flushes of any cause\0"
	"MACHINE_CLEARS\0"
	"ALL_BRANCHES\0"
	"Retired branches\0"
	"JCC\0"
	"Retired branches: conditional jumps\0"
	"FAR_BRANCH\0"
	"Retired branches: far transfers\0"
	"NON_RETURN_IND\0"
	"Retired branches: near indirect jumps and calls\0"
	"RETURN\0"
	"Retired branches: near returns\0"
	"CALL\0"
	"Retired branches: near calls\0"
	"IND_CALL\0"
	"Retired branches: near indirect calls\0"
	"REL_CALL\0"
	"Retired branches: near direct calls\0"
	"TAKEN_JCC\0"
	"Retired branches: conditional jumps that were taken\0"
	"BR_INST_RETIRED\0"
	"Mispredicted branches\0"
	"Mispredicted branches: conditional jumps\0"
	"Mispredicted branches: far transfers\0"
	"Mispredicted branches: near indirect jumps and calls\0"
	"Mispredicted branches: near returns\0"
	"Mispredicted branches: near calls\0"
	"Mispredicted branches: near indirect calls\0"
	"Mispredicted branches: near direct calls\0"
	"Mispredicted branches: conditional jumps that were taken\0"
	"BR_MISP_RETIRED\0"
	"ROB_FULL\0"
	"Cycles in which no uop was allocated, with the reorder buffer full\0"
	"MISPREDICTS\0"
	"Cycles in which no uop was allocated, waiting for a mispredicted branch to retire\0"
	"RAT_STALL\0"
	"Cycles in which no uop was allocated, with renaming stalled\0"
	"Cycles in which no uop was allocated\0"
	"NOT_DELIVERED\0"
	"Cycles in which no uop was allocated, as the front end had none\0"
	"NO_ALLOC_CYCLES\0"
	"MEC\0"
	"Cycles in which allocation waited for the memory reservation station\0"
	"Cycles in which allocation waited for any reservation station\0"
	"RS_FULL_STALL\0"
	"Cycles in which the divider worked\0"
	"CYCLES_DIV_BUSY\0"
	"Times that decode corrected the branch predictor\0"
	"Times that decode corrected the branch predictor about a return\0"
	"COND\0"
	"Times that decode corrected the branch predictor about a conditional jump\0"
	"BACLEARS\0"
	"MS_ENTRY\0"
	"Microcode flows started\0"
	"MS_DECODED\0"
	"Requests that left the core, by kind and by who answered\0"
	"DEMAND_DATA_RD\0"
	"Demand reads\0"
	"DEMAND_RFO\0"
	"Demand writes\0"
	"DEMAND_CODE_RD\0"
	"Demand fetches\0"
	"PF_L2_RFO\0"
	"L2 prefetches for writing\0"
	"PF_L2_CODE_RD\0"
	"L2 prefetches of code\0"
	"PARTIAL_READS\0"
	"Reads of part of a line\0"
	"PARTIAL_WRITES\0"
	"Writes of part of a line\0"
	"UC_CODE_READS\0"
	"Uncached fetches\0"
	"BUS_LOCKS\0"
	"Bus locks and split locks\0"
	"FULL_STREAMING_STORES\0"
	"Streaming stores of a line\0"
	"PF_SOFTWARE\0"
	"Software prefetches\0"
	"PF_L1_DATA_RD\0"
	"L1 data prefetches\0"
	"PARTIAL_STREAMING_STORES\0"
	"Partial streaming stores\0"
	"STREAMING_STORES\0"
	"All streaming stores\0"
	"ANY_REQUEST\0"
	"All requests\0"
	"ANY_DATA_RD\0"
	"All data reads\0"
	"ANY_RFO\0"
	"All reads for ownership\0"
	"ANY_CODE_RD\0"
	"All code reads\0"
	"ANY_READ\0"
	"All reads\0"
	"ANY_PF_L2\0"
	"All L2 prefetches\0"
	"ANY_RESPONSE\0"
	"Requests with any answer\0"
	"OUTSTANDING\0"
	"Cycles that requests waited, summed\0"
	"DDR\0"
	"Requests served from DDR\0"
	"DDR_NEAR\0"
	"Requests served from this cluster's DDR\0"
	"DDR_FAR\0"
	"Requests served from another cluster's DDR\0"
	"MCDRAM\0"
	"Requests served from MCDRAM\0"
	"MCDRAM_NEAR\0"
	"Requests served from this cluster's MCDRAM\0"
	"MCDRAM_FAR\0"
	"Requests served from another cluster's MCDRAM\0"
	"L2_HIT_THIS_TILE_M\0"
	"Requests served from this tile's L2, modified\0"
	"L2_HIT_THIS_TILE_E\0"
	"Requests served from this tile's L2, exclusive\0"
	"L2_HIT_THIS_TILE_S\0"
	"Requests served from this tile's L2, shared\0"
	"L2_HIT_THIS_TILE_F\0"
	"Requests served from this tile's L2, in forward state\0"
	"L2_HIT_NEAR_TILE\0"
	"Requests served from a near tile's L2\0"
	"L2_HIT_NEAR_TILE_M\0"
	"Requests served from a near tile's L2, modified\0"
	"L2_HIT_NEAR_TILE_E_F\0"
	"Requests served from a near tile's L2, clean\0"
	"L2_HIT_FAR_TILE\0"
	"Requests served from a far tile's L2 (SNC4 mode only)\0"
	"L2_HIT_FAR_TILE_M\0"
	"Requests served from a far tile's L2, modified\0"
	"L2_HIT_FAR_TILE_E_F\0"
	"Requests served from a far tile's L2, clean (SNC4 mode only)\0"
	"L2_MISS\0"
	"Requests served from beyond this tile's L2\0"
	"NON_DRAM\0"
	"Requests served from an address that is not memory\0"
	"OFFCORE_RESPONSE\0"
	"INSTRUCTION_RETIRED\0"
	"INSTRUCTIONS_RETIRED\0"
	"UNHALTED_CORE_CYCLES\0"
	"REF_P\0"
	"BUS\0"
	"UNHALTED_REFERENCE_CYCLES\0"
	"LD_DCU_MISS\0"
	"LD_L2_MISS\0"
	"LD_UTLB_MISS\0"
	"LLC_MISSES\0"
	"LAST_LEVEL_CACHE_MISSES\0"
	"LLC_REFERENCES\0"
	"LAST_LEVEL_CACHE_REFERENCES\0"
	"BRANCH_INSTRUCTIONS_RETIRED\0"
	"FAR\0"
	"MISPREDICTED_BRANCH_RETIRED\0"
	"ENTRY\0"
	"OFFCORE_RESPONSE_0\0"
	"OFFCORE_RESPONSE_1\0"
	"DMND_DATA_RD\0"
	"DMND_RFO\0"
	"DMND_CODE_RD\0";

static const struct group groups[] = {
	{ 0 },
	{ 122, 1, 1, 3, 0x0 }, /* INST_RETIRED */
	{ 340, 4, 4, 4, 0x0 }, /* CPU_CLK_UNHALTED */
	{ 1033, 8, 14, 8, 0x0 }, /* RECYCLEQ */
	{ 1533, 16, 22, 8, 0xff }, /* MEM_UOPS_RETIRED */
	{ 1796, 24, 28, 6, 0x0 }, /* PAGE_WALKS */
	{ 1872, 30, 31, 2, 0x0 }, /* L2_REQUESTS */
	{ 1957, 32, 32, 1, 0x0 }, /* L2_REQUESTS_REJECT */
	{ 2030, 33, 33, 1, 0x0 }, /* CORE_REJECT_L2Q */
	{ 2108, 34, 34, 1, 0x0 }, /* L2_PREFETCHER */
	{ 2267, 35, 37, 3, 0x0 }, /* ICACHE */
	{ 2360, 38, 38, 1, 0x0 }, /* FETCH_STALL */
	{ 2516, 39, 40, 4, 0x0 }, /* UOPS_RETIRED */
	{ 2725, 43, 43, 4, 0xf }, /* MACHINE_CLEARS */
	{ 3142, 47, 47, 9, 0x0 }, /* BR_INST_RETIRED */
	{ 3522, 56, 56, 9, 0x0 }, /* BR_MISP_RETIRED */
	{ 3893, 65, 68, 5, 0x0 }, /* NO_ALLOC_CYCLES */
	{ 4044, 70, 71, 2, 0x0 }, /* RS_FULL_STALL */
	{ 4093, 72, 72, 1, 0x0 }, /* CYCLES_DIV_BUSY */
	{ 4301, 73, 73, 3, 0x0 }, /* BACLEARS */
	{ 4343, 76, 76, 1, 0x0 }, /* MS_DECODED */
	{ 6215, 77, 0, 1, 0x0 }, /* OFFCORE_RESPONSE */
};

static const struct mask_row rows[] = {
	{ 0 },
	{ 0xc0, 1, 7, 0, 1, 0xff, 1, ROW_PRECISE }, /* ANY_P */
	{ 0xc0, 28, 32, 0, 1, 0xff, 1, ROW_PRECISE }, /* ANY */
	{ 0xc0, 71, 78, 0, 1, 0x1, 1, ROW_PRECISE | ROW_PEBS_ONLY }, /* ANY_PS */
	{ 0x3c, 135, 144, 0, 2, 0xff, 1, 0 }, /* THREAD_P */
	{ 0x3c, 178, 185, 0, 2, 0xff, 1, 0 }, /* THREAD */
	{ 0x13c, 237, 241, 0, 2, 0xff, 1, 0 }, /* REF */
	{ 0x300, 280, 288, 0, 2, 0xff, 1, 0 }, /* REF_TSC */
	{ 0x103, 357, 377, 0, 3, 0xff, 1, ROW_PRECISE }, /* LD_BLOCK_ST_FORWARD */
	{ 0x203, 470, 492, 0, 3, 0xff, 1, 0 }, /* LD_BLOCK_STD_NOTREADY */
	{ 0x403, 574, 584, 0, 3, 0xff, 1, 0 }, /* ST_SPLITS */
	{ 0x803, 659, 669, 0, 3, 0xff, 1, ROW_PRECISE }, /* LD_SPLITS */
	{ 0x1003, 743, 748, 0, 3, 0xff, 1, 0 }, /* LOCK */
	{ 0x2003, 806, 815, 0, 3, 0xff, 1, 0 }, /* STA_FULL */
	{ 0x4003, 908, 915, 0, 3, 0xff, 1, 0 }, /* ANY_LD */
	{ 0x8003, 970, 977, 0, 3, 0xff, 1, 0 }, /* ANY_ST */
	{ 0x104, 1042, 1056, 0, 4, 0xff, 1, 0 }, /* L1_MISS_LOADS */
	{ 0x204, 1113, 1126, 0, 4, 0xff, 1, ROW_PRECISE }, /* L2_HIT_LOADS */
	{ 0x404, 1169, 1183, 0, 4, 0xff, 1, ROW_PRECISE }, /* L2_MISS_LOADS */
	{ 0x804, 1229, 1245, 0, 4, 0xff, 1, ROW_PRECISE }, /* DTLB_MISS_LOADS */
	{ 0x1004, 1297, 1313, 0, 4, 0xff, 1, 0 }, /* UTLB_MISS_LOADS */
	{ 0x2004, 1366, 1371, 0, 4, 0xff, 1, ROW_PRECISE }, /* HITM */
	{ 0x4004, 1449, 1459, 0, 4, 0xff, 1, 0 }, /* ALL_LOADS */
	{ 0x8004, 1490, 1501, 0, 4, 0xff, 1, 0 }, /* ALL_STORES */
	{ 0x105, 1550, 1564, 0, 5, 0xff, 1, 0 }, /* D_SIDE_CYCLES */
	{ 0x40105, 1595, 1608, 0, 5, 0xff, 1, 0 }, /* D_SIDE_WALKS */
	{ 0x205, 1628, 1642, 0, 5, 0xff, 1, 0 }, /* I_SIDE_CYCLES */
	{ 0x40205, 1681, 1694, 0, 5, 0xff, 1, 0 }, /* I_SIDE_WALKS */
	{ 0x305, 1722, 1729, 0, 5, 0xff, 1, 0 }, /* CYCLES */
	{ 0x40305, 1765, 1771, 0, 5, 0xff, 1, 0 }, /* WALKS */
	{ 0x412e, 1807, 1812, 0, 6, 0xff, 1, 0 }, /* MISS */
	{ 0x4f2e, 1843, 1853, 0, 6, 0xff, 1, 0 }, /* REFERENCE */
	{ 0x30, 1884, 1888, 0, 7, 0xff, 1, 0 }, /* ALL */
	{ 0x31, 1884, 1976, 0, 8, 0xff, 1, 0 }, /* ALL */
	{ 0x43e, 2046, 2055, 0, 9, 0xff, 1, 0 }, /* ALLOC_XQ */
	{ 0x180, 2122, 2126, 0, 10, 0xff, 1, 0 }, /* HIT */
	{ 0x280, 2177, 2184, 0, 10, 0xff, 1, 0 }, /* MISSES */
	{ 0x380, 2238, 2247, 0, 10, 0xff, 1, 0 }, /* ACCESSES */
	{ 0x486, 2274, 2301, 0, 11, 0xff, 1, 0 }, /* ICACHE_FILL_PENDING_CYCLES */
	{ 0x1c2, 2372, 2375, 0, 12, 0xff, 1, 0 }, /* MS */
	{ 0x10c2, 1884, 2403, 0, 12, 0xff, 1, 0 }, /* ALL */
	{ 0x20c2, 2416, 2428, 0, 12, 0xff, 1, 0 }, /* SCALAR_SIMD */
	{ 0x40c2, 2466, 2478, 0, 12, 0xff, 1, 0 }, /* PACKED_SIMD */
	{ 0x1c3, 2529, 2533, 0, 13, 0xff, 1, 0 }, /* SMC */
	{ 0x2c3, 2574, 2590, 0, 13, 0xff, 1, 0 }, /* MEMORY_ORDERING */
	{ 0x4c3, 2640, 2650, 0, 13, 0xff, 1, 0 }, /* FP_ASSIST */
	{ 0x8c3, 1884, 2695, 0, 13, 0xff, 1, 0 }, /* ALL */
	{ 0xc4, 2740, 2753, 0, 14, 0xff, 1, ROW_PRECISE }, /* ALL_BRANCHES */
	{ 0x7ec4, 2770, 2774, 0, 14, 0xff, 1, ROW_PRECISE }, /* JCC */
	{ 0xbfc4, 2810, 2821, 0, 14, 0xff, 1, ROW_PRECISE }, /* FAR_BRANCH */
	{ 0xebc4, 2853, 2868, 0, 14, 0xff, 1, ROW_PRECISE }, /* NON_RETURN_IND */
	{ 0xf7c4, 2916, 2923, 0, 14, 0xff, 1, ROW_PRECISE }, /* RETURN */
	{ 0xf9c4, 2954, 2959, 0, 14, 0xff, 1, ROW_PRECISE }, /* CALL */
	{ 0xfbc4, 2988, 2997, 0, 14, 0xff, 1, ROW_PRECISE }, /* IND_CALL */
	{ 0xfdc4, 3035, 3044, 0, 14, 0xff, 1, ROW_PRECISE }, /* REL_CALL */
	{ 0xfec4, 3080, 3090, 0, 14, 0xff, 1, ROW_PRECISE }, /* TAKEN_JCC */
	{ 0xc5, 2740, 3158, 0, 15, 0xff, 1, ROW_PRECISE }, /* ALL_BRANCHES */
	{ 0x7ec5, 2770, 3180, 0, 15, 0xff, 1, ROW_PRECISE }, /* JCC */
	{ 0xbfc5, 2810, 3221, 0, 15, 0xff, 1, ROW_PRECISE }, /* FAR_BRANCH */
	{ 0xebc5, 2853, 3258, 0, 15, 0xff, 1, ROW_PRECISE }, /* NON_RETURN_IND */
	{ 0xf7c5, 2916, 3311, 0, 15, 0xff, 1, ROW_PRECISE }, /* RETURN */
	{ 0xf9c5, 2954, 3347, 0, 15, 0xff, 1, ROW_PRECISE }, /* CALL */
	{ 0xfbc5, 2988, 3381, 0, 15, 0xff, 1, ROW_PRECISE }, /* IND_CALL */
	{ 0xfdc5, 3035, 3424, 0, 15, 0xff, 1, ROW_PRECISE }, /* REL_CALL */
	{ 0xfec5, 3080, 3465, 0, 15, 0xff, 1, ROW_PRECISE }, /* TAKEN_JCC */
	{ 0x1ca, 3538, 3547, 0, 16, 0xff, 1, 0 }, /* ROB_FULL */
	{ 0x4ca, 3614, 3626, 0, 16, 0xff, 1, 0 }, /* MISPREDICTS */
	{ 0x20ca, 3708, 3718, 0, 16, 0xff, 1, 0 }, /* RAT_STALL */
	{ 0x7fca, 1884, 3778, 0, 16, 0xff, 1, 0 }, /* ALL */
	{ 0x90ca, 3815, 3829, 0, 16, 0xff, 1, 0 }, /* NOT_DELIVERED */
	{ 0x1cb, 3909, 3913, 0, 17, 0xff, 1, 0 }, /* MEC */
	{ 0x1fcb, 1884, 3982, 0, 17, 0xff, 1, 0 }, /* ALL */
	{ 0x1cd, 1884, 4058, 0, 18, 0xff, 1, 0 }, /* ALL */
	{ 0x1e6, 1884, 4109, 0, 19, 0xff, 1, 0 }, /* ALL */
	{ 0x8e6, 2916, 4158, 0, 19, 0xff, 1, 0 }, /* RETURN */
	{ 0x10e6, 4222, 4227, 0, 19, 0xff, 1, 0 }, /* COND */
	{ 0x1e7, 4310, 4319, 0, 20, 0xff, 1, 0 }, /* MS_ENTRY */
	{ 0x1b7, 0, 4354, 0, 21, 0xff, 1, 0 }, /*  */
};

static const struct part parts[] = {
	{ 0x1, 0x36fff00000, 4411, 4426, 1, 0 }, /* DEMAND_DATA_RD */
	{ 0x2, 0x3ffff00000, 4439, 4450, 1, 0 }, /* DEMAND_RFO */
	{ 0x4, 0x3ffff00000, 4464, 4479, 1, 0 }, /* DEMAND_CODE_RD */
	{ 0x20, 0xb7ffd00000, 4494, 4504, 1, 0 }, /* PF_L2_RFO */
	{ 0x40, 0x3fadf00000, 4530, 4544, 1, 0 }, /* PF_L2_CODE_RD */
	{ 0x80, 0xbffff00000, 4566, 4580, 1, 0 }, /* PARTIAL_READS */
	{ 0x100, 0x3fff900000, 4604, 4619, 1, 0 }, /* PARTIAL_WRITES */
	{ 0x200, 0x37fff00000, 4644, 4658, 1, 0 }, /* UC_CODE_READS */
	{ 0x400, 0x3ffff00000, 4675, 4685, 1, 0 }, /* BUS_LOCKS */
	{ 0x800, 0x100000, 4711, 4733, 1, 0 }, /* FULL_STREAMING_STORES */
	{ 0x1000, 0x3ffff00000, 4760, 4772, 1, 0 }, /* PF_SOFTWARE */
	{ 0x2000, 0x3ffdf00000, 4792, 4806, 1, 0 }, /* PF_L1_DATA_RD */
	{ 0x4000, 0x100000, 4825, 4850, 1, 0 }, /* PARTIAL_STREAMING_STORES */
	{ 0x4800, 0x100000, 4875, 4892, 1, 0 }, /* STREAMING_STORES */
	{ 0x8000, 0x7ffff00000, 4913, 4925, 1, PART_DEFAULT | PART_EXCLUSIVE }, /* ANY_REQUEST */
	{ 0x3081, 0x3ffff00000, 4938, 4950, 1, 0 }, /* ANY_DATA_RD */
	{ 0x22, 0x3ffff00000, 4965, 4973, 1, 0 }, /* ANY_RFO */
	{ 0x44, 0x3ffff00000, 4997, 5009, 1, 0 }, /* ANY_CODE_RD */
	{ 0x32e7, 0x3ffff00000, 5024, 5033, 1, 0 }, /* ANY_READ */
	{ 0x60, 0x3fbfb00000, 5043, 5053, 1, 0 }, /* ANY_PF_L2 */
	{ 0x10000, 0x0, 5071, 5084, 1, PART_DEFAULT | PART_EXCLUSIVE }, /* ANY_RESPONSE */
	{ 0x4000000000, 0x0, 5109, 5121, 1, PART_EXCLUSIVE }, /* OUTSTANDING */
	{ 0x181800000, 0x0, 5157, 5161, 1, 0 }, /* DDR */
	{ 0x80800000, 0x0, 5186, 5195, 1, 0 }, /* DDR_NEAR */
	{ 0x101000000, 0x0, 5235, 5243, 1, 0 }, /* DDR_FAR */
	{ 0x180600000, 0x0, 5286, 5293, 1, 0 }, /* MCDRAM */
	{ 0x80200000, 0x0, 5321, 5333, 1, 0 }, /* MCDRAM_NEAR */
	{ 0x100400000, 0x0, 5376, 5387, 1, 0 }, /* MCDRAM_FAR */
	{ 0x2000000, 0x0, 5433, 5452, 1, 0 }, /* L2_HIT_THIS_TILE_M */
	{ 0x4000000, 0x0, 5498, 5517, 1, 0 }, /* L2_HIT_THIS_TILE_E */
	{ 0x8000000, 0x0, 5564, 5583, 1, 0 }, /* L2_HIT_THIS_TILE_S */
	{ 0x10000000, 0x0, 5627, 5646, 1, 0 }, /* L2_HIT_THIS_TILE_F */
	{ 0x1800180000, 0x0, 5700, 5717, 1, 0 }, /* L2_HIT_NEAR_TILE */
	{ 0x1000080000, 0x0, 5755, 5774, 1, 0 }, /* L2_HIT_NEAR_TILE_M */
	{ 0x800080000, 0x0, 5822, 5843, 1, 0 }, /* L2_HIT_NEAR_TILE_E_F */
	{ 0x1800400000, 0x0, 5888, 5904, 1, 0 }, /* L2_HIT_FAR_TILE */
	{ 0x1000400000, 0x0, 5958, 5976, 1, 0 }, /* L2_HIT_FAR_TILE_M */
	{ 0x800400000, 0x0, 6023, 6043, 1, 0 }, /* L2_HIT_FAR_TILE_E_F */
	{ 0x1981f80000, 0x0, 6104, 6112, 1, 0 }, /* L2_MISS */
	{ 0x2000020000, 0x0, 6155, 6164, 1, 0 }, /* NON_DRAM */
};

static const struct key keys[512] = {
	[1] = { 357, 8, 19, 3, KEY_ROW }, /* LD_BLOCK_ST_FORWARD */
	[2] = { 2274, 38, 26, 11, KEY_ROW }, /* ICACHE_FILL_PENDING_CYCLES */
	[11] = { 3142, 47, 15, 0, KEY_GROUP }, /* BR_INST_RETIRED */
	[12] = { 3522, 56, 15, 0, KEY_GROUP }, /* BR_MISP_RETIRED */
	[13] = { 3909, 70, 3, 17, KEY_ROW }, /* MEC */
	[23] = { 28, 71, 3, 17, KEY_ROW }, /* ANY */
	[31] = { 1884, 33, 3, 8, KEY_ROW }, /* ALL */
	[37] = { 4301, 73, 8, 0, KEY_GROUP }, /* BACLEARS */
	[39] = { 2030, 33, 15, 0, KEY_GROUP }, /* CORE_REJECT_L2Q */
	[40] = { 908, 14, 6, 3, KEY_ROW }, /* ANY_LD */
	[41] = { 3035, 54, 8, 14, KEY_ROW }, /* REL_CALL */
	[42] = { 2372, 39, 2, 12, KEY_ROW }, /* MS */
	[43] = { 2810, 58, 10, 15, KEY_ROW }, /* FAR_BRANCH */
	[44] = { 5958, 36, 17, 21, KEY_PART }, /* L2_HIT_FAR_TILE_M */
	[47] = { 2770, 57, 3, 15, KEY_ROW }, /* JCC */
	[49] = { 574, 10, 9, 3, KEY_ROW }, /* ST_SPLITS */
	[50] = { 4675, 8, 9, 21, KEY_PART }, /* BUS_LOCKS */
	[51] = { 178, 5, 6, 2, KEY_ROW }, /* THREAD */
	[53] = { 1765, 29, 5, 5, KEY_ROW }, /* WALKS */
	[54] = { 3815, 69, 13, 16, KEY_ROW }, /* NOT_DELIVERED */
	[55] = { 4464, 2, 14, 21, KEY_PART }, /* DEMAND_CODE_RD */
	[57] = { 4711, 9, 21, 21, KEY_PART }, /* FULL_STREAMING_STORES */
	[59] = { 1297, 20, 15, 4, KEY_ROW }, /* UTLB_MISS_LOADS */
	[60] = { 3893, 65, 15, 0, KEY_GROUP }, /* NO_ALLOC_CYCLES */
	[68] = { 5433, 28, 18, 21, KEY_PART }, /* L2_HIT_THIS_TILE_M */
	[72] = { 970, 15, 6, 3, KEY_ROW }, /* ANY_ST */
	[73] = { 2954, 61, 4, 15, KEY_ROW }, /* CALL */
	[74] = { 2416, 41, 11, 12, KEY_ROW }, /* SCALAR_SIMD */
	[75] = { 1843, 31, 9, 6, KEY_ROW }, /* REFERENCE */
	[76] = { 1449, 22, 9, 4, KEY_ROW }, /* ALL_LOADS */
	[79] = { 6215, 77, 16, 0, KEY_GROUP }, /* OFFCORE_RESPONSE */
	[80] = { 1366, 21, 4, 4, KEY_ROW }, /* HITM */
	[81] = { 1550, 24, 13, 5, KEY_ROW }, /* D_SIDE_CYCLES */
	[86] = { 1872, 30, 11, 0, KEY_GROUP }, /* L2_REQUESTS */
	[99] = { 4825, 12, 24, 21, KEY_PART }, /* PARTIAL_STREAMING_STORES */
	[100] = { 2916, 74, 6, 19, KEY_ROW }, /* RETURN */
	[102] = { 28, 68, 3, 16, KEY_ROW }, /* ANY */
	[106] = { 6548, 0, 12, 21, KEY_PART }, /* DMND_DATA_RD */
	[109] = { 1884, 32, 3, 7, KEY_ROW }, /* ALL */
	[110] = { 6377, 30, 23, 0, KEY_ROW }, /* LAST_LEVEL_CACHE_MISSES */
	[111] = { 5286, 25, 6, 21, KEY_PART }, /* MCDRAM */
	[113] = { 6330, 16, 11, 4, KEY_ROW }, /* LD_DCU_MISS */
	[120] = { 2810, 49, 10, 14, KEY_ROW }, /* FAR_BRANCH */
	[126] = { 1628, 26, 13, 5, KEY_ROW }, /* I_SIDE_CYCLES */
	[127] = { 2770, 48, 3, 14, KEY_ROW }, /* JCC */
	[132] = { 2466, 42, 11, 12, KEY_ROW }, /* PACKED_SIMD */
	[133] = { 4343, 76, 10, 0, KEY_GROUP }, /* MS_DECODED */
	[134] = { 1595, 25, 12, 5, KEY_ROW }, /* D_SIDE_WALKS */
	[136] = { 1113, 17, 12, 4, KEY_ROW }, /* L2_HIT_LOADS */
	[138] = { 5321, 26, 11, 21, KEY_PART }, /* MCDRAM_NEAR */
	[143] = { 3538, 65, 8, 16, KEY_ROW }, /* ROB_FULL */
	[144] = { 5564, 30, 18, 21, KEY_PART }, /* L2_HIT_THIS_TILE_S */
	[147] = { 4875, 13, 16, 21, KEY_PART }, /* STREAMING_STORES */
	[148] = { 1884, 46, 3, 13, KEY_ROW }, /* ALL */
	[150] = { 2574, 44, 15, 13, KEY_ROW }, /* MEMORY_ORDERING */
	[151] = { 5627, 31, 18, 21, KEY_PART }, /* L2_HIT_THIS_TILE_F */
	[152] = { 2954, 52, 4, 14, KEY_ROW }, /* CALL */
	[154] = { 6252, 2, 20, 0, KEY_ROW }, /* INSTRUCTIONS_RETIRED */
	[155] = { 6155, 39, 8, 21, KEY_PART }, /* NON_DRAM */
	[168] = { 4997, 17, 11, 21, KEY_PART }, /* ANY_CODE_RD */
	[174] = { 4965, 16, 7, 21, KEY_PART }, /* ANY_RFO */
	[180] = { 1681, 27, 12, 5, KEY_ROW }, /* I_SIDE_WALKS */
	[181] = { 28, 56, 3, 15, KEY_ROW }, /* ANY */
	[183] = { 1042, 16, 13, 4, KEY_ROW }, /* L1_MISS_LOADS */
	[184] = { 1169, 18, 13, 4, KEY_ROW }, /* L2_MISS_LOADS */
	[186] = { 2988, 62, 8, 15, KEY_ROW }, /* IND_CALL */
	[187] = { 1884, 73, 3, 19, KEY_ROW }, /* ALL */
	[190] = { 122, 1, 12, 0, KEY_GROUP }, /* INST_RETIRED */
	[191] = { 1, 1, 5, 1, KEY_ROW }, /* ANY_P */
	[201] = { 6342, 18, 10, 4, KEY_ROW }, /* LD_L2_MISS */
	[202] = { 4938, 15, 11, 21, KEY_PART }, /* ANY_DATA_RD */
	[204] = { 5186, 23, 8, 21, KEY_PART }, /* DDR_NEAR */
	[220] = { 280, 7, 7, 2, KEY_ROW }, /* REF_TSC */
	[221] = { 4604, 6, 14, 21, KEY_PART }, /* PARTIAL_WRITES */
	[225] = { 5376, 27, 10, 21, KEY_PART }, /* MCDRAM_FAR */
	[227] = { 1884, 40, 3, 12, KEY_ROW }, /* ALL */
	[228] = { 2725, 43, 14, 0, KEY_GROUP }, /* MACHINE_CLEARS */
	[231] = { 4310, 76, 8, 20, KEY_ROW }, /* MS_ENTRY */
	[237] = { 1796, 24, 10, 0, KEY_GROUP }, /* PAGE_WALKS */
	[239] = { 5888, 35, 15, 21, KEY_PART }, /* L2_HIT_FAR_TILE */
	[247] = { 3708, 67, 9, 16, KEY_ROW }, /* RAT_STALL */
	[248] = { 6476, 56, 27, 0, KEY_ROW }, /* MISPREDICTED_BRANCH_RETIRED */
	[249] = { 5755, 33, 18, 21, KEY_PART }, /* L2_HIT_NEAR_TILE_M */
	[255] = { 237, 6, 3, 2, KEY_ROW }, /* REF */
	[260] = { 28, 47, 3, 14, KEY_ROW }, /* ANY */
	[262] = { 28, 2, 3, 1, KEY_ROW }, /* ANY */
	[263] = { 4644, 7, 13, 21, KEY_PART }, /* UC_CODE_READS */
	[264] = { 5700, 32, 16, 21, KEY_PART }, /* L2_HIT_NEAR_TILE */
	[265] = { 2988, 53, 8, 14, KEY_ROW }, /* IND_CALL */
	[266] = { 1884, 72, 3, 18, KEY_ROW }, /* ALL */
	[267] = { 5157, 22, 3, 21, KEY_PART }, /* DDR */
	[271] = { 1533, 16, 16, 0, KEY_GROUP }, /* MEM_UOPS_RETIRED */
	[272] = { 6529, 77, 18, 0, KEY_SECOND_OFFCORE }, /* OFFCORE_RESPONSE_1 */
	[273] = { 2122, 35, 3, 10, KEY_ROW }, /* HIT */
	[275] = { 6273, 5, 20, 0, KEY_ROW }, /* UNHALTED_CORE_CYCLES */
	[276] = { 4093, 72, 15, 0, KEY_GROUP }, /* CYCLES_DIV_BUSY */
	[279] = { 4494, 3, 9, 21, KEY_PART }, /* PF_L2_RFO */
	[280] = { 5109, 21, 11, 21, KEY_PART }, /* OUTSTANDING */
	[289] = { 5235, 24, 7, 21, KEY_PART }, /* DDR_FAR */
	[292] = { 6416, 31, 27, 0, KEY_ROW }, /* LAST_LEVEL_CACHE_REFERENCES */
	[296] = { 1722, 28, 6, 5, KEY_ROW }, /* CYCLES */
	[297] = { 6353, 20, 12, 4, KEY_ROW }, /* LD_UTLB_MISS */
	[298] = { 2853, 59, 14, 15, KEY_ROW }, /* NON_RETURN_IND */
	[304] = { 5822, 34, 20, 21, KEY_PART }, /* L2_HIT_NEAR_TILE_E_F */
	[305] = { 2046, 34, 8, 9, KEY_ROW }, /* ALLOC_XQ */
	[308] = { 5498, 29, 18, 21, KEY_PART }, /* L2_HIT_THIS_TILE_E */
	[311] = { 6294, 6, 5, 2, KEY_ROW }, /* REF_P */
	[312] = { 1229, 19, 15, 4, KEY_ROW }, /* DTLB_MISS_LOADS */
	[313] = { 1807, 30, 4, 6, KEY_ROW }, /* MISS */
	[317] = { 743, 12, 4, 3, KEY_ROW }, /* LOCK */
	[318] = { 3614, 66, 11, 16, KEY_ROW }, /* MISPREDICTS */
	[319] = { 1033, 8, 8, 0, KEY_GROUP }, /* RECYCLEQ */
	[320] = { 4439, 1, 10, 21, KEY_PART }, /* DEMAND_RFO */
	[321] = { 4530, 4, 13, 21, KEY_PART }, /* PF_L2_CODE_RD */
	[322] = { 1490, 23, 10, 4, KEY_ROW }, /* ALL_STORES */
	[324] = { 2740, 56, 12, 15, KEY_ROW }, /* ALL_BRANCHES */
	[329] = { 1957, 32, 18, 0, KEY_GROUP }, /* L2_REQUESTS_REJECT */
	[331] = { 6366, 30, 10, 0, KEY_ROW }, /* LLC_MISSES */
	[334] = { 6561, 1, 8, 21, KEY_PART }, /* DMND_RFO */
	[339] = { 28, 46, 3, 13, KEY_ROW }, /* ANY */
	[341] = { 2267, 35, 6, 0, KEY_GROUP }, /* ICACHE */
	[343] = { 6300, 6, 3, 2, KEY_ROW }, /* BUS */
	[344] = { 1884, 71, 3, 17, KEY_ROW }, /* ALL */
	[360] = { 4044, 70, 13, 0, KEY_GROUP }, /* RS_FULL_STALL */
	[363] = { 4411, 0, 14, 21, KEY_PART }, /* DEMAND_DATA_RD */
	[365] = { 5043, 19, 9, 21, KEY_PART }, /* ANY_PF_L2 */
	[366] = { 6401, 31, 14, 0, KEY_ROW }, /* LLC_REFERENCES */
	[370] = { 135, 4, 8, 2, KEY_ROW }, /* THREAD_P */
	[371] = { 6104, 38, 7, 21, KEY_PART }, /* L2_MISS */
	[375] = { 2853, 50, 14, 14, KEY_ROW }, /* NON_RETURN_IND */
	[376] = { 470, 9, 21, 3, KEY_ROW }, /* LD_BLOCK_STD_NOTREADY */
	[377] = { 28, 73, 3, 19, KEY_ROW }, /* ANY */
	[388] = { 71, 3, 6, 1, KEY_ROW }, /* ANY_PS */
	[390] = { 2108, 34, 13, 0, KEY_GROUP }, /* L2_PREFETCHER */
	[391] = { 6472, 49, 3, 14, KEY_ROW }, /* FAR */
	[394] = { 659, 11, 9, 3, KEY_ROW }, /* LD_SPLITS */
	[401] = { 2177, 36, 6, 10, KEY_ROW }, /* MISSES */
	[402] = { 2360, 38, 11, 0, KEY_GROUP }, /* FETCH_STALL */
	[403] = { 2516, 39, 12, 0, KEY_GROUP }, /* UOPS_RETIRED */
	[404] = { 2740, 47, 12, 14, KEY_ROW }, /* ALL_BRANCHES */
	[416] = { 2916, 60, 6, 15, KEY_ROW }, /* RETURN */
	[423] = { 1884, 68, 3, 16, KEY_ROW }, /* ALL */
	[425] = { 6304, 7, 25, 0, KEY_ROW }, /* UNHALTED_REFERENCE_CYCLES */
	[426] = { 4913, 14, 11, 21, KEY_PART }, /* ANY_REQUEST */
	[429] = { 6510, 77, 18, 0, KEY_GROUP }, /* OFFCORE_RESPONSE_0 */
	[432] = { 3080, 64, 9, 15, KEY_ROW }, /* TAKEN_JCC */
	[441] = { 2640, 45, 9, 13, KEY_ROW }, /* FP_ASSIST */
	[443] = { 5024, 18, 8, 21, KEY_PART }, /* ANY_READ */
	[449] = { 6504, 76, 5, 20, KEY_ROW }, /* ENTRY */
	[452] = { 2529, 43, 3, 13, KEY_ROW }, /* SMC */
	[457] = { 6570, 2, 12, 21, KEY_PART }, /* DMND_CODE_RD */
	[459] = { 4760, 10, 11, 21, KEY_PART }, /* PF_SOFTWARE */
	[461] = { 806, 13, 8, 3, KEY_ROW }, /* STA_FULL */
	[462] = { 6444, 47, 27, 0, KEY_ROW }, /* BRANCH_INSTRUCTIONS_RETIRED */
	[469] = { 5071, 20, 12, 21, KEY_PART }, /* ANY_RESPONSE */
	[470] = { 340, 4, 16, 0, KEY_GROUP }, /* CPU_CLK_UNHALTED */
	[473] = { 908, 22, 6, 4, KEY_ROW }, /* ANY_LD */
	[474] = { 3035, 63, 8, 15, KEY_ROW }, /* REL_CALL */
	[478] = { 4792, 11, 13, 21, KEY_PART }, /* PF_L1_DATA_RD */
	[481] = { 4566, 5, 13, 21, KEY_PART }, /* PARTIAL_READS */
	[488] = { 2238, 37, 8, 10, KEY_ROW }, /* ACCESSES */
	[495] = { 2916, 51, 6, 14, KEY_ROW }, /* RETURN */
	[496] = { 6023, 37, 19, 21, KEY_PART }, /* L2_HIT_FAR_TILE_E_F */
	[502] = { 4222, 75, 4, 19, KEY_ROW }, /* COND */
	[505] = { 970, 23, 6, 4, KEY_ROW }, /* ANY_ST */
	[507] = { 6232, 2, 19, 0, KEY_ROW }, /* INSTRUCTION_RETIRED */
	[511] = { 3080, 55, 9, 14, KEY_ROW }, /* TAKEN_JCC */
};

static const struct generic_row generic[GENERIC_ROWS] = {
	[0] = { 0x0, 0x3c, 4, false }, /* CPU_CYCLES */
	[1] = { 0x0, 0xc0, 1, false }, /* INSTRUCTIONS */
	[2] = { 0x0, 0x4f2e, 31, false }, /* CACHE_REFERENCES */
	[3] = { 0x0, 0x412e, 30, false }, /* CACHE_MISSES */
	[4] = { 0x0, 0xc4, 47, false }, /* BRANCH_INSTRUCTIONS */
	[5] = { 0x0, 0xc5, 56, false }, /* BRANCH_MISSES */
	[6] = { 0x0, 0x13c, 6, false }, /* BUS_CYCLES */
	[9] = { 0x0, 0x300, 7, false }, /* REF_CPU_CYCLES */
	[11] = { 0x0, 0x104, 16, false }, /* L1D.READ.MISS */
	[16] = { 0x0, 0x380, 37, false }, /* L1I.READ.ACCESS */
	[17] = { 0x0, 0x280, 36, false }, /* L1I.READ.MISS */
	[22] = { 0x10001, 0x1b7, 77, false }, /* LL.READ.ACCESS */
	[24] = { 0x10002, 0x1b7, 77, false }, /* LL.WRITE.ACCESS */
	[25] = { 0x3f81f80002, 0x1b7, 77, false }, /* LL.WRITE.MISS */
	[26] = { 0x10030, 0x1b7, 77, false }, /* LL.PREFETCH.ACCESS */
	[27] = { 0x3f81f80030, 0x1b7, 77, false }, /* LL.PREFETCH.MISS */
	[29] = { 0x0, 0x804, 19, false }, /* DTLB.READ.MISS */
	[34] = { 0x0, 0xc0, 1, false }, /* ITLB.READ.ACCESS */
	[35] = { 0x0, 0x40205, 27, false }, /* ITLB.READ.MISS */
	[40] = { 0x0, 0xc4, 47, false }, /* BPU.READ.ACCESS */
	[41] = { 0x0, 0xc5, 56, false }, /* BPU.READ.MISS */
	[18] = { 0x0, 0x0, 0, true }, /* L1I.WRITE.ACCESS */
	[19] = { 0x0, 0x0, 0, true }, /* L1I.WRITE.MISS */
	[36] = { 0x0, 0x0, 0, true }, /* ITLB.WRITE.ACCESS */
	[37] = { 0x0, 0x0, 0, true }, /* ITLB.WRITE.MISS */
	[38] = { 0x0, 0x0, 0, true }, /* ITLB.PREFETCH.ACCESS */
	[39] = { 0x0, 0x0, 0, true }, /* ITLB.PREFETCH.MISS */
	[42] = { 0x0, 0x0, 0, true }, /* BPU.WRITE.ACCESS */
	[43] = { 0x0, 0x0, 0, true }, /* BPU.WRITE.MISS */
	[44] = { 0x0, 0x0, 0, true }, /* BPU.PREFETCH.ACCESS */
	[45] = { 0x0, 0x0, 0, true }, /* BPU.PREFETCH.MISS */
};

const struct catalogue p4pmu_knl_catalogue = {
	.text = text, .groups = groups, .rows = rows, .parts = parts, .keys = keys,
	.generic = generic, .offcore_row = 77, .part_count = 40, .key_bits = 9,
	.default_request = 0x8000, .default_response = 0x10000,
};
