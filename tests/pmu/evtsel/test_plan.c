/* Counter and register assignment, against a brute force that has its own table. */
#include "evtsel_test.h"

static const char *const register_names[] = { "OFFCORE_RSP_0", "OFFCORE_RSP_1",
					      "PEBS_LD_LAT_THRESHOLD", "SNOOP_RSP_0" };

struct candidate {
	const char *text;
	uint64_t counters;
	unsigned registers; /* it needs one of these, by their place in register_names */
	uint64_t value;
};

static const struct candidate knl_events[] = {
	{ "cycles", 0x3 | FIXED(1), 0, 0 },
	{ "cycles:any", 0x3 | FIXED(1), 0, 0 },
	{ "cycles:c=1", 0x3, 0, 0 },
	{ "instructions", 0x3 | FIXED(0), 0, 0 },
	{ "instructions:p", 0x1, 0, 0 },
	{ "ref-cycles", FIXED(2), 0, 0 },
	{ "bus-cycles", 0x3, 0, 0 },
	{ "branches:pp", 0x1, 0, 0 },
	{ "LLC-loads", 0x3, 3, 0x10001 },
	{ "OFFCORE_RESPONSE_1:DMND_DATA_RD", 0x3, 3, 0x10001 },
	{ "OFFCORE_RESPONSE.ANY_RFO.DDR:p", 0x1, 3, 0x181800022 },
	{ "OFFCORE_RESPONSE.ANY_RFO.OUTSTANDING", 0x3, 1, 0x4000000022 },
	{ "OFFCORE_RESPONSE.ANY_READ.OUTSTANDING", 0x3, 1, 0x40000032e7 },
	{ "OFFCORE_RESPONSE.PARTIAL_WRITES", 0x3, 2, 0x10100 },
	{ "OFFCORE_RESPONSE.STREAMING_STORES", 0x3, 2, 0x14800 },
	{ "r1b7", 0x3, 3, 0 },
};

static const struct candidate srf_events[] = {
	{ "cycles", 0xff | FIXED(1), 0, 0 },
	{ "cycles:ppp", 0x3, 0, 0 },
	{ "cycles:log", 0xf, 0, 0 },
	{ "instructions:pp", 0xff | FIXED(0), 0, 0 },
	{ "instructions:ppp", 0x3 | FIXED(0), 0, 0 },
	{ "instructions:log:ppp", 0x3, 0, 0 },
	{ "ref-cycles", 0xff | FIXED(2), 0, 0 },
	{ "r300:p", FIXED(2), 0, 0 },
	{ "branches", 0xff, 0, 0 },
	{ "branch-misses:log", 0xf, 0, 0 },
	{ "ICACHE.MISSES:c=1", 0xff, 0, 0 },
	{ "MEM_UOPS_RETIRED.STORE_LATENCY:p", 0x3f, 0, 0 },
	{ "MEM_UOPS_RETIRED.LOAD_LATENCY_GT_4:p", 0x3, 4, 4 },
	{ "MEM_UOPS_RETIRED.LOAD_LATENCY_GT_8:p", 0x3, 4, 8 },
	{ "r127", 0xff, 8, 0 },
	{ "r127:snoop_rsp=1", 0xff, 8, 1 },
	{ "OCR.DEMAND_RFO", 0xff, 3, 0x10002 },
	{ "OCR_1.DEMAND_RFO", 0xff, 3, 0x10002 },
	{ "LLC-loads", 0xff, 3, 0x10001 },
	{ "OCR_1.DEMAND_DATA_RD", 0xff, 3, 0x10001 },
	{ "OCR:0x8000000000000001", 0xff, 1, 0x8000000000000001 },
};

struct set {
	const struct candidate *events[12];
	size_t count;
	char text[1024];
	uint64_t free_counters;
	unsigned free_registers;
};

/* By Hall's theorem: no subset of the events may outnumber the counters that it can use. */
static bool counters_suffice(const struct set *set)
{
	for (unsigned subset = 1; subset < 1U << set->count; subset++) {
		uint64_t counters = 0;

		for (size_t i = 0; i < set->count; i++)
			counters |= subset >> i & 1 ? set->events[i]->counters : 0;
		if (__builtin_popcountll(counters & set->free_counters) <
		    __builtin_popcount(subset))
			return false;
	}
	return true;
}

