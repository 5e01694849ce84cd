/* Typed records, against layouts written out from linux/perf_event.h. */
#include "support/ring.h"

static const struct perf_event_attr with_branches = { .sample_type = PERF_SAMPLE_BRANCH_STACK };

/* The one-word parts of a sample, in Linux's order. */
static const uint64_t fixed_parts[] = {
	PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP,	  PERF_SAMPLE_TID,
	PERF_SAMPLE_TIME,	PERF_SAMPLE_ADDR, PERF_SAMPLE_ID,
	PERF_SAMPLE_STREAM_ID,	PERF_SAMPLE_CPU,  PERF_SAMPLE_PERIOD
};

static void assert_fixed_parts(const struct p4pmu_record *record, uint64_t parts)
{
	assert_int_equal(record->type, P4PMU_RECORD_SAMPLE);
	assert_int_equal(record->misc, PERF_RECORD_MISC_USER);
	assert_int_equal(record->id, parts & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID) ? 11 : 0);
	assert_int_equal(record->ip, parts & PERF_SAMPLE_IP ? UINT64_C(0xffffffff81000012) : 0);
	assert_int_equal(record->pid, parts & PERF_SAMPLE_TID ? 13 : 0);
	assert_int_equal(record->tid, parts & PERF_SAMPLE_TID ? 14 : 0);
	assert_int_equal(record->time, parts & PERF_SAMPLE_TIME ? 15 : 0);
	assert_int_equal(record->address, parts & PERF_SAMPLE_ADDR ? 16 : 0);
	assert_int_equal(record->cpu, parts & PERF_SAMPLE_CPU ? 18 : 0);
	assert_int_equal(record->period, parts & PERF_SAMPLE_PERIOD ? 19 : 1000);
	assert_int_equal(record->event, 0);
}

TEST(every_set_of_fixed_parts_decodes_in_place_and_across_the_end)
{
	const uint64_t values[] = { 11,
				    UINT64_C(0xffffffff81000012),
				    halves(13, 14),
				    15,
				    16,
				    11,
				    17,
				    halves(18, 0xdead),
				    19 };

	for (unsigned set = 0; set < 1U << LENGTH(fixed_parts); set++) {
		struct perf_event_attr attr = { .sample_period = 1000 };
		uint64_t words[LENGTH(fixed_parts)];
		size_t count = 0;

		for (size_t i = 0; i < LENGTH(fixed_parts); i++) {
			if (set >> i & 1) {
				attr.sample_type |= fixed_parts[i];
				words[count++] = values[i];
			}
		}

		struct fake_ring fake = new_ring(attr, 512, 504);
		struct p4pmu_record records[4];

		for (int i = 0; i < 3; i++)
			write_record(fake.page, PERF_RECORD_SAMPLE, words, count);
		memset(records, 0xee, sizeof records);
		assert_int_equal(p4pmu_ring_read(fake.ring, records, 4, NULL), 3);
		for (int i = 0; i < 3; i++)
			assert_fixed_parts(&records[i], attr.sample_type);
		free_ring(fake);
	}
}

TEST(a_frequency_is_no_period)
{
	struct fake_ring fake = new_ring((struct perf_event_attr){ .freq = 1,
								   .sample_freq = 99,
								   .sample_type = PERF_SAMPLE_IP },
					 64, 0);

	WRITE(fake.page, PERF_RECORD_SAMPLE, 1);
	assert_int_equal(read_one(fake).period, 0);
	free_ring(fake);
}

