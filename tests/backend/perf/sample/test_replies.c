/* What the sampler makes of replies that this machine's Linux cannot be made to give. */
#include "support/handles.h"

#define TRAILER halves(5, 5), 0, 0, FIRST_ID
#define SAMPLE FIRST_ID, 0x400, halves(5, 5), 0, 0

static const struct p4pmu_scope process = { sizeof process, P4PMU_SCOPE_PROCESS, .pid = 5 };

static struct fake *three_threads(void)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, "/proc/5/task/5/comm", "first");
	fake_file(fake, "/proc/5/task/6/comm", "second");
	fake_file(fake, "/proc/5/task/7/comm", "third");
	return fake;
}

static struct p4pmu_record next_record(struct p4pmu_sampler *sampler)
{
	struct p4pmu_record record;

	assert_int_equal(p4pmu_sampler_read(sampler, &record, 1, NULL), 1);
	return record;
}

static void assert_round_ends(struct p4pmu_sampler *sampler)
{
	struct p4pmu_record record;

	assert_int_equal(p4pmu_sampler_read(sampler, &record, 1, NULL), 0);
}

static int first_thread_has_ended(struct fake *fake, const struct fake_event *event)
{
	(void)fake;
	return event->pid == 5 ? ESRCH : 0;
}

TEST(threads_share_a_buffer_for_each_cpu_and_one_that_has_ended_is_passed_over)
{
	struct fake *fake = three_threads();

	fake->refuse = first_thread_has_ended;
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "page-faults", OPTIONS(sampler, .period = 1, .scope = &process));
	struct p4pmu_stream stream = { .size = sizeof stream };

	assert_int_equal(fake_open_count(fake), 4);
	for (size_t cpu = 0; cpu < 2; cpu++)
		assert_ptr_equal(fake_open_event(fake, 2 + cpu)->output,
				 fake_open_event(fake, cpu));

	/* The losses of both threads on CPU 1 come as one record, which Linux never wrote. */
	fake_open_event(fake, 1)->lost = 30;
	fake_open_event(fake, 3)->lost = 12;
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	struct p4pmu_record loss = next_record(sampler);

	assert_true(loss.type == P4PMU_RECORD_LOST && loss.period == 42 && loss.cpu == 1);
	assert_int_equal(p4pmu_sampler_stream(sampler, 0, &stream), 1);
	assert_true(stream.id_count == 4 && stream.lost == 42 && loss.id == stream.ids[1]);
	assert_round_ends(sampler);
	assert_round_ends(sampler);
	assert_int_equal(p4pmu_sampler_stream(sampler, 1, &stream), 0);
	fake_close_sampler(fake, sampler);
}

TEST(the_end_is_told_once_every_thread_has_ended)
{
	struct fake *fake = three_threads();
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "page-faults", OPTIONS(sampler, .period = 1, .scope = &process));
	struct p4pmu_sampler_info info = { .size = sizeof info };

	assert_int_equal(fake_open_count(fake), 6);
	for (size_t i = 0; i < 6; i++) {
		struct fake_event *event = fake_open_event(fake, i);
		bool last = i == 5;

		event->task_ended = true;
		assert_round_ends(sampler);
		assert_int_equal(p4pmu_sampler_describe(sampler, &info), 0);
		assert_int_equal(info.ended, last);
		/* The last one stays, to wake the caller. */
		assert_int_equal(event->watcher, last ? p4pmu_sampler_fd(sampler) : 0);
	}
	fake_close_sampler(fake, sampler);
}

TEST(every_kind_of_loss_is_counted_and_told_apart)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_sampler *sampler = fake_sampler(
		fake, "cycles", OPTIONS(sampler, .period = 9, .flags = P4PMU_SAMPLE_MAPPINGS));
	struct fake_event *cycles = fake_open_event(fake, 0), *mappings = fake_open_event(fake, 1);
	struct p4pmu_sampler_info info = { .size = sizeof info };
	struct p4pmu_record records[8];

	WRITE(cycles->ring, PERF_RECORD_LOST, FIRST_ID, 20, TRAILER);
	WRITE(cycles->ring, PERF_RECORD_SAMPLE, SAMPLE);
	WRITE(cycles->ring, PERF_RECORD_LOST_SAMPLES, 3, TRAILER);
	WRITE(cycles->ring, PERF_RECORD_THROTTLE, 0, FIRST_ID, FIRST_ID, TRAILER);
	WRITE(mappings->ring, PERF_RECORD_LOST, FIRST_ID, 400, TRAILER);
	cycles->lost = 25;
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);

	assert_int_equal(next_record(sampler).event, P4PMU_NO_EVENT);
	assert_int_equal(p4pmu_sampler_read(sampler, records, LENGTH(records), NULL), 4);
	assert_int_equal(next_record(sampler).period, 5);
	assert_int_equal(p4pmu_sampler_describe(sampler, &info), 0);
	assert_true(info.samples == 1 && info.lost == 28 && info.throttles == 1);
	assert_notes(sampler, "cycles: 28 samples were lost");
	assert_notes(sampler, "cycles: Linux paused it");
	assert_notes(sampler, "400 records of mappings");

	/* After a restart Linux writes those last 5 too. */
	WRITE(cycles->ring, PERF_RECORD_LOST, FIRST_ID, 5 + 2, TRAILER);
	assert_int_equal(next_record(sampler).period, 2);
	fake_close_sampler(fake, sampler);
}

