/* `p4pmu stat`: which event counts in which cgroup. As in perf, -G follows its events, and has one
 * name for all of them, or one for each. */
#include <string.h>

#include "stat/stat.h"

void add_cgroup_option(struct counting *counting, char *names)
{
	struct cgroup_options *options = &counting->cgroups;

	options->list = resize(options->list, options->count + 1, sizeof *options->list);
	options->list[options->count++] =
		(struct cgroup_option){ names, counting->request->inputs.count };
}

/* A single name that is not between two -e also covers the metrics and the default events. */
void finish_cgroup_options(struct counting *counting)
{
	struct cgroup_option *only = counting->cgroups.list;

	if (counting->cgroups.count == 1 && !strchr(only->names, ',') &&
	    (!only->inputs_before || only->inputs_before == counting->request->inputs.count))
		only->inputs_before = SIZE_MAX;
}

static void assign_names(struct event_role *roles, size_t count, char *names)
{
	bool is_for_all = !strchr(names, ',');

	if (!count)
		usage_error("-G belongs behind the -e that it is for");
	for (size_t i = 0; names && i < count; i++) {
		const char *name = is_for_all ? names : strsep(&names, ",");

		roles[i].cgroup = name[0] ? name : NULL;
	}
	if (names && !is_for_all)
		usage_error("-G has more names than there are events before it; give one for each "
			    "event, or one for all");
}

bool share_cgroup(const struct event_role *a, const struct event_role *b)
{
	return a->cgroup && b->cgroup ? !strcmp(a->cgroup, b->cgroup) : a->cgroup == b->cgroup;
}

void assign_cgroups(struct counting *counting)
{
	const struct request *request = counting->request;
	size_t first = 0;

	for (size_t i = 0; i < counting->cgroups.count; i++) {
		size_t inputs = counting->cgroups.list[i].inputs_before;
		size_t end = inputs == SIZE_MAX ? request->event_count
			     : inputs		? request->inputs.list[inputs - 1].end
						: 0;

		assign_names(counting->roles + first, end - first, counting->cgroups.list[i].names);
		first = end;
	}
	for (size_t i = 1; counting->cgroups.count && i < request->event_count; i++) {
		struct p4pmu_event_info info = { .size = sizeof info };

		p4pmu_event_describe(&request->events[i], &info);
		if (info.flags & P4PMU_EVENT_GROUPED &&
		    !share_cgroup(&counting->roles[i - 1], &counting->roles[i]))
			usage_error("events in braces count together; give them the same cgroup");
	}
}
