/* Spellings, canonical names, refusals and warnings. */
#include "evtsel_test.h"

struct spelling {
	const char *text;
	uint64_t config, config1;
	const char *canonical;
};

static void check_spellings(struct p4pmu_machine machine, const struct spelling *cases,
			    size_t count)
{
	for (const struct spelling *c = cases; c < cases + count; c++) {
		struct p4pmu_event event = event_from(machine, c->text);
		struct p4pmu_config config = config_of(event);
		struct string name = canonical(event);

		assert_string_equal(name.text, c->canonical);
		assert_int_equal(config.type, RAW);
		assert_int_equal(config.config, c->config);
		assert_int_equal(config.config1, c->config1);
		assert_round_trip(machine, event);
	}
}

TEST(knights_landing_spellings)
{
	static const struct spelling cases[] = {
		{ " knm:: icache . Hit : U ", 0x180, 0, "ICACHE.HIT:u" },
		{ "ICACHE.HIT.k", 0x180, 0, "ICACHE.HIT:k" },
		{ "ICACHE", 0x380, 0, "ICACHE.ACCESSES" },
		{ "ICACHE:e:c=2:MISSES", 0x2040280, 0, "ICACHE.MISSES:edge:cmask=2" },
		{ "ICACHE.HIT:c12:e1:i1", 0xc840180, 0, "ICACHE.HIT:edge:inv:cmask=12" },
		{ "ICACHE:0x2", 0x280, 0, "ICACHE.MISSES" },
		{ "ICACHE:0x7", 0x780, 0, "r780" },
		{ "MACHINE_CLEARS:SMC:t", 0x2001c3, 0, "MACHINE_CLEARS.SMC:any=1" },
		{ "BACLEARS:ANY:any", 0x2001e6, 0, "BACLEARS.ALL:any" },
		{ "UNHALTED_REFERENCE_CYCLES:t", 0x200300, 0, "CPU_CLK_UNHALTED.REF_TSC:any" },
		{ "MACHINE_CLEARS:FP_ASSIST:SMC", 0x5c3, 0, "MACHINE_CLEARS.SMC:FP_ASSIST" },
		{ "rc004", 0xc004, 0, "MEM_UOPS_RETIRED.ALL_LOADS:ALL_STORES" },
		{ "r11c3", 0x11c3, 0, "r11c3" },
		{ "PAGE_WALKS:e=0:WALKS", 0x305, 0, "PAGE_WALKS.CYCLES" },
		{ "r1040305", 0x1040305, 0, "PAGE_WALKS.WALKS:cmask=1" },
		{ "r5301c2", 0x1c2, 0, "UOPS_RETIRED.MS" },
		{ "r108000c0:pp", 0x108000c0, 0, "INST_RETIRED.ANY_P:inv:cmask=16:pp" },
		{ "cycles:c=1", 0x100003c, 0, "CPU_CLK_UNHALTED.THREAD_P:cmask=1" },
		{ "cpu/event=0xc2,umask=0x10,edge,inv,any,cmask=3/u", 0x3a410c2, 0,
		  "UOPS_RETIRED.ALL:edge:inv:cmask=3:any:u" },
		{ "OFFCORE_RESPONSE_1", 0x2b7, 0x18000,
		  "OFFCORE_RESPONSE_1.ANY_REQUEST.ANY_RESPONSE" },
		{ "OFFCORE_RESPONSE_0:DDR", 0x1b7, 0x181808000,
		  "OFFCORE_RESPONSE.ANY_REQUEST.DDR" },
		{ "OFFCORE_RESPONSE_0:PARTIAL_WRITES", 0x2b7, 0x10100,
		  "OFFCORE_RESPONSE.PARTIAL_WRITES.ANY_RESPONSE" },
		{ "OFFCORE_RESPONSE:DDR:DMND_RFO:MCDRAM:DMND_DATA_RD:c=1", 0x10001b7, 0x181e00003,
		  "OFFCORE_RESPONSE:DEMAND_DATA_RD:DEMAND_RFO:DDR:MCDRAM:cmask=1" },
		{ "OFFCORE_RESPONSE.DEMAND_RFO.PF_L2_RFO.DDR_NEAR.DDR_FAR", 0x1b7, 0x181800022,
		  "OFFCORE_RESPONSE.ANY_RFO.DDR" },
		{ "OFFCORE_RESPONSE_1:0x200001", 0x2b7, 0x200001, "OFFCORE_RESPONSE_1:0x200001" },
		{ "r1b7:offcore_rsp=0x10001", 0x1b7, 0x10001,
		  "OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_RESPONSE" },
		{ "cpu/event=0xb7,umask=2,offcore_rsp=0x14800/", 0x2b7, 0x14800,
		  "OFFCORE_RESPONSE.STREAMING_STORES.ANY_RESPONSE" },
		{ "r1b7", 0x1b7, 0, "OFFCORE_RESPONSE:0x0" },
	};

	check_spellings(KNL, cases, LENGTH(cases));
}

