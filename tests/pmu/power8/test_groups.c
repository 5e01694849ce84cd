/* Groups: Linux's selftests, Linux's recorded answers, and the solver against brute force. */
#include <inttypes.h>

#include "power8_test.h"

struct group {
	struct p4pmu_config configs[MOST_EVENTS];
	size_t count;
};

static const struct attempt *tried;
static struct p4pmu_error why = { .size = sizeof why };

/* Hex codes with spaces between them, each with an optional :EXCLUDES. */
static struct group read_group(const char *text)
{
	struct group group = { 0 };

	for (char *end; *text; text = end) {
		struct p4pmu_config *config = &group.configs[group.count++];

		config->type = RAW;
		config->config = strtoull(text, &end, 16);
		config->flags = *end == ':' ? (uint16_t)strtoul(end + 1, &end, 10) : 0;
	}
	return group;
}

static int plan_group(const struct group *group, struct p4pmu_plan_options options)
{
	struct p4pmu_event events[MOST_EVENTS];

	for (size_t i = 0; i < group->count; i++) {
		int status = p4pmu_event_decode(&POWER8, &group->configs[i], &events[i], &why);

		if (status)
			return status;
	}
	tried = try_events(POWER8, events, group->count, options);
	return tried->status;
}

static int plan_text(const char *text, struct p4pmu_plan_options options)
{
	tried = try_plan(POWER8, text, options);
	return tried->status;
}

#define NO_ALIAS (OPTIONS(plan, .flags = P4PMU_PLAN_NO_ALIAS))

static struct p4pmu_power8_mmcr registers(void)
{
	struct p4pmu_power8_mmcr mmcr = { .size = sizeof mmcr };

	assert_int_equal(p4pmu_power8_plan_mmcr(tried->plan, 0, &mmcr), 0);
	return mmcr;
}

static void assert_fits(const char *text, bool fits)
{
	struct group group = read_group(text);
	int verdict = p4pmu_linux_group(&POWER8, group.configs, group.count, 0, NULL, NULL);

	if (verdict != (fits ? P4PMU_LINUX_OK : P4PMU_LINUX_EINVAL) ||
	    !plan_group(&group, DEFAULTS(plan)) != fits || !plan_group(&group, FOR_PERF) != fits)
		FAIL_TEST("%s %s", text, fits ? "must fit" : "must not fit");
}

/* The codes of Linux 6.12's tools/testing/selftests/powerpc/pmu, with POWER8's verdicts. */
TEST(selftest_groups)
{
	static const char *const valid[] = {
		"1001a 200fc 30080 40054",
		"21c040 22c040",
		"35340401e0 35340101ec",
		"13e35340401e0 13e35340101ec",
		"500fa 600f4 22c040",
		"1100fc 23e054",
		"26080",
		"50401e0",
		"90401e0",
		"d0401e0",
		"190401e0",
		"1d0401e0",
		"1a0401e0",
		"1e0401e0",
		"f0340401e0",
		"f340401e0",
		"84918f",
		"800000000001001e",
		"800000000001001e 8000000000020002",
	};
	static const char *const invalid[] = {
		"2500fa",
		"2600f4",
		"501e0",
		"6001e",
		"501fa",
		"35340500fa",
		"1001a 200fc 30080 40054 2c",
		"21c040 21c040",
		"35340401e0 353c0101ec",
		"35340401e0 34340101ec",
		"35340401e0 35540101ec",
		"13e35340401e0 17d34340101ec",
		"1340000001c040",
		"14242",
		"f00000000000001e",
		"800000000000001e",
		"800000000001001e 20002",
	};

	for (size_t i = 0; i < LENGTH(valid); i++)
		assert_fits(valid[i], true);
	for (size_t i = 0; i < LENGTH(invalid); i++)
		assert_fits(invalid[i], false);
}

TEST(selftest_alternatives)
{
	static const struct {
		const char *group;
		uint64_t leader_becomes;
	} cases[] = {
		{ "200f4 200fa", 0x600f4 },
		{ "200f2 200fc", 0x300f2 },
		{ "20036 200fc", 0x40036 },
		{ "3e054 300fc", 0x400f0 },
		{ "400fa 400fc", 0x500fa },
		{ "1e 100fc 200fa 300fc 400fc", 0x600f4 },
		{ "2 100fc 200fa 300fc 400fc", 0x500fa },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct group group = read_group(cases[i].group);

		assert_fits(cases[i].group, true);
		/* Linux gets the event as it was asked for, and makes the swap itself. */
		struct p4pmu_slot slot = slot_at(tried->plan, 0);
		assert_int_equal(config_of(slot.event).config, group.configs[slot.index].config);

		assert_int_equal(plan_group(&group, NO_ALIAS),
				 group.count == 2 ? 0 : P4PMU_E_CONFLICT);
		assert_int_equal(plan_group(&group, DEFAULTS(plan)), 0);
		slot = slot_at(tried->plan, 0);
		assert_int_equal(config_of(slot.event).config, cases[i].leader_becomes);
		assert_int_equal(slot.counter, cases[i].leader_becomes >> 16);
		assert_int_equal(slot.flags, P4PMU_SLOT_SWAPPED);
	}
}

