/* What the subcommands share. The command uses only the library's public API. */
#ifndef P4PMU_CLI_H
#define P4PMU_CLI_H

#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>

#include <p4pmu/counters.h>
#include <p4pmu/metric.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

enum { EXIT_YES = 0, EXIT_NO = 1, EXIT_USAGE = 2 };
enum { MAX_PIDS = 64 };

/* Texts that the user gave, as arguments or as lines of files. Start from all zero. */
struct inputs {
	struct input {
		char *text;
		const char *file; /* with the line; NULL for an argument */
		unsigned line;
		const char *filter;	/* of the --filter that follows it, or NULL */
		uint32_t machine_flags; /* to parse it with, beyond the machine's */
		size_t end; /* of its events among the request's, once it has been read */
	} * list;
	size_t count;
};

/* The command line, as far as several subcommands have the same options. */
struct request {
	int argc;
	char **argv;	/* from the subcommand's name on */
	char **command; /* the words after the options, or NULL */
	const char *output_path;
	bool json;

	const struct p4pmu_pmu *pmu; /* NULL for the host */
	uint32_t machine_flags;	     /* from --ht and --paranoid */
	int paranoid;
	struct p4pmu_machine machine; /* what those three describe */
	enum p4pmu_backend backend;
	bool replaces_host; /* `pmu` is the mock's default, which the user did not choose */

	int pids[MAX_PIDS];
	size_t pid_count;
	bool names_threads; /* `pids` come from -t */
	bool whole_cpus, no_children;
	const char *cpus; /* NULL is all */

	bool has_file;
	struct inputs inputs, registers; /* the events and the values of --reserve, as text */
	struct p4pmu_plan_options plan;
	struct p4pmu_event *events;
	size_t event_count;
	const char **filters; /* for each event, that of --filter or NULL; NULL without any */
};

struct subcommand {
	const char *name, *summary;
	const char *help;    /* from "Usage:" to its own options */
	const char *example; /* or NULL */
	/* For getopt_long(), starting with ":h". Before that, '+' means that a command follows the
	 * options, and '-' that events stand among them. */
	const char *letters;
	const struct option *options;
	bool measures; /* it opens events, so the host's own names count even with --pmu */
	int (*run)(struct request *request);
};

extern const struct subcommand list_subcommand, encode_subcommand, decode_subcommand,
	plan_subcommand, stat_subcommand, record_subcommand, doctor_subcommand, reset_subcommand,
	selftest_subcommand;

/* The one that is running, or NULL. */
extern const struct subcommand *subcommand;

/* Call it first. If descriptor 0, 1 or 2 is closed, nothing else gets its number. Reading or
 * writing it still fails, and a command still finds it closed. */
void guard_standard_descriptors(void);

/* Print "p4pmu: ..." as a line on standard error. */
void message(const char *format, ...) PRINTF_LIKE(1, 2);
/* Print each line of a text as "p4pmu: LABEL: line". */
void message_lines(const char *label, const char *lines);
/* Say what is wrong and where the help is, then exit with EXIT_USAGE. */
_Noreturn void usage_error(const char *format, ...) PRINTF_LIKE(1, 2);
/* Print an error, with the file, line and column of the input at fault. */
void report_input(const struct p4pmu_error *why, const struct input *input);
void append_to_error(struct p4pmu_error *why, const char *text);
/* Append the subcommand or option that helps with an error of the library, if one does. */
void add_hint(struct p4pmu_error *why, const struct request *request);
/* Whether a call of the library returned no error. Prints the error if it did. */
bool succeeded(int status, const struct p4pmu_error *why);
/* Like realloc() for an array, and calloc(), but they exit when memory runs out. */
void *resize(void *array, size_t count, size_t size);
void *zeroed(size_t count, size_t size);
/* Likewise for strndup(). */
char *copy_of(const char *text, size_t most);

/* Shared options without a letter. A subcommand's own start at OPTION_OWN. */
enum {
	OPTION_PMU = 256,
	OPTION_HT,
	OPTION_PARANOID,
	OPTION_JSON,
	OPTION_RESERVE,
	OPTION_COUNTER1,
	OPTION_FILTER,
	OPTION_OWN
};

// clang-format off
#define COMMON_OPTIONS \
	{ "help", no_argument, NULL, 'h' }, \
	{ "json", no_argument, NULL, OPTION_JSON }
#define MACHINE_OPTIONS \
	{ "pmu", required_argument, NULL, OPTION_PMU }, \
	{ "ht", no_argument, NULL, OPTION_HT }, \
	{ "paranoid", required_argument, NULL, OPTION_PARANOID }
#define PLAN_OPTIONS \
	{ "file", required_argument, NULL, 'f' }, \
	{ "reserve", required_argument, NULL, OPTION_RESERVE }, \
	{ "allow-counter1", no_argument, NULL, OPTION_COUNTER1 }
#define MEASURE_OPTIONS \
	{ "event", required_argument, NULL, 'e' }, \
	{ "filter", required_argument, NULL, OPTION_FILTER }, \
	{ "pid", required_argument, NULL, 'p' }, \
	{ "tid", required_argument, NULL, 't' }, \
	{ "all-cpus", no_argument, NULL, 'a' }, \
	{ "cpu", required_argument, NULL, 'C' }, \
	{ "output", required_argument, NULL, 'o' }
// clang-format on

/* Whether it has MACHINE_OPTIONS. */
bool takes_machine(const struct subcommand *about);
void print_help(const struct subcommand *about);

/* Read the shared options into the request, up to the next of the subcommand's own, and return
 * that. At the end it sets `command` and `machine`, and returns 0. Exits on bad usage. */
int next_option(struct request *request);
/* Set `machine`: the host, unless `pmu` is set. */
void choose_machine(struct request *request);

/* Exit unless the request says whose activity to measure: a command, processes or CPUs. */
void check_scope(const struct request *request);
/* The scope for process number `index` of -p, or the only one. `child` runs the command. */
struct p4pmu_scope scope_of(const struct request *request, size_t index, int child);

/* An option's value as a number within bounds, or as an index into a NULL-ended list of words. */
long long number_option(const char *option, const char *text, long long least, long long most);
int word_option(const char *option, const char *text, const char *const *words);

/* These exit, with the reason, on a file that cannot be read and on input past the limits. */
struct input *add_input(struct inputs *inputs, const char *text);
/* One input for each part between commas. */
void add_input_list(struct inputs *inputs, char *list);
/* One input a line, less comments and blank lines. "-" is standard input. */
void add_input_file(struct inputs *inputs, const char *path);
void free_inputs(struct inputs *inputs);
/* Where events are arguments: take those after "--" too, and insist on an event or a file. */
void require_inputs(struct request *request);

/* Where `count` more events can go, behind those of the request. */
struct p4pmu_event *room_for_events(struct request *request, size_t count);
/* Add the events of one list. Returns 0 or an error's code. */
int add_events(struct request *request, const char *text, struct p4pmu_error *why);
/* Parse the reserved registers and all inputs, and report each bad one. Returns the error that
 * sums them up, or one with a code of 0. */
struct p4pmu_error read_events(struct request *request);

/* Print an event's warnings on standard error. */
void print_warnings(const struct p4pmu_machine *machine, const struct p4pmu_event *event);

/* Add the keys that give a metric's place in the top-down tree to a JSON object. */
struct json;
void json_topdown_place(struct json *json, const struct p4pmu_topdown_node *node);

/* The canonical name of an event, as a value. */
struct event_name {
	char text[P4PMU_MAX_EVENT_TEXT];
};

struct event_name name_of(const struct p4pmu_event *event);

#endif
