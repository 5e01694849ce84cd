/* The rest of a sample, mappings and switches, against layouts written out from
 * linux/perf_event.h. */
#include <sys/mman.h>

#include "support/ring.h"

#define NEW(kind) ((struct p4pmu_##kind){ .size = sizeof(struct p4pmu_##kind) })
#define TRAILER halves(20, 21), 22

static const struct perf_event_attr with_trailer = { .sample_id_all = 1,
						     .sample_type =
							     PERF_SAMPLE_TID | PERF_SAMPLE_TIME };
static const struct perf_event_attr for_unwinding = {
	.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_DATA_SRC,
	.sample_regs_user = 0x180,
};

static uint64_t word_of(const char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof word);
	return word;
}

/* WRITE() with a `misc` of its own. The record must not wrap. */
#define WRITE_MISC(page, type, bits, ...)                                                          \
	do {                                                                                       \
		struct perf_event_header *header =                                                 \
			(void *)((char *)(page) + CONTROL_BYTES + (page)->data_head);              \
		WRITE(page, type, __VA_ARGS__);                                                    \
		header->misc |= (bits);                                                            \
	} while (0)

TEST(every_part_is_found_behind_the_others_in_place_and_across_the_end)
{
	const struct perf_event_attr attr = {
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW |
			       PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_STACK_USER | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
		.sample_regs_user = UINT64_C(0x100000005),
	};

	for (uint64_t position = 0; position < 256; position += 8) {
		struct fake_ring fake = new_ring(attr, 256, position);
		struct p4pmu_sample sample = NEW(sample);

		WRITE(fake.page, PERF_RECORD_SAMPLE, 0x400, 2, 0x401, 0x402, halves(12, 0x55555555),
		      word_of("raw data"), 1, 0x500, 0x600, 0, PERF_SAMPLE_REGS_ABI_64, 31, 32, 33,
		      16, word_of("on the s"), word_of("tack...."), 12, UINT64_C(0x500000007),
		      0x142);
		struct p4pmu_record record = read_one(fake);

		assert_int_equal(p4pmu_record_sample(&record, &sample), 1);
		assert_int_equal(sample.raw_size, 12);
		assert_memory_equal(sample.raw, "UUUUraw data", 12);
		assert_true(sample.register_mask == attr.sample_regs_user &&
			    sample.register_bits == 64);
		assert_memory_equal(sample.registers, ((const uint64_t[]){ 31, 32, 33 }), 24);
		assert_int_equal(sample.stack_size, 12);
		assert_memory_equal(sample.stack, "on the stack", 12);
		assert_int_equal(sample.weight, UINT64_C(0x500000007));
		assert_true(!sample.weight2 && !sample.weight3 && sample.data_source == 0x142);
		free_ring(fake);
	}
}

TEST(three_weights_share_a_word)
{
	const union perf_sample_weight weights = { .var1_dw = 70000, .var2_w = 2, .var3_w = 3 };
	struct fake_ring fake = new_ring(
		(struct perf_event_attr){ .sample_type = PERF_SAMPLE_WEIGHT_STRUCT }, 64, 0);
	struct p4pmu_sample sample = NEW(sample);

	WRITE(fake.page, PERF_RECORD_SAMPLE, weights.full);
	struct p4pmu_record record = read_one(fake);

	assert_int_equal(p4pmu_record_sample(&record, &sample), 1);
	assert_true(sample.weight == 70000 && sample.weight2 == 2 && sample.weight3 == 3);
	assert_true(!sample.raw && !sample.registers && !sample.stack);
	free_ring(fake);
}

TEST(a_kernel_thread_has_no_registers_and_an_unreadable_stack_no_bytes)
{
	struct fake_ring fake = new_ring(for_unwinding, 256, 0);
	struct p4pmu_sample sample = NEW(sample);

	WRITE(fake.page, PERF_RECORD_SAMPLE, PERF_SAMPLE_REGS_ABI_NONE, 0, 77);
	WRITE(fake.page, PERF_RECORD_SAMPLE, PERF_SAMPLE_REGS_ABI_32, 1, 2, 8, 0xdead, 0, 78);
	struct p4pmu_record record = read_one(fake);

	assert_int_equal(p4pmu_record_sample(&record, &sample), 1);
	assert_true(!sample.registers && !sample.register_mask && !sample.register_bits);
	assert_true(!sample.stack && !sample.stack_size && sample.data_source == 77);
	record = read_one(fake);
	assert_int_equal(p4pmu_record_sample(&record, &sample), 1);
	assert_int_equal(sample.register_bits, 32);
	assert_true(!sample.stack && !sample.stack_size && sample.data_source == 78);
	free_ring(fake);
}

