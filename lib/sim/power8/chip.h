/* The simulated POWER8 PMU. Counters go by index, so PMC1 is 0, and sets of them are bit masks. */
#ifndef P4PMU_SIM_POWER8_CHIP_H
#define P4PMU_SIM_POWER8_CHIP_H

#include <p4pmu/power8_sim.h>

#include "sim/sim.h"

enum { PMC1, PMC2, PMC3, PMC4, PMC5, PMC6, PMCS };

#define MMCR0_FC BIT(31)
#define MMCR0_FCS BIT(30)
#define MMCR0_FCP BIT(29)
#define MMCR0_FCM1 BIT(28)
#define MMCR0_FCM0 BIT(27)
#define MMCR0_PMAE BIT(26)
#define MMCR0_FCECE BIT(25)
#define MMCR0_PMCC BITS(19, 18)
#define MMCR0_PMC1CE BIT(15)
#define MMCR0_PMCJCE BIT(14)
#define MMCR0_TRIGGER BIT(13)
#define MMCR0_C56RUN BIT(8)
#define MMCR0_PMAO BIT(7)
#define MMCR0_FC14 BIT(5)
#define MMCR0_FC56 BIT(4)
#define MMCR0_FCWAIT BIT(1)
#define MMCR0_FCHV BIT(0)

/* What MMCR0's PMCC field grants to problem state. */
enum { PMCC_READ, PMCC_NOTHING, PMCC_WRITE, PMCC_WRITE_WITHOUT_56 };

#define MSR_HV BIT(60)
#define MSR_PR BIT(14)
#define MSR_PMM BIT(2)
#define CTRL_RUN BIT(0)

#define NEGATIVE BIT(31)
#define NEVER UINT64_MAX

enum source { NOTHING, CYCLES, INSTRUCTIONS, OTHER_EVENT, SOURCES };

struct MAY_ALIAS power8 {
	struct p4pmu_sim base;
	bool qemu;
	uint64_t pmc[PMCS];
	uint64_t mmcr0, mmcr1, mmcr2, mmcra, mmcrc, sier, siar, sdar, ctrl, msr;
	uint64_t credited_ns; /* the cycle counters are up to date until then */
	uint64_t due_ns[PMCS];
	unsigned counting[SOURCES]; /* the counters of each source */
	uint64_t played;	    /* cycles of the built-in workload */

	/* QEMU's own. It translates a block for the settings at its start, and has a short cut for
	 * PMC5 as the only instruction counter. */
	uint64_t user_sier;
	uint64_t translated_mmcr0;
	enum { BLOCK_FRESH, BLOCK_GENERAL, BLOCK_PMC5, BLOCK_PMC5_ALERTS } block;
};

_Static_assert(sizeof(struct power8) <= SIM_SIZE, "it must fit");

static inline struct power8 *chip_of(struct p4pmu_sim *sim)
{
	return (struct power8 *)sim;
}

/* What a counter selects, as a raw event code. */
uint32_t p4pmu_p8sim_code(const struct power8 *chip, unsigned pmc);

/* What a counter would count with this MSR and run latch, after every freeze. */
enum source p4pmu_p8sim_source(const struct power8 *chip, unsigned pmc, uint64_t msr, bool run);

/* Move the clock, and act on the overflows on the way. */
void p4pmu_p8sim_reach(struct power8 *chip, uint64_t now_ns);

/* Add the cycles up to now. Do it before any setting changes. */
void p4pmu_p8sim_credit(struct power8 *chip);

/* Work out again who counts what, after a setting or a counter has changed. */
void p4pmu_p8sim_refresh(struct power8 *chip);

/* Set the time at which a cycle counter overflows. */
void p4pmu_p8sim_arm(struct power8 *chip, unsigned pmc);
void p4pmu_p8sim_arm_all(struct power8 *chip);

/* Fix how QEMU will count the current block, before a write changes the settings. */
void p4pmu_p8sim_begin_block(struct power8 *chip);

/* Add to a counter. True if that is an overflow which calls for p4pmu_p8sim_alert(). */
bool p4pmu_p8sim_add(struct power8 *chip, unsigned pmc, uint64_t count);
void p4pmu_p8sim_alert(struct power8 *chip);

/* The counts until a counter's overflow does something, or NEVER. */
uint64_t p4pmu_p8sim_headroom(const struct power8 *chip, unsigned pmc);

void p4pmu_p8sim_advance(struct p4pmu_sim *sim, const struct sim_block *block);
void p4pmu_p8sim_limit(const struct p4pmu_sim *sim, struct sim_block *limits);
void p4pmu_p8sim_play(struct p4pmu_sim *sim, uint64_t cycles);

static inline bool any_counts(const struct power8 *chip)
{
	return chip->counting[CYCLES] | chip->counting[INSTRUCTIONS] | chip->counting[OTHER_EVENT];
}

/* False for NULL, and for another family's simulator. */
static inline bool is_power8(const struct p4pmu_sim *sim)
{
	return sim && sim->ops->play == p4pmu_p8sim_play;
}

#endif
