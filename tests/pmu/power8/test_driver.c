/* The driver on the model. The workload runs 1.25 instructions and 0.24 branches a cycle, three
 * quarters of them in problem state. */
#include <p4pmu/driver.h>
#include <p4pmu/metric.h>
#include <p4pmu/power8_sim.h>

#include "power8_test.h"

#include "pmu/power8/power8.h"

enum { CTRL = 152, MMCR2 = 785, MMCRA, PMC1, PMC5 = 791, MMCR0 = 795, MMCR1 = 798, MMCRC = 851 };
#define FC UINT64_C(0x80000000)

static const uint32_t sprs[] = { MMCR0, MMCR1, MMCR2, MMCRA, 787, 788, 789, 790, 791, 792, MMCRC };
static uint64_t sim_memory[P4PMU_SIM_SIZE_MAX / 8];
static uint64_t driver_memory[P4PMU_DRIVER_SIZE_MAX(MOST_EVENTS) / 8];
static struct p4pmu_sim *sim;
static struct p4pmu_port port = { .size = sizeof port };
static struct p4pmu_driver *driver;
static struct p4pmu_error why = { .size = sizeof why };

static uint64_t spr(uint32_t number)
{
	uint64_t value = 0;

	assert_int_equal(port.read(port.context, number, &value), 0);
	return value;
}

static void set_spr(uint32_t number, uint64_t value)
{
	assert_int_equal(port.write(port.context, number, value), 0);
}

/* A frozen PMU with its last user's values still in it. */
static uint64_t leftover(uint32_t number)
{
	return number == MMCR0 ? FC | 0x4000 : 0x7fff0000 + number;
}

static int boot(void **state)
{
	(void)state;
	assert_ok(p4pmu_power8_sim_init(&sim, sim_memory, sizeof sim_memory, NULL, &why), why);
	assert_int_equal(p4pmu_sim_port(sim, 0, &port), 0);
	for (size_t i = 0; i < LENGTH(sprs); i++)
		set_spr(sprs[i], leftover(sprs[i]));
	return 0;
}

static void assert_as_found(void)
{
	for (size_t i = 0; i < LENGTH(sprs); i++)
		assert_int_equal(spr(sprs[i]), leftover(sprs[i]));
}

static int open_driver(const char *text, uint32_t flags, const char *reserved)
{
	struct p4pmu_plan_options plan = { .size = sizeof plan, .flags = P4PMU_PLAN_SPLIT };
	struct p4pmu_driver_options options = { sizeof options, flags, 0, &plan };
	struct p4pmu_event events[MOST_EVENTS];

	if (reserved)
		assert_ok(p4pmu_registers_add(p4pmu_power8(), &plan.reserved, reserved, &why), why);
	return p4pmu_driver_open(&driver, driver_memory, sizeof driver_memory, POWER8, &port,
				 events, parse_events(text, events), &options, &why);
}

static void start(const char *text, uint32_t flags)
{
	assert_ok(open_driver(text, flags, NULL), why);
	assert_ok(p4pmu_driver_start(driver, &why), why);
}

static void assert_counts(const uint64_t *expected, size_t count)
{
	struct p4pmu_count counts[MOST_EVENTS];

	assert_ok(p4pmu_driver_read(driver, counts, count, &why), why);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(counts[i].raw, expected[i]);
		assert_int_equal(counts[i].state, P4PMU_COUNT_EXACT);
	}
}

#define ASSERT_COUNTS(...)                                                                         \
	assert_counts((const uint64_t[]){ __VA_ARGS__ },                                           \
		      LENGTH(((const uint64_t[]){ __VA_ARGS__ })))

TEST(six_events_across_wraps)
{
	start("cycles:u,instructions:k,branches,branch-misses,cache-misses,PM_INST_DISP",
	      P4PMU_DRIVER_VERIFY);
	for (unsigned i = 0; i < 400; i++) {
		p4pmu_sim_play(sim, 100000000);
		assert_ok(p4pmu_driver_read(driver, NULL, 0, &why), why);
	}
	assert_ok(p4pmu_driver_stop(driver, &why), why);
	p4pmu_sim_play(sim, 5000);
	ASSERT_COUNTS(30000000000, 12500000000, 9600000000, 240000000, 800000000, 60000000000);
	assert_ok(p4pmu_driver_close(driver, &why), why);
	assert_as_found();
}

