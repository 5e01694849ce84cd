/* The checks that suit every PMU. */
#include <math.h>

#include "selftest/selftest.h"

/* An interrupt adds an instruction and a branch on many cores, and on NetBurst a pipeline's worth
 * of bogus ones. Both are far below this, and a wrong event or counter is far above it. */
#define TOLERANCE 0.01
/* The most that starting and stopping may add in user mode. */
enum { MOST_OVERHEAD = 100000 };

static bool is_near(double value, double expected)
{
	return fabs(value - expected) <= TOLERANCE * expected;
}

/* A difference hides an error that is the same in both runs, such as a bad preset of 2^32. */
static bool is_plausible(const struct run *run, double expected)
{
	double due = expected * (double)run->rounds, count = (double)run->count;

	return count >= (1 - TOLERANCE) * due && count <= (1 + TOLERANCE) * due + MOST_OVERHEAD;
}

/* Every run must be right, as a user's one run must. */
static void check_exact(struct check *check, const char *event, unsigned expected)
{
	const struct figure *figure =
		measure(check, &(struct experiment){ { event }, LOOP_PLAIN, true });

	if (!figure)
		return;
	for (const struct run *run = figure->runs; run < figure->runs + figure->run_count;
	     run += 2) {
		double gain = ((double)run[1].count - (double)run[0].count) /
			      (LONG_ROUNDS - SHORT_ROUNDS);

		if (!is_near(gain, expected)) {
			conclude(check, RESULT_FAIL, "%.6f in a round, not %u", gain, expected);
			return;
		}
		if (!is_plausible(&run[0], expected) || !is_plausible(&run[1], expected)) {
			conclude(check, RESULT_FAIL, "%.6f in a round, but each run is off by %.0f",
				 gain, (double)run[0].count - expected * SHORT_ROUNDS);
			return;
		}
	}
	conclude(check, RESULT_PASS, "%.6f in a round; %u expected", per_round(figure), expected);
}

static void check_instructions(struct check *check)
{
	check_exact(check, "instructions:u", PLAIN_INSTRUCTIONS);
}

static void check_branches(struct check *check)
{
	check_exact(check, "branches:u", 1);
}

/* A round takes two cycles or more, but a busy sibling thread can slow the short runs alone. */
static void check_cycles(struct check *check)
{
	const double least = 0.25, most = 100;
	const struct figure *figure =
		measure(check, &(struct experiment){ { "cycles:u" }, LOOP_PLAIN, true });

	if (!figure)
		return;
	double gain = per_round(figure);

	conclude(check, gain >= least && gain <= most ? RESULT_PASS : RESULT_FAIL,
		 "%.2f in a round; %g to %g expected", gain, least, most);
}

/* The kernel runs at the start, at the stop and in interrupts, but the loop is not its work. */
static void check_kernel_mode(struct check *check)
{
	const struct figure *figure =
		measure(check, &(struct experiment){ { "instructions:k" }, LOOP_PLAIN, true });

	if (!figure)
		return;
	double gain = per_round(figure);

	if (!figure->runs[0].count)
		conclude(check, RESULT_FAIL, "the kernel's instructions are not counted");
	else
		conclude(check, gain < 1 ? RESULT_PASS : RESULT_FAIL,
			 "%.6f in a round of user mode; less than 1 expected", gain);
}

static void check_interrupts(struct check *check)
{
	const struct figure *figure = measure_interrupts(check, check->cpu);

	if (figure)
		conclude(check, has_due_interrupts(figure) ? RESULT_PASS : RESULT_FAIL,
			 "%llu in %d periods", (unsigned long long)figure->runs[0].count,
			 DUE_INTERRUPTS);
}

const struct test common_tests[] = {
	{ "instructions", ON_PERF | ON_MSR, check_instructions },
	{ "branches", ON_PERF | ON_MSR, check_branches },
	{ "cycles", ON_PERF | ON_MSR, check_cycles },
	{ "kernel-mode", ON_PERF | ON_MSR, check_kernel_mode },
	{ "interrupts", ON_PERF, check_interrupts },
	{ NULL, 0, NULL },
};
