/* Which processor this is, and what its user may do. */
#include "backend/host/host.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>

#include <p4pmu/intel.h>
#include <p4pmu/netburst.h>
#include <p4pmu/power8.h>

#include "core/event/event.h"
#include "core/family.h"

enum { EAX, EBX, ECX, EDX };

static bool is_intel(const struct os *os)
{
	uint32_t vendor[4];

	os->cpuid(os, 0, vendor);
	/* "GenuineIntel" */
	return vendor[EBX] == 0x756e6547 && vendor[EDX] == 0x49656e69 && vendor[ECX] == 0x6c65746e;
}

static const struct p4pmu_pmu *intel_pmu(uint32_t signature)
{
	unsigned family = signature >> 8 & 0xf, extended_family = signature >> 20 & 0xff;
	unsigned model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);

	if (family == 15 && !extended_family)
		return p4pmu_netburst(model);
	if (family != 6)
		return NULL;
	switch (model) {
	case 0x57:
	case 0x85:
		return p4pmu_knl();
	case 0xaf:
		return p4pmu_srf();
	case 0xb6:
		return p4pmu_grr();
	default:
		return NULL;
	}
}

/* Linux's view comes first: a hypervisor or a firmware can hide what CPUID promises. */
static void detect_branch_stack(const struct os *os, struct p4pmu_machine *machine)
{
	long long depth = p4pmu_read_number(os, 0, SYSFS_PMUS "/cpu/caps/branches");
	long long logging = p4pmu_read_number(os, 0, SYSFS_PMUS "/cpu/caps/branch_counter_nr");
	uint32_t leaf[4];

	os->cpuid(os, 0x1c, leaf);
	if (depth > 0) {
		machine->lbr_depth = (uint32_t)depth;
		machine->lbr_log_counters = logging > 0 && logging < 32 ? (1U << logging) - 1 : 0;
		machine->flags |= P4PMU_MACHINE_LBR_KNOWN;
	} else if (leaf[EAX] & 0xff) {
		p4pmu_arch_lbr_enumerate(machine, leaf[EAX], leaf[ECX]);
	}
}

static bool runs_threads(const struct os *os)
{
	long long active = p4pmu_read_number(os, -1, "/sys/devices/system/cpu/smt/active");
	struct cpus siblings;

	p4pmu_cpus_siblings(os, 0, &siblings);
	return active > 0 || p4pmu_cpus_count(&siblings) > 1;
}

int p4pmu_host_paranoid(const struct os *os)
{
	return (int)p4pmu_read_number(os, 2, "/proc/sys/kernel/perf_event_paranoid");
}

void p4pmu_host_detect(const struct os *os, struct p4pmu_machine *machine)
{
	uint32_t leaf[4];

	os->cpuid(os, 1, leaf);
	*machine = (struct p4pmu_machine){ .size = sizeof *machine,
					   .paranoid = p4pmu_host_paranoid(os),
					   .signature = leaf[EAX] };
	if (is_intel(os)) {
		machine->pmu = intel_pmu(leaf[EAX]);
		detect_branch_stack(os, machine);
	} else if (!strcmp(os->platform(os), "power8")) {
		machine->pmu = p4pmu_power8();
	}
	if (!machine->pmu)
		machine->pmu = p4pmu_generic();
	if (runs_threads(os))
		machine->flags |= P4PMU_MACHINE_HT;
	if (!p4pmu_host_privileged(os))
		machine->flags |= P4PMU_MACHINE_UNPRIVILEGED;
}

int p4pmu_host_machine(struct p4pmu_machine *machine, struct p4pmu_error *why)
{
	struct p4pmu_machine host;

	p4pmu_host_detect(p4pmu_os(), &host);
	if (p4pmu_copy_out(machine, &host, sizeof host))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "struct p4pmu_machine has no valid size; set its size member to its "
			    "sizeof");
	return 0;
}

int p4pmu_host_require(const struct os *os, const struct p4pmu_machine *wanted,
		       struct p4pmu_machine *machine, struct p4pmu_error *why)
{
	struct p4pmu_machine given = { 0 };
	int status = wanted ? p4pmu_machine_import(&given, wanted, why) : 0;

	p4pmu_host_detect(os, machine);
	if (status || !wanted || given.pmu == machine->pmu)
		return status;
	return FAIL(why, P4PMU_E_UNSUPPORTED,
		    "this host's PMU is %s, not %s; count that one on the mock backend, which "
		    "simulates it",
		    p4pmu_pmu_name(machine->pmu), p4pmu_pmu_name(given.pmu));
}

bool p4pmu_is_netburst(const struct p4pmu_machine *machine)
{
	return machine->pmu->family == p4pmu_netburst(2)->family;
}

bool p4pmu_host_watchdog(const struct os *os)
{
	return p4pmu_read_number(os, 0, "/proc/sys/kernel/nmi_watchdog") > 0;
}

/* A hex field of the caller's status file, or 0. A long list of groups can precede it. */
static uint64_t status_field(const struct os *os, const char *label)
{
	char status[16384];

	p4pmu_read_file(os, status, sizeof status, "/proc/thread-self/status");
	const char *line = strstr(status, label);
	return line ? strtoull(line + strlen(label), NULL, 16) : 0;
}

bool p4pmu_host_capable(const struct os *os, unsigned capability)
{
	char map[128];

	/* Only the first user namespace maps every user, and only its capabilities count. */
	if (p4pmu_read_file(os, map, sizeof map, "/proc/self/uid_map") != -ENOENT &&
	    !strstr(map, " 4294967295"))
		return false;
	return status_field(os, "\nCapEff:") >> capability & 1;
}

bool p4pmu_host_privileged(const struct os *os)
{
	return p4pmu_host_capable(os, CAP_SYS_ADMIN) || p4pmu_host_capable(os, CAP_PERFMON);
}

bool p4pmu_host_filtered(const struct os *os)
{
	return status_field(os, "\nSeccomp:") != 0;
}

const char *p4pmu_host_tracefs(const struct os *os, struct p4pmu_error *why)
{
	static const char *const places[] = { "/sys/kernel/tracing/events",
					      "/sys/kernel/debug/tracing/events" };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		int fd = os->open(os, places[i], O_RDONLY | O_DIRECTORY);

		if (fd >= 0) {
			os->close(os, fd);
			return places[i];
		}
		if (fd == -EACCES) {
			p4pmu_error_set(why, P4PMU_E_PERMISSION,
					"this user may not read %s; run as root, or mount tracefs "
					"with a mode or group that lets this user in",
					places[i]);
			return NULL;
		}
	}
	p4pmu_error_set(why, P4PMU_E_NO_DEVICE,
			"tracefs is not mounted; run mount -t tracefs nodev /sys/kernel/tracing");
	return NULL;
}
