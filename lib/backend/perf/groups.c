/* Sorting events into the groups that perf_event_open() gets. */
#include <stdio.h>
#include <stdlib.h>

#include "backend/host/sysfs_events.h"
#include "backend/perf/grouper.h"
#include "backend/quirks/quirks.h"
#include "core/family.h"

/* A PMU outside the cores, which only some CPUs can read. */
struct outer_pmu {
	struct outer_pmu *next;
	uint32_t type;
	struct cpus cpus;
	char name[NAME_SIZE];
};

/* Whether it is for whichever PMU the core has. With one kind of core, so is that PMU's own. */
static bool is_for_any_core(const struct grouper *grouper, const struct event *event)
{
	if (grouper->kind_count > 1)
		return (perf_type_is_core(event->type) || family_of(event)) &&
		       !(event->flags & EVENT_LABELLED);
	return perf_type_is_core(event->type) || event->type == grouper->perf->kinds->kind->type;
}

static int add_outer_pmu(void *context, const char *name)
{
	struct perf *perf = context;
	struct outer_pmu pmu = { .next = perf->outer_pmus };

	if (!p4pmu_cpus_read(perf->os, &pmu.cpus, SYSFS_PMUS "/%s/cpumask", name))
		return 0;
	pmu.type = (uint32_t)p4pmu_read_number(perf->os, -1, SYSFS_PMUS "/%s/type", name);
	snprintf(pmu.name, sizeof pmu.name, "%s", name);

	struct outer_pmu *kept = malloc(sizeof *kept);
	if (!kept)
		return -ENOMEM;
	*kept = pmu;
	perf->outer_pmus = kept;
	return 0;
}

struct perf_group *p4pmu_begin_group(struct perf *perf)
{
	struct perf_group *group = &perf->groups[perf->group_count++];

	*group = (struct perf_group){ .members = perf->members + perf->member_count,
				      .pass = EVERY_PASS };
	return group;
}

/* Append to the last group. */
static void append_member(struct perf *perf, const struct perf_member *member)
{
	perf->members[perf->member_count++] = *member;
	perf->groups[perf->group_count - 1].count++;
}

struct perf_group *p4pmu_perf_add_group(struct perf *perf, const struct perf_member *member)
{
	struct perf_group *group = p4pmu_begin_group(perf);

	group->software = true;
	append_member(perf, member);
	return group;
}

/* The others shape samples, and Linux may refuse them on an event that only counts. */
static void keep_settings_for_counts(struct p4pmu_event *event)
{
	const struct settings all = settings_of(event);
	const struct settings kept = { .flags = all.flags & SET_FOR_COUNTS,
				       .frequency = all.frequency };

	p4pmu_keep_settings((struct host_event *)event, &kept);
}

int p4pmu_add_member(struct grouper *grouper, const struct p4pmu_event *event, size_t index,
		     uint32_t flags)
{
	struct perf *perf = grouper->perf;
	struct perf_member member = { .event = *event, .index = (uint32_t)index, .flags = flags };
	bool has_config3 = host_event_has(const_event_of(event), HOST_CONFIG3);

	if (perf->only_counts)
		keep_settings_for_counts(&member.event);
	int status = p4pmu_event_to_attr(
		&member.event, member.attr_with_config3,
		has_config3 ? sizeof member.attr_with_config3 : sizeof member.attr, grouper->why);
	struct perf_member *leader = perf->groups[perf->group_count - 1].members;
	bool exclusive = member.attr.exclusive, pinned = member.attr.pinned;

	if (!(flags & P4PMU_SLOT_HELPER)) {
		member.copy = grouper->of[index].copies++;
		if (!member.copy)
			grouper->of[index].first = (uint32_t)perf->member_count;
		member.first = grouper->of[index].first;
		if (grouper->of[index].kinds)
			member.missed_kinds = (uint8_t)(BITS(grouper->kind_count - 1, 0) &
							~grouper->of[index].kinds);
	}
	/* Linux takes these of a leader only, and for the whole group. */
	member.attr.exclusive = member.attr.pinned = 0;
	append_member(perf, &member);
	leader->attr.exclusive |= exclusive;
	leader->attr.pinned |= pinned;
	return status ? p4pmu_perf_blame(&member, status, grouper->why) : 0;
}

