/* Event files. Saving the lines again, as Windows would, must give the same lines. */
#include "fuzz.h"

#include "common/lines.h"

static void save_plainly(void *file, unsigned number, const char *line, char ending)
{
	REQUIRE(!ending || ending == ',' || ending == ';');
	REQUIRE(number && *line && !strpbrk(line, "\r\n#"));
	fprintf(file, "%s\n", line);
}

static void save_as_windows(void *file, unsigned number, const char *line, char ending)
{
	fprintf(file, "\r\n \"%s%c\", # line %u\r\n", line, ending ? ending : ',', number);
}

/* Returns text to free(), or NULL if the bytes were refused. */
static char *rewrite(char *bytes, size_t size, const char *start,
		     void (*save)(void *, unsigned, const char *, char))
{
	char *text = NULL;
	size_t length;
	FILE *file = open_memstream(&text, &length);

	REQUIRE(file);
	fputs(start, file);
	const char *fault = split_lines(bytes, size, save, file);
	fclose(file);
	if (!fault)
		return text;
	free(text);
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	char *bytes = take_text(&input), *plain = rewrite(bytes, size, "", save_plainly);
	char *windows = rewrite(bytes, size, "\xef\xbb\xbf", save_as_windows);
	char *again = windows ? rewrite(windows, strlen(windows), "", save_plainly) : NULL;

	REQUIRE(!plain == !again && (!plain || !strcmp(plain, again)));
	free(again);
	free(windows);
	free(plain);
	free(bytes);
	return 0;
}
