/** @file
 * The driver: all register sequencing, over a port, with no operating system and no heap.
 *
 * One thread or CPU at a time may use a driver. A signal or interrupt handler that interrupts a
 * call on it may make these calls, if the port allows that:
 * - p4pmu_driver_read(), inside any call but the open. It fails with ::P4PMU_E_BUSY only while a
 *   reset is zeroing the totals, or inside an interrupt call that is itself inside a read.
 * - p4pmu_driver_interrupt() and p4pmu_driver_branches(), inside a read.
 *
 * Any other call that would change the driver fails there with ::P4PMU_E_BUSY, and changes nothing.
 *
 * Each call that writes registers first checks that they are still the driver's. A register that
 * someone else has written is left alone, with the counter that it controls, and whatever the pass
 * counts from then on has ::P4PMU_DOUBT_REGISTERS. To share the registers, suspend the driver.
 *
 * Two drivers on the threads of one NetBurst core share its registers, so open them one at a time
 * and reserve what the first one uses.
 */
#ifndef P4PMU_DRIVER_H
#define P4PMU_DRIVER_H

#include <p4pmu/branch.h>
#include <p4pmu/count.h>
#include <p4pmu/plan.h>
#include <p4pmu/port.h>

/** Find the registers that are counting for someone, without writing any.
 * @return 0, ::P4PMU_E_UNSUPPORTED if the PMU is off or has no driver, or the port's failure. */
P4PMU_API int p4pmu_port_survey(const struct p4pmu_machine *machine, const struct p4pmu_port *port,
				struct p4pmu_registers *busy, struct p4pmu_error *why);

/** Stop and clear every counter, whoever uses it. For a caller who owns the machine.
 * @return 0, ::P4PMU_E_UNSUPPORTED or the port's failure. */
P4PMU_API int p4pmu_port_reset(const struct p4pmu_machine *machine, const struct p4pmu_port *port,
			       struct p4pmu_error *why);

/** What p4pmu_driver_options::flags may hold. */
enum p4pmu_driver_flag {
	/** Raise the counter interrupt on overflow; call p4pmu_driver_interrupt() from it. */
	P4PMU_DRIVER_INTERRUPTS = 1,
	/** Check at each read that nobody else has written the control registers. */
	P4PMU_DRIVER_VERIFY = 2,
};

/** How to drive. NULL stands for all defaults. */
struct p4pmu_driver_options {
	uint32_t size;	  /**< sizeof this struct. */
	uint32_t flags;	  /**< ::p4pmu_driver_flag bits. */
	uint64_t ds_area; /**< Linear address of the debug store, which `:p` events need. */
	/** How to plan, or NULL. Busy registers are reserved on top of these. Without @c threads,
	 * events count the port's own thread. */
	const struct p4pmu_plan_options *plan;
};

/** Programmed counters. They live in the caller's memory, which must not move. */
struct p4pmu_driver;

/** No release needs more memory than this for a driver of @p events events. */
#define P4PMU_DRIVER_SIZE_MAX(events) (16384 + 768 * (size_t)(events))

/** @return The bytes that a driver of @p events events needs, aligned as a @c uint64_t. */
P4PMU_API size_t p4pmu_driver_size(size_t events);

/** Plan around the busy counters, save the registers and program the first pass, stopped. An event
 * with `period=N` is preset to overflow every N counts. On failure every register is as it was.
 * @return 0, a failure of p4pmu_plan_build(), or the port's. ::P4PMU_E_UNSUPPORTED if the PMU's
 * registers are not described or an event would be miscounted, or ::P4PMU_E_LIMIT if the pass needs
 * over ::P4PMU_MAX_WRITES. */
P4PMU_API int p4pmu_driver_open(struct p4pmu_driver **driver, void *memory, size_t size,
				const struct p4pmu_machine *machine, const struct p4pmu_port *port,
				const struct p4pmu_event *events, size_t count,
				const struct p4pmu_driver_options *options,
				struct p4pmu_error *why);

