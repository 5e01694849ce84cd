/* The driver on the model. The workload runs 1.25 instructions and 0.24 branches a cycle, three
 * quarters of them in problem state. */
#include "power8_test.h"
#include "support/rig.h"

#include "pmu/power8/power8.h"

enum { CTRL = 152, MMCR2 = 785, MMCRA, PMC1, PMC5 = 791, MMCR0 = 795, MMCR1 = 798, MMCRC = 851 };
#define FC UINT64_C(0x80000000)

static const uint32_t sprs[] = { MMCR0, MMCR1, MMCR2, MMCRA, 787, 788, 789, 790, 791, 792, MMCRC };

/* A frozen PMU with its last user's values still in it. */
static uint64_t leftover(uint32_t number)
{
	return number == MMCR0 ? FC | 0x4000 : 0x7fff0000 + number;
}

static int boot(void **state)
{
	(void)state;
	power_on_power8(NULL);
	for (size_t i = 0; i < LENGTH(sprs); i++)
		poke(sprs[i], leftover(sprs[i]));
	return 0;
}

static void assert_as_found(void)
{
	for (size_t i = 0; i < LENGTH(sprs); i++)
		assert_int_equal(peek(sprs[i]), leftover(sprs[i]));
}

#define DRIVE(driver_flags)                                                                        \
	OPTIONS(driver, .flags = (driver_flags), .plan = &OPTIONS(plan, .flags = P4PMU_PLAN_SPLIT))

static int open_around(const char *text, uint32_t flags, const char *reserved)
{
	struct p4pmu_plan_options plan = OPTIONS(plan, .flags = P4PMU_PLAN_SPLIT);

	assert_ok(p4pmu_registers_add(p4pmu_power8(), &plan.reserved, reserved, &rig.why), rig.why);
	return try_open(text, OPTIONS(driver, .flags = flags, .plan = &plan));
}

TEST(six_events_across_wraps)
{
	begin("cycles:u,instructions:k,branches,branch-misses,cache-misses,PM_INST_DISP",
	      DRIVE(P4PMU_DRIVER_VERIFY));
	for (unsigned i = 0; i < 400; i++) {
		p4pmu_sim_play(rig.sim, 100000000);
		assert_ok(p4pmu_driver_read(rig.driver, NULL, 0, &rig.why), rig.why);
	}
	assert_ok(p4pmu_driver_stop(rig.driver, &rig.why), rig.why);
	p4pmu_sim_play(rig.sim, 5000);
	assert_counts(30000000000, 12500000000, 9600000000, 240000000, 800000000, 60000000000);
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	assert_as_found();
}

TEST(a_late_read_is_unreliable)
{
	struct p4pmu_count count;

	begin("instructions", DRIVE(0));
	assert_int_equal(p4pmu_driver_safe_ns(rig.driver), UINT32_MAX / 40);
	p4pmu_sim_play(rig.sim, 5000000000);
	assert_ok(p4pmu_driver_read(rig.driver, &count, 1, &rig.why), rig.why);
	assert_int_equal(count.state, P4PMU_COUNT_UNRELIABLE);
}

TEST(the_hypervisor_is_a_level_of_its_own)
{
	begin("cycles:u,cycles:k,cycles:h,cycles", DRIVE(0));
	poke(CTRL, 1);
	p4pmu_power8_sim_set_msr(rig.sim, 1, 0x4000);
	p4pmu_power8_sim_set_msr(rig.sim, 21, UINT64_C(1) << 60);
	p4pmu_power8_sim_advance(rig.sim, 321, 0);
	assert_counts(20, 1, 300, 321);
}

/* Whichever counter an event lands on, only a run event stops while the thread is idle. */
TEST(stand_ins_keep_their_meaning)
{
	static const char *const events[][2] = { { "PM_CYC", "PM_RUN_CYC" },
						 { "PM_INST_CMPL", "PM_RUN_INST_CMPL" } };
	static const unsigned counters[][3] = { { 6, 2, 3 }, { 5, 4, 1 } };
	char text[128];

	for (unsigned i = 0; i < 36; i++) {
		unsigned run_cycles = i % 2, run_instructions = i / 2 % 2;

		boot(NULL);
		snprintf(text, sizeof text, "%s:counter=%u,%s:counter=%u", events[0][run_cycles],
			 counters[0][i / 4 % 3], events[1][run_instructions], counters[1][i / 12]);
		begin(text, DRIVE(0));
		p4pmu_power8_sim_advance(rig.sim, 1000, 300);
		poke(CTRL, 1);
		p4pmu_power8_sim_advance(rig.sim, 1050, 7);
		assert_counts(run_cycles ? 50 : 1050, run_instructions ? 7 : 307);
	}
}

