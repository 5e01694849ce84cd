/* From a caller's scope to the tasks and CPUs that perf_event_open() takes. */
#ifndef P4PMU_BACKEND_LINUX_SCOPE_H
#define P4PMU_BACKEND_LINUX_SCOPE_H

#include <p4pmu/scope.h>

#include "backend/linux/cpus.h"

struct scope {
	uint32_t kind, flags;
	int pid;
	bool names_cpus;
	struct cpus cpus;   /* those asked for; for a thread or process, all that are online */
	const char *cgroup; /* the caller's text, so only for the open; or NULL */
};

/* Copy a caller's scope in, which may be NULL, and check it. */
int p4pmu_scope_import(const struct os *os, struct scope *ours, const struct p4pmu_scope *theirs,
		       struct p4pmu_error *why);

struct target {
	int pid, cpu; /* -1 is any; `pid` may be a CGROUP_PID() */
};

#define THIS_THREAD ((struct target){ 0, -1 })

/* List the targets in memory to free(). With `per_cpu`, each thread comes once for every CPU, as an
 * inherited ring buffer needs. Returns how many, at least 1. */
int p4pmu_scope_targets(const struct os *os, const struct scope *scope, bool per_cpu,
			struct target **targets, struct p4pmu_error *why);

/* Open the folder of the scope's cgroup. Returns a descriptor or a failure. */
int p4pmu_scope_open_cgroup(const struct os *os, const struct scope *scope,
			    struct p4pmu_error *why);

/* Whether tasks that start later get copies of the events. */
static inline bool scope_inherits(const struct scope *scope)
{
	return scope->kind == P4PMU_SCOPE_PROCESS || scope->flags & P4PMU_SCOPE_CHILDREN;
}

#endif
