/* The sampler on the real kernel, with software events. */
#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>
#include <time.h>

#include <p4pmu/sampler.h>

#include "support/faults.h"
#include "support/ring.h"

/* Faults that a test takes besides those that it means to. */
enum { STRAY = 400 };

static char *area;

static struct p4pmu_sampler *open_sampler(const char *events, struct p4pmu_sampler_options options)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_sampler *sampler;

	options.size = sizeof options;
	int status = p4pmu_sampler_open(&sampler, events, &options, &why);

	if (status == P4PMU_E_PERMISSION)
		skip_missing(why.message);
	assert_ok(status, why);
	return sampler;
}

static struct p4pmu_sampler *start_sampler(const char *events, struct p4pmu_sampler_options options)
{
	struct p4pmu_sampler *sampler = open_sampler(events, options);

	assert_int_equal(p4pmu_sampler_start(sampler, NULL), 0);
	return sampler;
}

struct tally {
	uint64_t samples[2], in_area, lost, others;
	void (*check)(const struct p4pmu_record *record);
};

static void drain(struct p4pmu_sampler *sampler, struct tally *tally)
{
	struct p4pmu_record records[50];
	int count;

	while ((count = p4pmu_sampler_read(sampler, records, LENGTH(records), NULL)) > 0) {
		for (const struct p4pmu_record *record = records; record < records + count;
		     record++) {
			if (record->type == P4PMU_RECORD_LOST)
				tally->lost += record->period;
			tally->others += record->event == P4PMU_NO_EVENT;
			if (record->type != P4PMU_RECORD_SAMPLE)
				continue;
			assert_in_range(record->event, 0, 1);
			tally->samples[record->event]++;
			tally->in_area += record->address - (uintptr_t)area < fault_area_size();
			if (tally->check)
				tally->check(record);
		}
	}
	assert_int_equal(count, 0);
}

static struct p4pmu_sampler_info describe(const struct p4pmu_sampler *sampler)
{
	struct p4pmu_sampler_info info = { .size = sizeof info };

	assert_int_equal(p4pmu_sampler_describe(sampler, &info), 0);
	return info;
}

