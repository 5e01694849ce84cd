/* The private contents of struct p4pmu_driver. driver.c sequences; gauge.c counts. */
#ifndef P4PMU_CORE_DRIVER_H
#define P4PMU_CORE_DRIVER_H

#include "core/plan/plan.h"

/* One programmed counter, and the 64-bit count behind it. */
struct gauge {
	struct counter_location location;
	const struct slot *slot;
	struct total *total; /* NULL for a helper */
	uint64_t last;	     /* the counter at its latest read or load */
	uint64_t period;     /* 0 if it runs free from zero */
};

/* One event, over all its passes. */
struct total {
	uint64_t raw, running_ns;
	uint32_t flags; /* enum p4pmu_count_flag */
	bool ran, unreliable;
};

struct p4pmu_driver {
	struct checked_port port;
	const struct p4pmu_pmu *pmu;
	const struct family_driver *family;
	struct p4pmu_plan *plan;
	struct total *totals;
	struct pass pass;
	struct gauge gauges[MAX_PASS_SLOTS];
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	/* What to write back, last first. */
	struct p4pmu_write undo[P4PMU_MAX_WRITES + 2 * MAX_PASS_SLOTS];
	unsigned write_count, undo_count;
	uint64_t enabled_ns, last_ns;
	uint32_t flags; /* enum p4pmu_driver_flag */
	bool programmed, running, started;
};

int p4pmu_port_import(struct checked_port *port, struct p4pmu_machine *ours,
		      const struct p4pmu_machine *theirs, const struct p4pmu_port *given,
		      struct p4pmu_error *why);

/* Write a counter, with the errata in mind. */
int p4pmu_write_counter(const struct p4pmu_driver *driver, uint32_t address, uint64_t value);

/* Set a gauge to overflow after `counts` (0: run free), and clear its flag. */
int p4pmu_gauge_load(const struct p4pmu_driver *driver, struct gauge *gauge, uint64_t counts);

/* Whether a preset gauge has overflowed: 1, 0 or a failure. Writes nothing. */
int p4pmu_gauge_overflowed(const struct p4pmu_driver *driver, const struct gauge *gauge);

/* Bring the times and all totals up to date. `just_stopped` follows an update made while running.
 */
int p4pmu_driver_update(struct p4pmu_driver *driver, bool just_stopped);

/* Load a gauge that has overflowed for its next period, less what it has counted of that. */
int p4pmu_gauge_rearm(const struct p4pmu_driver *driver, struct gauge *gauge);

#endif
