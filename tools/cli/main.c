#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"

static const struct subcommand *const subcommands[] = {
	&list_subcommand,   &encode_subcommand, &decode_subcommand,
	&plan_subcommand,   &stat_subcommand,	&record_subcommand,
	&doctor_subcommand, &reset_subcommand,	&selftest_subcommand,
};

const struct subcommand *subcommand;

static void print_overview(FILE *out)
{
	fputs("Usage: p4pmu COMMAND [OPTION]...\n"
	      "Hardware performance counters: the right count or a clear reason.\n\nCommands:\n",
	      out);
	for (size_t i = 0; i < LENGTH(subcommands); i++)
		fprintf(out, "  %-8s %s\n", subcommands[i]->name, subcommands[i]->summary);
	fputs("\n`p4pmu COMMAND --help` shows its options, and `p4pmu --version` the release.\n"
	      "Exit status: 0 yes, 1 the answer is no, 2 bad usage.\n",
	      out);
}

static const struct subcommand *find_subcommand(const char *name)
{
	for (size_t i = 0; i < LENGTH(subcommands); i++)
		if (!strcmp(name, subcommands[i]->name))
			return subcommands[i];
	usage_error("unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

static int run_subcommand(int argc, char **argv)
{
	struct request request = { .argc = argc, .argv = argv, .plan.size = sizeof request.plan };
	int status = subcommand->run(&request);

	free_inputs(&request.inputs);
	free_inputs(&request.registers);
	free(request.events);
	free(request.filters);
	return status;
}

static int run(int argc, char **argv)
{
	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
		printf("p4pmu %s\n", p4pmu_version());
	} else if (!strcmp(argv[1], "help") && argc > 2) {
		print_help(find_subcommand(argv[2]));
	} else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") ||
		   !strcmp(argv[1], "help")) {
		print_overview(stdout);
	} else {
		subcommand = find_subcommand(argv[1]);
		return run_subcommand(argc - 1, argv + 1);
	}
	return EXIT_YES;
}

int main(int argc, char **argv)
{
	guard_standard_descriptors();
	int status = run(argc, argv);

	if (fflush(stdout) || ferror(stdout)) {
		message("cannot write the output: %s", strerror(errno));
		return EXIT_NO;
	}
	return status;
}
