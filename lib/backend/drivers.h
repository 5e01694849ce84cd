/* What the msr and mock backends share: the counting API over drivers. There is a driver for each
 * set of counters: for each logical CPU, or for each core where its threads share them. */
#ifndef P4PMU_BACKEND_DRIVERS_H
#define P4PMU_BACKEND_DRIVERS_H

#include <p4pmu/driver.h>

#include "backend/counters.h"

/* What differs between the two. A device is the backend's own state behind one driver's port. */
struct device_kind {
	uint32_t count_flags; /* enum p4pmu_count_flag, for every count */
	/* Optional: improve on the driver's explanation of a failure. */
	void (*explain)(const void *device, int status, struct p4pmu_error *why);
	/* Optional: whether it was found with counters that a dead user left running. */
	bool (*has_abandoned_counters)(const void *device);
	/* Optional: called once the driver is closed, or in a forked child in place of that. */
	void (*close)(void *device, bool in_child);
};

/* Give `counters` its ops, and a state with room for `most` drivers. */
int p4pmu_drivers_create(struct p4pmu_counters *counters, const struct device_kind *kind,
			 size_t most, struct p4pmu_error *why);

/* Add a zeroed device of `size` bytes for a CPU or -1. It is freed with the handle. NULL if out of
 * memory. */
void *p4pmu_drivers_add_device(struct p4pmu_counters *counters, int cpu, size_t size);

/* Open the driver of the last device, for a mask of `threads` (0 is the port's own) and around the
 * `busy` registers. Sets `used` to those that it takes. */
int p4pmu_drivers_open(struct p4pmu_counters *counters, const struct p4pmu_port *port,
		       unsigned threads, const struct p4pmu_registers *busy,
		       struct p4pmu_registers *used, struct p4pmu_error *why);

#endif
