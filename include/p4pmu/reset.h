/** @file
 * Clearing the counters that a user of the msr backend left running when it was killed.
 */
#ifndef P4PMU_RESET_H
#define P4PMU_RESET_H

#include <p4pmu/error.h>

/** Who has a counter. */
enum p4pmu_owner {
	/** Nobody: it runs with no lock and no interrupt. So do those of other tools that write the
	 * registers themselves. */
	P4PMU_OWNER_NONE = 0,
	P4PMU_OWNER_MSR = 1,   /**< A live user of the msr backend, who holds its lock. */
	P4PMU_OWNER_LINUX = 2, /**< perf or the NMI watchdog: it interrupts, as all of theirs do. */
};

/** A counter that was found in use. */
struct p4pmu_busy_counter {
	const char *name;  /**< Its name, as a plan shows it; static. */
	uint32_t cpu;	   /**< Where a core's threads share counters, the first one asked for. */
	uint32_t owner;	   /**< A ::p4pmu_owner. */
	uint32_t cleared;  /**< 1 if it was stopped and zeroed, 0 if it was left alone. */
	uint32_t reserved; /**< 0. */
};

/** What the flags of p4pmu_host_reset() may hold. */
enum p4pmu_reset_flag {
	P4PMU_RESET_FORCE = 1, /**< Also clear the counters of live users, spoiling their counts. */
};

/** Stop and zero the counters that have no owner. It needs what the msr backend needs.
 * @param cpus A list such as "0-3,8"; NULL is all.
 * @param flags ::p4pmu_reset_flag bits.
 * @param visit Told of each counter that was in use, cleared or not; may be NULL. The core is
 * locked during the call, so it must not open the msr backend.
 * @param context Passed to @p visit.
 * @param why The detail of a failure, or NULL.
 * @return 0, ::P4PMU_E_ARGUMENT, or a failure that opening the msr backend can have. */
P4PMU_API int p4pmu_host_reset(const char *cpus, uint32_t flags,
			       void (*visit)(void *context,
					     const struct p4pmu_busy_counter *counter),
			       void *context, struct p4pmu_error *why);

#endif
