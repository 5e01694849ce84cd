/* The exact solver for one pass. */
#ifndef P4PMU_CORE_PLAN_SOLVER_H
#define P4PMU_CORE_PLAN_SOLVER_H

#include "core/family.h"

/* One more than can fit, which is enough to fail on. */
enum { SOLVER_ITEMS = MAX_PASS_ITEMS + 1 };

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
	struct item *items[SOLVER_ITEMS]; /* by rank */
	unsigned count;
	/* After a failure. */
	uint32_t clash; /* bits of items[] that cannot all be placed */
	struct obstacle obstacle;
	/* The partial solution. */
	uint64_t wants[SOLVER_ITEMS], taken;
	uint8_t choice[SOLVER_ITEMS], counter[SOLVER_ITEMS];
	uint8_t counter_holder[64];
	uint8_t holder[MAX_RESOURCES]; /* 1 + the item that claimed it first, or 0 */
	uint64_t value[MAX_RESOURCES];
};

/* Fill a placement, less the counters that the item may not use. Returns how many choices. */
unsigned p4pmu_place(const struct request *request, const struct item *item, unsigned choice,
		     struct placement *placement);

/* Add an item to the set to solve. Start a set with count = 0. */
void p4pmu_solver_add(struct solver *solver, struct item *item);

/* 0, P4PMU_E_CONFLICT or P4PMU_E_GAVE_UP. Changes no item. */
int p4pmu_solve(struct solver *solver);

/* Write the solution into the items. */
void p4pmu_solver_keep(const struct solver *solver, unsigned pass);

#endif
