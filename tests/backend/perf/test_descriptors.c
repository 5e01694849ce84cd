/* What counting and sampling get from the layer that they share, against scripted replies. */
#include "support/handles.h"

static const struct p4pmu_scope process = { sizeof process, P4PMU_SCOPE_PROCESS, .pid = 7 };
static const struct p4pmu_scope all_cpus = { sizeof all_cpus, .kind = P4PMU_SCOPE_CPUS };

TEST(a_sampler_can_keep_software_events_in_their_braces)
{
	static const uint32_t signatures[] = { SKYLAKE, PRESCOTT };
	struct p4pmu_event events[4];
	struct p4pmu_machine machine;
	struct scope scope = { 0 };

	for (size_t s = 0; s < LENGTH(signatures); s++) {
		struct fake *fake = fake_new(signatures[s]);
		struct perf perf = { .os = &fake->os, .machine = &machine, .scope = &scope };

		assert_int_equal(fake_parse(fake, "{cpu-clock,cycles:u,faults},cs", events, 4), 4);
		p4pmu_host_detect(&fake->os, &machine);
		assert_ok(p4pmu_perf_make_groups(&perf, events, 4, DEFAULTS(plan),
						 SOFTWARE_IN_BRACES, &fake->why),
			  fake->why);
		assert_int_equal(perf.group_count, 2);
		assert_int_equal(perf.groups[0].count, 3);
		for (size_t i = 0; i < 4; i++)
			assert_int_equal(perf.members[i].index, i);
		fake->fail_in = 4;
		fake->fail_with = EBUSY;
		assert_int_equal(p4pmu_perf_open(&perf, false, &fake->why), P4PMU_E_BUSY);
		assert_int_equal(fake->why.events[0], 3);
		p4pmu_perf_close(&perf);
	}
}

static int threads_come_and_go(struct fake *fake, const struct fake_event *event)
{
	fake_file(fake, "/proc/7/task/9/comm", "late");
	return event->pid == 8 && event->attr.config == PERF_COUNT_SW_PAGE_FAULTS ? ESRCH : 0;
}

static int threads_never_settle(struct fake *fake, const struct fake_event *event)
{
	char path[64];

	snprintf(path, sizeof path, "/proc/7/task/%zu/comm", 100 + fake->event_count);
	if (event->pid == 7)
		fake_file(fake, path, "new");
	return 0;
}

TEST(threads_that_start_or_end_during_the_open_are_handled)
{
	struct p4pmu_counters_options options = { .scope = &process };
	struct fake *fake = fake_new(SKYLAKE);

	fake_refuses(fake, "cs", options, P4PMU_E_NO_DEVICE, "no process 7");
	fake_file(fake, "/proc/7/task/7/comm", "main");
	fake_file(fake, "/proc/7/task/8/comm", "ending");
	fake->refusal = ESRCH;
	fake_refuses(fake, "cs", options, P4PMU_E_NO_DEVICE, "has ended");

	fake->refuse = threads_come_and_go;
	struct p4pmu_counters *counters = fake_counters(fake, "cs,faults", options);
	assert_int_equal(fake->descriptors, 4);
	assert_int_equal(fake_open_event(fake, 0)->pid, 7);
	assert_int_equal(fake_open_event(fake, 2)->pid, 9);
	assert_string_equal(notes_of(counters, NULL), "");
	fake_close(fake, counters);

	fake->refuse = threads_never_settle;
	counters = fake_counters(fake, "cs", options);
	assert_contains(notes_of(counters, NULL), "kept starting threads");
	struct p4pmu_count count;

	assert_int_equal(p4pmu_counters_read(counters, &count, 1, NULL), 0);
	assert_int_equal(count.state, P4PMU_COUNT_UNRELIABLE);
	assert_int_equal(count.flags, P4PMU_DOUBT_THREADS);
	fake_close(fake, counters);
}

static int a_thread_starts(struct fake *fake, const struct fake_event *event)
{
	if (event->pid == 7)
		fake_file(fake, "/proc/7/task/9/comm", "late");
	return 0;
}

TEST(a_sampler_opens_again_when_a_thread_appears)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, "/proc/7/task/7/comm", "main");
	fake->refuse = a_thread_starts;
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "faults", OPTIONS(sampler, .scope = &process));
	struct p4pmu_stream stream = { .size = sizeof stream };

	assert_int_equal(fake_open_count(fake), 4);
	assert_int_equal(p4pmu_sampler_stream(sampler, 0, &stream), 1);
	assert_int_equal(stream.id_count, 4);
	for (size_t i = 0; i < 4; i++) {
		const struct fake_event *event = fake_open_event(fake, i);

		assert_int_equal(event->pid, i < 2 ? 7 : 9);
		assert_int_equal(event->cpu, i % 2);
		assert_int_equal(stream.ids[i], FIRST_ID + (event - fake->events));
		assert_ptr_equal(event->output, i < 2 ? NULL : fake_open_event(fake, i % 2));
	}
	assert_notes(sampler, "");
	fake_close_sampler(fake, sampler);
}

