/* The command under measurement. */
#ifndef P4PMU_CLI_CHILD_H
#define P4PMU_CLI_CHILD_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

/* Start from { 0 }, which stands for "no command": only a signal ends the wait. */
struct child {
	pid_t pid;
	char **argv;
	int gate;	      /* the socket that it waits on */
	uint64_t released_ns; /* when it was let go, or 0 */
	bool ended;	      /* the command is over, or a signal said to finish */
	int status;	      /* then, the status to exit with: 128 + N for signal N */
	int signal;	      /* the signal that said to finish, or 0 */
	uint64_t deadline_ns; /* when to stop waiting for a command that was told to end, or 0 */
	bool was_reaped;
	struct rusage usage; /* then, its own and that of the children that it waited for */
	struct p4pmu_counters *page_faults; /* for child_is_detached() */
};

/* Call it before opening anything. It calls catch_signals(), and raises the limit on descriptors. A
 * command inherits neither. */
void prepare_to_measure(void);

/* Fork, and hold the child before its exec. `argv` may be NULL. False after a message. */
bool child_start(struct child *child, char **argv);

/* Let it exec, and wait until it has. `is_scope` says that the events follow it. False after a
 * message, with `status` 127 if there is no such command, 126 if it cannot run, and otherwise 1. */
bool child_release(struct child *child, bool is_scope);

/* Whether Linux took the events off the command at its exec, and the note that says so. */
bool child_is_detached(const struct child *child);
void explain_detached(void);

/* Its time is up: send it SIGTERM, and wait up to a second. The status is then 0. */
void child_time_out(struct child *child);

/* End a child that was never released, or wait for one that was. */
void child_finish(struct child *child);

/* Sleep until `ended`, until one of `count` descriptors is ready or for `timeout_ns` (UINT64_MAX:
 * no limit); it may return early. Returns `ended`. A signal is passed on to the command, which gets
 * a second to end by itself. */
bool child_wait(struct child *child, struct pollfd *fds, size_t count, uint64_t timeout_ns);

/* Monotonic nanoseconds. */
uint64_t now_ns(void);

#endif
