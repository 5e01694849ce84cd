/* perf's terms behind an event, its breakpoints and its numeric events. The expected fields are
 * those of perf's manual, by the names in Linux's headers. */
#include <linux/hw_breakpoint.h>

#include "support/attrs.h"

#define SKX MACHINE(p4pmu_pmu_find("skx", NULL))
#define NO_KERNEL .exclude_kernel = 1, .exclude_hv = 1
#define NO_USER .exclude_user = 1, .exclude_hv = 1

static void expect_label(struct p4pmu_machine machine, const char *text, const char *label)
{
	struct p4pmu_event event = event_from(machine, text);
	struct p4pmu_event_info info = { .size = sizeof info };

	assert_int_equal(p4pmu_event_describe(&event, &info), 0);
	assert_string_equal(info.label, label);
}

TEST(terms_go_behind_any_event)
{
	expect("branches/period=77/k", .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
	       .sample_period = 77, NO_USER);
	expect(" Branches / Freq = 9 , NO-INHERIT / :u ",
	       .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS, .freq = 1, .sample_freq = 9, NO_KERNEL);
	expect("cs//D", .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
	       .pinned = 1);
	expect("dTLB-loads/call-graph=fp/", .type = PERF_TYPE_HW_CACHE,
	       .config = PERF_COUNT_HW_CACHE_DTLB, .sample_type = PERF_SAMPLE_CALLCHAIN);
	expect("0xc4/branch_type='any_ret,k',time/", .type = PERF_TYPE_RAW, .config = 0xc4,
	       .sample_type = PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_TIME,
	       .branch_sample_type = PERF_SAMPLE_BRANCH_ANY_RETURN | PERF_SAMPLE_BRANCH_KERNEL);
	expect("cpu/rc4,freq=5,config2/H", .type = PERF_TYPE_RAW, .config = 0xc4, .config2 = 1,
	       .freq = 1, .sample_freq = 5, .exclude_guest = 1);
	expect_on(SKX, "uops_issued.any/cmask=2,inv,period=3/I",
		  ATTR(.type = PERF_TYPE_RAW, .config = 0x280010e, .sample_period = 3,
		       .exclude_idle = 1));
	expect_on(SKX, "UOPS_ISSUED:ANY/edge,cmask=1/",
		  ATTR(.type = PERF_TYPE_RAW, .config = 0x104010e));
}

TEST(an_event_may_be_the_first_term_of_cpu)
{
	expect("cpu/bus-cycles,period=4/u", .config = PERF_COUNT_HW_BUS_CYCLES, .sample_period = 4,
	       NO_KERNEL);
	expect("cpu/iTLB-loads/", .type = PERF_TYPE_HW_CACHE, .config = PERF_COUNT_HW_CACHE_ITLB);
	expect_on(SKX, "cpu/uops_issued.any,cmask=1/",
		  ATTR(.type = PERF_TYPE_RAW, .config = 0x100010e));
	assert_contains(refusal(ANY, "cpu/faults/", P4PMU_E_NAME).message, "unknown term");
	assert_contains(refusal(ANY, "cpu/60x/", P4PMU_E_NAME).message, "unknown term");
}

TEST(config_words_go_behind_an_event_that_leaves_them_open)
{
	expect("branches/config1=6,config2/", .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
	       .config1 = 6, .config2 = 1);
	expect_on(SKX, "cycles/config2=3/u", ATTR(.config2 = 3, NO_KERNEL));
	expect_on(SKX, "r1b7/config1=0x10001/",
		  ATTR(.type = PERF_TYPE_RAW, .config = 0x1b7, .config1 = 0x10001));
	refusal(SKX, "uops_issued.any/config1=1/", P4PMU_E_UNSUPPORTED);
	refusal(pentium4(2, 0), "cycles/config1=1/", P4PMU_E_UNSUPPORTED);
	refusal(ANY, "mem:8/config2=1/", P4PMU_E_UNSUPPORTED);
	refusal(SKX, "cycles/counter=1,config1=1/", P4PMU_E_INVALID);
	refusal(ANY, "cycles/config1=x/", P4PMU_E_INVALID);
}

TEST(a_label_may_be_any_word_or_stand_in_quotes)
{
	expect_label(ANY, "faults/name=cycles/", "cycles");
	expect_label(ANY, "r5/name='a::b=c,d',period=2/u", "a::b=c,d");
	expect_label(ANY, "cpu/name='x::y,z',config=1/", "x::y,z");
	expect_label(ANY, "cpu/name=it's,config=1/", "it's");
	expect_label(ANY, "mem:8/2:w/name=store/", "store");
	expect_label(pentium4(2, 0), "instr_retired:NBOGUSNTAG/name=all/u", "all");
}

TEST(bad_terms_are_refused_where_they_stand)
{
	static const struct {
		const char *text;
		int code;
		uint32_t offset;
	} cases[] = {
		{ "cycles/period=1", P4PMU_E_SYNTAX, 0 },
		{ "cycels/period=1/", P4PMU_E_NAME, 0 },
		{ "/period=1/", P4PMU_E_SYNTAX, 0 },
		{ "cycles/time,perido=1/", P4PMU_E_NAME, 12 },
		{ "cycles/time,,time/", P4PMU_E_SYNTAX, 12 },
		{ "cycles/config1=1,config1=2/", P4PMU_E_INVALID, 17 },
		{ "cycles/period=1/period=2", P4PMU_E_INVALID, 16 },
		{ "cycles:freq=1/freq=2/", P4PMU_E_INVALID, 14 },
		{ "cycles/time/u/", P4PMU_E_NAME, 12 },
	};
	struct string text = { "" };

	for (size_t i = 0; i < LENGTH(cases); i++)
		assert_int_equal(refusal(ANY, cases[i].text, cases[i].code).offset,
				 cases[i].offset);
	append(text.text, "cs/name=%0112d/", 0);
	assert_int_equal(refusal(ANY, text.text, P4PMU_E_LIMIT).offset, 3);
	text.text[0] = '\0';
	append(text.text, "cs/name=%0100d/D", 0);
	assert_contains(refusal(ANY, text.text, P4PMU_E_LIMIT).message, "no room");
}

