/* Activity as totals, and batching up to the next overflow. */
#include "sim/chips.h"

enum { KERNEL = P4PMU_SIM_BLOCK_KERNEL };

#define NO_LIMIT UINT64_MAX
#define SOME_WORK                                                                                  \
	.cycles = 1009, .instructions = 1301, .branches = 211, .branch_misses = 13, .loads = 401,  \
	.stores = 157, .cache_references = 53, .cache_misses = 7

static void assert_named_count(const char *event, uint64_t expected)
{
	begin(event, DEFAULTS(driver));
	advance(SOME_WORK);
	if (reading(0).count != expected)
		FAIL_TEST("%s on %s counts %llu", event, p4pmu_pmu_name(rig.machine.pmu),
			  (unsigned long long)reading(0).count);
	assert_ok(p4pmu_driver_close(rig.driver, &rig.why), rig.why);
}

/* The encoder's tables and the simulators' are apart, so each checks the other. */
TEST(each_total_feeds_the_event_of_its_name)
{
	static const struct {
		const char *pmu;
		uint8_t family, model;
		const char *loads, *stores;
	} cores[] = {
		{ "netburst_p", 15, 4, "front_end_event:nbogus,uop_type:tagloads",
		  "front_end_event:nbogus,uop_type:tagstores" },
		{ "power8", 0, 0, "PM_LD_CMPL", "PM_ST_CMPL" },
		{ "nhm_ep", 6, 0x1a, "MEM_INST_RETIRED.LOADS", "MEM_INST_RETIRED.STORES" },
		{ "bnl", 6, 0x1c, "L1D_CACHE.LD", "L1D_CACHE.ST" },
		{ "knl", 6, 0x57, "MEM_UOPS_RETIRED.ALL_LOADS", "MEM_UOPS_RETIRED.ALL_STORES" },
		{ "srf", 6, 0xaf, "MEM_UOPS_RETIRED.ALL_LOADS", "MEM_UOPS_RETIRED.ALL_STORES" },
		{ "spr", 6, 0x8f, "MEM_INST_RETIRED.ALL_LOADS", "MEM_INST_RETIRED.ALL_STORES" },
		{ "zen4", 0x19, 0x11, "ls_dispatch.ld_dispatch", "ls_dispatch.store_dispatch" },
	};

	for (size_t i = 0; i < LENGTH(cores); i++) {
		if (cores[i].family == 15) {
			power_on_pentium4(.model = cores[i].model);
		} else if (cores[i].family) {
			power_on_core(cores[i].family, cores[i].model, 0, 0);
			rig.machine = MACHINE(p4pmu_pmu_find(cores[i].pmu, NULL));
		} else {
			power_on_power8(NULL);
			poke(152, 1); /* the run latch */
		}
		assert_named_count("cycles", 1009);
		assert_named_count("instructions", 1301);
		assert_named_count("branches", 211);
		assert_named_count("branch-misses", 13);
		/* Linux's cache-references are only the hits on a Pentium 4. */
		assert_named_count("cache-references", cores[i].family == 15 ? 53 - 7 : 53);
		assert_named_count("cache-misses", 7);
		assert_named_count(cores[i].loads, 401);
		assert_named_count(cores[i].stores, 157);
	}
}

TEST(a_pentium_4_splits_its_branches_and_tags_its_instructions)
{
	power_on_pentium4(.model = 4);
	assert_named_count("branch_retired:mmtp", 211 - 13);
	assert_named_count("branch_retired:mmtm", 13);
	assert_named_count("retired_mispred_branch_type:conditional", 13);
	assert_named_count("instr_completed:nbogus", 1301);
	assert_named_count("instr_retired:nbogustag,uop_type:tagloads", 401);
	assert_named_count("instructions:k", 0);
}

TEST(a_total_is_spread_evenly)
{
	power_on_chip(SAPPHIRE_RAPIDS);
	poke(0x38f, 7);
	poke(0x186, 0x024100c0); /* cycles with two instructions or more */
	poke(0x187, 0x01c100c4); /* cycles with no branch */
	poke(0x188, 0x004200c0); /* in the kernel */
	advance(SOME_WORK);
	advance(.flags = KERNEL, .cycles = 3, .instructions = 21);
	assert_int_equal(peek(0xc1), 1301 - 1009);
	assert_int_equal(peek(0xc2), 1009 - 211);
	assert_int_equal(peek(0xc3), 21);
	assert_int_equal(rig.port.clock(rig.port.context), 1012);
}