static bool registers_suffice(const struct set *set, size_t from, const struct candidate **holders)
{
	if (from == set->count)
		return true;
	const struct candidate *event = set->events[from];
	bool fits = !event->registers && registers_suffice(set, from + 1, holders);

	for (size_t n = 0; n < LENGTH(register_names) && !fits; n++) {
		const struct candidate *holder = holders[n];

		if (!((event->registers & set->free_registers) >> n & 1) ||
		    (holder && holder->value != event->value))
			continue;
		holders[n] = event;
		fits = registers_suffice(set, from + 1, holders);
		holders[n] = holder;
	}
	return fits;
}

static void check_slots(const struct set *set, const struct attempt *tried)
{
	const struct candidate *holders[LENGTH(register_names)] = { 0 };
	uint64_t unused = set->free_counters;

	for (size_t i = 0; i < tried->count; i++) {
		const struct p4pmu_slot slot = slot_at(tried->plan, i);
		const struct candidate *event = set->events[slot.index];
		size_t n = 0;

		assert_true((event->counters & unused) >> slot.counter & 1);
		unused &= ~ONE(slot.counter);
		assert_int_equal(!slot.register_name, !event->registers);
		if (!slot.register_name)
			continue;
		while (n < LENGTH(register_names) - 1 &&
		       strcmp(slot.register_name, register_names[n]) != 0)
			n++;
		assert_true((event->registers & set->free_registers) >> n & 1);
		assert_true(!holders[n] || holders[n]->value == event->value);
		holders[n] = event;
	}
}

/* In the plan's order, Linux takes the events even as they were written, registers unchosen. */
static void check_order(struct p4pmu_machine machine, const struct set *set,
			const struct attempt *tried)
{
	struct p4pmu_config configs[LENGTH(set->events)];

	for (size_t i = 0; i < tried->count; i++) {
		struct p4pmu_event event =
			event_from(machine, set->events[slot_at(tried->plan, i).index]->text);

		configs[i] = config_of(event);
		if (configs[i].precise && !slot_at(tried->plan, i).index &&
		    set->events[0]->registers)
			return; /* a sampling leader stays first */
		if (configs[i].branch_filter)
			configs[0].branch_filter |= P4PMU_BRANCH_ANY;
	}
	if (p4pmu_linux_group(&machine, configs, tried->count, 0, NULL, NULL) != P4PMU_LINUX_OK)
		FAIL_TEST("Linux refuses the order planned for %s", set->text);
}

static void draw(struct set *set, const struct candidate *candidates, size_t choices, size_t most,
		 uint64_t *seed)
{
	/* Every other set draws from the last few only, which compete for the offcore registers. */
	size_t first = random_below(seed, 2) ? choices - 5 : 0;

	*set = (struct set){ .count = 1 + random_below(seed, most),
			     .free_counters = UINT64_MAX,
			     .free_registers = 0xf };
	for (size_t i = 0; i < set->count; i++) {
		set->events[i] = &candidates[first + random_below(seed, choices - first)];
		snprintf(set->text + strlen(set->text), sizeof set->text - strlen(set->text),
			 "%s%s", i ? "," : "", set->events[i]->text);
	}
}

static void reserve(const struct p4pmu_pmu *pmu, struct set *set,
		    struct p4pmu_plan_options *options, uint64_t *seed)
{
	static const char *const counters[] = { "PMC0", "PMC1", "FIXED_CTR0", "FIXED_CTR1" };
	unsigned counter = random_below(seed, 8), extra = random_below(seed, 8);

	if (counter < LENGTH(counters)) {
		assert_int_equal(
			p4pmu_registers_add(pmu, &options->reserved, counters[counter], NULL), 0);
		set->free_counters = ~(counter < 2 ? ONE(counter) : FIXED(counter - 2));
	}
	if (extra < 2) {
		assert_int_equal(
			p4pmu_registers_add(pmu, &options->reserved, register_names[extra], NULL),
			0);
		set->free_registers &= ~(1U << extra);
	}
}

static void compare(struct p4pmu_machine machine, const struct candidate *candidates,
		    size_t choices, size_t most)
{
	uint64_t seed = most;
	unsigned fitted = 0;

	for (unsigned round = 0; round < 10000; round++) {
		const struct candidate *holders[LENGTH(register_names)] = { 0 };
		struct p4pmu_plan_options options = round % 2 ? FOR_PERF : DEFAULTS(plan);
		const struct attempt *tried;
		struct set set;

		draw(&set, candidates, choices, most, &seed);
		if (options.target != P4PMU_TARGET_PERF)
			reserve(machine.pmu, &set, &options, &seed);
		bool fits = registers_suffice(&set, 0, holders) && counters_suffice(&set);
		tried = try_plan(machine, set.text, options);
		if (tried->status != (fits ? 0 : P4PMU_E_CONFLICT))
			FAIL_TEST("%s gives %d: %s", set.text, tried->status, tried->why.message);
		fitted += fits;
		if (fits)
			check_slots(&set, tried);
		if (fits && options.target == P4PMU_TARGET_PERF)
			check_order(machine, &set, tried);
	}
	assert_in_range(fitted, 2000, 8000);
}

