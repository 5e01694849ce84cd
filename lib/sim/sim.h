/* The base of every simulator. A family's struct begins with it. */
#ifndef P4PMU_SIM_PRIVATE_H
#define P4PMU_SIM_PRIVATE_H

#include <p4pmu/sim.h>

#include "core/base/error.h"

enum { SIM_MAX_THREADS = 2, SIM_SIZE = 4096 };

struct sim_ops {
	/* False is a fault, and must leave every register as it was. */
	bool (*read)(struct p4pmu_sim *sim, unsigned thread, uint32_t address, uint64_t *value);
	bool (*write)(struct p4pmu_sim *sim, unsigned thread, uint32_t address, uint64_t value);
	void (*play)(struct p4pmu_sim *sim, uint64_t cycles);
};

struct p4pmu_sim {
	const struct sim_ops *ops;
	uint64_t now_ns;     /* the family moves it on */
	unsigned interrupts; /* bit n: pending on thread n; the family sets it */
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

#endif
