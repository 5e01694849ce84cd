/* All four branch stack formats, packed again and compared; and the blocks made of them. */
#include "fuzz.h"

enum { DEPTH = 32 };

static void check_netburst(const struct p4pmu_arch_lbr_entry *entry)
{
	struct p4pmu_branch branch;

	REQUIRE(p4pmu_netburst_lbr_decode(p4pmu_netburst(2), entry->from, entry->to, &branch) ==
		!!entry->from);
	REQUIRE((branch.to << 32 | branch.from) == entry->from);
	p4pmu_netburst_lbr_decode(p4pmu_netburst(4), entry->from, entry->to, &branch);
	REQUIRE(branch.from == entry->from && branch.to == entry->to);
}

static void check_knl(const struct p4pmu_arch_lbr_entry *entries, uint64_t top)
{
	uint64_t from[P4PMU_KNL_LBR_DEPTH], to[P4PMU_KNL_LBR_DEPTH];
	struct p4pmu_branch branches[P4PMU_KNL_LBR_DEPTH];

	for (size_t i = 0; i < P4PMU_KNL_LBR_DEPTH; i++) {
		from[i] = entries[i].from;
		to[i] = entries[i].to;
	}
	for (int i = 0, count = p4pmu_knl_lbr_decode(from, to, top, branches); i < count; i++) {
		uint64_t flag = (uint64_t)(branches[i].flags == P4PMU_BRANCH_WAS_MISPREDICTED)
				<< 63;
		size_t at = (top - (unsigned)i) % P4PMU_KNL_LBR_DEPTH;

		REQUIRE((branches[i].from << 1 >> 1 | flag) == from[at] &&
			branches[i].to == to[at]);
		REQUIRE(branches[i].from >> 63 == (branches[i].from >> 62 & 1));
	}
}

static void check_blocks(const struct p4pmu_branch *branches, int count)
{
	static uint64_t memory[P4PMU_BLOCKS_SIZE_MAX(8) / 8];
	struct p4pmu_block hottest[8];
	struct p4pmu_blocks *blocks;

	REQUIRE(!p4pmu_blocks_init(&blocks, memory, sizeof memory, 8, NULL));
	int runs = p4pmu_blocks_add(blocks, 0, branches, (size_t)count);
	for (int i = 0, held = p4pmu_blocks_hottest(blocks, hottest, 8); i < held; i++) {
		REQUIRE(!i || hottest[i].cycles <= hottest[i - 1].cycles);
		runs += (int)hottest[i].runs;
	}
	REQUIRE(runs == count - 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct p4pmu_arch_lbr_entry entries[DEPTH];
	struct p4pmu_branch branches[DEPTH];
	uint64_t choice = take_number(&input, 1), logged = choice % 6;
	uint8_t counters[5];

	take(&input, counters, sizeof counters);
	take(&input, entries, sizeof entries);
	check_netburst(entries);
	check_knl(entries, choice);
	int count = p4pmu_arch_lbr_decode(entries, DEPTH, counters, logged, branches);
	for (int i = 0; i < count; i++) {
		REQUIRE(branches[i].from == entries[i].from && branches[i].to == entries[i].to);
		REQUIRE(branches[i].cycles ==
			(entries[i].info >> 60 & 1 ? entries[i].info & 0xffff : 0));
		for (size_t n = 0; n < logged; n++) {
			REQUIRE(branches[i].counts[n] ==
				(entries[i].info >> (32 + 2 * counters[n]) & 3));
			REQUIRE((branches[i].saturated >> n & 1) == (branches[i].counts[n] == 3));
		}
	}
	if (count > 0)
		check_blocks(branches, count);
	return 0;
}
