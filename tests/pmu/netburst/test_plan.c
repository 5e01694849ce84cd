/* The rules of planning beyond ESCRs and counters. */
#include "facts.h"

#define P4 pentium4(2, 0)
#define P4_HT pentium4(4, P4PMU_MACHINE_HT)
#define SPLIT OPTIONS(plan, .flags = P4PMU_PLAN_SPLIT)

/* "ESCR:counter" for each slot, with a bar between passes; or "!register" for a conflict. */
static struct string layout(struct p4pmu_machine machine, const char *list,
			    struct p4pmu_plan_options options)
{
	const struct attempt *attempt = try_plan(machine, list, options);
	struct string result = { "" };

	if (attempt->status == P4PMU_E_CONFLICT)
		append(result.text, "!%s", attempt->why.register_name);
	else if (attempt->status)
		FAIL_TEST("%s: %s", list, attempt->why.message);
	for (unsigned i = 0, pass = 0; i < attempt->info.slots; i++) {
		struct p4pmu_slot slot = slot_at(attempt->plan, i);

		append(result.text, "%s%s:%u",
		       slot.pass != pass ? " | "
		       : i		 ? " "
					 : "",
		       slot.register_name, (unsigned)slot.counter);
		pass = slot.pass;
	}
	return result;
}

#define assert_layout(machine, list, options, expected)                                            \
	assert_string_equal(layout(machine, list, options).text, expected)

TEST(beside_the_watchdog_cycles_takes_the_alias_and_filtered_cycles_does_not)
{
	struct p4pmu_plan_options options = { .target = P4PMU_TARGET_THREAD0 };

	p4pmu_registers_add(P4.pmu, &options.reserved, "FSB_ESCR0", NULL);
	p4pmu_registers_add(P4.pmu, &options.reserved, "counter0", NULL);
	assert_layout(P4, "cycles", options, "CRU_ESCR2:12");
	struct p4pmu_slot slot = slot_at(try_plan(P4, "cycles", options)->plan, 0);
	assert_int_equal(slot.flags, P4PMU_SLOT_SWAPPED);
	assert_int_equal(config_of(slot.event).config, 0x4801fe0000fc0000);
	assert_layout(P4, "cycles:u", options, "!FSB_ESCR0");
	assert_layout(P4, "cycles:t0", options, "!FSB_ESCR0");
	assert_layout(P4, "global_power_events", options, "!FSB_ESCR0");
	options.flags = P4PMU_PLAN_NO_ALIAS;
	assert_layout(P4, "cycles", options, "!FSB_ESCR0");
}

TEST(a_core_has_one_replay_setting_and_one_front_end_tag)
{
	assert_layout(P4, "replay_event:NBOGUS:L1_LD_MISS,replay_event:NBOGUS:L2_LD_MISS",
		      DEFAULTS(plan), "!PEBS_ENABLE");
	assert_layout(P4_HT, "L1-dcache-load-misses:t0,LLC-load-misses:t1", DEFAULTS(plan),
		      "!PEBS_ENABLE");
	assert_layout(P4, "L1-dcache-load-misses,replay_event:NBOGUS", DEFAULTS(plan),
		      "!PEBS_ENABLE");
	assert_int_equal(
		try_plan(P4, "L1-dcache-load-misses:u,L1-dcache-load-misses:k", DEFAULTS(plan))
			->status,
		0);
	assert_layout(P4, "memory_loads,memory_stores", DEFAULTS(plan), "!front-end tag");
	assert_layout(P4, "memory_loads,uop_type:TAGSTORES", DEFAULTS(plan), "!front-end tag");
	assert_int_equal(
		try_plan(P4, "uop_type:TAGLOADS,uop_type:TAGSTORES", DEFAULTS(plan))->status, 0);
}

