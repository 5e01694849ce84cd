/* What the sampler makes of replies that this machine's Linux cannot be made to give. */
#include "support/scripted.h"

#define TRAILER halves(5, 5), 0, 0, FIRST_ID
#define SAMPLE FIRST_ID, 0x400, halves(5, 5), 0, 0

static const char *const three_threads[] = { "/proc/5/task", "5 6 7", NULL };
static const struct p4pmu_scope process = { sizeof process, P4PMU_SCOPE_PROCESS, .pid = 5 };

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

TEST(threads_share_a_buffer_for_each_cpu_and_one_that_has_ended_is_passed_over)
{
	struct script script = { .signature = NO_TABLES, .files = three_threads, .gone_thread = 5 };
	struct p4pmu_sampler *sampler =
		script_sampler(&script, "page-faults",
			       (struct p4pmu_sampler_options){ .period = 1, .scope = &process });
	struct p4pmu_stream stream = { .size = sizeof stream };

	assert_int_equal(script_open_count(&script), 4);
	for (size_t cpu = 0; cpu < 2; cpu++)
		assert_ptr_equal(script_event(&script, 2 + cpu)->output,
				 script_event(&script, cpu));

	/* The losses of both threads on CPU 1 come as one record, which Linux never wrote. */
	script_event(&script, 1)->lost = 30;
	script_event(&script, 3)->lost = 12;
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	struct p4pmu_record loss = next_record(sampler);

	assert_true(loss.type == P4PMU_RECORD_LOST && loss.period == 42 && loss.cpu == 1);
	assert_int_equal(p4pmu_sampler_stream(sampler, 0, &stream), 1);
	assert_true(stream.id_count == 4 && stream.lost == 42 && loss.id == stream.ids[1]);
	assert_round_ends(sampler);
	assert_round_ends(sampler);
	assert_int_equal(p4pmu_sampler_stream(sampler, 1, &stream), 0);
	script_close(&script, sampler);
}

TEST(every_kind_of_loss_is_counted_and_told_apart)
{
	struct script script = { .signature = NO_TABLES };
	struct p4pmu_sampler *sampler = script_sampler(
		&script, "cycles",
		(struct p4pmu_sampler_options){ .period = 9, .flags = P4PMU_SAMPLE_MAPPINGS });
	struct opened *cycles = script_event(&script, 0), *mappings = script_event(&script, 1);
	struct p4pmu_sampler_info info = { .size = sizeof info };
	struct p4pmu_record records[8];

	WRITE(cycles->page, PERF_RECORD_LOST, FIRST_ID, 20, TRAILER);
	WRITE(cycles->page, PERF_RECORD_SAMPLE, SAMPLE);
	WRITE(cycles->page, PERF_RECORD_LOST_SAMPLES, 3, TRAILER);
	WRITE(cycles->page, PERF_RECORD_THROTTLE, 0, FIRST_ID, FIRST_ID, TRAILER);
	WRITE(mappings->page, PERF_RECORD_LOST, FIRST_ID, 400, TRAILER);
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
	WRITE(cycles->page, PERF_RECORD_LOST, FIRST_ID, 5 + 2, TRAILER);
	assert_int_equal(next_record(sampler).period, 2);
	script_close(&script, sampler);
}

TEST(an_old_kernel_and_an_event_that_never_ran_are_told)
{
	struct script script = { .signature = NO_TABLES, .before_6_0 = true };
	struct p4pmu_sampler *sampler =
		script_sampler(&script, "cycles", (struct p4pmu_sampler_options){ 0 });

	script_event(&script, 0)->running_ns = 0;
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	assert_notes(sampler, "before 6.0");
	assert_notes(sampler, "cycles: it never had a counter");
	script_close(&script, sampler);
}

TEST(a_ring_that_never_empties_does_not_starve_the_next)
{
	struct script script = { .signature = NO_TABLES };
	struct p4pmu_sampler *sampler =
		script_sampler(&script, "cycles,instructions",
			       (struct p4pmu_sampler_options){ .period = 1, .ring_size = 1 });
	struct perf_event_mmap_page *busy = script_event(&script, 0)->page;
	uint64_t turns = 0;

	WRITE(script_event(&script, 1)->page, PERF_RECORD_SAMPLE, SAMPLE);
	do {
		WRITE(busy, PERF_RECORD_SAMPLE, SAMPLE);
		assert_true(turns++ <= busy->data_size / 48 + 1);
	} while (next_record(sampler).event == 0);
	assert_round_ends(sampler);
	assert_int_equal(next_record(sampler).event, 0);

	busy->data_head += 4;
	assert_int_equal(p4pmu_sampler_read(sampler, &(struct p4pmu_record){ 0 }, 1, NULL),
			 P4PMU_E_CORRUPT);
	script_close(&script, sampler);
}

/* The first offcore value fits either register and the second only the first, so Linux's first-come
 * allocation wants them opened the other way round. Each event counts its place in the list. */
