/* p4pmu record: sample a command, a process or CPUs. */
#include "record/record.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/child.h"
#include "common/signals.h"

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
	"  -o, --output FILE   default: perf.data; with --json or --blocks, standard output\n";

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

static void take_option(struct recording *recording, int option)
{
	struct p4pmu_sampler_options *options = &recording->options;

	switch (option) {
	case 'c':
		options->period = (uint64_t)number_option("-c", optarg, 1, LLONG_MAX);
		break;
	case 'F':
		options->frequency = (uint64_t)number_option("-F", optarg, 1, INT_MAX);
		break;
	case 'm':
		options->ring_size = buffer_size_option(optarg);
		break;
	case 'b':
		options->branch_filter |= P4PMU_BRANCH_ANY;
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
	}
}

static void read_options(struct recording *recording, struct request *request)
{
	const uint64_t whole_flow = P4PMU_BRANCH_ANY | P4PMU_BRANCH_USER | P4PMU_BRANCH_KERNEL |
				    P4PMU_BRANCH_HV | P4PMU_BRANCH_TYPE_SAVE |
				    P4PMU_BRANCH_HW_INDEX | P4PMU_BRANCH_COUNTERS;
	struct p4pmu_sampler_options *options = &recording->options;

	for (int option; (option = next_option(request));)
		take_option(recording, option);
	options->branch_filter |= request->plan.branch_filter;
	if (!request->inputs.count)
		usage_error("name an event to sample, as in -e cycles:u or -e cpu-clock:u");
	if (options->period && options->frequency)
		usage_error("-c and -F both set the rate; choose one");
	if (request->pid_count > 1)
		usage_error("-p takes one process; record each in a run of its own");
	check_scope(request);
	if (!recording->top_blocks)
		return;
	if (options->branch_filter & ~whole_flow)
		usage_error("--blocks needs every branch; use -j any or -j any,counter");
	options->branch_filter |= P4PMU_BRANCH_ANY;
}

static bool open_output(struct recording *recording)
{
	static char buffer[1 << 16];
	const bool is_perf_data = recording->format == &perf_data_format;
	const char *path = recording->request->output_path;
	struct output *output = &recording->output;
	struct stat status;

	if (is_perf_data && !path)
		path = "perf.data";
	/* Opening a pipe would wait for its reader. */
	bool refused = is_perf_data && !stat(path, &status) && S_ISFIFO(status.st_mode);

	/* Samples hold addresses, the kernel's too, so a new file is for its owner only. */
	if (!refused && !output_open(output, path, stdout, 0600))
		return false;
	if (refused || (is_perf_data && (!output->path || ftello(output->file) < 0))) {
		message("perf.data needs a file that can seek, and %s cannot; name a file with -o, "
			"or use --json",
			strcmp(path, "-") != 0 ? path : "standard output");
		return false;
	}
	setvbuf(output->file, buffer, _IOFBF, sizeof buffer);
	return true;
}

static struct p4pmu_sampler_info totals(const struct recording *recording)
{
	struct p4pmu_sampler_info info = { .size = sizeof info };

	p4pmu_sampler_describe(recording->sampler, &info);
	return info;
}

/* Open the sampler and let the command go. After a message, returns the status to exit with. */
static int start(struct recording *recording, struct child *child)
{
	const struct request *request = recording->request;
	struct p4pmu_error why = { .size = sizeof why };

	if (!child_start(child, request->command))
		return EXIT_NO;
	recording->scope = scope_of(request, 0, child->pid);
	bool at_exec = recording->scope.flags & P4PMU_SCOPE_AT_EXEC;

	if (p4pmu_sampler_open_events(&recording->sampler, request->events, request->event_count,
				      &recording->options, &why) ||
	    (!at_exec && p4pmu_sampler_start(recording->sampler, &why))) {
		add_hint(&why, request);
		message("%s", why.message);
		return why.code == P4PMU_E_SYNTAX ? EXIT_USAGE : EXIT_NO; /* of the list of CPUs */
	}
	recording->stream_count = totals(recording).streams;
	recording->streams = zeroed(recording->stream_count, sizeof *recording->streams);
	for (size_t i = 0; i < recording->stream_count; i++) {
		recording->streams[i].size = sizeof *recording->streams;
		p4pmu_sampler_stream(recording->sampler, i, &recording->streams[i]);
	}
	return child_release(child, at_exec) ? EXIT_YES : child->status;
}

