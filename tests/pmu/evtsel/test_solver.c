/* The solver against a brute force, on seeded sets of every Intel, AMD and Arm model. Each event's
 * counters and marks are those that test_names.c holds to the published lists. */
#include "listed.h"

enum { MOST_CANDIDATES = 200, MOST_IN_SET = 13, SETS = 100, ALIKE = 3 };

static const char *const register_names[] = { "OFFCORE_RSP_0", "OFFCORE_RSP_1",
					      "PEBS_LD_LAT_THRESHOLD", "PEBS_FRONTEND", "OMR_0" };

struct candidate {
	struct p4pmu_event event;
	uint64_t counters, value;
	unsigned registers;    /* it needs one of these, by their place in register_names */
	unsigned most_general; /* how many general counters may be in use while it has one */
	bool takes_pair;
};

struct pool {
	struct p4pmu_machine machine;
	struct candidate candidates[MOST_CANDIDATES];
	size_t count;
};

static unsigned register_number(const char *name)
{
	for (unsigned i = 0; i < LENGTH(register_names); i++)
		if (!strcmp(name, register_names[i]))
			return i;
	FAIL_TEST("%s is unknown", name);
}

/* Those that the event gets alone, as each in turn is taken away. */
static unsigned registers_for(struct p4pmu_machine machine, struct p4pmu_event event)
{
	struct p4pmu_plan_options options = DEFAULTS(plan);
	const struct attempt *tried;
	unsigned registers = 0;

	while (!(tried = try_events(machine, &event, 1, options))->status) {
		const char *name = slot_at(tried->plan, 0).register_name;

		if (!name)
			break;
		registers |= 1U << register_number(name);
		assert_int_equal(p4pmu_registers_add(machine.pmu, &options.reserved, name, NULL),
				 0);
	}
	return registers;
}

/* Keep a few events of each kind, so that the rare kinds meet. */
static void offer(struct pool *pool, struct p4pmu_event event)
{
	struct p4pmu_machine machine = pool->machine;
	struct p4pmu_config config = config_of(event);
	enum vendor vendor = layout_of(machine.pmu)->vendor;
	struct candidate new = {
		event, counters_for(machine, event), config.config1, 0, 99, false
	};
	unsigned alike = 0;

	if (!new.counters)
		return;
	new.registers = vendor == VENDOR_INTEL ? registers_for(machine, event) : 0;
	if (machine.flags & P4PMU_MACHINE_HT && (config.config & 0xfc) == 0xd0 &&
	    is_one_of(machine.pmu, " snb jkt ivb ivt hsw hsx "))
		new.most_general = 2;
	if (warns(machine, event, "no other event"))
		new.most_general = 1;
	new.takes_pair = vendor == VENDOR_AMD
				 ? (config.config & 0xf000000ff) == 3
				 : vendor == VENDOR_ARM &&config.config1 &&machine.pmu->width == 32;
	for (const struct candidate *old = pool->candidates; old < pool->candidates + pool->count;
	     old++)
		alike += old->counters == new.counters && old->registers == new.registers &&
			 old->most_general == new.most_general && old->takes_pair == new.takes_pair;
	assert_true(pool->count < MOST_CANDIDATES);
	if (alike < (new.registers ? 2 * ALIKE : ALIKE))
		pool->candidates[pool->count++] = new;
}

static void fill(struct pool *pool)
{
	enum vendor vendor = layout_of(pool->machine.pmu)->vendor;
	struct p4pmu_entry entry;

	pool->count = 0;
	for (size_t index = 0; next_event(pool->machine.pmu, &index, &entry);) {
		struct p4pmu_event event = event_from(pool->machine, entry.name);

		offer(pool, event);
		if (vendor == VENDOR_ARM)
			event_of(&event)->config1 = ARM_LONG;
		else
			event_of(&event)->precise = 1;
		offer(pool, event);
	}
}

