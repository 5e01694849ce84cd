/* Options and messages that the subcommands share. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <p4pmu/host.h>

#include "common/cli.h"

static void PRINTF_LIKE(1, 0) print_message(const char *format, va_list arguments)
{
	fflush(stdout);
	fputs("p4pmu: ", stderr);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
}

void message(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message(format, arguments);
	va_end(arguments);
}

void message_lines(const char *label, const char *lines)
{
	while (*lines) {
		size_t length = strcspn(lines, "\n");

		message("%s: %.*s", label, (int)length, lines);
		lines += length + (lines[length] != '\0');
	}
}

void usage_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message(format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try `p4pmu %s%s--help`.\n", current_command ? current_command->name : "",
		current_command ? " " : "");
	exit(EXIT_USAGE);
}

int report(const struct p4pmu_error *why, const char *input)
{
	enum { CONTEXT = 60, WIDTH = 140 };

	message("%s", why->message);
	if (!input || !why->length || why->offset > strlen(input))
		return EXIT_NO;
	size_t start = why->offset > CONTEXT ? why->offset - CONTEXT : 0, end = start;

	fputs("  ", stderr);
	for (; end < start + WIDTH && input[end]; end++)
		fputc(isprint((unsigned char)input[end]) ? input[end] : '?', stderr);
	fprintf(stderr, "\n  %*s^", (int)(why->offset - start), "");
	for (size_t at = why->offset + 1; at < why->offset + why->length && at < end; at++)
		fputc('~', stderr);
	fprintf(stderr, " column %u\n", (unsigned)why->offset + 1);
	return EXIT_NO;
}

void *resize(void *array, size_t count, size_t size)
{
	array = reallocarray(array, count ? count : 1, size);
	if (!array) {
		message("out of memory");
		exit(EXIT_NO);
	}
	return array;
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

		if (!strcasecmp(text, words[i]))
			return i;
		snprintf(choices + used, sizeof choices - used, "%s%s",
			 !i		? ""
			 : words[i + 1] ? ", "
					: " or ",
			 words[i]);
	}
	usage_error("%s takes %s, not '%s'", option, choices, text);
}

const char *cpus_option(const char *text)
{
	unsigned first, last;
	int used;

	for (const char *at = text;; at++) {
		int numbers = sscanf(at, "%9u %n-%9u %n", &first, &used, &last, &used);

		if (numbers < 1 || (numbers == 2 && last < first) || (*(at += used) && *at != ','))
			usage_error("-C takes a list of CPUs such as 0-3,8, not '%s'", text);
		if (!*at)
			return text;
	}
}

static bool serve_common(int option, struct common_options *common)
{
	struct p4pmu_error why = { .size = sizeof why };

	switch (option) {
	case 'h':
		fputs(current_command->help, stdout);
		exit(EXIT_YES);
	case OPTION_JSON:
		return common->json = true;
	case OPTION_HT:
		return common->ht = true;
	case OPTION_PMU:
		if (!(common->pmu = p4pmu_pmu_find(optarg, &why)))
			usage_error("%s", why.message);
		return true;
	case OPTION_PARANOID:
		common->paranoid = (int)number_option("--paranoid", optarg, -1, 4);
		return common->unprivileged = true;
	default:
		return false;
	}
}

int next_option(int argc, char **argv, const char *letters, const struct option *options,
		struct common_options *common)
{
	int mode = letters[0] == '+' || letters[0] == '-';
	char all[128];
	int option;

	snprintf(all, sizeof all, "%.*s:h%s", mode, letters, letters + mode);
	opterr = 0;
	do
		option = getopt_long(argc, argv, all, options, NULL);
	while (serve_common(option, common));
	if (option == ':')
		usage_error("%s needs a value", argv[optind - 1]);
	if (option == '?' && optopt > ' ' && optopt < OPTION_PMU &&
	    strncmp(argv[optind - 1], "--", 2) != 0)
		usage_error("unknown option '-%c'", optopt);
	if (option == '?')
		usage_error("unknown option '%s'", argv[optind - 1]);
	return option;
}

struct p4pmu_machine chosen_machine(const struct common_options *common)
{
	struct p4pmu_machine machine = { .size = sizeof machine, .pmu = common->pmu };

	if (!common->pmu)
		p4pmu_host_machine(&machine, NULL);
	/* Verdicts are root's unless a level is given. */
	machine.flags &= ~(uint32_t)P4PMU_MACHINE_UNPRIVILEGED;
	if (common->unprivileged) {
		machine.flags |= P4PMU_MACHINE_UNPRIVILEGED;
		machine.paranoid = common->paranoid;
	}
	machine.flags |= common->ht ? P4PMU_MACHINE_HT : 0;
	return machine;
}

struct event_name name_of(const struct p4pmu_event *event)
{
	struct event_name name = { "" };

	p4pmu_event_format(event, name.text, sizeof name.text);
	return name;
}
