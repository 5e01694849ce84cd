/* Machines, events, verdicts, metrics and plans, as a program of this release uses them. */
#include <linux/perf_event.h>

#include "common.h"

TEST(every_model_is_there_with_its_names)
{
	const struct {
		const struct p4pmu_pmu *pmu;
		const char *name;
	} models[] = {
		{ p4pmu_netburst(0), "netburst_m0" },
		{ p4pmu_netburst(1), "netburst_m1" },
		{ p4pmu_netburst(2), "netburst" },
		{ p4pmu_netburst(3), "netburst_m3" },
		{ p4pmu_netburst(4), "netburst_p" },
		{ p4pmu_netburst(6), "netburst_m6" },
		{ p4pmu_knl(), "knl" },
		{ p4pmu_srf(), "srf" },
		{ p4pmu_grr(), "grr" },
		{ p4pmu_power8(), "power8" },
		{ p4pmu_generic(), "generic" },
	};
	struct p4pmu_entry EMPTY(entry);

	assert_memory_equal(p4pmu_version(), "1.", 2);
	assert_null(p4pmu_netburst(5));
	for (size_t i = 0; i < LENGTH(models); i++) {
		const struct p4pmu_pmu *pmu = models[i].pmu;
		size_t at = 0;

		while (p4pmu_pmu_at(at) && p4pmu_pmu_at(at) != pmu)
			at++;
		assert_non_null(p4pmu_pmu_at(at));
		assert_ptr_equal(p4pmu_pmu_find(models[i].name, NULL), pmu);
		assert_string_equal(p4pmu_pmu_name(pmu), models[i].name);
		assert_true(*p4pmu_pmu_description(pmu));
		assert_int_equal(p4pmu_pmu_entry(pmu, 0, &entry), 1);
		assert_string_equal(entry.name, "cycles");
		assert_int_equal(entry.kind, P4PMU_ENTRY_GENERIC);
		assert_int_equal(p4pmu_pmu_entry(pmu, 1000000, &entry), 0);
	}
}

