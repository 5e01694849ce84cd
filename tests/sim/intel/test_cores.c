/* What sets the simulated cores apart: their counters, bits and extra registers. */
#include "sim/intel/intel.h"

enum { METRICS = 0x329, CAPABILITIES = 0x345, FRONT_END = 0x3f7, SMT = P4PMU_INTEL_SIM_SMT };

#define FLAG(n) (UINT64_C(1) << (n))

TEST(cpuid_numbers_choose_the_counters)
{
	static const struct {
		uint32_t family, model, core_type, flags, general, fixed, width;
	} cores[] = {
		{ 0, 0x1a, 0, SMT, 4, 0x07, 48 },
		{ 0, 0x1c, 0, 0, 2, 0x07, 40 },
		{ 6, SKX, 0, 0, 8, 0x07, 48 },
		{ 0, SKX, 0, SMT, 4, 0x07, 48 },
		{ 0, ICX, 0, SMT, 8, 0x0f, 48 },
		{ 0, 0xad, 0x40000002, 0, 8, 0x0f, 48 },
		{ 0, ADL, 0, 0, 8, 0x0f, 48 },
		{ 0, ADL, 0x20000001, 0, 6, 0x07, 48 },
		{ 0, 0xc5, 0x40000003, 0, 10, 0x0f, 48 },
		{ 0, 0xc5, 0x20000003, 0, 8, 0x77, 48 },
		{ 0, 0xc5, 0x20000002, 0, 8, 0x07, 48 },
		{ 0x12, 0x01, 0x20000005, 0, 8, 0x77, 48 },
	};

	for (size_t i = 0; i < LENGTH(cores); i++) {
		power_on_core(cores[i].family, cores[i].model, cores[i].core_type, cores[i].flags);
		for (unsigned n = 0; n < 12; n++) {
			assert_int_equal(exists(EVTSEL + n), n < cores[i].general);
			assert_int_equal(exists(FIXED + n), cores[i].fixed >> n & 1);
		}
		assert_true(takes(FIXED, FLAG(cores[i].width) - 1));
		assert_false(takes(FIXED, FLAG(cores[i].width)));
	}
}

TEST(an_unknown_core_is_refused_by_its_numbers)
{
	static const uint32_t cores[][3] = {
		{ 0, 0x0f, 0 },		{ 0x12, SPR, 0 },   { 0x15, 1, 0 },
		{ 0, ADL, 0x30000001 }, { 0x17, 0x100, 0 },
	};
	struct p4pmu_error why = NEW_ERROR;

	for (size_t i = 0; i < LENGTH(cores); i++)
		assert_int_equal(p4pmu_intel_sim_init(
					 &rig.sim, rig.sim_memory, sizeof rig.sim_memory,
					 &OPTIONS(intel_sim, .family = cores[i][0],
						  .model = cores[i][1], .core_type = cores[i][2]),
					 &why),
				 P4PMU_E_ARGUMENT);
	assert_contains(why.message, "family 0x17, model 0x100");
}

TEST(a_select_takes_the_bits_of_its_version)
{
	static const uint8_t bits[] = { 21, 32, 36, 47 }; /* any, in_tx, eq and umask2 */
	static const struct {
		uint32_t model;
		bool has[LENGTH(bits)];
	} cores[] = { { 0x2a, { 1, 0, 0, 0 } },
		      { SKX, { 1, 1, 0, 0 } },
		      { SPR, { 0, 1, 0, 0 } },
		      { LNL, { 0, 0, 1, 1 } } };

	for (size_t i = 0; i < LENGTH(cores); i++) {
		power_on_core(0, cores[i].model, 0, 0);
		for (size_t n = 0; n < LENGTH(bits); n++)
			assert_int_equal(takes(EVTSEL, FLAG(bits[n])), cores[i].has[n]);
		assert_int_equal(takes(EVTSEL + 2, FLAG(33)), cores[i].has[1]);
		assert_false(takes(EVTSEL, FLAG(33)));
		assert_int_equal(exists(0x1901), cores[i].has[2]);
	}
}

