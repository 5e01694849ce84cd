/* Names that stand for several tracepoints or PMUs, and perf's terms on scripted hosts. */
#include "support/handles.h"

#include <errno.h>
#include <fnmatch.h>

#include <p4pmu/verdict.h>

#include "backend/host/search.h"
#include "support/attrs.h"

#define ALL_CPUS OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS))

static void add_box(struct fake *fake, const char *pmu, const char *type)
{
	fake_pmu_file(fake, pmu, "type", type);
	fake_pmu_file(fake, pmu, "cpumask", "1\n");
	fake_pmu_file(fake, pmu, "format/event", "config:0-7\n");
}

static struct fake *host(uint32_t signature)
{
	struct fake *fake = fake_new(signature);

	fake_x86_pmu(fake, "cpu", false);
	fake_pmu_file(fake, "cpu", "events/branch-misses", "event=0xc5\n");
	fake_pmu_file(fake, "software", "type", "1\n");
	add_box(fake, "uncore_imc_0", "20\n");
	add_box(fake, "uncore_imc_1", "21\n");
	add_box(fake, "uncore_imc_10", "22\n");
	add_box(fake, "uncore_imc_free_running_0", "23\n");
	fake_pmu_file(fake, "uncore_imc_0", "events/reads", "event=4\n");
	fake_pmu_file(fake, "uncore_imc_1", "events/reads", "event=5\n");
	add_box(fake, "ddr_87e1b0", "30\n");
	add_box(fake, "ddr_87e1c0", "31\n");
	fake_file(fake, TRACEFS "/enable", "0\n");
	fake_file(fake, TRACEFS "/9p/9p_reply/id", "5\n");
	fake_file(fake, TRACEFS "/sched/enable", "0\n");
	fake_file(fake, TRACEFS "/sched/sched_switch/id", "7\n");
	fake_file(fake, TRACEFS "/sched/sched_wakeup/id", "8\n");
	return fake;
}

/* With and without tables, and with tables that veto. */
static const uint32_t signatures[] = { PENTIUM_III, SKYLAKE, KNIGHTS_LANDING };

static struct string names_in(struct fake *fake, const char *text)
{
	struct p4pmu_event events[8];
	struct string all = { "" };
	int count = fake_parse(fake, text, events, LENGTH(events));

	assert_ok(count, fake->why);
	assert_int_equal(fake_parse(fake, text, NULL, 0), count);
	for (int i = 0; i < count; i++) {
		struct p4pmu_event_info info = { .size = sizeof info };

		p4pmu_event_describe(&events[i], &info);
		append(all.text, "%s%s%s%s",
		       info.flags & P4PMU_EVENT_GROUPED ? "+"
		       : i				? " "
							: "",
		       canonical(events[i]).text, *info.label ? " as " : "", info.label);
	}
	return all;
}

static void expect_names(struct fake *fake, const char *text, const char *names)
{
	assert_string_equal(names_in(fake, text).text, names);
}

/* The canonical text must give the same attr. */
static void expect_attr(struct fake *fake, const char *text, struct perf_event_attr wanted)
{
	struct p4pmu_event event;

	assert_ok(fake_parse(fake, text, &event, 1), fake->why);
	assert_attr(text, event, wanted);
	assert_ok(fake_parse(fake, canonical(event).text, &event, 1), fake->why);
	assert_attr(text, event, wanted);
}

static void expect_fault(struct fake *fake, const char *text, int code, const char *words)
{
	int status = fake_parse(fake, text, NULL, 0);

	assert_contains(fake->why.message, words);
	assert_int_equal(status, code);
}

