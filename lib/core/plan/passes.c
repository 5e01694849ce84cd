/* Splitting a set into the fewest passes. Events that must count together are bundled. The bundles
 * are packed by first fit, then by first fit in other orders, then by an exact search, until the
 * number of passes meets a lower bound. */
#include "core/plan/plan.h"

enum {
	LOOK_BACK = 16,	  /* passes that first fit tries again for a bundle like the last one */
	REORDERINGS = 24, /* of first fit */
	MAX_IMPROVED_BUNDLES = 256, /* with more, the first fit stands */
};

/* The bundles of one component, and the best split of them so far. */
struct packing {
	struct p4pmu_plan *plan;
	struct plan_event **bundles;
	unsigned count, passes;
};

static void add_bundle(struct solver *solver, const struct plan_event *bundle)
{
	for (; bundle && solver->count < SOLVER_SLOTS; bundle = bundle->next_in_bundle)
		p4pmu_solver_add(solver, bundle->slots, bundle->slot_count);
}

/* Solve a list of bundles together with one more. Either may be NULL. */
static int solve_pass(struct p4pmu_plan *plan, const struct plan_event *list,
		      const struct plan_event *more)
{
	plan->solver.count = 0;
	for (; list; list = list->next_in_pass)
		add_bundle(&plan->solver, list);
	add_bundle(&plan->solver, more);
	return p4pmu_solve(&plan->solver);
}

static void merge_bundles(const struct plan_event *a, const struct plan_event *b)
{
	/* The lower rank stays first, so that the order asked for does not matter. */
	bool b_first = b->bundle->slots->rank < a->bundle->slots->rank;
	struct plan_event *first = b_first ? b->bundle : a->bundle;
	struct plan_event *joining = b_first ? a->bundle : b->bundle, *last = joining;

	if (first == joining)
		return;
	for (struct plan_event *event = joining; event; event = event->next_in_bundle) {
		event->bundle = first;
		last = event;
	}
	last->next_in_bundle = first->next_in_bundle;
	first->next_in_bundle = joining;
}

/* Events that feed each other would count nothing apart. */
static void bundle_linked_events(struct p4pmu_plan *plan)
{
	struct plan_event *on_link[32] = { NULL }, *in_scope = NULL;
	unsigned connected = plan->request.sent & plan->request.received;

	for (struct plan_event *event = plan->events; event < plan->events + plan->event_count;
	     event++) {
		unsigned links = 0;

		if (event->slots->awaits)
			merge_bundles(event - 1, event);
		if (event->provider)
			merge_bundles(event->provider, event);
		if (in_scope && in_scope->slots->link_scope == event->slots->link_scope)
			merge_bundles(in_scope, event);
		if (event->slots->link_scope)
			in_scope = event;
		else if (connected)
			plan->request.placer->links(&event->slots->event, &links, &links);
		for (links &= connected; links; links &= links - 1) {
			if (on_link[lowest_bit(links)])
				merge_bundles(on_link[lowest_bit(links)], event);
			on_link[lowest_bit(links)] = event;
		}
	}
}

/* Events in braces become one bundle if they fit in a pass, with all that is bundled with them. */
static void bundle_braces(struct p4pmu_plan *plan)
{
	struct plan_event *events = plan->events;

	for (unsigned first = 0, end; first < plan->event_count; first = end) {
		plan->solver.count = 0;
		end = braces_end(plan, first);
		for (unsigned i = first; i < MIN(end, first + SOLVER_SLOTS); i++) {
			bool added = false;

			for (unsigned before = first; before < i; before++)
				added |= events[before].bundle == events[i].bundle;
			if (!added)
				add_bundle(&plan->solver, events[i].bundle);
		}
		renew_budget(plan);
		if (p4pmu_solve(&plan->solver))
			plan->flags |= P4PMU_PLAN_HAS_SPLIT_GROUP;
		else
			for (unsigned i = first + 1; i < end; i++)
				merge_bundles(&events[first], &events[i]);
	}
}

