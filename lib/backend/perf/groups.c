/* Sorting events into the groups that perf_event_open() gets. */
#include <errno.h>
#include <stdlib.h>

#include "backend/host/host.h"
#include "backend/perf/perf.h"
#include "core/base/error.h"
#include "core/event/event.h"

/* The PMUs that serve only some CPUs: one kind of core, or something outside the cores. */
struct perf_pmus {
	struct perf_pmus *next;
	uint32_t type;
	bool core;
	struct cpus cpus;
};

struct sorter {
	const struct os *os;
	const struct p4pmu_event *events;
	size_t count;
	unsigned flags;
	struct perf_layout *layout;
	struct p4pmu_error *why;
	unsigned kinds_of_core;
	struct place {
		uint32_t braces; /* the first event in the same braces */
		uint32_t native; /* which event the plan knows by this place's number */
		bool done;
	} * places;
};

static int out_of_memory(const struct sorter *sorter)
{
	return p4pmu_fail_errno(sorter->why, ENOMEM, "sort the events into groups");
}

static const struct event *event_at(const struct sorter *sorter, size_t index)
{
	return const_event_of(&sorter->events[index]);
}

static bool is_native(const struct event *event)
{
	return event->flags & EVENT_NATIVE;
}

static bool is_software(const struct event *event)
{
	return event->type == TYPE_SOFTWARE || event->type == TYPE_TRACEPOINT;
}

/* Whether it is for whichever PMU the core has. */
static bool is_for_any_core(const struct event *event)
{
	return perf_type_is_core(event->type) && !(event->flags & EVENT_LABELLED);
}

static int note_pmu(void *context, const char *name)
{
	struct sorter *sorter = context;
	struct perf_pmus pmu = { .next = sorter->layout->pmus };

	pmu.core = p4pmu_cpus_read(sorter->os, &pmu.cpus, SYSFS_PMUS "/%s/cpus", name);
	if (!pmu.core && !p4pmu_cpus_read(sorter->os, &pmu.cpus, SYSFS_PMUS "/%s/cpumask", name))
		return 0;
	pmu.type = (uint32_t)p4pmu_read_number(sorter->os, -1, SYSFS_PMUS "/%s/type", name);

	struct perf_pmus *kept = malloc(sizeof *kept);
	if (!kept)
		return -ENOMEM;
	*kept = pmu;
	sorter->layout->pmus = kept;
	sorter->kinds_of_core += pmu.core;
	return 0;
}

static struct perf_group *begin_group(struct perf_layout *layout, enum perf_group_kind kind)
{
	struct perf_group *group = &layout->groups[layout->group_count++];

	*group = (struct perf_group){ .members = layout->members + layout->member_count,
				      .kind = kind };
	return group;
}

static int add_member(struct sorter *sorter, const struct p4pmu_event *event, size_t index,
		      uint32_t flags)
{
	struct perf_layout *layout = sorter->layout;
	struct perf_member *member = &layout->members[layout->member_count++];

	*member = (struct perf_member){ .event = *event, .index = (uint32_t)index, .flags = flags };
	layout->groups[layout->group_count - 1].count++;
	sorter->places[index].done = true;
	int status = p4pmu_event_to_attr(event, &member->attr, sizeof member->attr, sorter->why);
	member->attr.size = sizeof member->attr;
	return status ? p4pmu_perf_blame(member, status, sorter->why) : 0;
}

/* The watchdog counts cycles on every CPU, and Linux gives it the first choice. */
static const char *const *watchdog_registers(const struct p4pmu_machine *machine)
{
	static const char *const netburst[] = { "counter2", "FSB_ESCR1", "counter0", "FSB_ESCR0",
						NULL };
	static const char *const intel[] = { "counter33", NULL };

	if (p4pmu_is_netburst(machine))
		return machine->flags & P4PMU_MACHINE_HT ? netburst : netburst + 2;
	return machine->signature ? intel : intel + 1;
}

