/* The groups that come from a plan. A hybrid host has the same passes on each kind of core, so that
 * an event is counted on all of them at once. */
#include <stdlib.h>

#include "backend/host/host.h"
#include "backend/perf/grouper.h"
#include "backend/quirks/quirks.h"
#include "core/family.h"

static const struct p4pmu_machine *machine_of(const struct grouper *grouper, unsigned kind)
{
	const struct perf *perf = grouper->perf;

	return grouper->kind_count > 1 ? &perf->kinds->kind[kind].machine : perf->machine;
}

/* The most that any kind of core needs for an event, unless one cannot plan it. */
static enum plan_need need_of(const struct grouper *grouper, size_t index)
{
	enum plan_need most = PLAN_IMPOSSIBLE;

	for (unsigned kind = 0; kind < grouper->kind_count; kind++) {
		const struct p4pmu_machine *machine = machine_of(grouper, kind);
		const struct p4pmu_event *view = view_on(grouper, kind, index);

		if (!view)
			continue;
		const struct event event = family_view(const_event_of(view));
		enum plan_need need = PLAN_IMPOSSIBLE;

		if (family_of(&event) && event.pmu == machine->pmu)
			need = !is_advisory(event.pmu) ? PLAN_NEEDED
			       : grouper->perf->only_counts
				       ? grouper->perf->quirks->plan_need(machine, &event)
				       : PLAN_IMPOSSIBLE;
		if (need == PLAN_IMPOSSIBLE)
			return need;
		most = MAX(most, need);
	}
	return most;
}

/* The watchdog counts cycles on every CPU, and Linux gives it the first choice. */
static bool reserve_watchdog(const struct perf *perf, struct p4pmu_registers *reserved)
{
	const char *const *name =
		perf->quirks->watchdog_registers[perf->machine->flags & P4PMU_MACHINE_HT];

	if (!p4pmu_host_watchdog(perf->os))
		return false;
	for (; *name; name++)
		p4pmu_registers_add(perf->machine->pmu, reserved, *name, NULL);
	return true;
}

/* Copy the events of a set that one kind of core has, and leave them chosen. Returns how many. */
static size_t gather(struct grouper *grouper, unsigned kind, unsigned set,
		     struct p4pmu_event *events)
{
	size_t count = 0;

	for (uint32_t i = 0; i < grouper->count; i++) {
		if (grouper->of[i].set != set || !view_on(grouper, kind, i))
			continue;
		events[count] = *view_on(grouper, kind, i);
		struct event *event = event_of(&events[count]);

		/* The event that it shared braces with may have been left out. */
		if (!count ||
		    grouper->of[grouper->chosen[count - 1]].braces != grouper->of[i].braces)
			event->flags &= (uint16_t)~EVENT_GROUPED;
		/* These shape only samples, and would narrow its counters. */
		if (is_advisory(event->pmu)) {
			event->period = event->precise = 0;
			event->flags &= (uint16_t)~EVENT_LOGS;
		}
		grouper->chosen[count++] = i;
	}
	return count;
}

static int build_plan(struct grouper *grouper, unsigned kind, const struct p4pmu_event *events,
		      size_t count)
{
	struct perf *perf = grouper->perf;
	struct p4pmu_error *why = grouper->why;
	struct p4pmu_plan_options options = grouper->options;
	struct p4pmu_plan_info info = { .size = sizeof info };
	bool watchdog = reserve_watchdog(perf, &options.reserved);
	void *memory = malloc(p4pmu_plan_size(count));

	if (!memory)
		return p4pmu_fail_memory(why);
	options.size = sizeof options;
	options.target = P4PMU_TARGET_PERF;
	if (is_advisory(machine_of(grouper, kind)->pmu)) {
		options.flags |= PLAN_UNJUDGED;
		options.branch_filter = 0;
	}
	int status = p4pmu_plan_build(&perf->plan, memory, p4pmu_plan_size(count),
				      machine_of(grouper, kind), events, count, &options, why);
	if (!status) {
		p4pmu_plan_describe(perf->plan, &info);
		perf->splits_braces |= !!(info.flags & P4PMU_PLAN_HAS_SPLIT_GROUP);
		return 0; /* the plan is the start of its memory */
	}
	free(memory);
	if (status == P4PMU_E_CONFLICT && watchdog)
		p4pmu_error_append(why, "; the NMI watchdog holds a cycles counter, which sysctl "
					"kernel.nmi_watchdog=0 frees");
	for (size_t i = 0; error_is_wanted(why) && i < why->event_count; i++)
		why->events[i] = (uint16_t)grouper->chosen[why->events[i]];
	return status;
}

