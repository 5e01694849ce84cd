/* Descriptors, text files and folders. */
#include "calls.h"

#include <fcntl.h>

enum { FIRST_FD = 3 };

/* Numbers go round, so that the use of a closed one is noticed. */
int new_descriptor(struct fake *fake, struct fake_descriptor descriptor)
{
	assert_true(++fake->descriptors < LENGTH(fake->table) - FIRST_FD);
	do
		fake->last_fd = (fake->last_fd + 1) % (int)LENGTH(fake->table);
	while (fake->last_fd < FIRST_FD || fake->table[fake->last_fd].open);
	int fd = fake->stdin_closed && !fake->table[0].open ? 0 : fake->last_fd;

	descriptor.open = true;
	fake->table[fd] = descriptor;
	return fd;
}

struct fake_descriptor *descriptor_at(struct fake *fake, int fd)
{
	if (fd < 0 || fd >= (int)LENGTH(fake->table) || !fake->table[fd].open)
		FAIL_TEST("descriptor %d is not open", fd);
	return &fake->table[fd];
}

struct fake_file *fake_file(struct fake *fake, const char *path, const char *text)
{
	struct fake_file *file = fake->files;

	while (file < fake->files + fake->file_count && strcmp(file->path, path) != 0)
		file++;
	fake->file_count += file == fake->files + fake->file_count;
	assert_true(fake->file_count < LENGTH(fake->files));
	*file = (struct fake_file){ .text = text };
	snprintf(file->path, sizeof file->path, "%s", path);
	return file;
}

/* What follows `folder` in `path`, or NULL. */
static const char *below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	while (length && folder[length - 1] == '/')
		length--;
	return !strncmp(path, folder, length) && path[length] == '/' ? path + length + 1 : NULL;
}

static int fake_open(const struct os *os, const char *path, int flags)
{
	struct fake *fake = fake_of(os);

	for (struct fake_file *file = fake->files; file < fake->files + fake->file_count; file++) {
		if (!file->text || (strcmp(file->path, path) != 0 && !below(file->path, path)))
			continue;
		if (file->error)
			return -file->error;
		assert_true(!file->device || (flags & O_ACCMODE) == O_RDWR);
		return new_descriptor(fake, (struct fake_descriptor){ .unread = file->text,
								      .device = file->device });
	}
	return -ENOENT;
}

static void fake_close_fd(const struct os *os, int fd)
{
	struct fake_descriptor *descriptor = descriptor_at(fake_of(os), fd);

	if (descriptor->event)
		descriptor->event->open = false;
	if (descriptor->device)
		release_locks(descriptor->device, fd);
	descriptor->open = false;
	fake_of(os)->descriptors--;
}

static ssize_t as_libc(ssize_t result)
{
	if (result < 0)
		errno = (int)-result;
	return MAX(result, -1);
}

static ssize_t fake_read(const struct os *os, int fd, void *buffer, size_t size)
{
	struct fake_descriptor *descriptor = descriptor_at(fake_of(os), fd);

	if (descriptor->event)
		return as_libc(read_event(fake_of(os), descriptor->event, buffer, size));
	size = strnlen(descriptor->unread, size);
	memcpy(buffer, descriptor->unread, size);
	descriptor->unread += size;
	return (ssize_t)size;
}

static int fake_list(const struct os *os, const char *path,
		     int (*visit)(void *context, const char *name), void *context)
{
	struct fake *fake = fake_of(os);
	char last[160] = "";

	for (int result = -ENOENT;;) {
		char next[160] = "", name[160];

		for (size_t i = 0; i < fake->file_count; i++) {
			const char *rest = below(fake->files[i].path, path);

			if (!rest || !fake->files[i].text)
				continue;
			snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, "/"), rest);
			if (strcmp(name, last) > 0 && (!next[0] || strcmp(name, next) < 0))
				memcpy(next, name, sizeof next);
		}
		if (!next[0] || (result = visit(context, next)))
			return result;
		memcpy(last, next, sizeof last);
	}
}

void script_files(struct os *os)
{
	os->open = fake_open;
	os->close = fake_close_fd;
	os->read = fake_read;
	os->list = fake_list;
}
