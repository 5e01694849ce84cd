/* `p4pmu stat`: from the names of -M to events, and from their counts to values. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include <p4pmu/host.h>

#include "stat/stat.h"

enum { MAX_KINDS = 8, MAX_TREE_EVENTS = 64 };

/* A text of -M. */
struct wish {
	const char *name, *modifiers;
	bool is_topdown;
};

struct chooser {
	struct counting *counting;
	struct request *request;
	struct p4pmu_machine kinds[MAX_KINDS]; /* of core */
	size_t kind_count;
	struct wish *wishes;
	size_t wish_count;
	struct p4pmu_error why;
};

static bool has_kind(const struct chooser *chooser, const struct p4pmu_pmu *pmu)
{
	for (size_t kind = 0; kind < chooser->kind_count; kind++)
		if (chooser->kinds[kind].pmu == pmu)
			return true;
	return false;
}

/* The formulas must fit the machine that counts, and only the mock's is the one in the request. */
static void find_kinds(struct chooser *chooser)
{
	const struct request *request = chooser->request;
	bool is_perf = request->backend == P4PMU_BACKEND_PERF;
	struct p4pmu_machine host = { .size = sizeof host };

	for (size_t i = 0; request->backend != P4PMU_BACKEND_MOCK && i < MAX_KINDS &&
			   p4pmu_host_kind(i, &host, NULL) > 0;
	     i++)
		if ((host.pmu == request->machine.pmu || (is_perf && !request->pmu)) &&
		    !has_kind(chooser, host.pmu))
			chooser->kinds[chooser->kind_count++] = host;
	if (!chooser->kind_count)
		chooser->kinds[chooser->kind_count++] = request->machine;
	if (!is_perf) {
		uint64_t *counters = &chooser->kinds[0].counters;

		*counters = (*counters ? *counters : UINT64_MAX) & ~P4PMU_PERF_METRICS_COUNTERS;
	}
}

/* Its events come last so far, so that the first lines are those asked for by name. */
static struct chosen_metric *begin_metric(const struct chooser *chooser, size_t kind,
					  const char *modifiers)
{
	struct counting *counting = chooser->counting;

	counting->metrics =
		resize(counting->metrics, counting->metric_count + 1, sizeof *counting->metrics);
	counting->metrics[counting->metric_count] = (struct chosen_metric){
		.machine = chooser->kinds[kind],
		.kind = chooser->kind_count > 1 ? p4pmu_pmu_name(chooser->kinds[kind].pmu) : NULL,
		.modifiers = modifiers,
		.first_event = chooser->request->event_count,
	};
	return &counting->metrics[counting->metric_count++];
}

static bool is_generic(const struct p4pmu_event *event)
{
	struct p4pmu_config config;

	return !p4pmu_event_encode(event, &config, NULL) && config.type != PERF_TYPE_RAW;
}

/* Add a plain metric for each kind of core that has it. perf's generic events count on all kinds,
 * so a metric of those comes once. Returns how many kinds have it, or a failure. */
static int add_plain(struct chooser *chooser, const struct wish *wish)
{
	int found = 0;

	for (size_t kind = 0; kind < chooser->kind_count; kind++) {
		const struct p4pmu_metric *metric =
			p4pmu_metric_find(chooser->kinds[kind].pmu, wish->name, NULL);

		if (!metric)
			continue;
		struct chosen_metric *chosen = begin_metric(chooser, kind, wish->modifiers);
		struct p4pmu_event *events =
			room_for_events(chooser->request, P4PMU_MAX_METRIC_EVENTS);
		int count = p4pmu_metric_events(&chosen->machine, metric, wish->modifiers, events,
						&chooser->why);

		if (count < 0)
			return count;
		chosen->metric = metric;
		chosen->event_count = (size_t)count;
		chooser->request->event_count += chosen->event_count;
		found++;
		if (is_generic(events)) {
			chosen->kind = NULL;
			break;
		}
	}
	return found;
}

/* The deepest level among the metrics that a top-down name stands for; 0 if there are none. */
static unsigned depth_of(const struct p4pmu_machine *machine, const char *name)
{
	struct p4pmu_topdown_node node = { .size = sizeof node };
	unsigned depth = 0;

	for (size_t i = 0; p4pmu_topdown_at(machine, name, i, &node, NULL) > 0; i++)
		depth = node.level > depth ? node.level : depth;
	return depth;
}