TEST(version_6_has_eq_a_second_umask_and_second_addresses)
{
	power_on_core(0, LNL, 0, 0);
	poke(GLOBAL_CTRL, 0x201);
	poke(0x1901 + 4 * 9, USR | FLAG(40) | 0x24);
	poke(EVTSEL, USR | FLAG(36) | CMASK(2) | 0x24);
	run(5, 0x10024, 1);
	run(7, 0x24, 2);
	run(9, 0x24, 3);
	assert_int_equal(peek(0x1900 + 4 * 9), 5);
	assert_int_equal(peek(PMC), 7);
	poke(0x1980 + 4 * 3, 11);
	assert_int_equal(peek(FIXED + 3), 11);
}

TEST(extra_registers_have_each_core_s_events_and_bits)
{
	power_on_core(0, SKX, 0, 0);
	assert_false(takes(OFFCORE, 0x1000));
	assert_false(takes(FRONT_END, 8));
	assert_false(exists(0x1328));

	power_on_core(0, SPR, 0, 0);
	poke(GLOBAL_CTRL, 0xf);
	poke(OFFCORE, 0x10001);
	poke(OFFCORE + 1, 0x10002);
	poke(0x3f6, 32);
	poke(FRONT_END, 8);
	poke(EVTSEL, USR | 0x12a);
	poke(EVTSEL + 1, USR | 0x12b);
	poke(EVTSEL + 2, USR | 0x1cd);
	poke(EVTSEL + 3, USR | 0x4c2);
	run_with(3, 0x12a, 1, 2, 0);
	run_with(5, 0x1cd, 1, 33, 0);
	run_with(7, 0x1cd, 1, 32, 0);
	run_with(11, 0x4c2, 1, 8, 0);
	run_with(13, 0x4c2, 1, 1, 0);
	assert_int_equal(peek(PMC), 0);
	assert_int_equal(peek(PMC + 1), 3);
	assert_int_equal(peek(PMC + 2), 5);
	assert_int_equal(peek(PMC + 3), 11);
}

TEST(golden_cove_s_high_counters_miss_the_stalls_on_cache_misses)
{
	power_on_core(0, SPR, 0, 0);
	poke(GLOBAL_CTRL, 0x18);
	poke(EVTSEL + 3, USR | CMASK(6) | 0x6a3);
	poke(EVTSEL + 4, USR | CMASK(6) | 0x6a3);
	run(10, 0x6a3, 6);
	assert_int_equal(peek(PMC + 3), 10);
	assert_int_equal(peek(PMC + 4), 0);
}

TEST(perf_metrics_holds_shares_of_the_slots_and_can_be_restored)
{
	power_on_core(0, SKX, 0, 0);
	assert_false(exists(METRICS) || peek(CAPABILITIES) & FLAG(15) ||
		     takes(GLOBAL_CTRL, FLAG(48)));
	power_on_core(0, ICX, 0, 0);
	assert_false(takes(METRICS, FLAG(32)));

	power_on_core(0, SPR, 0, 0);
	assert_true(peek(CAPABILITIES) & FLAG(15));
	poke(FIXED + 3, 2550);
	poke(METRICS, 0xff00);
	poke(FIXED_CTRL, 0x2000);
	poke(GLOBAL_CTRL, FLAG(48) | FLAG(35));
	run(1700, 0x400, 6);
	run(1700, 0x8000, 6);
	run_with(1700, 0x8200, 6, 0, KERNEL);
	assert_int_equal(peek(FIXED + 3), 12750);
	assert_int_equal(peek(METRICS), 51 << 8 | 204);
}

TEST(amd_has_long_codes_and_a_host_and_guest_filter)
{
	power_on_core(0x17, 0x31, 0, 0);
	assert_false(exists(EVTSEL) || exists(AMD_SELECT + 12) || takes(AMD_SELECT, FLAG(21)));
	poke(0xc0010000, USR | FLAG(32) | 0x1a0);
	poke(AMD_SELECT + 2, USR | FLAG(40) | 0x1a0);
	poke(AMD_SELECT + 10, USR | FLAG(41) | 0x1a0);
	run(3, 0x101a0, 1);
	run(5, 0x1a0, 1);
	assert_int_equal(peek(AMD_COUNTER), 3);
	assert_int_equal(peek(AMD_COUNTER + 2), 0);
	assert_int_equal(peek(AMD_COUNTER + 10), 5);
}

