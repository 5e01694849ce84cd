/* The exact solver for one pass. */
#ifndef P4PMU_CORE_PLAN_SOLVER_H
#define P4PMU_CORE_PLAN_SOLVER_H

#include "core/family.h"

/* One more than can fit, which is enough to fail on. */
enum { SOLVER_SLOTS = MAX_PASS_SLOTS + 1 };

/* What stood in the way of a placement. */
struct obstacle {
	enum { NO_OBSTACLE, COUNTER_TAKEN, RESOURCE_TAKEN } kind;
	uint8_t number; /* of that counter or resource */
	uint8_t depth;	/* the slot that met it, as an index of solver->slots */
	bool reserved;
};

struct solver {
	const struct request *request;
	uint64_t steps, step_limit;
	struct slot *slots[SOLVER_SLOTS]; /* by rank */
	unsigned count;
	/* After a failure. */
	uint32_t blamed; /* bit n: slots[n] is among those that cannot all be placed */
	struct obstacle obstacle;
	/* The partial solution. A slot goes by its index in slots[], which is its depth. */
	uint64_t allowed[SOLVER_SLOTS]; /* the counters of its placement, less the reserved ones */
	uint8_t choice[SOLVER_SLOTS], counter[SOLVER_SLOTS];
	uint64_t taken; /* the counters that have a holder */
	uint8_t counter_holder[64];
	uint8_t claimant[MAX_RESOURCES]; /* 1 + the slot that claimed it first, or 0 */
	uint64_t claimed_value[MAX_RESOURCES];
};

/* Fill a placement, less the counters that the slot may not use. Returns how many choices. */
unsigned p4pmu_place(const struct request *request, const struct slot *slot, unsigned choice,
		     struct placement *placement);

/* Add slots to the set to solve, up to SOLVER_SLOTS. Start a set with solver->count = 0. */
void p4pmu_solver_add(struct solver *solver, struct slot *slots, unsigned count);

/* 0, P4PMU_E_CONFLICT or P4PMU_E_GAVE_UP. Changes no slot. */
int p4pmu_solve(struct solver *solver);

/* Write the solution into the slots. */
void p4pmu_solver_keep(const struct solver *solver, unsigned pass);

#endif