TEST(a_pattern_gives_an_event_for_each_tracepoint)
{
	for (size_t i = 0; i < LENGTH(signatures); i++) {
		struct fake *fake = host(signatures[i]);

		expect_names(fake, "*:*", "9p:9p_reply sched:sched_switch sched:sched_wakeup");
		expect_names(fake, " SCHED : *_W?KE* : k ,cs",
			     "sched:sched_wakeup:k context-switches");
		expect_names(fake, "{s*:sched_[sw]*/name=s/,cs}:D,9p:9p_reply",
			     "sched:sched_switch:pinned as s+sched:sched_wakeup as s"
			     "+context-switches 9p:9p_reply");
		expect_attr(fake, "*:*up/period=2,call-graph=fp/",
			    ATTR(.type = PERF_TYPE_TRACEPOINT, .config = 8, .sample_period = 2,
				 .sample_type = PERF_SAMPLE_CALLCHAIN));
		expect_fault(fake, "cs,sched:x*", P4PMU_E_NAME, "matches 'sched:x*'");
		assert_int_equal(fake->why.offset, 3);
		expect_fault(fake, "sched:*:z", P4PMU_E_NAME, "no mask or modifier 'z'");
		expect_fault(fake, "sched:sched_swich/time/", P4PMU_E_NAME, "sched_switch?");
		expect_fault(fake, "kvm:kvm_exit", P4PMU_E_NAME, "has no system of that name");
	}
	expect_fault(fake_new(SKYLAKE), "a:*", P4PMU_E_NAME, "tracefs is not mounted");
}

TEST(patterns_match_as_libc_s_do)
{
	static const char *const pieces[] = { "a", "B", "_", "*", "?", "[a_]", "[!b]", "[A-c]" };
	uint64_t seed = 1;
	unsigned matches = 0;

	for (int round = 0; round < 20000; round++) {
		char pattern[32] = "", name[8] = "";

		for (unsigned n = random_below(&seed, 6); n--;)
			append(pattern, "%s", pieces[random_below(&seed, LENGTH(pieces))]);
		for (unsigned n = random_below(&seed, 6); n--;)
			append(name, "%c", "aAb_d"[random_below(&seed, 5)]);
		bool fits = p4pmu_fits_pattern(p4pmu_token(pattern, sizeof pattern), name);

		if (fits == !!fnmatch(pattern, name, FNM_CASEFOLD))
			FAIL_TEST("'%s' and '%s'", pattern, name);
		matches += fits;
	}
	assert_in_range(matches, 1000, 19000);
	assert_false(p4pmu_fits_pattern(p4pmu_token("*[a", 3), "ba"));
}

TEST(a_pattern_keeps_to_the_limits)
{
	static char many[P4PMU_MAX_EVENTS * sizeof "cs,"];
	struct fake *fake = host(SKYLAKE);
	struct p4pmu_event events[2];
	struct string text = { "" };

	assert_int_equal(fake_parse(fake, "*:*", events, LENGTH(events)), P4PMU_E_SPACE);
	for (size_t i = 0; i < P4PMU_MAX_EVENTS - 1; i++)
		append(many, "cs,");
	append(many, "sched:*");
	expect_fault(fake, many, P4PMU_E_LIMIT, "a list holds at most");
	append(text.text, "sched:*/name=%0100d/", 0);
	expect_fault(fake, text.text, P4PMU_E_LIMIT, "too long");
}

TEST(a_pmu_takes_common_terms_raw_codes_and_generic_names)
{
	for (size_t i = 0; i < LENGTH(signatures); i++) {
		struct fake *fake = host(signatures[i]);

		expect_attr(
			fake, "software/r0x2,freq=8,name='a,b'/",
			ATTR(.type = PERF_TYPE_SOFTWARE, .config = 2, .freq = 1, .sample_freq = 8));
		expect_attr(fake, "cpu/branch-misses,time/G",
			    ATTR(.type = PERF_TYPE_RAW, .config = 0xc5, .exclude_host = 1,
				 .sample_type = PERF_SAMPLE_TIME));
		expect_attr(fake, "cpu/cycles,period=6/", ATTR(.sample_period = 6));
		expect_attr(fake, "cpu/L1-icache-load-misses/",
			    ATTR(.type = PERF_TYPE_HW_CACHE,
				 .config = PERF_COUNT_HW_CACHE_L1I | PERF_COUNT_HW_CACHE_RESULT_MISS
									     << 16));
		expect_names(fake, "branches/name=b/,r2c4/name=r/u", "branches as b r2c4:u as r");
		expect_fault(fake, "software/cycles/", P4PMU_E_NAME, "no term or event");
		expect_fault(fake, "software/call-graph=x/", P4PMU_E_INVALID, "call-graph=fp");
		assert_int_equal(fake->why.offset, 9);
	}
	expect_names(host(SKYLAKE), "cpu/event=branch-misses/", "cpu/branch-misses/");
	expect_names(host(SKYLAKE), "uops_issued.any/cmask=1/,cpu/uops_issued.any,name=u,time/",
		     "UOPS_ISSUED.ANY:cmask=1 cpu/UOPS_ISSUED.ANY/:time=1 as u");
}

