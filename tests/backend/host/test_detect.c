/* Host detection, on scripted hosts. The CPUID leaves are those of real machines, from InstLatx64.
 */
#include "support/handles.h"

#include <p4pmu/netburst.h>

#define FIXED(mask) ((uint64_t)(mask) << 32)
#define METRICS(mask) ((uint64_t)(mask) << 48)

enum { EAX, EBX, ECX, EDX };

static struct p4pmu_machine detect(const struct fake *fake)
{
	struct p4pmu_machine machine;

	p4pmu_host_detect(&fake->os, &machine);
	return machine;
}

TEST(a_signature_names_its_pmu)
{
	static const struct {
		uint32_t signature;
		const char *pmu;
	} hosts[] = { { 0xf29, "netburst" },  { 0xf41, "netburst_p" }, { 0x50671, "knl" },
		      { 0x80650, "knl" },     { 0xa06f3, "srf" },      { 0xb0664, "grr" },
		      { 0x686, "generic" },   { 0x543, "generic" },    { 0x300f21, "intel_arch" },
		      { 0x10f21, "generic" }, { 0x106a4, "nhm_ep" },   { 0x306c3, "hsw" },
		      { 0x506e3, "skl" },     { 0x50654, "skx" },      { 0x50657, "clx" },
		      { 0x806f8, "spr" },     { 0xc06f2, "emr" },      { 0x90672, "adl_glc" },
		      { 0xb06e0, "adln" },    { 0x6fb, "intel_arch" }, { 0xf06f0, "intel_arch" } };

	for (size_t i = 0; i < LENGTH(hosts); i++) {
		struct p4pmu_machine machine = detect(fake_new(hosts[i].signature));

		assert_string_equal(p4pmu_pmu_name(machine.pmu), hosts[i].pmu);
		assert_int_equal(machine.signature, hosts[i].signature);
		assert_int_equal(machine.flags, 0);
	}
	assert_ptr_equal(detect(fake_new(0xf65)).pmu, p4pmu_netburst(6));

	/* AMD's K8 is family 15 too. */
	struct fake *fake = fake_new(0xf48);
	fake->intel = false;
	assert_ptr_equal(detect(fake).pmu, p4pmu_generic());
	fake->platform = "power8";
	assert_string_equal(p4pmu_pmu_name(detect(fake).pmu), "power8");
}

TEST(threads_and_the_branch_stack_are_found)
{
	struct fake *fake = fake_new(0xa06f3);

	fake_file(fake, "/sys/devices/system/cpu/smt/active", "0\n");
	assert_false(detect(fake).flags & P4PMU_MACHINE_HT);
	fake_file(fake, "/sys/devices/system/cpu/smt/active", "1\n");
	assert_true(detect(fake).flags & P4PMU_MACHINE_HT);
	fake_file(fake, "/sys/devices/system/cpu/smt/active", NULL);
	fake_file(fake, "/sys/devices/system/cpu/cpu0/topology/thread_siblings_list", "0,2\n");
	fake->leaves[0x1c][0] = 0xb;
	fake->leaves[0x1c][2] = 0x30007;
	assert_int_equal(detect(fake).flags, P4PMU_MACHINE_HT | P4PMU_MACHINE_LBR_KNOWN);
	assert_int_equal(detect(fake).lbr_depth, 32);
	assert_int_equal(detect(fake).lbr_log_counters, 3);
	fake_file(fake, SYSFS_PMUS "/cpu/caps/branches", "16\n");
	assert_int_equal(detect(fake).lbr_depth, 16);
	assert_int_equal(detect(fake).lbr_log_counters, 0);
	fake_file(fake, SYSFS_PMUS "/cpu/caps/branch_counter_nr", "4\n");
	assert_int_equal(detect(fake).lbr_log_counters, 0xf);
}

TEST(only_capabilities_over_the_whole_machine_count)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_unprivileged(fake, "-1\n");
	assert_int_equal(detect(fake).flags, P4PMU_MACHINE_UNPRIVILEGED);
	assert_int_equal(detect(fake).paranoid, -1);
	fake->capabilities = ONLY_PERFMON;
	fake_file(fake, "/proc/self/uid_map", "         0          0 4294967295\n");
	assert_int_equal(detect(fake).flags, 0);
	fake_file(fake, "/proc/self/uid_map", "         0       1000          1\n");
	assert_int_equal(detect(fake).flags, P4PMU_MACHINE_UNPRIVILEGED);
}

static struct fake *amd_host(uint32_t signature)
{
	struct fake *fake = fake_new(signature);

