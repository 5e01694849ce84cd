/* The work that the self-test counts. */
#ifndef P4PMU_CLI_LOOPS_H
#define P4PMU_CLI_LOOPS_H

#include <stdbool.h>

enum loop {
	LOOP_PLAIN,	   /* a round is PLAIN_INSTRUCTIONS, of which one is a taken branch */
	LOOP_SPLIT_STORES, /* a round has one store across a cache line */
	LOOP_BUS,	   /* a round changes one line that no cache holds */
};

enum { PLAIN_INSTRUCTIONS = 4 };

/* Whether LOOP_PLAIN is written for this instruction set. Without it, it does nothing. */
extern const bool has_plain_loop;

/* `rounds` is at least 1. */
void run_loop(enum loop loop, unsigned long rounds);

#endif
