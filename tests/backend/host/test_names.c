/* Event names on scripted hosts that have tables. The configs are those of the vendors' lists. */
#include "support/handles.h"

#include <p4pmu/verdict.h>

struct parsed {
	int status;
	char name[P4PMU_MAX_EVENT_TEXT];
	struct perf_event_attr attr;
	struct p4pmu_event event;
};

static struct parsed parse(struct fake *fake, const char *text)
{
	struct parsed parsed = { 0 };

	parsed.status = fake_parse(fake, text, &parsed.event, 1);
	p4pmu_event_format(&parsed.event, parsed.name, sizeof parsed.name);
	p4pmu_event_to_attr(&parsed.event, &parsed.attr, sizeof parsed.attr, NULL);
	return parsed;
}

static struct fake *server(uint32_t signature)
{
	struct fake *fake = fake_new(signature);

	fake->amd = signature == ZEN_4;
	fake_x86_pmu(fake, "cpu", true);
	fake_pmu_file(fake, "cpu", "format/of_a_later_kernel", "config:50\n");
	fake_pmu_file(fake, "cpu", "events/ref-cycles", "event=0x00,umask=0x03\n");
	fake_pmu_file(fake, "msr", "type", "9\n");
	fake_pmu_file(fake, "msr", "events/tsc", "config=0\n");
	fake_file(fake, TRACEFS "/sched/sched_switch/id", "321\n");
	return fake;
}

TEST(tables_change_no_event_that_works_without_them)
{
	static const char *const names[] = {
		"cycles",
		"ref-cycles",
		"stalled-cycles-frontend",
		"L1-icache-prefetches",
		"LLC-load-misses",
		"task-clock",
		"r0",
		"r3c",
		"r1a8",
		"r5301c2",
		"r8000",
		"r400",
		"r1b7",
		"rffffffffffffffff",
		"0x60006a3",
		"cpu/event=0x3c/",
		"cpu/config=0x2003c/",
		"cpu/event=0xb7,umask=1,offcore_rsp=0xffffffffffffffff/",
		"cpu/config1=5,config2=6/",
		"cpu/event=0xc0,of_a_later_kernel/",
		"cpu/event=0xc4,name=mine,period=9/",
		"cpu/ref-cycles/",
		"slots",
		"topdown-retiring",
		"tsc",
		"msr/tsc/",
		"sched:sched_switch",
	};
	static const char *const modifiers[] = { "",   ":u",   ":k", ":h", ":ukh", ":u=0",
						 ":p", ":ppp", ":e", ":I", ":uI",  ":period=9" };
	static const uint32_t hosts[] = { SKYLAKE, SAPPHIRE_RAPIDS, ZEN_4, 0x106a4, 0x30661 };
	char text[128];

	for (size_t i = 0; i < LENGTH(names) * LENGTH(modifiers); i++) {
		snprintf(text, sizeof text, "%s%s", names[i / LENGTH(modifiers)],
			 modifiers[i % LENGTH(modifiers)]);
		struct fake *fake = server(PENTIUM_III);
		const struct parsed without = parse(fake, text);

		assert_ok(without.status, fake->why);
		for (size_t h = 0; h < LENGTH(hosts); h++) {
			fake->leaves[1][0] = hosts[h];
			fake->amd = hosts[h] == ZEN_4;
			const struct parsed with = parse(fake, text);

			assert_ok(with.status, fake->why);
			assert_string_equal(with.name, without.name);
			assert_memory_equal(&with.attr, &without.attr, sizeof with.attr);
		}
	}
}

static void expect(struct fake *fake, const char *text, const char *name, uint32_t type,
		   uint64_t config)
{
	const struct parsed parsed = parse(fake, text);

	assert_ok(parsed.status, fake->why);
	assert_string_equal(parsed.name, name);
	assert_int_equal(parsed.attr.type, type);
	assert_int_equal(parsed.attr.config, config);
	const struct parsed again = parse(fake, parsed.name);

	assert_memory_equal(&again.attr, &parsed.attr, sizeof again.attr);
	assert_int_equal(fake->descriptors, 0);
}

static void expect_fault(struct fake *fake, const char *text, int code, const char *words)
{
	int status = parse(fake, text).status;

	assert_contains(fake->why.message, words);
	assert_int_equal(status, code);
}

TEST(the_vendors_names_join_the_hosts_own)
{
	struct fake *fake = server(SAPPHIRE_RAPIDS);

	expect(fake, "uops_issued.any:u", "UOPS_ISSUED.ANY:u", 4, 0x1ae);
	expect(fake, "spr::UOPS_ISSUED:ANY", "UOPS_ISSUED.ANY", 4, 0x1ae);
	expect(fake, "cpu/uops_issued.any,cmask=2/k", "cpu/UOPS_ISSUED.ANY:cmask=2/:k", 4,
	       0x20001ae);
	expect(fake, "TSC", "msr/tsc/", 9, 0);
	expect_fault(fake, "cpu/evnt=1/", P4PMU_E_NAME, "cpu has no term or event 'evnt'");
	expect_fault(fake, "UOPS_ISUED.ANY", P4PMU_E_NAME, "UOPS_ISSUED");
	expect(server(ZEN_4), "ex_ret_instr", "ex_ret_instr", 4, 0xc0);

	/* With no PMU in sysfs, the tables still know the terms. */
	expect(fake_new(SKYLAKE), "cpu/event=0xe,umask=1/", "r10e", 4, 0x10e);
}