TEST(an_impossible_block_changes_nothing)
{
	const struct p4pmu_sim_block *const blocks[] = {
		BLOCK(.cycles = 1, .thread = 1),
		BLOCK(.cycles = 1, .flags = 2),
		BLOCK(.instructions = 1),
		BLOCK(.cycles = 10, .stores = 71),
		BLOCK(.cycles = 1, .branch_misses = 1),
		BLOCK(.cycles = 1, .cache_misses = 1),
		&(struct p4pmu_sim_block){ .cycles = 1 },
		NULL,
	};

	power_on_chip(WILLAMETTE);
	for (size_t i = 0; i < LENGTH(blocks); i++)
		assert_int_equal(p4pmu_sim_advance(rig.sim, blocks[i]), P4PMU_E_ARGUMENT);
	advance(.cycles = 0);
	assert_int_equal(rig.port.clock(rig.port.context), 0);
	assert_int_equal(p4pmu_sim_advance(NULL, BLOCK(.cycles = 1)), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sim_until_overflow(rig.sim, BLOCK(.thread = 1)), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sim_is_counting(NULL), 0);
}

static struct p4pmu_sim_block limits_in(uint16_t thread, uint16_t flags)
{
	struct p4pmu_sim_block limits = *BLOCK(.thread = thread, .flags = flags);

	assert_int_equal(p4pmu_sim_until_overflow(rig.sim, &limits), 0);
	return limits;
}

#define limits() limits_in(0, 0)

TEST(a_pentium_4_stops_at_the_overflow_and_again_at_its_interrupt)
{
	power_on_chip(PRESCOTT_HT);
	poke(0x3b8, 0x04000204);
	poke(0x30c, ONE(40) - 1000);
	assert_false(p4pmu_sim_is_counting(rig.sim));
	assert_int_equal(limits().instructions, NO_LIMIT);
	poke(0x36c, 0x04039000);
	assert_true(p4pmu_sim_is_counting(rig.sim));
	assert_int_equal(limits().instructions, 1000);
	assert_int_equal(limits().cycles, NO_LIMIT);
	assert_int_equal(limits().loads, NO_LIMIT);
	assert_int_equal(limits_in(0, KERNEL).instructions, NO_LIMIT);
	assert_int_equal(limits_in(1, 0).instructions, NO_LIMIT);
	advance(.cycles = 777, .instructions = 1000);
	assert_false(interrupted(0));
	assert_int_equal(limits().instructions, 1);
	advance(.cycles = 1, .instructions = 1);
	assert_true(interrupted(0));
	assert_int_equal(limits().instructions, ONE(40) - 1);
	poke(0x36c, 0x00079000); /* a comparison counts cycles */
	assert_int_equal(limits().cycles, ONE(40) - 1);
	poke(0x36c, 0);
	assert_false(p4pmu_sim_is_counting(rig.sim));
}

TEST(totals_that_feed_one_counter_share_its_distance)
{
	power_on_pentium4(.model = 4);
	poke(0x3bc, 0x04000c04); /* tag loads and stores */
	poke(0x3cc, 0x10000204);
	poke(0x30c, ONE(40) - 101);
	poke(0x36c, 0x0003b000);
	assert_int_equal(limits().loads, 51);
	assert_int_equal(limits().stores, 51);
	advance(.cycles = 100, .instructions = 100, .loads = 50, .stores = 50);
	assert_int_equal(peek(0x30c), ONE(40) - 1);
}

TEST(an_event_select_core_heeds_each_counter_in_its_own_modes)
{
	power_on_chip(SAPPHIRE_RAPIDS);
	poke(0x186, 0x005100c4);
	poke(0xc1, -UINT64_C(40));
	poke(0x30a, ONE(48) - 5000);
	poke(0x38f, ONE(33));
	assert_false(p4pmu_sim_is_counting(rig.sim));
	poke(0x38d, 0x90);
	assert_true(p4pmu_sim_is_counting(rig.sim));
	poke(0x38f, ONE(33) | 1);
	assert_int_equal(limits().branches, 40);
	assert_int_equal(limits().cycles, NO_LIMIT);
	assert_int_equal(limits_in(0, KERNEL).cycles, 5000);
	advance(.cycles = 100, .branches = 39);
	assert_false(interrupted(0));
	advance(.cycles = 1, .branches = limits().branches);
	assert_true(interrupted(0));
	poke(0x186, 0x01d100c4); /* cycles with no branch */
	assert_int_equal(limits().cycles, ONE(48));

	power_on_chip(ZEN2);
	assert_false(p4pmu_sim_is_counting(rig.sim));
	poke(0xc0010203, ONE(48) - 9);
	poke(0xc0010202, 0x00510076);
	assert_int_equal(limits().cycles, 9);
}

