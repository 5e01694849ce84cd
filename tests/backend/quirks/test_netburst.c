/* The perf backend's ways round Linux's NetBurst driver, against scripted replies. */
#include "support/handles.h"

#include <errno.h>

/* Linux's keys, which are bits 57 to 62 of a config. */
enum { KEY_POWER = 24, KEY_STALL = 29, KEY_FRONT_END = 35, KEY_EXECUTION = 36, KEY_UOP_TYPE = 40 };

static struct p4pmu_count counts[4];

static unsigned key_of(const struct fake_event *event)
{
	assert_int_equal(event->attr.type, PERF_TYPE_RAW);
	return event->attr.config >> 57 & 63;
}

static struct fake *hyper_threaded(void)
{
	struct fake *fake = fake_new(PRESCOTT);

	fake_file(fake, "/sys/devices/system/cpu/smt/active", "1\n");
	return fake;
}

static bool is_guard(const struct fake_event *event)
{
	return event->attr.exclude_user && event->attr.exclude_kernel && event->open;
}

/* The open events that are no guards. */
static struct fake_event *counting(struct fake *fake, size_t index)
{
	for (size_t i = 0;; i++)
		if (!is_guard(fake_open_event(fake, i)) && !index--)
			return fake_open_event(fake, i);
}

/* How many dry runs of the first group there were on a CPU, or on the whole of one. */
static unsigned dry_runs(const struct fake *fake, int ran_on, int cpu)
{
	unsigned count = 0;

	for (const struct fake_event *event = fake->events + 1;
	     event < fake->events + fake->event_count; event++) {
		assert_int_equal(event->attr.sample_period, UINT64_C(1) << 62);
		count += !event->open && event->enabled && event->attr.pinned &&
			 event->attr.exclude_kernel && event->cpu == cpu &&
			 event->ran_on == ran_on &&
			 event->attr.config == fake->events[0].attr.config;
	}
	return count;
}

TEST(every_cpu_is_primed_and_the_affinity_restored)
{
	struct fake *fake = hyper_threaded();

	fake_unprivileged(fake, "2\n");
	fake->affinity.words[0] = 2;
	struct p4pmu_counters *counters = fake_counters(fake, "instructions:u", DEFAULTS(counters));
	assert_int_equal(fake->events[0].attr.sample_period, UINT64_C(1) << 62);
	assert_true(fake->events[0].attr.exclusive);
	assert_int_equal(dry_runs(fake, 0, -1), 1);
	assert_int_equal(dry_runs(fake, 1, -1), 1);
	assert_int_equal(fake->affinity.words[0], 2);

	/* Linux gives a thread eight counters, and these keys take one each. */
	uint64_t keys = 0;
	for (size_t i = 1; i < fake->event_count; i++)
		if (!fake->events[i].open && fake->events[i].attr.type == PERF_TYPE_RAW)
			keys |= BIT(key_of(&fake->events[i]));
	assert_int_equal(keys, BIT(2) | BIT(3) | BIT(4) | BIT(25) | BIT(28) | BIT(29) | BIT(38) |
				       BIT(41));
	fake_close(fake, counters);
}

static int refuse_whole_cpus(struct fake *fake, const struct fake_event *event)
{
	(void)fake;
	return event->pid < 0 ? EACCES : 0;
}

TEST(a_cpu_out_of_reach_is_primed_from_afar_if_allowed)
{
	struct fake *fake = hyper_threaded();

	fake->affinity.words[0] = fake->cpuset.words[0] = 1;
	fake_close(fake, fake_counters(fake, "instructions:u", DEFAULTS(counters)));
	assert_int_equal(dry_runs(fake, 0, 1), 1);
	fake->refuse = refuse_whole_cpus;
	fake_close(fake, fake_counters(fake, "instructions:u", DEFAULTS(counters)));
}

TEST(any_failing_call_leaves_nothing_behind)
{
	unsigned failures = 0;

	for (unsigned call = 1;; call++) {
		struct fake *fake = hyper_threaded();
		struct p4pmu_counters *counters;

		fake->fail_in = call;
		fake->fail_with = EMFILE;
		int status =
			fake_try(fake, &counters, "instructions,branches,cs", DEFAULTS(counters));
		fake_close(fake, counters);
		assert_int_equal(fake->affinity.words[0], 3);
		if (fake->fail_in)
			break;
		assert_true(status == P4PMU_E_RESOURCES || !status);
		failures += status != 0;
	}
	assert_true(failures > 20);
}

