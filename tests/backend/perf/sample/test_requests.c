/* What the sampler asks of Linux on machines that this one is not, and what it refuses to ask. */
#include "backend/host/host.h"
#include "support/scripted.h"

#define OPTIONS(...) ((struct p4pmu_sampler_options){ __VA_ARGS__ })

enum { LOGGING = P4PMU_BRANCH_ANY | P4PMU_BRANCH_COUNTERS };

static void assert_refused(struct script script, const char *events,
			   struct p4pmu_sampler_options options, int code, const char *cure)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_sampler *sampler;

	assert_int_equal(script_open(&script, &sampler, events, options, &why), code);
	assert_contains(why.message, cure);
	script_close(&script, sampler);
}

static uint32_t stream_flags(const struct p4pmu_sampler *sampler, size_t index)
{
	struct p4pmu_stream stream = { .size = sizeof stream };

	assert_int_equal(p4pmu_sampler_stream(sampler, index, &stream), 1);
	return stream.flags;
}

TEST(each_event_gets_its_own_rate_and_precision)
{
	static const char *const files[] = { "/proc/sys/kernel/perf_event_max_sample_rate",
					     "2500\n",
					     "/sys/kernel/tracing/events",
					     "sched",
					     "/sys/kernel/tracing/events/sched",
					     "sched_switch",
					     "/sys/kernel/tracing/events/sched/sched_switch/id",
					     "7\n",
					     NULL };
	struct script script = { .signature = NO_TABLES, .files = files };
	struct p4pmu_sampler *sampler = script_sampler(
		&script, "cycles:upp,cpu/config=0xc4,period=77/,sched:sched_switch", OPTIONS(0));
	const struct perf_event_attr *cycles = &script_event(&script, 0)->attr;
	const struct perf_event_attr *raw = &script_event(&script, 1)->attr;
	const struct perf_event_attr *tracepoint = &script_event(&script, 2)->attr;

	assert_true(cycles->freq && cycles->sample_freq == 2500 && cycles->precise_ip == 2);
	assert_true(cycles->sample_type & PERF_SAMPLE_PERIOD && cycles->exclude_kernel);
	assert_true(!raw->freq && raw->sample_period == 77);
	assert_true(!tracepoint->freq && tracepoint->sample_period == 1);
	assert_notes(sampler, "");
	script_close(&script, sampler);
}

TEST(a_clock_period_that_linux_would_lengthen_is_lengthened_openly)
{
	struct script script = { .signature = NO_TABLES };
	struct p4pmu_sampler *sampler =
		script_sampler(&script, "task-clock,page-faults", OPTIONS(.period = 9999));

	assert_int_equal(script_event(&script, 0)->attr.sample_period, 10000);
	assert_int_equal(script_event(&script, 1)->attr.sample_period, 9999);
	assert_notes(sampler, "task-clock: the period is 10000 ns");
	script_close(&script, sampler);
}

static unsigned dry_runs(const struct script *script, const struct opened *real)
{
	unsigned runs = 0;

	for (const struct opened *at = script->opened; at < script->opened + script->count; at++)
		runs += at->fd < 0 && (at->leader ? at->leader : at)->ever_enabled &&
			at->attr.config == real->attr.config &&
			at->attr.sample_period == real->attr.sample_period;
	return runs;
}

TEST(netburst_counters_are_primed_with_their_period_on_every_cpu)
{
	struct script script = { .signature = PENTIUM4 };
	struct p4pmu_sampler *sampler =
		script_sampler(&script, "instructions:u,cpu-clock:u", OPTIONS(0));
	const struct opened *native = script_event(&script, 0);

	assert_true(!native->attr.freq && native->attr.sample_period == 1000003);
	assert_true(script_event(&script, 1)->attr.freq);
	assert_int_equal(dry_runs(&script, native), 2);
	assert_int_equal(p4pmu_sampler_start(sampler, NULL), 0);
	assert_int_equal(dry_runs(&script, native), 4);
	assert_notes(sampler, "the period is 1000003");
	script_close(&script, sampler);
}

