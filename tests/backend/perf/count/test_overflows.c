/* Overflow signals, on the real kernel with page faults and on scripted hosts. */
#include "support/handles.h"
#include "support/host.h"

#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#define SIGNALLING(...) OPTIONS(counters, .overflow_signal = SIGPROF, __VA_ARGS__)

/* What one thread's handler works with. */
static _Thread_local struct {
	struct p4pmu_counters *counters;
	uint64_t next_period; /* of event 0, or 0 to leave it */
	volatile uint64_t overflows[3], failures;
} profile;

static void on_overflow(int signal)
{
	uint64_t overflows[3];

	(void)signal;
	// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): the header promises that they are safe
	if (p4pmu_counters_overflows(profile.counters, overflows, 3) < 0) {
		profile.failures++;
		return;
	}
	for (size_t i = 0; i < 3; i++)
		profile.overflows[i] += overflows[i];
	if (profile.next_period)
		profile.failures +=
			!!p4pmu_counters_rearm(profile.counters, 0, profile.next_period, NULL);
	// NOLINTEND(bugprone-signal-handler,cert-sig30-c)
	profile.next_period = 0;
}

static int open_profile(const char *events, struct p4pmu_error *why)
{
	memset(&profile, 0, sizeof profile);
	sigaction(SIGPROF, &(struct sigaction){ .sa_handler = on_overflow }, NULL);
	return p4pmu_counters_open(&profile.counters, events, &SIGNALLING(), why);
}

/* The counts of a run with so many faults. */
static void profile_faults(size_t faults, struct p4pmu_count *counts)
{
	profile.failures += !!p4pmu_counters_start(profile.counters, NULL);
	take_faults(faults);
	profile.failures += !!p4pmu_counters_stop(profile.counters, NULL);
	profile.failures += !!p4pmu_counters_read(profile.counters, counts, 3, NULL);
}

#define THREE_EVENTS "page-faults:u:period=100,minor-faults:u:period=7,page-faults:u"

TEST(each_event_signals_once_in_each_of_its_periods)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_count counts[3];

	need_perf_events();
	assert_ok(open_profile(THREE_EVENTS, &why), why);
	profile_faults(5 * PAGES, counts);
	assert_int_equal(profile.failures, 0);
	assert_in_range(counts[2].count, 5 * PAGES, 5 * PAGES + SLACK);
	assert_int_equal(profile.overflows[0], counts[0].count / 100);
	assert_int_equal(profile.overflows[1], counts[1].count / 7);
	assert_int_equal(profile.overflows[2], 0);
	assert_int_equal(counts[1].state, P4PMU_COUNT_EXACT);
	p4pmu_counters_close(profile.counters, NULL);
}

TEST(a_blocked_signal_stands_for_all_overflows_meanwhile)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_count counts[3];
	sigset_t blocked;

	need_perf_events();
	assert_ok(open_profile(THREE_EVENTS, &why), why);
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGPROF);
	pthread_sigmask(SIG_BLOCK, &blocked, NULL);
	profile_faults(PAGES, counts);
	assert_int_equal(profile.overflows[1], 0);
	pthread_sigmask(SIG_UNBLOCK, &blocked, NULL);
	assert_int_equal(profile.overflows[0], counts[0].count / 100);
	assert_int_equal(profile.overflows[1], counts[1].count / 7);
	p4pmu_counters_close(profile.counters, NULL);
}

TEST(the_handler_can_set_another_period)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_count counts[3];

	need_perf_events();
	assert_ok(open_profile(THREE_EVENTS, &why), why);
	profile.next_period = PAGES;
	profile_faults(5 * PAGES + 200, counts);
	assert_int_equal(profile.failures, 0);
	/* Linux lets a software event overflow at once when its period changes. */
	assert_in_range(profile.overflows[0], 6, 7);
	p4pmu_counters_close(profile.counters, NULL);
}

static void *profile_in_thread(void *faults)
{
	struct p4pmu_count counts[3];

	if (open_profile(THREE_EVENTS, NULL))
		return NULL;
	profile_faults(*(const size_t *)faults, counts);
	p4pmu_counters_close(profile.counters, NULL);
	return !profile.failures && profile.overflows[1] == counts[1].count / 7 ? faults : NULL;
}

TEST(each_thread_gets_its_own_signals)
{
	size_t faults[] = { PAGES, 3 * PAGES };
	pthread_t threads[LENGTH(faults)];
	void *result;

	need_perf_events();
	memset(&profile, 0, sizeof profile);
	for (size_t i = 0; i < LENGTH(faults); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, profile_in_thread, &faults[i]),
				 0);
	for (size_t i = 0; i < LENGTH(faults); i++) {
		pthread_join(threads[i], &result);
		assert_ptr_equal(result, &faults[i]);
	}
	assert_int_equal(profile.failures, 0);
}

TEST(a_child_neither_takes_the_overflows_nor_keeps_them_coming)
{
	struct p4pmu_error why = NEW_ERROR;
	int gate[2], status;
	uint64_t overflows;

	need_perf_events();
	assert_ok(open_profile(THREE_EVENTS, &why), why);
	assert_int_equal(pipe(gate), 0);
	assert_ok(p4pmu_counters_start(profile.counters, &why), why);
	if (!fork()) {
		close(gate[1]);
		_exit(p4pmu_counters_overflows(profile.counters, &overflows, 1) ||
		      read(gate[0], &status, 1) || p4pmu_counters_close(profile.counters, NULL));
	}
	sigaction(SIGPROF, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
	p4pmu_counters_close(profile.counters, NULL);
	profile.counters = NULL;
	sigaction(SIGPROF, &(struct sigaction){ .sa_handler = on_overflow }, NULL);
	take_faults(PAGES);
	close(gate[0]);
	close(gate[1]);
	wait(&status);
	assert_int_equal(status, 0);
	assert_int_equal(profile.failures, 0);
}

TEST(a_number_that_is_no_signal_is_refused)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_counters *counters;

	need_perf_events();
	assert_int_equal(p4pmu_counters_open(&counters, "page-faults:u:period=9",
					     &OPTIONS(counters, .overflow_signal = 999), &why),
			 P4PMU_E_ARGUMENT);
	assert_contains(why.message, "999 is no signal");
}

