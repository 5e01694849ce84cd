/* Sorting events into the groups that perf_event_open() gets. */
#include <stdlib.h>

#include "backend/host/host.h"
#include "backend/quirks/quirks.h"
#include "core/base/error.h"

/* A PMU that serves only some CPUs: one kind of core, or something outside the cores. */
struct host_pmu {
	struct host_pmu *next;
	uint32_t type;
	bool core;
	struct cpus cpus;
};

struct grouper {
	struct perf *perf;
	const struct p4pmu_event *events;
	size_t count;
	enum software_grouping grouping;
	struct p4pmu_error *why;
	unsigned kinds_of_core;
	uint32_t braces[P4PMU_MAX_EVENTS];  /* of each event: the first event in the same braces */
	uint32_t planned[P4PMU_MAX_EVENTS]; /* of each event in the plan: which event it is */
	bool grouped[P4PMU_MAX_EVENTS];
};

static const struct event *event_at(const struct grouper *grouper, size_t index)
{
	return const_event_of(&grouper->events[index]);
}

static bool is_software(const struct event *event)
{
	return event->type == TYPE_SOFTWARE || event->type == TYPE_TRACEPOINT;
}

/* Whether it is for whichever PMU the core has. With one kind of core, so is that PMU's own. */
static bool is_for_any_core(const struct grouper *grouper, const struct event *event)
{
	if (grouper->kinds_of_core > 1)
		return perf_type_is_core(event->type) && !(event->flags & EVENT_LABELLED);
	for (const struct host_pmu *pmu = grouper->perf->pmus; pmu; pmu = pmu->next)
		if (pmu->core && pmu->type == event->type)
			return true;
	return perf_type_is_core(event->type);
}

static int add_host_pmu(void *context, const char *name)
{
	struct grouper *grouper = context;
	struct perf *perf = grouper->perf;
	struct host_pmu pmu = { .next = perf->pmus };

	pmu.core = p4pmu_cpus_read(perf->os, &pmu.cpus, SYSFS_PMUS "/%s/cpus", name);
	if (!pmu.core && !p4pmu_cpus_read(perf->os, &pmu.cpus, SYSFS_PMUS "/%s/cpumask", name))
		return 0;
	pmu.type = (uint32_t)p4pmu_read_number(perf->os, -1, SYSFS_PMUS "/%s/type", name);

	struct host_pmu *kept = malloc(sizeof *kept);
	if (!kept)
		return -ENOMEM;
	*kept = pmu;
	perf->pmus = kept;
	grouper->kinds_of_core += pmu.core;
	return 0;
}

static struct perf_group *begin_group(struct perf *perf)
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
	struct perf_group *group = begin_group(perf);

	group->software = true;
	append_member(perf, member);
	return group;
}

static int add_member(struct grouper *grouper, const struct p4pmu_event *event, size_t index,
		      uint32_t flags)
{
	struct perf_member member = { .event = *event, .index = (uint32_t)index, .flags = flags };
	bool has_config3 = host_event_has(const_event_of(event), HOST_CONFIG3);
	int status = p4pmu_event_to_attr(
		event, member.attr_with_config3,
		has_config3 ? sizeof member.attr_with_config3 : sizeof member.attr, grouper->why);
	struct perf_member *leader = grouper->perf->groups[grouper->perf->group_count - 1].members;
	bool exclusive = member.attr.exclusive;

	/* Linux takes that of a leader only, and for the whole group. */
	member.attr.exclusive = 0;
	append_member(grouper->perf, &member);
	leader->attr.exclusive |= exclusive;
	grouper->grouped[index] = true;
	return status ? p4pmu_perf_blame(&member, status, grouper->why) : 0;
}

/* The watchdog counts cycles on every CPU, and Linux gives it the first choice. */
static void reserve_watchdog(const struct perf *perf, struct p4pmu_registers *reserved)
{
	const char *const *name =
		perf->quirks->watchdog_registers[perf->machine->flags & P4PMU_MACHINE_HT];

	for (; *name; name++)
		p4pmu_registers_add(perf->machine->pmu, reserved, *name, NULL);
}

static int build_plan(struct grouper *grouper, const struct p4pmu_event *natives, size_t count,
		      struct p4pmu_plan_options options)
{
	struct perf *perf = grouper->perf;
	struct p4pmu_error *why = grouper->why;
	bool watchdog = p4pmu_host_watchdog(perf->os);
	void *memory = malloc(p4pmu_plan_size(count));

