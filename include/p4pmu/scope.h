/** @file
 * Whose activity to measure.
 */
#ifndef P4PMU_SCOPE_H
#define P4PMU_SCOPE_H

#include <p4pmu/api.h>

/** What a scope covers. */
enum p4pmu_scope_kind {
	P4PMU_SCOPE_THREAD = 0,	 /**< One thread, on any CPU. */
	P4PMU_SCOPE_PROCESS = 1, /**< Every thread of a process, present and future. */
	P4PMU_SCOPE_CPUS = 2,	 /**< Everything that runs on a set of CPUs. */
};

/** What p4pmu_scope::flags may hold, for a thread or a process. */
enum p4pmu_scope_flag {
	P4PMU_SCOPE_CHILDREN = 1, /**< Also the threads and processes that it starts from now on. */
	P4PMU_SCOPE_AT_EXEC = 2,  /**< Start by itself at its next exec. */
};

/** A scope. NULL stands for the calling thread. */
struct p4pmu_scope {
	uint32_t size;	  /**< sizeof this struct. */
	uint32_t kind;	  /**< A ::p4pmu_scope_kind. */
	uint32_t flags;	  /**< ::p4pmu_scope_flag bits. */
	int32_t pid;	  /**< The thread or process; 0 is the caller. */
	const char *cpus; /**< For ::P4PMU_SCOPE_CPUS, a list such as "0-3,8"; NULL is all. */
	/** For ::P4PMU_SCOPE_CPUS, only the tasks of this cgroup and of those below it, or NULL. It
	 * is a path as in /proc/PID/cgroup, or that of its folder. */
	const char *cgroup;
};

#endif
