#include "common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cli.h"

void guard_standard_descriptors(void)
{
	/* open() returns the lowest free number. O_PATH allows neither reads nor writes. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) < 0) {
			message("cannot reserve the closed descriptor %d: %s", fd, strerror(errno));
			exit(EXIT_NO);
		}
	}
}

bool output_open(struct output *output, const char *path, FILE *stream, mode_t permissions)
{
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC;

	if (!path || !strcmp(path, "-")) {
		output->file = path ? stdout : stream;
		return true;
	}
	int fd = open(path, flags | O_EXCL, permissions);

	output->path = path;
	output->created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(path, flags, permissions);
	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!output->file)
		message("cannot write %s: %s; choose another file with -o", path, strerror(errno));
	return output->file != NULL;
}

static void fail(struct output *output)
{
	const char *stream = output->file == stderr ? "standard error" : "standard output";

	if (!output->failed)
		message("cannot write %s: %s; the results are incomplete",
			output->path ? output->path : stream, strerror(errno ? errno : EIO));
	output->failed = true;
}

void output_begin(struct output *output)
{
	int fd = fileno(output->file);
	struct stat status;

	if (!output->begun && output->path && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	    ftruncate(fd, 0) < 0)
		fail(output);
	output->begun = true;
}

bool output_ok(struct output *output)
{
	if (ferror(output->file))
		fail(output);
	return !output->failed;
}

bool output_close(struct output *output)
{
	if (output->created && !output->begun)
		unlink(output->path);
	if (!output->file)
		return !output->failed;
	fflush(output->file);
	output_ok(output);

	FILE *file = output->file;

	output->file = NULL;
	if (!output->path)
		clearerr(file); /* so that main() does not report it again */
	else if (fclose(file) != 0)
		fail(output);
	return !output->failed;
}
