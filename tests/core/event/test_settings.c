/* The modifiers that say how Linux is to run an event, default levels, and updating an attr. The
 * expected fields are those of perf's and libpfm4's manuals, by the names in Linux's header. */
#include "support/attrs.h"

TEST(libpfm4_s_modifiers_are_read_as_it_writes_them)
{
	expect("perf::PERF_COUNT_HW_INSTRUCTIONS:u=1:k=0:h=0:period=0:freq=0:precise=0:excl=0:mg=0:"
	       "mh=1:pinned=0:hw_smpl=0",
	       .config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = 1, .exclude_hv = 1,
	       .exclude_guest = 1);
	expect("cycles:u=0:k=1:period=7:precise=2:excl=1:mg=1:mh=0:pinned=1", .exclude_user = 1,
	       .exclude_hv = 1, .sample_period = 7, .precise_ip = 2, .exclusive = 1,
	       .exclude_host = 1, .pinned = 1);
	expect("cycles:period=0:freq=99:mg=1:mh=1", .freq = 1, .sample_freq = 99);
	expect(" Cycles : MG = 1 : Pinned ", .exclude_host = 1, .pinned = 1);
	expect("cycles:period=5:freq=5", .sample_period = 5);
	assert_contains(warnings_of(ANY, event_from(ANY, "cycles:period=5:freq=5")).text,
			"taken as a period");
}

TEST(libpfm4_s_names_for_perf_s_events_have_linux_s_numbers)
{
	expect("PERF_COUNT_HW_REF_CPU_CYCLES", .config = PERF_COUNT_HW_REF_CPU_CYCLES);
	expect("perf::perf_count_sw_page_faults_maj", .type = PERF_TYPE_SOFTWARE,
	       .config = PERF_COUNT_SW_PAGE_FAULTS_MAJ);
	expect("perf::PERF_COUNT_HW_CACHE_MISSES", .config = PERF_COUNT_HW_CACHE_MISSES);
	expect("perf::PERF_COUNT_HW_CACHE_DTLB:WRITE:ACCESS:k=1", .type = PERF_TYPE_HW_CACHE,
	       .config = PERF_COUNT_HW_CACHE_DTLB | PERF_COUNT_HW_CACHE_OP_WRITE << 8,
	       .exclude_user = 1, .exclude_hv = 1);
	expect("perf::PERF_COUNT_HW_CACHE_LL", .type = PERF_TYPE_HW_CACHE,
	       .config = PERF_COUNT_HW_CACHE_LL | PERF_COUNT_HW_CACHE_RESULT_MISS << 16);
	expect("perf_raw::r1c4", .type = PERF_TYPE_RAW, .config = 0x1c4);
	refusal(ANY, "PERF_COUNT_HW_CACHE_L3", P4PMU_E_NAME);
	refusal(ANY, "PERF_COUNT_HW_CACHE_LL:READ:WRITE", P4PMU_E_NAME);
}

TEST(perf_s_letters_set_their_fields)
{
	expect("cycles:G", .exclude_host = 1);
	expect("cycles:H", .exclude_guest = 1);
	expect("cycles:HG", .config = PERF_COUNT_HW_CPU_CYCLES);
	expect("cycles:DSpk", .pinned = 1, .sample_type = PERF_SAMPLE_READ, .precise_ip = 1,
	       .exclude_user = 1, .exclude_hv = 1);
	expect("cycles:Wb", .config = PERF_COUNT_HW_CPU_CYCLES);
	assert_contains(warnings_of(ANY, event_from(ANY, "cycles:b")).text, ":b is ignored");
	assert_contains(warnings_of(ANY, event_from(ANY, "cycles/percore/")).text, "is ignored");
	assert_contains(warnings_of(ANY, event_from(ANY, "cycles:mg=0:mh=0")).text,
			"it can count nothing");
	assert_contains(refusal(ANY, "cycles:R", P4PMU_E_UNSUPPORTED).message, "latency");
}

TEST(only_the_first_event_in_braces_is_pinned)
{
	struct p4pmu_event events[3];

	events_from(ANY, "{cycles,branches}:DG,{cs}", events, LENGTH(events));
	assert_true(attr_from(events[0]).pinned && attr_from(events[0]).exclude_host);
	assert_true(!attr_from(events[1]).pinned && attr_from(events[1]).exclude_host);
	assert_true(!attr_from(events[2]).pinned && !attr_from(events[2]).exclude_host);
}

