/* Where results go. A file is opened before the command runs, but an earlier result in it is given
 * up only once the new one is complete. */
#ifndef P4PMU_CLI_OUTPUT_H
#define P4PMU_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

struct output {
	FILE *file;
	const char *path;	   /* NULL for a standard stream */
	char *real_path, *earlier; /* the file without links, and where its earlier result waits */
	bool appends;		   /* set it before the open, to keep what the file has */
	bool created, begun, failed;
};

/* A `path` of "-" is standard output, and NULL is `stream`. A new file gets `permissions`. False
 * after a message. */
bool output_open(struct output *output, const char *path, FILE *stream, mode_t permissions);
/* Call it before writing. The first call sets an earlier file aside, or empties it if it cannot.
 * False after a message. */
bool output_begin(struct output *output);
/* Whether all writes so far went well; reports the first that did not. Call it right after them,
 * while errno is theirs. */
bool output_ok(struct output *output);
/* Removes a new file that was never begun. Unless the results are `complete` and were all written,
 * it puts an earlier file back and returns false. */
bool output_close(struct output *output, bool complete);

/* Whether a path leads to the regular file that `status` describes. */
bool is_same_file(const char *path, const struct stat *status);

#endif