TEST(sierra_forest_spellings)
{
	static const struct spelling cases[] = {
		{ "L2_LINES_IN:E:e", 0x40425, 0, "L2_LINES_IN.E:edge" },
		{ "L2_LINES_IN.S:e", 0x40225, 0, "L2_LINES_IN.S:edge" },
		{ "BACLEARS", 0x1e6, 0, "BACLEARS.ANY" },
		{ "TOPDOWN_FE_BOUND", 0x71, 0, "TOPDOWN_FE_BOUND.ALL" },
		{ "r1071", 0x1071, 0, "TOPDOWN_FE_BOUND.ITLB_MISS" },
		{ "r10001cd", 0x10001cd, 0, "ARITH.IDIV_ACTIVE" },
		{ "ARITH.IDIV_ACTIVE:c=2", 0x20001cd, 0, "ARITH.IDIV_OCCUPANCY:cmask=2" },
		{ "cpu/event=0xd0,umask=5,ldlat=64/pp", 0x5d0, 64,
		  "MEM_UOPS_RETIRED.LOAD_LATENCY_GT_64:pp" },
		{ "MEM_UOPS_RETIRED.LOAD_LATENCY_GT_4:ldlat=30", 0x5d0, 30,
		  "MEM_UOPS_RETIRED.LOAD_LATENCY:ldlat=30" },
		{ "cpu/event=0x27,umask=2,snoop_rsp=0xff00000001/", 0x227, 0xff00000001,
		  "r227:snoop_rsp=0xff00000001" },
		{ "OFFCORE_RESPONSE_1:DEMAND_RFO", 0x2b7, 0x10002,
		  "OCR_1.DEMAND_RFO.ANY_RESPONSE" },
		{ "OCR:L3_HIT.SNOOP_HITM:DEMAND_RFO:DEMAND_DATA_RD", 0x1b7, 0x10003c0003,
		  "OCR:DEMAND_DATA_RD:DEMAND_RFO:L3_HIT.SNOOP_HITM" },
		{ "OCR:0x8000000000000001", 0x1b7, 0x8000000000000001, "OCR:0x8000000000000001" },
		{ "r00c5:log:u", 0xc5, 0, "BR_MISP_RETIRED.ALL_BRANCHES:log:u" },
		/* Linux would refuse to log the generic config. */
		{ "LLC-load-misses:log", 0x1b7, 0x3f04000001, "LLC-load-misses:log" },
	};

	check_spellings(SRF, cases, LENGTH(cases));
}

TEST(a_number_that_its_name_would_not_allow_stays_a_number)
{
	static const struct spelling cases[] = {
		{ "rff000300", 0xff000300, 0, "rff000300" },
		{ "r40300", 0x40300, 0, "r40300" },
		{ "branches:cmask=1:log", 0x10000c4, 0, "r10000c4:log" },
	};
	static const struct spelling offcore_with_umask2 = { "rd8000000012a:edge", 0xd8000004012a,
							     0, "rd8000004012a" };

	check_spellings(MACHINE(p4pmu_pmu_find("skx", NULL)), cases, LENGTH(cases));
	check_spellings(MACHINE(p4pmu_pmu_find("lnl_lnc", NULL)), &offcore_with_umask2, 1);
}