TEST(a_power8_counts_the_whole_block_that_freezes_it)
{
	power_on_chip(POWER8);
	assert_false(p4pmu_sim_is_counting(rig.sim));
	poke(152, 1);
	poke(798, 0x680000f6); /* branches on PMC1, and mispredicts on PMC4 */
	poke(787, 0x80000000 - 211);
	poke(791, 0x80000000 - 2000);
	poke(792, 0x80000000 - 3000);
	poke(795, 0x0600c000);
	assert_int_equal(limits().branches, 211);
	assert_int_equal(limits().instructions, 2000);
	assert_int_equal(limits().cycles, 3000);
	assert_int_equal(limits().loads, NO_LIMIT);
	advance(SOME_WORK);
	assert_true(interrupted(0));
	assert_false(p4pmu_sim_is_counting(rig.sim));
	advance(SOME_WORK);
	assert_int_equal(peek(787), 0x80000000);
	assert_int_equal(peek(790), 13);
	assert_int_equal(peek(791), 0x80000000 - 2000 + 1301);
	assert_int_equal(peek(792), 0x80000000 - 3000 + 1009);
}

/* Runs a made-up program with cascaded and tagged counters. Returns a digest of when each interrupt
 * came and of what the counters held then. */
static uint64_t run_program(bool batched, unsigned *calls)
{
	struct p4pmu_sim_block block = *BLOCK(.cycles = 0), most;
	uint64_t seed = 1, digest = 0;

	power_on_pentium4(.model = 4);
	poke(0x3bc, 0x04000c04);
	poke(0x3cc, 0x10000204); /* loads and stores on counter 12 */
	poke(0x3cd, 0x0c001e04); /* then branches on counter 14 */
	poke(0x30c, ONE(40) - 700);
	poke(0x30e, ONE(40) - 300);
	poke(0x36c, 0x0403b000);
	poke(0x36e, 0x4403a000);
	most = limits();
	for (uint64_t step = 0; step < 4000; step++) {
		unsigned kind = random_below(&seed, 6);

		block.cycles++, block.instructions++;
		block.loads += kind == 0, block.stores += kind == 1;
		block.branches += kind >= 4, block.branch_misses += kind == 5;
		if (batched && block.loads < most.loads && block.stores < most.stores &&
		    block.branches < most.branches && block.branch_misses < most.branch_misses)
			continue;
		assert_int_equal(p4pmu_sim_advance(rig.sim, &block), 0);
		++*calls;
		if (interrupted(0))
			digest = digest << 32 | step << 16 | ((peek(0x30c) + peek(0x30e)) & 0xffff);
		block = *BLOCK(.cycles = 0);
		most = limits();
	}
	return digest;
}

TEST(batches_interrupt_where_single_steps_do)
{
	unsigned steps = 0, batches = 0;
	uint64_t expected = run_program(false, &steps);

	assert_true(expected >> 32);
	assert_int_equal(run_program(true, &batches), expected);
	assert_in_range(batches, 4, 40);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_total_feeds_the_event_of_its_name),
		cmocka_unit_test(a_pentium_4_splits_its_branches_and_tags_its_instructions),
		cmocka_unit_test(a_total_is_spread_evenly),
		cmocka_unit_test(an_impossible_block_changes_nothing),
		cmocka_unit_test(a_pentium_4_stops_at_the_overflow_and_again_at_its_interrupt),
		cmocka_unit_test(totals_that_feed_one_counter_share_its_distance),
		cmocka_unit_test(an_event_select_core_heeds_each_counter_in_its_own_modes),
		cmocka_unit_test(a_power8_counts_the_whole_block_that_freezes_it),
		cmocka_unit_test(batches_interrupt_where_single_steps_do),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
