/* The options that several subcommands have, and their help. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <p4pmu/branch.h>
#include <p4pmu/host.h>

#include "common/cli.h"
#include "common/output.h"
#include "common/process.h"

/* What getopt_long() returns for an argument that stands among the options. */
enum { ARGUMENT = 1 };

/* The values of -f, until all options have been read. */
static struct inputs event_files;

static void print_machine_help(void)
{
	enum { INDENT = 21, WIDTH = 80 };
	const struct p4pmu_pmu *pmu;
	int column = printf("  --pmu NAME          the PMU, by default the host's; one of:");

	for (size_t i = 0; (pmu = p4pmu_pmu_at(i)); i++) {
		if (column + strlen(p4pmu_pmu_name(pmu)) >= WIDTH)
			column = printf("\n%*s", INDENT, "") - 1;
		column += printf(" %s", p4pmu_pmu_name(pmu));
	}
	puts("\n  --ht                the core runs two hardware threads\n"
	     "  --paranoid LEVEL    judge for an unprivileged user at this level, not for root");
}

bool takes_machine(const struct subcommand *about)
{
	for (const struct option *option = about->options; option->name; option++)
		if (option->val == OPTION_PMU)
			return true;
	return false;
}

void print_help(const struct subcommand *about)
{
	fputs(about->help, stdout);
	if (takes_machine(about))
		print_machine_help();
	if (about->example)
		printf("\nExample: p4pmu %s %s\n", about->name, about->example);
}

long long number_option(const char *option, const char *text, long long least, long long most)
{
	char *end;

	errno = 0;
	long long value = strtoll(text, &end, strcasestr(text, "0x") ? 16 : 10);
	if (errno || end == text || end[strspn(end, " \t\r\n")] || value < least || value > most)
		usage_error("%s takes a number from %lld to %lld, not '%s'", option, least, most,
			    text);
	return value;
}

int word_option(const char *option, const char *text, const char *const *words)
{
	char choices[256] = "";

	for (int i = 0; words[i]; i++) {
		size_t used = strlen(choices);
		const char *before = words[i + 1] ? ", " : " or ";

		if (!strcasecmp(text, words[i]))
			return i;
		snprintf(choices + used, sizeof choices - used, "%s%s", i ? before : "", words[i]);
	}
	usage_error("%s takes %s, not '%s'", option, choices, text);
}

/* The id of any of its threads names a process. */
static void add_pid(struct request *request, const char *option, int id)
{
	int pid = request->names_threads ? id : process_of(id);

	for (size_t i = 0; i < request->pid_count; i++)
		if (request->pids[i] == pid)
			return;
	if (request->pid_count == MAX_PIDS)
		usage_error("%s takes at most %d %s", option, MAX_PIDS,
			    request->names_threads ? "threads" : "processes");
	request->pids[request->pid_count++] = pid;
}

static void add_pids(struct request *request, bool are_threads, char *list)
{
	const char *option = are_threads ? "-t" : "-p";

	if (request->pid_count && request->names_threads != are_threads)
		usage_error("-p takes processes, and -t threads; give one of them");
	request->names_threads = are_threads;
	while (list)
		add_pid(request, option,
			(int)number_option(option, strsep(&list, ","), 1, INT_MAX));
}

/* As in perf, it belongs to the events before it. */
static void add_filter(struct inputs *inputs, const char *filter)
{
	if (!inputs->count || inputs->list[inputs->count - 1].file)
		usage_error("--filter belongs behind the -e that it is for");
	struct input *last = &inputs->list[inputs->count - 1];

	if (last->filter)
		usage_error("an -e takes one --filter; join them with &&");
	last->filter = filter;
}

/* False if the option is not a shared one. */
static bool take_shared_option(struct request *request, int option)
{
	struct p4pmu_error why = { .size = sizeof why };
	uint64_t filter;

	switch (option) {
	case 'h':
		print_help(subcommand);
		exit(EXIT_YES);
	case OPTION_JSON:
		request->json = true;
		break;
	case 'o':
		request->output_path = optarg;
		break;
	case OPTION_PMU:
		if (!(request->pmu = p4pmu_pmu_find(optarg, &why)))
			usage_error("%s", why.message);
		break;
	case OPTION_HT:
		request->machine_flags |= P4PMU_MACHINE_HT;
		break;
	case OPTION_PARANOID:
		request->paranoid = (int)number_option("--paranoid", optarg, -1, 4);
		request->machine_flags |= P4PMU_MACHINE_UNPRIVILEGED;
		break;
	case ARGUMENT:
	case 'e':
		add_input(&request->inputs, optarg);
		break;
	case 'f':
		add_input_file(&request->inputs, optarg);
		if (strcmp(optarg, "-") != 0)
			add_input(&event_files, optarg);
		request->has_file = true;
		break;
	case OPTION_RESERVE:
		add_input_list(&request->registers, optarg);
		break;
	case OPTION_COUNTER1:
		request->plan.flags |= P4PMU_PLAN_ALLOW_COUNTER1;
		break;
	case 'j':
		if (subcommand == &stat_subcommand) /* where it is JSON, as in perf */
			return false;
		if (p4pmu_branch_filter_parse(optarg, &filter, &why))
			usage_error("%s", why.message);
		request->plan.branch_filter |= filter;
		break;
	case OPTION_FILTER:
		add_filter(&request->inputs, optarg);
		break;
	case 'p':
	case 't':
		add_pids(request, option == 't', optarg);
		break;
	case 'a':
		request->whole_cpus = true;
		break;
	case 'C':
		request->whole_cpus = true;
		request->cpus = optarg;
		break;
	default:
		return false;
	}
	return true;
}

