/* The host's own event names, on scripted hosts. */
#include "support/handles.h"

#include <errno.h>

#include <p4pmu/verdict.h>

static struct fake *rich_host(void)
{
	static const char *const files[][2] = {
		{ SYSFS_PMUS "/imc/type", "17\n" },
		{ SYSFS_PMUS "/imc/format/event", "config:0-7,32-35\n" },
		{ SYSFS_PMUS "/imc/format/edge", "config:18\n" },
		{ SYSFS_PMUS "/imc/format/core", "config1:8-15\n" },
		{ SYSFS_PMUS "/imc/format/far", "config9:0-7\n" },
		{ SYSFS_PMUS "/imc/events/reads", "event=0x304,edge\n" },
		{ SYSFS_PMUS "/imc/events/reads.scale", "6.103515625e-5\n" },
		{ SYSFS_PMUS "/imc/events/reads.unit", "MiB\n" },
		{ SYSFS_PMUS "/imc/events/slots", "event=1,core=?\n" },
		{ SYSFS_PMUS "/ring/type", "18\n" },
		{ SYSFS_PMUS "/ring/events/slots", "config=2\n" },
		{ TRACEFS "/enable", "0\n" },
		{ TRACEFS "/sched/enable", "0\n" },
		{ TRACEFS "/sched/filter", "\n" },
		{ TRACEFS "/sched/sched_switch/id", "321\n" },
	};
	struct fake *fake = fake_new(SKYLAKE);

	for (size_t i = 0; i < LENGTH(files); i++)
		fake_file(fake, files[i][0], files[i][1]);
	return fake;
}

TEST(sysfs_and_tracefs_give_events_that_parse_back)
{
	static const struct {
		const char *text, *name;
		struct p4pmu_config config;
	} cases[] = {
		{ "imc/reads/", "imc/reads/", { .type = 17, .config = 0x300040004 } },
		{ " READS ", "imc/reads/", { .type = 17, .config = 0x300040004 } },
		{ "IMC/ Reads , EDGE = 0 /",
		  "imc/reads,edge=0x0/",
		  { .type = 17, .config = 0x300000004 } },
		{ "imc/slots,core=3/",
		  "imc/slots,core=0x3/",
		  { .type = 17, .config = 1, .config1 = 0x300 } },
		{ "imc/config=9,config2=0x10/",
		  "imc/config=0x9,config2=0x10/",
		  { .type = 17, .config = 9, .config2 = 16 } },
		{ "ring//", "ring//", { .type = 18 } },
		{ "ring/slots/k", NULL, { .type = 18, .config = 2, .flags = P4PMU_EXCLUDE_USER } },
		{ "ring/slots,period=9/", NULL, { .type = 18, .config = 2 } },
		{ "Sched : Sched_Switch", "sched:sched_switch", { .type = 2, .config = 321 } },
		{ "sched:sched_switch:k",
		  "sched:sched_switch:k",
		  { .type = 2, .config = 321, .flags = P4PMU_EXCLUDE_USER } },
		{ "cpu/config=5/", "r5", { .type = 4, .config = 5 } },
	};
	struct fake *fake = rich_host();
	struct p4pmu_event_info info = { .size = sizeof info };
	struct p4pmu_event event, again;
	struct p4pmu_config config;
	char name[P4PMU_MAX_EVENT_TEXT];

	for (size_t i = 0; i < LENGTH(cases); i++) {
		assert_ok(fake_parse(fake, cases[i].text, &event, 1), fake->why);
		p4pmu_event_encode(&event, &config, NULL);
		config.flags &= (uint16_t)~P4PMU_EXCLUDE_HV;
		assert_memory_equal(&config, &cases[i].config, sizeof config);
		p4pmu_event_format(&event, name, sizeof name);
		if (cases[i].name)
			assert_string_equal(name, cases[i].name);
		assert_ok(fake_parse(fake, name, &again, 1), fake->why);
		assert_memory_equal(&event, &again, sizeof event);
	}
	fake_parse(fake, "reads", &event, 1);
	p4pmu_event_describe(&event, &info);
	assert_true(info.scale == 1.0 / 16384);
	assert_string_equal(info.unit, "MiB");
}

static void expect_fault(struct fake *fake, const char *text, int code, const char *words)
{
	int status = fake_parse(fake, text, NULL, 0);

	assert_contains(fake->why.message, words);
	assert_int_equal(status, code);
	assert_int_equal(fake->descriptors, 0);
}