/* Replace perf->plan by that of a set on one kind of core: NULL if that has none of its events. */
static int plan_set(struct grouper *grouper, unsigned kind, unsigned set)
{
	struct p4pmu_event *events = calloc(grouper->count, sizeof *events);

	free(grouper->perf->plan);
	grouper->perf->plan = NULL;
	if (!events)
		return p4pmu_fail_memory(grouper->why);
	size_t count = gather(grouper, kind, set, events);
	int status = count ? build_plan(grouper, kind, events, count) : 0;

	free(events);
	return status;
}

static unsigned count_sets(const struct grouper *grouper)
{
	unsigned sets = 0;

	for (size_t i = 0; i < grouper->count; i++)
		sets = MAX(sets, grouper->of[i].set);
	return sets;
}

/* Split the sets until each fits in one pass on every kind of core. The smallest core is first,
 * since a bigger one mostly takes its passes as they are. */
static int split_sets(struct grouper *grouper)
{
	struct p4pmu_slot slot = { .size = sizeof slot };
	int status = 0;

	for (unsigned kind = grouper->kind_count; kind--;) {
		for (unsigned set = count_sets(grouper); !status && set; set--) {
			unsigned last = count_sets(grouper);

			status = plan_set(grouper, kind, set);
			for (size_t i = 0; p4pmu_plan_slot(grouper->perf->plan, i, &slot) > 0; i++)
				if (slot.pass)
					grouper->of[grouper->chosen[slot.index]].set =
						(uint16_t)(last + slot.pass);
		}
	}
	return status;
}

int p4pmu_choose_planned(struct grouper *grouper)
{
	struct p4pmu_plan_info plan = { .size = sizeof plan };
	enum plan_need most = PLAN_IMPOSSIBLE;
	size_t helpers = 0;

	for (size_t i = 0; i < grouper->count; i++) {
		enum plan_need need = need_of(grouper, i);

		grouper->of[i].set = need != PLAN_IMPOSSIBLE;
		helpers += grouper->of[i].set + (need == PLAN_PADDED ? MAX_PADDING : 0);
		most = MAX(most, need);
	}
	for (size_t i = 0; most < PLAN_NEEDED && i < grouper->count; i++)
		grouper->of[i].set = 0;
	if (most < PLAN_NEEDED)
		return 0;
	int status = grouper->kind_count > 1 ? split_sets(grouper) : plan_set(grouper, 0, 1);

	if (status || is_advisory(machine_of(grouper, 0)->pmu))
		return status ? status : (int)(helpers * grouper->kind_count);
	p4pmu_plan_describe(grouper->perf->plan, &plan);
	return (int)(plan.slots + plan.passes * MAX_GUARDS);
}

/* Add the software events among the first `most` in the braces of event `index`. */
static int add_software_in_braces(struct grouper *grouper, size_t index, size_t most)
{
	size_t first = grouper->of[index].braces, end = MIN(first + most, grouper->count);
	int status = 0;

	if (grouper->grouping != SOFTWARE_IN_BRACES)
		return 0;
	for (size_t i = first; !status && i < end && grouper->of[i].braces == first; i++)
		if (!grouper->of[i].copies && is_software(event_at(grouper, i)))
			status = p4pmu_add_member(grouper, &grouper->events[i], i, 0);
	return status;
}

