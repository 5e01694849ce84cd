/* The simulated NetBurst core. Figures are from Intel's SDM, volume 3; on purpose, nothing is
 * shared with the encoder, so that each checks the other. */
#ifndef P4PMU_SIM_NETBURST_CHIP_H
#define P4PMU_SIM_NETBURST_CHIP_H

#include <p4pmu/netburst_sim.h>

#include "sim/sim.h"

/* Each unit goes by the address of its even ESCR. */
enum unit {
	BSU = 0x3a0,
	FSB = 0x3a2,
	FIRM = 0x3a4,
	FLAME = 0x3a6,
	DAC = 0x3a8,
	MOB = 0x3aa,
	PMH = 0x3ac,
	SAAT = 0x3ae,
	U2L = 0x3b0,
	BPU = 0x3b2,
	IS = 0x3b4,
	ITLB = 0x3b6,
	CRU0 = 0x3b8,
	IQ = 0x3ba,
	RAT = 0x3bc,
	SSU = 0x3be,
	MS = 0x3c0,
	TBPU = 0x3c2,
	TC = 0x3c4,
	IX = 0x3c8,
	ALF = 0x3ca,
	CRU2 = 0x3cc,
	CRU4 = 0x3e0,
};

enum { COUNTERS = 18, FIRST_ESCR = BSU, ESCR_ADDRESSES = CRU4 + 2 - FIRST_ESCR, LBR_PAIRS = 16 };

/* The event selects of CRU2 that count tagged uops. */
enum { FRONT_END_EVENT = 0x08, REPLAY_EVENT = 0x09, EXECUTION_EVENT = 0x0c };

#define COUNTER_BITS BITS(39, 0)

#define ESCR_T1 BITS(1, 0)
#define ESCR_T0 BITS(3, 2)
#define ESCR_TAG_ENABLE BIT(4)
#define ESCR_TAG BITS(8, 5)
#define ESCR_MASK BITS(24, 9)
#define ESCR_SELECT BITS(30, 25)

#define CCCR_EXTENDED_CASCADE BIT(11)
#define CCCR_ENABLE BIT(12)
#define CCCR_ESCR BITS(15, 13)
#define CCCR_ACTIVE_THREAD BITS(17, 16)
#define CCCR_COMPARE BIT(18)
#define CCCR_COMPLEMENT BIT(19)
#define CCCR_THRESHOLD BITS(23, 20)
#define CCCR_EDGE BIT(24)
#define CCCR_FORCE_OVF BIT(25)
#define CCCR_PMI_T0 BIT(26)
#define CCCR_PMI_T1 BIT(27)
#define CCCR_CASCADE BIT(30)
#define CCCR_OVF BIT(31)

#define PEBS_TAGGING BIT(24)
#define PEBS_T0 BIT(25)
#define PEBS_T1 BIT(26)

struct counter {
	uint64_t value, cccr;
	bool compared; /* what the comparison gave on the last cycle */
	bool wrapped;  /* it has overflowed, and the next count acts on that */
	bool carried;  /* the last increment carried out of bit 31 */
};

struct thread {
	uint64_t misc_enable, ds_area, debugctl;
	uint64_t lbr_top, lbr_from[LBR_PAIRS], lbr_to[LBR_PAIRS];
	uint64_t ip;
};

struct MAY_ALIAS netburst {
	struct p4pmu_sim base;
	struct p4pmu_netburst_sim_options options;
	struct counter counters[COUNTERS];
	uint64_t escrs[ESCR_ADDRESSES];
	uint64_t pebs_enable; /* as thread 0 sees it */
	uint64_t matrix_vert, precise_event;
	struct thread threads[SIM_MAX_THREADS];
	uint32_t just_written; /* the register that the last access wrote, until time passes */
	uint32_t position;     /* cycles into the workload's period */
};

/* What the units tell the ESCRs during one cycle. */
struct signals {
	const struct netburst *chip;
	uint32_t running; /* a set of counters */
	unsigned awake;	  /* a set of threads */
	uint8_t seen[ESCR_ADDRESSES];
	/* By thread, kernel mode and bogus: instructions, and front-end tags to put on them. */
	struct retiring {
		uint8_t instructions, tags;
	} retiring[SIM_MAX_THREADS][2][2];
};

/* What each counter adds in one cycle, before edge detection. */
struct levels {
	uint32_t running;
	uint8_t of[COUNTERS];
};

static inline bool has_erratum(const struct netburst *chip, unsigned erratum)
{
	return chip->options.errata & erratum;
}

static inline uint64_t escr_at(const struct netburst *chip, unsigned address)
{
	return address ? chip->escrs[address - FIRST_ESCR] : 0;
}

/* registers.c: NULL unless `sim` is a NetBurst. */
struct netburst *p4pmu_nbsim_of(struct p4pmu_sim *sim);

/* signals.c */
/* The counters that can read an ESCR of `unit`; none if there is no such unit. */
uint32_t p4pmu_nbsim_readers(unsigned unit);
/* The address of the ESCR that counter `n` reads, or 0. */
unsigned p4pmu_nbsim_source(const struct netburst *chip, unsigned n);
void p4pmu_nbsim_sense(struct signals *signals, const struct p4pmu_netburst_activity *activity);
void p4pmu_nbsim_settle(struct signals *signals, struct levels *levels);

/* counters.c */
uint32_t p4pmu_nbsim_running(const struct netburst *chip);
/* Let up to `cycles` pass, stopping early when a cascade starts. Returns how many did. */
uint64_t p4pmu_nbsim_run(struct netburst *chip, const struct levels *levels, uint64_t cycles);
/* Add `gains` to the counters up to `times` over, stopping short of any cascade. Returns how
 * often. */
uint64_t p4pmu_nbsim_repeat(struct netburst *chip, const uint32_t gains[COUNTERS], uint64_t times);

/* pebs.c: if counter `n` samples and there is room, store a record and reload the counter. */
bool p4pmu_nbsim_sample(struct netburst *chip, unsigned n);

/* block.c */
void p4pmu_nbsim_advance(struct p4pmu_sim *sim, const struct sim_block *block);
void p4pmu_nbsim_limit(const struct p4pmu_sim *sim, struct sim_block *limits);

/* cpuid.c */
void p4pmu_nbsim_cpuid(const struct p4pmu_sim *sim, uint32_t leaf, uint32_t subleaf,
		       uint32_t registers[4]);

/* workload.c */
void p4pmu_nbsim_play(struct p4pmu_sim *sim, uint64_t cycles);

static inline uint64_t counts_to_overflow(const struct counter *counter)
{
	return counter->cccr & CCCR_FORCE_OVF ? 1 : BIT(40) - counter->value;
}

static inline bool detects_edges(const struct counter *counter)
{
	return (counter->cccr & CCCR_COMPARE) && (counter->cccr & CCCR_EDGE);
}

#endif