TEST(a_named_event_of_the_cpu_goes_through_the_tables)
{
	struct fake *fake = fake_new(KNIGHTS_LANDING);
	struct p4pmu_event event;
	char name[64];

	fake_file(fake, SYSFS_PMUS "/cpu/type", "4\n");
	fake_file(fake, SYSFS_PMUS "/cpu/format/event", "config:0-7\n");
	fake_file(fake, SYSFS_PMUS "/cpu/events/branch-misses", "event=0xc5\n");
	assert_ok(fake_parse(fake, "cpu/branch-misses/u", &event, 1), fake->why);
	p4pmu_event_format(&event, name, sizeof name);
	assert_string_equal(name, "BR_MISP_RETIRED.ALL_BRANCHES:u");
	assert_int_equal(fake_parse(fake, "cpu/branch-missus/", &event, 1), P4PMU_E_NAME);
}

TEST(a_bad_host_name_gets_cause_and_cure)
{
	static const char *const damaged[] = { "", "nosuch=1", "event=x", "edge=2" };
	struct fake *fake = rich_host();

	expect_fault(fake, "cs,imc/raeds/", P4PMU_E_NAME, "config core edge event");
	assert_string_equal(fake->why.suggestion, "reads");
	assert_int_equal(fake->why.offset, 7);
	expect_fault(fake, "imx/reads/", P4PMU_E_NAME, "it has: imc ring");
	expect_fault(fake, "../reads/", P4PMU_E_NAME, "no PMU");
	expect_fault(fake, "imc/reads.unit/", P4PMU_E_NAME, "no term");
	expect_fault(fake, "imc/reads", P4PMU_E_SYNTAX, "/");
	expect_fault(fake, "imc/event=0x1000/", P4PMU_E_INVALID, "12 bits");
	expect_fault(fake, "imc/event=many/", P4PMU_E_SYNTAX, "needs a number");
	expect_fault(fake, "imc/slots/", P4PMU_E_SYNTAX, "parameter");
	expect_fault(fake, "slots", P4PMU_E_AMBIGUOUS, "imc/slots/");
	expect_fault(fake, "imc/far=1/", P4PMU_E_CORRUPT, "format/far");
	expect_fault(fake, "imc/edge,edge,edge,edge,edge,edge,edge,edge,edge,edge,edge,edge,edge/",
		     P4PMU_E_LIMIT, "config=");
	expect_fault(fake, "sched:sched_swich", P4PMU_E_NAME, "did you mean sched_switch");
	expect_fault(fake, "cylces:u", P4PMU_E_NAME, "did you mean cycles");
	for (size_t i = 0; i < LENGTH(damaged); i++) {
		fake_file(fake, SYSFS_PMUS "/imc/events/bad", damaged[i]);
		expect_fault(fake, "imc/bad/", P4PMU_E_CORRUPT, "events/bad");
	}
	fake_file(fake, SYSFS_PMUS "/imc/events/reads.scale", "nan\n");
	expect_fault(fake, "imc/reads/", P4PMU_E_CORRUPT, "events/reads");
	fake_file(fake, SYSFS_PMUS "/ring/type", "a number far too long to be a number\n");
	expect_fault(fake, "ring//", P4PMU_E_CORRUPT, "ring/type");
	fake_file(fake, TRACEFS "/enable", "")->error = EACCES;
	expect_fault(fake, "sched:sched_switch", P4PMU_E_NAME, "may not read");
	expect_fault(fake_new(SKYLAKE), "sched:sched_switch", P4PMU_E_NAME, "mount -t tracefs");
}

static int collect_name(void *text, const struct p4pmu_entry *entry)
{
	p4pmu_print(text, "%s ", entry->name);
	return ((struct text *)text)->length >= ((struct text *)text)->size ? 7 : 0;
}

TEST(the_listing_has_events_and_nothing_else)
{
	char names[256];
	struct text text = p4pmu_text(names, sizeof names);
	const struct os *os = &rich_host()->os;

	assert_int_equal(p4pmu_host_list_on(os, collect_name, &text), 0);
	assert_string_equal(names, "imc/reads/ imc/slots/ ring/slots/ sched:sched_switch ");
	text = p4pmu_text(names, 4);
	assert_int_equal(p4pmu_host_list_on(os, collect_name, &text), 7);
	assert_int_equal(text.length, strlen("imc/reads/ "));
	assert_int_equal(p4pmu_host_list(NULL, NULL), P4PMU_E_ARGUMENT);
}

