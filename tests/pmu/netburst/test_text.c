/* Spellings, modifiers, raw values, and what is refused or warned of. */
#include "facts.h"

#define P4 pentium4(2, 0)
#define P4_HT pentium4(4, P4PMU_MACHINE_HT)

TEST(every_tool_s_spelling_gives_the_canonical_name)
{
	static const char *const spellings[][2] = {
		{ "netburst::global_power_events:RUNNING:cmpl:thr=8:u",
		  "global_power_events:RUNNING:cmpl:thr=8:u" },
		{ " NetBurst_P :: Instr_Retired : nbogusntag : U ", "instr_retired:NBOGUSNTAG:u" },
		{ "NetBurst_P:: Instr_Retired : nbogusntag : U \r\n",
		  "instr_retired:NBOGUSNTAG:u" },
		{ "instr_retired.NBOGUSTAG.NBOGUSNTAG:k=0",
		  "instr_retired:NBOGUSNTAG:NBOGUSTAG:u" },
		{ "P4_EVENT_ITLB_REFERENCE:HIT_UK", "ITLB_reference:HIT_UC" },
		{ "uops_type:TAGLOADS", "uop_type:TAGLOADS" },
		{ "packed_SP_uop:TAG0:tag3", "packed_SP_uop:ALL:TAG0:TAG3" },
		{ "packed_SP_uop:tag=6", "packed_SP_uop:ALL:TAG1:TAG2" },
		{ "replay_event:L1_LD_MISS", "replay_event:NBOGUS:L1_LD_MISS" },
		{ "machine_clear:CLEAR:edge:complement:threshold=0xa",
		  "machine_clear:CLEAR:e:cmpl:thr=10" },
		{ "tc_misc:compare", "TC_misc:FLUSH:cmp" },
		{ "tc_misc:e=0:thr=0:uk", "TC_misc:FLUSH" },
		{ "tc_misc:active_thread=Both:t1", "TC_misc:FLUSH:active=both:t1" },
		{ "tc_misc:active=0", "TC_misc:FLUSH:active=none" },
		{ "tc_misc:active=any", "TC_misc:FLUSH" },
		{ "BSQ_allocation", "BSQ_allocation:mask=0" },
		{ "cycles:thr=1", "global_power_events:RUNNING:thr=1" },
		{ "dtlb-load-misses:k", "dTLB-load-misses:k" },
		{ "r4c00020500039000", "instr_retired:NBOGUSNTAG" },
		{ "0x4C00020000000000:u", "instr_retired:NBOGUSNTAG:u" },
		{ "cpu/escr=0x4c000205,cccr=0x39000/k", "instr_retired:NBOGUSNTAG:k" },
		{ "r4c00020000010000", "instr_retired:NBOGUSNTAG:active=single" },
		{ "r4c00020042000000", "instr_retired:NBOGUSNTAG:force_ovf:cascade" },
		{ "GLOBAL_POWER_EVENTS:100000:0x01", "global_power_events:RUNNING:period=100000" },
		{ "GLOBAL_POWER_EVENTS:100000", "global_power_events:RUNNING:period=100000" },
		{ "INSTR_RETIRED:6000:0x3:0:1",
		  "instr_retired:NBOGUSNTAG:NBOGUSTAG:period=6000:u" },
		{ "INSTR_RETIRED:6000:1:1:0", "instr_retired:NBOGUSNTAG:period=6000:k" },
		{ "memory_cancel:64K_CONF", "memory_cancel:64K_CONF" },
		{ "0x00039000/0x04000204@0x8000000C", "instr_retired:NBOGUSNTAG:counter=12:u" },
		{ "0x00039000 / 0x04000202 @ 17", "instr_retired:NBOGUSNTAG:counter=17:t1:k" },
		{ "0x0003b000/0x04000208", "machine_clear:CLEAR:k" },
		{ "0x40038000/0x0400020c@14", "instr_retired:NBOGUSNTAG:counter=14:cascade" },
		{ "0x00033000/0x5c00103c@8", "x87_SIMD_moves_uop:ALLP0:TAG0:counter=8" },
		{ "papi_br_msp:u", "branch_retired:MMNM:MMTM:u" },
		{ "PAPI_LD_INS", "memory_loads" },
		{ "packed_sp_retired:thr=1:p:t0", "packed_SP_retired:thr=1:t0:p" },
	};

	for (size_t i = 0; i < LENGTH(spellings); i++) {
		const char *expected = spellings[i][1];

		assert_string_equal(canonical(event_from(P4_HT, spellings[i][0])).text, expected);
		assert_string_equal(canonical(event_from(P4_HT, expected)).text, expected);
	}
}

