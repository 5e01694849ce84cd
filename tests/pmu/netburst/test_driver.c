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

/* As when Linux counts instructions:k and then instructions:u on a counter beside ours. */
TEST(an_escr_that_is_set_to_another_event_and_back_to_ours_is_noticed)
{
	power_on_pentium4(.model = 2);
	begin("instr_retired:NBOGUSNTAG:u", OPTIONS(driver, .flags = P4PMU_DRIVER_VERIFY));
	work(10);
	assert_exact(0, 30);
	poke(0x3b8, 0x04000208);
	work(10);
	poke(0x3b8, 0x04000204);
	assert_int_equal(reading(0).state, P4PMU_COUNT_UNRELIABLE);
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

/* As Linux programs instructions: the ESCR that the driver chooses too, and an interrupt. */
static void linux_counts_instructions(uint32_t counter)
{
	poke(0x300 + counter, 0x8000000001);
	poke(0x360 + counter, 0x04039000);
}

TEST(a_counter_that_linux_has_taken_is_left_alone_by_every_call)
{
	for (unsigned call = 0; call < 5; call++) {
		power_on_pentium4(.model = 2);
		begin("instructions:counter=12,cycles,instructions:u:counter=12",
		      OPTIONS(driver, .plan = &split));
		uint64_t escr = peek(0x3b8);
		work(10);
		assert_exact(0, 30);
		linux_counts_instructions(12);
		if (call == 1)
			assert_ok(p4pmu_driver_stop(rig.driver, &rig.why), rig.why);
		if (call == 2)
			assert_ok(p4pmu_driver_select(rig.driver, 1, &rig.why), rig.why);
		if (call == 3)
			assert_ok(p4pmu_driver_reset(rig.driver, &rig.why), rig.why);
		if (call == 4)
			assert_ok(p4pmu_driver_suspend(rig.driver, &rig.why), rig.why);
		if (call)
			assert_int_equal(reading(0).flags, P4PMU_DOUBT_REGISTERS);
		if (call == 2)
			assert_int_equal(reading(2).flags, P4PMU_DOUBT_REGISTERS);
		assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
		work(100);
		assert_int_equal(peek(0x30c), 0x8000000001 + 300);
		assert_int_equal(peek(0x36c), 0x04039000);
		assert_int_equal(peek(0x3b8), escr);
		for (uint32_t counter = 0; counter < 12; counter++)
			assert_int_equal(peek(0x300 + counter) | peek(0x360 + counter), 0);
	}
}

TEST(an_escr_that_another_counter_has_come_to_use_is_left_alone)
{
	power_on_pentium4(.model = 2);
	begin("instructions:counter=12", DEFAULTS(driver));
	linux_counts_instructions(13);
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
	work(100);
	assert_int_equal(peek(0x30d), 0x8000000001 + 300);
	assert_int_equal(peek(0x30c) | peek(0x36c), 0);
}

/* Two tasks take turns, each with a driver for instructions. Returns their counts. */
static void switch_tasks(int (*leave)(struct p4pmu_driver *, struct p4pmu_error *),
			 int (*enter)(struct p4pmu_driver *, struct p4pmu_error *),
			 struct p4pmu_count counts[2])
{
	static uint64_t memory[2][P4PMU_DRIVER_SIZE_MAX(1) / 8];
	struct p4pmu_driver *drivers[2];
	struct p4pmu_event event;

	power_on_pentium4(.model = 2);
	events_from(rig.machine, "instructions", &event, 1);
	for (unsigned turn = 0; turn < 6; turn++) {
		unsigned task = turn % 2;

		if (turn < 2)
			assert_int_equal(p4pmu_driver_open(&drivers[task], memory[task],
							   sizeof memory[task], &rig.machine,
							   &rig.port, &event, 1, NULL, NULL),
					 0);
		assert_int_equal((turn < 2 ? p4pmu_driver_start : enter)(drivers[task], NULL), 0);
		work(task ? 7 : 100);
		assert_int_equal(leave(drivers[task], NULL), 0);
		work(1000);
	}
	for (unsigned task = 0; task < 2; task++) {
		assert_int_equal(p4pmu_driver_read(drivers[task], &counts[task], 1, NULL), 0);
		assert_int_equal(p4pmu_driver_close(drivers[task], NULL), 0);
	}
}

TEST(tasks_that_suspend_their_drivers_share_a_counter_exactly)
{
	struct p4pmu_count counts[2];

	switch_tasks(p4pmu_driver_suspend, p4pmu_driver_resume, counts);
	assert_int_equal(counts[0].count, 900);
	assert_int_equal(counts[0].enabled_ns, 300);
	assert_int_equal(counts[1].count, 63);
	assert_int_equal(counts[0].state | counts[1].state, P4PMU_COUNT_EXACT);
	assert_int_equal(peek(0x30c) | peek(0x36c) | peek(0x3b8), 0);
}

TEST(a_task_that_only_stops_its_driver_learns_that_its_counter_is_gone)
{
	struct p4pmu_count counts[2];

	switch_tasks(p4pmu_driver_stop, p4pmu_driver_start, counts);
	assert_int_equal(counts[0].flags, P4PMU_DOUBT_REGISTERS);
	assert_int_equal(counts[1].count, 63);
}

TEST(a_sleep_that_clears_the_registers_needs_a_suspend_or_is_noticed)
{
	for (int suspends = 0; suspends < 2; suspends++) {
		power_on_pentium4(.model = 2);
		begin("instructions", DEFAULTS(driver));
		work(100);
		assert_int_equal(
			(suspends ? p4pmu_driver_suspend : p4pmu_driver_stop)(rig.driver, NULL), 0);
		assert_int_equal(p4pmu_port_reset(&rig.machine, &rig.port, NULL), 0);
		assert_exact(0, 300);
		assert_int_equal(
			(suspends ? p4pmu_driver_resume : p4pmu_driver_start)(rig.driver, NULL), 0);
		work(100);
		assert_int_equal(reading(0).count, suspends ? 600 : 300);
		assert_int_equal(reading(0).flags, suspends ? 0 : P4PMU_DOUBT_REGISTERS);
	}
}

TEST(a_resume_waits_for_busy_registers_and_keeps_what_is_left_of_a_period)
{
	power_on_pentium4(.model = 2);
	begin("instructions:counter=12:period=300",
	      OPTIONS(driver, .flags = P4PMU_DRIVER_INTERRUPTS));
	work(60);
	assert_int_equal(p4pmu_driver_suspend(rig.driver, NULL), 0);
	assert_int_equal(p4pmu_driver_suspend(rig.driver, NULL), 0);
	assert_int_equal(p4pmu_driver_start(rig.driver, NULL), P4PMU_E_ARGUMENT);
	linux_counts_instructions(12);
	assert_int_equal(p4pmu_driver_interrupt(rig.driver, NULL, NULL), 0);
	assert_int_equal(p4pmu_driver_resume(rig.driver, NULL), P4PMU_E_BUSY);
	assert_int_equal(peek(0x36c), 0x04039000);
	poke(0x36c, 0);
	assert_int_equal(p4pmu_driver_resume(rig.driver, NULL), 0);
	work(39);
	assert_int_equal(p4pmu_driver_interrupt(rig.driver, NULL, NULL), 0);
	work(2);
	assert_int_equal(p4pmu_driver_interrupt(rig.driver, NULL, NULL), 1);
	assert_exact(0, 303);
	assert_int_equal(p4pmu_driver_suspend(NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_driver_resume(NULL, NULL), P4PMU_E_ARGUMENT);
}

/* A port that runs a handler before and after each access, unless the handler is running. */
static struct {
	struct p4pmu_port inner;
	void (*handler)(void);
	unsigned calls, chosen;
} hook;

static int run_handler(int status)
{
	void (*handler)(void) = hook.handler;

	hook.handler = NULL;
	if (handler)
		handler();
	hook.handler = handler;
	return status;
}

static int hooked_read(void *context, uint32_t address, uint64_t *value)
{
	run_handler(0);
	return run_handler(hook.inner.read(context, address, value));
}

static int hooked_write(void *context, uint32_t address, uint64_t value)
{
	run_handler(0);
	return run_handler(hook.inner.write(context, address, value));
}

static void power_on_with_hook(void)
{
	power_on_pentium4(.model = 2);
	hook.inner = rig.port;
	hook.handler = NULL;
	hook.calls = 0;
	rig.port.read = hooked_read;
	rig.port.write = hooked_write;
}

static void pass_time(void)
{
	work(5);
}

TEST(the_time_of_changing_passes_is_enabled_time)
{
	power_on_with_hook();
	begin("instructions:counter=12,instructions:u:counter=12", OPTIONS(driver, .plan = &split));
	hook.handler = pass_time;
	for (unsigned pass = 1; pass < 5; pass++)
		assert_int_equal(p4pmu_driver_select(rig.driver, pass % 2, NULL), 0);
	hook.handler = NULL;
	assert_int_equal(reading(0).enabled_ns, rig.port.clock(rig.port.context));
	assert_true(reading(0).running_ns + reading(1).running_ns < reading(0).enabled_ns);
}

static void read_in_handler(void)
{
	assert_int_equal(reading(0).raw, 3 * (WRAP / 3 + 10));
	assert_int_equal(reading(0).flags, 0);
	assert_int_equal(p4pmu_driver_stop(rig.driver, NULL), P4PMU_E_BUSY);
	hook.calls++;
}

TEST(a_read_inside_any_access_of_another_call_has_the_right_total)
{
	power_on_with_hook();
	begin("instructions:counter=12,instructions:u:counter=12",
	      OPTIONS(driver, .flags = P4PMU_DRIVER_VERIFY, .plan = &split));
	for (int i = 0; i < 32; i++) {
		work(WRAP / 3 / 32);
		reading(0);
	}
	work(WRAP / 3 % 32 + 10); /* across the wrap */
	hook.handler = read_in_handler;
	assert_exact(0, 3 * (WRAP / 3 + 10));
	assert_int_equal(p4pmu_driver_stop(rig.driver, NULL), 0);
	assert_int_equal(p4pmu_driver_start(rig.driver, NULL), 0);
	assert_int_equal(p4pmu_driver_select(rig.driver, 1, NULL), 0);
	assert_int_equal(p4pmu_driver_select(rig.driver, 0, NULL), 0);
	assert_int_equal(p4pmu_driver_suspend(rig.driver, NULL), 0);
	assert_int_equal(p4pmu_driver_resume(rig.driver, NULL), 0);
	assert_exact(0, 3 * (WRAP / 3 + 10));
	assert_true(hook.calls > 200);
}

static void overflow_once(void)
{
	if (++hook.calls != hook.chosen)
		return;
	work(50);
	assert_int_equal(p4pmu_driver_interrupt(rig.driver, NULL, NULL), 1);
}

TEST(an_interrupt_inside_any_access_of_a_read_spoils_neither)
{
	for (hook.chosen = 1; hook.chosen <= 16; hook.chosen++) {
		power_on_with_hook();
		begin("instructions:period=300,cycles",
		      OPTIONS(driver, .flags = P4PMU_DRIVER_VERIFY | P4PMU_DRIVER_INTERRUPTS));
		work(60);
		hook.handler = overflow_once;
		assert_counts(330, 110);
		work(1);
		assert_counts(333, 111);
	}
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
		cmocka_unit_test(an_escr_that_is_set_to_another_event_and_back_to_ours_is_noticed),
		cmocka_unit_test(one_plan_counts_each_thread_and_marks_what_they_share),
		cmocka_unit_test(thresholds_and_edges_reach_the_counter),
		cmocka_unit_test(passes_are_scaled_and_one_never_selected_has_no_count),
		cmocka_unit_test(whichever_access_fails_every_register_ends_as_it_was),
		cmocka_unit_test(a_failed_stop_or_read_can_be_tried_again),
		cmocka_unit_test(what_cannot_be_driven_is_refused_before_any_write),
		cmocka_unit_test(a_counter_that_linux_has_taken_is_left_alone_by_every_call),
		cmocka_unit_test(an_escr_that_another_counter_has_come_to_use_is_left_alone),
		cmocka_unit_test(tasks_that_suspend_their_drivers_share_a_counter_exactly),
		cmocka_unit_test(a_task_that_only_stops_its_driver_learns_that_its_counter_is_gone),
		cmocka_unit_test(a_sleep_that_clears_the_registers_needs_a_suspend_or_is_noticed),
		cmocka_unit_test(
			a_resume_waits_for_busy_registers_and_keeps_what_is_left_of_a_period),
		cmocka_unit_test(the_time_of_changing_passes_is_enabled_time),
		cmocka_unit_test(a_read_inside_any_access_of_another_call_has_the_right_total),
		cmocka_unit_test(an_interrupt_inside_any_access_of_a_read_spoils_neither),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
