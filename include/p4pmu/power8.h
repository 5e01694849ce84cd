/** @file
 * IBM POWER8. An event is Linux's raw event code, and counter n is PMCn. Everything here is pure.
 */
#ifndef P4PMU_POWER8_H
#define P4PMU_POWER8_H

#include <p4pmu/plan.h>

/** @return The PMU of POWER8, POWER8E and POWER8NVL. */
P4PMU_API const struct p4pmu_pmu *p4pmu_power8(void);

/** The fields of a raw event code, by perf's names. */
enum p4pmu_power8_field {
	P4PMU_POWER8_EBB = 0,	       /**< Bit 63: overflow by event-based branch. */
	P4PMU_POWER8_BHRB = 1,	       /**< Bit 62: record the branch history. */
	P4PMU_POWER8_IFM = 2,	       /**< Bits 60-61: which branches. */
	P4PMU_POWER8_THRESH_CMP = 3,   /**< Bits 40-49: the threshold's exponent and mantissa. */
	P4PMU_POWER8_THRESH_START = 4, /**< Bits 36-39: what starts the threshold counter. */
	P4PMU_POWER8_THRESH_STOP = 5,  /**< Bits 32-35: what stops it. */
	P4PMU_POWER8_THRESH_SEL = 6,   /**< Bits 29-31: what it counts. */
	P4PMU_POWER8_SAMPLE_MODE = 7,  /**< Bits 24-28: which instructions are marked. */
	P4PMU_POWER8_CACHE_SEL = 8,    /**< Bits 20-23: the L1 qualifier, or the L2 or L3 group. */
	P4PMU_POWER8_PMC = 9,	       /**< Bits 16-19: the counter, or 0 for any of PMC1-4. */
	P4PMU_POWER8_UNIT = 10,	       /**< Bits 12-15: where the event comes from. */
	P4PMU_POWER8_COMBINE = 11,     /**< Bit 11: add up a pair of events. */
	P4PMU_POWER8_MARK = 12,	       /**< Bit 8: it counts marked instructions. */
	P4PMU_POWER8_PMCXSEL = 13,     /**< Bits 0-7: the selector. */
};

/** @return The ::p4pmu_power8_field @p field of @p code, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_power8_field_get(uint64_t code, unsigned field);

/** Set one ::p4pmu_power8_field of @p code. p4pmu_event_decode() validates the whole.
 * @return 0, ::P4PMU_E_INVALID if @p value is too wide, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_power8_field_set(uint64_t *code, unsigned field, uint64_t value);

/** Most codes that count one event. */
#define P4PMU_POWER8_MAX_ALTERNATIVES 3

/** Give @p code and the codes that count the same on other counters, in the order that Linux tries
 * them. If @p per_task is not 0, the run latch is taken to be set, so run cycles and run
 * instructions equal the plain ones. Plans use these by themselves. @return How many. */
P4PMU_API int p4pmu_power8_alternatives(uint64_t code, int per_task,
					uint64_t codes[P4PMU_POWER8_MAX_ALTERNATIVES]);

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