static void finish(struct p4pmu_sampler *sampler, struct tally *tally)
{
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	drain(sampler, tally);
	assert_int_equal(describe(sampler).samples, tally->samples[0] + tally->samples[1]);
	assert_int_equal(describe(sampler).lost, tally->lost);
	p4pmu_sampler_close(sampler);
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static uint64_t last_time;

static void check_own_fault(const struct p4pmu_record *record)
{
	const uint64_t *chain;

	assert_int_equal(record->pid, getpid());
	assert_int_equal(record->tid, gettid());
	assert_int_equal(record->period, 1);
	assert_in_range(record->time, last_time, now());
	last_time = record->time;
	assert_true(p4pmu_record_chain(record, &chain) >= 2);
	assert_true(chain[0] == PERF_CONTEXT_USER && chain[1] == record->ip);
}

TEST(every_fault_is_sampled_with_its_address_thread_time_and_chain)
{
	struct tally tally = { .check = check_own_fault };

	last_time = now();
	struct p4pmu_sampler *sampler = open_sampler(
		"page-faults:u",
		OPTIONS(sampler, .period = 1, .flags = P4PMU_SAMPLE_ADDRESS | P4PMU_SAMPLE_CHAIN));

	touch_pages(area, 10);
	assert_int_equal(p4pmu_sampler_start(sampler, NULL), 0);
	touch_pages(area, 300);
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	touch_pages(area, 10);
	finish(sampler, &tally);
	assert_int_equal(tally.in_area, 300);
	assert_int_equal(tally.lost, 0);
}

static void check_period_100(const struct p4pmu_record *record)
{
	assert_int_equal(record->period, 100);
}

TEST(a_software_event_keeps_to_its_period_and_each_event_has_its_number)
{
	struct tally tally = { .check = check_period_100 };
	struct p4pmu_sampler *sampler =
		start_sampler("major-faults:u,minor-faults:u", OPTIONS(sampler, .period = 100));

	touch_pages(area, 20000);
	finish(sampler, &tally);
	assert_int_equal(tally.samples[0], 0);
	assert_in_range(tally.samples[1], 200, 200 + STRAY / 100);
}

static void check_one_millisecond(const struct p4pmu_record *record)
{
	assert_int_equal(record->period, 1000000);
}

TEST(a_frequency_gives_samples_with_their_period)
{
	struct tally tally = { .check = check_one_millisecond };
	struct p4pmu_sampler *sampler =
		start_sampler("cpu-clock:u", OPTIONS(sampler, .frequency = 1000));

	for (int round = 0; round < 10000 && tally.samples[0] < 5; round++) {
		for (volatile int spin = 0; spin < 1000000; spin++)
			;
		drain(sampler, &tally);
	}
	finish(sampler, &tally);
	assert_true(tally.samples[0] >= 5);
}

TEST(losses_add_up_at_the_very_end_and_are_not_told_twice_after_a_restart)
{
	struct p4pmu_sampler *sampler =
		start_sampler("page-faults:u", OPTIONS(sampler, .period = 1, .ring_size = 1));
	struct tally tally = { 0 };
	char notes[512];

	touch_pages(area, 10000);
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	drain(sampler, &tally);
	assert_true(tally.lost > 8000);
	assert_in_range(tally.samples[0] + tally.lost, 10000, 10000 + STRAY);
	assert_true(p4pmu_sampler_notes(sampler, notes, sizeof notes) > 0);
	assert_contains(notes, "samples were lost");

	assert_int_equal(p4pmu_sampler_start(sampler, NULL), 0);
	for (int round = 0; round < 3; round++) {
		touch_pages(area, 10000);
		drain(sampler, &tally);
	}
	finish(sampler, &tally);
	assert_in_range(tally.samples[0] + tally.lost, 40000, 40000 + STRAY);
}

static uint64_t leader_samples;

static void check_values(const struct p4pmu_record *record)
{
	struct p4pmu_count values[3];

	assert_int_equal(p4pmu_record_values(record, values, 3), 3);
	assert_int_equal(values[0].raw, 50 * ++leader_samples);
	assert_int_equal(values[1].raw, 0);
	assert_true(values[2].raw > 0);
	assert_int_equal(values[0].state, P4PMU_COUNT_EXACT);
}

TEST(only_the_first_event_samples_with_the_values_of_all)
{
	struct tally tally = { .check = check_values };
	struct p4pmu_sampler *sampler =
		start_sampler("page-faults:u,dummy:u,task-clock:u",
			      OPTIONS(sampler, .period = 50, .flags = P4PMU_SAMPLE_VALUES));

	touch_pages(area, 5000);
	finish(sampler, &tally);
	assert_in_range(tally.samples[0], 100, 100 + STRAY / 50);
}

static bool is_readable(const struct p4pmu_sampler *sampler)
{
	struct pollfd ready = { .fd = p4pmu_sampler_fd(sampler), .events = POLLIN };

	return poll(&ready, 1, 0) == 1;
}

TEST(the_descriptor_is_readable_when_a_buffer_is_half_full)
{
	struct p4pmu_sampler *sampler =
		start_sampler("page-faults:u", OPTIONS(sampler, .period = 1, .ring_size = 65536));
	struct pollfd ready = { .fd = p4pmu_sampler_fd(sampler), .events = POLLIN };
	struct tally tally = { 0 };

	assert_false(is_readable(sampler));
	touch_pages(area, 1000);
	assert_int_equal(poll(&ready, 1, 10000), 1);
	drain(sampler, &tally);
	assert_false(is_readable(sampler));
	finish(sampler, &tally);
}

static void *fault_when_told(void *gate)
{
	pthread_barrier_wait(gate);
	touch_pages(area, 500);
	return NULL;
}

TEST(a_process_includes_its_present_threads_and_outlives_one)
{
	const struct p4pmu_scope scope = { sizeof scope, P4PMU_SCOPE_PROCESS, .pid = getpid() };
	struct tally tally = { 0 };
	pthread_barrier_t gate;
	pthread_t thread;

	/* Skip, if need be, before there is a thread to wait for. */
	p4pmu_sampler_close(open_sampler("page-faults:u", DEFAULTS(sampler)));
	pthread_barrier_init(&gate, NULL, 2);
	assert_int_equal(pthread_create(&thread, NULL, fault_when_told, &gate), 0);
	struct p4pmu_sampler *sampler = start_sampler(
		"page-faults:u",
		OPTIONS(sampler, .period = 1, .flags = P4PMU_SAMPLE_ADDRESS, .scope = &scope));

	pthread_barrier_wait(&gate);
	pthread_join(thread, NULL);
	pthread_barrier_destroy(&gate);
	drain(sampler, &tally);
	assert_false(describe(sampler).ended);
	touch_pages(area, 100);
	finish(sampler, &tally);
	assert_int_equal(tally.in_area, 600);
}

TEST(children_are_sampled_only_when_asked_for_and_the_end_is_seen)
{
	for (uint32_t children = 0; children <= 1; children++) {
		struct tally tally = { 0 };
		int gate[2];
		char byte;

		assert_int_equal(pipe(gate), 0);
		pid_t pid = fork();

		if (pid == 0) {
			close(gate[1]);
			if (read(gate[0], &byte, 1) == 1)
				touch_pages(area, fork() == 0 ? 700 : 200);
			wait(NULL);
			_exit(0);
		}

		const struct p4pmu_scope scope = { sizeof scope, P4PMU_SCOPE_THREAD,
						   children * P4PMU_SCOPE_CHILDREN, .pid = pid };
		struct p4pmu_sampler *sampler =
			start_sampler("page-faults:u",
				      OPTIONS(sampler, .period = 1,
					      .flags = P4PMU_SAMPLE_ADDRESS | P4PMU_SAMPLE_MAPPINGS,
					      .scope = &scope));

		assert_int_equal(write(gate[1], "", 1), 1);
		assert_int_equal(waitpid(pid, NULL, 0), pid);
		drain(sampler, &tally);
		assert_true(describe(sampler).ended && is_readable(sampler));
		finish(sampler, &tally);
		assert_int_equal(tally.in_area, children ? 900 : 200);
		assert_true(tally.others >= 2); /* a fork and an exit */
		close(gate[0]);
		close(gate[1]);
	}
}

/* It lies on the stack of the test, close above that of touch_pages(). */
static const volatile uint64_t *mark;
static uint64_t marked_stacks;

static void check_stack(const struct p4pmu_record *record)
{
	struct p4pmu_sample sample = { .size = sizeof sample };
	const uint64_t value = *mark;
	bool has_ip = false;

	assert_int_equal(p4pmu_record_sample(record, &sample), 1);
	assert_int_equal(sample.register_bits, 8 * sizeof(void *));
	for (int i = 0; i < __builtin_popcountll(sample.register_mask); i++)
		has_ip |= sample.registers[i] == record->ip;
	assert_true(has_ip);
	assert_in_range(sample.stack_size, 0, 4096);
	marked_stacks += record->address - (uintptr_t)area < fault_area_size() &&
			 memmem(sample.stack, sample.stack_size, &value, sizeof value);
}

/* Unchecked, since a sanitizer would move the mark off the stack. */
static __attribute__((noinline, no_sanitize("address"))) void fault_below_a_mark(void)
{
	static const uint64_t value = UINT64_C(0x5ca1ab1e0ddba11);
	volatile uint64_t copy = value;

	mark = &value;
	touch_pages(area, 20);
	assert_int_equal(copy, value);
}

TEST(a_sample_has_the_registers_and_the_stack_of_its_moment)
{
	struct tally tally = { .check = check_stack };
	struct p4pmu_sampler *sampler = start_sampler(
		"page-faults:u",
		OPTIONS(sampler, .period = 1, .stack_size = 4090,
			.flags = P4PMU_SAMPLE_STACK | P4PMU_SAMPLE_ADDRESS | P4PMU_SAMPLE_WEIGHT));

	fault_below_a_mark();
	finish(sampler, &tally);
	assert_int_equal(marked_stacks, 20);
}

static void keep_to_every_tenth(void *context, size_t event, void *attr)
{
	*(unsigned *)context |= 1U << event;
	if (event == 1)
		((struct perf_event_attr *)attr)->sample_period = 10;
}

static void check_amended_period(const struct p4pmu_record *record)
{
	assert_int_equal(record->period, record->event == 1 ? 10 : 1);
}

TEST(what_the_hook_changes_shows_in_the_samples)
{
	unsigned seen = 0;
	const struct p4pmu_perf_options perf =
		OPTIONS(perf, .amend = keep_to_every_tenth, .context = &seen);
	struct tally tally = { .check = check_amended_period };
	struct p4pmu_sampler *sampler = start_sampler(
		"page-faults:u,minor-faults:u",
		OPTIONS(sampler, .period = 1, .flags = P4PMU_SAMPLE_MAPPINGS, .perf = &perf));

	touch_pages(area, 1000);
	finish(sampler, &tally);
	assert_int_equal(seen, 3);
	assert_in_range(tally.samples[0], 1000, 1000 + STRAY);
	assert_in_range(tally.samples[1], 100, 100 + STRAY / 10);
}

TEST(bad_requests_are_refused_with_the_cure)
{
	static const struct p4pmu_scope nobody = { sizeof nobody, .pid = INT32_MAX };
	static const char *const filters[] = { "fd == 1" };
	static const struct p4pmu_perf_options filtered = { sizeof filtered, .filters = filters };
	static const struct {
		const char *events;
		struct p4pmu_sampler_options options;
		int code;
		const char *cure;
	} cases[] = {
		{ "page-fualts", { 0 }, P4PMU_E_NAME, "page-faults" },
		{ "cpu-clock:u", { .period = 1, .frequency = 1 }, P4PMU_E_ARGUMENT, "choose one" },
		{ "cpu-clock:u", { .flags = 1U << 31 }, P4PMU_E_ARGUMENT, "unknown flag" },
		{ "cpu-clock:u", { .period = UINT64_MAX }, P4PMU_E_LIMIT, "below 2^63" },
		{ "cpu-clock:u", { .frequency = INT32_MAX }, P4PMU_E_LIMIT, "max_sample_rate" },
		{ "cpu-clock:u", { .frequency = UINT64_MAX }, P4PMU_E_LIMIT, "ask for fewer" },
		{ "cpu-clock:u", { .ring_size = SIZE_MAX }, P4PMU_E_LIMIT, "1 GiB" },
		{ "cpu-clock:u",
		  { .branch_filter = P4PMU_BRANCH_ANY },
		  P4PMU_E_UNSUPPORTED,
		  "cycles" },
		{ "cpu-clock:u", { .scope = &nobody }, P4PMU_E_NO_DEVICE, "check the number" },
		{ "cpu-clock:u", { .perf = &filtered }, P4PMU_E_INVALID, "only to tracepoints" },
		{ "cpu-clock:u",
		  { .flags = P4PMU_SAMPLE_REGISTERS, .registers = UINT64_MAX },
		  P4PMU_E_UNSUPPORTED,
		  "perf_regs.h" },
	};
	struct p4pmu_sampler *sampler = open_sampler("cpu-clock:u", cases[0].options);
	const struct p4pmu_event event = *p4pmu_sampler_event(sampler, 0);

	assert_null(p4pmu_sampler_event(sampler, 1));
	assert_int_equal(p4pmu_sampler_read(sampler, NULL, 0, NULL), P4PMU_E_ARGUMENT);
	p4pmu_sampler_close(sampler);
	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_sampler_options options = cases[i].options;
		struct p4pmu_error why = NEW_ERROR;

		options.size = sizeof options;
		assert_int_equal(p4pmu_sampler_open(&sampler, cases[i].events, &options, &why),
				 cases[i].code);
		assert_int_equal(why.code, cases[i].code);
		assert_contains(why.message, cases[i].cure);
		assert_null(sampler);
	}
	assert_int_equal(p4pmu_sampler_open_events(&sampler, &event, 0, NULL, NULL),
			 P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sampler_open_events(&sampler, &event, SIZE_MAX, NULL, NULL),
			 P4PMU_E_LIMIT);
	assert_int_equal(
		p4pmu_sampler_open_events(&sampler, &(struct p4pmu_event){ 0 }, 1, NULL, NULL),
		P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sampler_open_events(NULL, &event, 1, NULL, NULL), P4PMU_E_ARGUMENT);
}

