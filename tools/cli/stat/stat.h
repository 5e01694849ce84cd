/* The parts of `p4pmu stat`: options, one run, repeats and printing. */
#ifndef P4PMU_CLI_STAT_H
#define P4PMU_CLI_STAT_H

#include <p4pmu/metric.h>

#include "common/cli.h"
#include "common/output.h"

struct chosen_metric {
	const struct p4pmu_metric *metric;
	size_t first_event;
};

/* One call of stat: what to count, how to show it, and what its runs have found. */
struct counting {
	const struct request *request;
	struct chosen_metric *metrics;
	size_t metric_count;
	bool rerun;
	uint64_t interval_ns;
	unsigned repeats;
	const char *separator; /* of CSV, or NULL */
	struct output output;

	struct p4pmu_count *counts; /* of the last run, or with --rerun of the last for each pass */
	unsigned passes;
	char *notes; /* of all handles and runs, each line once; NULL before the first */
	int status;  /* to exit with: the first that was not 0 */
	bool interrupted, detached;
};

/* Counts over one stretch of time, or their means over several runs. */
struct result {
	struct p4pmu_count *counts;
	double *deviations; /* of one run; NULL unless there were several */
	unsigned runs;
	uint64_t elapsed_ns;
	uint64_t time_ns; /* of an interval's end since the start; 0 for a total */
};

/* Count once, starting with `pass`, and add the time taken to `elapsed_ns`. These three return
 * false after a message. */
bool run_once(struct counting *counting, unsigned pass, uint64_t *elapsed_ns);
/* Make all the runs that -r and --rerun ask for, and print their result. */
bool run_all(struct counting *counting);
bool print_result(struct counting *counting, const struct result *result);

#endif
