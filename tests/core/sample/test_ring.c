/* The ring reader: order, wrapping, when space is freed, and damage. */
#include "support/ring.h"

static const struct perf_event_attr ip_only = { .sample_type = PERF_SAMPLE_IP };

TEST(a_long_record_that_wraps_is_whole_and_freed_only_afterwards)
{
	struct fake_ring fake = new_ring(ip_only, 65536, 65528);
	const struct perf_event_header empty = { PERF_RECORD_SAMPLE, 0, 0 };
	uint64_t body[(5000 - 8) / 8], seed = 13;

	for (size_t i = 0; i < LENGTH(body); i++)
		body[i] = random_next(&seed);
	write_record(fake.page, PERF_RECORD_MMAP2, body, LENGTH(body));
	write_bytes(fake.page, &empty, sizeof empty);

	struct p4pmu_record records[8];

	assert_int_equal(p4pmu_ring_read(fake.ring, records, LENGTH(records), NULL), 1);
	assert_int_equal(records[0].type, PERF_RECORD_MMAP2);
	assert_int_equal(records[0].length, 5000);
	assert_memory_equal((const char *)records[0].bytes + 8, body, sizeof body);
	assert_int_equal(fake.page->data_tail, 65528);

	assert_corrupt(fake);
	assert_int_equal(fake.page->data_tail, 65528 + 5000);
	assert_corrupt(fake);
	free_ring(fake);
}

TEST(only_the_record_that_wraps_is_copied)
{
	struct fake_ring fake = new_ring(ip_only, 64, 40);
	const char *data = (const char *)fake.page + CONTROL_BYTES;
	struct p4pmu_record records[8];

	for (uint64_t ip = 1; ip <= 4; ip++)
		WRITE(fake.page, PERF_RECORD_SAMPLE, ip);
	assert_int_equal(p4pmu_ring_read(fake.ring, records, LENGTH(records), NULL), 4);
	for (size_t i = 0; i < 4; i++)
		assert_int_equal(records[i].ip, i + 1);
	assert_ptr_equal(records[0].bytes, data + 40);
	assert_in_range((uintptr_t)records[1].bytes - (uintptr_t)fake.memory, 0, p4pmu_ring_size());
	assert_ptr_equal(records[2].bytes, data + 8);
	assert_int_equal(p4pmu_ring_read(fake.ring, records, LENGTH(records), NULL), 0);
	assert_int_equal(fake.page->data_tail, 40 + 64);
	free_ring(fake);
}

TEST(a_record_that_ends_with_the_ring_stays_in_place)
{
	struct fake_ring fake = new_ring(ip_only, 64, 48);

	WRITE(fake.page, PERF_RECORD_COMM, 1);
	assert_ptr_equal(read_one(fake).bytes, (const char *)fake.page + CONTROL_BYTES + 48);
	free_ring(fake);
}

TEST(records_keep_their_order_over_many_laps_and_past_2_to_the_32)
{
	struct fake_ring fake = new_ring(ip_only, 512, (UINT64_C(1) << 32) - 4096);
	uint64_t seed = 1, written = 0, seen = 0;
	struct p4pmu_record records[40];

	while (seen < 20000) {
		for (unsigned n = random_below(&seed, 40); n; n--) {
			uint64_t words[5] = { written };
			bool other = random_below(&seed, 5) == 0;

			if ((uint32_t)(fake.page->data_head - fake.page->data_tail) > 512 - 48)
				break;
			write_record(fake.page, other ? PERF_RECORD_COMM : PERF_RECORD_SAMPLE,
				     words, other ? 1 + random_below(&seed, 5) : 1);
			written++;
		}

		size_t capacity = random_below(&seed, LENGTH(records) + 1);
		int count = p4pmu_ring_read(fake.ring, records, capacity, NULL);

		assert_int_equal(count, written - seen < capacity ? written - seen : capacity);
		for (int i = 0; i < count; i++, seen++) {
			assert_int_equal(((const uint64_t *)records[i].bytes)[1], seen);
			assert_int_equal(records[i].ip,
					 records[i].type == PERF_RECORD_COMM ? 0 : seen);
		}
	}
	free_ring(fake);
}

TEST(lengths_and_positions_that_cannot_be_are_corruption)
{
	static const struct {
		uint16_t length;
		uint64_t head;
	} damage[] = { { 0, 16 }, { 4, 16 },  { 12, 16 },  { 24, 16 },		{ 8, 16 },
		       { 16, 8 }, { 16, 20 }, { 16, 264 }, { 16, (uint64_t)-8 } };

	for (size_t i = 0; i < LENGTH(damage); i++) {
		struct fake_ring fake = new_ring(ip_only, 256, 0);
		struct perf_event_header header = { PERF_RECORD_SAMPLE, 0, damage[i].length };

		write_bytes(fake.page, &header, sizeof header);
		fake.page->data_head = damage[i].head;
		assert_corrupt(fake);
		assert_int_equal(fake.page->data_tail, 0);
		free_ring(fake);
	}
}