/* Whether any kind of core has that top-down name. One that lacks a part of it gets a note. */
static bool is_topdown(const struct chooser *chooser, const char *name)
{
	bool any = false;

	for (size_t kind = 0; kind < chooser->kind_count; kind++)
		any |= depth_of(&chooser->kinds[kind], name) > 0;
	for (size_t kind = 0; any && kind < chooser->kind_count; kind++) {
		const char *model = p4pmu_pmu_name(chooser->kinds[kind].pmu);
		unsigned depth = depth_of(&chooser->kinds[kind], name);

		if (!depth)
			message("note: %s has no formula on %s, so it leaves those cores out", name,
				model);
		else if (depth == 1 &&
			 strchr(name, '2')) /* as in each name of level 2 as a whole */
			message("note: %s has no top-down formulas for level 2", model);
	}
	return any;
}

/* The error of the plain metrics, unless that of the top-down ones knows the name better. */
static void explain_name(struct chooser *chooser, const char *name)
{
	struct p4pmu_topdown_node node = { .size = sizeof node };
	struct p4pmu_error topdown = { .size = sizeof topdown }, *why = &chooser->why;

	p4pmu_metric_find(chooser->kinds->pmu, name, why);
	p4pmu_topdown_at(chooser->kinds, name, 0, &node, &topdown);
	if (depth_of(chooser->kinds, "topdown"))
		append_to_error(why, ", topdown, topdown2");
	if (topdown.code == P4PMU_E_UNSUPPORTED || (topdown.suggestion[0] && !why->suggestion[0]))
		*why = topdown;
}

static bool joins(const struct wish *wish, const struct wish *other)
{
	if (!wish->is_topdown || !other->is_topdown)
		return false;
	if (!wish->modifiers || !other->modifiers)
		return wish->modifiers == other->modifiers;
	return !strcmp(wish->modifiers, other->modifiers);
}

/* Whether `first`, or a later wish with the same modifiers, asks for this metric. */
static bool is_wished(const struct chooser *chooser, size_t kind, const struct wish *first,
		      const char *name)
{
	struct p4pmu_topdown_node node = { .size = sizeof node };

	for (const struct wish *wish = first; wish < chooser->wishes + chooser->wish_count; wish++)
		for (size_t i = 0;
		     joins(first, wish) &&
		     p4pmu_topdown_at(&chooser->kinds[kind], wish->name, i, &node, NULL) > 0;
		     i++)
			if (!strcmp(node.name, name))
				return true;
	return false;
}

static struct p4pmu_formula_set set_of(const struct request *request,
				       const struct chosen_metric *tree)
{
	return (struct p4pmu_formula_set){ .size = sizeof(struct p4pmu_formula_set),
					   .count = (uint32_t)tree->event_count,
					   .machine = &tree->machine,
					   .modifiers = tree->modifiers,
					   .events = request->events + tree->first_event,
					   .capacity = MAX_TREE_EVENTS };
}

static int add_node(struct chooser *chooser, struct chosen_metric *tree,
		    const struct p4pmu_topdown_node *node)
{
	room_for_events(chooser->request, MAX_TREE_EVENTS);
	struct p4pmu_formula_set set = set_of(chooser->request, tree);
	int status = p4pmu_formula_add(&set, node->formula, &chooser->why);

	tree->event_count = set.count;
	chooser->request->event_count = tree->first_event + set.count;
	tree->nodes = resize(tree->nodes, tree->node_count + 1, sizeof *tree->nodes);
	tree->nodes[tree->node_count++] = *node;
	return status;
}

/* One tree holds all top-down metrics that have the modifiers of `first`, to share their events. */
static int add_tree(struct chooser *chooser, size_t kind, const struct wish *first)
{
	struct p4pmu_topdown_node node = { .size = sizeof node };
	struct chosen_metric *tree = NULL;
	int status = 0;

	for (size_t i = 0;
	     !status && p4pmu_topdown_at(&chooser->kinds[kind], "topdown2", i, &node, NULL) > 0;
	     i++) {
		if (!is_wished(chooser, kind, first, node.name))
			continue;
		tree = tree ? tree : begin_metric(chooser, kind, first->modifiers);
		status = add_node(chooser, tree, &node);
	}
	return status;
}

static int add_trees(struct chooser *chooser)
{
	int status = 0;

	for (size_t i = 0; i < chooser->wish_count; i++) {
		const struct wish *wish = &chooser->wishes[i];
		bool is_first = wish->is_topdown;

		for (size_t earlier = 0; is_first && earlier < i; earlier++)
			is_first = !joins(&chooser->wishes[earlier], wish);
		for (size_t kind = 0; is_first && !status && kind < chooser->kind_count; kind++)
			status = add_tree(chooser, kind, wish);
	}
	return status;
}

