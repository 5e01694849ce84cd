#ifndef P4PMU_BACKEND_MSR_H
#define P4PMU_BACKEND_MSR_H

#include <p4pmu/machine.h>
#include <p4pmu/reset.h>

#include "backend/linux/os.h"

#define MSR_DEVICE "/dev/cpu/%d/msr"

/* Returns a descriptor, or a failure. It refuses a processor whose registers are not known. */
int p4pmu_msr_open_device(const struct os *os, const struct p4pmu_machine *machine, int cpu,
			  struct p4pmu_error *why);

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
