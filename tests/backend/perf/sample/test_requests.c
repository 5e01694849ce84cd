/* What the sampler asks of Linux on machines that this one is not, and what it refuses to ask. */
#include "support/handles.h"

enum { LOGGING = P4PMU_BRANCH_ANY | P4PMU_BRANCH_COUNTERS };

static uint32_t stream_flags(const struct p4pmu_sampler *sampler, size_t index)
{
	struct p4pmu_stream stream = { .size = sizeof stream };

	assert_int_equal(p4pmu_sampler_stream(sampler, index, &stream), 1);
	return stream.flags;
}

TEST(each_event_gets_its_own_rate_and_precision)
{
	struct fake *fake = fake_new(PENTIUM_III);

	fake_file(fake, "/proc/sys/kernel/perf_event_max_sample_rate", "2500\n");
	fake_file(fake, TRACEFS "/sched/sched_switch/id", "7\n");
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "cycles:upp,cpu/config=0xc4,period=77/,sched:sched_switch",
			     DEFAULTS(sampler));
	const struct perf_event_attr *cycles = &fake_open_event(fake, 0)->attr;
	const struct perf_event_attr *raw = &fake_open_event(fake, 1)->attr;
	const struct perf_event_attr *tracepoint = &fake_open_event(fake, 2)->attr;

	assert_true(cycles->freq && cycles->sample_freq == 2500 && cycles->precise_ip == 2);
	assert_true(cycles->sample_type & PERF_SAMPLE_PERIOD && cycles->exclude_kernel);
	assert_true(!raw->freq && raw->sample_period == 77);
	assert_true(!tracepoint->freq && tracepoint->sample_period == 1);
	assert_notes(sampler, "");
	fake_close_sampler(fake, sampler);
}

TEST(a_clock_period_that_linux_would_lengthen_is_lengthened_openly)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "task-clock,page-faults", OPTIONS(sampler, .period = 9999));

	assert_int_equal(fake_open_event(fake, 0)->attr.sample_period, 10000);
	assert_int_equal(fake_open_event(fake, 1)->attr.sample_period, 9999);
	assert_notes(sampler, "task-clock: the period is 10000 ns");
	fake_close_sampler(fake, sampler);
}

static unsigned dry_runs(const struct fake *fake, const struct fake_event *real)
{
	unsigned runs = 0;

	for (const struct fake_event *at = fake->events; at < fake->events + fake->event_count;
	     at++)
		runs += !at->open && at->leader->enabled_at &&
			at->attr.config == real->attr.config &&
			at->attr.sample_period == real->attr.sample_period;
	return runs;
}

TEST(netburst_counters_are_primed_with_their_period_on_every_cpu)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "instructions:u,cpu-clock:u", DEFAULTS(sampler));
	const struct fake_event *native = fake_open_event(fake, 0);

	assert_true(!native->attr.freq && native->attr.sample_period == 1000003);
	assert_true(fake_open_event(fake, 1)->attr.freq);
	assert_int_equal(dry_runs(fake, native), 2);
	assert_int_equal(p4pmu_sampler_start(sampler, NULL), 0);
	assert_int_equal(dry_runs(fake, native), 4);
	assert_notes(sampler, "the period is 1000003");
	fake_close_sampler(fake, sampler);
}

TEST(odd_events_and_stand_ins_are_told)
{
	struct fake *fake = fake_new(PRESCOTT);

	fake_file(fake, WATCHDOG, "1\n");
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "cycles,r4c00000000000000", OPTIONS(sampler, .period = 5000));

	assert_notes(sampler, "cycles: another event stands in");
	assert_notes(sampler, "nothing");
	fake_close_sampler(fake, sampler);
}

