/** @file
 * Taken branches, as a branch stack (LBR) records them.
 */
#ifndef P4PMU_BRANCH_H
#define P4PMU_BRANCH_H

#include <p4pmu/error.h>

/** Which branches to record. The bits are those of perf's @c branch_sample_type. */
enum p4pmu_branch_filter {
	P4PMU_BRANCH_USER = 1 << 0,	   /**< In user mode. */
	P4PMU_BRANCH_KERNEL = 1 << 1,	   /**< In kernel mode. */
	P4PMU_BRANCH_HV = 1 << 2,	   /**< In the hypervisor. */
	P4PMU_BRANCH_ANY = 1 << 3,	   /**< Every kind. */
	P4PMU_BRANCH_ANY_CALL = 1 << 4,	   /**< Calls and system calls. */
	P4PMU_BRANCH_ANY_RETURN = 1 << 5,  /**< Returns. */
	P4PMU_BRANCH_IND_CALL = 1 << 6,	   /**< Indirect calls. */
	P4PMU_BRANCH_COND = 1 << 10,	   /**< Conditional jumps. */
	P4PMU_BRANCH_CALL_STACK = 1 << 11, /**< Calls that have not returned yet. */
	P4PMU_BRANCH_IND_JUMP = 1 << 12,   /**< Indirect jumps. */
	P4PMU_BRANCH_CALL = 1 << 13,	   /**< Direct calls. */
	P4PMU_BRANCH_TYPE_SAVE = 1 << 16,  /**< Report each branch's type. */
	P4PMU_BRANCH_HW_INDEX = 1 << 17,   /**< Report the top of the stack. */
	/** Log event counts with each branch: those of the events marked `:log`, or of all. */
	P4PMU_BRANCH_COUNTERS = 1 << 19,
};

/** Read a filter as `perf record -j` takes it, such as "any,u,counter".
 * @return 0, ::P4PMU_E_NAME or ::P4PMU_E_LIMIT. */
P4PMU_API int p4pmu_branch_filter_parse(const char *text, uint64_t *filter,
					struct p4pmu_error *why);

/** What p4pmu_branch::flags may hold. With neither, the prediction is unknown. */
enum p4pmu_branch_flag {
	P4PMU_BRANCH_WAS_MISPREDICTED = 1, /**< The prediction was wrong. */
	P4PMU_BRANCH_WAS_PREDICTED = 2,	   /**< The prediction was correct. */
};

/** Most events whose counts a branch carries. */
#define P4PMU_MAX_LOGGED 8
/** Deepest branch stack of any PMU. */
#define P4PMU_MAX_BRANCHES 64

/** One taken branch, with what happened since the branch before it. */
struct p4pmu_branch {
	uint64_t from;			  /**< Address of the branch. */
	uint64_t to;			  /**< Its target. */
	uint32_t cycles;		  /**< Cycles since the previous branch; 0 if unknown. */
	uint8_t flags;			  /**< ::p4pmu_branch_flag bits. */
	uint8_t type;			  /**< perf's PERF_BR_ number; 0 if unknown. */
	uint8_t logged;			  /**< Entries used in @c counts. */
	uint8_t saturated;		  /**< Bit n: counts[n] means that many or more. */
	uint8_t counts[P4PMU_MAX_LOGGED]; /**< One for each logging event, in their order. */
};

#endif