TEST(a_generic_event_may_be_for_one_kind_of_core)
{
	struct fake *fake = fake_new(ALDER_LAKE);
	struct p4pmu_machine machine;
	struct p4pmu_event event;

	fake_hybrid(fake);
	expect_attr(fake, "cpu_atom/branches,period=3/",
		    ATTR(.config = UINT64_C(10) << 32 | PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
			 .sample_period = 3));
	fake_parse(fake, "cpu_atom/branches/", &event, 1);
	p4pmu_host_detect(&fake->os, &machine);
	assert_int_equal(p4pmu_linux_verdict(&machine, &event, NULL), P4PMU_LINUX_UNKNOWN);

	struct p4pmu_counters *counters =
		fake_counters(fake, "cpu_core/LLC-loads/,10:0x3c", ALL_CPUS);

	assert_int_equal(fake_open_count(fake), 2);
	assert_int_equal(fake_open_event(fake, 0)->attr.type, PERF_TYPE_HW_CACHE);
	assert_int_equal(fake_open_event(fake, 0)->attr.config,
			 UINT64_C(4) << 32 | PERF_COUNT_HW_CACHE_LL);
	assert_int_equal(fake_open_event(fake, 1)->attr.type, 10);
	assert_int_equal(fake_open_event(fake, 1)->cpu, 1);
	assert_contains(notes_of(counters, NULL), "counted only on cpu_atom");
	fake_close(fake, counters);
	expect_attr(fake_arm("0x414fd0c1", "0x414fd0c1"), "armv8_pmuv3_0/bus-cycles/",
		    ATTR(.config = PERF_COUNT_HW_BUS_CYCLES));
}

/* The types of the open events, as bits. */
static uint64_t open_types(struct fake *fake)
{
	uint64_t types = 0;

	for (size_t i = 0; i < fake_open_count(fake); i++)
		types |= ONE(fake_open_event(fake, i)->attr.type);
	return types;
}

TEST(a_prefix_or_a_pattern_is_the_sum_of_the_boxes_that_have_the_event)
{
	static const struct {
		const char *text, *name;
		uint64_t types;
	} cases[] = {
		{ "uncore_imc/event=1/", "uncore_imc/event=0x1/", 7 << 20 },
		{ " IMC / Reads /", "imc/reads/", 3 << 20 },
		{ "reads/name=r/", "uncore_imc/reads/ as r", 3 << 20 },
		{ "*imc*/event=1/", "*imc*/event=0x1/", 15 << 20 },
		{ "imc_1/event=1/", "uncore_imc_1/event=0x1/", 1 << 21 },
		{ "imc_free_running/r2/", "uncore_imc_free_running_0/config=0x2/", 1 << 23 },
		{ "ddr//", "ddr//", UINT64_C(3) << 30 },
	};

	for (size_t i = 0; i < LENGTH(cases) * LENGTH(signatures); i++) {
		struct fake *fake = host(signatures[i / LENGTH(cases)]);
		size_t row = i % LENGTH(cases), boxes = bit_count(cases[row].types);
		struct p4pmu_counters *counters = fake_counters(fake, cases[row].text, ALL_CPUS);
		struct p4pmu_count count;

		expect_names(fake, cases[row].text, cases[row].name);
		assert_int_equal(open_types(fake), cases[row].types);
		assert_int_equal(fake_open_count(fake), boxes);
		assert_ok(p4pmu_counters_start(counters, &fake->why), fake->why);
		fake_run(fake, 1000, 7);
		assert_ok(p4pmu_counters_read(counters, &count, 1, &fake->why), fake->why);
		assert_count(count, 7 * boxes, P4PMU_COUNT_EXACT);
		fake_close(fake, counters);
	}
}