TEST(helpers_come_last_and_keep_to_their_escrs)
{
	assert_layout(P4, "split_load_retired,tc_misc", DEFAULTS(plan),
		      "CRU_ESCR2:12 TC_ESCR0:4 SAAT_ESCR1:10");
	assert_layout(P4_HT, "split_store_retired:t1", DEFAULTS(plan), "CRU_ESCR3:14 SAAT_ESCR0:8");
	assert_layout(P4, "IOQ_active_entries:OWN", DEFAULTS(plan), "FSB_ESCR1:2 FSB_ESCR0:0");
	assert_layout(P4, "BSQ_active_entries", DEFAULTS(plan), "BSU_ESCR1:2 BSU_ESCR0:0");
	assert_layout(P4, "BSQ_active_entries", OPTIONS(plan, .target = P4PMU_TARGET_THREAD0),
		      "!BSU_ESCR1");
	assert_layout(P4_HT, "BSQ_active_entries", OPTIONS(plan, .target = P4PMU_TARGET_THREAD1),
		      "!BSU_ESCR0");
	assert_int_equal(
		slot_at(try_plan(P4, "tc_misc,memory_loads", DEFAULTS(plan))->plan, 2).flags,
		P4PMU_SLOT_HELPER);
}

TEST(an_event_that_is_asked_for_serves_as_the_helper)
{
	assert_layout(P4, "BSQ_active_entries:REQ_LEN0,BSQ_allocation:REQ_LEN0", DEFAULTS(plan),
		      "BSU_ESCR1:2 BSU_ESCR0:0");
	assert_layout(P4, "BSQ_active_entries:REQ_LEN0,BSQ_allocation:REQ_LEN1", DEFAULTS(plan),
		      "!BSU_ESCR0");
	assert_layout(P4, "load_port_replay,split_load_retired", DEFAULTS(plan),
		      "SAAT_ESCR1:10 CRU_ESCR2:12");
	assert_layout(P4, "load_port_replay,LLC-load-misses,split_load_retired", SPLIT,
		      "SAAT_ESCR1:10 CRU_ESCR2:12 | CRU_ESCR2:12");
}

TEST(recipes_get_tags_that_nobody_else_uses)
{
	const struct attempt *attempt =
		try_plan(P4, "packed_SP_retired,x87_FP_uop:TAG0:TAG1", DEFAULTS(plan));

	assert_string_equal(canonical(slot_at(attempt->plan, 0).event).text,
			    "execution_event:NBOGUS2");
	assert_string_equal(canonical(slot_at(attempt->plan, 2).event).text,
			    "packed_SP_uop:ALL:TAG2");
	attempt = try_plan(P4, "packed_SP_retired,execution_event:BOGUS0:NBOGUS1:BOGUS2",
			   DEFAULTS(plan));
	assert_string_equal(canonical(slot_at(attempt->plan, 2).event).text,
			    "packed_SP_uop:ALL:TAG3");
	assert_layout(P4, "packed_SP_retired,x87_FP_uop:tag=15", DEFAULTS(plan),
		      "!execution tag 0");
	assert_int_equal(try_plan(P4, "packed_SP_retired,PAPI_TOT_CYC", DEFAULTS(plan))->status, 0);
}

TEST(instructions_include_tagged_ones_only_when_there_are_any)
{
	assert_string_equal(
		canonical(slot_at(try_plan(P4, "instructions,packed_SP_retired", DEFAULTS(plan))
					  ->plan,
				  0)
				  .event)
			.text,
		"instructions");
	assert_int_equal(
		config_of(
			slot_at(try_plan(P4, "instructions,memory_loads", DEFAULTS(plan))->plan, 0)
				.event)
			.config,
		0x4c001e0000000000);
	assert_int_equal(
		config_of(slot_at(try_plan(P4, "PAPI_TOT_INS,PAPI_SR_INS", DEFAULTS(plan))->plan, 0)
				  .event)
			.config,
		0x4c00060000000000);
}