TEST(text_becomes_a_config_and_comes_back)
{
	static const struct {
		const char *pmu, *text, *canonical;
		uint64_t config, config1;
	} cases[] = {
		{ "netburst", "INSTR_RETIRED : nbogusntag:u", "instr_retired:NBOGUSNTAG:u",
		  0x4c00020000000000, 0 },
		{ "knl", "knl::ICACHE:MISSES:u", "ICACHE.MISSES:u", 0x280, 0 },
		{ "srf", "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/u",
		  "OCR.DEMAND_DATA_RD.ANY_RESPONSE:u", 0x1b7, 0x10001 },
		{ "power8", "pm_ld_miss_l1:u", "PM_LD_MISS_L1:u", 0x3e054, 0 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_machine machine = machine_of(p4pmu_pmu_find(cases[i].pmu, NULL));
		struct p4pmu_event event, decoded;
		struct p4pmu_config config;
		struct perf_event_attr attr;

		assert_ok(p4pmu_event_parse(&machine, cases[i].text, &event, NULL));
		assert_string_equal(name_of(&event), cases[i].canonical);
		assert_ok(p4pmu_event_encode(&event, &config, NULL));
		assert_int_equal(config.type, PERF_TYPE_RAW);
		assert_int_equal(config.config, cases[i].config);
		assert_int_equal(config.config1, cases[i].config1);
		assert_int_equal(config.flags, P4PMU_EXCLUDE_KERNEL | P4PMU_EXCLUDE_HV);
		assert_ok(p4pmu_event_decode(&machine, &config, &decoded, NULL));
		assert_string_equal(name_of(&decoded), cases[i].canonical);
		assert_ok(p4pmu_event_to_attr(&event, &attr, sizeof attr, NULL));
		assert_int_equal(attr.config, cases[i].config);
		assert_true(attr.exclude_kernel && !attr.exclude_user);
		assert_int_equal(p4pmu_linux_verdict(&machine, &event, NULL), P4PMU_LINUX_OK);
	}
}

TEST(an_event_tells_of_itself)
{
	struct p4pmu_machine machine = machine_of(p4pmu_netburst(2));
	struct p4pmu_event events[3], helpers[P4PMU_MAX_HELPERS];
	struct p4pmu_event_info EMPTY(info);
	struct p4pmu_field field;

	assert_int_equal(p4pmu_event_parse_list(&machine,
						"{r0,packed_SP_retired:period=5000}:u,task-clock",
						events, 3, NULL),
			 3);
	assert_true(p4pmu_event_warnings(&machine, &events[0], NULL, 0) > 0);
	assert_int_equal(p4pmu_event_warnings(&machine, &events[1], NULL, 0), 0);
	assert_int_equal(p4pmu_event_helpers(&events[1], helpers), 1);
	assert_string_equal(name_of(helpers), "packed_SP_uop:ALL:TAG0:u");
	assert_ok(p4pmu_event_describe(&events[1], &info));
	assert_int_equal(info.flags, P4PMU_EVENT_NATIVE | P4PMU_EVENT_GROUPED);
	assert_int_equal(info.period, 5000);
	assert_ok(p4pmu_event_describe(&events[2], &info));
	assert_string_equal(info.unit, "ns");
	assert_true(info.scale == 1);
	assert_int_equal(p4pmu_event_field(&events[1], 0, &field), 1);
	assert_string_equal(field.register_name, "config");
	assert_string_equal(field.name, "key");
	assert_int_equal(field.value, 36);
	assert_int_equal(field.low, 57);
	assert_int_equal(field.width, 6);
}

TEST(netburst_registers_both_ways)
{
	struct p4pmu_machine machine = machine_of(p4pmu_netburst(2));
	struct p4pmu_netburst_values EMPTY(values);
	struct p4pmu_event event;

	assert_int_equal(
		p4pmu_netburst_decode(&machine, 0x04000204, 0x39000, 0x3b8, &event, 1, NULL), 1);
	assert_string_equal(name_of(&event), "instr_retired:NBOGUSNTAG:u");
	assert_ok(p4pmu_netburst_encode(&event, 1, &values));
	assert_int_equal(values.escr_address, 0x3b9);
	assert_int_equal(values.escr, 0x04000201);
	assert_int_equal(values.cccr, 0x39000);
	values.cccr |= 1 << 27;
	p4pmu_netburst_swap_threads(&values.escr, &values.cccr);
	assert_int_equal(values.escr, 0x04000204);
	assert_int_equal(values.cccr, 0x04039000);
}

TEST(linux_judges_a_group)
{
	struct p4pmu_machine machine = machine_of(p4pmu_knl());
	struct p4pmu_outcome outcomes[3];
	struct p4pmu_config configs[3];

	for (size_t i = 0; i < 3; i++)
		assert_ok(p4pmu_config_parse(&machine, "r280:u", &configs[i], NULL));
	assert_int_equal(p4pmu_linux_group(&machine, configs, 3, 0, outcomes, NULL),
			 P4PMU_LINUX_EINVAL);
	assert_int_equal(outcomes[1].verdict, P4PMU_LINUX_OK);
	assert_int_equal(outcomes[1].counter, 1);
	assert_int_equal(outcomes[2].counter, -1);
	assert_string_equal(p4pmu_verdict_name(outcomes[2].verdict), "EINVAL");
}

TEST(metrics_and_intervals)
{
	struct p4pmu_machine machine = machine_of(p4pmu_power8());
	const struct p4pmu_metric *ipc = p4pmu_metric_find(machine.pmu, "ipc", NULL);
	struct p4pmu_count counts[2] = { { 100, 100, 10, 10, 0, 0 },
					 { 400, 300, 30, 20, P4PMU_COUNT_SCALED, 0 } };
	struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS];
	double value;

	assert_string_equal(p4pmu_metric_at(machine.pmu, 0)->name, "ipc");
	assert_int_equal(p4pmu_metric_events(&machine, ipc, "u", events, NULL), 2);
	assert_string_equal(name_of(&events[1]), "PM_RUN_CYC:u");
	assert_int_equal(p4pmu_metric_compute(ipc, counts, 30, &value), P4PMU_COUNT_SCALED);
	assert_true(value == 0.25);
	p4pmu_count_interval(&counts[0], &counts[1], &counts[0]);
	assert_int_equal(counts[0].raw, 200);
	assert_int_equal(counts[0].count, 400);
	assert_string_equal(p4pmu_count_state_name(counts[0].state), "scaled");
}

