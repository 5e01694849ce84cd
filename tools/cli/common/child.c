#include "common/child.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/cli.h"
#include "common/signals.h"

enum { SECOND = 1000000000, CANNOT_RUN = 126, NOT_FOUND = 127 };

/* How this program was started, which is how a command starts too. */
static struct rlimit first_file_limit;

void prepare_to_measure(void)
{
	catch_signals();
	/* There is a descriptor for each event, thread and CPU. */
	getrlimit(RLIMIT_NOFILE, &first_file_limit);
	setrlimit(RLIMIT_NOFILE,
		  &(struct rlimit){ first_file_limit.rlim_max, first_file_limit.rlim_max });
}

static _Noreturn void run_when_released(int gate, char **argv)
{
	char go;

	if (read(gate, &go, 1) != 1)
		_exit(EXIT_NO);
	restore_signals();
	setrlimit(RLIMIT_NOFILE, &first_file_limit);
	execvp(argv[0], argv);

	int error = errno;
	send(gate, &error, sizeof error, MSG_NOSIGNAL);
	_exit(error == ENOENT ? NOT_FOUND : CANNOT_RUN);
}

bool child_start(struct child *child, char **argv)
{
	int ends[2] = { -1, -1 };

	if (!argv)
		return true;
	*child = (struct child){ .argv = argv, .status = EXIT_NO };
	pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
			    ? -1
			    : fork_with_signals_held();

	if (!pid) {
		close(ends[0]);
		run_when_released(ends[1], argv);
	}
	if (pid < 0) {
		message("cannot start %s: %s", argv[0], strerror(errno));
		close(ends[0]);
	}
	close(ends[1]);
	child->pid = pid < 0 ? 0 : pid;
	child->gate = ends[0];
	return pid > 0;
}

static void reap(struct child *child, int flags)
{
	int status;

	if (wait4(child->pid, &status, flags, &child->usage) != child->pid)
		return;
	child->ended = child->was_reaped = true;
	child->status = WIFSIGNALED(status) ? BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Linux silently detaches the events from a program that gains privileges at its exec. Every
 * program takes page faults as it starts, so a count of none gives that away. */
static bool count_page_faults(struct child *child)
{
	struct p4pmu_scope scope = { .size = sizeof scope,
				     .flags = P4PMU_SCOPE_AT_EXEC,
				     .pid = child->pid };
	struct p4pmu_counters_options options = { .size = sizeof options, .scope = &scope };
	struct p4pmu_error why = { .size = sizeof why };

	return succeeded(p4pmu_counters_open(&child->page_faults, "page-faults:u", &options, &why),
			 &why);
}

bool child_is_detached(const struct child *child)
{
	struct p4pmu_count faults;

	return child->page_faults && !p4pmu_counters_read(child->page_faults, &faults, 1, NULL) &&
	       !faults.raw;
}

void explain_detached(void)
{
	message("note: Linux does not measure a command that gains privileges, as a set-user-ID "
		"one does; run p4pmu as its owner, or measure whole CPUs with -a");
}

bool child_release(struct child *child, bool is_scope)
{
	int error = 0;

	if (is_scope && !count_page_faults(child))
		return false;
	child->released_ns = now_ns();
	if (!child->pid)
		return true;
	/* A successful exec closes the other end, so nothing comes back. */
	send(child->gate, "", 1, MSG_NOSIGNAL);
	bool failed = recv(child->gate, &error, sizeof error, MSG_WAITALL) > 0;
	close(child->gate);
	if (failed) {
		message("cannot run %s: %s", child->argv[0], strerror(error));
		reap(child, 0);
	}
	return !failed;
}

void child_time_out(struct child *child)
{
	if (!child->pid || child->ended || child->signal)
		return;
	kill(child->pid, SIGTERM);
	child->deadline_ns = now_ns() + SECOND;
	while (!child_wait(child, NULL, 0, UINT64_MAX))
		continue;
	if (!child->signal)
		child->status = EXIT_YES;
}

void child_finish(struct child *child)
{
	p4pmu_counters_close(child->page_faults, NULL);
	if (child->pid && !child->released_ns) {
		close(child->gate);
		reap(child, 0);
	}
	/* A failed measurement is no reason to cut the user's command short. */
	while (child->pid && !child_wait(child, NULL, 0, UINT64_MAX))
		continue;
}

bool child_wait(struct child *child, struct pollfd *fds, size_t count, uint64_t timeout_ns)
{
	if (child->ended)
		return true;
	/* While the command has its second of grace, look at the clock often. */
	uint64_t most = child->deadline_ns ? SECOND / 20 : UINT64_C(3600) * SECOND;
	uint64_t wait = timeout_ns < most ? timeout_ns : most;
	struct timespec timeout = { (time_t)(wait / SECOND), (long)(wait % SECOND) };

	poll_until_signal(fds, count, &timeout, child->signal);
	if (ending_signal() && !child->signal) {
		child->signal = ending_signal();
		child->status = BY_SIGNAL + child->signal;
		child->deadline_ns = now_ns() + SECOND;
		if (child->pid && !ending_signal_is_from_terminal())
			kill(child->pid, child->signal);
	}
	if (child->pid)
		reap(child, WNOHANG);
	if (child->deadline_ns && (!child->pid || now_ns() >= child->deadline_ns))
		child->ended = true;
	return child->ended;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}