TEST(refusals_name_cause_and_cure)
{
	static const struct {
		const char *pmu, *text;
		int status;
		const char *part;
	} cases[] = {
		{ "knl", "ICACHE.HIT:MISSES", P4PMU_E_INVALID, "do not combine" },
		{ "knl", "MACHINE_CLEARS:SMC:ANY", P4PMU_E_AMBIGUOUS, "any=1" },
		{ "knl", "ICACHE:0x2:HIT", P4PMU_E_INVALID, "do not combine" },
		{ "knl", "cpu/config=0x1b7,config1=1/offcore_rsp=2", P4PMU_E_INVALID,
		  "already has a value" },
		{ "knl", "ICACHE.HIT:t1", P4PMU_E_UNSUPPORTED, "no modifier 't1'" },
		{ "srf", "OCR:x", P4PMU_E_NAME, "choose from DEMAND_DATA_RD, DEMAND_RFO" },
		{ "knl", "ICACHE.HIT:0x2", P4PMU_E_INVALID, "stands alone" },
		{ "knl", "ICACHE:0x100", P4PMU_E_INVALID, "at most 0xff" },
		{ "knl", "ICACHE:c=256", P4PMU_E_INVALID, "255" },
		{ "knl", "ICACHE:c=1:cmask=2", P4PMU_E_INVALID, "two different values" },
		{ "knl", "ICACHE:ldlat=3", P4PMU_E_NAME,
		  "HIT, MISSES, ACCESSES, edge, inv, cmask, any, log" },
		{ "knl", "ICAHCE.HIT", P4PMU_E_NAME, "did you mean ICACHE.HIT" },
		{ "knl", "ICACHE.", P4PMU_E_SYNTAX, "missing" },
		{ "knl", ".HIT", P4PMU_E_NAME, "no event" },
		{ "knl", "cycles:THREAD_P", P4PMU_E_NAME, "choose from edge" },
		{ "knl", "OFFCORE_RESPONSE.ANY_RAED", P4PMU_E_NAME, "did you mean ANY_READ" },
		{ "knl", "OFFCORE_RESPONSE:ANY_REQUEST:BUS_LOCKS", P4PMU_E_INVALID, "ANY_REQUEST" },
		{ "knl", "OFFCORE_RESPONSE:DDR:OUTSTANDING", P4PMU_E_INVALID, "stand alone" },
		{ "knl", "OFFCORE_RESPONSE:ANY_RESPONSE:DDR", P4PMU_E_INVALID, "stand alone" },
		{ "knl", "OFFCORE_RESPONSE:DDR:0x1", P4PMU_E_INVALID, "names or one number" },
		{ "knl", "OFFCORE_RESPONSE:0x1:DDR", P4PMU_E_INVALID, "names or one number" },
		{ "knl", "OFFCORE_RESPONSE:0x1:0x2", P4PMU_E_INVALID, "names or one number" },
		{ "knl", "OFFCORE_RESPONSE:offcore_rsp", P4PMU_E_INVALID, "offcore_rsp=N" },
		{ "knl", "OFFCORE_RESPONSE_1:OUTSTANDING", P4PMU_E_INVALID, "OFFCORE_RESPONSE_0" },
		{ "knl", "OFFCORE_RESPONSE.PARTIAL_WRITES.OUTSTANDING", P4PMU_E_INVALID,
		  "lacks 0x100" },
		{ "knl", "cpu/event=0xb7,umask=1,offcore_rsp=0x10100/", P4PMU_E_INVALID,
		  "umask 2" },
		{ "knl", "cpu/event=0xb7,umask=1,offcore_rsp=0x10070/", P4PMU_E_INVALID,
		  "bits 0x10 " },
		{ "knl", "r100", P4PMU_E_INVALID, "0xc0, 0x3c and 0x300" },
		{ "knl", "ref-cycles:c=1", P4PMU_E_INVALID, "0x13c" },
		{ "knl", "r8000000c4", P4PMU_E_INVALID, "0x800000000 are reserved" },
		{ "knl", "branches:ppp", P4PMU_E_INVALID, "beyond :pp" },
		{ "knl", "branches:c=1:p", P4PMU_E_INVALID, "PEBS takes no edge" },
		{ "knl", "instructions:t:p", P4PMU_E_INVALID, "PEBS takes no edge" },
		{ "knl", "ref-cycles:p", P4PMU_E_INVALID, "only on general counters" },
		{ "knl", "branches:log", P4PMU_E_INVALID, "cannot log" },
		{ "srf", "LD_BLOCKS", P4PMU_E_AMBIGUOUS,
		  "DATA_UNKNOWN, STORE_FORWARD, ADDRESS_ALIAS" },
		{ "grr", "MEM_LOAD_UOPS_L3_MISS_RETIRED", P4PMU_E_AMBIGUOUS, "LOCAL_DRAM, ALL" },
		{ "grr", "MEM_LOAD_UOPS_MISC_RETIRED", P4PMU_E_NAME, "grr PMU has no event" },
		{ "grr", "MEM_BOUND_STALLS_LOAD.LLC_HIT_NOSNOOP", P4PMU_E_NAME, "has no mask" },
		{ "grr", "OCR.DEMAND_DATA_RD.REMOTE_DRAM", P4PMU_E_NAME, "has no mask" },
		{ "srf", "OCR.L3_MISS", P4PMU_E_INVALID, "needs a request" },
		{ "srf", "OCR.DEMAND_RFO.L3_HIT", P4PMU_E_NAME, "L3_HIT.SNOOP_HITM" },
		{ "srf", "OCR.DEMAND_RFO:x", P4PMU_E_NAME, "inv, cmask, offcore_rsp" },
		{ "srf", "MEM_UOPS_RETIRED.LOAD_LATENCY:ldlat=65536", P4PMU_E_INVALID, "65535" },
		{ "srf", "MEM_UOPS_RETIRED:ldlat=3:ALL", P4PMU_E_INVALID, "no extra register" },
		{ "srf", "cycles:any", P4PMU_E_INVALID, "no any-thread bit" },
		{ "srf", "r8000000c4", P4PMU_E_INVALID, "write :log" },
		{ "srf", "branches:e:log", P4PMU_E_INVALID, "takes no edge" },
		{ "srf", "r300:log", P4PMU_E_INVALID, "REF_TSC_P" },
		{ "srf", "r300:ppp", P4PMU_E_INVALID, "REF_TSC_P" },
		{ "srf", "branches:period=127:ppp", P4PMU_E_INVALID, "at least 128" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_error why = NEW_ERROR;
		struct p4pmu_event event;
		int status = p4pmu_event_parse(&MACHINE(p4pmu_pmu_find(cases[i].pmu, NULL)),
					       cases[i].text, &event, &why);

		if (status != cases[i].status || !why.length)
			FAIL_TEST("%s gives %d: %s", cases[i].text, status, why.message);
		assert_contains(why.message, cases[i].part);
	}
	event_from(SRF, "branches:period=128:ppp");
}

TEST(a_typo_gets_its_place_and_the_nearest_mask)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_event event;

	assert_int_equal(p4pmu_event_parse(&KNL, "ICACHE.MISES:u", &event, &why), P4PMU_E_NAME);
	assert_int_equal(why.offset, 7);
	assert_int_equal(why.length, 5);
	assert_string_equal(why.suggestion, "MISSES");
}

