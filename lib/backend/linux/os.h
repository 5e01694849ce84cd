/* Every call that the backends make to the system. A test copies p4pmu_os() into the front of a
 * struct of its own and replaces some. A failure is minus errno, and EINTR is never one. */
#ifndef P4PMU_BACKEND_LINUX_OS_H
#define P4PMU_BACKEND_LINUX_OS_H

#include <sys/types.h>

#include "core/base/text.h"

struct perf_event_attr;

/* Linux's own ceiling. */
enum { MAX_CPUS = 8192 };

/* Laid out as the kernel's affinity mask. */
struct cpus {
	unsigned long words[MAX_CPUS / (8 * sizeof(unsigned long))];
};

enum lock_action {
	LOCK_WAIT,    /* take it, waiting for the holder */
	LOCK_TRY,     /* take it, or fail with EAGAIN */
	LOCK_TEST,    /* 1 if another open file holds any of it, else 0 */
	LOCK_RELEASE, /* closing the file does so too */
};

struct os {
	/* Both give close-on-exec descriptors. O_CREAT makes a file of mode 0600. */
	int (*open)(const struct os *os, const char *path, int flags);
	int (*perf_open)(const struct os *os, const struct perf_event_attr *attr, int pid, int cpu,
			 int group);
	void (*close)(const struct os *os, int fd);
	ssize_t (*read)(const struct os *os, int fd, void *buffer, size_t size);
	ssize_t (*pread)(const struct os *os, int fd, void *buffer, size_t size, uint64_t offset);
	ssize_t (*pwrite)(const struct os *os, int fd, const void *buffer, size_t size,
			  uint64_t offset);
	int (*ioctl)(const struct os *os, int fd, unsigned long request, unsigned long argument);
	/* An exclusive lock on a byte range, owned by the open file and not by the process. */
	int (*lock)(const struct os *os, int fd, enum lock_action action, uint64_t start,
		    uint64_t length);
	/* A shared mapping from offset 0. */
	int (*map)(const struct os *os, int fd, size_t size, bool writable, void **memory);
	void (*unmap)(const struct os *os, void *memory, size_t size);
	/* Visit the names in a folder in sorted order, hidden ones aside, until one gives
	 * something other than 0. Returns that. */
	int (*list)(const struct os *os, const char *path,
		    int (*visit)(void *context, const char *name), void *context);
	/* Of the calling thread. */
	int (*get_affinity)(const struct os *os, struct cpus *cpus);
	int (*set_affinity)(const struct os *os, const struct cpus *cpus);
	/* Monotonic nanoseconds. */
	uint64_t (*clock)(const struct os *os);
	/* EAX, EBX, ECX and EDX of subleaf 0; zero for a leaf that is not there. */
	void (*cpuid)(const struct os *os, uint32_t leaf, uint32_t registers[4]);
	/* The real processor as the ELF loader names it, such as "power8"; may be empty. */
	const char *(*platform)(const struct os *os);
	/* NULL where the processor has no such instructions. */
	uint64_t (*rdpmc)(const struct os *os, uint32_t counter);
	uint64_t (*rdtsc)(const struct os *os);
};

const struct os *p4pmu_os(void);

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

enum { CPUS_PER_WORD = 8 * sizeof(unsigned long) };

static inline bool cpus_has(const struct cpus *cpus, int cpu)
{
	return cpus->words[cpu / CPUS_PER_WORD] >> cpu % CPUS_PER_WORD & 1;
}

static inline void cpus_add(struct cpus *cpus, int cpu)
{
	cpus->words[cpu / CPUS_PER_WORD] |= 1UL << cpu % CPUS_PER_WORD;
}

/* The first CPU above `after`, or -1. */
int p4pmu_cpus_next(const struct cpus *cpus, int after);
unsigned p4pmu_cpus_count(const struct cpus *cpus);

// NOLINTNEXTLINE(bugprone-macro-parentheses): `cpu` is declared here
#define FOR_EACH_CPU(cpu, cpus) for (int cpu = -1; ((cpu) = p4pmu_cpus_next(cpus, cpu)) >= 0;)

/* Read a list such as "0-3,8". False if it is malformed or empty. */
bool p4pmu_cpus_parse(const char *text, struct cpus *cpus);

/* Read such a list from a file. False, with no CPUs, if there is none. */
bool p4pmu_cpus_read(const struct os *os, struct cpus *cpus, const char *path_format, ...)
	PRINTF_LIKE(3, 4);

/* The CPUs that are online; without sysfs, those that the caller may run on. */
void p4pmu_cpus_online(const struct os *os, struct cpus *cpus);

/* The hardware threads of a CPU's core, itself included. The lowest is thread 0. */
void p4pmu_cpus_siblings(const struct os *os, int cpu, struct cpus *siblings);

#endif
