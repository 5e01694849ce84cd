/** @file
 * What all simulated PMUs share. Each family's own header creates one, and can feed it any of that
 * family's events.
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
 * simulated time. An absent register or a reserved bit gives ::P4PMU_E_REGISTER; see
 * p4pmu_sim_owns().
 * @return 0, or ::P4PMU_E_ARGUMENT if the core has no such thread. */
P4PMU_API int p4pmu_sim_port(struct p4pmu_sim *sim, unsigned thread, struct p4pmu_port *port);

/** Tell "not my register" from "fault". The answer never changes, and is not an access.
 * @return 1 if the register at @p address is the PMU's, so that a failed access to it is the
 * guest's fault. 0 if the emulator must deal with it. */
P4PMU_API int p4pmu_sim_owns(const struct p4pmu_sim *sim, uint32_t address);

/** Amend the emulator's answer to CPUID: @p registers holds EAX, EBX, ECX and EDX, or zeros for a
 * leaf that it lacks. This sets what a driver finds the PMU by: the vendor, the family and model,
 * the highest leaves, the PMU's feature bits and its own leaves. All else is left alone.
 * @return 0, ::P4PMU_E_ARGUMENT, or ::P4PMU_E_UNSUPPORTED if the processor is not an x86. */
P4PMU_API int p4pmu_sim_cpuid(const struct p4pmu_sim *sim, uint32_t leaf, uint32_t subleaf,
			      uint32_t registers[4]);

/** Do an RDPMC with @p ecx. The emulator checks the privilege level and CR4.PCE itself.
 * @return 0, ::P4PMU_E_REGISTER for a protection fault, ::P4PMU_E_ARGUMENT, or
 * ::P4PMU_E_UNSUPPORTED if the processor is not an x86. */
P4PMU_API int p4pmu_sim_rdpmc(struct p4pmu_sim *sim, uint32_t ecx, uint64_t *value);

/** What p4pmu_sim_block::flags may hold. */
enum p4pmu_sim_block_flag {
	/** At privilege level 0; otherwise user mode. POWER8 goes by its MSR instead. */
	P4PMU_SIM_BLOCK_KERNEL = 1,
};

/** No total of a block may be more than this many times its cycles. */
#define P4PMU_SIM_BLOCK_RATE_MAX 7

/** What one thread did in a stretch of guest code, of any length, in one mode. Each total feeds the
 * event that perf counts under the same name, and the family's retired loads and stores. */
struct p4pmu_sim_block {
	uint32_t size;		   /**< sizeof this struct. */
	uint16_t thread;	   /**< The hardware thread. Its sibling is halted meanwhile. */
	uint16_t flags;		   /**< ::p4pmu_sim_block_flag bits. */
	uint64_t cycles;	   /**< Cycles, each a nanosecond of simulated time. */
	uint64_t instructions;	   /**< Instructions retired. */
	uint64_t branches;	   /**< Branches retired. */
	uint64_t branch_misses;	   /**< Those of the branches that were mispredicted. */
	uint64_t loads;		   /**< Loads retired. */
	uint64_t stores;	   /**< Stores retired. */
	uint64_t cache_references; /**< Cache references. */
	uint64_t cache_misses;	   /**< Those of the references that missed. */
};

/** Let a block's cycles pass and count its totals, at a cost that does not depend on them. An x86
 * spreads each total evenly, with the remainder on the earliest cycles; POWER8 adds it at the end.
 * @return 0, or ::P4PMU_E_ARGUMENT with nothing changed: an absent thread, an unknown flag, a total
 * above ::P4PMU_SIM_BLOCK_RATE_MAX a cycle, or more misses than branches or references. */
P4PMU_API int p4pmu_sim_advance(struct p4pmu_sim *sim, const struct p4pmu_sim_block *block);

/** Set each total of @p limits, whose size, thread and flags are set, to how far a block may go
 * before the next overflow: at least 1, or @c UINT64_MAX if no counter sees that activity. Nothing
 * overflows while every total is below its limit, so end the block when one reaches it, and ask
 * again. Ask again after a write, a load or a reset too. POWER8 heeds only the overflows that can
 * freeze or alert.
 * @return 0 or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_sim_until_overflow(const struct p4pmu_sim *sim, struct p4pmu_sim_block *limits);

/** The answer costs one load. While it is 0, activity need not be reported, and it stays 0 until
 * the next write, load or change of POWER8's MSR. @return 1 if any counter is running, else 0. */
P4PMU_API int p4pmu_sim_is_counting(const struct p4pmu_sim *sim);

/** No release needs more bytes than this for a saved state. */
#define P4PMU_SIM_STATE_SIZE_MAX 4096

/** Save the registers, the hidden state, the clock and the pending interrupts in @p size @p bytes.
 * They are the same on every host, and later releases load them.
 * @return How many bytes it wrote, ::P4PMU_E_SPACE or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_sim_save(const struct p4pmu_sim *sim, void *bytes, size_t size,
			     struct p4pmu_error *why);

/** Load exactly the @p size @p bytes that p4pmu_sim_save() wrote, into a simulator made with the
 * same options. Its ports stay valid. A failure changes nothing.
 * @return 0, ::P4PMU_E_CORRUPT for damage, ::P4PMU_E_UNSUPPORTED for a later release's format,
 * ::P4PMU_E_INVALID for another processor's state, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_sim_load(struct p4pmu_sim *sim, const void *bytes, size_t size,
			     struct p4pmu_error *why);

/** Put every register back as it was at power-on, and drop the pending interrupts. The options,
 * the ports, the access log and the clock carry on. */
P4PMU_API void p4pmu_sim_reset(struct p4pmu_sim *sim);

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
