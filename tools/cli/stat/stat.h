/* The parts of `p4pmu stat`: options, measuring and output. */
#ifndef P4PMU_CLI_STAT_H
#define P4PMU_CLI_STAT_H

#include <p4pmu/counters.h>
#include <p4pmu/metric.h>

#include "common/cli.h"

enum { MAX_PIDS = 64 };

struct chosen_metric {
	const struct p4pmu_metric *metric;
	size_t first_event;
};

/* What to measure, and how to show it. */
struct job {
	struct p4pmu_machine machine;
	const struct p4pmu_event *events;
	size_t event_count;
	struct chosen_metric *metrics;
	size_t metric_count;

	enum p4pmu_backend backend;
	struct p4pmu_plan_options plan;
	char **command; /* or NULL */
	int pids[MAX_PIDS];
	size_t pid_count;
	bool whole_cpus, no_children, rerun;
	const char *cpus; /* NULL is all */
	uint64_t interval_ns;
	unsigned repeats;

	const char *path;      /* of the output, or NULL */
	const char *separator; /* of CSV, or NULL */
	bool json;
	FILE *out; /* NULL until there is something to measure */
};

/* Counts over one stretch of time, or their means over several runs. */
struct result {
	struct p4pmu_count *counts;
	double *deviations; /* of one run; NULL unless there were several */
	unsigned runs;
	uint64_t elapsed_ns;
	uint64_t time_ns; /* of an interval's end since the start; 0 for a total */
};

/* Measure and print. Returns the status to exit with. */
int measure(struct job *job);

/* False after a message. */
bool open_output(struct job *job);
bool print_result(const struct job *job, const struct result *result);
bool close_output(struct job *job);

#endif
