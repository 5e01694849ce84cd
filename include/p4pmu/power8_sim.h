/** @file
 * A model of one POWER8 thread's PMU, for an emulator to embed.
 *
 * The emulator passes its clock with each call, and a nanosecond is a cycle. A time earlier than
 * the last one counts as the last one. The port of p4pmu_sim_port() has every privilege, and acts
 * at the last time given. Every @c sim here must come from p4pmu_power8_sim_init().
 */
#ifndef P4PMU_POWER8_SIM_H
#define P4PMU_POWER8_SIM_H

#include <p4pmu/sim.h>

/** What p4pmu_power8_sim_options::flags may hold. */
enum p4pmu_power8_sim_flag {
	/** Behave as QEMU 7.2 does, where that departs from the architecture. */
	P4PMU_POWER8_SIM_QEMU_7_2 = 1,
};

/** Which model. NULL stands for the architecture. */
struct p4pmu_power8_sim_options {
	uint32_t size;	/**< sizeof this struct. */
	uint32_t flags; /**< ::p4pmu_power8_sim_flag bits. */
};

/** Build a model in its reset state, frozen and privileged, in the @p size bytes at @p memory.
 * @return 0 with @p sim set, ::P4PMU_E_SPACE or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_power8_sim_init(struct p4pmu_sim **sim, void *memory, size_t size,
				    const struct p4pmu_power8_sim_options *options,
				    struct p4pmu_error *why);

/** Tell the model that the machine state register is @p msr from @p now_ns on. It looks at HV, PR
 * and PMM, so call it after each interrupt, return from one, and write of the MSR. */
P4PMU_API void p4pmu_power8_sim_set_msr(struct p4pmu_sim *sim, uint64_t now_ns, uint64_t msr);

/** Why an SPR access did nothing, and so what the emulator must raise. */
enum p4pmu_power8_fault {
	P4PMU_POWER8_NO_FAULT = 0,   /**< The access took place. */
	P4PMU_POWER8_NOT_MINE = 1,   /**< The model has no such register. */
	P4PMU_POWER8_PRIVILEGED = 2, /**< Program interrupt, 0x700: privileged instruction. */
	P4PMU_POWER8_FACILITY = 3,   /**< Facility unavailable, 0xf60, with cause 3. */
	/** Hypervisor emulation assistance, 0xe40, which a guest gets as 0x700. */
	P4PMU_POWER8_ASSISTANCE = 4,
};

/** Do an @c mfspr at @p now_ns, in the state that the MSR gives. The model has MMCR0, MMCR1, MMCR2,
 * MMCRA, PMC1-6, SIER, SIAR, SDAR and CTRL, by both of their numbers, the PVR, and the
 * hypervisor's MMCRC, which only holds its value.
 * @return A ::p4pmu_power8_fault, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_power8_sim_mfspr(struct p4pmu_sim *sim, uint64_t now_ns, uint32_t spr,
				     uint64_t *value);

/** Do an @c mtspr at @p now_ns. End the block of instructions after it.
 * @return A ::p4pmu_power8_fault, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_power8_sim_mtspr(struct p4pmu_sim *sim, uint64_t now_ns, uint32_t spr,
				     uint64_t value);

/** The answer costs a few loads, and holds until the next write, MSR change or overflow.
 * @return Not 0 if any counter is counting instructions. */
P4PMU_API int p4pmu_power8_sim_counts_instructions(const struct p4pmu_sim *sim);

/** End a block of @p instructions, which may be 0, at @p now_ns, and act on every overflow that is
 * due. Cycles overflow at their exact time, and instructions at the end of their block. */
P4PMU_API void p4pmu_power8_sim_advance(struct p4pmu_sim *sim, uint64_t now_ns,
					uint64_t instructions);

/** Report @p count occurrences of any other event, named by its raw @p code, whose selector,
 * combine, unit and PMC fields are looked at. Only a counter that selects it sees them. */
P4PMU_API void p4pmu_power8_sim_add_events(struct p4pmu_sim *sim, uint64_t code, uint64_t count);

/** @return The nanoseconds from the last time given to the next cycle overflow that can freeze or
 * alert, for the emulator's timer. @c UINT64_MAX if there is none. */
P4PMU_API uint64_t p4pmu_power8_sim_ns_to_overflow(const struct p4pmu_sim *sim);

/** @return The instructions until the next overflow that can freeze or alert: no longer block is
 * counted exactly. @c UINT64_MAX if there is none. */
P4PMU_API uint64_t p4pmu_power8_sim_instructions_to_overflow(const struct p4pmu_sim *sim);

#endif
