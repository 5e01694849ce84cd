/** @file
 * Cycles and logged events by block: the instructions from one taken branch's target to the next
 * taken branch. Everything here is pure. Feed it stacks that hold every kind of branch
 * (::P4PMU_BRANCH_ANY), from a sampler or from the driver.
 */
#ifndef P4PMU_BLOCKS_H
#define P4PMU_BLOCKS_H

#include <p4pmu/branch.h>

/** What p4pmu_block::flags may hold. */
enum p4pmu_block_flag {
	/** Its end is before its start, or over a megabyte on: branches between were not
	 * recorded, and the figures include whatever ran there. */
	P4PMU_BLOCK_GAP = 1,
};

/** The totals of one block. */
struct p4pmu_block {
	uint64_t start;			   /**< Address of its first instruction. */
	uint64_t end;			   /**< Address of the branch that ends it. */
	uint32_t space;			   /**< The address space that the caller named. */
	uint32_t flags;			   /**< ::p4pmu_block_flag bits. */
	uint64_t runs;			   /**< How often it was seen. */
	uint64_t timed_runs;		   /**< Runs whose cycles are known. */
	uint64_t cycles;		   /**< Their sum. */
	uint64_t mispredicted;		   /**< Runs whose last branch was mispredicted. */
	uint64_t counts[P4PMU_MAX_LOGGED]; /**< The sum for each logging event. */
	/** Runs in which that event's count saturated. Unless 0, its sum is a lower bound. */
	uint64_t saturated[P4PMU_MAX_LOGGED];
};

/** A table of blocks. It lives in the caller's memory and needs no clean-up. */
struct p4pmu_blocks;

/** No release needs more memory than this for a table of @p blocks blocks. */
#define P4PMU_BLOCKS_SIZE_MAX(blocks) (256 + 256 * (size_t)(blocks))
/** Most blocks in a table. */
#define P4PMU_MAX_BLOCKS (1 << 22)

/** @return The bytes that a table of @p capacity blocks needs, aligned as a @c uint64_t. */
P4PMU_API size_t p4pmu_blocks_size(size_t capacity);

/** Set up an empty table for @p capacity blocks in the @p size bytes at @p memory.
 * @return 0 with @p blocks set, ::P4PMU_E_ARGUMENT, ::P4PMU_E_LIMIT or ::P4PMU_E_SPACE. */
P4PMU_API int p4pmu_blocks_init(struct p4pmu_blocks **blocks, void *memory, size_t size,
				size_t capacity, struct p4pmu_error *why);

/** Add the blocks of one branch stack. The oldest branch only marks the start of a block.
 * @param blocks The table.
 * @param space Keeps equal addresses apart: the process, say.
 * @param branches The stack, newest first. Use the same logging events throughout.
 * @param count Its entries; at most ::P4PMU_MAX_BRANCHES.
 * @return How many runs were left out because the table is full, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_blocks_add(struct p4pmu_blocks *blocks, uint32_t space,
			       const struct p4pmu_branch *branches, size_t count);

/** Copy out the @p capacity hottest blocks: by cycles, then by runs, then by address.
 * @return How many the table holds, which may be more, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_blocks_hottest(const struct p4pmu_blocks *blocks, struct p4pmu_block *hottest,
				   size_t capacity);

#endif