/* A helper that counts nothing. A failure to open it names the event that it is for. */
static struct perf_member idle_helper(const struct perf_member *served, uint64_t config)
{
	return (struct perf_member){ .attr = { .type = PERF_TYPE_RAW,
					       .size = sizeof(struct perf_event_attr),
					       .config = config,
					       .exclude_user = 1,
					       .exclude_kernel = 1 },
				     .event = served->event,
				     .index = served->index,
				     .flags = P4PMU_SLOT_HELPER };
}

/* Put guards at the front of the last group. */
static void add_guards(struct perf *perf, struct perf_group *group)
{
	uint64_t configs[MAX_GUARDS];
	unsigned count = perf->quirks->find_guards(perf->machine, group, configs);

	memmove(group->members + count, group->members, group->count * sizeof *group->members);
	group->count += count;
	perf->member_count += count;
	for (unsigned i = 0; i < count; i++) {
		group->members[i] = idle_helper(&group->members[count], configs[i]);
		group->members[i].is_guard = true;
	}
	if (count) {
		group->members->attr.pinned = group->members[count].attr.pinned;
		group->members[count].attr.exclusive = group->members[count].attr.pinned = 0;
	}
}

static void add_padding(const struct grouper *grouper, unsigned kind, struct perf_group *group)
{
	struct perf *perf = grouper->perf;
	struct p4pmu_registers reserved = grouper->options.reserved;
	uint64_t config;

	reserve_watchdog(perf, &reserved);
	for (unsigned left = perf->quirks->find_padding(machine_of(grouper, kind), group, &reserved,
							&config);
	     left; left--) {
		perf->members[perf->member_count] = idle_helper(group->members, config);
		perf->members[perf->member_count++].is_padding = true;
		group->count++;
	}
}

static int add_slot(struct grouper *grouper, unsigned kind, const struct p4pmu_slot *slot)
{
	uint32_t index = grouper->chosen[slot->index];
	const struct p4pmu_event *asked = view_on(grouper, kind, index);

	/* A slot has no room for a label. Linux swaps such an event's offcore register by itself.
	 */
	if (const_event_of(asked)->flags & EVENT_LABELLED && !(slot->flags & P4PMU_SLOT_HELPER))
		return p4pmu_add_member(grouper, asked, index, slot->flags);
	return p4pmu_add_member(grouper, &slot->event, index, slot->flags);
}

/* Make a group of each pass of perf->plan. */
static int add_planned_groups(struct grouper *grouper, unsigned kind, bool is_copy)
{
	struct perf *perf = grouper->perf;
	struct p4pmu_slot slot = { .size = sizeof slot };
	int status = 0;

	for (size_t next = 0; !status && p4pmu_plan_slot(perf->plan, next, &slot) > 0;) {
		struct perf_group *group = p4pmu_begin_group(perf);
		uint32_t pass = slot.pass;

		perf->planned_count++;
		/* A software event that opens the braces leads the group; the others come last. */
		status = add_software_in_braces(grouper, grouper->chosen[slot.index], 1);
		for (; !status && p4pmu_plan_slot(perf->plan, next, &slot) > 0 && slot.pass == pass;
		     next++)
			status = add_slot(grouper, kind, &slot);
		for (size_t i = 0, count = group->count; !status && i < count; i++)
			status = add_software_in_braces(grouper, group->members[i].index,
							P4PMU_MAX_EVENTS);
		if (!status && perf->only_counts && perf->quirks->find_guards)
			add_guards(perf, group);
		if (!status && perf->only_counts && perf->quirks->find_padding)
			add_padding(grouper, kind, group);
		p4pmu_bind_to_kind(grouper, kind, is_copy);
	}
	return status;
}

int p4pmu_add_passes(struct grouper *grouper)
{
	struct perf *perf = grouper->perf;
	int status = 0;

	if (grouper->kind_count == 1)
		return add_planned_groups(grouper, 0, false);
	for (unsigned set = 1, sets = count_sets(grouper); !status && set <= sets; set++) {
		const size_t first = perf->group_count;

		for (unsigned kind = 0; !status && kind < grouper->kind_count; kind++)
			if (!(status = plan_set(grouper, kind, set)))
				status = add_planned_groups(grouper, kind,
							    perf->group_count > first);
	}
	return status;
}