static int build_plan(struct sorter *sorter, const struct p4pmu_machine *machine,
		      const struct p4pmu_event *natives, size_t count,
		      const struct p4pmu_plan_options *given)
{
	struct p4pmu_plan_options options = { .size = sizeof options };
	struct perf_layout *layout = sorter->layout;
	struct p4pmu_error *why = sorter->why;
	bool watchdog = p4pmu_host_watchdog(sorter->os);

	if (given)
		options = *given;
	options.target = P4PMU_TARGET_PERF;
	for (const char *const *name = watchdog_registers(machine); watchdog && *name; name++)
		p4pmu_registers_add(machine->pmu, &options.reserved, *name, NULL);
	layout->plan_memory = malloc(p4pmu_plan_size(count));
	if (!layout->plan_memory)
		return out_of_memory(sorter);
	int status = p4pmu_plan_build(&layout->plan, layout->plan_memory, p4pmu_plan_size(count),
				      machine, natives, count, &options, why);
	if (status == P4PMU_E_CONFLICT && watchdog)
		p4pmu_error_append(why, "; the NMI watchdog holds a cycles counter, which sysctl "
					"kernel.nmi_watchdog=0 frees");
	for (size_t i = 0; status && why && why->size >= sizeof *why && i < why->event_count; i++)
		why->events[i] = (uint16_t)sorter->places[why->events[i]].native;
	return status;
}

static int plan_natives(struct sorter *sorter, const struct p4pmu_machine *machine,
			const struct p4pmu_plan_options *options)
{
	struct p4pmu_event *natives = calloc(sorter->count, sizeof *natives);
	struct place *places = sorter->places;
	size_t count = 0;

	if (!natives)
		return out_of_memory(sorter);
	for (size_t i = 0; i < sorter->count; i++) {
		if (!is_native(event_at(sorter, i)))
			continue;
		natives[count] = sorter->events[i];
		if (!count || places[places[count - 1].native].braces != places[i].braces)
			event_of(&natives[count])->flags &= ~EVENT_GROUPED;
		places[count++].native = (uint32_t)i;
	}
	int status = count ? build_plan(sorter, machine, natives, count, options) : 0;
	free(natives);
	return status;
}

/* Add the software events that share braces with event `index`: the one that opens them, or all. */
static int add_companions(struct sorter *sorter, size_t index, bool all)
{
	size_t first = sorter->places[index].braces;
	size_t end = sorter->flags & LAYOUT_KEEP_BRACES ? all ? sorter->count : first + 1 : 0;
	int status = 0;

	for (size_t i = first; !status && i < end && sorter->places[i].braces == first; i++)
		if (!sorter->places[i].done && is_software(event_at(sorter, i)))
			status = add_member(sorter, &sorter->events[i], i, 0);
	return status;
}

static int add_passes(struct sorter *sorter)
{
	struct perf_layout *layout = sorter->layout;
	struct p4pmu_slot slot = { .size = sizeof slot };
	size_t next = 0;
	int status = 0;

	while (!status && p4pmu_plan_slot(layout->plan, next, &slot) > 0) {
		struct perf_group *group = begin_group(layout, GROUP_PLANNED);

		group->pass = slot.pass;
		status = add_companions(sorter, sorter->places[slot.index].native, false);
		for (; !status && p4pmu_plan_slot(layout->plan, next, &slot) > 0 &&
		       slot.pass == group->pass;
		     next++)
			status = add_member(sorter, &slot.event, sorter->places[slot.index].native,
					    slot.flags);
		for (size_t i = 0, planned = group->count; !status && i < planned; i++)
			status = add_companions(sorter, group->members[i].index, true);
	}
	return status;
}

/* Tie a group to the CPUs of its PMU; on a hybrid host, repeat it for each kind of core. */
static void bind_group(struct sorter *sorter, struct perf_group *group, const struct event *event)
{
	struct perf_layout *layout = sorter->layout;
	bool hybrid = sorter->kinds_of_core > 1 && is_for_any_core(event);
	uint32_t copies = 0;

	for (const struct perf_pmus *pmu = layout->pmus; pmu; pmu = pmu->next) {
		struct perf_group *copy = group;

		if (hybrid ? !pmu->core : pmu->type != event->type)
			continue;
		if (copies) {
			copy = begin_group(layout, GROUP_UNPLANNED);
			copy->count = group->count;
			memcpy(copy->members, group->members, group->count * sizeof *copy->members);
			layout->member_count += group->count;
		}
		copy->copy = copies++;
		copy->cpus = &pmu->cpus;
		copy->needs_cpu = !pmu->core;
		if (!hybrid)
			return;
		for (size_t i = 0; i < copy->count; i++) {
			const struct event *asked = event_at(sorter, copy->members[i].index);
			struct perf_event_attr *attr = &copy->members[i].attr;

			if (asked->type == TYPE_RAW)
				attr->type = pmu->type;
			else if (!is_software(asked))
				attr->config = field_set(asked->config, BITS(63, 32), pmu->type);
		}
	}
}