/** @return The driver's plan, valid until it is closed. */
P4PMU_API const struct p4pmu_plan *p4pmu_driver_plan(const struct p4pmu_driver *driver);

/** Start or go on counting. @return 0, or the port's failure with nothing left running. */
P4PMU_API int p4pmu_driver_start(struct p4pmu_driver *driver, struct p4pmu_error *why);

/** Stop counting and keep the counts. @return 0 or the port's failure; it can be tried again. */
P4PMU_API int p4pmu_driver_stop(struct p4pmu_driver *driver, struct p4pmu_error *why);

/** Give the 64-bit totals of the first @p count events, running or not. Call it at least every
 * p4pmu_driver_safe_ns(); @p count may be 0 for that. @return 0 or the port's failure. */
P4PMU_API int p4pmu_driver_read(struct p4pmu_driver *driver, struct p4pmu_count *counts,
				size_t count, struct p4pmu_error *why);

/** Set the counts and times to zero. @return 0 or the port's failure. */
P4PMU_API int p4pmu_driver_reset(struct p4pmu_driver *driver, struct p4pmu_error *why);

/** Hand the counters to pass @p pass, running if they were. Counts are scaled by the port's clock,
 * and the time of the change counts as enabled.
 * @return 0, ::P4PMU_E_ARGUMENT, ::P4PMU_E_LIMIT as for p4pmu_driver_open(), or the port's
 * failure. The last two leave no pass programmed. */
P4PMU_API int p4pmu_driver_select(struct p4pmu_driver *driver, unsigned pass,
				  struct p4pmu_error *why);

/** Stop, and give the registers up as a close does, but keep the totals and what is left of each
 * period: for a task switch, or before the machine sleeps. Serve a pending overflow first. Until it
 * is resumed the driver can be read and closed, claims no interrupt, and its time stands still.
 * @return 0, also if it is suspended already; ::P4PMU_E_UNSUPPORTED for a cascade; or the port's
 * failure, after which it can be tried again. */
P4PMU_API int p4pmu_driver_suspend(struct p4pmu_driver *driver, struct p4pmu_error *why);

/** Program a suspended driver's pass again, and go on counting if it was.
 * @return 0, also if it is not suspended; ::P4PMU_E_BUSY if its registers are counting for someone
 * else; or the port's failure. A failure leaves it suspended. */
P4PMU_API int p4pmu_driver_resume(struct p4pmu_driver *driver, struct p4pmu_error *why);

/** @return The longest time between two reads in which no counter can wrap unseen. */
P4PMU_API uint64_t p4pmu_driver_safe_ns(const struct p4pmu_driver *driver);

/** Most events that one interrupt reports. */
#define P4PMU_MAX_OVERFLOWS 32

/** Serve the counter interrupt: acknowledge and re-arm what overflowed, flagged or not. It also
 * polls a counter that cannot interrupt. Unmask the interrupt controller afterwards.
 * @param driver The driver.
 * @param events Receives the index of each event that overflowed; may be NULL.
 * @param why The detail of a failure, or NULL.
 * @return How many overflowed: 0 means "not mine", so pass the interrupt on. Or the port's
 * failure. */
P4PMU_API int p4pmu_driver_interrupt(struct p4pmu_driver *driver,
				     uint32_t events[P4PMU_MAX_OVERFLOWS], struct p4pmu_error *why);

/** Read up to @p capacity entries of the branch stack, newest first. The plan needs a
 * @c branch_filter. @return How many, ::P4PMU_E_ARGUMENT or the port's failure. */
P4PMU_API int p4pmu_driver_branches(struct p4pmu_driver *driver, struct p4pmu_branch *branches,
				    size_t capacity, struct p4pmu_error *why);

/** Stop, and put every register that is still the driver's back as it was, going on past a
 * failure. @p driver may be NULL.
 * @return 0 or the port's first failure. */
P4PMU_API int p4pmu_driver_close(struct p4pmu_driver *driver, struct p4pmu_error *why);

#endif
