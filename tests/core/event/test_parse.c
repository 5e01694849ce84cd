/* The spellings that every machine shares, typos, lists and limits. */
#include <linux/perf_event.h>

#include "support/fixtures.h"

#define ANY MACHINE(p4pmu_generic())
#define P4 pentium4(2, 0)

TEST(perf_s_names_have_linux_s_numbers)
{
	static const struct {
		const char *name;
		uint32_t type;
		uint64_t config;
	} names[] = {
#define HARDWARE(name, id) { name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id }
#define SOFTWARE(name, id)                                                                         \
	{                                                                                          \
		name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id                                       \
	}
#define CACHE(name, cache, operation, result)                                                      \
	{                                                                                          \
		name, PERF_TYPE_HW_CACHE,                                                          \
			PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |    \
				PERF_COUNT_HW_CACHE_RESULT_##result << 16                          \
	}
		HARDWARE("cpu-cycles", CPU_CYCLES),
		HARDWARE("instructions", INSTRUCTIONS),
		HARDWARE("cache-references", CACHE_REFERENCES),
		HARDWARE("cache-misses", CACHE_MISSES),
		HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
		HARDWARE("branch-misses", BRANCH_MISSES),
		HARDWARE("bus-cycles", BUS_CYCLES),
		HARDWARE("idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
		HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
		HARDWARE("ref-cycles", REF_CPU_CYCLES),
		SOFTWARE("cpu-clock", CPU_CLOCK),
		SOFTWARE("task-clock", TASK_CLOCK),
		SOFTWARE("faults", PAGE_FAULTS),
		SOFTWARE("cs", CONTEXT_SWITCHES),
		SOFTWARE("migrations", CPU_MIGRATIONS),
		SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
		SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
		SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
		SOFTWARE("emulation-faults", EMULATION_FAULTS),
		SOFTWARE("dummy", DUMMY),
		SOFTWARE("bpf-output", BPF_OUTPUT),
		SOFTWARE("cgroup-switches", CGROUP_SWITCHES),
		CACHE("L1-dcache-loads", L1D, READ, ACCESS),
		CACHE("l1d-write-miss", L1D, WRITE, MISS),
		CACHE("L1-icache-misses", L1I, READ, MISS),
		CACHE("LLC-prefetches", LL, PREFETCH, ACCESS),
		CACHE("Data-TLB-stores", DTLB, WRITE, ACCESS),
		CACHE("iTLB-load-misses", ITLB, READ, MISS),
		CACHE("branch-loads", BPU, READ, ACCESS),
		CACHE("node-prefetch-misses", NODE, PREFETCH, MISS),
	};

	for (size_t i = 0; i < LENGTH(names); i++) {
		struct p4pmu_event event = event_from(ANY, names[i].name);

		assert_int_equal(config_of(event).type, names[i].type);
		assert_int_equal(config_of(event).config, names[i].config);
	}
	assert_string_equal(canonical(event_from(ANY, "l1d-write-miss")).text,
			    "L1-dcache-store-misses");
	refusal(ANY, "LLC", P4PMU_E_NAME);
	refusal(ANY, "LLC-loads-", P4PMU_E_NAME);
}

TEST(every_listed_generic_name_decodes_from_its_config)
{
	struct p4pmu_entry entry = { .size = sizeof entry };
	struct p4pmu_machine machine = ANY;
	struct p4pmu_event event;
	size_t count = 0;

	for (; p4pmu_pmu_entry(machine.pmu, count, &entry) > 0; count++) {
		struct p4pmu_config config = config_of(event_from(machine, entry.name));

		assert_int_equal(p4pmu_event_decode(&machine, &config, &event, NULL), 0);
		assert_string_equal(canonical(event).text, entry.name);
	}
	assert_int_equal(count, 10 + 12 + 7 * 3 * 2);
}

TEST(an_attr_gets_the_config_and_nothing_else)
{
	struct p4pmu_event event = event_from(
		ANY, "cpu/config=0x1b7, config1 = 0x10001,config2=7,period=9,name=x/upp");
	struct perf_event_attr attr, expected;

	memset(&attr, 0xff, sizeof attr);
	memset(&expected, 0, sizeof expected);
	expected.type = PERF_TYPE_RAW;
	expected.size = sizeof expected;
	expected.config = 0x1b7;
	expected.config1 = 0x10001;
	expected.config2 = 7;
	expected.sample_period = 9;
	expected.exclude_kernel = expected.exclude_hv = 1;
	expected.precise_ip = 2;
	assert_int_equal(p4pmu_event_to_attr(&event, &attr, sizeof attr, NULL), 0);
	assert_memory_equal(&attr, &expected, sizeof attr);
	assert_int_equal(p4pmu_event_to_attr(&event, &attr, PERF_ATTR_SIZE_VER1, NULL),
			 P4PMU_E_SPACE);
	assert_string_equal(canonical(event).text,
			    "cpu/config=0x1b7,config1=0x10001,config2=0x7/:period=9:upp");
}

TEST(text_as_people_type_it_gives_the_same_event)
{
	static const char *const spellings[][2] = {
		{ "\xef\xbb\xbf  CPU-Cycles : U \r\n", "cycles:u" },
		{ "perf::cs:k:u", "context-switches:uk" },
		{ "cycles:u=0", "cycles:k" },
		{ "cycles:u=0:k=0:h=0", "cycles:u=0:k=0" },
		{ "cycles:p:k", "cycles:kp" },
		{ "R0x1A8", "r1a8" },
		{ "cpu/r1a8,period=9/", "r1a8:period=9" },
		{ "0X1a8 :k", "r1a8:k" },
		{ "cs:period=5:period=5", "context-switches:period=5" },
	};

	for (size_t i = 0; i < LENGTH(spellings); i++) {
		assert_string_equal(canonical(event_from(ANY, spellings[i][0])).text,
				    spellings[i][1]);
		assert_string_equal(canonical(event_from(ANY, spellings[i][1])).text,
				    spellings[i][1]);
	}
}

TEST(a_typo_gets_its_place_the_nearest_name_and_the_choices)
{
	static const struct {
		const char *text, *blamed, *nearest, *choice;
	} typos[] = {
		{ " instr_retird:NBOGUSNTAG", "instr_retird", "instr_retired", "its catalogue" },
		{ "instr_retired:u:nbogsntag", "nbogsntag", "NBOGUSNTAG", "BOGUSTAG" },
		{ "cylces", "cylces", "cycles", "its catalogue" },
		{ "cpu/cccr=1,esrc=2/", "esrc", "escr", "config1" },
		{ "task-clock:x", "x", "", "period=" },
		{ "zzzzzzzz", "zzzzzzzz", "", "its catalogue" },
		{ "knl::cycles", "knl", "", "choose that PMU" },
	};

	for (size_t i = 0; i < LENGTH(typos); i++) {
		struct p4pmu_error why = refusal(P4, typos[i].text, P4PMU_E_NAME);

		assert_int_equal(why.offset,
				 strstr(typos[i].text, typos[i].blamed) - typos[i].text);
		assert_int_equal(why.length, strlen(typos[i].blamed));
		assert_string_equal(why.suggestion, typos[i].nearest);
		assert_contains(why.message, typos[i].choice);
	}
}

TEST(malformed_and_contradictory_text_is_refused)
{
	static const struct {
		const char *text;
		int code;
	} refused[] = {
		{ "", P4PMU_E_SYNTAX },
		{ ":u", P4PMU_E_SYNTAX },
		{ "cycles:", P4PMU_E_SYNTAX },
		{ "cycles::u", P4PMU_E_SYNTAX },
		{ "cpu/config=1", P4PMU_E_SYNTAX },
		{ "r14c00020000000000", P4PMU_E_SYNTAX },
		{ "cpu/r14c00020000000000/", P4PMU_E_SYNTAX },
		{ "38", P4PMU_E_AMBIGUOUS },
		{ "4c00020000000000", P4PMU_E_AMBIGUOUS },
		{ "cycles:u:u=0", P4PMU_E_INVALID },
		{ "cycles:k=2", P4PMU_E_INVALID },
		{ "cycles:pppp", P4PMU_E_INVALID },
		{ "tc_misc:thr=1:thr=2", P4PMU_E_INVALID },
		{ "cycles:period=18446744073709551616", P4PMU_E_INVALID },
		{ "cycles:counter=x", P4PMU_E_INVALID },
		{ "cycles:t0=7", P4PMU_E_INVALID },
		{ "cpu/cccr=0x100000000/", P4PMU_E_INVALID },
		{ "cpu/cccr=1,cccr=2/", P4PMU_E_INVALID },
		{ "cs:counter=0", P4PMU_E_INVALID },
		{ "cs:t0", P4PMU_E_UNSUPPORTED },
	};

	for (size_t i = 0; i < LENGTH(refused); i++)
		assert_contains(refusal(P4, refused[i].text, refused[i].code).message, "; ");
	assert_contains(refusal(P4, "a\x1b[2J\nb", P4PMU_E_NAME).message, "'a?[2J?b'");
}

static struct string list_of(const char *text)
{
	struct p4pmu_machine machine = P4;
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_event_info info = { .size = sizeof info };
	struct p4pmu_event events[8];
	struct string joined = { "" };
	int count = p4pmu_event_parse_list(&machine, text, events, LENGTH(events), &why);

	assert_int_equal(p4pmu_event_parse_list(&machine, text, NULL, 0, NULL), count);
	if (count < 0)
		append(joined.text, "%d at %u", count, (unsigned)why.offset);
	for (int i = 0; i < count; i++) {
		p4pmu_event_describe(&events[i], &info);
		append(joined.text, "%s%s",
		       !i				  ? ""
		       : info.flags & P4PMU_EVENT_GROUPED ? "+"
							  : " ",
		       canonical(events[i]).text);
	}
	return joined;
}

TEST(lists_and_groups_read_as_in_perf)
{
	static const char *const lists[][2] = {
		{ "cycles , instructions:k", "cycles instructions:k" },
		{ " { cycles, cs } :u, {faults},branches",
		  "cycles:u+context-switches:u page-faults branches" },
		{ "{cpu/escr=0x30000200,cccr=0/k,cs}",
		  "global_power_events:RUNNING:k+context-switches" },
		{ "0x3d000/0x2600020c@0,0x3d000/0x2600020c@2",
		  "global_power_events:RUNNING:counter=0 global_power_events:RUNNING:counter=2" },
		{ "cycles,,cs", "-2 at 7" },
		{ "cycles,", "-2 at 7" },
		{ "cs,{cycles", "-2 at 3" },
		{ "{cs,{cs}}", "-2 at 0" },
		{ "{cs}x", "-2 at 4" },
		{ "{}", "-2 at 1" },
		{ "cs,{cs,cycels}", "-3 at 7" },
		{ "{cs,cs}:z", "-3 at 8" },
	};

	for (size_t i = 0; i < LENGTH(lists); i++)
		assert_string_equal(list_of(lists[i][0]).text, lists[i][1]);
}

static struct perf_event_attr attr_of(struct p4pmu_machine machine, const char *text, size_t index)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_event events[2];
	struct perf_event_attr attr, again;

	assert_ok(p4pmu_event_parse_list(&machine, text, events, LENGTH(events), &why), why);
	assert_int_equal(p4pmu_event_to_attr(&events[index], &attr, sizeof attr, NULL), 0);
	events[0] = event_from(machine, canonical(events[index]).text);
	assert_int_equal(p4pmu_event_to_attr(&events[0], &again, sizeof again, NULL), 0);
	assert_memory_equal(&attr, &again, sizeof attr);
	return attr;
}

