/* Reads allocate nothing, and an open survives any allocation that fails. Every call of the
 * allocator, and every mapping, is counted. */
#include "pmu/netburst/netburst_test.h"
#include "support/handles.h"
#include "support/host.h"

#include <malloc.h>
#include <pthread.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

/* Volatile, because the compiler believes that malloc() changes none of our variables. */
static volatile unsigned allocations, maps;

#ifdef SANITIZED
/* A sanitizer has its own allocator, which calls this. */
void __sanitizer_malloc_hook(const volatile void *memory, size_t size);

void __sanitizer_malloc_hook(const volatile void *memory, size_t size)
{
	(void)memory;
	(void)size;
	allocations++;
}
#else
/* These take the place of libc's, also in its own calls. Its other allocators end in them. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static volatile unsigned failing_allocation; /* 0 is none */

static bool granted(void)
{
	return ++allocations != failing_allocation;
}

void *malloc(size_t size)
{
	return granted() ? __libc_malloc(size) : NULL;
}

void *calloc(size_t count, size_t size)
{
	return granted() ? __libc_calloc(count, size) : NULL;
}

void *realloc(void *memory, size_t size)
{
	return granted() ? __libc_realloc(memory, size) : NULL;
}

void *memalign(size_t alignment, size_t size)
{
	return granted() ? __libc_memalign(alignment, size) : NULL;
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return memalign(alignment, size);
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
	return (*memory = memalign(alignment, size)) ? 0 : ENOMEM;
}
#endif

static struct os unwatched;

static int counted_map(const struct os *os, int fd, size_t size, bool writable, void **memory)
{
	maps++;
	return unwatched.map(os, fd, size, writable, memory);
}

static int counted_map_wiped_on_fork(const struct os *os, size_t size, void **memory)
{
	maps++;
	return unwatched.map_wiped_on_fork(os, size, memory);
}

/* Count from zero, and the mappings of this table too. */
static void watch(struct os *os)
{
	unwatched = *os;
	os->map = counted_map;
	os->map_wiped_on_fork = counted_map_wiped_on_fork;
	allocations = maps = 0;
}

static const struct os *real_kernel(void)
{
	static struct os os;

	need_perf_events();
	os = *p4pmu_os();
	watch(&os);
	return &os;
}

static struct fake *scripted_kernel(uint32_t signature)
{
	struct fake *fake = fake_new(signature);

	watch(&fake->os);
	return fake;
}

static struct p4pmu_error why = { .size = sizeof why };
static struct p4pmu_count counts[4];

/* The open must have been seen to allocate. Then neither the first read nor a later one may. */
static void assert_reads_allocate_nothing(struct p4pmu_counters *counters, int expected)
{
	const unsigned allocations_before = allocations, maps_before = maps;

	assert_true(allocations_before > 0);
	assert_int_equal(p4pmu_counters_read(counters, NULL, 0, &why), expected);
	assert_int_equal(p4pmu_counters_read(counters, counts, 1, NULL), expected);
	assert_int_equal(p4pmu_counters_read(counters, counts, counters->count, &why), expected);
	assert_int_equal(allocations, allocations_before);
	assert_int_equal(maps, maps_before);
}

static struct p4pmu_counters *started(struct p4pmu_counters *counters)
{
	assert_ok(p4pmu_counters_start(counters, &why), why);
	return counters;
}

static void *volatile kept;

#define assert_counted(allocation)                                                                 \
	do {                                                                                       \
		allocations = 0;                                                                   \
		kept = (allocation);                                                               \
		assert_true(allocations > 0);                                                      \
		free(kept);                                                                        \
	} while (0)

TEST(each_way_to_allocate_is_counted)
{
	void *memory;
	char *text;

	assert_counted(malloc(8));
	assert_counted(calloc(2, 8));
	/* From NULL, the compiler would make it a malloc(). */
	memory = malloc(8);
	assert_counted(realloc(memory, 4096));
	assert_counted(reallocarray(NULL, 2, 8));
	assert_counted(aligned_alloc(64, 64));
	assert_counted(posix_memalign(&memory, 64, 64) ? NULL : memory);
	assert_counted(strdup(why.message));
	assert_counted(asprintf(&text, "%d", 1) < 0 ? NULL : text);
}

static void check_real_counters(uint32_t kind)
{
	struct p4pmu_event events[3];
	struct p4pmu_counters *counters;

	events_from(MACHINE(p4pmu_generic()), "faults:u,{task-clock,cs}:u", events, 3);
	assert_ok(p4pmu_counters_open_on(real_kernel(), &counters, EVENT_ARRAY(events, 3),
					 &OPTIONS(counters, .scope = SCOPE(.kind = kind)), &why),
		  why);
	started(counters);
	take_faults(PAGES);
	assert_reads_allocate_nothing(counters, 0);
	assert_true(counts[0].count >= PAGES);
	p4pmu_counters_close(counters, NULL);
}

TEST(perf_on_the_real_kernel_for_one_thread)
{
	check_real_counters(P4PMU_SCOPE_THREAD);
}

