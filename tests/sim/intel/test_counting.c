/* The Intel simulator: registers, counters, extra registers and the built-in workload. */
#include "intel.h"

TEST(bad_arguments_are_refused)
{
	struct p4pmu_intel_sim_options options = { .model = KNL, .flags = 8 };
	struct p4pmu_intel_activity bad[] = { { 0, 0x10000, 1 }, { 0, 0xc0, 256 } };
	struct p4pmu_error why = NEW_ERROR;

	assert_int_equal(
		p4pmu_intel_sim_init(&rig.sim, rig.sim_memory, sizeof rig.sim_memory, NULL, &why),
		P4PMU_E_ARGUMENT);
	assert_contains(why.message, "0x57");
	assert_int_equal(p4pmu_intel_sim_init(&rig.sim, rig.sim_memory, 8, &options, NULL),
			 P4PMU_E_ARGUMENT);
	options.size = sizeof options;
	assert_int_equal(p4pmu_intel_sim_init(&rig.sim, rig.sim_memory, 8, &options, NULL),
			 P4PMU_E_ARGUMENT);
	options.flags = 0;
	assert_int_equal(p4pmu_intel_sim_init(&rig.sim, rig.sim_memory, 8, &options, NULL),
			 P4PMU_E_SPACE);
	assert_int_equal(p4pmu_intel_sim_branch(NULL, 1, 2, 0, 0), P4PMU_E_ARGUMENT);
	boot(SRF, 0);
	assert_int_equal(p4pmu_intel_sim_advance(rig.sim, &bad[0], 1, 1, 0), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_intel_sim_advance(rig.sim, &bad[1], 1, 1, 0), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_intel_sim_advance(rig.sim, NULL, 0, 1, 2), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_intel_sim_branch(rig.sim, 1, 2, 7, 0), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_intel_sim_branch(rig.sim, 1, 2, 0, 4), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_netburst_sim_advance(rig.sim, NULL, 0, 1), P4PMU_E_ARGUMENT);
}

TEST(each_model_has_its_registers_and_bits)
{
	/* The address, then its bits on Knights Landing and on Sierra Forest. */
	static const uint64_t registers[][3] = {
		{ EVTSEL + 1, 0xffffffff, 0xcffdfffff },
		{ EVTSEL + 4, 0, 0x4ffdfffff },
		{ EVTSEL + 8, 0, 0 },
		{ WIDE + 1, 0xffffffffff, 0xffffffffffff },
		{ FIXED + 2, 0xffffffffff, 0xffffffffffff },
		{ OFFCORE, 0x799ffbb6e7, 0x800ff3ffffffffff },
		{ OFFCORE + 1, 0x399ffbffe7, 0x000ff3ffffffffff },
		{ FIXED_CTRL, 0xfff, 0x11100000bbb },
		{ GLOBAL_CTRL, 0x700000003, 0x7000000ff },
		{ STATUS, 0, 0 },
		{ ACKNOWLEDGE, 0xc000000700000003, 0xfc800007000000ff },
		{ 0x3f2, 0, 0xffffffff },
		{ 0x345, 0, 0 },
		{ 0x1c8, 0x1ff, 0 },
		{ 0x1c9, 7, 0 },
		{ 0x3f1, 1, 0x7000000ff },
		{ 0x3f6, 0, 0xffff },
		{ 0x1329, 0, UINT64_MAX },
		{ 0x14ce, 0, 0x7f000f },
		{ 0x14cf, 0, 0x38 },
	};
	static const unsigned models[] = { KNL, KNM, SRF, GRR };

	for (size_t m = 0; m < LENGTH(models); m++) {
		unsigned present = 0;

		boot(models[m], 0);
		for (uint32_t address = 0; address < 0x2000; address++)
			present += exists(address);
		assert_int_equal(present, m < 2 ? 38 : 140);
		assert_int_equal(peek(0x345), m < 2 ? 0x2001 : 0x203f);
		for (size_t i = 0; i < LENGTH(registers); i++)
			assert_int_equal(writable_bits((uint32_t)registers[i][0]),
					 registers[i][1 + m / 2]);
	}
	boot(SRF, P4PMU_INTEL_SIM_NARROW_WRITES | P4PMU_INTEL_SIM_NO_LOGGING);
	assert_false(exists(WIDE) || takes(EVTSEL, ONE(35)) || peek(0x345) & ONE(13));
	poke(0x1a0, 0);
	assert_int_equal(peek(0x1a0), 0x1880);
}