TEST(losses_and_throttles_are_typed_and_other_records_have_their_trailer)
{
	const struct perf_event_attr attr = { .sample_period = 5,
					      .sample_id_all = 1,
					      .sample_type = PERF_SAMPLE_IDENTIFIER |
							     PERF_SAMPLE_IP | PERF_SAMPLE_TID |
							     PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
							     PERF_SAMPLE_PERIOD };
	struct fake_ring fake = new_ring(attr, 512, 0);
	struct p4pmu_record records[8];

#define TRAILER halves(20, 21), 22, halves(23, 0), 24
	WRITE(fake.page, PERF_RECORD_LOST, 7, 1234, TRAILER);
	WRITE(fake.page, PERF_RECORD_LOST_SAMPLES, 56, TRAILER);
	WRITE(fake.page, PERF_RECORD_THROTTLE, 900, 8, 9, TRAILER);
	WRITE(fake.page, PERF_RECORD_UNTHROTTLE, 950, 8, 9, TRAILER);
	WRITE(fake.page, PERF_RECORD_COMM, halves(1, 2), 0, TRAILER);
	WRITE(fake.page, PERF_RECORD_LOST, 7, TRAILER);
	assert_int_equal(p4pmu_ring_read(fake.ring, records, LENGTH(records), NULL), 5);

	static const uint64_t expected[][4] = { { P4PMU_RECORD_LOST, 7, 22, 1234 },
						{ P4PMU_RECORD_LOST_SAMPLES, 24, 22, 56 },
						{ P4PMU_RECORD_THROTTLE, 8, 900, 0 },
						{ P4PMU_RECORD_UNTHROTTLE, 8, 950, 0 },
						{ PERF_RECORD_COMM, 24, 22, 0 } };

	for (size_t i = 0; i < LENGTH(expected); i++) {
		const struct p4pmu_record *record = &records[i];
		const uint64_t found[] = { record->type, record->id, record->time, record->period };

		assert_memory_equal(found, expected[i], sizeof found);
		assert_true(record->pid == 20 && record->tid == 21 && record->cpu == 23 &&
			    !record->ip);
		assert_int_equal(p4pmu_record_chain(record, NULL), 0);
		assert_int_equal(p4pmu_record_values(record, NULL, 0), 0);
	}
	assert_corrupt(fake);
	free_ring(fake);
}

TEST(values_chain_raw_data_and_branches_follow_each_other)
{
	const struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN |
			       PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID | FORMAT_LOST,
	};
	const uint64_t words[] = { 0x400,
				   /* values */ 2,
				   4000,
				   2000,
				   100,
				   71,
				   0,
				   300,
				   72,
				   0,
				   /* chain */ 3,
				   PERF_CONTEXT_USER,
				   0x400,
				   0x500,
				   /* raw */ halves(8, 9),
				   9,
				   /* branches */ 1,
				   0x600,
				   0x700,
				   BRANCH_FLAGS(.mispred = 1),
				   /* weight */ 77 };
	struct fake_ring fake = new_ring(attr, 256, 160);
	struct p4pmu_count values[2];
	struct p4pmu_branch branch;
	const uint64_t *chain;

	write_record(fake.page, PERF_RECORD_SAMPLE, words, LENGTH(words));
	struct p4pmu_record record = read_one(fake);

	assert_int_equal(p4pmu_record_values(&record, NULL, 0), 2);
	assert_int_equal(p4pmu_record_values(&record, values, 2), 2);
	assert_true(values[0].raw == 100 && values[1].raw == 300 && values[1].count == 600);
	assert_int_equal(values[1].state, P4PMU_COUNT_SCALED);
	assert_int_equal(p4pmu_record_chain(&record, &chain), 3);
	assert_true(chain[0] >= P4PMU_CHAIN_MARK && chain[1] == 0x400 && chain[2] == 0x500);
	assert_int_equal(P4PMU_CHAIN_MARK, PERF_CONTEXT_MAX);
	assert_int_equal(p4pmu_record_branches(&record, &branch, 1, NULL), 1);
	assert_true(branch.from == 0x600 && branch.to == 0x700);
	assert_int_equal(branch.flags, P4PMU_BRANCH_WAS_MISPREDICTED);
	free_ring(fake);

	for (size_t count = 0; count < LENGTH(words) - 1; count++) {
		fake = new_ring(attr, 256, 248 - 8 * count);
		write_record(fake.page, PERF_RECORD_SAMPLE, words, count);
		assert_corrupt(fake);
		free_ring(fake);
	}
}

