/* What the sampler asks Linux to put in its records, and the caller's own access to its events. */
#include <errno.h>

#include "support/handles.h"

enum {
	USUAL = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
		PERF_SAMPLE_CPU
};

/* The attr of open event number `index`. */
static struct perf_event_attr attr_for(struct fake *fake, const char *events,
				       struct p4pmu_sampler_options options, size_t index)
{
	struct p4pmu_sampler *sampler = fake_sampler(fake, events, options);
	const struct perf_event_attr attr = fake_open_event(fake, index)->attr;

	fake_close_sampler(fake, sampler);
	return attr;
}

TEST(each_flag_asks_for_its_own_parts)
{
	static const struct {
		uint32_t flag;
		uint64_t parts;
	} cases[] = {
		{ P4PMU_SAMPLE_RAW, PERF_SAMPLE_RAW },
		{ P4PMU_SAMPLE_REGISTERS, PERF_SAMPLE_REGS_USER },
		{ P4PMU_SAMPLE_STACK, PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER },
		{ P4PMU_SAMPLE_WEIGHT, PERF_SAMPLE_WEIGHT_STRUCT },
		{ P4PMU_SAMPLE_DATA_SOURCE, PERF_SAMPLE_DATA_SRC },
		{ P4PMU_SAMPLE_ADDRESS, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC },
		{ P4PMU_SAMPLE_SWITCHES | P4PMU_SAMPLE_BUILD_IDS, 0 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		const struct perf_event_attr attr =
			attr_for(fake_new(SKYLAKE), "cycles",
				 OPTIONS(sampler, .period = 9, .flags = cases[i].flag), 0);

		assert_int_equal(attr.sample_type, USUAL | cases[i].parts);
		assert_int_equal(!attr.sample_regs_user, !(cases[i].parts & PERF_SAMPLE_REGS_USER));
		assert_int_equal(attr.sample_stack_user,
				 cases[i].parts & PERF_SAMPLE_STACK_USER ? 8192 : 0);
	}
}

TEST(a_stack_replaces_the_users_part_of_the_chain_and_brings_the_mappings_of_data)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_sampler *sampler = fake_sampler(
		fake, "cycles",
		OPTIONS(sampler, .stack_size = 1001, .registers = 0x1c0,
			.flags = P4PMU_SAMPLE_STACK | P4PMU_SAMPLE_CHAIN | P4PMU_SAMPLE_MAPPINGS));
	const struct fake_event *cycles = fake_open_event(fake, 0);

	assert_true(cycles->attr.sample_stack_user == 1008 &&
		    cycles->attr.sample_regs_user == 0x1c0);
	assert_true(cycles->attr.exclude_callchain_user && !cycles->attr.exclude_callchain_kernel);
	assert_int_equal(cycles->ring->data_size, 2 << 20);
	assert_true(fake_open_event(fake, 1)->attr.mmap_data);
	fake_close_sampler(fake, sampler);
}

TEST(an_events_own_rate_comes_before_the_options)
{
	static const char events[] =
		"cycles/freq=99/,instructions/period=77/,page-faults/freq=55/,branches";

	for (int by_frequency = 0; by_frequency <= 1; by_frequency++) {
		const struct p4pmu_sampler_options options =
			OPTIONS(sampler, .period = by_frequency ? 0 : 1000,
				.frequency = by_frequency ? 1000 : 0);
		const struct {
			bool is_frequency;
			uint64_t rate;
		} wanted[] = { { true, 99 }, { false, 77 }, { true, 55 }, { by_frequency, 1000 } };

		for (size_t i = 0; i < LENGTH(wanted); i++) {
			const struct perf_event_attr attr =
				attr_for(fake_new(SKYLAKE), events, options, i);

			assert_int_equal(attr.freq, wanted[i].is_frequency);
			assert_int_equal(attr.sample_period, wanted[i].rate);
			assert_int_equal(!!(attr.sample_type & PERF_SAMPLE_PERIOD), attr.freq);
		}
	}
	fake_refuses_sampler(fake_new(PRESCOTT), "instructions/freq=99/", DEFAULTS(sampler),
			     P4PMU_E_MISCOUNT, "give a period");
}