static void use_every_part(const struct p4pmu_record *record)
{
	struct p4pmu_branch branches[P4PMU_MAX_BRANCHES];
	struct p4pmu_count values[8];
	const uint64_t *chain;
	uint64_t top;
	int depth = p4pmu_record_chain(record, &chain);

	if (depth)
		assert_true((const char *)(chain + depth) <=
			    (const char *)record->bytes + record->length);
	assert_in_range(p4pmu_record_values(record, values, LENGTH(values)), 0, record->length / 8);
	assert_in_range(p4pmu_record_branches(record, branches, LENGTH(branches), &top), 0,
			record->length / 24);
	assert_int_equal(record->event, 0);
}

TEST(random_records_are_decoded_within_their_bounds_or_refused)
{
	uint64_t seed = 7;
	unsigned decoded = 0, refused = 0;

	for (int round = 0; round < 20000; round++) {
		struct perf_event_attr attr = { .sample_type = random_next(&seed) & 0x1ffff,
						.read_format = random_next(&seed) & 31,
						.branch_sample_type = random_next(&seed) };
		struct p4pmu_record record;
		uint64_t words[31];
		size_t count = random_below(&seed, LENGTH(words) + 1);

		attr.sample_id_all = random_below(&seed, 2);
		struct fake_ring fake = new_ring(attr, 256, round % 2 ? 248 - 8 * count : 200);

		for (size_t i = 0; i < count; i++)
			words[i] = random_below(&seed, 8) ? random_below(&seed, 4)
							  : random_next(&seed);
		write_record(fake.page, round % 3 ? PERF_RECORD_SAMPLE : random_below(&seed, 16),
			     words, count);
		if (p4pmu_ring_read(fake.ring, &record, 1, NULL) == 1) {
			use_every_part(&record);
			decoded++;
		} else {
			assert_corrupt(fake);
			refused++;
		}
		free_ring(fake);
	}
	assert_true(decoded > 2000 && refused > 2000);
}

static void assert_refused(struct p4pmu_ring_source source, int code, const char *cure)
{
	static uint64_t memory[P4PMU_RING_SIZE_MAX / 8];
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_ring *ring = (void *)memory;

	assert_int_equal(p4pmu_ring_attach(&ring, memory, sizeof memory, &source, &why), code);
	assert_null(ring);
	assert_contains(why.message, cure);
}

TEST(a_control_page_that_points_outside_the_mapping_is_refused)
{
	static const uint64_t places[][2] = { { 4096, 0 },   { 4096, 512 }, { 4096, 24 },
					      { 4100, 128 }, { 0, 256 },    { (uint64_t)-8, 256 } };
	struct perf_event_mmap_page *page = new_mapping(256);
	const struct p4pmu_ring_source source = source_of(page, &ip_only);

	for (size_t i = 0; i < LENGTH(places); i++) {
		page->data_offset = places[i][0];
		page->data_size = places[i][1];
		assert_refused(source, P4PMU_E_CORRUPT, "power of two");
	}
	free(page);
}

TEST(what_cannot_be_read_is_refused_with_the_cure)
{
	struct fake_ring fake = new_ring(ip_only, 256, 0);
	const struct perf_event_attr backward = { .write_backward = 1 };
	const struct perf_event_attr future = { .sample_type = PERF_SAMPLE_READ,
						.read_format = 32 };
	struct p4pmu_ring_source source = source_of(fake.page, &ip_only);
	struct p4pmu_ring *ring;

	assert_refused(source_of(fake.page, &backward), P4PMU_E_UNSUPPORTED, "write_backward");
	assert_refused(source_of(fake.page, &future), P4PMU_E_UNSUPPORTED, "read_format");
	assert_refused(source_of(fake.page, NULL), P4PMU_E_ARGUMENT, "perf_event_attr");
	assert_int_equal(p4pmu_ring_attach(&ring, fake.memory, 65536, &source, NULL),
			 P4PMU_E_SPACE);
	assert_int_equal(p4pmu_ring_attach(NULL, fake.memory, 0, &source, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_ring_read(fake.ring, NULL, 1, NULL), P4PMU_E_ARGUMENT);
	source.logged = P4PMU_MAX_LOGGED + 1;
	assert_refused(source, P4PMU_E_UNSUPPORTED, "log fewer");
	source.mapping_size = 1024;
	assert_refused(source, P4PMU_E_ARGUMENT, "mmap()");
	free_ring(fake);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_long_record_that_wraps_is_whole_and_freed_only_afterwards),
		cmocka_unit_test(only_the_record_that_wraps_is_copied),
		cmocka_unit_test(a_record_that_ends_with_the_ring_stays_in_place),
		cmocka_unit_test(records_keep_their_order_over_many_laps_and_past_2_to_the_32),
		cmocka_unit_test(lengths_and_positions_that_cannot_be_are_corruption),
		cmocka_unit_test(random_records_are_decoded_within_their_bounds_or_refused),
		cmocka_unit_test(a_control_page_that_points_outside_the_mapping_is_refused),
		cmocka_unit_test(what_cannot_be_read_is_refused_with_the_cure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
