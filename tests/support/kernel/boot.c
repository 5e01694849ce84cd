/* The hosts that a test starts from. */
#include "calls.h"

struct fake *fake_new(uint32_t signature)
{
	static struct fake fake;

	memset(&fake, 0, sizeof fake);
	script_files(&fake.os);
	script_processor(&fake.os);
	script_perf(&fake.os);
	script_memory(&fake.os);
	script_msr(&fake.os);
	fake.why = NEW_ERROR;
	fake.intel = true;
	fake.leaves[1][0] = signature;
	fake.platform = "";
	fake.affinity.words[0] = fake.cpuset.words[0] = 3;
	fake.first_locked_byte = UINT64_MAX;
	fake_file(&fake, "/sys/devices/system/cpu/online", "0-1\n");
	fake_file(&fake, STATUS, "Name:\ttest\nCapEff:\t000001ffffffffff\nSeccomp:\t0\n");
	fake_file(&fake, PARANOID, "2\n");
	return &fake;
}

void fake_unprivileged(struct fake *fake, const char *paranoid)
{
	fake_file(fake, STATUS, "Name:\ttest\nCapEff:\t0000000000000000\nSeccomp:\t0\n");
	fake_file(fake, PARANOID, paranoid);
}

void fake_filtered(struct fake *fake)
{
	fake_file(fake, STATUS, "Name:\ttest\nCapEff:\t0000000000000000\nSeccomp:\t2\n");
}

int refuse_kernel_mode(struct fake *fake, const struct fake_event *event)
{
	(void)fake;
	return event->attr.exclude_kernel && event->pid >= 0 ? 0 : EACCES;
}

void fake_hybrid(struct fake *fake)
{
	fake_file(fake, SYSFS_PMUS "/cpu_core/type", "4\n");
	fake_file(fake, SYSFS_PMUS "/cpu_core/cpus", "0\n");
	fake_file(fake, SYSFS_PMUS "/cpu_atom/type", "10\n");
	fake_file(fake, SYSFS_PMUS "/cpu_atom/cpus", "1\n");
}

void fake_assert_idle(const struct fake *fake)
{
	assert_int_equal(fake->descriptors, 0);
	assert_int_equal(fake->mappings, 0);
	assert_int_equal(fake->locked, 0);
	for (size_t i = 0; i < LENGTH(fake->wiped_on_fork); i++)
		assert_null(fake->wiped_on_fork[i].at);
}
