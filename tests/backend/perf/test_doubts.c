/* The evidence that the perf layer gives the judge, on scripted hosts. */
#include "support/handles.h"

#define CPUS "/sys/devices/system/cpu"
#define ALL_CPUS .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)

static struct p4pmu_count counts[4];

static struct p4pmu_count reading(struct fake *fake, struct p4pmu_counters *counters)
{
	assert_ok(p4pmu_counters_read(counters, counts, counters->count, &fake->why), fake->why);
	return counts[0];
}

static void assert_doubts(struct fake *fake, struct p4pmu_counters *counters, uint32_t doubts)
{
	assert_int_equal(reading(fake, counters).flags & P4PMU_DOUBT_ANY, doubts);
	assert_int_equal(counts[0].state, doubts ? P4PMU_COUNT_UNRELIABLE : P4PMU_COUNT_EXACT);
}

static struct p4pmu_counters *running(struct fake *fake, const char *text,
				      struct p4pmu_counters_options options)
{
	struct p4pmu_counters *counters = fake_counters(fake, text, options);

	assert_ok(p4pmu_counters_start(counters, &fake->why), fake->why);
	return counters;
}

/* These change under an open descriptor, as the kernel's do. */
static char softirqs[256], core_of_cpu1[4];

static ssize_t pread_in_pieces(const struct os *os, int fd, void *buffer, size_t size, uint64_t at)
{
	const char *text = ((const struct fake *)os)->table[fd].unread;

	if (!*text)
		return -ENODEV;
	size = strnlen(text + at, MIN(size, 7));
	memcpy(buffer, text + at, size);
	return (ssize_t)size;
}

static void set_softirqs(unsigned of_cpu0, unsigned of_cpu4)
{
	snprintf(softirqs, sizeof softirqs,
		 "        CPU0       CPU1       CPU4\n  HI: %10u %10u %10u\n RCU: %10u %10u %10u\n",
		 1, 2, 0, of_cpu0, 77, of_cpu4);
}

static struct fake *host_with_an_offline_cpu(void)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake->os.pread = pread_in_pieces;
	fake_file(fake, CPUS "/possible", "0-1,4\n");
	fake_file(fake, CPUS "/cpu0/topology/core_id", "0\n");
	fake_file(fake, CPUS "/cpu1/topology/core_id", memcpy(core_of_cpu1, "1\n", 3));
	fake_file(fake, "/proc/softirqs", softirqs);
	set_softirqs(10, 123456);
	return fake;
}

TEST(a_cpu_that_has_been_offline_puts_its_scope_in_doubt_for_good)
{
	struct fake *fake = host_with_an_offline_cpu();
	struct p4pmu_counters *all = running(fake, "cycles", OPTIONS(counters, ALL_CPUS));
	struct p4pmu_counters *first =
		running(fake, "cycles",
			OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = "0")));
	struct p4pmu_counters *over = running(fake, "cycles", OPTIONS(counters, ALL_CPUS));

	assert_doubts(fake, all, 0);
	assert_int_equal(p4pmu_counters_stop(over, NULL), 0);
	core_of_cpu1[0] = '\0';
	assert_doubts(fake, all, P4PMU_DOUBT_CPUS);
	assert_contains(notes_of(all, counts), "went offline");
	assert_int_equal(p4pmu_counters_reset(all, NULL), 0);
	assert_doubts(fake, all, P4PMU_DOUBT_CPUS);
	assert_doubts(fake, first, 0);
	assert_doubts(fake, over, 0);
	assert_int_equal(p4pmu_counters_start(over, NULL), 0);
	assert_int_equal(p4pmu_counters_stop(over, NULL), 0);
	assert_doubts(fake, over, P4PMU_DOUBT_CPUS);
	p4pmu_counters_close(first, NULL);
	p4pmu_counters_close(over, NULL);
	fake_close(fake, all);
}

static uint64_t doubts_at_stop(struct p4pmu_sampler *sampler)
{
	struct p4pmu_sampler_info info = { .size = sizeof info };
	struct p4pmu_record record;

	assert_int_equal(p4pmu_sampler_start(sampler, NULL), 0);
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	assert_int_equal(p4pmu_sampler_read(sampler, &record, 1, NULL), 0);
	assert_int_equal(p4pmu_sampler_describe(sampler, &info), 0);
	return info.doubts;
}

