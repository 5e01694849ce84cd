/* What the benchmarks share. Each time is the best of several rounds, which sheds other load. */
#ifndef P4PMU_BENCH_TIMING_H
#define P4PMU_BENCH_TIMING_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

static inline double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* Lower `best`, which starts at 0, to the nanoseconds that `statement` takes in this round. */
#define TIME_ROUND(best, repeats, statement)                                                       \
	do {                                                                                       \
		double start_ = now();                                                             \
		for (int repeat_ = 0; repeat_ < (repeats); repeat_++)                              \
			(statement);                                                               \
		double each_ = (now() - start_) / (repeats);                                       \
		if ((best) == 0 || each_ < (best))                                                 \
			(best) = each_;                                                            \
	} while (0)

/* The same numbers in every run. */
static inline size_t random_below(size_t limit)
{
	static unsigned short seed[3] = { 1, 2, 3 };

	return (size_t)nrand48(seed) % limit;
}

static inline _Noreturn void give_up(const char *reason)
{
	fprintf(stderr, "%s\n", reason);
	exit(1);
}

#endif
