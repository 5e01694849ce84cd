/* Handles on the real kernel, among signal handlers, forks and threads that come and go. */
#include "support/host.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <p4pmu/sampler.h>

static const struct p4pmu_scope process = { sizeof process, .kind = P4PMU_SCOPE_PROCESS };
static struct p4pmu_error why = { .size = sizeof why };
static struct p4pmu_counters *counters;
static struct p4pmu_sampler *sampler;
static pthread_barrier_t gate;

static void call_often(void (*handler)(int))
{
	const struct timeval often = { .tv_usec = handler ? 100 : 0 };

	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = handler ? handler : SIG_IGN }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ often, often }, NULL);
}

static void *fault_between_gates(void *unused)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	pthread_barrier_wait(&gate);
	take_faults(PAGES);
	pthread_barrier_wait(&gate);
	return unused;
}

static struct p4pmu_count stopped[2];
static volatile sig_atomic_t in_read, nested, wrong;

/* The whole array and a part of it take different paths. */
static void read_and_compare(size_t count)
{
	struct p4pmu_count counts[2];

	if (p4pmu_counters_read(counters, counts, count, NULL) ||
	    memcmp(counts, stopped, count * sizeof *counts) != 0)
		wrong = true;
}

static void read_in_handler(int signal)
{
	(void)signal;
	nested += in_read;
	read_and_compare(1 + nested % 2);
}

TEST(a_handler_may_read_the_handle_that_its_thread_is_reading)
{
	pthread_t threads[3];

	need_perf_events();
	pthread_barrier_init(&gate, NULL, 1 + LENGTH(threads));
	for (size_t i = 0; i < LENGTH(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, fault_between_gates, NULL), 0);
	assert_ok(p4pmu_counters_open(&counters, "page-faults:u,task-clock:u",
				      &OPTIONS(counters, .scope = &process), &why),
		  why);
	assert_ok(p4pmu_counters_start(counters, &why), why);
	pthread_barrier_wait(&gate);
	pthread_barrier_wait(&gate);
	for (size_t i = 0; i < LENGTH(threads); i++)
		pthread_join(threads[i], NULL);
	assert_ok(p4pmu_counters_stop(counters, &why), why);
	assert_ok(p4pmu_counters_read(counters, stopped, 2, &why), why);
	assert_in_range(stopped[0].count, 3 * PAGES, 3 * PAGES + SLACK);

	call_often(read_in_handler);
	for (size_t turn = 0; nested < 500; turn++) {
		in_read = true;
		read_and_compare(1 + turn % 2);
		in_read = false;
	}
	call_often(NULL);
	assert_false(wrong);
	p4pmu_counters_close(counters, NULL);
	pthread_barrier_destroy(&gate);
}

