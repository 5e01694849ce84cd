/** @file
 * One simulated logical CPU with an x86 event-select PMU: Intel's from Nehalem and Bonnell on, and
 * AMD's Zen. Reach its registers with p4pmu_sim_port(). It keeps the PEBS registers, but stores no
 * PEBS records. Only Knights Landing and Crestmont (as in Sierra Forest) have an LBR.
 */
#ifndef P4PMU_INTEL_SIM_H
#define P4PMU_INTEL_SIM_H

#include <p4pmu/sim.h>

/** What p4pmu_intel_sim_options::flags may hold. */
enum p4pmu_intel_sim_flag {
	P4PMU_INTEL_SIM_NARROW_WRITES = 1, /**< The counters have no full-width aliases. */
	P4PMU_INTEL_SIM_NO_LOGGING = 2,	   /**< No counter can log into the LBR. */
	P4PMU_INTEL_SIM_SMT = 4, /**< The thread has the counters of a core with SMT on. */
};

/** Which processor to be. */
struct p4pmu_intel_sim_options {
	uint32_t size; /**< sizeof this struct. */
	/** CPUID display model, such as 0x57 (Knights Landing) or 0x8f (Sapphire Rapids). */
	uint32_t model;
	uint32_t flags; /**< ::p4pmu_intel_sim_flag bits. */
	/** CPUID display family. 0 means 6; 0x12 is Nova Lake, and 0x17, 0x19 and 0x1a are AMD's.
	 */
	uint32_t family;
	/** EAX of CPUID leaf 0x1a, which tells the kinds of core of a hybrid apart. 0 means the
	 * P-core, or the only kind. */
	uint32_t core_type;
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
 * count the events 0x00c0, 0x003c, 0x0300, 0x0400 (slots), 0x0500, 0x0600 and 0x0700. Field n of
 * PERF_METRICS is the share of the slots that the event 0x8000 + 0x100 * n has. */
struct p4pmu_intel_activity {
	/** What an extra register is compared with. Offcore response (such as 0x01b7 or 0x02b7;
	 * either reaches both registers): the request's bit with its response bits, or with bit 38
	 * for one that is still outstanding on Knights Landing. Load latency (such as 0x05d0): the
	 * cycles it took. Snoop response (0x0127 or 0x0227) and front end: bits, of which the
	 * register must have one. Otherwise 0. */
	uint64_t detail;
	/** Unit mask << 8 | event code. Bits 16 and up hold Intel's second unit mask, or bits 8 to
	 * 11 of AMD's code. A counter must select exactly this. */
	uint32_t event;
	uint32_t rate; /**< Occurrences a cycle, 0 to 255. */
};

/** Let @p cycles pass, each with all @p count @p activities, at a cost that does not depend on
 * @p cycles. @p state is 0 or ::P4PMU_INTEL_SIM_KERNEL. A counter adds at most 255 a cycle,
 * or 15 on AMD unless the next counter has the merge event. Such a pair counts in 64 bits.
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
