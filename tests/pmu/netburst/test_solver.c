/* The solver against brute force over the published wiring. */
#include "facts.h"

enum { MOST = 9, CYCLES = 24, EXECUTION = 36, REPLAY = 37, UOP_TYPE = 40 };

/* Events without helpers or tags, so that only ESCRs and counters matter. */
struct wish {
	unsigned key, mask, levels;
	bool generic_cycles;
};

struct problem {
	struct wish wishes[MOST];
	unsigned count;
	struct p4pmu_plan_options options;
	uint32_t free_counters;
	uint64_t reserved_escrs; /* by their row in the facts */
};

static uint64_t value_of(const struct wish *wish, bool alias)
{
	return alias ? 1 : wish->key << 20 | wish->mask << 4 | wish->levels << 1;
}

static bool may_use(const struct problem *problem, const struct escr_fact *escr)
{
	uint32_t target = problem->options.target;

	return escr && !(problem->reserved_escrs >> (escr - the_facts()->escrs) & 1) &&
	       (target == P4PMU_TARGET_CORE ||
		target == P4PMU_TARGET_THREAD0 + (escr->address & 1));
}

static bool brute_force(const struct problem *problem, uint32_t subset, uint32_t counters,
			uint64_t held[ESCR_FACTS], bool aliases)
{
	if (!subset)
		return true;
	const struct wish *wish = &problem->wishes[__builtin_ctz(subset)];

	for (unsigned way = 0; way < (wish->generic_cycles && aliases ? 4U : 2U); way++) {
		const struct escr_fact *escr =
			the_facts()->events[way < 2 ? wish->key : EXECUTION].escrs[way % 2];

		if (!may_use(problem, escr))
			continue;
		uint64_t *holds = &held[escr - the_facts()->escrs], before = *holds;
		bool found = false;

		if (before && before != value_of(wish, way >= 2))
			continue;
		*holds = value_of(wish, way >= 2);
		for (uint32_t left = counters & escr->counters; left && !found; left &= left - 1)
			found = brute_force(problem, subset & (subset - 1),
					    counters & ~(left & -left), held, aliases);
		*holds = before;
		if (found)
			return true;
	}
	return false;
}

static bool fits(const struct problem *problem, uint32_t subset, bool aliases)
{
	uint64_t held[ESCR_FACTS] = { 0 };

	return brute_force(problem, subset, problem->free_counters, held, aliases);
}

static struct wish random_wish(uint64_t *seed, unsigned crowd)
{
	for (;;) {
		unsigned key = random_below(seed, EVENT_FACTS);
		const struct event_fact *fact = &the_facts()->events[key];

		if (!random_below(seed, 40))
			return (struct wish){ CYCLES, 1, 0, true };
		/* Crowding some blocks of counters makes the sets hard. */
		if (fact->escrs[0] && fact->escrs[1] && key != REPLAY && key != EXECUTION &&
		    key != UOP_TYPE && fact->escrs[0]->counters & crowd)
			return (struct wish){ key, fact->mask, random_below(seed, 6) ? 0 : 1,
					      false };
	}
}

static struct problem random_problem(uint64_t *seed)
{
	static const unsigned crowds[] = { 0x3ffff, 0x3f00f, 0x3f000, 0xf };
	struct problem problem = { .count = 1 + random_below(seed, MOST),
				   .free_counters = 0x3ffff };
	unsigned crowd = crowds[random_below(seed, LENGTH(crowds))];
	char name[16];

	for (unsigned i = 0; i < problem.count; i++)
		problem.wishes[i] = i && !random_below(seed, 4)
					    ? problem.wishes[random_below(seed, i)]
					    : random_wish(seed, crowd);
	problem.options.target = random_below(seed, 2) ? P4PMU_TARGET_CORE : random_below(seed, 3);
	if (random_below(seed, 2))
		problem.options.flags = P4PMU_PLAN_ALLOW_COUNTER1;
	else
		problem.free_counters &= ~2U;
	for (unsigned n = random_below(seed, 3); n; n--) {
		unsigned counter = random_below(seed, 18), escr = random_below(seed, ESCR_FACTS);

		snprintf(name, sizeof name, "counter%u", counter);
		p4pmu_registers_add(p4pmu_netburst(2), &problem.options.reserved, name, NULL);
		p4pmu_registers_add(p4pmu_netburst(2), &problem.options.reserved,
				    the_facts()->escrs[escr].name, NULL);
		problem.free_counters &= ~(1U << counter);
		problem.reserved_escrs |= UINT64_C(1) << escr;
	}
	return problem;
}

static const struct attempt *solve(const struct problem *problem)
{
	char list[1024] = "";

	for (const struct wish *wish = problem->wishes; wish < problem->wishes + problem->count;
	     wish++) {
		if (wish->generic_cycles)
			append(list, ",cycles");
		else
			append(list, ",%s:mask=%u%s", the_facts()->events[wish->key].linux_name,
			       wish->mask, wish->levels ? ":u" : "");
	}
	return try_plan(pentium4(4, P4PMU_MACHINE_HT), list + 1, problem->options);
}

