#ifndef P4PMU_BACKEND_MSR_H
#define P4PMU_BACKEND_MSR_H

#include <p4pmu/machine.h>
#include <p4pmu/reset.h>

#include "backend/counters.h"
#include "backend/host/kinds.h"

#define MSR_DEVICE "/dev/cpu/%d/msr"

/* Returns a descriptor, or a failure. */
int p4pmu_msr_open_device(const struct os *os, int cpu, struct p4pmu_error *why);

/* Find a CPU's kind of core, and refuse one whose registers are not known. */
int p4pmu_msr_find_kind(const struct os *os, const struct core_kinds *kinds, int cpu,
			const struct core_kind **kind, struct p4pmu_error *why);

/* Refuse a handle unless all its CPUs and events are of its machine's kind. */
int p4pmu_msr_check_request(const struct p4pmu_counters *counters, struct p4pmu_error *why);

/* The counters that this host's microcode may corrupt. */
uint64_t p4pmu_msr_unsafe_counters(const struct os *os, const struct p4pmu_pmu *pmu);

/* A walk over the counters that are in use. */
struct sweep {
	enum { CLEAR_NOTHING, CLEAR_ABANDONED, CLEAR_ALL } clear;
	void (*visit)(void *context, const struct p4pmu_busy_counter *counter); /* or NULL */
	void *context;
};

/* `cpus` is a list, or NULL for all. */
int p4pmu_msr_sweep(const struct os *os, const char *cpus, const struct sweep *sweep,
		    struct p4pmu_error *why);

#endif