TEST(signals_need_perf_one_thread_and_a_period)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_counters *counters = fake_counters(fake, "cs:period=5", DEFAULTS(counters));

	assert_int_equal(fake->events[0].attr.sample_period, 0);
	assert_int_equal(p4pmu_counters_overflows(counters, NULL, 0), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_counters_rearm(counters, 0, 5, NULL), P4PMU_E_ARGUMENT);
	fake_close(fake, counters);
	counters = fake_counters(fake, "cpu-clock/freq=99/", SIGNALLING());
	assert_true(fake_open_event(fake, 0)->attr.freq);
	assert_int_equal(fake_open_event(fake, 0)->attr.sample_freq, 99);
	fake_close(fake, counters);
	fake_refuses(fake, "cs", SIGNALLING(), P4PMU_E_ARGUMENT, "give one a period");
	fake_refuses(fake, "cycles:period=9", SIGNALLING(.backend = P4PMU_BACKEND_MOCK),
		     P4PMU_E_UNSUPPORTED, "only the perf backend");
	fake_refuses(fake, "cs:period=9", SIGNALLING(.scope = SCOPE(.flags = P4PMU_SCOPE_CHILDREN)),
		     P4PMU_E_UNSUPPORTED, "a handle in each thread");
	fake->lockable = 1;
	fake_refuses(fake, "cs:period=9", SIGNALLING(), P4PMU_E_RESOURCES, "ulimit -l");
}

TEST(a_throttled_event_is_unreliable_and_its_neighbour_is_not)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters =
		fake_counters(fake, "cs:period=50,faults", SIGNALLING(.scope = SCOPE(.pid = 77)));
	struct fake_event *event = fake_open_event(fake, 0);
	struct p4pmu_count counts[2];
	uint64_t overflows[2];

	assert_int_equal(event->signal, SIGPROF);
	assert_int_equal(event->signalled_tid, 77);
	assert_int_equal(p4pmu_counters_overflows(counters, overflows, 2), 0);
	assert_int_equal(p4pmu_counters_rearm(counters, 0, 60, NULL), 0);
	assert_int_equal(event->attr.sample_period, 60);
	assert_int_equal(p4pmu_counters_rearm(counters, 0, 0, NULL), P4PMU_E_INVALID);
	assert_int_equal(p4pmu_counters_rearm(counters, 1, 60, NULL), P4PMU_E_ARGUMENT);

	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 1000, 100);
	write_record(event->ring, PERF_RECORD_SAMPLE, NULL, 0);
	write_record(event->ring, PERF_RECORD_THROTTLE, (const uint64_t[]){ 1, 2, 3 }, 3);
	write_record(event->ring, PERF_RECORD_SAMPLE, NULL, 0);
	assert_int_equal(p4pmu_counters_read(counters, counts, 2, NULL), 0);
	assert_count(counts[0], 100, P4PMU_COUNT_UNRELIABLE);
	assert_count(counts[1], 100, P4PMU_COUNT_EXACT);
	assert_contains(notes_of(counters, counts), "throttled");
	assert_int_equal(p4pmu_counters_overflows(counters, overflows, 2), 1);
	assert_int_equal(overflows[0], 2);
	assert_int_equal(overflows[1], 0);
	fake_close(fake, counters);
}

TEST(netburst_keeps_its_period_and_doubts_the_count)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_counters *counters = fake_counters(fake, "cycles:period=100000", SIGNALLING());
	struct p4pmu_count count;

	assert_int_equal(p4pmu_counters_rearm(counters, 0, 5000, NULL), P4PMU_E_MISCOUNT);
	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 1000, 100);
	assert_int_equal(p4pmu_counters_read(counters, &count, 1, NULL), 0);
	assert_int_equal(count.flags & P4PMU_DOUBT_ANY, P4PMU_DOUBT_OVERFLOWS);
	fake_close(fake, counters);
}

TEST(an_open_that_fails_at_any_call_leaves_nothing)
{
	for (unsigned call = 1;; call++) {
		struct fake *fake = fake_new(SKYLAKE);
		struct p4pmu_counters *counters;

		fake->fail_in = call;
		fake->fail_with = ENOMEM;
		fake_try(fake, &counters, "cs:period=5,cycles:period=9000", SIGNALLING());
		bool never_failed = fake->fail_in != 0;

		fake->fail_in = 0;
		fake_close(fake, counters);
		if (never_failed)
			return;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_event_signals_once_in_each_of_its_periods),
		cmocka_unit_test(a_blocked_signal_stands_for_all_overflows_meanwhile),
		cmocka_unit_test(the_handler_can_set_another_period),
		cmocka_unit_test(each_thread_gets_its_own_signals),
		cmocka_unit_test(a_child_neither_takes_the_overflows_nor_keeps_them_coming),
		cmocka_unit_test(a_number_that_is_no_signal_is_refused),
		cmocka_unit_test(signals_need_perf_one_thread_and_a_period),
		cmocka_unit_test(a_throttled_event_is_unreliable_and_its_neighbour_is_not),
		cmocka_unit_test(netburst_keeps_its_period_and_doubts_the_count),
		cmocka_unit_test(an_open_that_fails_at_any_call_leaves_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
