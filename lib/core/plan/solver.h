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
	uint8_t depth;
	bool reserved;
};

struct solver {
	const struct request *request;
	uint64_t steps, step_limit;
	struct slot *slots[SOLVER_SLOTS]; /* by rank */
	unsigned count;
	/* After a failure. */
	uint32_t clash; /* bits of slots[] that cannot all be placed */
	struct obstacle obstacle;
	/* The partial solution. */
	uint64_t wants[SOLVER_SLOTS], taken;
	uint8_t choice[SOLVER_SLOTS], counter[SOLVER_SLOTS];
	uint8_t counter_holder[64];
	uint8_t holder[MAX_RESOURCES]; /* 1 + the slot that claimed it first, or 0 */
	uint64_t value[MAX_RESOURCES];
};

/* Fill a placement, less the counters that the slot may not use. Returns how many choices. */
unsigned p4pmu_place(const struct request *request, const struct slot *slot, unsigned choice,
		     struct placement *placement);

/* Add a slot to the set to solve. Start a set with count = 0. */
void p4pmu_solver_add(struct solver *solver, struct slot *slot);

/* 0, P4PMU_E_CONFLICT or P4PMU_E_GAVE_UP. Changes no slot. */
int p4pmu_solve(struct solver *solver);

/* Write the solution into the slots. */
void p4pmu_solver_keep(const struct solver *solver, unsigned pass);

#endif
