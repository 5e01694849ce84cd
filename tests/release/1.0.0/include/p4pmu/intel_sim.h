/** @file
 * One simulated logical CPU of a Knights Landing, Sierra Forest or Grand Ridge, with its LBR. Reach
 * its registers with p4pmu_sim_port(). It keeps the PEBS registers, but stores no PEBS records.
 */
#ifndef P4PMU_INTEL_SIM_H
#define P4PMU_INTEL_SIM_H

#include <p4pmu/sim.h>

/** What p4pmu_intel_sim_options::flags may hold. */
enum p4pmu_intel_sim_flag {
	P4PMU_INTEL_SIM_NARROW_WRITES = 1, /**< The counters have no full-width aliases. */
	P4PMU_INTEL_SIM_NO_LOGGING = 2,	   /**< No counter can log into the LBR. */
};

/** Which processor to be. */
struct p4pmu_intel_sim_options {
	uint32_t size; /**< sizeof this struct. */
	/** CPUID model: 0x57 (Knights Landing), 0x85 (Knights Mill), 0xaf (Sierra Forest) or 0xb6
	 * (Grand Ridge). */
	uint32_t model;
	uint32_t flags; /**< ::p4pmu_intel_sim_flag bits. */
};

/** Make a CPU in its reset state, in @p size bytes of @p memory: see p4pmu_sim_size().
 * @return 0, ::P4PMU_E_ARGUMENT or ::P4PMU_E_SPACE. */
P4PMU_API int p4pmu_intel_sim_init(struct p4pmu_sim **sim, void *memory, size_t size,
				   const struct p4pmu_intel_sim_options *options,
				   struct p4pmu_error *why);

/** How a batch runs or a branch is taken. */
enum p4pmu_intel_sim_state {
	P4PMU_INTEL_SIM_KERNEL = 1,	  /**< At privilege level 0; otherwise user mode. */
	P4PMU_INTEL_SIM_MISPREDICTED = 2, /**< For a branch: the prediction was wrong. */
};

/** Something that happens on every cycle of a batch. Cycles are activity too: the fixed counters
 * count the events 0x00c0, 0x003c and 0x0300. */
struct p4pmu_intel_activity {
	/** What an extra register is compared with. Offcore response (0x01b7 or 0x02b7; either
	 * reaches both registers): the request's bit with its response bits, or with bit 38 for one
	 * that is still outstanding on Knights Landing. Load latency (0x05d0): the cycles it took.
	 * Snoop response (0x0127 or 0x0227): its bits. Otherwise 0. */
	uint64_t detail;
	uint32_t event; /**< Unit mask << 8 | event code. A counter must select exactly this. */
	uint32_t rate;	/**< Occurrences a cycle, 0 to 255. */
};

/** Let @p cycles pass, each with all @p count @p activities, at a cost that does not depend on
 * @p cycles. @p state is 0 or ::P4PMU_INTEL_SIM_KERNEL. A counter adds at most 255 a cycle.
 * @return 0, or ::P4PMU_E_ARGUMENT with nothing changed: @p sim is of another family, or a state,
 * event or rate is out of range. */
P4PMU_API int p4pmu_intel_sim_advance(struct p4pmu_sim *sim,
				      const struct p4pmu_intel_activity *activities, size_t count,
				      uint64_t cycles, unsigned state);

/** The kinds of branch that an LBR filter tells apart. */
enum p4pmu_intel_sim_branch_kind {
	P4PMU_INTEL_SIM_CONDITIONAL = 0,   /**< A conditional jump. */
	P4PMU_INTEL_SIM_INDIRECT_JUMP = 1, /**< A near indirect jump. */
	P4PMU_INTEL_SIM_JUMP = 2,	   /**< A near relative jump. */
	P4PMU_INTEL_SIM_INDIRECT_CALL = 3, /**< A near indirect call. */
	P4PMU_INTEL_SIM_CALL = 4,	   /**< A near relative call. */
	P4PMU_INTEL_SIM_RETURN = 5,	   /**< A near return. */
	P4PMU_INTEL_SIM_FAR = 6,	   /**< A far branch, system call or interrupt. */
};

/** Take a branch of ::p4pmu_intel_sim_branch_kind @p kind, with the ::p4pmu_intel_sim_state bits
 * @p state. The LBR records it if it is on and its filter agrees; it takes no time and counts no
 * event. @return 0, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_intel_sim_branch(struct p4pmu_sim *sim, uint64_t from, uint64_t to,
				     unsigned kind, unsigned state);

#endif