static int add_wishes(struct chooser *chooser, const struct inputs *texts)
{
	for (size_t i = 0; i < texts->count; i++) {
		char *modifiers = texts->list[i].text;
		struct wish *wish = &chooser->wishes[chooser->wish_count++];

		wish->name = strsep(&modifiers, ":");
		wish->modifiers = modifiers;
		int found = add_plain(chooser, wish);

		if (found < 0)
			return found;
		wish->is_topdown = !found && is_topdown(chooser, wish->name);
		if (!found && !wish->is_topdown) {
			explain_name(chooser, wish->name);
			return chooser->why.code;
		}
	}
	return add_trees(chooser);
}

bool add_metrics(struct counting *counting, struct request *request, const struct inputs *texts)
{
	if (!texts->count)
		return true;
	struct chooser chooser = { .counting = counting,
				   .request = request,
				   .wishes = zeroed(texts->count, sizeof *chooser.wishes),
				   .why.size = sizeof chooser.why };

	find_kinds(&chooser);
	int status = add_wishes(&chooser, texts);

	free(chooser.wishes);
	if (status)
		add_hint(&chooser.why, request);
	return succeeded(status, &chooser.why);
}

void free_metrics(struct counting *counting)
{
	for (size_t i = 0; i < counting->metric_count; i++)
		free(counting->metrics[i].nodes);
	free(counting->metrics);
}

unsigned compute_metric(const struct counting *counting, const struct chosen_metric *chosen,
			size_t node, const struct result *of_part, double *value)
{
	const struct p4pmu_count *counts = of_part->counts + chosen->first_event;
	struct p4pmu_formula_set set = set_of(counting->request, chosen);
	int state = chosen->metric ? p4pmu_metric_compute(chosen->metric, counts,
							  of_part->elapsed_ns, value)
				   : p4pmu_formula_compute(&set, chosen->nodes[node].formula,
							   counts, of_part->elapsed_ns, value);

	return state < 0 ? P4PMU_COUNT_NEVER_RAN : (unsigned)state;
}

/* NULL for an event that was asked for by name. */
static const struct chosen_metric *metric_of_event(const struct counting *counting, size_t index)
{
	for (size_t i = 0; i < counting->metric_count; i++) {
		const struct chosen_metric *chosen = &counting->metrics[i];

		if (index >= chosen->first_event &&
		    index < chosen->first_event + chosen->event_count)
			return chosen;
	}
	return NULL;
}

void add_metric_hint(const struct counting *counting, struct p4pmu_error *why)
{
	struct p4pmu_event_info info = { .size = sizeof info };
	const struct chosen_metric *chosen =
		why->event_count ? metric_of_event(counting, why->events[0]) : NULL;

	if (why->code != P4PMU_E_PERMISSION || !chosen || chosen->metric)
		return;
	p4pmu_event_describe(&counting->request->events[why->events[0]], &info);
	if (info.flags & P4PMU_EVENT_THREAD_SHARED)
		append_to_error(
			why,
			"; with SMT on, top-down on this model must count both threads of a core");
}

const char *kind_of_event(const struct counting *counting, size_t index)
{
	const struct chosen_metric *chosen = metric_of_event(counting, index);

	return chosen ? chosen->kind : NULL;
}

bool shows_kinds(const struct counting *counting)
{
	for (size_t i = 0; i < counting->metric_count; i++)
		if (counting->metrics[i].kind)
			return true;
	return false;
}

/* Whether an event whose line shows no kind starts so. Notes cut long names short. */
static bool names_event_without_kind(const struct counting *counting, const char *name,
				     size_t length)
{
	for (size_t i = 0; i < counting->request->event_count; i++)
		if (!kind_of_event(counting, i) &&
		    !strncmp(name_of(&counting->request->events[i]).text, name, length))
			return true;
	return false;
}

bool only_repeats_a_kind(const struct counting *counting, const char *note)
{
	const char *end = strstr(note, ": counted only on ");

	if (!end || !shows_kinds(counting))
		return false;
	/* Each name ends with a comma or the colon, and then a space. */
	for (size_t length; note < end; note += length + 1) {
		length = strcspn(note, " ");
		if (names_event_without_kind(counting, note, length - 1))
			return false;
	}
	return true;
}