/* Make sure that each bundle fits alone, and queue them. Returns how many, or a failure. */
static int queue_bundles(struct p4pmu_plan *plan, struct p4pmu_error *why)
{
	unsigned count = 0;

	for (struct plan_event *bundle = plan->events; bundle < plan->events + plan->event_count;
	     bundle++) {
		if (bundle->bundle != bundle)
			continue;
		renew_budget(plan);
		int status = solve_pass(plan, NULL, bundle);
		if (status == P4PMU_E_CONFLICT) {
			count = 0;
			for (struct plan_event *event = bundle; event;
			     event = event->next_in_bundle)
				plan->queue[count++] = event;
			p4pmu_explain_conflict(plan, count, why);
			if (count > 1)
				p4pmu_error_append(
					why, " of separate runs, because these feed each other");
		}
		if (status)
			return status;
		p4pmu_find_reach(&plan->request, bundle);
		for (struct plan_event *other = bundle->next_in_bundle; other;
		     other = other->next_in_bundle) {
			p4pmu_find_reach(&plan->request, other);
			merge_registers(&bundle->reach, &other->reach);
			bundle->signature = bundle->signature * 31 + other->signature;
		}
		plan->queue[count++] = bundle;
	}
	return (int)count;
}

static void add_to_pass(const struct p4pmu_plan *plan, struct plan_event *bundle, unsigned pass)
{
	bundle->pass = (uint16_t)pass;
	bundle->next_in_pass = plan->first_in_pass[pass];
	plan->first_in_pass[pass] = bundle;
}

static void keep_if_better(struct packing *packing, unsigned passes)
{
	if (passes >= packing->passes)
		return;
	packing->passes = passes;
	for (unsigned i = 0; i < packing->count; i++)
		packing->bundles[i]->best_pass = packing->bundles[i]->pass;
}

static unsigned first_fit(struct packing *packing)
{
	unsigned passes = 0, pass = 0;

	for (unsigned i = 0; i < packing->count; i++) {
		struct plan_event *bundle = packing->bundles[i];
		const struct plan_event *last = i ? packing->bundles[i - 1] : NULL;

		/* Passes that were too full for the last bundle are too full for an equal one,
		 * and likely so for a similar one. Skipping them keeps the work linear. */
		if (!last || bundle->reach.counters != last->reach.counters)
			pass = 0;
		else if (bundle->signature != last->signature)
			pass -= MIN(pass, LOOK_BACK);
		for (; pass < passes; pass++) {
			renew_budget(packing->plan);
			if (!solve_pass(packing->plan, packing->plan->first_in_pass[pass], bundle))
				break;
		}
		if (pass == passes)
			packing->plan->first_in_pass[passes++] = NULL;
		add_to_pass(packing->plan, bundle, pass);
	}
	keep_if_better(packing, passes);
	return passes;
}

/* Those that landed in the last pass were the hard ones, so they go first next time. */
static void promote_last_pass(const struct packing *packing, unsigned passes)
{
	for (unsigned i = 0, front = 0; i < packing->count; i++) {
		struct plan_event *bundle = packing->bundles[i];

		if (bundle->pass + 1U != passes)
			continue;
		for (unsigned at = i; at > front; at--)
			packing->bundles[at] = packing->bundles[at - 1];
		packing->bundles[front++] = bundle;
	}
}

/* Put the bundles from `next` on into fewer passes than the best so far. `passes` are in use;
 * empty passes are all alike, so each bundle tries only one of those. */
static int search(struct packing *packing, unsigned next, unsigned passes)
{
	if (next == packing->count) {
		keep_if_better(packing, passes);
		return 0;
	}
	struct plan_event *bundle = packing->bundles[next];
	for (unsigned pass = 0; pass <= passes && pass + 1 < packing->passes; pass++) {
		if (pass == passes)
			packing->plan->first_in_pass[pass] = NULL;
		int status = solve_pass(packing->plan, packing->plan->first_in_pass[pass], bundle);
		if (!status) {
			add_to_pass(packing->plan, bundle, pass);
			status = search(packing, next + 1, MAX(passes, pass + 1));
			packing->plan->first_in_pass[pass] = bundle->next_in_pass;
		}
		if (status != P4PMU_E_CONFLICT)
			return status;
	}
	return P4PMU_E_CONFLICT;
}

/* A lower bound. If s slots can use only counters from a set of n, they need s / n passes, rounded
 * up. The sets tried are each slot's own and the union of any two; leaving some out is safe. */
