/* The list of online CPUs would not show one that left and came back, or came and left again. But
 * a CPU's topology files die when it leaves, and stay dead for whoever has them open. And
 * /proc/softirqs keeps a column for every CPU that there can be, which grows while it is online. */
#include "backend/linux/hotplug.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

struct cpu_watch {
	const struct os *os;
	int softirqs_fd;     /* -1 if no CPU can join */
	struct cpus offline; /* by their columns in that file */
	uint64_t softirqs;   /* of those CPUs, at the start */
	size_t count;
	int topology_fds[];
};

/* Each line but the first is a name, a colon and the columns. */
static uint64_t softirqs_of_offline_cpus(const struct cpu_watch *watch)
{
	char chunk[1024];
	uint64_t sum = 0, number = 0, offset = 0;
	int column = -1;
	bool in_number = false;

	for (ssize_t got; (got = watch->os->pread(watch->os, watch->softirqs_fd, chunk,
						  sizeof chunk, offset)) > 0;
	     offset += (uint64_t)got) {
		for (const char *at = chunk; at < chunk + got; at++) {
			if (column >= 0 && is_digit(*at)) {
				number = 10 * number + (uint64_t)(*at - '0');
				in_number = true;
				continue;
			}
			if (in_number && column < MAX_CPUS && cpus_has(&watch->offline, column))
				sum += number;
			column = *at == '\n' ? -1 : *at == ':' ? 0 : column + in_number;
			number = in_number = false;
		}
	}
	return sum;
}

/* Without /proc or sysfs there is nothing to watch, which is no failure. */
static int open_if_there(const struct os *os, const char *path, int *fd, struct p4pmu_error *why)
{
	*fd = os->open(os, path, O_RDONLY);
	if (*fd == -EMFILE || *fd == -ENFILE || *fd == -ENOMEM)
		return p4pmu_fail_errno(why, -*fd, "watch for CPUs that come and go");
	return 0;
}

static int watch_arrivals(struct cpu_watch *watch, const struct cpus *online,
			  struct p4pmu_error *why)
{
	struct cpus possible;
	int column = 0, status;

	p4pmu_cpus_read(watch->os, &possible, "/sys/devices/system/cpu/possible");
	FOR_EACH_CPU(cpu, &possible) {
		if (!cpus_has(online, cpu))
			cpus_add(&watch->offline, column);
		column++;
	}
	if (!p4pmu_cpus_count(&watch->offline))
		return 0;
	status = open_if_there(watch->os, "/proc/softirqs", &watch->softirqs_fd, why);
	if (watch->softirqs_fd >= 0)
		watch->softirqs = softirqs_of_offline_cpus(watch);
	return status;
}

static int watch_departures(struct cpu_watch *watch, const struct cpus *cpus,
			    struct p4pmu_error *why)
{
	FOR_EACH_CPU(cpu, cpus) {
		int *fd = &watch->topology_fds[watch->count];
		char path[64];

		snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/core_id", cpu);
		if (open_if_there(watch->os, path, fd, why))
			return P4PMU_E_RESOURCES;
		watch->count += *fd >= 0;
	}
	return 0;
}

int p4pmu_cpu_watch_open(const struct os *os, const struct scope *scope, struct cpu_watch **result,
			 struct p4pmu_error *why)
{
	struct cpu_watch *watch = *result = calloc(
		1, sizeof *watch + p4pmu_cpus_count(&scope->cpus) * sizeof watch->topology_fds[0]);

	if (!watch)
		return p4pmu_fail_memory(why);
	watch->os = os;
	watch->softirqs_fd = -1;
	int status = scope->names_cpus ? 0 : watch_arrivals(watch, &scope->cpus, why);

	/* A task's events outlive the CPU that they are bound to. */
	if (status || scope->kind != P4PMU_SCOPE_CPUS)
		return status;
	return watch_departures(watch, &scope->cpus, why);
}

void p4pmu_cpu_watch_close(struct cpu_watch *watch)
{
	if (!watch)
		return;
	if (watch->softirqs_fd >= 0)
		watch->os->close(watch->os, watch->softirqs_fd);
	while (watch->count)
		watch->os->close(watch->os, watch->topology_fds[--watch->count]);
	free(watch);
}

bool p4pmu_cpus_changed(const struct cpu_watch *watch)
{
	char text[16];

	if (!watch)
		return false;
	for (size_t i = 0; i < watch->count; i++)
		if (watch->os->pread(watch->os, watch->topology_fds[i], text, sizeof text, 0) < 0)
			return true;
	return watch->softirqs_fd >= 0 && softirqs_of_offline_cpus(watch) != watch->softirqs;
}