TEST(knights_landing_against_brute_force)
{
	compare(KNL, knl_events, LENGTH(knl_events), 4);
}

TEST(sierra_forest_against_brute_force)
{
	compare(SRF, srf_events, LENGTH(srf_events), 12);
}

TEST(precise_events_keep_to_their_counters)
{
	for (size_t i = 0; i < LENGTH(knl_events); i++)
		assert_int_equal(counters_of(KNL, knl_events[i].text), knl_events[i].counters);
	for (size_t i = 0; i < LENGTH(srf_events); i++)
		assert_int_equal(counters_of(SRF, srf_events[i].text), srf_events[i].counters);
}

TEST(offcore_registers_pair_with_their_counters)
{
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	const struct attempt *tried;

	tried = try_plan(KNL, "LLC-loads:u,OFFCORE_RESPONSE.DEMAND_DATA_RD.OUTSTANDING:u",
			 DEFAULTS(plan));
	assert_int_equal(written(tried->plan, 0x186), 0x4101b7);
	assert_int_equal(written(tried->plan, 0x1a6), 0x4000000001);
	assert_int_equal(written(tried->plan, 0x187), 0x4102b7);
	assert_int_equal(written(tried->plan, 0x1a7), 0x10001);
	assert_int_equal(config_of(slot_at(tried->plan, 0).event).config, 0x2b7);
	/* A register is written before the event select that uses it. */
	assert_true(p4pmu_plan_writes(tried->plan, 0, writes) >= 2);
	assert_true(writes[0].address >= 0x1a6 && writes[1].address >= 0x1a6);

	tried = try_plan(KNL, "OFFCORE_RESPONSE.PARTIAL_WRITES", DEFAULTS(plan));
	assert_int_equal(slot_at(tried->plan, 0).counter, 1);

	/* Sierra Forest has no such pairing, so equal values leave the other register free. */
	tried = try_plan(SRF, "OCR.DEMAND_RFO:u,OCR.DEMAND_RFO:k", DEFAULTS(plan));
	assert_string_equal(slot_at(tried->plan, 0).register_name, "OFFCORE_RSP_0");
	assert_string_equal(slot_at(tried->plan, 1).register_name, "OFFCORE_RSP_0");
}

TEST(an_event_select_gets_its_levels_and_its_logging_bit)
{
	const struct attempt *tried;

	tried = try_plan(SRF, "branches:k:counter=7,ICACHE.MISSES:log:u:counter=2", DEFAULTS(plan));
	assert_int_equal(written(tried->plan, 0x18d), 0x4200c4);
	assert_int_equal(written(tried->plan, 0x188), 0x800410280);
	assert_int_equal(written(tried->plan, 0x38f), 0x84);
}

TEST(a_sampling_leader_stays_first)
{
	const char *group = "{OCR.DEMAND_RFO,OCR:0x8000000000000001}";
	struct p4pmu_plan_options options = FOR_PERF;
	const struct attempt *tried;

	tried = try_plan(SRF, group, options);
	assert_int_equal(slot_at(tried->plan, 0).index, 1);
	options.branch_filter = P4PMU_BRANCH_ANY;
	tried = try_plan(SRF, group, options);
	assert_ok(tried->status, tried->why);
	assert_int_equal(slot_at(tried->plan, 0).index, 0);
	assert_int_equal(config_of(slot_at(tried->plan, 0).event).config, 0x2b7);
	tried = try_plan(SRF, "OCR.DEMAND_RFO:period=1000,OCR:0x8000000000000001", FOR_PERF);
	assert_int_equal(slot_at(tried->plan, 0).index, 0);
	/* So do logging events, whose counts come in the order opened. */
	tried = try_plan(SRF, "cycles,OCR_1.DEMAND_RFO:log,branches:log", options);
	assert_int_equal(slot_at(tried->plan, 1).index, 1);
}