static unsigned least_passes(const struct p4pmu_plan *plan)
{
	enum { MAX_SETS = 48 };
	uint64_t sets[MAX_SETS] = { 0 };
	unsigned slots[MAX_SETS] = { 0 }, count = 0, least = 1;

	for (unsigned i = 0; i < plan->slot_count; i++) {
		struct plan_event alone = { .slots = &plan->slots[i], .slot_count = 1 };
		unsigned set = 0;

		p4pmu_find_reach(&plan->request, &alone);
		while (set < count && sets[set] != alone.reach.counters)
			set++;
		if (set < MAX_SETS) {
			sets[set] = alone.reach.counters;
			slots[set]++;
			count = MAX(count, set + 1);
		}
	}
	for (unsigned a = 0; a < count; a++) {
		for (unsigned b = a; b < count; b++) {
			uint64_t both = sets[a] | sets[b];
			unsigned within = 0;

			for (unsigned set = 0; set < count; set++)
				within += sets[set] & ~both ? 0 : slots[set];
			least = MAX(least, (within + bit_count(both) - 1) / bit_count(both));
		}
	}
	return least;
}

/* Pack one component. `least` is what the whole plan is known to need, and may rise. */
static void pack(struct packing *packing, unsigned *least)
{
	unsigned passes = first_fit(packing);

	if (packing->count > MAX_IMPROVED_BUNDLES)
		return;
	for (unsigned round = 0; round < REORDERINGS && packing->passes > *least; round++) {
		promote_last_pass(packing, passes);
		passes = first_fit(packing);
	}
	renew_budget(packing->plan);
	while (packing->passes > *least) {
		int status = search(packing, 0, 0);

		/* The search is exact, so its failure proves that fewer passes cannot do. */
		if (status == P4PMU_E_CONFLICT)
			*least = packing->passes;
		if (status)
			break;
	}
}

/* Solve each pass of the best split once more, to give its slots their counters. */
static int assign_counters(const struct packing *packing)
{
	for (unsigned pass = 0; pass < packing->passes; pass++)
		packing->plan->first_in_pass[pass] = NULL;
	for (unsigned i = 0; i < packing->count; i++)
		add_to_pass(packing->plan, packing->bundles[i], packing->bundles[i]->best_pass);
	for (unsigned pass = 0; pass < packing->passes; pass++) {
		renew_budget(packing->plan);
		int status = solve_pass(packing->plan, packing->plan->first_in_pass[pass], NULL);
		if (status)
			return status;
		p4pmu_solver_keep(&packing->plan->solver, pass);
	}
	return 0;
}

/* Number the passes in the order of their first events. There is an event for each pass, and its
 * `pass` is free by now, so that holds the new number. */
static void renumber(const struct p4pmu_plan *plan)
{
	struct plan_event *by_old_number = plan->events;
	uint16_t next = 0;

	for (unsigned pass = 0; pass < plan->passes; pass++)
		by_old_number[pass].pass = UINT16_MAX;
	for (struct slot *slot = plan->slots; slot < plan->slots + plan->slot_count; slot++) {
		if (by_old_number[slot->pass].pass == UINT16_MAX)
			by_old_number[slot->pass].pass = next++;
		slot->pass = by_old_number[slot->pass].pass;
	}
}

int p4pmu_split(struct p4pmu_plan *plan, struct p4pmu_error *why)
{
	for (unsigned i = 0; i < plan->event_count; i++) {
		plan->events[i].bundle = &plan->events[i];
		plan->events[i].next_in_bundle = NULL;
	}
	bundle_linked_events(plan);
	bundle_braces(plan);
	int left = queue_bundles(plan, why);
	if (left < 0)
		return left;

	unsigned least = least_passes(plan);
	/* Components cannot get in each other's way, so they all share the same passes. */
	for (struct plan_event **bundles = plan->queue; left;) {
		unsigned count = p4pmu_gather_component(bundles, (unsigned)left);
		struct packing packing = { plan, bundles, count, P4PMU_MAX_EVENTS + 1 };

		pack(&packing, &least);
		int status = assign_counters(&packing);
		if (status)
			return status;
		plan->passes = MAX(plan->passes, packing.passes);
		bundles += count;
		left -= (int)count;
	}
	renumber(plan);
	if (plan->passes > least)
		plan->flags &= ~(uint32_t)P4PMU_PLAN_IS_FEWEST;
	return 0;
}
