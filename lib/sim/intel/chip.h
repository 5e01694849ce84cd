/* The simulated event-select PMU. Figures are from Intel's manuals and Linux's driver; on purpose,
 * nothing is shared with the encoder, so that each checks the other. */
#ifndef P4PMU_SIM_INTEL_CHIP_H
#define P4PMU_SIM_INTEL_CHIP_H

#include <p4pmu/intel_sim.h>

#include "sim/sim.h"

/* Counters are kept in one array, the fixed ones last. */
enum { MOST_GENERAL = 8, FIXED = 3, COUNTERS = MOST_GENERAL + FIXED };
enum { LOGGING_COUNTERS = 4, KNIGHTS_DEPTH = 8, MOST_DEPTH = 32, MOST_PER_CYCLE = 255 };

/* Events that an extra register qualifies. The first two are followed by one for register 1. */
enum { OFFCORE = 0x01b7, SNOOP = 0x0127, NEXT_UMASK = 0x100, LOAD_LATENCY = 0x05d0 };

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
#define SELECT_ADAPTIVE BIT(34)
#define SELECT_LOG BIT(35)

#define OFFCORE_REQUESTS BITS(15, 0)
#define OFFCORE_ANY_RESPONSE BIT(16)
#define OFFCORE_OUTSTANDING BIT(38)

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
	bool knights;
	unsigned general, flags;
	uint64_t width; /* a counter's bits */
	uint64_t values[COUNTERS], selects[MOST_GENERAL];
	uint64_t fixed_control, global_control, status, debugctl, misc_enable;
	uint64_t offcore[2], snoop[2], load_latency;
	uint64_t pebs_enable, pebs_data, ds_area;
	bool compared[COUNTERS]; /* what each comparison gave on the last cycle */
	struct lbr lbr;
	uint32_t position; /* cycles into the workload's period */
};

/* registers.c: NULL unless `sim` is of this family. */
struct intel *p4pmu_intelsim_of(struct p4pmu_sim *sim);

/* counters.c */
/* How counter `n` is set up, fixed or not, as an event select; 0 if it is stopped. */
uint64_t p4pmu_intelsim_select(const struct intel *chip, unsigned n);
/* What a counter adds in a cycle with this `input`, before edge detection. */
uint8_t p4pmu_intelsim_level(uint64_t select, unsigned input, bool kernel);
void p4pmu_intelsim_count(struct intel *chip, unsigned n, uint32_t gain, uint64_t times);
void p4pmu_intelsim_run(struct intel *chip, const uint8_t levels[COUNTERS], uint64_t cycles);

/* lbr.c */
bool p4pmu_intelsim_recording(const struct intel *chip);

/* workload.c */
void p4pmu_intelsim_play(struct p4pmu_sim *sim, uint64_t cycles);

/* Which of the two registers of `first` an event uses; above 1 if it is another event. */
static inline unsigned register_of(uint64_t event, unsigned first)
{
	return event == first ? 0 : event == first + NEXT_UMASK ? 1 : 2;
}

#endif
