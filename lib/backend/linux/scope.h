/* From a caller's scope to the tasks and CPUs that perf_event_open() takes. */
#ifndef P4PMU_BACKEND_LINUX_SCOPE_H
#define P4PMU_BACKEND_LINUX_SCOPE_H

#include <p4pmu/scope.h>

#include "backend/linux/cpus.h"

struct scope {
	uint32_t kind, flags;
	int pid;
	struct cpus cpus; /* those asked for; for a thread or process, all that are online */
};

/* Copy a caller's scope in, which may be NULL, and check it. */
int p4pmu_scope_import(const struct os *os, struct scope *ours, const struct p4pmu_scope *theirs,
		       struct p4pmu_error *why);

struct target {
	int pid, cpu; /* -1 is any */
};

/* List the targets in memory to free(). With `per_cpu`, each thread comes once for every CPU, as an
 * inherited ring buffer needs. Returns how many, at least 1. */
int p4pmu_scope_targets(const struct os *os, const struct scope *scope, bool per_cpu,
			struct target **targets, struct p4pmu_error *why);

/* Set the bits that the scope decides: inherit, and for a leader disabled and enable_on_exec. */
void p4pmu_scope_to_attr(const struct scope *scope, bool leader, struct perf_event_attr *attr);

#endif
