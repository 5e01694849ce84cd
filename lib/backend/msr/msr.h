#ifndef P4PMU_BACKEND_MSR_H
#define P4PMU_BACKEND_MSR_H

#include <p4pmu/machine.h>

#include "backend/linux/os.h"

#define MSR_DEVICE "/dev/cpu/%d/msr"

/* Returns a descriptor, or a failure. It refuses a processor whose registers are not known. */
int p4pmu_msr_open_device(const struct os *os, const struct p4pmu_machine *machine, int cpu,
			  struct p4pmu_error *why);

#endif
