/* What the doctor says, on scripted hosts. */
#include "support/kernel.h"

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
	fake_filtered(fake);
	fake->refuse = refuse_kernel_mode;
	expect(fake, "privilege", P4PMU_HEALTH_LIMITED, "(2) applies");
	expect(fake, "container-filter", P4PMU_HEALTH_LIMITED, "profile");
	expect(fake, "software-events", P4PMU_HEALTH_OK, "task-clock");
	expect(fake, "hardware-events", P4PMU_HEALTH_OK, "instructions");
	expect(fake, "kernel-mode", P4PMU_HEALTH_UNAVAILABLE, "perf_event_paranoid=1");
	expect(fake, "whole-cpus", P4PMU_HEALTH_UNAVAILABLE, "perf_event_paranoid=0");
	assert_int_equal(p4pmu_host_diagnose(NULL, NULL), P4PMU_E_ARGUMENT);
}

TEST(cap_perfmon_lifts_level_3_only_where_the_kernel_agrees)
{
	struct fake *fake = fake_new(SKYLAKE);

	fake_file(fake, PARANOID, "3\n");
	fake->capabilities = ONLY_PERFMON;
	expect(fake, "privilege", P4PMU_HEALTH_OK, "does not apply");
	fake->refusal = EACCES;
	expect(fake, "privilege", P4PMU_HEALTH_LIMITED, "lacks CAP_SYS_ADMIN");
	expect(fake, "whole-cpus", P4PMU_HEALTH_UNAVAILABLE, "perf_event_paranoid=2");
}

TEST(the_doctor_follows_the_machine)
{
	struct fake *fake = fake_new(PENTIUM_III);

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
		cmocka_unit_test(the_doctor_follows_the_users_rights),
		cmocka_unit_test(cap_perfmon_lifts_level_3_only_where_the_kernel_agrees),
		cmocka_unit_test(the_doctor_follows_the_machine),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
