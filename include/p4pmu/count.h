/** @file
 * A count, and how far to trust it.
 */
#ifndef P4PMU_COUNT_H
#define P4PMU_COUNT_H

#include <p4pmu/api.h>

/** How a count came about. */
enum p4pmu_count_state {
	P4PMU_COUNT_EXACT = 0,	    /**< It was counted all the time. */
	P4PMU_COUNT_SCALED = 1,	    /**< It was multiplexed, so the count is an estimate. */
	P4PMU_COUNT_NEVER_RAN = 2,  /**< It never had a counter; there is no count. */
	P4PMU_COUNT_UNRELIABLE = 3, /**< It may be wrong; a ::p4pmu_doubt says why. */
};

/** What p4pmu_count::flags may hold. */
enum p4pmu_count_flag {
	P4PMU_COUNT_IS_THREAD_SHARED = 1, /**< It includes the other threads of the core. */
	P4PMU_COUNT_IS_SWAPPED = 2,	  /**< The event was swapped for its alias. */
	P4PMU_COUNT_IS_SIMULATED = 4,	  /**< It comes from a simulator. */
	/** By an erratum its counter cannot interrupt: call p4pmu_driver_interrupt() from a timer.
	 */
	P4PMU_COUNT_IS_POLLED = 8,
	P4PMU_COUNT_IS_REFUSED = 16, /**< It could not be opened, and so never ran. */
	P4PMU_COUNT_IS_ABSENT = 32,  /**< Of a part: the event's PMU does not count on that CPU. */
};

/** Why a count is unreliable. These are further bits of p4pmu_count::flags. */
enum p4pmu_doubt {
	P4PMU_DOUBT_THREADS = 0x100, /**< Threads of the scope may have been left out. */
	P4PMU_DOUBT_CPUS = 0x200,    /**< A CPU went offline, or came online, and was left out. */
	P4PMU_DOUBT_WRAP = 0x400,    /**< Its counter may have wrapped unseen, or reloads itself. */
	/** Its registers were changed: by someone else, by a suspend, or by a write that failed. */
	P4PMU_DOUBT_REGISTERS = 0x800,
	P4PMU_DOUBT_KERNEL = 0x1000,	/**< It bears the mark of a known fault of Linux. */
	P4PMU_DOUBT_RESET = 0x2000,	/**< The totals were reset within the interval. */
	P4PMU_DOUBT_OVERFLOWS = 0x4000, /**< Linux may have miscounted it as it overflowed. */
	P4PMU_DOUBT_ANY = 0xffff00,	/**< All of these, and those of later releases. */
};

/** One event's result. */
struct p4pmu_count {
	uint64_t count;	     /**< @c raw, scaled up to the time enabled; saturates. */
	uint64_t raw;	     /**< What was really counted. */
	uint64_t enabled_ns; /**< How long it was enabled. */
	uint64_t running_ns; /**< How long it had a counter. */
	uint32_t state;	     /**< A ::p4pmu_count_state. */
	uint32_t flags;	     /**< ::p4pmu_count_flag and ::p4pmu_doubt bits. */
};

/** Set @p interval to what happened between two reads, judged by the change alone. It is
 * unreliable if @p now is or has a doubt, or if the totals went down. @p before may be NULL for
 * the start, and @p interval may be the same object as either. To sum counts, add their raw values
 * and times, join their flags, and pass the sum as @p now. It does nothing if @p now or
 * @p interval is NULL. */
P4PMU_API void p4pmu_count_interval(const struct p4pmu_count *before, const struct p4pmu_count *now,
				    struct p4pmu_count *interval);

/** @return "exact", "scaled", "never-ran" or "unreliable". */
P4PMU_API const char *p4pmu_count_state_name(unsigned state);

#endif