TEST(an_events_own_call_graph_and_branches_come_before_the_options)
{
	enum {
		CHAIN = PERF_SAMPLE_CALLCHAIN,
		STACK = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		BRANCHES = PERF_SAMPLE_BRANCH_STACK,
	};
	static const struct {
		const char *event;
		uint64_t parts, stack_size, branches;
	} cases[] = {
		{ "branches:u", CHAIN | STACK | BRANCHES, 512, PERF_SAMPLE_BRANCH_ANY },
		{ "branches/stack-size=64/u", CHAIN | STACK | BRANCHES, 64,
		  PERF_SAMPLE_BRANCH_ANY },
		{ "branches/call-graph=fp,branch_type=no/u", CHAIN, 0, 0 },
		{ "branches/call-graph=no,branch_type=cond/u", BRANCHES, 0,
		  PERF_SAMPLE_BRANCH_COND },
		{ "branches/call-graph=lbr/u", CHAIN | BRANCHES, 0, PERF_SAMPLE_BRANCH_CALL_STACK },
	};
	const uint64_t kinds =
		PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_CALL_STACK;
	static const uint32_t hosts[] = { PENTIUM_III, SKYLAKE, SIERRA_FOREST };

	for (size_t i = 0; i < LENGTH(cases) * LENGTH(hosts); i++) {
		const size_t c = i / LENGTH(hosts);
		char events[128];

		snprintf(events, sizeof events, "%s,cycles:u", cases[c].event);
		const struct perf_event_attr attr =
			attr_for(fake_new(hosts[i % LENGTH(hosts)]), events,
				 OPTIONS(sampler, .period = 9, .stack_size = 512,
					 .branch_filter = P4PMU_BRANCH_ANY,
					 .flags = P4PMU_SAMPLE_CHAIN | P4PMU_SAMPLE_STACK),
				 0);

		assert_int_equal(attr.sample_type, USUAL | cases[c].parts);
		assert_int_equal(attr.sample_stack_user, cases[c].stack_size);
		assert_int_equal(attr.branch_sample_type & kinds, cases[c].branches);
	}
}

/* How many open events sample, each of which must have the terms. */
static size_t count_with_terms(struct fake *fake, const char *event)
{
	struct p4pmu_sampler *sampler = fake_sampler(fake, event, DEFAULTS(sampler));
	size_t count = 0;

	for (size_t i = 0; i < fake_open_count(fake); i++) {
		const struct fake_event *open = fake_open_event(fake, i);

		count += open->ring != NULL;
		assert_true(!open->ring || (open->attr.sample_period == 5000 &&
					    open->attr.sample_type & PERF_SAMPLE_CALLCHAIN));
	}
	fake_close_sampler(fake, sampler);
	return count;
}

TEST(terms_reach_an_alias_an_event_with_a_helper_and_each_kind_of_core)
{
	struct fake *fake = fake_new(PRESCOTT);

	assert_int_equal(count_with_terms(fake, "x87_FP_retired:period=5000:call-graph=fp"), 1);
	fake_file(fake, WATCHDOG, "1\n");
	assert_int_equal(count_with_terms(fake, "cycles:period=5000:call-graph=fp"), 1);
	fake = fake_new(ALDER_LAKE);
	fake_hybrid(fake);
	fake_x86_pmu(fake, "cpu_core", false);
	fake_x86_pmu(fake, "cpu_atom", false);
	assert_int_equal(count_with_terms(fake, "cycles:period=5000:call-graph=fp"), 2);
	assert_int_equal(count_with_terms(fake, "INST_RETIRED.ANY_P:period=5000:call-graph=fp"), 2);
}

TEST(a_group_marked_s_samples_by_its_leader_with_the_values_of_all)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "{cycles,branches/freq=9/}:S", DEFAULTS(sampler));
	const struct fake_event *leader = fake_open_event(fake, 0),
				*member = fake_open_event(fake, 1);

	assert_true(leader->attr.sample_type & PERF_SAMPLE_READ &&
		    leader->attr.read_format & PERF_FORMAT_GROUP);
	assert_true(member->leader == leader && !member->attr.sample_period && !member->attr.freq);
	assert_notes(sampler, "");
	fake_close_sampler(fake, sampler);
}

static int refuse_long_chains(struct fake *fake, const struct fake_event *event)
{
	(void)fake;
	return event->attr.sample_max_stack > 127 ? EOVERFLOW : 0;
}

