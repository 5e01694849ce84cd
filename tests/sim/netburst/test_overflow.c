/* The NetBurst simulator: overflow, cascades, their errata, and the LBR. */
#include "netburst.h"

#define FETCHES(rate) DOING(BPU, 3, 1, rate)

static void boot_fetching(unsigned errata, unsigned n, uint64_t preset, uint64_t cccr)
{
	power_on_pentium4(.model = 4, .threads = 2, .errata = errata);
	poke(COUNTER + n, preset);
	poke(BPU, EVENT(3, 1) | T0);
	poke(BPU + 1, EVENT(3, 1) | T0);
	poke(CCCR + n, RUNNING(0) | cccr);
}

TEST(the_interrupt_comes_on_the_count_after_overflow)
{
	boot_fetching(0, 0, MINUS(10), PMI_T1);
	run(9, FETCHES(1));
	assert_false(peek(CCCR) & OVF);
	run(1, FETCHES(1));
	run(99, FETCHES(0));
	assert_true(peek(CCCR) & OVF);
	assert_false(interrupted(1));
	run(1, FETCHES(1));
	assert_false(interrupted(0));
	assert_true(interrupted(1));
	run(5, FETCHES(1));
	assert_false(interrupted(1));
	assert_true(peek(CCCR) & OVF);
	assert_int_equal(peek(COUNTER), 6);

	boot_fetching(0, 0, MINUS(1), PMI_T0);
	run(1, FETCHES(1));
	poke(CCCR, RUNNING(0) | PMI_T0);
	run(1, FETCHES(1));
	assert_false(interrupted(0));
}

TEST(a_huge_batch_is_exact)
{
	boot_fetching(0, 0, 5, PMI_T0);
	run(UINT64_MAX, FETCHES(15));
	assert_int_equal(peek(COUNTER), MINUS(10));
	assert_true(interrupted(0));
	boot_fetching(0, 0, 5, 0);
	run(ONE(63), FETCHES(2));
	assert_int_equal(peek(COUNTER), 5);
	assert_true(peek(CCCR) & OVF);
}

TEST(forced_overflow_comes_with_every_count)
{
	boot_fetching(0, 0, 0, FORCE_OVF | PMI_T0);
	poke(CCCR + 2, STOPPED(0) | CASCADE);
	run(5, FETCHES(0));
	assert_false(interrupted(0));
	run(5, FETCHES(1));
	assert_true(interrupted(0));
	assert_true(peek(CCCR) & OVF);
	assert_int_equal(peek(COUNTER), 5);
	assert_int_equal(peek(COUNTER + 2), 4);
}

/* The counter whose overflow starts `destination`, found by trying all. */
static int source_of(unsigned destination, uint64_t how)
{
	int found = -1;

	for (unsigned source = 0; source < 18; source++) {
		power_on_pentium4(.model = 2);
		for (uint32_t escr = 0x3a0; escr < 0x3be; escr++)
			poke(escr, EVENT(1, 0));
		poke(MS, EVENT(1, 0));
		poke(MS + 1, EVENT(1, 0));
		poke(CCCR + source, OVF);
		poke(CCCR + destination, STOPPED(0) | ABOVE(15) | COMPLEMENT | how);
		run(1, FETCHES(0));
		if (peek(COUNTER + destination)) {
			assert_int_equal(found, -1);
			found = (int)source;
		}
	}
	return found;
}

TEST(cascades_join_the_documented_counters)
{
	static const unsigned pairs[][2] = { { 0, 2 },	{ 1, 3 },  { 4, 6 },   { 5, 7 },
					     { 8, 10 }, { 9, 11 }, { 12, 14 }, { 13, 15 } };

	for (size_t i = 0; i < LENGTH(pairs); i++) {
		assert_int_equal(source_of(pairs[i][0], CASCADE), pairs[i][1]);
		assert_int_equal(source_of(pairs[i][1], CASCADE), pairs[i][0]);
	}
	assert_int_equal(source_of(16, CASCADE), 14);
	assert_int_equal(source_of(17, CASCADE), 15);
	assert_int_equal(source_of(12, ONE(11)), 16);
	assert_int_equal(source_of(15, ONE(11)), 17);
	assert_int_equal(source_of(16, ONE(11)), 17);
	assert_int_equal(source_of(17, ONE(11)), 16);
}

TEST(a_cascade_starts_inside_a_batch_and_stops_with_the_flag)
{
	boot_fetching(0, 0, MINUS(100), 0);
	poke(CCCR + 2, STOPPED(0) | CASCADE);
	run(1000000000, FETCHES(3));
	assert_int_equal(peek(COUNTER), 3000000000 - 100);
	assert_int_equal(drain(2), 3000000000 - 34 * 3);
	poke(CCCR, RUNNING(0));
	run(10, FETCHES(3));
	assert_int_equal(drain(2), 0);
}

