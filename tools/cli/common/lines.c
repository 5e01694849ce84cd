#include "common/lines.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

/* Cut off the comment, the spaces, a spreadsheet's quotes and the ',' or ';' of a pasted list. */
static char *clean_line(char *line, char *ending)
{
	static const char *const invisible[] = { "\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b",
						 "\x1a" };

	line[strcspn(line, "#")] = '\0';
	for (size_t i = 0; i < sizeof invisible / sizeof invisible[0]; i++)
		for (char *at = line; (at = strstr(at, invisible[i]));)
			memset(at, ' ', strlen(invisible[i]));
	line += strspn(line, " \t\f\v");
	size_t length = strlen(line);
	while (length && strchr(" \t\f\v,;", line[length - 1]))
		length--;
	*ending = line[length + strcspn(line + length, ",;")];
	if (length >= 2 && line[0] == '"' && line[length - 1] == '"') {
		line++;
		length -= 2;
		/* A spreadsheet quotes a line because of its ending. */
		if (length && strchr(",;", line[length - 1]))
			*ending = line[--length];
	}
	line[length] = '\0';
	return line;
}

/* Copy the bytes as UTF-8. Windows tools save UTF-16, and say so in the first two bytes. */
static const char *decode(char *bytes, size_t size, char *text, size_t room)
{
	char *end = text;

	if (size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2))) {
		iconv_t converter = iconv_open("UTF-8", "UTF-16");

		if (converter == (iconv_t)-1)
			return "this system cannot convert UTF-16; save it as UTF-8";
		size_t done = iconv(converter, &bytes, &size, &end, &room);
		iconv_close(converter);
		if (done == (size_t)-1)
			return "its UTF-16 is damaged; save it as UTF-8";
	} else {
		end = mempcpy(text, bytes, size);
	}
	*end = '\0';
	return text + strlen(text) < end ? "it is not text; save it as UTF-8, with one event a line"
					 : NULL;
}

const char *split_lines(char *bytes, size_t size,
			void (*visit)(void *context, unsigned number, const char *line,
				      char ending),
			void *context)
{
	char *text = malloc(2 * size + 1), *rest = text;
	const char *fault = text ? decode(bytes, size, text, 2 * size) : "out of memory";

	for (unsigned number = 1; !fault && *rest; number++) {
		char *line = rest, *end = line + strcspn(line, "\r\n");

		rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
		*end = '\0';
		char ending;

		line = clean_line(line, &ending);
		if (*line)
			visit(context, number, line, ending);
	}
	free(text);
	return fault;
}
