/* Generated from crestmont.events by tools/intel_tables.py; edit those. The names and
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
	"INST_RETIRED\0"
	"CORE_P\0"
	"Unhalted cycles of the core clock\0"
	"THREAD_P\0"
	"CORE\0"
	"Unhalted cycles of the core clock (fixed counter 1)\0"
	"THREAD\0"
	"REF_TSC_P\0"
	"Unhalted cycles at the TSC's rate\0"
	"REF_TSC\0"
	"Unhalted cycles at the TSC's rate (fixed counter 2)\0"
	"CPU_CLK_UNHALTED\0"
	"DATA_UNKNOWN\0"
	"Retired loads that an earlier store held up: its data was not ready\0"
	"STORE_FORWARD\0"
	"Retired loads that an earlier store held up: it overlapped and could not forward\0"
	"ADDRESS_ALIAS\0"
	"Retired loads that an earlier store held up: its address looked alike within a 4K page\0"
	"LD_BLOCKS\0"
	"ST_BUF\0"
	"Cycles in which the memory scheduler lacked a store buffer\0"
	"LD_BUF\0"
	"Cycles in which the memory scheduler lacked a load buffer\0"
	"RSV\0"
	"Cycles in which the memory scheduler lacked a reservation station entry\0"
	"ALL\0"
	"Cycles in which the memory scheduler lacked a buffer or an entry\0"
	"MEM_SCHEDULER_BLOCK\0"
	"L1_MISS\0"
	"Cycles in which the oldest load stalled on an L1 miss\0"
	"WCB_FULL\0"
	"Cycles in which the oldest load stalled for want of a request buffer\0"
	"ST_ADDR\0"
	"Cycles in which the oldest load stalled on a store's address\0"
	"DTLB_MISS\0"
	"Cycles in which the oldest load stalled on a data TLB miss\0"
	"PGWALK\0"
	"Cycles in which the oldest load stalled on a page walk\0"
	"OTHER\0"
	"Cycles in which the oldest load stalled for another reason\0"
	"Cycles in which the oldest load stalled\0"
	"L1_MISS_AT_RET\0"
	"Cycles in which the oldest load stalled retirement, on an L1 miss\0"
	"WCB_FULL_AT_RET\0"
	"Cycles in which the oldest load stalled retirement, for want of a request buffer\0"
	"ST_ADDR_AT_RET\0"
	"Cycles in which the oldest load stalled retirement, on a store's address\0"
	"DTLB_MISS_AT_RET\0"
	"Cycles in which the oldest load stalled retirement, on a data TLB miss\0"
	"PGWALK_AT_RET\0"
	"Cycles in which the oldest load stalled retirement, on a page walk\0"
	"OTHER_AT_RET\0"
	"Cycles in which the oldest load stalled retirement, for another reason\0"
	"L1_BOUND_AT_RET\0"
	"Cycles in which the oldest load stalled retirement, for a reason inside the core\0"
	"ANY_AT_RET\0"
	"Cycles in which the oldest load stalled retirement\0"
	"LD_HEAD\0"
	"WALK_COMPLETED_4K\0"
	"Loads that missed the data TLB: finished walks to a 4K page\0"
	"WALK_COMPLETED_2M_4M\0"
	"Loads that missed the data TLB: finished walks to a 2M or 4M page\0"
	"WALK_COMPLETED\0"
	"Loads that missed the data TLB: finished walks\0"
	"WALK_PENDING\0"
	"Loads that missed the data TLB: walks under way, summed over cycles\0"
	"STLB_HIT\0"
	"Loads that missed the data TLB and hit the second-level TLB\0"
	"DTLB_LOAD_MISSES\0"
	"Uops that the front end issued\0"
	"UOPS_ISSUED\0"
	"LOAD_PAGE_SPLIT\0"
	"Accesses across two pages: loads\0"
	"STORE_PAGE_SPLIT\0"
	"Accesses across two pages: stores\0"
	"MISALIGN_MEM_REF\0"
	"MISS\0"
	"Requests to the L2 that missed\0"
	"HIT\0"
	"Requests to the L2 that hit\0"
	"REJECTS\0"
	"Requests to the L2 that it turned away\0"
	"L2_REQUEST\0"
	"S\0"
	"Lines that entered the L2 shared\0"
	"E\0"
	"Lines that entered the L2 exclusive\0"
	"M\0"
	"Lines that entered the L2 modified\0"
	"F\0"
	"Lines that entered the L2 in forward state\0"
	"L2_LINES_IN\0"
	"SILENT\0"
	"Lines that left the L2 without a message\0"
	"NON_SILENT\0"
	"Lines that left the L2 with a write-back or a message\0"
	"L2_LINES_OUT\0"
	"Requests to the last cache level that missed\0"
	"REFERENCE\0"
	"Requests to the last cache level\0"
	"LONGEST_LAT_CACHE\0"
	"Requests that the L2 turned away because its outgoing queue was full\0"
	"L2_REJECT_XQ\0"
	"Requests of this core that the L2's queue turned away\0"
	"CORE_REJECT_L2Q\0"
	"L2_HIT\0"
	"Cycles stalled on a load that missed the L1 and hit the L2\0"
	"LLC_HIT_NOSNOOP\0"
	"Cycles stalled on a load that missed the L1 and hit the L3 with no snoop\0"
	"LLC_HIT_SNOOP\0"
	"Cycles stalled on a load that missed the L1 and hit the L3 after a snoop\0"
	"LLC_HIT\0"
	"Cycles stalled on a load that missed the L1 and hit the L3\0"
	"LLC_MISS_OTHERMOD\0"
	"Cycles stalled on a load that missed the L1 and the L3, served by another module\0"
	"LLC_MISS_LOCALMEM\0"
	"Cycles stalled on a load that missed the L1 and the L3, served by local memory\0"
	"LLC_MISS\0"
	"Cycles stalled on a load that missed the L1 and the L3\0"
	"L2_MISS\0"
	"Cycles stalled on a load that missed the L1 and the L2\0"
	"Cycles stalled on a load that missed the L1\0"
	"SBFULL\0"
	"Cycles stalled on a full store buffer\0"
	"MEM_BOUND_STALLS_LOAD\0"
	"Cycles stalled on a fetch that missed the L1 or its TLB and hit the L2\0"
	"Cycles stalled on a fetch that missed the L1 or its TLB and hit the L3 with no snoop\0"
	"Cycles stalled on a fetch that missed the L1 or its TLB and hit the L3\0"
	"Cycles stalled on a fetch that missed the L1 or its TLB and was served by local memory\0"
	"Cycles stalled on a fetch that missed the L1 or its TLB and missed the L3\0"
	"Cycles stalled on a fetch that missed the L1 or its TLB and missed the L2\0"
	"Cycles stalled on a fetch that missed the L1 or its TLB\0"
	"MEM_BOUND_STALLS_IFETCH\0"
	"Stores that missed the data TLB: finished walks to a 4K page\0"
	"Stores that missed the data TLB: finished walks to a 2M or 4M page\0"
	"Stores that missed the data TLB: finished walks\0"
	"Stores that missed the data TLB: walks under way, summed over cycles\0"
	"Stores that missed the data TLB and hit the second-level TLB\0"
	"DTLB_STORE_MISSES\0"
	"DIRTY_EVICTION\0"
	"Modified lines that the L1 data cache evicted\0"
	"DL1\0"
	"Issue slots that the front end left empty\0"
	"ALL_P\0"
	"CISC\0"
	"Issue slots that the front end left empty while microcode ran\0"
	"BRANCH_DETECT\0"
	"Issue slots that the front end left empty after decode found an unpredicted branch\0"
	"PREDECODE\0"
	"Issue slots that the front end left empty after a wrong instruction length\0"
	"DECODE\0"
	"Issue slots that the front end left empty while decode stalled\0"
	"ITLB_MISS\0"
	"Issue slots that the front end left empty on an instruction TLB miss\0"
	"ITLB\0"
	"Issue slots that the front end left empty on an instruction TLB miss (old name)\0"
	"ICACHE\0"
	"Issue slots that the front end left empty on an instruction cache miss\0"
	"BRANCH_RESTEER\0"
	"Issue slots that the front end left empty while a taken branch redirected fetch\0"
	"FRONTEND_LATENCY\0"
	"Issue slots that the front end left empty through latency\0"
	"Issue slots that the front end left empty for another reason\0"
	"FRONTEND_BANDWIDTH\0"
	"Issue slots that the front end left empty through lack of bandwidth\0"
	"TOPDOWN_FE_BOUND\0"
	"Issue slots whose uop retired\0"
	"TOPDOWN_RETIRING\0"
	"Issue slots wasted on wrong speculation\0"
	"NUKE\0"
	"Issue slots wasted by slow pipeline flushes\0"
	"FASTNUKE\0"
	"Issue slots wasted by fast pipeline flushes\0"
	"MACHINE_CLEARS\0"
	"Issue slots wasted by all pipeline flushes\0"
	"MISPREDICT\0"
	"Issue slots wasted by mispredicted branches\0"
	"TOPDOWN_BAD_SPECULATION\0"
	"Issue slots that the back end could not take\0"
	"ALLOC_RESTRICTIONS\0"
	"Issue slots that the back end could not take through allocation rules\0"
	"MEM_SCHEDULER\0"
	"Issue slots that the back end could not take with the memory scheduler full\0"
	"NON_MEM_SCHEDULER\0"
	"Issue slots that the back end could not take with another scheduler full\0"
	"SERIALIZATION\0"
	"Issue slots that the back end could not take while serialising\0"
	"REGISTER\0"
	"Issue slots that the back end could not take for want of a physical register\0"
	"REORDER_BUFFER\0"
	"Issue slots that the back end could not take with the reorder buffer full\0"
	"TOPDOWN_BE_BOUND\0"
	"NON_C01_MS_SCB\0"
	"Issue slots lost while microcode waited for older uops\0"
	"C01_MS_SCB\0"
	"Issue slots lost in UMWAIT or TPAUSE\0"
	"COLOR_STALLS\0"
	"Issue slots lost to a colour stall\0"
	"MISSES\0"
	"Instruction fetches of a new line that missed the instruction cache\0"
	"ACCESSES\0"
	"Instruction fetches of a new line\0"
	"MISS_CAUSED_WALK\0"
	"Fetches that missed the instruction TLB: walks started\0"
	"Fetches that missed the instruction TLB: finished walks to a 4K page\0"
	"Fetches that missed the instruction TLB: finished walks to a 2M or 4M page\0"
	"Fetches that missed the instruction TLB: finished walks\0"
	"Fetches that missed the instruction TLB: walks under way, summed over cycles\0"
	"Fetches that missed the instruction TLB and hit the second-level TLB\0"
	"ITLB_MISSES\0"
	"STD\0"
	"Floating-point and vector uops run on the store data port\0"
	"P0\0"
	"Floating-point and vector uops run on port 0\0"
	"P1\0"
	"Floating-point and vector uops run on port 1\0"
	"P2\0"
	"Floating-point and vector uops run on port 2\0"
	"PRIMARY\0"
	"Floating-point and vector uops run on ports 0 to 2\0"
	"Floating-point and vector uops run on any port\0"
	"FP_VINT_UOPS_EXECUTED\0"
	"LD\0"
	"Integer uops run on a load port\0"
	"STA\0"
	"Integer uops run on a store address port\0"
	"STD_JMP\0"
	"Integer uops run on a store data or jump port\0"
	"Integer uops run on port 0\0"
	"Integer uops run on port 1\0"
	"Integer uops run on port 2\0"
	"P3\0"
	"Integer uops run on port 3\0"
	"Integer uops run on ports 0 to 3\0"
	"Integer uops run on any port\0"
	"INT_UOPS_EXECUTED\0"
	"Uops retired\0"
	"MS\0"
	"Uops retired from microcode\0"
	"X87\0"
	"Uops retired for x87 instructions\0"
	"FPDIV\0"
	"Uops retired for floating-point division\0"
	"IDIV\0"
	"Uops retired for integer division\0"
	"UOPS_RETIRED\0"
	"Pipeline flushes\0"
	"SMC\0"
	"Pipeline flushes for self-modifying code\0"
	"MEMORY_ORDERING\0"
	"Pipeline flushes to keep memory accesses in order\0"
	"FP_ASSIST\0"
	"Pipeline flushes for a floating-point assist\0"
	"DISAMBIGUATION\0"
	"Pipeline flushes after a load wrongly passed a store\0"
	"FAST\0"
	"Pipeline flushes of the fast kind\0"
	"PAGE_FAULT\0"
	"Pipeline flushes for a page fault\0"
	"FPC_VIRTUAL_TRAP\0"
	"Pipeline flushes for a virtual trap of the floating-point unit\0"
	"SLOW\0"
	"Pipeline flushes of the slow kind (deprecated)\0"
	"MRN_NUKE\0"
	"Pipeline flushes after wrong memory renaming\0"
	"ALL_BRANCHES\0"
	"Retired branches\0"
	"COND\0"
	"Retired branches: conditional jumps\0"
	"TAKEN\0"
	"Retired branches that were taken\0"
	"FAR_BRANCH\0"
	"Retired branches: far transfers\0"
	"NEAR_TAKEN\0"
	"Retired branches: near ones that were taken\0"
	"REL_JMP\0"
	"Retired branches: near direct jumps\0"
	"INDIRECT\0"
	"Retired branches: near indirect jumps and calls\0"
	"INDIRECT_JMP\0"
	"Retired branches: near indirect jumps\0"
	"NEAR_RETURN\0"
	"Retired branches: near returns\0"
	"NEAR_CALL\0"
	"Retired branches: near calls\0"
	"INDIRECT_CALL\0"
	"Retired branches: near indirect calls\0"
	"IND_CALL\0"
	"Retired branches: near indirect calls (old name)\0"
	"REL_CALL\0"
	"Retired branches: near direct calls\0"
	"COND_TAKEN\0"
	"Retired branches: conditional jumps that were taken\0"
	"BR_INST_RETIRED\0"
	"Mispredicted branches\0"
	"Mispredicted branches: conditional jumps\0"
	"Mispredicted branches: near ones that were taken\0"
	"Mispredicted branches: near indirect jumps and calls\0"
	"Mispredicted branches: near indirect jumps\0"
	"RETURN\0"
	"Mispredicted branches: near returns\0"
	"Mispredicted branches: near indirect calls\0"
	"Mispredicted branches: conditional jumps that were taken\0"
	"BR_MISP_RETIRED\0"
	"Retired instructions that the front end delayed\0"
	"Retired instructions that the front end delayed for microcode\0"
	"Retired instructions that the front end delayed after decode found an unpredicted branch\0"
	"Retired instructions that the front end delayed after a wrong instruction length\0"
	"Retired instructions that the front end delayed in decode\0"
	"Retired instructions that the front end delayed on an instruction TLB miss\0"
	"Retired instructions that the front end delayed on an instruction cache miss\0"
	"Retired instructions that the front end delayed while a taken branch redirected fetch\0"
	"Retired instructions that the front end delayed for another reason\0"
	"FRONTEND_RETIRED\0"
	"32B_SP\0"
	"Retired floating-point instructions: scalar single\0"
	"64B_DP\0"
	"Retired floating-point instructions: scalar double\0"
	"128B_SP\0"
	"Retired floating-point instructions: 128-bit packed single\0"
	"128B_DP\0"
	"Retired floating-point instructions: 128-bit packed double\0"
	"256B_DP\0"
	"Retired floating-point instructions: 256-bit packed double\0"
	"FP_INST_RETIRED\0"
	"FP64\0"
	"Retired floating-point operations in double precision\0"
	"DP\0"
	"Retired floating-point operations in double precision (old name)\0"
	"FP32\0"
	"Retired floating-point operations in single precision\0"
	"SP\0"
	"Retired floating-point operations in single precision (old name)\0"
	"Retired floating-point operations\0"
	"FP_FLOPS_RETIRED\0"
	"IDIV_OCCUPANCY\0"
	"Division: busy integer dividers, summed over cycles\0"
	"IDIV_ACTIVE\0"
	"Division: cycles with an integer divider busy\0"
	"FPDIV_OCCUPANCY\0"
	"Division: busy floating-point dividers, summed over cycles\0"
	"FPDIV_ACTIVE\0"
	"Division: cycles with a floating-point divider busy\0"
	"DIV_ACTIVE\0"
	"Division: cycles with any divider busy\0"
	"IDIV_UOPS\0"
	"Division: integer uops run\0"
	"FPDIV_UOPS\0"
	"Division: floating-point uops run\0"
	"ARITH\0"
	"LOAD_LATENCY\0"
	"Retired memory uops: sampled loads slower than ldlat cycles\0"
	"LOAD_LATENCY_GT_4\0"
	"Retired memory uops: sampled loads over 4 cycles\0"
	"LOAD_LATENCY_GT_8\0"
	"Retired memory uops: sampled loads over 8 cycles\0"
	"LOAD_LATENCY_GT_16\0"
	"Retired memory uops: sampled loads over 16 cycles\0"
	"LOAD_LATENCY_GT_32\0"
	"Retired memory uops: sampled loads over 32 cycles\0"
	"LOAD_LATENCY_GT_64\0"
	"Retired memory uops: sampled loads over 64 cycles\0"
	"LOAD_LATENCY_GT_128\0"
	"Retired memory uops: sampled loads over 128 cycles\0"
	"LOAD_LATENCY_GT_256\0"
	"Retired memory uops: sampled loads over 256 cycles\0"
	"LOAD_LATENCY_GT_512\0"
	"Retired memory uops: sampled loads over 512 cycles\0"
	"LOAD_LATENCY_GT_1024\0"
	"Retired memory uops: sampled loads over 1024 cycles\0"
	"LOAD_LATENCY_GT_2048\0"
	"Retired memory uops: sampled loads over 2048 cycles\0"
	"STORE_LATENCY\0"
	"Retired memory uops: stores, with their latency in the PEBS record\0"
	"STLB_MISS_LOADS\0"
	"Retired memory uops: loads that missed the second-level TLB\0"
	"STLB_MISS_STORES\0"
	"Retired memory uops: stores that missed the second-level TLB\0"
	"STLB_MISS\0"
	"Retired memory uops that missed the second-level TLB\0"
	"LOCK_LOADS\0"
	"Retired memory uops: locked loads\0"
	"SPLIT_LOADS\0"
	"Retired memory uops: loads across two cache lines\0"
	"SPLIT_STORES\0"
	"Retired memory uops: stores across two cache lines\0"
	"SPLIT\0"
	"Retired memory uops across two cache lines\0"
	"ALL_LOADS\0"
	"Retired memory uops: all loads\0"
	"ALL_STORES\0"
	"Retired memory uops: all stores\0"
	"Retired memory uops\0"
	"MEM_UOPS_RETIRED\0"
	"L1_HIT\0"
	"Retired loads that hit the L1\0"
	"Retired loads that hit the L2\0"
	"L3_HIT\0"
	"Retired loads that hit the L3\0"
	"WCB_HIT\0"
	"Retired loads that hit a line already on its way\0"
	"Retired loads that missed the L1\0"
	"Retired loads that missed the L2\0"
	"MEM_LOAD_UOPS_RETIRED\0"
	"LOCAL_DRAM\0"
	"Retired loads that missed the L3, served by local memory\0"
	"REMOTE_DRAM_OR_NOFWD\0"
	"Retired loads that missed the L3, served by another socket's memory\0"
	"REMOTE_FWD_NONM\0"
	"Retired loads that missed the L3, served by a clean line of another socket\0"
	"REMOTE_FWD_HITM\0"
	"Retired loads that missed the L3, served by a modified line of another socket\0"
	"Retired loads that missed the L3\0"
	"MEM_LOAD_UOPS_L3_MISS_RETIRED\0"
	"L3_HIT_SNOOP_HITM\0"
	"Retired loads that hit the L3 and took a modified line from another core\0"
	"MEM_LOAD_UOPS_MISC_RETIRED\0"
	"LFENCE\0"
	"Retired instructions: LFENCE\0"
	"CL_INST\0"
	"Retired instructions that flush, write back or demote a cache line\0"
	"MISC_RETIRED1\0"
	"KEYLOCKER_ACCESS\0"
	"Key Locker cache accesses\0"
	"KEYLOCKER_MISS\0"
	"Key Locker cache misses\0"
	"MISC_RETIRED2\0"
	"LBR_INSERTS\0"
	"Entries written to the branch stack\0"
	"MISC_RETIRED\0"
	"Entries written to the branch stack (old name)\0"
	"Times that decode corrected the branch predictor\0"
	"BACLEARS\0"
	"MS_BUSY\0"
	"Cycles in which the microcode sequencer worked\0"
	"MS_DECODED\0"
	"Requests that left the core, by kind and by who answered\0"
	"DEMAND_DATA_RD\0"
	"Demand reads\0"
	"DEMAND_RFO\0"
	"Demand writes\0"
	"STREAMING_WR\0"
	"Streaming stores\0"
	"ANY_RESPONSE\0"
	"Requests with any answer\0"
	"L3_MISS\0"
	"Requests served from beyond the L3\0"
	"Requests served from this socket's memory\0"
	"REMOTE_DRAM\0"
	"Requests served from another socket's memory\0"
	"L3_HIT.SNOOP_HIT_WITH_FWD\0"
	"Requests served from another core, clean\0"
	"L3_HIT.SNOOP_HITM\0"
	"Requests served from another core, modified\0"
	"OCR\0"
	"OCR_0\0"
	"OCR_1\0"
	"OFFCORE_RESPONSE\0"
	"OFFCORE_RESPONSE_0\0"
	"OFFCORE_RESPONSE_1\0"
	"SNOOP_HIT_WITH_FWD\0"
	"SNOOP_HITM\0";

static const struct group groups[] = {
	{ 0 },
	{ 71, 1, 1, 2, 0x0 }, /* INST_RETIRED */
	{ 302, 3, 3, 6, 0x0 }, /* CPU_CLK_UNHALTED */
	{ 596, 9, 0, 3, 0x0 }, /* LD_BLOCKS */
	{ 882, 12, 0, 4, 0x0 }, /* MEM_SCHEDULER_BLOCK */
	{ 2025, 16, 0, 15, 0x0 }, /* LD_HEAD */
	{ 2410, 31, 0, 5, 0x0 }, /* DTLB_LOAD_MISSES */
	{ 2458, 36, 36, 1, 0x0 }, /* UOPS_ISSUED */
	{ 2570, 37, 0, 2, 0x0 }, /* MISALIGN_MEM_REF */
	{ 2702, 39, 0, 3, 0x0 }, /* L2_REQUEST */
	{ 2868, 42, 0, 4, 0x0 }, /* L2_LINES_IN */
	{ 2993, 46, 0, 2, 0x0 }, /* L2_LINES_OUT */
	{ 3094, 48, 0, 2, 0x0 }, /* LONGEST_LAT_CACHE */
	{ 3181, 50, 50, 1, 0x0 }, /* L2_REJECT_XQ */
	{ 3248, 51, 51, 1, 0x0 }, /* CORE_REJECT_L2Q */
	{ 3985, 52, 0, 10, 0x0 }, /* MEM_BOUND_STALLS_LOAD */
	{ 4525, 62, 0, 7, 0x0 }, /* MEM_BOUND_STALLS_IFETCH */
	{ 4855, 69, 0, 5, 0x0 }, /* DTLB_STORE_MISSES */
	{ 4934, 74, 74, 1, 0x0 }, /* DL1 */
	{ 5865, 75, 75, 13, 0x0 }, /* TOPDOWN_FE_BOUND */
	{ 5912, 88, 88, 2, 0x0 }, /* TOPDOWN_RETIRING */
	{ 6184, 90, 90, 6, 0x0 }, /* TOPDOWN_BAD_SPECULATION */
	{ 6775, 96, 96, 8, 0x0 }, /* TOPDOWN_BE_BOUND */
	{ 6523, 104, 0, 3, 0x0 }, /* SERIALIZATION */
	{ 5469, 107, 0, 2, 0x0 }, /* ICACHE */
	{ 7494, 109, 0, 6, 0x0 }, /* ITLB_MISSES */
	{ 7818, 115, 0, 6, 0x0 }, /* FP_VINT_UOPS_EXECUTED */
	{ 8147, 121, 0, 9, 0x0 }, /* INT_UOPS_EXECUTED */
	{ 8333, 130, 0, 5, 0x0 }, /* UOPS_RETIRED */
	{ 6071, 135, 0, 10, 0x0 }, /* MACHINE_CLEARS */
	{ 9527, 145, 145, 14, 0x0 }, /* BR_INST_RETIRED */
	{ 9894, 159, 159, 8, 0x0 }, /* BR_MISP_RETIRED */
	{ 10553, 167, 0, 9, 0x0 }, /* FRONTEND_RETIRED */
	{ 10887, 176, 0, 5, 0x0 }, /* FP_INST_RETIRED */
	{ 11191, 181, 0, 5, 0x0 }, /* FP_FLOPS_RETIRED */
	{ 11605, 186, 0, 7, 0x0 }, /* ARITH */
	{ 13006, 193, 0, 22, 0x0 }, /* MEM_UOPS_RETIRED */
	{ 13250, 215, 0, 6, 0x0 }, /* MEM_LOAD_UOPS_RETIRED */
	{ 13647, 221, 0, 5, 0x0 }, /* MEM_LOAD_UOPS_L3_MISS_RETIRED */
	{ 13768, 226, 226, 1, 0x0 }, /* MEM_LOAD_UOPS_MISC_RETIRED */
	{ 13906, 227, 0, 2, 0x0 }, /* MISC_RETIRED1 */
	{ 14002, 229, 0, 2, 0x0 }, /* MISC_RETIRED2 */
	{ 14064, 231, 231, 1, 0x0 }, /* MISC_RETIRED */
	{ 14016, 232, 232, 1, 0x0 }, /* LBR_INSERTS */
	{ 14173, 233, 233, 1, 0x0 }, /* BACLEARS */
	{ 14237, 234, 234, 1, 0x0 }, /* MS_DECODED */
	{ 14697, 235, 0, 1, 0x0 }, /* OCR */
};

