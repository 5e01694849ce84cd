/* Running the command, for the benchmarks that time it. */
#ifndef P4PMU_BENCH_COMMAND_H
#define P4PMU_BENCH_COMMAND_H

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "timing.h"

struct run {
	double nanoseconds, cpu_nanoseconds;
	long peak_kib;
};

static inline struct run run_quietly(char **arguments, int input)
{
	posix_spawn_file_actions_t actions;
	struct rusage usage;
	struct timeval cpu;
	double start = now();
	int status;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	if (posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ) ||
	    wait4(child, &status, 0, &usage) < 0 || status)
		give_up("p4pmu failed; this user may not be allowed to count");
	posix_spawn_file_actions_destroy(&actions);
	timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
	return (struct run){ now() - start, (double)cpu.tv_sec * 1e9 + (double)cpu.tv_usec * 1e3,
			     usage.ru_maxrss };
}

#endif