TEST(terms_that_a_sampler_cannot_follow_are_refused)
{
	static const struct {
		const char *events;
		int code;
		const char *cure;
	} cases[] = {
		{ "cycles/time=0/", P4PMU_E_UNSUPPORTED, "drop no-time" },
		{ "cycles/overwrite/", P4PMU_E_UNSUPPORTED, "drop overwrite" },
		{ "cycles/aux-output/", P4PMU_E_UNSUPPORTED, "no AUX buffer" },
		{ "cycles/aux-sample-size=4096/", P4PMU_E_UNSUPPORTED, "no AUX buffer" },
		{ "{cycles,branches}:S,page-faults", P4PMU_E_CONFLICT, "{a,b}:S" },
		{ "branches/branch_type=any+counter/", P4PMU_E_CONFLICT, "one branch filter" },
		{ "cycles/call-graph=fp,max-stack=128/", P4PMU_E_LIMIT, "at most 127 frames" },
	};
	struct fake *fake = fake_new(SIERRA_FOREST);

	fake->refuse = refuse_long_chains;
	for (size_t i = 0; i < LENGTH(cases); i++)
		fake_refuses_sampler(fake, cases[i].events, DEFAULTS(sampler), cases[i].code,
				     cases[i].cure);
}

TEST(switches_and_build_ids_come_from_the_side_band)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct perf_event_attr attr =
		attr_for(fake, "cycles", OPTIONS(sampler, .flags = P4PMU_SAMPLE_BUILD_IDS), 1);

	assert_true(attr.build_id && attr.mmap2 && attr.comm && attr.task && !attr.context_switch &&
		    !attr.mmap_data);

	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "cycles", OPTIONS(sampler, .flags = P4PMU_SAMPLE_SWITCHES));
	struct p4pmu_record loss;

	attr = fake_open_event(fake, 1)->attr;
	assert_true(attr.context_switch && !attr.mmap && !attr.mmap2 && !attr.comm && !attr.task);
	fake_open_event(fake, 1)->lost = 6;
	assert_int_equal(p4pmu_sampler_stop(sampler, NULL), 0);
	assert_int_equal(p4pmu_sampler_read(sampler, &loss, 1, NULL), 1);
	assert_int_equal(loss.event, P4PMU_NO_EVENT);
	assert_notes(sampler, "6 records of switches were lost; use");
	fake_close_sampler(fake, sampler);
}

TEST(sizes_that_cannot_work_are_refused)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_refuses_sampler(fake, "cycles", OPTIONS(sampler, .stack_size = 64), P4PMU_E_ARGUMENT,
			     "add P4PMU_SAMPLE_STACK");
	fake_refuses_sampler(fake, "cycles", OPTIONS(sampler, .registers = 1), P4PMU_E_ARGUMENT,
			     "add P4PMU_SAMPLE_REGISTERS");
	fake_refuses_sampler(fake, "cycles",
			     OPTIONS(sampler, .flags = P4PMU_SAMPLE_STACK, .stack_size = 65529),
			     P4PMU_E_LIMIT, "at most 65528");
	fake_refuses_sampler(fake, "cycles",
			     OPTIONS(sampler, .flags = P4PMU_SAMPLE_STACK, .stack_size = 65528,
				     .ring_size = 65536),
			     P4PMU_E_ARGUMENT, "less stack");
	/* A smaller buffer could be locked, but would lose every sample. */
	fake->lockable = 60 << 10;
	fake_refuses_sampler(fake, "cycles",
			     OPTIONS(sampler, .flags = P4PMU_SAMPLE_STACK, .stack_size = 32768),
			     P4PMU_E_PERMISSION, "perf_event_mlock_kb");
}

static int be_linux_4_2(struct fake *fake, const struct fake_event *event)
{
	(void)fake;
	return event->attr.context_switch || event->attr.build_id ||
			       event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT
		       ? EINVAL
		       : 0;
}