void choose_machine(struct request *request)
{
	struct p4pmu_machine *machine = &request->machine;

	*machine = (struct p4pmu_machine){ .size = sizeof *machine, .pmu = request->pmu };
	if (!request->pmu)
		p4pmu_host_machine(machine, NULL);
	/* Verdicts are root's unless a level is given. */
	machine->flags &= ~(uint32_t)P4PMU_MACHINE_UNPRIVILEGED;
	machine->flags |= request->machine_flags;
	if (machine->flags & P4PMU_MACHINE_UNPRIVILEGED)
		machine->paranoid = request->paranoid;
}

/* Whether execvp() would run this file for that name. */
static bool is_program(const char *name, const struct stat *file)
{
	const char *folders = getenv("PATH");
	char path[PATH_MAX];

	if (strchr(name, '/'))
		return is_same_file(name, file);
	for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
		int length = (int)strcspn(folder, ":");

		snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
		if (is_same_file(path, file))
			return true;
		folder += length;
		if (!*folder || access(path, X_OK) == 0)
			return false;
	}
}

/* Exit if the results would overwrite something that the run reads. */
static void check_output(const struct request *request)
{
	const char *path = request->output_path, *role = NULL;
	struct stat file, input;

	if (!path || !strcmp(path, "-") || stat(path, &file) < 0)
		return;
	for (size_t i = 0; i < event_files.count; i++)
		if (is_same_file(event_files.list[i].text, &file))
			role = "a file of events";
	if (fstat(STDIN_FILENO, &input) == 0 && is_same_file(path, &input))
		role = "standard input";
	if (request->command && is_program(request->command[0], &file))
		role = "the command";
	if (role)
		usage_error(
			"the results would overwrite %s, which is %s; choose another file with -o",
			path, role);
}

int next_option(struct request *request)
{
	char **argv = request->argv;
	int option;

	opterr = 0;
	do
		option = getopt_long(request->argc, argv, subcommand->letters, subcommand->options,
				     NULL);
	while (take_shared_option(request, option));
	if (option == ':')
		usage_error("%s needs a value", argv[optind - 1]);
	if (option == '?' && optopt > ' ' && optopt < OPTION_PMU &&
	    strncmp(argv[optind - 1], "--", 2) != 0)
		usage_error("unknown option '-%c'", optopt);
	if (option == '?')
		usage_error("unknown option '%s'", argv[optind - 1]);
	if (option != -1)
		return option;
	request->command = optind < request->argc ? argv + optind : NULL;
	check_output(request);
	free_inputs(&event_files);
	event_files = (struct inputs){ 0 };
	choose_machine(request);
	return 0;
}

void check_scope(const struct request *request)
{
	if (request->pid_count && request->whole_cpus)
		usage_error(
			"-p and -t measure tasks, and -a and -C measure CPUs; give one of them");
	if (request->pid_count && request->backend != P4PMU_BACKEND_PERF)
		usage_error("only the perf backend can follow a process; drop -p, -t or --backend");
	if (!request->command && !request->pid_count && !request->whole_cpus &&
	    request->backend != P4PMU_BACKEND_MOCK)
		usage_error("there is nothing to measure; give a command after --, or -p, -t, -a "
			    "or -C");
}

struct p4pmu_scope scope_of(const struct request *request, size_t index, int child)
{
	struct p4pmu_scope scope = { .size = sizeof scope };

	if (request->whole_cpus || request->backend == P4PMU_BACKEND_MSR) {
		scope.kind = P4PMU_SCOPE_CPUS;
		scope.cpus = request->cpus;
	} else if (request->names_threads) {
		/* As in perf, stat follows what the thread starts, and record does not. */
		scope.pid = request->pids[index];
		scope.flags = request->no_children || subcommand == &record_subcommand
				      ? 0
				      : P4PMU_SCOPE_CHILDREN;
	} else if (request->backend == P4PMU_BACKEND_PERF) {
		/* A command starts as one thread. That and its children need no look at /proc. */
		scope.kind = request->pid_count || request->no_children ? P4PMU_SCOPE_PROCESS
									: P4PMU_SCOPE_THREAD;
		scope.pid = request->pid_count ? request->pids[index] : child;
		scope.flags = (request->no_children ? 0 : P4PMU_SCOPE_CHILDREN) |
			      (request->pid_count ? 0 : P4PMU_SCOPE_AT_EXEC);
	}
	return scope;
}