TEST(a_sampler_has_a_note_when_threads_never_settle)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, "/proc/7/task/7/comm", "main");
	fake->refuse = threads_never_settle;
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "faults", OPTIONS(sampler, .scope = &process));

	assert_notes(sampler, "kept starting threads");
	assert_int_equal(p4pmu_sampler_start(sampler, NULL), 0);
	assert_true(fake_open_event(fake, 0)->enabled);
	fake_close_sampler(fake, sampler);
}

TEST(a_sampler_s_stop_waits_for_a_child_to_leave_its_group)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_sampler *sampler = fake_sampler(fake, "faults", DEFAULTS(sampler));
	struct p4pmu_record loss;

	fake_open_event(fake, 0)->lost = 5;
	fake->fail_in = 2; /* after the ioctl */
	fake->fail_with = ECHILD;
	assert_ok(p4pmu_sampler_stop(sampler, &fake->why), fake->why);
	assert_int_equal(fake->reads, 2);
	assert_true(fake->now_ns > 0);
	assert_int_equal(p4pmu_sampler_read(sampler, &loss, 1, NULL), 1);
	assert_int_equal(loss.period, 5);

	fake->read_error = ECHILD;
	assert_int_equal(p4pmu_sampler_stop(sampler, &fake->why), P4PMU_E_BUSY);
	assert_contains(fake->why.message, "open them again");
	assert_true(fake->now_ns < 1000000000);
	fake_close_sampler(fake, sampler);
}

TEST(a_sampler_notes_a_split_group)
{
	struct fake *fake = fake_new(KNIGHTS_LANDING);
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "{r00c4,r00c5,r412e}", DEFAULTS(sampler));
	size_t leaders = 0;

	for (size_t i = 0; i < 3; i++)
		leaders += fake_open_event(fake, i)->leader == fake_open_event(fake, i);
	assert_int_equal(leaders, 2);
	assert_notes(sampler, "was split");
	fake_close_sampler(fake, sampler);

	sampler = fake_sampler(fake, "{r00c4,r00c5}", DEFAULTS(sampler));
	assert_notes(sampler, "");
	fake_close_sampler(fake, sampler);
}

TEST(a_sampler_refuses_a_pmu_that_cannot_follow_a_task)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_sampler *sampler;

	fake_file(fake, SYSFS_PMUS "/power/type", "9\n");
	fake_file(fake, SYSFS_PMUS "/power/cpumask", "1\n");
	assert_int_equal(
		fake_try_sampler(fake, &sampler, "faults,power/config=2/", DEFAULTS(sampler)),
		P4PMU_E_UNSUPPORTED);
	assert_contains(fake->why.message, "cannot follow a task");
	assert_contains(fake->why.message, "whole CPUs, with CPU 1 among");
	assert_int_equal(fake->why.events[0], 1);
	assert_null(sampler);
	fake_assert_idle(fake);

	/* The cure works. */
	sampler = fake_sampler(fake, "power/config=2/", OPTIONS(sampler, .scope = &all_cpus));
	assert_int_equal(fake_open_count(fake), 1);
	assert_int_equal(fake_open_event(fake, 0)->cpu, 1);
	fake_close_sampler(fake, sampler);
}

/* Each of the `targets` has `groups` groups of one event. On all of them, a group must start before
 * the one ahead of it starts on any, and stop after that one has stopped on all. */
static void assert_nested(struct fake *fake, size_t targets, size_t groups)
{
	const size_t count = targets * groups;

	assert_int_equal(fake_open_count(fake), count);
	for (size_t i = 0; i < count; i++) {
		const struct fake_event *outer = fake_open_event(fake, i);

		assert_true(outer->enabled_at && outer->disabled_at > outer->enabled_at);
		for (size_t j = 0; j < count; j++) {
			const struct fake_event *inner = fake_open_event(fake, j);

			if (j % groups >= i % groups)
				continue;
			assert_true(outer->enabled_at < inner->enabled_at);
			assert_true(outer->disabled_at > inner->disabled_at);
		}
	}
}

TEST(groups_start_in_reverse_and_stop_in_order_over_all_targets)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters =
		fake_counters(fake, "r1,r2,r3", OPTIONS(counters, .scope = &all_cpus));

	assert_int_equal(p4pmu_counters_start(counters, NULL), 0);
	assert_int_equal(p4pmu_counters_stop(counters, NULL), 0);
	assert_nested(fake, 2, 3);
	fake_close(fake, counters);
}

TEST(mappings_are_first_on_and_last_off)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, "/proc/7/task/7/comm", "main");
	fake_file(fake, "/proc/7/task/8/comm", "worker");
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "cycles,faults",
			     OPTIONS(sampler, .flags = P4PMU_SAMPLE_MAPPINGS, .scope = &process));

	assert_int_equal(p4pmu_sampler_start(sampler, NULL), 0);
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	assert_nested(fake, 4, 3);
	for (size_t i = 0; i < 4 * 3; i++)
		assert_int_equal(fake_open_event(fake, i)->attr.mmap, i % 3 == 2);
	fake_close_sampler(fake, sampler);
}

