/* What a refusal and the doctor say, on scripted hosts. */
#include "support/handles.h"

#include <errno.h>

#include <p4pmu/netburst.h>

#define FILTERED "Name:\tx\nCapEff:\t0000000000000000\nSeccomp:\t2\n"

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

static int refuse_kernel_mode(struct fake *fake, const struct fake_event *event)
{
	(void)fake;
	return event->attr.exclude_kernel && event->pid >= 0 ? 0 : EACCES;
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
	fake_file(fake, STATUS, FILTERED);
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

TEST(bad_options_are_refused)
{
	struct p4pmu_machine other = { .size = sizeof other, .pmu = p4pmu_netburst(2) };
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters;
	struct p4pmu_event event;

	fake_refuses(fake, "cs", OPTIONS(counters, .backend = 3), P4PMU_E_ARGUMENT,
		     "unknown backend");
	fake_refuses(fake, "cs", OPTIONS(counters, .flags = 4), P4PMU_E_ARGUMENT, "flag");
	fake_refuses(fake, "cs", OPTIONS(counters, .machine = &other), P4PMU_E_UNSUPPORTED, "mock");
	fake_refuses(fake, "cs", OPTIONS(counters, .backend = P4PMU_BACKEND_MSR),
		     P4PMU_E_UNSUPPORTED, "whole CPUs");
	fake_refuses(fake, "cs", OPTIONS(counters, .scope = SCOPE(.kind = 3)), P4PMU_E_ARGUMENT,
		     "unknown kind");
	fake_refuses(fake, "cs", OPTIONS(counters, .scope = SCOPE(.cpus = "0")), P4PMU_E_ARGUMENT,
		     "mixes");
	fake_refuses(fake, "cs", OPTIONS(counters, .scope = &(struct p4pmu_scope){ 0 }),
		     P4PMU_E_ARGUMENT, "size");
	fake_refuses(fake, "cs",
		     OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = "1-2")),
		     P4PMU_E_NO_DEVICE, "CPU 2");
	fake_refuses(fake, "cs",
		     OPTIONS(counters, .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = "all")),
		     P4PMU_E_SYNTAX, "0-3,8");

	assert_int_equal(p4pmu_event_parse(&other, "cycles", &event, NULL), 0);
	assert_int_equal(p4pmu_counters_open_on(&fake->os, &counters, &event, 1, NULL, &fake->why),
			 P4PMU_E_ARGUMENT);
	assert_contains(fake->why.message, "another PMU");
}

struct wanted {
	const char *check;
	unsigned health;
	const char *words;
};

static int compare_finding(void *context, const struct p4pmu_finding *finding)
{
	const struct wanted *wanted = context;

	if (strcmp(finding->check, wanted->check) != 0)
		return 0;
	assert_contains(finding->detail, wanted->words);
	assert_int_equal(finding->health, wanted->health);
	assert_int_equal(finding->code < 0, finding->health == P4PMU_HEALTH_UNAVAILABLE);
	return 1;
}

static void expect(const struct fake *fake, const char *check, unsigned health, const char *words)
{
	struct wanted wanted = { check, health, words };

	assert_int_equal(p4pmu_host_diagnose_on(&fake->os, compare_finding, &wanted), 1);
	assert_int_equal(fake->descriptors, 0);
}

TEST(the_doctor_follows_the_users_rights)
{
	struct fake *fake = fake_new(SKYLAKE);

	expect(fake, "privilege", P4PMU_HEALTH_OK, "does not apply");
	expect(fake, "container-filter", P4PMU_HEALTH_OK, "no seccomp");
	expect(fake, "whole-cpus", P4PMU_HEALTH_OK, "open");
	expect(fake, "tracepoints", P4PMU_HEALTH_UNAVAILABLE, "mount");
	fake_file(fake, "/sys/kernel/debug/tracing/events/enable", "0");
	expect(fake, "tracepoints", P4PMU_HEALTH_OK, "debug");
	fake_file(fake, STATUS, FILTERED);
	fake->refuse = refuse_kernel_mode;
	expect(fake, "privilege", P4PMU_HEALTH_LIMITED, "(2) applies");
	expect(fake, "container-filter", P4PMU_HEALTH_LIMITED, "profile");
	expect(fake, "software-events", P4PMU_HEALTH_OK, "task-clock");
	expect(fake, "hardware-events", P4PMU_HEALTH_OK, "instructions");
	expect(fake, "kernel-mode", P4PMU_HEALTH_UNAVAILABLE, "perf_event_paranoid=1");
	expect(fake, "whole-cpus", P4PMU_HEALTH_UNAVAILABLE, "perf_event_paranoid=0");
	assert_int_equal(p4pmu_host_diagnose(NULL, NULL), P4PMU_E_ARGUMENT);
}

TEST(the_doctor_follows_the_machine)
{
	struct fake *fake = fake_new(SKYLAKE);

	expect(fake, "processor", P4PMU_HEALTH_LIMITED, "no tables");
	expect(fake, "msr-device", P4PMU_HEALTH_UNAVAILABLE, "tables");
	expect(fake, "kernel-faults", P4PMU_HEALTH_OK, "none");
	expect(fake, "watchdog", P4PMU_HEALTH_OK, "no counter");

	fake = fake_new(PRESCOTT);
	fake_file(fake, WATCHDOG, "1\n");
	expect(fake, "processor", P4PMU_HEALTH_OK, "netburst_p");
	expect(fake, "watchdog", P4PMU_HEALTH_LIMITED, "nmi_watchdog=0");
	expect(fake, "kernel-faults", P4PMU_HEALTH_LIMITED, "stale");
	expect(fake, "msr-device", P4PMU_HEALTH_UNAVAILABLE, "modprobe msr");
	fake_file(fake, "/dev/cpu/0/msr", "")->error = EPERM;
	expect(fake, "msr-device", P4PMU_HEALTH_UNAVAILABLE, "CAP_SYS_RAWIO");
	fake_file(fake, "/dev/cpu/0/msr", "");
	expect(fake, "msr-device", P4PMU_HEALTH_OK, "opens");
	fake_file(fake, "/sys/kernel/security/lockdown", "[none] integrity confidentiality\n");
	expect(fake, "msr-writes", P4PMU_HEALTH_OK, "neither");
	fake_file(fake, "/sys/module/msr/parameters/allow_writes", "off\n");
	expect(fake, "msr-writes", P4PMU_HEALTH_UNAVAILABLE, "allow_writes is off");
	fake_file(fake, "/sys/kernel/security/lockdown", "none [integrity] confidentiality\n");
	expect(fake, "msr-writes", P4PMU_HEALTH_UNAVAILABLE, "Secure Boot");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_denial_names_the_level_and_never_narrows_the_scope),
		cmocka_unit_test(user_mode_is_not_tried_in_place_of_both),
		cmocka_unit_test(each_errno_has_its_own_cause),
		cmocka_unit_test(a_refusal_names_the_settings_in_play),
		cmocka_unit_test(bad_options_are_refused),
		cmocka_unit_test(the_doctor_follows_the_users_rights),
		cmocka_unit_test(the_doctor_follows_the_machine),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
