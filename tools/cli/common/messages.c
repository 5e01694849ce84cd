/* What the command says on standard error, and running out of memory. */
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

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
	fprintf(stderr, "Try `p4pmu %s%s--help`.\n", subcommand ? subcommand->name : "",
		subcommand ? " " : "");
	exit(EXIT_USAGE);
}

void report_input(const struct p4pmu_error *why, const struct input *input)
{
	enum { CONTEXT = 60, WIDTH = 140 };
	const char *text = input->text;

	if (input->file)
		message("%s:%u: %s", input->file, input->line, why->message);
	else
		message("%s", why->message);
	if (!why->length || why->offset > strlen(text))
		return;
	size_t start = why->offset > CONTEXT ? why->offset - CONTEXT : 0, end = start;

	fputs("  ", stderr);
	for (; end < start + WIDTH && text[end]; end++)
		fputc(isprint((unsigned char)text[end]) ? text[end] : '?', stderr);
	fprintf(stderr, "\n  %*s^", (int)(why->offset - start), "");
	for (size_t at = why->offset + 1; at < why->offset + why->length && at < end; at++)
		fputc('~', stderr);
	fprintf(stderr, " column %u\n", (unsigned)why->offset + 1);
}

bool succeeded(int status, const struct p4pmu_error *why)
{
	if (status < 0)
		message("%s", why->message);
	return status >= 0;
}

static void *or_exit(void *memory)
{
	if (!memory) {
		message("out of memory");
		exit(EXIT_NO);
	}
	return memory;
}

void *resize(void *array, size_t count, size_t size)
{
	return or_exit(reallocarray(array, count ? count : 1, size));
}

void *zeroed(size_t count, size_t size)
{
	return memset(resize(NULL, count, size), 0, count * size);
}

char *copy_of(const char *text, size_t most)
{
	return or_exit(strndup(text, most));
}