TEST(odd_events_and_stand_ins_are_told)
{
	static const char *const watchdog[] = { "/proc/sys/kernel/nmi_watchdog", "1\n", NULL };
	struct script script = { .signature = PENTIUM4, .files = watchdog };
	struct p4pmu_sampler *sampler =
		script_sampler(&script, "cycles,r4c00000000000000", OPTIONS(.period = 5000));

	assert_notes(sampler, "cycles: another event stands in");
	assert_notes(sampler, "nothing");
	script_close(&script, sampler);
}

TEST(a_netburst_helper_runs_beside_its_event_without_sampling)
{
	struct script script = { .signature = PENTIUM4 };
	struct p4pmu_sampler *sampler =
		script_sampler(&script, "x87_FP_retired:u", OPTIONS(.period = 5000));
	size_t helper = stream_flags(sampler, 0) & P4PMU_STREAM_HELPER ? 0 : 1;

	assert_int_equal(script_open_count(&script), 2);
	assert_int_equal(stream_flags(sampler, helper) & ~P4PMU_STREAM_MEMBER, P4PMU_STREAM_HELPER);
	assert_null(script_event(&script, helper)->page);
	assert_int_equal(script_event(&script, helper)->attr.sample_period, UINT64_C(1) << 62);
	assert_int_equal(script_event(&script, !helper)->attr.sample_period, 5000);
	assert_int_equal(dry_runs(&script, script_event(&script, helper)), 2);
	script_close(&script, sampler);
}

TEST(what_the_stale_reload_would_spoil_is_refused)
{
	const struct script netburst = { .signature = PENTIUM4 };

	assert_refused(netburst, "cycles:u", OPTIONS(.frequency = 99), P4PMU_E_MISCOUNT,
		       "give a period");
	assert_refused(netburst, "cycles:u,instructions:u", OPTIONS(.flags = P4PMU_SAMPLE_VALUES),
		       P4PMU_E_MISCOUNT, "put cpu-clock first");
	assert_refused(netburst, "instructions:u,instructions:k,branch-misses:u", OPTIONS(0),
		       P4PMU_E_CONFLICT, "cannot take turns");
}

TEST(elsewhere_events_that_do_not_fit_take_turns_and_it_is_said)
{
	struct script script = { .signature = KNIGHTS_LANDING };
	struct p4pmu_sampler *sampler = script_sampler(&script, "r00c4,r00c5,r412e", OPTIONS(0));

	assert_notes(sampler, "need 2 passes");
	script_close(&script, sampler);
}

TEST(only_the_leader_of_a_logging_group_samples)
{
	struct script script = { .signature = SIERRA_FOREST };
	struct p4pmu_sampler *sampler = script_sampler(
		&script, "{r00c4:u,r00c5}", OPTIONS(.period = 1000, .branch_filter = LOGGING));
	const struct opened *leader = script_event(&script, 0), *member = script_event(&script, 1);

	assert_true(leader->attr.config == 0xc4 && leader->attr.sample_period == 1000);
	assert_true(member->attr.config == 0xc5 && !member->attr.sample_period && !member->page);
	assert_ptr_equal(member->leader, leader);
	assert_int_equal(leader->attr.branch_sample_type, 0x80009);
	assert_int_equal(member->attr.branch_sample_type, 0x80009);
	assert_int_equal(stream_flags(sampler, 0), P4PMU_STREAM_SAMPLES | P4PMU_STREAM_LOGS);
	assert_int_equal(stream_flags(sampler, 1), P4PMU_STREAM_MEMBER | P4PMU_STREAM_LOGS);
	assert_notes(sampler, "");
	script_close(&script, sampler);
}

TEST(marks_choose_the_events_that_log)
{
	struct script script = { .signature = SIERRA_FOREST };
	struct p4pmu_sampler *sampler =
		script_sampler(&script, "cycles,r00c5:log,page-faults",
			       OPTIONS(.branch_filter = P4PMU_BRANCH_COUNTERS));

	assert_int_equal(script_event(&script, 0)->attr.branch_sample_type, 0xb);
	assert_int_equal(script_event(&script, 1)->attr.branch_sample_type, 0x8000b);
	assert_int_equal(script_event(&script, 2)->attr.branch_sample_type, 0);
	assert_notes(sampler, "page-faults: it does not log");
	script_close(&script, sampler);
}

