/* The mock and msr backends on current x86 processors. The scripted Linux has two simulated CPUs.
 */
#include "pmu/evtsel/driver/driver_test.h"
#include "support/handles.h"

#include "backend/msr/msr.h"

enum { EAX, EBX, ECX, EDX };
enum { SPR = 0x806f8, SKX = 0x50654, ZEN2 = 0x830f10, ZEN4 = 0xa10f11, LNL = 0xb06d1 };

static struct fake *fake;
static struct p4pmu_sim *sims[2];

/* CPU 0 is the rig's. Two models make a hybrid. */
static void boot(uint32_t signature, const char *first, const char *second)
{
	static uint64_t memory[LENGTH(rig.sim_memory)];
	const struct facts *facts = facts_of(second);

	assert_int_equal(
		p4pmu_intel_sim_init(&sims[1], memory, sizeof memory,
				     &OPTIONS(intel_sim, .family = facts->family,
					      .model = facts->model, .core_type = facts->core_type),
				     NULL),
		0);
	power_on_model(first, 0);
	sims[0] = rig.sim;
	fake = fake_new(signature);
	fake->amd = exists(AMD_SELECT(0));
	fake->intel = !fake->amd;
	fake->extended_leaves[1][ECX] = 1 << 23; /* six counters */
	fake_msr_devices(fake, rig.sim);
	assert_int_equal(p4pmu_sim_port(sims[1], 0, &fake->devices[1].port), 0);
	if (strcmp(first, second) != 0)
		fake_hybrid(fake);
	else
		fake_file(fake, SYSFS_PMUS "/cpu/type", "4\n");
}

static int open_on(struct p4pmu_counters **counters, const char *model, const char *cpus,
		   const char *list)
{
	return p4pmu_counters_open_on(
		&fake->os, counters, EVENT_TEXT(list),
		&OPTIONS(counters, .backend = P4PMU_BACKEND_MSR,
			 .machine = model ? &MACHINE(p4pmu_pmu_find(model, NULL)) : NULL,
			 .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = cpus)),
		&fake->why);
}

/* Each CPU retires 2 instructions a cycle, and has the event at `rate`. */
static void check_counts_on(struct p4pmu_counters *counters, struct p4pmu_sim *const *cpus,
			    size_t count, uint32_t event, uint32_t rate)
{
	const struct p4pmu_intel_activity activities[] = { { 0, 0xc0, 2 }, { 0, event, rate } };
	struct p4pmu_count counts[2];

	assert_int_equal(p4pmu_counters_start(counters, NULL), 0);
	for (size_t i = 0; i < count; i++)
		assert_int_equal(p4pmu_intel_sim_advance(cpus[i], activities, 2, 1000, 0), 0);
	assert_int_equal(p4pmu_counters_read(counters, counts, 2, NULL), 0);
	assert_count(counts[0], 2000 * count, P4PMU_COUNT_EXACT);
	assert_count(counts[1], UINT64_C(1000) * rate * count, P4PMU_COUNT_EXACT);
	assert_int_equal(p4pmu_counters_close(counters, NULL), 0);
}

static const struct host {
	uint32_t signature;
	const char *models[2], *list;
	uint32_t event, rate;
} hosts[] = {
	{ SPR, { "spr", "spr" }, "instructions,TOPDOWN.SLOTS_P", 0x01a4, 6 },
	{ SKX, { "skx", "skx" }, "instructions,UOPS_ISSUED.ANY", 0x010e, 4 },
	{ ZEN2, { "zen2", "zen2" }, "instructions,fp_ret_sse_avx_ops.all", 0xff03, 32 },
	{ ZEN4,
	  { "zen4", "zen4" },
	  "instructions,de_no_dispatch_per_slot.backend_stalls",
	  0x11ea0,
	  6 },
	{ LNL, { "lnl_lnc", "lnl_skt" }, "instructions,MEM_LOAD_RETIRED.L1_HIT_L1", 0x100d1, 3 },
	{ 0x60663,
	  { "intel_arch", "intel_arch" },
	  "instructions,LONGEST_LAT_CACHE.MISS",
	  0x412e,
	  5 },
};

TEST(the_msr_backend_counts_on_the_detected_processor)
{
	for (const struct host *host = hosts; host < hosts + LENGTH(hosts); host++) {
		bool hybrid = strcmp(host->models[0], host->models[1]);
		struct p4pmu_counters *counters;
		struct snapshot before;

		boot(host->signature, host->models[0], host->models[1]);
		take(&before);
		assert_ok(open_on(&counters, NULL, hybrid ? "0" : NULL, host->list), fake->why);
		check_counts_on(counters, sims, hybrid ? 1 : 2, host->event, host->rate);
		assert_restored(&before);
		fake_assert_idle(fake);
	}
}