TEST(papi_s_presets_have_its_configs)
{
	static const struct {
		const char *name;
		uint64_t config, helpers[2];
	} presets[] = {
		{ "TOT_CYC", 0x4801fe0000fc0000, { 0 } },
		{ "TOT_INS", 0x4c00020000000000, { 0 } },
		{ "TOT_IIS", 0x4c001e0000000000, { 0 } },
		{ "BR_INS", 0x52001e0000000000, { 0 } },
		{ "BR_TKN", 0x5200180000000000, { 0 } },
		{ "BR_NTK", 0x5200060000000000, { 0 } },
		{ "BR_MSP", 0x5200140000000000, { 0 } },
		{ "BR_PRC", 0x52000a0000000000, { 0 } },
		{ "TLB_DM", 0x1000020000000000, { 0 } },
		{ "TLB_IM", 0x1000040000000000, { 0 } },
		{ "TLB_TL", 0x1000060000000000, { 0 } },
		{ "L1_LDM", 0x4a00020000000001, { 0 } },
		{ "L2_LDM", 0x4a00020000000002, { 0 } },
		{ "L2_TCM", 0x1202000000000000, { 0 } },
		{ "L2_TCH", 0x12000e0000000000, { 0 } },
		{ "L3_TCM", 0x1204000000000000, { 0 } },
		{ "L3_TCH", 0x1200700000000000, { 0 } },
		{ "L1_ICM", 0x0200020000000000, { 0 } },
		{ "L1_ICA", 0x3400060000000000, { 0 } },
		{ "RES_STL", 0x3a00400000000000, { 0 } },
		{ "LD_INS", 0x4600020000000000, { 0x5000040000000000 } },
		{ "SR_INS", 0x4600020000000000, { 0x5000080000000000 } },
		{ "FP_INS", 0x4800020000000000, { 0x2d00003000000000 } },
		{ "FP_OPS", 0x4800040000000000, { 0x2d00005000000000, 0x2700005000000000 } },
		{ "VEC_INS", 0x4800080000000000, { 0x2100009000000000, 0x2300009000000000 } },
		{ "L2_TCA", 0x12020e0000000000, { 0 } },
		{ "L3_TCA", 0x1204700000000000, { 0 } },
		{ "LST_INS", 0x4600020000000000, { 0x50000c0000000000 } },
		{ "FP_OPS_X87_SSE_SP",
		  0x4800040000000000,
		  { 0x2d00005000000000, 0x2500005000000000 } },
		{ "FP_OPS_SSE_SP_SSE_DP",
		  0x4800040000000000,
		  { 0x2500005000000000, 0x2700005000000000 } },
		{ "VEC_INS_MMX", 0x4800080000000000, { 0x2900009000000000, 0x2b00009000000000 } },
	};
	struct p4pmu_event helpers[P4PMU_MAX_HELPERS];

	for (size_t i = 0; i < LENGTH(presets); i++) {
		char name[32] = "PAPI_";

		append(name, "%s", presets[i].name);
		struct p4pmu_event event = event_from(P4, name);
		int count = p4pmu_event_helpers(&event, helpers);

		assert_int_equal(config_of(event).config, presets[i].config);
		assert_int_equal(count, !!presets[i].helpers[0] + !!presets[i].helpers[1]);
		for (int n = 0; n < count; n++)
			assert_int_equal(config_of(helpers[n]).config, presets[i].helpers[n]);
	}
}

TEST(hardware_values_are_repacked_for_perf)
{
	struct p4pmu_config config = config_of(event_from(P4, "0x00039000/0x04000204@12"));

	assert_int_equal(config.config >> 40, 0x4c0002);
	assert_int_equal(config.flags & 3, P4PMU_EXCLUDE_KERNEL);
}

