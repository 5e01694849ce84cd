/* Every recipe against a scripted workload, alone and beside every other. */
#include "netburst_test.h"

enum { FIRM = 0x3a4, MOB = 0x3aa, SAAT = 0x3ae, RAT = 0x3bc, BSU = 0x3a0 };

/* Each step lasts another power of two, so a count tells exactly which steps it saw. */
static const struct p4pmu_netburst_activity script[] = {
	[0] = { .replay_causes = 0x1, .replay_kind = 1 },
	[1] = { .replay_causes = 0x2, .replay_kind = 1 },
	[2] = { .replay_causes = 0x4, .replay_kind = 1 },
	[3] = { .replay_causes = 0x4, .replay_kind = 2 },
	[4] = { .replay_causes = 0x18000, .replay_kind = 0x10 },
	[5] = { .unit = MOB,
		.select = 0x03,
		.mask = 0x10,
		.replay_causes = 0x200,
		.replay_kind = 1 },
	[6] = { .unit = SAAT,
		.select = 0x04,
		.mask = 0x2,
		.replay_causes = 0x400,
		.replay_kind = 1 },
	[7] = { .unit = SAAT,
		.select = 0x05,
		.mask = 0x2,
		.replay_causes = 0x400,
		.replay_kind = 2 },
	[8] = { .unit = RAT, .select = 0x02, .mask = 0x2 },
	[9] = { .unit = RAT, .select = 0x02, .mask = 0x4 },
	[10] = { .unit = FIRM, .select = 0x08, .mask = 0x8000 },
	[11] = { .unit = FIRM, .select = 0x0c, .mask = 0x8000 },
	[12] = { .unit = FIRM, .select = 0x0a, .mask = 0x8000 },
	[13] = { .unit = FIRM, .select = 0x0e, .mask = 0x8000 },
	[14] = { .unit = FIRM, .select = 0x02, .mask = 0x8000 },
	[15] = { .unit = FIRM, .select = 0x1a, .mask = 0x8000 },
	[16] = { .unit = FIRM, .select = 0x04, .mask = 0x8000 },
	[17] = { .unit = FIRM, .select = 0x2e, .mask = 0x10 },
	[18] = { .unit = FSB, .select = 0x1a, .mask = 0x2020 },
	[19] = { .unit = BSU, .select = 0x06, .mask = 0x000c },
	[20] = { .unit = FIRM,
		 .select = 0x08,
		 .mask = 0x8000,
		 .flags = P4PMU_NETBURST_ACTIVITY_BOGUS },
	[21] = { .unit = FIRM,
		 .select = 0x04,
		 .mask = 0x8000,
		 .flags = P4PMU_NETBURST_ACTIVITY_CANCELLED },
};