/* Returns whether an alias was used. */
static bool check_assignment(const struct problem *problem, const struct attempt *attempt)
{
	uint64_t held[MOST][ESCR_FACTS] = { { 0 } };
	uint32_t counters[MOST] = { 0 }, placed = 0;
	bool any_alias = false;

	assert_int_equal(attempt->info.slots, problem->count);
	for (size_t i = 0; i < problem->count; i++) {
		struct p4pmu_slot slot = slot_at(attempt->plan, i);
		const struct wish *wish = &problem->wishes[slot.index];
		const struct escr_fact *escr = escr_called(the_facts(), slot.register_name);
		uint64_t *holds = &held[slot.pass][escr - the_facts()->escrs];
		bool alias = slot.flags & P4PMU_SLOT_SWAPPED;

		assert_true(!alias || wish->generic_cycles);
		assert_ptr_equal(escr, the_facts()
					       ->events[alias ? EXECUTION : wish->key]
					       .escrs[escr->address & 1]);
		assert_true(may_use(problem, escr));
		assert_true((escr->counters & problem->free_counters & ~counters[slot.pass]) >>
				    slot.counter &
			    1);
		assert_true(!*holds || *holds == value_of(wish, alias));
		*holds = value_of(wish, alias);
		counters[slot.pass] |= 1U << slot.counter;
		placed |= 1U << slot.index;
		any_alias |= alias;
	}
	assert_int_equal(placed, (1U << problem->count) - 1);
	return any_alias;
}

static void check_conflict(const struct problem *problem, const struct p4pmu_error *why)
{
	struct p4pmu_registers named = { 0 };
	uint32_t clash = 0;

	for (unsigned i = 0; i < why->event_count; i++)
		clash |= 1U << why->events[i];
	assert_false(fits(problem, clash, true));
	for (uint32_t subset = 1; subset < 1U << problem->count; subset++)
		if (__builtin_popcount(subset) + 1 == (int)why->event_count)
			assert_true(fits(problem, subset, true));
	assert_int_equal(p4pmu_registers_add(p4pmu_netburst(4), &named, why->register_name, NULL),
			 0);
}

TEST(fits_and_smallest_clashes_equal_brute_force)
{
	unsigned fitted = 0, aliased = 0, large_clashes = 0;
	uint64_t seed = 2;

	for (int round = 0; round < 20000; round++) {
		struct problem problem = random_problem(&seed);
		const struct attempt *attempt = solve(&problem);
		uint32_t all = (1U << problem.count) - 1;

		assert_int_equal(attempt->status, fits(&problem, all, true) ? 0 : P4PMU_E_CONFLICT);
		if (attempt->status) {
			check_conflict(&problem, &attempt->why);
			large_clashes += attempt->why.event_count > 4;
			continue;
		}
		bool alias = check_assignment(&problem, attempt);
		unsigned cycles = 0;

		for (unsigned i = 0; i < problem.count; i++)
			cycles += problem.wishes[i].generic_cycles;
		if (cycles == 1)
			assert_int_equal(alias, !fits(&problem, all, false));
		aliased += alias;
		fitted++;
	}
	assert_true(fitted > 5000 && aliased > 100 && large_clashes > 100);
}

static unsigned fewest_passes(const struct problem *problem)
{
	unsigned passes[1 << MOST] = { 0 };
	bool fit[1 << MOST];

	for (uint32_t set = 1; set < 1U << problem->count; set++) {
		fit[set] = fits(problem, set, true);
		passes[set] = MOST + 1;
		for (uint32_t part = set; part; part = (part - 1) & set)
			if (fit[part] && passes[set ^ part] + 1 < passes[set])
				passes[set] = passes[set ^ part] + 1;
	}
	return passes[(1U << problem->count) - 1];
}

TEST(passes_are_as_few_as_brute_force_finds)
{
	unsigned many = 0;
	uint64_t seed = 4;

	for (int round = 0; round < 2000; round++) {
		struct problem problem = random_problem(&seed);
		unsigned fewest = fewest_passes(&problem);

		problem.options.flags |= P4PMU_PLAN_SPLIT;
		const struct attempt *attempt = solve(&problem);
		assert_int_equal(attempt->status, fewest > MOST ? P4PMU_E_CONFLICT : 0);
		if (attempt->status)
			continue;
		check_assignment(&problem, attempt);
		assert_int_equal(attempt->info.passes, fewest);
		assert_int_equal(attempt->info.flags, P4PMU_PLAN_IS_FEWEST);
		many += fewest > 2;
	}
	assert_true(many > 200);
}

/* Equal events may trade places, so this sums over what each kind of event got. */
static uint64_t fingerprint(const struct problem *problem, const struct attempt *attempt)
{
	uint64_t sum = attempt->why.event_count;

	for (size_t i = 0; !attempt->status && i < problem->count; i++) {
		struct p4pmu_slot slot = slot_at(attempt->plan, i);
		const struct wish *wish = &problem->wishes[slot.index];
		uint64_t mixed =
			value_of(wish, false) << 8 | slot.counter << 1 | wish->generic_cycles;

		sum += random_next(&mixed);
	}
	return sum;
}

TEST(the_order_of_the_events_changes_nothing)
{
	uint64_t seed = 5;

	for (int round = 0; round < 5000; round++) {
		struct problem problem = random_problem(&seed);
		uint64_t first = fingerprint(&problem, solve(&problem));

		for (unsigned i = 1; i < problem.count; i++) {
			unsigned other = random_below(&seed, i + 1);
			struct wish moved = problem.wishes[i];

			problem.wishes[i] = problem.wishes[other];
			problem.wishes[other] = moved;
		}
		assert_int_equal(fingerprint(&problem, solve(&problem)), first);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fits_and_smallest_clashes_equal_brute_force),
		cmocka_unit_test(passes_are_as_few_as_brute_force_finds),
		cmocka_unit_test(the_order_of_the_events_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
