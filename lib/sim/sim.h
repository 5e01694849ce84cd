/* The base of every simulator. A family's struct begins with it. */
#ifndef P4PMU_SIM_PRIVATE_H
#define P4PMU_SIM_PRIVATE_H

#include <p4pmu/sim.h>

#include "core/base/error.h"

enum { SIM_MAX_THREADS = 2, SIM_SIZE = 4096 };

/* A struct p4pmu_sim_block, with its totals as an array. */
enum total {
	TOTAL_CYCLES,
	TOTAL_INSTRUCTIONS,
	TOTAL_BRANCHES,
	TOTAL_BRANCH_MISSES,
	TOTAL_LOADS,
	TOTAL_STORES,
	TOTAL_CACHE_REFERENCES,
	TOTAL_CACHE_MISSES,
	TOTALS
};

struct sim_block {
	uint32_t size;
	uint16_t thread, flags;
	uint64_t totals[TOTALS];
};

static inline bool block_is_kernel(const struct sim_block *block)
{
	return block->flags & P4PMU_SIM_BLOCK_KERNEL;
}

struct sim_state;

struct sim_ops {
	/* False is a fault, and must leave every register as it was. */
	bool (*read)(struct p4pmu_sim *sim, unsigned thread, uint32_t address, uint64_t *value);
	bool (*write)(struct p4pmu_sim *sim, unsigned thread, uint32_t address, uint64_t value);
	void (*play)(struct p4pmu_sim *sim, uint64_t cycles);
	bool (*owns)(struct p4pmu_sim *sim, uint32_t address);
	/* Called with all of the family's state cleared. */
	void (*power_on)(struct p4pmu_sim *sim);
	/* Where that state lies in the family's struct: after its options, to the end. */
	size_t state_offset;
	/* Pass each word of the options and the state to state.h, in the order of the format. */
	void (*transfer)(struct p4pmu_sim *sim, struct sim_state *state);
	/* The block is valid, and has cycles. */
	void (*advance)(struct p4pmu_sim *sim, const struct sim_block *block);
	/* Lower the totals, which start at UINT64_MAX. */
	void (*limit)(const struct p4pmu_sim *sim, struct sim_block *limits);
	/* Only an x86 has these two. */
	void (*cpuid)(const struct p4pmu_sim *sim, uint32_t leaf, uint32_t subleaf,
		      uint32_t registers[4]);
	bool (*rdpmc)(struct p4pmu_sim *sim, uint32_t ecx, uint64_t *value);
};

struct p4pmu_sim {
	const struct sim_ops *ops;
	uint64_t now_ns;     /* the family moves it on */
	unsigned interrupts; /* bit n: pending on thread n; the family sets it */
	bool counting;	     /* the family keeps it up to date */
	unsigned threads;
	struct sim_thread {
		struct p4pmu_sim *sim;
		unsigned index;
	} ports[SIM_MAX_THREADS];
	uint64_t accesses, fail_in;
	struct p4pmu_access *log;
	size_t log_capacity;
};

/* Where a register is kept (NULL if it is absent), and the bits that a write may set. */
struct cell {
	uint64_t *value;
	uint64_t bits;
};

#define CELL(member, bits) ((struct cell){ &(member), bits })
#define ABSENT ((struct cell){ NULL, 0 })

/* Check and clear SIM_SIZE bytes of the caller's memory, and set the base up. */
int p4pmu_sim_create(struct p4pmu_sim **sim, void *memory, size_t size, const struct sim_ops *ops,
		     unsigned threads, struct p4pmu_error *why);

/* block.c */
/* Cut a block into the few stretches in which every rate is whole and steady, and run each. */
void p4pmu_sim_spread(struct p4pmu_sim *sim, const struct sim_block *block,
		      void (*run)(struct p4pmu_sim *sim, const struct sim_block *block,
				  const uint8_t rates[TOTALS], uint64_t cycles));
/* Lower the limits for a counter that overflows after `distance` counts, and adds at most gains[t]
 * for each occurrence of total t. */
void p4pmu_sim_limit(struct sim_block *limits, uint64_t distance, const uint8_t gains[TOTALS]);

#endif
