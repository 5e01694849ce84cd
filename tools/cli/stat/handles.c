#include "stat/handles.h"

#include <stdlib.h>
#include <string.h>

struct handle {
	struct p4pmu_counters *counters;
	struct p4pmu_counters_info info;
	size_t *events; /* their places in the request */
	size_t *parts;	/* with a breakdown, stat's part for each of its own */
};

static void add_hints(const struct counting *counting, const struct handle *handle,
		      struct p4pmu_error *why)
{
	for (size_t i = 0; i < why->event_count; i++)
		why->events[i] = (uint16_t)handle->events[why->events[i]];
	add_hint(why, counting->request);
	add_metric_hint(counting, why);
}

/* Keep the reasons of the optional events. Any other fails the run, as does a lack of all. */
static int keep_refusals(const struct counting *counting, const struct handle *handle,
			 struct p4pmu_error *why)
{
	bool has_none = handle->info.refused == handle->info.events && !counting->keep_going;

	for (size_t i = 0; i < handle->info.events; i++) {
		struct event_role *role = &counting->roles[handle->events[i]];

		if (!p4pmu_counters_refusal(handle->counters, i, why) || role->refusal)
			continue;
		if (!role->is_optional || has_none)
			return why->code;
		add_hints(counting, handle, why);
		role->refusal = copy_of(why->message, sizeof why->message);
	}
	return 0;
}

/* Open the events that share the cgroup of event `first`. */
static int open_events(const struct counting *counting, struct handle *handle, size_t first,
		       struct p4pmu_counters_options options, struct p4pmu_error *why)
{
	const struct request *request = counting->request;
	struct p4pmu_event *events = zeroed(request->event_count, sizeof *events);
	const char **filters = zeroed(request->event_count, sizeof *filters);
	const struct p4pmu_perf_options perf = { .size = sizeof perf, .filters = filters };
	size_t count = 0;

	handle->events = zeroed(request->event_count, sizeof *handle->events);
	for (size_t i = first; i < request->event_count; i++) {
		if (counting->roles[i].time ||
		    !share_cgroup(&counting->roles[first], &counting->roles[i]))
			continue;
		options.flags |= counting->roles[i].is_optional ? P4PMU_COUNTERS_BEST_EFFORT : 0;
		filters[count] =
			request->filters && i < P4PMU_MAX_EVENTS ? request->filters[i] : NULL;
		handle->events[count] = i;
		events[count++] = request->events[i];
	}
	options.perf = request->filters ? &perf : NULL;
	int status = p4pmu_counters_open_events(&handle->counters, events, count, &options, why);

	free(filters);
	free(events);
	if (status)
		return status;
	p4pmu_counters_describe(handle->counters, &handle->info);
	return keep_refusals(counting, handle, why);
}

/* All handles have the same CPUs, so those of the first that has any are counted. */
static bool find_parts(struct counting *counting, struct handle *handle)
{
	const bool has_new_cpus = !counting->part_count;
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_part piece;

	handle->parts = zeroed(handle->info.parts, sizeof *handle->parts);
	for (size_t i = 0; counting->breakdown && i < handle->info.parts; i++)
		if (!succeeded(p4pmu_counters_read_part(handle->counters, i, &piece, NULL, 0, &why),
			       &why) ||
		    (handle->parts[i] = find_part(counting, piece, has_new_cpus)) == SIZE_MAX)
			return false;
	return true;
}

static bool add_handle(struct handles *handles, size_t first, struct p4pmu_scope scope)
{
	struct counting *counting = handles->counting;
	const struct request *request = counting->request;
	struct p4pmu_error why = { .size = sizeof why };
	const struct p4pmu_counters_options options = {
		.size = sizeof options,
		.backend = request->backend,
		.flags = counting->rerun ? P4PMU_COUNTERS_BY_PASS : 0,
		/* Those of cgroups may differ in their passes, and get theirs after the open. */
		.first_pass = counting->cgroups.count ? 0 : handles->pass,
		.machine = &request->machine,
		.scope = &scope,
		.plan = &request->plan,
	};

	scope.cgroup = counting->roles[first].cgroup;
	if (counting->delay_ns)
		scope.flags &= ~(uint32_t)P4PMU_SCOPE_AT_EXEC;
	handles->list = resize(handles->list, handles->count + 1, sizeof *handles->list);
	struct handle *handle = &handles->list[handles->count++];

	*handle = (struct handle){ .info.size = sizeof handle->info };
	if (open_events(counting, handle, first, options, &why)) {
		/* Of the list of CPUs, as events have been parsed. */
		if (why.code == P4PMU_E_SYNTAX && !why.event_count)
			counting->status = EXIT_USAGE;
		add_hints(counting, handle, &why);
		message("%s", why.message);
		return false;
	}
	if (handle->info.passes > handles->passes)
		handles->passes = handle->info.passes;
	if (handle->info.safe_ns < handles->safe_ns)
		handles->safe_ns = handle->info.safe_ns;
	handles->sim = p4pmu_counters_sim(handle->counters);
	return find_parts(counting, handle);
}

static bool is_first_of_cgroup(const struct event_role *roles, size_t index)
{
	for (size_t i = index; i--;)
		if (!roles[i].time && share_cgroup(&roles[i], &roles[index]))
			return false;
	return !roles[index].time;
}

