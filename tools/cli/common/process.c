#include "common/process.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How often to look at a process that has no pidfd. */
enum { LOOK_NS = 20000000 };

char *read_text(const char *path_format, ...)
{
	char path[PATH_MAX], *text = NULL;
	size_t size = 0;
	va_list arguments;

	va_start(arguments, path_format);
	vsnprintf(path, sizeof path, path_format, arguments);
	va_end(arguments);

	FILE *file = fopen(path, "re");

	if (!file || getdelim(&text, &size, '\0', file) < 0) {
		text = resize(text, 1, 1);
		text[0] = '\0';
	}
	if (file)
		fclose(file);
	return text;
}

int process_of(int tid)
{
	char *status = read_text("/proc/%d/status", tid);
	const char *line = strstr(status, "\nTgid:");
	int pid = line ? (int)strtol(line + strlen("\nTgid:"), NULL, 10) : 0;

	free(status);
	/* /proc may be that of another PID namespace, so Linux must agree. Signal 0 only asks. */
	return pid && (!syscall(SYS_tgkill, pid, tid, 0) || errno == EPERM) ? pid : tid;
}

/* It takes no descriptor, as there may be none left. A thread loses its working folder as it ends,
 * and the folder of threads has two links and one for each. */
static bool is_zombie(int pid)
{
	char path[32], target;
	struct stat threads;

	snprintf(path, sizeof path, "/proc/%d/cwd", pid);
	if (readlink(path, &target, 1) >= 0 || errno != ENOENT)
		return false;
	snprintf(path, sizeof path, "/proc/%d/task", pid);
	return stat(path, &threads) == 0 && threads.st_nlink <= 3;
}

static bool has_ended(int pid)
{
	return (kill(pid, 0) < 0 && errno == ESRCH) || is_zombie(pid);
}

void await_processes(struct awaited *awaited, const int *pids, size_t count)
{
	awaited->count = count;
	for (size_t i = 0; i < count; i++) {
		awaited->pids[i] = pids[i];
		awaited->fds[i] = (struct pollfd){ .fd = (int)syscall(SYS_pidfd_open, pids[i], 0),
						   .events = POLLIN };
	}
}

uint64_t awaited_timeout_ns(const struct awaited *awaited)
{
	for (size_t i = 0; i < awaited->count; i++)
		if (awaited->fds[i].fd < 0)
			return LOOK_NS;
	return UINT64_MAX;
}

bool awaited_have_ended(struct awaited *awaited)
{
	size_t before = awaited->count;

	for (size_t i = before; i--;) {
		struct pollfd *end = &awaited->fds[i];

		if (end->fd < 0 ? !has_ended(awaited->pids[i]) : !end->revents)
			continue;
		if (end->fd >= 0)
			close(end->fd);
		awaited->count--;
		*end = awaited->fds[awaited->count];
		awaited->pids[i] = awaited->pids[awaited->count];
	}
	return before && !awaited->count;
}

void close_awaited(struct awaited *awaited)
{
	for (size_t i = 0; i < awaited->count; i++)
		if (awaited->fds[i].fd >= 0)
			close(awaited->fds[i].fd);
}
