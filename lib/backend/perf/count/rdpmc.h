/* Reading a thread's own counters without a system call. */
#ifndef P4PMU_BACKEND_PERF_COUNT_RDPMC_H
#define P4PMU_BACKEND_PERF_COUNT_RDPMC_H

#include "backend/perf/perf.h"

/* RDPMC reads the CPU that executes it, so it serves only the thread that opened the events. */
struct rdpmc_owner;

/* Remember the calling thread. NULL if that cannot be done. */
struct rdpmc_owner *p4pmu_rdpmc_own(const struct os *os);
void p4pmu_rdpmc_disown(const struct os *os, struct rdpmc_owner *owner);
bool p4pmu_rdpmc_owned(const struct rdpmc_owner *owner);

/* The event's page, or NULL if the kernel does not offer both RDPMC and the times. */
struct perf_event_mmap_page *p4pmu_rdpmc_map(const struct os *os, int fd);
void p4pmu_rdpmc_unmap(const struct os *os, const struct rdpmc_owner *owner,
		       struct perf_event_mmap_page *page);

struct reading {
	uint64_t raw, enabled_ns, running_ns;
};

/* Read an enabled event. False if only the system call can do that now. */
bool p4pmu_rdpmc_read(const struct os *os, const volatile struct perf_event_mmap_page *page,
		      struct reading *reading);

#endif
