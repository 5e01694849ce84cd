/* Counts for each CPU and each thread, from one handle. */
#include "support/handles.h"
#include "support/host.h"
#include "support/rig.h"

#include <pthread.h>

#define ALL_CPUS .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)

static struct p4pmu_count count_of_part(struct p4pmu_counters *counters, size_t index, int cpu)
{
	struct p4pmu_count count;
	struct p4pmu_part part;

	assert_int_equal(p4pmu_counters_read_part(counters, index, &part, &count, 1, NULL), 1);
	assert_int_equal(part.cpu, cpu);
	assert_int_equal(part.tid, -1);
	return count;
}

TEST(each_cpu_has_its_own_count_state_and_reset)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters =
		fake_counters(fake, "cycles", OPTIONS(counters, ALL_CPUS));
	struct p4pmu_counters_info info = { .size = sizeof info };
	struct fake_event *second = fake_open_event(fake, 1);

	p4pmu_counters_describe(counters, &info);
	assert_int_equal(info.parts, 2);
	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 1000, 100);
	second->value = 30;
	second->running_ns = 500;
	assert_count(count_of_part(counters, 0, 0), 100, P4PMU_COUNT_EXACT);
	assert_count(count_of_part(counters, 1, 1), 60, P4PMU_COUNT_SCALED);
	assert_int_equal(p4pmu_counters_reset(counters, NULL), 0);
	fake_run(fake, 1000, 7);
	assert_count(count_of_part(counters, 0, 0), 7, P4PMU_COUNT_EXACT);
	assert_count(count_of_part(counters, 1, 1), 7, P4PMU_COUNT_EXACT);
	assert_int_equal(p4pmu_counters_read_part(counters, 2, NULL, NULL, 0, NULL), 0);
	assert_int_equal(p4pmu_counters_read_part(NULL, 0, NULL, NULL, 0, NULL), P4PMU_E_ARGUMENT);
	fake_close(fake, counters);
}

TEST(an_event_of_one_kind_of_core_is_absent_on_the_other)
{
	struct fake *fake = fake_new(ALDER_LAKE);

	fake_hybrid(fake);
	fake_x86_pmu(fake, "cpu_atom", false);
	struct p4pmu_counters *counters =
		fake_counters(fake, "cpu_atom/cycles/", OPTIONS(counters, ALL_CPUS));

	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 1000, 100);
	assert_count(count_of_part(counters, 0, 0), 0, P4PMU_COUNT_NEVER_RAN);
	assert_int_equal(count_of_part(counters, 0, 0).flags, P4PMU_COUNT_IS_ABSENT);
	assert_count(count_of_part(counters, 1, 1), 100, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);
}

TEST(two_threads_that_share_their_counters_are_one_part_and_say_so)
{
	struct fake *fake = fake_new(PRESCOTT);

	power_on_pentium4(.model = 4, .threads = 2);
	fake_msr_devices(fake, rig.sim);
	struct p4pmu_counters *counters = fake_counters(
		fake, "instructions", OPTIONS(counters, ALL_CPUS, .backend = P4PMU_BACKEND_MSR));

	assert_true(count_of_part(counters, 0, 0).flags & P4PMU_COUNT_IS_THREAD_SHARED);
	assert_int_equal(p4pmu_counters_read_part(counters, 1, NULL, NULL, 0, NULL), 0);
	fake_close(fake, counters);
}

static pthread_barrier_t barrier;

static void *touch_when_told(void *tid)
{
	*(int *)tid = gettid();
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	take_faults(5 * PAGES);
	return NULL;
}

TEST(the_threads_of_a_process_add_up_on_the_real_kernel)
{
	struct p4pmu_counters *counters;
	struct p4pmu_count count, total;
	struct p4pmu_part part;
	uint64_t sum = 0;
	pthread_t thread;
	int tid;

	need_perf_events();
	pthread_barrier_init(&barrier, NULL, 2);
	assert_int_equal(pthread_create(&thread, NULL, touch_when_told, &tid), 0);
	pthread_barrier_wait(&barrier);
	assert_int_equal(
		p4pmu_counters_open(&counters, "page-faults:u",
				    &OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_PROCESS)),
				    NULL),
		0);
	p4pmu_counters_start(counters, NULL);
	pthread_barrier_wait(&barrier);
	take_faults(PAGES);
	pthread_join(thread, NULL);
	p4pmu_counters_stop(counters, NULL);
	for (size_t i = 0; p4pmu_counters_read_part(counters, i, &part, &count, 1, NULL) > 0; i++) {
		uint64_t least = part.tid == tid ? 5 * PAGES : part.tid == getpid() ? PAGES : 0;

		assert_in_range(count.count, least, least + SLACK);
		sum += count.count;
	}
	assert_int_equal(p4pmu_counters_read(counters, &total, 1, NULL), 0);
	assert_true(sum >= 6 * PAGES);
	assert_int_equal(sum, total.count);
	p4pmu_counters_close(counters, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cpu_has_its_own_count_state_and_reset),
		cmocka_unit_test(an_event_of_one_kind_of_core_is_absent_on_the_other),
		cmocka_unit_test(two_threads_that_share_their_counters_are_one_part_and_say_so),
		cmocka_unit_test(the_threads_of_a_process_add_up_on_the_real_kernel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
