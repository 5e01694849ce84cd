/* What all simulators share: ports, the access log and injected faults. */
#include "sim/netburst/netburst.h"

TEST(a_port_needs_a_thread_that_exists)
{
	struct p4pmu_port port = { .size = sizeof port };

	power_on_pentium4(.model = 4);
	assert_int_equal(p4pmu_sim_port(rig.sim, 1, &port), P4PMU_E_ARGUMENT);
	assert_false(interrupted(1));
}

TEST(the_log_shows_each_access_and_an_injected_fault_comes_once)
{
	static const struct p4pmu_access expected[] = {
		{ 7, COUNTER, 1, P4PMU_ACCESS_WRITE },
		{ 8, COUNTER, 0, P4PMU_ACCESS_WRITE | P4PMU_ACCESS_FAILED },
		{ 7, COUNTER, 0, 0 },
		{ 0, 0x3bf, 0, P4PMU_ACCESS_FAILED },
	};
	struct p4pmu_access log[LENGTH(expected)];

	power_on_pentium4(.model = 4, .threads = 2);
	poke(COUNTER, 1);
	p4pmu_sim_log(rig.sim, log, LENGTH(log));
	p4pmu_sim_fail_access(rig.sim, 2);
	assert_true(takes_on(1, COUNTER, 7));
	assert_false(takes(COUNTER, 8));
	assert_int_equal(peek(COUNTER), 7);
	assert_false(exists(0x3bf));
	poke(COUNTER, 9);
	assert_int_equal(p4pmu_sim_access_count(rig.sim), 5);
	assert_memory_equal(log, expected, sizeof log);
	p4pmu_sim_log(rig.sim, NULL, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_port_needs_a_thread_that_exists),
		cmocka_unit_test(the_log_shows_each_access_and_an_injected_fault_comes_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