static int build(struct p4pmu_plan **plan, const struct p4pmu_pmu *pmu, const char *list,
		 const struct p4pmu_plan_options *options, struct p4pmu_error *why)
{
	MEMORY(memory, P4PMU_PLAN_SIZE_MAX(4));
	struct p4pmu_machine machine = machine_of(pmu);
	struct p4pmu_event events[4];
	int count = p4pmu_event_parse_list(&machine, list, events, LENGTH(events), NULL);

	assert_in_range(count, 1, LENGTH(events));
	return p4pmu_plan_build(plan, memory, P4PMU_PLAN_SIZE_MAX(count), &machine, events,
				(size_t)count, options, why);
}

TEST(a_plan_goes_round_what_is_reserved)
{
	const struct p4pmu_pmu *pmu = p4pmu_netburst(2);
	struct p4pmu_plan_options EMPTY(options);
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	struct p4pmu_plan_info EMPTY(info);
	struct p4pmu_slot EMPTY(slot);
	struct p4pmu_plan *plan;
	char used[64];

	assert_ok(p4pmu_registers_add(pmu, &options.reserved, "CRU_ESCR0", NULL));
	assert_ok(build(&plan, pmu, "instr_retired:NBOGUSTAG:u", &options, NULL));
	assert_ok(p4pmu_plan_describe(plan, &info));
	p4pmu_registers_format(pmu, &info.used, used, sizeof used);
	assert_string_equal(used, "IQ_COUNTER2, CRU_ESCR1");
	assert_int_equal(p4pmu_plan_slot(plan, 0, &slot), 1);
	assert_int_equal(slot.counter, 14);
	assert_string_equal(slot.counter_name, "IQ_COUNTER2");
	assert_string_equal(slot.register_name, "CRU_ESCR1");
	assert_string_equal(name_of(&slot.event), "instr_retired:NBOGUSTAG:u");
	assert_int_equal(p4pmu_plan_slot(plan, 1, &slot), 0);
	assert_int_equal(p4pmu_plan_writes(plan, 0, writes), 3);
	assert_int_equal(writes[0].address, 0x3b9);
	assert_int_equal(writes[0].value, 0x4000404);
	assert_int_equal(writes[2].mask, 0x1000);
	assert_int_equal(writes[2].kind, P4PMU_WRITE_ENABLE);
}

TEST(a_clash_is_named_or_split)
{
	struct p4pmu_plan_options SIZED(split, .flags = P4PMU_PLAN_SPLIT);
	const char *list = "cycles,memory_loads,memory_stores";
	struct p4pmu_plan_info EMPTY(info);
	struct p4pmu_error EMPTY(why);
	struct p4pmu_plan *plan;

	assert_int_equal(build(&plan, p4pmu_netburst(4), list, NULL, &why), P4PMU_E_CONFLICT);
	assert_int_equal(why.event_count, 2);
	assert_int_equal(why.events[0], 1);
	assert_int_equal(why.events[1], 2);
	assert_string_equal(why.register_name, "front-end tag");
	assert_ok(build(&plan, p4pmu_netburst(4), list, &split, NULL));
	assert_ok(p4pmu_plan_describe(plan, &info));
	assert_int_equal(info.passes, 2);
	assert_int_equal(info.slots, 5);
	assert_int_equal(info.flags, P4PMU_PLAN_IS_FEWEST);
}

TEST(a_power8_plan_gives_its_control_registers)
{
	struct p4pmu_power8_mmcr EMPTY(mmcr);
	struct p4pmu_plan *plan;

	assert_ok(build(&plan, p4pmu_power8(), "PM_LD_MISS_L1:u,PM_MRK_ST_CMPL", NULL, NULL));
	assert_ok(p4pmu_power8_plan_mmcr(plan, 0, &mmcr));
	assert_int_equal(mmcr.mmcr0, 0xc010);
	assert_int_equal(mmcr.mmcr1, 0xe0000034005400);
	assert_int_equal(mmcr.mmcr2, 0x208000000000);
	assert_int_equal(mmcr.mmcra, 0x40000000001);
}

TEST(the_ceilings_on_memory_hold)
{
	for (size_t events = 0; events <= P4PMU_MAX_EVENTS; events++) {
		assert_in_range(p4pmu_plan_size(events), 1, P4PMU_PLAN_SIZE_MAX(events));
		assert_in_range(p4pmu_driver_size(events), 1, P4PMU_DRIVER_SIZE_MAX(events));
	}
	for (size_t power = 1; power < P4PMU_MAX_BLOCKS; power *= 2)
		for (size_t blocks = power; blocks <= power + 1; blocks++)
			assert_in_range(p4pmu_blocks_size(blocks), 1,
					P4PMU_BLOCKS_SIZE_MAX(blocks));
	assert_in_range(p4pmu_sim_size(), 1, P4PMU_SIM_SIZE_MAX);
	assert_in_range(p4pmu_ring_size(), 1, P4PMU_RING_SIZE_MAX);
}