#define SRF MACHINE(p4pmu_pmu_find("srf", NULL))

TEST(perf_s_letters_mean_what_they_do_in_perf)
{
	enum { INV = 1 << 23 };

	assert_true(attr_of(SRF, "instructions:I", 0).exclude_idle);
	assert_int_equal(attr_of(SRF, "instructions:I", 0).type, PERF_TYPE_HARDWARE);
	assert_int_equal(attr_of(SRF, "r00c4:I", 0).config, 0xc4);
	assert_true(attr_of(SRF, "cpu/event=0xc4/uI", 0).exclude_idle);
	assert_int_equal(attr_of(SRF, "r00c4:i", 0).config, 0xc4 | INV);
	assert_int_equal(attr_of(SRF, "BR_INST_RETIRED:ALL_BRANCHES:I", 0).config, 0xc4 | INV);
	assert_int_equal(attr_of(SRF, "instructions:P", 0).precise_ip, 3);
	assert_int_equal(attr_of(MACHINE(p4pmu_pmu_find("knl", NULL)), "branches:P", 0).precise_ip,
			 2);
	assert_int_equal(attr_of(P4, "cycles:P", 0).precise_ip, 0);
	assert_true(attr_of(SRF, "instructions:exclusive", 0).exclusive);
	assert_true(attr_of(SRF, "instructions:ue", 0).exclusive);
	assert_true(attr_of(SRF, "cs:e", 0).exclusive);
	assert_true(attr_of(SRF, "{cycles,branches}:exclusive", 0).exclusive);
	assert_false(attr_of(SRF, "{cycles,branches}:exclusive", 1).exclusive);
}