static const struct {
	const char *name;
	uint64_t steps;
} recipes[] = {
	{ "1stl_cache_load_miss_retired", 1 << 0 },
	{ "2ndl_cache_load_miss_retired", 1 << 1 },
	{ "dtlb_load_miss_retired", 1 << 2 },
	{ "dtlb_store_miss_retired", 1 << 3 },
	{ "dtlb_all_miss_retired", 1 << 2 | 1 << 3 },
	{ "tagged_mispred_branch", 1 << 4 },
	{ "mob_load_replay_retired", 1 << 5 },
	{ "split_load_retired", 1 << 6 },
	{ "split_store_retired", 1 << 7 },
	{ "memory_loads", 1 << 8 },
	{ "memory_stores", 1 << 9 },
	{ "packed_SP_retired", 1 << 10 },
	{ "packed_DP_retired", 1 << 11 },
	{ "scalar_SP_retired", 1 << 12 },
	{ "scalar_DP_retired", 1 << 13 },
	{ "64_bit_MMX_retired", 1 << 14 },
	{ "128_bit_MMX_retired", 1 << 15 },
	{ "X87_FP_retired", 1 << 16 },
	{ "X87_SIMD_memory_moves_retired", 1 << 17 },
	{ "IOQ_active_entries:ALL_READ:OWN", 1 << 18 },
	{ "BSQ_active_entries:REQ_LEN0:REQ_LEN1", 1 << 19 },
	{ "PAPI_FP_OPS", 1 << 13 | 1 << 16 },
	{ "PAPI_VEC_INS", 1 << 10 | 1 << 11 },
	{ "PAPI_LST_INS", 1 << 8 | 1 << 9 },
	{ "PAPI_FP_OPS_X87", 1 << 16 },
	{ "PAPI_FP_OPS_SSE_SP", 1 << 12 },
	{ "PAPI_FP_OPS_SSE_DP", 1 << 13 },
	{ "PAPI_FP_OPS_X87_SSE_SP", 1 << 12 | 1 << 16 },
	{ "PAPI_FP_OPS_X87_SSE_DP", 1 << 13 | 1 << 16 },
	{ "PAPI_FP_OPS_SSE_SP_SSE_DP", 1 << 12 | 1 << 13 },
	{ "PAPI_VEC_INS_MMX", 1 << 14 | 1 << 15 },
	{ "PAPI_VEC_INS_SSE", 1 << 10 | 1 << 11 },
};

static void play_script(void)
{
	for (size_t step = 0; step < LENGTH(script); step++) {
		struct p4pmu_netburst_activity activity = script[step];

		activity.rate = 1;
		assert_int_equal(
			p4pmu_netburst_sim_advance(rig.sim, &activity, 1, UINT64_C(1) << step), 0);
	}
}

TEST(each_recipe_counts_its_own_steps)
{
	for (size_t i = 0; i < LENGTH(recipes); i++) {
		power_on_pentium4(.model = 4, .threads = 2);
		begin(recipes[i].name, DEFAULTS(driver));
		play_script();
		assert_exact(0, recipes[i].steps);
	}
}

TEST(no_recipe_adds_into_another)
{
	struct p4pmu_plan_options split = { .size = sizeof split, .flags = P4PMU_PLAN_SPLIT };
	struct p4pmu_plan_info info = { .size = sizeof info };
	unsigned parted = 0;
	char list[128];

	for (size_t pair = 0; pair < LENGTH(recipes) * LENGTH(recipes); pair++) {
		size_t a = pair / LENGTH(recipes), b = pair % LENGTH(recipes);
		power_on_pentium4(.model = 2);
		snprintf(list, sizeof list, "%s,%s:u", recipes[a].name, recipes[b].name);
		begin(list, OPTIONS(driver, .plan = &split));
		p4pmu_plan_describe(p4pmu_driver_plan(rig.driver), &info);
		for (unsigned pass = 0; pass < info.passes; pass++) {
			assert_int_equal(p4pmu_driver_select(rig.driver, pass, NULL), 0);
			play_script();
		}
		assert_int_equal(reading(0).raw, recipes[a].steps);
		assert_int_equal(reading(1).raw, recipes[b].steps);
		parted += a < 19 && b < 19 && a != b && info.passes > 1;
	}
	/* Only two replay settings, or the two front-end tags, cannot run together. */
	assert_int_equal(parted, 9 * 8 + 2);
}

TEST(instructions_are_the_same_beside_front_end_tagging)
{
	static const char *const lists[] = {
		"instructions", "instructions,memory_loads", "instructions,uop_type:TAGSTORES",
		"instr_retired:NBOGUSNTAG:BOGUSNTAG,memory_loads",
		"instr_retired:NBOGUSNTAG:BOGUSNTAG,uop_type:TAGLOADS"
	};
	uint64_t counts[LENGTH(lists)];

	for (size_t i = 0; i < LENGTH(lists); i++) {
		power_on_pentium4(.model = 2);
		begin(lists[i], DEFAULTS(driver));
		p4pmu_sim_play(rig.sim, 1000000);
		counts[i] = reading(0).count;
	}
	for (size_t i = 1; i < 4; i++)
		assert_int_equal(counts[i], counts[0]);
	/* Who tags by hand gets what the masks say. */
	assert_true(counts[4] < counts[0]);
}

