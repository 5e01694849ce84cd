/* Splitting a set into the fewest passes: first fit, then reordering, then an exact search. */
#include "core/plan/plan.h"

enum {
	LOOK_BACK = 16,	  /* passes that first fit tries again for a unit like the last one */
	REORDERINGS = 24, /* of first fit */
	MAX_IMPROVED_UNITS = 256,
};

/* The units of one component, and the best split of them so far. */
struct packing {
	struct p4pmu_plan *plan;
	struct member **units;
	unsigned count, passes;
};

static void add_unit(struct solver *solver, const struct member *unit)
{
	for (; unit && solver->count < SOLVER_SLOTS; unit = unit->next_in_unit)
		add_member(solver, unit);
}

static int solve_units(struct p4pmu_plan *plan, const struct member *pass_head,
		       const struct member *more)
{
	plan->solver.count = 0;
	for (; pass_head; pass_head = pass_head->next_in_pass)
		add_unit(&plan->solver, pass_head);
	add_unit(&plan->solver, more);
	return p4pmu_solve(&plan->solver);
}

static void tie(struct member *a, struct member *b)
{
	struct member *leader = a->leader, *last = b->leader;

	if (leader == last)
		return;
	/* The lowest rank leads, whatever the order of the events. */
	if (last->slots->rank < leader->slots->rank) {
		leader = last;
		last = a->leader;
	}
	struct member *joining = last;
	for (last->leader = leader; last->next_in_unit; last->leader = leader)
		last = last->next_in_unit;
	last->next_in_unit = leader->next_in_unit;
	leader->next_in_unit = joining;
}

/* Events that feed each other would count nothing apart. */
static void tie_dependents(struct p4pmu_plan *plan)
{
	const struct family *family = plan->request.machine.pmu->family;
	struct member *first[32] = { NULL }, *in_scope = NULL;
	unsigned live = plan->request.sent & plan->request.received;

	for (unsigned i = 0; i < plan->member_count; i++) {
		unsigned links = 0;

		if (plan->members[i].slots->awaits)
			tie(&plan->members[i - 1], &plan->members[i]);
		if (plan->members[i].provider)
			tie(plan->members[i].provider, &plan->members[i]);
		unsigned link_scope = plan->members[i].slots->link_scope;

		if (link_scope && in_scope && in_scope->slots->link_scope == link_scope)
			tie(in_scope, &plan->members[i]);
		if (link_scope)
			in_scope = &plan->members[i];
		else if (live)
			family->feeding->links(&plan->members[i].slots->event, &links, &links);
		for (unsigned bits = links & live; bits; bits &= bits - 1) {
			struct member **other = &first[lowest_bit(bits)];

			if (*other)
				tie(*other, &plan->members[i]);
			*other = &plan->members[i];
		}
	}
}

static void tie_groups(struct p4pmu_plan *plan)
{
	struct member *members = plan->members;

	for (unsigned first = 0, end; first < plan->member_count; first = end) {
		plan->solver.count = 0;
		end = group_end(plan, first);
		for (unsigned i = first; i < MIN(end, first + SOLVER_SLOTS); i++) {
			bool added = false;

			for (unsigned before = first; before < i; before++)
				added |= members[before].leader == members[i].leader;
			if (!added)
				add_unit(&plan->solver, members[i].leader);
		}
		renew_budget(plan);
		if (p4pmu_solve(&plan->solver))
			plan->flags |= P4PMU_PLAN_HAS_SPLIT_GROUP;
		else
			for (unsigned i = first + 1; i < end; i++)
				tie(&members[first], &members[i]);
	}
}

/* Make sure that each unit fits alone, and queue them. Returns how many, or a failure. */
static int queue_units(struct p4pmu_plan *plan, struct p4pmu_error *why)
{
	unsigned count = 0;

	for (struct member *unit = plan->members; unit < plan->members + plan->member_count;
	     unit++) {
		if (unit->leader != unit)
			continue;
		renew_budget(plan);
		int status = solve_units(plan, NULL, unit);
		if (status == P4PMU_E_CONFLICT) {
			count = 0;
			for (struct member *member = unit; member; member = member->next_in_unit)
				plan->queue[count++] = member;
			p4pmu_explain_conflict(plan, count, why);
			if (count > 1)
				p4pmu_error_append(
					why, " of separate runs, because these feed each other");
		}
		if (status)
			return status;
		p4pmu_measure(&plan->request, unit);
		for (struct member *other = unit->next_in_unit; other;
		     other = other->next_in_unit) {
			p4pmu_measure(&plan->request, other);
			merge_registers(&unit->reach, &other->reach);
			unit->signature = unit->signature * 31 + other->signature;
		}
		plan->queue[count++] = unit;
	}
	return (int)count;
}

static struct member **head_of(const struct packing *packing, unsigned pass)
{
	return &packing->plan->members[pass].pass_head;
}

static void enter(const struct packing *packing, struct member *unit, unsigned pass)
{
	unit->pass = (uint16_t)pass;
	unit->next_in_pass = *head_of(packing, pass);
	*head_of(packing, pass) = unit;
}

static void keep_if_better(struct packing *packing, unsigned passes)
{
	if (passes >= packing->passes)
		return;
	packing->passes = passes;
	for (unsigned i = 0; i < packing->count; i++)
		packing->units[i]->best_pass = packing->units[i]->pass;
}

