/* The groups that a list becomes on hosts whose tables only advise. */
#include "support/handles.h"

#define SEVEN_ON_BOTH                                                                              \
	"BR_INST_RETIRED.ALL_BRANCHES,BR_INST_RETIRED.COND,BR_INST_RETIRED.COND_TAKEN,"            \
	"BR_INST_RETIRED.FAR_BRANCH,BR_INST_RETIRED.INDIRECT,BR_INST_RETIRED.NEAR_CALL,"           \
	"BR_INST_RETIRED.NEAR_RETURN"

static struct p4pmu_count counts[16];

static void read_all(struct fake *fake, struct p4pmu_counters *counters)
{
	assert_ok(p4pmu_counters_read(counters, counts, counters->count, &fake->why), fake->why);
}

/* The open hardware events as type:config in hex, with braces round each group. */
static const char *groups_of(struct fake *fake)
{
	static char words[1024];
	struct text text = p4pmu_text(words, sizeof words);

	for (size_t i = 0; i < fake_open_count(fake); i++) {
		const struct fake_event *event = fake_open_event(fake, i);

		if (event->attr.type != PERF_TYPE_SOFTWARE)
			p4pmu_print(&text, "%s%x:%llx",
				    event->leader != event ? " "
				    : text.length	   ? "} {"
							   : "{",
				    event->attr.type, (unsigned long long)event->attr.config);
	}
	p4pmu_put(&text, "}");
	return words;
}

static void expect_groups(struct fake *fake, const char *text, const char *groups)
{
	struct p4pmu_counters *counters = fake_counters(fake, text, DEFAULTS(counters));

	assert_string_equal(groups_of(fake), groups);
	fake_close(fake, counters);
}

static struct fake *server(uint32_t signature)
{
	struct fake *fake = fake_new(signature);

	fake->amd = signature == ZEN_4;
	fake->extended_leaves[1][2] = 1 << 23;
	fake_x86_pmu(fake, "cpu", signature == SAPPHIRE_RAPIDS);
	return fake;
}

TEST(without_a_vendors_name_the_groups_are_those_that_were_written)
{
	expect_groups(server(SAPPHIRE_RAPIDS),
		      "cycles,{r1ae,cpu/event=0xc4/},stalled-cycles-frontend",
		      "{0:0} {4:1ae 4:c4} {0:7}");
	expect_groups(server(SAPPHIRE_RAPIDS), "cycles,UOPS_ISSUED.ANY,stalled-cycles-frontend",
		      "{0:0 4:1ae} {0:7}");
}

TEST(a_pass_leaves_the_watchdog_its_counter)
{
	const char *six = "ex_ret_instr,ex_ret_ops,ex_ret_brn,ex_ret_brn_misp,ex_ret_brn_tkn,"
			  "ex_ret_brn_far";
	struct fake *fake = server(ZEN_4);

	expect_groups(fake, six, "{4:c0 4:c1 4:c2 4:c3 4:c4 4:c6}");
	fake_file(fake, WATCHDOG, "1\n");
	expect_groups(fake, six, "{4:c0 4:c1 4:c2 4:c3 4:c4} {4:c6}");
}

TEST(slots_comes_to_lead_the_top_down_metrics)
{
	struct fake *fake = server(SAPPHIRE_RAPIDS);

	expect_groups(fake, "topdown-retiring,cycles,r8100", "{4:400 4:8000 0:0 4:8100}");
	expect_groups(fake, "topdown-retiring,slots", "{4:400 4:8000}");
	fake_refuses(fake, "{slots:k,topdown-retiring:u}", DEFAULTS(counters), P4PMU_E_MISCOUNT,
		     "privilege levels of slots");
}

TEST(a_name_is_counted_on_each_kind_that_has_it)
{
	struct fake *fake = fake_alder_lake();

	expect_groups(fake, "UOPS_ISSUED.ANY,instructions,r3c",
		      "{4:1ae 0:400000001 4:3c} {a:e 0:a00000001 a:3c}");
	expect_groups(fake, "{UOPS_ISSUED.ANY,UOPS_EXECUTED.THREAD}:cmask=2",
		      "{4:20001ae 4:20001b1} {a:200000e}");
	expect_groups(fake, "TOPDOWN_FE_BOUND.ALL,cpu_core/UOPS_ISSUED.ANY/", "{4:1ae} {a:71}");
	expect_groups(fake, "adl_grt::UOPS_ISSUED:ANY", "{a:e}");
	expect_groups(fake_arm("0x412fd050", "0x414fd0b1"), "INST_RETIRED,cycles",
		      "{9:8 0:900000000} {8:8 0:800000000}");
}

static void run_on(struct fake *fake, int cpu, uint64_t ns, uint64_t count)
{
	for (size_t i = 0; i < fake_open_count(fake); i++) {
		struct fake_event *event = fake_open_event(fake, i);
		bool is_here = event->attr.type == PERF_TYPE_SOFTWARE
				       ? event->cpu == cpu
				       : event->attr.type == (cpu ? 10 : 4);

		if (!event->leader->enabled)
			continue;
		event->enabled_ns += ns;
		event->running_ns += is_here ? ns : 0;
		event->value += is_here ? count : 0;
	}
}

