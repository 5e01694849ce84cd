/* The driver on each simulator, as a kernel or an emulator of this release uses them. */
#include "common.h"

MEMORY(sim_memory, P4PMU_SIM_SIZE_MAX);
static struct p4pmu_sim *sim;
static struct p4pmu_port port;

static struct p4pmu_driver *start(struct p4pmu_machine machine, const char *list,
				  const struct p4pmu_driver_options *options)
{
	MEMORY(memory, P4PMU_DRIVER_SIZE_MAX(2));
	struct p4pmu_event events[2];
	struct p4pmu_driver *driver;
	int count = p4pmu_event_parse_list(&machine, list, events, LENGTH(events), NULL);

	assert_in_range(count, 1, LENGTH(events));
	port = (struct p4pmu_port){ .size = sizeof port };
	assert_ok(p4pmu_sim_port(sim, 0, &port));
	assert_ok(p4pmu_driver_open(&driver, memory, P4PMU_DRIVER_SIZE_MAX(count), &machine, &port,
				    events, (size_t)count, options, NULL));
	assert_ok(p4pmu_driver_start(driver, NULL));
	return driver;
}

static struct p4pmu_count count_of(struct p4pmu_driver *driver, size_t event)
{
	struct p4pmu_count counts[2];

	assert_ok(p4pmu_driver_read(driver, counts, event + 1, NULL));
	return counts[event];
}

static struct p4pmu_machine boot_pentium4(void)
{
	struct p4pmu_netburst_sim_options SIZED(options, .model = 4);

	assert_ok(p4pmu_netburst_sim_init(&sim, sim_memory, sizeof sim_memory, &options, NULL));
	return machine_of(p4pmu_netburst(4));
}

static void boot_intel(uint32_t model)
{
	struct p4pmu_intel_sim_options SIZED(options, .model = model);

	assert_ok(p4pmu_intel_sim_init(&sim, sim_memory, sizeof sim_memory, &options, NULL));
}

static void assert_workload(const struct p4pmu_pmu *pmu, uint64_t instructions, uint64_t safe_ns)
{
	struct p4pmu_driver *driver = start(machine_of(pmu), "cycles,instructions:u", NULL);

	p4pmu_sim_play(sim, 1000000);
	assert_ok(p4pmu_driver_stop(driver, NULL));
	p4pmu_sim_play(sim, 1000000);
	assert_int_equal(count_of(driver, 0).count, 1000000);
	assert_int_equal(count_of(driver, 1).count, instructions);
	assert_int_equal(count_of(driver, 1).state, P4PMU_COUNT_EXACT);
	assert_int_equal(p4pmu_driver_safe_ns(driver), safe_ns);
	assert_ok(p4pmu_driver_reset(driver, NULL));
	assert_int_equal(count_of(driver, 0).count, 0);
	assert_ok(p4pmu_driver_close(driver, NULL));
}

TEST(each_simulator_plays_its_workload)
{
	assert_workload(boot_pentium4().pmu, 680000, 19289677680);
	boot_intel(0x57);
	assert_workload(p4pmu_knl(), 796000, 17179869183);
	boot_intel(0xaf);
	assert_workload(p4pmu_srf(), 796000, 1103823438081);
	boot_intel(0xb6);
	assert_workload(p4pmu_grr(), 796000, 1103823438081);
	assert_ok(p4pmu_power8_sim_init(&sim, sim_memory, sizeof sim_memory, NULL, NULL));
	assert_workload(p4pmu_power8(), 937500, 107374182);
}

