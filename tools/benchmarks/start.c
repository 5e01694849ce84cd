/* How long `p4pmu stat -e task-clock true` takes with one build of the command against another. */
#include "command.h"

enum { ROUNDS = 1001 };

static struct run run_stat(char *command)
{
	static char words[][12] = { "stat", "-e", "task-clock", "true" };
	char *arguments[] = { command, words[0], words[1], words[2], words[3], NULL };

	return run_quietly(arguments, STDIN_FILENO);
}

static int by_value(const void *one, const void *other)
{
	const double *a = one, *b = other;

	return (*a > *b) - (*a < *b);
}

static void compare_medians(const char *name, double times[2][ROUNDS])
{
	qsort(times[0], ROUNDS, sizeof(double), by_value);
	qsort(times[1], ROUNDS, sizeof(double), by_value);
	double later = times[0][ROUNDS / 2], earlier = times[1][ROUNDS / 2];

	fprintf(stderr, "# %s: %.0f us against %.0f us\n", name, later / 1e3, earlier / 1e3);
	printf("%s %.2f\n", name, later / earlier);
}

int main(int argc, char **argv)
{
	static double elapsed[2][ROUNDS], cpu[2][ROUNDS];

	if (argc != 3)
		give_up("usage: bench-start P4PMU EARLIER_P4PMU");
	/* In turns, so that both meet the same load. */
	for (int round = 0; round < ROUNDS; round++) {
		for (int build = 0; build < 2; build++) {
			struct run run = run_stat(argv[1 + build]);

			elapsed[build][round] = run.nanoseconds;
			cpu[build][round] = run.cpu_nanoseconds;
		}
	}
	compare_medians("stat_time_ratio", elapsed);
	compare_medians("stat_cpu_ratio", cpu);
	return 0;
}
