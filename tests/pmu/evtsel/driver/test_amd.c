/* What is AMD's own in the driver: pairs of counters, and the registers that a guest lacks. */
#include "pmu/evtsel/driver/driver_test.h"

#define FLOPS "fp_ret_sse_avx_ops.add_sub_flops"
enum { FLOPS_EVENT = 0x0103 };

static const char *const both_kinds[] = { "zen2", "zen4" };

TEST(a_pair_has_the_merge_event_and_counts_more_than_15_a_cycle)
{
	for (size_t i = 0; i < LENGTH(both_kinds); i++) {
		power_on_model(both_kinds[i], 0);
		poke(AMD_SELECT(1), 0x530076); /* the watchdog spoils the first pair */
		begin(FLOPS ",instructions," FLOPS ":k", DEFAULTS(driver));
		assert_int_equal(peek(AMD_SELECT(0)), 0x4300c0);
		assert_int_equal(peek(AMD_SELECT(2)) | peek(AMD_SELECT(4)), 0x430103);
		assert_int_equal(peek(AMD_SELECT(3)), AMD_MERGE);
		assert_int_equal(peek(AMD_SELECT(5)), AMD_MERGE);
		assert_true(!i || peek(AMD_GLOBAL_CTRL) == 0x3d);
		happen(FLOPS_EVENT, 64, 1000);
		assert_counts(64000, 0, 0);
		assert_int_equal(try_open(FLOPS, DEFAULTS(driver)), P4PMU_E_CONFLICT);
	}
}

TEST(a_pair_is_widened_across_wraps_and_doubted_after_a_late_read)
{
	for (size_t i = 0; i < LENGTH(both_kinds); i++) {
		power_on_model(both_kinds[i], 0);
		begin(FLOPS, DEFAULTS(driver));
		for (uint64_t step = ONE(40), n = 1; n <= 14; n++) {
			happen(FLOPS_EVENT, 64, step);
			assert_counts(64 * step * n);
		}
		happen(FLOPS_EVENT, 64, ONE(42)); /* a whole turn, which sets no flag */
		assert_true(reading(0).flags & P4PMU_DOUBT_WRAP);
	}
}

TEST(a_pair_interrupts_in_every_period)
{
	for (size_t i = 0; i < LENGTH(both_kinds); i++) {
		power_on_model(both_kinds[i], 0);
		begin(FLOPS ":period=6400", DRIVE(P4PMU_DRIVER_INTERRUPTS, 0));
		for (unsigned half = 1; half <= 6; half++) {
			happen(FLOPS_EVENT, 64, 50);
			assert_int_equal(interrupted(0), half % 2 == 0);
			assert_int_equal(p4pmu_driver_interrupt(rig.driver, NULL, &rig.why),
					 half % 2 == 0);
		}
		assert_counts(19200);
	}
}

