/* The library's messages name no subcommand or option. These add the ones that help. Each is for
 * one call of the library, and appends to its error only what applies. */
#ifndef P4PMU_CLI_HINTS_H
#define P4PMU_CLI_HINTS_H

#include <p4pmu/host.h>
#include <p4pmu/metric.h>

#include "common/cli.h"

void hint_parse(struct p4pmu_error *why, const struct request *request, const char *text);
void hint_metric(struct p4pmu_error *why, const struct request *request,
		 const struct p4pmu_metric *metric, const char *modifiers);
/* For reserving a register too. */
void hint_plan(struct p4pmu_error *why, const struct request *request);
void hint_open(struct p4pmu_error *why, const struct request *request);

/* What follows the detail of a finding; often nothing. */
const char *finding_hint(const struct p4pmu_finding *finding);
/* Print a note if --rerun would improve these counts of a run without it. */
void suggest_rerun(const struct request *request, const struct p4pmu_count *counts, unsigned passes,
		   bool in_intervals);
/* Print a note if the mock is about to simulate another PMU than the one that --pmu names. */
void suggest_simulator(const struct request *request);

#endif
