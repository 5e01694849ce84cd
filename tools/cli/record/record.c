/* p4pmu record: sample a command, a process or CPUs. */
#include "record/record.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/child.h"

enum { OPTION_BLOCKS = OPTION_OWN, OPTION_VALUES };
enum { DEFAULT_TOP_BLOCKS = 30, BATCH = 64, LARGEST_BUFFER = 1 << 30 };
/* How long a sample may wait in a buffer that fills slowly. */
#define IDLE_NS UINT64_C(1000000000)

static const char help[] =
	"Usage: p4pmu record [OPTION]... -e EVENT... -- COMMAND [ARGUMENT]...\n"
	"       p4pmu record [OPTION]... -e EVENT... -p PID|-a|-C CPUS [-- COMMAND]\n"
	"Sample a command and its children into perf.data, for `perf report` and `perf script`.\n"
	"\n"
	"  -e, --event EVENTS  what to sample: a,b or {a,b}:u; may be repeated\n"
	"  -c, --count PERIOD  take a sample every PERIOD counts\n"
	"  -F, --freq HZ       or HZ samples a second (default: 4000)\n"
	"  -g                  add call chains, found by frame pointers\n"
	"  -d, --data          add data addresses\n"
	"  -j, --branch-filter FILTER\n"
	"                      add branch stacks: any, any_call, any_ret, ind_call, cond, u, k...\n"
	"                      with counter, the first event samples and all log into them\n"
	"  -b, --branch-any    the same as -j any\n"
	"  --values            the first event samples, with the running counts of all\n"
	"  -p, --pid PID       sample a running process, until it or COMMAND ends\n"
	"  -a, --all-cpus      sample every CPU, until COMMAND ends or Ctrl-C\n"
	"  -C, --cpu CPUS      sample these CPUs, such as 0-3,8\n"
	"  -m, --mmap-pages N  size of each buffer: pages, or bytes with K, M or G\n"
	"  --json              write a line of JSON for each sample, not perf.data\n"
	"  --blocks[=N]        write the N hottest blocks (default: 30), not samples\n"
	"  -o, --output FILE   default: perf.data; with --json or --blocks, standard output\n"
	"\n"
	"Example: p4pmu record -g -e cpu-clock:u -- make && perf report\n";

struct request {
	struct inputs lists; /* the values of -e */
	const char *output;
	char **command; /* NULL if there is none */
};

static size_t buffer_size_option(const char *text)
{
	static const char *const units[] = { "B", "K", "M", "G" };
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *unit;
	unsigned long long number = strtoull(text, &unit, 10);

	for (size_t i = 0; i < LENGTH(units); i++) {
		if (strcasecmp(unit, units[i]) != 0)
			continue;
		if (!number || number > (size_t)LARGEST_BUFFER >> 10 * i)
			usage_error("-m takes a size from one page to 1G, not '%s'", text);
		return (size_t)number << 10 * i;
	}
	return (size_t)number_option("-m", text, 1, (long long)(LARGEST_BUFFER / page)) * page;
}

static uint64_t filter_option(const char *text)
{
	struct p4pmu_error why = { .size = sizeof why };
	uint64_t filter;

	if (p4pmu_branch_filter_parse(text, &filter, &why) < 0)
		usage_error("-j: %s", why.message);
	return filter;
}

static void take_option(struct recording *recording, struct request *request, int option)
{
	struct p4pmu_sampler_options *options = &recording->options;

	switch (option) {
	case 'e':
		add_input(&request->lists, optarg);
		break;
	case 'o':
		request->output = optarg;
		break;
	case 'c':
		options->period = (uint64_t)number_option("-c", optarg, 1, LLONG_MAX);
		break;
	case 'F':
		options->frequency = (uint64_t)number_option("-F", optarg, 1, INT_MAX);
		break;
	case 'm':
		options->ring_size = buffer_size_option(optarg);
		break;
	case 'j':
	case 'b':
		options->branch_filter |= option == 'b' ? P4PMU_BRANCH_ANY : filter_option(optarg);
		break;
	case 'g':
		options->flags |= P4PMU_SAMPLE_CHAIN;
		break;
	case 'd':
		options->flags |= P4PMU_SAMPLE_ADDRESS;
		break;
	case OPTION_VALUES:
		options->flags |= P4PMU_SAMPLE_VALUES;
		break;
	case OPTION_BLOCKS:
		recording->top_blocks =
			optarg ? (size_t)number_option("--blocks", optarg, 1, INT_MAX)
			       : DEFAULT_TOP_BLOCKS;
		break;
	case 'p':
		if (recording->scope.pid)
			usage_error("-p takes one process; record each in a run of its own");
		recording->scope.pid = (int32_t)number_option("-p", optarg, 1, INT_MAX);
		break;
	default: /* -a and -C */
		recording->scope.kind = P4PMU_SCOPE_CPUS;
		if (option == 'C')
			recording->scope.cpus = cpus_option(optarg);
	}
}