static struct p4pmu_event host_event(struct fake *fake, const char *text)
{
	struct p4pmu_event event;

	assert_ok(fake_parse(fake, text, &event, 1), fake->why);
	return event;
}

static struct fake *host_with_cpu(uint32_t signature)
{
	struct fake *fake = fake_new(signature);

	fake_file(fake, SYSFS_PMUS "/cpu/type", "4\n");
	fake_file(fake, SYSFS_PMUS "/cpu/format/event", "config:0-7\n");
	fake_file(fake, SYSFS_PMUS "/cpu/format/umask", "config:8-15\n");
	fake_file(fake, SYSFS_PMUS "/cpu/format/ldlat", "config1:0-15\n");
	fake_file(fake, SYSFS_PMUS "/cpu/events/mem-loads", "event=0xd0,umask=0x5,ldlat=3\n");
	fake_file(fake, SYSFS_PMUS "/cpu/events/retired", "event=0xc4\n");
	return fake;
}

TEST(no_term_is_dropped_for_a_later_one)
{
	static const uint32_t hosts[] = { SKYLAKE, 0xa06f3 };
	struct p4pmu_config config;
	struct p4pmu_event event;

	for (size_t i = 0; i < LENGTH(hosts); i++) {
		struct fake *fake = host_with_cpu(hosts[i]);

		expect_fault(fake, "cpu/ldlat=30,mem-loads/", P4PMU_E_INVALID,
			     "put mem-loads first");
		expect_fault(fake, "cpu/event=1,event=4/", P4PMU_E_INVALID, "contradicts");
		expect_fault(fake, "cpu/config=2,config=4/", P4PMU_E_INVALID, "contradicts");
		expect_fault(fake, "cpu/config=0x3c,event=0xc0/", P4PMU_E_INVALID, "contradicts");
		expect_fault(fake, "cpu/retired,period=5,period=7/", P4PMU_E_INVALID,
			     "contradicts");
		expect_fault(fake, "cpu/retired,mem-loads/", P4PMU_E_INVALID, "second event");
		event = host_event(fake, "cpu/mem-loads,ldlat=30/");
		p4pmu_event_encode(&event, &config, NULL);
		assert_int_equal(config.config1, 30);
	}
	event = host_event(host_with_cpu(SKYLAKE), "cpu/event=0x3c,config=0x100/");
	p4pmu_event_encode(&event, &config, NULL);
	assert_int_equal(config.config, 0x13c);
}

static struct p4pmu_event_info info_of(struct fake *fake, const char *text)
{
	struct p4pmu_event_info info = { .size = sizeof info };
	struct p4pmu_event event = host_event(fake, text);

	p4pmu_event_describe(&event, &info);
	return info;
}

TEST(an_event_keeps_its_label_and_knows_if_it_is_a_snapshot)
{
	struct fake *fake = host_with_cpu(KNIGHTS_LANDING);
	char text[256];

	assert_string_equal(info_of(fake, "cpu/event=0xc4,name=br/").label, "br");
	assert_string_equal(info_of(fake, "cpu/name='a.b',retired/u").label, "a.b");
	fake = rich_host();
	assert_string_equal(info_of(fake, "imc/name=in,reads/").label, "in");
	assert_string_equal(info_of(fake, "imc/reads/").label, "");
	snprintf(text, sizeof text, "imc/reads,name=%0101d/", 0);
	expect_fault(fake, text, P4PMU_E_LIMIT, "name= of 100 bytes");
	assert_false(info_of(fake, "imc/reads/").flags & P4PMU_EVENT_SNAPSHOT);
	fake_file(fake, SYSFS_PMUS "/imc/events/reads.snapshot", "1\n");
	assert_true(info_of(fake, "imc/reads/").flags & P4PMU_EVENT_SNAPSHOT);
}

struct parsing {
	struct fake *fake;
	unsigned count;
};

/* On the real host if there is no scripted one. */
static int parse_entry(void *context, const struct p4pmu_entry *entry)
{
	struct parsing *parsing = context;
	struct p4pmu_error why = { .size = sizeof why };

	if (strchr(entry->description, '?'))
		return 0;
	if (parsing->fake)
		host_event(parsing->fake, entry->name);
	else
		assert_ok(p4pmu_host_parse_list(NULL, entry->name, NULL, 0, &why), why);
	parsing->count++;
	return 0;
}

