/** @file
 * A simulated Pentium 4 core. Its user says what the units do, and it counts wherever an ESCR, a
 * CCCR and a counter are wired together. Reach its registers with p4pmu_sim_port().
 */
#ifndef P4PMU_NETBURST_SIM_H
#define P4PMU_NETBURST_SIM_H

#include <p4pmu/sim.h>

/** Faults of real parts. Each is off unless asked for, whatever the model. */
enum p4pmu_netburst_sim_erratum {
	/** A counter that interrupts leaves its OVF flag clear. */
	P4PMU_NETBURST_SIM_UNFLAGGED_OVERFLOW = 1,
	/** O8: a counter ends up 2^32 too high if it is written while its CCCR, enabled or not,
	 * compares or selects an ESCR with an event. A second write straight after works. */
	P4PMU_NETBURST_SIM_LIVE_WRITE = 2,
	/** O9: stopping a counter whose last increment carried out of bit 31 loses 2^32. */
	P4PMU_NETBURST_SIM_LOST_CARRY = 4,
	/** A counter that a cascade started never interrupts. */
	P4PMU_NETBURST_SIM_SILENT_CASCADE = 8,
	/** P79: at the top of the address space, a PEBS record is written into any room at all. */
	P4PMU_NETBURST_SIM_PEBS_OVERRUN = 16,
	/** The enable bit of counter 1 does not start it. */
	P4PMU_NETBURST_SIM_DEAD_COUNTER1 = 32,
	/** OVF_PMI_T1 raises no interrupt. */
	P4PMU_NETBURST_SIM_DEAD_PMI_T1 = 64,
};

/** What p4pmu_netburst_sim_options::flags may hold. */
enum p4pmu_netburst_sim_flag {
	P4PMU_NETBURST_SIM_DS64 = 1,	    /**< The debug store has the 64-bit layout. */
	P4PMU_NETBURST_SIM_UNAVAILABLE = 2, /**< IA32_MISC_ENABLE denies that there are counters. */
};

/** Which processor to be. */
struct p4pmu_netburst_sim_options {
	uint32_t size;	   /**< sizeof this struct. */
	uint32_t model;	   /**< CPUID model: 0, 1, 2, 3, 4 or 6. */
	uint32_t stepping; /**< CPUID stepping, or 0 for the model's last. */
	uint32_t threads;  /**< 2 for Hyper-Threading; 0 means 1. */
	uint32_t errata;   /**< ::p4pmu_netburst_sim_erratum bits. */
	uint32_t flags;	   /**< ::p4pmu_netburst_sim_flag bits. */
	void *context;	   /**< Passed to each function below. */
	/** Copy @c size bytes from the guest's linear @c address, or to it if @c write is not 0.
	 * Returns 0, or anything else if it is not mapped. Without this there is no PEBS. */
	int (*memory)(void *context, uint64_t address, void *bytes, size_t size, int write);
	/** Fill in a PEBS record: flags, IP, AX, BX, CX, DX, SI, DI, BP, SP, R8 to R15. Optional:
	 * they start as zero, with the thread's last branch target for IP. */
	void (*snapshot)(void *context, unsigned thread, uint64_t registers[18]);
};

/** Make a core in its reset state, in @p size bytes of @p memory: see p4pmu_sim_size().
 * @return 0, ::P4PMU_E_ARGUMENT or ::P4PMU_E_SPACE. */
P4PMU_API int p4pmu_netburst_sim_init(struct p4pmu_sim **sim, void *memory, size_t size,
				      const struct p4pmu_netburst_sim_options *options,
				      struct p4pmu_error *why);

/** What p4pmu_netburst_activity::flags may hold. */
enum p4pmu_netburst_activity_flag {
	P4PMU_NETBURST_ACTIVITY_KERNEL = 1,    /**< At privilege level 0; otherwise user mode. */
	P4PMU_NETBURST_ACTIVITY_BOGUS = 2,     /**< Its uops retire on a mispredicted path. */
	P4PMU_NETBURST_ACTIVITY_CANCELLED = 4, /**< Its uops never retire, so no tag is counted. */
};

/** Something that happens on every cycle of a batch.
 *
 * An ESCR of the unit sees it if the event selects are equal, the masks are equal or share a bit,
 * and the thread and privilege bits let it through. Each occurrence is also a uop, which takes the
 * tags that the registers call for to front_end_event, execution_event and replay_event. */
struct p4pmu_netburst_activity {
	uint16_t unit;	/**< Address of the unit's even ESCR, or 0 if no ESCR sees it. */
	uint16_t mask;	/**< The event mask bits that describe it. */
	uint8_t select; /**< The hardware's event select. */
	uint8_t thread; /**< The hardware thread that does it. */
	uint8_t rate;	/**< Occurrences a cycle, 0 to 15. */
	uint8_t flags;	/**< ::p4pmu_netburst_activity_flag bits. */
	/** Why the uop is replayed, as bits of PEBS_ENABLE; or 0. Bits 9 and 10 tag it only while
	 * the proper ESCR sees this activity. */
	uint32_t replay_causes;
	uint32_t replay_kind; /**< As in PEBS_MATRIX_VERT: 1 a load, 2 a store, 0x10 a branch. */
};

/** Let @p cycles pass, each with all @p count @p activities, at a cost that does not depend on
 * @p cycles (PEBS records aside). A thread is halted unless an activity names it, if only at rate
 * 0. What one ESCR sees in a cycle is capped at 15.
 * @return 0, or ::P4PMU_E_ARGUMENT with nothing changed: @p sim is of another family, or an
 * activity has a unit, select, thread, rate or flag that does not exist. */
P4PMU_API int p4pmu_netburst_sim_advance(struct p4pmu_sim *sim,
					 const struct p4pmu_netburst_activity *activities,
					 size_t count, uint64_t cycles);

/** Take a branch on @p thread. The LBR records it if it is on.
 * @return 0, or ::P4PMU_E_ARGUMENT for another family's simulator or an absent thread. */
P4PMU_API int p4pmu_netburst_sim_branch(struct p4pmu_sim *sim, unsigned thread, uint64_t from,
					uint64_t to);

#endif
