#include "selftest/loops.h"

#include <stdint.h>
#include <stdlib.h>

#include "common/cli.h"

/* Each round waits for the last one's result, so no core can fold rounds together. There is no NOP,
 * which some cores leave uncounted, and the branch is taken, as some count only those. */
#if defined(__x86_64__) || defined(__i386__)
#define PLAIN_LOOP "1: ror $3, %1; add %0, %1; sub $1, %0; jnz 1b"
#elif defined(__aarch64__)
#define PLAIN_LOOP "1: ror %1, %1, #3; add %1, %1, %0; subs %0, %0, #1; b.ne 1b"
#elif defined(__powerpc64__)
#define PLAIN_LOOP "1: rotldi %1, %1, 3; add %1, %1, %0; addic. %0, %0, -1; bne 1b"
#define CARRY , "xer"
#else
#define PLAIN_LOOP ""
#endif
#ifndef CARRY
#define CARRY
#endif

const bool has_plain_loop = sizeof PLAIN_LOOP > 1;

static void plain(unsigned long rounds)
{
	unsigned long value = 0;

	__asm__ volatile(PLAIN_LOOP : "+r"(rounds), "+r"(value) : : "cc" CARRY);
}

static void split_stores(unsigned long rounds)
{
	/* NetBurst's L1 has lines of 64 bytes, and its L2 pairs them. The word crosses both. */
	static _Alignas(256) struct __attribute__((packed)) lines {
		char before[126];
		uint32_t word;
	} memory;

	for (volatile struct lines *lines = &memory; rounds; rounds--)
		lines->word = (uint32_t)rounds;
}

static void bus_traffic(unsigned long rounds)
{
	/* Twice the largest cache of any NetBurst. */
	enum { SIZE = 32 << 20, LINE = 64 };
	unsigned char *memory = zeroed(SIZE, 1);

	while (rounds--)
		((volatile unsigned char *)memory)[rounds * LINE % SIZE]++;
	free(memory);
}

void run_loop(enum loop loop, unsigned long rounds)
{
	if (loop == LOOP_PLAIN)
		plain(rounds);
	else if (loop == LOOP_SPLIT_STORES)
		split_stores(rounds);
	else
		bus_traffic(rounds);
}
