/* What the counting API refuses, whatever the backend. */
#include "support/handles.h"

#include <p4pmu/netburst.h>

TEST(bad_options_are_refused)
{
	struct p4pmu_machine other = { .size = sizeof other, .pmu = p4pmu_netburst(2) };
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters;
	struct p4pmu_event event;

	fake_refuses(fake, "cs", OPTIONS(counters, .backend = 3), P4PMU_E_ARGUMENT,
		     "unknown backend");
	fake_refuses(fake, "cs", OPTIONS(counters, .flags = 8), P4PMU_E_ARGUMENT, "flag");
	fake_refuses(fake, "cs", OPTIONS(counters, .machine = &other), P4PMU_E_UNSUPPORTED, "mock");
	fake_refuses(fake, "cs", OPTIONS(counters, .backend = P4PMU_BACKEND_MSR),
		     P4PMU_E_UNSUPPORTED, "whole CPUs");
	fake_refuses(fake, "cs", OPTIONS(counters, .scope = SCOPE(.kind = 3)), P4PMU_E_ARGUMENT,
		     "unknown kind");
	fake_refuses(fake, "cs", OPTIONS(counters, .scope = SCOPE(.cpus = "0")), P4PMU_E_ARGUMENT,
		     "mixes");
	fake_refuses(fake, "cs", OPTIONS(counters, .scope = &(struct p4pmu_scope){ 0 }),
		     P4PMU_E_ARGUMENT, "size");
	fake_refuses(fake, "cs",
		     OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = "1-2")),
		     P4PMU_E_NO_DEVICE, "CPU 2");
	fake_refuses(fake, "cs",
		     OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = "all")),
		     P4PMU_E_SYNTAX, "0-3,8");

	assert_int_equal(p4pmu_event_parse(&other, "cycles", &event, NULL), 0);
	assert_int_equal(p4pmu_counters_open_on(&fake->os, &counters, EVENT_ARRAY(&event, 1), NULL,
						&fake->why),
			 P4PMU_E_ARGUMENT);
	assert_contains(fake->why.message, "another PMU");
}

TEST(misuse_is_an_error_and_no_crash)
{
	static const struct p4pmu_event zeroed[1];
	struct p4pmu_counters_options unsized = { 0 };
	struct p4pmu_machine machine = { 0 };
	struct p4pmu_counters *counters;

	assert_int_equal(p4pmu_counters_open(NULL, "cs", NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_open(&counters, NULL, NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_open(&counters, "cs", &unsized, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_open(&counters, "nosuch", NULL, NULL), P4PMU_E_NAME);
	assert_int_equal(p4pmu_counters_open_events(&counters, zeroed, 1, NULL, NULL),
			 P4PMU_E_ARGUMENT);
	assert_int_equal(
		p4pmu_counters_open_events(&counters, zeroed, P4PMU_MAX_EVENTS + 1, NULL, NULL),
		P4PMU_E_LIMIT);
	assert_int_equal(p4pmu_counters_start(NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_stop(NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_read(NULL, NULL, 0, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_reset(NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_select(NULL, 0, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_describe(NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_notes(NULL, NULL, NULL, 0), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_host_machine(&machine, NULL), P4PMU_E_ARGUMENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bad_options_are_refused),
		cmocka_unit_test(misuse_is_an_error_and_no_crash),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