TEST(braces_give_a_group_on_each_box_with_that_box_s_config)
{
	struct fake *fake = host(SKYLAKE);
	struct p4pmu_counters *counters =
		fake_counters(fake, "{imc/reads/,imc/event=9/}", ALL_CPUS);

	assert_int_equal(fake_open_count(fake), 5);
	for (size_t i = 0; i < 5; i++) {
		const struct fake_event *event = fake_open_event(fake, i);
		uint32_t type = event->attr.type;

		assert_int_equal(event->cpu, 1);
		assert_int_equal(event->leader->attr.type, type);
		assert_int_equal(event->leader->attr.config, type == 20 ? 4 : type == 21 ? 5 : 9);
	}
	fake_close(fake, counters);
	counters = fake_counters(fake, "{imc/reads/,uncore_imc_0/reads/}", ALL_CPUS);
	assert_int_equal(fake_open_count(fake), 3);
	assert_contains(notes_of(counters, NULL), "several PMUs");
	fake_close(fake, counters);
}

TEST(a_sum_that_would_be_wrong_is_refused)
{
	struct fake *fake = host(SKYLAKE);
	struct p4pmu_counters *counters;
	struct p4pmu_sampler *sampler;
	struct p4pmu_config config;
	struct p4pmu_event event;

	fake_refuses(fake, "imc/reads/", DEFAULTS(counters), P4PMU_E_UNSUPPORTED, "whole CPUs");
	assert_int_equal(fake_try_sampler(fake, &sampler, "imc/reads/", DEFAULTS(sampler)),
			 P4PMU_E_UNSUPPORTED);
	expect_fault(fake, "imc/raeds/", P4PMU_E_NAME, "did you mean reads");
	expect_fault(fake, "imc/event=256/", P4PMU_E_INVALID, "8 bits");
	expect_fault(fake, "*/event=1/", P4PMU_E_AMBIGUOUS, "name one");
	expect_fault(fake, "im/event=1/", P4PMU_E_NAME, "no PMU called");

	fake_parse(fake, "imc/reads/", &event, 1);
	assert_int_equal(p4pmu_event_encode(&event, &config, &fake->why), P4PMU_E_UNSUPPORTED);
	assert_contains(fake->why.message, "sum of several PMUs");
	fake_pmu_file(fake, "uncore_imc_1", "events/reads.scale", "64\n");
	expect_fault(fake, "imc/reads/", P4PMU_E_AMBIGUOUS, "one unit");
	expect_fault(fake, "reads", P4PMU_E_AMBIGUOUS, "uncore_imc_0/reads/");
	fake = fake_new(SKYLAKE);
	assert_int_equal(p4pmu_counters_open_on(&fake->os, &counters, EVENT_ARRAY(&event, 1),
						&ALL_CPUS, &fake->why),
			 P4PMU_E_NO_DEVICE);
}

TEST(counting_keeps_the_settings_that_bear_on_a_count)
{
	struct fake *fake = host(PENTIUM_III);
	struct p4pmu_counters *counters = fake_counters(
		fake, "{r1/freq=9,call-graph=dwarf,overwrite/S,r2:DH}", DEFAULTS(counters));
	const struct perf_event_attr *first = &fake_open_event(fake, 0)->attr,
				     *second = &fake_open_event(fake, 1)->attr;

	assert_true(first->pinned && !first->exclude_guest);
	assert_true(!second->pinned && second->exclude_guest);
	assert_false(first->freq || first->sample_type || first->write_backward);
	assert_string_equal(notes_of(counters, NULL), "");
	fake_close(fake, counters);
	fake_refuses(fake, "cs/inherit/", DEFAULTS(counters), P4PMU_E_CONFLICT, "the scope");
}

