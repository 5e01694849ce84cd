/* The private contents of struct p4pmu_driver. driver.c orders the writes; counter.c reads. */
#ifndef P4PMU_CORE_DRIVER_H
#define P4PMU_CORE_DRIVER_H

#include "core/plan/plan.h"

/* One programmed hardware counter. */
struct counter {
	struct counter_location location;
	const struct slot *slot;
	struct wide_count *count; /* NULL for a helper */
	uint64_t last;		  /* its value at the latest read or load */
	uint64_t period;	  /* 0 if it runs free from zero */
};

/* One event's count, widened to 64 bits. It lasts while other passes have the counters. */
struct wide_count {
	uint64_t raw, running_ns;
	uint32_t flags; /* enum p4pmu_count_flag and enum p4pmu_doubt */
	bool ran;
};

struct p4pmu_driver {
	struct checked_port port;
	const struct p4pmu_pmu *pmu;
	const struct family_driver *family;
	struct p4pmu_plan *plan;
	struct wide_count *counts;
	struct pass pass;
	struct counter counters[MAX_PASS_SLOTS];
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	/* What to write back, last first. */
	struct p4pmu_write undo[P4PMU_MAX_WRITES + 2 * MAX_PASS_SLOTS];
	unsigned write_count, undo_count;
	uint64_t enabled_ns, last_ns;
	uint32_t flags; /* enum p4pmu_driver_flag */
	bool programmed, running, started;
};

static inline uint64_t read_clock(const struct checked_port *port)
{
	return port->raw.clock ? port->raw.clock(port->raw.context) : 0;
}

/* Copy a caller's machine and port in, and check that the driver can use them. */
int p4pmu_port_import(struct checked_port *port, struct p4pmu_machine *ours,
		      const struct p4pmu_machine *theirs, const struct p4pmu_port *given,
		      struct p4pmu_error *why);

/* Write a counter, with the errata in mind. */
int p4pmu_write_counter(const struct p4pmu_driver *driver, uint32_t address, uint64_t value);

/* Preset a counter to overflow after `distance` counts (0: run free), and clear its flag. */
int p4pmu_counter_load(const struct p4pmu_driver *driver, struct counter *counter,
		       uint64_t distance);

/* Whether a preset counter has overflowed: 1, 0 or a failure. Writes nothing. */
int p4pmu_counter_overflowed(const struct p4pmu_driver *driver, const struct counter *counter);

/* Load a counter that has overflowed for its next period, less what it has counted of that. */
int p4pmu_counter_rearm(const struct p4pmu_driver *driver, struct counter *counter);

/* Bring a running driver's counts up to date. Stopping takes two calls, the last `just_stopped`. */
int p4pmu_driver_update(struct p4pmu_driver *driver, bool just_stopped);

#endif
