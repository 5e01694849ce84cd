/* Scaling, formulas, growable structs and misuse. */
#include "support/fixtures.h"

static struct p4pmu_count judged(uint64_t raw, uint64_t enabled, uint64_t running)
{
	struct p4pmu_count count = { .raw = raw, .enabled_ns = enabled, .running_ns = running };

	p4pmu_count_interval(NULL, &count, &count);
	return count;
}

TEST(scaling_neither_overflows_nor_invents_a_count)
{
	/* The large ones were worked out with Python's integers. */
	static const uint64_t cases[][4] = {
		{ 10000000000, 4000000000, 2000000000, 20000000000 },
		{ 0x123456789abcdef, 0xfedcba9876543210, 0x7654321012345678, 0x2735a68d8ffc71d },
		{ UINT64_MAX - 7, UINT64_MAX - 1, UINT64_MAX - 2, 0xfffffffffffffff8 },
		{ UINT64_MAX / 2, 30, 10, UINT64_MAX },
		{ 10, 4, 3, 13 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		assert_int_equal(judged(cases[i][0], cases[i][1], cases[i][2]).count, cases[i][3]);
		assert_string_equal(
			p4pmu_count_state_name(judged(cases[i][0], cases[i][1], cases[i][2]).state),
			"scaled");
	}
	assert_string_equal(p4pmu_count_state_name(judged(0, 5000000, 0).state), "never-ran");
	assert_string_equal(p4pmu_count_state_name(judged(0, 0, 0).state), "exact");
	assert_string_equal(p4pmu_count_state_name(99), "unknown");
}

TEST(an_interval_is_judged_by_its_own_times)
{
	struct p4pmu_count before = judged(100, 1000000, 999000),
			   now = judged(350, 2000000, 1999000), change;

	p4pmu_count_interval(&before, &now, &change);
	assert_int_equal(change.state, P4PMU_COUNT_EXACT);
	assert_int_equal(change.count, 250);
	p4pmu_count_interval(&now, &before, &change);
	assert_int_equal(change.state, P4PMU_COUNT_UNRELIABLE);
	assert_int_equal(change.count, 100);
	now.state = P4PMU_COUNT_UNRELIABLE;
	p4pmu_count_interval(&before, &now, &change);
	assert_string_equal(p4pmu_count_state_name(change.state), "unreliable");
}

static int compute(const char *formula, uint32_t second_state, double *value)
{
	struct p4pmu_count counts[P4PMU_MAX_METRIC_EVENTS] = {
		{ .count = 12 }, { .count = 3, .state = second_state }
	};
	struct p4pmu_metric metric = { "test", formula, "", "" };

	return p4pmu_metric_compute(&metric, counts, 500000000, value);
}

TEST(formulas_follow_arithmetic_and_the_worst_count)
{
	static const char *const malformed[] = { "",
						 "[a",
						 "(1",
						 "1 +",
						 "1 2",
						 "x",
						 "((((((((((((((((((1))))))))))))))))))",
						 "[a]+[b]+[c]+[d]+[e]+[f]+[g]+[h]+[i]" };
	double value;

	assert_int_equal(
		compute("[a] - [b] * 2 - (10 + [A]) / [b] / seconds", P4PMU_COUNT_SCALED, &value),
		P4PMU_COUNT_SCALED);
	assert_float_equal(value, 6 - 44.0 / 3, 1e-5);
	assert_int_equal(compute("[a] + [b]", P4PMU_COUNT_NEVER_RAN, &value),
			 P4PMU_COUNT_NEVER_RAN);
	assert_int_equal(compute("[a] / ([b] - 3)", P4PMU_COUNT_EXACT, &value),
			 P4PMU_COUNT_NEVER_RAN);
	for (size_t i = 0; i < LENGTH(malformed); i++)
		assert_int_equal(compute(malformed[i], 0, &value), P4PMU_E_SYNTAX);
}

TEST(every_metric_of_every_pmu_names_real_events)
{
	struct p4pmu_machine machine = { .size = sizeof machine };
	struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS];
	const struct p4pmu_metric *metric, typo = { "", "1 + [cylces]", "", "" };
	struct p4pmu_error why = NEW_ERROR;

	for (size_t i = 0; (machine.pmu = p4pmu_pmu_at(i)); i++) {
		assert_non_null(p4pmu_metric_find(machine.pmu, " IPC", NULL));
		for (size_t n = 0; (metric = p4pmu_metric_at(machine.pmu, n)); n++)
			assert_ok(p4pmu_metric_events(&machine, metric, NULL, events, &why), why);
	}
	machine.pmu = p4pmu_generic();
	assert_int_equal(p4pmu_metric_events(&machine, &typo, NULL, events, &why), P4PMU_E_NAME);
	assert_int_equal(why.offset, 5);
	assert_null(p4pmu_metric_find(machine.pmu, "ipx", &why));
	assert_string_equal(why.suggestion, "ipc");
}

