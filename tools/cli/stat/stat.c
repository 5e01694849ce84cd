/* `p4pmu stat`: its options, and the steps of a call. */
#include "stat/stat.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/child.h"
#include "common/signals.h"

enum { OPTION_BACKEND = OPTION_OWN, OPTION_RERUN };

static void read_options(struct counting *counting, struct request *request, struct inputs *metrics)
{
	static const char *const backends[] = { "perf", "msr", "mock", NULL };

	for (int option; (option = next_option(request));) {
		switch (option) {
		case 'M':
			add_input_list(metrics, optarg);
			break;
		case OPTION_BACKEND:
			request->backend = word_option("--backend", optarg, backends);
			break;
		case OPTION_RERUN:
			counting->rerun = true;
			break;
		case 'i':
			request->no_children = true;
			break;
		case 'I':
			counting->interval_ns =
				(uint64_t)number_option("-I", optarg, 1, INT_MAX) * 1000000;
			break;
		case 'r':
			counting->repeats = (unsigned)number_option("-r", optarg, 1, 1000000);
			break;
		case 'x':
			counting->separator = strcmp(optarg, "\\t") != 0 ? optarg : "\t";
			break;
		}
	}
}

static void check_usage(const struct counting *counting, const struct inputs *metrics)
{
	const struct request *request = counting->request;
	const char *separator = counting->separator;
	bool repeated = counting->rerun || counting->repeats > 1;

	if (!request->inputs.count && !metrics->count)
		usage_error("there are no events; give some with -e, -f or -M");
	check_scope(request);
	if (repeated && !request->command && request->backend != P4PMU_BACKEND_MOCK)
		usage_error("-r and --rerun need a command to run again");
	if (repeated && counting->interval_ns)
		usage_error("-I shows one run as it goes; drop it, or -r and --rerun");
	if (separator && request->json)
		usage_error("-x and --json are two formats; give one of them");
	if (separator && (!separator[0] || strpbrk(separator, "\"\r\n")))
		usage_error("-x needs a separator without quotes or line ends, such as -x,");
}

/* Their events come last, so that the first lines are those asked for by name. */
static bool add_metrics(struct counting *counting, struct request *request,
			const struct inputs *texts)
{
	struct p4pmu_error why = { .size = sizeof why };

	counting->metrics = resize(NULL, texts->count, sizeof *counting->metrics);
	for (size_t i = 0; i < texts->count; i++) {
		char *modifiers = texts->list[i].text;
		const char *name = strsep(&modifiers, ":");
		const struct p4pmu_metric *metric =
			p4pmu_metric_find(request->machine.pmu, name, &why);
		struct p4pmu_event *events = room_for_events(request, P4PMU_MAX_METRIC_EVENTS);
		int count = metric ? p4pmu_metric_events(&request->machine, metric, modifiers,
							 events, &why)
				   : -1;

		if (count < 0) {
			add_hint(&why, request);
			message("%s", why.message);
			return false;
		}
		counting->metrics[counting->metric_count++] =
			(struct chosen_metric){ metric, request->event_count };
		request->event_count += (size_t)count;
	}
	return true;
}

/* Say so if --rerun would improve the counts. */
static void suggest_rerun(const struct counting *counting)
{
	const struct request *request = counting->request;
	bool multiplexed = false;

	for (size_t i = 0; i < request->event_count; i++)
		multiplexed |= counting->counts[i].state == P4PMU_COUNT_SCALED ||
			       (counting->counts[i].state == P4PMU_COUNT_NEVER_RAN &&
				counting->passes > 1);
	if (multiplexed && !counting->rerun &&
	    (request->command || request->backend == P4PMU_BACKEND_MOCK))
		message("note: --rerun%s runs the command once for each pass",
			counting->interval_ns ? ", in place of -I," : "");
}

static int measure(struct counting *counting)
{
	const struct request *request = counting->request;

	counting->counts = zeroed(request->event_count, sizeof *counting->counts);
	prepare_to_measure();
	bool good = output_open(&counting->output, request->output_path, stderr, 0666) &&
		    run_all(counting);

	if (!output_close(&counting->output, good))
		return failure_status(counting->status ? counting->status : EXIT_NO);
	if (counting->detached) {
		explain_detached();
	} else {
		message_lines("note", counting->notes);
		if (strstr(counting->notes, "p4pmu_host_reset()"))
			message("note: run `p4pmu reset`");
		suggest_rerun(counting);
	}
	return counting->status;
}

static int run(struct request *request)
{
	struct counting counting = { .request = request, .repeats = 1 };
	struct inputs metrics = { 0 };
	int status = EXIT_NO;

	/* Whole lines, so that they do not mix with what the command writes. */
	setvbuf(stderr, NULL, _IOLBF, 0);
	read_options(&counting, request, &metrics);
	check_usage(&counting, &metrics);
	if (request->backend == P4PMU_BACKEND_MOCK && request->machine.pmu == p4pmu_generic()) {
		if (request->pmu)
			message("note: the generic PMU has no simulator; `p4pmu list --pmus` shows "
				"others");
		request->pmu = p4pmu_pmu_find("netburst", NULL);
		choose_machine(request);
	}
	if (!read_events(request).code && add_metrics(&counting, request, &metrics))
		status = measure(&counting);
	free_inputs(&metrics);
	free(counting.metrics);
	free(counting.counts);
	free(counting.notes);
	return status;
}

static const struct option options[] = {
	COMMON_OPTIONS,
	MACHINE_OPTIONS,
	PLAN_OPTIONS,
	MEASURE_OPTIONS,
	{ "metrics", required_argument, NULL, 'M' },
	{ "backend", required_argument, NULL, OPTION_BACKEND },
	{ "no-inherit", no_argument, NULL, 'i' },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "repeat", required_argument, NULL, 'r' },
	{ "rerun", no_argument, NULL, OPTION_RERUN },
	{ "field-separator", required_argument, NULL, 'x' },
	{ 0 },
};

const struct subcommand stat_subcommand = {
	.name = "stat",
	.summary = "count events over a command, a process or whole CPUs",
	.help = "Usage: p4pmu stat [OPTION]... -e EVENT... [-- COMMAND [ARGUMENT]...]\n"
		"\n"
		"Count events and say how far each count can be trusted.\n"
		"\n"
		"  -e EVENTS           events, such as a,b or {a,b}:u; may repeat\n"
		"  -f FILE             read events from FILE, one to a line (- is standard input)\n"
		"  -M METRICS          derived metrics, such as ipc or ipc:u, with their formulas\n"
		"  --backend NAME      perf (default), msr (whole CPUs) or mock (simulated)\n"
		"  -p PIDS             count these processes, until they or COMMAND end\n"
		"  -a                  count everything on all CPUs\n"
		"  -C CPUS             count everything on these CPUs, such as 0-3,8\n"
		"  -i, --no-inherit    leave child processes out\n"
		"  -I MILLISECONDS     print the counts of each interval\n"
		"  -r RUNS             run COMMAND so many times; print the mean and its spread\n"
		"  --rerun             run COMMAND once for each pass, so that nothing is scaled\n"
		"  --reserve REGISTERS leave these counters or registers alone; may repeat\n"
		"  --allow-counter1    use NetBurst's counter 1 too\n"
		"  -x SEPARATOR        print CSV\n"
		"  --json              print one JSON object for each event and metric\n"
		"  -o FILE             write to FILE (- is standard output), not standard error\n",
	.letters = "+:he:f:M:p:aC:iI:r:x:o:",
	.options = options,
	.measures = true,
	.run = run,
};
