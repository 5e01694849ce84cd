/** @file
 * Counting on Linux: one API over perf_event_open(), the msr device and the simulator.
 *
 * A handle belongs to one thread at a time. Separate handles need no locks.
 *
 * A signal handler may call p4pmu_counters_read(), p4pmu_counters_read_part(),
 * p4pmu_counters_overflows(), p4pmu_counters_rearm(), p4pmu_counters_describe() and
 * p4pmu_count_interval(), also while its thread is inside a read, a start or a stop of that handle.
 * It must save errno. A read takes up to 72 bytes of stack for each event, beside 2 KiB. A handler
 * must not interrupt a reset or a close, nor a call that feeds the mock's simulator.
 *
 * The child of a fork() shares the parent's events. A read there gives the counts of the scope that
 * the parent opened, and a close leaves the parent's handle as it was. On the perf backend a start
 * or a stop acts for both; the msr backend refuses them, and its reads in a child are unreliable.
 * The mock is simply copied.
 */
#ifndef P4PMU_COUNTERS_H
#define P4PMU_COUNTERS_H

#include <p4pmu/count.h>
#include <p4pmu/perf.h>
#include <p4pmu/plan.h>
#include <p4pmu/scope.h>

/** Who programs the counters. */
enum p4pmu_backend {
	P4PMU_BACKEND_PERF = 0, /**< Linux, on any host and for any scope. */
	P4PMU_BACKEND_MSR = 1,	/**< The driver, through /dev/cpu/N/msr; for whole CPUs only. */
	P4PMU_BACKEND_MOCK = 2, /**< The driver, on a simulator; the scope does not matter. */
};

/** What p4pmu_counters_options::flags may hold. */
enum p4pmu_counters_flag {
	/** Count one pass at a time, even where Linux could multiplex the events itself. */
	P4PMU_COUNTERS_BY_PASS = 1,
	/** Always read through the system call, never with RDPMC. */
	P4PMU_COUNTERS_NO_RDPMC = 2,
	/** Open the events that can be counted, even if none can. The others keep their places, and
	 * read as ::P4PMU_COUNT_IS_REFUSED; p4pmu_counters_refusal() has their reasons. */
	P4PMU_COUNTERS_BEST_EFFORT = 4,
};

/** How to count. NULL stands for all defaults: the calling thread, through perf. */
struct p4pmu_counters_options {
	uint32_t size;	     /**< sizeof this struct. */
	uint32_t backend;    /**< A ::p4pmu_backend. */
	uint32_t flags;	     /**< ::p4pmu_counters_flag bits. */
	uint32_t first_pass; /**< The pass that has the counters at the start. */
	/** NULL is the host. The mock then simulates a Pentium 4, unless the host is a NetBurst,
	 * Knights Landing, Sierra Forest, Grand Ridge or POWER8. The perf and msr backends refuse
	 * another PMU than the host's, and take the rest from the host too. */
	const struct p4pmu_machine *machine;
	const struct p4pmu_scope *scope; /**< NULL is the calling thread. */
	/** Flags and reserved registers for the planner, or NULL. The backend sets the target and
	 * ::P4PMU_PLAN_SPLIT. */
	const struct p4pmu_plan_options *plan;
	const struct p4pmu_perf_options *perf; /**< For the perf backend only, or NULL. */
	/** The signal that the counted thread gets each time that an event has counted its
	 * `period=`, or 0. It needs the perf backend, and one thread without its children. */
	int32_t overflow_signal;
	uint32_t reserved; /**< Zero. */
};

/** Open counters. */
struct p4pmu_counters;
struct p4pmu_sim;

/** Open @p count events, stopped and at zero. They are copied. On failure @p counters is set to
 * NULL and nothing stays open or programmed.
 * @return 0, a failure of p4pmu_plan_build(), ::P4PMU_E_PERMISSION, ::P4PMU_E_UNSUPPORTED,
 * ::P4PMU_E_NO_DEVICE, ::P4PMU_E_LOCKDOWN, ::P4PMU_E_BUSY, ::P4PMU_E_REGISTER,
 * ::P4PMU_E_RESOURCES or ::P4PMU_E_SYSTEM. */
P4PMU_API int p4pmu_counters_open_events(struct p4pmu_counters **counters,
					 const struct p4pmu_event *events, size_t count,
					 const struct p4pmu_counters_options *options,
					 struct p4pmu_error *why);

/** Open a list of events such as "cycles:u,page-faults:u".
 * @return 0, or a failure of p4pmu_host_parse_list() or p4pmu_counters_open_events(). */
P4PMU_API int p4pmu_counters_open(struct p4pmu_counters **counters, const char *events,
				  const struct p4pmu_counters_options *options,
				  struct p4pmu_error *why);

/** Start or go on counting. @return 0, or a failure with nothing left running. */
P4PMU_API int p4pmu_counters_start(struct p4pmu_counters *counters, struct p4pmu_error *why);

/** Stop counting and keep the counts. @return 0 or a failure; it can be tried again. */
P4PMU_API int p4pmu_counters_stop(struct p4pmu_counters *counters, struct p4pmu_error *why);