struct set {
	const struct candidate *members[MOST_IN_SET + 1];
	struct p4pmu_event events[MOST_IN_SET];
	size_t count, with_helper;
	uint64_t present;
	bool suits_linux;
};

/* Whether the members from `next` on fit the counters that `used` leaves. */
static bool counters_suffice(const struct set *set, size_t next, uint64_t used,
			     unsigned most_general)
{
	/* Each state that failed is marked with the number of the search. */
	static uint32_t failed[1 << 17], search;
	uint32_t *state = &failed[(used & 0x3ff) | (used >> 32 & 0x7f) << 10];

	search += !next;
	if (bit_count(used & GENERAL_COUNTERS) > most_general)
		return false;
	if (next == set->with_helper)
		return true;
	const struct candidate *member = set->members[next];
	uint32_t mark = (search * 16 + (uint32_t)next) * 4 + MIN(most_general, 3);

	for (uint64_t left = *state == mark ? 0 : member->counters; left; left &= left - 1) {
		uint64_t taken = left & -left;
		bool general = taken & GENERAL_COUNTERS;

		if (general && member->takes_pair)
			taken = lowest_bit(taken) % 2 ? UINT64_MAX : taken * 3;
		if (!(taken & (used | ~set->present)) &&
		    counters_suffice(set, next + 1, used | taken,
				     general ? MIN(most_general, member->most_general)
					     : most_general))
			return true;
	}
	*state = mark;
	return false;
}

static bool registers_suffice(const struct set *set, size_t next, const struct candidate **holders)
{
	if (next == set->count)
		return true;
	const struct candidate *member = set->members[next];
	bool fits = !member->registers && registers_suffice(set, next + 1, holders);

	for (size_t n = 0; n < LENGTH(register_names) && !fits; n++) {
		const struct candidate *holder = holders[n];

		if (!(member->registers >> n & 1) || (holder && holder->value != member->value))
			continue;
		holders[n] = member;
		fits = registers_suffice(set, next + 1, holders);
		holders[n] = holder;
	}
	return fits;
}

static void draw(struct set *set, const struct pool *pool, uint64_t *seed)
{
	static const struct candidate slots = { .counters = FIXED(3), .most_general = 99 };
	bool has_metric = false, has_slots = false, samples = false;

	set->suits_linux = true;
	set->present = p4pmu_evtsel_present(&pool->machine);
	set->count = 1 + random_below(seed, bit_count(set->present & GENERAL_COUNTERS) +
						    (random_below(seed, 2) ? 3 : 0));
	for (size_t i = 0; i < set->count; i++) {
		set->members[i] = &pool->candidates[random_below(seed, pool->count)];
		set->events[i] = set->members[i]->event;
		has_metric |= set->members[i]->counters >= ONE(48);
		samples |= config_of(set->events[i]).precise &&
			   (!i || set->members[i]->counters == FIXED(3));
		set->suits_linux &= !p4pmu_linux_verdict(&pool->machine, &set->events[i], NULL);
		has_slots |= set->members[i]->counters == FIXED(3);
	}
	/* A metric needs slots, not sampling, as its leader. */
	set->suits_linux &= !(samples && has_metric);
	set->members[set->count] = &slots;
	set->with_helper = set->count + (has_metric && !has_slots);
}

static void fail_with(const struct attempt *tried, const struct pool *pool, const char *what)
{
	char list[4096] = "";

	for (size_t i = 0; i < tried->count; i++)
		append(list, "%s%s", i ? "," : "", canonical(tried->events[i]).text);
	FAIL_TEST("%s, flags %u: %s: %s: %s", pool->machine.pmu->name, pool->machine.flags, what,
		  list, tried->why.message);
}

