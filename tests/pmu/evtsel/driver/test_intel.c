/* The driver on Intel's newer models: their addresses, their guests, and what it refuses. */
#include "pmu/evtsel/driver/driver_test.h"

#define TEN_BRANCHES "rc4,rc4,rc4,rc4,rc4,rc4,rc4,rc4,rc4,rc4"
#define SKYMONT_FIXED "TOPDOWN_BAD_SPECULATION.ALL,TOPDOWN_FE_BOUND.ALL,TOPDOWN_RETIRING.ALL"

static void count_on_the_newest_counters(const char *big, const char *small, uint32_t signature,
					 const struct range *hidden)
{
	power_on_model(big, 0);
	rig.machine.signature = signature;
	gate.hidden = hidden;
	begin(TEN_BRANCHES, DEFAULTS(driver));
	happen(0xc4, 7, 10);
	assert_counts(70, 70, 70, 70, 70, 70, 70, 70, 70, 70);
	finish();
	assert_int_equal(gate.faults, 0);

	power_on_model(small, 0);
	rig.machine.signature = signature;
	gate.hidden = hidden;
	begin(SKYMONT_FIXED, DEFAULTS(driver));
	assert_int_equal(peek(FIXED_CTRL), 0x3330000);
	for (uint32_t n = 0; n < 3; n++)
		happen(0x500 + 0x100 * n, 1 + n, 10);
	assert_counts(10, 20, 30);
	assert_ok(p4pmu_driver_stop(rig.driver, &rig.why), rig.why);
	assert_int_equal(peek(FIXED_CTRL), 0);
	assert_ok(p4pmu_port_reset(&rig.machine, &rig.port, &rig.why), rig.why);
	assert_int_equal(gate.faults, 0);
}

/* Linux goes by the version too. */
TEST(the_newest_counters_have_the_addresses_of_the_processor_s_version)
{
	static const struct range older[] = {
		{ 0xc9, 0xca }, { 0x18e, 0x18f }, { 0x30d, 0x30f }, { 0x4c9, 0x4ca }, { 0 }
	};
	static const struct range blocks[] = { { 0x1900, 0x19ff }, { 0 } };

	count_on_the_newest_counters("lnl_lnc", "lnl_skt", 0, older);
	count_on_the_newest_counters("ptl_cgc", "cwf", 0, older);
	count_on_the_newest_counters("arl_lnc", "arl_skt", 0xc0652, blocks);

	power_on_model("lnl_lnc", 0);
	rig.machine.pmu = p4pmu_pmu_find("arl_lnc", NULL);
	rig.machine.signature = 0xc0662;
	gate.hidden = older;
	begin(TEN_BRANCHES, DEFAULTS(driver));
}

TEST(a_select_gets_the_bits_of_transactions_and_of_version_6)
{
	power_on_model("skx", 0);
	begin("cycles:in_tx:in_tx_cp,instructions:in_tx:u", DEFAULTS(driver));
	assert_int_equal(peek(EVTSEL + 2), 0x30043003c);
	assert_int_equal(peek(EVTSEL), 0x1004100c0);

	power_on_model("lnl_lnc", 0);
	begin("cpu/event=0xc0,umask=0x100/,rc4:cmask=2:eq", DEFAULTS(driver));
	assert_int_equal(peek(EVTSEL) ^ peek(EVTSEL + 1), 0x100004300c0 ^ 0x10024300c4);
	happen(0x100c0, 3, 10);
	happen(0xc4, 2, 100);
	happen(0xc4, 3, 1000);
	assert_counts(30, 100);
}

/* KVM offers neither PEBS, extra registers, slots nor a branch stack. */
TEST(a_guest_is_driven_through_the_registers_that_it_has)
{
	static const struct range kvm[] = {
		{ 0xc5, 0xca },	  { 0x18a, 0x1a7 },   { 0x30c, 0x329 },	   { 0x3f1, 0x3f7 },
		{ 0x4c5, 0x4ca }, { 0x1200, 0x1fff }, { 0x1c8, DEBUGCTL }, { 0 },
	};
	static const char *const models[] = { "skx", "spr", "cwf", "intel_arch" };

	for (size_t i = 0; i < LENGTH(models); i++) {
		power_on_model(models[i], 0);
		gate.hidden = kvm;
		rig.machine.flags = P4PMU_MACHINE_NO_PRECISE;
		rig.machine.counters = 0x70000000f;
		assert_int_equal(try_open("rc4,rc4,rc4,rc4,rc4", DEFAULTS(driver)),
				 P4PMU_E_CONFLICT);
		assert_int_equal(sample_once("rc4:period=1500,rc4,rc4,rc4,cycles", 0xc4), 0);
		assert_ok(p4pmu_port_reset(&rig.machine, &rig.port, &rig.why), rig.why);
		assert_int_equal(gate.faults, 0);
	}
}