TEST(interrupt_errata_act_only_when_switched_on)
{
	for (unsigned on = 0; on < 2; on++) {
		boot_fetching(on * P4PMU_NETBURST_SIM_UNFLAGGED_OVERFLOW, 0, MINUS(5), PMI_T0);
		poke(CCCR + 2, STOPPED(0) | CASCADE);
		run(1000000000, FETCHES(1));
		assert_true(interrupted(0));
		assert_int_equal(peek(CCCR) & OVF, on ? 0 : OVF);

		boot_fetching(on * P4PMU_NETBURST_SIM_SILENT_CASCADE, 0, MINUS(5), PMI_T1);
		poke(COUNTER + 2, MINUS(5));
		poke(CCCR + 2, STOPPED(0) | CASCADE | PMI_T0);
		run(11, FETCHES(1));
		assert_true(peek(CCCR + 2) & OVF);
		assert_true(interrupted(1));
		assert_int_equal(interrupted(0), !on);

		boot_fetching(on * P4PMU_NETBURST_SIM_DEAD_PMI_T1, 0, MINUS(5), PMI_T0 | PMI_T1);
		run(6, FETCHES(1));
		assert_true(interrupted(0));
		assert_int_equal(interrupted(1), !on);
	}
}

TEST(counting_errata_act_only_when_switched_on)
{
	for (unsigned on = 0; on < 2; on++) {
		boot_fetching(on * P4PMU_NETBURST_SIM_DEAD_COUNTER1, 1, 0, 0);
		run(6, FETCHES(1));
		assert_int_equal(peek(COUNTER + 1), on ? 0 : 6);

		boot_fetching(on * P4PMU_NETBURST_SIM_LIVE_WRITE, 0, 7, 0);
		assert_int_equal(peek(COUNTER), 7);
		poke(CCCR, STOPPED(0));
		poke(COUNTER, 8);
		assert_int_equal(peek(COUNTER), 8 + on * ONE(32));
		poke(COUNTER, 9);
		poke(COUNTER, 9);
		assert_int_equal(peek(COUNTER), 9);
		poke(COUNTER, 9);
		run(1, FETCHES(1));
		poke(COUNTER, 9);
		assert_int_equal(peek(COUNTER), 9 + on * ONE(32));

		for (unsigned cycles = 1; cycles <= 3; cycles++) {
			boot_fetching(on * P4PMU_NETBURST_SIM_LOST_CARRY, 0, ONE(32) - 6, 0);
			run(cycles, FETCHES(3));
			uint64_t running = peek(COUNTER);
			poke(CCCR, STOPPED(0));
			assert_int_equal(running - peek(COUNTER), on && cycles == 2 ? ONE(32) : 0);
		}
	}
}

static void take_branches(unsigned thread, unsigned count)
{
	for (unsigned i = 1; i <= count; i++)
		assert_int_equal(p4pmu_netburst_sim_branch(rig.sim, thread, 0x1000 + i, 0x2000 + i),
				 0);
}

TEST(the_lbr_has_two_formats_and_one_stack_a_thread)
{
	power_on_pentium4(.model = 2);
	take_branches(0, 3);
	poke(0x1d9, 1);
	take_branches(0, 5);
	assert_int_equal(peek(0x1da), 1);
	assert_int_equal(peek(0x1dc), 0x0000200500001005);
	assert_int_equal(peek(0x1dd), 0x0000200200001002);

	power_on_pentium4(.model = 3, .threads = 2);
	assert_true(takes_on(1, 0x1d9, 1));
	take_branches(0, 3);
	take_branches(1, 18);
	assert_int_equal(peek(0x1da) | peek(0x681), 0);
	assert_int_equal(peek_on(1, 0x1da), 2);
	assert_int_equal(peek_on(1, 0x682), 0x1012);
	assert_int_equal(peek_on(1, 0x6c3), 0x2003);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_interrupt_comes_on_the_count_after_overflow),
		cmocka_unit_test(a_huge_batch_is_exact),
		cmocka_unit_test(forced_overflow_comes_with_every_count),
		cmocka_unit_test(cascades_join_the_documented_counters),
		cmocka_unit_test(a_cascade_starts_inside_a_batch_and_stops_with_the_flag),
		cmocka_unit_test(interrupt_errata_act_only_when_switched_on),
		cmocka_unit_test(counting_errata_act_only_when_switched_on),
		cmocka_unit_test(the_lbr_has_two_formats_and_one_stack_a_thread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