#define BREAKPOINT(address, length, access)                                                        \
	.type = PERF_TYPE_BREAKPOINT, .bp_addr = (address), .bp_len = (length),                    \
	.bp_type = HW_BREAKPOINT_##access

TEST(a_breakpoint_has_an_address_a_length_and_an_access)
{
	expect("mem:0x1000", BREAKPOINT(0x1000, 4, RW));
	expect("mem:4096/8:w:u", BREAKPOINT(0x1000, 8, W), NO_KERNEL);
	expect("mem:0xffffffff81000000:x:k", BREAKPOINT(0xffffffff81000000, sizeof(long), X),
	       NO_USER);
	expect("mem:16/1:kp", BREAKPOINT(16, 1, RW), NO_USER, .precise_ip = 1);
	expect("mem:16:r/period=3/u", BREAKPOINT(16, 4, R), .sample_period = 3, NO_KERNEL);
	expect(" MEM : 0X10 / 2 : WR / freq=3 / ", BREAKPOINT(16, 2, RW), .freq = 1,
	       .sample_freq = 3);
	expect_on(pentium4(2, 0), "mem:16/2", ATTR(BREAKPOINT(16, 2, RW)));
	assert_string_equal(canonical(event_from(ANY, "mem:16:u")).text, "mem:0x10/4:rw:u");
	refusal(ANY, "mem:counter", P4PMU_E_SYNTAX);
	refusal(ANY, "mem:16/0", P4PMU_E_SYNTAX);
	refusal(ANY, "mem:16:wx", P4PMU_E_INVALID);
	refusal(ANY, "mem:16:ww", P4PMU_E_NAME);
	refusal(ANY, "mem:16:W", P4PMU_E_AMBIGUOUS);
}

TEST(an_event_may_be_a_type_and_a_config)
{
	expect("1:2:u", .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS, NO_KERNEL);
	expect("4:0xc4/period=8/", .type = PERF_TYPE_RAW, .config = 0xc4, .sample_period = 8);
	expect("23:0x10/config1=2/k", .type = 23, .config = 16, .config1 = 2, NO_USER);
	expect_on(pentium4(2, 0), "2:321", ATTR(.type = PERF_TYPE_TRACEPOINT, .config = 321));
	assert_string_equal(canonical(event_from(SKX, "0:1")).text, "instructions");
	refusal(ANY, "0:99", P4PMU_E_UNSUPPORTED);
	refusal(ANY, "5:0", P4PMU_E_UNSUPPORTED);
	refusal(ANY, "60:u", P4PMU_E_AMBIGUOUS);
	refusal(ANY, "0x3c:1", P4PMU_E_NAME);
}

TEST(a_list_tells_terms_from_lengths_and_takes_names_of_groups)
{
	struct p4pmu_event events[7];
	struct string all = { "" };
	size_t count = events_from(ANY,
				   "mem:8/2,first{mem:8/1:w/name='a,b',period=2/,1:2//k}:G,"
				   " second_2 {0xc4/period=3,time/,cs},faults",
				   events, LENGTH(events));

	for (size_t i = 0; i < count; i++) {
		struct p4pmu_event_info info = { .size = sizeof info };

		p4pmu_event_describe(&events[i], &info);
		append(all.text, "%s%s", info.flags & P4PMU_EVENT_GROUPED ? "+" : " ",
		       canonical(events[i]).text);
	}
	assert_string_equal(all.text, " mem:0x8/2:rw mem:0x8/1:w:period=2:mg=1:mh=0"
				      "+page-faults:k:mg=1:mh=0 rc4:period=3:time=1"
				      "+context-switches page-faults");
}

TEST(names_that_are_left_out_on_purpose_say_what_to_do)
{
	static const char *const cases[][2] = {
		{ "UNC_M_CAS_COUNT.RD", "uncore_imc/event=N,umask=M/" },
		{ "unc_cha_tor_inserts.ia/period=1/", "uncore_cha/event=" },
		{ "skx_unc_upi0::UNC_UPI_CLOCKTICKS:e=0", "uncore_upi/event=" },
		{ "UNC_M2M_DIRECTORY_HIT", "uncore_UNIT/event=" },
		{ "umc_cas_cmd.rd", "amd_umc/event=" },
		{ "duration_time", "a tool's own figure" },
		{ "USER_TIME:u", "a tool's own figure" },
		{ "system_time", "a tool's own figure" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		assert_contains(refusal(SKX, cases[i][0], P4PMU_E_NAME).message, cases[i][1]);
		assert_contains(refusal(ANY, cases[i][0], P4PMU_E_NAME).message, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(terms_go_behind_any_event),
		cmocka_unit_test(an_event_may_be_the_first_term_of_cpu),
		cmocka_unit_test(config_words_go_behind_an_event_that_leaves_them_open),
		cmocka_unit_test(a_label_may_be_any_word_or_stand_in_quotes),
		cmocka_unit_test(bad_terms_are_refused_where_they_stand),
		cmocka_unit_test(a_breakpoint_has_an_address_a_length_and_an_access),
		cmocka_unit_test(an_event_may_be_a_type_and_a_config),
		cmocka_unit_test(a_list_tells_terms_from_lengths_and_takes_names_of_groups),
		cmocka_unit_test(names_that_are_left_out_on_purpose_say_what_to_do),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