TEST(interrupts_keep_the_period_and_lose_nothing)
{
	uint32_t overflowed[P4PMU_MAX_OVERFLOWS];
	unsigned served[2] = { 0 };

	begin("branches:period=240000000,PM_RUN_CYC",
	      DRIVE(P4PMU_DRIVER_INTERRUPTS | P4PMU_DRIVER_VERIFY));
	assert_int_equal(p4pmu_driver_interrupt(rig.driver, overflowed, &rig.why), 0);
	/* Each interrupt is served late, and PMC5 has no event to reload it. */
	for (unsigned i = 0; i < 50; i++) {
		p4pmu_sim_play(rig.sim, 210000000);
		if (!p4pmu_sim_take_interrupt(rig.sim, 0))
			continue;
		int count = p4pmu_driver_interrupt(rig.driver, overflowed, &rig.why);

		assert_in_range(count, 1, 2);
		while (count--)
			served[overflowed[count]]++;
		assert_false(p4pmu_sim_take_interrupt(rig.sim, 0));
	}
	assert_int_equal(served[0], 10);
	assert_int_equal(served[1], 4);
	assert_counts(2520000000, 10500000000);
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	assert_as_found();
}

TEST(a_reset_withdraws_a_pending_alert)
{
	begin("cycles:period=1000", DRIVE(P4PMU_DRIVER_INTERRUPTS));
	p4pmu_sim_play(rig.sim, 1500);
	assert_ok(p4pmu_driver_reset(rig.driver, &rig.why), rig.why);
	p4pmu_sim_play(rig.sim, 999);
	assert_false(p4pmu_sim_take_interrupt(rig.sim, 0));
	p4pmu_sim_play(rig.sim, 1);
	assert_true(p4pmu_sim_take_interrupt(rig.sim, 0));
}

TEST(a_failure_at_any_access_leaves_nothing)
{
	unsigned nth = 1;

	for (;; nth++) {
		p4pmu_sim_fail_access(rig.sim, nth);
		int status =
			try_open("cycles:u,r516080,mem_access", DRIVE(P4PMU_DRIVER_INTERRUPTS));

		p4pmu_sim_fail_access(rig.sim, 0);
		if (!status)
			break;
		assert_int_equal(status, P4PMU_E_REGISTER);
		assert_as_found();
	}
	assert_true(nth > 20);
	assert_int_equal(peek(MMCRC), (leftover(MMCRC) & ~0x700U) | 0x500);
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	assert_as_found();
}

TEST(a_running_pmu_is_busy_until_reset)
{
	static const struct {
		uint64_t mmcr0, mmcr1;
		bool busy;
	} cases[] = { { 0x10, 0, false }, { 0x30, 2, false },	  { FC, 2, false },
		      { 0x20, 0, true },  { FC | 0x80, 0, true }, { 0x10, 2, true } };

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_registers busy = { 0 };
		char text[64];

		poke(MMCR0, cases[i].mmcr0);
		poke(MMCR1, cases[i].mmcr1);
		assert_ok(p4pmu_port_survey(&POWER8, &rig.port, &busy, &rig.why), rig.why);
		p4pmu_registers_format(p4pmu_power8(), &busy, text, sizeof text);
		assert_string_equal(text,
				    cases[i].busy ? "PMC1, PMC2, PMC3, PMC4, PMC5, PMC6" : "");
	}
	assert_int_equal(try_open("cycles", DRIVE(0)), P4PMU_E_CONFLICT);
	assert_ok(p4pmu_port_reset(&POWER8, &rig.port, &rig.why), rig.why);
	for (size_t i = 0; sprs[i] != MMCRC; i++)
		assert_int_equal(peek(sprs[i]), i ? 0 : FC);
	begin("cycles", DRIVE(0));
}

TEST(reserved_registers_keep_their_fields)
{
	poke(MMCR1, UINT64_MAX);
	poke(MMCR2, UINT64_MAX);
	assert_ok(open_around("cycles", 0, "PMC1"), rig.why);
	assert_int_equal(peek(MMCR1), 0xf0000008ff1e0000);
	assert_int_equal(peek(MMCR2), 0xff80000000000000);
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	assert_ok(open_around("cycles", P4PMU_DRIVER_INTERRUPTS, "PMC5"), rig.why);
	assert_int_equal(peek(MMCR0), FC | 0x4008000);
	assert_int_equal(peek(PMC5), leftover(PMC5));
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	assert_ok(open_around("PM_RUN_CYC", 0, "MMCRA"), rig.why);
	assert_int_equal(peek(MMCRA), leftover(MMCRA));
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	assert_int_equal(open_around("cycles", 0, "MMCR0"), P4PMU_E_CONFLICT);
	assert_int_equal(open_around("branches", 0, "MMCR1"), P4PMU_E_CONFLICT);
	assert_ok(open_around("cycles", 0, "MMCR1"), rig.why);
	assert_int_equal(peek(MMCR1), UINT64_MAX);
}

