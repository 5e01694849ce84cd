/* What the subcommands share. The command uses only the library's public API. */
#ifndef P4PMU_CLI_H
#define P4PMU_CLI_H

#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>

#include <p4pmu/event.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

enum { EXIT_YES = 0, EXIT_NO = 1, EXIT_USAGE = 2 };

/* A subcommand. run() gets its own name as argv[0]. */
struct command {
	const char *name;
	const char *summary;
	const char *help; /* from "Usage:" on */
	int (*run)(int argc, char **argv);
};

extern const struct command list_command, encode_command, decode_command, plan_command,
	stat_command, record_command, doctor_command;

/* The one that is running, or NULL. */
extern const struct command *current_command;

/* Print "p4pmu: ..." as a line on standard error. */
void message(const char *format, ...) PRINTF_LIKE(1, 2);
/* Print each line of a text as "p4pmu: LABEL: line". */
void message_lines(const char *label, const char *lines);
/* Say what is wrong and where the help is, then exit with EXIT_USAGE. */
_Noreturn void usage_error(const char *format, ...) PRINTF_LIKE(1, 2);
/* Print an error, pointing into `input` if the fault is there. `input` may be NULL. */
int report(const struct p4pmu_error *why, const char *input);
/* Like realloc() for an array, but exits when memory runs out. */
void *resize(void *array, size_t count, size_t size);

/* The options that next_option() handles itself. A subcommand's own start at OPTION_OWN. */
enum { OPTION_PMU = 256, OPTION_HT, OPTION_PARANOID, OPTION_JSON, OPTION_OWN };

// clang-format off
#define COMMON_OPTIONS \
	{ "help", no_argument, NULL, 'h' }, \
	{ "json", no_argument, NULL, OPTION_JSON }
#define MACHINE_OPTIONS \
	{ "pmu", required_argument, NULL, OPTION_PMU }, \
	{ "ht", no_argument, NULL, OPTION_HT }, \
	{ "paranoid", required_argument, NULL, OPTION_PARANOID }
// clang-format on

#define MACHINE_HELP                                                                               \
	"  --pmu NAME          netburst, netburst_p, knl, srf, grr or power8 (default: the "       \
	"host)\n"                                                                                  \
	"  --ht                the core runs two hardware threads\n"                               \
	"  --paranoid LEVEL    judge for an unprivileged user at this level, not for root\n"

struct common_options {
	const struct p4pmu_pmu *pmu; /* NULL for the host */
	bool json, ht, unprivileged;
	int paranoid;
};

/* getopt_long() that serves the common options, --help and bad usage. `letters` holds the
 * subcommand's own, after a '+' if a command line follows the options. Returns -1 at the end. */
int next_option(int argc, char **argv, const char *letters, const struct option *options,
		struct common_options *common);

/* The machine that the options describe: the host, unless --pmu was given. */
struct p4pmu_machine chosen_machine(const struct common_options *common);

/* An option's value as a number within bounds, or as an index into a NULL-ended list of words. */
long long number_option(const char *option, const char *text, long long least, long long most);
int word_option(const char *option, const char *text, const char *const *words);
/* The value of -C, if it has the form of a CPU list. */
const char *cpus_option(const char *text);

/* Texts that the user gave, as arguments or as lines of files. Start from all zero. */
struct inputs {
	struct input {
		char *text;
		char *origin; /* "file:line", or NULL for an argument */
	} * list;
	size_t count;
};

/* These exit, with the reason, on a file that cannot be read and on input past the limits. */
void add_input(struct inputs *inputs, const char *text);
/* One input a line, less comments and blank lines. "-" is standard input. */
void add_input_file(struct inputs *inputs, const char *path);
void free_inputs(struct inputs *inputs);

/* Read a whole command line of inputs and -f files, in their order, of which there must be one.
 * `serve` gets the subcommand's own options, and may be NULL if it has none. */
void read_inputs(int argc, char **argv, const struct option *options, struct common_options *common,
		 struct inputs *inputs, void (*serve)(void *context, int option), void *context);

/* report(), saying first which file and line the input came from. */
int report_input(const struct p4pmu_error *why, const struct input *input);

/* Events, as they are collected from lists. Start from all zero, and free() `list`. */
struct events {
	struct p4pmu_event *list;
	size_t count, capacity;
};

/* Add the events of one list. The host's own names count unless --pmu was given. */
int add_events(struct events *events, const struct common_options *common,
	       const struct p4pmu_machine *machine, const char *text, struct p4pmu_error *why);

/* Print an event's warnings on standard error. */
void print_warnings(const struct p4pmu_machine *machine, const struct p4pmu_event *event);

/* The canonical name of an event, as a value. */
struct event_name {
	char text[P4PMU_MAX_EVENT_TEXT];
};

struct event_name name_of(const struct p4pmu_event *event);

#endif
