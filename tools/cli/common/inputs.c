/* Events as users hand them over: as arguments and in files. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <p4pmu/host.h>

#include "common/cli.h"
#include "common/lines.h"

enum { MAX_FILE_BYTES = 16 << 20, MAX_INPUTS = 200000 };

static _Noreturn void refuse_file(const char *path, const char *reason)
{
	message("cannot read %s: %s", path, reason);
	exit(EXIT_NO);
}

static char *copy(const char *text)
{
	return memcpy(resize(NULL, strlen(text) + 1, 1), text, strlen(text) + 1);
}

void add_input(struct inputs *inputs, const char *text)
{
	if (inputs->count == MAX_INPUTS) {
		message("more than %d inputs; split them over several calls", MAX_INPUTS);
		exit(EXIT_NO);
	}
	/* Room doubles at each power of two. */
	if (!(inputs->count & (inputs->count - 1)))
		inputs->list = resize(inputs->list, 2 * inputs->count, sizeof *inputs->list);
	inputs->list[inputs->count++] = (struct input){ copy(text), NULL };
}

void free_inputs(struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++) {
		free(inputs->list[i].text);
		free(inputs->list[i].origin);
	}
	free(inputs->list);
}

struct file_inputs {
	struct inputs *inputs;
	const char *name;
};

static void add_line(void *context, unsigned number, const char *line)
{
	const struct file_inputs *file = context;
	char origin[256];

	add_input(file->inputs, line);
	snprintf(origin, sizeof origin, "%.200s:%u", file->name, number);
	file->inputs->list[file->inputs->count - 1].origin = copy(origin);
}

void add_input_file(struct inputs *inputs, const char *path)
{
	bool named = strcmp(path, "-") != 0;
	struct file_inputs context = { inputs, named ? path : "standard input" };
	FILE *file = named ? fopen(path, "re") : stdin;

	if (!file)
		refuse_file(path, strerror(errno));
	char *bytes = resize(NULL, MAX_FILE_BYTES + 1, 1);
	size_t size = fread(bytes, 1, MAX_FILE_BYTES + 1, file);

	if (ferror(file))
		refuse_file(context.name, strerror(errno));
	if (size > MAX_FILE_BYTES)
		refuse_file(context.name, "it is larger than the limit of 16 MiB; split it");
	if (named)
		fclose(file);
	const char *fault = split_lines(bytes, size, add_line, &context);
	if (fault)
		refuse_file(context.name, fault);
	free(bytes);
}

void read_inputs(int argc, char **argv, const struct option *options, struct common_options *common,
		 struct inputs *inputs, void (*serve)(void *context, int option), void *context)
{
	enum { ARGUMENT = 1 };
	bool has_file = false;

	for (int option; (option = next_option(argc, argv, "-f:", options, common)) != -1;) {
		has_file |= option == 'f';
		if (option == 'f')
			add_input_file(inputs, optarg);
		else if (option == ARGUMENT)
			add_input(inputs, optarg);
		else
			serve(context, option);
	}
	while (optind < argc)
		add_input(inputs, argv[optind++]);
	if (!inputs->count && !has_file)
		usage_error("name at least one event, or a file of them with -f");
	if (!inputs->count)
		message("the file has no events; write one on each line");
}

int report_input(const struct p4pmu_error *why, const struct input *input)
{
	struct p4pmu_error placed = *why;

	if (input->origin)
		snprintf(placed.message, sizeof placed.message, "%s: %.570s", input->origin,
			 why->message);
	return report(&placed, input->text);
}

int add_events(struct events *events, const struct common_options *common,
	       const struct p4pmu_machine *machine, const char *text, struct p4pmu_error *why)
{
	int (*parse)(const struct p4pmu_machine *, const char *, struct p4pmu_event *, size_t,
		     struct p4pmu_error *) =
		common->pmu ? p4pmu_event_parse_list : p4pmu_host_parse_list;
	int count = parse(machine, text, NULL, 0, why);

	if (count < 0)
		return count;
	size_t total = events->count + (size_t)count;
	if (total > P4PMU_MAX_EVENTS) {
		*why = (struct p4pmu_error){ .size = sizeof *why, .code = P4PMU_E_LIMIT };
		snprintf(why->message, sizeof why->message,
			 "more than %d events at once; ask for fewer", P4PMU_MAX_EVENTS);
		return why->code;
	}
	if (total > events->capacity) {
		events->capacity = 2 * total;
		events->list = resize(events->list, events->capacity, sizeof *events->list);
	}
	if ((count = parse(machine, text, events->list + events->count, (size_t)count, why)) < 0)
		return count;
	events->count += (size_t)count;
	return 0;
}

void print_warnings(const struct p4pmu_machine *machine, const struct p4pmu_event *event)
{
	char lines[4096], label[P4PMU_MAX_EVENT_TEXT + 16];

	if (p4pmu_event_warnings(machine, event, lines, sizeof lines) <= 0)
		return;
	snprintf(label, sizeof label, "warning: %s", name_of(event).text);
	message_lines(label, lines);
}
