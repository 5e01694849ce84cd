/* The hosts that a test starts from. */
#include "calls.h"

#include <stdio.h>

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
	fake.capabilities = 0x1ffffffffff;
	fake_file(&fake, STATUS, "Name:\ttest\nSeccomp:\t0\n");
	fake_file(&fake, PARANOID, "2\n");
	return &fake;
}

void fake_unprivileged(struct fake *fake, const char *paranoid)
{
	fake->capabilities = 0;
	fake_file(fake, STATUS, "Name:\ttest\nSeccomp:\t0\n");
	fake_file(fake, PARANOID, paranoid);
}

void fake_filtered(struct fake *fake)
{
	fake->capabilities = 0;
	fake_file(fake, STATUS, "Name:\ttest\nSeccomp:\t2\n");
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

void fake_pmu_file(struct fake *fake, const char *pmu, const char *file, const char *text)
{
	char path[sizeof fake->files->path];

	snprintf(path, sizeof path, SYSFS_PMUS "/%s/%s", pmu, file);
	fake_file(fake, path, text);
}

void fake_x86_pmu(struct fake *fake, const char *pmu, bool metrics)
{
	static const char *const files[][2] = {
		{ "format/event", "config:0-7\n" },
		{ "format/umask", "config:8-15\n" },
		{ "format/edge", "config:18\n" },
		{ "format/inv", "config:23\n" },
		{ "format/cmask", "config:24-31\n" },
		{ "format/offcore_rsp", "config1:0-63\n" },
		{ "format/frontend", "config1:0-23\n" },
		{ "events/slots", "event=0x00,umask=0x4\n" },
		{ "events/topdown-retiring", "event=0x00,umask=0x80\n" },
		{ "events/topdown-heavy-ops", "event=0x00,umask=0x84\n" },
	};

	if (!strcmp(pmu, "cpu"))
		fake_pmu_file(fake, pmu, "type", "4\n");
	for (size_t i = 0; i < LENGTH(files); i++)
		if (metrics || !strncmp(files[i][0], "format", strlen("format")))
			fake_pmu_file(fake, pmu, files[i][0], files[i][1]);
}

static void add_arm_pmu(struct fake *fake, const char *pmu, const char *type, const char *cpus)
{
	fake_pmu_file(fake, pmu, "type", type);
	fake_pmu_file(fake, pmu, "cpus", cpus);
	fake_pmu_file(fake, pmu, "format/event", "config:0-15\n");
	fake_pmu_file(fake, pmu, "events/cpu_cycles", "event=0x0011\n");
	fake_pmu_file(fake, pmu, "events/inst_retired", "event=0x0008\n");
}

struct fake *fake_arm(const char *midr_0, const char *midr_1)
{
	struct fake *fake = fake_new(0);
	bool alike = !strcmp(midr_0, midr_1);

	fake->intel = false;
	fake_file(fake, "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", midr_0);
	fake_file(fake, "/sys/devices/system/cpu/cpu1/regs/identification/midr_el1", midr_1);
	fake_file(fake, "/sys/devices/system/cpu/cpu0/cpu_capacity", alike ? "1024\n" : "446\n");
	fake_file(fake, "/sys/devices/system/cpu/cpu1/cpu_capacity", "1024\n");
	add_arm_pmu(fake, "armv8_pmuv3_0", "8\n", alike ? "0-1\n" : "0\n");
	if (!alike)
		add_arm_pmu(fake, "armv8_pmuv3_1", "9\n", "1\n");
	return fake;
}

void fake_assert_idle(const struct fake *fake)
{
	assert_int_equal(fake->descriptors, 0);
	assert_int_equal(fake->mappings, 0);
	assert_int_equal(fake->locked, 0);
	for (size_t i = 0; i < LENGTH(fake->wiped_on_fork); i++)
		assert_null(fake->wiped_on_fork[i].at);
}

struct fake *fake_alder_lake(void)
{
	struct fake *fake = fake_new(ALDER_LAKE);

	fake_hybrid(fake);
	fake_x86_pmu(fake, "cpu_core", true);
	fake_x86_pmu(fake, "cpu_atom", false);
	return fake;
}
