/* What an open that Linux refuses says, on scripted hosts. */
#include "support/handles.h"

#define CHILDREN OPTIONS(counters, .scope = SCOPE(.flags = P4PMU_SCOPE_CHILDREN))
#define ALL_CPUS OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS))
#define TASK_1 OPTIONS(counters, .scope = SCOPE(.pid = 1))

static void denied(struct fake *fake, const char *text, struct p4pmu_counters_options options,
		   const char *words, const char *never)
{
	fake_refuses(fake, text, options, P4PMU_E_PERMISSION, words);
	if (strstr(fake->why.message, never))
		FAIL_TEST("%s is in: %s", never, fake->why.message);
}

TEST(a_denial_names_the_level_and_never_narrows_the_scope)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_unprivileged(fake, "2\n");
	fake->refuse = refuse_kernel_mode;
	denied(fake, "faults", DEFAULTS(counters), "is 2, which forbids measuring kernel", "ADMIN");
	assert_contains(fake->why.message, "add :u");
	assert_int_equal(fake->why.os_error, EACCES);
	denied(fake, "cs", DEFAULTS(counters), "perf_event_paranoid=1", "add :u");
	denied(fake, "faults:k", DEFAULTS(counters), "perf_event_paranoid=1", "add :u");
	denied(fake, "faults", ALL_CPUS, "perf_event_paranoid=0", "add :u");
	fake_file(fake, "/proc/sys/kernel/cap_last_cap", "37\n");
	denied(fake, "faults", ALL_CPUS, "run with CAP_SYS_ADMIN", "PERFMON");
}

TEST(the_kernel_decides_what_level_3_means)
{
	struct fake *fake = fake_new(PRESCOTT);
	struct p4pmu_machine machine;

	fake_unprivileged(fake, "3\n");
	fake->refuse = refuse_kernel_mode;
	denied(fake, "faults", DEFAULTS(counters), "is 3, which forbids measuring kernel", "ADMIN");
	fake_close(fake, fake_counters(fake, "instructions:u", DEFAULTS(counters)));
	p4pmu_host_kind_on(&fake->os, 0, &machine);
	assert_int_equal(machine.paranoid, 2);
	fake->refuse = NULL;
	fake->refusal = EACCES;
	denied(fake, "faults:u", DEFAULTS(counters), "all measuring without CAP_SYS_ADMIN",
	       "PERFMON");
	denied(fake, "faults", DEFAULTS(counters), "perf_event_paranoid=1", "add :u");
	denied(fake, "faults:u,cs", DEFAULTS(counters), "perf_event_paranoid=1", "add :u");
	fake->capabilities = ONLY_PERFMON;
	denied(fake, "faults", ALL_CPUS, "perf_event_paranoid=2", "PERFMON");
	denied(fake, "instructions", DEFAULTS(counters), "CAP_SYS_ADMIN", "PERFMON");
	p4pmu_host_kind_on(&fake->os, 0, &machine);
	assert_int_equal(machine.paranoid, 3);
	assert_true(machine.flags & P4PMU_MACHINE_UNPRIVILEGED);
}

static int refuse_hardware(struct fake *fake, const struct fake_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE ? 0 : fake->refusal;
}

static int refuse_other_tasks(struct fake *fake, const struct fake_event *event)
{
	return event->pid > 0 ? EACCES : refuse_kernel_mode(fake, event);
}

static int refuse_without_pmu(struct fake *fake, const struct fake_event *event)
{
	int error = refuse_kernel_mode(fake, event);

	return error || event->attr.type == PERF_TYPE_SOFTWARE ? error : ENOENT;
}

TEST(a_denial_that_the_level_does_not_explain_has_its_own_cause)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake->refusal = EACCES;
	denied(fake, "cs", DEFAULTS(counters), "even with CAP_PERFMON", "run with");
	fake_unprivileged(fake, "2\n");
	denied(fake, "cs:u", DEFAULTS(counters), "security module", "run with");
	fake->refuse = refuse_hardware;
	denied(fake, "r2000c4:u", DEFAULTS(counters), "perf_event_paranoid=-1", "security");
	fake_filtered(fake);
	fake->refusal = EPERM;
	denied(fake, "r2000c4:u", DEFAULTS(counters), "perf_event_paranoid=-1", "seccomp");
	fake->refuse = refuse_without_pmu;
	fake_refuses(fake, "cycles", DEFAULTS(counters), P4PMU_E_UNSUPPORTED,
		     "no hardware counters");

	fake->refuse = refuse_other_tasks;
	fake_file(fake, "/proc/1/root", "")->error = EACCES;
	denied(fake, "faults:u", TASK_1, "may not watch task 1", "owner");
	fake_file(fake, "/proc/1/status", "Name:\tinit\nUid:\t7\t7\t7\t7\n");
	denied(fake, "faults:u", TASK_1, "or run as the task's owner", "paranoid");
	denied(fake, "faults", TASK_1, "=1 as root and then run as the task's owner", "add :u");
}