	fake->amd = true;
	return fake;
}

TEST(zen_is_told_by_family_and_model)
{
	static const struct {
		uint32_t signature;
		const char *pmu;
	} hosts[] = { { 0x800f11, "zen1" },   { 0x830f10, "zen2" },    { 0xa00f11, "zen3" },
		      { 0xa10f11, "zen4" },   { 0xb00f21, "zen5" },    { 0x600f20, "generic" },
		      { 0xf48, "generic" },   { 0xc00f00, "generic" }, { 0x890f10, "zen2" },
		      { 0x890f20, "generic" } };

	for (size_t i = 0; i < LENGTH(hosts); i++)
		assert_string_equal(p4pmu_pmu_name(detect(amd_host(hosts[i].signature)).pmu),
				    hosts[i].pmu);
}

static struct fake *intel_host(uint32_t signature, bool metrics, uint32_t eax, uint32_t ecx,
			       uint32_t edx)
{
	struct fake *fake = fake_new(signature);

	fake_x86_pmu(fake, "cpu", metrics);
	fake->leaves[0xa][EAX] = eax;
	fake->leaves[0xa][ECX] = ecx;
	fake->leaves[0xa][EDX] = edx;
	return fake;
}

TEST(an_intel_host_has_the_counters_that_it_reports)
{
	struct fake *fake = intel_host(SAPPHIRE_RAPIDS, true, 0x8300805, 0xf, 0x8604);

	assert_int_equal(detect(fake).counters, 0);
	fake_pmu_file(fake, "cpu", "events/topdown-heavy-ops", NULL);
	assert_int_equal(detect(fake).counters, 0xff | FIXED(0xf) | METRICS(0xf));
	fake_pmu_file(fake, "cpu", "events/topdown-retiring", NULL);
	assert_int_equal(detect(fake).counters, 0xff | FIXED(0xf));

	/* KVM, under a kernel that lists the top-down events all the same. */
	fake = intel_host(SAPPHIRE_RAPIDS, true, 0x8300602, 0, 0x8603);
	fake->leaves[1][ECX] = 1U << 31;
	fake_pmu_file(fake, "cpu", "caps/max_precise", "0\n");
	assert_int_equal(detect(fake).counters, 0x3f | FIXED(7));
	assert_int_equal(detect(fake).flags, P4PMU_MACHINE_NO_PRECISE);

	/* The firmware has threads on, but Linux uses one. */
	fake = intel_host(SKYLAKE, false, 0x7300404, 0, 0x603);
	assert_int_equal(detect(fake).counters, 0xf | FIXED(7));
	fake_pmu_file(fake, "cpu", "allow_tsx_force_abort", "0\n");
	assert_int_equal(detect(fake).counters, 0x7 | FIXED(7));

	/* Without a PMU, the model stands. */
	fake_pmu_file(fake, "cpu", "type", NULL);
	assert_int_equal(detect(fake).counters, 0);
}

TEST(an_amd_guest_can_have_four_counters)
{
	struct fake *fake = amd_host(ZEN_4);

	fake_x86_pmu(fake, "cpu", false);
	assert_int_equal(detect(fake).counters, 0xf);
	assert_int_equal(detect(fake).flags, P4PMU_MACHINE_NO_PRECISE);
	fake_file(fake, "/sys/devices/system/cpu/modalias",
		  "cpu:type:x86:feature:,0000,00D7,00D8\n");
	assert_int_equal(detect(fake).counters, 0);
	fake_file(fake, "/sys/devices/system/cpu/modalias", NULL);
	fake->extended_leaves[1][ECX] = 1 << 23;
	fake_pmu_file(fake, "ibs_op", "type", "9\n");
	assert_int_equal(detect(fake).counters, 0);
	assert_int_equal(detect(fake).flags, 0);
	fake->extended_leaves[0x22][EAX] = 1;
	fake->extended_leaves[0x22][EBX] = 0x4105;
	assert_int_equal(detect(fake).counters, 0x1f);
}

static const char *kinds_of(const struct fake *fake)
{
	static char names[128];
	struct text text = p4pmu_text(names, sizeof names);
	struct p4pmu_machine machine;

	for (size_t i = 0; p4pmu_host_kind_on(&fake->os, i, &machine); i++)
		p4pmu_print(&text, "%s%s%s", i ? " " : "", p4pmu_pmu_name(machine.pmu),
			    machine.flags & P4PMU_MACHINE_HT ? "+ht" : "");
	return names;
}

