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

TEST(null_or_another_family_s_simulator_changes_nothing)
{
	uint64_t value = 7;

	p4pmu_sim_play(NULL, 1);
	p4pmu_sim_log(NULL, NULL, 0);
	p4pmu_sim_fail_access(NULL, 1);
	assert_int_equal(p4pmu_sim_take_interrupt(NULL, 0), 0);
	assert_int_equal(p4pmu_sim_access_count(NULL), 0);

	power_on_pentium4(.model = 4);
	static uint64_t before[LENGTH(rig.sim_memory)];
	memcpy(before, rig.sim_memory, sizeof before);
	for (int i = 0; i < 2; i++) {
		struct p4pmu_sim *sim = i ? rig.sim : NULL;

		p4pmu_power8_sim_set_msr(sim, 5, 1);
		p4pmu_power8_sim_advance(sim, 5, 1);
		p4pmu_power8_sim_add_events(sim, 0x1e, 1);
		assert_int_equal(p4pmu_power8_sim_mfspr(sim, 5, 795, &value), P4PMU_E_ARGUMENT);
		assert_int_equal(p4pmu_power8_sim_mtspr(sim, 5, 795, 0), P4PMU_E_ARGUMENT);
		assert_int_equal(p4pmu_power8_sim_counts_instructions(sim), 0);
		assert_int_equal(p4pmu_power8_sim_ns_to_overflow(sim), UINT64_MAX);
		assert_int_equal(p4pmu_power8_sim_instructions_to_overflow(sim), UINT64_MAX);
	}
	assert_memory_equal(rig.sim_memory, before, sizeof before);
	power_on_power8(NULL);
	assert_int_equal(p4pmu_power8_sim_mfspr(rig.sim, 5, 795, NULL), P4PMU_E_ARGUMENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_port_needs_a_thread_that_exists),
		cmocka_unit_test(the_log_shows_each_access_and_an_injected_fault_comes_once),
		cmocka_unit_test(null_or_another_family_s_simulator_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
