/* What the tests on the real kernel share. */
#ifndef P4PMU_TEST_REAL_H
#define P4PMU_TEST_REAL_H

#include "faults.h"
#include "test.h"

#include <p4pmu/counters.h>

/* The faults of the workload, and room for those of stacks, copied pages and sanitizers. */
enum { PAGES = 1000, SLACK = 600 };

static inline void need_perf_events(void)
{
	struct p4pmu_counters *counters;
	struct p4pmu_error why = NEW_ERROR;
	int status = p4pmu_counters_open(&counters, "page-faults:u", NULL, &why);

	p4pmu_counters_close(counters, NULL);
	if (status == P4PMU_E_PERMISSION || status == P4PMU_E_UNSUPPORTED)
		skip_missing(why.message);
}

#endif
