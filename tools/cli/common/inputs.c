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

struct input *add_input(struct inputs *inputs, const char *text)
{
	if (inputs->count == MAX_INPUTS) {
		message("more than %d inputs; split them over several calls", MAX_INPUTS);
		exit(EXIT_NO);
	}
	/* Room doubles at each power of two. */
	if (!(inputs->count & (inputs->count - 1)))
		inputs->list = resize(inputs->list, 2 * inputs->count, sizeof *inputs->list);
	struct input *input = &inputs->list[inputs->count++];

	*input = (struct input){ .text = copy_of(text, SIZE_MAX) };
	return input;
}

void add_input_list(struct inputs *inputs, char *list)
{
	while (list)
		add_input(inputs, strsep(&list, ","));
}

void free_inputs(struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++)
		free(inputs->list[i].text);
	free(inputs->list);
}

struct file_inputs {
	struct inputs *inputs;
	const char *name;
	size_t first; /* the input after the last one whose line did not end in ',' */
};

/* Make one input in braces of those from `first` on. It keeps their line breaks, for messages. */
static void join_group(struct inputs *inputs, size_t first)
{
	struct input *members = inputs->list + first;
	size_t count = inputs->count - first;
	size_t size = members[count - 1].line - members->line + sizeof "{}";

	for (size_t i = 0; i < count; i++) {
		if (strpbrk(members[i].text, "{}"))
			return;
		size += strlen(members[i].text) + 1;
	}
	char *text = resize(NULL, size, 1), *end = text;

	for (size_t i = 0; i < count; i++) {
		size_t breaks = i ? members[i].line - members[i - 1].line : 0;

		*end++ = i ? ',' : '{';
		memset(end, '\n', breaks);
		end = stpcpy(end + breaks, members[i].text);
		free(members[i].text);
	}
	memcpy(end, "}", sizeof "}");
	members->text = text;
	inputs->count = first + 1;
}

/* As in PerfSpect's files, lines that end in ',' are a group with the next that ends in ';'. */
static void add_line(void *context, unsigned number, const char *line, char ending)
{
	struct file_inputs *file = context;
	struct input *input = add_input(file->inputs, line);
	/* These two answer line by line, and have no use for groups. */
	bool groups = subcommand != &encode_subcommand && subcommand != &decode_subcommand;

	input->file = file->name;
	input->line = number;
	if (groups && ending == ';' && (file->inputs->count > file->first + 1 || strchr(line, ',')))
		join_group(file->inputs, file->first);
	if (ending != ',')
		file->first = file->inputs->count;
}

void add_input_file(struct inputs *inputs, const char *path)
{
	bool named = strcmp(path, "-") != 0;
	struct file_inputs context = { inputs, named ? path : "standard input", inputs->count };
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

struct p4pmu_event *room_for_events(struct request *request, size_t count)
{
	request->events =
		resize(request->events, request->event_count + count, sizeof *request->events);
	return request->events + request->event_count;
}

int add_events(struct request *request, const char *text, struct p4pmu_error *why)
{
	size_t room = P4PMU_MAX_EVENTS - request->event_count;
	struct p4pmu_event *events = room_for_events(request, room);
	/* With --pmu, what only describes events knows nothing of the host. */
	int count = request->pmu && !subcommand->measures
			    ? p4pmu_event_parse_list(&request->machine, text, events, room, why)
			    : p4pmu_host_parse_list(&request->machine, text, events, room, why);

	if (count == P4PMU_E_SPACE || count > (int)room) {
		*why = (struct p4pmu_error){ .size = sizeof *why, .code = P4PMU_E_LIMIT };
		snprintf(why->message, sizeof why->message,
			 "more than %d events at once; ask for fewer", P4PMU_MAX_EVENTS);
		return why->code;
	}
	if (count < 0) {
		add_hint(why, request);
		return count;
	}
	request->event_count += (size_t)count;
	return 0;
}

/* report_input(), on the one line at fault if the input is a group of several. */
static void report_line(struct p4pmu_error why, struct input input)
{
	char line[P4PMU_MAX_EVENT_TEXT];

	if (input.file && why.length && strchr(input.text, '\n')) {
		const char *start = input.text + strlen("{");

		for (const char *at = start; at < input.text + why.offset; at++) {
			if (*at == '\n') {
				start = at + 1;
				input.line++;
			}
		}
		/* Less the ',' or '}' that joined it. */
		snprintf(line, sizeof line, "%.*s", (int)strcspn(start, "\n") - 1, start);
		why.offset = why.offset ? why.offset - (uint32_t)(start - input.text) : 0;
		if (why.offset > strlen(line))
			why.length = 0;
		input.text = line;
	}
	report_input(&why, &input);
}

/* Give a filter to the events from `first` on. */
static void keep_filter(struct request *request, size_t first, const char *filter)
{
	if (filter && !request->filters)
		request->filters = zeroed(P4PMU_MAX_EVENTS, sizeof *request->filters);
	for (size_t i = first; filter && i < request->event_count; i++)
		request->filters[i] = filter;
}

static int read_input(struct request *request, struct input *input, struct p4pmu_error *why)
{
	const uint32_t flags = request->machine.flags;
	const size_t first = request->event_count;

	request->machine.flags |= input->machine_flags;
	int status = add_events(request, input->text, why);

	request->machine.flags = flags;
	input->end = request->event_count;
	keep_filter(request, first, input->filter);
	return status;
}

struct p4pmu_error read_events(struct request *request)
{
	struct p4pmu_error why = { .size = sizeof why }, failure = why;

	for (size_t i = 0; i < request->registers.count; i++) {
		if (p4pmu_registers_add(request->machine.pmu, &request->plan.reserved,
					request->registers.list[i].text, &why)) {
			add_hint(&why, request);
			usage_error("--reserve: %s", why.message);
		}
	}
	for (size_t i = 0; i < request->inputs.count && failure.code != P4PMU_E_LIMIT; i++) {
		struct input *input = &request->inputs.list[i];

		if (!read_input(request, input, &why))
			continue;
		report_line(why, *input);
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
