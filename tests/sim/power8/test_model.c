/* The model's default behaviour, and what an emulator calls. test_replay.py covers QEMU's. */
#include "support/rig.h"

enum { CTRL = 152, SIER = 784, MMCR2, MMCRA, PMC1, PMC2, PMC3, PMC4, PMC5, PMC6 };
enum { MMCR0 = 795, SIAR, SDAR, MMCR1, MMCRC = 851, USER = -16 };
enum { FCS = 1 << 30, FCP = 1 << 29, FCM1 = 1 << 28, FCM0 = 1 << 27, PMAE = 1 << 26 };
enum { FCECE = 1 << 25, PMC1CE = 0x8000, PMCJCE = 0x4000, TRIGGER = 0x2000, C56RUN = 0x100 };
enum { PMAO = 0x80, FC14 = 0x20, FC56 = 0x10, FCWAIT = 2, FCHV = 1, PR = 0x4000, PMM = 4 };
#define FC UINT64_C(0x80000000)
#define NEGATIVE UINT64_C(0x80000000)
#define HV (UINT64_C(1) << 60)
#define PMCC(value) ((value) << 18)

static uint64_t now;

static void boot(uint32_t flags, uint64_t mmcr1)
{
	now = 0;
	power_on_power8(&OPTIONS(power8_sim, .flags = flags));
	poke(CTRL, 1);
	poke(MMCR1, mmcr1);
}

static void run(uint64_t ns, uint64_t instructions)
{
	p4pmu_power8_sim_advance(rig.sim, now += ns, instructions);
}

/* Which of PMC1-6 move, as bits 0-5. */
static unsigned moving(void)
{
	unsigned counters = 0;

	for (unsigned i = 0; i < 6; i++)
		poke(PMC1 + i, 0);
	run(10, 7);
	for (unsigned i = 0; i < 6; i++)
		counters |= (peek(PMC1 + i) != 0) << i;
	return counters;
}

TEST(creation_is_checked)
{
	struct p4pmu_power8_sim_options options = { sizeof options, 2 };
	struct p4pmu_error why = NEW_ERROR;

	assert_int_equal(p4pmu_power8_sim_init(&rig.sim, rig.sim_memory, sizeof rig.sim_memory,
					       &options, &why),
			 P4PMU_E_ARGUMENT);
	assert_contains(why.message, "flags");
	options = (struct p4pmu_power8_sim_options){ 0 };
	assert_int_equal(p4pmu_power8_sim_init(&rig.sim, rig.sim_memory, sizeof rig.sim_memory,
					       &options, NULL),
			 P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_power8_sim_init(&rig.sim, rig.sim_memory, 16, NULL, NULL),
			 P4PMU_E_SPACE);
	boot(0, 0);
	assert_int_equal(peek(MMCR0), FC);
	assert_int_equal(rig.port.write(rig.port.context, 793, 0), P4PMU_E_REGISTER);
}

TEST(selectors)
{
	static const struct {
		uint64_t mmcr1, counts[4], idle_counts[4];
	} cases[] = {
		{ 0x1e1e1e1e, { 10, 10, 10, 10 }, { 10, 10, 10, 10 } },
		{ 0x02020202, { 7, 7, 7, 7 }, { 7, 7, 7, 7 } },
		{ 0xf0f0f0f0, { 10 }, { 10 } },
		{ 0xfefefefe, { 7 }, { 7 } },
		{ 0xf4f4f4f4, { 0, 10 }, { 0 } },
		{ 0xfafafafa, { 10, 0, 0, 7 }, { 0 } },
		{ 0xd00e00041e1e0202, { 0, 0, 7 }, { 0, 0, 7 } }, /* units and a combine bit */
	};

	for (size_t i = 0; i < 2 * LENGTH(cases); i++) {
		boot(0, cases[i / 2].mmcr1);
		poke(CTRL, i % 2);
		poke(MMCR0, 0);
		run(10, 7);
		for (unsigned pmc = 0; pmc < 4; pmc++)
			assert_int_equal(peek(PMC1 + pmc), i % 2 ? cases[i / 2].counts[pmc]
								 : cases[i / 2].idle_counts[pmc]);
		assert_int_equal(peek(PMC5), i % 2 * 7);
		assert_int_equal(peek(PMC6), i % 2 * 10);
	}
}

