/* What the kernel's settings let this user do. */
#include <fcntl.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/host/host.h"
#include "backend/perf/perf.h"
#include "core/base/error.h"

uint64_t p4pmu_host_max_sample_rate(const struct os *os)
{
	return (uint64_t)p4pmu_read_number(os, INT64_MAX,
					   "/proc/sys/kernel/perf_event_max_sample_rate");
}

bool p4pmu_host_watchdog(const struct os *os)
{
	return p4pmu_read_number(os, 0, "/proc/sys/kernel/nmi_watchdog") > 0;
}

/* The first number of a field in a task's status file, or 0. A long list of groups can precede it.
 */
static uint64_t status_field(const struct os *os, const char *task, const char *label)
{
	char status[16384];

	/* Linux 3.17 added thread-self. */
	if (p4pmu_read_file(os, status, sizeof status, "/proc/%s/status",
			    task ? task : "thread-self") == -ENOENT &&
	    !task)
		p4pmu_read_file(os, status, sizeof status, "/proc/self/status");
	const char *line = strstr(status, label);
	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

bool p4pmu_host_is_other_user(const struct os *os, int pid)
{
	char task[16];

	snprintf(task, sizeof task, "%d", pid);
	return status_field(os, task, "\nUid:") != status_field(os, NULL, "\nUid:");
}

int p4pmu_host_refusal(const struct os *os)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_TASK_CLOCK,
					.exclude_kernel = 1 };

	return p4pmu_perf_probe(os, &attr, THIS_THREAD);
}

struct rights p4pmu_host_rights(const struct os *os)
{
	char map[128];
	int level = (int)p4pmu_read_number(os, 2, "/proc/sys/kernel/perf_event_paranoid");
	/* Only the first user namespace maps every user. */
	bool namespaced = p4pmu_read_file(os, map, sizeof map, "/proc/self/uid_map") != -ENOENT &&
			  !strstr(map, " 4294967295");
	uint64_t held = namespaced ? 0 : os->capabilities(os);

	return (struct rights){
		.paranoid = level,
		.privileged = held & (BIT(CAP_SYS_ADMIN) | BIT(CAP_PERFMON)),
		.namespaced = namespaced,
		.shut_out = level > 2 && !(held & BIT(CAP_SYS_ADMIN)) &&
			    p4pmu_host_refusal(os) == EACCES,
	};
}

const char *p4pmu_host_capability(const struct os *os)
{
	/* Linux 5.8 added CAP_PERFMON. */
	return p4pmu_read_number(os, CAP_PERFMON, "/proc/sys/kernel/cap_last_cap") < CAP_PERFMON
		       ? "CAP_SYS_ADMIN"
		       : "CAP_PERFMON";
}

bool p4pmu_host_filtered(const struct os *os)
{
	return status_field(os, NULL, "\nSeccomp:") != 0;
}

/* Only root may read a plain mount of tracefs, so anyone else needs one for their group. */
static void explain_tracefs(const struct os *os, bool mounted, struct p4pmu_error *why)
{
	const struct rights rights = p4pmu_host_rights(os);
	bool root = !rights.namespaced && !status_field(os, NULL, "\nUid:");

	p4pmu_error_append(why, "; run mount %s", mounted ? "-o remount," : "-t tracefs ");
	if (mounted || !root) {
		p4pmu_error_append(why, "%smode=750,gid=", mounted ? "" : "-o ");
		if (rights.namespaced)
			p4pmu_error_append(why, "GROUP ");
		else
			p4pmu_error_append(why, "%u ", (unsigned)status_field(os, NULL, "\nGid:"));
	}
	p4pmu_error_append(
		why, "%s/sys/kernel/tracing%s%s", mounted ? "" : "nodev ", root ? "" : " as root",
		rights.namespaced ? " outside the user namespace, with this user's group" : "");
	if (rights.shut_out || (!rights.privileged && rights.paranoid > 1))
		p4pmu_error_append(why,
				   "; to count one, also run sysctl kernel.perf_event_paranoid=%d",
				   rights.privileged ? 2 : 1);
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
			p4pmu_error_set(why, P4PMU_E_PERMISSION, "this user may not read %s",
					places[i]);
			explain_tracefs(os, i == 0, why);
			return NULL;
		}
	}
	p4pmu_error_set(why, P4PMU_E_NO_DEVICE, "tracefs is not mounted");
	explain_tracefs(os, false, why);
	return NULL;
}
