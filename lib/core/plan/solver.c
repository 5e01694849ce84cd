/* Depth-first search over placements. Counters are not searched but matched, by augmenting paths,
 * and a failure jumps back to the latest slot that had a part in it. */
#include "core/plan/solver.h"

/* Who had a part in a failure. Each mask has a bit for each depth; no slots means no failure. */
struct blame {
	uint32_t slots;
	uint32_t for_claims; /* those that did more harm than taking a counter */
};

static struct blame blame_slot(struct blame blame, unsigned depth, bool for_claims)
{
	return (struct blame){ blame.slots | 1U << depth,
			       blame.for_claims | (uint32_t)for_claims << depth };
}

static uint64_t pinned_counters(const struct slot *slot)
{
	return slot->event.pin ? BIT(slot->event.pin - 1) : UINT64_MAX;
}

static unsigned ask_family(const struct request *request, const struct slot *slot, unsigned choice,
			   struct placement *placement)
{
	placement->counters = placement->partner = placement->claims = 0;
	return request->placer->place(request, slot, choice, placement);
}

unsigned p4pmu_place(const struct request *request, const struct slot *slot, unsigned choice,
		     struct placement *placement)
{
	unsigned choices = ask_family(request, slot, choice, placement);

	placement->counters &= pinned_counters(slot) & ~request->reserved.counters;
	return choices;
}

void p4pmu_solver_add(struct solver *solver, struct slot *slots, unsigned count)
{
	for (unsigned i = 0; i < count && solver->count < SOLVER_SLOTS; i++) {
		unsigned at = solver->count++;

		for (; at && solver->slots[at - 1]->rank > slots[i].rank; at--)
			solver->slots[at] = solver->slots[at - 1];
		solver->slots[at] = &slots[i];
	}
}

/* The first obstacle of the slot that got furthest is the one that a person would name. */
static void note_obstacle(struct solver *solver, struct obstacle obstacle)
{
	if (solver->obstacle.kind == NO_OBSTACLE || obstacle.depth > solver->obstacle.depth)
		solver->obstacle = obstacle;
}

static bool move_others(struct solver *solver, unsigned slot, uint64_t *tried);

static void give_counter(struct solver *solver, unsigned slot, unsigned counter)
{
	solver->counter[slot] = (uint8_t)counter;
	solver->counter_holder[counter] = (uint8_t)slot;
	solver->taken |= BIT(counter);
}

/* Give the slot a counter, moving others along if need be. `tried` collects the counters met. */
static inline bool match(struct solver *solver, unsigned slot, uint64_t *tried)
{
	uint64_t free = solver->allowed[slot] & ~solver->taken;

	if (!free)
		return move_others(solver, slot, tried);
	/* Fixed counters, from 32 up, go first: that leaves the general ones to others. */
	give_counter(solver, slot, lowest_bit(free >> 32 ? free & BITS(63, 32) : free));
	return true;
}

/* Every counter that the slot could use is taken. Ask each holder to move to another of its own,
 * which may move a third, and so on. Trying each counter once is enough to find such a chain. */
static bool move_others(struct solver *solver, unsigned slot, uint64_t *tried)
{
	uint64_t others = solver->allowed[slot] & ~*tried;

	for (*tried |= others; others; others &= others - 1) {
		if (match(solver, solver->counter_holder[lowest_bit(others)], tried)) {
			give_counter(solver, slot, lowest_bit(others));
			return true;
		}
	}
	return false;
}

/* Take a counter for a placement whose claims can be met. If not, add to the blame. */
static bool fits(struct solver *solver, unsigned depth, const struct placement *placement,
		 struct blame *blame)
{
	const struct register_set *reserved = &solver->request->reserved;
	uint64_t allowed = placement->counters & ~reserved->counters, tried = 0;