static void check_options(struct recording *recording, const struct request *request)
{
	const uint64_t whole_flow = P4PMU_BRANCH_ANY | P4PMU_BRANCH_USER | P4PMU_BRANCH_KERNEL |
				    P4PMU_BRANCH_HV | P4PMU_BRANCH_TYPE_SAVE |
				    P4PMU_BRANCH_HW_INDEX | P4PMU_BRANCH_COUNTERS;
	struct p4pmu_sampler_options *options = &recording->options;
	bool cpus = recording->scope.kind == P4PMU_SCOPE_CPUS;

	if (!request->lists.count)
		usage_error("name an event to sample, as in -e cycles:u or -e cpu-clock:u");
	if (options->period && options->frequency)
		usage_error("-c and -F both set the rate; choose one");
	if (cpus && recording->scope.pid)
		usage_error("-p samples a process, and -a and -C sample CPUs; choose one");
	if (!request->command && !cpus && !recording->scope.pid)
		usage_error("name a command to sample after --, or use -p, -a or -C");
	if (!recording->top_blocks)
		return;
	if (options->branch_filter & ~whole_flow)
		usage_error("--blocks needs every branch; use -j any or -j any,counter");
	options->branch_filter |= P4PMU_BRANCH_ANY;
}

static void read_options(struct recording *recording, struct request *request)
{
	static const struct option options[] = {
		COMMON_OPTIONS,
		{ "event", required_argument, NULL, 'e' },
		{ "output", required_argument, NULL, 'o' },
		{ "count", required_argument, NULL, 'c' },
		{ "freq", required_argument, NULL, 'F' },
		{ "data", no_argument, NULL, 'd' },
		{ "branch-filter", required_argument, NULL, 'j' },
		{ "branch-any", no_argument, NULL, 'b' },
		{ "values", no_argument, NULL, OPTION_VALUES },
		{ "pid", required_argument, NULL, 'p' },
		{ "all-cpus", no_argument, NULL, 'a' },
		{ "cpu", required_argument, NULL, 'C' },
		{ "mmap-pages", required_argument, NULL, 'm' },
		{ "blocks", optional_argument, NULL, OPTION_BLOCKS },
		{ 0 },
	};
	struct common_options common = { 0 };

	for (int option; (option = next_option(recording->argc, recording->argv,
					       "+e:o:c:F:gdj:bp:aC:m:", options, &common)) != -1;)
		take_option(recording, request, option);
	recording->json = common.json;
	request->command = optind < recording->argc ? recording->argv + optind : NULL;
	check_options(recording, request);
}

static const struct format *choose_format(struct recording *recording, const char *path)
{
	const struct format *format = recording->top_blocks ? &blocks_format
				      : recording->json	    ? &json_lines_format
							    : &perf_data_format;

	if (format != &json_lines_format)
		recording->options.flags |= P4PMU_SAMPLE_MAPPINGS;
	if (!path && format == &perf_data_format)
		path = "perf.data";
	recording->output.path = path && strcmp(path, "-") != 0 ? path : NULL;
	return format;
}

/* False after a message. */
static bool parse_events(struct recording *recording, const struct inputs *lists)
{
	const struct common_options host = { 0 };
	const struct p4pmu_machine machine = chosen_machine(&host);
	struct p4pmu_error why = { .size = sizeof why };
	struct events *events = &recording->events;

	for (size_t i = 0; i < lists->count; i++) {
		if (add_events(events, &host, &machine, lists->list[i].text, &why) < 0) {
			report_input(&why, &lists->list[i]);
			return false;
		}
	}
	recording->names = resize(NULL, events->count, sizeof *recording->names);
	for (size_t i = 0; i < events->count; i++)
		recording->names[i] = name_of(&events->list[i]);
	return true;
}

/* There is a descriptor for each event, thread and CPU. Call it after the fork, so that the command
 * keeps the user's own limit. */