	if (!memory)
		return p4pmu_fail_memory(why);
	options.size = sizeof options;
	options.target = P4PMU_TARGET_PERF;
	if (watchdog)
		reserve_watchdog(perf, &options.reserved);
	int status = p4pmu_plan_build(&perf->plan, memory, p4pmu_plan_size(count), perf->machine,
				      natives, count, &options, why);
	if (!status)
		return 0; /* the plan is the start of its memory */
	free(memory);
	if (status == P4PMU_E_CONFLICT && watchdog)
		p4pmu_error_append(why, "; the NMI watchdog holds a cycles counter, which sysctl "
					"kernel.nmi_watchdog=0 frees");
	for (size_t i = 0; error_is_wanted(why) && i < why->event_count; i++)
		why->events[i] = (uint16_t)grouper->planned[why->events[i]];
	return status;
}

static int plan_natives(struct grouper *grouper, struct p4pmu_plan_options options)
{
	struct p4pmu_event *natives = calloc(grouper->count, sizeof *natives);
	size_t count = 0;

	if (!natives)
		return p4pmu_fail_memory(grouper->why);
	for (uint32_t i = 0; i < grouper->count; i++) {
		if (!(event_at(grouper, i)->flags & EVENT_NATIVE))
			continue;
		natives[count] = grouper->events[i];
		/* The event that it shared braces with may have been left out. */
		if (!count || grouper->braces[grouper->planned[count - 1]] != grouper->braces[i])
			event_of(&natives[count])->flags &= ~EVENT_GROUPED;
		grouper->planned[count++] = i;
	}
	int status = count ? build_plan(grouper, natives, count, options) : 0;
	free(natives);
	return status;
}

/* Add the software events among the first `most` in the braces of event `index`. */
static int add_software_in_braces(struct grouper *grouper, size_t index, size_t most)
{
	size_t first = grouper->braces[index], end = MIN(first + most, grouper->count);
	int status = 0;

	if (grouper->grouping != SOFTWARE_IN_BRACES)
		return 0;
	for (size_t i = first; !status && i < end && grouper->braces[i] == first; i++)
		if (!grouper->grouped[i] && is_software(event_at(grouper, i)))
			status = add_member(grouper, &grouper->events[i], i, 0);
	return status;
}

/* Make a group of each pass of the plan. */
static int add_passes(struct grouper *grouper)
{
	struct perf *perf = grouper->perf;
	struct p4pmu_slot slot = { .size = sizeof slot };
	int status = 0;

	for (size_t next = 0; !status && p4pmu_plan_slot(perf->plan, next, &slot) > 0;) {
		const struct perf_group *group = begin_group(perf);
		uint32_t pass = (uint32_t)perf->planned_count++;

		/* A software event that opens the braces leads the group; the others come last. */
		status = add_software_in_braces(grouper, grouper->planned[slot.index], 1);
		for (; !status && p4pmu_plan_slot(perf->plan, next, &slot) > 0 && slot.pass == pass;
		     next++)
			status = add_member(grouper, &slot.event, grouper->planned[slot.index],
					    slot.flags);
		for (size_t i = 0, count = group->count; !status && i < count; i++)
			status = add_software_in_braces(grouper, group->members[i].index,
							P4PMU_MAX_EVENTS);
	}
	return status;
}

/* Repeat the last group for each kind of core, with that kind's PMU named in its attrs. */
static void copy_for_each_core(struct perf *perf, struct perf_group *group)
{
	for (const struct host_pmu *pmu = perf->pmus; pmu; pmu = pmu->next) {
		struct perf_group *copy = group;

		if (!pmu->core)
			continue;
		if (group->cpus) {
			copy = begin_group(perf);
			copy->is_copy = true;
			for (size_t i = 0; i < group->count; i++)
				append_member(perf, &group->members[i]);
		}
		copy->cpus = &pmu->cpus;
		for (struct perf_member *member = copy->members;
		     member < copy->members + copy->count; member++) {
			const struct event *event = const_event_of(&member->event);

			if (event->type == TYPE_RAW)
				member->attr.type = pmu->type;
			else if (!is_software(event))
				member->attr.config =
					field_set(event->config, BITS(63, 32), pmu->type);
		}
	}
}

