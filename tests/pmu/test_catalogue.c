/* What the catalogue says of events and machines, against the published tables in data/, the
 * vendors' manuals, and what the parser and the planner really do. */
#include "evtsel/evtsel_test.h"
#include "netburst/facts.h"

#define HT P4PMU_MACHINE_HT

static struct p4pmu_entry_info info_on(struct p4pmu_machine machine, const char *name)
{
	struct p4pmu_entry_info info = { .size = sizeof info };
	struct p4pmu_error why = NEW_ERROR;

	if (p4pmu_entry_describe(&machine, name, &info, &why))
		FAIL_TEST("%s on %s: %s", name, p4pmu_pmu_name(machine.pmu), why.message);
	return info;
}

static struct p4pmu_entry_info info_of(const char *model, const char *name)
{
	return info_on(machine_called(model, 0), name);
}

static bool has_alias(const struct p4pmu_entry_info *info, const char *alias)
{
	char all[sizeof info->aliases + 2] = "", one[P4PMU_MAX_EVENT_TEXT] = "";

	append(all, " %s ", info->aliases);
	append(one, " %s ", alias);
	return strcasestr(all, one);
}

TEST(netburst_s_events_have_the_sdm_s_selects_and_counters)
{
	for (size_t key = 0; key < EVENT_FACTS; key++) {
		const struct event_fact *fact = &the_facts()->events[key];
		struct p4pmu_machine machine = pentium4(fact->models >> 4 & 1 ? 4 : 2, 0);
		struct p4pmu_entry_info info = info_on(machine, fact->libpfm_name);
		uint64_t counters = 0;

		for (size_t side = 0; side < 2; side++)
			counters |= fact->escrs[side] ? fact->escrs[side]->counters : 0;
		/* Plans avoid counter 1. */
		if (info.code != fact->select || info.counters != (counters & ~ONE(1)))
			FAIL_TEST("%s has select %#x and counters %#x", fact->libpfm_name,
				  (unsigned)info.code, (unsigned)info.counters);
		assert_true(info.flags & P4PMU_ENTRY_NATIVE);
		if (info.flags & P4PMU_ENTRY_NEEDS_MASK)
			assert_true(fact->mask & (fact->mask - 1));
		else
			assert_int_equal(info.mask, info.default_masks[0] ? fact->mask : 0);
	}
}

TEST(netburst_s_masks_have_the_sdm_s_bits_and_linux_s_names)
{
	enum { KEY, BIT_NUMBER, NAME, LINUX_NAME };
	FILE *file = open_data("pmu/netburst/data/masks.tsv");
	unsigned renamed = 0;

	for (struct row row; read_row(file, &row);) {
		const struct event_fact *fact = &the_facts()->events[cell_number(&row, KEY)];
		char name[128] = "", other[128] = "";

		if (!(fact->mask >> cell_number(&row, BIT_NUMBER) & 1))
			continue;
		append(name, "%s:%s", fact->libpfm_name, row.cell[NAME]);
		append(other, "%s:%s", fact->libpfm_name, row.cell[LINUX_NAME]);
		struct p4pmu_entry_info info =
			info_on(pentium4(fact->models >> 4 & 1 ? 4 : 2, 0), name);

		assert_int_equal(info.mask, ONE(cell_number(&row, BIT_NUMBER)));
		/* Linux's SMCLEAR is not the SDM's. */
		if (!strcasecmp(name, other) || strstr(other, ":-") || strstr(other, ":SMCLEAR"))
			continue;
		if (!has_alias(&info, other))
			FAIL_TEST("%s has the aliases '%s', without %s", name, info.aliases, other);
		renamed++;
	}
	fclose(file);
	assert_true(renamed > 0);
}

