/* The signals that end a measurement. They only take note, so the caller always gets to clean up.
 */
#ifndef P4PMU_CLI_SIGNALS_H
#define P4PMU_CLI_SIGNALS_H

#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>
#include <time.h>

/* A shell's exit status for signal N is this plus N. */
enum { BY_SIGNAL = 128 };

/* Catch every signal that would end the program. A broken pipe becomes a write error. From a second
 * and a half after a signal, system calls that block fail with EINTR. */
void catch_signals(void);

/* The first that has arrived, or 0. */
int ending_signal(void);
/* Whether the terminal sent it, and so sent it to the command as well. */
bool ending_signal_is_from_terminal(void);
/* The status to exit with after a failure, which that signal may have caused. */
int failure_status(int status);

/* ppoll() that SIGCHLD ends. So does ending_signal(), even if it came before, unless it is `known`.
 */
void poll_until_signal(struct pollfd *fds, size_t count, const struct timespec *timeout, int known);

/* Like fork(), but signals wait in the child until restore_signals(). */
pid_t fork_with_signals_held(void);
/* Go back to how the program was started. */
void restore_signals(void);

#endif