static void allow_more_files(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

/* Open the sampler and let the command go. Returns the status to exit with, or 0 to go on. */
static int start(struct recording *recording, struct child *child)
{
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_scope *scope = &recording->scope;

	if (scope->pid) {
		scope->kind = P4PMU_SCOPE_PROCESS;
		scope->flags = P4PMU_SCOPE_CHILDREN;
	} else if (scope->kind != P4PMU_SCOPE_CPUS) {
		scope->pid = child->pid;
		scope->flags = P4PMU_SCOPE_CHILDREN | P4PMU_SCOPE_AT_EXEC;
	}
	allow_more_files();
	if (p4pmu_sampler_open_events(&recording->sampler, recording->events.list,
				      recording->events.count, &recording->options, &why) < 0 ||
	    (!(scope->flags & P4PMU_SCOPE_AT_EXEC) &&
	     p4pmu_sampler_start(recording->sampler, &why) < 0)) {
		report(&why, NULL);
		return EXIT_NO;
	}
	return !child->pid || child_release(child) ? 0 : child->status;
}

/* Read every buffer once. False if reading or writing failed. */
static bool drain(struct recording *recording, const struct format *format)
{
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_record records[BATCH];
	int count = 0;

	while (output_ok(&recording->output) &&
	       (count = p4pmu_sampler_read(recording->sampler, records, BATCH, &why)) > 0)
		for (int i = 0; i < count; i++)
			format->add(recording, &records[i]);
	if (format->end_round)
		format->end_round(recording);

	bool written = output_ok(&recording->output);

	if (count < 0)
		report(&why, NULL);
	return written && count == 0;
}

static struct p4pmu_sampler_info totals(const struct recording *recording)
{
	struct p4pmu_sampler_info info = { .size = sizeof info };

	p4pmu_sampler_describe(recording->sampler, &info);
	return info;
}

static bool sample(struct recording *recording, const struct format *format, struct child *child)
{
	struct pollfd ready = { .fd = p4pmu_sampler_fd(recording->sampler), .events = POLLIN };
	struct p4pmu_error why = { .size = sizeof why };
	bool ok = output_ok(&recording->output);

	while (ok && !totals(recording).ended && !child_wait(child, &ready, 1, IDLE_NS))
		ok = drain(recording, format);
	if (p4pmu_sampler_stop(recording->sampler, &why) < 0) {
		report(&why, NULL);
		drain(recording, format);
		return false;
	}
	return ok && drain(recording, format);
}

static void summarise(const struct recording *recording)
{
	struct p4pmu_sampler_info info = totals(recording);
	size_t size = (size_t)p4pmu_sampler_notes(recording->sampler, NULL, 0) + 1;
	char *notes = resize(NULL, size, 1);
	const char *path = recording->output.path;

	if (p4pmu_sampler_notes(recording->sampler, notes, size) > 0)
		message_lines("warning", notes);
	free(notes);
	message("%" PRIu64 " samples, %" PRIu64 " lost%s%s", info.samples, info.lost,
		path ? "; wrote " : "", path ? path : "");
}

static int record(struct recording *recording, const struct format *format, char **command)
{
	struct child child = { 0 };
	int status = !command || child_start(&child, command) ? start(recording, &child) : EXIT_NO;

	if (status) {
		child_cancel(&child);
		return status;
	}
	output_begin(&recording->output);
	if (format->begin)
		format->begin(recording);

	bool ok = sample(recording, format, &child);

	if (format->finish)
		format->finish(recording);
	if (output_close(&recording->output) && ok)
		summarise(recording);
	else
		ok = false;

	/* A failed recording is no reason to cut the user's command short. */
	while (child.pid && !child.ended)
		child_wait(&child, NULL, 0, UINT64_MAX);
	return ok ? child.status : EXIT_NO;
}

static int run(int argc, char **argv)
{
	struct recording recording = {
		.options = { .size = sizeof recording.options, .scope = &recording.scope },
		.scope = { .size = sizeof recording.scope },
		.argc = argc,
		.argv = argv,
	};
	struct request request = { 0 };
	int status = EXIT_NO;

	read_options(&recording, &request);

	const struct format *format = choose_format(&recording, request.output);

	hold_signals();
	if (parse_events(&recording, &request.lists) &&
	    output_open(&recording.output, format == &perf_data_format))
		status = record(&recording, format, request.command);
	output_close(&recording.output);
	p4pmu_sampler_close(recording.sampler);
	free(recording.names);
	free(recording.events.list);
	free_inputs(&request.lists);
	return status;
}

const struct command record_command = { "record", "sample into perf.data or JSON lines", help,
					run };
