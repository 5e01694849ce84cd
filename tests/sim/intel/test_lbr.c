/* The Intel simulator: both branch stacks, and event logging. */
#include "intel.h"

enum { SELECT = 0x1c8, TOS = 0x1c9, RING_FROM = 0x680, RING_TO = 0x6c0 };
enum { CTL = 0x14ce, DEPTH = 0x14cf, INFO = 0x1200, FROM = 0x1500, TO = 0x1600 };
enum { ANY_USER = 0x7f0005, FREEZE = 0x800, WRONG = P4PMU_INTEL_SIM_MISPREDICTED };

#define LOG ONE(35)

static void branch(uint64_t from, unsigned kind, unsigned state)
{
	assert_int_equal(p4pmu_intel_sim_branch(rig.sim, from, from + 0x100, kind, state), 0);
}

TEST(the_ring_wraps_and_flags_mispredictions)
{
	boot(KNL, 0);
	branch(1, 0, 0);
	poke(DEBUGCTL, 1);
	for (unsigned i = 1; i <= 8; i++)
		branch(i, 0, i == 2 ? WRONG : 0);
	branch(0xffffffff81000000, 0, KERNEL);
	assert_int_equal(peek(TOS), 1);
	assert_int_equal(peek(RING_FROM + 1), 0x7fffffff81000000);
	assert_int_equal(peek(RING_TO + 1), 0xffffffff81000100);
	assert_int_equal(peek(RING_FROM + 2), ONE(63) | 2);
}

TEST(each_filter_bit_stands_for_one_kind_or_mode)
{
	static const unsigned suppress[] = { 2, 6, 7, 4, 3, 5, 8 };
	static const unsigned select[] = { 16, 18, 17, 20, 19, 21, 22 };

	for (unsigned kind = 0; kind < 7; kind++)
		for (unsigned taken = 0; taken < 7 * 4; taken++) {
			unsigned mode = taken & 1, wanted_mode = taken >> 1 & 1;
			bool kept = taken / 4 == kind && mode == wanted_mode;

			boot(KNL, 0);
			poke(DEBUGCTL, 1);
			poke(SELECT, 0x1ff ^ ONE(suppress[kind]) ^ (wanted_mode ? 1 : 2));
			branch(1, taken / 4, mode);
			assert_int_equal(peek(TOS), kept);

			boot(SRF, 0);
			poke(CTL, 1 | ONE(select[kind]) | (wanted_mode ? 2 : 4));
			branch(1, taken / 4, mode);
			assert_int_equal(peek(FROM), kept);
			assert_int_equal(peek(INFO) >> 56, !kept ? 0 : kind < 6 ? kind : 8);
		}
}

TEST(entries_carry_cycles_and_saturating_counts)
{
	boot(SRF, 0);
	poke(CTL, ANY_USER);
	poke(EVTSEL + 0, USR | LOG | 0xc4);
	poke(EVTSEL + 1, USR | 0xc4);
	poke(EVTSEL + 3, USR | LOG | 0xc5);
	branch(1, 0, 0);
	run(2, 0xc4, 1);
	run(1, 0xc5, 1);
	branch(2, 0, WRONG);
	run(70000, 0xc5, 4);
	branch(3, 0, 0);
	assert_int_equal(peek(FROM), 3);
	assert_int_equal(peek(TO + 2), 0x101);
	assert_int_equal(peek(INFO + 2), 0);
	assert_int_equal(peek(INFO + 1), 0x9000004200000003);
	assert_int_equal(peek(INFO), 0x100000c00000ffff);
}

TEST(writing_the_depth_flushes)
{
	boot(SRF, 0);
	poke(CTL, ANY_USER);
	poke(EVTSEL, USR | LOG | 0xc4);
	branch(1, 0, 0);
	run(1, 0xc4, 1);
	assert_false(takes(DEPTH, 0) || takes(DEPTH, 40));
	assert_int_equal(peek(FROM), 1);
	poke(DEPTH, 8);
	assert_int_equal(peek(FROM) | peek(TO), 0);
	assert_false(exists(FROM + 8));
	for (unsigned i = 1; i <= 8; i++)
		branch(i, 0, 0);
	assert_int_equal(peek(FROM + 7), 1);
	assert_int_equal(peek(INFO + 7), 0);
}

