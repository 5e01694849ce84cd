/* `p4pmu stat`: its options, and the steps of a call. */
#include "stat/stat.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/child.h"
#include "common/signals.h"

enum {
	OPTION_BACKEND = OPTION_OWN,
	OPTION_RERUN,
	OPTION_KEEP_GOING,
	OPTION_PER_CORE,
	OPTION_PER_SOCKET,
	OPTION_PER_THREAD,
	OPTION_TIMEOUT,
	OPTION_APPEND
};

static uint64_t milliseconds_option(const char *option, long long least)
{
	return (uint64_t)number_option(option, optarg, least, INT_MAX) * 1000000;
}

static void break_down(struct counting *counting, enum breakdown breakdown)
{
	if (counting->breakdown && counting->breakdown != breakdown)
		usage_error("-A, --per-core, --per-socket and --per-thread are four breakdowns; "
			    "give one of them");
	counting->breakdown = breakdown;
}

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
			counting->interval_ns = milliseconds_option("-I", 1);
			break;
		case 'D':
			counting->delay_ns = milliseconds_option("-D", 0);
			break;
		case OPTION_TIMEOUT:
			counting->timeout_ns = milliseconds_option("--timeout", 1);
			break;
		case 'd':
			counting->detail++;
			break;
		case OPTION_KEEP_GOING:
			counting->keep_going = true;
			break;
		case 'A':
			break_down(counting, BY_CPU);
			break;
		case OPTION_PER_CORE:
			break_down(counting, BY_CORE);
			break;
		case OPTION_PER_SOCKET:
			break_down(counting, BY_SOCKET);
			break;
		case OPTION_PER_THREAD:
			break_down(counting, BY_THREAD);
			break;
		case 'G':
			add_cgroup_option(counting, optarg);
			break;
		case OPTION_APPEND:
			counting->output.appends = true;
			break;
		case 'j':
			request->json = true;
			break;
		case 'r':
			counting->repeats = (unsigned)number_option("-r", optarg, 1, 1000000);
			break;
		case 'x':
			counting->separator = strcmp(optarg, "\\t") != 0 ? optarg : "\t";
			break;
		}
	}
	finish_cgroup_options(counting);
}

static void check_breakdown(const struct counting *counting, bool repeated)
{
	const struct request *request = counting->request;
	bool has_cpus = request->backend == P4PMU_BACKEND_MSR ||
			(request->backend == P4PMU_BACKEND_PERF && request->whole_cpus);

	if (counting->breakdown == BY_THREAD && !request->pid_count)
		usage_error("--per-thread shows the threads that are there as counting starts; "
			    "name them with -p or -t");
	if (counting->breakdown == BY_THREAD && repeated)
		usage_error(
			"threads come and go between runs; drop --per-thread, or -r and --rerun");
	if (counting->breakdown && counting->breakdown != BY_THREAD && !has_cpus)
		usage_error("-A, --per-core and --per-socket show the counts of real CPUs; choose "
			    "those with -a or -C");
}

static void check_usage(const struct counting *counting, const struct inputs *metrics)
{
	const struct request *request = counting->request;
	const char *separator = counting->separator;
	bool repeated = counting->rerun || counting->repeats > 1;

	if (request->has_file && !request->inputs.count && !metrics->count)
		usage_error("the file has no events; write one on each line");
	if (counting->cgroups.count &&
	    (!request->whole_cpus || request->backend != P4PMU_BACKEND_PERF))
		usage_error("-G counts a cgroup on whole CPUs, through perf; add -a or -C, and "
			    "drop --backend");
	check_scope(request);
	check_breakdown(counting, repeated);
	if (counting->delay_ns && request->backend == P4PMU_BACKEND_MOCK)
		usage_error("the mock's workload has no start-up to leave out; drop -D");
	if (counting->output.appends && !request->output_path)
		usage_error("--append adds to a file; name it with -o");
	if (repeated && !request->command && request->backend != P4PMU_BACKEND_MOCK)
		usage_error("-r and --rerun need a command to run again");
	if (repeated && counting->interval_ns)
		usage_error("-I shows one run as it goes; drop it, or -r and --rerun");
	if (separator && request->json)
		usage_error("-x and --json are two formats; give one of them");
	if (separator && (!separator[0] || strpbrk(separator, "\"\r\n")))
		usage_error("-x needs a separator without quotes or line ends, such as -x,");
}

static int measure(struct counting *counting)
{
	const struct request *request = counting->request;

	assign_roles(counting);
	prepare_to_measure();
	bool good = output_open(&counting->output, request->output_path, stderr, 0666) &&
		    run_all(counting);

	if (!output_close(&counting->output, good))
		return failure_status(counting->status ? counting->status : EXIT_NO);
	print_notes(counting);
	return counting->status;
}

