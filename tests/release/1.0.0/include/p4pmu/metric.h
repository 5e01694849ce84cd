/** @file
 * Derived metrics: formulas over events, such as instructions per cycle.
 */
#ifndef P4PMU_METRIC_H
#define P4PMU_METRIC_H

#include <p4pmu/count.h>
#include <p4pmu/event.h>

/** A metric. The library's are const and static; a caller may write more. */
struct p4pmu_metric {
	const char *name;	 /**< Such as "ipc". */
	const char *formula;	 /**< Events in [], whole numbers, `seconds`, + - * / and (). */
	const char *unit;	 /**< May be empty. */
	const char *description; /**< One line. */
};

/** Most events in one formula. */
#define P4PMU_MAX_METRIC_EVENTS 8

/** @return Metric number @p index of @p pmu, or NULL past the end. */
P4PMU_API const struct p4pmu_metric *p4pmu_metric_at(const struct p4pmu_pmu *pmu, size_t index);

/** @return The metric of @p pmu called @p name, or NULL after filling @p why. */
P4PMU_API const struct p4pmu_metric *p4pmu_metric_find(const struct p4pmu_pmu *pmu,
						       const char *name, struct p4pmu_error *why);

/** Give the events of @p metric as one group, in the formula's order. Each gets the
 * @p modifiers, such as "u"; NULL is none.
 * @return How many, or a failure of p4pmu_event_parse(). */
P4PMU_API int p4pmu_metric_events(const struct p4pmu_machine *machine,
				  const struct p4pmu_metric *metric, const char *modifiers,
				  struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS],
				  struct p4pmu_error *why);

/** Work out @p metric from the @p counts of p4pmu_metric_events(), taken over @p elapsed_ns.
 * @return The worst ::p4pmu_count_state among them, with ::P4PMU_COUNT_NEVER_RAN also for a
 * division by zero: then there is no @p value. Or ::P4PMU_E_SYNTAX. */
P4PMU_API int p4pmu_metric_compute(const struct p4pmu_metric *metric,
				   const struct p4pmu_count *counts, uint64_t elapsed_ns,
				   double *value);

#endif