void p4pmu_bind_to_kind(const struct grouper *grouper, unsigned number, bool is_copy)
{
	const struct core_kind *kind = &grouper->perf->kinds->kind[number];
	struct perf_group *group = &grouper->perf->groups[grouper->perf->group_count - 1];

	group->cpus = kind->lists_cpus ? &kind->cpus : NULL;
	if (grouper->kind_count == 1)
		return;
	group->kind = kind;
	group->is_copy = is_copy;
	for (uint32_t i = 0; i < group->count; i++) {
		struct perf_event_attr *attr = &group->members[i].attr;

		if (attr->type == PERF_TYPE_RAW ||
		    is_named(const_event_of(&group->members[i].event)))
			attr->type = kind->type;
		else if (perf_type_is_core(attr->type))
			attr->config = field_set(attr->config, BITS(63, 32), kind->type);
	}
}

static void bind_to_pmu(const struct grouper *grouper, struct perf_group *group, uint32_t type)
{
	const struct core_kinds *kinds = grouper->perf->kinds;
	const struct core_kind *kind = p4pmu_kind_of_type(kinds, type);

	if (kind) {
		p4pmu_bind_to_kind(grouper, (unsigned)(kind - kinds->kind), false);
		return;
	}
	for (const struct outer_pmu *pmu = grouper->perf->outer_pmus; pmu; pmu = pmu->next) {
		if (pmu->type == type) {
			group->cpus = &pmu->cpus;
			group->needs_cpu = true;
		}
	}
}

static bool same_pmu(const struct grouper *grouper, const struct event *a, const struct event *b)
{
	if (is_software(a) || is_software(b))
		return is_software(a) && is_software(b);
	if (is_for_any_core(grouper, a) || is_for_any_core(grouper, b))
		return is_for_any_core(grouper, a) && is_for_any_core(grouper, b);
	if (host_event_has(a, HOST_BOXES) || host_event_has(b, HOST_BOXES))
		return host_event_has(a, HOST_BOXES) && host_event_has(b, HOST_BOXES) &&
		       p4pmu_tokens_match(p4pmu_boxes_name(a), p4pmu_boxes_name(b));
	return a->type == b->type;
}

/* Make a group of the `count` chosen events for each box that has one of them. */
static int add_group_on_each_box(struct grouper *grouper, size_t count)
{
	struct perf *perf = grouper->perf;
	const size_t first = perf->group_count;
	struct p4pmu_event own;
	int status = 0;

	for (const struct outer_pmu *box = perf->outer_pmus; !status && box; box = box->next) {
		struct perf_group *group = NULL;

		for (size_t i = 0; !status && i < count; i++) {
			if (!p4pmu_event_on_box(perf->os, event_at(grouper, grouper->chosen[i]),
						box->name, &own))
				continue;
			if (!group) {
				group = p4pmu_begin_group(perf);
				group->is_copy = group != &perf->groups[first];
				bind_to_pmu(grouper, group, box->type);
			}
			status = p4pmu_add_member(grouper, &own, grouper->chosen[i], 0);
		}
	}
	for (size_t i = 0; !status && i < count; i++)
		if (!grouper->of[grouper->chosen[i]].copies)
			return FAIL(grouper->why, P4PMU_E_NO_DEVICE,
				    "%s: this host no longer has those PMUs; parse the event again",
				    p4pmu_short_name(event_at(grouper, grouper->chosen[i])).text);
	return status;
}

