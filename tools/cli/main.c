#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"

static const struct command *const commands[] = {
	&list_command, &encode_command, &decode_command, &plan_command,
	&stat_command, &record_command, &doctor_command,
};

const struct command *current_command;

static void print_help(FILE *out)
{
	fputs("Usage: p4pmu COMMAND [OPTION]...\n"
	      "Hardware performance counters: the right count or a clear reason.\n\nCommands:\n",
	      out);
	for (size_t i = 0; i < LENGTH(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\n`p4pmu COMMAND --help` shows its options, and `p4pmu --version` the release.\n"
	      "Exit status: 0 yes, 1 the answer is no, 2 bad usage.\n",
	      out);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < LENGTH(commands); i++)
		if (!strcmp(name, commands[i]->name))
			return commands[i];
	usage_error("unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

static int run(int argc, char **argv)
{
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
		printf("p4pmu %s\n", p4pmu_version());
	} else if (!strcmp(argv[1], "help") && argc > 2) {
		fputs(find_command(argv[2])->help, stdout);
	} else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") ||
		   !strcmp(argv[1], "help")) {
		print_help(stdout);
	} else {
		current_command = find_command(argv[1]);
		return current_command->run(argc - 1, argv + 1);
	}
	return EXIT_YES;
}

int main(int argc, char **argv)
{
	int status = run(argc, argv);

	if (fflush(stdout) || ferror(stdout)) {
		message("cannot write the output: %s", strerror(errno));
		return EXIT_NO;
	}
	return status;
}