TEST(a_branch_filter_can_be_what_needs_kernel_mode)
{
	struct perf_event_attr attr = { .exclude_kernel = 1,
					.branch_sample_type = PERF_SAMPLE_BRANCH_KERNEL };
	struct fake *fake = fake_new(SKYLAKE);

	fake_unprivileged(fake, "2\n");
	p4pmu_perf_explain(&fake->os, &attr, THIS_THREAD, EACCES, &fake->why);
	assert_contains(fake->why.message, "kernel's branches");
	assert_contains(fake->why.message, "perf_event_paranoid=1");
}

TEST(a_seccomp_filter_is_found_without_thread_self)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, STATUS, NULL);
	fake_file(fake, "/proc/self/status", "Name:\ttest\nSeccomp:\t2\n");
	assert_true(p4pmu_host_filtered(&fake->os));
}

TEST(user_mode_is_not_tried_in_place_of_both)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_unprivileged(fake, "2\n");
	fake->refuse = refuse_kernel_mode;
	fake_refuses(fake, "cs:u,faults", DEFAULTS(counters), P4PMU_E_PERMISSION, "page-faults: ");
	assert_int_equal(fake->why.events[0], 1);
}

TEST(each_errno_has_its_own_cause)
{
	static const struct {
		int error, code;
		const char *words;
	} cases[] = {
		{ ENOENT, P4PMU_E_UNSUPPORTED, "Linux found no PMU" },
		{ ENOSYS, P4PMU_E_UNSUPPORTED, "CONFIG_PERF_EVENTS" },
		{ EPERM, P4PMU_E_PERMISSION, "lockdown" },
		{ EINVAL, P4PMU_E_UNSUPPORTED, "check its code" },
		{ EBUSY, P4PMU_E_BUSY, "other profiler" },
		{ EMFILE, P4PMU_E_RESOURCES, "ulimit -n" },
		{ ENFILE, P4PMU_E_RESOURCES, "fs.file-max" },
		{ ENOMEM, P4PMU_E_RESOURCES, "memory" },
		{ EIO, P4PMU_E_SYSTEM, "cannot open the event" },
	};
	struct fake *fake = fake_new(SKYLAKE);

	for (size_t i = 0; i < LENGTH(cases); i++) {
		fake->refusal = cases[i].error;
		fake_refuses(fake, "cycles", DEFAULTS(counters), cases[i].code, cases[i].words);
		assert_int_equal(fake->why.os_error, cases[i].error);
	}
	fake->refusal = ENOENT;
	fake->leaves[1][2] = 1U << 31;
	fake_refuses(fake, "cycles", DEFAULTS(counters), P4PMU_E_UNSUPPORTED, "virtual machine");
	fake->refusal = 0;
	fake->fail_in = 1;
	fake->fail_with = ENOENT;
	fake_refuses(fake, "bus-cycles", DEFAULTS(counters), P4PMU_E_UNSUPPORTED,
		     "cannot count the event");
	fake_filtered(fake);
	fake->refusal = EPERM;
	fake_refuses(fake, "cycles", DEFAULTS(counters), P4PMU_E_PERMISSION, "seccomp");
	fake->refusal = ENOSYS;
	fake_refuses(fake, "cycles", DEFAULTS(counters), P4PMU_E_PERMISSION, "seccomp");
}

TEST(a_refusal_names_the_settings_in_play)
{
	static const char *const hints[] = { ":p", "branch filter", ":u and :k", "sampled" };
	struct perf_event_attr attr = { .type = 20,
					.exclude_kernel = 1,
					.precise_ip = 1,
					.branch_sample_type = 8,
					.sample_type = 1,
					.freq = 1,
					.sample_freq = 1000 };
	struct fake *fake = fake_new(SKYLAKE);
	struct target self = { 0, -1 };

	fake_file(fake, "/proc/sys/kernel/perf_event_max_sample_rate", "1000\n");
	p4pmu_perf_explain(&fake->os, &attr, self, EINVAL, &fake->why);
	for (size_t i = 0; i < LENGTH(hints); i++)
		assert_contains(fake->why.message, hints[i]);
	attr.sample_freq++;
	assert_int_equal(p4pmu_perf_explain(&fake->os, &attr, self, EINVAL, &fake->why),
			 P4PMU_E_LIMIT);
}

static int refuse_as_apple(struct fake *fake, const struct fake_event *event)
{
	if (event->attr.type == PERF_TYPE_SOFTWARE)
		return 0;
	return event->attr.exclude_guest ? fake->refusal : EOPNOTSUPP;
}