static void *wait_twice(void *gate)
{
	pthread_barrier_wait(gate);
	pthread_barrier_wait(gate);
	return NULL;
}

TEST(perf_on_the_real_kernel_summed_over_two_threads)
{
	static pthread_barrier_t gate;
	pthread_t thread;

	need_perf_events();
	pthread_barrier_init(&gate, NULL, 2);
	assert_int_equal(pthread_create(&thread, NULL, wait_twice, &gate), 0);
	pthread_barrier_wait(&gate); /* a thread may allocate as it starts */
	check_real_counters(P4PMU_SCOPE_PROCESS);
	pthread_barrier_wait(&gate);
	pthread_join(thread, NULL);
	pthread_barrier_destroy(&gate);
}

TEST(perf_with_rdpmc)
{
	struct fake *fake = scripted_kernel(SKYLAKE);

	fake->offers_rdpmc = true;
	struct p4pmu_counters *counters =
		started(fake_counters(fake, "{cycles,branches}", DEFAULTS(counters)));

	assert_int_equal(maps, 3); /* the page of each event, and the one that fork() wipes */
	fake->events[0].page.index = fake->events[1].page.index = 1;
	assert_reads_allocate_nothing(counters, 0);
	assert_true(fake->rdpmcs && !fake->reads);
	fake_close(fake, counters);
}

TEST(perf_in_passes)
{
	struct fake *fake = scripted_kernel(PRESCOTT);
	struct p4pmu_counters *counters = started(
		fake_counters(fake, "instructions,faults,branch-misses", DEFAULTS(counters)));

	fake_run(fake, 100, 10);
	assert_int_equal(p4pmu_counters_select(counters, 1, NULL), 0);
	fake_run(fake, 300, 60);
	assert_reads_allocate_nothing(counters, 0);
	assert_count(counts[0], 40, P4PMU_COUNT_SCALED);
	fake_close(fake, counters);
}

TEST(perf_on_a_hybrid_host)
{
	struct fake *fake = scripted_kernel(SKYLAKE);

	fake_hybrid(fake);
	struct p4pmu_counters *counters =
		started(fake_counters(fake, "{cycles,instructions},faults",
				      OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS))));

	fake_run(fake, 50, 4);
	assert_reads_allocate_nothing(counters, 0);
	assert_count(counts[0], 8, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);
}

TEST(perf_when_the_read_fails)
{
	struct fake *fake = scripted_kernel(SKYLAKE);
	struct p4pmu_counters *counters =
		started(fake_counters(fake, "{cycles,instructions}", DEFAULTS(counters)));

	fake->read_error = EIO;
	assert_reads_allocate_nothing(counters, P4PMU_E_SYSTEM);
	fake->read_error = ECHILD;
	assert_reads_allocate_nothing(counters, P4PMU_E_BUSY);
	fake->read_error = 0;
	fake->read_limit = 8;
	assert_reads_allocate_nothing(counters, P4PMU_E_NO_DEVICE);
	fake_close(fake, counters);
}

TEST(msr)
{
	struct fake *fake = scripted_kernel(PRESCOTT);

	power_on_pentium4(.model = 4, .threads = 2);
	fake_msr_devices(fake, rig.sim);
	struct p4pmu_counters *counters =
		started(fake_counters(fake, "instructions,cycles",
				      OPTIONS(counters, .backend = P4PMU_BACKEND_MSR,
					      .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS))));

	work_on(0, 10);
	work_on(1, 200);
	assert_reads_allocate_nothing(counters, 0);
	assert_count(counts[0], 630, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);
}

TEST(the_mock)
{
	struct fake *fake = scripted_kernel(PRESCOTT);
	struct p4pmu_counters *counters = started(fake_counters(
		fake, "cycles,instructions", OPTIONS(counters, .backend = P4PMU_BACKEND_MOCK)));

	p4pmu_sim_play(p4pmu_counters_sim(counters), 5000);
	assert_reads_allocate_nothing(counters, 0);
	assert_count(counts[0], 5000, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);
}

struct tally {
	uint64_t samples, lost;
};

static void look_into(const struct p4pmu_record *record, struct tally *tally)
{
	struct p4pmu_branch branch;
	const uint64_t *chain;

	if (record->type == P4PMU_RECORD_LOST)
		tally->lost += record->period;
	if (record->type != P4PMU_RECORD_SAMPLE)
		return;
	tally->samples++;
	assert_true(p4pmu_record_chain(record, &chain) > 0);
	assert_int_equal(p4pmu_record_values(record, counts, 2), 2);
	assert_int_equal(p4pmu_record_branches(record, &branch, 1, NULL), 0);
}

static void assert_round_allocates_nothing(struct p4pmu_sampler *sampler, struct tally *tally)
{
	const unsigned allocations_before = allocations, maps_before = maps;
	struct p4pmu_sampler_info info = { .size = sizeof info };
	struct p4pmu_stream stream = { .size = sizeof stream };
	struct p4pmu_record records[16];
	int count;

	while ((count = p4pmu_sampler_read(sampler, records, LENGTH(records), &why)) > 0)
		for (int i = 0; i < count; i++)
			look_into(&records[i], tally);
	assert_ok(count, why);
	assert_int_equal(p4pmu_sampler_describe(sampler, &info), 0);
	assert_int_equal(info.samples, tally->samples);
	assert_int_equal(p4pmu_sampler_stream(sampler, 0, &stream), 1);
	assert_int_equal(allocations, allocations_before);
	assert_int_equal(maps, maps_before);
}

