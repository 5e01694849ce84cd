/* `p4pmu stat`: from the command line to a job. */
#include "stat/stat.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <p4pmu/host.h>

enum { OPTION_BACKEND = OPTION_OWN, OPTION_RERUN, OPTION_RESERVE, OPTION_COUNTER1 };

/* What can be read only once the machine is known. */
struct deferred {
	struct inputs events, metrics, registers;
};

static bool add_metric(struct job *job, struct events *events, char *modifiers)
{
	const char *name = strsep(&modifiers, ":");
	struct p4pmu_error why = { .size = sizeof why };
	const struct p4pmu_metric *metric = p4pmu_metric_find(job->machine.pmu, name, &why);
	int count = -1;

	events->capacity = events->count + P4PMU_MAX_METRIC_EVENTS;
	events->list = resize(events->list, events->capacity, sizeof *events->list);
	if (metric)
		count = p4pmu_metric_events(&job->machine, metric, modifiers,
					    events->list + events->count, &why);
	if (count < 0) {
		report(&why, NULL);
		return false;
	}
	job->metrics = resize(job->metrics, job->metric_count + 1, sizeof *job->metrics);
	job->metrics[job->metric_count++] = (struct chosen_metric){ metric, events->count };
	events->count += (size_t)count;
	return true;
}

/* The events of metrics come last, so that the first lines are those asked for by name. */
static int read_deferred(struct job *job, const struct deferred *deferred, struct events *events)
{
	/* The host's own names count even with --pmu, which then names the host's PMU. */
	const struct common_options host = { 0 };
	struct p4pmu_error why = { .size = sizeof why };

	for (size_t i = 0; i < deferred->registers.count; i++)
		if (p4pmu_registers_add(job->machine.pmu, &job->plan.reserved,
					deferred->registers.list[i].text, &why))
			usage_error("%s", why.message);
	for (size_t i = 0; i < deferred->events.count; i++)
		if (add_events(events, &host, &job->machine, deferred->events.list[i].text, &why))
			return report_input(&why, &deferred->events.list[i]);
	for (size_t i = 0; i < deferred->metrics.count; i++)
		if (!add_metric(job, events, deferred->metrics.list[i].text))
			return EXIT_NO;
	job->events = events->list;
	job->event_count = events->count;
	return EXIT_YES;
}

static void add_pids(struct job *job, char *list)
{
	while (list) {
		int pid = (int)number_option("-p", strsep(&list, ","), 1, INT_MAX);
		size_t place = 0;

		while (place < job->pid_count && job->pids[place] != pid)
			place++;
		if (place < job->pid_count)
			continue;
		if (job->pid_count < MAX_PIDS)
			job->pids[job->pid_count++] = pid;
		else
			usage_error("-p takes at most %d processes", MAX_PIDS);
	}
}

static void apply(struct job *job, struct deferred *deferred, int option, char *value)
{
	static const char *const backends[] = { "perf", "msr", "mock", NULL };

	switch (option) {
	case 'e':
		add_input(&deferred->events, value);
		break;
	case 'f':
		add_input_file(&deferred->events, value);
		break;
	case 'M':
		while (value)
			add_input(&deferred->metrics, strsep(&value, ","));
		break;
	case OPTION_RESERVE:
		add_input(&deferred->registers, value);
		break;
	case OPTION_BACKEND:
		job->backend = word_option("--backend", value, backends);
		break;
	case OPTION_RERUN:
		job->rerun = true;
		break;
	case OPTION_COUNTER1:
		job->plan.flags |= P4PMU_PLAN_ALLOW_COUNTER1;
		break;
	case 'C':
		job->cpus = cpus_option(value);
		/* fall through */
	case 'a':
		job->whole_cpus = true;
		break;
	case 'p':
		add_pids(job, value);
		break;
	case 'i':
		job->no_children = true;
		break;
	case 'I':
		job->interval_ns = (uint64_t)number_option("-I", value, 1, INT_MAX) * 1000000;
		break;
	case 'r':
		job->repeats = (unsigned)number_option("-r", value, 1, 1000000);
		break;
	case 'o':
		job->path = value;
		break;
	case 'x':
		job->separator = strcmp(value, "\\t") != 0 ? value : "\t";
		break;
	}
}