TEST(call_stack_mode_pops_on_return)
{
	boot(SRF, 0);
	poke(CTL, 0x38000d);
	branch(1, P4PMU_INTEL_SIM_CALL, 0);
	branch(2, P4PMU_INTEL_SIM_INDIRECT_CALL, 0);
	branch(3, P4PMU_INTEL_SIM_RETURN, 0);
	assert_int_equal(peek(FROM), 1);
	assert_int_equal(peek(TO), 0x101);
	assert_int_equal(peek(INFO) >> 56, 4);
	assert_int_equal(peek(FROM + 1), 0);
	for (unsigned i = 2; i <= 32; i++)
		branch(i, P4PMU_INTEL_SIM_CALL, 0);
	branch(33, P4PMU_INTEL_SIM_RETURN, 0);
	assert_int_equal(peek(FROM + 30), 1);
	assert_int_equal(peek(FROM + 31), 0);
}

static void overflow(uint64_t debugctl)
{
	poke(DEBUGCTL, debugctl);
	poke(PMC, 0xffffffff);
	poke(EVTSEL, USR | INT | 0xc0);
	run(1, 0xc0, 1);
}

TEST(an_interrupt_freezes_the_stack_if_asked)
{
	boot(KNL, 0);
	overflow(1);
	assert_int_equal(peek(DEBUGCTL), 1);
	overflow(FREEZE | 1);
	assert_int_equal(peek(DEBUGCTL), FREEZE);

	boot(SRF, 0);
	poke(CTL, ANY_USER);
	overflow(FREEZE);
	branch(1, 0, 0);
	assert_int_equal(peek(STATUS), ONE(58) | 1);
	poke(ACKNOWLEDGE, ONE(58));
	branch(2, 0, 0);
	assert_int_equal(peek(FROM), 2);
	assert_int_equal(peek(FROM + 1), 0);
}

TEST(the_workload_fills_the_stack_however_it_is_cut_up)
{
	uint32_t watched[2 + 64] = { PMC, PMC + 1 };
	uint64_t seed = 2;

	for (unsigned i = 0; i < 64; i++)
		watched[2 + i] = (i < 32 ? FROM : INFO) + i % 32;
	for (int round = 0; round < 40; round++) {
		boot(SRF, 0);
		poke(CTL, round % 4 < 2 ? ANY_USER : 0x80005);
		poke(DEBUGCTL, round % 2 ? FREEZE : 0);
		poke(PMC, 0xffff0000 + random_below(&seed, 9000));
		poke(EVTSEL, USR | INT | LOG | 0xc0);
		poke(EVTSEL + 1, USR | EDGE | LOG | 0xc5);
		assert_same_play(&seed, 200000 + random_below(&seed, 9000), watched,
				 LENGTH(watched));
		assert_in_range(peek(FROM + 31), 0x401000, 0x402000);
	}
	boot(KNL, 0);
	poke(DEBUGCTL, 1);
	p4pmu_sim_play(rig.sim, 1000000000);
	for (unsigned i = 0; i < 8; i++)
		assert_int_not_equal(peek(RING_TO + i), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_ring_wraps_and_flags_mispredictions),
		cmocka_unit_test(each_filter_bit_stands_for_one_kind_or_mode),
		cmocka_unit_test(entries_carry_cycles_and_saturating_counts),
		cmocka_unit_test(writing_the_depth_flushes),
		cmocka_unit_test(call_stack_mode_pops_on_return),
		cmocka_unit_test(an_interrupt_freezes_the_stack_if_asked),
		cmocka_unit_test(the_workload_fills_the_stack_however_it_is_cut_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
