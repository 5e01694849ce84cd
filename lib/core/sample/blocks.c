/* Block attribution: a hash table over a dense array, and a heap to pick the hottest. */
#include <p4pmu/blocks.h>

#include "core/base/error.h"

/* No compiler lays out this much code without a taken branch. */
enum { LONGEST_BLOCK = 1 << 20 };

typedef uint32_t MAY_ALIAS bucket; /* 1 + the index of a block, or 0 */

/* Twice as many buckets as blocks follow the blocks, so a search always meets an empty one. */
struct p4pmu_blocks {
	uint32_t capacity, count;
	struct p4pmu_block block[];
};

_Static_assert(sizeof(struct p4pmu_block) + 2 * sizeof(bucket) <=
		       P4PMU_BLOCKS_SIZE_MAX(1) - P4PMU_BLOCKS_SIZE_MAX(0),
	       "the published ceiling");

static bucket *buckets_of(struct p4pmu_blocks *blocks)
{
	return (bucket *)(blocks->block + blocks->capacity);
}

size_t p4pmu_blocks_size(size_t capacity)
{
	return sizeof(struct p4pmu_blocks) +
	       MIN(capacity, P4PMU_MAX_BLOCKS) * (sizeof(struct p4pmu_block) + 2 * sizeof(bucket));
}

int p4pmu_blocks_init(struct p4pmu_blocks **blocks, void *memory, size_t size, size_t capacity,
		      struct p4pmu_error *why)
{
	if (blocks)
		*blocks = NULL;
	if (!blocks || !capacity)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "a table of blocks needs a pointer to set and a capacity of 1 or more");
	if (capacity > P4PMU_MAX_BLOCKS)
		return FAIL(why, P4PMU_E_LIMIT, "%zu blocks are too many; ask for at most %d",
			    capacity, P4PMU_MAX_BLOCKS);
	int status = p4pmu_check_memory(memory, size, p4pmu_blocks_size(capacity), why);
	if (status)
		return status;
	*blocks = memory;
	(*blocks)->capacity = (uint32_t)capacity;
	(*blocks)->count = 0;
	memset(buckets_of(*blocks), 0, 2 * capacity * sizeof(bucket));
	return 0;
}

/* NULL if the block is new and the table is full. */
static struct p4pmu_block *find_or_add(struct p4pmu_blocks *blocks, uint32_t space, uint64_t start,
				       uint64_t end)
{
	const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
	uint64_t hash = ((start * golden + end) * golden + space) * golden;
	uint32_t limit = 2 * blocks->capacity;
	uint32_t at = (uint32_t)((hash >> 32) * limit >> 32); /* below limit, without a division */
	bucket *buckets = buckets_of(blocks);

	for (; buckets[at]; at = at + 1 == limit ? 0 : at + 1) {
		struct p4pmu_block *block = &blocks->block[buckets[at] - 1];

		if (block->start == start && block->end == end && block->space == space)
			return block;
	}
	if (blocks->count == blocks->capacity)
		return NULL;
	buckets[at] = ++blocks->count;
	blocks->block[blocks->count - 1] = (struct p4pmu_block){
		.start = start,
		.end = end,
		.space = space,
		.flags = end < start || end - start > LONGEST_BLOCK ? P4PMU_BLOCK_GAP : 0,
	};
	return &blocks->block[blocks->count - 1];
}

int p4pmu_blocks_add(struct p4pmu_blocks *blocks, uint32_t space,
		     const struct p4pmu_branch *branches, size_t count)
{
	int left_out = 0;

	if (!blocks || (!branches && count) || count > P4PMU_MAX_BRANCHES)
		return P4PMU_E_ARGUMENT;
	for (size_t i = 0; i + 1 < count; i++) {
		const struct p4pmu_branch *last = &branches[i];
		struct p4pmu_block *block =
			find_or_add(blocks, space, branches[i + 1].to, last->from);

		if (!block) {
			left_out++;
			continue;
		}
		block->runs++;
		block->timed_runs += last->cycles != 0;
		block->cycles += last->cycles;
		block->mispredicted += (last->flags & P4PMU_BRANCH_WAS_MISPREDICTED) != 0;
		for (unsigned n = 0; n < last->logged && n < P4PMU_MAX_LOGGED; n++) {
			block->counts[n] += last->counts[n];
			block->saturated[n] += last->saturated >> n & 1;
		}
	}
	return left_out;
}

static bool hotter(const struct p4pmu_block *a, const struct p4pmu_block *b)
{
	if (a->cycles != b->cycles)
		return a->cycles > b->cycles;
	if (a->runs != b->runs)
		return a->runs > b->runs;
	if (a->start != b->start)
		return a->start < b->start;
	return a->end != b->end ? a->end < b->end : a->space < b->space;
}

/* Put `block` into the hole `at` of a heap that has its coldest block on top. */
static void sift(struct p4pmu_block *heap, size_t count, size_t at, struct p4pmu_block block)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count && hotter(&heap[child], &heap[child + 1]))
			child++;
		if (!hotter(&block, &heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = block;
}

int p4pmu_blocks_hottest(const struct p4pmu_blocks *blocks, struct p4pmu_block *hottest,
			 size_t capacity)
{
	if (!blocks || (!hottest && capacity))
		return P4PMU_E_ARGUMENT;

	size_t kept = MIN(capacity, blocks->count);

	for (size_t i = kept; i-- > 0;)
		sift(hottest, kept, i, blocks->block[i]);
	for (size_t i = kept; kept && i < blocks->count; i++)
		if (hotter(&blocks->block[i], &hottest[0]))
			sift(hottest, kept, 0, blocks->block[i]);
	while (kept-- > 1) {
		struct p4pmu_block coldest = hottest[0];

		sift(hottest, kept, 0, hottest[kept]);
		hottest[kept] = coldest;
	}
	return (int)blocks->count;
}
