/* Events as users hand them over: arguments, and files as editors and spreadsheets save them. */
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include <p4pmu/host.h>

#include "cli.h"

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

/* Windows tools save UTF-16, and say so in the first two bytes. */
static size_t convert_utf16(const char *path, char **bytes, size_t size)
{
	size_t room = 2 * size, left = room;
	char *utf8 = resize(NULL, room + 1, 1), *in = *bytes, *out = utf8;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if (converter == (iconv_t)-1 || iconv(converter, &in, &size, &out, &left) == (size_t)-1)
		refuse_file(path, "its UTF-16 cannot be converted; save it as UTF-8");
	iconv_close(converter);
	free(*bytes);
	*bytes = utf8;
	return room - left;
}

static char *read_text(const char *path)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;

	if (!file)
		refuse_file(path, strerror(errno));
	char *text = resize(NULL, MAX_FILE_BYTES + 1, 1);
	size_t size = fread(text, 1, MAX_FILE_BYTES + 1, file);

	if (ferror(file))
		refuse_file(path, strerror(errno));
	if (size > MAX_FILE_BYTES)
		refuse_file(path, "it is larger than the limit of 16 MiB; split it");
	if (file != stdin)
		fclose(file);
	if (size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
		size = convert_utf16(path, &text, size);
	if (memchr(text, '\0', size))
		refuse_file(path, "it is not text; save it as UTF-8, with one event a line");
	text[size] = '\0';
	return text;
}

/* Cut off the comment, the spaces, a spreadsheet's quotes and the ',' or ';' of a pasted list. */
static char *clean_line(char *line)
{
	static const char *const invisible[] = { "\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b",
						 "\x1a" };

	line[strcspn(line, "#")] = '\0';
	for (size_t i = 0; i < LENGTH(invisible); i++)
		for (char *at = line; (at = strstr(at, invisible[i]));)
			memset(at, ' ', strlen(invisible[i]));
	line += strspn(line, " \t\f\v");
	size_t length = strlen(line);
	while (length && strchr(" \t\f\v,;", line[length - 1]))
		length--;
	if (length >= 2 && line[0] == '"' && line[length - 1] == '"') {
		line++;
		length -= 2;
	}
	line[length] = '\0';
	return line;
}

void add_input_file(struct inputs *inputs, const char *path)
{
	char *text = read_text(path), *rest = text;

	for (unsigned number = 1; *rest; number++) {
		char *line = rest, *end = line + strcspn(line, "\r\n"), origin[256];

		rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
		*end = '\0';
		line = clean_line(line);
		if (!*line)
			continue;
		add_input(inputs, line);
		snprintf(origin, sizeof origin, "%.200s:%u",
			 strcmp(path, "-") != 0 ? path : "standard input", number);
		inputs->list[inputs->count - 1].origin = copy(origin);
	}
	free(text);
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
	if (!inputs->count) {
		message("the file has no events; write one on each line");
		exit(EXIT_NO);
	}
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
	for (;;) {
		size_t room = events->capacity - events->count;
		int count = (common->pmu ? p4pmu_event_parse_list : p4pmu_host_parse_list)(
			machine, text, room ? events->list + events->count : NULL, room, why);

		if (count < 0)
			return count;
		if (events->count + (size_t)count > P4PMU_MAX_EVENTS) {
			*why = (struct p4pmu_error){ .size = sizeof *why, .code = P4PMU_E_LIMIT };
			snprintf(why->message, sizeof why->message,
				 "more than %d events at once; ask for fewer", P4PMU_MAX_EVENTS);
			return why->code;
		}
		if ((size_t)count <= room) {
			events->count += (size_t)count;
			return 0;
		}
		events->capacity = 2 * (events->count + (size_t)count);
		events->list = resize(events->list, events->capacity, sizeof *events->list);
	}
}

void print_warnings(const struct p4pmu_machine *machine, const struct p4pmu_event *event)
{
	char lines[4096], label[P4PMU_MAX_EVENT_TEXT + 16];

	if (p4pmu_event_warnings(machine, event, lines, sizeof lines) <= 0)
		return;
	snprintf(label, sizeof label, "warning: %s", name_of(event).text);
	message_lines(label, lines);
}
