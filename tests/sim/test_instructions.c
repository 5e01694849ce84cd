/* What an emulator asks on CPUID, RDPMC, RDMSR and WRMSR. */
#include "sim/chips.h"

enum { EAX, EBX, ECX, EDX, SMT = P4PMU_INTEL_SIM_SMT };

#define FAULT UINT64_MAX

/* `native` is the emulator's own answer in every register. */
static uint32_t cpuid(uint32_t leaf, uint32_t subleaf, unsigned which, uint32_t native)
{
	uint32_t registers[4] = { native, native, native, native };

	assert_int_equal(p4pmu_sim_cpuid(rig.sim, leaf, subleaf, registers), 0);
	return registers[which];
}

static void assert_vendor(const char *name)
{
	static const uint8_t order[] = { EBX, EDX, ECX };

	for (unsigned i = 0; i < 12; i++)
		assert_int_equal(cpuid(0, 0, order[i / 4], 0) >> 8 * (i % 4) & 0xff, name[i]);
}

/* From InstLatx64's dumps of real processors. */
TEST(intel_s_leaves_are_those_of_real_processors)
{
	static const struct {
		uint32_t model, flags, signature, leaf[4];
	} cores[] = {
		{ 0x1a, SMT, 0x106a2, { 0x7300403, 0, 0, 0x603 } },
		{ 0x2a, 0, 0x206a7, { 0x7300803, 0, 0, 0x603 } },
		{ 0x3c, SMT, 0x306c3, { 0x7300403, 0, 0, 0x603 } },
		{ 0x55, SMT, 0x50654, { 0x7300404, 0, 0, 0x603 } },
		{ 0x6a, SMT, 0x606a6, { 0x8300805, 0, 0xf, 0x8604 } },
		{ 0x8f, SMT, 0x806f8, { 0x8300805, 0, 0xf, 0x8604 } },
		{ 0x1c, 0, 0x106ca, { 0x7280203, 0, 0, 0x503 } },
		{ 0x57, 0, 0x50670, { 0x7280203, 0, 0, 0x503 } },
		{ 0x5c, 0, 0x506c9, { 0x7300404, 0, 0, 0x603 } },
		{ 0x7a, 0, 0x706a1, { 0x7300404, 0, 0, 0x8603 } },
		{ 0x96, 0, 0x90661, { 0x7300405, 0, 7, 0x8603 } },
		{ 0xbe, 0, 0xb06e0, { 0x7300605, 0, 7, 0x8603 } },
	};

	for (size_t i = 0; i < LENGTH(cores); i++) {
		power_on_core(0, cores[i].model, 0, cores[i].flags);
		assert_vendor("GenuineIntel");
		assert_int_equal(cpuid(0, 0, EAX, 2), 0xa);
		assert_int_equal(cpuid(0, 0, EAX, 0x20), 0x20);
		assert_int_equal(cpuid(1, 0, EAX, 0xf00 | (cores[i].signature & 15)),
				 cores[i].signature);
		for (unsigned n = 0; n < 4; n++) {
			assert_int_equal(cpuid(0xa, 0, n, UINT32_MAX), cores[i].leaf[n]);
			assert_int_equal(cpuid(0x1c, 0, n, 5) | cpuid(0x23, 0, n, 5), 0);
			assert_int_equal(cpuid(4, 0, n, 0x1234), 0x1234);
		}
		assert_int_equal(cpuid(1, 0, ECX, 5), 0x8001);
		assert_int_equal(cpuid(1, 0, EDX, UINT32_MAX), 0xffdfffff);
		assert_int_equal(cpuid(7, 0, EDX, UINT32_MAX), 0xfff7ffff);
	}
}

TEST(newer_cores_have_more_leaves)
{
	power_on_core(0, 0xbd, 0x20000003, 0);
	assert_int_equal(cpuid(0, 0, EAX, 0), 0x23);
	assert_int_equal(cpuid(7, 0, EAX, 0), 1);
	assert_int_equal(cpuid(7, 1, EAX, 0), 0x100);
	assert_int_equal(cpuid(0xa, 0, EAX, 0) & 0xffffff, 0x300806);
	assert_int_equal(cpuid(0xa, 0, EDX, 0), 0x8603);
	assert_int_equal(cpuid(0x1a, 0, EAX, 0), 0x20000003);
	assert_int_equal(cpuid(0x23, 0, EBX, 0), 3);
	assert_int_equal(cpuid(0x23, 1, EBX, 0), 0x77);
	power_on_chip(LION_COVE);
	assert_int_equal(cpuid(0x23, 1, EAX, 0), 0x3ff);
	power_on_chip(CRESTMONT);
	assert_int_equal(cpuid(0, 0, EAX, 0), 0x1c);
	assert_int_equal(cpuid(7, 0, EDX, 0), 0x80000);
	assert_int_equal(cpuid(0x1c, 0, ECX, 0), 0xf0007);
	power_on_core(0, 0xaf, 0, P4PMU_INTEL_SIM_NO_LOGGING);
	assert_int_equal(cpuid(0x1c, 0, ECX, 0), 7);
}