static void assert_child_succeeds(pid_t child)
{
	int status;

	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

TEST(a_forked_child_reads_the_parent_s_counts_and_may_close_its_copy)
{
	struct p4pmu_count count;

	need_perf_events();
	assert_ok(p4pmu_counters_open(&counters, "page-faults:u", NULL, &why), why);
	assert_ok(p4pmu_counters_start(counters, &why), why);
	take_faults(PAGES);
	pid_t child = fork();

	if (!child) {
		take_faults(5 * PAGES);
		_exit(p4pmu_counters_read(counters, &count, 1, NULL) || count.count < PAGES ||
		      count.count > PAGES + SLACK || p4pmu_counters_close(counters, NULL));
	}
	assert_child_succeeds(child);
	take_faults(PAGES);
	assert_ok(p4pmu_counters_read(counters, &count, 1, &why), why);
	assert_in_range(count.count, 2 * PAGES, 2 * PAGES + SLACK);
	assert_int_equal(count.state, P4PMU_COUNT_EXACT);
	p4pmu_counters_close(counters, NULL);
}

static struct p4pmu_sampler_info stop_and_drain(void)
{
	struct p4pmu_sampler_info info = { .size = sizeof info };
	struct p4pmu_record records[64];

	assert_ok(p4pmu_sampler_stop(sampler, &why), why);
	while (p4pmu_sampler_read(sampler, records, LENGTH(records), NULL) > 0)
		continue;
	assert_int_equal(p4pmu_sampler_describe(sampler, &info), 0);
	return info;
}

/* The child's memory at the address of a ring is its own. */
static int use_sampler_in_child(char *ring_page)
{
	struct p4pmu_record record;

	if (mmap(ring_page, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
		 0) != ring_page ||
	    p4pmu_sampler_read(sampler, &record, 1, &why) != P4PMU_E_ARGUMENT ||
	    !strstr(why.message, "fork") || p4pmu_sampler_stop(sampler, NULL) != P4PMU_E_ARGUMENT ||
	    p4pmu_sampler_start(sampler, NULL) != P4PMU_E_ARGUMENT)
		return 1;
	p4pmu_sampler_close(sampler);
	return *(volatile char *)ring_page;
}

TEST(a_forked_child_may_only_close_a_sampler_and_the_parent_samples_on)
{
	struct p4pmu_record record;

	need_perf_events();
	assert_ok(
		p4pmu_sampler_open(&sampler, "page-faults:u", &OPTIONS(sampler, .period = 1), &why),
		why);
	assert_ok(p4pmu_sampler_start(sampler, &why), why);
	take_faults(1);
	assert_int_equal(p4pmu_sampler_read(sampler, &record, 1, NULL), 1);
	pid_t child = fork();

	if (!child)
		_exit(use_sampler_in_child(
			(char *)((uintptr_t)record.bytes & -(uintptr_t)getpagesize())));
	assert_child_succeeds(child);
	take_faults(PAGES);
	assert_in_range(stop_and_drain().samples, PAGES, PAGES + SLACK);
	p4pmu_sampler_close(sampler);
}

static void read_sampler_in_handler(int signal)
{
	struct p4pmu_record record;
	int count = p4pmu_sampler_read(sampler, &record, 1, NULL);

	(void)signal;
	nested += count == P4PMU_E_BUSY;
	wrong |= count < 0 && (count != P4PMU_E_BUSY || !in_read);
}

TEST(a_handler_that_interrupts_a_sampler_s_read_takes_no_record)
{
	struct p4pmu_record record;
	uint64_t faults = 0;

	need_perf_events();
	nested = wrong = 0;
	assert_ok(
		p4pmu_sampler_open(&sampler, "page-faults:u", &OPTIONS(sampler, .period = 1), &why),
		why);
	assert_ok(p4pmu_sampler_start(sampler, &why), why);
	call_often(read_sampler_in_handler);
	for (; nested < 100; faults++) {
		take_faults(1);
		in_read = true;
		while (p4pmu_sampler_read(sampler, &record, 1, NULL) > 0)
			continue;
		in_read = false;
	}
	call_often(NULL);
	assert_false(wrong);
	assert_in_range(stop_and_drain().samples, faults, faults + SLACK);
	p4pmu_sampler_close(sampler);
}

enum { IDLE_THREADS = 200, MOST_LATE = 400, FAULTS_EACH = 64 };

static pthread_rwlock_t held = PTHREAD_RWLOCK_INITIALIZER;
static pthread_t crowd[IDLE_THREADS + MOST_LATE];
static size_t crowd_size;
static atomic_bool attached;

static void *fault_once_let_go(void *works)
{
	pthread_rwlock_rdlock(&held);
	pthread_rwlock_unlock(&held);
	if (works)
		take_faults(FAULTS_EACH);
	return NULL;
}

static void add_thread(void *works)
{
	pthread_attr_t small;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	crowd_size += !pthread_create(&crowd[crowd_size], &small, fault_once_let_go, works);
	pthread_attr_destroy(&small);
}

static void *start_threads(void *pause_us)
{
	while (!attached && crowd_size < LENGTH(crowd)) {
		add_thread(&attached);
		usleep(*(const unsigned *)pause_us);
	}
	return NULL;
}

/* How many threads have a sample of each of their faults. None may have two. */
static size_t threads_sampled(void)
{
	static uint32_t seen[LENGTH(crowd) + 2], faults[LENGTH(seen)];
	struct p4pmu_record record;
	size_t count = 0, whole = 0;

	while (p4pmu_sampler_read(sampler, &record, 1, NULL) > 0) {
		size_t i = 0;

		while (i < count && seen[i] != record.tid)
			i++;
		if (i == count) {
			seen[count++] = record.tid;
			faults[i] = 0;
		}
		faults[i]++;
	}
	for (size_t i = 0; i < count; i++) {
		assert_true(faults[i] < 2 * FAULTS_EACH || seen[i] == (uint32_t)getpid());
		whole += faults[i] >= FAULTS_EACH && seen[i] != (uint32_t)getpid();
	}
	return whole;
}

TEST(threads_that_start_during_an_open_are_sampled_once_or_in_doubt)
{
	static unsigned pauses_us[] = { 100, 500, 5000, 100000 };
	unsigned sure = 0;

	need_perf_events();
	for (size_t round = 0; round < LENGTH(pauses_us); round++) {
		struct p4pmu_sampler_info info = { .size = sizeof info };
		pthread_t starter;

		attached = false;
		crowd_size = 0;
		pthread_rwlock_wrlock(&held);
		while (crowd_size < (round ? IDLE_THREADS / 10 : IDLE_THREADS))
			add_thread(NULL);
		size_t idle = crowd_size;

		assert_int_equal(pthread_create(&starter, NULL, start_threads, &pauses_us[round]),
				 0);
		int status = p4pmu_sampler_open(
			&sampler, "page-faults:u",
			&OPTIONS(sampler, .period = 1, .ring_size = 2 << 20, .scope = &process),
			&why);

		attached = true;
		pthread_join(starter, NULL);
		p4pmu_sampler_start(sampler, NULL);
		pthread_rwlock_unlock(&held);
		for (size_t i = 0; i < crowd_size; i++)
			pthread_join(crowd[i], NULL);
		if (status == P4PMU_E_RESOURCES || status == P4PMU_E_PERMISSION)
			skip_missing(why.message);
		assert_ok(status, why);
		assert_ok(p4pmu_sampler_stop(sampler, &why), why);
		p4pmu_sampler_describe(sampler, &info);
		if (info.doubts)
			assert_int_equal(info.doubts, P4PMU_DOUBT_THREADS);
		else
			assert_int_equal(threads_sampled(), crowd_size - idle);
		sure += !info.doubts;
		p4pmu_sampler_close(sampler);
	}
	assert_true(sure > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_handler_may_read_the_handle_that_its_thread_is_reading),
		cmocka_unit_test(a_forked_child_reads_the_parent_s_counts_and_may_close_its_copy),
		cmocka_unit_test(a_forked_child_may_only_close_a_sampler_and_the_parent_samples_on),
		cmocka_unit_test(a_handler_that_interrupts_a_sampler_s_read_takes_no_record),
		cmocka_unit_test(threads_that_start_during_an_open_are_sampled_once_or_in_doubt),
	};
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	return cmocka_run_group_tests(tests, NULL, NULL);
}
