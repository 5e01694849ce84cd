/* What the msr and mock backends share: the counting API over one driver for each PMU. */
#ifndef P4PMU_BACKEND_DRIVERS_H
#define P4PMU_BACKEND_DRIVERS_H

#include <p4pmu/driver.h>

#include "backend/counters.h"

/* One PMU: a core, or a logical CPU where threads have counters of their own. */
struct driven_unit {
	struct p4pmu_driver *driver;
	void *memory;
	unsigned passes;
	/* For msr. */
	const struct os *os;
	int cpu, device, lock, last_errno;
};

struct driven {
	struct p4pmu_count *part; /* one unit's counts */
	void *sim_memory;
	uint32_t count_flags;
	/* Optional: improve on the driver's explanation of a failed access. Returns the status. */
	int (*explain)(const struct driven_unit *unit, int status, struct p4pmu_error *why);
	struct p4pmu_registers avoided;
	size_t unit_count;
	struct driven_unit units[];
};

/* Give `counters` its ops and a state with room for `units`. From here on, failures end in
 * p4pmu_driven_fail(). */
int p4pmu_driven_create(struct p4pmu_counters *counters, size_t units, struct p4pmu_error *why);

/* Append a unit that has no driver and no descriptors yet. */
struct driven_unit *p4pmu_driven_add(struct p4pmu_counters *counters);

/* Open the driver of a unit. */
int p4pmu_driven_open(struct p4pmu_counters *counters, struct driven_unit *unit,
		      const struct p4pmu_port *port, const struct p4pmu_plan_options *plan,
		      struct p4pmu_error *why);

/* Undo everything and yield `status`. */
int p4pmu_driven_fail(struct p4pmu_counters *counters, int status);

#endif