/* At most how many members the events need for their boxes. */
static size_t count_boxes(const struct grouper *grouper)
{
	size_t count = 0;

	for (const struct outer_pmu *box = grouper->perf->outer_pmus; box; box = box->next)
		for (size_t i = 0; i < grouper->count; i++)
			count += host_event_has(event_at(grouper, i), HOST_BOXES) &&
				 p4pmu_names_pmu(p4pmu_boxes_name(event_at(grouper, i)), box->name);
	return count;
}

/* Make a group of the `count` chosen events for each kind of core that has one of them. */
static int add_group_on_each_kind(struct grouper *grouper, size_t count)
{
	unsigned kinds = 0;
	int status = 0;

	for (size_t i = 0; i < count; i++)
		kinds |= grouper->of[grouper->chosen[i]].kinds;
	for (unsigned left = kinds; !status && left; left &= left - 1) {
		p4pmu_begin_group(grouper->perf);
		for (size_t i = 0; !status && i < count; i++) {
			uint32_t index = grouper->chosen[i];
			const struct p4pmu_event *view =
				is_software(event_at(grouper, index))
					? &grouper->events[index]
					: view_on(grouper, lowest_bit(left), index);

			if (view)
				status = p4pmu_add_member(grouper, view, index, 0);
		}
		p4pmu_bind_to_kind(grouper, lowest_bit(left), left != kinds);
	}
	return status;
}

/* Make the group that event `first` leads, of events that no plan covers. */
static int add_unplanned_group(struct grouper *grouper, size_t first)
{
	const struct event *typical = event_at(grouper, first); /* its PMU is the group's */
	bool takes_software = grouper->grouping == SOFTWARE_IN_BRACES;
	bool joins_all = is_software(typical) && grouper->grouping == SOFTWARE_JOINED;
	size_t count = 0;
	int status = 0;

	for (size_t i = first; i < grouper->count &&
			       (joins_all || grouper->of[i].braces == grouper->of[first].braces);
	     i++) {
		const struct event *event = event_at(grouper, i);

		if (grouper->of[i].copies)
			continue;
		if (takes_software && is_software(typical))
			typical = event;
		if (same_pmu(grouper, typical, event) || (takes_software && is_software(event)))
			grouper->chosen[count++] = (uint32_t)i;
		else if (!is_software(typical) && !is_software(event))
			grouper->perf->mixes_pmus = true;
	}
	if (grouper->kind_count > 1 && is_for_any_core(grouper, typical))
		return add_group_on_each_kind(grouper, count);
	if (host_event_has(typical, HOST_BOXES) && grouper->perf->only_counts)
		return add_group_on_each_box(grouper, count);
	struct perf_group *group = p4pmu_begin_group(grouper->perf);

	for (size_t i = 0; !status && i < count; i++)
		status = p4pmu_add_member(grouper, &grouper->events[grouper->chosen[i]],
					  grouper->chosen[i], 0);
	if (is_software(typical))
		group->software = true;
	else
		bind_to_pmu(grouper, group, typical->type);
	return status;
}

/* Where tables only advise, an event may have been parsed without them, or for another kind of
 * core. */
static bool is_for_host(const struct perf *perf, const struct event *event)
{
	if (event->pmu == perf->machine->pmu || is_software(event))
		return true;
	return is_advisory(perf->kinds->kind->machine.pmu) &&
	       (event->pmu == p4pmu_generic() || p4pmu_kind_of_model(perf->kinds, event->pmu));
}

static int find_views(struct grouper *grouper)
{
	grouper->views = calloc(grouper->kind_count * grouper->count, sizeof *grouper->views);
	if (!grouper->views)
		return p4pmu_fail_memory(grouper->why);
	for (unsigned kind = 0; kind < grouper->kind_count; kind++)
		for (size_t i = 0; i < grouper->count; i++)
			if (!is_software(event_at(grouper, i)) &&
			    p4pmu_host_event_on_kind(&grouper->perf->kinds->kind[kind],
						     &grouper->events[i],
						     &grouper->views[kind * grouper->count + i]))
				grouper->of[i].kinds |= (uint8_t)BIT(kind);
	return 0;
}

