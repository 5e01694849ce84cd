/* The command line of p4pmu record. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "record/record.h"

enum {
	OPTION_BLOCKS = OPTION_OWN,
	OPTION_CALL_GRAPH,
	OPTION_DATA_SOURCE,
	OPTION_REGISTERS,
	OPTION_SWITCHES,
	OPTION_VALUES,
};
enum { DEFAULT_TOP_BLOCKS = 30, LARGEST_BUFFER = 1 << 30 };

static const char help[] =
	"Usage: p4pmu record [OPTION]... -- COMMAND [ARGUMENT]...\n"
	"       p4pmu record [OPTION]... -p PID|-t TID|-a|-C CPUS [-- COMMAND]\n"
	"Sample a command and its children into perf.data, for `perf report` and `perf script`.\n"
	"\n"
	"  -e, --event EVENTS  what to sample: a,b or {a,b}:u; may be repeated\n"
	"                      (default: cycles, or cpu-clock where there are no counters)\n"
	"  --filter FILTER     sample the tracepoint before it only where FILTER holds\n"
	"  -c, --count PERIOD  take a sample every PERIOD counts\n"
	"  -F, --freq HZ       or HZ samples a second (default: 4000), or max\n"
	"  -g                  add call chains, found by frame pointers\n"
	"  --call-graph fp|dwarf[,SIZE]\n"
	"                      the same, or SIZE (default: 8192) bytes of stack to unwind\n"
	"  -d, --data          add data addresses and sources\n"
	"  --sample-mem-info   add data sources only\n"
	"  -W, --weight        add weights, such as the latency of a load\n"
	"  --user-regs         add the registers of user mode\n"
	"  -R, --raw-samples   add raw data; tracepoints have it by default\n"
	"  --switch-events     also record each context switch\n"
	"  -j, --branch-filter FILTER\n"
	"                      add branch stacks: any, any_call, any_ret, ind_call, cond, u, k...\n"
	"                      with counter, the first event samples and all log into them\n"
	"  -b, --branch-any    the same as -j any\n"
	"  --values            the first event samples, with the running counts of all\n"
	"  -p, --pid PID       sample a running process, until it or COMMAND ends\n"
	"  -t, --tid TID       likewise one thread\n"
	"  -a, --all-cpus      sample every CPU, until COMMAND ends or Ctrl-C\n"
	"  -C, --cpu CPUS      sample these CPUs, such as 0-3,8\n"
	"  -m, --mmap-pages N  size of each buffer: pages, or bytes with K, M or G\n"
	"  -B, --no-buildid    leave build IDs out of perf.data\n"
	"  -q, --quiet         print only errors and warnings\n"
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

/* A copy of an option's value, since perf.data gets the command line as it was. */
struct word {
	char text[64];
};

static struct word trimmed(const char *text, size_t length)
{
	struct word word;

	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	for (; length && isspace((unsigned char)*text); text++)
		length--;
	snprintf(word.text, sizeof word.text, "%.*s", (int)length, text);
	return word;
}

static uint64_t frequency_option(const char *text)
{
	if (strcasecmp(trimmed(text, strlen(text)).text, "max") != 0)
		return (uint64_t)number_option("-F", text, 1, INT_MAX);

	char *limit = read_text("/proc/sys/kernel/perf_event_max_sample_rate");
	uint64_t most = strtoull(limit, NULL, 10);

	free(limit);
	if (!most) {
		message("cannot read kernel.perf_event_max_sample_rate; mount /proc, or give -F a "
			"number");
		exit(EXIT_NO);
	}
	return most;
}

static void take_call_graph(struct p4pmu_sampler_options *options, const char *text)
{
	static const char *const methods[] = { "fp", "dwarf", NULL };
	const size_t length = strcspn(text, ",");
	const bool copies_stack = word_option("--call-graph", trimmed(text, length).text, methods);

	options->flags &= ~(uint32_t)P4PMU_SAMPLE_STACK;
	options->flags |= P4PMU_SAMPLE_CHAIN | (copies_stack ? P4PMU_SAMPLE_STACK : 0);
	options->stack_size = 0;
	if (!text[length])
		return;
	if (!copies_stack)
		usage_error(
			"--call-graph takes a size only after dwarf; to limit a chain, give the "
			"event a term such as max-stack=32");
	options->stack_size = (size_t)number_option("--call-graph dwarf", text + length + 1, 1,
						    P4PMU_MAX_STACK_SIZE);
}

