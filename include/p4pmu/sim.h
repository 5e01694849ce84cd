/** @file
 * What all simulated PMUs share. Each family's own header creates one and feeds it activity.
 *
 * A simulator sees only addresses and bits, lives in its user's memory, which must not move, and
 * needs neither an operating system nor a clean-up.
 *
 * Given NULL, or the simulator of another family, a function changes nothing. It returns
 * ::P4PMU_E_ARGUMENT if it can fail, and otherwise what an idle simulator would.
 */
#ifndef P4PMU_SIM_H
#define P4PMU_SIM_H

#include <p4pmu/error.h>
#include <p4pmu/port.h>

/** One simulated core. */
struct p4pmu_sim;

/** No release needs more memory than this for a simulator. */
#define P4PMU_SIM_SIZE_MAX 8192

/** How an access went. */
enum p4pmu_access_flag {
	P4PMU_ACCESS_WRITE = 1,	 /**< A write; otherwise a read. */
	P4PMU_ACCESS_FAILED = 2, /**< It faulted and changed nothing. */
};

/** One line of the access log. */
struct p4pmu_access {
	uint64_t value;	  /**< What was written or read. */
	uint32_t address; /**< The register. */
	uint16_t thread;  /**< Whose port was used. */
	uint16_t flags;	  /**< ::p4pmu_access_flag bits. */
};

/** @return The bytes that a simulator of any family needs, aligned as a @c uint64_t. */
P4PMU_API size_t p4pmu_sim_size(void);

/** Fill @p port, whose @c size is set, with the view of hardware thread @p thread. Its clock is
 * simulated time. An absent register or a reserved bit gives ::P4PMU_E_REGISTER.
 * @return 0, or ::P4PMU_E_ARGUMENT if the core has no such thread. */
P4PMU_API int p4pmu_sim_port(struct p4pmu_sim *sim, unsigned thread, struct p4pmu_port *port);

/** Run the built-in synthetic workload for @p cycles, at one cycle a nanosecond. It is steady and
 * deterministic, and has user and kernel activity on every thread. */
P4PMU_API void p4pmu_sim_play(struct p4pmu_sim *sim, uint64_t cycles);

/** Take the pending counter interrupt of @p thread. @return 1 if there was one, else 0. */
P4PMU_API int p4pmu_sim_take_interrupt(struct p4pmu_sim *sim, unsigned thread);

/** Restart the access count, and record the next @p capacity accesses in @p log (NULL: none). */
P4PMU_API void p4pmu_sim_log(struct p4pmu_sim *sim, struct p4pmu_access *log, size_t capacity);

/** @return The port accesses since p4pmu_sim_log(), those that it had no room for included. */
P4PMU_API uint64_t p4pmu_sim_access_count(const struct p4pmu_sim *sim);

/** Make the @p nth port access from now fault, once. 1 is the next one; 0 cancels. */
P4PMU_API void p4pmu_sim_fail_access(struct p4pmu_sim *sim, uint64_t nth);

#endif