/* The library knows what its mock simulates when it is given no machine. */
static void simulate_default(struct request *request)
{
	const struct p4pmu_counters_options mock = { .size = sizeof mock,
						     .backend = P4PMU_BACKEND_MOCK };
	struct p4pmu_counters_info info = { .size = sizeof info };
	struct p4pmu_counters *counters;

	if (request->pmu)
		message("note: the generic PMU has no simulator; `p4pmu list --pmus` shows others");
	if (!p4pmu_counters_open(&counters, "cycles", &mock, NULL) &&
	    !p4pmu_counters_describe(counters, &info) && info.pmu != request->machine.pmu) {
		request->pmu = info.pmu;
		request->replaces_host = true;
		choose_machine(request);
	}
	p4pmu_counters_close(counters, NULL);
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
	if (request->backend == P4PMU_BACKEND_MOCK &&
	    (!request->pmu || request->pmu == p4pmu_generic()))
		simulate_default(request);
	complete_inputs(&counting, request, &metrics);
	if (!read_events(request).code && add_metrics(&counting, request, &metrics))
		status = measure(&counting);
	free_inputs(&metrics);
	free_metrics(&counting);
	free_roles(&counting);
	free(counting.cgroups.list);
	free(counting.parts);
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
	{ "detailed", no_argument, NULL, 'd' },
	{ "keep-going", no_argument, NULL, OPTION_KEEP_GOING },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "per-core", no_argument, NULL, OPTION_PER_CORE },
	{ "per-socket", no_argument, NULL, OPTION_PER_SOCKET },
	{ "per-thread", no_argument, NULL, OPTION_PER_THREAD },
	{ "cgroup", required_argument, NULL, 'G' },
	{ "delay", required_argument, NULL, 'D' },
	{ "timeout", required_argument, NULL, OPTION_TIMEOUT },
	{ "append", no_argument, NULL, OPTION_APPEND },
	{ "rerun", no_argument, NULL, OPTION_RERUN },
	{ "field-separator", required_argument, NULL, 'x' },
	{ 0 },
};

const struct subcommand stat_subcommand = {
	.name = "stat",
	.summary = "count events over a command, a process or whole CPUs",
	.help = "Usage: p4pmu stat [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
		"\n"
		"Count events and say how far each count can be trusted. Without -e, -f\n"
		"or -M it counts the usual ones, as far as this machine can.\n"
		"\n"
		"  -e EVENTS           events, such as a,b or {a,b}:u; may repeat\n"
		"  -f FILE             read events from FILE, one to a line (- is standard input)\n"
		"  -M METRICS          derived metrics, such as ipc or ipc:u, with their "
		"formulas;\n"
		"                      topdown and topdown2 show where the pipeline's slots go\n"
		"  -d, --detailed      add cache events; -dd and -ddd add more\n"
		"  --keep-going        leave out what cannot be counted, and say why\n"
		"  --filter FILTER     count only the hits of the last -e's tracepoints that "
		"match\n"
		"  --backend NAME      perf (default), msr (whole CPUs) or mock (simulated)\n"
		"  -p PIDS             count these processes, until they or COMMAND end\n"
		"  -t TIDS             likewise for these threads\n"
		"  -a                  count everything on all CPUs\n"
		"  -C CPUS             count everything on these CPUs, such as 0-3,8\n"
		"  -G CGROUPS          with -a or -C, count the events before it in these cgroups\n"
		"  -A, --no-aggr       show each CPU; likewise --per-core and --per-socket\n"
		"  --per-thread        show each thread of -p or -t\n"
		"  -i, --no-inherit    leave child processes out\n"
		"  -D MILLISECONDS     wait so long before counting\n"
		"  --timeout MS        stop after so many milliseconds, and end COMMAND\n"
		"  -I MILLISECONDS     print the counts of each interval\n"
		"  -r RUNS             run COMMAND so many times; print the mean and its spread\n"
		"  --rerun             run COMMAND once for each pass, so that nothing is scaled\n"
		"  --reserve REGISTERS leave these counters or registers alone; may repeat\n"
		"  --allow-counter1    use NetBurst's counter 1 too\n"
		"  -x SEPARATOR        print CSV\n"
		"  -j, --json          print one JSON object for each event and metric\n"
		"  -o FILE             write to FILE (- is standard output), not standard error\n"
		"  --append            keep what FILE has, and write behind it\n",
	.letters = "+:he:f:M:dp:t:aC:G:AiD:I:r:x:jo:",
	.options = options,
	.measures = true,
	.run = run,
};
