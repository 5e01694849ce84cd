/* Each vendor's metrics. One list of struct p4pmu_metric serves all of a vendor's models: see
 * p4pmu_metric_at(). The top-down formulas are texts, which need no relocations. */
#ifndef P4PMU_PMU_EVTSEL_METRICS_H
#define P4PMU_PMU_EVTSEL_METRICS_H

#include <p4pmu/metric.h>

extern const struct p4pmu_metric p4pmu_amd_metrics[], p4pmu_arm_metrics[];
/* Each ends with NULL. */
extern const char *const p4pmu_intel_topdown[], *const p4pmu_amd_topdown[],
							*const p4pmu_arm_topdown[];

/* clang-format off */
#define IPC { "ipc", "[instructions] / [cycles]", "", "Instructions per cycle" }
#define MISS_RATE(of, misses, all, words) { of "_miss_rate", "100 * " misses " / " all, "%", words }
#define BRANCH_MISS_RATE(misses, all) MISS_RATE("branch", misses, all, "Mispredicted branches")
#define L1I_MISS_RATE(misses, all) \
	MISS_RATE("l1i", misses, all, "Fetches that missed the instruction cache")
#define L2_MISS_RATE(misses, all) MISS_RATE("l2", misses, all, "Requests that missed the L2")

/* The lines of a top-down text. A FOR() names the models that the definitions behind it hold for,
 * each after a space. A later definition of a name replaces an earlier one.
 *
 * A formula has the grammar of a struct p4pmu_formula_set, but without brackets: a word is an event
 * unless it is defined. A model has those metrics of the tree in topdown.c that it defines, and
 * their values here are fractions of 1. */
#define FOR(models) MARK_MODELS models "\n"
#define LET(name, ...) #name "=" #__VA_ARGS__ "\n"
#define WITH_SMT(...) MARK_SMT LET(__VA_ARGS__)
#define WITH_PERF_METRICS(...) MARK_PERF_METRICS LET(__VA_ARGS__)
#define MARK_MODELS "@"
#define MARK_SMT "+"
#define MARK_PERF_METRICS "%"
/* clang-format on */

#endif