TEST(a_letter_with_two_meanings_gets_a_warning)
{
	static const char *const cases[][2] = {
		{ "instructions:e", "exclusive to perf" },
		{ "r00c4:e", "exclusive to perf" },
		{ "BR_INST_RETIRED.ALL_BRANCHES:I", "not idle to perf" },
		{ "r00c4:edge", NULL },
		{ "r00c4:e=1", NULL },
		{ "BR_INST_RETIRED:ALL_BRANCHES:e", NULL },
	};
	struct p4pmu_machine machine = SRF;
	char warnings[512];

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_event event = event_from(machine, cases[i][0]);

		p4pmu_event_warnings(&machine, &event, warnings, sizeof warnings);
		if (cases[i][1])
			assert_contains(warnings, cases[i][1]);
		else
			assert_null(strstr(warnings, "perf"));
	}
	assert_int_equal(attr_of(machine, "r00c4:e", 0).config, 0x400c4);
	assert_false(attr_of(machine, "r00c4:e", 0).exclusive);
}

/* The expected values are those of perf stat -vv. */
TEST(levels_and_precisions_combine_as_in_perf)
{
	static const struct {
		const char *text;
		unsigned index, user, kernel, hv, precise; /* the levels that are excluded */
	} cases[] = {
		{ "{cycles:u,instructions:kp}:p", 0, 0, 1, 1, 1 },
		{ "{cycles:u,instructions:kp}:p", 1, 1, 0, 1, 2 },
		{ "{faults:k,branches}:u", 0, 0, 0, 1, 0 },
		{ "{faults:k,branches}:u", 1, 0, 1, 1, 0 },
		{ "cycles:uk", 0, 0, 0, 1, 0 },
		{ "cycles:uh", 0, 0, 1, 0, 0 },
		{ "cycles:h", 0, 1, 1, 0, 0 },
		{ "cycles:ukh", 0, 0, 0, 0, 0 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct perf_event_attr attr = attr_of(ANY, cases[i].text, cases[i].index);

		assert_int_equal(attr.exclude_user, cases[i].user);
		assert_int_equal(attr.exclude_kernel, cases[i].kernel);
		assert_int_equal(attr.exclude_hv, cases[i].hv);
		assert_int_equal(attr.precise_ip, cases[i].precise);
	}
	assert_true(attr_of(SRF, "{faults:k,branches}:u", 0).exclude_hv);
	assert_contains(list_of("{cs:pp}:pp").text, " at 8");
}

TEST(two_values_for_one_setting_are_refused_however_they_are_written)
{
	static const char *const texts[] = {
		"{cycles:period=5}:period=7",
		"{cycles:counter=0}:counter=2",
		"{cycles:thr=1}:thr=2",
		"{cycles:thr=1}:threshold=2",
		"{cycles:edge}:e=0",
		"{cycles:t0}:t0=0",
		"cycles:active=any:active_thread=none",
		"cpu/escr=0x30000200,period=5/:period=7",
		"0x3d000/0x2600020c@0:counter=2",
	};
	struct p4pmu_machine machine = pentium4(2, P4PMU_MACHINE_HT);
	struct p4pmu_error why = NEW_ERROR;

	for (size_t i = 0; i < LENGTH(texts); i++) {
		assert_int_equal(p4pmu_event_parse_list(&machine, texts[i], NULL, 0, &why),
				 P4PMU_E_INVALID);
		assert_contains(why.message, "contradicts");
	}
	assert_string_equal(list_of("{cycles:period=5}:period=5").text, "cycles:period=5");
}

TEST(a_name_that_only_looks_alike_is_not_suggested)
{
	static const char *const cases[][3] = {
		{ "generic", "L2-dcache-loads", "" },
		{ "generic", "sTLB-loads", "" },
		{ "generic", "cache-hits", "" },
		{ "generic", "L1-dcache-load-hits", "" },
		{ "srf", "MEM_LOAD_UOPS_RETIRED.L4_HIT", "" },
		{ "srf", "MEM_LOAD_UOPS_RETIRED.L3_MISS", "" },
		{ "srf", "MEM_LOAD_UOPS_RETIRED.L2_HITM", "" },
		{ "srf", "MEM_STORE_UOPS_RETIRED.L1_HIT", "" },
		{ "netburst", "packed_HP_uop", "" },
		{ "power8", "PM_LD_MISS_L2", "" },
		{ "power8", "PM_LD_MSIS_L1", "PM_LD_MISS_L1" },
		{ "srf", "MEM_LOAD_UOPS_RETIERD.L1_HIT", "MEM_LOAD_UOPS_RETIRED.L1_HIT" },
		{ "generic", "pagefaults", "page-faults" },
		{ "generic", "brnch_mises", "branch-misses" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++)
		assert_string_equal(refusal(MACHINE(p4pmu_pmu_find(cases[i][0], NULL)), cases[i][1],
					    P4PMU_E_NAME)
					    .suggestion,
				    cases[i][2]);
}

TEST(a_list_that_has_no_room_is_refused)
{
	struct p4pmu_machine machine = P4;
	struct p4pmu_event events[2];

	assert_int_equal(p4pmu_event_parse_list(&machine, "cs,cs,cs", events, 2, NULL),
			 P4PMU_E_SPACE);
}

TEST(limits_hold_to_the_byte_and_the_event)
{
	static char text[(1 << 20) + 2];
	struct p4pmu_machine machine = P4;
	uint64_t filter;

	memset(text, ' ', sizeof text - 1);
	assert_int_equal(p4pmu_event_parse_list(&machine, text, NULL, 0, NULL), P4PMU_E_LIMIT);
	assert_int_equal(p4pmu_branch_filter_parse(text, &filter, NULL), P4PMU_E_LIMIT);
	snprintf(text, sizeof text, "%*s", P4PMU_MAX_EVENT_TEXT, "cs");
	event_from(machine, text);
	append(text, " ");
	refusal(machine, text, P4PMU_E_LIMIT);
	for (size_t i = 0; i <= P4PMU_MAX_EVENTS; i++)
		memcpy(text + 3 * i, "cs,", sizeof "cs,");
	assert_int_equal(p4pmu_event_parse_list(&machine, text, NULL, 0, NULL), P4PMU_E_LIMIT);
	text[3 * P4PMU_MAX_EVENTS - 1] = '\0';
	assert_int_equal(p4pmu_event_parse_list(&machine, text, NULL, 0, NULL), P4PMU_MAX_EVENTS);
}

TEST(a_config_is_read_without_being_judged)
{
	struct p4pmu_machine machine = P4;
	struct p4pmu_config config;

	assert_int_equal(p4pmu_config_parse(&machine, "rffffffffffffffff:kp", &config, NULL), 0);
	assert_int_equal(config.config, UINT64_MAX);
	assert_int_equal(config.flags, P4PMU_EXCLUDE_USER | P4PMU_EXCLUDE_HV);
	assert_int_equal(config.precise, 1);
	assert_int_equal(p4pmu_config_parse(&machine, "cycles", &config, NULL), P4PMU_E_SYNTAX);
	assert_int_equal(p4pmu_config_parse(&machine, "r1:z", &config, NULL), P4PMU_E_NAME);
}

TEST(branch_filters_have_linux_s_bits)
{
	static const struct {
		const char *text;
		uint64_t bits;
	} filters[] = {
#define FILTER(text, name) { "any," text, PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_##name }
		FILTER("U", USER),
		FILTER(" k ", KERNEL),
		FILTER("hv", HV),
		FILTER("any_call", ANY_CALL),
		FILTER("any_ret", ANY_RETURN),
		FILTER("ind_call", IND_CALL),
		FILTER("cond", COND),
		FILTER("stack", CALL_STACK),
		FILTER("ind_jmp", IND_JUMP),
		FILTER("call", CALL),
		FILTER("save_type", TYPE_SAVE),
		FILTER("hw_index", HW_INDEX),
		{ "u,counter", 0x80009 },
		{ "cond", 0x400 },
	};
	struct p4pmu_error why = NEW_ERROR;
	uint64_t bits;

	for (size_t i = 0; i < LENGTH(filters); i++) {
		assert_int_equal(p4pmu_branch_filter_parse(filters[i].text, &bits, NULL), 0);
		assert_int_equal(bits, filters[i].bits);
	}
	assert_int_equal(p4pmu_branch_filter_parse("any,counters", &bits, &why), P4PMU_E_NAME);
	assert_string_equal(why.suggestion, "counter");
	assert_int_equal(why.offset, 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(perf_s_names_have_linux_s_numbers),
		cmocka_unit_test(every_listed_generic_name_decodes_from_its_config),
		cmocka_unit_test(an_attr_gets_the_config_and_nothing_else),
		cmocka_unit_test(text_as_people_type_it_gives_the_same_event),
		cmocka_unit_test(a_typo_gets_its_place_the_nearest_name_and_the_choices),
		cmocka_unit_test(malformed_and_contradictory_text_is_refused),
		cmocka_unit_test(lists_and_groups_read_as_in_perf),
		cmocka_unit_test(perf_s_letters_mean_what_they_do_in_perf),
		cmocka_unit_test(a_letter_with_two_meanings_gets_a_warning),
		cmocka_unit_test(levels_and_precisions_combine_as_in_perf),
		cmocka_unit_test(two_values_for_one_setting_are_refused_however_they_are_written),
		cmocka_unit_test(a_name_that_only_looks_alike_is_not_suggested),
		cmocka_unit_test(a_list_that_has_no_room_is_refused),
		cmocka_unit_test(limits_hold_to_the_byte_and_the_event),
		cmocka_unit_test(a_config_is_read_without_being_judged),
		cmocka_unit_test(branch_filters_have_linux_s_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