	for (unsigned i = 0; i < placement->claims; i++) {
		unsigned resource = placement->resource[i], claimant = solver->claimant[resource];

		if (claimant ? solver->claimed_value[resource] == placement->value[i]
			     : !has_resource(reserved, resource))
			continue;
		if (claimant)
			*blame = blame_slot(*blame, claimant - 1, true);
		note_obstacle(solver, (struct obstacle){ RESOURCE_TAKEN, (uint8_t)resource,
							 (uint8_t)depth, !claimant });
		return false;
	}
	solver->allowed[depth] = allowed;
	if (match(solver, depth, &tried))
		return true;
	uint8_t counter = (uint8_t)lowest_bit(allowed ? allowed : placement->counters);
	note_obstacle(solver,
		      (struct obstacle){ COUNTER_TAKEN, counter, (uint8_t)depth, !allowed });
	/* This slot and the holders that could not move outnumber the counters that they share. */
	for (; tried; tried &= tried - 1)
		*blame = blame_slot(*blame, solver->counter_holder[lowest_bit(tried)], false);
	return false;
}

static void take_claims(struct solver *solver, unsigned depth, const struct placement *placement)
{
	for (unsigned i = 0; i < placement->claims; i++) {
		if (!solver->claimant[placement->resource[i]]) {
			solver->claimant[placement->resource[i]] = (uint8_t)(depth + 1);
			solver->claimed_value[placement->resource[i]] = placement->value[i];
		}
	}
}

static void release(struct solver *solver, unsigned depth, const struct placement *placement)
{
	solver->taken &= ~BIT(solver->counter[depth]);
	for (unsigned i = 0; i < placement->claims; i++)
		if (solver->claimant[placement->resource[i]] == depth + 1)
			solver->claimant[placement->resource[i]] = 0;
}

/* Place the slots from `depth` on, or say who is to blame. Every claim is given back either way;
 * the answer is left in choice[] and counter[]. Running out of steps blames nobody. */
static struct blame place_from(struct solver *solver, unsigned depth)
{
	if (depth == solver->count)
		return (struct blame){ 0 };
	const struct slot *slot = solver->slots[depth];
	struct blame blame = { .slots = 1U << depth };
	uint64_t pinned = pinned_counters(slot), hopeless = 0;
	unsigned choice = 0, choices;
	struct placement placement;

	/* Twins can trade places, so the second need not try the choices before the first's. */
	if (depth && slot->twin && solver->slots[depth - 1]->rank + 1 == slot->rank) {
		choice = solver->choice[depth - 1];
		if (choice)
			blame = blame_slot(blame, depth - 1, true);
	}
	do {
		if (++solver->steps > solver->step_limit)
			return (struct blame){ 0 };
		choices = ask_family(solver->request, slot, choice, &placement);
		placement.counters &= pinned;
		if (!(placement.counters & ~hopeless) || !fits(solver, depth, &placement, &blame))
			continue;
		solver->choice[depth] = (uint8_t)choice;
		take_claims(solver, depth, &placement);
		struct blame later = place_from(solver, depth + 1);
		release(solver, depth, &placement);
		/* Success, or a failure that no other choice here can mend: jump back. */
		if (!(later.slots >> depth & 1))
			return later;
		/* The later slots failed only because this one took a counter, and the matching
		 * tried each of these. A choice that offers no other counter would fail too. */
		if (!(later.for_claims >> depth & 1))
			hopeless |= placement.counters;
		blame.slots |= later.slots;
		blame.for_claims |= later.for_claims;
	} while (++choice < choices);
	return blame;
}

int p4pmu_solve(struct solver *solver)
{
	solver->taken = 0;
	solver->obstacle = (struct obstacle){ .kind = NO_OBSTACLE };
	solver->blamed = place_from(solver, 0).slots;
	if (solver->steps > solver->step_limit)
		return P4PMU_E_GAVE_UP;
	return solver->blamed ? P4PMU_E_CONFLICT : 0;
}

void p4pmu_solver_keep(const struct solver *solver, unsigned pass)
{
	for (unsigned i = 0; i < solver->count; i++) {
		solver->slots[i]->pass = (uint16_t)pass;
		solver->slots[i]->choice = solver->choice[i];
		solver->slots[i]->counter = solver->counter[i];
	}
}