TEST(mmcr0_freezes)
{
	static const struct {
		uint64_t mmcr0, msr;
		unsigned run, moving;
	} cases[] = {
		{ FC, 0, 1, 0 },
		{ FC14, 0, 1, 0x30 },
		{ FC56, 0, 1, 0x0f },
		{ FCS, 0, 1, 0 },
		{ FCP | FCHV | FCM1 | FCWAIT, 0, 1, 0x3f },
		{ FCP, PR, 1, 0 },
		{ FCS | FCHV, PR | HV, 1, 0x3f },
		{ FCHV, HV, 1, 0 },
		{ FCS | FCP, HV, 1, 0x3f },
		{ FCM0, 0, 1, 0 },
		{ FCM0, PMM, 1, 0x3f },
		{ FCM1, PMM, 1, 0 },
		{ TRIGGER, 0, 1, 0x01 },
		{ 0, 0, 0, 0x0f },
		{ C56RUN, 0, 0, 0x3f },
		{ C56RUN | FCWAIT, 0, 0, 0x30 },
		{ FC | FC56 | PMCC(3), 0, 1, 0x30 },
		{ C56RUN | PMCC(3), 0, 0, 0x0f },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		boot(0, 0x1e021e02);
		poke(CTRL, cases[i].run);
		poke(MMCR0, cases[i].mmcr0);
		p4pmu_power8_sim_set_msr(rig.sim, now, cases[i].msr);
		assert_int_equal(moving(), cases[i].moving);
		assert_int_equal(p4pmu_power8_sim_counts_instructions(rig.sim),
				 (cases[i].moving & 0x1a) != 0);
	}
}

TEST(mmcr2_freezes_one_counter_in_one_state)
{
	static const struct {
		unsigned bit, run;
		uint64_t msr;
	} states[] = { { 63, 1, 0 }, { 62, 1, PR }, { 57, 1, HV }, { 58, 0, HV | PR } };

	for (unsigned pmc = 0; pmc < 6; pmc++)
		for (size_t i = 0; i < LENGTH(states) * LENGTH(states); i++) {
			size_t freeze = i / 4, in = i % 4;
			bool frozen = freeze == in || (freeze == 1 && in == 3);

			boot(0, 0x1e021e02);
			poke(MMCR2, UINT64_C(1) << (states[freeze].bit - 9 * pmc));
			poke(CTRL, states[in].run);
			poke(MMCR0, C56RUN);
			p4pmu_power8_sim_set_msr(rig.sim, now, states[in].msr);
			assert_int_equal(moving(), 0x3f & ~(frozen << pmc));
		}
}

TEST(cycles_go_to_the_old_settings)
{
	uint64_t value = 0;

	boot(0, 0x1e000000);
	assert_int_equal(p4pmu_power8_sim_mtspr(rig.sim, 1000, MMCR0, FCP), 0);
	p4pmu_power8_sim_set_msr(rig.sim, 1300, PR);
	p4pmu_power8_sim_set_msr(rig.sim, 2000, 0);
	assert_int_equal(p4pmu_power8_sim_mfspr(rig.sim, 2020, PMC1, &value), 0);
	assert_int_equal(value, 320);
	assert_int_equal(p4pmu_power8_sim_mfspr(rig.sim, 5, PMC1 + USER, &value), 0);
	assert_int_equal(value, 320);
	assert_int_equal(rig.port.clock(rig.port.context), 2020);
}

TEST(counters_wrap_at_32_bits)
{
	boot(0, 0x1e020000);
	poke(PMC1, 0x1fffffffe);
	poke(PMC2, 0xffffffff);
	assert_int_equal(peek(PMC1), 0xfffffffe);
	poke(MMCR0, PMC1CE | PMCJCE);
	run(10, 7);
	assert_int_equal(peek(PMC1), 8);
	assert_int_equal(peek(PMC2), 6);
}

TEST(cycle_overflow_freezes_at_its_time)
{
	boot(0, 0x1e1e0000);
	poke(PMC1, NEGATIVE - 5);
	poke(MMCR0, PMC1CE | FCECE | PMAE);
	assert_int_equal(p4pmu_power8_sim_ns_to_overflow(rig.sim), 5);
	poke(PMC1, NEGATIVE - 100); /* puts it off */
	run(99, 0);
	assert_int_equal(p4pmu_power8_sim_ns_to_overflow(rig.sim), 1);
	assert_false(p4pmu_sim_take_interrupt(rig.sim, 0));
	run(5000, 0);
	assert_int_equal(peek(MMCR0), FC | PMC1CE | FCECE | PMAO);
	assert_int_equal(peek(PMC1), NEGATIVE);
	assert_int_equal(peek(PMC2), 100);
	assert_int_equal(p4pmu_power8_sim_ns_to_overflow(rig.sim), UINT64_MAX);
	assert_true(p4pmu_sim_take_interrupt(rig.sim, 0));
	assert_false(p4pmu_sim_take_interrupt(rig.sim, 0));

	/* The condition stands until the counter is reloaded, and the request until PMAO clears. */
	poke(MMCR0, PMC1CE | PMAE);
	assert_int_equal(peek(MMCR0), PMC1CE | PMAO);
	poke(MMCR0, 0);
	assert_false(p4pmu_sim_take_interrupt(rig.sim, 0));
	poke(MMCR0, PMAO);
	assert_true(p4pmu_sim_take_interrupt(rig.sim, 0));
}