TEST(guests_are_left_out_only_for_a_driver_that_insists)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake->refuse = refuse_as_apple;
	struct p4pmu_counters *counters = fake_counters(fake, "cycles,faults", DEFAULTS(counters));

	assert_int_equal(fake_open_count(fake), 2);
	assert_true(fake_open_event(fake, 0)->attr.exclude_guest);
	assert_false(fake_open_event(fake, 1)->attr.exclude_guest);
	assert_contains(notes_of(counters, NULL), "virtual machine");
	fake_close(fake, counters);
	fake->refusal = EBUSY;
	fake_refuses(fake, "cycles", DEFAULTS(counters), P4PMU_E_BUSY, "other profiler");
}

/* As big.LITTLE before Linux 5.13, which looks only at the low bytes of a cache event. */
static int refuse_extended_types(struct fake *fake, const struct fake_event *event)
{
	return event->attr.type == PERF_TYPE_HARDWARE && event->attr.config >> 32 ? fake->refusal
										  : 0;
}

TEST(without_extended_types_cpus_are_counted_and_tasks_are_refused)
{
	static const int errors[] = { ENOENT, EINVAL };

	for (size_t i = 0; i < LENGTH(errors); i++) {
		struct fake *fake = fake_new(SKYLAKE);

		fake_hybrid(fake);
		fake->refuse = refuse_extended_types;
		fake->refusal = errors[i];
		fake_refuses(fake, "cycles", DEFAULTS(counters), P4PMU_E_UNSUPPORTED, "Linux 6.6");
		fake_refuses(fake, "L1-dcache-loads", DEFAULTS(counters), P4PMU_E_UNSUPPORTED,
			     "one kind of core");
		struct p4pmu_counters *counters = fake_counters(fake, "instructions", ALL_CPUS);

		assert_int_equal(fake_open_count(fake), 2);
		for (size_t cpu = 0; cpu < 2; cpu++) {
			assert_int_equal(fake_open_event(fake, cpu)->cpu, cpu);
			assert_int_equal(fake_open_event(fake, cpu)->attr.config,
					 PERF_COUNT_HW_INSTRUCTIONS);
		}
		fake_close(fake, counters);
	}
}

/* As Linux 4.0. */
static int refuse_what_is_new(struct fake *fake, const struct fake_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	(void)fake;
	return attr->use_clockid || attr->inherit_thread ||
			       (attr->inherit && attr->read_format & PERF_FORMAT_GROUP)
		       ? EINVAL
		       : 0;
}

TEST(an_old_kernel_counts_and_names_what_it_lacks)
{
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_sampler *sampler;

	fake->refuse = refuse_what_is_new;
	fake_close(fake, fake_counters(fake, "{cycles,instructions}", DEFAULTS(counters)));
	fake_close(fake, fake_counters(fake, "cycles,faults,cs", CHILDREN));

	struct p4pmu_counters *counters = fake_counters(fake, "{cycles,instructions}", CHILDREN);
	struct fake_event *leader = fake_open_event(fake, 0), *member = fake_open_event(fake, 1);
	struct p4pmu_count counts[2];

	assert_ptr_equal(member->leader, leader);
	assert_ok(p4pmu_counters_start(counters, &fake->why), fake->why);
	fake_run(fake, 1000, 70);
	member->value += 7;
	assert_ok(p4pmu_counters_stop(counters, &fake->why), fake->why);
	assert_int_equal(member->enabled_at + member->disabled_at, 0);
	assert_true(p4pmu_counters_read(counters, counts, 2, &fake->why) >= 0);
	assert_count(counts[0], 70, P4PMU_COUNT_EXACT);
	assert_count(counts[1], 77, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);
	fake_file(fake, "/proc/1/task/1/status", "");
	fake_refuses(fake, "cycles",
		     OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_PROCESS, .pid = 1)),
		     P4PMU_E_UNSUPPORTED, "Linux 5.13");
	assert_int_equal(fake_try_sampler(fake, &sampler, "cycles", DEFAULTS(sampler)),
			 P4PMU_E_UNSUPPORTED);
	assert_contains(fake->why.message, "Linux 4.1;");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_denial_names_the_level_and_never_narrows_the_scope),
		cmocka_unit_test(the_kernel_decides_what_level_3_means),
		cmocka_unit_test(a_denial_that_the_level_does_not_explain_has_its_own_cause),
		cmocka_unit_test(a_branch_filter_can_be_what_needs_kernel_mode),
		cmocka_unit_test(a_seccomp_filter_is_found_without_thread_self),
		cmocka_unit_test(user_mode_is_not_tried_in_place_of_both),
		cmocka_unit_test(each_errno_has_its_own_cause),
		cmocka_unit_test(a_refusal_names_the_settings_in_play),
		cmocka_unit_test(guests_are_left_out_only_for_a_driver_that_insists),
		cmocka_unit_test(without_extended_types_cpus_are_counted_and_tasks_are_refused),
		cmocka_unit_test(an_old_kernel_counts_and_names_what_it_lacks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