TEST(threads_pins_and_steppings_narrow_the_choice)
{
	struct p4pmu_machine early = P4;

	assert_layout(P4_HT, "instructions:t0,instructions:t1", DEFAULTS(plan),
		      "CRU_ESCR0:12 CRU_ESCR1:14");
	assert_layout(P4_HT, "instructions:t0,instructions:t1,branch-misses", DEFAULTS(plan),
		      "!CRU_ESCR0");
	assert_layout(P4, "0x00039000/0x04000204@17", DEFAULTS(plan), "CRU_ESCR1:17");
	assert_layout(P4, "cache-misses:counter=1", DEFAULTS(plan), "BSU_ESCR0:1");
	assert_layout(P4, "instructions:counter=12,resource_stall:counter=12", DEFAULTS(plan),
		      "!IQ_COUNTER0");
	assert_layout(P4_HT, "memory_loads:p:t1", DEFAULTS(plan), "CRU_ESCR3:17 RAT_ESCR1:14");
	assert_layout(P4_HT, "memory_loads:p:t1,LLC-load-misses:p:t0", DEFAULTS(plan), "!PEBS");
	assert_int_equal(try_plan(P4_HT, "memory_loads:p", DEFAULTS(plan))->status,
			 P4PMU_E_INVALID);
	assert_int_equal(
		try_plan(P4_HT, "cycles:t1", OPTIONS(plan, .target = P4PMU_TARGET_THREAD0))->status,
		P4PMU_E_INVALID);
	assert_int_equal(
		try_plan(P4, "cycles", OPTIONS(plan, .target = P4PMU_TARGET_THREAD1))->status,
		P4PMU_E_INVALID);
	early.signature = 0xf27;
	assert_layout(early, "IOQ_allocation:OWN:counter=2", DEFAULTS(plan), "FSB_ESCR1:2");
	early.signature = 0xf26;
	assert_int_equal(try_plan(early, "IOQ_allocation:OWN:counter=2", DEFAULTS(plan))->status,
			 P4PMU_E_CONFLICT);
}

TEST(cascades_use_exactly_the_wired_pairs)
{
	static const char *const events[] = { "cache-misses", "tc_misc", "x87_FP_uop",
					      "instructions", "instructions" };
	static const char plain[] = " 0>2 2>0 1>3 3>1 4>6 6>4 5>7 7>5 8>10 10>8 9>11 11>9 12>14 "
				    "14>12 13>15 15>13 14>16 15>17 ";
	static const char extended[] = " 16>12 17>15 17>16 16>17 ";
	char list[128], link[16];

	for (unsigned pair = 0; pair < 2 * 18 * 18; pair++) {
		unsigned model = 1 + pair / (18 * 18), from = pair / 18 % 18, to = pair % 18;

		snprintf(list, sizeof list, "%s:period=100:counter=%u,%s:cascade:counter=%u",
			 events[from / 4], from, events[to / 4], to);
		snprintf(link, sizeof link, " %u>%u ", from, to);
		assert_int_equal(!try_plan(pentium4(model, 0), list, DEFAULTS(plan))->status,
				 strstr(plain, link) || (model == 2 && strstr(extended, link)));
	}
	assert_layout(P4, "tc_misc:period=9,instructions:cascade", DEFAULTS(plan),
		      "!cascade wiring");
	assert_int_equal(try_plan(P4, "tc_misc,tc_misc:cascade", DEFAULTS(plan))->status,
			 P4PMU_E_INVALID);
	assert_int_equal(try_plan(P4, "tc_misc:cascade", DEFAULTS(plan))->status, P4PMU_E_INVALID);
}

TEST(passes_keep_together_what_belongs_together)
{
	const struct attempt *attempt = try_plan(
		P4,
		"x87_FP_uop:TAG0,packed_SP_uop,packed_DP_uop,scalar_SP_uop,"
		"execution_event:NBOGUS0,x87_assist:FPSU,branch_retired:MMTP,machine_clear:CLEAR",
		SPLIT);

	assert_int_equal(attempt->info.passes, 2);
	assert_int_equal(slot_at(attempt->plan, 0).index, 0);
	assert_int_equal(slot_at(attempt->plan, 2).index, 4);
	assert_int_equal(slot_at(attempt->plan, 2).pass, 0);

	assert_layout(P4, "LLC-load-misses,{L1-dcache-load-misses,tc_misc}", SPLIT,
		      "CRU_ESCR2:12 | CRU_ESCR2:12 TC_ESCR0:4");
	assert_layout(
		P4, "LLC-load-misses,branches:period=9,tc_misc:cascade,dTLB-load-misses", SPLIT,
		layout(P4, "LLC-load-misses,{branches:period=9,tc_misc:cascade},dTLB-load-misses",
		       SPLIT)
			.text);
	attempt = try_plan(P4, "{LLC-load-misses,L1-dcache-load-misses}", SPLIT);
	assert_int_equal(attempt->info.flags, P4PMU_PLAN_IS_FEWEST | P4PMU_PLAN_HAS_SPLIT_GROUP);
	attempt = try_plan(
		P4, "execution_event:NBOGUS0,x87_FP_uop:TAG0,packed_SP_uop:TAG0,packed_DP_uop:TAG0",
		SPLIT);
	assert_int_equal(attempt->status, P4PMU_E_CONFLICT);
	assert_contains(attempt->why.message, "feed each other");
}