/* Read every buffer once. False if reading or writing failed. */
static bool drain(struct recording *recording)
{
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_record records[BATCH];
	int count = 0;

	while (output_ok(&recording->output) &&
	       (count = p4pmu_sampler_read(recording->sampler, records, BATCH, &why)) > 0)
		for (int i = 0; i < count; i++)
			recording->format->add(recording, &records[i]);
	if (recording->format->end_round)
		recording->format->end_round(recording);

	bool written = output_ok(&recording->output);

	return succeeded(count, &why) && written;
}

static bool sample(struct recording *recording, struct child *child)
{
	struct pollfd ready = { .fd = p4pmu_sampler_fd(recording->sampler), .events = POLLIN };
	struct p4pmu_error why = { .size = sizeof why };
	bool ok = output_ok(&recording->output);

	while (ok && !totals(recording).ended && !child_wait(child, &ready, 1, IDLE_NS))
		ok = drain(recording);
	bool stopped = succeeded(p4pmu_sampler_stop(recording->sampler, &why), &why);

	return ok && drain(recording) && stopped;
}

static void summarise(const struct recording *recording, const struct child *child)
{
	struct p4pmu_sampler_info info = totals(recording);
	size_t size = (size_t)p4pmu_sampler_notes(recording->sampler, NULL, 0) + 1;
	char *notes = resize(NULL, size, 1);
	const char *path = recording->output.path;

	if (child_is_detached(child))
		explain_detached();
	else if (p4pmu_sampler_notes(recording->sampler, notes, size) > 0)
		message_lines("warning", notes);
	free(notes);
	message("%" PRIu64 " samples, %" PRIu64 " lost%s%s%s", info.samples, info.lost,
		path ? "; wrote " : "", path ? path : "", info.doubts ? "; unreliable" : "");
}

static int record(struct recording *recording)
{
	struct child child = { 0 };
	int status = start(recording, &child);

	if (!status && !output_begin(&recording->output))
		status = EXIT_NO;
	if (status) {
		child_finish(&child);
		return failure_status(status);
	}
	if (recording->format->begin)
		recording->format->begin(recording);

	bool ok = sample(recording, &child);

	if (recording->format->finish)
		recording->format->finish(recording);
	ok = output_close(&recording->output, ok);
	if (ok)
		summarise(recording, &child);
	child_finish(&child);
	return ok ? child.status : failure_status(EXIT_NO);
}

static int run(struct request *request)
{
	struct recording recording = {
		.request = request,
		.options = { .size = sizeof recording.options, .scope = &recording.scope },
	};

	read_options(&recording, request);
	if (read_events(request).code)
		return EXIT_NO;
	recording.names = resize(NULL, request->event_count, sizeof *recording.names);
	for (size_t i = 0; i < request->event_count; i++)
		recording.names[i] = name_of(&request->events[i]);

	recording.format = request->json ? &json_lines_format : &perf_data_format;
	if (recording.top_blocks)
		recording.format = &blocks_format;
	if (recording.format->mapping)
		recording.options.flags |= P4PMU_SAMPLE_MAPPINGS;
	prepare_to_measure();
	int status = open_output(&recording) ? record(&recording) : failure_status(EXIT_NO);

	output_close(&recording.output, false);
	p4pmu_sampler_close(recording.sampler);
	free(recording.streams);
	free(recording.names);
	return status;
}

static const struct option options[] = {
	COMMON_OPTIONS,
	MEASURE_OPTIONS,
	{ "count", required_argument, NULL, 'c' },
	{ "freq", required_argument, NULL, 'F' },
	{ "data", no_argument, NULL, 'd' },
	{ "branch-filter", required_argument, NULL, 'j' },
	{ "branch-any", no_argument, NULL, 'b' },
	{ "values", no_argument, NULL, OPTION_VALUES },
	{ "mmap-pages", required_argument, NULL, 'm' },
	{ "blocks", optional_argument, NULL, OPTION_BLOCKS },
	{ 0 },
};

const struct subcommand record_subcommand = {
	.name = "record",
	.summary = "sample into perf.data or JSON lines",
	.help = help,
	.example = "-g -e cpu-clock:u -- make && perf report",
	.letters = "+:he:o:c:F:gdj:bp:aC:m:",
	.options = options,
	.measures = true,
	.run = run,
};