static bool same_pmu(const struct event *a, const struct event *b)
{
	if (is_software(a) || is_software(b))
		return is_software(a) && is_software(b);
	if (is_for_any_core(a) || is_for_any_core(b))
		return is_for_any_core(a) && is_for_any_core(b);
	return a->type == b->type;
}

/* Make the group that event `first` leads. */
static int add_group(struct sorter *sorter, size_t first)
{
	const struct place *places = sorter->places;
	const struct event *decides = event_at(sorter, first);
	bool keep = sorter->flags & LAYOUT_KEEP_BRACES;
	bool join = is_software(decides) && sorter->flags & LAYOUT_JOIN_SOFTWARE;
	struct perf_group *group = begin_group(sorter->layout, GROUP_SOFTWARE);

	for (size_t i = first;
	     i < sorter->count && (join || places[i].braces == places[first].braces); i++) {
		const struct event *event = event_at(sorter, i);

		if (places[i].done)
			continue;
		if (keep && is_software(decides))
			decides = event;
		if (!same_pmu(decides, event) && !(keep && is_software(event)))
			continue;
		int status = add_member(sorter, &sorter->events[i], i, 0);
		if (status)
			return status;
	}
	if (!is_software(decides)) {
		group->kind = GROUP_UNPLANNED;
		bind_group(sorter, group, decides);
	}
	return 0;
}

static int sort(struct sorter *sorter, const struct p4pmu_machine *machine,
		const struct p4pmu_plan_options *options)
{
	struct perf_layout *layout = sorter->layout;
	bool unplanned = false;

	for (uint32_t i = 0; i < sorter->count; i++) {
		const struct event *event = event_at(sorter, i);

		sorter->places[i].braces =
			i && event->flags & EVENT_GROUPED ? sorter->places[i - 1].braces : i;
		unplanned |= !is_native(event) && !is_software(event);
		if (!event->pmu || (!is_software(event) && event->pmu != machine->pmu))
			return FAIL(sorter->why, P4PMU_E_ARGUMENT,
				    "event %u is empty or meant for another PMU; parse it with "
				    "p4pmu_host_parse_list() for the host",
				    i);
	}
	if (unplanned && sorter->os->list(sorter->os, SYSFS_PMUS, note_pmu, sorter) == -ENOMEM)
		return out_of_memory(sorter);
	int status = plan_natives(sorter, machine, options);
	if (status)
		return status;

	struct p4pmu_plan_info plan = { .size = sizeof plan };
	if (layout->plan)
		p4pmu_plan_describe(layout->plan, &plan);
	size_t most = plan.slots + sorter->count * MAX(sorter->kinds_of_core, 1);
	layout->groups = calloc(most, sizeof *layout->groups);
	layout->members = calloc(most, sizeof *layout->members);
	if (!layout->groups || !layout->members)
		return out_of_memory(sorter);
	if (layout->plan)
		status = add_passes(sorter);
	for (size_t i = 0; !status && i < sorter->count; i++)
		if (!sorter->places[i].done)
			status = add_group(sorter, i);
	return status;
}

int p4pmu_perf_layout(const struct os *os, const struct p4pmu_machine *machine,
		      const struct p4pmu_event *events, size_t count,
		      const struct p4pmu_plan_options *options, unsigned flags,
		      struct perf_layout *layout, struct p4pmu_error *why)
{
	struct sorter sorter = { os, events, count, flags, layout, why, 0, NULL };

	*layout = (struct perf_layout){ 0 };
	sorter.places = calloc(count, sizeof *sorter.places);
	int status = sorter.places ? sort(&sorter, machine, options) : out_of_memory(&sorter);
	free(sorter.places);
	if (status)
		p4pmu_perf_layout_free(layout);
	return status;
}

void p4pmu_perf_layout_free(struct perf_layout *layout)
{
	while (layout->pmus) {
		struct perf_pmus *next = layout->pmus->next;

		free(layout->pmus);
		layout->pmus = next;
	}
	free(layout->groups);
	free(layout->members);
	free(layout->plan_memory);
	*layout = (struct perf_layout){ 0 };
}
