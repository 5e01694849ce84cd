/* The raw decoders on real records, enumeration on real CPUID values, and the filters. */
#include "pmu/evtsel/evtsel_test.h"

/* A Knights Landing's stack, newest first, from the message of Linux commit 16160c1946b7. */
static const uint64_t knl_stack[P4PMU_KNL_LBR_DEPTH][2] = {
	{ 0x4fdbcd, 0x4fdc03 },
	{ 0x45f4c1, 0x4fdba0 },
	{ 0x45f544, 0x45f4bb },
	{ 0x45f555, 0x45f53c },
	{ 0x7f66901cc24b, 0x45f555 },
	{ 0x7f66901cc22e, 0x7f66901cc23d },
	{ 0x7f66901cc1ff, 0x7f66901cc20f },
	{ 0x7f66901cc1e8, 0x7f66901cc1fc },
};

TEST(a_real_knights_landing_stack_decodes_from_any_top)
{
	for (unsigned top = 0; top < 8; top++) {
		struct p4pmu_branch branches[8];
		uint64_t from[8], to[8];

		for (unsigned age = 0; age < 8; age++) {
			from[(top + 8 - age) % 8] = knl_stack[age][0];
			to[(top + 8 - age) % 8] = knl_stack[age][1];
		}
		assert_int_equal(p4pmu_knl_lbr_decode(from, to, top, branches), 8);
		for (unsigned age = 0; age < 8; age++) {
			struct p4pmu_branch expected = { .from = knl_stack[age][0],
							 .to = knl_stack[age][1],
							 .flags = P4PMU_BRANCH_WAS_PREDICTED };

			assert_memory_equal(&branches[age], &expected, sizeof expected);
		}
	}
}

TEST(the_mispredict_bit_is_not_part_of_the_address)
{
	const uint64_t from[8] = { 0x8000000000401000, 0x7fffffff81000010, 0xffffffff81000020 };
	const uint64_t to[8] = { 1, 2, 3 };
	struct p4pmu_branch branches[8];

	assert_int_equal(p4pmu_knl_lbr_decode(from, to, 2, branches), 3);
	assert_int_equal(branches[0].from, 0xffffffff81000020);
	assert_int_equal(branches[0].flags, P4PMU_BRANCH_WAS_MISPREDICTED);
	assert_int_equal(branches[1].from, 0xffffffff81000010);
	assert_int_equal(branches[1].flags, P4PMU_BRANCH_WAS_PREDICTED);
	assert_int_equal(branches[2].from, 0x401000);
	assert_int_equal(branches[2].flags, P4PMU_BRANCH_WAS_MISPREDICTED);
	assert_int_equal(p4pmu_knl_lbr_decode(NULL, to, 0, branches), P4PMU_E_ARGUMENT);
}

/* The two records in Kan Liang's "[PATCH V2 0/9] Support branch counters in block annotation"
 * (linux-perf-users, 8 August 2024), packed as LBR_INFO: branch-instructions and branch-misses. */
TEST(real_logged_records_decode_on_any_counters)
{
	for (uint8_t first = 0; first < 4; first++) {
		const uint8_t counters[] = { first, (uint8_t)((first + 3) % 4) };
		const struct p4pmu_arch_lbr_entry entries[] = {
			{ 0x401781, 0x401766, ONE(60) | ONE(32 + 2 * first) | 1 },
			{ 0x401774, 0x40177a, ONE(60) | ONE(33 + 2 * first) | 5 },
			{ 0, 0, 0 },
		};
		const struct p4pmu_branch expected[] = {
			{ 0x401781, 0x401766, 1, P4PMU_BRANCH_WAS_PREDICTED, 1, 2, 0, { 1, 0 } },
			{ 0x401774, 0x40177a, 5, P4PMU_BRANCH_WAS_PREDICTED, 1, 2, 0, { 2, 0 } },
		};
		struct p4pmu_branch branches[3];

		assert_int_equal(p4pmu_arch_lbr_decode(entries, 3, counters, 2, branches), 2);
		assert_memory_equal(branches, expected, sizeof expected);
	}
}

TEST(counts_go_from_counter_order_to_event_order)
{
	const struct p4pmu_arch_lbr_entry entry = { 1, 2, ONE(63) | UINT64_C(0xe1) << 32 | 77 };
	const uint8_t counters[] = { 2, 0, 3, 1 }, beyond[] = { 4 };
	struct p4pmu_branch branch;

	assert_int_equal(p4pmu_arch_lbr_decode(&entry, 1, counters, 4, &branch), 1);
	assert_memory_equal(branch.counts, "\2\1\3\0", 4);
	assert_int_equal(branch.saturated, 1 << 2);
	assert_int_equal(branch.flags, P4PMU_BRANCH_WAS_MISPREDICTED);
	assert_int_equal(branch.cycles, 0); /* not marked as valid */
	assert_int_equal(p4pmu_arch_lbr_decode(&entry, 1, beyond, 1, &branch), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_arch_lbr_decode(&entry, 1, counters, 5, &branch), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_arch_lbr_decode(&entry, 1, NULL, 1, &branch), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_arch_lbr_decode(NULL, 1, NULL, 0, &branch), P4PMU_E_ARGUMENT);
}