TEST(every_event_at_once_takes_the_passes_that_its_busiest_counters_need)
{
	static char list[4096];

	for (const struct event_fact *fact = the_facts()->events;
	     fact < the_facts()->events + EVENT_FACTS; fact++)
		append(list, ",%s:mask=%u", fact->linux_name, (unsigned)(fact->mask & -fact->mask));
	const struct attempt *attempt = try_plan(pentium4(4, 0), list + 1, SPLIT);

	/* 15 events and 2 helpers want counters 0, 2 and 3. */
	assert_int_equal(attempt->info.slots, 49);
	assert_int_equal(attempt->info.passes, 6);
	assert_int_equal(attempt->info.flags, P4PMU_PLAN_IS_FEWEST);
}

TEST(a_clash_lists_its_events_and_the_counters_that_would_end_it)
{
	assert_contains(try_plan(P4, "branch-misses,instr_retired:BOGUSTAG,uops_retired:BOGUS",
				 DEFAULTS(plan))
				->why.message,
			"branch-misses, instr_retired:BOGUSTAG and uops_retired:BOGUS clash over");
	assert_contains(
		try_plan(P4, "branch-misses:counter=12,resource_stall:counter=12", DEFAULTS(plan))
			->why.message,
		"moves to counter 13, 14, 15, 16 or 17");
}

TEST(a_search_that_is_cut_short_says_so)
{
	const char *nine =
		"1stl_cache_load_miss_retired,2ndl_cache_load_miss_retired,dtlb_load_miss_retired,"
		"dtlb_store_miss_retired,dtlb_all_miss_retired,tagged_mispred_branch,"
		"mob_load_replay_retired,split_load_retired,split_store_retired";

	assert_int_equal(
		try_plan(P4, "cycles,instructions,branches", OPTIONS(plan, .max_steps = 2))->status,
		P4PMU_E_GAVE_UP);
	assert_int_equal(try_plan(P4, nine, SPLIT)->info.flags, P4PMU_PLAN_IS_FEWEST);
	const struct attempt *attempt =
		try_plan(P4, nine, OPTIONS(plan, .flags = P4PMU_PLAN_SPLIT, .max_steps = 30));
	assert_int_equal(attempt->info.passes, 9);
	assert_int_equal(attempt->info.flags, 0);
	attempt = try_plan(P4, nine, OPTIONS(plan, .max_steps = 10));
	assert_int_equal(attempt->status, P4PMU_E_CONFLICT);
	assert_contains(attempt->why.message, "cut short");
}