TEST(the_settings_for_samples_set_their_fields)
{
	expect("cycles:call-graph=fp:max-stack=9:time:inherit:overwrite", .sample_max_stack = 9,
	       .sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_TIME, .inherit = 1,
	       .write_backward = 1);
	expect("cycles:branch_type=any_call+u", .sample_type = PERF_SAMPLE_BRANCH_STACK,
	       .branch_sample_type = PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_USER);
	expect("cycles:branch_type=no:call-graph=no:no-inherit", .config = 0);
	expect("cycles:aux-output:aux-sample-size=4096", .aux_output = 1, .aux_sample_size = 4096,
	       .sample_type = PERF_SAMPLE_AUX);

	struct perf_event_attr attr =
		attr_from(event_from(ANY, "cs:call-graph=dwarf:stack-size=1001"));

	assert_int_equal(attr.sample_stack_user, 1008);
	assert_int_equal(attr.sample_type,
			 PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	attr = attr_from(event_from(ANY, "cycles:call-graph=lbr"));
	assert_true(attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

TEST(bad_and_contradictory_settings_are_refused)
{
	static const char *const texts[] = {
		"cycles:freq=1:period=2",    "cycles:G:mg=0",
		"cycles:inherit:no-inherit", "cycles:call-graph=stack",
		"cycles:stack-size=65529",   "cycles:branch_type=",
		"cycles:precise=4",	     "cycles:pinned=2",
		"cycles:freq=1:freq=2",	     "cycles:call-graph=lbr:branch_type=any",
	};

	for (size_t i = 0; i < LENGTH(texts); i++)
		refusal(ANY, texts[i], P4PMU_E_INVALID);
	assert_int_equal(refusal(ANY, "cycles:branch_type=u+anny", P4PMU_E_NAME).offset, 21);
}

TEST(a_plan_keeps_the_settings_and_only_linux_takes_some)
{
	const struct attempt *tried = try_plan(pentium4(2, 0), "packed_SP_retired:GD", FOR_PERF);

	assert_ok(tried->status, tried->why);
	for (size_t i = 0; i < 2; i++) {
		struct p4pmu_slot slot = slot_at(tried->plan, i);

		assert_true(attr_from(slot.event).exclude_host);
		assert_int_equal(attr_from(slot.event).pinned, !(slot.flags & P4PMU_SLOT_HELPER));
	}
	assert_int_equal(try_plan(pentium4(2, 0), "cycles:G", DEFAULTS(plan))->status,
			 P4PMU_E_UNSUPPORTED);
	assert_int_equal(try_plan(pentium4(2, 0), "cycles:H", DEFAULTS(plan))->status, 0);
}

TEST(a_default_level_is_for_events_that_name_none_and_have_a_choice)
{
	struct p4pmu_machine user = ANY, kernel = ANY;
	struct p4pmu_config config;

	user.flags = P4PMU_MACHINE_USER_BY_DEFAULT;
	kernel.flags = P4PMU_MACHINE_KERNEL_BY_DEFAULT;
	expect_on(user, "cycles", ATTR(.exclude_kernel = 1, .exclude_hv = 1));
	expect_on(kernel, "cycles:p", ATTR(.exclude_user = 1, .exclude_hv = 1, .precise_ip = 1));
	expect_on(user, "cycles:k", ATTR(.exclude_user = 1, .exclude_hv = 1));
	expect_on(user, "cycles:ukh", ATTR(.config = PERF_COUNT_HW_CPU_CYCLES));
	expect_on(user, "cs",
		  ATTR(.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES));
	assert_string_equal(canonical(event_from(user, "faults")).text, "page-faults:u");
	assert_string_equal(canonical(event_from(user, "task-clock")).text, "task-clock:u");
	assert_int_equal(p4pmu_config_parse(&user, "r3c", &config, NULL), 0);
	assert_int_equal(config.flags, P4PMU_EXCLUDE_KERNEL | P4PMU_EXCLUDE_HV);

	user = pentium4(2, P4PMU_MACHINE_USER_BY_DEFAULT);
	assert_true(attr_from(event_from(user, "instr_retired:NBOGUSNTAG")).exclude_kernel);
	assert_false(attr_from(event_from(user, "instr_retired:NBOGUSNTAG:uk")).exclude_kernel);
	assert_round_trip(user, event_from(user, "instr_retired:NBOGUSNTAG:uk"));
}

static void expect_update(const char *text, struct perf_event_attr attr,
			  struct perf_event_attr wanted)
{
	struct p4pmu_event event = event_from(ANY, text);

	attr.size = 0;
	assert_int_equal(p4pmu_event_update_attr(&event, &attr, sizeof attr, NULL), 0);
	assert_memory_equal(&attr, &wanted, sizeof attr);
}

TEST(an_update_keeps_what_the_text_says_nothing_of)
{
	expect_update("r3c:k",
		      ATTR(.config1 = 1, .exclude_kernel = 1, .disabled = 1, .pinned = 1, .freq = 1,
			   .sample_freq = 9, .read_format = 3, .precise_ip = 2, .clockid = 4),
		      ATTR(.type = PERF_TYPE_RAW, .config = 0x3c, .exclude_user = 1,
			   .exclude_hv = 1, .disabled = 1, .pinned = 1, .freq = 1, .sample_freq = 9,
			   .read_format = 3, .precise_ip = 2, .clockid = 4));
	expect_update("cycles:period=5:no-inherit:time=0:G",
		      ATTR(.freq = 1, .sample_freq = 9, .inherit = 1, .exclude_guest = 1,
			   .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME),
		      ATTR(.sample_period = 5, .exclude_host = 1, .sample_type = PERF_SAMPLE_IP));
}

TEST(a_failed_update_changes_nothing)
{
	struct p4pmu_event event = event_from(ANY, "cs:max-stack=3"), zeroed = { 0 };
	struct perf_event_attr attr = ATTR(.config = 77), before = attr;

	assert_int_equal(p4pmu_event_update_attr(&event, &attr, PERF_ATTR_SIZE_VER2, NULL),
			 P4PMU_E_SPACE);
	assert_int_equal(p4pmu_event_update_attr(&zeroed, &attr, sizeof attr, NULL),
			 P4PMU_E_ARGUMENT);
	assert_memory_equal(&attr, &before, sizeof attr);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(libpfm4_s_modifiers_are_read_as_it_writes_them),
		cmocka_unit_test(libpfm4_s_names_for_perf_s_events_have_linux_s_numbers),
		cmocka_unit_test(perf_s_letters_set_their_fields),
		cmocka_unit_test(only_the_first_event_in_braces_is_pinned),
		cmocka_unit_test(the_settings_for_samples_set_their_fields),
		cmocka_unit_test(bad_and_contradictory_settings_are_refused),
		cmocka_unit_test(a_plan_keeps_the_settings_and_only_linux_takes_some),
		cmocka_unit_test(a_default_level_is_for_events_that_name_none_and_have_a_choice),
		cmocka_unit_test(an_update_keeps_what_the_text_says_nothing_of),
		cmocka_unit_test(a_failed_update_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
