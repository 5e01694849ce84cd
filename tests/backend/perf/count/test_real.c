/* The counting API on the real kernel, with software events. */
#include "support/host.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>

static struct p4pmu_error why = { .size = sizeof why };
static size_t pages = PAGES;

static struct p4pmu_counters *open_faults(uint32_t kind, uint32_t flags, int pid)
{
	struct p4pmu_scope scope = { sizeof scope, kind, flags, pid, NULL, NULL };
	struct p4pmu_counters_options options = { .size = sizeof options, .scope = &scope };
	struct p4pmu_counters *counters;

	need_perf_events();
	assert_ok(p4pmu_counters_open(&counters, "{page-faults,minor-faults,task-clock}:u",
				      &options, &why),
		  why);
	return counters;
}

static void expect_faults(struct p4pmu_counters *counters, uint64_t least)
{
	struct p4pmu_count counts[3];

	assert_ok(p4pmu_counters_read(counters, counts, 3, &why), why);
	assert_in_range(counts[0].count, least, least + SLACK);
	assert_in_range(counts[1].count, least, least + SLACK);
	assert_int_equal(counts[0].state, P4PMU_COUNT_EXACT);
	assert_true(!least || counts[2].count);
}

static void touch_in_child(void)
{
	if (!fork()) {
		take_faults(PAGES);
		_exit(0);
	}
	wait(NULL);
}

TEST(a_region_counts_only_between_start_and_stop)
{
	struct p4pmu_counters *counters = open_faults(P4PMU_SCOPE_THREAD, 0, 0);

	take_faults(PAGES);
	expect_faults(counters, 0);
	assert_int_equal(p4pmu_counters_start(counters, NULL), 0);
	take_faults(PAGES);
	expect_faults(counters, PAGES);
	assert_int_equal(p4pmu_counters_stop(counters, NULL), 0);
	take_faults(PAGES);
	p4pmu_counters_start(counters, NULL);
	take_faults(PAGES);
	expect_faults(counters, 2 * PAGES);
	assert_int_equal(p4pmu_counters_reset(counters, NULL), 0);
	take_faults(PAGES);
	expect_faults(counters, PAGES);
	p4pmu_counters_close(counters, NULL);
}

TEST(children_count_only_when_asked_for)
{
	struct p4pmu_counters *with = open_faults(P4PMU_SCOPE_THREAD, P4PMU_SCOPE_CHILDREN, 0);
	struct p4pmu_counters *without = open_faults(P4PMU_SCOPE_THREAD, 0, 0);

	p4pmu_counters_start(with, NULL);
	p4pmu_counters_start(without, NULL);
	touch_in_child();
	expect_faults(with, PAGES);
	expect_faults(without, 0);
	p4pmu_counters_reset(with, NULL);
	expect_faults(with, 0);
	p4pmu_counters_close(with, NULL);
	p4pmu_counters_close(without, NULL);
}

static void *touch_after_barrier(void *barrier)
{
	pthread_barrier_wait(barrier);
	return take_faults_in_thread(&pages);
}

TEST(a_process_is_its_threads_old_and_new)
{
	pthread_barrier_t barrier;
	pthread_t early, late;

	need_perf_events();
	pthread_barrier_init(&barrier, NULL, 2);
	assert_int_equal(pthread_create(&early, NULL, touch_after_barrier, &barrier), 0);
	struct p4pmu_counters *counters = open_faults(P4PMU_SCOPE_PROCESS, 0, 0);
	p4pmu_counters_start(counters, NULL);
	pthread_barrier_wait(&barrier);
	assert_int_equal(pthread_create(&late, NULL, take_faults_in_thread, &pages), 0);
	pthread_join(early, NULL);
	pthread_join(late, NULL);
	touch_in_child();
	expect_faults(counters, 2 * PAGES);
	p4pmu_counters_close(counters, NULL);
}

TEST(a_group_can_be_read_while_children_come_and_go)
{
	struct p4pmu_counters *counters = open_faults(P4PMU_SCOPE_THREAD, P4PMU_SCOPE_CHILDREN, 0);

	p4pmu_counters_start(counters, NULL);
	for (int i = 0; i < 100; i++) {
		if (!fork())
			_exit(0);
		while (!waitpid(-1, NULL, WNOHANG))
			assert_ok(p4pmu_counters_read(counters, NULL, 0, &why), why);
	}
	p4pmu_counters_close(counters, NULL);
}

static int lowest_free_descriptor(void)
{
	int fd = dup(STDERR_FILENO);

	close(fd);
	return fd;
}

TEST(descriptors_close_on_exec_and_never_leak)
{
	int first = lowest_free_descriptor();
	struct p4pmu_counters *counters = open_faults(P4PMU_SCOPE_THREAD, 0, 0);
	struct rlimit before, tight;

	assert_int_equal(fcntl(first, F_GETFD), FD_CLOEXEC);
	p4pmu_counters_close(counters, NULL);

	getrlimit(RLIMIT_NOFILE, &before);
	tight = (struct rlimit){ (rlim_t)first + 2, before.rlim_max };
	setrlimit(RLIMIT_NOFILE, &tight);
	int status = p4pmu_counters_open(&counters, "cs:u,faults:u,task-clock:u", NULL, &why);
	setrlimit(RLIMIT_NOFILE, &before);
	assert_int_equal(status, P4PMU_E_RESOURCES);
	assert_contains(why.message, "ulimit -n");
	assert_null(counters);
	assert_int_equal(fcntl(first, F_GETFD), -1);
	assert_int_equal(fcntl(first + 1, F_GETFD), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_region_counts_only_between_start_and_stop),
		cmocka_unit_test(children_count_only_when_asked_for),
		cmocka_unit_test(a_process_is_its_threads_old_and_new),
		cmocka_unit_test(a_group_can_be_read_while_children_come_and_go),
		cmocka_unit_test(descriptors_close_on_exec_and_never_leak),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