TEST(a_narrow_write_is_sign_extended)
{
	boot(KNL, 0);
	poke(PMC, 0x1280000000);
	assert_int_equal(peek(WIDE), 0xff80000000);
	poke(PMC, 0x127fffffff);
	assert_int_equal(peek(PMC), 0x7fffffff);
	poke(WIDE, 0x1280000000);
	assert_int_equal(peek(PMC), 0x1280000000);
}

TEST(counters_obey_both_enables_and_the_mode)
{
	static const uint32_t events[] = { 0xc0, 0x3c, 0x300, 0x1c0 };

	boot(SRF, 0);
	poke(GLOBAL_CTRL, 0x7000000f7);
	poke(EVTSEL + 0, USR | 0xc0);
	poke(EVTSEL + 1, OS | 0xc0);
	poke(EVTSEL + 2, (USR | OS | 0xc0) & ~ONE(22));
	poke(EVTSEL + 3, USR | OS | 0xc0);
	poke(EVTSEL + 4, USR | OS | 0x300);
	poke(FIXED_CTRL, 0x312);
	for (unsigned i = 0; i < LENGTH(events); i++) {
		run(1, events[i], i + 1);
		run_with(10, events[i], i + 1, 0, KERNEL);
	}
	assert_int_equal(peek(PMC), 1);
	assert_int_equal(peek(PMC + 1), 10);
	assert_int_equal(peek(PMC + 2) | peek(PMC + 3) | peek(PMC + 4), 0);
	assert_int_equal(peek(FIXED), 1);
	assert_int_equal(peek(FIXED + 1), 20);
	assert_int_equal(peek(FIXED + 2), 33);
}

TEST(comparison_counts_cycles_and_edges)
{
	static const uint8_t rates[] = { 0, 2, 3, 3, 1, 200, 0, 1 };
	static const uint64_t cases[][2] = {
		{ 0, 2100 }, { INV, 2100 },	     { CMASK(3), 30 },
		{ EDGE, 2 }, { CMASK(3) | INV, 50 }, { CMASK(3) | INV | EDGE, 3 },
	};

	boot(SRF, 0);
	for (unsigned n = 0; n < LENGTH(cases); n++)
		poke(EVTSEL + n, USR | 0x105 | cases[n][0]);
	for (size_t i = 0; i < LENGTH(rates); i++)
		run(10, 0x105, rates[i]);
	for (unsigned n = 0; n < LENGTH(cases); n++)
		assert_int_equal(peek(PMC + n), cases[n][1]);
}

TEST(overflow_sets_the_status_and_interrupts_if_asked)
{
	boot(KNL, 0);
	poke(PMC + 1, 0xfffffffb);
	poke(EVTSEL + 1, USR | 0xc0);
	poke(FIXED, ONE(40) - 6);
	poke(FIXED_CTRL, 0xa);
	run(4, 0xc0, 1);
	assert_int_equal(peek(STATUS), 0);
	run(1, 0xc0, 1);
	assert_int_equal(peek(STATUS), 2);
	assert_false(interrupted(0));
	run(1, 0xc0, 1);
	assert_true(interrupted(0));
	poke(ACKNOWLEDGE, 2);
	assert_int_equal(peek(STATUS), ONE(32));
	assert_int_equal(peek(ACKNOWLEDGE), 0);
	poke(FIXED_CTRL, 0x7);
	run(ONE(63), 0xc0, 2);
	assert_false(interrupted(0));
	assert_int_equal(peek(STATUS), ONE(32) | 2);
	assert_int_equal(peek(PMC + 1), 1);
}