static const struct mask_row rows[] = {
	{ 0 },
	{ 0xc0, 1, 7, 0, 1, 0xff, 3, ROW_PRECISE }, /* ANY_P */
	{ 0xc0, 28, 32, 0, 1, 0xff, 3, ROW_PRECISE }, /* ANY */
	{ 0x3c, 84, 91, 0, 2, 0xff, 3, 0 }, /* CORE_P */
	{ 0x3c, 125, 91, 0, 2, 0xff, 3, 0 }, /* THREAD_P */
	{ 0x3c, 134, 139, 0, 2, 0xff, 3, 0 }, /* CORE */
	{ 0x3c, 191, 139, 0, 2, 0xff, 3, 0 }, /* THREAD */
	{ 0x13c, 198, 208, 0, 2, 0xff, 3, 0 }, /* REF_TSC_P */
	{ 0x300, 242, 250, 0, 2, 0xff, 3, 0 }, /* REF_TSC */
	{ 0x103, 319, 332, 0, 3, 0xff, 3, ROW_PRECISE }, /* DATA_UNKNOWN */
	{ 0x203, 400, 414, 0, 3, 0xff, 3, ROW_PRECISE }, /* STORE_FORWARD */
	{ 0x403, 495, 509, 0, 3, 0xff, 3, ROW_PRECISE }, /* ADDRESS_ALIAS */
	{ 0x104, 606, 613, 0, 4, 0xff, 3, 0 }, /* ST_BUF */
	{ 0x204, 672, 679, 0, 4, 0xff, 3, 0 }, /* LD_BUF */
	{ 0x404, 737, 741, 0, 4, 0xff, 3, 0 }, /* RSV */
	{ 0x704, 813, 817, 0, 4, 0xff, 3, 0 }, /* ALL */
	{ 0x105, 902, 910, 0, 5, 0xff, 3, 0 }, /* L1_MISS */
	{ 0x205, 964, 973, 0, 5, 0xff, 3, 0 }, /* WCB_FULL */
	{ 0x405, 1042, 1050, 0, 5, 0xff, 3, 0 }, /* ST_ADDR */
	{ 0x1005, 1111, 1121, 0, 5, 0xff, 3, 0 }, /* DTLB_MISS */
	{ 0x2005, 1180, 1187, 0, 5, 0xff, 3, 0 }, /* PGWALK */
	{ 0x4005, 1242, 1248, 0, 5, 0xff, 3, 0 }, /* OTHER */
	{ 0x7f05, 28, 1307, 0, 5, 0xff, 3, 0 }, /* ANY */
	{ 0x8105, 1347, 1362, 0, 5, 0xff, 3, 0 }, /* L1_MISS_AT_RET */
	{ 0x8205, 1428, 1444, 0, 5, 0xff, 3, 0 }, /* WCB_FULL_AT_RET */
	{ 0x8405, 1525, 1540, 0, 5, 0xff, 3, 0 }, /* ST_ADDR_AT_RET */
	{ 0x9005, 1613, 1630, 0, 5, 0xff, 3, 0 }, /* DTLB_MISS_AT_RET */
	{ 0xa005, 1701, 1715, 0, 5, 0xff, 3, 0 }, /* PGWALK_AT_RET */
	{ 0xc005, 1782, 1795, 0, 5, 0xff, 3, 0 }, /* OTHER_AT_RET */
	{ 0xf405, 1866, 1882, 0, 5, 0xff, 3, 0 }, /* L1_BOUND_AT_RET */
	{ 0xff05, 1963, 1974, 0, 5, 0xff, 3, 0 }, /* ANY_AT_RET */
	{ 0x208, 2033, 2051, 0, 6, 0xff, 3, 0 }, /* WALK_COMPLETED_4K */
	{ 0x408, 2111, 2132, 0, 6, 0xff, 3, 0 }, /* WALK_COMPLETED_2M_4M */
	{ 0xe08, 2198, 2213, 0, 6, 0xff, 3, 0 }, /* WALK_COMPLETED */
	{ 0x1008, 2260, 2273, 0, 6, 0xff, 3, 0 }, /* WALK_PENDING */
	{ 0x2008, 2341, 2350, 0, 6, 0xff, 3, 0 }, /* STLB_HIT */
	{ 0xe, 28, 2427, 0, 7, 0xff, 3, 0 }, /* ANY */
	{ 0x213, 2470, 2486, 0, 8, 0xff, 3, ROW_PRECISE }, /* LOAD_PAGE_SPLIT */
	{ 0x413, 2519, 2536, 0, 8, 0xff, 3, ROW_PRECISE }, /* STORE_PAGE_SPLIT */
	{ 0x124, 2587, 2592, 0, 9, 0xff, 3, 0 }, /* MISS */
	{ 0x224, 2623, 2627, 0, 9, 0xff, 3, 0 }, /* HIT */
	{ 0x424, 2655, 2663, 0, 9, 0xff, 3, 0 }, /* REJECTS */
	{ 0x225, 2713, 2715, 0, 10, 0xff, 3, 0 }, /* S */
	{ 0x425, 2748, 2750, 0, 10, 0xff, 3, 0 }, /* E */
	{ 0x825, 2786, 2788, 0, 10, 0xff, 3, 0 }, /* M */
	{ 0x1025, 2823, 2825, 0, 10, 0xff, 3, 0 }, /* F */
	{ 0x126, 2880, 2887, 0, 11, 0xff, 3, 0 }, /* SILENT */
	{ 0x226, 2928, 2939, 0, 11, 0xff, 3, 0 }, /* NON_SILENT */
	{ 0x412e, 2587, 3006, 0, 12, 0xff, 3, 0 }, /* MISS */
	{ 0x4f2e, 3051, 3061, 0, 12, 0xff, 3, 0 }, /* REFERENCE */
	{ 0x30, 28, 3112, 0, 13, 0xff, 3, 0 }, /* ANY */
	{ 0x31, 28, 3194, 0, 14, 0xff, 3, 0 }, /* ANY */
	{ 0x134, 3264, 3271, 0, 15, 0xff, 3, 0 }, /* L2_HIT */
	{ 0x234, 3330, 3346, 0, 15, 0xff, 1, 0 }, /* LLC_HIT_NOSNOOP */
	{ 0x434, 3419, 3433, 0, 15, 0xff, 2, 0 }, /* LLC_HIT_SNOOP */
	{ 0x634, 3506, 3514, 0, 15, 0xff, 3, 0 }, /* LLC_HIT */
	{ 0x834, 3573, 3591, 0, 15, 0xff, 1, 0 }, /* LLC_MISS_OTHERMOD */
	{ 0x5034, 3672, 3690, 0, 15, 0xff, 2, 0 }, /* LLC_MISS_LOCALMEM */
	{ 0x7834, 3769, 3778, 0, 15, 0xff, 3, 0 }, /* LLC_MISS */
	{ 0x7e34, 3833, 3841, 0, 15, 0xff, 3, 0 }, /* L2_MISS */
	{ 0x7f34, 813, 3896, 0, 15, 0xff, 3, 0 }, /* ALL */
	{ 0x8034, 3940, 3947, 0, 15, 0xff, 3, 0 }, /* SBFULL */
	{ 0x135, 3264, 4007, 0, 16, 0xff, 3, 0 }, /* L2_HIT */
	{ 0x235, 3330, 4078, 0, 16, 0xff, 2, 0 }, /* LLC_HIT_NOSNOOP */
	{ 0x635, 3506, 4163, 0, 16, 0xff, 3, 0 }, /* LLC_HIT */
	{ 0x5035, 3672, 4234, 0, 16, 0xff, 2, 0 }, /* LLC_MISS_LOCALMEM */
	{ 0x7835, 3769, 4321, 0, 16, 0xff, 3, 0 }, /* LLC_MISS */
	{ 0x7e35, 3833, 4395, 0, 16, 0xff, 2, 0 }, /* L2_MISS */
	{ 0x7f35, 813, 4469, 0, 16, 0xff, 3, 0 }, /* ALL */
	{ 0x249, 2033, 4549, 0, 17, 0xff, 3, 0 }, /* WALK_COMPLETED_4K */
	{ 0x449, 2111, 4610, 0, 17, 0xff, 3, 0 }, /* WALK_COMPLETED_2M_4M */
	{ 0xe49, 2198, 4677, 0, 17, 0xff, 3, 0 }, /* WALK_COMPLETED */
	{ 0x1049, 2260, 4725, 0, 17, 0xff, 3, 0 }, /* WALK_PENDING */
	{ 0x2049, 2341, 4794, 0, 17, 0xff, 3, 0 }, /* STLB_HIT */
	{ 0x151, 4873, 4888, 0, 18, 0xff, 3, 0 }, /* DIRTY_EVICTION */
	{ 0x71, 813, 4938, 0, 19, 0xff, 3, 0 }, /* ALL */
	{ 0x71, 4980, 4938, 0, 19, 0xff, 3, 0 }, /* ALL_P */
	{ 0x171, 4986, 4991, 0, 19, 0xff, 3, 0 }, /* CISC */
	{ 0x271, 5053, 5067, 0, 19, 0xff, 3, 0 }, /* BRANCH_DETECT */
	{ 0x471, 5150, 5160, 0, 19, 0xff, 3, 0 }, /* PREDECODE */
	{ 0x871, 5235, 5242, 0, 19, 0xff, 3, 0 }, /* DECODE */
	{ 0x1071, 5305, 5315, 0, 19, 0xff, 3, 0 }, /* ITLB_MISS */
	{ 0x1071, 5384, 5389, 0, 19, 0xff, 3, 0 }, /* ITLB */
	{ 0x2071, 5469, 5476, 0, 19, 0xff, 3, 0 }, /* ICACHE */
	{ 0x4071, 5547, 5562, 0, 19, 0xff, 3, 0 }, /* BRANCH_RESTEER */
	{ 0x7271, 5642, 5659, 0, 19, 0xff, 3, 0 }, /* FRONTEND_LATENCY */
	{ 0x8071, 1242, 5717, 0, 19, 0xff, 3, 0 }, /* OTHER */
	{ 0x8d71, 5778, 5797, 0, 19, 0xff, 3, 0 }, /* FRONTEND_BANDWIDTH */
	{ 0x72, 813, 5882, 0, 20, 0xff, 3, ROW_PRECISE }, /* ALL */
	{ 0x72, 4980, 5882, 0, 20, 0xff, 3, ROW_PRECISE }, /* ALL_P */
	{ 0x73, 813, 5929, 0, 21, 0xff, 3, 0 }, /* ALL */
	{ 0x73, 4980, 5929, 0, 21, 0xff, 3, 0 }, /* ALL_P */
	{ 0x173, 5969, 5974, 0, 21, 0xff, 3, 0 }, /* NUKE */
	{ 0x273, 6018, 6027, 0, 21, 0xff, 3, 0 }, /* FASTNUKE */
	{ 0x373, 6071, 6086, 0, 21, 0xff, 3, 0 }, /* MACHINE_CLEARS */
	{ 0x473, 6129, 6140, 0, 21, 0xff, 3, 0 }, /* MISPREDICT */
	{ 0x74, 813, 6208, 0, 22, 0xff, 3, 0 }, /* ALL */
	{ 0x74, 4980, 6208, 0, 22, 0xff, 3, 0 }, /* ALL_P */
	{ 0x174, 6253, 6272, 0, 22, 0xff, 3, 0 }, /* ALLOC_RESTRICTIONS */
	{ 0x274, 6342, 6356, 0, 22, 0xff, 3, 0 }, /* MEM_SCHEDULER */
	{ 0x874, 6432, 6450, 0, 22, 0xff, 3, 0 }, /* NON_MEM_SCHEDULER */
	{ 0x1074, 6523, 6537, 0, 22, 0xff, 3, 0 }, /* SERIALIZATION */
	{ 0x2074, 6600, 6609, 0, 22, 0xff, 3, 0 }, /* REGISTER */
	{ 0x4074, 6686, 6701, 0, 22, 0xff, 3, 0 }, /* REORDER_BUFFER */
	{ 0x275, 6792, 6807, 0, 23, 0xff, 3, 0 }, /* NON_C01_MS_SCB */
	{ 0x475, 6862, 6873, 0, 23, 0xff, 3, 0 }, /* C01_MS_SCB */
	{ 0x875, 6910, 6923, 0, 23, 0xff, 3, 0 }, /* COLOR_STALLS */
	{ 0x280, 6958, 6965, 0, 24, 0xff, 3, 0 }, /* MISSES */
	{ 0x380, 7033, 7042, 0, 24, 0xff, 3, 0 }, /* ACCESSES */
	{ 0x185, 7076, 7093, 0, 25, 0xff, 3, 0 }, /* MISS_CAUSED_WALK */
	{ 0x285, 2033, 7148, 0, 25, 0xff, 3, 0 }, /* WALK_COMPLETED_4K */
	{ 0x485, 2111, 7217, 0, 25, 0xff, 3, 0 }, /* WALK_COMPLETED_2M_4M */
	{ 0xe85, 2198, 7292, 0, 25, 0xff, 3, 0 }, /* WALK_COMPLETED */
	{ 0x1085, 2260, 7348, 0, 25, 0xff, 3, 0 }, /* WALK_PENDING */
	{ 0x2085, 2341, 7425, 0, 25, 0xff, 3, 0 }, /* STLB_HIT */
	{ 0x1b2, 7506, 7510, 0, 26, 0xff, 3, 0 }, /* STD */
	{ 0x2b2, 7568, 7571, 0, 26, 0xff, 3, 0 }, /* P0 */
	{ 0x4b2, 7616, 7619, 0, 26, 0xff, 3, 0 }, /* P1 */
	{ 0x8b2, 7664, 7667, 0, 26, 0xff, 3, 0 }, /* P2 */
	{ 0xeb2, 7712, 7720, 0, 26, 0xff, 3, 0 }, /* PRIMARY */
	{ 0xfb2, 813, 7771, 0, 26, 0xff, 3, 0 }, /* ALL */
	{ 0x1b3, 7840, 7843, 0, 27, 0xff, 3, 0 }, /* LD */
	{ 0x2b3, 7875, 7879, 0, 27, 0xff, 3, 0 }, /* STA */
	{ 0x4b3, 7920, 7928, 0, 27, 0xff, 3, 0 }, /* STD_JMP */
	{ 0x8b3, 7568, 7974, 0, 27, 0xff, 3, 0 }, /* P0 */
	{ 0x10b3, 7616, 8001, 0, 27, 0xff, 3, 0 }, /* P1 */
	{ 0x20b3, 7664, 8028, 0, 27, 0xff, 3, 0 }, /* P2 */
	{ 0x40b3, 8055, 8058, 0, 27, 0xff, 3, 0 }, /* P3 */
	{ 0x78b3, 7712, 8085, 0, 27, 0xff, 3, 0 }, /* PRIMARY */
	{ 0xffb3, 813, 8118, 0, 27, 0xff, 3, 0 }, /* ALL */
	{ 0xc2, 813, 8165, 0, 28, 0xff, 3, ROW_PRECISE }, /* ALL */
	{ 0x1c2, 8178, 8181, 0, 28, 0xff, 3, ROW_PRECISE }, /* MS */
	{ 0x2c2, 8209, 8213, 0, 28, 0xff, 3, ROW_PRECISE }, /* X87 */
	{ 0x8c2, 8247, 8253, 0, 28, 0xff, 3, ROW_PRECISE }, /* FPDIV */
	{ 0x10c2, 8294, 8299, 0, 28, 0xff, 3, ROW_PRECISE }, /* IDIV */
	{ 0xc3, 28, 8346, 0, 29, 0xff, 3, 0 }, /* ANY */
	{ 0x1c3, 8363, 8367, 0, 29, 0xff, 3, 0 }, /* SMC */
	{ 0x2c3, 8408, 8424, 0, 29, 0xff, 3, 0 }, /* MEMORY_ORDERING */
	{ 0x4c3, 8474, 8484, 0, 29, 0xff, 3, 0 }, /* FP_ASSIST */
	{ 0x8c3, 8529, 8544, 0, 29, 0xff, 3, 0 }, /* DISAMBIGUATION */
	{ 0x10c3, 8597, 8602, 0, 29, 0xff, 3, 0 }, /* FAST */
	{ 0x20c3, 8636, 8647, 0, 29, 0xff, 3, 0 }, /* PAGE_FAULT */
	{ 0x40c3, 8681, 8698, 0, 29, 0xff, 3, 0 }, /* FPC_VIRTUAL_TRAP */
	{ 0x6fc3, 8761, 8766, 0, 29, 0xff, 3, 0 }, /* SLOW */
	{ 0x80c3, 8813, 8822, 0, 29, 0xff, 3, 0 }, /* MRN_NUKE */
	{ 0xc4, 8867, 8880, 0, 30, 0xff, 3, ROW_PRECISE }, /* ALL_BRANCHES */
	{ 0x7ec4, 8897, 8902, 0, 30, 0xff, 3, ROW_PRECISE }, /* COND */
	{ 0x80c4, 8938, 8944, 0, 30, 0xff, 3, ROW_PRECISE }, /* TAKEN */
	{ 0xbfc4, 8977, 8988, 0, 30, 0xff, 3, ROW_PRECISE }, /* FAR_BRANCH */
	{ 0xc0c4, 9020, 9031, 0, 30, 0xff, 3, ROW_PRECISE }, /* NEAR_TAKEN */
	{ 0xdfc4, 9075, 9083, 0, 30, 0xff, 3, ROW_PRECISE }, /* REL_JMP */
	{ 0xebc4, 9119, 9128, 0, 30, 0xff, 3, ROW_PRECISE }, /* INDIRECT */
	{ 0xefc4, 9176, 9189, 0, 30, 0xff, 3, ROW_PRECISE }, /* INDIRECT_JMP */
	{ 0xf7c4, 9227, 9239, 0, 30, 0xff, 3, ROW_PRECISE }, /* NEAR_RETURN */
	{ 0xf9c4, 9270, 9280, 0, 30, 0xff, 3, ROW_PRECISE }, /* NEAR_CALL */
	{ 0xfbc4, 9309, 9323, 0, 30, 0xff, 3, ROW_PRECISE }, /* INDIRECT_CALL */
	{ 0xfbc4, 9361, 9370, 0, 30, 0xff, 3, ROW_PRECISE }, /* IND_CALL */
	{ 0xfdc4, 9419, 9428, 0, 30, 0xff, 3, ROW_PRECISE }, /* REL_CALL */
	{ 0xfec4, 9464, 9475, 0, 30, 0xff, 3, ROW_PRECISE }, /* COND_TAKEN */
	{ 0xc5, 8867, 9543, 0, 31, 0xff, 3, ROW_PRECISE }, /* ALL_BRANCHES */
	{ 0x7ec5, 8897, 9565, 0, 31, 0xff, 3, ROW_PRECISE }, /* COND */
	{ 0x80c5, 9020, 9606, 0, 31, 0xff, 3, ROW_PRECISE }, /* NEAR_TAKEN */
	{ 0xebc5, 9119, 9655, 0, 31, 0xff, 3, ROW_PRECISE }, /* INDIRECT */
	{ 0xefc5, 9176, 9708, 0, 31, 0xff, 3, ROW_PRECISE }, /* INDIRECT_JMP */
	{ 0xf7c5, 9751, 9758, 0, 31, 0xff, 3, ROW_PRECISE }, /* RETURN */
	{ 0xfbc5, 9309, 9794, 0, 31, 0xff, 3, ROW_PRECISE }, /* INDIRECT_CALL */
	{ 0xfec5, 9464, 9837, 0, 31, 0xff, 3, ROW_PRECISE }, /* COND_TAKEN */
	{ 0xc6, 813, 9910, 0, 32, 0xff, 3, ROW_PRECISE }, /* ALL */
	{ 0x1c6, 4986, 9958, 0, 32, 0xff, 3, ROW_PRECISE }, /* CISC */
	{ 0x2c6, 5053, 10020, 0, 32, 0xff, 3, ROW_PRECISE }, /* BRANCH_DETECT */
	{ 0x4c6, 5150, 10109, 0, 32, 0xff, 3, ROW_PRECISE }, /* PREDECODE */
	{ 0x8c6, 5235, 10190, 0, 32, 0xff, 3, ROW_PRECISE }, /* DECODE */
	{ 0x10c6, 5305, 10248, 0, 32, 0xff, 3, ROW_PRECISE }, /* ITLB_MISS */
	{ 0x20c6, 5469, 10323, 0, 32, 0xff, 3, ROW_PRECISE }, /* ICACHE */
	{ 0x40c6, 5547, 10400, 0, 32, 0xff, 3, ROW_PRECISE }, /* BRANCH_RESTEER */
	{ 0x80c6, 1242, 10486, 0, 32, 0xff, 3, ROW_PRECISE }, /* OTHER */
	{ 0x1c7, 10570, 10577, 0, 33, 0xff, 3, ROW_PRECISE }, /* 32B_SP */
	{ 0x2c7, 10628, 10635, 0, 33, 0xff, 3, ROW_PRECISE }, /* 64B_DP */
	{ 0x4c7, 10686, 10694, 0, 33, 0xff, 3, ROW_PRECISE }, /* 128B_SP */
	{ 0x8c7, 10753, 10761, 0, 33, 0xff, 3, ROW_PRECISE }, /* 128B_DP */
	{ 0x20c7, 10820, 10828, 0, 33, 0xff, 3, ROW_PRECISE }, /* 256B_DP */
	{ 0x1c8, 10903, 10908, 0, 34, 0xff, 3, ROW_PRECISE }, /* FP64 */
	{ 0x1c8, 10962, 10965, 0, 34, 0xff, 3, ROW_PRECISE }, /* DP */
	{ 0x2c8, 11030, 11035, 0, 34, 0xff, 3, ROW_PRECISE }, /* FP32 */
	{ 0x2c8, 11089, 11092, 0, 34, 0xff, 3, ROW_PRECISE }, /* SP */
	{ 0x3c8, 813, 11157, 0, 34, 0xff, 3, ROW_PRECISE }, /* ALL */
	{ 0x1cd, 11208, 11223, 0, 35, 0xff, 3, 0 }, /* IDIV_OCCUPANCY */
	{ 0x10001cd, 11275, 11287, 0, 35, 0xff, 3, 0 }, /* IDIV_ACTIVE */
	{ 0x2cd, 11333, 11349, 0, 35, 0xff, 3, 0 }, /* FPDIV_OCCUPANCY */
	{ 0x10002cd, 11408, 11421, 0, 35, 0xff, 3, 0 }, /* FPDIV_ACTIVE */
	{ 0x10003cd, 11473, 11484, 0, 35, 0xff, 3, 0 }, /* DIV_ACTIVE */
	{ 0x4cd, 11523, 11533, 0, 35, 0xff, 3, 0 }, /* IDIV_UOPS */
	{ 0x8cd, 11560, 11571, 0, 35, 0xff, 3, 0 }, /* FPDIV_UOPS */
	{ 0x5d0, 11611, 11624, 0, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE | ROW_UNLISTED }, /* LOAD_LATENCY */
	{ 0x5d0, 11684, 11702, 4, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE }, /* LOAD_LATENCY_GT_4 */
	{ 0x5d0, 11751, 11769, 8, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE }, /* LOAD_LATENCY_GT_8 */
	{ 0x5d0, 11818, 11837, 16, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE }, /* LOAD_LATENCY_GT_16 */
	{ 0x5d0, 11887, 11906, 32, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE }, /* LOAD_LATENCY_GT_32 */
	{ 0x5d0, 11956, 11975, 64, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE }, /* LOAD_LATENCY_GT_64 */
	{ 0x5d0, 12025, 12045, 128, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE }, /* LOAD_LATENCY_GT_128 */
	{ 0x5d0, 12096, 12116, 256, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE }, /* LOAD_LATENCY_GT_256 */
	{ 0x5d0, 12167, 12187, 512, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE }, /* LOAD_LATENCY_GT_512 */
	{ 0x5d0, 12238, 12259, 1024, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE }, /* LOAD_LATENCY_GT_1024 */
	{ 0x5d0, 12311, 12332, 2048, 36, 0x3, 3, ROW_PRECISE | ROW_PEBS_ONLY | ROW_ALONE }, /* LOAD_LATENCY_GT_2048 */
	{ 0x6d0, 12384, 12398, 0, 36, 0xff, 3, ROW_PRECISE | ROW_ALONE }, /* STORE_LATENCY */
	{ 0x11d0, 12465, 12481, 0, 36, 0xff, 3, ROW_PRECISE }, /* STLB_MISS_LOADS */
	{ 0x12d0, 12541, 12558, 0, 36, 0xff, 3, ROW_PRECISE }, /* STLB_MISS_STORES */
	{ 0x13d0, 12619, 12629, 0, 36, 0xff, 3, ROW_PRECISE }, /* STLB_MISS */
	{ 0x21d0, 12682, 12693, 0, 36, 0xff, 3, ROW_PRECISE }, /* LOCK_LOADS */
	{ 0x41d0, 12727, 12739, 0, 36, 0xff, 3, ROW_PRECISE }, /* SPLIT_LOADS */
	{ 0x42d0, 12789, 12802, 0, 36, 0xff, 3, ROW_PRECISE }, /* SPLIT_STORES */
	{ 0x43d0, 12853, 12859, 0, 36, 0xff, 3, ROW_PRECISE }, /* SPLIT */
	{ 0x81d0, 12902, 12912, 0, 36, 0xff, 3, ROW_PRECISE }, /* ALL_LOADS */
	{ 0x82d0, 12943, 12954, 0, 36, 0xff, 3, ROW_PRECISE }, /* ALL_STORES */
	{ 0x83d0, 813, 12986, 0, 36, 0xff, 3, ROW_PRECISE }, /* ALL */
	{ 0x1d1, 13023, 13030, 0, 37, 0xff, 3, ROW_PRECISE }, /* L1_HIT */
	{ 0x2d1, 3264, 13060, 0, 37, 0xff, 3, ROW_PRECISE }, /* L2_HIT */
	{ 0x1cd1, 13090, 13097, 0, 37, 0xff, 3, ROW_PRECISE }, /* L3_HIT */
	{ 0x20d1, 13127, 13135, 0, 37, 0xff, 3, ROW_PRECISE }, /* WCB_HIT */
	{ 0x40d1, 902, 13184, 0, 37, 0xff, 3, ROW_PRECISE }, /* L1_MISS */
	{ 0x80d1, 3833, 13217, 0, 37, 0xff, 3, ROW_PRECISE }, /* L2_MISS */
	{ 0x1d3, 13272, 13283, 0, 38, 0xff, 3, ROW_PRECISE }, /* LOCAL_DRAM */
	{ 0x2d3, 13340, 13361, 0, 38, 0xff, 1, ROW_PRECISE }, /* REMOTE_DRAM_OR_NOFWD */
	{ 0x4d3, 13429, 13445, 0, 38, 0xff, 1, ROW_PRECISE }, /* REMOTE_FWD_NONM */
	{ 0x8d3, 13520, 13536, 0, 38, 0xff, 1, ROW_PRECISE }, /* REMOTE_FWD_HITM */
	{ 0xffd3, 813, 13614, 0, 38, 0xff, 3, ROW_PRECISE }, /* ALL */
	{ 0x8d4, 13677, 13695, 0, 39, 0xff, 1, ROW_PRECISE }, /* L3_HIT_SNOOP_HITM */
	{ 0x2e0, 13795, 13802, 0, 40, 0xff, 3, ROW_PRECISE }, /* LFENCE */
	{ 0xffe0, 13831, 13839, 0, 40, 0xff, 3, ROW_PRECISE }, /* CL_INST */
	{ 0x10e1, 13920, 13937, 0, 41, 0xff, 3, ROW_PRECISE }, /* KEYLOCKER_ACCESS */
	{ 0x11e1, 13963, 13978, 0, 41, 0xff, 3, ROW_PRECISE }, /* KEYLOCKER_MISS */
	{ 0x1e4, 14016, 14028, 0, 42, 0xff, 3, ROW_PRECISE }, /* LBR_INSERTS */
	{ 0x1e4, 28, 14077, 0, 43, 0xff, 3, ROW_PRECISE }, /* ANY */
	{ 0x1e6, 28, 14124, 0, 44, 0xff, 3, 0 }, /* ANY */
	{ 0x4e7, 14182, 14190, 0, 45, 0xff, 3, 0 }, /* MS_BUSY */
	{ 0x1b7, 0, 14248, 0, 46, 0xff, 3, 0 }, /*  */
};