static void bind_to_pmu(const struct grouper *grouper, struct perf_group *group, uint32_t type)
{
	for (const struct host_pmu *pmu = grouper->perf->pmus; pmu && !group->cpus;
	     pmu = pmu->next) {
		if (pmu->type == type) {
			group->cpus = &pmu->cpus;
			group->needs_cpu = !pmu->core;
			group->has_one_kind_of_core = pmu->core && grouper->kinds_of_core > 1;
		}
	}
}

static bool same_pmu(const struct grouper *grouper, const struct event *a, const struct event *b)
{
	if (is_software(a) || is_software(b))
		return is_software(a) && is_software(b);
	if (is_for_any_core(grouper, a) || is_for_any_core(grouper, b))
		return is_for_any_core(grouper, a) && is_for_any_core(grouper, b);
	return a->type == b->type;
}

/* Make the group that event `first` leads, of events that no plan covers. */
static int add_unplanned_group(struct grouper *grouper, size_t first)
{
	const struct event *typical = event_at(grouper, first); /* its PMU is the group's */
	bool takes_software = grouper->grouping == SOFTWARE_IN_BRACES;
	bool joins_all = is_software(typical) && grouper->grouping == SOFTWARE_JOINED;
	struct perf_group *group = begin_group(grouper->perf);
	int status = 0;

	for (size_t i = first; !status && i < grouper->count &&
			       (joins_all || grouper->braces[i] == grouper->braces[first]);
	     i++) {
		const struct event *event = event_at(grouper, i);

		if (grouper->grouped[i])
			continue;
		if (takes_software && is_software(typical))
			typical = event;
		if (same_pmu(grouper, typical, event) || (takes_software && is_software(event)))
			status = add_member(grouper, &grouper->events[i], i, 0);
		else if (!is_software(typical) && !is_software(event))
			grouper->perf->mixes_pmus = true;
	}
	if (is_software(typical))
		group->software = true;
	else if (grouper->kinds_of_core > 1 && is_for_any_core(grouper, typical))
		copy_for_each_core(grouper->perf, group);
	else
		bind_to_pmu(grouper, group, typical->type);
	return status;
}

/* Check the events, find their braces, and list the host's PMUs if any event needs one. */
static int survey_events(struct grouper *grouper)
{
	const struct perf *perf = grouper->perf;
	bool unplanned = false;

	for (uint32_t i = 0; i < grouper->count; i++) {
		const struct event *event = event_at(grouper, i);

		grouper->braces[i] = i && event->flags & EVENT_GROUPED ? grouper->braces[i - 1] : i;
		unplanned |= !(event->flags & EVENT_NATIVE) && !is_software(event);
		if (!event->pmu || (!is_software(event) && event->pmu != perf->machine->pmu))
			return FAIL(grouper->why, P4PMU_E_ARGUMENT,
				    "event %u is empty or meant for another PMU; parse it with "
				    "p4pmu_host_parse_list() for the host",
				    i);
	}
	if (unplanned && perf->os->list(perf->os, SYSFS_PMUS, add_host_pmu, grouper) == -ENOMEM)
		return p4pmu_fail_memory(grouper->why);
	return 0;
}

static int make_groups(struct grouper *grouper, struct p4pmu_plan_options options)
{
	struct p4pmu_plan_info plan = { .size = sizeof plan };
	struct perf *perf = grouper->perf;
	int status;

	if ((status = survey_events(grouper)) || (status = plan_natives(grouper, options)))
		return status;
	p4pmu_plan_describe(perf->plan, &plan);
	size_t most = plan.slots + grouper->count * MAX(grouper->kinds_of_core, 1) + 1 +
		      (grouper->kinds_of_core > 1 ? p4pmu_cpus_count(&perf->scope->cpus) : 0);
	perf->groups = calloc(most, sizeof *perf->groups);
	perf->members = calloc(most, sizeof *perf->members);
	if (!perf->groups || !perf->members)
		return p4pmu_fail_memory(grouper->why);
	status = add_passes(grouper);
	for (size_t i = 0; !status && i < grouper->count; i++)
		if (!grouper->grouped[i])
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
	grouper->why = why;
	perf->quirks = p4pmu_quirks(perf->machine);
	int status = make_groups(grouper, options);
	free(grouper);
	return status;
}

void p4pmu_perf_free_groups(struct perf *perf)
{
	while (perf->pmus) {
		struct host_pmu *next = perf->pmus->next;

		free(perf->pmus);
		perf->pmus = next;
	}
	free(perf->groups);
	free(perf->members);
	free(perf->plan);
}
