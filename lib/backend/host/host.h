/* The calls of <p4pmu/host.h> on a given system, and what else the backends ask about it. */
#ifndef P4PMU_BACKEND_HOST_H
#define P4PMU_BACKEND_HOST_H

#include <p4pmu/host.h>

#include "backend/linux/cpus.h"

#define SYSFS_PMUS "/sys/bus/event_source/devices"

void p4pmu_host_detect(const struct os *os, struct p4pmu_machine *machine);

/* The host, for a backend that runs on it. `wanted` may be NULL; another PMU is refused. */
int p4pmu_host_require(const struct os *os, const struct p4pmu_machine *wanted,
		       struct p4pmu_machine *machine, struct p4pmu_error *why);

/* Whether the NMI watchdog holds a counter. */
bool p4pmu_host_watchdog(const struct os *os);

/* Most samples a second that Linux takes of one event. */
uint64_t p4pmu_host_max_sample_rate(const struct os *os);

/* Whether perf_event_paranoid does not bind the caller, and its level. */
bool p4pmu_host_privileged(const struct os *os);
int p4pmu_host_paranoid(const struct os *os);

/* Whether a seccomp filter screens the caller's system calls. */
bool p4pmu_host_filtered(const struct os *os);

/* The events folder of tracefs, or NULL after filling `why`. */
const char *p4pmu_host_tracefs(const struct os *os, struct p4pmu_error *why);

int p4pmu_host_parse_on(const struct os *os, const struct p4pmu_machine *machine, const char *text,
			struct p4pmu_event *events, size_t capacity, struct p4pmu_error *why);
int p4pmu_host_list_on(const struct os *os,
		       int (*visit)(void *context, const struct p4pmu_entry *entry), void *context);
int p4pmu_host_diagnose_on(const struct os *os,
			   int (*visit)(void *context, const struct p4pmu_finding *finding),
			   void *context);

#endif