TEST(machine_clear_has_the_hardware_s_bits_and_linux_refuses_one)
{
	struct p4pmu_event order = event_from(P4, "machine_clear:MOCLEAR");
	struct p4pmu_event code = event_from(P4, "machine_clear:SMCLEAR");

	assert_int_equal(config_of(order).config >> 41 & 0xffff, 0x04);
	assert_int_equal(config_of(code).config >> 41 & 0xffff, 0x40);
	assert_int_equal(p4pmu_linux_verdict((struct p4pmu_machine[]){ P4 }, &order, NULL),
			 P4PMU_LINUX_OK);
	assert_int_equal(p4pmu_linux_verdict((struct p4pmu_machine[]){ P4 }, &code, NULL),
			 P4PMU_LINUX_EINVAL);
}

TEST(filtered_cycles_go_to_linux_raw_and_not_aliasable)
{
	assert_int_equal(config_of(event_from(P4, "cycles")).type, 0);
	assert_int_equal(config_of(event_from(P4, "cycles:u")).type, 4);
	assert_int_equal(config_of(event_from(P4, "cycles:k")).config, 0x3000020000000000);
}

TEST(what_the_hardware_does_not_define_is_refused_with_the_cause)
{
	static const struct {
		const char *text;
		int code;
		const char *says;
	} refused[] = {
		{ "instr_retired", P4PMU_E_INVALID, "NBOGUSNTAG" },
		{ "r4c00220000000000", P4PMU_E_INVALID, "bit 4" },
		{ "instr_completed:NBOGUS", P4PMU_E_INVALID, "models 3, 4 and 6" },
		{ "r5c00000000000000", P4PMU_E_INVALID, "key" },
		{ "r4c00020010000000", P4PMU_E_INVALID, "reserved" },
		{ "r4c00020020000000", P4PMU_E_INVALID, "reserved" },
		{ "r4a00020000000081", P4PMU_E_INVALID, "PEBS" },
		{ "r4a0002000000000a", P4PMU_E_INVALID, "metric" },
		{ "cpu/config=0x4c00020000000000,config1=1/", P4PMU_E_INVALID, "config1" },
		{ "replay_event:L1_LD_MISS:L2_LD_MISS", P4PMU_E_INVALID, "one replay setting" },
		{ "tc_misc:thr=16", P4PMU_E_INVALID, "0 to 15" },
		{ "tc_misc:thr", P4PMU_E_INVALID, "0 to 15" },
		{ "tc_misc:tag=16", P4PMU_E_INVALID, "0 to 15" },
		{ "tc_misc:mask=65536", P4PMU_E_INVALID, "65535" },
		{ "tc_misc:active=some", P4PMU_E_INVALID, "single" },
		{ "tc_misc:active=4", P4PMU_E_INVALID, "single" },
		{ "tc_misc:active=single", P4PMU_E_INVALID, "Hyper-Threading" },
		{ "tc_misc:t1", P4PMU_E_INVALID, "thread 1" },
		{ "tc_misc:p", P4PMU_E_INVALID, "PEBS" },
		{ "memory_loads:pp", P4PMU_E_INVALID, "precision" },
		{ "memory_loads:BOGUS", P4PMU_E_NAME, "edge" },
		{ "tc_misc:period=1", P4PMU_E_INVALID, "period" },
		{ "tc_misc:period=549755813888", P4PMU_E_INVALID, "period" },
		{ "tc_misc:counter=12", P4PMU_E_INVALID, "wired" },
		{ "BSQ_allocation:counter=2", P4PMU_E_INVALID, "wired" },
		{ "tc_misc:counter=18", P4PMU_E_INVALID, "no counter 18" },
		{ "tc_misc:log", P4PMU_E_UNSUPPORTED, "log" },
		{ "ref-cycles", P4PMU_E_UNSUPPORTED, "ref-cycles" },
		{ "instr_retired:0x3", P4PMU_E_AMBIGUOUS, "mask=0x3" },
		{ "INSTR_RETIRED:6000:1:0:1:1", P4PMU_E_NAME, "modifier '1'" },
		{ "INSTR_RETIRED:6000:1:2", P4PMU_E_INVALID, "kernel" },
		{ "replay_event.NBOGUZ", P4PMU_E_NAME, "L1_LD_MISS" },
		{ "x87_FP_uop:TAG4", P4PMU_E_NAME, "TAG3" },
		{ "0x39000/@12", P4PMU_E_SYNTAX, "perfex" },
		{ "0x04000204@12", P4PMU_E_SYNTAX, "perfex" },
		{ "0x39000/0x04000204@18", P4PMU_E_INVALID, "0 to 17" },
		{ "0x39000/0x04000204@4", P4PMU_E_INVALID, "no event" },
		{ "0x04000204/0x39000@12", P4PMU_E_INVALID, "CCCR has reserved" },
		{ "0x39000/0x84000204@12", P4PMU_E_INVALID, "ESCR has reserved" },
		{ "0x39000/0x04000206@12", P4PMU_E_INVALID, "each thread" },
		{ "0x39000/0x04000201@12", P4PMU_E_INVALID, "thread 1" },
		{ "0x39000/0x04002204@12", P4PMU_E_INVALID, "bit 4" },
		{ "0x35000/0x0a000404", P4PMU_E_AMBIGUOUS,
		  "store_port_replay or retired_mispred_branch_type" },
	};

	for (size_t i = 0; i < LENGTH(refused); i++) {
		struct p4pmu_error why = refusal(P4, refused[i].text, refused[i].code);

		assert_contains(why.message, refused[i].says);
		assert_true(why.length > 0 && why.offset < strlen(refused[i].text));
	}
}

