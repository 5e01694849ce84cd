/* What the kernel's settings let this user do. */
#include <fcntl.h>
#include <linux/capability.h>
#include <stdlib.h>

#include "backend/host/host.h"
#include "core/base/error.h"

int p4pmu_host_paranoid(const struct os *os)
{
	return (int)p4pmu_read_number(os, 2, "/proc/sys/kernel/perf_event_paranoid");
}

uint64_t p4pmu_host_max_sample_rate(const struct os *os)
{
	return (uint64_t)p4pmu_read_number(os, INT64_MAX,
					   "/proc/sys/kernel/perf_event_max_sample_rate");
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

bool p4pmu_host_privileged(const struct os *os)
{
	char map[128];

	/* Only the first user namespace maps every user, and only its capabilities count. */
	if (p4pmu_read_file(os, map, sizeof map, "/proc/self/uid_map") != -ENOENT &&
	    !strstr(map, " 4294967295"))
		return false;
	return status_field(os, "\nCapEff:") & (BIT(CAP_SYS_ADMIN) | BIT(CAP_PERFMON));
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