/* The sampler's flag for an option that only sets one, or 0. */
static uint32_t flag_of(int option)
{
	static const struct {
		int option;
		uint32_t flag;
	} flags[] = {
		{ 'g', P4PMU_SAMPLE_CHAIN },
		{ 'd', P4PMU_SAMPLE_ADDRESS },
		{ 'R', P4PMU_SAMPLE_RAW },
		{ 'W', P4PMU_SAMPLE_WEIGHT },
		{ OPTION_DATA_SOURCE, P4PMU_SAMPLE_DATA_SOURCE },
		{ OPTION_REGISTERS, P4PMU_SAMPLE_REGISTERS },
		{ OPTION_SWITCHES, P4PMU_SAMPLE_SWITCHES },
		{ OPTION_VALUES, P4PMU_SAMPLE_VALUES },
	};

	for (size_t i = 0; i < LENGTH(flags); i++)
		if (flags[i].option == option)
			return flags[i].flag;
	return 0;
}

static void take_option(struct recording *recording, int option)
{
	struct p4pmu_sampler_options *options = &recording->options;

	switch (option) {
	case 'c':
		options->period = (uint64_t)number_option("-c", optarg, 1, LLONG_MAX);
		break;
	case 'F':
		options->frequency = frequency_option(optarg);
		break;
	case 'm':
		options->ring_size = buffer_size_option(optarg);
		break;
	case 'b':
		options->branch_filter |= P4PMU_BRANCH_ANY;
		break;
	case 'B':
		recording->without_build_ids = true;
		break;
	case 'q':
		recording->quiet = true;
		break;
	case OPTION_CALL_GRAPH:
		take_call_graph(options, optarg);
		break;
	case OPTION_BLOCKS:
		recording->top_blocks =
			optarg ? (size_t)number_option("--blocks", optarg, 1, INT_MAX)
			       : DEFAULT_TOP_BLOCKS;
		break;
	default:
		options->flags |= flag_of(option);
	}
}

void read_record_options(struct recording *recording)
{
	struct request *request = recording->request;
	const uint64_t whole_flow = P4PMU_BRANCH_ANY | P4PMU_BRANCH_USER | P4PMU_BRANCH_KERNEL |
				    P4PMU_BRANCH_HV | P4PMU_BRANCH_TYPE_SAVE |
				    P4PMU_BRANCH_HW_INDEX | P4PMU_BRANCH_COUNTERS;
	struct p4pmu_sampler_options *options = &recording->options;

	for (int option; (option = next_option(request));)
		take_option(recording, option);
	options->branch_filter |= request->plan.branch_filter;
	if (options->period && options->frequency)
		usage_error("-c and -F both set the rate; choose one");
	if (request->pid_count > 1)
		usage_error("%s; record each in a run of its own",
			    request->names_threads ? "-t takes one thread"
						   : "-p takes one process");
	check_scope(request);
	if (!recording->top_blocks)
		return;
	if (options->branch_filter & ~whole_flow)
		usage_error("--blocks needs every branch; use -j any or -j any,counter");
	options->branch_filter |= P4PMU_BRANCH_ANY;
}

static const struct option options[] = {
	COMMON_OPTIONS,
	MEASURE_OPTIONS,
	{ "count", required_argument, NULL, 'c' },
	{ "freq", required_argument, NULL, 'F' },
	{ "data", no_argument, NULL, 'd' },
	{ "call-graph", required_argument, NULL, OPTION_CALL_GRAPH },
	{ "sample-mem-info", no_argument, NULL, OPTION_DATA_SOURCE },
	{ "weight", no_argument, NULL, 'W' },
	{ "user-regs", no_argument, NULL, OPTION_REGISTERS },
	{ "raw-samples", no_argument, NULL, 'R' },
	{ "switch-events", no_argument, NULL, OPTION_SWITCHES },
	{ "no-buildid", no_argument, NULL, 'B' },
	{ "quiet", no_argument, NULL, 'q' },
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
	.example = "-g -- make && perf report",
	.letters = "+:he:o:c:F:gdWRj:bp:t:aC:m:Bq",
	.options = options,
	.measures = true,
	.run = run_record,
};