TEST(a_logging_group_that_cannot_work_is_refused)
{
	const struct script srf = { .signature = SIERRA_FOREST },
			    other = { .signature = NO_TABLES };

	assert_refused(srf, "r00c4,r00c5,r00c0,r003c,r412e", OPTIONS(.branch_filter = LOGGING),
		       P4PMU_E_CONFLICT, "too few counters");
	assert_refused(srf, "cpu-clock,r00c4", OPTIONS(.branch_filter = LOGGING),
		       P4PMU_E_UNSUPPORTED, "name it first");
	assert_refused(srf, "r00c4:log", OPTIONS(.branch_filter = P4PMU_BRANCH_ANY),
		       P4PMU_E_ARGUMENT, "any,counter");
	assert_refused(other, "r1,r2,r3,r4,r5,r6,r7,r8,r9", OPTIONS(.branch_filter = LOGGING),
		       P4PMU_E_LIMIT, "at most 8");
}

TEST(values_with_inheritance_name_the_kernel_that_they_need)
{
	static const struct p4pmu_scope children = { sizeof children,
						     .flags = P4PMU_SCOPE_CHILDREN };

	assert_refused((struct script){ .signature = NO_TABLES, .before_6_0 = true }, "cpu-clock",
		       OPTIONS(.flags = P4PMU_SAMPLE_VALUES, .scope = &children),
		       P4PMU_E_UNSUPPORTED, "Linux 6.12");
}

static const char *const hybrid[] = { SYSFS_PMUS,
				      "cpu_atom cpu_core",
				      SYSFS_PMUS "/cpu_atom/cpus",
				      "1\n",
				      SYSFS_PMUS "/cpu_atom/type",
				      "10\n",
				      SYSFS_PMUS "/cpu_core/cpus",
				      "0\n",
				      SYSFS_PMUS "/cpu_core/type",
				      "4\n",
				      NULL };

TEST(a_hybrid_host_samples_each_kind_of_core_on_its_own_cpus)
{
	struct p4pmu_scope scope = { sizeof scope, .kind = P4PMU_SCOPE_CPUS };
	struct script script = { .signature = NO_TABLES, .files = hybrid };
	struct p4pmu_sampler *sampler = script_sampler(&script, "cycles", OPTIONS(.scope = &scope));

	assert_int_equal(script_open_count(&script), 2);
	for (size_t i = 0; i < 2; i++) {
		const struct opened *event = script_event(&script, i);

		assert_int_equal(event->attr.config >> 32, event->cpu ? 10 : 4);
		assert_non_null(event->page);
	}
	script_close(&script, sampler);

	assert_refused((struct script){ .signature = NO_TABLES, .files = hybrid },
		       "cpu_atom/config=0xc4/,cpu_core/config=0xc4/",
		       OPTIONS(.flags = P4PMU_SAMPLE_VALUES), P4PMU_E_CONFLICT, "several PMUs");
	scope.cpus = "0";
	assert_refused((struct script){ .signature = NO_TABLES, .files = hybrid },
		       "cpu_atom/config=0xc4/", OPTIONS(.scope = &scope), P4PMU_E_UNSUPPORTED,
		       "none of these CPUs");
}

TEST(default_buffers_shrink_to_what_may_be_locked_and_chosen_ones_do_not)
{
	struct script script = { .signature = NO_TABLES, .lockable = 300 << 10 };
	const struct script fresh = script;
	struct p4pmu_sampler *sampler =
		script_sampler(&script, "cpu-clock", OPTIONS(.flags = P4PMU_SAMPLE_MAPPINGS));

	assert_in_range(script_event(&script, 0)->page->data_size, 64 << 10, 128 << 10);
	script_close(&script, sampler);
	assert_refused(fresh, "cpu-clock", OPTIONS(.ring_size = 257 << 10), P4PMU_E_PERMISSION,
		       "perf_event_mlock_kb");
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