TEST(passes_take_turns_and_are_scaled)
{
	struct p4pmu_plan_options SIZED(plan, .flags = P4PMU_PLAN_SPLIT);
	struct p4pmu_driver_options SIZED(options, .plan = &plan);
	struct p4pmu_driver *driver =
		start(boot_pentium4(), "memory_loads,memory_stores", &options);
	struct p4pmu_plan_info EMPTY(info);

	assert_ok(p4pmu_plan_describe(p4pmu_driver_plan(driver), &info));
	assert_int_equal(info.passes, 2);
	p4pmu_sim_play(sim, 1000000);
	assert_int_equal(count_of(driver, 1).state, P4PMU_COUNT_NEVER_RAN);
	assert_ok(p4pmu_driver_select(driver, 1, NULL));
	p4pmu_sim_play(sim, 1000000);
	struct p4pmu_count stores = count_of(driver, 1);
	assert_int_equal(stores.state, P4PMU_COUNT_SCALED);
	assert_int_equal(stores.raw, 100000);
	assert_int_equal(stores.count, 2 * stores.raw);
	assert_int_equal(stores.enabled_ns, 2000000);
	assert_int_equal(stores.running_ns, 1000000);
	assert_ok(p4pmu_driver_close(driver, NULL));
}

TEST(an_overflow_interrupts)
{
	static const struct p4pmu_netburst_activity retiring = {
		.unit = 0x3b8, .select = 2, .mask = 1, .rate = 2
	};
	struct p4pmu_driver_options SIZED(options, .flags = P4PMU_DRIVER_INTERRUPTS);
	struct p4pmu_driver *driver =
		start(boot_pentium4(), "cycles,instructions:period=1000", &options);
	uint32_t events[P4PMU_MAX_OVERFLOWS];

	assert_ok(p4pmu_netburst_sim_advance(sim, &retiring, 1, 400));
	assert_int_equal(p4pmu_sim_take_interrupt(sim, 0), 0);
	assert_ok(p4pmu_netburst_sim_advance(sim, &retiring, 1, 200));
	assert_int_equal(p4pmu_sim_take_interrupt(sim, 0), 1);
	assert_int_equal(p4pmu_driver_interrupt(driver, events, NULL), 1);
	assert_int_equal(events[0], 1);
	assert_int_equal(count_of(driver, 1).count, 1200);
	assert_ok(p4pmu_driver_close(driver, NULL));
}

TEST(a_port_is_surveyed_logged_faulted_and_reset)
{
	struct p4pmu_machine machine = boot_pentium4();
	struct p4pmu_driver *driver = start(machine, "instructions", NULL);
	struct p4pmu_registers busy;
	struct p4pmu_access log[2];
	char names[64];

	assert_ok(p4pmu_port_survey(&machine, &port, &busy, NULL));
	p4pmu_registers_format(machine.pmu, &busy, names, sizeof names);
	assert_string_equal(names, "IQ_COUNTER0, CRU_ESCR0, front-end tag, PEBS");
	p4pmu_sim_log(sim, log, LENGTH(log));
	p4pmu_sim_fail_access(sim, 2);
	assert_ok(port.write(port.context, 0x300, 7));
	assert_int_equal(p4pmu_driver_read(driver, NULL, 0, NULL), P4PMU_E_REGISTER);
	assert_int_equal(p4pmu_sim_access_count(sim), 2);
	assert_int_equal(log[0].address, 0x300);
	assert_int_equal(log[0].value, 7);
	assert_int_equal(log[0].flags, P4PMU_ACCESS_WRITE);
	assert_int_equal(log[1].flags, P4PMU_ACCESS_FAILED);
	p4pmu_sim_log(sim, NULL, 0);
	assert_ok(p4pmu_port_reset(&machine, &port, NULL));
	assert_ok(p4pmu_port_survey(&machine, &port, &busy, NULL));
	p4pmu_registers_format(machine.pmu, &busy, names, sizeof names);
	assert_string_equal(names, "PEBS"); /* a core without guest memory has none to give */
	assert_ok(p4pmu_driver_close(driver, NULL));
}

static uint64_t read_register(uint32_t address)
{
	uint64_t value;

	assert_ok(port.read(port.context, address, &value));
	return value;
}