TEST(a_cpu_that_comes_online_is_missed_by_whatever_is_opened_on_each_cpu)
{
	struct fake *fake = host_with_an_offline_cpu();
	struct p4pmu_counters *all = running(fake, "cycles", OPTIONS(counters, ALL_CPUS));
	struct p4pmu_counters *named =
		running(fake, "cycles",
			OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = "0-1")));
	struct p4pmu_sampler *alone = fake_sampler(fake, "cycles", DEFAULTS(sampler));
	struct p4pmu_sampler *family = fake_sampler(
		fake, "cycles", OPTIONS(sampler, .scope = SCOPE(.flags = P4PMU_SCOPE_CHILDREN)));

	set_softirqs(99999, 123456);
	assert_doubts(fake, all, 0);
	assert_int_equal(doubts_at_stop(family), 0);
	set_softirqs(99999, 123457);
	assert_doubts(fake, all, P4PMU_DOUBT_CPUS);
	assert_doubts(fake, named, 0);
	assert_int_equal(doubts_at_stop(alone), 0);
	assert_int_equal(doubts_at_stop(family), P4PMU_DOUBT_CPUS);
	assert_notes(family, "came online");
	p4pmu_sampler_close(alone);
	p4pmu_sampler_close(family);
	p4pmu_counters_close(named, NULL);
	fake_close(fake, all);
}

TEST(a_group_that_an_offline_cpu_broke_up_keeps_its_counts_in_doubt)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters = running(fake, "{r1,r2,r3}", OPTIONS(counters, ALL_CPUS));

	fake_run(fake, 100, 10);
	for (size_t i = 0; i < 3; i++) {
		fake->events[3 + i].leader = &fake->events[3 + i];
		fake->events[3 + i].value = i;
	}
	assert_doubts(fake, counters, P4PMU_DOUBT_CPUS);
	for (size_t i = 0; i < 3; i++)
		assert_count(counts[i], 10 + i, P4PMU_COUNT_UNRELIABLE);
	fake_close(fake, counters);
}

static void make_thread_in_the_end(const struct os *os, long ns)
{
	struct fake *fake = (struct fake *)os;

	if ((fake->now_ns += (uint64_t)ns) < 1000000)
		return;
	fake_file(fake, "/proc/7/task/7/stat", "7 (a) R (b) S 1");
	fake_file(fake, "/proc/7/task/8/stat", "8 (late) S 1");
}

TEST(a_thread_that_was_being_made_during_the_open_is_found)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake->os.sleep = make_thread_in_the_end;
	fake_file(fake, "/proc/7/task/7/stat", "7 (a) S (b) R 1");
	struct p4pmu_counters *counters =
		running(fake, "cs",
			OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_PROCESS, .pid = 7)));

	assert_int_equal(fake_open_count(fake), 2);
	assert_doubts(fake, counters, 0);
	fake_close(fake, counters);
}

TEST(the_proc_of_another_pid_namespace_is_translated_or_refused)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_scope scope = { sizeof scope, .kind = P4PMU_SCOPE_PROCESS };

	fake_file(fake, "/proc/self/status", "Name:\tx\nNSpid:\t900\t40\t2\nNSpgid:\t1\t1\t1\n");
	fake_file(fake, "/proc/self/task/900/status", "Name:\tx\nNSpid:\t900\t40\t2\n");
	fake_file(fake, "/proc/self/task/905/status", "Name:\tx\nNSpid:\t905\t44\t3\n");
	fake_file(fake, "/proc/5/task/5/comm", "a stranger");
	for (scope.pid = 0; scope.pid <= 2; scope.pid += 2) {
		struct p4pmu_counters *counters =
			running(fake, "cs", OPTIONS(counters, .scope = &scope));

		assert_int_equal(fake_open_count(fake), 2);
		assert_int_equal(fake_open_event(fake, 0)->pid, 2);
		assert_int_equal(fake_open_event(fake, 1)->pid, 3);
		fake_close(fake, counters);
	}
	scope.pid = 5;
	fake_refuses(fake, "cs", OPTIONS(counters, .scope = &scope), P4PMU_E_UNSUPPORTED,
		     "another PID namespace");
	fake_file(fake, "/proc/self/status", NULL);
	fake_file(fake, "/proc/1/status", "Name:\tinit\nNSpid:\t1\n");
	fake_refuses(fake, "cs", OPTIONS(counters, .scope = &scope), P4PMU_E_UNSUPPORTED,
		     "another PID namespace");
}