TEST(extra_registers_qualify_their_events)
{
	boot(KNL, 0);
	poke(OFFCORE, ONE(38) | 0x1);
	poke(OFFCORE + 1, ONE(16) | 0x1);
	poke(EVTSEL, USR | 0x1b7);
	poke(EVTSEL + 1, USR | 0x2b7);
	run_with(90, 0x1b7, 1, ONE(38) | 0x1, 0);
	run_with(1, 0x1b7, 1, ONE(21) | 0x1, 0);
	run_with(7, 0x3b7, 1, ONE(21) | 0x1, 0);
	run_with(7, 0x1b7, 1, ONE(21) | 0x2, 0);
	assert_int_equal(peek(PMC), 90);
	assert_int_equal(peek(PMC + 1), 1);

	boot(GRR, 0);
	poke(OFFCORE, ONE(23) | 0x3);
	poke(0x3f6, 8);
	poke(0x1329, 4);
	poke(EVTSEL, USR | 0x1b7);
	poke(EVTSEL + 1, USR | 0x5d0);
	poke(EVTSEL + 2, USR | 0x227);
	for (unsigned i = 0; i < 2; i++) {
		run_with(1 + i, 0x2b7, 1, ONE(22 + i) | 0x2, 0);
		run_with(1 + i, 0x5d0, 1, 8 + i, 0);
		run_with(1 + i, 0x127, 1, 2 << i, 0);
	}
	for (unsigned n = 0; n < 3; n++)
		assert_int_equal(peek(PMC + n), 2);
}

static uint64_t play(uint64_t select, uint64_t offcore, uint64_t cycles)
{
	boot(KNL, 0);
	poke(EVTSEL, select);
	poke(OFFCORE, offcore);
	p4pmu_sim_play(rig.sim, cycles);
	return peek(PMC);
}

TEST(the_workload_has_every_event_in_proportion)
{
	for (unsigned event = 1; event < 0x10000; event += event < 0x400 ? 1 : 61) {
		if (!(event & 0xff) || event == 0x2b7)
			continue;
		uint64_t user = play(USR | event, 0x10001, 1000);
		uint64_t kernel = play(OS | event, 0x10001, 1000);

		assert_true(user && kernel);
		assert_int_equal(play(USR | OS | event, 0x10001, 3000000000),
				 3000000 * (user + kernel));
	}
	assert_int_equal(play(USR | 0x3c, 0, 5000), 4000);
	assert_int_equal(play(OS | 0x3c, 0, 5000), 1000);
	assert_in_range(play(USR | OS | 0xc0, 0, 1000), 500, 2000);
	assert_in_range(play(USR | 0xc4, 0, 1000) / play(USR | 0xc5, 0, 1000), 10, 100);
	assert_int_equal(play(USR | EDGE | 0x305, 0, 9000), 9);
	assert_int_equal(play(USR | 0x1b7, 0x8000, 1000) | play(USR | 0x1b7, 0x10000, 1000), 0);
	assert_in_range(play(USR | 0x1b7, ONE(38) | 0x8000, 1000) /
				play(USR | 0x1b7, 0x18000, 1000),
			50, 300);
	assert_in_range(play(USR | 0x1b7, ONE(21) | 1, 1000), 1, play(USR | 0x1b7, 0x10001, 1000));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bad_arguments_are_refused),
		cmocka_unit_test(each_model_has_its_registers_and_bits),
		cmocka_unit_test(a_narrow_write_is_sign_extended),
		cmocka_unit_test(counters_obey_both_enables_and_the_mode),
		cmocka_unit_test(comparison_counts_cycles_and_edges),
		cmocka_unit_test(overflow_sets_the_status_and_interrupts_if_asked),
		cmocka_unit_test(extra_registers_qualify_their_events),
		cmocka_unit_test(the_workload_has_every_event_in_proportion),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