TEST(of_a_pair_only_what_another_user_needs_is_given_up)
{
	static const struct {
		unsigned counter;
		uint64_t select, even_after, odd_after, gates_after;
	} cases[] = {
		{ 0, 0x530076, 0x530076, 0, 1 },
		{ 1, 0x530076, 0, 0x530076, 2 },
		{ 0, 0x530203, 0x530203, AMD_MERGE, 3 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		power_on_model("zen4", 0);
		begin(FLOPS, DRIVE(P4PMU_DRIVER_VERIFY, 0));
		poke(AMD_SELECT(cases[i].counter), cases[i].select);
		poke(AMD_COUNTER(1), 77);
		assert_true(reading(0).flags & P4PMU_DOUBT_REGISTERS);
		assert_ok(p4pmu_driver_reset(rig.driver, &rig.why), rig.why);
		finish();
		assert_int_equal(peek(AMD_SELECT(0)), cases[i].even_after);
		assert_int_equal(peek(AMD_SELECT(1)), cases[i].odd_after);
		assert_int_equal(peek(AMD_COUNTER(1)), cases[i].odd_after ? 77 : 0);
		assert_int_equal(peek(AMD_GLOBAL_CTRL), cases[i].gates_after);
	}
}

TEST(a_pair_does_not_resume_while_its_odd_counter_is_in_use)
{
	power_on_model("zen2", 0);
	begin(FLOPS, DEFAULTS(driver));
	happen(FLOPS_EVENT, 20, 10);
	assert_ok(p4pmu_driver_suspend(rig.driver, &rig.why), rig.why);
	poke(AMD_SELECT(1), 0x530076);
	assert_int_equal(p4pmu_driver_resume(rig.driver, &rig.why), P4PMU_E_BUSY);
	poke(AMD_SELECT(1), 0);
	assert_ok(p4pmu_driver_resume(rig.driver, &rig.why), rig.why);
	happen(FLOPS_EVENT, 20, 10);
	assert_counts(400);
}

TEST(a_guest_with_four_counters_gets_only_the_legacy_addresses)
{
	static const struct range newer[] = { { AMD_SELECT(0), AMD_COUNTER(5) }, { 0 } };

	power_on_model("zen2", 0);
	gate.hidden = newer;
	rig.machine.counters = 0xf;
	assert_int_equal(try_open(FLOPS "," FLOPS ",cycles", DEFAULTS(driver)), P4PMU_E_CONFLICT);
	begin("instructions,instructions:k," FLOPS, DEFAULTS(driver));
	happen(0xc0, 3, 10);
	happen(FLOPS_EVENT, 32, 10);
	assert_counts(30, 0, 320);
	assert_string_equal(busy_registers().text, "PERF_CTR0, PERF_CTR1, PERF_CTR2, PERF_CTR3");
	assert_ok(p4pmu_port_reset(&rig.machine, &rig.port, &rig.why), rig.why);
	assert_string_equal(busy_registers().text, "");
	assert_int_equal(gate.faults, 0);
}

TEST(a_zen_4_guest_counts_without_the_global_registers)
{
	power_on_model("zen3", 0);
	rig.machine.pmu = p4pmu_pmu_find("zen4", NULL);
	assert_int_equal(sample_once("instructions:period=1500", 0xc0), 0);
	assert_ok(p4pmu_port_reset(&rig.machine, &rig.port, &rig.why), rig.why);
}

static int sample_a_pair(void)
{
	return sample_once(FLOPS ":period=1500,cycles", FLOPS_EVENT);
}

TEST(whichever_access_fails_nothing_is_miscounted_or_left_behind)
{
	fail_each_access("zen2", sample_a_pair);
	fail_each_access("zen4", sample_a_pair);
}

TEST(what_would_be_miscounted_is_refused)
{
	power_on_model("zen4", 0);
	assert_refused("cycles:p", "IBS", "perf");
	assert_refused("cycles,rf000000ff", "the merge event counts nothing", "leave it out");
	assert_refused("r100000000c0", "bits that the tables", "perf");
	assert_refused("cpu/event=0xc0,config1=1/", "no extra register", "drop its value");
	assert_int_equal(try_open("cycles", DRIVE(0, P4PMU_BRANCH_ANY)), P4PMU_E_UNSUPPORTED);
}

TEST(registers_go_by_name_and_by_both_addresses)
{
	static const char *const second[] = { "PERF_CTR1",  "PERF_CTL1",  "0xc0010202",
					      "0xc0010203", "0xc0010001", "0xc0010005" };
	static const char *const absent[] = { "PERF_CTL6", "PERF_CTL99", "0xc001020c", "0xc0010008",
					      "PMC0" };
	const struct p4pmu_pmu *zen = p4pmu_pmu_find("zen2", NULL);

	for (size_t i = 0; i < LENGTH(second); i++) {
		struct p4pmu_registers set = { 0 };
		char names[64];

		assert_int_equal(p4pmu_registers_add(zen, &set, second[i], NULL), 0);
		for (size_t n = 0; n < LENGTH(absent); n++)
			assert_int_equal(p4pmu_registers_add(zen, &set, absent[n], NULL),
					 P4PMU_E_NAME);
		p4pmu_registers_format(zen, &set, names, sizeof names);
		assert_string_equal(names, "PERF_CTR1");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pair_has_the_merge_event_and_counts_more_than_15_a_cycle),
		cmocka_unit_test(a_pair_is_widened_across_wraps_and_doubted_after_a_late_read),
		cmocka_unit_test(a_pair_interrupts_in_every_period),
		cmocka_unit_test(of_a_pair_only_what_another_user_needs_is_given_up),
		cmocka_unit_test(a_pair_does_not_resume_while_its_odd_counter_is_in_use),
		cmocka_unit_test(a_guest_with_four_counters_gets_only_the_legacy_addresses),
		cmocka_unit_test(a_zen_4_guest_counts_without_the_global_registers),
		cmocka_unit_test(whichever_access_fails_nothing_is_miscounted_or_left_behind),
		cmocka_unit_test(what_would_be_miscounted_is_refused),
		cmocka_unit_test(registers_go_by_name_and_by_both_addresses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
