/* A file of events, as editors and spreadsheets save one. */
#ifndef P4PMU_CLI_LINES_H
#define P4PMU_CLI_LINES_H

#include <stddef.h>

/* Visit each line that has more than a comment. `ending` is the ',' or ';' that was cut off it, or
 * 0. Returns NULL, or why the bytes are no such file. */
const char *split_lines(char *bytes, size_t size,
			void (*visit)(void *context, unsigned number, const char *line,
				      char ending),
			void *context);

#endif