TEST(mmcr1_arms_the_overflow)
{
	uint64_t mmcr0 = 0;

	boot(0, 0);
	poke(PMC3, NEGATIVE - 9);
	poke(MMCR0, PMCJCE | PMAE | FC56);
	poke(MMCR1, 0x1e00);
	assert_int_equal(p4pmu_power8_sim_mfspr(rig.sim, 9, MMCR0, &mmcr0), 0);
	assert_int_equal(mmcr0, PMCJCE | PMAO | FC56);
}

TEST(instruction_overflow_counts_on)
{
	boot(0, 0x02020000);
	poke(PMC1, NEGATIVE - 3);
	poke(PMC2, NEGATIVE - 50);
	poke(MMCR0, PMCJCE);
	assert_int_equal(p4pmu_power8_sim_instructions_to_overflow(rig.sim), UINT64_MAX);
	poke(MMCR0, PMCJCE | PMAE);
	assert_int_equal(p4pmu_power8_sim_instructions_to_overflow(rig.sim), 50);
	run(1, 49);
	assert_false(p4pmu_sim_take_interrupt(rig.sim, 0));
	run(1, 1);
	assert_true(p4pmu_sim_take_interrupt(rig.sim, 0));
	run(1, 10);
	assert_int_equal(peek(PMC2), NEGATIVE + 10);

	poke(PMC2, 0);
	poke(MMCR0, PMCJCE | PMAE | FC56);
	run(1, UINT64_C(1) << 32); /* right round */
	assert_true(p4pmu_sim_take_interrupt(rig.sim, 0));
}

TEST(pmc5_and_6_can_leave_the_pmu)
{
	boot(0, 0);
	poke(PMC5, NEGATIVE - 1);
	poke(PMC6, NEGATIVE - 1);
	poke(MMCR0, PMCC(3) | PMCJCE | PMAE);
	run(10, 7);
	assert_int_equal(peek(MMCR0), PMCC(3) | PMCJCE | PMAE);
}

TEST(trigger_waits_for_pmc1)
{
	for (unsigned by_cycles = 0; by_cycles < 2; by_cycles++) {
		boot(0, by_cycles ? 0x1e1e0000 : 0x021e0000);
		poke(PMC1, NEGATIVE - 10);
		poke(MMCR0, TRIGGER | PMAE);
		run(10, 10);
		run(4, 4);
		assert_int_equal(peek(MMCR0), PMAE);
		assert_int_equal(peek(PMC2), 4);
	}
}

TEST(problem_state_by_pmcc)
{
	enum {
		OK,
		P = P4PMU_POWER8_PRIVILEGED,
		F = P4PMU_POWER8_FACILITY,
		A = P4PMU_POWER8_ASSISTANCE
	};
	enum { NONE = P4PMU_POWER8_NOT_MINE };
	static const struct {
		uint32_t spr;
		int read[4], write[4];
	} cases[] = {
		{ MMCR0 + USER, { OK, F, OK, OK }, { A, F, OK, OK } },
		{ MMCR2 + USER, { OK, F, OK, OK }, { A, F, OK, OK } },
		{ MMCRA + USER, { OK, F, OK, OK }, { A, F, OK, OK } },
		{ PMC4 + USER, { OK, F, OK, OK }, { A, F, OK, OK } },
		{ PMC5 + USER, { OK, F, OK, F }, { A, F, OK, F } },
		{ PMC6 + USER, { OK, F, OK, F }, { A, F, OK, F } },
		{ MMCR1 + USER, { OK, F, OK, OK }, { P, P, P, P } },
		{ SIER + USER, { OK, F, OK, OK }, { P, P, P, P } },
		{ CTRL + USER, { OK, OK, OK, OK }, { P, P, P, P } },
		{ PMC1, { P, P, P, P }, { P, P, P, P } },
		{ MMCRC, { P, P, P, P }, { P, P, P, P } },
		{ 1, { NONE, NONE, NONE, NONE }, { NONE, NONE, NONE, NONE } },
	};
	uint64_t value = 0;

	for (size_t i = 0; i < 4 * LENGTH(cases); i++) {
		boot(0, 0);
		poke(MMCR0, PMCC(i % 4));
		p4pmu_power8_sim_set_msr(rig.sim, 0, PR | HV);
		assert_int_equal(p4pmu_power8_sim_mfspr(rig.sim, 0, cases[i / 4].spr, &value),
				 cases[i / 4].read[i % 4]);
		assert_int_equal(p4pmu_power8_sim_mtspr(rig.sim, 0, cases[i / 4].spr, 0),
				 cases[i / 4].write[i % 4]);
	}
	poke(SIER, 77);
	assert_int_equal(peek(SIER + USER), 77);
	p4pmu_power8_sim_set_msr(rig.sim, 0, 0);
	assert_int_equal(p4pmu_power8_sim_mtspr(rig.sim, 0, MMCRC, 5), P);
	p4pmu_power8_sim_set_msr(rig.sim, 0, HV);
	assert_int_equal(p4pmu_power8_sim_mtspr(rig.sim, 0, MMCRC, 5), OK);
	assert_int_equal(peek(MMCRC), 5);
}