TEST(a_caller_s_struct_may_be_shorter_or_longer_than_ours)
{
	struct {
		struct p4pmu_machine machine;
		uint64_t future;
	} longer = { pentium4(2, 0), 0 };
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_event event;

	longer.machine.size = sizeof longer;
	assert_int_equal(p4pmu_event_parse(&longer.machine, "cycles", &event, &why), 0);
	longer.future = 1;
	assert_int_equal(p4pmu_event_parse(&longer.machine, "cycles", &event, &why),
			 P4PMU_E_ARGUMENT);
	assert_contains(why.message, "upgrade");
	longer.machine.size = offsetof(struct p4pmu_machine, paranoid);
	longer.machine.flags = P4PMU_MACHINE_UNPRIVILEGED;
	longer.machine.paranoid = 3;
	event = event_from(pentium4(2, 0), "cycles");
	assert_int_equal(p4pmu_linux_verdict(&longer.machine, &event, NULL), P4PMU_LINUX_OK);
	longer.machine.size = 0;
	assert_int_equal(p4pmu_event_parse(&longer.machine, "cycles", &event, &why),
			 P4PMU_E_ARGUMENT);
	assert_contains(why.message, "sizeof");
}

TEST(results_fill_as_much_as_the_caller_has)
{
	struct {
		struct p4pmu_event_info info;
		uint64_t future;
	} longer = { { .size = sizeof longer }, 7 };
	struct p4pmu_event_info shorter = { .size = offsetof(struct p4pmu_event_info, scale),
					    .scale = 5 };
	struct p4pmu_event event = event_from(pentium4(2, 0), "task-clock:period=9");
	struct p4pmu_error tiny = { .size = 8 };
	char text[5];

	assert_int_equal(p4pmu_event_describe(&event, &longer.info), 0);
	assert_int_equal(longer.future, 0);
	assert_int_equal(longer.info.size, sizeof longer);
	assert_string_equal(longer.info.unit, "ns");
	assert_int_equal(p4pmu_event_describe(&event, &shorter), 0);
	assert_int_equal(shorter.period, 9);
	assert_float_equal(shorter.scale, 5, 0);
	assert_int_equal(p4pmu_event_format(&event, text, sizeof text),
			 strlen("task-clock:period=9"));
	assert_string_equal(text, "task");
	assert_null(p4pmu_pmu_find("none", &tiny));
	assert_string_equal(tiny.message, "");
}