TEST(pairs_that_are_tagged_by_hand_in_braces_keep_apart)
{
	static const struct {
		const char *list;
		uint64_t first, second;
	} cases[] = {
		{ "{execution_event:NBOGUS0,packed_SP_uop:TAG0},{execution_event:NBOGUS0,packed_DP_"
		  "uop:TAG0}",
		  1 << 10, 1 << 11 },
		{ "{front_end_event:NBOGUS,uop_type:TAGLOADS},{front_end_event:NBOGUS,uop_type:"
		  "TAGSTORES}",
		  1 << 8, 1 << 9 },
		{ "front_end_event:NBOGUS,uop_type:TAGLOADS,front_end_event:NBOGUS,uop_type:"
		  "TAGSTORES",
		  3 << 8, 3 << 8 },
	};
	struct p4pmu_plan_options split = { .size = sizeof split, .flags = P4PMU_PLAN_SPLIT };

	for (size_t i = 0; i < LENGTH(cases); i++) {
		power_on_pentium4(.model = 2);
		begin(cases[i].list, OPTIONS(driver, .plan = &split));
		do
			play_script();
		while (reading(2).state == P4PMU_COUNT_NEVER_RAN &&
		       !p4pmu_driver_select(rig.driver, 1, NULL));
		assert_int_equal(reading(0).raw, cases[i].first);
		assert_int_equal(reading(2).raw, cases[i].second);
	}
}

/* Counts of 200, 50, 10, 2 and 1 over two seconds, in the order of each formula. */
TEST(metrics_have_the_expected_events_and_values)
{
	static const struct {
		const char *name, *first;
		int events;
		double value;
	} metrics[] = {
		{ "ipc", "instr_retired:NBOGUSNTAG:NBOGUSTAG", 2, 4 },
		{ "branch_miss_rate", "branch-misses", 2, 400 },
		{ "cache_miss_rate", "cache-misses", 2, 80 },
		{ "l1d_miss_rate", "L1-dcache-load-misses", 2, 400 },
		{ "dtlb_miss_rate", "dTLB-load-misses", 2, 400 },
		{ "itlb_miss_rate", "iTLB-load-misses", 2, 80 },
		{ "flops", "X87_FP_retired", 5, 135 },
		{ "bus_utilization", "FSB_data_activity:DRDY_DRV:DRDY_OWN", 2, 400 },
	};
	const struct p4pmu_count counts[] = {
		{ .count = 200 }, { .count = 50 }, { .count = 10 }, { .count = 2 }, { .count = 1 }
	};
	struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS];
	struct p4pmu_machine machine = pentium4(2, 0);
	double value;

	for (size_t i = 0; i < LENGTH(metrics); i++) {
		const struct p4pmu_metric *metric =
			p4pmu_metric_find(machine.pmu, metrics[i].name, NULL);

		assert_ptr_equal(metric, p4pmu_metric_at(machine.pmu, i));
		assert_int_equal(p4pmu_metric_events(&machine, metric, NULL, events, NULL),
				 metrics[i].events);
		assert_string_equal(canonical(events[0]).text, metrics[i].first);
		assert_int_equal(p4pmu_metric_compute(metric, counts, 2000000000, &value),
				 P4PMU_COUNT_EXACT);
		assert_float_equal(value, metrics[i].value, 1e-6);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_recipe_counts_its_own_steps),
		cmocka_unit_test(no_recipe_adds_into_another),
		cmocka_unit_test(instructions_are_the_same_beside_front_end_tagging),
		cmocka_unit_test(pairs_that_are_tagged_by_hand_in_braces_keep_apart),
		cmocka_unit_test(metrics_have_the_expected_events_and_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