TEST(intel_s_events_have_its_codes_and_marks)
{
	enum { NAME, CONFIG, COUNTERS = 3, MARKS = 5 };
	static const char *const models[] = { "knl", "srf", "grr" };
	unsigned rows = 0;

	for (size_t i = 0; i < LENGTH(models); i++) {
		char path[64] = "";

		append(path, "pmu/evtsel/data/%s.tsv", models[i]);
		FILE *file = open_data(path);

		for (struct row row; read_row(file, &row); rows++) {
			struct p4pmu_entry_info info = info_of(models[i], row.cell[NAME]);
			uint64_t code = cell_number(&row, CONFIG) & 0xffff;
			/* A fixed counter and its general twin have one config. */
			bool has_twin = code == 0xc0 || code == 0x3c || code == 0x13c;

			assert_int_equal(info.mask << 8 | info.code, code);
			assert_int_equal(info.counters & (has_twin ? cell_number(&row, COUNTERS)
								   : UINT64_MAX),
					 cell_number(&row, COUNTERS));
			assert_int_equal(!(info.flags & P4PMU_ENTRY_EXACT),
					 !strchr(row.cell[MARKS], 'p'));
			assert_int_equal(!(info.flags & P4PMU_ENTRY_PRECISE_ONLY),
					 !strchr(row.cell[MARKS], 'o'));
		}
		fclose(file);
	}
	assert_true(rows > 800);
}

