/* How time and memory grow when a job is ten times as large. 10 is linear. */
#include <string.h>

#include <p4pmu/p4pmu.h>

#include "command.h"

enum { USUAL = 400, USUAL_LINES = 10000 };

static struct p4pmu_error why = { .size = sizeof why };

/* Write `count` of the PMU's names that can be planned, over and over. */
static void write_names(FILE *file, const struct p4pmu_machine *machine, size_t count,
			char separator)
{
	struct p4pmu_entry entry = { .size = sizeof entry };
	struct p4pmu_event event;

	for (size_t index = 0; count; index++) {
		if (p4pmu_pmu_entry(machine->pmu, index, &entry) <= 0)
			index = 0;
		/* Events tagged by hand must share one pass, which thousands of them cannot. */
		else if (entry.kind != P4PMU_ENTRY_SOFTWARE && !strstr(entry.name, "uop_type") &&
			 !p4pmu_event_parse(machine, entry.name, &event, NULL))
			fprintf(file, "%s%c", entry.name, --count ? separator : '\n');
	}
}

struct cost {
	double parse, plan;
};

static struct cost time_library(const struct p4pmu_machine *machine, size_t count)
{
	static struct p4pmu_event events[P4PMU_MAX_EVENTS];
	static uint64_t memory[P4PMU_PLAN_SIZE_MAX(P4PMU_MAX_EVENTS) / 8];
	struct p4pmu_plan_options split = { .size = sizeof split, .flags = P4PMU_PLAN_SPLIT };
	struct cost cost = { 0, 0 };
	struct p4pmu_plan *plan;
	char *list = NULL;
	size_t length;
	FILE *file = open_memstream(&list, &length);
	int failed = 0;

	if (!file)
		give_up("out of memory");
	write_names(file, machine, count, ',');
	fclose(file);
	for (int round = 0; round < 20 && !failed; round++) {
		TIME_ROUND(cost.parse, 1,
			   failed |=
			   p4pmu_event_parse_list(machine, list, events, count, &why) < 0);
		TIME_ROUND(cost.plan, 1,
			   failed |= p4pmu_plan_build(&plan, memory, sizeof memory, machine, events,
						      count, &split, &why));
	}
	free(list);
	if (failed)
		give_up(why.message);
	return cost;
}

/* Returns the peak memory of `p4pmu encode` on the lines of `input`, in KiB. */
static long run_encode(char *command, FILE *input)
{
	static char words[][12] = { "encode", "--pmu=knl", "--json", "-f-" };
	char *arguments[] = { command, words[0], words[1], words[2], words[3], NULL };

	rewind(input);
	return run_quietly(arguments, fileno(input)).peak_kib;
}

static double time_command(char *command, size_t lines, long *memory)
{
	struct p4pmu_machine machine = { .size = sizeof machine, .pmu = p4pmu_knl() };
	FILE *input = tmpfile();
	double best = 0;

	if (!input)
		give_up("cannot make a temporary file");
	write_names(input, &machine, lines, '\n');
	for (int round = 0; round < 5; round++)
		TIME_ROUND(best, 1, *memory = run_encode(command, input));
	fclose(input);
	return best;
}

int main(int argc, char **argv)
{
	static const char *const names[] = { "netburst_p", "knl",  "srf",	 "power8",
					     "spr",	   "zen4", "neoverse_n1" };
	double parse = 0, plan = 0;
	long small, large;

	if (argc != 2)
		give_up("usage: bench-growth P4PMU");
	double usual_time = time_command(argv[1], USUAL_LINES, &small);
	printf("growth_file_time %.1f\n",
	       time_command(argv[1], 10 * USUAL_LINES, &large) / usual_time);
	printf("growth_file_memory %.1f\n", (double)large / (double)small);
	for (size_t i = 0; i < LENGTH(names); i++) {
		struct p4pmu_machine machine = { .size = sizeof machine,
						 .pmu = p4pmu_pmu_find(names[i], NULL) };
		struct cost usual = time_library(&machine, USUAL),
			    tenfold = time_library(&machine, 10 * USUAL);

		fprintf(stderr,
			"# %s: %d events go into passes in %.2f ms, and ten times as many in %.2f "
			"ms\n",
			names[i], USUAL, usual.plan / 1e6, tenfold.plan / 1e6);
		parse = tenfold.parse / usual.parse > parse ? tenfold.parse / usual.parse : parse;
		plan = tenfold.plan / usual.plan > plan ? tenfold.plan / usual.plan : plan;
	}
	printf("growth_parse_time %.1f\ngrowth_plan_time %.1f\n", parse, plan);
	printf("growth_plan_memory %.1f\n",
	       (double)p4pmu_plan_size(10 * USUAL) / (double)p4pmu_plan_size(USUAL));
	return 0;
}
