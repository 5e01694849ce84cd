/* Where results go. A file is opened before the command runs, but emptied only once it does. */
#ifndef P4PMU_CLI_OUTPUT_H
#define P4PMU_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct output {
	FILE *file;
	const char *path; /* NULL for a standard stream */
	bool created, begun, failed;
};

/* A `path` of "-" is standard output, and NULL is `stream`. A new file gets `permissions`. False
 * after a message. */
bool output_open(struct output *output, const char *path, FILE *stream, mode_t permissions);
/* Empty an earlier file. Only the first call does. */
void output_begin(struct output *output);
/* Whether all writes so far went well; reports the first that did not. Call it right after them,
 * while errno is theirs. */
bool output_ok(struct output *output);
/* Removes a new file that was never begun. Returns like output_ok(). */
bool output_close(struct output *output);

#endif