/** Give the totals of the first @p count events, running or not, summed over the scope. It
 * allocates nothing. Call it at least every p4pmu_counters_info::safe_ns; @p count may be 0 for
 * that. @return 0, ::P4PMU_E_ARGUMENT if there are fewer events, or the backend's failure. */
P4PMU_API int p4pmu_counters_read(struct p4pmu_counters *counters, struct p4pmu_count *counts,
				  size_t count, struct p4pmu_error *why);

/** One CPU or thread of a scope. */
struct p4pmu_part {
	int32_t cpu; /**< The CPU, or -1 for any. */
	int32_t tid; /**< The thread: 0 for the one that opened the handle, or -1 for any. */
};

/** Like p4pmu_counters_read(), for part number @p index alone: a CPU of a scope of CPUs, or a
 * thread that was there at the open, with those that it has started since. The raw counts of the
 * parts add up to the totals. @p part may be NULL. @return 1, 0 past the last part, or a failure.
 */
P4PMU_API int p4pmu_counters_read_part(struct p4pmu_counters *counters, size_t index,
				       struct p4pmu_part *part, struct p4pmu_count *counts,
				       size_t count, struct p4pmu_error *why);

/** Give, for each of the first @p count events, how often it has overflowed since the last call.
 * Call it in the handler of the overflow signal, which may stand for several overflows. The events
 * stay armed. @return 1, 0 if none has overflowed, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_counters_overflows(struct p4pmu_counters *counters, uint64_t *overflows,
				       size_t count);

/** Let event number @p index, which has a period, next overflow after @p period counts from now,
 * and then every @p period. @return 0, ::P4PMU_E_ARGUMENT, ::P4PMU_E_MISCOUNT on NetBurst, or
 * ::P4PMU_E_INVALID if Linux refuses the period. */
P4PMU_API int p4pmu_counters_rearm(struct p4pmu_counters *counters, size_t index, uint64_t period,
				   struct p4pmu_error *why);

/** Set the counts and times to zero. @return 0 or the backend's failure. */
P4PMU_API int p4pmu_counters_reset(struct p4pmu_counters *counters, struct p4pmu_error *why);

/** Hand the counters to pass @p pass, running if they were. Events of a pass that is never selected
 * read as ::P4PMU_COUNT_NEVER_RAN. With ::P4PMU_SCOPE_AT_EXEC, wait for the exec first.
 * @return 0, ::P4PMU_E_ARGUMENT or the backend's failure. */
P4PMU_API int p4pmu_counters_select(struct p4pmu_counters *counters, unsigned pass,
				    struct p4pmu_error *why);

/** Facts about a handle. */
struct p4pmu_counters_info {
	uint32_t size;	 /**< sizeof this struct. */
	uint32_t events; /**< How many events were asked for. */
	uint32_t passes; /**< Above 1, call p4pmu_counters_select() for each in turn. */
	uint32_t pass;	 /**< The pass that has the counters. */
	/** The longest time between two reads in which no counter can wrap unseen. On perf it is
	 * UINT64_MAX, but for NetBurst, where a miscount of Linux's shows only within this time.
	 * The mock goes by simulated time. */
	uint64_t safe_ns;
	const struct p4pmu_pmu *pmu; /**< The model that counts; on a hybrid, the first of them. */
	uint32_t parts;		     /**< How many p4pmu_counters_read_part() gives. */
	uint32_t refused; /**< How many events ::P4PMU_COUNTERS_BEST_EFFORT has left out. */
};

/** Fill @p info, whose @c size is set. @return 0 or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_counters_describe(const struct p4pmu_counters *counters,
				      struct p4pmu_counters_info *info);

/** @return Event number @p index, valid until the handle is closed, or NULL past the end. */
P4PMU_API const struct p4pmu_event *p4pmu_counters_event(const struct p4pmu_counters *counters,
							 size_t index);

/** @return 0 if event number @p index is counted. Otherwise the failure that it would give without
 * ::P4PMU_COUNTERS_BEST_EFFORT, or ::P4PMU_E_ARGUMENT past the end. */
P4PMU_API int p4pmu_counters_refusal(const struct p4pmu_counters *counters, size_t index,
				     struct p4pmu_error *why);

/** Fill @p descriptor, whose @c size is set, with perf descriptor number @p index. Only the perf
 * backend has any. @return 1, 0 past the end, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_counters_descriptor(const struct p4pmu_counters *counters, size_t index,
					struct p4pmu_descriptor *descriptor);

/** @return The mock's simulator, to feed with activity until the handle is closed. NULL on the
 * other backends. */
P4PMU_API struct p4pmu_sim *p4pmu_counters_sim(struct p4pmu_counters *counters);

/** Write what a person should know, one line for each finding: odd events, aliases, split groups
 * and simulation. Given the @p counts of all events (NULL: none), also why some are not exact.
 * @return The length; 0 if there is nothing to say. */
P4PMU_API int p4pmu_counters_notes(const struct p4pmu_counters *counters,
				   const struct p4pmu_count *counts, char *text, size_t size);

/** Stop, put every register back and free the handle, even on failure. @p counters may be NULL.
 * @return 0, or the failure to restore a register. */
P4PMU_API int p4pmu_counters_close(struct p4pmu_counters *counters, struct p4pmu_error *why);

#endif
