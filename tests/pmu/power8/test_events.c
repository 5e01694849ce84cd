/* Single events: names, codes, fields, validity and Linux's verdict. */
#include <ctype.h>
#include <inttypes.h>

#include "power8_test.h"

#include "pmu/power8/power8.h"

static int verdict_of(struct p4pmu_config config)
{
	return p4pmu_linux_group(&POWER8, &config, 1, 0, NULL, NULL);
}

/* The hash is FNV-1a over "NAME hex\n" for libpfm4's list, sorted in lower case. */
TEST(the_table_is_libpfm4s)
{
	struct p4pmu_entry entry = { .size = sizeof entry };
	uint64_t hash = UINT64_C(0xcbf29ce484222325);
	unsigned events = 0, refused = 0, renamed = 0;
	char line[160];

	for (size_t i = 0; p4pmu_pmu_entry(p4pmu_power8(), i, &entry) == 1; i++) {
		if (entry.kind != P4PMU_ENTRY_EVENT)
			continue;
		struct p4pmu_event event = event_from(POWER8, entry.name);
		struct p4pmu_config config = { .type = RAW, .config = config_of(event).config };

		assert_string_equal(canonical(event).text, entry.name);
		snprintf(line, sizeof line, "%s %" PRIx64 "\n", entry.name, config.config);
		for (char *c = line; *c; c++) {
			hash = (hash ^ (uint8_t)*c) * UINT64_C(0x100000001b3);
			*c = (char)tolower(*c);
		}
		line[strlen(entry.name)] = '\0';
		event = event_from(POWER8, line);
		assert_string_equal(canonical(event).text, entry.name);
		refused += p4pmu_linux_verdict(&POWER8, &event, NULL) == P4PMU_LINUX_EINVAL;
		assert_int_equal(p4pmu_event_decode(&POWER8, &config, &event, NULL), 0);
		renamed += strcmp(canonical(event).text, entry.name) != 0;
		events++;
	}
	assert_int_equal(events, 1063);
	assert_int_equal(hash, UINT64_C(0x313c989cde847bbf));
	assert_int_equal(refused, 103);
	assert_int_equal(renamed, 1); /* 0xf084 has two names */
}

