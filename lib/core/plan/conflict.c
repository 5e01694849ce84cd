/* Finding a smallest set of events that clash, and putting it into words. The events that a failed
 * search blames are a clash, but maybe not a smallest, so smaller subsets are then tried. */
#include "core/plan/plan.h"

struct subset {
	struct plan_event *events[SOLVER_SLOTS];
	unsigned count;
	bool parts_fit;		  /* all smaller subsets are known to fit */
	struct obstacle obstacle; /* NO_OBSTACLE if it is yet to be found */
};

static int solve_events(struct solver *solver, struct plan_event *const *events, unsigned count)
{
	solver->count = 0;
	for (unsigned i = 0; i < count; i++)
		p4pmu_solver_add(solver, events[i]->slots, events[i]->slot_count);
	return p4pmu_solve(solver);
}

static bool contains(struct plan_event *const *events, unsigned count,
		     const struct plan_event *event)
{
	while (count && events[count - 1] != event)
		count--;
	return count;
}

/* Collect the events whose slots the solver has just blamed, in the order asked for. */
static void read_clash(const struct p4pmu_plan *plan, struct subset *clash)
{
	const struct solver *solver = &plan->solver;

	clash->count = 0;
	clash->obstacle = solver->obstacle;
	/* An obstacle that some other slot met does not explain this clash. */
	if (!(solver->blamed & BIT(solver->obstacle.depth)))
		clash->obstacle.kind = NO_OBSTACLE;
	for (uint32_t bits = solver->blamed; bits; bits &= bits - 1) {
		struct plan_event *event = &plan->events[solver->slots[lowest_bit(bits)]->index];

		if (!contains(clash->events, clash->count, event))
			clash->events[clash->count++] = event;
	}
#define ASKED_BEFORE(a, b) ((a) < (b))
	SORT(plan_event, clash->events, clash->count, ASKED_BEFORE)
}

static bool has_rival(const struct subset *subset, const struct plan_event *event)
{
	for (unsigned i = 0; i < subset->count; i++)
		if (subset->events[i] != event &&
		    registers_overlap(&subset->events[i]->reach, &event->reach))
			return true;
	return false;
}

/* If all its parts fit, so does a subset in which one event is in nobody's way. */
static bool surely_fits(const struct subset *subset)
{
	for (unsigned i = 0; BUILT_FOR_SPEED && subset->parts_fit && i < subset->count; i++)
		if (!has_rival(subset, subset->events[i]))
			return true;
	return false;
}

/* Try every way to fill `trial` up to `size` from the candidates. Stops at the first failure. */
static int try_subsets(struct solver *solver, struct subset *trial, unsigned size,
		       struct plan_event *const *candidates, unsigned count)
{
	if (trial->count == size)
		return surely_fits(trial) ? 0 : solve_events(solver, trial->events, size);
	for (unsigned i = 0; i + size <= count + trial->count; i++) {
		/* One with the same placements as the last would give the same answers. */
		if (i && candidates[i]->signature == candidates[i - 1]->signature)
			continue;
		/* It can join any smaller subset, and those are known to fit. */
		if (candidates[i]->room >= size)
			continue;
		trial->events[trial->count++] = candidates[i];
		int status = try_subsets(solver, trial, size, candidates + i + 1, count - i - 1);
		trial->count--;
		if (status)
			return status;
	}
	return 0;
}

/* Look for a clash smaller than `best` in one component. 0 or P4PMU_E_GAVE_UP. */
static int shrink_within(struct p4pmu_plan *plan, struct plan_event **events, unsigned count,
			 struct subset *best)
{
	/* If every subset of one size fits, so does every smaller one. So among a few, only the
	 * size below the best need be ruled out; among many, a small clash is found sooner from
	 * below. */
	bool from_below = count > 8;
	unsigned fitting = 0; /* every subset of this size fits */
	struct subset trial;

	/* A clash lies within one component, so another that fits as a whole holds none. */
	if (!contains(events, count, best->events[0])) {
		int status = solve_events(&plan->solver, events, count);

		if (status != P4PMU_E_CONFLICT)
			return status;
		read_clash(plan, &trial);
		if (trial.count < best->count)
			*best = trial;
	}
	if (BUILT_FOR_SPEED && from_below && best->count > 3)
		p4pmu_find_room(&plan->solver, events, count);
	while (fitting + 1 < best->count) {
		unsigned size = from_below ? fitting + 1 : best->count - 1;

		trial.count = 0;
		trial.parts_fit = fitting && size == fitting + 1;
		int status = try_subsets(&plan->solver, &trial, size, events, count);
		if (status == P4PMU_E_GAVE_UP)
			return status;
		if (status)
			read_clash(plan, best);
		else
			fitting = size;
	}
	return 0;
}