TEST(odd_events_get_one_warning_and_sound_ones_none)
{
	static const char *const findings[][2] = {
		{ "cycles:u", NULL },
		{ "packed_SP_retired", NULL },
		{ "PAPI_TOT_CYC", NULL },
		{ "BSQ_allocation", NULL },
		{ "r4c00020f00039000", NULL },
		{ "bus-cycles", NULL },
		{ "IOQ_allocation:OWN:u", NULL },
		{ "cycles:period=9", NULL },
		{ "r4c00000000000000", "mask is empty" },
		{ "page-faults:u", NULL },
		{ "cs:k", NULL },
		{ "cs:u", "kernel mode only" },
		{ "migrations:u", "kernel mode only" },
		{ "cgroup-switches:u", "kernel mode only" },
		{ "tc_misc:u=0:k=0", "every privilege level" },
		{ "tc_misc:thr=15", "never exceeds" },
		{ "tc_misc:thr=15:cmpl:e", "no edges" },
		{ "PAPI_TOT_CYC:u", "user and kernel mode alike" },
		{ "r4c00020001000000", "compare is off" },
		{ "uop_type:TAGLOADS", "only tags" },
		{ "front_end_event:NBOGUS", "uop_type" },
		{ "execution_event:NBOGUS0", "TAGn" },
		{ "replay_event:NBOGUS", "metric" },
		{ "r4c00020000000003", "replay_event" },
		{ "tc_misc:active=none", "halted" },
		{ "snoop:BIT2", "unverified" },
		{ "WC_Buffer:WCB_HITM_EVICT:unverified", "unverified" },
		{ "x87_FP_uop:t1", "both threads" },
		{ "IOQ_active_entries:OWN:u", "ignores :u" },
		{ "BSQ_active_entries:e", "meaningless" },
		{ "FSB_data_activity:DRDY_OWN:DRDY_OTHER", "exclude each other" },
		{ "FSB_data_activity:DBSY_OWN:DBSY_OTHER", "exclude each other" },
		{ "machine_clear:CLEAR:SMCLEAR", "one at a time" },
		{ "cycles:period=8", "without end" },
		{ "tc_misc:force_ovf", "without end" },
		{ "r4c00020500039000", "use :u or :k" },
		{ "r4c00020000000040", "dropped" },
		{ "r4c00022000000000", "dropped" },
	};
	struct p4pmu_machine machine = P4_HT;
	char text[1024];

	for (size_t i = 0; i < LENGTH(findings); i++) {
		struct p4pmu_event event = event_from(machine, findings[i][0]);
		int length = p4pmu_event_warnings(&machine, &event, text, sizeof text);

		if (findings[i][1] ? !strstr(text, findings[i][1]) ||
					     strchr(text, '\n') != text + length - 1
				   : length)
			FAIL_TEST("%s: %s", findings[i][0], text);
	}
	struct p4pmu_event bare = event_from(machine, "0x04000204");
	p4pmu_event_warnings(&machine, &bare, text, sizeof text);
	assert_contains(text, "CCCR/ESCR@counter");
}

TEST(the_thread_swap_moves_levels_and_interrupts)
{
	uint64_t escr = 0x04000204, cccr = 0x04039000;

	p4pmu_netburst_swap_threads(&escr, &cccr);
	assert_int_equal(escr, 0x04000201);
	assert_int_equal(cccr, 0x08039000);
}