TEST(ebb_opens_the_counters_to_problem_state)
{
	begin("PM_CYC:pmc=1:ebb", DRIVE(0));
	assert_int_equal(peek(MMCR0), 0x380010);
}

TEST(polling_leaves_alerts_off)
{
	begin("cycles:period=1000", DRIVE(0));
	p4pmu_sim_play(rig.sim, 1500);
	assert_int_equal(p4pmu_driver_interrupt(rig.driver, NULL, &rig.why), 1);
	assert_int_equal(peek(MMCR0), 0x10);
	assert_counts(1500);
}

/* Each named event, alone, counts something on the workload, and its alternative the same. */
TEST(every_event_counts)
{
	struct p4pmu_entry entry = { .size = sizeof entry };

	for (size_t i = 0; p4pmu_pmu_entry(p4pmu_power8(), i, &entry) == 1; i++) {
		struct p4pmu_count count;
		uint64_t codes[MAX_ALTERNATIVES], first = 0;

		if (entry.kind != P4PMU_ENTRY_EVENT)
			continue;
		for (int n = p4pmu_power8_alternatives(
			     config_of(event_from(POWER8, entry.name)).config, 1, codes);
		     n--;) {
			snprintf(entry.name, sizeof entry.name, "r%llx",
				 (unsigned long long)codes[n]);
			begin(entry.name, DRIVE(0));
			p4pmu_sim_play(rig.sim, 4000);
			assert_ok(p4pmu_driver_read(rig.driver, &count, 1, &rig.why), rig.why);
			assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
			first = first ? first : count.raw;
			assert_int_equal(count.raw, first);
			assert_int_equal(count.raw != 0, codes[n] != 0);
		}
	}
}

TEST(metrics_fit_one_pass_and_give_the_workloads_rates)
{
	static const double expected[] = { 1.25, 0.8, 2.5, 5, 1.6, 9, 35, 1e8 };
	const struct p4pmu_metric *metric;
	size_t i;

	for (i = 0; (metric = p4pmu_metric_at(p4pmu_power8(), i)); i++) {
		struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS];
		struct p4pmu_count counts[P4PMU_MAX_METRIC_EVENTS];
		int count = p4pmu_metric_events(&POWER8, metric, NULL, events, &rig.why);
		double value = 0;

		assert_ok(count, rig.why);
		assert_ok(p4pmu_driver_open(&rig.driver, rig.driver_memory,
					    sizeof rig.driver_memory, &POWER8, &rig.port, events,
					    count, NULL, &rig.why),
			  rig.why);
		assert_ok(p4pmu_driver_start(rig.driver, &rig.why), rig.why);
		p4pmu_sim_play(rig.sim, 4000000);
		assert_ok(p4pmu_driver_read(rig.driver, counts, count, &rig.why), rig.why);
		assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
		assert_int_equal(p4pmu_metric_compute(metric, counts, 4000000, &value),
				 P4PMU_COUNT_EXACT);
		assert_in_range((uint64_t)(1e6 * value / expected[i]), 999999, 1000000);
	}
	assert_int_equal(i, LENGTH(expected));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(six_events_across_wraps, boot),
		cmocka_unit_test_setup(a_late_read_is_unreliable, boot),
		cmocka_unit_test_setup(the_hypervisor_is_a_level_of_its_own, boot),
		cmocka_unit_test(stand_ins_keep_their_meaning),
		cmocka_unit_test_setup(interrupts_keep_the_period_and_lose_nothing, boot),
		cmocka_unit_test_setup(a_reset_withdraws_a_pending_alert, boot),
		cmocka_unit_test_setup(a_failure_at_any_access_leaves_nothing, boot),
		cmocka_unit_test_setup(a_running_pmu_is_busy_until_reset, boot),
		cmocka_unit_test_setup(reserved_registers_keep_their_fields, boot),
		cmocka_unit_test_setup(ebb_opens_the_counters_to_problem_state, boot),
		cmocka_unit_test_setup(polling_leaves_alerts_off, boot),
		cmocka_unit_test_setup(every_event_counts, boot),
		cmocka_unit_test_setup(metrics_fit_one_pass_and_give_the_workloads_rates, boot),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