static unsigned first_fit(struct packing *packing)
{
	unsigned passes = 0, pass = 0;

	for (unsigned i = 0; i < packing->count; i++) {
		struct member *unit = packing->units[i];
		const struct member *last = i ? packing->units[i - 1] : NULL;

		/* The passes that a like unit found full stay so; this keeps the work linear. */
		if (!last || unit->reach.counters != last->reach.counters)
			pass = 0;
		else if (unit->signature != last->signature)
			pass -= MIN(pass, LOOK_BACK);
		for (; pass < passes; pass++) {
			renew_budget(packing->plan);
			if (!solve_units(packing->plan, *head_of(packing, pass), unit))
				break;
		}
		if (pass == passes)
			*head_of(packing, passes++) = NULL;
		enter(packing, unit, pass);
	}
	keep_if_better(packing, passes);
	return passes;
}

/* Those that landed in the last pass were the hard ones, so they go first next time. */
static void promote_last_pass(const struct packing *packing, unsigned passes)
{
	for (unsigned i = 0, front = 0; i < packing->count; i++) {
		struct member *unit = packing->units[i];

		if (unit->pass + 1U != passes)
			continue;
		for (unsigned at = i; at > front; at--)
			packing->units[at] = packing->units[at - 1];
		packing->units[front++] = unit;
	}
}

/* Put the units from `next` on into fewer passes than the best so far. */
static int search(struct packing *packing, unsigned next, unsigned passes)
{
	if (next == packing->count) {
		keep_if_better(packing, passes);
		return 0;
	}
	struct member *unit = packing->units[next];
	for (unsigned pass = 0; pass <= passes && pass + 1 < packing->passes; pass++) {
		if (pass == passes)
			*head_of(packing, pass) = NULL;
		int status = solve_units(packing->plan, *head_of(packing, pass), unit);
		if (!status) {
			enter(packing, unit, pass);
			status = search(packing, next + 1, MAX(passes, pass + 1));
			*head_of(packing, pass) = unit->next_in_pass;
		}
		if (status != P4PMU_E_CONFLICT)
			return status;
	}
	return P4PMU_E_CONFLICT;
}

static uint64_t counters_of(const struct request *request, const struct slot *slot)
{
	struct placement placement;
	uint64_t counters = 0;

	for (unsigned choice = 0, choices = 1; choice < choices; choice++) {
		choices = p4pmu_place(request, slot, choice, &placement);
		counters |= placement.counters;
	}
	return counters;
}

/* Slots that can use only a set of n counters fill a pass at n. */
static unsigned least_passes(const struct p4pmu_plan *plan)
{
	enum { MAX_SETS = 48 };
	uint64_t sets[MAX_SETS] = { 0 };
	unsigned slots[MAX_SETS] = { 0 }, count = 0, least = 1;

	for (unsigned i = 0; i < plan->slot_count; i++) {
		uint64_t counters = counters_of(&plan->request, &plan->slots[i]);
		unsigned set = 0;

		while (set < count && sets[set] != counters)
			set++;
		if (set < MAX_SETS) {
			sets[set] = counters;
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
static unsigned pack(struct packing *packing, unsigned *least)
{
	unsigned passes = first_fit(packing);

	if (packing->count > MAX_IMPROVED_UNITS)
		return passes;
	for (unsigned round = 0; round < REORDERINGS && packing->passes > *least; round++) {
		promote_last_pass(packing, passes);
		passes = first_fit(packing);
	}
	renew_budget(packing->plan);
	while (packing->passes > *least) {
		int status = search(packing, 0, 0);

		if (status == P4PMU_E_CONFLICT)
			*least = packing->passes;
		if (status)
			break;
	}
	return packing->passes;
}

static int settle(const struct packing *packing)
{
	for (unsigned pass = 0; pass < packing->passes; pass++)
		*head_of(packing, pass) = NULL;
	for (unsigned i = 0; i < packing->count; i++)
		enter(packing, packing->units[i], packing->units[i]->best_pass);
	for (unsigned pass = 0; pass < packing->passes; pass++) {
		renew_budget(packing->plan);
		int status = solve_units(packing->plan, *head_of(packing, pass), NULL);
		if (status)
			return status;
		p4pmu_solver_keep(&packing->plan->solver, pass);
	}
	return 0;
}

/* Number the passes in the order of their first events. */
static void renumber(const struct p4pmu_plan *plan)
{
	struct member *by_old_number = plan->members;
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
	for (unsigned i = 0; i < plan->member_count; i++) {
		plan->members[i].leader = &plan->members[i];
		plan->members[i].next_in_unit = NULL;
	}
	tie_dependents(plan);
	tie_groups(plan);
	int left = queue_units(plan, why);
	if (left < 0)
		return left;

	unsigned least = least_passes(plan);
	plan->passes = 1;
	for (struct member **units = plan->queue; left;) {
		struct packing packing = { plan, units,
					   p4pmu_gather_component(units, (unsigned)left),
					   P4PMU_MAX_EVENTS + 1 };
		unsigned passes = pack(&packing, &least);
		int status = settle(&packing);

		if (status)
			return status;
		plan->passes = MAX(plan->passes, passes);
		units += packing.count;
		left -= (int)packing.count;
	}
	renumber(plan);
	if (plan->passes > least)
		plan->flags &= ~(uint32_t)P4PMU_PLAN_IS_FEWEST;
	return 0;
}