TEST(a_pentium4_records_a_branch)
{
	enum { DEBUGCTL = 0x1d9, TOP = 0x1da, FROM = 0x680, TO = 0x6c0 };
	struct p4pmu_machine machine = boot_pentium4();
	struct p4pmu_branch branch;

	port = (struct p4pmu_port){ .size = sizeof port };
	assert_ok(p4pmu_sim_port(sim, 0, &port));
	assert_ok(port.write(port.context, DEBUGCTL, 1));
	assert_ok(p4pmu_netburst_sim_branch(sim, 0, 0x1000, 0x2000));
	uint32_t top = (uint32_t)read_register(TOP);
	assert_int_equal(p4pmu_netburst_lbr_decode(machine.pmu, read_register(FROM + top),
						   read_register(TO + top), &branch),
			 1);
	assert_int_equal(branch.from, 0x1000);
	assert_int_equal(branch.to, 0x2000);
}

enum { DS_AREA = 0x10000 };
static uint8_t guest[4096];

static int copy_guest(void *context, uint64_t address, void *bytes, size_t size, int write)
{
	if (address < DS_AREA || address - DS_AREA + size > sizeof guest)
		return 1;
	uint8_t *place = (uint8_t *)context + (address - DS_AREA);
	memcpy(write ? place : bytes, write ? bytes : place, size);
	return 0;
}

static void snapshot(void *context, unsigned thread, uint64_t registers[18])
{
	(void)context;
	for (unsigned i = 0; i < 18; i++)
		registers[i] = 100 + thread + i;
}

TEST(a_pentium4_stores_pebs_records)
{
	struct p4pmu_netburst_sim_options SIZED(chip, .model = 4, .flags = P4PMU_NETBURST_SIM_DS64,
						.context = guest, .memory = copy_guest,
						.snapshot = snapshot);
	struct p4pmu_netburst_ds SIZED(ds, .wide = 1,
				       .buffer_address = DS_AREA + P4PMU_NETBURST_DS_SIZE,
				       .buffer_size = 2048, .period = 1000);
	struct p4pmu_driver_options SIZED(options, .ds_area = DS_AREA);
	const uint8_t *buffer = guest + P4PMU_NETBURST_DS_SIZE;
	struct p4pmu_netburst_pebs record;
	size_t records = 0;

	assert_ok(p4pmu_netburst_sim_init(&sim, sim_memory, sizeof sim_memory, &chip, NULL));
	assert_ok(p4pmu_netburst_ds_init(&ds, guest, NULL));
	struct p4pmu_driver *driver =
		start(machine_of(p4pmu_netburst(4)), "memory_loads:p:period=1000", &options);
	p4pmu_sim_play(sim, 20000);
	assert_ok(p4pmu_driver_close(driver, NULL));
	for (; p4pmu_netburst_pebs_decode(&ds, guest, buffer, records, &record) == 1; records++) {
		assert_int_equal(record.ip, 101);
		assert_int_equal(record.registers[15], 117);
	}
	assert_int_equal(records, 6);
}