TEST(a_netburst_helper_runs_beside_its_event_without_sampling)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "x87_FP_retired:u", OPTIONS(sampler, .period = 5000));
	size_t helper = stream_flags(sampler, 0) & P4PMU_STREAM_HELPER ? 0 : 1;

	assert_int_equal(fake_open_count(fake), 2);
	assert_int_equal(stream_flags(sampler, helper) & ~P4PMU_STREAM_MEMBER, P4PMU_STREAM_HELPER);
	assert_null(fake_open_event(fake, helper)->ring);
	assert_int_equal(fake_open_event(fake, helper)->attr.sample_period, UINT64_C(1) << 62);
	assert_int_equal(fake_open_event(fake, !helper)->attr.sample_period, 5000);
	assert_int_equal(dry_runs(fake, fake_open_event(fake, helper)), 2);
	fake_close_sampler(fake, sampler);
}

TEST(what_the_stale_reload_would_spoil_is_refused)
{
	struct fake *netburst = fake_new(PRESCOTT);

	fake_refuses_sampler(netburst, "cycles:u", OPTIONS(sampler, .frequency = 99),
			     P4PMU_E_MISCOUNT, "give a period");
	fake_refuses_sampler(netburst, "cycles:u,instructions:u",
			     OPTIONS(sampler, .flags = P4PMU_SAMPLE_VALUES), P4PMU_E_MISCOUNT,
			     "put cpu-clock first");
	fake_refuses_sampler(netburst, "instructions:u,instructions:k,branch-misses:u",
			     DEFAULTS(sampler), P4PMU_E_CONFLICT, "cannot take turns");
}

TEST(elsewhere_events_that_do_not_fit_take_turns_and_it_is_said)
{
	struct fake *fake = fake_new(KNIGHTS_LANDING);
	struct p4pmu_sampler *sampler = fake_sampler(fake, "r00c4,r00c5,r412e", DEFAULTS(sampler));

	assert_notes(sampler, "need 2 passes");
	fake_close_sampler(fake, sampler);
}

TEST(only_the_leader_of_a_logging_group_samples)
{
	struct fake *fake = fake_new(SIERRA_FOREST);
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "{r00c4:u,r00c5}",
			     OPTIONS(sampler, .period = 1000, .branch_filter = LOGGING));
	const struct fake_event *leader = fake_open_event(fake, 0),
				*member = fake_open_event(fake, 1);

	assert_true(leader->attr.config == 0xc4 && leader->attr.sample_period == 1000);
	assert_true(member->attr.config == 0xc5 && !member->attr.sample_period && !member->ring);
	assert_ptr_equal(member->leader, leader);
	assert_int_equal(leader->attr.branch_sample_type, 0x80009);
	assert_int_equal(member->attr.branch_sample_type, 0x80009);
	assert_int_equal(stream_flags(sampler, 0), P4PMU_STREAM_SAMPLES | P4PMU_STREAM_LOGS);
	assert_int_equal(stream_flags(sampler, 1), P4PMU_STREAM_MEMBER | P4PMU_STREAM_LOGS);
	assert_notes(sampler, "");
	fake_close_sampler(fake, sampler);
}

TEST(marks_choose_the_events_that_log)
{
	struct fake *fake = fake_new(SIERRA_FOREST);
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "cycles,r00c5:log,page-faults",
			     OPTIONS(sampler, .branch_filter = P4PMU_BRANCH_COUNTERS));

	assert_int_equal(fake_open_event(fake, 0)->attr.branch_sample_type, 0xb);
	assert_int_equal(fake_open_event(fake, 1)->attr.branch_sample_type, 0x8000b);
	assert_int_equal(fake_open_event(fake, 2)->attr.branch_sample_type, 0);
	assert_notes(sampler, "page-faults: it does not log");
	fake_close_sampler(fake, sampler);
}

TEST(a_logging_group_that_cannot_work_is_refused)
{
	struct fake *srf = fake_new(SIERRA_FOREST);

	fake_refuses_sampler(srf, "r00c4,r00c5,r00c0,r003c,r412e",
			     OPTIONS(sampler, .branch_filter = LOGGING), P4PMU_E_CONFLICT,
			     "too few counters");
	fake_refuses_sampler(srf, "cpu-clock,r00c4", OPTIONS(sampler, .branch_filter = LOGGING),
			     P4PMU_E_UNSUPPORTED, "name it first");
	fake_refuses_sampler(srf, "r00c4:log", OPTIONS(sampler, .branch_filter = P4PMU_BRANCH_ANY),
			     P4PMU_E_ARGUMENT, "any,counter");
	fake_refuses_sampler(fake_new(SKYLAKE), "r1,r2,r3,r4,r5,r6,r7,r8,r9",
			     OPTIONS(sampler, .branch_filter = LOGGING), P4PMU_E_LIMIT,
			     "at most 8");
}