TEST(a_lone_value_comes_before_its_times)
{
	struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_READ,
					.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED };
	struct p4pmu_count value;

	for (uint64_t both = 0; both <= 1; both++) {
		attr.read_format |= both * PERF_FORMAT_TOTAL_TIME_RUNNING;
		struct fake_ring fake = new_ring(attr, 64, 0);

		write_record(fake.page, PERF_RECORD_SAMPLE, (const uint64_t[]){ 50, 30, 10 },
			     2 + both);
		struct p4pmu_record record = read_one(fake);

		assert_int_equal(p4pmu_record_values(&record, &value, 1), 1);
		assert_true(value.raw == 50 && value.enabled_ns == 30);
		assert_int_equal(value.count, both ? 150 : 50);
		assert_int_equal(value.state, both ? P4PMU_COUNT_SCALED : P4PMU_COUNT_EXACT);
		free_ring(fake);
	}
}

TEST(a_count_that_would_overflow_a_size_is_corruption)
{
	static const uint64_t counts[] = { UINT64_MAX, UINT64_C(1) << 61, UINT64_C(1) << 32,
					   UINT64_MAX / 3 + 1 };

	for (size_t i = 0; i < LENGTH(counts); i++) {
		struct fake_ring fake = new_ring(with_branches, 64, 0);

		WRITE(fake.page, PERF_RECORD_SAMPLE, counts[i], 1, 2, 3);
		assert_corrupt(fake);
		free_ring(fake);
	}
}

TEST(the_hardware_index_is_read_only_if_the_event_asked_for_it)
{
	const uint64_t flags = BRANCH_FLAGS(.predicted = 1, .cycles = 0xfedc, .type = PERF_BR_CALL);
	struct perf_event_attr attr = with_branches;
	struct p4pmu_branch branches[4];
	uint64_t top;

	for (int asked = 0; asked <= 1; asked++) {
		attr.branch_sample_type = asked ? P4PMU_BRANCH_HW_INDEX : 0;
		struct fake_ring fake = new_ring(attr, 128, 0);

		if (asked)
			WRITE(fake.page, PERF_RECORD_SAMPLE, 1, 7, 0x1000, 0x2000, flags);
		else
			WRITE(fake.page, PERF_RECORD_SAMPLE, 1, 0x1000, 0x2000, flags);
		struct p4pmu_record record = read_one(fake);

		assert_int_equal(p4pmu_record_branches(&record, branches, 4, &top), 1);
		assert_int_equal(top, asked ? 7 : UINT64_MAX);
		assert_true(branches[0].from == 0x1000 && branches[0].to == 0x2000);
		assert_int_equal(branches[0].type, PERF_BR_CALL);
		assert_int_equal(branches[0].cycles, 0xfedc);
		assert_int_equal(branches[0].flags, P4PMU_BRANCH_WAS_PREDICTED);
		assert_int_equal(branches[0].logged, 0);

		/* Linux leaves the index out of a sample without branches. */
		WRITE(fake.page, PERF_RECORD_SAMPLE, 0);
		record = read_one(fake);
		assert_int_equal(p4pmu_record_branches(&record, branches, 4, &top), 0);
		assert_int_equal(top, UINT64_MAX);
		free_ring(fake);
	}
}

static struct fake_ring new_logging_ring(uint32_t logged, uint32_t width)
{
	struct p4pmu_ring_source source = source_of(new_mapping(256), &with_branches);

	source.logged = logged;
	source.log_width = width;
	return attach_source(source);
}

/* The two records of {branch-instructions:ppp, branch-misses} in Kan Liang's cover letter "[PATCH
 * V2 0/9] Support branch counters in block annotation" (linux-perf-users, 8 August 2024). */
