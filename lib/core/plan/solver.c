/* Depth-first search over placements. Counters are not searched but matched, by augmenting paths,
 * and a failure jumps back to the latest slot that had a part in it. */
#include "core/plan/solver.h"

/* A failure blames slots for their counters, or also for their claims. */
#define FOR_COUNTER(slot) BIT(slot)
#define FOR_CLAIMS(slot) (BIT(slot) | BIT(32 + (slot)))
#define GAVE_UP BIT(31)

static uint64_t pinned_counters(const struct slot *slot)
{
	return slot->event.pin ? BIT(slot->event.pin - 1) : UINT64_MAX;
}

static unsigned ask_family(const struct request *request, const struct slot *slot, unsigned choice,
			   struct placement *placement)
{
	placement->counters = placement->claims = 0;
	return request->machine.pmu->family->placement.place(request, slot, choice, placement);
}

unsigned p4pmu_place(const struct request *request, const struct slot *slot, unsigned choice,
		     struct placement *placement)
{
	unsigned choices = ask_family(request, slot, choice, placement);

	placement->counters &= pinned_counters(slot) & ~request->reserved.counters;
	return choices;
}

void p4pmu_solver_add(struct solver *solver, struct slot *slot)
{
	if (solver->count == SOLVER_SLOTS)
		return;
	unsigned at = solver->count++;
	for (; at && solver->slots[at - 1]->rank > slot->rank; at--)
		solver->slots[at] = solver->slots[at - 1];
	solver->slots[at] = slot;
}

/* The first obstacle of the slot that got furthest is the one that a person would name. */
static void note_obstacle(struct solver *solver, struct obstacle obstacle)
{
	if (solver->obstacle.kind == NO_OBSTACLE || obstacle.depth > solver->obstacle.depth)
		solver->obstacle = obstacle;
}

static bool move_others(struct solver *solver, unsigned slot, uint64_t *tried);

static void seat(struct solver *solver, unsigned slot, unsigned counter)
{
	solver->counter[slot] = (uint8_t)counter;
	solver->counter_holder[counter] = (uint8_t)slot;
	solver->taken |= BIT(counter);
}

/* Give the slot a counter, moving others along if need be. `tried` collects the counters met. */
static inline bool match(struct solver *solver, unsigned slot, uint64_t *tried)
{
	uint64_t free = solver->wants[slot] & ~solver->taken;

	if (!free)
		return move_others(solver, slot, tried);
	/* Counters from 32 up serve one event each, so they go first. */
	seat(solver, slot, lowest_bit(free >> 32 ? free & BITS(63, 32) : free));
	return true;
}

static bool move_others(struct solver *solver, unsigned slot, uint64_t *tried)
{
	uint64_t others = solver->wants[slot] & ~*tried;

	for (*tried |= others; others; others &= others - 1) {
		if (match(solver, solver->counter_holder[lowest_bit(others)], tried)) {
			seat(solver, slot, lowest_bit(others));
			return true;
		}
	}
	return false;
}

/* Take a counter for a placement whose claims can be met. If not, `clash` gains those to blame. */
static bool fits(struct solver *solver, unsigned depth, const struct placement *placement,
		 uint64_t *clash)
{
	const struct register_set *reserved = &solver->request->reserved;
	uint64_t wants = placement->counters & ~reserved->counters, tried = 0;

	for (unsigned i = 0; i < placement->claims; i++) {
		unsigned resource = placement->resource[i], holder = solver->holder[resource];

		if (holder ? solver->value[resource] == placement->value[i]
			   : !has_resource(reserved, resource))
			continue;
		*clash |= holder ? FOR_CLAIMS(holder - 1) : 0;
		note_obstacle(solver, (struct obstacle){ RESOURCE_TAKEN, (uint8_t)resource,
							 (uint8_t)depth, !holder });
		return false;
	}
	solver->wants[depth] = wants;
	if (match(solver, depth, &tried))
		return true;
	uint8_t counter = (uint8_t)lowest_bit(wants ? wants : placement->counters);
	note_obstacle(solver, (struct obstacle){ COUNTER_TAKEN, counter, (uint8_t)depth, !wants });
	for (; tried; tried &= tried - 1)
		*clash |= FOR_COUNTER(solver->counter_holder[lowest_bit(tried)]);
	return false;
}

static void take_claims(struct solver *solver, unsigned depth, const struct placement *placement)
{
	for (unsigned i = 0; i < placement->claims; i++) {
		if (!solver->holder[placement->resource[i]]) {
			solver->holder[placement->resource[i]] = (uint8_t)(depth + 1);
			solver->value[placement->resource[i]] = placement->value[i];
		}
	}
}

static void release(struct solver *solver, unsigned depth, const struct placement *placement)
{
	solver->taken &= ~BIT(solver->counter[depth]);
	for (unsigned i = 0; i < placement->claims; i++)
		if (solver->holder[placement->resource[i]] == depth + 1)
			solver->holder[placement->resource[i]] = 0;
}

/* Place the slots from `depth` on. Returns 0, or the blame for why they clash as things stand.
 * Every claim is given back either way; the answer is left in choice[] and counter[]. */
static uint64_t descend(struct solver *solver, unsigned depth)
{
	if (depth == solver->count)
		return 0;
	const struct slot *slot = solver->slots[depth];
	uint64_t clash = FOR_COUNTER(depth), pinned = pinned_counters(slot);
	uint64_t hopeless = 0; /* counters of which it cannot take one, whatever it claims */
	unsigned choice = 0, choices;
	struct placement placement;

	/* Twins can trade places, so one order of their choices is enough. */
	if (depth && slot->twin && solver->slots[depth - 1]->rank + 1 == slot->rank) {
		choice = solver->choice[depth - 1];
		clash |= choice ? FOR_CLAIMS(depth - 1) : 0;
	}
	do {
		if (++solver->steps > solver->step_limit)
			return GAVE_UP;
		choices = ask_family(solver->request, slot, choice, &placement);
		placement.counters &= pinned;
		if (!(placement.counters & ~hopeless) || !fits(solver, depth, &placement, &clash))
			continue;
		solver->choice[depth] = (uint8_t)choice;
		take_claims(solver, depth, &placement);
		uint64_t below = descend(solver, depth + 1);
		release(solver, depth, &placement);
		if (!(below & FOR_COUNTER(depth)))
			return below;
		if ((below & FOR_CLAIMS(depth)) == FOR_COUNTER(depth))
			hopeless |= placement.counters;
		clash |= below;
	} while (++choice < choices);
	return clash;
}

int p4pmu_solve(struct solver *solver)
{
	solver->taken = 0;
	solver->obstacle = (struct obstacle){ NO_OBSTACLE, 0, 0, false };
	solver->clash = (uint32_t)descend(solver, 0);
	if (solver->clash & GAVE_UP)
		return P4PMU_E_GAVE_UP;
	return solver->clash ? P4PMU_E_CONFLICT : 0;
}

void p4pmu_solver_keep(const struct solver *solver, unsigned pass)
{
	for (unsigned i = 0; i < solver->count; i++) {
		solver->slots[i]->pass = (uint16_t)pass;
		solver->slots[i]->choice = solver->choice[i];
		solver->slots[i]->counter = solver->counter[i];
	}
}