TEST(an_old_kernel_and_an_event_that_never_ran_are_told)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake->before_6_0 = true;
	struct p4pmu_sampler *sampler = fake_sampler(fake, "cycles", DEFAULTS(sampler));

	fake_open_event(fake, 0)->enabled_ns = 1;
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	assert_notes(sampler, "before 6.0");
	assert_notes(sampler, "cycles: it never had a counter");
	fake_close_sampler(fake, sampler);
}

TEST(a_ring_that_never_empties_does_not_starve_the_next)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_sampler *sampler = fake_sampler(fake, "cycles,instructions",
						     OPTIONS(sampler, .period = 1, .ring_size = 1));
	struct perf_event_mmap_page *busy = fake_open_event(fake, 0)->ring;
	uint64_t turns = 0;

	WRITE(fake_open_event(fake, 1)->ring, PERF_RECORD_SAMPLE, SAMPLE);
	do {
		WRITE(busy, PERF_RECORD_SAMPLE, SAMPLE);
		assert_true(turns++ <= busy->data_size / 48 + 1);
	} while (next_record(sampler).event == 0);
	assert_round_ends(sampler);
	assert_int_equal(next_record(sampler).event, 0);

	busy->data_head += 4;
	assert_int_equal(p4pmu_sampler_read(sampler, &(struct p4pmu_record){ 0 }, 1, NULL),
			 P4PMU_E_CORRUPT);
	fake_close_sampler(fake, sampler);
}

/* The first offcore value fits either register and the second only the first, so Linux's first-come
 * allocation wants them opened the other way round. Each event counts its place in the list. */
static void check_order(uint64_t branch_filter)
{
	struct fake *fake = fake_new(SIERRA_FOREST);
	struct p4pmu_sampler *sampler =
		fake_sampler(fake,
			     "r00c4,cpu/event=0xb7,umask=1,offcore_rsp=0x10001/,"
			     "cpu/event=0xb7,umask=1,offcore_rsp=0x8000000000010001/,r00c5",
			     OPTIONS(sampler, .period = 1000, .flags = P4PMU_SAMPLE_VALUES,
				     .branch_filter = branch_filter));
	enum { VALUES = 8, BRANCHES = VALUES + 4 * 3, LOG = BRANCHES + 4 };
	uint64_t words[] = { SAMPLE, 4, 1, 1, [BRANCHES] = 1, 0x10, 0x20, 0, 0 };

	for (size_t slot = 0; slot < 4; slot++) {
		const struct perf_event_attr *attr = &fake_open_event(fake, slot)->attr;
		uint64_t asked = attr->config1 ? 1 + (attr->config1 >> 63) : 3 * (attr->config & 1);

		words[VALUES + 3 * slot] = 100 + asked;
		words[LOG] |= asked << 2 * slot;
	}
	write_record(fake_open_event(fake, 0)->ring, PERF_RECORD_SAMPLE, words,
		     branch_filter ? LENGTH(words) : BRANCHES);

	struct p4pmu_record record = next_record(sampler);
	struct p4pmu_count values[4];
	struct p4pmu_branch branch;

	assert_int_equal(p4pmu_record_values(&record, values, 4), 4);
	for (unsigned i = 0; i < 4; i++)
		assert_int_equal(values[i].raw, 100 + i);
	if (branch_filter) {
		assert_int_equal(p4pmu_record_branches(&record, &branch, 1, NULL), 1);
		assert_memory_equal(branch.counts, "\0\1\2\3", 4);
		assert_true(branch.logged == 4 && branch.saturated == 8);
	} else {
		assert_int_not_equal(words[VALUES + 3], 101);
	}
	fake_open_event(fake, 0)->lost = 6;
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	assert_int_equal(next_record(sampler).period, 6);
	fake_close_sampler(fake, sampler);
}