TEST(odd_events_get_a_warning)
{
	static const char *const cases[][2] = {
		{ "r7777", "no event 0x77 with umask 0x77" },
		{ "r5b01c2", "0x5b0000 are ignored" },
		{ "cpu/event=0xc4,offcore_rsp=1/", "no register for its config1" },
		{ "cpu/event=0xc4,config2=1/", "config2" },
		{ "LLC-store-misses", "reserved bits" },
		{ "ICACHE.HIT:inv", "no cmask" },
		{ "ICACHE.HIT:any", "confirmed only" },
		{ "OFFCORE_RESPONSE:0x1", "may count nothing" },
		{ "OFFCORE_RESPONSE:0x10000", "may count nothing" },
		{ "OFFCORE_RESPONSE:0x4000010001", "OUTSTANDING is meant to stand alone" },
		{ "OFFCORE_RESPONSE:0x18001", "ANY_REQUEST is meant to stand alone" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_event event = event_from(KNL, cases[i][0]);
		struct string warnings = warnings_of(KNL, event);

		assert_contains(warnings.text, cases[i][1]);
	}
	struct p4pmu_event plain = event_from(KNL, "cycles:any:inv:c=1");
	struct string none = warnings_of(KNL, plain);
	assert_string_equal(none.text, "");
}

static void check_fields(struct p4pmu_machine machine, const char *text, const char *expected)
{
	struct p4pmu_event event = event_from(machine, text);
	struct p4pmu_field field;
	char all[512] = "";

	for (size_t i = 0; p4pmu_event_field(&event, i, &field) == 1; i++)
		if (field.value)
			snprintf(all + strlen(all), sizeof all - strlen(all), " %s.%s@%u+%u=%llx",
				 field.register_name, field.name, field.low, field.width,
				 (unsigned long long)field.value);
	assert_string_equal(all + 1, expected);
}

TEST(fields_and_facts)
{
	struct p4pmu_event_info info = { .size = sizeof info };
	struct p4pmu_event event = event_from(KNL, "ICACHE.HIT:any");

	assert_int_equal(p4pmu_event_describe(&event, &info), 0);
	assert_int_equal(info.flags, P4PMU_EVENT_NATIVE | P4PMU_EVENT_THREAD_SHARED);
	assert_string_equal(info.description, "Instruction fetches that hit the instruction cache");
	check_fields(KNL, "cycles:e:i:t:c=9",
		     "config.cmask@24+8=9 config.inv@23+1=1 config.any@21+1=1 config.edge@18+1=1 "
		     "config.event@0+8=3c");
	check_fields(KNL, "OFFCORE_RESPONSE_1.ANY_RFO.DDR",
		     "config.umask@8+8=2 config.event@0+8=b7 OFFCORE_RSP_1.response@16+48=18180 "
		     "OFFCORE_RSP_1.request@0+16=22");
	check_fields(SRF, "MEM_UOPS_RETIRED.LOAD_LATENCY_GT_32",
		     "config.umask@8+8=5 config.event@0+8=d0 PEBS_LD_LAT_THRESHOLD.ldlat@0+16=20");
}

TEST(any_valid_config_has_a_name_that_parses_back)
{
	static const uint64_t codes[] = {
		0x04, 0x05, 0x27, 0x3c, 0xb7, 0xb7, 0xb7, 0xc3, 0xcd, 0xd0
	};
	static const uint64_t bits[] = { 0x1,	       0x22,	     0x100,	   0x3081,
					 0x8000,       0x10000,	     0x80200000,   0x101000000,
					 0x1800180000, 0x10003c0000, 0x3fbfc00000, 0x4000000000 };
	uint64_t seed = 5;
	unsigned valid = 0;

	for (unsigned i = 0; i < 30000; i++) {
		struct p4pmu_machine machine = i % 2 ? KNL : i % 4 ? SRF : GRR;
		struct p4pmu_config config = { .type = RAW,
					       .config =
						       codes[random_below(&seed, LENGTH(codes))] };
		struct p4pmu_event event;

		config.config |= random_below(&seed, i % 5 ? 7 : 256) << 8;
		config.config |= i % 3 ? 0 : random_next(&seed) & 0x03a40000;
		for (unsigned n = random_below(&seed, 4); n; n--)
			config.config1 |= bits[random_below(&seed, LENGTH(bits))];
		if (p4pmu_event_decode(&machine, &config, &event, NULL) < 0)
			continue;
		valid++;
		assert_int_equal(config_of(event).config, config.config);
		assert_round_trip(machine, event);
	}
	assert_true(valid > 20000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(knights_landing_spellings),
		cmocka_unit_test(sierra_forest_spellings),
		cmocka_unit_test(a_number_that_its_name_would_not_allow_stays_a_number),
		cmocka_unit_test(refusals_name_cause_and_cure),
		cmocka_unit_test(a_typo_gets_its_place_and_the_nearest_mask),
		cmocka_unit_test(odd_events_get_a_warning),
		cmocka_unit_test(fields_and_facts),
		cmocka_unit_test(any_valid_config_has_a_name_that_parses_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