static int find_kinds(struct grouper *grouper)
{
	struct perf *perf = grouper->perf;

	if (!(perf->kinds = malloc(sizeof *perf->kinds)))
		return p4pmu_fail_memory(grouper->why);
	p4pmu_host_find_kinds(perf->os, perf->kinds);
	grouper->kind_count = perf->kinds->count;
	perf->quirks = p4pmu_quirks(&perf->kinds->kind->machine);
	if (perf->kinds->has_more)
		return FAIL(grouper->why, P4PMU_E_LIMIT,
			    "this host has more than %d kinds of core; take some offline",
			    MAX_KINDS);
	return 0;
}

/* Check the events, find their braces, and look at those of the host's PMUs that they need. */
static int survey_events(struct grouper *grouper)
{
	struct perf *perf = grouper->perf;
	bool has_outer = false;
	int status;

	for (uint32_t i = 0; i < grouper->count; i++) {
		const struct event *event = event_at(grouper, i);

		grouper->of[i].braces =
			i && event->flags & EVENT_GROUPED ? grouper->of[i - 1].braces : i;
		if (!is_software(event) && !perf->kinds && (status = find_kinds(grouper)))
			return status;
		if (!event->pmu || !is_for_host(perf, event))
			return FAIL(grouper->why, P4PMU_E_ARGUMENT,
				    "event %u is empty or meant for another PMU; parse it with "
				    "p4pmu_host_parse_list() for the host",
				    i);
		has_outer |= !is_software(event) && !perf_type_is_core(event->type);
	}
	if (has_outer && perf->os->list(perf->os, SYSFS_PMUS, add_outer_pmu, perf) == -ENOMEM)
		return p4pmu_fail_memory(grouper->why);
	return grouper->kind_count > 1 ? find_views(grouper) : 0;
}

static int make_groups(struct grouper *grouper)
{
	struct perf *perf = grouper->perf;
	int status;

	if ((status = survey_events(grouper)) ||
	    (status = p4pmu_perf_check_topdown(perf->os, grouper->events, grouper->count,
					       grouper->why)))
		return status;
	int helpers = p4pmu_choose_planned(grouper);

	if (helpers < 0)
		return helpers;
	size_t most = grouper->count * grouper->kind_count + 1 + count_boxes(grouper) +
		      (grouper->kind_count > 1 ? p4pmu_cpus_count(&perf->scope->cpus) : 0);
	perf->groups = calloc(most, sizeof *perf->groups);
	perf->members = calloc(most + (size_t)helpers, sizeof *perf->members);
	if (!perf->groups || !perf->members)
		return p4pmu_fail_memory(grouper->why);
	status = p4pmu_add_passes(grouper);
	for (size_t i = 0; !status && i < grouper->count; i++)
		if (!grouper->of[i].copies)
			status = add_unplanned_group(grouper, i);
	return status;
}

int p4pmu_perf_make_groups(struct perf *perf, const struct p4pmu_event *events, size_t count,
			   struct p4pmu_plan_options options, enum software_grouping grouping,
			   struct p4pmu_error *why)
{
	struct grouper *grouper = calloc(1, sizeof *grouper);

	if (!grouper)
		return p4pmu_fail_memory(why);
	grouper->perf = perf;
	grouper->events = events;
	grouper->count = count;
	grouper->grouping = grouping;
	grouper->options = options;
	grouper->why = why;
	grouper->kind_count = 1;
	perf->quirks = p4pmu_quirks(perf->machine);
	int status = make_groups(grouper);
	free(grouper->views);
	free(grouper);
	return status;
}

void p4pmu_perf_free_groups(struct perf *perf)
{
	while (perf->outer_pmus) {
		struct outer_pmu *next = perf->outer_pmus->next;

		free(perf->outer_pmus);
		perf->outer_pmus = next;
	}
	free(perf->groups);
	free(perf->members);
	free(perf->plan);
	free(perf->kinds);
}