static void check_usage(const struct job *job)
{
	bool simulated = job->backend == P4PMU_BACKEND_MOCK;
	bool repeated = job->rerun || job->repeats > 1;

	if (job->pid_count && job->whole_cpus)
		usage_error("-p counts processes, and -a and -C count CPUs; give one of them");
	if (job->pid_count && job->backend != P4PMU_BACKEND_PERF)
		usage_error("only the perf backend can follow a process; drop -p or --backend");
	if (!job->command && !job->pid_count && !job->whole_cpus && !simulated)
		usage_error(
			"there is nothing to measure; give a command after --, or -p, -a or -C");
	if (repeated && !job->command && !simulated)
		usage_error("-r and --rerun need a command to run again");
	if (repeated && job->interval_ns)
		usage_error("-I shows one run as it goes; drop it, or -r and --rerun");
	if (job->separator && job->json)
		usage_error("-x and --json are two formats; give one of them");
	if (job->separator && (!job->separator[0] || strpbrk(job->separator, "\"\r\n")))
		usage_error("-x needs a separator without quotes or line ends, such as -x,");
}

static int run_stat(int argc, char **argv)
{
	static const struct option options[] = {
		COMMON_OPTIONS,
		MACHINE_OPTIONS,
		{ "event", required_argument, NULL, 'e' },
		{ "file", required_argument, NULL, 'f' },
		{ "metrics", required_argument, NULL, 'M' },
		{ "backend", required_argument, NULL, OPTION_BACKEND },
		{ "pid", required_argument, NULL, 'p' },
		{ "all-cpus", no_argument, NULL, 'a' },
		{ "cpu", required_argument, NULL, 'C' },
		{ "no-inherit", no_argument, NULL, 'i' },
		{ "interval-print", required_argument, NULL, 'I' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "rerun", no_argument, NULL, OPTION_RERUN },
		{ "reserve", required_argument, NULL, OPTION_RESERVE },
		{ "allow-counter1", no_argument, NULL, OPTION_COUNTER1 },
		{ "field-separator", required_argument, NULL, 'x' },
		{ "output", required_argument, NULL, 'o' },
		{ 0 },
	};
	struct job job = { .plan.size = sizeof job.plan, .repeats = 1 };
	struct common_options common = { 0 };
	struct deferred deferred = { 0 };
	struct events events = { 0 };

	for (int option;
	     (option = next_option(argc, argv, "+e:f:M:p:aC:iI:r:x:o:", options, &common)) >= 0;)
		apply(&job, &deferred, option, optarg);
	if (!deferred.events.count && !deferred.metrics.count)
		usage_error("there are no events; give some with -e, -f or -M");
	job.command = optind < argc ? argv + optind : NULL;
	job.json = common.json;
	check_usage(&job);
	job.machine = chosen_machine(&common);
	if (job.backend == P4PMU_BACKEND_MOCK && job.machine.pmu == p4pmu_generic()) {
		common.pmu = p4pmu_pmu_find("netburst", NULL);
		job.machine = chosen_machine(&common);
	}

	int status = read_deferred(&job, &deferred, &events);
	if (status == EXIT_YES)
		status = measure(&job);
	free_inputs(&deferred.events);
	free_inputs(&deferred.metrics);
	free_inputs(&deferred.registers);
	free(events.list);
	free(job.metrics);
	return status;
}

const struct command stat_command = {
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
		"  -p PIDS             count these processes, for as long as COMMAND runs if "
		"given\n"
		"  -a                  count everything on all CPUs\n"
		"  -C CPUS             count everything on these CPUs, such as 0-3,8\n"
		"  -i, --no-inherit    leave child processes out\n"
		"  -I MILLISECONDS     print the counts of each interval\n"
		"  -r RUNS             run COMMAND so many times; print the mean and its spread\n"
		"  --rerun             run COMMAND once for each pass, so that nothing is scaled\n"
		"  --reserve REGISTER  leave a counter or register alone; may repeat\n"
		"  --allow-counter1    use NetBurst's counter 1 too\n"
		"  -x SEPARATOR        print CSV\n"
		"  --json              print one JSON object for each event and metric\n"
		"  -o FILE             write to FILE (- is standard output), not to standard "
		"error\n" MACHINE_HELP,
	.run = run_stat,
};
