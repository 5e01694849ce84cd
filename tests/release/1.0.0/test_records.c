/* Rings, branch stacks and blocks, as a profiler of this release reads them. */
#include <linux/perf_event.h>

#include "common.h"

TEST(a_ring_gives_a_sample_that_wraps_and_a_loss)
{
	enum { PAGE = 4096, START = PAGE - 24 };
	static const struct perf_event_attr attr = {
		.size = sizeof attr,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN |
			       PERF_SAMPLE_BRANCH_STACK,
		.read_format = PERF_FORMAT_GROUP,
		.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_HW_INDEX,
	};
	static const struct {
		struct perf_event_header sample;
		uint64_t ip;
		uint32_t pid, tid;
		uint64_t time, period, values[3], chain[3], branch_count, top;
		struct perf_branch_entry branch;
		struct perf_event_header loss;
		uint64_t id, lost;
	} written = {
		.sample = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 128 },
		.ip = 0x1234,
		.pid = 5,
		.tid = 6,
		.time = 777,
		.period = 1000,
		.values = { 2, 11, 22 },
		.chain = { 2, PERF_CONTEXT_USER, 0x1234 },
		.branch_count = 1,
		.top = 3,
		.branch = { .from = 0x10, .to = 0x20, .mispred = 1, .cycles = 9 },
		.loss = { PERF_RECORD_LOST, 0, 24 },
		.lost = 42,
	};
	static struct {
		union {
			struct perf_event_mmap_page control;
			uint8_t page[PAGE];
		};
		uint8_t data[PAGE];
	} mapping = { .control = { .data_head = START + sizeof written,
				   .data_tail = START,
				   .data_offset = PAGE,
				   .data_size = PAGE } };
	struct p4pmu_ring_source SIZED(source, .attr_size = sizeof attr, .attr = &attr,
				       .mapping = &mapping, .mapping_size = sizeof mapping);
	MEMORY(memory, P4PMU_RING_SIZE_MAX);
	struct p4pmu_record records[4];
	struct p4pmu_count values[2];
	struct p4pmu_branch branch;
	struct p4pmu_ring *ring;
	const uint64_t *chain;
	uint64_t top;

	for (size_t i = 0; i < sizeof written; i++)
		mapping.data[(START + i) % PAGE] = ((const uint8_t *)&written)[i];
	assert_ok(p4pmu_ring_attach(&ring, memory, sizeof memory, &source, NULL));
	assert_int_equal(p4pmu_ring_read(ring, records, LENGTH(records), NULL), 2);
	assert_int_equal(records[0].type, P4PMU_RECORD_SAMPLE);
	assert_int_equal(records[0].length, 128);
	assert_memory_equal(records[0].bytes, &written, 128);
	assert_int_equal(records[0].ip, 0x1234);
	assert_int_equal(records[0].pid, 5);
	assert_int_equal(records[0].tid, 6);
	assert_int_equal(records[0].time, 777);
	assert_int_equal(records[0].period, 1000);
	assert_int_equal(p4pmu_record_values(records, values, LENGTH(values)), 2);
	assert_int_equal(values[1].raw, 22);
	assert_int_equal(p4pmu_record_chain(records, &chain), 2);
	assert_true(chain[0] >= P4PMU_CHAIN_MARK);
	assert_int_equal(chain[1], 0x1234);
	assert_int_equal(p4pmu_record_branches(records, &branch, 1, &top), 1);
	assert_int_equal(top, 3);
	assert_int_equal(branch.to, 0x20);
	assert_int_equal(branch.cycles, 9);
	assert_int_equal(branch.flags, P4PMU_BRANCH_WAS_MISPREDICTED);
	assert_int_equal(records[1].type, P4PMU_RECORD_LOST);
	assert_int_equal(records[1].period, 42);
	assert_int_equal(p4pmu_ring_read(ring, records, LENGTH(records), NULL), 0);
	assert_int_equal(mapping.control.data_tail, START + sizeof written);

	mapping.control.data_head += 8; /* a header of zeros */
	assert_int_equal(p4pmu_ring_read(ring, records, LENGTH(records), NULL), P4PMU_E_CORRUPT);
}

TEST(the_stack_of_knights_landing_is_read_from_its_top)
{
	static const uint64_t from[P4PMU_KNL_LBR_DEPTH] = { 0, 0x10, UINT64_C(1) << 63 | 0x30 };
	static const uint64_t to[P4PMU_KNL_LBR_DEPTH] = { 0, 0x20, 0x40 };
	struct p4pmu_branch branches[P4PMU_KNL_LBR_DEPTH];

	assert_int_equal(p4pmu_knl_lbr_decode(from, to, 2, branches), 2);
	assert_int_equal(branches[0].from, 0x30);
	assert_int_equal(branches[0].flags, P4PMU_BRANCH_WAS_MISPREDICTED);
	assert_int_equal(branches[1].to, 0x20);
}

TEST(a_logged_stack_adds_up_by_block)
{
	/* Bit 60: the cycles are valid. Bits 34 and 35: what counter 1 logged. */
	static const struct p4pmu_arch_lbr_entry entries[] = {
		{ 0x310, 0x400, 0x9000000c00000028 },
		{ 0x210, 0x300, 0x1000000400000005 },
		{ 0x110, 0x200, 0x1000000000000001 },
		{ 0, 0, 0 },
	};
	static const uint8_t counter = 1;
	MEMORY(memory, P4PMU_BLOCKS_SIZE_MAX(2));
	struct p4pmu_branch branches[LENGTH(entries)];
	struct p4pmu_block hottest[2];
	struct p4pmu_blocks *blocks;

	assert_int_equal(p4pmu_arch_lbr_decode(entries, LENGTH(entries), &counter, 1, branches), 3);
	assert_ok(p4pmu_blocks_init(&blocks, memory, sizeof memory, 2, NULL));
	assert_int_equal(p4pmu_blocks_add(blocks, 7, branches, 3), 0);
	assert_int_equal(p4pmu_blocks_add(blocks, 7, branches, 3), 0);
	assert_int_equal(p4pmu_blocks_add(blocks, 8, branches, 3), 2);
	assert_int_equal(p4pmu_blocks_hottest(blocks, hottest, 2), 2);
	assert_int_equal(hottest[0].start, 0x300);
	assert_int_equal(hottest[0].end, 0x310);
	assert_int_equal(hottest[0].space, 7);
	assert_int_equal(hottest[0].runs, 2);
	assert_int_equal(hottest[0].cycles, 80);
	assert_int_equal(hottest[0].mispredicted, 2);
	assert_int_equal(hottest[0].counts[0], 6);
	assert_int_equal(hottest[0].saturated[0], 2);
	assert_int_equal(hottest[1].cycles, 10);
	assert_int_equal(hottest[1].counts[0], 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_ring_gives_a_sample_that_wraps_and_a_loss),
		cmocka_unit_test(the_stack_of_knights_landing_is_read_from_its_top),
		cmocka_unit_test(a_logged_stack_adds_up_by_block),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
