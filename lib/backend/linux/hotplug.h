/* Noticing CPUs that come and go. Linux drops a CPU's events when it goes offline, and tells
 * nobody. */
#ifndef P4PMU_BACKEND_LINUX_HOTPLUG_H
#define P4PMU_BACKEND_LINUX_HOTPLUG_H

#include "backend/linux/scope.h"

struct cpu_watch;

/* Begin to watch, before any event is opened: for CPUs of a scope of CPUs that leave, and for CPUs
 * that join a scope of all CPUs or of tasks. Close the watch even after a failure. */
int p4pmu_cpu_watch_open(const struct os *os, const struct scope *scope, struct cpu_watch **watch,
			 struct p4pmu_error *why);
void p4pmu_cpu_watch_close(struct cpu_watch *watch);

/* Whether that has happened since, even if it was undone. `watch` may be NULL. It is safe in a
 * signal handler. */
bool p4pmu_cpus_changed(const struct cpu_watch *watch);

#endif