TEST(the_mock_counts_on_each_model_that_has_a_simulator)
{
	for (const struct host *host = hosts; host < hosts + LENGTH(hosts) - 1; host++) {
		struct p4pmu_machine machine = MACHINE(p4pmu_pmu_find(host->models[0], NULL));
		struct p4pmu_counters *counters;

		assert_ok(p4pmu_counters_open(&counters, host->list,
					      &OPTIONS(counters, .backend = P4PMU_BACKEND_MOCK,
						       .machine = &machine),
					      &rig.why),
			  rig.why);
		struct p4pmu_sim *sim = p4pmu_counters_sim(counters);
		check_counts_on(counters, &sim, 1, host->event, host->rate);
	}
}

TEST(both_refuse_arm_with_the_reason)
{
	struct p4pmu_machine arm = MACHINE(p4pmu_pmu_find("neoverse_n1", NULL));
	struct p4pmu_counters *counters;

	boot(0, "spr", "spr");
	fake->intel = false;
	fake_file(fake, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1",
		  "0x414fd0c1\n");
	fake_file(fake, "/sys/devices/system/cpu/cpu1/regs/identification/midr_el1",
		  "0x414fd0c1\n");
	fake_file(fake, SYSFS_PMUS "/cpu/events/cpu_cycles", "event=0x0011\n");
	assert_int_equal(open_on(&counters, NULL, "0", "INST_RETIRED"), P4PMU_E_UNSUPPORTED);
	assert_contains(fake->why.message, "Arm has no msr device");
	fake_refuses(fake, "cycles",
		     OPTIONS(counters, .backend = P4PMU_BACKEND_MOCK, .machine = &arm),
		     P4PMU_E_UNSUPPORTED, "only Linux programs");
}

TEST(a_cpu_of_another_kind_is_never_touched)
{
	struct p4pmu_counters *counters;

	boot(LNL, "lnl_lnc", "lnl_skt");
	p4pmu_sim_log(sims[0], NULL, 0);
	assert_int_equal(open_on(&counters, NULL, NULL, "cycles"), P4PMU_E_UNSUPPORTED);
	assert_contains(fake->why.message, "CPU 1 is a core of the kind lnl_skt");
	assert_contains(fake->why.message, "CPUs 0 for lnl_lnc");
	fake_file(fake, SYSFS_PMUS "/cpu_atom/cpus", "1-3,6,8-9\n");
	assert_int_equal(open_on(&counters, "lnl_skt", "0", "cycles"), P4PMU_E_UNSUPPORTED);
	assert_contains(fake->why.message, "CPUs 1-3,6,8-9 for lnl_skt");
	assert_int_equal(open_on(&counters, "generic", "0", "cycles"), P4PMU_E_UNSUPPORTED);
	assert_contains(fake->why.message, "needs the tables");
	assert_int_equal(open_on(&counters, NULL, "0", "TOPDOWN_RETIRING.ALL"),
			 P4PMU_E_UNSUPPORTED);
	assert_contains(fake->why.message, "an event of lnl_skt");
	assert_int_equal(p4pmu_sim_access_count(sims[0]) + p4pmu_sim_access_count(sims[1]), 0);

	assert_ok(open_on(&counters, "lnl_skt", "1", "instructions,TOPDOWN_RETIRING.ALL"),
		  fake->why);
	check_counts_on(counters, sims + 1, 1, 0x700, 3);
	assert_int_equal(p4pmu_sim_access_count(sims[0]), 0);
}

TEST(a_processor_that_may_not_fit_its_tables_is_never_touched)
{
	struct p4pmu_counters *counters;

	boot(LNL, "lnl_lnc", "lnl_skt");
	fake_file(fake, SYSFS_PMUS "/cpu_atom/cpus", NULL);
	assert_int_equal(open_on(&counters, NULL, "1", "cycles"), P4PMU_E_NO_DEVICE);
	assert_contains(fake->why.message, "which kind of core CPU 1 is");
	fake_file(fake, SYSFS_PMUS "/cpu_core/cpus", NULL);
	fake->leaves[7][EDX] = 1 << 15;
	assert_int_equal(open_on(&counters, NULL, "1", "cycles"), P4PMU_E_UNSUPPORTED);
	assert_contains(fake->why.message, "several kinds of core");
	assert_int_equal(p4pmu_sim_access_count(sims[1]), 0);

	boot(0x10676, "bnl", "bnl"); /* a Core 2 */
	fake->leaves[0xa][EAX] = 0x7280202;
	assert_int_equal(open_on(&counters, NULL, "1", "cycles"), P4PMU_E_UNSUPPORTED);
	assert_contains(fake->why.message, "40 bits, not the 48 of intel_arch");
	assert_int_equal(p4pmu_sim_access_count(sims[1]), 0);
}