TEST(branch_types_get_perf_s_numbers)
{
	static const uint8_t expected[16] = {
		[0] = 1, [1] = 3, [2] = 2, [3] = 5, [4] = 4, [5] = 6
	};

	for (uint64_t type = 0; type < 16; type++) {
		const struct p4pmu_arch_lbr_entry entry = { 1, 2, ONE(60) | type << 56 | 0xffff };
		struct p4pmu_branch branch;

		assert_int_equal(p4pmu_arch_lbr_decode(&entry, 1, NULL, 0, &branch), 1);
		assert_int_equal(branch.type, expected[type]);
		assert_int_equal(branch.cycles, 65535);
	}
}

/* The first two are InstLatx64's dumps of Lunar Lake and of Meteor Lake's Crestmont cores. */
TEST(cpuid_gives_the_depth_and_the_logging_counters)
{
	static const uint32_t cases[][4] = {
		{ 0xc000000b, 0xf0007, 32, 0xf }, { 0xc000000b, 0x7, 32, 0 },
		{ 0x3, 0x50007, 16, 0x5 },	  { 0x80, 0x10000, 64, 0x1 },
		{ 0x1, 0x80000, 8, 0x8 },	  { 0, 0xf0007, 0, 0 }
	};
	struct p4pmu_machine machine = SRF;

	for (size_t i = 0; i < LENGTH(cases); i++) {
		assert_int_equal(p4pmu_arch_lbr_enumerate(&machine, cases[i][0], cases[i][1]), 0);
		assert_int_equal(machine.flags, P4PMU_MACHINE_LBR_KNOWN);
		assert_int_equal(machine.lbr_depth, cases[i][2]);
		assert_int_equal(machine.lbr_log_counters, cases[i][3]);
		if (cases[i][3])
			assert_int_equal(counters_of(machine, "cycles:log"), cases[i][3]);
	}
	machine.size = 8;
	assert_int_equal(p4pmu_arch_lbr_enumerate(&machine, 1, 0), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_arch_lbr_enumerate(NULL, 1, 0), P4PMU_E_ARGUMENT);
}

/* The values that Linux 6.12 writes for these filters. */
TEST(filters_suppress_on_one_model_and_select_on_the_other)
{
	static const struct {
		const char *event, *filter;
		uint64_t lbr_select, lbr_ctl;
	} cases[] = {
		{ "cycles", "any,u", 0x001, 0x7f0005 },
		{ "cycles:u", "any,k", 0x002, 0x7f0003 },
		{ "cycles", "any", 0x000, 0x7f0007 },
		{ "cycles:k", "any", 0x002, 0x7f0003 },
		{ "cycles:u", "any_call", 0x0e5, 0x580005 },
		{ "cycles:u", "any_ret", 0x0dd, 0x600005 },
		{ "cycles:u", "ind_call", 0x1ed, 0x100005 },
		{ "cycles:u", "cond", 0x1f9, 0x010005 },
		{ "cycles:u", "ind_jmp", 0x1bd, 0x040005 },
		{ "cycles:u", "call", 0x1f5, 0x080005 },
	};
	struct p4pmu_plan_options options = { 0 };
	const struct attempt *tried;

	for (size_t i = 0; i < LENGTH(cases); i++) {
		assert_int_equal(
			p4pmu_branch_filter_parse(cases[i].filter, &options.branch_filter, NULL),
			0);
		tried = try_plan(KNL, cases[i].event, options);
		assert_int_equal(written(tried->plan, 0x1c8), cases[i].lbr_select);
		assert_int_equal(written(tried->plan, 0x1d9), 1);
		tried = try_plan(SRF, cases[i].event, options);
		assert_int_equal(written(tried->plan, 0x14ce), cases[i].lbr_ctl);
		assert_int_equal(written(tried->plan, 0x14cf), 32);
	}
	options.branch_filter = P4PMU_BRANCH_CALL_STACK;
	tried = try_plan(GRR, "cycles:u", options);
	assert_int_equal(written(tried->plan, 0x14ce), 0x38000d);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_real_knights_landing_stack_decodes_from_any_top),
		cmocka_unit_test(the_mispredict_bit_is_not_part_of_the_address),
		cmocka_unit_test(real_logged_records_decode_on_any_counters),
		cmocka_unit_test(counts_go_from_counter_order_to_event_order),
		cmocka_unit_test(branch_types_get_perf_s_numbers),
		cmocka_unit_test(cpuid_gives_the_depth_and_the_logging_counters),
		cmocka_unit_test(filters_suppress_on_one_model_and_select_on_the_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