/* Plan the members that Linux took, on Linux's counters. Returns how many there are. */
static size_t plan_like_linux(const struct group *group, const char *counters)
{
	struct p4pmu_event events[MOST_EVENTS];
	size_t count = 0;
	char text[P4PMU_MAX_EVENT_TEXT];

	for (size_t i = 0; i < group->count; i++) {
		if (counters[i] == '-')
			continue;
		assert_ok(p4pmu_event_decode(&POWER8, &group->configs[i], &events[count], &why),
			  why);
		int length = p4pmu_event_format(&events[count], text, sizeof text);
		snprintf(text + length, sizeof text - length, ":counter=%c", counters[i]);
		assert_ok(p4pmu_event_parse(&POWER8, text, &events[count++], &why), why);
	}
	if (count) {
		tried = try_events(POWER8, events, count, DEFAULTS(plan));
		assert_ok(tried->status, tried->why);
	}
	return count;
}

TEST(recorded_answers_of_linux)
{
	/* What we add where a run event stands in for a plain one, or the other way round. */
	const uint64_t c56run = 0x100, wait_freezes = 0x0402010080402000;
	FILE *file = open_data("pmu/power8/data/linux_groups.tsv");
	struct p4pmu_outcome outcomes[MOST_EVENTS];
	struct row row;
	unsigned rows = 0;

	for (; read_row(file, &row); rows++) {
		struct group group = read_group(row.cell[0]);
		char counters[MOST_EVENTS + 1] = "";

		p4pmu_linux_group(&POWER8, group.configs, group.count, 0, outcomes, NULL);
		for (size_t i = 0; i < group.count; i++)
			counters[i] = outcomes[i].verdict ? '-' : (char)('0' + outcomes[i].counter);
		if (strcmp(counters, row.cell[1]) != 0)
			FAIL_TEST("%s: %s, not %s", row.cell[0], counters, row.cell[1]);
		assert_int_equal(!plan_group(&group, FOR_PERF), !strchr(counters, '-'));
		if (!plan_like_linux(&group, counters))
			continue;
		struct p4pmu_power8_mmcr mmcr = registers();

		if ((mmcr.mmcr0 & ~c56run) != cell_number(&row, 2) ||
		    mmcr.mmcr1 != cell_number(&row, 3) ||
		    (mmcr.mmcr2 & ~wait_freezes) != cell_number(&row, 4) ||
		    mmcr.mmcra != cell_number(&row, 5) || mmcr.mmcrc)
			FAIL_TEST("%s: %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64, row.cell[0],
				  mmcr.mmcr0, mmcr.mmcr1, mmcr.mmcr2, mmcr.mmcra);
	}
	fclose(file);
	assert_true(rows >= 700);
}

TEST(registers_of_a_plan)
{
	struct p4pmu_power8_mmcr mmcr = { .size = sizeof mmcr };

	assert_ok(plan_text("L1-dcache-prefetches,LLC-loads", DEFAULTS(plan)), tried->why);
	assert_string_equal(slot_at(tried->plan, 0).counter_name, "PMC1");
	assert_string_equal(slot_at(tried->plan, 1).counter_name, "PMC4");
	assert_int_equal(registers().mmcr0, 0xc010);
	assert_int_equal(registers().mmcr1, 0xd00c0008b8000042);
	assert_int_equal(registers().mmcra, 0x40000000000);
	assert_int_equal(p4pmu_power8_plan_mmcr(tried->plan, 1, &mmcr), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_power8_plan_mmcr(NULL, 0, &mmcr), P4PMU_E_ARGUMENT);

	/* L2 group 5, group 3 of the first L3 bank, group 2 of the second. */
	assert_ok(plan_text("r516080,r328080,ra39080", DEFAULTS(plan)), tried->why);
	assert_int_equal(registers().mmcrc, 5 << 8 | 3 << 14 | 2 << 12);
	assert_int_equal(registers().mmcr1, 0x6890000080808000);
	assert_int_equal(plan_text("r516080", FOR_PERF), P4PMU_E_UNSUPPORTED);
	assert_contains(tried->why.message, "MMCRC");

	assert_ok(plan_text("PM_BRU_FIN,PM_LD_REF_L1", OPTIONS(plan, .flags = P4PMU_PLAN_SPLIT)),
		  tried->why);
	assert_int_equal(p4pmu_power8_plan_mmcr(tried->plan, 1, &mmcr), 0);
	assert_int_equal(mmcr.mmcr1 + registers().mmcr1, (0x68 + UINT64_C(0xee)) << 24);
}