TEST(only_a_gain_with_the_mark_of_the_stale_reload_is_in_doubt)
{
	/* The first three are what Linux 6.12 gave for true counts of 262154000, 131077000 and 0.
	 */
	static const struct {
		uint64_t gain, ns;
		bool marked;
	} cases[] = {
		{ 549917967887, 3000000, true },
		{ 549886890887, 1000000, true },
		{ 549755813887, 1000000, true },
		{ 3 * BIT(39) - 3000009, 1000000, true },
		{ BIT(39) + 60000000000, 1200000000, true },
		{ 131077000000, 1000, false },
		{ 1245185000000, 2000000000, false }, /* a simulator's, and faster than any chip */
		{ BIT(39), 100000000000, false },     /* a chip's, in 100 seconds */
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct fake *fake = fake_new(PRESCOTT);
		struct p4pmu_counters *counters =
			running(fake, "instructions:u,faults", DEFAULTS(counters));

		/* An hour before it does not hide the mark. */
		fake_run(fake, 3600000000000, 5000000000000);
		assert_doubts(fake, counters, 0);
		fake_run(fake, cases[i].ns, cases[i].gain);
		assert_doubts(fake, counters, cases[i].marked ? P4PMU_DOUBT_KERNEL : 0);
		assert_int_equal(counts[1].state, P4PMU_COUNT_EXACT);
		fake_run(fake, 10, 10);
		assert_doubts(fake, counters, cases[i].marked ? P4PMU_DOUBT_KERNEL : 0);
		assert_in_range(counters->safe_ns, 1000000000, BIT(36) / 57);
		assert_int_equal(p4pmu_counters_reset(counters, NULL), 0);
		assert_doubts(fake, counters, 0);
		fake_close(fake, counters);
	}
}

TEST(a_sampler_doubts_marked_values_and_forgotten_periods)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_sampler *sampler = fake_sampler(
		fake, "cpu-clock,instructions:u", OPTIONS(sampler, .flags = P4PMU_SAMPLE_VALUES));

	assert_int_equal(doubts_at_stop(sampler), 0);
	fake_open_event(fake, 1)->value = 549886890887;
	assert_int_equal(doubts_at_stop(sampler), P4PMU_DOUBT_KERNEL);
	assert_notes(sampler, "stale value");
	fake_close_sampler(fake, sampler);

	sampler = fake_sampler(fake, "instructions:u", OPTIONS(sampler, .period = 1000));
	fake_open_event(fake, 0)->running_ns = 1;
	assert_int_equal(doubts_at_stop(sampler), 0);
	fake_open_event(fake, 0)->value = 5000;
	assert_int_equal(doubts_at_stop(sampler), P4PMU_DOUBT_KERNEL);
	fake_close_sampler(fake, sampler);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_cpu_that_has_been_offline_puts_its_scope_in_doubt_for_good),
		cmocka_unit_test(
			a_cpu_that_comes_online_is_missed_by_whatever_is_opened_on_each_cpu),
		cmocka_unit_test(a_group_that_an_offline_cpu_broke_up_keeps_its_counts_in_doubt),
		cmocka_unit_test(a_thread_that_was_being_made_during_the_open_is_found),
		cmocka_unit_test(the_proc_of_another_pid_namespace_is_translated_or_refused),
		cmocka_unit_test(only_a_gain_with_the_mark_of_the_stale_reload_is_in_doubt),
		cmocka_unit_test(a_sampler_doubts_marked_values_and_forgotten_periods),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
