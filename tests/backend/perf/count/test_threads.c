/* Separate handles on separate threads, with no locks. ThreadSanitizer watches this one. */
#include "support/host.h"

#include <pthread.h>

#include <p4pmu/sim.h>

enum { THREADS = 4, ROUNDS = 10 };

struct worker {
	pthread_t thread;
	uint32_t backend;
	size_t work;
	uint64_t counts[ROUNDS];
	struct p4pmu_error why;
};

static void *count_own_work(void *context)
{
	struct worker *worker = context;
	struct p4pmu_counters_options options = { .size = sizeof options,
						  .backend = worker->backend };
	bool simulated = worker->backend == P4PMU_BACKEND_MOCK;

	for (int round = 0; round < ROUNDS; round++) {
		struct p4pmu_counters *counters;
		struct p4pmu_count count = { 0 };

		if (p4pmu_counters_open(&counters, simulated ? "cycles" : "page-faults:u", &options,
					&worker->why))
			break;
		p4pmu_counters_start(counters, &worker->why);
		if (simulated)
			p4pmu_sim_play(p4pmu_counters_sim(counters), worker->work);
		else
			take_faults(worker->work);
		p4pmu_counters_read(counters, &count, 1, &worker->why);
		p4pmu_counters_close(counters, &worker->why);
		worker->counts[round] = count.count;
	}
	return NULL;
}

static void run_workers(uint32_t backend, uint64_t slack)
{
	struct worker workers[THREADS];

	for (size_t i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){ .backend = backend,
					      .work = (i + 1) * PAGES,
					      .why = NEW_ERROR };
		assert_int_equal(
			pthread_create(&workers[i].thread, NULL, count_own_work, &workers[i]), 0);
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(workers[i].thread, NULL);
	for (size_t i = 0; i < THREADS; i++) {
		assert_string_equal(workers[i].why.message, "");
		for (int round = 0; round < ROUNDS; round++)
			assert_in_range(workers[i].counts[round], workers[i].work,
					workers[i].work + slack);
	}
}

TEST(each_thread_counts_its_own_page_faults)
{
	need_perf_events();
	run_workers(P4PMU_BACKEND_PERF, SLACK);
}

TEST(each_thread_has_its_own_simulator)
{
	run_workers(P4PMU_BACKEND_MOCK, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_thread_counts_its_own_page_faults),
		cmocka_unit_test(each_thread_has_its_own_simulator),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