/* The counters on which a pinned member of a clash would end it. */
static uint64_t COLD better_pins(struct p4pmu_plan *plan, const struct subset *clash,
				 struct plan_event *event)
{
	uint8_t *pin = &event->slots->event.pin, asked = *pin;
	uint64_t better = 0;

	*pin = 0;
	p4pmu_find_reach(&plan->request, event);
	renew_budget(plan);
	for (uint64_t left = event->reach.counters; left; left &= left - 1) {
		*pin = (uint8_t)(lowest_bit(left) + 1);
		p4pmu_rank_slots(plan); /* twins depend on their pins */
		if (!solve_events(&plan->solver, clash->events, clash->count))
			better |= left & -left;
	}
	*pin = asked;
	p4pmu_rank_slots(plan);
	return better;
}

/* The cure of a clash between several events: another counter= if that is enough. */
static void COLD put_cure(struct p4pmu_plan *plan, const struct subset *clash, struct text *text)
{
	/* For perf, it is Linux that chooses the counters. */
	for (unsigned i = clash->count; i-- && !is_for_perf(&plan->request);) {
		struct event *event = &clash->events[i]->slots->event;
		uint64_t better = event->pin ? better_pins(plan, clash, clash->events[i]) : 0;

		if (!better)
			continue;
		p4pmu_print(text, "they fit in one pass if %s moves to counter ",
			    p4pmu_short_name(event).text);
		while (better) {
			p4pmu_print(text, "%u", lowest_bit(better));
			better &= better - 1;
			p4pmu_put(text, !better ? "" : better & (better - 1) ? ", " : " or ");
		}
		return;
	}
	p4pmu_put(text, "count them in separate passes");
}

static void COLD describe(struct p4pmu_plan *plan, const struct subset *subset,
			  struct p4pmu_error *why)
{
	enum { NAMES_SHOWN = 7 };
	const struct p4pmu_pmu *pmu = plan->request.machine.pmu;
	struct obstacle obstacle = subset->obstacle;
	const char *name = "", *rule = "there are too few counters for them";

	if (obstacle.kind == COUNTER_TAKEN) {
		name = pmu->family->placement->counter_name(obstacle.number);
	} else if (obstacle.kind == RESOURCE_TAKEN) {
		name = pmu->family->placement->resource_name(pmu, obstacle.number);
		rule = pmu->family->placement->resource_rule(obstacle.number);
	}
	if (obstacle.reserved)
		rule = "it is reserved or in use";
	struct text text = p4pmu_error_begin(why, P4PMU_E_CONFLICT);

	for (unsigned i = 0; i < MIN(subset->count, NAMES_SHOWN); i++) {
		if (i)
			p4pmu_put(&text, i + 1 == subset->count ? " and " : ", ");
		p4pmu_format(&subset->events[i]->slots->event, &text);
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
	else {
		p4pmu_print(&text, " clash over %s: %s; ", name,
			    rule ? rule : "it serves one setting at a time");
		put_cure(plan, subset, &text);
	}
	p4pmu_error_register(why, name);
	for (unsigned i = 0; i < subset->count; i++)
		p4pmu_error_event(why, subset->events[i]->slots->index);
}

int p4pmu_explain_conflict(struct p4pmu_plan *plan, unsigned count, struct p4pmu_error *why)
{
	if (!error_is_wanted(why))
		return P4PMU_E_CONFLICT;
	struct subset best = { .count = 0 };
	int cut_short = 0;

	read_clash(plan, &best);
	renew_budget(plan);
	for (unsigned i = 0; i < count; i++)
		p4pmu_find_reach(&plan->request, plan->queue[i]);
	for (unsigned done = 0, size; done < count && !cut_short; done += size) {
		size = p4pmu_gather_component(plan->queue + done, count - done);
		cut_short = shrink_within(plan, plan->queue + done, size, &best);
	}
	if (best.obstacle.kind == NO_OBSTACLE) {
		renew_budget(plan);
		solve_events(&plan->solver, best.events, best.count);
		best.obstacle = plan->solver.obstacle;
	}
	describe(plan, &best, why);
	if (cut_short)
		p4pmu_error_append(why, " (the search for a smaller clash was cut short)");
	return P4PMU_E_CONFLICT;
}