TEST(a_guest_without_capabilities_or_fixed_counters_still_counts)
{
	static const struct range bare[] = { { 0x309, FIXED_CTRL }, { 0x4c1, 0x4ca }, { 0 } };

	power_on_model("hsw", P4PMU_MACHINE_HT);
	gate.hidden = bare;
	rig.machine.counters = 0xf;
	assert_int_equal(sample_once("instructions:period=1500", 0xc0), 0);
	assert_refused("ref-cycles", "lacks its counter", "general counters");
}

TEST(an_unknown_core_has_the_counters_of_its_machine)
{
	power_on_model("intel_arch", 0);
	rig.machine.counters = 0x7000000ff;
	begin("rc4,rc4,rc4,rc4,rc4,rc4,rc4,rc4,instructions", DEFAULTS(driver));
	happen(0xc4, 1, 5);
	assert_counts(5, 5, 5, 5, 5, 5, 5, 5, 0);
}

TEST(other_users_keep_their_extra_registers)
{
	power_on_model("skx", P4PMU_MACHINE_HT);
	poke(EVTSEL, 0x5301c6);
	poke(0x3f7, 0x11);
	poke(EVTSEL + 3, 0x4301cd);
	poke(0x3f1, ONE(3) | ONE(32)); /* bit 32 is for load latency, not for a fixed counter */
	assert_string_equal(busy_registers().text,
			    "PMC0, PMC3, PEBS_LD_LAT_THRESHOLD, PEBS_FRONTEND");
	assert_int_equal(try_open("FRONTEND_RETIRED.L2_MISS", DEFAULTS(driver)), P4PMU_E_CONFLICT);

	power_on_model("spr", 0);
	poke(0x3f1, FIXED(0));
	poke(FIXED_CTRL, 0xb000);
	assert_string_equal(busy_registers().text, "FIXED_CTR0, FIXED_CTR3");

	power_on_model("nvl_cyc", 0);
	poke(EVTSEL + 4, 0x53012a);
	assert_string_equal(busy_registers().text, "PMC4, OMR_0");
}

TEST(slots_are_counted_and_a_plan_shows_how_to_turn_their_metrics_on)
{
	power_on_model("spr", 0);
	begin("TOPDOWN.SLOTS", DEFAULTS(driver));
	happen(0x400, 6, 1000);
	assert_ok(p4pmu_driver_stop(rig.driver, &rig.why), rig.why);
	happen(0x400, 6, 77);
	assert_ok(p4pmu_driver_start(rig.driver, &rig.why), rig.why);
	assert_counts(6000);

	const struct attempt *tried = try_plan(rig.machine, "r8000:u,r8700:u", DEFAULTS(plan));
	assert_ok(tried->status, tried->why);
	assert_int_equal(written(tried->plan, FIXED_CTRL), 0x2000);
	assert_int_equal(written(tried->plan, GLOBAL_CTRL), FIXED(3) | ONE(48));
}

