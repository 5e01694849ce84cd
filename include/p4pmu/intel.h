/** @file
 * Knights Landing and Knights Mill, Sierra Forest and Grand Ridge: the Intel cores whose branch
 * stack the driver programs. The others come from p4pmu_pmu_find().
 *
 * Events use the functions of event.h. That includes offcore response, which is composed in an
 * event's text and named again by p4pmu_event_format(). The decoders here are for those who read
 * the branch stack (LBR) themselves; p4pmu_driver_branches() does that for the driver's users.
 * Everything here is pure.
 */
#ifndef P4PMU_INTEL_H
#define P4PMU_INTEL_H

#include <p4pmu/branch.h>
#include <p4pmu/machine.h>

/** @return Knights Landing and Knights Mill: family 6, models 0x57 and 0x85. */
P4PMU_API const struct p4pmu_pmu *p4pmu_knl(void);

/** @return Sierra Forest: family 6, model 0xAF. */
P4PMU_API const struct p4pmu_pmu *p4pmu_srf(void);

/** @return Grand Ridge: family 6, model 0xB6. */
P4PMU_API const struct p4pmu_pmu *p4pmu_grr(void);

/** Set the LBR fields of @p machine from @p eax and @p ecx of CPUID leaf 0x1C: the greatest depth,
 * and the counters that can log. Pass zeros if bit 19 of CPUID.7.0:EDX is clear. Without this
 * call, Sierra Forest and Grand Ridge are taken to have 32 entries and to log on counters 0 to 3.
 * @return 0 or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_arch_lbr_enumerate(struct p4pmu_machine *machine, uint32_t eax, uint32_t ecx);

/** Entries in the branch stack of Knights Landing. */
#define P4PMU_KNL_LBR_DEPTH 8

/** Decode the branch stack of Knights Landing, which ends at the first entry never written.
 * @param from The LBR_FROM registers, by address.
 * @param to The LBR_TO registers, by address.
 * @param top The value of LBR_TOS.
 * @param branches Receives the branches, newest first.
 * @return How many, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_knl_lbr_decode(const uint64_t from[P4PMU_KNL_LBR_DEPTH],
				   const uint64_t to[P4PMU_KNL_LBR_DEPTH], uint64_t top,
				   struct p4pmu_branch branches[P4PMU_KNL_LBR_DEPTH]);

/** The registers of one entry of the architectural LBR. */
struct p4pmu_arch_lbr_entry {
	uint64_t from; /**< LBR_FROM; 0 ends the stack. */
	uint64_t to;   /**< LBR_TO. */
	uint64_t info; /**< LBR_INFO. */
};

/** Decode the architectural LBR. The hardware logs by counter; the result is by event.
 * @param entries The stack, entry 0 (the newest) first.
 * @param count How many entries there are.
 * @param counters The counter, 0 to 3, of each logging event; may be NULL if there is none.
 * @param logged How many events log, at most 4.
 * @param branches Receives up to @p count branches, newest first.
 * @return How many, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_arch_lbr_decode(const struct p4pmu_arch_lbr_entry *entries, size_t count,
				    const uint8_t *counters, size_t logged,
				    struct p4pmu_branch *branches);

#endif