TEST(spellings)
{
	static const struct {
		const char *text;
		uint64_t code;
		const char *canonical;
	} cases[] = {
		{ " power8::pm_cyc : U ", 0x1e, "PM_CYC:u" },
		{ "PM_CYC:kh", 0x1e, "PM_CYC:kh" },
		{ "0x1001e", 0x1001e, "PM_CYC:pmc=1" },
		{ "PM_BRU_FIN:pmc=1", 0x10068, "PM_BRU_FIN" },
		{ "PM_L1_PREF", 0xd8b8, "PM_LSU_L1_PREF" },
		{ "mem_access", 0x10401e0, "PM_MRK_INST_CMPL:sample_mode=1" },
		{ "pm_ld_miss_l1_alt", 0x400f0, "PM_LD_MISS_L1_ALT" },
		{ "r1e054", 0x1e054, "PM_CMPLU_STALL_ALT" },
		{ "r13e35340401e0", 0x13e35340401e0,
		  "PM_MRK_INST_CMPL:sample_mode=20:thresh_sel=1:thresh_stop=5:thresh_start=3:"
		  "thresh_cmp=318" },
		{ "PM_L1MISS_LAT_EXC_32:thresh_cmp=0x20", 0x2067200201e6,
		  "PM_L1MISS_LAT_EXC_32:thresh_cmp=32" },
		{ "PM_CYC:ifm=2:bhrb:ebb:pmc=4", 0xe00000000004001e,
		  "PM_CYC:pmc=4:ebb:bhrb:ifm=2" },
		{ "cpu/event=0x600f4/", 0x600f4, "PM_RUN_CYC" },
		{ "cpu/pmcxsel=0x42,unit=12,pmc=4,cache_sel=6/u", 0x64c042,
		  "PM_DATA_ALL_FROM_L3:u" },
		{ "cpu/pmcxsel=1,mark,combine,sample_mode=3,thresh_sel=4,thresh_stop=5,"
		  "thresh_start=6,thresh_cmp=7/",
		  0x76583000901, "r76583000901" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_event event = event_from(POWER8, cases[i].text);

		assert_int_equal(config_of(event).config, cases[i].code);
		assert_string_equal(canonical(event).text, cases[i].canonical);
	}
}

TEST(refusals_give_the_reason)
{
	static const struct {
		const char *text;
		int status;
		const char *reason;
	} cases[] = {
		{ "PM_RUN_CCY", P4PMU_E_NAME, "PM_RUN_CYC" },
		{ "PM_", P4PMU_E_NAME, "PM_" },
		{ "PM_ZZZ", P4PMU_E_NAME, "PM_ZZZ" },
		{ "PM_ST_FIN_ALT", P4PMU_E_NAME, "PM_ST_FIN_ALT" },
		{ "PM_CYC:thresh_cnp=1", P4PMU_E_NAME, "thresh_cmp" },
		{ "PM_CYC:sample_mode=32", P4PMU_E_INVALID, "31" },
		{ "PM_CYC:ifm=1:ifm=2", P4PMU_E_INVALID, "contradicts" },
		{ "PM_BRU_FIN:pmc=2", P4PMU_E_INVALID, "belongs to PMC1" },
		{ "r14242", P4PMU_E_INVALID, "0x200 of" },
		{ "r1340000001c040", P4PMU_E_INVALID, "0x10000000000000 of" },
		{ "r7001e", P4PMU_E_INVALID, "no PMC7" },
		{ "PM_CYC:pmc=5", P4PMU_E_INVALID, "only PM_RUN_INST_CMPL" },
		{ "PM_RUN_CYC:thresh_sel=1", P4PMU_E_INVALID, "only PM_RUN_CYC" },
		{ "PM_CYC:thresh_cmp=0x9f", P4PMU_E_INVALID, "mantissa" },
		{ "rc18082", P4PMU_E_INVALID, "second L3 bank" },
		{ "PM_CYC:ebb", P4PMU_E_INVALID, "name its counter" },
		{ "PM_BRU_FIN:bhrb", P4PMU_E_INVALID, "only an EBB" },
		{ "cpu/config=2,config1=1/", P4PMU_E_INVALID, "config1" },
		{ "ref-cycles", P4PMU_E_UNSUPPORTED, "no event" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_error why = NEW_ERROR;
		struct p4pmu_event event;

		assert_int_equal(p4pmu_event_parse(&POWER8, cases[i].text, &event, &why),
				 cases[i].status);
		assert_contains(why.message, cases[i].reason);
		assert_true(why.length > 0);
	}
}

TEST(odd_events_get_a_warning)
{
	static const char *const cases[][2] = {
		{ "PM_SUSPENDED", "counts nothing" },
		{ "r1f0ff", "no known event" },
		{ "PM_CYC:sample_mode=1", "sample_mode is ignored" },
		{ "r1100fc", "cache_sel is ignored" },
		{ "PM_MRK_FAB_RSP_MATCH:thresh_cmp=0x80", "fabric match ignores" },
		{ "PM_CYC:ifm=1", "ifm is ignored" },
		{ "PM_BRU_FIN:ebb", "pinned and exclusive" },
		{ "mem_access", "" },
		{ "PM_DATA_ALL_FROM_L3", "" },
		{ "PM_L2_RCLD_DISP", "" },
	};
	char text[512];

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_event event = event_from(POWER8, cases[i][0]);

		assert_int_equal(p4pmu_event_warnings(&POWER8, &event, text, sizeof text) > 0,
				 cases[i][1][0] != 0);
		assert_contains(text, cases[i][1]);
	}
}

TEST(random_codes_round_trip)
{
	static const uint64_t bases[] = { 0x1e, 0x401e0, 0x400f0, 0x30156, 0x600f4, 0x67200301ea };
	uint64_t seed = 8;
	unsigned valid = 0;

	for (unsigned i = 0; i < 20000; i++) {
		struct p4pmu_config config = { .type = RAW, .config = bases[i % LENGTH(bases)] };
		struct p4pmu_event event;

		for (unsigned flips = random_below(&seed, 6); flips; flips--)
			config.config ^= UINT64_C(1) << random_below(&seed, 64);
		if (p4pmu_event_decode(&POWER8, &config, &event, NULL)) {
			assert_int_equal(verdict_of(config), P4PMU_LINUX_EINVAL);
			continue;
		}
		event = event_from(POWER8, canonical(event).text);
		assert_int_equal(config_of(event).config, config.config);
		valid++;
	}
	assert_true(valid > 5000);
}

TEST(fields)
{
	static const unsigned low[] = { 63, 62, 60, 40, 36, 32, 29, 24, 20, 16, 12, 11, 8, 0 };
	static const unsigned width[] = { 1, 1, 2, 10, 4, 4, 3, 5, 4, 4, 4, 1, 1, 8 };
	static const int values[] = { 1, 0, 2, 318, 3, 5, 1, 20, 6, 4, 12, 0, 1, 0x42 };
	struct p4pmu_event event = event_from(POWER8, "ra0013e353464c142");
	struct p4pmu_field field;
	uint64_t code = 0;
	unsigned i;

	for (i = 0; p4pmu_event_field(&event, i, &field) == 1; i++) {
		assert_int_equal(field.low, low[i]);
		assert_int_equal(field.width, width[i]);
		assert_int_equal(field.value, values[i]);
		code |= field.value << field.low;
	}
	assert_int_equal(i, LENGTH(low));
	assert_int_equal(code, config_of(event).config);
}

TEST(alternatives)
{
	/* Without and with the run latch taken as set. */
	static const uint64_t cases[][2][3] = {
		{ { 0x1e }, { 0x1e, 0x600f4 } },
		{ { 0x2 }, { 0x2, 0x500fa } },
		{ { 0x600f4, 0x200f4 }, { 0x600f4, 0x200f4, 0x1e } },
		{ { 0x400fa, 0x500fa }, { 0x400fa, 0x500fa, 0x2 } },
		{ { 0x400f0, 0x3e054 }, { 0x400f0, 0x3e054 } },
		{ { 0x10400f0 }, { 0x10400f0 } },
	};

	for (size_t i = 0; i < 2 * LENGTH(cases); i++) {
		const uint64_t *expected = cases[i / 2][i % 2];
		uint64_t codes[MAX_ALTERNATIVES] = { 0 };

		assert_int_equal(p4pmu_power8_alternatives(expected[0], i % 2, codes),
				 1 + !!expected[1] + !!expected[2]);
		assert_memory_equal(codes, expected, sizeof codes);
	}
}

/* Linux's driver maps them to these names. */
TEST(generic_and_cache_events)
{
	static const char *const cases[][2] = {
		{ "cycles", "PM_CYC" },
		{ "instructions", "PM_INST_CMPL" },
		{ "cache-references", "PM_LD_REF_L1" },
		{ "cache-misses", "PM_LD_MISS_L1" },
		{ "branches", "PM_BRU_FIN" },
		{ "branch-misses", "PM_BR_MPRED_CMPL" },
		{ "stalled-cycles-frontend", "PM_GCT_NOSLOT_CYC" },
		{ "stalled-cycles-backend", "PM_CMPLU_STALL" },
		{ "L1-dcache-loads", "PM_LD_REF_L1" },
		{ "L1-dcache-load-misses", "PM_LD_MISS_L1" },
		{ "L1-dcache-store-misses", "PM_ST_MISS_L1" },
		{ "L1-dcache-prefetches", "PM_LSU_L1_PREF" },
		{ "L1-icache-loads", "PM_INST_FROM_L1" },
		{ "L1-icache-load-misses", "PM_L1_ICACHE_MISS" },
		{ "L1-icache-stores", "PM_L1_DEMAND_WRITE" },
		{ "L1-icache-prefetches", "PM_IC_PREF_WRITE" },
		{ "LLC-loads", "PM_DATA_FROM_L3" },
		{ "LLC-load-misses", "PM_DATA_FROM_L3MISS" },
		{ "LLC-stores", "PM_L2_ST" },
		{ "LLC-store-misses", "PM_L2_ST_MISS" },
		{ "LLC-prefetches", "PM_L3_PREF_ALL" },
		{ "dTLB-load-misses", "PM_DTLB_MISS" },
		{ "iTLB-load-misses", "PM_ITLB_MISS" },
		{ "branch-loads", "PM_BRU_FIN" },
		{ "branch-load-misses", "PM_BR_MPRED_CMPL" },
	};
	char text[64];

	for (size_t i = 0; i < LENGTH(cases); i++) {
		/* A field modifier makes a generic event the native one. */
		snprintf(text, sizeof text, "%s:ifm=0", cases[i][0]);
		struct p4pmu_event event = event_from(POWER8, text);

		assert_string_equal(canonical(event).text, cases[i][1]);
	}
}

TEST(generic_verdicts)
{
	/* For each cache: read, write and prefetch, as access and miss. U is EOPNOTSUPP. */
	static const char *const caches[] = { "..U..U", "...I.U", ".....U", "U.IIII",
					      "U.IIII", "..IIII", "IIIIII", "IIIIII" };

	for (unsigned id = 0; id < 11; id++)
		assert_int_equal(
			verdict_of((struct p4pmu_config){ .type = HARDWARE, .config = id }),
			id == 6 || id > 8 ? P4PMU_LINUX_EOPNOTSUPP : P4PMU_LINUX_OK);
	for (unsigned i = 0; i < 6 * LENGTH(caches); i++) {
		struct p4pmu_config config = { .type = CACHE,
					       .config = i / 6 | i % 6 / 2 << 8 | i % 2 << 16 };
		char expected = caches[i / 6][i % 6];

		assert_int_equal(verdict_of(config), expected == '.'   ? P4PMU_LINUX_OK
						     : expected == 'U' ? P4PMU_LINUX_EOPNOTSUPP
								       : P4PMU_LINUX_EINVAL);
	}
	assert_int_equal(verdict_of((struct p4pmu_config){ .type = CACHE, .config = 0x300 }),
			 P4PMU_LINUX_EINVAL);
	assert_int_equal(verdict_of((struct p4pmu_config){ .type = CACHE, .config = 0x30000 }),
			 P4PMU_LINUX_EINVAL);
}

TEST(sampling_verdicts)
{
	struct p4pmu_config config = { .type = RAW, .flags = P4PMU_CONFIG_SAMPLES, .config = 0x1e };
	struct p4pmu_config led_by_software[] = { { .type = 1 },
						  { .type = RAW, .config = 0x800000000001001e } };

	for (unsigned filter = 0; filter < 16; filter++) { /* any, calls, returns, indirect calls */
		config.branch_filter = filter << 3 | (filter != 0);
		assert_int_equal(verdict_of(config),
				 filter < 3 ? P4PMU_LINUX_OK : P4PMU_LINUX_EOPNOTSUPP);
	}
	assert_int_equal(p4pmu_linux_group(&POWER8, led_by_software, 2, 0, NULL, NULL),
			 P4PMU_LINUX_EINVAL);
	led_by_software[1].flags = P4PMU_CONFIG_SAMPLES;
	assert_int_equal(verdict_of(led_by_software[1]), P4PMU_LINUX_EINVAL);
}

TEST(descriptions)
{
	struct p4pmu_event_info info = { .size = sizeof info };
	static const char *const cases[][2] = {
		{ "PM_DTLB_MISS", "Data TLB misses" },
		{ "r400f0", "Loads that miss the L1 data cache" },
		{ "PM_DISP_WT", "" },
		{ "r1f0ff", "" },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct p4pmu_event event = event_from(POWER8, cases[i][0]);

		assert_int_equal(p4pmu_event_describe(&event, &info), 0);
		assert_string_equal(info.description, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_table_is_libpfm4s),
		cmocka_unit_test(spellings),
		cmocka_unit_test(refusals_give_the_reason),
		cmocka_unit_test(odd_events_get_a_warning),
		cmocka_unit_test(random_codes_round_trip),
		cmocka_unit_test(fields),
		cmocka_unit_test(alternatives),
		cmocka_unit_test(generic_and_cache_events),
		cmocka_unit_test(generic_verdicts),
		cmocka_unit_test(sampling_verdicts),
		cmocka_unit_test(descriptions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