TEST(a_late_read_is_unreliable)
{
	struct p4pmu_count count;

	start("instructions", 0);
	assert_int_equal(p4pmu_driver_safe_ns(driver), UINT32_MAX / 40);
	p4pmu_sim_play(sim, 5000000000);
	assert_ok(p4pmu_driver_read(driver, &count, 1, &why), why);
	assert_int_equal(count.state, P4PMU_COUNT_UNRELIABLE);
}

TEST(the_hypervisor_is_a_level_of_its_own)
{
	start("cycles:u,cycles:k,cycles:h,cycles", 0);
	set_spr(CTRL, 1);
	p4pmu_power8_sim_set_msr(sim, 1, 0x4000);
	p4pmu_power8_sim_set_msr(sim, 21, UINT64_C(1) << 60);
	p4pmu_power8_sim_advance(sim, 321, 0);
	ASSERT_COUNTS(20, 1, 300, 321);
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
		start(text, 0);
		p4pmu_power8_sim_advance(sim, 1000, 300);
		set_spr(CTRL, 1);
		p4pmu_power8_sim_advance(sim, 1050, 7);
		ASSERT_COUNTS(run_cycles ? 50 : 1050, run_instructions ? 7 : 307);
	}
}

TEST(interrupts_keep_the_period_and_lose_nothing)
{
	uint32_t overflowed[P4PMU_MAX_OVERFLOWS];
	unsigned served[2] = { 0 };

	start("branches:period=240000000,PM_RUN_CYC",
	      P4PMU_DRIVER_INTERRUPTS | P4PMU_DRIVER_VERIFY);
	assert_int_equal(p4pmu_driver_interrupt(driver, overflowed, &why), 0);
	/* Each interrupt is served late, and PMC5 has no event to reload it. */
	for (unsigned i = 0; i < 50; i++) {
		p4pmu_sim_play(sim, 210000000);
		if (!p4pmu_sim_take_interrupt(sim, 0))
			continue;
		int count = p4pmu_driver_interrupt(driver, overflowed, &why);

		assert_in_range(count, 1, 2);
		while (count--)
			served[overflowed[count]]++;
		assert_false(p4pmu_sim_take_interrupt(sim, 0));
	}
	assert_int_equal(served[0], 10);
	assert_int_equal(served[1], 4);
	ASSERT_COUNTS(2520000000, 10500000000);
	assert_ok(p4pmu_driver_close(driver, &why), why);
	assert_as_found();
}

TEST(a_reset_withdraws_a_pending_alert)
{
	start("cycles:period=1000", P4PMU_DRIVER_INTERRUPTS);
	p4pmu_sim_play(sim, 1500);
	assert_ok(p4pmu_driver_reset(driver, &why), why);
	p4pmu_sim_play(sim, 999);
	assert_false(p4pmu_sim_take_interrupt(sim, 0));
	p4pmu_sim_play(sim, 1);
	assert_true(p4pmu_sim_take_interrupt(sim, 0));
}

TEST(a_failure_at_any_access_leaves_nothing)
{
	unsigned nth = 1;

	for (;; nth++) {
		p4pmu_sim_fail_access(sim, nth);
		int status =
			open_driver("cycles:u,r516080,mem_access", P4PMU_DRIVER_INTERRUPTS, NULL);

		p4pmu_sim_fail_access(sim, 0);
		if (!status)
			break;
		assert_int_equal(status, P4PMU_E_REGISTER);
		assert_as_found();
	}
	assert_true(nth > 20);
	assert_int_equal(spr(MMCRC), (leftover(MMCRC) & ~0x700U) | 0x500);
	assert_ok(p4pmu_driver_close(driver, &why), why);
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

		set_spr(MMCR0, cases[i].mmcr0);
		set_spr(MMCR1, cases[i].mmcr1);
		assert_ok(p4pmu_port_survey(POWER8, &port, &busy, &why), why);
		p4pmu_registers_format(p4pmu_power8(), &busy, text, sizeof text);
		assert_string_equal(text,
				    cases[i].busy ? "PMC1, PMC2, PMC3, PMC4, PMC5, PMC6" : "");
	}
	assert_int_equal(open_driver("cycles", 0, NULL), P4PMU_E_CONFLICT);
	assert_ok(p4pmu_port_reset(POWER8, &port, &why), why);
	for (size_t i = 0; sprs[i] != MMCRC; i++)
		assert_int_equal(spr(sprs[i]), i ? 0 : FC);
	start("cycles", 0);
}