TEST(sierra_forest_logs_events_with_its_branches)
{
	static const struct p4pmu_intel_activity missing = { .event = 0x0280, .rate = 1 };
	struct p4pmu_machine machine = machine_of(p4pmu_srf());
	struct p4pmu_plan_options EMPTY(plan);
	struct p4pmu_driver_options SIZED(options, .plan = &plan);
	struct p4pmu_branch branches[P4PMU_MAX_BRANCHES];

	assert_ok(p4pmu_arch_lbr_enumerate(&machine, 0xf, 0xf0007));
	assert_int_equal(machine.lbr_depth, 32);
	assert_int_equal(machine.lbr_log_counters, 0xf);
	assert_ok(p4pmu_branch_filter_parse("any,u,counter", &plan.branch_filter, NULL));
	assert_int_equal(plan.branch_filter,
			 P4PMU_BRANCH_ANY | P4PMU_BRANCH_USER | P4PMU_BRANCH_COUNTERS);
	boot_intel(0xaf);
	struct p4pmu_driver *driver = start(machine, "ICACHE.MISSES", &options);
	assert_ok(p4pmu_intel_sim_branch(sim, 0x10, 0x20, P4PMU_INTEL_SIM_CALL, 0));
	assert_ok(p4pmu_intel_sim_advance(sim, &missing, 1, 2, 0));
	assert_ok(p4pmu_intel_sim_branch(sim, 0x30, 0x40, P4PMU_INTEL_SIM_CONDITIONAL,
					 P4PMU_INTEL_SIM_MISPREDICTED));
	assert_int_equal(p4pmu_driver_branches(driver, branches, LENGTH(branches), NULL), 2);
	assert_int_equal(branches[0].from, 0x30);
	assert_int_equal(branches[0].cycles, 2);
	assert_int_equal(branches[0].flags, P4PMU_BRANCH_WAS_MISPREDICTED);
	assert_int_equal(branches[0].counts[0], 2);
	assert_int_equal(branches[1].to, 0x20);
	assert_ok(p4pmu_driver_close(driver, NULL));
}

TEST(an_emulator_drives_the_power8_model)
{
	enum { CTRL = 152, PMC1 = 787, PMC5 = 791, PMC6 = 792, MMCR0 = 795, MMCR1 = 798 };
	enum { ALERTS = 0x04004000, PROBLEM_STATE = 0x4000 };
	struct p4pmu_power8_sim_options EMPTY(options);
	uint64_t value;

	assert_ok(p4pmu_power8_sim_init(&sim, sim_memory, sizeof sim_memory, &options, NULL));
	assert_false(p4pmu_power8_sim_counts_instructions(sim));
	assert_ok(p4pmu_power8_sim_mtspr(sim, 0, CTRL, 1));
	assert_ok(p4pmu_power8_sim_mtspr(sim, 0, MMCR1, 0xf6000000));
	assert_ok(p4pmu_power8_sim_mtspr(sim, 0, PMC5, 0x80000000 - 5000));
	assert_ok(p4pmu_power8_sim_mtspr(sim, 0, PMC6, 0x80000000 - 1000));
	assert_ok(p4pmu_power8_sim_mtspr(sim, 0, MMCR0, ALERTS));
	assert_true(p4pmu_power8_sim_counts_instructions(sim));
	p4pmu_power8_sim_advance(sim, 400, 500);
	assert_int_equal(p4pmu_power8_sim_ns_to_overflow(sim), 600);
	assert_int_equal(p4pmu_power8_sim_instructions_to_overflow(sim), 4500);
	p4pmu_power8_sim_add_events(sim, 0x100f6, 7);
	assert_ok(p4pmu_power8_sim_mfspr(sim, 400, PMC1, &value));
	assert_int_equal(value, 7);
	p4pmu_power8_sim_advance(sim, 1000, 0);
	assert_int_equal(p4pmu_sim_take_interrupt(sim, 0), 1);
	p4pmu_power8_sim_set_msr(sim, 1000, PROBLEM_STATE);
	assert_int_equal(p4pmu_power8_sim_mfspr(sim, 1000, PMC1, &value), P4PMU_POWER8_PRIVILEGED);
	assert_int_equal(p4pmu_power8_sim_mfspr(sim, 1000, 1, &value), P4PMU_POWER8_NOT_MINE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_simulator_plays_its_workload),
		cmocka_unit_test(passes_take_turns_and_are_scaled),
		cmocka_unit_test(an_overflow_interrupts),
		cmocka_unit_test(a_port_is_surveyed_logged_faulted_and_reset),
		cmocka_unit_test(a_pentium4_records_a_branch),
		cmocka_unit_test(a_pentium4_stores_pebs_records),
		cmocka_unit_test(sierra_forest_logs_events_with_its_branches),
		cmocka_unit_test(an_emulator_drives_the_power8_model),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
