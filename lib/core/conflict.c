/* Finding a smallest set of events that clash, and putting it into words. */
#include "core/plan.h"

struct subset {
	struct member *members[SOLVER_ITEMS];
	unsigned count;
};

static int solve_members(struct solver *solver, struct member *const *members, unsigned count)
{
	solver->count = 0;
	for (unsigned i = 0; i < count; i++)
		add_member(solver, members[i]);
	return p4pmu_solve(solver);
}

/* The members behind the items that the solver's failure blames. */
static struct subset blamed(const struct p4pmu_plan *plan)
{
	struct subset subset = { .count = 0 };

	for (uint32_t bits = plan->solver.clash; bits; bits &= bits - 1) {
		struct member *member = &plan->members[plan->solver.items[lowest_bit(bits)]->index];
		unsigned at = 0;

		while (at < subset.count && subset.members[at] < member)
			at++;
		if (at < subset.count && subset.members[at] == member)
			continue;
		for (unsigned i = subset.count++; i > at; i--)
			subset.members[i] = subset.members[i - 1];
		subset.members[at] = member;
	}
	return subset;
}

/* Try every way to fill `trial` up to `size` from the candidates. Stops at the first failure. */
static int try_subsets(struct solver *solver, struct subset *trial, unsigned size,
		       struct member *const *candidates, unsigned count)
{
	if (trial->count == size)
		return solve_members(solver, trial->members, size);
	for (unsigned i = 0; i + size <= count + trial->count; i++) {
		/* One with the same placements as the last would give the same answers. */
		if (i && candidates[i]->signature == candidates[i - 1]->signature)
			continue;
		trial->members[trial->count++] = candidates[i];
		int status = try_subsets(solver, trial, size, candidates + i + 1, count - i - 1);
		trial->count--;
		if (status)
			return status;
	}
	return 0;
}

/* False if the work limit ended the search, so that a smaller set may exist. */
static bool shrink(struct p4pmu_plan *plan, unsigned count, struct subset *best)
{
	struct solver *solver = &plan->solver;
	unsigned size;

	for (unsigned i = 0; i < count; i++)
		p4pmu_measure(&plan->request, plan->queue[i]);
	for (struct member **first = plan->queue; count; first += size, count -= size) {
		size = p4pmu_gather_component(first, count);
		int whole = solve_members(solver, first, size);
		if (whole == P4PMU_E_GAVE_UP)
			return false;
		if (!whole)
			continue;
		struct subset trial = blamed(plan);
		if (trial.count <= best->count)
			*best = trial;
		for (unsigned wanted = 1; wanted < best->count && wanted < size; wanted++) {
			trial.count = 0;
			int status = try_subsets(solver, &trial, wanted, first, size);
			if (status == P4PMU_E_GAVE_UP)
				return false;
			if (status)
				*best = blamed(plan);
		}
	}
	return true;
}

static void describe(const struct p4pmu_plan *plan, const struct subset *subset,
		     struct p4pmu_error *why)
{
	enum { NAMES_SHOWN = 5 };
	const struct p4pmu_pmu *pmu = plan->request.machine.pmu;
	struct obstacle obstacle = plan->solver.obstacle;
	const char *name = "", *rule = NULL;

	if (obstacle.kind == COUNTER_TAKEN) {
		name = pmu->family->counter_name(obstacle.number);
		rule = "there are too few counters for them";
	} else if (obstacle.kind == RESOURCE_TAKEN) {
		name = pmu->family->resource_name(pmu, obstacle.number);
		if (pmu->family->resource_rule)
			rule = pmu->family->resource_rule(obstacle.number);
	}
	p4pmu_error_set(why, P4PMU_E_CONFLICT, "%s", "");
	p4pmu_error_register(why, name);
	for (unsigned i = 0; i < subset->count; i++) {
		const struct item *item = subset->members[i]->items;
		const char *joint = i + 1 == subset->count ? " and " : ", ";

		p4pmu_error_event(why, item->index);
		if (i < NAMES_SHOWN)
			p4pmu_error_append(why, "%s%s", i ? joint : "",
					   p4pmu_short_name(&item->event).text);
	}
	if (subset->count > NAMES_SHOWN)
		p4pmu_error_append(why, " and %u more", subset->count - NAMES_SHOWN);

	if (obstacle.kind == NO_OBSTACLE)
		p4pmu_error_append(why, " can use no counter of this target; drop its counter= or "
					"choose another target");
	else if (subset->count == 1 && obstacle.reserved)
		p4pmu_error_append(why, " needs %s, which is reserved or in use; free it", name);
	else if (subset->count == 1)
		p4pmu_error_append(why, " clashes with its own helper over %s; use a wider target",
				   name);
	else
		p4pmu_error_append(why, " clash over %s: %s; count them in separate passes", name,
				   obstacle.reserved ? "it is reserved or in use"
				   : rule	     ? rule
						     : "it serves one setting at a time");
}

int p4pmu_explain_conflict(struct p4pmu_plan *plan, unsigned count, struct p4pmu_error *why)
{
	if (!why)
		return P4PMU_E_CONFLICT;
	struct subset best = blamed(plan);

	renew_budget(plan);
	bool smallest = shrink(plan, count, &best);
	renew_budget(plan);
	solve_members(&plan->solver, best.members, best.count);
	describe(plan, &best, why);
	if (!smallest)
		p4pmu_error_append(why, " (the search for a smaller clash was cut short)");
	return P4PMU_E_CONFLICT;
}
