/* The driver on Knights Landing and Sierra Forest, where it also has the branch stack. */
#include "pmu/evtsel/driver/driver_test.h"

enum { LOGGING = P4PMU_BRANCH_ANY | P4PMU_BRANCH_COUNTERS };

static void power_on(const struct p4pmu_pmu *pmu, uint32_t flags)
{
	power_on_intel(
		pmu, OPTIONS(intel_sim, .model = pmu == p4pmu_knl() ? 0x57 : 0xaf, .flags = flags));
}

static void run(uint64_t cycles, unsigned state)
{
	static const struct p4pmu_intel_activity activities[] = {
		{ 0, 0x003c, 1 },	    { 0, 0x00c0, 2 },
		{ 0, 0x0300, 3 },	    { 0, 0x00c4, 1 },
		{ 0, 0x0280, 5 },	    { 0x80800001, 0x01b7, 7 },
		{ 0x80200002, 0x01b7, 11 }, { 0x4000000001, 0x01b7, 40 },
		{ 20, 0x05d0, 13 },	    { 0x10, 0x0127, 17 },
	};

	assert_int_equal(
		p4pmu_intel_sim_advance(rig.sim, activities, LENGTH(activities), cycles, state), 0);
}

TEST(knights_landing_counts_on_all_five_counters)
{
	power_on(p4pmu_knl(), 0);
	begin("OFFCORE_RESPONSE.ANY_RFO.MCDRAM:k,OFFCORE_RESPONSE.DEMAND_DATA_RD.OUTSTANDING:u,"
	      "cycles:u:any,instructions:k,ref-cycles",
	      DRIVE(0, 0));
	assert_int_equal(peek(FIXED_CTRL), 0x361);
	run(1000, 0);
	run(10, P4PMU_INTEL_SIM_KERNEL);
	assert_counts(110, 40000, 1000, 20, 3030);
}

TEST(sierra_forest_counts_through_its_extra_registers)
{
	power_on(p4pmu_srf(), 0);
	begin("OCR.DEMAND_RFO,OCR.DEMAND_RFO:k,OCR:0x800001,MEM_UOPS_RETIRED.LOAD_LATENCY_GT_16,"
	      "r127:snoop_rsp=0x10,r227:snoop_rsp=1,ICACHE.MISSES:c=5,ICACHE.MISSES:c=6:i:e,cycles,"
	      "instructions,ref-cycles",
	      DRIVE(0, 0));
	run(1000, 0);
	assert_counts(11000, 0, 7000, 13000, 17000, 0, 1000, 1, 1000, 2000, 3000);
}

TEST(counts_are_widened_across_wraps)
{
	for (unsigned width = 40; width <= 48; width += 8) {
		power_on(width == 40 ? p4pmu_knl() : p4pmu_srf(), 0);
		begin("ICACHE.MISSES,instructions", DRIVE(0, 0));
		for (uint64_t step = ONE(width - 9), i = 1; i <= 600; i++) {
			run(step, 0);
			assert_counts(5 * step * i, 2 * step * i);
		}
	}
}

TEST(other_users_keep_their_counters_and_their_bits)
{
	struct p4pmu_registers busy;
	struct snapshot before;
	char names[128];

	power_on(p4pmu_srf(), 0);
	poke(0x1a6, 0x10002);
	poke(EVTSEL, 0x4301b7);
	poke(EVTSEL + 1, 0x1300c4); /* left behind, and not enabled */
	poke(0x3f1, 1 << 2);
	poke(FIXED_CTRL, 0xb0);
	poke(0x14ce, 0x7f0005);
	poke(GLOBAL_CTRL, FIXED(1) | 1);
	take(&before);
	assert_ok(p4pmu_port_survey(&rig.machine, &rig.port, &busy, &rig.why), rig.why);
	p4pmu_registers_format(rig.machine.pmu, &busy, names, sizeof names);
	assert_string_equal(names, "PMC0, PMC2, FIXED_CTR1, OFFCORE_RSP_0, LBR_CTL");
	assert_int_equal(try_open("branches", DRIVE(0, P4PMU_BRANCH_ANY)), P4PMU_E_CONFLICT);
	assert_int_equal(try_open("branches:log", DRIVE(0, 0)), P4PMU_E_CONFLICT);

	begin("cycles,instructions,OCR:0x800001", DRIVE(0, 0));
	assert_int_equal(peek(FIXED_CTRL), 0xb3);
	assert_int_equal(peek(GLOBAL_CTRL), FIXED(0) | FIXED(1) | 0xb);
	assert_int_equal(peek(0x1a7), 0x800001);
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	assert_restored(&before);

	run(ONE(48), 0);
	assert_int_not_equal(peek(STATUS), 0);
	assert_ok(p4pmu_port_reset(&rig.machine, &rig.port, &rig.why), rig.why);
	assert_ok(p4pmu_port_survey(&rig.machine, &rig.port, &busy, &rig.why), rig.why);
	assert_int_equal(p4pmu_registers_format(rig.machine.pmu, &busy, names, sizeof names), 0);
	assert_int_equal(peek(0xc1) | peek(0x30a) | peek(0x1a6) | peek(GLOBAL_CTRL) | peek(STATUS),
			 0);
}