TEST(a_hybrid_is_a_machine_for_each_kind_of_core)
{
	struct fake *fake = fake_new(ALDER_LAKE);

	fake_hybrid(fake);
	fake_file(fake, "/sys/devices/system/cpu/smt/active", "1\n");
	fake_file(fake, "/sys/devices/system/cpu/cpu0/topology/thread_siblings_list", "0,2\n");
	assert_string_equal(kinds_of(fake), "adl_glc+ht adl_grt");
	fake_pmu_file(fake, "cpu_atom", "cpus", "\n");
	assert_string_equal(kinds_of(fake), "adl_glc+ht");

	fake = fake_new(0xc0652);
	fake_hybrid(fake);
	fake_pmu_file(fake, "cpu_lowpower", "type", "11\n");
	fake_pmu_file(fake, "cpu_lowpower", "cpus", "2\n");
	assert_string_equal(kinds_of(fake), "arl_lnc arl_skt arl_cmt");
}

TEST(one_pmu_for_unlike_cores_has_only_their_common_events)
{
	struct fake *fake = fake_new(ALDER_LAKE);

	fake_x86_pmu(fake, "cpu", false);
	assert_string_equal(kinds_of(fake), "adl_glc");
	fake->leaves[7][EDX] = 1 << 15;
	assert_string_equal(kinds_of(fake), "intel_arch");

	fake = fake_arm("0x00000000414fd0b1\n", "0x00000000414fd0b1\n");
	assert_string_equal(kinds_of(fake), "cortex_a76");
	fake_file(fake, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1",
		  "0x412fd050\n");
	assert_string_equal(kinds_of(fake), "arm_common");
}

TEST(arm_is_told_by_its_midr)
{
	static const char *const hosts[][2] = {
		{ "0x414fd0c1", "neoverse_n1" },      { "0x410fd492", "neoverse_n2" },
		{ "0x410fd493", "neoverse_n2_r0p3" }, { "0x411fd490", "neoverse_n2_r0p3" },
		{ "0x410fd034", "cortex_a53" },	      { "0x461f0010", "arm_common" },
		{ "0x410ffff0", "arm_common" }
	};

	for (size_t i = 0; i < LENGTH(hosts); i++)
		assert_string_equal(kinds_of(fake_arm(hosts[i][0], hosts[i][0])), hosts[i][1]);
	assert_string_equal(kinds_of(fake_arm("0x412fd050", "0x414fd0b1")),
			    "cortex_a76 cortex_a55");

	struct fake *apple = fake_arm("0x611f0221", "0x611f0221");

	fake_pmu_file(apple, "armv8_pmuv3_0", "events/cpu_cycles", NULL);
	assert_string_equal(kinds_of(apple), "generic");
}

TEST(more_kinds_of_core_than_fit_are_refused)
{
	struct fake *fake = fake_new(PENTIUM_III);

	for (char name[] = "core_a"; name[5] <= 'a' + MAX_KINDS; name[5]++)
		fake_pmu_file(fake, name, "cpus", "0\n");
	fake_refuses(fake, "cycles", DEFAULTS(counters), P4PMU_E_LIMIT, "kinds of core");
}

TEST(the_real_host_has_a_first_kind_and_a_last)
{
	struct p4pmu_machine host = { .size = sizeof host }, kind = host;

	assert_int_equal(p4pmu_host_machine(&host, NULL), 0);
	assert_int_equal(p4pmu_host_kind(0, &kind, NULL), 1);
	assert_ptr_equal(kind.pmu, host.pmu);
	assert_int_equal(p4pmu_host_kind(MAX_KINDS, &kind, NULL), 0);
	assert_int_equal(p4pmu_host_kind(0, NULL, NULL), P4PMU_E_ARGUMENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_signature_names_its_pmu),
		cmocka_unit_test(threads_and_the_branch_stack_are_found),
		cmocka_unit_test(only_capabilities_over_the_whole_machine_count),
		cmocka_unit_test(zen_is_told_by_family_and_model),
		cmocka_unit_test(an_intel_host_has_the_counters_that_it_reports),
		cmocka_unit_test(an_amd_guest_can_have_four_counters),
		cmocka_unit_test(a_hybrid_is_a_machine_for_each_kind_of_core),
		cmocka_unit_test(one_pmu_for_unlike_cores_has_only_their_common_events),
		cmocka_unit_test(arm_is_told_by_its_midr),
		cmocka_unit_test(more_kinds_of_core_than_fit_are_refused),
		cmocka_unit_test(the_real_host_has_a_first_kind_and_a_last),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