TEST(counter_3_is_avoided_where_transactions_can_corrupt_it)
{
	enum { RTM_ALWAYS_ABORT = 1 << 11, TSX_FORCE_ABORT = 1 << 13 };
	struct p4pmu_counters *counters;

	boot(SKX, "skx", "skx");
	fake->leaves[7][EDX] = TSX_FORCE_ABORT;
	assert_int_equal(open_on(&counters, NULL, "0", "branches:counter=3"), P4PMU_E_CONFLICT);
	assert_contains(fake->why.message, "TSX can corrupt counter 3");
	assert_ok(open_on(&counters, NULL, "0", "branches,branches,branches,branches"), fake->why);
	assert_true(peek(EVTSEL + 4) && !peek(EVTSEL + 3));
	fake_close(fake, counters);
	fake->leaves[7][EDX] |= RTM_ALWAYS_ABORT;
	assert_ok(open_on(&counters, NULL, "0", "branches:counter=3"), fake->why);
	fake_close(fake, counters);
}

/* The numbers are literal because other releases lock them too. */
TEST(the_new_counters_and_registers_have_their_own_lock_bytes)
{
	static const struct {
		uint32_t signature;
		const char *model, *other, *list, *bytes;
	} cases[] = {
		{ ZEN2, "zen2", "zen2", "fp_ret_sse_avx_ops.all:counter=4", " 5 6" },
		{ LNL, "lnl_lnc", "lnl_skt", "FRONTEND_RETIRED.L2_MISS:counter=9", " 10 71" },
	};
	struct p4pmu_counters *counters;

	for (size_t i = 0; i < LENGTH(cases); i++) {
		char bytes[64] = "";

		boot(cases[i].signature, cases[i].model, cases[i].other);
		assert_ok(open_on(&counters, NULL, "0", cases[i].list), fake->why);
		for (unsigned byte = 0; byte < LOCK_BYTES; byte++)
			if (fake->devices[0].lock_holders[byte])
				append(bytes, " %u", byte);
		assert_string_equal(bytes, cases[i].bytes);
		fake_close(fake, counters);
	}
}

static void note_counter(void *context, const struct p4pmu_busy_counter *counter)
{
	append(((struct string *)context)->text, "%u %s %s;", counter->cpu, counter->name,
	       counter->cleared ? "cleared" : "kept");
}

static void assert_sweep(const char *expected)
{
	struct string found = { "" };

	assert_ok(p4pmu_msr_sweep(&fake->os, NULL,
				  &(struct sweep){ CLEAR_ABANDONED, note_counter, &found },
				  &fake->why),
		  fake->why);
	assert_string_equal(found.text, expected);
}

TEST(a_reset_leaves_both_halves_of_linux_s_pair_alone)
{
	boot(ZEN4, "zen4", "zen4");
	poke(AMD_SELECT(0), 0x53ff03);
	poke(AMD_SELECT(1), AMD_MERGE);
	poke(AMD_SELECT(2), 0x43ff03);
	poke(AMD_SELECT(3), AMD_MERGE);
	poke(AMD_SELECT(5), AMD_MERGE); /* of a user that was killed while stopped */
	assert_sweep("0 PERF_CTR0 kept;0 PERF_CTR1 kept;0 PERF_CTR2 cleared;0 PERF_CTR3 cleared;"
		     "0 PERF_CTR5 cleared;");
	assert_sweep("0 PERF_CTR0 kept;0 PERF_CTR1 kept;");
}

TEST(a_reset_goes_by_each_cpu_s_own_kind)
{
	const struct p4pmu_port *small;

	boot(LNL, "lnl_lnc", "lnl_skt");
	small = &fake->devices[1].port;
	poke(EVTSEL + 9, 0x4300c4);
	poke(FIXED_CTRL, 0xb0);
	assert_int_equal(small->write(small->context, FIXED_CTRL, 0x3000000), 0);
	assert_sweep("0 PMC9 cleared;0 FIXED_CTR1 kept;1 FIXED_CTR6 cleared;");
	assert_sweep("0 FIXED_CTR1 kept;");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_msr_backend_counts_on_the_detected_processor),
		cmocka_unit_test(the_mock_counts_on_each_model_that_has_a_simulator),
		cmocka_unit_test(both_refuse_arm_with_the_reason),
		cmocka_unit_test(a_cpu_of_another_kind_is_never_touched),
		cmocka_unit_test(a_processor_that_may_not_fit_its_tables_is_never_touched),
		cmocka_unit_test(counter_3_is_avoided_where_transactions_can_corrupt_it),
		cmocka_unit_test(the_new_counters_and_registers_have_their_own_lock_bytes),
		cmocka_unit_test(a_reset_leaves_both_halves_of_linux_s_pair_alone),
		cmocka_unit_test(a_reset_goes_by_each_cpu_s_own_kind),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
