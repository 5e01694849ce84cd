/* Overflow signals. Each event that has a period gets a small ring, in which Linux notes every
 * overflow. That tells which events a signal stands for, and whether Linux has throttled one. */
#ifndef P4PMU_BACKEND_PERF_COUNT_OVERFLOW_H
#define P4PMU_BACKEND_PERF_COUNT_OVERFLOW_H

#include "backend/perf/perf.h"

struct overflows;

/* Arm the members of a handle that is open on one thread. `*overflows` is to be closed even after a
 * failure, and before `perf` is. */
int p4pmu_overflows_open(struct overflows **overflows, struct perf *perf, int signal,
			 struct p4pmu_error *why);
void p4pmu_overflows_close(struct overflows *overflows);

/* These three are safe in a signal handler. */
uint64_t p4pmu_overflows_take(struct overflows *overflows, size_t event);
int p4pmu_overflows_rearm(struct overflows *overflows, size_t event, uint64_t period,
			  struct p4pmu_error *why);
/* Whether a member's overflows may have cost it counts. */
bool p4pmu_overflows_spoil(const struct overflows *overflows, const struct perf_member *member);

#endif