TEST(published_records_decode_to_their_published_values)
{
	struct fake_ring fake = new_logging_ring(2, 0);
	struct p4pmu_branch branches[2];

	WRITE(fake.page, PERF_RECORD_SAMPLE, 2, 0x401781, 0x401766,
	      BRANCH_FLAGS(.predicted = 1, .cycles = 1), 0x401774, 0x40177a,
	      BRANCH_FLAGS(.predicted = 1, .cycles = 5), 0x1, 0x2);
	struct p4pmu_record record = read_one(fake);
	const struct p4pmu_branch expected[] = {
		{ 0x401781, 0x401766, 1, P4PMU_BRANCH_WAS_PREDICTED, .logged = 2,
		  .counts = { 1, 0 } },
		{ 0x401774, 0x40177a, 5, P4PMU_BRANCH_WAS_PREDICTED, .logged = 2,
		  .counts = { 2, 0 } },
	};

	assert_int_equal(p4pmu_record_branches(&record, branches, 2, NULL), 2);
	assert_memory_equal(branches, expected, sizeof expected);

	/* The counts lie behind all the entries, not behind those that were asked for. */
	assert_int_equal(p4pmu_record_branches(&record, branches, 1, NULL), 1);
	assert_memory_equal(branches, expected, sizeof expected[0]);
	free_ring(fake);
}

TEST(a_full_count_is_saturated_at_any_width)
{
	static const struct {
		uint32_t width;
		uint64_t word;
		uint8_t counts[3], saturated;
	} cases[] = { { 2, 0x2d, { 1, 3, 2 }, 2 }, { 4, 0xf3f, { 15, 3, 15 }, 5 } };

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct fake_ring fake = new_logging_ring(3, cases[i].width);
		struct p4pmu_branch branch;

		/* Linux may leave raw counts in the flags' reserved bits. */
		WRITE(fake.page, PERF_RECORD_SAMPLE, 1, 1, 2, BRANCH_FLAGS(.reserved = 0xff),
		      cases[i].word);
		struct p4pmu_record record = read_one(fake);

		assert_int_equal(p4pmu_record_branches(&record, &branch, 1, NULL), 1);
		assert_memory_equal(branch.counts, cases[i].counts, 3);
		assert_int_equal(branch.saturated, cases[i].saturated);
		assert_true(!branch.flags && !branch.cycles && !branch.type);

		WRITE(fake.page, PERF_RECORD_SAMPLE, 1, 1, 2, 0);
		assert_corrupt(fake);
		free_ring(fake);
	}
}

TEST(an_event_that_logs_alone_needs_no_more_than_its_attr)
{
	struct perf_event_attr attr = with_branches;
	struct p4pmu_branch branch;

	attr.branch_sample_type = P4PMU_BRANCH_ANY | P4PMU_BRANCH_COUNTERS;
	struct fake_ring fake = new_ring(attr, 64, 0);

	WRITE(fake.page, PERF_RECORD_SAMPLE, 1, 1, 2, 0, 2);
	struct p4pmu_record record = read_one(fake);

	assert_int_equal(p4pmu_record_branches(&record, &branch, 1, NULL), 1);
	assert_true(branch.logged == 1 && branch.counts[0] == 2);
	free_ring(fake);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_set_of_fixed_parts_decodes_in_place_and_across_the_end),
		cmocka_unit_test(a_frequency_is_no_period),
		cmocka_unit_test(
			losses_and_throttles_are_typed_and_other_records_have_their_trailer),
		cmocka_unit_test(values_chain_raw_data_and_branches_follow_each_other),
		cmocka_unit_test(a_lone_value_comes_before_its_times),
		cmocka_unit_test(a_count_that_would_overflow_a_size_is_corruption),
		cmocka_unit_test(the_hardware_index_is_read_only_if_the_event_asked_for_it),
		cmocka_unit_test(published_records_decode_to_their_published_values),
		cmocka_unit_test(a_full_count_is_saturated_at_any_width),
		cmocka_unit_test(an_event_that_logs_alone_needs_no_more_than_its_attr),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