TEST(each_family_gives_its_manual_s_numbers)
{
	static const struct {
		const char *model, *name;
		uint64_t code, mask, counters;
		uint32_t machine_flags, precise;
	} cases[] = {
		{ "netburst", "replay_event:NBOGUS", 0x09, 1, 0x3f000, 0, 1 },
		{ "netburst", "instr_retired:NBOGUSNTAG:BOGUSTAG", 0x02, 9, 0x3f000, HT, 0 },
		{ "skx", "MEM_LOAD_RETIRED.L1_MISS", 0xd1, 8, 0xf, 0, 3 },
		{ "skx", "UOPS_ISSUED.ANY", 0x0e, 1, 0xff, 0, 3 },
		{ "skx", "UOPS_ISSUED.ANY", 0x0e, 1, 0xf, HT, 3 },
		{ "skx", "UOPS_ISSUED.ANY", 0x0e, 1, 0xff, P4PMU_MACHINE_NO_PRECISE, 0 },
		{ "skx", "UOPS_ISSUED.ANY:counter=2", 0x0e, 1, 0x4, 0, 3 },
		{ "spr", "TOPDOWN.SLOTS", 0, 4, FIXED(3), 0, 2 },
		{ "spr", "branch-misses", 0xc5, 0, 0xff, 0, 3 },
		{ "zen4", "ex_ret_instr", 0xc0, 0, 0x3f, 0, 0 },
		{ "zen4", "ex_ret_ops", 0xc1, 0, 0x3f, 0, 2 },
		{ "zen4", "op_cache_hit_miss.op_cache_miss", 0x28f, 4, 0x3f, 0, 0 },
		{ "neoverse_n1", "CPU_CYCLES", 0x11, 0, 0x3f | FIXED(0), 0, 0 },
		{ "neoverse_n1", "SAMPLE_POP", 0x4000, 0, 0x3f, 0, 0 },
		{ "power8", "PM_CYC", 0x1e, 0, 0x1e, 0, 0 },
		{ "power8", "PM_LD_REF_L1", 0x100ee, 0, 0x2, 0, 0 },
		{ "generic", "instructions", 1, 0, 0, 0, 0 },
		{ "spr", "page-faults", 2, 0, 0, 0, 0 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_entry_info info = info_on(
			machine_called(cases[i].model, cases[i].machine_flags), cases[i].name);

		if (info.code != cases[i].code || info.mask != cases[i].mask ||
		    info.counters != cases[i].counters || info.precise != cases[i].precise)
			FAIL_TEST("%s has code %#llx, mask %#llx, counters %#llx and precision %u",
				  cases[i].name, (unsigned long long)info.code,
				  (unsigned long long)info.mask, (unsigned long long)info.counters,
				  (unsigned)info.precise);
		assert_int_equal(!(info.flags & P4PMU_ENTRY_NATIVE), !cases[i].counters);
	}
}

TEST(aliases_hold_both_ways)
{
	static const char *const cases[][3] = {
		{ "netburst", "uop_type:TAGLOADS", "uops_type:TAGLOADS" },
		{ "netburst", "PAPI_L1_LDM", "1stl_cache_load_miss_retired" },
		{ "skx", "INST_RETIRED.ANY", "INST_RETIRED.ANY_P" },
		{ "skx", "INST_RETIRED.ANY_P", "INSTRUCTIONS_RETIRED" },
		{ "spr", "TOPDOWN.SLOTS", "slots" },
		{ "zen4", "ex_ret_instr", "RETIRED_INSTRUCTIONS" },
		{ "power8", "PM_LSU_L1_PREF", "PM_L1_PREF" },
		{ "generic", "cycles", "cpu-cycles" },
		{ "generic", "branches", "branch-instructions" },
		{ "generic", "stalled-cycles-frontend", "idle-cycles-frontend" },
		{ "generic", "stalled-cycles-backend", "idle-cycles-backend" },
		{ "knl", "page-faults", "faults" },
		{ "zen4", "context-switches", "cs" },
		{ "power8", "cpu-migrations", "migrations" },
	};

	for (size_t i = 0; i < 2 * LENGTH(cases); i++) {
		const char *name = cases[i / 2][1 + i % 2], *other = cases[i / 2][2 - i % 2];
		struct p4pmu_entry_info info = info_of(cases[i / 2][0], name);

		if (!has_alias(&info, other) || has_alias(&info, name))
			FAIL_TEST("%s has the aliases '%s'", name, info.aliases);
	}
}

TEST(a_name_without_a_mask_has_a_default_or_needs_one)
{
	static const char *const cases[][3] = {
		{ "netburst", "x87_FP_uop", "ALL" },
		{ "skx", "INST_RETIRED", "ANY_P" },
		{ "skx", "skx::inst_retired:PREC_DIST", "ANY_P" },
		{ "knl", "OFFCORE_RESPONSE", "ANY_REQUEST.ANY_RESPONSE" },
		{ "zen4", "ex_ret_instr", "" },
		{ "skx", "MEM_LOAD_RETIRED.L1_MISS", "" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_entry_info info = info_of(cases[i][0], cases[i][1]);

		assert_string_equal(info.default_masks, cases[i][2]);
		assert_false(info.flags & P4PMU_ENTRY_NEEDS_MASK);
	}
	struct p4pmu_entry_info info = info_of("skx", "MEM_LOAD_RETIRED");

	assert_int_equal(info.flags,
			 P4PMU_ENTRY_NATIVE | P4PMU_ENTRY_NEEDS_MASK | P4PMU_ENTRY_EXACT);
	assert_int_equal(info.code, 0xd1);
	assert_int_equal(info.mask, 0);
	assert_int_equal(info.counters, 0xf);
	/* Each mask of this one has a cmask, and the first of the next is a fixed counter's. */
	assert_int_equal(info_of("skx", "CYCLE_ACTIVITY").code, 0xa3);
	assert_int_equal(info_of("icl", "CPU_CLK_UNHALTED").code, 0x3c);
}

TEST(deprecated_names_are_marked)
{
	assert_true(info_of("spr", "ARITH.DIVIDER_ACTIVE").flags & P4PMU_ENTRY_DEPRECATED);
	assert_false(info_of("spr", "ARITH.DIV_ACTIVE").flags & P4PMU_ENTRY_DEPRECATED);
}

TEST(an_event_has_only_the_modifiers_that_its_counter_has)
{
	static const struct {
		const char *model, *name;
		uint32_t flags;
		const char *modifiers;
	} cases[] = {
		{ "netburst", "instr_retired", 0, "u k e cmpl thr=15 force_ovf cmp t0 cascade " },
		{ "netburst", "x87_FP_uop", HT,
		  "u k e cmpl thr=15 force_ovf cmp active=3 tag=15 t0 t1 cascade " },
		{ "snb", "UOPS_ISSUED.ANY", 0, "u k edge inv cmask=255 any " },
		{ "spr", "instructions", 0, "u k edge inv cmask=255 in_tx in_tx_cp " },
		{ "spr", "TOPDOWN.SLOTS", 0, "u k " },
		{ "snb", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4", 0,
		  "u k edge inv cmask=255 any ldlat=65535 " },
		{ "srf", "BR_INST_RETIRED.ALL_BRANCHES", 0, "u k edge inv cmask=255 log " },
		{ "zen4", "ex_ret_instr", 0, "u k edge inv cmask=255 " },
		{ "power8", "PM_RUN_CYC", 0, "u k h ebb bhrb ifm=3 " },
		{ "spr", "page-faults", 0, "u k " },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_entry_info info =
			info_on(machine_called(cases[i].model, cases[i].flags), cases[i].name);
		char text[256] = "";

		for (const struct p4pmu_modifier *one = info.modifiers;
		     one < info.modifiers + info.modifier_count; one++) {
			append(text, "%s", one->name);
			if (one->most > 1)
				append(text, "=%u", (unsigned)one->most);
			append(text, " ");
		}
		assert_string_equal(text, cases[i].modifiers);
	}
}

/* A value may still clash with the event's own, but the parser must know the modifier's names. */
static void check_modifier(struct p4pmu_machine machine, const char *name, const char *key,
			   uint64_t most)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_event event;
	char text[P4PMU_MAX_EVENT_TEXT] = "";

	append(text, "%s:%s=%llu", name, key, (unsigned long long)most);
	if (p4pmu_event_parse(&machine, text, &event, &why) &&
	    (why.code != P4PMU_E_INVALID || strstr(why.message, "bad value")))
		FAIL_TEST("%s on %s: %s", text, p4pmu_pmu_name(machine.pmu), why.message);
}

static void check_entry(struct p4pmu_machine machine, const char *name)
{
	struct p4pmu_entry_info info = info_on(machine, name);
	struct p4pmu_config ours = { 0 }, other = { 0 };
	struct p4pmu_event event;

	assert_in_range(info.modifier_count, 2, LENGTH(info.modifiers) - 1);
	if (p4pmu_event_parse(&machine, name, &event, NULL)) {
		assert_true(info.flags & P4PMU_ENTRY_NEEDS_MASK);
		return;
	}
	p4pmu_event_encode(&event, &ours, NULL);
	for (char *rest = info.aliases; rest && *rest;) {
		event = event_from(machine, strsep(&rest, " "));
		p4pmu_event_encode(&event, &other, NULL);
		assert_memory_equal(&ours, &other, sizeof ours);
	}
	for (size_t i = 0; i < info.modifier_count; i++) {
		check_modifier(machine, name, info.modifiers[i].name, info.modifiers[i].most);
		if (*info.modifiers[i].alias)
			check_modifier(machine, name, info.modifiers[i].alias,
				       info.modifiers[i].most);
	}
	const struct attempt *tried =
		try_plan(machine, name, OPTIONS(plan, .flags = P4PMU_PLAN_NO_ALIAS));

	if (info.flags & P4PMU_ENTRY_NATIVE && !tried->status &&
	    !(info.counters & ONE(slot_at(tried->plan, 0).counter)))
		FAIL_TEST("%s on %s is planned on another counter", name,
			  p4pmu_pmu_name(machine.pmu));
}

/* Related models share their rows, so a sample of each reaches most of them. */
TEST(the_parser_and_the_planner_bear_out_a_sample_of_each_model)
{
	struct p4pmu_entry entry = { .size = sizeof entry };
	const struct p4pmu_pmu *pmu;
	unsigned checked = 0;

	for (size_t model = 0; (pmu = p4pmu_pmu_at(model)); model++) {
		size_t step = model ? 29 : 1;

		for (size_t i = model % step; p4pmu_pmu_entry(pmu, i, &entry) == 1;
		     i += step, checked++)
			check_entry(MACHINE(pmu), entry.name);
	}
	assert_true(checked > 1000);
}

TEST(text_as_people_type_it_gets_the_same_answer)
{
	static const char *const cases[][3] = {
		{ "skx", "INST_RETIRED", "  inst_retired " },
		{ "skx", "MEM_LOAD_RETIRED", " skx::Mem_Load_Retired\t" },
		{ "netburst", "uop_type:TAGLOADS", "UOP_TYPE : tagloads" },
		{ "skx", "INST_RETIRED.ANY_P", "skx::inst_retired:any_p" },
		{ "zen4", "ex_ret_instr",
		  "\xef\xbb\xbf"
		  "EX_RET_INSTR" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_entry_info clean = info_of(cases[i][0], cases[i][1]);
		struct p4pmu_entry_info typed = info_on(
			machine_called(cases[i][0], P4PMU_MACHINE_USER_BY_DEFAULT), cases[i][2]);

		assert_string_equal(clean.aliases, typed.aliases);
		assert_memory_equal(&clean, &typed, sizeof clean);
	}
}

TEST(each_machine_has_its_manual_s_counters)
{
	static const struct {
		const char *model;
		uint32_t flags, general, fixed, width;
	} cases[] = {
		{ "netburst", HT, 18, 0, 40 }, { "knl", 0, 2, 3, 40 },
		{ "skx", 0, 8, 3, 48 },	       { "skx", HT, 4, 3, 48 },
		{ "spr", HT, 8, 4, 48 },       { "adl_grt", 0, 6, 3, 48 },
		{ "zen4", HT, 6, 0, 48 },      { "neoverse_n1", 0, 6, 1, 32 },
		{ "power8", 0, 4, 2, 32 },     { "generic", 0, 0, 0, 0 },
	};
	struct p4pmu_machine_info info = { .size = sizeof info };
	struct p4pmu_machine machine;

	for (size_t i = 0; i < LENGTH(cases); i++) {
		machine = machine_called(cases[i].model, cases[i].flags);
		assert_int_equal(p4pmu_machine_describe(&machine, &info), 0);
		assert_int_equal(info.general_counters, cases[i].general);
		assert_int_equal(info.fixed_counters, cases[i].fixed);
		assert_int_equal(info.width, cases[i].width);
	}
	assert_string_equal(info.aliases, "");

	/* A virtual machine with fewer. */
	machine = machine_called("spr", 0);
	machine.counters = 0x7 | FIXED(0);
	assert_int_equal(p4pmu_machine_describe(&machine, &info), 0);
	assert_int_equal(info.general_counters, 3);
	assert_int_equal(info.fixed_counters, 1);
	assert_int_equal(info.counters, machine.counters);
	assert_contains(info.aliases, "sapphirerapids");
	assert_int_equal(info_on(machine, "UOPS_ISSUED.ANY").counters, 0x7);
}

TEST(bad_arguments_and_names_get_a_reason)
{
	struct p4pmu_machine machine = machine_called("skx", 0);
	struct p4pmu_entry_info info = { .size = sizeof info }, unsized = { 0 };
	struct p4pmu_machine_info totals = { 0 };
	struct p4pmu_error why = NEW_ERROR;

	assert_int_equal(p4pmu_entry_describe(&machine, "INST_RETIRD", &info, &why), P4PMU_E_NAME);
	assert_contains(why.message, "no event 'INST_RETIRD'");
	assert_int_equal(p4pmu_entry_describe(&machine, "MEM_LOAD_RETIRED.L9_MISS", &info, &why),
			 P4PMU_E_NAME);
	assert_int_equal(p4pmu_entry_describe(&machine, "", &info, &why), P4PMU_E_SYNTAX);
	assert_int_equal(p4pmu_entry_describe(&machine, NULL, &info, &why), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_entry_describe(NULL, "cycles", &info, &why), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_entry_describe(&machine, "cycles", NULL, &why), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_entry_describe(&machine, "cycles", &unsized, &why),
			 P4PMU_E_ARGUMENT);
	assert_contains(why.message, "size");
	assert_int_equal(p4pmu_machine_describe(&machine, &totals), P4PMU_E_ARGUMENT);
	totals.size = sizeof totals;
	assert_int_equal(p4pmu_machine_describe(NULL, &totals), P4PMU_E_ARGUMENT);
}

TEST(a_shorter_struct_gets_only_its_start)
{
	struct p4pmu_machine machine = machine_called("skx", 0);
	struct p4pmu_entry_info info = { .size = offsetof(struct p4pmu_entry_info, mask),
					 .mask = 77 };

	assert_int_equal(p4pmu_entry_describe(&machine, "UOPS_ISSUED.ANY", &info, NULL), 0);
	assert_int_equal(info.code, 0x0e);
	assert_int_equal(info.mask, 77);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(netburst_s_events_have_the_sdm_s_selects_and_counters),
		cmocka_unit_test(netburst_s_masks_have_the_sdm_s_bits_and_linux_s_names),
		cmocka_unit_test(intel_s_events_have_its_codes_and_marks),
		cmocka_unit_test(each_family_gives_its_manual_s_numbers),
		cmocka_unit_test(aliases_hold_both_ways),
		cmocka_unit_test(a_name_without_a_mask_has_a_default_or_needs_one),
		cmocka_unit_test(deprecated_names_are_marked),
		cmocka_unit_test(an_event_has_only_the_modifiers_that_its_counter_has),
		cmocka_unit_test(the_parser_and_the_planner_bear_out_a_sample_of_each_model),
		cmocka_unit_test(text_as_people_type_it_gets_the_same_answer),
		cmocka_unit_test(each_machine_has_its_manual_s_counters),
		cmocka_unit_test(bad_arguments_and_names_get_a_reason),
		cmocka_unit_test(a_shorter_struct_gets_only_its_start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