TEST(linux_rewriting_the_global_control_starts_nothing)
{
	struct p4pmu_count count;

	power_on(p4pmu_knl(), 0);
	begin("instructions,branches", DRIVE(P4PMU_DRIVER_VERIFY, 0));
	run(100, 0);
	assert_ok(p4pmu_driver_stop(rig.driver, &rig.why), rig.why);
	poke(GLOBAL_CTRL, 0x700000003);
	run(7777, 0);
	assert_ok(p4pmu_driver_start(rig.driver, &rig.why), rig.why);
	run(100, 0);
	assert_counts(400, 200);

	poke(FIXED_CTRL, 0xb0); /* Linux's own view of the register, without our counter */
	assert_ok(p4pmu_driver_read(rig.driver, &count, 1, &rig.why), rig.why);
	assert_int_equal(count.state, P4PMU_COUNT_UNRELIABLE);
}

TEST(an_overflow_is_served_with_or_without_full_width_writes)
{
	for (unsigned i = 0; i < 4; i++) {
		uint32_t events[P4PMU_MAX_OVERFLOWS];

		power_on(i % 2 ? p4pmu_knl() : p4pmu_srf(),
			 i / 2 ? P4PMU_INTEL_SIM_NARROW_WRITES : 0);
		begin("instructions:period=3000,branches:period=1000",
		      DRIVE(P4PMU_DRIVER_INTERRUPTS, 0));
		run(999, 0);
		assert_int_equal(p4pmu_driver_interrupt(rig.driver, events, &rig.why), 0);
		run(1, 0);
		assert_int_equal(p4pmu_sim_take_interrupt(rig.sim, 0), 1);
		assert_int_equal(p4pmu_driver_interrupt(rig.driver, events, &rig.why), 1);
		assert_int_equal(events[0], 1);
		run(500, 0);
		assert_int_equal(p4pmu_sim_take_interrupt(rig.sim, 0), 1);
		assert_int_equal(p4pmu_driver_interrupt(rig.driver, events, &rig.why), 1);
		assert_int_equal(events[0], 0);
		assert_int_equal(peek(STATUS), 0);
		assert_counts(3000, 1500);
	}
}

static void jump(uint64_t from, unsigned kind, unsigned state)
{
	assert_int_equal(p4pmu_intel_sim_branch(rig.sim, from, from + 0x100, kind, state), 0);
}

TEST(the_ring_gives_the_newest_eight_that_pass_the_filter)
{
	struct p4pmu_branch branches[P4PMU_MAX_BRANCHES];

	power_on(p4pmu_knl(), 0);
	for (uint32_t i = 0; i < 8; i++) {
		poke(0x680 + i, 0xdead);
		poke(0x6c0 + i, 0xdead);
	}
	begin("cycles:u", DRIVE(0, P4PMU_BRANCH_COND));
	for (uint32_t i = 0; i < 8; i++)
		assert_int_equal(peek(0x680 + i) | peek(0x6c0 + i), 0);
	assert_int_equal(p4pmu_driver_branches(rig.driver, branches, 64, &rig.why), 0);
	for (unsigned i = 1; i <= 11; i++) {
		jump(i, P4PMU_INTEL_SIM_CONDITIONAL, i % 2 ? P4PMU_INTEL_SIM_MISPREDICTED : 0);
		jump(98, P4PMU_INTEL_SIM_CONDITIONAL, P4PMU_INTEL_SIM_KERNEL);
		jump(99, P4PMU_INTEL_SIM_CALL, 0);
		assert_int_equal(p4pmu_driver_branches(rig.driver, branches, 64, &rig.why),
				 i < 8 ? i : 8);
	}
	for (unsigned age = 0; age < 8; age++) {
		assert_int_equal(branches[age].from, 11 - age);
		assert_int_equal(branches[age].to, 0x10b - age);
		assert_int_equal(branches[age].flags, age % 2 ? P4PMU_BRANCH_WAS_PREDICTED
							      : P4PMU_BRANCH_WAS_MISPREDICTED);
	}
	assert_int_equal(p4pmu_driver_branches(rig.driver, branches, 3, &rig.why), 3);
}