static const struct part parts[] = {
	{ 0x1, 0x1f8, 14305, 14320, 3, 0 }, /* DEMAND_DATA_RD */
	{ 0x2, 0x118, 14333, 14344, 3, 0 }, /* DEMAND_RFO */
	{ 0x800, 0x8, 14358, 14371, 3, 0 }, /* STREAMING_WR */
	{ 0x10000, 0x0, 14388, 14401, 3, PART_DEFAULT | PART_EXCLUSIVE }, /* ANY_RESPONSE */
	{ 0x3fbfc00000, 0x0, 14426, 14434, 3, 0 }, /* L3_MISS */
	{ 0x184000000, 0x0, 13272, 14469, 1, 0 }, /* LOCAL_DRAM */
	{ 0x730000000, 0x0, 14511, 14523, 1, 0 }, /* REMOTE_DRAM */
	{ 0x8003c0000, 0x0, 14568, 14594, 3, 0 }, /* L3_HIT.SNOOP_HIT_WITH_FWD */
	{ 0x10003c0000, 0x0, 14635, 14653, 3, 0 }, /* L3_HIT.SNOOP_HITM */
};

static const struct key keys[1024] = {
	[14] = { 3940, 61, 6, 15, KEY_ROW }, /* SBFULL */
	[16] = { 6184, 90, 23, 0, KEY_GROUP }, /* TOPDOWN_BAD_SPECULATION */
	[22] = { 9527, 145, 15, 0, KEY_GROUP }, /* BR_INST_RETIRED */
	[23] = { 9894, 159, 15, 0, KEY_GROUP }, /* BR_MISP_RETIRED */
	[31] = { 10820, 180, 7, 33, KEY_ROW }, /* 256B_DP */
	[32] = { 2111, 111, 20, 25, KEY_ROW }, /* WALK_COMPLETED_2M_4M */
	[37] = { 5969, 92, 4, 21, KEY_ROW }, /* NUKE */
	[39] = { 28, 232, 3, 43, KEY_ROW }, /* ANY */
	[44] = { 12789, 210, 12, 36, KEY_ROW }, /* SPLIT_STORES */
	[45] = { 14002, 229, 13, 0, KEY_GROUP }, /* MISC_RETIRED2 */
	[46] = { 14016, 231, 11, 42, KEY_ROW }, /* LBR_INSERTS */
	[54] = { 9361, 156, 8, 30, KEY_ROW }, /* IND_CALL */
	[55] = { 813, 185, 3, 34, KEY_ROW }, /* ALL */
	[56] = { 6523, 104, 13, 0, KEY_GROUP }, /* SERIALIZATION */
	[58] = { 813, 90, 3, 21, KEY_ROW }, /* ALL */
	[61] = { 12541, 206, 16, 36, KEY_ROW }, /* STLB_MISS_STORES */
	[62] = { 13272, 5, 10, 46, KEY_PART }, /* LOCAL_DRAM */
	[65] = { 14388, 3, 12, 46, KEY_PART }, /* ANY_RESPONSE */
	[67] = { 964, 17, 8, 5, KEY_ROW }, /* WCB_FULL */
	[68] = { 13023, 215, 6, 37, KEY_ROW }, /* L1_HIT */
	[69] = { 7616, 125, 2, 27, KEY_ROW }, /* P1 */
	[70] = { 3264, 216, 6, 37, KEY_ROW }, /* L2_HIT */
	[71] = { 13090, 217, 6, 37, KEY_ROW }, /* L3_HIT */
	[74] = { 14173, 233, 8, 0, KEY_GROUP }, /* BACLEARS */
	[79] = { 3248, 51, 15, 0, KEY_GROUP }, /* CORE_REJECT_L2Q */
	[85] = { 13250, 215, 21, 0, KEY_GROUP }, /* MEM_LOAD_UOPS_RETIRED */
	[89] = { 11523, 191, 9, 35, KEY_ROW }, /* IDIV_UOPS */
	[90] = { 13429, 223, 15, 38, KEY_ROW }, /* REMOTE_FWD_NONM */
	[91] = { 7840, 121, 2, 27, KEY_ROW }, /* LD */
	[92] = { 13520, 224, 15, 38, KEY_ROW }, /* REMOTE_FWD_HITM */
	[99] = { 12682, 208, 10, 36, KEY_ROW }, /* LOCK_LOADS */
	[100] = { 12311, 203, 20, 36, KEY_ROW }, /* LOAD_LATENCY_GT_2048 */
	[102] = { 191, 6, 6, 2, KEY_ROW }, /* THREAD */
	[105] = { 7494, 109, 11, 0, KEY_GROUP }, /* ITLB_MISSES */
	[107] = { 14707, 235, 5, 0, KEY_SECOND_OFFCORE }, /* OCR_1 */
	[109] = { 14358, 2, 12, 46, KEY_PART }, /* STREAMING_WR */
	[116] = { 14182, 234, 7, 45, KEY_ROW }, /* MS_BUSY */
	[126] = { 11030, 183, 4, 34, KEY_ROW }, /* FP32 */
	[134] = { 8897, 160, 4, 31, KEY_ROW }, /* COND */
	[135] = { 813, 129, 3, 27, KEY_ROW }, /* ALL */
	[144] = { 6432, 100, 17, 22, KEY_ROW }, /* NON_MEM_SCHEDULER */
	[149] = { 9020, 149, 10, 30, KEY_ROW }, /* NEAR_TAKEN */
	[153] = { 2587, 39, 4, 9, KEY_ROW }, /* MISS */
	[158] = { 2033, 31, 17, 6, KEY_ROW }, /* WALK_COMPLETED_4K */
	[159] = { 14713, 235, 16, 0, KEY_GROUP }, /* OFFCORE_RESPONSE */
	[160] = { 14787, 8, 10, 46, KEY_PART }, /* SNOOP_HITM */
	[172] = { 8867, 159, 12, 31, KEY_ROW }, /* ALL_BRANCHES */
	[179] = { 1428, 24, 15, 5, KEY_ROW }, /* WCB_FULL_AT_RET */
	[180] = { 13127, 218, 7, 37, KEY_ROW }, /* WCB_HIT */
	[182] = { 7076, 109, 16, 25, KEY_ROW }, /* MISS_CAUSED_WALK */
	[191] = { 1180, 20, 6, 5, KEY_ROW }, /* PGWALK */
	[192] = { 7875, 122, 3, 27, KEY_ROW }, /* STA */
	[196] = { 902, 16, 7, 5, KEY_ROW }, /* L1_MISS */
	[197] = { 10628, 177, 6, 33, KEY_ROW }, /* 64B_DP */
	[198] = { 134, 5, 4, 2, KEY_ROW }, /* CORE */
	[199] = { 9464, 166, 10, 31, KEY_ROW }, /* COND_TAKEN */
	[200] = { 28, 135, 3, 29, KEY_ROW }, /* ANY */
	[201] = { 11208, 186, 14, 35, KEY_ROW }, /* IDIV_OCCUPANCY */
	[207] = { 4855, 69, 17, 0, KEY_GROUP }, /* DTLB_STORE_MISSES */
	[208] = { 11191, 181, 16, 0, KEY_GROUP }, /* FP_FLOPS_RETIRED */
	[212] = { 6071, 94, 14, 21, KEY_ROW }, /* MACHINE_CLEARS */
	[214] = { 2410, 31, 16, 0, KEY_GROUP }, /* DTLB_LOAD_MISSES */
	[216] = { 813, 88, 3, 20, KEY_ROW }, /* ALL */
	[221] = { 12902, 212, 9, 36, KEY_ROW }, /* ALL_LOADS */
	[225] = { 13963, 230, 14, 41, KEY_ROW }, /* KEYLOCKER_MISS */
	[227] = { 3051, 49, 9, 12, KEY_ROW }, /* REFERENCE */
	[228] = { 7616, 117, 2, 26, KEY_ROW }, /* P1 */
	[230] = { 12096, 200, 19, 36, KEY_ROW }, /* LOAD_LATENCY_GT_256 */
	[231] = { 2033, 110, 17, 25, KEY_ROW }, /* WALK_COMPLETED_4K */
	[235] = { 13920, 229, 16, 41, KEY_ROW }, /* KEYLOCKER_ACCESS */
	[264] = { 14237, 234, 10, 0, KEY_GROUP }, /* MS_DECODED */
	[265] = { 1613, 26, 16, 5, KEY_ROW }, /* DTLB_MISS_AT_RET */
	[266] = { 902, 219, 7, 37, KEY_ROW }, /* L1_MISS */
	[267] = { 6600, 102, 8, 22, KEY_ROW }, /* REGISTER */
	[268] = { 12619, 207, 9, 36, KEY_ROW }, /* STLB_MISS */
	[269] = { 3833, 220, 7, 37, KEY_ROW }, /* L2_MISS */
	[271] = { 2111, 70, 20, 17, KEY_ROW }, /* WALK_COMPLETED_2M_4M */
	[279] = { 13647, 221, 29, 0, KEY_GROUP }, /* MEM_LOAD_UOPS_L3_MISS_RETIRED */
	[287] = { 2458, 36, 11, 0, KEY_GROUP }, /* UOPS_ISSUED */
	[292] = { 8897, 146, 4, 30, KEY_ROW }, /* COND */
	[293] = { 813, 120, 3, 26, KEY_ROW }, /* ALL */
	[295] = { 495, 11, 13, 3, KEY_ROW }, /* ADDRESS_ALIAS */
	[296] = { 8761, 143, 4, 29, KEY_ROW }, /* SLOW */
	[301] = { 13272, 221, 10, 38, KEY_ROW }, /* LOCAL_DRAM */
	[308] = { 5912, 88, 16, 0, KEY_GROUP }, /* TOPDOWN_RETIRING */
	[309] = { 11605, 186, 5, 0, KEY_GROUP }, /* ARITH */
	[310] = { 3264, 62, 6, 16, KEY_ROW }, /* L2_HIT */
	[322] = { 3094, 48, 17, 0, KEY_GROUP }, /* LONGEST_LAT_CACHE */
	[328] = { 4980, 97, 5, 22, KEY_ROW }, /* ALL_P */
	[330] = { 8867, 145, 12, 30, KEY_ROW }, /* ALL_BRANCHES */
	[338] = { 3419, 54, 13, 15, KEY_ROW }, /* LLC_HIT_SNOOP */
	[339] = { 13340, 222, 20, 38, KEY_ROW }, /* REMOTE_DRAM_OR_NOFWD */
	[340] = { 9309, 165, 13, 31, KEY_ROW }, /* INDIRECT_CALL */
	[341] = { 12238, 202, 20, 36, KEY_ROW }, /* LOAD_LATENCY_GT_1024 */
	[346] = { 10570, 176, 6, 33, KEY_ROW }, /* 32B_SP */
	[354] = { 8813, 144, 8, 29, KEY_ROW }, /* MRN_NUKE */
	[355] = { 9464, 158, 10, 30, KEY_ROW }, /* COND_TAKEN */
	[356] = { 9751, 164, 6, 31, KEY_ROW }, /* RETURN */
	[357] = { 9075, 150, 7, 30, KEY_ROW }, /* REL_JMP */
	[361] = { 13906, 227, 13, 0, KEY_GROUP }, /* MISC_RETIRED1 */
	[363] = { 2470, 37, 15, 8, KEY_ROW }, /* LOAD_PAGE_SPLIT */
	[364] = { 4934, 74, 3, 0, KEY_GROUP }, /* DL1 */
	[370] = { 813, 167, 3, 32, KEY_ROW }, /* ALL */
	[371] = { 4986, 168, 4, 32, KEY_ROW }, /* CISC */
	[372] = { 2260, 34, 12, 6, KEY_ROW }, /* WALK_PENDING */
	[373] = { 813, 75, 3, 19, KEY_ROW }, /* ALL */
	[374] = { 4986, 77, 4, 19, KEY_ROW }, /* CISC */
	[380] = { 71, 1, 12, 0, KEY_GROUP }, /* INST_RETIRED */
	[381] = { 4873, 74, 14, 18, KEY_ROW }, /* DIRTY_EVICTION */
	[382] = { 11818, 196, 18, 36, KEY_ROW }, /* LOAD_LATENCY_GT_16 */
	[383] = { 1, 1, 5, 1, KEY_ROW }, /* ANY_P */
	[385] = { 7568, 124, 2, 27, KEY_ROW }, /* P0 */
	[389] = { 3573, 56, 17, 15, KEY_ROW }, /* LLC_MISS_OTHERMOD */
	[406] = { 8474, 138, 9, 29, KEY_ROW }, /* FP_ASSIST */
	[422] = { 10686, 178, 7, 33, KEY_ROW }, /* 128B_SP */
	[423] = { 10753, 179, 7, 33, KEY_ROW }, /* 128B_DP */
	[424] = { 14701, 235, 5, 0, KEY_GROUP }, /* OCR_0 */
	[425] = { 7506, 115, 3, 26, KEY_ROW }, /* STD */
	[427] = { 8363, 136, 3, 29, KEY_ROW }, /* SMC */
	[439] = { 7920, 123, 7, 27, KEY_ROW }, /* STD_JMP */
	[440] = { 242, 8, 7, 2, KEY_ROW }, /* REF_TSC */
	[445] = { 2260, 113, 12, 25, KEY_ROW }, /* WALK_PENDING */
	[447] = { 813, 225, 3, 38, KEY_ROW }, /* ALL */
	[448] = { 13831, 228, 7, 40, KEY_ROW }, /* CL_INST */
	[449] = { 5384, 82, 4, 19, KEY_ROW }, /* ITLB */
	[453] = { 8247, 133, 5, 28, KEY_ROW }, /* FPDIV */
	[454] = { 6071, 135, 14, 0, KEY_GROUP }, /* MACHINE_CLEARS */
	[455] = { 11560, 192, 10, 35, KEY_ROW }, /* FPDIV_UOPS */
	[456] = { 11751, 195, 17, 36, KEY_ROW }, /* LOAD_LATENCY_GT_8 */
	[461] = { 8055, 127, 2, 27, KEY_ROW }, /* P3 */
	[462] = { 13795, 227, 6, 40, KEY_ROW }, /* LFENCE */
	[463] = { 9270, 154, 9, 30, KEY_ROW }, /* NEAR_CALL */
	[465] = { 400, 10, 13, 3, KEY_ROW }, /* STORE_FORWARD */
	[468] = { 3264, 52, 6, 15, KEY_ROW }, /* L2_HIT */
	[470] = { 2033, 69, 17, 17, KEY_ROW }, /* WALK_COMPLETED_4K */
	[471] = { 12167, 201, 19, 36, KEY_ROW }, /* LOAD_LATENCY_GT_512 */
	[485] = { 4980, 91, 5, 21, KEY_ROW }, /* ALL_P */
	[487] = { 8681, 142, 16, 29, KEY_ROW }, /* FPC_VIRTUAL_TRAP */
	[489] = { 11089, 184, 2, 34, KEY_ROW }, /* SP */
	[497] = { 9309, 155, 13, 30, KEY_ROW }, /* INDIRECT_CALL */
	[501] = { 6862, 105, 10, 23, KEY_ROW }, /* C01_MS_SCB */
	[505] = { 10887, 176, 15, 0, KEY_GROUP }, /* FP_INST_RETIRED */
	[507] = { 2198, 33, 14, 6, KEY_ROW }, /* WALK_COMPLETED */
	[508] = { 3833, 67, 7, 16, KEY_ROW }, /* L2_MISS */
	[511] = { 14635, 8, 17, 46, KEY_PART }, /* L3_HIT.SNOOP_HITM */
	[513] = { 2570, 37, 16, 0, KEY_GROUP }, /* MISALIGN_MEM_REF */
	[515] = { 6910, 106, 12, 23, KEY_ROW }, /* COLOR_STALLS */
	[516] = { 11473, 190, 10, 35, KEY_ROW }, /* DIV_ACTIVE */
	[518] = { 2341, 35, 8, 6, KEY_ROW }, /* STLB_HIT */
	[520] = { 28, 51, 3, 14, KEY_ROW }, /* ANY */
	[524] = { 28, 2, 3, 1, KEY_ROW }, /* ANY */
	[526] = { 596, 9, 9, 0, KEY_GROUP }, /* LD_BLOCKS */
	[530] = { 14016, 232, 11, 0, KEY_GROUP }, /* LBR_INSERTS */
	[542] = { 13006, 193, 16, 0, KEY_GROUP }, /* MEM_UOPS_RETIRED */
	[543] = { 7568, 116, 2, 26, KEY_ROW }, /* P0 */
	[544] = { 9176, 163, 12, 31, KEY_ROW }, /* INDIRECT_JMP */
	[545] = { 5053, 169, 13, 32, KEY_ROW }, /* BRANCH_DETECT */
	[546] = { 14749, 235, 18, 0, KEY_SECOND_OFFCORE }, /* OFFCORE_RESPONSE_1 */
	[548] = { 5053, 78, 13, 19, KEY_ROW }, /* BRANCH_DETECT */
	[557] = { 5642, 85, 16, 19, KEY_ROW }, /* FRONTEND_LATENCY */
	[560] = { 3672, 65, 17, 16, KEY_ROW }, /* LLC_MISS_LOCALMEM */
	[561] = { 6686, 103, 14, 22, KEY_ROW }, /* REORDER_BUFFER */
	[568] = { 2702, 39, 10, 0, KEY_GROUP }, /* L2_REQUEST */
	[570] = { 3330, 63, 15, 16, KEY_ROW }, /* LLC_HIT_NOSNOOP */
	[574] = { 8209, 132, 3, 28, KEY_ROW }, /* X87 */
	[575] = { 5150, 170, 9, 32, KEY_ROW }, /* PREDECODE */
	[576] = { 14511, 6, 11, 46, KEY_PART }, /* REMOTE_DRAM */
	[577] = { 9119, 162, 8, 31, KEY_ROW }, /* INDIRECT */
	[579] = { 5150, 79, 9, 19, KEY_ROW }, /* PREDECODE */
	[580] = { 2198, 112, 14, 25, KEY_ROW }, /* WALK_COMPLETED */
	[587] = { 198, 7, 9, 2, KEY_ROW }, /* REF_TSC_P */
	[588] = { 1701, 27, 13, 5, KEY_ROW }, /* PGWALK_AT_RET */
	[592] = { 2341, 114, 8, 25, KEY_ROW }, /* STLB_HIT */
	[593] = { 13677, 226, 17, 39, KEY_ROW }, /* L3_HIT_SNOOP_HITM */
	[597] = { 1347, 23, 14, 5, KEY_ROW }, /* L1_MISS_AT_RET */
	[601] = { 28, 36, 3, 7, KEY_ROW }, /* ANY */
	[602] = { 1242, 175, 5, 32, KEY_ROW }, /* OTHER */
	[606] = { 1242, 86, 5, 19, KEY_ROW }, /* OTHER */
	[607] = { 8529, 139, 14, 29, KEY_ROW }, /* DISAMBIGUATION */
	[609] = { 12853, 211, 5, 36, KEY_ROW }, /* SPLIT */
	[619] = { 3985, 52, 21, 0, KEY_GROUP }, /* MEM_BOUND_STALLS_LOAD */
	[621] = { 2025, 16, 7, 0, KEY_GROUP }, /* LD_HEAD */
	[622] = { 11887, 197, 18, 36, KEY_ROW }, /* LOAD_LATENCY_GT_32 */
	[623] = { 12025, 199, 19, 36, KEY_ROW }, /* LOAD_LATENCY_GT_128 */
	[628] = { 3506, 64, 7, 16, KEY_ROW }, /* LLC_HIT */
	[629] = { 9419, 157, 8, 30, KEY_ROW }, /* REL_CALL */
	[630] = { 8178, 131, 2, 28, KEY_ROW }, /* MS */
	[633] = { 7712, 128, 7, 27, KEY_ROW }, /* PRIMARY */
	[635] = { 672, 13, 6, 4, KEY_ROW }, /* LD_BUF */
	[640] = { 6958, 107, 6, 24, KEY_ROW }, /* MISSES */
	[643] = { 4980, 89, 5, 20, KEY_ROW }, /* ALL_P */
	[646] = { 12384, 204, 13, 36, KEY_ROW }, /* STORE_LATENCY */
	[647] = { 6253, 98, 18, 22, KEY_ROW }, /* ALLOC_RESTRICTIONS */
	[658] = { 1866, 29, 15, 5, KEY_ROW }, /* L1_BOUND_AT_RET */
	[662] = { 1782, 28, 12, 5, KEY_ROW }, /* OTHER_AT_RET */
	[665] = { 11333, 188, 15, 35, KEY_ROW }, /* FPDIV_OCCUPANCY */
	[666] = { 3833, 59, 7, 15, KEY_ROW }, /* L2_MISS */
	[671] = { 5778, 87, 18, 19, KEY_ROW }, /* FRONTEND_BANDWIDTH */
	[678] = { 28, 50, 3, 13, KEY_ROW }, /* ANY */
	[679] = { 6523, 101, 13, 22, KEY_ROW }, /* SERIALIZATION */
	[682] = { 5469, 107, 6, 0, KEY_GROUP }, /* ICACHE */
	[683] = { 2260, 72, 12, 17, KEY_ROW }, /* WALK_PENDING */
	[686] = { 9227, 153, 11, 30, KEY_ROW }, /* NEAR_RETURN */
	[688] = { 6129, 95, 10, 21, KEY_ROW }, /* MISPREDICT */
	[693] = { 813, 15, 3, 4, KEY_ROW }, /* ALL */
	[696] = { 11684, 194, 17, 36, KEY_ROW }, /* LOAD_LATENCY_GT_4 */
	[701] = { 8636, 141, 10, 29, KEY_ROW }, /* PAGE_FAULT */
	[702] = { 9176, 152, 12, 30, KEY_ROW }, /* INDIRECT_JMP */
	[704] = { 2623, 40, 3, 9, KEY_ROW }, /* HIT */
	[705] = { 2587, 48, 4, 12, KEY_ROW }, /* MISS */
	[708] = { 2519, 38, 16, 8, KEY_ROW }, /* STORE_PAGE_SPLIT */
	[709] = { 1525, 25, 14, 5, KEY_ROW }, /* ST_ADDR_AT_RET */
	[714] = { 2655, 41, 7, 9, KEY_ROW }, /* REJECTS */
	[715] = { 8597, 140, 4, 29, KEY_ROW }, /* FAST */
	[716] = { 5305, 172, 9, 32, KEY_ROW }, /* ITLB_MISS */
	[717] = { 3672, 57, 17, 15, KEY_ROW }, /* LLC_MISS_LOCALMEM */
	[718] = { 5305, 81, 9, 19, KEY_ROW }, /* ITLB_MISS */
	[719] = { 12943, 213, 10, 36, KEY_ROW }, /* ALL_STORES */
	[724] = { 3769, 66, 8, 16, KEY_ROW }, /* LLC_MISS */
	[726] = { 3181, 50, 12, 0, KEY_GROUP }, /* L2_REJECT_XQ */
	[728] = { 3330, 53, 15, 15, KEY_ROW }, /* LLC_HIT_NOSNOOP */
	[733] = { 2868, 42, 11, 0, KEY_GROUP }, /* L2_LINES_IN */
	[735] = { 9119, 151, 8, 30, KEY_ROW }, /* INDIRECT */
	[741] = { 125, 4, 8, 2, KEY_ROW }, /* THREAD_P */
	[751] = { 5469, 173, 6, 32, KEY_ROW }, /* ICACHE */
	[752] = { 12727, 209, 11, 36, KEY_ROW }, /* SPLIT_LOADS */
	[755] = { 5469, 83, 6, 19, KEY_ROW }, /* ICACHE */
	[762] = { 813, 214, 3, 36, KEY_ROW }, /* ALL */
	[767] = { 1242, 21, 5, 5, KEY_ROW }, /* OTHER */
	[777] = { 7664, 126, 2, 27, KEY_ROW }, /* P2 */
	[778] = { 319, 9, 12, 3, KEY_ROW }, /* DATA_UNKNOWN */
	[785] = { 3506, 55, 7, 15, KEY_ROW }, /* LLC_HIT */
	[786] = { 14333, 1, 10, 46, KEY_PART }, /* DEMAND_RFO */
	[787] = { 1111, 19, 9, 5, KEY_ROW }, /* DTLB_MISS */
	[788] = { 8977, 148, 10, 30, KEY_ROW }, /* FAR_BRANCH */
	[791] = { 7712, 119, 7, 26, KEY_ROW }, /* PRIMARY */
	[800] = { 5235, 171, 6, 32, KEY_ROW }, /* DECODE */
	[801] = { 4980, 76, 5, 19, KEY_ROW }, /* ALL_P */
	[804] = { 5235, 80, 6, 19, KEY_ROW }, /* DECODE */
	[806] = { 8333, 130, 12, 0, KEY_GROUP }, /* UOPS_RETIRED */
	[814] = { 7033, 108, 8, 24, KEY_ROW }, /* ACCESSES */
	[819] = { 2198, 71, 14, 17, KEY_ROW }, /* WALK_COMPLETED */
	[830] = { 2341, 73, 8, 17, KEY_ROW }, /* STLB_HIT */
	[841] = { 6792, 104, 14, 23, KEY_ROW }, /* NON_C01_MS_SCB */
	[846] = { 8408, 137, 15, 29, KEY_ROW }, /* MEMORY_ORDERING */
	[847] = { 813, 68, 3, 16, KEY_ROW }, /* ALL */
	[848] = { 10962, 182, 2, 34, KEY_ROW }, /* DP */
	[859] = { 14730, 235, 18, 0, KEY_GROUP }, /* OFFCORE_RESPONSE_0 */
	[864] = { 14064, 231, 12, 0, KEY_GROUP }, /* MISC_RETIRED */
	[870] = { 1042, 18, 7, 5, KEY_ROW }, /* ST_ADDR */
	[871] = { 2928, 47, 10, 11, KEY_ROW }, /* NON_SILENT */
	[877] = { 2880, 46, 6, 11, KEY_ROW }, /* SILENT */
	[878] = { 14305, 0, 14, 46, KEY_PART }, /* DEMAND_DATA_RD */
	[880] = { 11408, 189, 12, 35, KEY_ROW }, /* FPDIV_ACTIVE */
	[881] = { 13768, 226, 26, 0, KEY_GROUP }, /* MEM_LOAD_UOPS_MISC_RETIRED */
	[882] = { 3769, 58, 8, 15, KEY_ROW }, /* LLC_MISS */
	[886] = { 14697, 235, 3, 0, KEY_GROUP }, /* OCR */
	[890] = { 6018, 93, 8, 21, KEY_ROW }, /* FASTNUKE */
	[892] = { 8938, 147, 5, 30, KEY_ROW }, /* TAKEN */
	[893] = { 1963, 30, 10, 5, KEY_ROW }, /* ANY_AT_RET */
	[894] = { 14426, 4, 7, 46, KEY_PART }, /* L3_MISS */
	[900] = { 2993, 46, 12, 0, KEY_GROUP }, /* L2_LINES_OUT */
	[905] = { 28, 233, 3, 44, KEY_ROW }, /* ANY */
	[908] = { 8147, 121, 17, 0, KEY_GROUP }, /* INT_UOPS_EXECUTED */
	[911] = { 84, 3, 6, 2, KEY_ROW }, /* CORE_P */
	[916] = { 28, 22, 3, 5, KEY_ROW }, /* ANY */
	[921] = { 5865, 75, 16, 0, KEY_GROUP }, /* TOPDOWN_FE_BOUND */
	[922] = { 6775, 96, 16, 0, KEY_GROUP }, /* TOPDOWN_BE_BOUND */
	[924] = { 813, 96, 3, 22, KEY_ROW }, /* ALL */
	[925] = { 11275, 187, 11, 35, KEY_ROW }, /* IDIV_ACTIVE */
	[933] = { 4525, 62, 23, 0, KEY_GROUP }, /* MEM_BOUND_STALLS_IFETCH */
	[935] = { 7664, 118, 2, 26, KEY_ROW }, /* P2 */
	[940] = { 302, 3, 16, 0, KEY_GROUP }, /* CPU_CLK_UNHALTED */
	[942] = { 2748, 43, 1, 10, KEY_ROW }, /* E */
	[943] = { 2823, 45, 1, 10, KEY_ROW }, /* F */
	[954] = { 2786, 44, 1, 10, KEY_ROW }, /* M */
	[955] = { 10903, 181, 4, 34, KEY_ROW }, /* FP64 */
	[963] = { 2713, 42, 1, 10, KEY_ROW }, /* S */
	[964] = { 737, 14, 3, 4, KEY_ROW }, /* RSV */
	[970] = { 606, 12, 6, 4, KEY_ROW }, /* ST_BUF */
	[971] = { 12465, 205, 15, 36, KEY_ROW }, /* STLB_MISS_LOADS */
	[975] = { 10553, 167, 16, 0, KEY_GROUP }, /* FRONTEND_RETIRED */
	[983] = { 2111, 32, 20, 6, KEY_ROW }, /* WALK_COMPLETED_2M_4M */
	[985] = { 882, 12, 19, 0, KEY_GROUP }, /* MEM_SCHEDULER_BLOCK */
	[996] = { 7818, 115, 21, 0, KEY_GROUP }, /* FP_VINT_UOPS_EXECUTED */
	[1001] = { 813, 130, 3, 28, KEY_ROW }, /* ALL */
	[1003] = { 6342, 99, 13, 22, KEY_ROW }, /* MEM_SCHEDULER */
	[1005] = { 813, 60, 3, 15, KEY_ROW }, /* ALL */
	[1007] = { 5547, 174, 14, 32, KEY_ROW }, /* BRANCH_RESTEER */
	[1008] = { 14568, 7, 25, 46, KEY_PART }, /* L3_HIT.SNOOP_HIT_WITH_FWD */
	[1009] = { 14768, 7, 18, 46, KEY_PART }, /* SNOOP_HIT_WITH_FWD */
	[1010] = { 8294, 134, 4, 28, KEY_ROW }, /* IDIV */
	[1011] = { 5547, 84, 14, 19, KEY_ROW }, /* BRANCH_RESTEER */
	[1014] = { 11956, 198, 18, 36, KEY_ROW }, /* LOAD_LATENCY_GT_64 */
	[1015] = { 9020, 161, 10, 31, KEY_ROW }, /* NEAR_TAKEN */
	[1018] = { 11611, 193, 12, 36, KEY_ROW }, /* LOAD_LATENCY */
};