TEST(a_conflict_names_its_register)
{
	const struct attempt *tried;

	tried = try_plan(
		KNL,
		"cycles,OFFCORE_RESPONSE.ANY_RFO.OUTSTANDING,OFFCORE_RESPONSE.ANY_READ.OUTSTANDING",
		DEFAULTS(plan));
	assert_int_equal(tried->status, P4PMU_E_CONFLICT);
	assert_string_equal(tried->why.register_name, "OFFCORE_RSP_0");
	assert_int_equal(tried->why.event_count, 2);
}

TEST(branch_filters_are_refused_with_their_reason)
{
	static const struct {
		const char *pmu, *events;
		uint64_t filter;
		const char *part;
	} cases[] = {
		{ "knl", "branches", P4PMU_BRANCH_ANY | P4PMU_BRANCH_COUNTERS, "cannot log" },
		{ "knl", "branches", P4PMU_BRANCH_CALL_STACK, "no call-stack mode" },
		{ "knl", "branches", P4PMU_BRANCH_USER, "no kind of branch" },
		{ "srf", "branches,ARITH.DIV_ACTIVE", P4PMU_BRANCH_ANY | P4PMU_BRANCH_COUNTERS,
		  "cmask" },
		{ "srf", "r300", P4PMU_BRANCH_ANY | P4PMU_BRANCH_COUNTERS,
		  "fixed counters cannot" },
		{ "srf", "branches:log", P4PMU_BRANCH_CALL_STACK, "excludes event logging" },
		{ "srf", "branches", P4PMU_BRANCH_CALL_STACK | P4PMU_BRANCH_COND,
		  "drop the others" },
	};
	const struct attempt *tried;

	for (size_t i = 0; i < LENGTH(cases); i++) {
		tried = try_plan(MACHINE(p4pmu_pmu_find(cases[i].pmu, NULL)), cases[i].events,
				 OPTIONS(plan, .branch_filter = cases[i].filter));
		assert_true(tried->status < 0);
		assert_contains(tried->why.message, cases[i].part);
	}
}

TEST(registers_go_by_name_or_address)
{
	static const char *const cases[][3] = {
		{ "knl", "perfevtsel1", "PMC1" },   { "knl", "0x186", "PMC0" },
		{ "knl", "0xc2", "PMC1" },	    { "srf", "0x4c8", "PMC7" },
		{ "srf", "0x30b", "FIXED_CTR2" },   { "knl", "0x1a7", "OFFCORE_RSP_1" },
		{ "knl", "0x1c8", "LBR_SELECT" },   { "srf", "0x14ce", "LBR_CTL" },
		{ "grr", "0x1329", "SNOOP_RSP_1" }, { "knl", "PERFEVTSEL2", "" },
		{ "srf", "PERFEVTSEL32", "" },	    { "knl", "0x3f6", "" },
		{ "knl", "LBR_CTL", "" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		const struct p4pmu_pmu *pmu = p4pmu_pmu_find(cases[i][0], NULL);
		struct p4pmu_registers set = { 0 };
		char names[64];

		assert_int_equal(p4pmu_registers_add(pmu, &set, cases[i][1], NULL),
				 cases[i][2][0] ? 0 : P4PMU_E_NAME);
		p4pmu_registers_format(pmu, &set, names, sizeof names);
		assert_string_equal(names, cases[i][2]);
	}
}

TEST(a_large_clash_names_seven_events_and_counts_the_rest)
{
	struct p4pmu_plan_options options = DEFAULTS(plan);

	assert_contains(try_plan(SRF, "r1,r2,r3,r4,r5,r6,r7,r8,r9", options)->why.message,
			" and 2 more clash over");
	p4pmu_registers_add(SRF.pmu, &options.reserved, "0", NULL);
	p4pmu_registers_add(SRF.pmu, &options.reserved, "1", NULL);
	const struct attempt *seven = try_plan(SRF, "r1,r2,r3,r4,r5,r6,r7", options);

	assert_int_equal(seven->why.event_count, 7);
	assert_null(strstr(seven->why.message, "more"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(knights_landing_against_brute_force),
		cmocka_unit_test(sierra_forest_against_brute_force),
		cmocka_unit_test(precise_events_keep_to_their_counters),
		cmocka_unit_test(offcore_registers_pair_with_their_counters),
		cmocka_unit_test(an_event_select_gets_its_levels_and_its_logging_bit),
		cmocka_unit_test(a_sampling_leader_stays_first),
		cmocka_unit_test(a_conflict_names_its_register),
		cmocka_unit_test(branch_filters_are_refused_with_their_reason),
		cmocka_unit_test(registers_go_by_name_or_address),
		cmocka_unit_test(a_large_clash_names_seven_events_and_counts_the_rest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