TEST(a_null_sampler_is_an_error_everywhere)
{
	struct p4pmu_record record;

	assert_int_equal(p4pmu_sampler_start(NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sampler_stop(NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sampler_fd(NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sampler_read(NULL, &record, 1, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sampler_describe(NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sampler_stream(NULL, 0, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sampler_descriptor(NULL, 0, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sampler_notes(NULL, NULL, 0), P4PMU_E_ARGUMENT);
	p4pmu_sampler_close(NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_fault_is_sampled_with_its_address_thread_time_and_chain),
		cmocka_unit_test(
			a_software_event_keeps_to_its_period_and_each_event_has_its_number),
		cmocka_unit_test(a_frequency_gives_samples_with_their_period),
		cmocka_unit_test(
			losses_add_up_at_the_very_end_and_are_not_told_twice_after_a_restart),
		cmocka_unit_test(only_the_first_event_samples_with_the_values_of_all),
		cmocka_unit_test(the_descriptor_is_readable_when_a_buffer_is_half_full),
		cmocka_unit_test(a_process_includes_its_present_threads_and_outlives_one),
		cmocka_unit_test(children_are_sampled_only_when_asked_for_and_the_end_is_seen),
		cmocka_unit_test(a_sample_has_the_registers_and_the_stack_of_its_moment),
		cmocka_unit_test(what_the_hook_changes_shows_in_the_samples),
		cmocka_unit_test(bad_requests_are_refused_with_the_cure),
		cmocka_unit_test(a_null_sampler_is_an_error_everywhere),
	};

	area = new_fault_area();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
