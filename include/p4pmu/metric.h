/** @file
 * Derived metrics: formulas over events, such as instructions per cycle and the top-down tree.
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

/** @return Metric number @p index of @p pmu, or NULL past the end. The top-down metrics depend on
 * the machine, and come from p4pmu_topdown_at(). */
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

/** A buffer of this size holds the longest formula of a set. */
#define P4PMU_MAX_FORMULA_TEXT 3072
/** Most events in one formula of a set. */
#define P4PMU_MAX_FORMULA_EVENTS 32

/** The events of several formulas: each once, and all in one group. Beyond p4pmu_metric::formula,
 * these may have decimals, `a > b` (1 or 0), `min(a, b)`, `max(a, b)`, `if(condition, a, b)` and
 * `ratio(a, b)`, which is 0 if `b` is. */
struct p4pmu_formula_set {
	uint32_t size;			     /**< sizeof this struct. */
	uint32_t count;			     /**< Entries used in @c events; starts at 0. */
	const struct p4pmu_machine *machine; /**< What the events are parsed for. */
	const char *modifiers;		     /**< For each event, such as "u"; NULL is none. */
	struct p4pmu_event *events;	     /**< The caller's array. */
	size_t capacity;		     /**< Its length. */
};

/** Append those events of @p formula that @p set lacks. A failure adds none.
 * @return 0, ::P4PMU_E_SYNTAX, ::P4PMU_E_SPACE, or a failure of p4pmu_event_parse(). */
P4PMU_API int p4pmu_formula_add(struct p4pmu_formula_set *set, const char *formula,
				struct p4pmu_error *why);

/** Work out @p formula from the @p counts of all events of @p set, taken over @p elapsed_ns.
 * @return As p4pmu_metric_compute(), by the formula's own events. ::P4PMU_E_ARGUMENT if the set
 * lacks one of them. */
P4PMU_API int p4pmu_formula_compute(const struct p4pmu_formula_set *set, const char *formula,
				    const struct p4pmu_count *counts, uint64_t elapsed_ns,
				    double *value);

/** The bits of p4pmu_machine::counters that stand for Intel's PERF_METRICS register. Only the perf
 * backend reads it; for the others, ask for the top-down formulas of a machine without them. */
#define P4PMU_PERF_METRICS_COUNTERS UINT64_C(0x00ff000000000000)

/** One metric of the top-down tree. Its value is in per cent. */
struct p4pmu_topdown_node {
	uint32_t size;	 /**< sizeof this struct. */
	uint32_t level;	 /**< 1 or 2. */
	char name[48];	 /**< The vendor's, such as "retiring". */
	char parent[48]; /**< Empty at level 1. */
	/** What 100 per cent is: all "slots", all "cycles", or the "stalls" that the parent stands
	 * for, in cycles. */
	char share_of[8];
	char description[96];		      /**< One line. */
	char formula[P4PMU_MAX_FORMULA_TEXT]; /**< For a ::p4pmu_formula_set. */
};

/** Fill @p node with number @p index of the top-down metrics that @p names asks for. A parent comes
 * before its children. @p names is a list with commas, in any letter case, of "topdown" (level 1),
 * "topdown2" (levels 1 and 2) and single metrics; perf's "TopdownL1" and "tma_retiring" work too.
 * The formulas follow the machine's ::P4PMU_MACHINE_HT and its counters.
 * @return 1, 0 past the end, ::P4PMU_E_NAME, or ::P4PMU_E_UNSUPPORTED for a name that only other
 * models have. */
P4PMU_API int p4pmu_topdown_at(const struct p4pmu_machine *machine, const char *names, size_t index,
			       struct p4pmu_topdown_node *node, struct p4pmu_error *why);

#endif