bool open_handles(struct handles *handles, struct counting *counting, int child, unsigned pass)
{
	const struct request *request = counting->request;
	size_t task = 0;

	*handles =
		(struct handles){ .counting = counting,
				  .scratch = zeroed(request->event_count, sizeof *handles->scratch),
				  .passes = 1,
				  .pass = pass,
				  .safe_ns = UINT64_MAX };
	do {
		for (size_t i = 0; i < request->event_count; i++)
			if (is_first_of_cgroup(counting->roles, i) &&
			    !add_handle(handles, i, scope_of(request, task, child)))
				return false;
	} while (++task < request->pid_count);
	finish_parts(counting);
	return !counting->cgroups.count || select_pass(handles, pass);
}

bool for_each_handle(const struct handles *handles,
		     int (*act)(struct p4pmu_counters *, struct p4pmu_error *))
{
	struct p4pmu_error why = { .size = sizeof why };
	bool good = true;

	for (size_t i = 0; i < handles->count; i++)
		good &= succeeded(act(handles->list[i].counters, &why), &why);
	return good;
}

bool select_pass(struct handles *handles, unsigned pass)
{
	struct p4pmu_error why = { .size = sizeof why };
	int status = 0;

	handles->pass = pass % handles->passes;
	for (size_t i = 0; !status && i < handles->count; i++)
		status = p4pmu_counters_select(handles->list[i].counters,
					       handles->pass % handles->list[i].info.passes, &why);
	return succeeded(status, &why);
}

static void add_count(struct p4pmu_count *sum, const struct p4pmu_count *count)
{
	if (sum->flags & P4PMU_COUNT_IS_ABSENT) {
		*sum = *count;
	} else if (!(count->flags & P4PMU_COUNT_IS_ABSENT)) {
		sum->raw += count->raw;
		sum->enabled_ns += count->enabled_ns;
		sum->running_ns += count->running_ns;
		sum->flags |= count->flags;
		p4pmu_count_interval(NULL, sum, sum);
	}
}

static bool read_handle(const struct handles *handles, const struct handle *handle,
			struct p4pmu_count *totals)
{
	const struct counting *counting = handles->counting;
	const size_t count = handle->info.events;
	struct p4pmu_error why = { .size = sizeof why };

	for (size_t part = 0; part < (counting->breakdown ? handle->info.parts : 1); part++) {
		struct p4pmu_count *sums =
			totals + (counting->breakdown
					  ? handle->parts[part] * counting->request->event_count
					  : 0);
		int status = counting->breakdown
				     ? p4pmu_counters_read_part(handle->counters, part, NULL,
								handles->scratch, count, &why)
				     : p4pmu_counters_read(handle->counters, handles->scratch,
							   count, &why);

		if (!succeeded(status, &why))
			return false;
		for (size_t i = 0; i < count; i++)
			add_count(&sums[handle->events[i]], &handles->scratch[i]);
	}
	return true;
}

bool read_handles(const struct handles *handles, struct p4pmu_count *totals)
{
	const struct counting *counting = handles->counting;
	const struct p4pmu_count absent = { .state = P4PMU_COUNT_NEVER_RAN,
					    .flags = P4PMU_COUNT_IS_ABSENT },
				 refused = { .state = P4PMU_COUNT_NEVER_RAN,
					     .flags = P4PMU_COUNT_IS_REFUSED };

	for (size_t i = 0; i < counts_in(counting); i++)
		totals[i] = absent;
	for (size_t i = 0; i < handles->count; i++)
		if (!read_handle(handles, &handles->list[i], totals))
			return false;
	/* One process that refuses an event would leave a gap in its sum. */
	for (size_t i = 0; i < counts_in(counting); i++)
		if (counting->roles[i % counting->request->event_count].refusal)
			totals[i] = refused;
	return true;
}

static void keep_handle_notes(const struct handles *handles, const struct handle *handle,
			      const struct p4pmu_count *of_part)
{
	const struct p4pmu_count *counts = of_part ? handles->scratch : NULL;

	for (size_t i = 0; of_part && i < handle->info.events; i++)
		handles->scratch[i] = of_part[handle->events[i]];
	size_t size = (size_t)p4pmu_counters_notes(handle->counters, counts, NULL, 0) + 1;
	char *notes = resize(NULL, size, 1);

	p4pmu_counters_notes(handle->counters, counts, notes, size);
	keep_notes(handles->counting, notes);
	free(notes);
}

void keep_handles_notes(const struct handles *handles, const struct p4pmu_count *totals)
{
	const struct counting *counting = handles->counting;

	for (size_t i = 0; i < handles->count; i++)
		for (size_t part = 0; part < (totals ? counting->part_count : 1); part++)
			keep_handle_notes(handles, &handles->list[i],
					  totals ? totals + part * counting->request->event_count
						 : NULL);
}

bool close_handles(struct handles *handles)
{
	bool good = for_each_handle(handles, p4pmu_counters_close);

	for (size_t i = 0; i < handles->count; i++) {
		free(handles->list[i].events);
		free(handles->list[i].parts);
	}
	free(handles->list);
	free(handles->scratch);
	return good;
}