TEST(failures_keep_their_codes_and_places)
{
	struct p4pmu_machine machine = machine_of(p4pmu_netburst(2));
	struct p4pmu_event events[2] = { 0 };
	struct p4pmu_error EMPTY(why);

	assert_int_equal(p4pmu_event_format(events, NULL, 0), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_event_parse_list(&machine, "cs,cyclez", events, 2, &why),
			 P4PMU_E_NAME);
	assert_int_equal(why.code, P4PMU_E_NAME);
	assert_int_equal(why.offset, 3);
	assert_int_equal(why.length, 6);
	assert_string_equal(why.suggestion, "cycles");
	assert_non_null(strstr(why.message, "cyclez"));
	assert_int_equal(p4pmu_event_parse_list(&machine, "cs,cs", events, 1, NULL), P4PMU_E_SPACE);
	assert_int_equal(p4pmu_event_parse_list(&machine, "{cs", events, 2, NULL), P4PMU_E_SYNTAX);
	assert_int_equal(p4pmu_event_parse(&machine, "cycles:thr=16", events, NULL),
			 P4PMU_E_INVALID);
	assert_int_equal(p4pmu_event_parse(&machine, "instr_completed:NBOGUS", events, NULL),
			 P4PMU_E_INVALID);
	for (int code = P4PMU_E_SYSTEM; code <= P4PMU_OK; code++)
		assert_string_not_equal(p4pmu_strerror(code), p4pmu_strerror(-1000));
}

/* The tails are longer than any struct is likely to grow. */
TEST(a_struct_is_read_and_written_only_as_far_as_its_size)
{
	struct {
		struct p4pmu_machine machine;
		uint8_t tail[512];
	} in = { .machine = machine_of(p4pmu_netburst(2)) };
	struct {
		struct p4pmu_event_info info;
		struct p4pmu_error why;
		uint8_t tail[512];
	} out;
	uint8_t untouched[sizeof out.tail];
	struct p4pmu_event event;

	in.machine.size = sizeof in;
	assert_ok(p4pmu_event_parse(&in.machine, "cycles", &event, NULL));
	in.tail[511] = 1;
	assert_int_equal(p4pmu_event_parse(&in.machine, "cycles", &event, NULL), P4PMU_E_ARGUMENT);
	memset(in.tail, 0xff, sizeof in.tail);
	in.machine.size = sizeof in.machine;
	assert_ok(p4pmu_event_parse(&in.machine, "cycles", &event, NULL));

	memset(&out, 0xa5, sizeof out);
	memset(untouched, 0xa5, sizeof untouched);
	out.why.size = sizeof out.why;
	out.info.size = offsetof(struct p4pmu_event_info, period);
	assert_ok(p4pmu_event_describe(&event, &out.info));
	assert_int_equal(out.info.flags, P4PMU_EVENT_NATIVE);
	assert_memory_equal(&out.info.period, untouched, sizeof out.info.period);
	out.info.size = sizeof out.info;
	assert_ok(p4pmu_event_describe(&event, &out.info));
	assert_int_equal(out.info.period, 0);
	assert_int_equal(out.why.size, sizeof out.why);
	assert_null(p4pmu_pmu_find("no such thing", &out.why));
	assert_int_equal(out.why.code, P4PMU_E_NAME);
	assert_memory_equal(out.tail, untouched, sizeof untouched);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_model_is_there_with_its_names),
		cmocka_unit_test(text_becomes_a_config_and_comes_back),
		cmocka_unit_test(an_event_tells_of_itself),
		cmocka_unit_test(netburst_registers_both_ways),
		cmocka_unit_test(linux_judges_a_group),
		cmocka_unit_test(metrics_and_intervals),
		cmocka_unit_test(a_plan_goes_round_what_is_reserved),
		cmocka_unit_test(a_clash_is_named_or_split),
		cmocka_unit_test(a_power8_plan_gives_its_control_registers),
		cmocka_unit_test(the_ceilings_on_memory_hold),
		cmocka_unit_test(failures_keep_their_codes_and_places),
		cmocka_unit_test(a_struct_is_read_and_written_only_as_far_as_its_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
