/* Linked into the command in place of the self-test's loops, as the simulator cannot see the
 * guest's instructions. It tells the simulator which loop ran and for how long; loops.py has the
 * rest.
 *
 * $FAULTS chooses the simulated chip's faults. With $CROWDED=N, another task runs during every Nth
 * loop. With $SIGNAL_AT=N, loop number N raises SIGTERM. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "selftest/loops.h"

enum { TICK_MSR = 0x7ffff, MOST_ROUNDS = 250000 };
#define LOOP_REQUEST (UINT64_C(1) << 62)
#define FIRST_PIECE (UINT64_C(1) << 39)

static unsigned long setting(const char *name)
{
	const char *text = getenv(name);

	return text ? strtoul(text, NULL, 0) : 0;
}

/* The guest is slow, so its kernel's own threads would otherwise disturb most runs. */
static __attribute__((constructor)) void keep_the_cpu(void)
{
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }))
		abort();
}

/* In pieces, as each can raise only one interrupt. */
static void simulate(enum loop loop, unsigned long rounds)
{
	char path[32];

	snprintf(path, sizeof path, "/dev/cpu/%d/msr", sched_getcpu());
	int msr = open(path, O_WRONLY);

	for (uint64_t first = FIRST_PIECE; rounds; first = 0) {
		unsigned long piece = rounds < MOST_ROUNDS ? rounds : MOST_ROUNDS;
		uint64_t request = LOOP_REQUEST | first | (uint64_t)setting("FAULTS") << 40 |
				   (uint64_t)loop << 32 | piece;

		if (pwrite(msr, &request, sizeof request, TICK_MSR) < 0)
			abort();
		rounds -= piece;
	}
	close(msr);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name
__typeof__(run_loop) __wrap_run_loop;

void __wrap_run_loop(enum loop loop, unsigned long rounds)
{
	static unsigned long calls;
	unsigned long crowded = setting("CROWDED");

	simulate(loop, rounds);
	if (++calls == setting("SIGNAL_AT"))
		raise(SIGTERM);
	if (crowded && calls % crowded == 0) {
		usleep(20000);
		simulate(loop, MOST_ROUNDS);
	}
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