TEST(recording_pauses_while_the_stack_is_read)
{
	struct p4pmu_access log[8];
	struct p4pmu_branch branch;

	power_on(p4pmu_srf(), 0);
	begin("cycles", DRIVE(0, P4PMU_BRANCH_ANY));
	p4pmu_sim_log(rig.sim, log, LENGTH(log));
	assert_int_equal(p4pmu_driver_branches(rig.driver, &branch, 1, &rig.why), 0);
	p4pmu_sim_log(rig.sim, NULL, 0);
	assert_int_equal(log[1].flags, P4PMU_ACCESS_WRITE);
	assert_int_equal(log[1].value, 0x7f0006);
	assert_int_equal(log[2].address, 0x1500);
	assert_int_equal(peek(0x14ce), 0x7f0007);
}

TEST(each_fixed_counter_leaves_the_others_alone)
{
	static const char *const events[] = { "instructions:k", "cycles:k", "ref-cycles:k" };

	for (unsigned n = 0; n < LENGTH(events); n++) {
		uint64_t others = 0xfff & ~(0xfU << 4 * n);

		power_on(p4pmu_knl(), 0);
		poke(FIXED_CTRL, others | 0xcU << 4 * n); /* ours has stale bits, and is off */
		begin(events[n], DRIVE(0, 0));
		assert_int_equal(peek(FIXED_CTRL), others | 1U << 4 * n);
	}
}

TEST(logged_counts_come_in_the_order_of_the_events)
{
	struct p4pmu_branch branches[P4PMU_MAX_BRANCHES];

	power_on(p4pmu_srf(), 0);
	begin("instructions:log:counter=3,ref-cycles,ICACHE.MISSES:log:counter=0,branches:log",
	      DRIVE(0, LOGGING));
	for (unsigned i = 1; i <= 40; i++) {
		run(1, 0);
		jump(i, P4PMU_INTEL_SIM_RETURN, 0);
	}
	assert_int_equal(p4pmu_driver_branches(rig.driver, branches, 64, &rig.why), 32);
	for (unsigned age = 0; age < 32; age++) {
		struct p4pmu_branch expected = { 40 - age, 0x128 - age,
						 1,	   P4PMU_BRANCH_WAS_PREDICTED,
						 6,	   3,
						 1 << 1,   { 2, 3, 1 } };

		assert_memory_equal(&branches[age], &expected, sizeof expected);
	}
	assert_int_equal(p4pmu_driver_branches(rig.driver, branches, 3, &rig.why), 3);
}

TEST(the_stack_is_flushed_when_a_logging_counter_changes_hands)
{
	struct p4pmu_branch branches[P4PMU_MAX_BRANCHES];

	power_on(p4pmu_srf(), 0);
	poke(0x1500, 0xdead);
	begin("branches:counter=0,instructions:counter=0", DRIVE(0, LOGGING));
	for (unsigned pass = 0; pass < 2; pass++) {
		assert_ok(p4pmu_driver_select(rig.driver, pass, &rig.why), rig.why);
		assert_int_equal(p4pmu_driver_branches(rig.driver, branches, 64, &rig.why), 0);
		run(1, 0);
		jump(1, P4PMU_INTEL_SIM_JUMP, 0);
		assert_int_equal(p4pmu_driver_branches(rig.driver, branches, 64, &rig.why), 1);
	}
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	assert_int_equal(peek(0x1500), 0);

	poke(0x1500, 0xdead);
	begin("branches:log", DRIVE(0, 0));
	assert_int_equal(peek(0x1500), 0);

	struct p4pmu_plan_info info = { .size = sizeof info };
	char used[64];
	assert_int_equal(p4pmu_plan_describe(p4pmu_driver_plan(rig.driver), &info), 0);
	p4pmu_registers_format(rig.machine.pmu, &info.used, used, sizeof used);
	assert_string_equal(used, "PMC0, LBR_CTL");
}

