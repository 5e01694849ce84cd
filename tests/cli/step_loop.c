/* step-loop ROUNDS: single-step the self-test's plain loop, and print how many instructions the
 * process ran. Also runs the other loops. Exits with 77 if it cannot trace. */
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cli.h"
#include "selftest/loops.h"

/* All that the loops need of the command. */
void *zeroed(size_t count, size_t size)
{
	return calloc(count, size);
}

int main(int argc, char **argv)
{
	unsigned long rounds = argc == 2 ? strtoul(argv[1], NULL, 10) : 0, steps = 0;
	int status = 0;

	if (!rounds)
		return 2;
	run_loop(LOOP_SPLIT_STORES, rounds);
	run_loop(LOOP_BUS, rounds);
	pid_t child = fork();

	if (!child) {
		if (!has_plain_loop || ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			_exit(77);
		raise(SIGSTOP);
		run_loop(LOOP_PLAIN, rounds);
		_exit(0);
	}
	for (; waitpid(child, &status, 0) == child && WIFSTOPPED(status); steps++) {
		if (ptrace(PTRACE_SINGLESTEP, child, NULL, NULL)) {
			kill(child, SIGKILL);
			return 77;
		}
	}
	printf("%lu\n", steps);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
