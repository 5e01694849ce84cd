#include "backend/best_effort.h"

#include <stdlib.h>

#include "core/base/error.h"

/* The caller's options for perf, as the backend needs them. */
struct renumbered {
	const struct p4pmu_counters *counters;
	struct p4pmu_perf_options given;
	const char *filters[];
};

static void amend(void *context, size_t event, void *attr)
{
	const struct renumbered *options = context;

	options->given.amend(options->given.context, caller_index(options->counters, event), attr);
}

/* Give the backend the events that have no refusal. */
static void select_events(struct p4pmu_counters *counters, struct renumbered *options)
{
	struct selection *all = counters->selection;
	bool braces_begun = false;

	counters->count = 0;
	for (size_t i = 0; i < counters->asked; i++) {
		braces_begun &= !!(event_of(&all[i].event)->flags & EVENT_GROUPED);
		if (all[i].refusal)
			continue;
		size_t place = all[i].place = counters->count++;

		all[place].origin = i;
		counters->events[place] = all[i].event;
		if (!braces_begun)
			event_of(&counters->events[place])->flags &= ~EVENT_GROUPED;
		braces_begun = true;
		options->filters[place] = options->given.filters ? options->given.filters[i] : NULL;
	}
}

/* Any event would fail so, though the error names the first. */
static bool is_fault_of_handle(const struct p4pmu_error *error)
{
	return !error->event_count || error->code == P4PMU_E_ARGUMENT ||
	       error->code == P4PMU_E_RESOURCES || error->code == P4PMU_E_NO_DEVICE;
}

/* Of events that clash, the last gives way. An event that its overflow would start goes too. */
static int refuse(struct p4pmu_counters *counters, const struct p4pmu_error *error,
		  struct p4pmu_error *why)
{
	struct selection *all = counters->selection;
	size_t index = 0;

	for (size_t i = 0; i < error->event_count; i++)
		index = MAX(index, error->events[i]);
	do {
		if (!all[index].refusal && !(all[index].refusal = malloc(sizeof *error)))
			return p4pmu_fail_memory(why);
		*all[index].refusal = *error;
	} while (++index < counters->asked && event_of(&all[index].event)->flags & EVENT_CASCADE);
	return 0;
}

static int report(const struct p4pmu_error *error, struct p4pmu_error *why)
{
	if (error_is_wanted(why))
		p4pmu_copy_out(why, error, sizeof *error);
	return error->code;
}

static int open_what_opens(struct p4pmu_counters *counters, enum p4pmu_backend backend,
			   struct renumbered *options, struct p4pmu_error *why)
{
	struct p4pmu_error error = { .size = sizeof error };

	for (select_events(counters, options); counters->count; select_events(counters, options)) {
		if (!p4pmu_open_backend(counters, backend, &error))
			break;
		for (size_t i = 0; i < error.event_count; i++)
			error.events[i] = (uint16_t)caller_index(counters, error.events[i]);
		int status = is_fault_of_handle(&error) ? report(&error, why)
							: refuse(counters, &error, why);

		if (status)
			return status;
	}
	return 0;
}

int p4pmu_open_best_effort(struct p4pmu_counters *counters, enum p4pmu_backend backend,
			   struct p4pmu_error *why)
{
	struct p4pmu_perf_options *perf = &counters->perf_options;
	struct renumbered *options =
		malloc(sizeof *options + counters->asked * sizeof options->filters[0]);

	counters->selection = calloc(counters->asked, sizeof *counters->selection);
	if (!options || !counters->selection) {
		free(options);
		return p4pmu_fail_memory(why);
	}
	for (size_t i = 0; i < counters->asked; i++)
		counters->selection[i].event = counters->events[i];
	options->counters = counters;
	options->given = *perf;
	*perf = (struct p4pmu_perf_options){ .amend = perf->amend ? amend : NULL,
					     .context = options,
					     .filters = options->filters };
	int status = open_what_opens(counters, backend, options, why);

	free(options);
	return status;
}

void p4pmu_free_selection(struct p4pmu_counters *counters)
{
	for (size_t i = 0; counters->selection && i < counters->asked; i++)
		free(counters->selection[i].refusal);
	free(counters->selection);
}

void p4pmu_spread_counts(const struct p4pmu_counters *counters, struct p4pmu_count *counts)
{
	static const struct p4pmu_count refused = { .state = P4PMU_COUNT_NEVER_RAN,
						    .flags = P4PMU_COUNT_IS_REFUSED };

	for (size_t i = counters->asked; i--;)
		counts[i] = refusal_of(counters, i) ? refused : counts[backend_index(counters, i)];
}

int p4pmu_counters_refusal(const struct p4pmu_counters *counters, size_t index,
			   struct p4pmu_error *why)
{
	if (!counters || index >= counters->asked)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "there is no such event; give a handle, and the number of one of its "
			    "events");
	return refusal_of(counters, index) ? report(refusal_of(counters, index), why) : 0;
}
