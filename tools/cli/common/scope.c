#include "common/scope.h"

#include <limits.h>
#include <string.h>

void add_pids(struct request *request, char *list)
{
	while (list) {
		int pid = (int)number_option("-p", strsep(&list, ","), 1, INT_MAX);
		size_t place = 0;

		while (place < request->pid_count && request->pids[place] != pid)
			place++;
		if (place < request->pid_count)
			continue;
		if (request->pid_count < MAX_PIDS)
			request->pids[request->pid_count++] = pid;
		else
			usage_error("-p takes at most %d processes", MAX_PIDS);
	}
}

void choose_cpus(struct request *request, const char *list)
{
	unsigned first, last;
	int used;

	request->whole_cpus = true;
	request->cpus = list;
	for (const char *at = list;; at++) {
		int numbers = sscanf(at, "%9u %n-%9u %n", &first, &used, &last, &used);

		if (numbers < 1 || (numbers == 2 && last < first) || (*(at += used) && *at != ','))
			usage_error("-C takes a list of CPUs such as 0-3,8, not '%s'", list);
		if (!*at)
			return;
	}
}

void check_scope(const struct request *request)
{
	if (request->pid_count && request->whole_cpus)
		usage_error("-p measures processes, and -a and -C measure CPUs; give one of them");
	if (request->pid_count && request->backend != P4PMU_BACKEND_PERF)
		usage_error("only the perf backend can follow a process; drop -p or --backend");
	if (!request->command && !request->pid_count && !request->whole_cpus &&
	    request->backend != P4PMU_BACKEND_MOCK)
		usage_error(
			"there is nothing to measure; give a command after --, or -p, -a or -C");
}

struct p4pmu_scope scope_of(const struct request *request, size_t index, int child)
{
	struct p4pmu_scope scope = { .size = sizeof scope };

	if (request->whole_cpus || request->backend == P4PMU_BACKEND_MSR) {
		scope.kind = P4PMU_SCOPE_CPUS;
		scope.cpus = request->cpus;
	} else if (request->backend == P4PMU_BACKEND_PERF) {
		/* A command starts as one thread. That and its children need no look at /proc. */
		scope.kind = request->pid_count || request->no_children ? P4PMU_SCOPE_PROCESS
									: P4PMU_SCOPE_THREAD;
		scope.pid = request->pid_count ? request->pids[index] : child;
		scope.flags = (request->no_children ? 0 : P4PMU_SCOPE_CHILDREN) |
			      (request->pid_count ? 0 : P4PMU_SCOPE_AT_EXEC);
	}
	return scope;
}
