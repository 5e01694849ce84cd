/* Every call that the backends make to the system. A test copies p4pmu_os() into the front of a
 * struct of its own and replaces some. A failure is minus errno, and EINTR is never one. */
#ifndef P4PMU_BACKEND_LINUX_OS_H
#define P4PMU_BACKEND_LINUX_OS_H

#include <errno.h>
#include <sys/types.h>

#include "core/base/text.h"

struct cpus;
struct epoll_event;
struct perf_event_attr;

enum lock_action {
	LOCK_TRY,     /* take it, or fail with EAGAIN */
	LOCK_TEST,    /* 1 if another open file holds any of it, else 0 */
	LOCK_RELEASE, /* closing the file does so too */
};

/* In place of perf_open()'s pid: the tasks of the cgroup whose folder is open as `fd`. It is its
 * own inverse. */
#define CGROUP_PID(fd) (-2 - (fd))

struct os {
	/* Both give close-on-exec descriptors. O_CREAT makes a file of mode 0600. */
	int (*open)(const struct os *os, const char *path, int flags);
	int (*perf_open)(const struct os *os, const struct perf_event_attr *attr, int pid, int cpu,
			 int group);
	void (*close)(const struct os *os, int fd);
	/* Unlike the others it fails as libc does, with -1 and errno, so that it can be a tail
	 * call: each return after a system call is mispredicted. Call it through os_read(). */
	ssize_t (*read)(const struct os *os, int fd, void *buffer, size_t size);
	ssize_t (*pread)(const struct os *os, int fd, void *buffer, size_t size, uint64_t offset);
	ssize_t (*pwrite)(const struct os *os, int fd, const void *buffer, size_t size,
			  uint64_t offset);
	int (*ioctl)(const struct os *os, int fd, unsigned long request, unsigned long argument);
	/* Send a thread a signal whenever the descriptor has news. Thread 0 is the caller. */
	int (*signal_thread)(const struct os *os, int fd, int tid, int signal);
	/* An exclusive lock on a byte range, owned by the open file and not by the process. */
	int (*lock)(const struct os *os, int fd, enum lock_action action, uint64_t start,
		    uint64_t length);
	/* A shared mapping from offset 0. */
	int (*map)(const struct os *os, int fd, size_t size, bool writable, void **memory);
	/* Private memory that is zero again in the child of a fork(). */
	int (*map_wiped_on_fork)(const struct os *os, size_t size, void **memory);
	void (*unmap)(const struct os *os, void *memory, size_t size);
	/* An epoll set: make one, add or remove a descriptor, and list the ready ones at once. */
	int (*poll_create)(const struct os *os);
	int (*poll_watch)(const struct os *os, int set, int fd, bool watched);
	int (*poll_ready)(const struct os *os, int set, struct epoll_event *ready, int capacity);
	/* Visit the names in a folder in sorted order, hidden ones aside, until one gives
	 * something other than 0. Returns that. */
	int (*list)(const struct os *os, const char *path,
		    int (*visit)(void *context, const char *name), void *context);
	int (*process_id)(const struct os *os);
	/* Of the calling thread. */
	uint64_t (*capabilities)(const struct os *os); /* the effective ones, a bit each */
	int (*get_affinity)(const struct os *os, struct cpus *cpus);
	int (*set_affinity)(const struct os *os, const struct cpus *cpus);
	/* Monotonic nanoseconds. */
	uint64_t (*clock)(const struct os *os);
	/* For less than a second; a signal may end it early. */
	void (*sleep)(const struct os *os, long ns);
	/* EAX, EBX, ECX and EDX of subleaf 0; zero for a leaf that is not there. */
	void (*cpuid)(const struct os *os, uint32_t leaf, uint32_t registers[4]);
	/* The real processor as the ELF loader names it, such as "power8"; may be empty. */
	const char *(*platform)(const struct os *os);
	/* NULL where the processor has no such instructions. */
	uint64_t (*rdpmc)(const struct os *os, uint32_t counter);
	uint64_t (*rdtsc)(const struct os *os);
};

const struct os *p4pmu_os(void);

static ALWAYS_INLINE ssize_t os_read(const struct os *os, int fd, void *buffer, size_t size)
{
	ssize_t got;

	while ((got = os->read(os, fd, buffer, size)) < 0 && errno == EINTR)
		continue;
	return got < 0 ? -errno : got;
}

/* Read a small file as a string without trailing space. Returns its length or minus errno, which
 * is EFBIG if only its start fitted. */
int p4pmu_read_file(const struct os *os, char *text, size_t size, const char *path_format, ...)
	PRINTF_LIKE(4, 5);

/* The number that a file holds, in decimal or after 0x, or `otherwise`. */
long long p4pmu_read_number(const struct os *os, long long otherwise, const char *path_format, ...)
	PRINTF_LIKE(3, 4);

/* FAIL() for a failed call that has no better explanation: "cannot ACTION: strerror". Knows the
 * cure for running out of descriptors or memory. `error` is a positive errno. */
int p4pmu_fail_errno(struct p4pmu_error *why, int error, const char *action) COLD;

static inline int p4pmu_fail_memory(struct p4pmu_error *why)
{
	p4pmu_fail_errno(why, ENOMEM, "open the events");
	return P4PMU_E_RESOURCES;
}

#endif
