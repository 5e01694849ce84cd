/** @file
 * IBM POWER8. An event is Linux's raw event code, and counter n is PMCn. Everything here is pure.
 */
#ifndef P4PMU_POWER8_H
#define P4PMU_POWER8_H

#include <p4pmu/plan.h>

/** @return The PMU of POWER8, POWER8E and POWER8NVL. */
P4PMU_API const struct p4pmu_pmu *p4pmu_power8(void);

/** The control registers for a set of events. */
struct p4pmu_power8_mmcr {
	uint32_t size;	   /**< sizeof this struct. */
	uint32_t reserved; /**< Zero. */
	uint64_t mmcr0;	   /**< Running, with conditions enabled; add PMAE and FCECE for alerts. */
	uint64_t mmcr1;	   /**< The selectors, the L1 qualifier and the fabric match. */
	uint64_t mmcr2;	   /**< Each counter's freezes. */
	uint64_t mmcra;	   /**< Marking and the threshold. */
	uint64_t mmcrc;	   /**< The L2 and L3 groups. Only the hypervisor can write it. */
};

/** Fill @p mmcr, whose @c size is set, for pass @p pass of a POWER8 @p plan.
 * @return 0 or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_power8_plan_mmcr(const struct p4pmu_plan *plan, unsigned pass,
				     struct p4pmu_power8_mmcr *mmcr);

#endif