TEST(a_sampler_on_the_real_kernel_with_samples_and_losses)
{
	struct p4pmu_event events[2];
	struct p4pmu_sampler *sampler;
	struct tally tally = { 0 };

	events_from(MACHINE(p4pmu_generic()), "faults:u,task-clock:u", events, 2);
	assert_ok(p4pmu_sampler_open_on(real_kernel(), &sampler, EVENT_ARRAY(events, 2),
					&OPTIONS(sampler, .period = 1, .ring_size = 1,
						 .flags = P4PMU_SAMPLE_CHAIN | P4PMU_SAMPLE_VALUES |
							  P4PMU_SAMPLE_MAPPINGS),
					&why),
		  why);
	assert_true(allocations > 0);
	assert_int_equal(maps, 2); /* a ring for samples, and one for mappings */
	assert_ok(p4pmu_sampler_start(sampler, &why), why);
	/* The ring overflows each time, so records wrap round its end and Linux writes losses. */
	for (int round = 0; round < 5; round++) {
		take_faults(PAGES);
		assert_round_allocates_nothing(sampler, &tally);
	}
	assert_true(tally.samples > 0 && tally.lost > 0);

	/* Linux never writes the last loss, so the sampler does. */
	take_faults(PAGES);
	assert_ok(p4pmu_sampler_stop(sampler, &why), why);
	assert_round_allocates_nothing(sampler, &tally);
	assert_true(tally.samples + tally.lost >= 6 * PAGES);
	p4pmu_sampler_close(sampler);
}

#ifndef SANITIZED
/* The scripted kernel's own memory is not the library's, so it is always granted. */
static int map_without_fail(const struct os *os, int fd, size_t size, bool writable, void **memory)
{
	const unsigned allocations_before = allocations, failing = failing_allocation;

	failing_allocation = 0;
	int status = unwatched.map(os, fd, size, writable, memory);

	allocations = allocations_before;
	failing_allocation = failing;
	return status;
}

static int open_and_close(struct fake *fake, uint32_t backend, bool samples)
{
	const struct p4pmu_scope *scope = SCOPE(.kind = P4PMU_SCOPE_CPUS);
	const char *events = samples ? "cpu-clock,instructions" : "cycles,instructions";
	struct p4pmu_counters *counters = NULL;
	struct p4pmu_sampler *sampler = NULL;
	int status = samples ? fake_try_sampler(fake, &sampler, events,
						OPTIONS(sampler, .scope = scope,
							.flags = P4PMU_SAMPLE_VALUES))
			     : fake_try(fake, &counters, events,
					OPTIONS(counters, .backend = backend, .scope = scope));

	failing_allocation = 0;
	p4pmu_sampler_close(sampler);
	fake_close(fake, counters);
	return status;
}

static void fail_each_allocation_in_turn(uint32_t backend, bool samples)
{
	for (unsigned turn = 1;; turn++) {
		struct fake *fake = fake_new(PRESCOTT);

		power_on_pentium4(.model = 4, .threads = 2);
		fake_msr_devices(fake, rig.sim);
		watch(&fake->os);
		fake->os.map = map_without_fail;
		failing_allocation = turn;
		int status = open_and_close(fake, backend, samples);

		if (allocations < turn) {
			assert_ok(status, fake->why);
			assert_true(turn > 1);
			return;
		}
		assert_int_equal(status, P4PMU_E_RESOURCES);
		assert_contains(fake->why.message, "memory");
	}
}
#endif

TEST(an_open_that_runs_out_of_memory_says_so_and_leaves_nothing_open)
{
#ifdef SANITIZED
	skip(); /* the sanitizer's allocator cannot be made to fail */
#else
	fail_each_allocation_in_turn(P4PMU_BACKEND_PERF, false);
	fail_each_allocation_in_turn(P4PMU_BACKEND_MSR, false);
	fail_each_allocation_in_turn(P4PMU_BACKEND_MOCK, false);
	fail_each_allocation_in_turn(P4PMU_BACKEND_PERF, true);
#endif
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_way_to_allocate_is_counted),
		cmocka_unit_test(perf_on_the_real_kernel_for_one_thread),
		cmocka_unit_test(perf_on_the_real_kernel_summed_over_two_threads),
		cmocka_unit_test(perf_with_rdpmc),
		cmocka_unit_test(perf_in_passes),
		cmocka_unit_test(perf_on_a_hybrid_host),
		cmocka_unit_test(perf_when_the_read_fails),
		cmocka_unit_test(msr),
		cmocka_unit_test(the_mock),
		cmocka_unit_test(a_sampler_on_the_real_kernel_with_samples_and_losses),
		cmocka_unit_test(an_open_that_runs_out_of_memory_says_so_and_leaves_nothing_open),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
