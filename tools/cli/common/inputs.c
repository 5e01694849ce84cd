/* Events as users hand them over: as arguments and in files. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/hints.h"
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

void add_input_list(struct inputs *inputs, char *list)
{
	while (list)
		add_input(inputs, strsep(&list, ","));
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

void require_inputs(struct request *request)
{
	for (char **word = request->command; word && *word; word++)
		add_input(&request->inputs, *word);
	if (!request->inputs.count && !request->has_file)
		usage_error("name at least one event, or a file of them with -f");
	if (!request->inputs.count)
		message("the file has no events; write one on each line");
}

int parse_list(const struct request *request, const struct p4pmu_machine *machine, const char *text,
	       struct p4pmu_event *events, size_t capacity, struct p4pmu_error *why)
{
	if (request->pmu && !subcommand->measures)
		return p4pmu_event_parse_list(machine, text, events, capacity, why);
	return p4pmu_host_parse_list(machine, text, events, capacity, why);
}

struct p4pmu_event *room_for_events(struct request *request, size_t count)
{
	if (request->event_count + count > request->event_capacity) {
		request->event_capacity = 2 * (request->event_count + count);
		request->events =
			resize(request->events, request->event_capacity, sizeof *request->events);
	}
	return request->events + request->event_count;
}

int add_events(struct request *request, const char *text, struct p4pmu_error *why)
{
	int count = parse_list(request, &request->machine, text, NULL, 0, why);

	if (count < 0) {
		hint_parse(why, request, text);
		return count;
	}
	if (request->event_count + (size_t)count > P4PMU_MAX_EVENTS) {
		*why = (struct p4pmu_error){ .size = sizeof *why, .code = P4PMU_E_LIMIT };
		snprintf(why->message, sizeof why->message,
			 "more than %d events at once; ask for fewer", P4PMU_MAX_EVENTS);
		return why->code;
	}
	count = parse_list(request, &request->machine, text,
			   room_for_events(request, (size_t)count), (size_t)count, why);
	if (count < 0)
		return count;
	request->event_count += (size_t)count;
	return 0;
}

struct p4pmu_error read_events(struct request *request)
{
	struct p4pmu_error why = { .size = sizeof why }, failure = why;

	for (size_t i = 0; i < request->registers.count; i++) {
		if (p4pmu_registers_add(request->machine.pmu, &request->plan.reserved,
					request->registers.list[i].text, &why)) {
			hint_plan(&why, request);
			usage_error("--reserve: %s", why.message);
		}
	}
	for (size_t i = 0; i < request->inputs.count && failure.code != P4PMU_E_LIMIT; i++) {
		if (!add_events(request, request->inputs.list[i].text, &why))
			continue;
		report_input(&why, &request->inputs.list[i]);
		if (!failure.code || why.code == P4PMU_E_LIMIT)
			failure = why;
	}
	return failure;
}

void print_warnings(const struct p4pmu_machine *machine, const struct p4pmu_event *event)
{
	char lines[4096], label[P4PMU_MAX_EVENT_TEXT + 16];

	if (p4pmu_event_warnings(machine, event, lines, sizeof lines) <= 0)
		return;
	snprintf(label, sizeof label, "warning: %s", name_of(event).text);
	message_lines(label, lines);
}

struct event_name name_of(const struct p4pmu_event *event)
{
	struct event_name name = { "" };

	p4pmu_event_format(event, name.text, sizeof name.text);
	return name;
}