TEST(an_event_of_sysfs_gets_the_tables_warnings)
{
	struct fake *fake = server(SAPPHIRE_RAPIDS);
	const struct parsed parsed = parse(fake, "cpu/event=0xee,umask=0xee/");
	struct p4pmu_machine machine;
	char warnings[256];

	p4pmu_host_detect(&fake->os, &machine);
	p4pmu_event_warnings(&machine, &parsed.event, warnings, sizeof warnings);
	assert_contains(warnings, "Intel lists no event 0xee");
}

TEST(on_a_hybrid_a_name_is_of_the_biggest_kind_that_has_it)
{
	struct fake *fake = fake_alder_lake();
	char long_text[160];

	expect(fake, "UOPS_ISSUED.ANY", "UOPS_ISSUED.ANY", 4, 0x1ae);
	expect(fake, "topdown_fe_bound.all", "TOPDOWN_FE_BOUND.ALL", 10, 0x71);
	expect(fake, "cpu_atom/uops_issued.any/", "cpu_atom/UOPS_ISSUED.ANY/", 10, 0x0e);
	expect(fake, "cpu_core/uops_issued.any/u", "cpu_core/UOPS_ISSUED.ANY/:u", 4, 0x1ae);
	expect_fault(fake, "cpu_core/TOPDOWN_FE_BOUND.ALL/", P4PMU_E_NAME, "cpu_core has no term");
	expect_fault(fake, "TOPDOWN_FE_BOUND.AL", P4PMU_E_NAME, "no mask or modifier 'AL'");
	expect_fault(fake, "cpu/event=0x3c/", P4PMU_E_NAME, "no PMU called 'cpu'");
	snprintf(long_text, sizeof long_text, "UOPS_ISSUED.ANY:%*s", 120, "u");
	expect_fault(fake, long_text, P4PMU_E_LIMIT, "name one kind");

	const struct parsed on_atom = parse(fake, "TOPDOWN_FE_BOUND.ALL");
	struct p4pmu_machine machine;

	p4pmu_host_detect(&fake->os, &machine);
	assert_int_equal(p4pmu_linux_verdict(&machine, &on_atom.event, NULL), P4PMU_LINUX_UNKNOWN);
}

TEST(on_arm_sysfs_keeps_its_spelling)
{
	struct fake *fake = fake_arm("0x414fd0c1", "0x414fd0c1");

	expect(fake, "inst_retired:u", "armv8_pmuv3_0/inst_retired/:u", 8, 8);
	expect(fake, "INST_RETIRED:u", "INST_RETIRED:u", 4, 8);
	expect(fake, "ld_spec", "LD_SPEC", 4, 0x70);
	expect(fake_arm("0x412fd050", "0x414fd0b1"), "inst_retired", "INST_RETIRED", 9, 8);
}

TEST(a_caller_may_do_without_the_tables)
{
	const struct p4pmu_machine generic = { .size = sizeof generic, .pmu = p4pmu_generic() };
	struct fake *fake = server(SAPPHIRE_RAPIDS);
	struct p4pmu_counters *counters;
	struct p4pmu_event event;

	fake_close(fake, fake_counters(fake, "cycles,r3c", OPTIONS(counters, .machine = &generic)));
	assert_int_equal(p4pmu_event_parse(&generic, "r3c", &event, NULL), 0);
	assert_ok(p4pmu_counters_open_on(&fake->os, &counters, EVENT_ARRAY(&event, 1), NULL,
					 &fake->why),
		  fake->why);
	assert_int_equal(fake_open_event(fake, 0)->attr.config, 0x3c);
	fake_close(fake, counters);
}

TEST(the_mock_is_a_pentium_4_unless_it_is_told_otherwise)
{
	struct fake *fake = server(SAPPHIRE_RAPIDS);
	struct p4pmu_counters *counters;

	assert_ok(p4pmu_counters_open_on(
			  &fake->os, &counters, EVENT_TEXT("instr_retired:NBOGUSNTAG"),
			  &OPTIONS(counters, .backend = P4PMU_BACKEND_MOCK), &fake->why),
		  fake->why);
	assert_contains(notes_of(counters, NULL), "a model of netburst");
	fake_close(fake, counters);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tables_change_no_event_that_works_without_them),
		cmocka_unit_test(the_vendors_names_join_the_hosts_own),
		cmocka_unit_test(an_event_of_sysfs_gets_the_tables_warnings),
		cmocka_unit_test(on_a_hybrid_a_name_is_of_the_biggest_kind_that_has_it),
		cmocka_unit_test(on_arm_sysfs_keeps_its_spelling),
		cmocka_unit_test(a_caller_may_do_without_the_tables),
		cmocka_unit_test(the_mock_is_a_pentium_4_unless_it_is_told_otherwise),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