TEST(an_escr_alone_gives_every_candidate)
{
	struct p4pmu_machine machine = P4;
	struct p4pmu_event events[8];

	assert_int_equal(p4pmu_netburst_decode(&machine, 0x04000204, 0, 0, events, 8, NULL), 2);
	assert_string_equal(canonical(events[0]).text, "instr_retired:NBOGUSNTAG:u");
	assert_string_equal(canonical(events[1]).text, "machine_clear:CLEAR:u");
	assert_int_equal(p4pmu_netburst_decode(&machine, 0x04000204, 0, 0x3cd, events, 1, NULL), 1);
	assert_string_equal(canonical(events[0]).text, "machine_clear:CLEAR:u");
	assert_int_equal(p4pmu_netburst_decode(&machine, 0x04000204, 0, 0x3a0, NULL, 0, NULL),
			 P4PMU_E_INVALID);
	/* A counter's address tells too. This is BPU_COUNTER0's. */
	assert_int_equal(p4pmu_netburst_decode(&machine, 0x30000404, 0, 0x300, events, 8, NULL), 1);
	assert_string_equal(canonical(events[0]).text, "ITLB_reference:MISS:counter=0:u");
	assert_int_equal(p4pmu_netburst_decode(&machine, 0x04002204, 0x39000, 0, NULL, 0, NULL),
			 P4PMU_E_INVALID);
	machine.pmu = p4pmu_generic();
	assert_int_equal(p4pmu_netburst_decode(&machine, 0, 0, 0, NULL, 0, NULL), P4PMU_E_ARGUMENT);
}

/* The pieces of a register, put together again. */
static uint64_t assemble(const struct p4pmu_event *event, const char *register_name)
{
	struct p4pmu_field field;
	uint64_t value = 0;

	for (size_t i = 0; p4pmu_event_field(event, i, &field) > 0; i++)
		if (!strcmp(field.register_name, register_name))
			value |= field.value << field.low;
	return value;
}

TEST(random_configs_survive_text_fields_and_hardware_values)
{
	struct p4pmu_machine machine = P4_HT;
	uint64_t seed = 1;

	for (int round = 0; round < 20000; round++) {
		uint64_t key = random_below(&seed, 46),
			 mask = random_next(&seed) & the_facts()->events[key].mask;
		uint64_t tag = random_below(&seed, 2)
				       ? (random_next(&seed) & 0xf) << 37 | UINT64_C(1) << 36
				       : 0;
		struct p4pmu_config config = {
			.type = 4,
			.flags = (uint16_t[]){ 0, 5, 6 }[random_below(&seed, 3)],
			.config = key << 57 | mask << 41 | tag | (random_next(&seed) & 0x1fc0000),
		};
		struct p4pmu_netburst_values values = { .size = sizeof values };
		struct p4pmu_event event, again;

		assert_int_equal(p4pmu_event_decode(&machine, &config, &event, NULL), 0);
		struct p4pmu_config back = config_of(event_from(machine, canonical(event).text));
		assert_memory_equal(&back, &config, sizeof config);
		p4pmu_netburst_encode(&event, 0, &values);
		assert_int_equal(p4pmu_netburst_decode(&machine, values.escr, values.cccr,
						       values.escr_address, &again, 1, NULL),
				 1);
		assert_string_equal(canonical(again).text, canonical(event).text);
		assert_int_equal(assemble(&event, "config"), config.config);
		assert_int_equal(assemble(&event, "ESCR"), values.escr);
		assert_int_equal(assemble(&event, "CCCR"), values.cccr);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_tool_s_spelling_gives_the_canonical_name),
		cmocka_unit_test(papi_s_presets_have_its_configs),
		cmocka_unit_test(hardware_values_are_repacked_for_perf),
		cmocka_unit_test(machine_clear_has_the_hardware_s_bits_and_linux_refuses_one),
		cmocka_unit_test(filtered_cycles_go_to_linux_raw_and_not_aliasable),
		cmocka_unit_test(what_the_hardware_does_not_define_is_refused_with_the_cause),
		cmocka_unit_test(odd_events_get_one_warning_and_sound_ones_none),
		cmocka_unit_test(the_thread_swap_moves_levels_and_interrupts),
		cmocka_unit_test(an_escr_alone_gives_every_candidate),
		cmocka_unit_test(random_configs_survive_text_fields_and_hardware_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