static int decode_for_unwinding(const uint64_t *words, size_t count)
{
	struct fake_ring fake = new_ring(for_unwinding, 128, 128 - 8 * (count + 1));
	struct p4pmu_sample sample = NEW(sample);

	write_record(fake.page, PERF_RECORD_SAMPLE, words, count);
	struct p4pmu_record record = read_one(fake);
	int result = p4pmu_record_sample(&record, &sample);

	free_ring(fake);
	return result;
}

TEST(a_sample_that_is_cut_short_or_overstates_a_part_is_corrupt)
{
	static const uint64_t whole[] = { PERF_SAMPLE_REGS_ABI_64, 1, 2, 8, 0xdead, 8, 77 };
	static const struct {
		size_t at;
		uint64_t word;
	} lies[] = {
		{ 0, 3 }, { 3, 12 }, { 3, 32 }, { 3, UINT64_C(1) << 35 }, { 3, UINT64_MAX - 7 },
		{ 5, 9 }
	};

	assert_int_equal(decode_for_unwinding(whole, LENGTH(whole)), 1);
	for (size_t count = 0; count < LENGTH(whole); count++)
		assert_int_equal(decode_for_unwinding(whole, count), P4PMU_E_CORRUPT);
	for (size_t i = 0; i < LENGTH(lies); i++) {
		uint64_t words[LENGTH(whole)];

		memcpy(words, whole, sizeof words);
		words[lies[i].at] = lies[i].word;
		assert_int_equal(decode_for_unwinding(words, LENGTH(words)), P4PMU_E_CORRUPT);
	}
}

#define PLACE halves(5, 6), 0x7000, 0x2000, 0x1000
#define INODE halves(8, 1), 4242, 9
#define BUILD_ID(size) word_of(size "\0\0\0abcd"), word_of("efghijkl"), word_of("mnopqrst")
#define CODE halves(PROT_READ | PROT_EXEC, MAP_PRIVATE)
#define PATH word_of("/bin/ls")

static int next_mapping(struct fake_ring fake, struct p4pmu_mapping *mapping)
{
	struct p4pmu_record record = read_one(fake);

	*mapping = NEW(mapping);
	return p4pmu_record_mapping(&record, mapping);
}

TEST(a_mapping_has_a_build_id_or_else_an_inode)
{
	struct perf_event_attr attr = with_trailer;
	struct p4pmu_mapping mapping;

	attr.build_id = 1;
	struct fake_ring fake = new_ring(attr, 1024, 0);

	WRITE(fake.page, PERF_RECORD_MMAP2, PLACE, INODE, CODE, PATH, TRAILER);
	assert_int_equal(next_mapping(fake, &mapping), 1);
	assert_true(mapping.pid == 5 && mapping.start == 0x7000 && mapping.length == 0x2000 &&
		    mapping.offset == 0x1000);
	assert_true(mapping.major == 8 && mapping.minor == 1 && mapping.inode == 4242 &&
		    !mapping.build_id_size);
	assert_int_equal(mapping.protection, PROT_READ | PROT_EXEC);
	assert_string_equal(mapping.path, "/bin/ls");

	WRITE_MISC(fake.page, PERF_RECORD_MMAP2, PERF_RECORD_MISC_MMAP_BUILD_ID, PLACE,
		   BUILD_ID("\20"), CODE, PATH, TRAILER);
	assert_int_equal(next_mapping(fake, &mapping), 1);
	assert_true(mapping.build_id_size == 16 && !mapping.major && !mapping.inode);
	assert_memory_equal(mapping.build_id, "abcdefghijklmnop\0\0\0", 20);

	WRITE_MISC(fake.page, PERF_RECORD_MMAP2, PERF_RECORD_MISC_MMAP_BUILD_ID, PLACE,
		   BUILD_ID("\25"), CODE, PATH, TRAILER);
	assert_int_equal(next_mapping(fake, &mapping), P4PMU_E_CORRUPT);
	free_ring(fake);
}

TEST(the_mark_of_a_build_id_that_another_profiler_asked_for_is_ignored)
{
	struct fake_ring fake = new_ring(with_trailer, 256, 0);
	struct p4pmu_mapping mapping;

	WRITE_MISC(fake.page, PERF_RECORD_MMAP2, PERF_RECORD_MISC_MMAP_BUILD_ID, PLACE, INODE, CODE,
		   PATH, TRAILER);
	assert_int_equal(next_mapping(fake, &mapping), 1);
	assert_true(mapping.inode == 4242 && !mapping.build_id_size);
	free_ring(fake);
}

