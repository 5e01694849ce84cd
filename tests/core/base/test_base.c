/* Growable structs, sizes, error codes and misuse. */
#include "core/base/util.h"
#include "support/fixtures.h"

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

TEST(our_arithmetic_agrees_with_the_compiler_s)
{
	static const uint64_t patterns[] = { 1, 3, 10, 57, UINT64_MAX, 0x9e3779b97f4a7c15 };

	for (unsigned i = 0; i < 128 * ARRAY_SIZE(patterns); i++) {
		uint64_t pattern = patterns[i / 128];
		uint64_t value = i & 64 ? pattern << i % 64 : pattern >> i % 64;

		assert_int_equal(bit_count(value), __builtin_popcountll(value));
		if (value)
			assert_int_equal(lowest_bit(value), __builtin_ctzll(value));
		for (unsigned j = 0; j < 64 * ARRAY_SIZE(patterns); j++) {
			uint64_t over = MAX(patterns[j / 64] >> j % 64, 1);

			assert_int_equal(p4pmu_long_divide(value, over), value / over);
			assert_int_equal(remainder_of(value, over), value % over);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_caller_s_struct_may_be_shorter_or_longer_than_ours),
		cmocka_unit_test(results_fill_as_much_as_the_caller_has),
		cmocka_unit_test(misuse_gets_an_error_and_no_crash),
		cmocka_unit_test(sizes_stay_under_their_published_ceilings_and_codes_have_words),
		cmocka_unit_test(our_arithmetic_agrees_with_the_compiler_s),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
