/* A saved state is a row of 64-bit words. Each family lists its words once, in its transfer
 * function, and that one list saves, checks and loads them.
 *
 * The lists are a stored format, which docs/sim-state.md describes: a change needs a new version.
 * What a word may hold must depend only on the options, since a check stores nothing. */
#ifndef P4PMU_SIM_STATE_H
#define P4PMU_SIM_STATE_H

#include "sim/sim.h"

enum state_family { STATE_PENTIUM4 = 1, STATE_EVENT_SELECT = 2, STATE_POWER8 = 3 };

struct sim_state {
	enum { STATE_SAVE, STATE_CHECK, STATE_LOAD } step;
	uint8_t *out;
	const uint8_t *in;
	size_t at, size; /* in bytes; `at` runs on past `size`, where nothing is touched */
	int status;	 /* the first thing that a check found wrong */
	struct p4pmu_error *why;
};

/* The words that every family starts with. */
void p4pmu_state_begin(struct sim_state *state, struct p4pmu_sim *sim, enum state_family family);

/* An option, which a state must share with the simulator that loads it. */
void p4pmu_state_option(struct sim_state *state, const char *name, uint32_t ours);

/* A word that may have only `bits` set. Returns what the saved state has for it. */
uint64_t p4pmu_state_word(struct sim_state *state, uint64_t *value, uint64_t bits);

/* A register, or a zero in place of an absent one. */
void p4pmu_state_cell(struct sim_state *state, struct cell cell);

void p4pmu_state_flag(struct sim_state *state, bool *flag);

/* Refuse the last word unless it is `valid`. */
void p4pmu_state_require(struct sim_state *state, bool valid);

/* A member of any narrower type, from 0 to `most`. */
uint32_t p4pmu_state_number(struct sim_state *state, uint32_t value, uint32_t most);
#define STATE_NUMBER(state, member, most)                                                          \
	do {                                                                                       \
		uint32_t number_ = p4pmu_state_number(state, member, most);                        \
		if ((state)->step == STATE_LOAD)                                                   \
			(member) = number_;                                                        \
	} while (0)

#endif