TEST(a_mapping_whose_path_does_not_end_before_its_trailer_is_corrupt)
{
	struct fake_ring fake = new_ring(with_trailer, 512, 0);
	struct p4pmu_mapping mapping;

	WRITE(fake.page, PERF_RECORD_MMAP2, PLACE, INODE, CODE, word_of("/bin/cat"), TRAILER);
	WRITE(fake.page, PERF_RECORD_MMAP2, PLACE, INODE, CODE, TRAILER);
	WRITE(fake.page, PERF_RECORD_MMAP2, PLACE, INODE, TRAILER);
	for (int i = 0; i < 3; i++)
		assert_int_equal(next_mapping(fake, &mapping), P4PMU_E_CORRUPT);
	free_ring(fake);
}

static void assert_switch(struct fake_ring fake, uint32_t flags, uint32_t pid, uint32_t tid)
{
	struct p4pmu_record record = read_one(fake);
	struct p4pmu_switch change = NEW(switch);

	assert_int_equal(p4pmu_record_switch(&record, &change), 1);
	assert_true(record.pid == 20 && record.tid == 21 && record.time == 22);
	assert_int_equal(change.flags, flags);
	assert_true(change.other_pid == pid && change.other_tid == tid);
}

TEST(a_switch_has_its_direction_and_on_a_whole_cpu_the_other_thread)
{
	struct fake_ring fake = new_ring(with_trailer, 256, 0);

	WRITE(fake.page, PERF_RECORD_SWITCH, TRAILER);
	assert_switch(fake, 0, UINT32_MAX, UINT32_MAX);
	WRITE_MISC(fake.page, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, TRAILER);
	assert_switch(fake, P4PMU_SWITCH_OUT, UINT32_MAX, UINT32_MAX);
	WRITE_MISC(fake.page, PERF_RECORD_SWITCH_CPU_WIDE,
		   PERF_RECORD_MISC_SWITCH_OUT | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT,
		   halves(30, 31), TRAILER);
	assert_switch(fake, P4PMU_SWITCH_OUT | P4PMU_SWITCH_PREEMPTED, 30, 31);

	WRITE(fake.page, PERF_RECORD_SWITCH_CPU_WIDE, TRAILER);
	struct p4pmu_record record = read_one(fake);

	assert_int_equal(p4pmu_record_switch(&record, &NEW(switch)), P4PMU_E_CORRUPT);
	free_ring(fake);
}

TEST(each_function_takes_only_its_own_type_and_needs_a_struct)
{
	struct fake_ring fake = new_ring(with_trailer, 256, 0);
	struct p4pmu_record records[4] = { { .type = P4PMU_RECORD_SAMPLE } };

	WRITE(fake.page, PERF_RECORD_SAMPLE, TRAILER);
	WRITE(fake.page, PERF_RECORD_MMAP2, PLACE, INODE, CODE, PATH, TRAILER);
	WRITE(fake.page, PERF_RECORD_SWITCH, TRAILER);
	assert_int_equal(p4pmu_ring_read(fake.ring, records + 1, 3, NULL), 3);
	for (int i = 0; i < 4; i++) {
		assert_int_equal(p4pmu_record_sample(&records[i], &NEW(sample)), i == 1);
		assert_int_equal(p4pmu_record_mapping(&records[i], &NEW(mapping)), i == 2);
		assert_int_equal(p4pmu_record_switch(&records[i], &NEW(switch)), i == 3);
	}
	assert_int_equal(p4pmu_record_sample(&records[1], NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_record_mapping(&records[2], NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_record_switch(&records[3], NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_record_sample(NULL, &NEW(sample)), 0);
	free_ring(fake);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_part_is_found_behind_the_others_in_place_and_across_the_end),
		cmocka_unit_test(three_weights_share_a_word),
		cmocka_unit_test(a_kernel_thread_has_no_registers_and_an_unreadable_stack_no_bytes),
		cmocka_unit_test(a_sample_that_is_cut_short_or_overstates_a_part_is_corrupt),
		cmocka_unit_test(a_mapping_has_a_build_id_or_else_an_inode),
		cmocka_unit_test(the_mark_of_a_build_id_that_another_profiler_asked_for_is_ignored),
		cmocka_unit_test(a_mapping_whose_path_does_not_end_before_its_trailer_is_corrupt),
		cmocka_unit_test(a_switch_has_its_direction_and_on_a_whole_cpu_the_other_thread),
		cmocka_unit_test(each_function_takes_only_its_own_type_and_needs_a_struct),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