TEST(one_pass_is_enabled_at_a_time_and_scaled_by_all)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_counters *counters =
		fake_counters(fake, "instructions,faults,branch-misses", DEFAULTS(counters));
	struct p4pmu_counters_info info = { .size = sizeof info };

	assert_int_equal(p4pmu_counters_describe(counters, &info), 0);
	assert_int_equal(info.passes, 2);
	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 100, 10);
	p4pmu_counters_read(counters, counts, 3, NULL);
	assert_count(counts[0], 10, P4PMU_COUNT_EXACT);
	assert_count(counts[2], 0, P4PMU_COUNT_NEVER_RAN);
	assert_contains(notes_of(counters, counts), "need 2 passes");

	assert_int_equal(p4pmu_counters_select(counters, 1, NULL), 0);
	fake_run(fake, 300, 60);
	p4pmu_counters_read(counters, counts, 3, NULL);
	assert_count(counts[0], 40, P4PMU_COUNT_SCALED);
	assert_count(counts[1], 70, P4PMU_COUNT_EXACT);
	assert_count(counts[2], 80, P4PMU_COUNT_SCALED);
	assert_int_equal(counts[2].enabled_ns, 400);

	p4pmu_counters_stop(counters, NULL);
	p4pmu_counters_reset(counters, NULL);
	assert_int_equal(p4pmu_counters_select(counters, 0, NULL), 0);
	fake_run(fake, 1000, 1000);
	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 5, 3);
	p4pmu_counters_read(counters, counts, 3, NULL);
	assert_count(counts[0], 3, P4PMU_COUNT_EXACT);
	assert_count(counts[2], 0, P4PMU_COUNT_NEVER_RAN);

	fake->fail_in = 2;
	fake->fail_with = EIO;
	assert_int_equal(p4pmu_counters_select(counters, 1, NULL), P4PMU_E_SYSTEM);
	for (size_t i = 0; i < 3; i++)
		assert_false(counting(fake, i)->leader->enabled);
	fake_close(fake, counters);
}

TEST(only_the_first_pass_starts_at_exec)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_counters *counters =
		fake_counters(fake, "instructions,branch-misses,faults",
			      OPTIONS(counters, .first_pass = 1,
				      .scope = SCOPE(.pid = 7, .flags = P4PMU_SCOPE_AT_EXEC)));

	assert_false(counting(fake, 0)->leader->attr.enable_on_exec);
	assert_true(counting(fake, 1)->leader->attr.enable_on_exec);
	assert_true(counting(fake, 2)->leader->attr.enable_on_exec);
	assert_false(counting(fake, 1)->leader->enabled);
	fake_close(fake, counters);
}

TEST(a_helper_is_opened_but_not_reported)
{
	const struct p4pmu_counters_options options[] = {
		{ 0 }, { .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS) }
	};

	for (size_t o = 0; o < LENGTH(options); o++) {
		struct fake *fake = fake_new(PRESCOTT);
		struct p4pmu_counters *counters = fake_counters(fake, "memory_loads", options[o]);
		bool helper_first = key_of(counting(fake, 0)) == KEY_UOP_TYPE;

		assert_int_equal(key_of(counting(fake, helper_first)), KEY_FRONT_END);
		assert_int_equal(key_of(counting(fake, !helper_first)), KEY_UOP_TYPE);
		assert_ptr_equal(counting(fake, 1)->leader, counting(fake, 0)->leader);
		counting(fake, helper_first)->value = 5;
		counting(fake, !helper_first)->value = 900;
		p4pmu_counters_read(counters, counts, 1, NULL);
		assert_count(counts[0], 5, P4PMU_COUNT_EXACT);
		fake_close(fake, counters);
	}
}

TEST(the_watchdog_moves_cycles_to_the_alias)
{
	struct fake *fake = hyper_threaded();
	struct p4pmu_counters *counters = fake_counters(fake, "cycles:u", DEFAULTS(counters));

	assert_int_equal(key_of(counting(fake, 0)), KEY_POWER);
	fake_close(fake, counters);

	fake_file(fake, WATCHDOG, "1\n");
	counters = fake_counters(fake, "cycles", DEFAULTS(counters));
	assert_int_equal(key_of(counting(fake, 0)), KEY_EXECUTION);
	p4pmu_counters_read(counters, counts, 1, NULL);
	assert_int_equal(counts[0].flags, P4PMU_COUNT_IS_SWAPPED | P4PMU_COUNT_IS_THREAD_SHARED);
	assert_contains(notes_of(counters, counts), "stands in");
	assert_contains(notes_of(counters, counts), "other thread");
	fake_close(fake, counters);

	fake_refuses(fake, "faults,cycles:u", DEFAULTS(counters), P4PMU_E_CONFLICT,
		     "nmi_watchdog=0");
	assert_int_equal(fake->why.events[0], 1);
}

TEST(what_linux_would_miscount_is_refused_unopened)
{
	struct fake *fake = hyper_threaded();

	fake_refuses(fake, "retired_mispred_branch_type:CALL", DEFAULTS(counters), P4PMU_E_MISCOUNT,
		     "msr");
	assert_int_equal(fake->event_count, 0);
}