TEST(reserved_registers_keep_their_fields)
{
	set_spr(MMCR1, UINT64_MAX);
	set_spr(MMCR2, UINT64_MAX);
	assert_ok(open_driver("cycles", 0, "PMC1"), why);
	assert_int_equal(spr(MMCR1), 0xf0000008ff1e0000);
	assert_int_equal(spr(MMCR2), 0xff80000000000000);
	assert_ok(p4pmu_driver_close(driver, &why), why);
	assert_ok(open_driver("cycles", P4PMU_DRIVER_INTERRUPTS, "PMC5"), why);
	assert_int_equal(spr(MMCR0), FC | 0x4008000);
	assert_int_equal(spr(PMC5), leftover(PMC5));
	assert_ok(p4pmu_driver_close(driver, &why), why);
	assert_ok(open_driver("PM_RUN_CYC", 0, "MMCRA"), why);
	assert_int_equal(spr(MMCRA), leftover(MMCRA));
	assert_ok(p4pmu_driver_close(driver, &why), why);
	assert_int_equal(open_driver("cycles", 0, "MMCR0"), P4PMU_E_CONFLICT);
	assert_int_equal(open_driver("branches", 0, "MMCR1"), P4PMU_E_CONFLICT);
	assert_ok(open_driver("cycles", 0, "MMCR1"), why);
	assert_int_equal(spr(MMCR1), UINT64_MAX);
}

TEST(ebb_opens_the_counters_to_problem_state)
{
	start("PM_CYC:pmc=1:ebb", 0);
	assert_int_equal(spr(MMCR0), 0x380010);
}

TEST(polling_leaves_alerts_off)
{
	start("cycles:period=1000", 0);
	p4pmu_sim_play(sim, 1500);
	assert_int_equal(p4pmu_driver_interrupt(driver, NULL, &why), 1);
	assert_int_equal(spr(MMCR0), 0x10);
	ASSERT_COUNTS(1500);
}

/* Each named event, alone, counts something on the workload, and its alternative the same. */
TEST(every_event_counts)
{
	struct p4pmu_entry entry = { .size = sizeof entry };

	for (size_t i = 0; p4pmu_pmu_entry(p4pmu_power8(), i, &entry) == 1; i++) {
		struct p4pmu_event events[MOST_EVENTS];
		struct p4pmu_count count;
		uint64_t codes[MAX_ALTERNATIVES], first = 0;

		if (entry.kind != P4PMU_ENTRY_EVENT)
			continue;
		parse_events(entry.name, events);
		for (int n = p4pmu_power8_alternatives(code_of(events), 1, codes); n--;) {
			snprintf(entry.name, sizeof entry.name, "r%llx",
				 (unsigned long long)codes[n]);
			start(entry.name, 0);
			p4pmu_sim_play(sim, 4000);
			assert_ok(p4pmu_driver_read(driver, &count, 1, &why), why);
			assert_ok(p4pmu_driver_close(driver, &why), why);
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
		int count = p4pmu_metric_events(POWER8, metric, NULL, events, &why);
		double value = 0;

		assert_ok(count, why);
		assert_ok(p4pmu_driver_open(&driver, driver_memory, sizeof driver_memory, POWER8,
					    &port, events, count, NULL, &why),
			  why);
		assert_ok(p4pmu_driver_start(driver, &why), why);
		p4pmu_sim_play(sim, 4000000);
		assert_ok(p4pmu_driver_read(driver, counts, count, &why), why);
		assert_ok(p4pmu_driver_close(driver, &why), why);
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