TEST(other_events_count_where_selected)
{
	boot(0, 0xd00c0008b8b80042); /* 0x1d8b8, 0x200b8, nothing, 0x4c042 */
	poke(PMC4, NEGATIVE - 4);
	poke(MMCR0, PMCJCE | FCECE);
	p4pmu_power8_sim_add_events(rig.sim, 0xd8b8, 3);
	p4pmu_power8_sim_add_events(rig.sim, 0x1c042, 100);
	p4pmu_power8_sim_add_events(rig.sim, 0, 100);
	p4pmu_power8_sim_add_events(rig.sim, 0x4c042, 5);
	p4pmu_power8_sim_add_events(rig.sim, 0xd8b8, 100); /* frozen by now */
	assert_int_equal(peek(PMC1), 3);
	assert_int_equal(peek(PMC2), 0);
	assert_int_equal(peek(PMC3), 0);
	assert_int_equal(peek(PMC4), NEGATIVE + 1);
}

TEST(workload_is_steady_however_it_is_cut)
{
	uint64_t seed = 6;

	boot(0, 0x68f400f6);
	poke(CTRL, 0);
	poke(MMCR2, UINT64_C(1) << 54); /* PMC2 in problem state only */
	poke(MMCR0, 0);
	for (uint64_t left = 1000000, step; left; left -= step)
		p4pmu_sim_play(rig.sim, step = 1 + random_below(&seed, left < 9000 ? left : 9000));
	assert_int_equal(rig.port.clock(rig.port.context), 1000000);
	assert_int_equal(peek(PMC1), 240000);
	assert_int_equal(peek(PMC2), 750000);
	assert_int_equal(peek(PMC3), 0);
	assert_int_equal(peek(PMC4), 6000);
	assert_int_equal(peek(PMC5), 1250000);
	assert_int_equal(peek(PMC6), 1000000);
	p4pmu_sim_play(rig.sim, UINT64_C(1000) << 32); /* whole turns of every counter */
	assert_int_equal(peek(PMC1), 240000);
}

TEST(workload_stops_at_an_overflow)
{
	for (unsigned i = 0; i < 4; i++) {
		uint32_t pmc = i % 2 ? PMC5 : PMC6;

		boot(i / 2 ? P4PMU_POWER8_SIM_QEMU_7_2 : 0, 0x1e020000);
		poke(pmc, NEGATIVE - 5000);
		poke(MMCR0, PMCJCE | FCECE | PMAE);
		p4pmu_sim_play(rig.sim, UINT64_C(1) << 50);
		assert_int_equal(peek(pmc), NEGATIVE);
		assert_int_equal(peek(PMC1), i % 2 ? 4000 : 5000);
		assert_int_equal(peek(PMC2), i % 2 ? 5000 : 6250);
		assert_int_equal(p4pmu_sim_take_interrupt(rig.sim, 0), i < 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(creation_is_checked),
		cmocka_unit_test(selectors),
		cmocka_unit_test(mmcr0_freezes),
		cmocka_unit_test(mmcr2_freezes_one_counter_in_one_state),
		cmocka_unit_test(cycles_go_to_the_old_settings),
		cmocka_unit_test(counters_wrap_at_32_bits),
		cmocka_unit_test(cycle_overflow_freezes_at_its_time),
		cmocka_unit_test(mmcr1_arms_the_overflow),
		cmocka_unit_test(instruction_overflow_counts_on),
		cmocka_unit_test(pmc5_and_6_can_leave_the_pmu),
		cmocka_unit_test(trigger_waits_for_pmc1),
		cmocka_unit_test(problem_state_by_pmcc),
		cmocka_unit_test(other_events_count_where_selected),
		cmocka_unit_test(workload_is_steady_however_it_is_cut),
		cmocka_unit_test(workload_stops_at_an_overflow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
