/* The results file: tried before the command runs, but emptied only once it does. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/record.h"

static bool is_pipe(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

static bool refuse_stream(const char *name)
{
	message("perf.data needs a file that can seek, and %s cannot; name a file with -o, or use "
		"--json",
		name);
	return false;
}

/* Samples hold addresses, the kernel's too, so a new file is for its owner only. */
static bool open_file(struct output *output)
{
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC;
	int fd = open(output->path, flags | O_EXCL, 0600);

	output->created = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = open(output->path, flags, 0600);
	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (!output->file)
		message("cannot write %s: %s; choose another file with -o", output->path,
			strerror(errno));
	return output->file != NULL;
}

bool output_open(struct output *output, bool must_seek)
{
	static char buffer[1 << 16];

	/* Opening a pipe would wait for its reader. */
	if (must_seek && (!output->path || is_pipe(output->path)))
		return refuse_stream(output->path ? output->path : "standard output");
	if (!output->path)
		output->file = stdout;
	else if (!open_file(output))
		return false;
	if (must_seek && lseek(fileno(output->file), 0, SEEK_CUR) < 0)
		return refuse_stream(output->path);
	setvbuf(output->file, buffer, _IOFBF, sizeof buffer);
	return true;
}

void output_begin(struct output *output)
{
	int fd = fileno(output->file);
	struct stat status;

	output->begun = true;
	if (output->path && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	    ftruncate(fd, 0) < 0)
		output->error = errno;
}

bool output_ok(struct output *output)
{
	if (!output->error && ferror(output->file))
		output->error = errno ? errno : EIO;
	return !output->error;
}

bool output_close(struct output *output)
{
	if (output->created && !output->begun)
		unlink(output->path);
	if (!output->file)
		return true;
	fflush(output->file);
	output_ok(output);
	if (!output->path)
		clearerr(stdout); /* so that it is reported once */
	else if (fclose(output->file) != 0 && !output->error)
		output->error = errno;
	output->file = NULL;
	if (output->error)
		message("cannot write %s: %s; the recording is incomplete",
			output->path ? output->path : "standard output", strerror(output->error));
	return !output->error;
}