TEST(conflicts_name_the_register_and_the_rule)
{
	static const char *const cases[][3] = {
		{ "PM_BRU_FIN,PM_RUN_CYC,PM_LD_REF_L1", "PMC1", "PMC1" },
		{ "PM_L1MISS_LAT_EXC_1024,PM_RUN_CYC,PM_BRU_FIN", "MMCRA", "threshold" },
		{ "mem_access,PM_RUN_CYC,r101ec", "MMCRA", "sample_mode" },
		{ "PM_DATA_ALL_FROM_L3,PM_RUN_CYC,PM_INST_ALL_FROM_L2", "MMCR1", "L1 events" },
		{ "r100030156,PM_RUN_CYC,r4f152", "MMCR1", "fabric" },
		{ "r516080,PM_RUN_CYC,r27080", "MMCRC", "L2 events" },
		{ "r118080,PM_RUN_CYC,r29080", "MMCRC", "first L3 bank" },
		{ "r918080,PM_RUN_CYC,r829080", "MMCRC", "second L3 bank" },
		{ "PM_BRU_FIN:ebb:bhrb,PM_RUN_CYC:ebb,PM_ST_FIN:ebb:bhrb:ifm=1", "MMCRA", "ifm" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		assert_int_equal(plan_text(cases[i][0], DEFAULTS(plan)), P4PMU_E_CONFLICT);
		assert_string_equal(tried->why.register_name, cases[i][1]);
		assert_contains(tried->why.message, cases[i][2]);
		assert_int_equal(tried->why.event_count, 2);
		assert_int_equal(tried->why.events[0], 0);
		assert_int_equal(tried->why.events[1], 2);
	}
	assert_int_equal(plan_text("cycles", OPTIONS(plan, .branch_filter = P4PMU_BRANCH_ANY)),
			 P4PMU_E_UNSUPPORTED);
	assert_contains(tried->why.message, "perf backend");
}

/* The brute force shares nothing with the library: it tries every counter for every event. */

/* One event a row, by the code that counts it on PMC1-6. */
static const uint64_t equivalents[][6] = {
	{ 0x1e, 0x1e, 0x1e, 0x1e, 0, 0x600f4 },
	{ 0x1e, 0x200f4, 0x1e, 0x1e, 0, 0x600f4 },
	{ 0x2, 0x2, 0x2, 0x2, 0x500fa },
	{ 0x2, 0x2, 0x2, 0x400fa, 0x500fa },
	{ 0x10134, 0, 0x301e2 },
	{ 0x10138, 0, 0, 0x40138 },
	{ 0x18082, 0, 0x3e05e },
	{ 0x1d14e, 0, 0, 0x401e8 },
	{ 0x1e054, 0, 0, 0x4000a },
	{ 0, 0x20036, 0, 0x40036 },
	{ 0, 0x200f2, 0x300f2 },
	{ 0, 0x2013c, 0x3012e },
	{ 0, 0, 0x3e054, 0x400f0 },
};

/* The code that counts the event on a counter, or 0. */
static uint64_t code_for(uint64_t code, unsigned pmc)
{
	for (size_t i = 0; i < 6 * LENGTH(equivalents); i++)
		if (equivalents[i / 6][i % 6] == code)
			return equivalents[i / 6][pmc - 1];
	return (code >> 16 & 15 ? (code >> 16 & 15) == pmc : pmc <= 4) ? code : 0;
}

static bool agree(uint64_t a, uint64_t b)
{
	uint64_t pair[] = { a, b }, differ = a ^ b;
	unsigned fabric = 0, l1 = 0, cache[2];

	if (differ >> 63 || ((a & b) >> 62 & 1 && differ >> 60 & 3))
		return false;
	for (unsigned i = 0; i < 2; i++) {
		unsigned unit = pair[i] >> 12 & 15;

		if ((pair[i] >> 16 & 15) > 4)
			return true;
		fabric += (pair[i] & 0xff0fe) == 0x30056 || (pair[i] & 0xff0fe) == 0x4f052;
		cache[i] = unit == 6 || unit == 7   ? 1
			   : unit == 8 || unit == 9 ? 2 + (pair[i] >> 23 & 1)
						    : 0;
		l1 += !cache[i] && pair[i] >> 22 & 1;
	}
	return !(l1 == 2 && differ >> 20 & 3) && !(a & b & 0x100 && differ >> 24 & 31) &&
	       !(fabric == 2 && differ >> 32 & 255) && !(!fabric && differ >> 29 & 0x1fffff) &&
	       !(cache[0] && cache[0] == cache[1] && differ >> 20 & 7);
}

static bool may_take(uint64_t code, unsigned pmc, const uint64_t on[7])
{
	for (unsigned other = 1; code && other <= 6; other++)
		if (on[other] && (other == pmc || !agree(code, on[other])))
			return false;
	return code;
}

static bool brute_force(const struct group *group, unsigned members, unsigned reserved,
			uint64_t on[7])
{
	bool fits = !members;

	for (unsigned pmc = 1; pmc <= 6 && !fits; pmc++) {
		uint64_t code = code_for(group->configs[__builtin_ctz(members)].config, pmc);

		if (reserved >> pmc & 1 || !may_take(code, pmc, on))
			continue;
		on[pmc] = code;
		fits = brute_force(group, members & (members - 1), reserved, on);
		on[pmc] = 0;
	}
	return fits;
}

static void check_against_brute_force(const struct group *group, unsigned reserved, int status)
{
	uint64_t on[7] = { 0 };
	unsigned clash = 0;

	assert_int_equal(status, brute_force(group, (1U << group->count) - 1, reserved, on)
					 ? 0
					 : P4PMU_E_CONFLICT);
	for (size_t i = 0; !status && i < group->count; i++) {
		struct p4pmu_slot slot = slot_at(tried->plan, i);
		uint64_t code = code_for(group->configs[slot.index].config, slot.counter);

		assert_true(may_take(code, slot.counter, on) && !(reserved >> slot.counter & 1));
		on[slot.counter] = code;
	}
	if (!status)
		return;
	for (unsigned i = 0; i < tried->why.event_count; i++)
		clash |= 1U << tried->why.events[i];
	assert_false(brute_force(group, clash, reserved, on));
	for (unsigned subset = 0; subset < 1U << group->count; subset++)
		if ((unsigned)__builtin_popcount(subset) < tried->why.event_count)
			assert_true(brute_force(group, subset, reserved, on));
}

TEST(solver_against_brute_force)
{
	static uint64_t codes[1100] = { 0x30156, 0x100030156, 0x10004f152, 0x10401e0, 0x20101ec };
	struct p4pmu_entry entry = { .size = sizeof entry };
	size_t known = 5, fitted = 0;
	uint64_t seed = 207;

	for (size_t i = 0; p4pmu_pmu_entry(p4pmu_power8(), i, &entry) == 1; i++) {
		if (entry.kind != P4PMU_ENTRY_EVENT)
			continue;
		uint64_t code = config_of(event_from(POWER8, entry.name)).config;

		if (code)
			codes[known++] = code;
	}
	for (unsigned round = 0; round < 10000; round++) {
		struct group group = { .count = 2 + random_below(&seed, 6) };
		struct p4pmu_plan_options options = { 0 };
		unsigned reserved = round % 3 ? 0 : 1 + random_below(&seed, 6);
		char name[] = { 'P', 'M', 'C', (char)('0' + reserved), 0 };

		for (size_t i = 0; i < group.count; i++) {
			unsigned kind = random_below(&seed, 8);
			uint64_t code =
				kind < 4 ? equivalents[random_below(&seed, LENGTH(equivalents))]
						      [random_below(&seed, 6)]
					 : codes[random_below(&seed, kind == 4 ? 5 : known)];

			group.configs[i] = (struct p4pmu_config){ .type = RAW,
								  .config = code    ? code
									    : i % 2 ? 0x2
										    : 0x1e };
		}
		if (reserved)
			assert_ok(
				p4pmu_registers_add(p4pmu_power8(), &options.reserved, name, &why),
				why);
		int status = plan_group(&group, options);

		check_against_brute_force(&group, 1U << reserved, status);
		fitted += !status;
	}
	assert_in_range(fitted, 3000, 7000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(selftest_groups),
		cmocka_unit_test(selftest_alternatives),
		cmocka_unit_test(recorded_answers_of_linux),
		cmocka_unit_test(registers_of_a_plan),
		cmocka_unit_test(conflicts_name_the_register_and_the_rule),
		cmocka_unit_test(solver_against_brute_force),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
