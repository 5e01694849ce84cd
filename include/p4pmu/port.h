/** @file
 * The register port. Kernels implement one for the driver; emulators call the simulator's.
 */
#ifndef P4PMU_PORT_H
#define P4PMU_PORT_H

#include <p4pmu/error.h>

/** Access to the registers of one logical CPU: MSR addresses on x86, SPR numbers on POWER8. */
struct p4pmu_port {
	uint32_t size;	 /**< sizeof this struct. */
	uint32_t thread; /**< Which hardware thread of its core this CPU is. */
	void *context;	 /**< Passed to each function below. */
	/** Read a register. Returns 0 or a negative ::p4pmu_status. */
	int (*read)(void *context, uint32_t address, uint64_t *value);
	/** Write a register. Returns 0 or a negative ::p4pmu_status. */
	int (*write)(void *context, uint32_t address, uint64_t value);
	/** Monotonic nanoseconds. Optional, but without it the driver can neither multiplex
	 * nor tell that reads came too far apart. */
	uint64_t (*clock)(void *context);
};

#endif