TEST(all_that_a_scripted_host_lists_parses)
{
	struct parsing parsing = { rich_host(), 0 };
	struct fake *fake = parsing.fake;
	uint64_t attr[17];

	fake_file(fake, TRACEFS "/iommu/map/id", "7\n");
	fake_file(fake, TRACEFS "/reads/done/id", "8\n");
	fake_file(fake, TRACEFS "/ftrace/bprint/format", "\n");
	fake_file(fake, SYSFS_PMUS "/cxl_pmu_mem0.0/type", "19\n");
	fake_file(fake, SYSFS_PMUS "/cxl_pmu_mem0.0/format/filter", "config3:4-11\n");
	fake_file(fake, SYSFS_PMUS "/cxl_pmu_mem0.0/events/req.rd", "config=1,filter=0x12\n");
	assert_int_equal(p4pmu_host_list_on(&fake->os, parse_entry, &parsing), 0);
	assert_int_equal(parsing.count, 6);

	struct p4pmu_event event = host_event(fake, "cxl_pmu_mem0.0/req.rd,name=x/");
	assert_int_equal(p4pmu_event_to_attr(&event, attr, sizeof attr, NULL), 0);
	assert_int_equal(attr[1], 1);
	assert_int_equal(attr[16], 0x120);
	assert_int_equal(p4pmu_event_to_attr(&event, attr, 128, NULL), P4PMU_E_SPACE);
}

TEST(all_that_this_host_lists_parses)
{
	struct parsing parsing = { NULL, 0 };

	assert_int_equal(p4pmu_host_list(parse_entry, &parsing), 0);
	if (!parsing.count)
		skip_missing("events in sysfs or tracefs");
}

TEST(a_term_of_a_missing_cpu_pmu_is_blamed_on_the_host)
{
	struct fake *fake = rich_host();

	fake->leaves[1][0] = PENTIUM_III;
	expect_fault(fake, "cpu/event=0xd1/", P4PMU_E_NAME, "no PMU called 'cpu'");
	expect_fault(fake, "cpu/event=0xd1/", P4PMU_E_NAME, "it has: imc ring");
}

TEST(the_verdict_on_an_event_of_sysfs_is_unknown)
{
	struct fake *fake = rich_host();
	struct p4pmu_machine machine;

	p4pmu_host_detect(&fake->os, &machine);
	struct p4pmu_event event = host_event(fake, "imc/reads/u");

	assert_int_equal(p4pmu_linux_verdict(&machine, &event, NULL), P4PMU_LINUX_UNKNOWN);
	event = host_event(fake, "sched:sched_switch");
	assert_int_equal(p4pmu_linux_verdict(&machine, &event, NULL), P4PMU_LINUX_OK);
}

TEST(the_longest_name_is_the_one_that_the_refusal_states)
{
	struct fake *fake = rich_host();
	struct p4pmu_event event;
	const char *edges = "edge=0x1,edge=0x1,edge=0x1,edge=0x1,edge=0x1,";
	char name[256], limit[64];
	uint64_t config = 1;
	int length;

	/* Each turn adds a digit. */
	do {
		length = snprintf(name, sizeof name, "imc/%s%sconfig=%#llx/", edges, edges,
				  (unsigned long long)config);
		config <<= 4;
	} while (fake_parse(fake, name, &event, 1) == 1 && config);
	assert_true(config > 0x10);
	snprintf(limit, sizeof limit, "longer than %d bytes", length - 1);
	assert_contains(fake->why.message, limit);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sysfs_and_tracefs_give_events_that_parse_back),
		cmocka_unit_test(a_named_event_of_the_cpu_goes_through_the_tables),
		cmocka_unit_test(a_bad_host_name_gets_cause_and_cure),
		cmocka_unit_test(the_listing_has_events_and_nothing_else),
		cmocka_unit_test(no_term_is_dropped_for_a_later_one),
		cmocka_unit_test(an_event_keeps_its_label_and_knows_if_it_is_a_snapshot),
		cmocka_unit_test(all_that_a_scripted_host_lists_parses),
		cmocka_unit_test(all_that_this_host_lists_parses),
		cmocka_unit_test(a_term_of_a_missing_cpu_pmu_is_blamed_on_the_host),
		cmocka_unit_test(the_verdict_on_an_event_of_sysfs_is_unknown),
		cmocka_unit_test(the_longest_name_is_the_one_that_the_refusal_states),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