TEST(amd_needs_the_merge_event_for_more_than_15_a_cycle)
{
	power_on_core(0x19, 0x01, 0, 0);
	poke(AMD_SELECT, USR | 0xff03);
	poke(AMD_SELECT + 2, 0xf004000ff);
	poke(AMD_SELECT + 4, USR | 0xff03);
	run(1, 0xff03, 64);
	assert_int_equal(peek(AMD_COUNTER), 64);
	assert_int_equal(peek(AMD_COUNTER + 2), 0);
	assert_int_equal(peek(AMD_COUNTER + 4), 15);
}

TEST(a_merged_pair_counts_in_64_bits)
{
	power_on_core(0x19, 0x01, 0, 0);
	poke(AMD_SELECT, USR | INT | 0xff03);
	poke(AMD_SELECT + 2, 0xf004000ff);
	poke(AMD_COUNTER, FLAG(48) - 1);
	run(1, 0xff03, 3);
	assert_int_equal(peek(AMD_COUNTER), FLAG(48) + 2);
	assert_false(interrupted(0));
	poke(AMD_COUNTER, FLAG(48) - 1);
	poke(AMD_COUNTER + 2, 0xffff);
	run(1, 0xff03, 3);
	assert_int_equal(peek(AMD_COUNTER), 2);
	assert_true(interrupted(0));
}

TEST(arrow_lake_h_lacks_the_addresses_of_version_6)
{
	power_on_core(6, 0xc6, 0, 0);
	assert_true(exists(0x1924) && exists(PMC + 9));
	power_on_core(6, 0xc5, 0, 0);
	assert_true(!exists(0x1924) && exists(PMC + 9));
}

TEST(amd_has_a_global_control_and_status_from_zen_4_on)
{
	power_on_core(0x19, 0x21, 0, 0);
	assert_false(exists(AMD_GLOBAL_CTRL) || exists(AMD_STATUS));

	power_on_core(0x19, 0x11, 0, 0);
	poke(AMD_SELECT + 2, USR | INT | 0xc0);
	poke(AMD_COUNTER + 2, FLAG(48) - 1);
	run(9, 0xc0, 1);
	assert_false(interrupted(0) || takes(AMD_GLOBAL_CTRL, 0x40));
	poke(AMD_GLOBAL_CTRL, 2);
	run(3, 0xc0, 1);
	assert_int_equal(peek(AMD_COUNTER + 2), 2);
	assert_true(interrupted(0));
	assert_false(takes(AMD_STATUS, 0));
	assert_int_equal(peek(AMD_STATUS), 2);
	poke(AMD_STATUS + 2, 2);
	assert_int_equal(peek(AMD_STATUS), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpuid_numbers_choose_the_counters),
		cmocka_unit_test(an_unknown_core_is_refused_by_its_numbers),
		cmocka_unit_test(a_select_takes_the_bits_of_its_version),
		cmocka_unit_test(version_6_has_eq_a_second_umask_and_second_addresses),
		cmocka_unit_test(extra_registers_have_each_core_s_events_and_bits),
		cmocka_unit_test(golden_cove_s_high_counters_miss_the_stalls_on_cache_misses),
		cmocka_unit_test(perf_metrics_holds_shares_of_the_slots_and_can_be_restored),
		cmocka_unit_test(amd_has_long_codes_and_a_host_and_guest_filter),
		cmocka_unit_test(amd_needs_the_merge_event_for_more_than_15_a_cycle),
		cmocka_unit_test(a_merged_pair_counts_in_64_bits),
		cmocka_unit_test(arrow_lake_h_lacks_the_addresses_of_version_6),
		cmocka_unit_test(amd_has_a_global_control_and_status_from_zen_4_on),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