TEST(amd_s_leaves)
{
	power_on_chip(ZEN2);
	assert_vendor("AuthenticAMD");
	assert_int_equal(cpuid(1, 0, EAX, 0), 0x830f10);
	assert_int_equal(cpuid(0x80000000, 0, EAX, 0), 0x80000001);
	assert_int_equal(cpuid(0x80000001, 0, ECX, 0x401), 0x800001);
	assert_int_equal(cpuid(0x80000022, 0, EAX, 7) | cpuid(0xa, 0, EAX, 7), 0);
	power_on_chip(ZEN4);
	assert_int_equal(cpuid(1, 0, EAX, 1), 0xa10f11);
	assert_int_equal(cpuid(0x80000000, 0, EAX, 0x80000008), 0x80000022);
	assert_int_equal(cpuid(0x80000022, 0, EAX, 0), 1);
	assert_int_equal(cpuid(0x80000022, 0, EBX, 0), 6);
}

static int no_memory(void *context, uint64_t address, void *bytes, size_t size, int write)
{
	(void)context, (void)address, (void)bytes, (void)size, (void)write;
	return 1;
}

TEST(a_pentium_4_has_a_debug_store_only_if_it_can_reach_memory)
{
	power_on_pentium4(.model = 2);
	assert_vendor("GenuineIntel");
	assert_int_equal(cpuid(1, 0, EAX, 0x663), 0xf29);
	assert_int_equal(cpuid(1, 0, EDX, UINT32_MAX), 0xffdfffff);
	assert_int_equal(cpuid(0xa, 0, EAX, 7), 0);
	power_on_pentium4(.model = 4, .stepping = 1, .memory = no_memory,
			  .flags = P4PMU_NETBURST_SIM_DS64);
	assert_int_equal(cpuid(1, 0, EAX, 0), 0xf41);
	assert_int_equal(cpuid(1, 0, ECX, 0x8000), 4);
	assert_int_equal(cpuid(1, 0, EDX, 0), 0x200000);
}

static uint64_t rdpmc(uint32_t ecx)
{
	uint64_t value = FAULT;
	int status = p4pmu_sim_rdpmc(rig.sim, ecx, &value);

	assert_int_equal(status, value == FAULT ? P4PMU_E_REGISTER : 0);
	return value;
}

TEST(rdpmc_numbers_the_counters_as_each_vendor_does)
{
	power_on_chip(PRESCOTT_HT);
	poke(0x311, 0x1234567890);
	assert_int_equal(rdpmc(17), 0x1234567890);
	assert_int_equal(rdpmc(0x80000011), 0x34567890);
	assert_int_equal(rdpmc(18), FAULT);
	assert_int_equal(rdpmc(0x40000000), FAULT);

	power_on_chip(SAPPHIRE_RAPIDS);
	poke(0x4c8, 0x123456789abc);
	poke(0x30c, 255);
	poke(0x329, 0x11223344);
	assert_int_equal(rdpmc(7), 0x123456789abc);
	assert_int_equal(rdpmc(0x40000003), 255);
	assert_int_equal(rdpmc(0x20000000), 0x11223344);
	assert_int_equal(rdpmc(8) & rdpmc(0x40000004) & rdpmc(0x20000001) & rdpmc(0x80000000),
			 FAULT);
	power_on_chip(CRESTMONT);
	assert_int_equal(rdpmc(0x20000000), FAULT);

	power_on_chip(ZEN2);
	poke(0xc001020b, 77);
	assert_int_equal(rdpmc(5), 77);
	assert_int_equal(rdpmc(6) & rdpmc(0x80000000), FAULT);
}

TEST(only_an_x86_has_those_instructions)
{
	uint32_t registers[4] = { 0 };
	uint64_t value;

	power_on_chip(POWER8);
	assert_int_equal(p4pmu_sim_cpuid(rig.sim, 0, 0, registers), P4PMU_E_UNSUPPORTED);
	assert_int_equal(p4pmu_sim_rdpmc(rig.sim, 0, &value), P4PMU_E_UNSUPPORTED);
	assert_int_equal(p4pmu_sim_cpuid(NULL, 0, 0, registers), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_sim_rdpmc(rig.sim, 0, NULL), P4PMU_E_ARGUMENT);
	assert_false(p4pmu_sim_owns(NULL, 795));
}

TEST(a_simulator_owns_what_it_can_read_or_write)
{
	for (enum chip chip = 0; chip < CHIPS; chip++) {
		power_on_chip(chip);
		FOR_EACH_ADDRESS(address) {
			int owned = p4pmu_sim_owns(rig.sim, address);

			assert_int_equal(owned, exists(address) || takes(address, 0));
		}
	}
}

TEST(a_register_that_faults_is_still_owned)
{
	power_on_chip(CRESTMONT);
	poke(0x14cf, 8);
	assert_false(exists(0x1508));
	assert_false(takes(0x38e, 0));
	p4pmu_sim_log(rig.sim, NULL, 0);
	assert_true(p4pmu_sim_owns(rig.sim, 0x1508) && p4pmu_sim_owns(rig.sim, 0x38e));
	assert_false(p4pmu_sim_owns(rig.sim, 0x10)); /* the time stamp counter */
	assert_int_equal(p4pmu_sim_access_count(rig.sim), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(intel_s_leaves_are_those_of_real_processors),
		cmocka_unit_test(newer_cores_have_more_leaves),
		cmocka_unit_test(amd_s_leaves),
		cmocka_unit_test(a_pentium_4_has_a_debug_store_only_if_it_can_reach_memory),
		cmocka_unit_test(rdpmc_numbers_the_counters_as_each_vendor_does),
		cmocka_unit_test(only_an_x86_has_those_instructions),
		cmocka_unit_test(a_simulator_owns_what_it_can_read_or_write),
		cmocka_unit_test(a_register_that_faults_is_still_owned),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
