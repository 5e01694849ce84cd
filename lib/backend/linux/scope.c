#include "backend/linux/scope.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/linux/threads.h"
#include "core/base/error.h"

static int import_cpus(const char *list, struct cpus *cpus, struct p4pmu_error *why)
{
	struct cpus online = *cpus;

	if (!p4pmu_cpus_parse(list, cpus))
		return FAIL(why, P4PMU_E_SYNTAX,
			    "'%.*s' is not a list of CPUs; write numbers below %d, as in 0-3,8", 80,
			    list, MAX_CPUS);
	FOR_EACH_CPU(cpu, cpus) {
		if (!cpus_has(&online, cpu))
			return FAIL(why, P4PMU_E_NO_DEVICE,
				    "CPU %d is offline or not there; choose among those in "
				    "/sys/devices/system/cpu/online",
				    cpu);
	}
	return 0;
}

int p4pmu_scope_import(const struct os *os, struct scope *ours, const struct p4pmu_scope *theirs,
		       struct p4pmu_error *why)
{
	struct p4pmu_scope given;
	int status = p4pmu_copy_in(&given, sizeof given, theirs, "p4pmu_scope", why);

	if (status)
		return status;
	if (given.kind > P4PMU_SCOPE_CPUS || given.pid < 0 ||
	    given.flags & ~(uint32_t)(P4PMU_SCOPE_CHILDREN | P4PMU_SCOPE_AT_EXEC))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the scope has an unknown kind or flag, or a negative pid; see "
			    "<p4pmu/scope.h>");
	if (given.kind == P4PMU_SCOPE_CPUS ? given.pid || given.flags : given.cpus || given.cgroup)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the scope mixes tasks and CPUs; give cpus and cgroup only with "
			    "P4PMU_SCOPE_CPUS, and pid and flags only without it");
	*ours = (struct scope){ .kind = given.kind,
				.flags = given.flags,
				.pid = given.pid,
				.names_cpus = given.cpus != NULL,
				.cgroup = given.cgroup };
	p4pmu_cpus_online(os, &ours->cpus);
	return given.cpus ? import_cpus(given.cpus, &ours->cpus, why) : 0;
}

#define CGROUPS "/sys/fs/cgroup"

static int open_folder(const struct os *os, const char *root, const char *name)
{
	char path[PATH_MAX];

	if ((size_t)snprintf(path, sizeof path, "%s/%s", root, name) >= sizeof path)
		return -ENAMETOOLONG;
	return os->open(os, path, O_RDONLY | O_DIRECTORY);
}

/* Where version 1 has perf's controller, version 2 does not. */
static const char *find_cgroup_root(const struct os *os)
{
	static const char *const older[] = { CGROUPS "/perf_event", CGROUPS "/unified" };
	char any[8];

	if (p4pmu_read_file(os, any, sizeof any, CGROUPS "/cgroup.procs") != -ENOENT)
		return CGROUPS;
	for (size_t i = 0; i < ARRAY_SIZE(older); i++)
		if (p4pmu_read_file(os, any, sizeof any, "%s/cgroup.procs", older[i]) != -ENOENT)
			return older[i];
	return CGROUPS;
}

int p4pmu_scope_open_cgroup(const struct os *os, const struct scope *scope, struct p4pmu_error *why)
{
	const char *root = find_cgroup_root(os);
	int fd = open_folder(os, root, scope->cgroup);

	if (fd == -ENOENT && scope->cgroup[0] == '/')
		fd = open_folder(os, "", scope->cgroup);
	if (fd == -ENOENT || fd == -ENOTDIR || fd == -ENAMETOOLONG)
		return FAIL(
			why, P4PMU_E_NO_DEVICE,
			"there is no cgroup '%.*s'; name a folder below %s, or give its whole path",
			200, scope->cgroup, root);
	return fd < 0 ? p4pmu_fail_errno(why, -fd, "open the cgroup") : fd;
}

struct target_list {
	struct target *targets;
	size_t count, capacity;
	const struct cpus *cpus; /* NULL for any */
};

static int add_target(struct target_list *list, int pid, int cpu)
{
	if (list->count == list->capacity) {
		size_t capacity = 2 * list->capacity + 1;
		struct target *grown = reallocarray(list->targets, capacity, sizeof *grown);

		if (!grown)
			return -ENOMEM;
		list->targets = grown;
		list->capacity = capacity;
	}
	list->targets[list->count++] = (struct target){ pid, cpu };
	return 0;
}

static int add_task(void *context, int pid)
{
	struct target_list *list = context;
	int status = 0;

	if (!list->cpus)
		return add_target(list, pid, -1);
	for (int cpu = -1; !status && (cpu = p4pmu_cpus_next(list->cpus, cpu)) >= 0;)
		status = add_target(list, pid, cpu);
	return status;
}

int p4pmu_scope_targets(const struct os *os, const struct scope *scope, bool per_cpu,
			struct target **targets, struct p4pmu_error *why)
{
	bool whole_cpus = scope->kind == P4PMU_SCOPE_CPUS;
	struct target_list list = { .cpus = per_cpu || whole_cpus ? &scope->cpus : NULL };
	int status = 0;

	if (scope->kind == P4PMU_SCOPE_PROCESS)
		status = p4pmu_threads_visit(os, scope->pid, add_task, &list, why);
	else if (add_task(&list, whole_cpus ? -1 : scope->pid))
		status = p4pmu_fail_memory(why);
	if (!status && list.count) {
		*targets = list.targets;
		return (int)list.count;
	}
	free(list.targets);
	*targets = NULL;
	if (status)
		return status;
	return FAIL(why, P4PMU_E_NO_DEVICE,
		    "there is no process %d; check the number, and that /proc is mounted",
		    scope->pid);
}