TEST(an_old_kernel_gives_one_weight_and_is_named_for_the_rest)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake->refuse = be_linux_4_2;
	assert_int_equal(attr_for(fake, "cycles",
				  OPTIONS(sampler, .period = 9, .flags = P4PMU_SAMPLE_WEIGHT), 0)
				 .sample_type,
			 USUAL | PERF_SAMPLE_WEIGHT);
	fake_refuses_sampler(fake, "cycles", OPTIONS(sampler, .flags = P4PMU_SAMPLE_SWITCHES),
			     P4PMU_E_UNSUPPORTED, "Linux 4.3");
	fake_refuses_sampler(fake, "cycles", OPTIONS(sampler, .flags = P4PMU_SAMPLE_BUILD_IDS),
			     P4PMU_E_UNSUPPORTED, "Linux 5.12");
	assert_int_equal(fake->why.event_count, 0);
}

static int refuse_raw_data(struct fake *fake, const struct fake_event *event)
{
	(void)fake;
	return event->attr.sample_type & PERF_SAMPLE_RAW ? EPERM : 0;
}

TEST(raw_data_of_a_tracepoint_names_the_level_that_it_needs)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_unprivileged(fake, "1\n");
	fake_file(fake, TRACEFS "/sched/sched_switch/id", "7\n");
	fake->refuse = refuse_raw_data;
	fake_refuses_sampler(fake, "sched:sched_switch",
			     OPTIONS(sampler, .flags = P4PMU_SAMPLE_RAW), P4PMU_E_PERMISSION,
			     "raw data");
	assert_contains(fake->why.message, "perf_event_paranoid=-1");
}

static void add_a_part(void *context, size_t event, void *attr)
{
	(void)context;
	(void)event;
	((struct perf_event_attr *)attr)->sample_type |= PERF_SAMPLE_ADDR;
}

TEST(a_hook_may_not_change_the_layout_of_samples)
{
	fake_refuses_sampler(fake_new(SKYLAKE), "cycles",
			     OPTIONS(sampler, .perf = &OPTIONS(perf, .amend = add_a_part)),
			     P4PMU_E_ARGUMENT, "the hook changed");
}

TEST(a_cgroup_is_sampled_on_each_cpu_and_each_descriptor_is_shown)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_descriptor descriptor = { .size = sizeof descriptor };

	fake_file(fake, "/sys/fs/cgroup/web", "");
	struct p4pmu_sampler *sampler =
		fake_sampler(fake, "cycles,page-faults",
			     OPTIONS(sampler, .flags = P4PMU_SAMPLE_MAPPINGS,
				     .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cgroup = "web")));
	static const uint32_t events[] = { 0, 1, P4PMU_NO_EVENT };

	for (size_t i = 0; i < 6; i++) {
		assert_int_equal(p4pmu_sampler_descriptor(sampler, i, &descriptor), 1);
		const struct fake_event *event = fake->table[descriptor.fd].event;

		assert_ptr_equal(event, fake_open_event(fake, i));
		assert_true(CGROUP_PID(event->pid) >= 0 && event->cpu == (int)i / 3);
		assert_true(descriptor.cpu == event->cpu && descriptor.tid == -1);
		assert_int_equal(descriptor.event, events[i % 3]);
	}
	assert_int_equal(p4pmu_sampler_descriptor(sampler, 6, &descriptor), 0);
	assert_int_equal(p4pmu_sampler_descriptor(sampler, 0, NULL), P4PMU_E_ARGUMENT);
	fake_close_sampler(fake, sampler);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_flag_asks_for_its_own_parts),
		cmocka_unit_test(
			a_stack_replaces_the_users_part_of_the_chain_and_brings_the_mappings_of_data),
		cmocka_unit_test(an_events_own_rate_comes_before_the_options),
		cmocka_unit_test(an_events_own_call_graph_and_branches_come_before_the_options),
		cmocka_unit_test(terms_reach_an_alias_an_event_with_a_helper_and_each_kind_of_core),
		cmocka_unit_test(a_group_marked_s_samples_by_its_leader_with_the_values_of_all),
		cmocka_unit_test(terms_that_a_sampler_cannot_follow_are_refused),
		cmocka_unit_test(switches_and_build_ids_come_from_the_side_band),
		cmocka_unit_test(sizes_that_cannot_work_are_refused),
		cmocka_unit_test(an_old_kernel_gives_one_weight_and_is_named_for_the_rest),
		cmocka_unit_test(raw_data_of_a_tracepoint_names_the_level_that_it_needs),
		cmocka_unit_test(a_hook_may_not_change_the_layout_of_samples),
		cmocka_unit_test(a_cgroup_is_sampled_on_each_cpu_and_each_descriptor_is_shown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