TEST(misuse_gets_an_error_and_no_crash)
{
	static uint64_t memory[P4PMU_PLAN_SIZE_MAX(1) / 8];
	static struct p4pmu_config configs[P4PMU_MAX_GROUP + 1];
	struct p4pmu_machine machine = pentium4(2, 0), other = pentium4(4, 0),
			     odd = pentium4(2, 1 << 20);
	struct p4pmu_event zero = { 0 }, event = event_from(machine, "cycles"), out[2];
	struct p4pmu_config precise = { .precise = 4 }, tracepoint = { .type = 2 };
	struct p4pmu_plan_options unknown = { .size = sizeof unknown, .flags = 1 << 20 };
	struct p4pmu_plan *plan;
	const int misuses[] = {
		p4pmu_event_parse(NULL, "cycles", out, NULL),
		p4pmu_event_parse(&odd, "cycles", out, NULL),
		p4pmu_event_parse(&machine, NULL, out, NULL),
		p4pmu_event_parse(&machine, "cycles", NULL, NULL),
		p4pmu_event_decode(&machine, &precise, out, NULL),
		p4pmu_event_decode(NULL, configs, out, NULL),
		p4pmu_config_parse(&machine, "r1", NULL, NULL),
		p4pmu_event_format(&zero, NULL, 0),
		p4pmu_event_warnings(&machine, &zero, NULL, 0),
		p4pmu_event_encode(&zero, configs, NULL),
		p4pmu_event_helpers(&zero, out),
		p4pmu_event_describe(&zero, NULL),
		p4pmu_event_describe(&event, NULL),
		p4pmu_event_field(&zero, 0, NULL),
		p4pmu_netburst_encode(&zero, 0, NULL),
		p4pmu_netburst_lbr_decode(p4pmu_generic(), 1, 1, NULL),
		p4pmu_netburst_pebs_decode(NULL, NULL, NULL, 0, NULL),
		p4pmu_pmu_entry(NULL, 0, NULL),
		p4pmu_linux_verdict(&other, &event, NULL),
		p4pmu_linux_group(&machine, configs, 1, 1, NULL, NULL),
		p4pmu_branch_filter_parse(NULL, NULL, NULL),
		p4pmu_metric_events(&machine, NULL, NULL, NULL, NULL),
		p4pmu_metric_compute(NULL, NULL, 0, NULL),
		p4pmu_registers_add(p4pmu_generic(), NULL, "x", NULL),
		p4pmu_registers_format(NULL, NULL, NULL, 0),
		p4pmu_plan_build(&plan, memory, sizeof memory, &machine, &event, 0, NULL, NULL),
		p4pmu_plan_build(&plan, memory, sizeof memory, &machine, &zero, 1, NULL, NULL),
		p4pmu_plan_build(&plan, memory, sizeof memory, &other, &event, 1, NULL, NULL),
		p4pmu_plan_build(&plan, memory, sizeof memory, &machine, &event, 1, &unknown, NULL),
		p4pmu_plan_build(&plan, (char *)memory + 1, sizeof memory - 1, &machine, &event, 1,
				 NULL, NULL),
		p4pmu_plan_describe(NULL, NULL),
		p4pmu_plan_slot(NULL, 0, NULL),
		p4pmu_port_survey(&machine, NULL, NULL, NULL),
		p4pmu_driver_open(NULL, NULL, 0, &machine, NULL, &event, 1, NULL, NULL),
		p4pmu_driver_read(NULL, NULL, 0, NULL),
		p4pmu_driver_reset(NULL, NULL),
		p4pmu_driver_interrupt(NULL, NULL, NULL),
	};

	for (size_t i = 0; i < LENGTH(misuses); i++)
		if (misuses[i] != P4PMU_E_ARGUMENT)
			FAIL_TEST("misuse %zu gave %d", i, misuses[i]);
	assert_int_equal(p4pmu_event_decode(&machine, &tracepoint, out, NULL), P4PMU_E_UNSUPPORTED);
	assert_int_equal(p4pmu_linux_group(&machine, configs, LENGTH(configs), 0, NULL, NULL),
			 P4PMU_E_LIMIT);
	assert_int_equal(p4pmu_plan_build(&plan, memory, p4pmu_plan_size(1) - 1, &machine, &event,
					  1, NULL, NULL),
			 P4PMU_E_SPACE);
	assert_int_equal(p4pmu_plan_build(&plan, memory, 0, &machine, &event, P4PMU_MAX_EVENTS + 1,
					  NULL, NULL),
			 P4PMU_E_LIMIT);
	assert_null(plan);
}

TEST(sizes_stay_under_their_published_ceilings_and_codes_have_words)
{
	for (size_t events = 1; events <= P4PMU_MAX_EVENTS; events *= 2) {
		assert_true(p4pmu_plan_size(events) <= P4PMU_PLAN_SIZE_MAX(events));
		assert_true(p4pmu_driver_size(events) <= P4PMU_DRIVER_SIZE_MAX(events));
	}
	for (int code = P4PMU_E_SYSTEM; code <= 0; code++)
		assert_string_not_equal(p4pmu_strerror(code), "unknown error");
	assert_string_equal(p4pmu_strerror(P4PMU_E_SYSTEM - 1), "unknown error");
	assert_string_equal(p4pmu_strerror(INT32_MIN), "unknown error");
	assert_string_equal(p4pmu_version(), P4PMU_VERSION);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scaling_neither_overflows_nor_invents_a_count),
		cmocka_unit_test(an_interval_is_judged_by_its_own_times),
		cmocka_unit_test(formulas_follow_arithmetic_and_the_worst_count),
		cmocka_unit_test(every_metric_of_every_pmu_names_real_events),
		cmocka_unit_test(a_caller_s_struct_may_be_shorter_or_longer_than_ours),
		cmocka_unit_test(results_fill_as_much_as_the_caller_has),
		cmocka_unit_test(misuse_gets_an_error_and_no_crash),
		cmocka_unit_test(sizes_stay_under_their_published_ceilings_and_codes_have_words),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