TEST(an_interrupt_freezes_the_stack_until_it_is_served)
{
	for (unsigned i = 0; i < 2; i++) {
		struct p4pmu_branch branch;

		power_on(i ? p4pmu_knl() : p4pmu_srf(), 0);
		begin("branches:period=10", DRIVE(P4PMU_DRIVER_INTERRUPTS, P4PMU_BRANCH_ANY));
		jump(1, P4PMU_INTEL_SIM_JUMP, 0);
		run(10, 0);
		jump(2, P4PMU_INTEL_SIM_FAR, P4PMU_INTEL_SIM_KERNEL);
		assert_int_equal(p4pmu_driver_branches(rig.driver, &branch, 1, &rig.why), 1);
		assert_int_equal(branch.from, 1);
		assert_int_equal(p4pmu_driver_interrupt(rig.driver, NULL, &rig.why), 1);
		jump(3, P4PMU_INTEL_SIM_JUMP, 0);
		assert_int_equal(p4pmu_driver_branches(rig.driver, &branch, 1, &rig.why), 1);
		assert_int_equal(branch.from, 3);
	}
	power_on(p4pmu_srf(), 0);
	begin("branches:period=10", DRIVE(P4PMU_DRIVER_INTERRUPTS, P4PMU_BRANCH_ANY));
	run(10, 0);
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	begin("branches:period=10", DRIVE(P4PMU_DRIVER_INTERRUPTS, P4PMU_BRANCH_CALL_STACK));
	assert_int_equal(peek(STATUS), 0);
	assert_int_equal(peek(DEBUGCTL), 0);
}

/* Returns the first failure. Closing tries a failed write again, so it must succeed. */
static int whole_session(void)
{
	uint64_t filter = rig.machine.pmu == p4pmu_knl() ? P4PMU_BRANCH_ANY : LOGGING;
	struct p4pmu_branch branches[4];
	int status = try_open("LLC-loads,branches:period=50,cycles,instructions:u",
			      DRIVE(P4PMU_DRIVER_INTERRUPTS, filter));

	if (status < 0)
		return status;
	status = p4pmu_driver_start(rig.driver, &rig.why);
	jump(1, P4PMU_INTEL_SIM_JUMP, 0);
	if (status >= 0)
		status = p4pmu_driver_branches(rig.driver, branches, LENGTH(branches), &rig.why);
	run(60, 0);
	if (status >= 0)
		status = p4pmu_driver_interrupt(rig.driver, NULL, &rig.why);
	if (status >= 0)
		status = p4pmu_driver_stop(rig.driver, &rig.why);
	assert_int_equal(p4pmu_driver_close(rig.driver, NULL), 0);
	return status;
}

TEST(every_register_is_restored_whichever_access_fails)
{
	fail_each_access("knl", whole_session);
	fail_each_access("srf", whole_session);
}

TEST(a_reset_reports_whichever_access_fails)
{
	power_on(p4pmu_srf(), 0);
	p4pmu_sim_log(rig.sim, NULL, 0);
	assert_int_equal(p4pmu_port_reset(&rig.machine, &rig.port, NULL), 0);
	for (uint64_t nth = p4pmu_sim_access_count(rig.sim); nth; nth--) {
		p4pmu_sim_fail_access(rig.sim, nth);
		assert_int_equal(p4pmu_port_reset(&rig.machine, &rig.port, NULL), P4PMU_E_REGISTER);
	}
}

TEST(only_our_own_fields_of_the_shared_registers_are_restored)
{
	power_on(p4pmu_knl(), 0);
	begin("instructions,cycles,branches", DRIVE(0, 0));
	uint32_t select = peek(0x186) ? 0x186 : 0x187;
	/* Linux takes the fixed counter of cycles, and the general one for the same event. */
	poke(FIXED_CTRL, 0xb3);
	poke(0x30a, 77);
	poke(select, 0x5300c4);
	poke(GLOBAL_CTRL, 0x700000003);
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	assert_int_equal(peek(FIXED_CTRL), 0xb0);
	assert_int_equal(peek(0x30a), 77);
	assert_int_equal(peek(select), 0x5300c4);
	assert_int_equal(peek(GLOBAL_CTRL), 0x600000003);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(knights_landing_counts_on_all_five_counters),
		cmocka_unit_test(sierra_forest_counts_through_its_extra_registers),
		cmocka_unit_test(counts_are_widened_across_wraps),
		cmocka_unit_test(other_users_keep_their_counters_and_their_bits),
		cmocka_unit_test(linux_rewriting_the_global_control_starts_nothing),
		cmocka_unit_test(an_overflow_is_served_with_or_without_full_width_writes),
		cmocka_unit_test(the_ring_gives_the_newest_eight_that_pass_the_filter),
		cmocka_unit_test(recording_pauses_while_the_stack_is_read),
		cmocka_unit_test(each_fixed_counter_leaves_the_others_alone),
		cmocka_unit_test(logged_counts_come_in_the_order_of_the_events),
		cmocka_unit_test(the_stack_is_flushed_when_a_logging_counter_changes_hands),
		cmocka_unit_test(an_interrupt_freezes_the_stack_until_it_is_served),
		cmocka_unit_test(every_register_is_restored_whichever_access_fails),
		cmocka_unit_test(a_reset_reports_whichever_access_fails),
		cmocka_unit_test(only_our_own_fields_of_the_shared_registers_are_restored),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
