/* Attributing cycles and logged events to blocks. */
#include <p4pmu/blocks.h>

#include "support/test.h"

static struct p4pmu_blocks *new_table(size_t capacity)
{
	struct p4pmu_error why = NEW_ERROR;
	size_t size = p4pmu_blocks_size(capacity);
	struct p4pmu_blocks *blocks;
	void *memory = malloc(size);

	assert_true(size <= P4PMU_BLOCKS_SIZE_MAX(capacity));
	if (memory)
		memset(memory, 0xee, size);
	assert_ok(p4pmu_blocks_init(&blocks, memory, size, capacity, &why), why);
	return blocks;
}

static int add_run(struct p4pmu_blocks *blocks, uint32_t space, uint64_t start, uint64_t end,
		   uint32_t cycles)
{
	const struct p4pmu_branch stack[] = { { .from = end, .cycles = cycles }, { .to = start } };

	return p4pmu_blocks_add(blocks, space, stack, LENGTH(stack));
}

TEST(a_block_runs_from_the_older_target_and_gets_the_newer_figures)
{
	/* Two turns of a loop of two blocks, newest first. */
	const struct p4pmu_branch stack[] = {
		{ 0x181, 0x166, 1, P4PMU_BRANCH_WAS_MISPREDICTED, .logged = 2, .counts = { 1, 1 } },
		{ 0x174, 0x17a, 5, .logged = 2, .saturated = 1, .counts = { 3, 0 } },
		{ 0x181, 0x166, 0, P4PMU_BRANCH_WAS_PREDICTED, .logged = 2, .counts = { 1, 0 } },
		{ 0x174, 0x17a, 7, .logged = 2, .counts = { 2, 1 } },
		{ 0x181, 0x166, 99, .logged = 2, .saturated = 3, .counts = { 3, 3 } },
	};
	const struct p4pmu_block expected[] = {
		{ 0x166, 0x174, 42, .runs = 2, .timed_runs = 2, .cycles = 12, .counts = { 5, 1 },
		  .saturated = { 1, 0 } },
		{ 0x17a, 0x181, 42, .runs = 2, .timed_runs = 1, .cycles = 1, .mispredicted = 1,
		  .counts = { 2, 1 } },
	};
	struct p4pmu_blocks *blocks = new_table(8);
	struct p4pmu_block hottest[8];

	assert_int_equal(p4pmu_blocks_add(blocks, 42, stack, LENGTH(stack)), 0);
	assert_int_equal(p4pmu_blocks_add(blocks, 42, stack, 1), 0);
	assert_int_equal(p4pmu_blocks_add(blocks, 42, NULL, 0), 0);
	assert_int_equal(p4pmu_blocks_hottest(blocks, hottest, LENGTH(hottest)), 2);
	assert_memory_equal(hottest, expected, sizeof expected);
	free(blocks);
}

TEST(a_span_that_is_no_straight_line_is_kept_and_marked)
{
	struct p4pmu_blocks *blocks = new_table(8);
	struct p4pmu_block hottest[3];

	add_run(blocks, 0, 0x2000, 0x1000, 3);
	add_run(blocks, 0, 0x2000, UINT64_C(0xffffffff81000000), 2);
	add_run(blocks, 0, 0x2000, 0x2000, 1);
	assert_int_equal(p4pmu_blocks_hottest(blocks, hottest, 3), 3);
	assert_int_equal(hottest[0].flags, P4PMU_BLOCK_GAP);
	assert_int_equal(hottest[1].flags, P4PMU_BLOCK_GAP);
	assert_int_equal(hottest[2].flags, 0);
	free(blocks);
}

TEST(a_full_table_says_what_it_leaves_out_and_goes_on_counting)
{
	struct p4pmu_blocks *blocks = new_table(1);
	struct p4pmu_block block;

	assert_int_equal(add_run(blocks, 1, 0x10, 0x20, 4), 0);
	assert_int_equal(add_run(blocks, 2, 0x10, 0x20, 4), 1);
	assert_int_equal(add_run(blocks, 1, 0x10, 0x20, 4), 0);
	assert_int_equal(p4pmu_blocks_hottest(blocks, &block, 1), 1);
	assert_true(block.space == 1 && block.cycles == 8);
	free(blocks);
}

static int by_heat(const void *first, const void *second)
{
	const struct p4pmu_block *a = first, *b = second;
	const uint64_t keys[][2] = { { b->cycles, a->cycles },
				     { b->runs, a->runs },
				     { a->start, b->start },
				     { a->end, b->end },
				     { a->space, b->space } };

	for (size_t i = 0; i < LENGTH(keys); i++)
		if (keys[i][0] != keys[i][1])
			return keys[i][0] < keys[i][1] ? -1 : 1;
	return 0;
}

TEST(the_hottest_are_those_of_a_plain_tally_and_sort)
{
	enum { BLOCKS = 8 * 8 * 4 };
	static struct p4pmu_block tally[BLOCKS], hottest[BLOCKS];
	struct p4pmu_blocks *blocks = new_table(BLOCKS);
	uint64_t seed = 5;

	for (unsigned run = 0; run < 3 * BLOCKS; run++) {
		unsigned n = run < BLOCKS ? run : random_below(&seed, BLOCKS);
		uint32_t cycles = random_below(&seed, 3);
		struct p4pmu_block *block = &tally[n];

		block->start = 0x1000 + n % 8;
		block->end = 0x2000 + n / 8 % 8;
		block->space = n / 64;
		block->runs++;
		block->timed_runs += cycles != 0;
		block->cycles += cycles;
		assert_int_equal(add_run(blocks, block->space, block->start, block->end, cycles),
				 0);
	}
	qsort(tally, BLOCKS, sizeof tally[0], by_heat);
	for (size_t wanted = 0; wanted <= BLOCKS; wanted++) {
		assert_int_equal(p4pmu_blocks_hottest(blocks, hottest, wanted), BLOCKS);
		assert_memory_equal(hottest, tally, wanted * sizeof tally[0]);
	}
	free(blocks);
}

TEST(bad_arguments_are_refused)
{
	static uint64_t memory[64];
	static const struct p4pmu_branch stack[P4PMU_MAX_BRANCHES + 1];
	struct p4pmu_blocks *blocks;

	assert_int_equal(p4pmu_blocks_init(&blocks, memory, sizeof memory, 0, NULL),
			 P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_blocks_init(&blocks, memory, sizeof memory, 9, NULL), P4PMU_E_SPACE);
	assert_int_equal(p4pmu_blocks_init(&blocks, memory, sizeof memory, SIZE_MAX, NULL),
			 P4PMU_E_LIMIT);
	assert_int_equal(p4pmu_blocks_add(blocks, 0, stack, 2), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_blocks_init(&blocks, memory, sizeof memory, 1, NULL), 0);
	assert_int_equal(p4pmu_blocks_add(blocks, 0, stack, LENGTH(stack)), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_blocks_hottest(blocks, NULL, 1), P4PMU_E_ARGUMENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_block_runs_from_the_older_target_and_gets_the_newer_figures),
		cmocka_unit_test(a_span_that_is_no_straight_line_is_kept_and_marked),
		cmocka_unit_test(a_full_table_says_what_it_leaves_out_and_goes_on_counting),
		cmocka_unit_test(the_hottest_are_those_of_a_plain_tally_and_sort),
		cmocka_unit_test(bad_arguments_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