/* With each member held to the counter that it got, every pass must satisfy the brute force. */
static void check_passes(const struct set *set, const struct pool *pool,
			 const struct attempt *tried, bool for_perf)
{
	for (size_t first = 0, end = 0; first < tried->info.slots; first = end) {
		const struct candidate *holders[LENGTH(register_names)] = { 0 };
		struct candidate held[MOST_IN_SET + 1];
		struct set pass = { .present = set->present };

		for (; end < tried->info.slots &&
		       slot_at(tried->plan, end).pass == slot_at(tried->plan, first).pass;
		     end++) {
			struct p4pmu_slot slot = slot_at(tried->plan, end);
			struct candidate *one = &held[pass.count];

			*one = *set->members[slot.flags & P4PMU_SLOT_HELPER ? set->count
									    : slot.index];
			if (for_perf &&
			    warns(pool->machine, slot.event, "Linux may give it another"))
				one->counters = UINT64_MAX;
			one->counters &= ONE(slot.counter);
			if (one->registers)
				one->registers =
					one->registers & 1U << register_number(slot.register_name);
			assert_int_equal(!one->registers, !slot.register_name);
			pass.members[pass.count++] = one;
		}
		pass.with_helper = pass.count;
		if (!counters_suffice(&pass, 0, 0, 99) || !registers_suffice(&pass, 0, holders))
			fail_with(tried, pool, for_perf ? "a wrong plan for perf" : "a wrong plan");
	}
}

static void reserve(struct set *set, const struct p4pmu_pmu *pmu, unsigned counter,
		    struct p4pmu_plan_options *options)
{
	char name[16] = "";

	append(name, "counter%u", counter % bit_count(set->present & GENERAL_COUNTERS));
	assert_int_equal(p4pmu_registers_add(pmu, &options->reserved, name, NULL), 0);
	set->present &= ~ONE(counter % bit_count(set->present & GENERAL_COUNTERS));
}

/* Returns how many of the sets fit. */
static unsigned compare(const struct pool *pool, uint64_t *seed)
{
	unsigned fitted = 0;

	for (unsigned round = 0; round < SETS; round++) {
		const struct candidate *holders[LENGTH(register_names)] = { 0 };
		struct set set;

		draw(&set, pool, seed);
		struct p4pmu_plan_options options = DEFAULTS(plan);
		unsigned reserved = random_below(seed, 16);

		if (reserved < 4)
			reserve(&set, pool->machine.pmu, reserved, &options);
		bool fits = registers_suffice(&set, 0, holders) && counters_suffice(&set, 0, 0, 99);
		const struct attempt *tried =
			try_events(pool->machine, set.events, set.count, options);

		if (tried->status != (fits ? 0 : P4PMU_E_CONFLICT))
			fail_with(tried, pool, fits ? "these fit" : "these clash");
		if (fits)
			check_passes(&set, pool, tried, false);
		fitted += fits;
		if (!set.suits_linux || reserved < 4)
			continue;
		tried = try_events(
			pool->machine, set.events, set.count,
			OPTIONS(plan, .target = P4PMU_TARGET_PERF, .flags = P4PMU_PLAN_SPLIT));
		if (tried->status)
			fail_with(tried, pool, "no plan for perf");
		check_passes(&set, pool, tried, true);
		/* Only a sampling leader, which keeps its place, can cost Linux a pass more. */
		if (fits && tried->info.passes > 1 && !config_of(set.events[0]).precise)
			fail_with(tried, pool, "one group would do");
	}
	return fitted;
}

TEST(every_model_against_brute_force)
{
	static struct pool pool;
	unsigned sets = 0, fitted = 0;
	uint64_t seed = 1;
	FILE *file = NULL;

	for (struct row row; next_model(&file, &row, &pool.machine);) {
		bool is_intel = layout_of(pool.machine.pmu)->vendor == VENDOR_INTEL;

		for (int smt = 0; smt <= is_intel; smt++, sets += SETS) {
			pool.machine.flags = smt ? P4PMU_MACHINE_HT : 0;
			fill(&pool);
			unsigned fit = compare(&pool, &seed);

			assert_in_range(fit, SETS / 10, SETS - SETS / 20);
			fitted += fit;
		}
	}
	print_message("%u sets, of which %u fit\n", sets, fitted);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_model_against_brute_force) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