TEST(braces_that_cannot_fit_are_parted_with_a_report)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_counters *counters =
		fake_counters(fake, "{instructions,faults,branch-misses}", DEFAULTS(counters));

	assert_contains(notes_of(counters, NULL), "was split");
	fake_close(fake, counters);
	counters = fake_counters(fake, "instructions,{faults,branch-misses}", DEFAULTS(counters));
	assert_string_equal(notes_of(counters, NULL), "");
	fake_close(fake, counters);
}

TEST(an_odd_event_gets_its_warning)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_counters *counters =
		fake_counters(fake, "r4c00000000000000", DEFAULTS(counters));

	assert_contains(notes_of(counters, NULL), "instr_retired");
	fake_close(fake, counters);
}

TEST(each_pass_has_a_dry_run_of_its_own_events_alone)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_counters *counters =
		fake_counters(fake, "instructions,branch-misses", DEFAULTS(counters));
	unsigned runs[2] = { 0, 0 };

	for (const struct fake_event *event = fake->events + fake_open_count(fake);
	     event < fake->events + fake->event_count; event++) {
		for (size_t pass = 0; pass < 2; pass++) {
			if (event->attr.config != counting(fake, pass)->attr.config)
				continue;
			assert_ptr_equal(event->leader, event - 1); /* its guard */
			assert_ptr_not_equal(event[1].leader, event->leader);
			runs[pass]++;
		}
	}
	assert_int_equal(runs[0], 2); /* one on each CPU */
	assert_int_equal(runs[1], 2);
	fake_close(fake, counters);
}

TEST(a_guard_takes_the_first_counter_of_each_block_that_has_one_to_spare)
{
	/* By Linux's keys: 3 is in the FLAME block, 25 and 28 in MS, and resource_stall in IQ. */
	static const struct {
		const char *events;
		uint64_t guards;
	} cases[] = {
		{ "instructions,branches", BIT(KEY_STALL) | BIT(25) },
		{ "cycles", BIT(KEY_STALL) },
		{ "x87_FP_uop:ALL", BIT(KEY_STALL) | BIT(3) },
		{ "uop_queue_writes:FROM_ROM", BIT(KEY_STALL) | BIT(28) },
		{ "instructions,branch_retired:MMTP,resource_stall:SBFULL", 0 },
		{ "instructions:counter=12", 0 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct fake *fake = fake_new(PRESCOTT);
		struct p4pmu_counters *counters =
			fake_counters(fake, cases[i].events, DEFAULTS(counters));
		uint64_t guards = 0;

		for (const struct fake_event *event = fake->events; is_guard(event); event++)
			guards |= BIT(key_of(event));
		assert_int_equal(guards, cases[i].guards);
		fake_close(fake, counters);
	}
}

TEST(a_guard_that_gains_anything_puts_its_pass_in_doubt_until_a_reset)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_counters *counters =
		fake_counters(fake, "instructions,branches,faults", DEFAULTS(counters));

	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 100, 10);
	fake->events[0].value = 1;
	p4pmu_counters_read(counters, counts, 3, NULL);
	assert_count(counts[0], 10, P4PMU_COUNT_UNRELIABLE);
	assert_count(counts[1], 10, P4PMU_COUNT_UNRELIABLE);
	assert_count(counts[2], 10, P4PMU_COUNT_EXACT);
	assert_contains(notes_of(counters, counts), "stale value");
	p4pmu_counters_reset(counters, NULL);
	fake_run(fake, 100, 7);
	p4pmu_counters_read(counters, counts, 3, NULL);
	assert_count(counts[0], 7, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_cpu_is_primed_and_the_affinity_restored),
		cmocka_unit_test(a_cpu_out_of_reach_is_primed_from_afar_if_allowed),
		cmocka_unit_test(any_failing_call_leaves_nothing_behind),
		cmocka_unit_test(one_pass_is_enabled_at_a_time_and_scaled_by_all),
		cmocka_unit_test(only_the_first_pass_starts_at_exec),
		cmocka_unit_test(a_helper_is_opened_but_not_reported),
		cmocka_unit_test(the_watchdog_moves_cycles_to_the_alias),
		cmocka_unit_test(what_linux_would_miscount_is_refused_unopened),
		cmocka_unit_test(braces_that_cannot_fit_are_parted_with_a_report),
		cmocka_unit_test(an_odd_event_gets_its_warning),
		cmocka_unit_test(each_pass_has_a_dry_run_of_its_own_events_alone),
		cmocka_unit_test(
			a_guard_takes_the_first_counter_of_each_block_that_has_one_to_spare),
		cmocka_unit_test(a_guard_that_gains_anything_puts_its_pass_in_doubt_until_a_reset),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
