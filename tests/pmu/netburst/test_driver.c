/* Counting, widening, sharing and undoing, on the simulator. */
#include "netburst_test.h"

#define WRAP (UINT64_C(1) << 40)

static const struct p4pmu_plan_options split = { .size = sizeof split, .flags = P4PMU_PLAN_SPLIT };

TEST(counts_follow_start_stop_and_reset)
{
	power_on_pentium4(.model = 2);
	assert_int_equal(try_open("cycles,instructions:u,instructions:k", DEFAULTS(driver)), 0);
	work(7);
	assert_exact(0, 0);
	assert_int_equal(p4pmu_driver_start(rig.driver, NULL), 0);
	work(1000);
	assert_exact(1, 3000);
	assert_int_equal(p4pmu_driver_stop(rig.driver, NULL), 0);
	work(11);
	assert_int_equal(p4pmu_driver_start(rig.driver, NULL), 0);
	work(500);
	assert_exact(0, 1500);
	assert_exact(2, 0);
	assert_int_equal(reading(0).enabled_ns, 1500);
	assert_int_equal(p4pmu_driver_reset(rig.driver, NULL), 0);
	work(20);
	assert_exact(1, 60);
	assert_int_equal(reading(1).running_ns, 20);
	/* A reset starts nothing. */
	assert_int_equal(p4pmu_driver_stop(rig.driver, NULL), 0);
	assert_int_equal(p4pmu_driver_reset(rig.driver, NULL), 0);
	work(20);
	assert_exact(1, 0);
	assert_int_equal(p4pmu_driver_close(rig.driver, NULL), 0);
	assert_int_equal(p4pmu_driver_start(rig.driver, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_driver_close(NULL, NULL), 0);
}

TEST(regular_reads_widen_the_counts)
{
	power_on_pentium4(.model = 2);
	begin("instructions", DEFAULTS(driver));
	uint64_t safe = p4pmu_driver_safe_ns(rig.driver);
	/* 15 counts a cycle at 3.8 GHz. */
	assert_int_equal(safe / 1000000, 19289);
	for (int i = 0; i < 200; i++) {
		work(safe);
		assert_int_equal(p4pmu_driver_read(rig.driver, NULL, 0, NULL), 0);
	}
	assert_true(600 * safe > 10 * WRAP);
	assert_exact(0, 600 * safe);
}

TEST(a_late_read_is_unreliable_only_if_the_counter_wrapped)
{
	power_on_pentium4(.model = 2);
	begin("cycles,instructions", DEFAULTS(driver));
	work(WRAP / 2);
	assert_exact(0, WRAP / 2);
	assert_int_equal(reading(1).state, P4PMU_COUNT_UNRELIABLE);
	assert_int_equal(reading(1).count, 3 * WRAP / 2);
	assert_int_equal(p4pmu_driver_reset(rig.driver, NULL), 0);
	assert_exact(1, 0);
}

TEST(a_counter_left_by_a_previous_kernel_is_planned_around_or_reset)
{
	struct p4pmu_registers busy;
	char names[64];

	power_on_pentium4(.model = 4, .threads = 2);
	poke(0x362, 0x8803d000);
	assert_int_equal(p4pmu_port_survey(&rig.machine, &rig.port, &busy, NULL), 0);
	p4pmu_registers_format(rig.machine.pmu, &busy, names, sizeof names);
	assert_contains(names, "BPU_COUNTER2, FSB_ESCR1");
	assert_int_equal(try_open("cache-misses,cache-references", DEFAULTS(driver)), 0);
	assert_int_equal(slot_at(p4pmu_driver_plan(rig.driver), 0).counter +
				 slot_at(p4pmu_driver_plan(rig.driver), 1).counter,
			 0 + 3);
	assert_int_equal(p4pmu_driver_close(rig.driver, NULL), 0);
	assert_int_equal(peek(0x362), 0x8803d000);

	for (uint32_t counter = 0; counter < 18; counter++) {
		poke(0x360 + counter, 0x31000);
		poke(0x300 + counter, 5);
	}
	poke(0x3cd, 0x1200020c);
	assert_int_equal(try_open("instructions", DEFAULTS(driver)), P4PMU_E_CONFLICT);
	assert_int_equal(p4pmu_port_reset(&rig.machine, &rig.port, NULL), 0);
	for (uint32_t counter = 0; counter < 18; counter++)
		assert_int_equal(peek(0x360 + counter) | peek(0x300 + counter), 0);
	assert_int_equal(peek(0x3cd), 0);
}

TEST(another_user_s_tags_are_respected)
{
	static const struct {
		const char *theirs, *ours;
		int status;
	} pairs[] = {
		{ "L1-dcache-load-misses", "LLC-load-misses", P4PMU_E_CONFLICT },
		{ "memory_loads", "memory_stores", P4PMU_E_CONFLICT },
		{ "instructions", "memory_stores", P4PMU_E_CONFLICT },
		{ "instr_retired:NBOGUSNTAG", "memory_stores", P4PMU_E_CONFLICT },
		{ "instr_retired:BOGUSNTAG", "memory_stores", P4PMU_E_CONFLICT },
		{ "instr_retired:NBOGUSTAG", "memory_stores", 0 },
		{ "PAPI_TOT_IIS", "memory_stores", 0 },
		{ "memory_loads", "instructions", 0 },
		{ "x87_FP_uop:tag=15", "packed_SP_retired", P4PMU_E_CONFLICT },
		{ "execution_event:mask=0xf0", "packed_SP_retired", P4PMU_E_CONFLICT },
		{ "PAPI_TOT_CYC", "packed_SP_retired", 0 },
		{ "packed_DP_retired", "packed_SP_retired", 0 },
	};

	for (size_t i = 0; i < LENGTH(pairs); i++) {
		power_on_pentium4(.model = 4, .threads = 2);
		begin(pairs[i].theirs, DEFAULTS(driver));
		p4pmu_sim_port(rig.sim, 1, &rig.port);
		assert_int_equal(try_open(pairs[i].ours, DEFAULTS(driver)), pairs[i].status);
	}
}

TEST(a_counter_that_someone_else_rewrites_is_unreliable)
{
	static const uint64_t intrusions[][2] = { { 0x3b8, 0x0600020c },
						  { 0x36c, 0x38000 },
						  { 0x36c, 0x3b000 } };

	for (size_t i = 0; i < LENGTH(intrusions); i++) {
		power_on_pentium4(.model = 2);
		begin("instructions", OPTIONS(driver, .flags = P4PMU_DRIVER_VERIFY));
		work(10);
		assert_exact(0, 30);
		poke((uint32_t)intrusions[i][0], intrusions[i][1]);
		assert_int_equal(reading(0).state, P4PMU_COUNT_UNRELIABLE);
	}
}

TEST(one_plan_counts_each_thread_and_marks_what_they_share)
{
	power_on_pentium4(.model = 4, .threads = 2);
	begin("instructions:t0,instructions:t1,cycles,cycles:t0:t1,x87_FP_uop", DEFAULTS(driver));
	work_on(0, 10);
	work_on(1, 1000);
	assert_exact(0, 30);
	assert_exact(1, 3000);
	assert_exact(2, 10);
	assert_exact(3, 1010);
	assert_int_equal(reading(3).flags, 0);
	assert_int_equal(reading(4).flags, P4PMU_COUNT_IS_THREAD_SHARED);
}

TEST(thresholds_and_edges_reach_the_counter)
{
	power_on_pentium4(.model = 2);
	begin("instructions:thr=2,instructions:thr=3,instructions:thr=3:cmpl,instructions:e",
	      DEFAULTS(driver));
	work(100);
	assert_exact(0, 100);
	assert_exact(1, 0);
	assert_exact(2, 100);
	assert_exact(3, 1);
}

TEST(passes_are_scaled_and_one_never_selected_has_no_count)
{
	power_on_pentium4(.model = 2);
	begin("instructions,instructions:u,instructions:k,uops_retired:BOGUS,uops_retired:NBOGUS",
	      OPTIONS(driver, .plan = &split));
	unsigned its_pass = 0, others = 0;
	for (size_t i = 0; i < 5; i++)
		if (slot_at(p4pmu_driver_plan(rig.driver), i).index == 0)
			its_pass = slot_at(p4pmu_driver_plan(rig.driver), i).pass;
	assert_int_equal(its_pass, 0);
	work(100);
	assert_int_equal(p4pmu_driver_select(rig.driver, 1, NULL), 0);
	work(300);
	assert_int_equal(reading(0).raw, 300);
	assert_int_equal(reading(0).count, 1200);
	assert_int_equal(reading(0).state, P4PMU_COUNT_SCALED);
	for (size_t i = 0; i < 5; i++)
		others += reading(i).state == P4PMU_COUNT_NEVER_RAN;
	assert_in_range(others, 1, 2);
	assert_int_equal(p4pmu_driver_select(rig.driver, 3, NULL), P4PMU_E_ARGUMENT);
}

struct snapshot {
	uint64_t values[0x100];
};

static struct snapshot take_snapshot(void)
{
	struct snapshot snapshot = { { 0 } };

	for (uint32_t i = 0; i < LENGTH(snapshot.values); i++)
		rig.port.read(rig.port.context, i == 0xff ? 0x1d9 : 0x300 + i, &snapshot.values[i]);
	return snapshot;
}

/* Leftovers in every register that a driver may take. */
static void leave_leftovers(void)
{
	for (uint32_t address = 0x3a0; address <= 0x3cd; address++)
		rig.port.write(rig.port.context, address, address << 9);
	for (uint32_t counter = 0; counter < 18; counter++) {
		poke(0x300 + counter, 0xab00000000 + counter);
		poke(0x360 + counter, 0x80030000 | (counter % 4) << 20);
	}
	poke(0x3f1, 0x01000004);
	poke(0x3f2, 0x3);
}

static int use_fully(void)
{
	struct p4pmu_plan_options plan = split;
	struct p4pmu_branch branches[16];
	struct p4pmu_count counts[4];
	int status;

	plan.branch_filter = P4PMU_BRANCH_ANY;
	if ((status = try_open("cycles:period=50,instructions,split_load_retired,LLC-load-misses",
			       OPTIONS(driver,
				       .flags = P4PMU_DRIVER_VERIFY | P4PMU_DRIVER_INTERRUPTS,
				       .plan = &plan))))
		return status;
	status = p4pmu_driver_start(rig.driver, &rig.why);
	work(60);
	if (!status && (status = p4pmu_driver_interrupt(rig.driver, NULL, &rig.why)) >= 0 &&
	    (status = p4pmu_driver_branches(rig.driver, branches, 16, &rig.why)) >= 0 &&
	    !(status = p4pmu_driver_read(rig.driver, counts, 4, &rig.why)) &&
	    !(status = p4pmu_driver_reset(rig.driver, &rig.why)) &&
	    !(status = p4pmu_driver_select(rig.driver, 1, &rig.why)))
		status = p4pmu_driver_stop(rig.driver, &rig.why);
	assert_int_equal(p4pmu_driver_close(rig.driver, NULL), 0);
	return status;
}

TEST(whichever_access_fails_every_register_ends_as_it_was)
{
	uint64_t accesses = 0, reported = 0;

	for (uint64_t failing = 0; failing <= accesses; failing++) {
		power_on_pentium4(.model = 4);
		leave_leftovers();
		struct snapshot before = take_snapshot();
		p4pmu_sim_log(rig.sim, NULL, 0);
		p4pmu_sim_fail_access(rig.sim, failing);
		int status = use_fully();

		if (!failing)
			accesses = p4pmu_sim_access_count(rig.sim);
		p4pmu_sim_fail_access(rig.sim, 0);
		struct snapshot after = take_snapshot();
		assert_memory_equal(&after, &before, sizeof before);
		/* A write that restores is tried twice, so its failure does no harm. */
		if (status) {
			assert_int_equal(status, P4PMU_E_REGISTER);
			assert_contains(rig.why.message, "register 0x");
			reported++;
		}
	}
	assert_true(accesses > 200 && reported > accesses * 2 / 3 && reported < accesses);
}

TEST(a_failed_stop_or_read_can_be_tried_again)
{
	for (uint64_t failing = 1; failing < 20; failing++) {
		power_on_pentium4(.model = 2);
		begin("cycles,instructions", DEFAULTS(driver));
		work(100);
		p4pmu_sim_fail_access(rig.sim, failing);
		bool stopped = !p4pmu_driver_stop(rig.driver, NULL);
		p4pmu_sim_fail_access(rig.sim, 0);
		work(10);
		assert_int_equal(p4pmu_driver_stop(rig.driver, NULL), 0);
		assert_exact(0, stopped ? 100 : 110);
		assert_exact(1, stopped ? 300 : 330);
	}
}

TEST(what_cannot_be_driven_is_refused_before_any_write)
{
	struct p4pmu_plan_options for_perf = { .size = sizeof for_perf,
					       .target = P4PMU_TARGET_PERF };
	struct p4pmu_plan_options calls = { .size = sizeof calls,
					    .branch_filter = P4PMU_BRANCH_ANY_CALL };
	struct p4pmu_access log[400];

	power_on_pentium4(.model = 2, .flags = P4PMU_NETBURST_SIM_UNAVAILABLE);
	assert_int_equal(try_open("cycles", DEFAULTS(driver)), P4PMU_E_UNSUPPORTED);
	assert_int_equal(p4pmu_port_reset(&rig.machine, &rig.port, NULL), P4PMU_E_UNSUPPORTED);
	power_on_pentium4(.model = 2);
	p4pmu_sim_log(rig.sim, log, LENGTH(log));
	assert_int_equal(try_open("cycles", OPTIONS(driver, .flags = 64)), P4PMU_E_ARGUMENT);
	assert_int_equal(try_open("cycles", OPTIONS(driver, .plan = &for_perf)), P4PMU_E_ARGUMENT);
	assert_int_equal(try_open("cycles", OPTIONS(driver, .plan = &calls)), P4PMU_E_UNSUPPORTED);
	assert_int_equal(try_open("page-faults", DEFAULTS(driver)), P4PMU_E_UNSUPPORTED);
	assert_int_equal(try_open("memory_loads,memory_stores,tc_misc:period=9,tc_misc:cascade",
				  OPTIONS(driver, .plan = &split)),
			 P4PMU_E_UNSUPPORTED);
	rig.port.clock = NULL;
	assert_int_equal(try_open("memory_loads,memory_stores", OPTIONS(driver, .plan = &split)),
			 P4PMU_E_ARGUMENT);
	rig.machine.pmu = p4pmu_generic();
	assert_int_equal(try_open("cycles", DEFAULTS(driver)), P4PMU_E_UNSUPPORTED);
	rig.port.write = NULL;
	assert_int_equal(try_open("cycles", DEFAULTS(driver)), P4PMU_E_ARGUMENT);
	assert_in_range(p4pmu_sim_access_count(rig.sim), 19, LENGTH(log));
	for (size_t i = 0; i < p4pmu_sim_access_count(rig.sim); i++)
		assert_int_equal(log[i].flags, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_follow_start_stop_and_reset),
		cmocka_unit_test(regular_reads_widen_the_counts),
		cmocka_unit_test(a_late_read_is_unreliable_only_if_the_counter_wrapped),
		cmocka_unit_test(a_counter_left_by_a_previous_kernel_is_planned_around_or_reset),
		cmocka_unit_test(another_user_s_tags_are_respected),
		cmocka_unit_test(a_counter_that_someone_else_rewrites_is_unreliable),
		cmocka_unit_test(one_plan_counts_each_thread_and_marks_what_they_share),
		cmocka_unit_test(thresholds_and_edges_reach_the_counter),
		cmocka_unit_test(passes_are_scaled_and_one_never_selected_has_no_count),
		cmocka_unit_test(whichever_access_fails_every_register_ends_as_it_was),
		cmocka_unit_test(a_failed_stop_or_read_can_be_tried_again),
		cmocka_unit_test(what_cannot_be_driven_is_refused_before_any_write),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
