/* The threads of a process, from /proc. */
#ifndef P4PMU_BACKEND_LINUX_THREADS_H
#define P4PMU_BACKEND_LINUX_THREADS_H

#include "backend/linux/os.h"

/* Visit each thread of process `pid` (0 is the caller) by the id that system calls take. visit()
 * returns 0 or minus errno. Returns 0 or a failure. */
int p4pmu_threads_visit(const struct os *os, int pid, int (*visit)(void *context, int thread),
			void *context, struct p4pmu_error *why);

/* A thread that is being made has had its events copied, or not, before /proc shows it. Wait a
 * moment for the threads that may be in the midst of making one. */
void p4pmu_threads_await_births(const struct os *os, int pid);

#endif
