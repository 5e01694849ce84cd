/* Finding a smallest set of events that clash, and putting it into words. */
#include "core/plan/plan.h"

struct subset {
	struct member *members[SOLVER_SLOTS];
	unsigned count;
	struct obstacle obstacle; /* NO_OBSTACLE if it is yet to be found */
};

static int solve_members(struct solver *solver, struct member *const *members, unsigned count)
{
	solver->count = 0;
	for (unsigned i = 0; i < count; i++)
		add_member(solver, members[i]);
	return p4pmu_solve(solver);
}

/* Take the members behind the slots that the solver's failure blames, in the order asked for. */
static void take_blamed(const struct p4pmu_plan *plan, struct subset *subset)
{
	const struct solver *solver = &plan->solver;

	subset->count = 0;
	subset->obstacle = solver->obstacle;
	if (!(solver->clash >> solver->obstacle.depth & 1))
		subset->obstacle.kind = NO_OBSTACLE;
	for (uint32_t bits = solver->clash; bits; bits &= bits - 1) {
		struct member *member = &plan->members[solver->slots[lowest_bit(bits)]->index];
		unsigned at = 0;

		while (at < subset->count && subset->members[at] != member)
			at++;
		subset->members[at] = member;
		subset->count += at == subset->count;
	}
#define ASKED_BEFORE(a, b) ((a) < (b))
	SORT(member, subset->members, subset->count, ASKED_BEFORE)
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

/* Look for a clash smaller than `best` in one component. 0 or P4PMU_E_GAVE_UP. */
static int shrink_within(struct p4pmu_plan *plan, struct member **members, unsigned count,
			 struct subset *best)
{
	/* If every subset of one size fits, so does every smaller one. So among a few, only the
	 * size below the best need be ruled out; among many, a small clash is found sooner from
	 * below. */
	bool from_below = count > 8;
	unsigned fitting = 0;
	struct subset trial;
	bool known_to_clash = false;

	for (unsigned i = 0; i < count; i++)
		known_to_clash |= members[i] == best->members[0];
	if (!known_to_clash) {
		int status = solve_members(&plan->solver, members, count);

		if (status != P4PMU_E_CONFLICT)
			return status;
		take_blamed(plan, &trial);
		if (trial.count < best->count)
			*best = trial;
	}
	while (fitting + 1 < best->count) {
		unsigned size = from_below ? fitting + 1 : best->count - 1;

		trial.count = 0;
		int status = try_subsets(&plan->solver, &trial, size, members, count);
		if (status == P4PMU_E_GAVE_UP)
			return status;
		if (status)
			take_blamed(plan, best);
		else
			fitting = size;
	}
	return 0;
}

static int shrink(struct p4pmu_plan *plan, unsigned count, struct subset *best)
{
	int status = 0;

	for (unsigned i = 0; i < count; i++)
		p4pmu_measure(&plan->request, plan->queue[i]);
	for (unsigned done = 0, size; done < count && !status; done += size) {
		size = p4pmu_gather_component(plan->queue + done, count - done);
		status = shrink_within(plan, plan->queue + done, size, best);
	}
	return status;
}

static void describe(const struct p4pmu_plan *plan, const struct subset *subset,
		     struct p4pmu_error *why)
{
	enum { NAMES_SHOWN = 7 };
	const struct p4pmu_pmu *pmu = plan->request.machine.pmu;
	struct obstacle obstacle = subset->obstacle;
	const char *name = "", *rule = NULL;

	if (obstacle.kind == COUNTER_TAKEN) {
		name = pmu->family->placement.counter_name(obstacle.number);
		rule = "there are too few counters for them";
	} else if (obstacle.kind == RESOURCE_TAKEN) {
		name = pmu->family->placement.resource_name(pmu, obstacle.number);

		rule = pmu->family->placement.resource_rule(obstacle.number);
	}
	struct text text = p4pmu_error_begin(why, P4PMU_E_CONFLICT);

	for (unsigned i = 0; i < MIN(subset->count, NAMES_SHOWN); i++) {
		if (i)
			p4pmu_put(&text, i + 1 == subset->count ? " and " : ", ");
		p4pmu_format(&subset->members[i]->slots->event, &text);
	}
	if (subset->count > NAMES_SHOWN)
		p4pmu_print(&text, " and %u more", subset->count - NAMES_SHOWN);

	if (obstacle.kind == NO_OBSTACLE)
		p4pmu_print(&text, " can use no counter of this target; drop its counter= or "
				   "choose another target");
	else if (subset->count == 1 && obstacle.reserved)
		p4pmu_print(&text, " needs %s, which is reserved or in use; free it", name);
	else if (subset->count == 1)
		p4pmu_print(&text, " clashes with its own helper over %s; use a wider target",
			    name);
	else
		p4pmu_print(&text, " clash over %s: %s; count them in separate passes", name,
			    obstacle.reserved ? "it is reserved or in use"
			    : rule	      ? rule
					      : "it serves one setting at a time");
	p4pmu_error_register(why, name);
	for (unsigned i = 0; i < subset->count; i++)
		p4pmu_error_event(why, subset->members[i]->slots->index);
}

int p4pmu_explain_conflict(struct p4pmu_plan *plan, unsigned count, struct p4pmu_error *why)
{
	if (!why)
		return P4PMU_E_CONFLICT;
	struct subset best = { .count = 0 };

	take_blamed(plan, &best);
	renew_budget(plan);
	int cut_short = shrink(plan, count, &best);
	if (best.obstacle.kind == NO_OBSTACLE) {
		renew_budget(plan);
		solve_members(&plan->solver, best.members, best.count);
		best.obstacle = plan->solver.obstacle;
	}
	describe(plan, &best, why);
	if (cut_short)
		p4pmu_error_append(why, " (the search for a smaller clash was cut short)");
	return P4PMU_E_CONFLICT;
}
