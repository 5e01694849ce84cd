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

bool is_same_file(const char *path, const struct stat *status)
{
	struct stat other;

	return stat(path, &other) == 0 && S_ISREG(other.st_mode) &&
	       other.st_dev == status->st_dev && other.st_ino == status->st_ino;
}

static const char *reason(int error)
{
	return error == EINTR ? "nobody was reading it when a signal ended the run"
			      : strerror(error ? error : EIO);
}

bool output_open(struct output *output, const char *path, FILE *stream, mode_t permissions)
{
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (output->appends ? O_APPEND : 0);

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
		message("cannot write %s: %s; choose another file with -o", path, reason(errno));
	return output->file != NULL;
}

static void fail(struct output *output)
{
	const char *stream = output->file == stderr ? "standard error" : "standard output";

	if (!output->failed)
		message("cannot write %s: %s; the results are incomplete",
			output->path ? output->path : stream, reason(errno));
	output->failed = true;
}

/* Whether a file is also known by another name or by a descriptor, which a new file would not be.
 */
static bool is_shared(const char *path, const struct stat *status)
{
	struct stat link;

	return status->st_nlink != 1 || is_same_file("/dev/stdout", status) ||
	       is_same_file("/dev/stderr", status) ||
	       ((!strncmp(path, "/dev/", 5) || !strncmp(path, "/proc/", 6)) &&
		lstat(path, &link) == 0 && S_ISLNK(link.st_mode));
}

/* Rename the file to "FILE.KIND-XXXXXX". Returns that name to free(), or NULL with errno set. */
static char *move_aside(const struct output *output, const char *kind)
{
	size_t size = strlen(output->real_path) + strlen(kind) + sizeof ".-XXXXXX";
	char *name = resize(NULL, size, 1);

	snprintf(name, size, "%s.%s-XXXXXX", output->real_path, kind);
	int fd = mkostemp(name, O_CLOEXEC);

	if (fd >= 0 && close(fd) == 0 && rename(output->real_path, name) == 0)
		return name;
	int error = errno;

	if (fd >= 0)
		unlink(name);
	free(name);
	errno = error;
	return NULL;
}

/* Set the earlier file aside, and go on in a new one with its name, owner and permissions. The new
 * one has the name from the start, for those who follow it and for a run that is killed. Returns 0
 * or an errno. */
static int replace_file(struct output *output, const struct stat *status)
{
	if (!(output->real_path = realpath(output->path, NULL)) ||
	    !(output->earlier = move_aside(output, "old")))
		return errno;
	int fd = open(output->real_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), error = 0;

	if (fd < 0 || fchown(fd, status->st_uid, status->st_gid) < 0 ||
	    fchmod(fd, status->st_mode & 0777) < 0 ||
	    dup3(fd, fileno(output->file), O_CLOEXEC) < 0) {
		error = errno;
		rename(output->earlier, output->real_path);
		free(output->earlier);
		output->earlier = NULL;
	}
	if (fd >= 0)
		close(fd);
	return error;
}

bool output_begin(struct output *output)
{
	int fd = fileno(output->file);
	struct stat status;
	bool has_earlier = !output->begun && !output->appends && output->path &&
			   fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;

	output->begun = true;
	if (!has_earlier)
		return !output->failed;
	if (is_same_file(output->path, &status) && !is_shared(output->path, &status)) {
		if (!(errno = replace_file(output, &status)))
			return true;
		/* On a full disk, writing in place could lose both results. */
		if (errno == ENOSPC || errno == EDQUOT)
			fail(output);
	}
	if (!output->failed && ftruncate(fd, 0) < 0)
		fail(output);
	return !output->failed;
}

bool output_ok(struct output *output)
{
	if (ferror(output->file))
		fail(output);
	return !output->failed;
}

/* What the failed run wrote may be of use too, so it is kept under another name. */
static void put_earlier_back(const struct output *output)
{
	struct stat status;
	char *partial = stat(output->real_path, &status) == 0 && status.st_size
				? move_aside(output, "partial")
				: NULL;
	bool is_back = rename(output->earlier, output->real_path) == 0;

	message("note: the earlier result is kept in %s%s%s",
		is_back ? output->path : output->earlier,
		partial ? ", and what this run wrote in " : "", partial ? partial : "");
	free(partial);
}

bool output_close(struct output *output, bool complete)
{
	FILE *file = output->file;

	if (output->created && !output->begun)
		unlink(output->path);
	if (!file)
		return false;
	fflush(file);
	output_ok(output);
	output->file = NULL;
	if (!output->path)
		clearerr(file); /* so that main() does not report it again */
	else if (fclose(file) != 0)
		fail(output);
	complete &= !output->failed;
	if (output->earlier && complete)
		unlink(output->earlier);
	else if (output->earlier)
		put_earlier_back(output);
	free(output->earlier);
	free(output->real_path);
	*output = (struct output){ .path = output->path };
	return complete;
}