TEST(the_width_of_a_logged_count_comes_from_sysfs)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, SYSFS_PMUS "/cpu/caps/branch_counter_width", "4\n");
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "r00c4:p,r00c5:p",
			     OPTIONS(sampler, .period = 9, .branch_filter = P4PMU_BRANCH_COUNTERS));
	struct p4pmu_branch branch;

	assert_int_equal(fake_open_event(fake, 0)->attr.precise_ip, 1);
	assert_int_equal(fake_open_event(fake, 1)->attr.precise_ip, 0);
	WRITE(fake_open_event(fake, 0)->ring, PERF_RECORD_SAMPLE, SAMPLE, 1, 0x10, 0x20, 0, 0x93);
	struct p4pmu_record record = next_record(sampler);

	assert_int_equal(p4pmu_record_branches(&record, &branch, 1, NULL), 1);
	assert_true(branch.counts[0] == 3 && branch.counts[1] == 9 && !branch.saturated);
	fake_close_sampler(fake, sampler);
}

TEST(values_and_logged_counts_come_in_the_order_asked_for)
{
	check_order(0);
	check_order(P4PMU_BRANCH_COUNTERS);
}

TEST(netburst_periods_that_linux_forgot_are_estimated_from_the_count)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "instructions:u", OPTIONS(sampler, .period = 1000));
	struct fake_event *event = fake_open_event(fake, 0);

	event->enabled_ns = event->running_ns = 1;
	for (int i = 0; i < 5; i++)
		WRITE(event->ring, PERF_RECORD_SAMPLE, SAMPLE);
	for (int i = 0; i < 5; i++)
		next_record(sampler);

	/* Each forgotten part of a period also adds the counter's range to the count. */
	static const uint64_t counts[] = { 4500, 6500, (UINT64_C(3) << 40) + 12500 };

	for (size_t i = 0; i < LENGTH(counts); i++) {
		event->value = counts[i];
		assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
		assert_notes(sampler, i < 2 ? "" : "about 7 periods");
	}

	/* A sample that was taken and then lost is no forgotten period. */
	WRITE(event->ring, PERF_RECORD_LOST, FIRST_ID, 3, TRAILER);
	event->lost = 3;
	next_record(sampler);
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	assert_notes(sampler, "about 4 periods");
	fake_close_sampler(fake, sampler);
}

static int whole_run(struct fake *fake)
{
	const struct p4pmu_sampler_options options = { .flags = P4PMU_SAMPLE_MAPPINGS,
						       .scope = &process };
	struct p4pmu_sampler *sampler;
	int status = fake_try_sampler(fake, &sampler, "{cycles,instructions}", options);

	if (status == 0) {
		status = p4pmu_sampler_start(sampler, &fake->why);
		for (size_t i = 0; i < fake_open_count(fake); i++) {
			const struct fake_event *event = fake_open_event(fake, i);

			assert_int_equal(event->enabled_at > event->disabled_at,
					 status == 0 && event->leader == event);
		}
	}
	if (status == 0 && (status = p4pmu_sampler_stop(sampler, &fake->why)) < 0)
		assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	fake_close_sampler(fake, sampler);
	return status;
}

TEST(each_call_fails_in_turn_and_nothing_is_left_behind)
{
	static const int errors[] = { EMFILE, ENOMEM, EIO };
	struct fake *fake = three_threads();

	assert_ok(whole_run(fake), fake->why);
	/* The first call only asks how new Linux is, and may fail. */
	for (unsigned calls = fake->calls, call = 2; call <= calls; call++) {
		fake = three_threads();
		fake->fail_in = call;
		fake->fail_with = errors[call % LENGTH(errors)];
		int status = whole_run(fake);

		assert_true(status < 0 && fake->why.code == status && fake->why.os_error);
	}
}

TEST(a_short_reply_fails_the_stop)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_sampler *sampler = fake_sampler(fake, "cycles", DEFAULTS(sampler));

	fake->read_limit = 8;
	assert_int_equal(p4pmu_sampler_stop(sampler, &fake->why), P4PMU_E_SYSTEM);
	assert_int_equal(fake->why.os_error, EIO);
	fake->read_limit = 0;
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	fake_close_sampler(fake, sampler);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			threads_share_a_buffer_for_each_cpu_and_one_that_has_ended_is_passed_over),
		cmocka_unit_test(the_end_is_told_once_every_thread_has_ended),
		cmocka_unit_test(every_kind_of_loss_is_counted_and_told_apart),
		cmocka_unit_test(an_old_kernel_and_an_event_that_never_ran_are_told),
		cmocka_unit_test(a_ring_that_never_empties_does_not_starve_the_next),
		cmocka_unit_test(the_width_of_a_logged_count_comes_from_sysfs),
		cmocka_unit_test(values_and_logged_counts_come_in_the_order_asked_for),
		cmocka_unit_test(netburst_periods_that_linux_forgot_are_estimated_from_the_count),
		cmocka_unit_test(each_call_fails_in_turn_and_nothing_is_left_behind),
		cmocka_unit_test(a_short_reply_fails_the_stop),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