TEST(a_task_that_moves_between_kinds_is_summed)
{
	struct fake *fake = fake_alder_lake();
	struct p4pmu_counters *counters =
		fake_counters(fake, "TOPDOWN_FE_BOUND.ALL,UOPS_ISSUED.ANY,UOPS_EXECUTED.THREAD",
			      DEFAULTS(counters));

	p4pmu_counters_start(counters, NULL);
	run_on(fake, 0, 700, 1000);
	run_on(fake, 1, 300, 10);
	read_all(fake, counters);
	assert_count(counts[0], 10, P4PMU_COUNT_EXACT);
	assert_count(counts[1], 1010, P4PMU_COUNT_EXACT);
	assert_count(counts[2], 1000, P4PMU_COUNT_EXACT);
	assert_contains(notes_of(counters, counts), "FE_BOUND.ALL: counted only on cpu_atom");
	assert_contains(notes_of(counters, counts), "THREAD: counted only on cpu_core");
	assert_null(strstr(notes_of(counters, counts), "UOPS_ISSUED"));
	fake_close(fake, counters);
	fake_refuses(fake, "UOPS_ISSUED.ANY,TOPDOWN_FE_BOUND.ALL",
		     OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = "0")),
		     P4PMU_E_UNSUPPORTED,
		     "TOPDOWN_FE_BOUND.ALL: its PMU serves none of these CPUs");
}

TEST(every_kind_has_the_same_passes)
{
	struct fake *fake = fake_alder_lake();
	struct p4pmu_counters *counters = fake_counters(
		fake, SEVEN_ON_BOTH, OPTIONS(counters, .flags = P4PMU_COUNTERS_BY_PASS));
	unsigned exact = 0;

	/* The small core has six counters. */
	assert_int_equal(counters->passes, 2);
	p4pmu_counters_start(counters, NULL);
	run_on(fake, 0, 700, 1000);
	run_on(fake, 1, 300, 10);
	read_all(fake, counters);
	for (size_t i = 0; i < 7; i++)
		exact += counts[i].state == P4PMU_COUNT_EXACT && counts[i].count == 1010;
	assert_true(exact == 6 || exact == 1);
	p4pmu_counters_select(counters, 1, NULL);
	run_on(fake, 1, 1000, 1010);
	read_all(fake, counters);
	for (size_t i = 0; i < 7; i++)
		assert_count(counts[i], 2020, P4PMU_COUNT_SCALED);
	fake_close(fake, counters);
}

TEST(a_pass_of_one_kind_takes_time_on_all_cpus)
{
	struct fake *fake = fake_alder_lake();
	struct p4pmu_counters *counters =
		fake_counters(fake, "FRONTEND_RETIRED.DSB_MISS,UOPS_ISSUED.ANY",
			      OPTIONS(counters, .flags = P4PMU_COUNTERS_BY_PASS,
				      .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)));

	assert_int_equal(counters->passes, 2);
	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 100, 5);
	p4pmu_counters_select(counters, 1, NULL);
	fake_run(fake, 100, 5);
	read_all(fake, counters);
	assert_count(counts[0], 10, P4PMU_COUNT_SCALED);
	assert_count(counts[1], 20, P4PMU_COUNT_SCALED);
	fake_close(fake, counters);
}

TEST(a_sampler_takes_a_name_on_each_kind)
{
	struct fake *fake = fake_alder_lake();
	struct p4pmu_sampler *sampler = fake_sampler(fake, "UOPS_ISSUED.ANY:P", DEFAULTS(sampler));

	assert_string_equal(groups_of(fake), "{4:1ae} {a:e}");
	assert_int_equal(fake_open_event(fake, 1)->attr.precise_ip, 3);
	fake_close_sampler(fake, sampler);
	assert_int_equal(fake_try_sampler(fake, &sampler, "cycles,TOPDOWN_FE_BOUND.ALL",
					  OPTIONS(sampler, .flags = P4PMU_SAMPLE_VALUES)),
			 P4PMU_E_CONFLICT);
	fake_assert_idle(fake);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_a_vendors_name_the_groups_are_those_that_were_written),
		cmocka_unit_test(a_pass_leaves_the_watchdog_its_counter),
		cmocka_unit_test(slots_comes_to_lead_the_top_down_metrics),
		cmocka_unit_test(a_name_is_counted_on_each_kind_that_has_it),
		cmocka_unit_test(a_task_that_moves_between_kinds_is_summed),
		cmocka_unit_test(every_kind_has_the_same_passes),
		cmocka_unit_test(a_pass_of_one_kind_takes_time_on_all_cpus),
		cmocka_unit_test(a_sampler_takes_a_name_on_each_kind),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