static void check_order(uint64_t branch_filter)
{
	struct script script = { .signature = SIERRA_FOREST };
	struct p4pmu_sampler *sampler =
		script_sampler(&script,
			       "r00c4,cpu/event=0xb7,umask=1,offcore_rsp=0x10001/,"
			       "cpu/event=0xb7,umask=1,offcore_rsp=0x8000000000010001/,r00c5",
			       (struct p4pmu_sampler_options){ .period = 1000,
							       .flags = P4PMU_SAMPLE_VALUES,
							       .branch_filter = branch_filter });
	enum { VALUES = 8, BRANCHES = VALUES + 4 * 3, LOG = BRANCHES + 4 };
	uint64_t words[] = { SAMPLE, 4, 1, 1, [BRANCHES] = 1, 0x10, 0x20, 0, 0 };

	for (size_t slot = 0; slot < 4; slot++) {
		const struct perf_event_attr *attr = &script_event(&script, slot)->attr;
		uint64_t asked = attr->config1 ? 1 + (attr->config1 >> 63) : 3 * (attr->config & 1);

		words[VALUES + 3 * slot] = 100 + asked;
		words[LOG] |= asked << 2 * slot;
	}
	write_record(script_event(&script, 0)->page, PERF_RECORD_SAMPLE, words,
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
	script_event(&script, 0)->lost = 6;
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	assert_int_equal(next_record(sampler).period, 6);
	script_close(&script, sampler);
}

TEST(the_width_of_a_logged_count_comes_from_sysfs)
{
	static const char *const wide[] = {
		"/sys/bus/event_source/devices/cpu/caps/branch_counter_width", "4\n", NULL
	};
	struct script script = { .signature = NO_TABLES, .files = wide };
	struct p4pmu_sampler *sampler =
		script_sampler(&script, "r00c4:p,r00c5:p",
			       (struct p4pmu_sampler_options){
				       .period = 9, .branch_filter = P4PMU_BRANCH_COUNTERS });
	struct p4pmu_branch branch;

	assert_int_equal(script_event(&script, 0)->attr.precise_ip, 1);
	assert_int_equal(script_event(&script, 1)->attr.precise_ip, 0);
	WRITE(script_event(&script, 0)->page, PERF_RECORD_SAMPLE, SAMPLE, 1, 0x10, 0x20, 0, 0x93);
	struct p4pmu_record record = next_record(sampler);

	assert_int_equal(p4pmu_record_branches(&record, &branch, 1, NULL), 1);
	assert_true(branch.counts[0] == 3 && branch.counts[1] == 9 && !branch.saturated);
	script_close(&script, sampler);
}

TEST(values_and_logged_counts_come_in_the_order_asked_for)
{
	check_order(0);
	check_order(P4PMU_BRANCH_COUNTERS);
}

TEST(netburst_periods_that_linux_forgot_are_estimated_from_the_count)
{
	struct script script = { .signature = PENTIUM4 };
	struct p4pmu_sampler *sampler = script_sampler(
		&script, "instructions:u", (struct p4pmu_sampler_options){ .period = 1000 });
	struct opened *event = script_event(&script, 0);

	for (int i = 0; i < 5; i++)
		WRITE(event->page, PERF_RECORD_SAMPLE, SAMPLE);
	for (int i = 0; i < 5; i++)
		next_record(sampler);

	/* Each forgotten part of a period also adds the counter's range to the count. */
	static const uint64_t counts[] = { 4500, 6500, (UINT64_C(3) << 40) + 12500 };

	for (size_t i = 0; i < LENGTH(counts); i++) {
		event->count = counts[i];
		assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
		assert_notes(sampler, i < 2 ? "" : "about 7 periods");
	}
	script_close(&script, sampler);
}

static int whole_run(struct script *script, struct p4pmu_error *why)
{
	const struct p4pmu_sampler_options options = { .flags = P4PMU_SAMPLE_MAPPINGS,
						       .scope = &process };
	struct p4pmu_sampler *sampler;
	int status = script_open(script, &sampler, "{cycles,instructions}", options, why);

	if (status == 0) {
		status = p4pmu_sampler_start(sampler, why);
		for (size_t i = 0; i < script_open_count(script); i++) {
			const struct opened *event = script_event(script, i);

			assert_int_equal(event->enabled, status == 0 && !event->leader);
		}
	}
	if (status == 0 && (status = p4pmu_sampler_stop(sampler, why)) < 0)
		assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	script_close(script, sampler);
	return status;
}

TEST(each_call_fails_in_turn_and_nothing_is_left_behind)
{
	const struct script fresh = { .signature = NO_TABLES, .files = three_threads };
	struct script script = fresh;
	struct p4pmu_error why = NEW_ERROR;

	assert_ok(whole_run(&script, &why), why);
	for (unsigned calls = script.calls, call = 1; call <= calls; call++) {
		script = fresh;
		script.failing_call = call;
		int status = whole_run(&script, &why);

		assert_true(status < 0 && why.code == status && why.os_error);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			threads_share_a_buffer_for_each_cpu_and_one_that_has_ended_is_passed_over),
		cmocka_unit_test(every_kind_of_loss_is_counted_and_told_apart),
		cmocka_unit_test(an_old_kernel_and_an_event_that_never_ran_are_told),
		cmocka_unit_test(a_ring_that_never_empties_does_not_starve_the_next),
		cmocka_unit_test(the_width_of_a_logged_count_comes_from_sysfs),
		cmocka_unit_test(values_and_logged_counts_come_in_the_order_asked_for),
		cmocka_unit_test(netburst_periods_that_linux_forgot_are_estimated_from_the_count),
		cmocka_unit_test(each_call_fails_in_turn_and_nothing_is_left_behind),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
