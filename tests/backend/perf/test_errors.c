/* What an open that Linux refuses says, on scripted hosts. */
#include "support/handles.h"

TEST(a_denial_names_the_level_and_never_narrows_the_scope)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake->refusal = EACCES;
	fake_refuses(fake, "cs", DEFAULTS(counters), P4PMU_E_PERMISSION, "even with CAP_PERFMON");
	fake_unprivileged(fake, "3\n");
	fake_refuses(fake, "cs:u", DEFAULTS(counters), P4PMU_E_PERMISSION,
		     "is 3, which forbids all");
	assert_contains(fake->why.message, "perf_event_paranoid=2");
	assert_int_equal(fake->why.os_error, EACCES);
	fake_unprivileged(fake, "2\n");
	fake_refuses(fake, "cs", DEFAULTS(counters), P4PMU_E_PERMISSION,
		     "is 2, which forbids measuring kernel");
	assert_contains(fake->why.message, "add :u");
	fake_refuses(fake, "cs:u", OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)),
		     P4PMU_E_PERMISSION, "perf_event_paranoid=0");
	fake_refuses(fake, "cs:u", OPTIONS(counters, .scope = SCOPE(.pid = 1)), P4PMU_E_PERMISSION,
		     "task 1");
	fake_refuses(fake, "cs:u", DEFAULTS(counters), P4PMU_E_PERMISSION,
		     "perf_event_paranoid=-1");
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
	static const char *const hints[] = { ":p", "branch filter", ":u and :k", "sampled",
					     "5.13" };
	struct perf_event_attr attr = { .type = 20,
					.exclude_kernel = 1,
					.precise_ip = 1,
					.branch_sample_type = 8,
					.sample_type = 1,
					.inherit_thread = 1,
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_denial_names_the_level_and_never_narrows_the_scope),
		cmocka_unit_test(user_mode_is_not_tried_in_place_of_both),
		cmocka_unit_test(each_errno_has_its_own_cause),
		cmocka_unit_test(a_refusal_names_the_settings_in_play),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
