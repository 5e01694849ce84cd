/* Tracepoints, by name and by pattern. */
#include <stdio.h>

#include "backend/host/sysfs_events.h"
#include "core/base/error.h"

static int refuse_long_name(struct p4pmu_error *why)
{
	return FAIL(
		why, P4PMU_E_LIMIT,
		"a tracepoint's name is too long for an event; drop its name= and its terms, or "
		"write it as 2:ID");
}

/* perf opens a tracepoint by its id, which some of ftrace's own lack. */
long long p4pmu_tracepoint_id(const struct os *os, const char *root, const char *system,
			      const char *name)
{
	return p4pmu_read_number(os, -1, "%s/%s/%s/id", root, system, name);
}

static int make_event(struct host_event *event, const char *system, const char *name, long long id,
		      struct p4pmu_error *why)
{
	char label[2 * NAME_SIZE];

	snprintf(label, sizeof label, "%s:%s", system, name);
	event->event.type = TYPE_TRACEPOINT;
	event->event.config = (uint64_t)id;
	event->event.extra = 0;
	return p4pmu_relabel(event, label) ? 0 : refuse_long_name(why);
}

int p4pmu_read_tracepoint(const struct os *os, const char *root, const char *system,
			  struct token name, struct host_event *event, struct p4pmu_error *why)
{
	struct search search = { .nearest.typo = name };
	long long id = p4pmu_find_name(os, &search, root, system, "")
			       ? p4pmu_tracepoint_id(os, root, system, search.found)
			       : -1;

	if (id >= 0)
		return make_event(event, system, search.found, id, why);
	p4pmu_error_set(why, P4PMU_E_NAME, "%s has no tracepoint '%.*s' that this user can read",
			system, SHOW(name));
	p4pmu_error_suggest(why, &search.nearest);
	p4pmu_error_append(why, "; choose one of those in %s/%s", root, system);
	return P4PMU_E_NAME;
}

/* A walk over the tracepoints that match a pattern. It ends when add() gives other than 0. */
struct walk {
	const struct os *os;
	const struct host_event *pattern;
	int (*add)(void *list, const struct host_event *event);
	void *list;
	struct p4pmu_error *why;
	struct token systems, names;
	const char *root, *system;
	int status;
};

static int visit_tracepoint(void *context, const char *name)
{
	struct walk *walk = context;
	struct host_event event = *walk->pattern;
	long long id = p4pmu_fits_pattern(walk->names, name)
			       ? p4pmu_tracepoint_id(walk->os, walk->root, walk->system, name)
			       : -1;

	if (id >= 0 && !(walk->status = make_event(&event, walk->system, name, id, walk->why)))
		walk->status = walk->add(walk->list, &event);
	return walk->status != 0;
}

static int visit_system(void *context, const char *system)
{
	struct walk *walk = context;

	walk->system = system;
	if (p4pmu_fits_pattern(walk->systems, system))
		p4pmu_list_below(walk->os, walk->root, system, "", visit_tracepoint, walk);
	return walk->status != 0;
}

int p4pmu_expand_tracepoints(const struct os *os, const struct host_event *pattern,
			     int (*add)(void *list, const struct host_event *event), void *list,
			     struct p4pmu_error *why)
{
	struct walk walk = { .os = os, .pattern = pattern, .add = add, .list = list, .why = why };

	walk.names = p4pmu_token(pattern->label, sizeof pattern->label - 1);
	walk.systems = p4pmu_token_cut(&walk.names, ':');
	if (!(walk.root = p4pmu_host_tracefs(os, why)))
		return P4PMU_E_NO_DEVICE;
	p4pmu_list_below(os, walk.root, "", "", visit_system, &walk);
	return walk.status;
}

static int stop_at_first(void *list, const struct host_event *event)
{
	(void)list, (void)event;
	return 1;
}

int p4pmu_read_tracepoint_pattern(const struct os *os, struct token systems, struct token names,
				  struct host_event *event, struct p4pmu_error *why)
{
	struct text label = p4pmu_text(event->label, sizeof event->label);

	p4pmu_print(&label, "%.*s:%.*s", (int)systems.length, systems.at, (int)names.length,
		    names.at);
	if (label.length >= label.size)
		return refuse_long_name(why);
	event->event.type = TYPE_TRACEPOINT;
	event->event.flags |= EVENT_LABELLED;
	event->event.extra = HOST_PATTERN;
	int status = p4pmu_expand_tracepoints(os, event, stop_at_first, NULL, why);

	if (status)
		return MIN(status, 0);
	return FAIL(why, P4PMU_E_NAME,
		    "no tracepoint that this user can read matches '%s'; widen the pattern",
		    event->label);
}