TEST(a_refused_breakpoint_gets_its_own_reason)
{
	struct fake *fake = host(SKYLAKE);

	fake->refusal = EINVAL;
	fake_refuses(fake, "mem:3/2", DEFAULTS(counters), P4PMU_E_UNSUPPORTED, "a multiple of it");
	fake->refusal = ENOSPC;
	fake_refuses(fake, "mem:8", DEFAULTS(counters), P4PMU_E_BUSY, "breakpoint registers");
}

TEST(a_default_level_reaches_the_cores_events_only)
{
	struct fake *fake = fake_arm("0x414fd0c1", "0x414fd0c1");
	struct p4pmu_machine machine;
	struct p4pmu_event events[4];

	add_box(fake, "dsu_0", "20\n");
	fake_file(fake, TRACEFS "/sched/sched_switch/id", "7\n");
	p4pmu_host_detect(&fake->os, &machine);
	machine.flags |= P4PMU_MACHINE_USER_BY_DEFAULT;
	for (int tables = 1; tables >= 0; tables--, machine.pmu = p4pmu_generic()) {
		assert_ok(p4pmu_host_parse_on(&fake->os, &machine,
					      "inst_retired,armv8_pmuv3_0/cycles/,dsu//,sched:*",
					      events, LENGTH(events), &fake->why),
			  fake->why);
		for (size_t i = 0; i < LENGTH(events); i++)
			assert_int_equal(attr_from(events[i]).exclude_kernel, i < 2);
	}
}

TEST(a_tool_may_keep_the_names_of_its_own_figures)
{
	struct fake *fake = host(SKYLAKE);
	struct p4pmu_machine machine;
	struct p4pmu_config config;
	struct p4pmu_event events[3];

	expect_fault(fake, "cs,duration_time", P4PMU_E_NAME, "a tool's own figure");
	p4pmu_host_detect(&fake->os, &machine);
	machine.flags |= P4PMU_MACHINE_KEEP_UNKNOWN;
	assert_int_equal(p4pmu_host_parse_on(&fake->os, &machine, "{user_time,cs}:u,none:*", events,
					     LENGTH(events), NULL),
			 3);
	assert_string_equal(canonical(events[0]).text, "user_time:u");
	assert_string_equal(canonical(events[2]).text, "none:*");
	assert_int_equal(p4pmu_event_encode(&events[0], &config, NULL), P4PMU_E_UNSUPPORTED);
}

TEST(a_breakpoint_samples_each_access_by_default)
{
	struct fake *fake = host(SKYLAKE);
	struct p4pmu_sampler *sampler = fake_sampler(fake, "mem:8:w", DEFAULTS(sampler));
	const struct fake_event *last = fake_open_event(fake, fake_open_count(fake) - 1);

	assert_int_equal(last->attr.type, PERF_TYPE_BREAKPOINT);
	assert_false(last->attr.freq);
	assert_int_equal(last->attr.sample_period, 1);
	fake_close_sampler(fake, sampler);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_pattern_gives_an_event_for_each_tracepoint),
		cmocka_unit_test(patterns_match_as_libc_s_do),
		cmocka_unit_test(a_pattern_keeps_to_the_limits),
		cmocka_unit_test(a_pmu_takes_common_terms_raw_codes_and_generic_names),
		cmocka_unit_test(a_generic_event_may_be_for_one_kind_of_core),
		cmocka_unit_test(a_prefix_or_a_pattern_is_the_sum_of_the_boxes_that_have_the_event),
		cmocka_unit_test(braces_give_a_group_on_each_box_with_that_box_s_config),
		cmocka_unit_test(a_sum_that_would_be_wrong_is_refused),
		cmocka_unit_test(counting_keeps_the_settings_that_bear_on_a_count),
		cmocka_unit_test(a_refused_breakpoint_gets_its_own_reason),
		cmocka_unit_test(a_default_level_reaches_the_cores_events_only),
		cmocka_unit_test(a_tool_may_keep_the_names_of_its_own_figures),
		cmocka_unit_test(a_breakpoint_samples_each_access_by_default),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
