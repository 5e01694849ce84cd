#include "common/signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static sigset_t first_mask, handled;
static struct sigaction first_actions[NSIG];

static volatile sig_atomic_t caught, from_terminal;

static bool terminates(int number)
{
	return number != SIGCHLD && number != SIGCONT && number != SIGURG && number != SIGWINCH &&
	       number != SIGTSTP && number != SIGTTIN && number != SIGTTOU;
}

static bool can_be_fault(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
	       number == SIGTRAP || number == SIGSYS || number == SIGABRT;
}

static void only_interrupt(int number)
{
	(void)number;
}

/* The command has a second to end, and a slow reader a little longer. The alarm then repeats, as
 * any number of writes may still block. */
static void interrupt_blocked_calls_soon(void)
{
	const struct itimerval alarms = { .it_value = { 1, 500000 }, .it_interval = { 0, 10000 } };

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = only_interrupt }, NULL);
	setitimer(ITIMER_REAL, &alarms, NULL);
}

static void take_note(int number, siginfo_t *info, void *context)
{
	const int error = errno;
	const bool from_kernel = info->si_code > 0;
	const bool from_self = !from_kernel && info->si_pid == getpid();

	(void)context;
	if (can_be_fault(number) && (from_kernel || from_self)) {
		/* The program itself is broken, and cannot go on. */
		sigaction(number, &first_actions[number], NULL);
		raise(number);
	} else if (from_self && (number == SIGPIPE || number == SIGXFSZ)) {
		/* The write that raised it fails, which is enough. */
	} else if (number != SIGCHLD && !caught) {
		caught = number;
		from_terminal =
			from_kernel && (number == SIGINT || number == SIGQUIT || number == SIGHUP);
		interrupt_blocked_calls_soon();
	}
	errno = error;
}

/* nohup and its like are obeyed. But a script ignores SIGINT and SIGQUIT in all that it starts with
 * `&`, and still expects `kill -INT` to end a measurement. */
static bool is_wanted(int number)
{
	return number == SIGCHLD || number == SIGINT || number == SIGQUIT ||
	       (terminates(number) && first_actions[number].sa_handler != SIG_IGN);
}

void catch_signals(void)
{
	struct sigaction action = { .sa_sigaction = take_note,
				    .sa_flags = SA_SIGINFO | SA_RESTART };
	sigset_t mask;

	sigfillset(&action.sa_mask);
	sigemptyset(&handled);
	/* sigaction() refuses SIGKILL, SIGSTOP and the C library's own. */
	for (int number = 1; number < NSIG; number++)
		if (!sigaction(number, NULL, &first_actions[number]) && is_wanted(number) &&
		    !sigaction(number, &action, NULL))
			sigaddset(&handled, number);
	/* SIGCHLD is held for the next poll, which would otherwise miss it. */
	sigemptyset(&mask);
	sigaddset(&mask, SIGCHLD);
	sigprocmask(SIG_SETMASK, &mask, &first_mask);
}

int ending_signal(void)
{
	return caught;
}

bool ending_signal_is_from_terminal(void)
{
	return from_terminal;
}

int failure_status(int status)
{
	return caught ? BY_SIGNAL + caught : status;
}

void poll_until_signal(struct pollfd *fds, size_t count, const struct timespec *timeout, int known)
{
	sigset_t before, none;

	sigemptyset(&none);
	sigprocmask(SIG_BLOCK, &handled, &before);
	if (caught == known)
		ppoll(fds, count, timeout, &none);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

pid_t fork_with_signals_held(void)
{
	sigset_t before;

	sigprocmask(SIG_BLOCK, &handled, &before);
	pid_t pid = fork();

	if (pid)
		sigprocmask(SIG_SETMASK, &before, NULL);
	return pid;
}

void restore_signals(void)
{
	for (int number = 1; number < NSIG; number++)
		if (sigismember(&handled, number) > 0 || number == SIGALRM)
			sigaction(number, &first_actions[number], NULL);
	sigprocmask(SIG_SETMASK, &first_mask, NULL);
}