TEST(descriptor_zero_is_used_and_closed_like_any_other)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_count count;

	fake->stdin_closed = true;
	struct p4pmu_counters *counters = fake_counters(fake, "cycles", DEFAULTS(counters));

	assert_ptr_equal(fake->table[0].event, fake_open_event(fake, 0));
	assert_ok(p4pmu_counters_start(counters, &fake->why), fake->why);
	fake_run(fake, 10, 7);
	assert_ok(p4pmu_counters_read(counters, &count, 1, &fake->why), fake->why);
	assert_count(count, 7, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);

	/* The sampler first opens an event only to see how new Linux is. */
	struct p4pmu_sampler *sampler = fake_sampler(fake, "cycles", DEFAULTS(sampler));

	assert_ptr_equal(fake->table[0].event, fake_open_event(fake, 0));
	fake_close_sampler(fake, sampler);
}

static int the_last_thread_ends(struct fake *fake, const struct fake_event *event)
{
	if (event->pid == 8)
		fake_file(fake, "/proc/7/task/8/comm", NULL);
	return 0;
}

TEST(a_thread_that_ends_once_it_is_open_causes_no_second_try)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, "/proc/7/task/7/comm", "main");
	fake_file(fake, "/proc/7/task/8/comm", "ending");
	fake->refuse = the_last_thread_ends;
	struct p4pmu_counters *counters =
		fake_counters(fake, "cs", OPTIONS(counters, .scope = &process));

	assert_int_equal(fake->event_count, 2);
	assert_string_equal(notes_of(counters, NULL), "");
	fake_close(fake, counters);
}

static int refuse_precision_above_1(struct fake *fake, const struct fake_event *event)
{
	(void)fake;
	return event->attr.precise_ip > 1 ? EOPNOTSUPP : 0;
}

TEST(only_the_highest_precision_there_is_may_be_lowered)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_sampler *sampler;

	fake->refuse = refuse_precision_above_1;
	sampler = fake_sampler(fake, "cycles:P", DEFAULTS(sampler));
	assert_int_equal(fake_open_event(fake, 0)->attr.precise_ip, 1);
	fake_close_sampler(fake, sampler);
	assert_int_equal(fake_try_sampler(fake, &sampler, "cycles:pp", DEFAULTS(sampler)),
			 P4PMU_E_UNSUPPORTED);

	fake = fake_new(SIERRA_FOREST);
	fake_close(fake, fake_counters(fake, "cycles:P",
				       OPTIONS(counters, .backend = P4PMU_BACKEND_MOCK)));
}

TEST(a_member_s_exclusive_goes_to_its_leader)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters =
		fake_counters(fake, "{cycles,instructions:exclusive},branches", DEFAULTS(counters));

	for (size_t i = 0; i < 3; i++)
		assert_int_equal(fake_open_event(fake, i)->attr.exclusive, i == 0);
	fake_close(fake, counters);
}

static uint64_t config3;

static int take_config3(const struct os *os, const struct perf_event_attr *attr, int pid, int cpu,
			int group)
{
	(void)os, (void)pid, (void)cpu, (void)group;
	/* PERF_ATTR_SIZE_VER8 ends with it. */
	assert_true(attr->size >= 136);
	memcpy(&config3, (const char *)attr + 128, sizeof config3);
	return -EBUSY;
}

TEST(config3_reaches_linux_whatever_the_headers_know)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, SYSFS_PMUS "/spe/type", "20\n");
	fake_file(fake, SYSFS_PMUS "/spe/format/inv_filter", "config3:0-63\n");
	fake->os.perf_open = take_config3;
	fake_refuses(fake, "spe/inv_filter=0x42/", DEFAULTS(counters), P4PMU_E_BUSY, "taken");
	assert_int_equal(config3, 0x42);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sampler_can_keep_software_events_in_their_braces),
		cmocka_unit_test(threads_that_start_or_end_during_the_open_are_handled),
		cmocka_unit_test(a_sampler_opens_again_when_a_thread_appears),
		cmocka_unit_test(a_sampler_has_a_note_when_threads_never_settle),
		cmocka_unit_test(a_sampler_s_stop_waits_for_a_child_to_leave_its_group),
		cmocka_unit_test(a_sampler_notes_a_split_group),
		cmocka_unit_test(a_sampler_refuses_a_pmu_that_cannot_follow_a_task),
		cmocka_unit_test(groups_start_in_reverse_and_stop_in_order_over_all_targets),
		cmocka_unit_test(mappings_are_first_on_and_last_off),
		cmocka_unit_test(descriptor_zero_is_used_and_closed_like_any_other),
		cmocka_unit_test(a_thread_that_ends_once_it_is_open_causes_no_second_try),
		cmocka_unit_test(only_the_highest_precision_there_is_may_be_lowered),
		cmocka_unit_test(a_member_s_exclusive_goes_to_its_leader),
		cmocka_unit_test(config3_reaches_linux_whatever_the_headers_know),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