TEST(writes_set_up_first_and_enable_last)
{
	static const struct p4pmu_write expected[] = {
		{ 0x1, UINT64_MAX, 0x3f2, P4PMU_WRITE_SETUP },
		{ 0x01000002, 0x01ffffff, 0x3f1, P4PMU_WRITE_SETUP },
		{ 0x12000201, UINT64_MAX, 0x3cd, P4PMU_WRITE_SETUP },
		{ 0x0003a000, UINT64_MAX, 0x36e, P4PMU_WRITE_SETUP },
		{ 0x1000, 0x1000, 0x36e, P4PMU_WRITE_ENABLE },
	};
	const struct attempt *attempt =
		try_plan(P4_HT, "LLC-load-misses:u", OPTIONS(plan, .target = P4PMU_TARGET_THREAD1));
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	char used[128];

	assert_int_equal(p4pmu_plan_writes(attempt->plan, 0, writes), LENGTH(expected));
	assert_memory_equal(writes, expected, sizeof expected);
	assert_int_equal(p4pmu_plan_writes(attempt->plan, 1, writes), P4PMU_E_ARGUMENT);
	p4pmu_registers_format(P4_HT.pmu, &attempt->info.used, used, sizeof used);
	assert_string_equal(used, "IQ_COUNTER2, CRU_ESCR3, PEBS_ENABLE");
	assert_int_equal(p4pmu_plan_writes(attempt->plan, 0, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_plan_writes(NULL, 0, writes), P4PMU_E_ARGUMENT);
}

TEST(registers_go_by_every_usual_name)
{
	static const char *const names[][2] = {
		{ " msr_fsb_escr0 ", "FSB_ESCR0" },
		{ "MSR_P4_CRU_ESCR3", "CRU_ESCR3" },
		{ "13", "IQ_COUNTER1" },
		{ "Counter 4", "MS_COUNTER0" },
		{ "IQ_CCCR5", "IQ_COUNTER5" },
		{ "MSR_P4_FLAME_PERFCTR3", "FLAME_COUNTER3" },
		{ "cccr2", "BPU_COUNTER2" },
		{ "0x311", "IQ_COUNTER5" },
		{ "0x360", "BPU_COUNTER0" },
		{ "0x3f2", "PEBS_ENABLE" },
		{ "front-end tag", "front-end tag" },
		{ "SSU_ESCR1", "" },
		{ "counter18", "" },
		{ "MS_CCCR4", "" },
		{ "0x312", "" },
		{ "0xc", "" },
		{ "", "" },
	};
	char text[64];

	for (size_t i = 0; i < LENGTH(names); i++) {
		struct p4pmu_error why = NEW_ERROR;
		struct p4pmu_registers set = { 0 };

		assert_int_equal(p4pmu_registers_add(P4.pmu, &set, names[i][0], &why),
				 *names[i][1] ? 0 : P4PMU_E_NAME);
		p4pmu_registers_format(P4.pmu, &set, text, sizeof text);
		assert_string_equal(text, names[i][1]);
	}
}

TEST(a_set_of_registers_needs_every_argument)
{
	struct p4pmu_registers set = { 0 };

	assert_int_equal(p4pmu_registers_add(NULL, &set, "13", NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_registers_add(p4pmu_generic(), &set, "13", NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_registers_add(P4.pmu, NULL, "13", NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_registers_add(P4.pmu, &set, NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_registers_format(NULL, &set, NULL, 0), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_registers_format(P4.pmu, NULL, NULL, 0), P4PMU_E_ARGUMENT);
}

TEST(each_thread_enables_pebs_for_itself)
{
	/* MSR_PEBS_ENABLE: bit 25 is the thread that writes, and bit 26 its sibling. */
	for (uint32_t target = P4PMU_TARGET_THREAD0; target <= P4PMU_TARGET_THREAD1; target++) {
		const struct attempt *attempt =
			try_plan(P4_HT, "LLC-load-misses:p", OPTIONS(plan, .target = target));

		assert_ok(attempt->status, attempt->why);
		assert_int_equal(written(attempt->plan, 0x3f1) >> 25, 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			beside_the_watchdog_cycles_takes_the_alias_and_filtered_cycles_does_not),
		cmocka_unit_test(a_core_has_one_replay_setting_and_one_front_end_tag),
		cmocka_unit_test(helpers_come_last_and_keep_to_their_escrs),
		cmocka_unit_test(an_event_that_is_asked_for_serves_as_the_helper),
		cmocka_unit_test(recipes_get_tags_that_nobody_else_uses),
		cmocka_unit_test(instructions_include_tagged_ones_only_when_there_are_any),
		cmocka_unit_test(threads_pins_and_steppings_narrow_the_choice),
		cmocka_unit_test(cascades_use_exactly_the_wired_pairs),
		cmocka_unit_test(passes_keep_together_what_belongs_together),
		cmocka_unit_test(
			every_event_at_once_takes_the_passes_that_its_busiest_counters_need),
		cmocka_unit_test(a_clash_lists_its_events_and_the_counters_that_would_end_it),
		cmocka_unit_test(a_search_that_is_cut_short_says_so),
		cmocka_unit_test(writes_set_up_first_and_enable_last),
		cmocka_unit_test(registers_go_by_every_usual_name),
		cmocka_unit_test(a_set_of_registers_needs_every_argument),
		cmocka_unit_test(each_thread_enables_pebs_for_itself),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
