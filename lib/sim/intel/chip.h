/* The simulated event-select PMU of Intel and AMD. */
#ifndef P4PMU_SIM_INTEL_CHIP_H
#define P4PMU_SIM_INTEL_CHIP_H

#include <p4pmu/intel_sim.h>

#include "sim/intel/cores.h"
#include "sim/sim.h"

/* Counters are kept in one array: the general ones, the fixed ones, and then the slots behind each
 * field of PERF_METRICS. */
enum { MOST_GENERAL = 10, MOST_FIXED = 7, MOST_METRICS = 8 };
enum { FIRST_FIXED = MOST_GENERAL, FIRST_METRIC = FIRST_FIXED + MOST_FIXED };
enum { SLOTS_COUNTER = FIRST_FIXED + 3, COUNTERS = FIRST_METRIC + MOST_METRICS };
enum { LOGGING_COUNTERS = 4, MOST_LOGGED = 3 };
enum { KNIGHTS_DEPTH = 8, MOST_DEPTH = 32, MOST_PER_CYCLE = 255 };

#define SELECT_CODE BITS(7, 0)
#define SELECT_EVENT BITS(15, 0) /* the code and the umask */
#define SELECT_USER BIT(16)
#define SELECT_KERNEL BIT(17)
#define SELECT_EDGE BIT(18)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE BIT(22)
#define SELECT_INVERT BIT(23)
#define SELECT_CMASK BITS(31, 24)
#define SELECT_IN_TX BIT(32)
#define SELECT_IN_TX_CHECKPOINT BIT(33)
#define SELECT_ADAPTIVE BIT(34)
#define SELECT_LOG BIT(35)
#define SELECT_EQUAL BIT(36)
/* The event's bits 16 to 23: Intel's second unit mask, or the top of AMD's code. */
#define SELECT_EXTENSION BITS(47, 40)

#define AMD_CODE_TOP BITS(35, 32)
#define AMD_GUEST_ONLY BIT(40)
#define AMD_HOST_ONLY BIT(41)

#define OFFCORE_ANY_RESPONSE BIT(16)
#define OFFCORE_OUTSTANDING BIT(38)

/* Read-only: there are counters, but neither BTS nor PEBS. */
#define MISC_FEATURES (BIT(7) | BIT(11) | BIT(12))
#define MISC_FAST_STRINGS BIT(0)

#define GLOBAL_METRICS BIT(48)
#define STATUS_LBR_FROZEN BIT(58)
#define DEBUGCTL_LBR BIT(0)
#define DEBUGCTL_FREEZE_LBR BIT(11)

struct lbr {
	uint64_t control; /* LBR_SELECT on Knights Landing, else LBR_CTL */
	uint64_t top, depth;
	struct lbr_entry {
		uint64_t from, to, info;
	} entries[MOST_DEPTH];
	/* Since the last entry: */
	uint64_t since_ns;
	uint8_t logged[LOGGING_COUNTERS];
	bool timed;
};

struct MAY_ALIAS intel {
	struct p4pmu_sim base;
	struct core core;
	struct p4pmu_intel_sim_options options; /* with the family filled in */
	unsigned general;
	uint64_t width; /* a counter's bits */
	uint64_t values[COUNTERS], selects[MOST_GENERAL];
	uint64_t fixed_control, global_control, status, debugctl, misc_enable;
	uint64_t extras[EXTRAS];
	uint64_t pebs_enable, pebs_data, ds_area;
	bool compared[COUNTERS]; /* what each comparison gave on the last cycle */
	struct lbr lbr;
	uint32_t position; /* cycles into the workload's period */
};

/* chip.c: NULL unless `sim` is of this family. */
struct intel *p4pmu_intelsim_of(struct p4pmu_sim *sim);

/* counters.c */
/* How counter `n` is set up, whatever its kind and vendor, as one of Intel's event selects; 0 if it
 * can count nothing. */
uint64_t p4pmu_intelsim_select(const struct intel *chip, unsigned n);
/* Whether counter `n` is an even one of AMD's, and the next has the merge event. That one then
 * widens its input, and holds bits 48 to 63 of its count. */
bool p4pmu_intelsim_merged(const struct intel *chip, unsigned n);
/* The most that counter `n` can add in a cycle. */
unsigned p4pmu_intelsim_most(const struct intel *chip, unsigned n);
/* What a counter adds in a cycle with this `input`, before edge detection. */
uint8_t p4pmu_intelsim_level(uint64_t select, unsigned input, bool kernel);
void p4pmu_intelsim_count(struct intel *chip, unsigned n, uint32_t gain, uint64_t times);
void p4pmu_intelsim_run(struct intel *chip, const uint8_t levels[COUNTERS], uint64_t cycles);

/* intel_registers.c and amd_registers.c */
bool p4pmu_intelsim_read(struct intel *chip, uint32_t address, uint64_t *value);
bool p4pmu_intelsim_write(struct intel *chip, uint32_t address, uint64_t value);
bool p4pmu_intelsim_owns(struct intel *chip, uint32_t address);
bool p4pmu_intelsim_rdpmc(struct intel *chip, uint32_t ecx, uint64_t *value);
void p4pmu_intelsim_transfer(struct intel *chip, struct sim_state *state);
bool p4pmu_intelsim_amd_read(struct intel *chip, uint32_t address, uint64_t *value);
bool p4pmu_intelsim_amd_write(struct intel *chip, uint32_t address, uint64_t value);
bool p4pmu_intelsim_amd_rdpmc(struct intel *chip, uint32_t ecx, uint64_t *value);
void p4pmu_intelsim_amd_transfer(struct intel *chip, struct sim_state *state);

/* block.c */
void p4pmu_intelsim_advance(struct p4pmu_sim *sim, const struct sim_block *block);
void p4pmu_intelsim_limit(const struct p4pmu_sim *sim, struct sim_block *limits);

/* cpuid.c */
void p4pmu_intelsim_cpuid(const struct p4pmu_sim *sim, uint32_t leaf, uint32_t subleaf,
			  uint32_t registers[4]);

/* lbr.c */
bool p4pmu_intelsim_recording(const struct intel *chip);
void p4pmu_intelsim_transfer_lbr(struct intel *chip, struct sim_state *state);

/* patterns.c: in a cycle of the workload, an event happens `rate` times in `spans`, and once more
 * for each top-down slot in `full_spans`. */
struct pattern {
	uint8_t spans;
	int16_t rate;
	uint8_t full_spans;
};
struct pattern p4pmu_intelsim_pattern(const struct intel *chip, uint64_t select);

/* workload.c */
void p4pmu_intelsim_play(struct p4pmu_sim *sim, uint64_t cycles);

static inline bool has(const struct intel *chip, enum feature feature)
{
	return chip->core.features & feature;
}

/* `bits` if the core has the feature, else none. */
static inline uint64_t bits_if(const struct intel *chip, enum feature feature, uint64_t bits)
{
	return has(chip, feature) ? bits : 0;
}

/* The event of a select, as an activity names it. */
static inline uint32_t event_of(uint64_t select)
{
	return (uint32_t)((select & SELECT_EVENT) | field_get(select, SELECT_EXTENSION) << 16);
}

/* The bits of an offcore register that choose requests; the rest choose responses. */
static inline uint64_t offcore_requests(const struct intel *chip)
{
	if (chip->core.kind & (TREMONT | GRACEMONT | SKYMONT))
		return BITS(15, 0) | BITS(51, 44);
	return chip->core.kind & (NEHALEM | WESTMERE) ? BITS(7, 0) : BITS(15, 0);
}

#endif