TEST(what_would_be_miscounted_is_refused)
{
	static const struct {
		const char *model, *list, *cause, *cure;
	} cases[] = {
		{ "spr", "cycles,r8000", "PERF_METRICS", "general counters" },
		{ "spr", "cycles:p", "no precise sampling", "perf" },
		{ "gnr", "branches:log", "only Linux programs the branch stack", "perf" },
		{ "skx", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32", "only while PEBS", ":p" },
		{ "nhm_ep", "MEM_INST_RETIRED.LATENCY_ABOVE_THRESHOLD_32", "only while PEBS",
		  ":p" },
		{ "adl_grt", "MEM_UOPS_RETIRED.LOAD_LATENCY_GT_32", "only while PEBS", ":p" },
		{ "ivb", "MEM_TRANS_RETIRED.PRECISE_STORE", "only while PEBS", ":p" },
		{ "hsw", "MEM_LOAD_UOPS_RETIRED.L1_HIT", "sibling", "turn SMT off" },
		{ "snb", "r81d0", "sibling", "perf" },
		{ "nvl_cyc", "r22a", "off-module", "perf" },
		{ "nvl_cyc", "r2d6", "off-module", "perf" },
		{ "nvl_arw", "r2b7", "off-module", "perf" },
		{ "skx", "cycles:in_tx_cp:period=1000", "abort the transaction", "the period" },
		{ "spr", "r1000000001c4", "bits that the tables", "clear them" },
		{ "spr", "r2000c4", "any-thread", "drop" },
		{ "skx", "r400", "event code 0", "0x300" },
		{ "intel_arch", "cpu/event=0xb7,umask=1,config1=0x10001/", "no extra register",
		  "drop" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		power_on_model(cases[i].model, P4PMU_MACHINE_HT);
		assert_refused(cases[i].list, cases[i].cause, cases[i].cure);
	}
	assert_int_equal(try_open("cycles", DRIVE(0, P4PMU_BRANCH_ANY)), P4PMU_E_UNSUPPORTED);

	power_on_model("hsw", 0);
	begin("MEM_LOAD_UOPS_RETIRED.L1_HIT", DEFAULTS(driver));
	happen(0x01d1, 2, 10);
	assert_counts(20);
}

TEST(arm_is_refused_with_the_reason)
{
	struct p4pmu_registers busy;

	power_on_model("spr", 0);
	rig.machine.pmu = p4pmu_pmu_find("neoverse_n1", NULL);
	assert_refused("cycles", "only Linux programs", "perf backend");
	assert_int_equal(p4pmu_port_survey(&rig.machine, &rig.port, &busy, NULL),
			 P4PMU_E_UNSUPPORTED);
	assert_int_equal(p4pmu_sim_access_count(rig.sim), 0);
}

static int sample_beside_slots(void)
{
	return sample_once(
		"rc4:period=1500,rc5:counter=7,TOPDOWN.SLOTS,OCR.DEMAND_DATA_RD.ANY_RESPONSE",
		0xc4);
}

TEST(whichever_access_fails_nothing_is_miscounted_or_left_behind)
{
	fail_each_access("spr", sample_beside_slots);
	fail_each_access("lnl_lnc", sample_beside_slots);
}

TEST(a_counter_goes_by_each_of_its_addresses)
{
	static const char *const names[][2] = {
		{ "PERFEVTSEL9", "PMC9" }, { "0xca", "PMC9" },	      { "0x1924", "PMC9" },
		{ "0x1901", "PMC0" },	   { "0x30c", "FIXED_CTR3" }, { "0x198c", "FIXED_CTR3" },
	};
	const struct p4pmu_pmu *pmu = p4pmu_pmu_find("lnl_lnc", NULL);

	for (size_t i = 0; i < LENGTH(names); i++) {
		struct p4pmu_registers set = { 0 };
		char found[64];

		assert_int_equal(p4pmu_registers_add(pmu, &set, names[i][0], NULL), 0);
		assert_int_equal(p4pmu_registers_add(pmu, &set, "0x319", NULL), P4PMU_E_NAME);
		assert_int_equal(p4pmu_registers_add(p4pmu_srf(), &set, "0x1900", NULL),
				 P4PMU_E_NAME);
		p4pmu_registers_format(pmu, &set, found, sizeof found);
		assert_string_equal(found, names[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_newest_counters_have_the_addresses_of_the_processor_s_version),
		cmocka_unit_test(a_select_gets_the_bits_of_transactions_and_of_version_6),
		cmocka_unit_test(a_guest_is_driven_through_the_registers_that_it_has),
		cmocka_unit_test(a_guest_without_capabilities_or_fixed_counters_still_counts),
		cmocka_unit_test(an_unknown_core_has_the_counters_of_its_machine),
		cmocka_unit_test(other_users_keep_their_extra_registers),
		cmocka_unit_test(slots_are_counted_and_a_plan_shows_how_to_turn_their_metrics_on),
		cmocka_unit_test(what_would_be_miscounted_is_refused),
		cmocka_unit_test(arm_is_refused_with_the_reason),
		cmocka_unit_test(whichever_access_fails_nothing_is_miscounted_or_left_behind),
		cmocka_unit_test(a_counter_goes_by_each_of_its_addresses),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