TEST(values_with_inheritance_name_the_kernel_that_they_need)
{
	static const struct p4pmu_scope children = { sizeof children,
						     .flags = P4PMU_SCOPE_CHILDREN };
	struct fake *fake = fake_new(SKYLAKE);

	fake->before_6_0 = true;
	fake_refuses_sampler(fake, "cpu-clock",
			     OPTIONS(sampler, .flags = P4PMU_SAMPLE_VALUES, .scope = &children),
			     P4PMU_E_UNSUPPORTED, "Linux 6.12");
}

TEST(a_hybrid_host_samples_each_kind_of_core_on_its_own_cpus)
{
	struct p4pmu_scope scope = { sizeof scope, .kind = P4PMU_SCOPE_CPUS };
	struct fake *fake = fake_new(SKYLAKE);

	fake_hybrid(fake);
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "cycles", OPTIONS(sampler, .scope = &scope));

	assert_int_equal(fake_open_count(fake), 2);
	for (size_t i = 0; i < 2; i++) {
		const struct fake_event *event = fake_open_event(fake, i);

		assert_int_equal(event->attr.config >> 32, event->cpu ? 10 : 4);
		assert_non_null(event->ring);
	}
	fake_close_sampler(fake, sampler);

	fake_refuses_sampler(fake, "cpu_atom/config=0xc4/,cpu_core/config=0xc4/",
			     OPTIONS(sampler, .flags = P4PMU_SAMPLE_VALUES), P4PMU_E_CONFLICT,
			     "several PMUs");
	scope.cpus = "0";
	fake_refuses_sampler(fake, "cpu_atom/config=0xc4/", OPTIONS(sampler, .scope = &scope),
			     P4PMU_E_UNSUPPORTED, "none of these CPUs");
}

TEST(default_buffers_shrink_to_what_may_be_locked_and_chosen_ones_do_not)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake->lockable = 300 << 10;
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "cpu-clock", OPTIONS(sampler, .flags = P4PMU_SAMPLE_MAPPINGS));

	assert_in_range(fake_open_event(fake, 0)->ring->data_size, 64 << 10, 128 << 10);
	fake_close_sampler(fake, sampler);
	fake_refuses_sampler(fake, "cpu-clock", OPTIONS(sampler, .ring_size = 257 << 10),
			     P4PMU_E_PERMISSION, "perf_event_mlock_kb");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_event_gets_its_own_rate_and_precision),
		cmocka_unit_test(a_clock_period_that_linux_would_lengthen_is_lengthened_openly),
		cmocka_unit_test(netburst_counters_are_primed_with_their_period_on_every_cpu),
		cmocka_unit_test(odd_events_and_stand_ins_are_told),
		cmocka_unit_test(a_netburst_helper_runs_beside_its_event_without_sampling),
		cmocka_unit_test(what_the_stale_reload_would_spoil_is_refused),
		cmocka_unit_test(elsewhere_events_that_do_not_fit_take_turns_and_it_is_said),
		cmocka_unit_test(only_the_leader_of_a_logging_group_samples),
		cmocka_unit_test(marks_choose_the_events_that_log),
		cmocka_unit_test(a_logging_group_that_cannot_work_is_refused),
		cmocka_unit_test(values_with_inheritance_name_the_kernel_that_they_need),
		cmocka_unit_test(a_hybrid_host_samples_each_kind_of_core_on_its_own_cpus),
		cmocka_unit_test(
			default_buffers_shrink_to_what_may_be_locked_and_chosen_ones_do_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