static const struct generic_row generic[GENERIC_ROWS] = {
	[0] = { 0x0, 0x3c, 3, false }, /* CPU_CYCLES */
	[1] = { 0x0, 0xc0, 1, false }, /* INSTRUCTIONS */
	[2] = { 0x0, 0x4f2e, 49, false }, /* CACHE_REFERENCES */
	[3] = { 0x0, 0x412e, 48, false }, /* CACHE_MISSES */
	[4] = { 0x0, 0xc4, 145, false }, /* BRANCH_INSTRUCTIONS */
	[5] = { 0x0, 0xc5, 159, false }, /* BRANCH_MISSES */
	[6] = { 0x0, 0x13c, 7, false }, /* BUS_CYCLES */
	[9] = { 0x0, 0x13c, 7, false }, /* REF_CPU_CYCLES */
	[10] = { 0x0, 0x81d0, 212, false }, /* L1D.READ.ACCESS */
	[12] = { 0x0, 0x82d0, 213, false }, /* L1D.WRITE.ACCESS */
	[16] = { 0x0, 0x380, 108, false }, /* L1I.READ.ACCESS */
	[17] = { 0x0, 0x280, 107, false }, /* L1I.READ.MISS */
	[22] = { 0x10001, 0x1b7, 235, false }, /* LL.READ.ACCESS */
	[23] = { 0x3f04000001, 0x1b7, 235, false }, /* LL.READ.MISS */
	[24] = { 0x10002, 0x1b7, 235, false }, /* LL.WRITE.ACCESS */
	[25] = { 0x3f04000002, 0x1b7, 235, false }, /* LL.WRITE.MISS */
	[28] = { 0x0, 0x81d0, 212, false }, /* DTLB.READ.ACCESS */
	[29] = { 0x0, 0xe08, 33, false }, /* DTLB.READ.MISS */
	[30] = { 0x0, 0x82d0, 213, false }, /* DTLB.WRITE.ACCESS */
	[31] = { 0x0, 0xe49, 71, false }, /* DTLB.WRITE.MISS */
	[35] = { 0x0, 0x481, 0, false }, /* ITLB.READ.MISS */
	[40] = { 0x0, 0xc4, 145, false }, /* BPU.READ.ACCESS */
	[41] = { 0x0, 0xc5, 159, false }, /* BPU.READ.MISS */
	[18] = { 0x0, 0x0, 0, true }, /* L1I.WRITE.ACCESS */
	[19] = { 0x0, 0x0, 0, true }, /* L1I.WRITE.MISS */
	[34] = { 0x0, 0x0, 0, true }, /* ITLB.READ.ACCESS */
	[36] = { 0x0, 0x0, 0, true }, /* ITLB.WRITE.ACCESS */
	[37] = { 0x0, 0x0, 0, true }, /* ITLB.WRITE.MISS */
	[38] = { 0x0, 0x0, 0, true }, /* ITLB.PREFETCH.ACCESS */
	[39] = { 0x0, 0x0, 0, true }, /* ITLB.PREFETCH.MISS */
	[42] = { 0x0, 0x0, 0, true }, /* BPU.WRITE.ACCESS */
	[43] = { 0x0, 0x0, 0, true }, /* BPU.WRITE.MISS */
	[44] = { 0x0, 0x0, 0, true }, /* BPU.PREFETCH.ACCESS */
	[45] = { 0x0, 0x0, 0, true }, /* BPU.PREFETCH.MISS */
};

const struct catalogue p4pmu_crestmont_catalogue = {
	.text = text, .groups = groups, .rows = rows, .parts = parts, .keys = keys,
	.generic = generic, .offcore_row = 235, .part_count = 9, .key_bits = 10,
	.default_request = 0x0, .default_response = 0x10000,
};
