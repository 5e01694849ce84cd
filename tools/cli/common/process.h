/* Processes that this program did not start, and what /proc says of them. */
#ifndef P4PMU_CLI_PROCESS_H
#define P4PMU_CLI_PROCESS_H

#include <poll.h>

#include "common/cli.h"

/* The text of a file of /proc or sysfs, to free(); empty if it cannot be read. */
char *read_text(const char *path_format, ...) PRINTF_LIKE(1, 2);

/* The id of a thread's process, or `tid` if that is unknown. */
int process_of(int tid);

/* Processes whose end is awaited. Start from all zero, which awaits none. */
struct awaited {
	int pids[MAX_PIDS];
	struct pollfd fds[MAX_PIDS]; /* ready at their ends, or -1 */
	size_t count;		     /* of those that still run */
};

void await_processes(struct awaited *awaited, const int *pids, size_t count);
/* How long a poll of `fds` may last; UINT64_MAX if they tell of every end. */
uint64_t awaited_timeout_ns(const struct awaited *awaited);
/* After a poll, forget those that have ended. True if the last one just did. */
bool awaited_have_ended(struct awaited *awaited);
void close_awaited(struct awaited *awaited);

#endif
