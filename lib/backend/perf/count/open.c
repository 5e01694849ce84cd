/* The perf backend: opening groups on targets, and switching them on and off. */
#include <errno.h>
#include <stdlib.h>

#include "backend/host/host.h"
#include "backend/perf/count/count.h"
#include "core/family.h"

static int out_of_memory(struct p4pmu_error *why)
{
	return p4pmu_fail_errno(why, ENOMEM, "open the events");
}

/* Switch the groups of one pass, with or without those that belong to none. The hardware's groups
 * come first in the list, so they start last and stop first. */
static int switch_groups(struct p4pmu_counters *counters, bool on, uint32_t pass, bool others,
			 struct p4pmu_error *why)
{
	const struct perf_state *state = counters->state;
	int status = 0;

	for (size_t i = 0; i < state->group_count; i++) {
		const struct open_group *group =
			&state->groups[on ? state->group_count - 1 - i : i];

		if (group->pass == NONE ? !others : group->pass != pass)
			continue;
		int result =
			counters->os->ioctl(counters->os, group->descriptors->fd,
					    on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
		if (result && !status)
			status = p4pmu_fail_errno(why, -result,
						  on ? "start counting" : "stop counting");
	}
	return status;
}

static int perf_stop(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	((struct perf_state *)counters->state)->running = false;
	return switch_groups(counters, false, counters->pass, true, why);
}

static int perf_start(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	int status = switch_groups(counters, true, counters->pass, true, why);

	((struct perf_state *)counters->state)->running = true;
	if (status)
		perf_stop(counters, NULL);
	return status;
}

static int perf_select(struct p4pmu_counters *counters, unsigned pass, struct p4pmu_error *why)
{
	if (!((struct perf_state *)counters->state)->running || pass == counters->pass)
		return 0;
	int status = switch_groups(counters, false, counters->pass, false, why);
	if (!status)
		status = switch_groups(counters, true, pass, false, why);
	if (status) {
		switch_groups(counters, false, pass, false, NULL);
		perf_stop(counters, NULL);
	}
	return status;
}

/* The kernel's own reset would leave the times, and the counts of children that have ended. */
static int perf_reset(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	struct perf_state *state = counters->state;
	int status = p4pmu_perf_read(counters, counters->scratch, why);

	for (size_t i = 0; !status && i < counters->count; i++) {
		state->tallies[i].zero.raw += counters->scratch[i].raw;
		state->tallies[i].zero.enabled_ns += counters->scratch[i].enabled_ns;
		state->tallies[i].zero.running_ns += counters->scratch[i].running_ns;
	}
	return status;
}

/* Close all but the first `keep` descriptors, which end a group. */
static void close_descriptors(const struct os *os, struct perf_state *state, size_t keep)
{
	while (state->descriptor_count > keep) {
		const struct descriptor *last = &state->descriptors[--state->descriptor_count];

		p4pmu_rdpmc_unmap(os, state->owner, last->page);
		os->close(os, last->fd);
		if (last == state->groups[state->group_count - 1].descriptors)
			state->group_count--;
	}
}

static int perf_close(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	struct perf_state *state = counters->state;

	(void)why;
	close_descriptors(counters->os, state, 0);
	p4pmu_rdpmc_disown(counters->os, state->owner);
	p4pmu_perf_layout_free(&state->layout);
	free(state->groups);
	free(state->descriptors);
	free(state->tallies);
	free(state->words);
	free(state->sums);
	free(state->pass_enabled);
	free(state);
	return 0;
}

static void perf_notes(const struct p4pmu_counters *counters, struct text *text)
{
	if (((const struct perf_state *)counters->state)->unsettled)
		p4pmu_print(text, "the process kept starting threads while the events were opened, "
				  "so some of those may not be counted\n");
}

/* NetBurst's driver puts an event back on its old counter without looking whether another group
 * has taken it, so Linux must never have two of our groups there at once. */
static bool takes_turns_unsafely(const struct p4pmu_counters *counters,
				 const struct perf_group *group)
{
	return group->kind == GROUP_PLANNED && p4pmu_is_netburst(&counters->machine);
}

static bool needs_core_counters(const struct perf_group *group)
{
	return group->cpus ? !group->needs_cpu : perf_type_is_core(group->members->attr.type);
}

/* Give passes to the groups that the caller rotates, and each event its flags. */
static void assign_passes(struct p4pmu_counters *counters, struct perf_state *state)
{
	unsigned passes = 0;

	for (size_t g = 0; g < state->layout.group_count; g++) {
		const struct perf_group *group = &state->layout.groups[g];
		bool rotated =
			takes_turns_unsafely(counters, group) ||
			(counters->flags & P4PMU_COUNTERS_BY_PASS && needs_core_counters(group));

		passes += rotated && !group->copy;
		for (size_t i = 0; i < group->count; i++) {
			const struct perf_member *member = &group->members[i];
			struct p4pmu_event_info info = { .size = sizeof info };
			struct tally *tally = &state->tallies[member->index];

			if (member->flags & P4PMU_SLOT_HELPER)
				continue;
			p4pmu_event_describe(&member->event, &info);
			tally->pass = rotated ? passes - 1 : NONE;
			if (member->flags & P4PMU_SLOT_SWAPPED)
				tally->flags |= P4PMU_COUNT_IS_SWAPPED;
			if (info.flags & P4PMU_EVENT_THREAD_SHARED &&
			    counters->machine.flags & P4PMU_MACHINE_HT)
				tally->flags |= P4PMU_COUNT_IS_THREAD_SHARED;
		}
	}
	counters->passes = MAX(passes, 1);
	counters->pass = counters->first_pass < passes ? counters->first_pass : 0;
}

/* Returns a descriptor or minus errno. */
static int open_attr(const struct p4pmu_counters *counters, const struct perf_group *group,
		     struct perf_event_attr *attr, struct target target, uint32_t pass, int leader)
{
	p4pmu_scope_to_attr(&counters->scope, leader < 0, attr);
	attr->enable_on_exec &= pass == NONE || pass == counters->pass;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			    (group->count > 1 && leader < 0 ? PERF_FORMAT_GROUP : 0);
	if (takes_turns_unsafely(counters, group)) {
		attr->sample_period = NETBURST_COUNTING_PERIOD;
		attr->exclusive = leader < 0;
	}
	return counters->os->perf_open(counters->os, attr, target.pid, target.cpu, leader);
}

static int open_group(struct p4pmu_counters *counters, const struct perf_group *group,
		      struct target target, struct p4pmu_error *why)
{
	struct perf_state *state = counters->state;
	uint32_t pass = state->tallies[group->members->index].pass;
	struct open_group *open = NULL;

	for (size_t i = 0; i < group->count; i++) {
		const struct perf_member *member = &group->members[i];
		struct perf_event_attr attr = member->attr;
		int fd = open_attr(counters, group, &attr, target, pass,
				   open ? open->descriptors->fd : -1);

		/* If it opens alone, the fault was the size of the group. */
		if (open && (fd == -EINVAL || fd == -ENOSPC || fd == -E2BIG) &&
		    !takes_turns_unsafely(counters, group)) {
			fd = open_attr(counters, group, &attr, target, pass, -1);
			counters->split |= group->kind != GROUP_SOFTWARE;
			open = NULL;
		}
		if (fd < 0)
			return p4pmu_perf_blame(
				member, p4pmu_perf_explain(counters->os, &attr, target, -fd, why),
				why);

		struct descriptor *descriptor = &state->descriptors[state->descriptor_count++];
		*descriptor = (struct descriptor){
			.fd = fd,
			.event = member->flags & P4PMU_SLOT_HELPER ? NONE : member->index,
			.member = (uint32_t)(member - state->layout.members),
		};
		if (!open) {
			open = &state->groups[state->group_count++];
			*open = (struct open_group){
				.descriptors = descriptor,
				.first_value = group->count > 1 ? HEAD_WORDS : 0,
				.pass = pass,
				.mapped = state->owner && group->kind != GROUP_SOFTWARE
			};
		}
		open->count++;
		if (open->mapped)
			descriptor->page = p4pmu_rdpmc_map(counters->os, fd);
		open->mapped = descriptor->page;
	}
	return 0;
}

static int open_targets(struct p4pmu_counters *counters, const struct target *targets, size_t count,
			struct p4pmu_error *why)
{
	struct perf_state *state = counters->state;
	const struct perf_layout *layout = &state->layout;
	int status = 0;

	close_descriptors(counters->os, state, 0);
	free(state->descriptors);
	free(state->groups);
	state->descriptors = calloc(count, layout->member_count * sizeof *state->descriptors);
	state->groups = calloc(count, layout->member_count * sizeof *state->groups);
	if (!state->descriptors || !state->groups)
		return out_of_memory(why);
	for (size_t t = 0; t < count; t++) {
		size_t before = state->descriptor_count;

		status = 0;
		for (size_t g = 0; !status && g < layout->group_count; g++)
			if (perf_group_covers(&layout->groups[g], targets[t]))
				status = open_group(counters, &layout->groups[g], targets[t], why);
		/* A thread may end at any time; its process goes on. */
		if (status == P4PMU_E_NO_DEVICE && counters->scope.kind == P4PMU_SCOPE_PROCESS)
			close_descriptors(counters->os, state, before);
		else if (status)
			return status;
	}
	state->direct = count == 1 && counters->passes == 1 &&
			state->descriptor_count == layout->member_count;
	for (size_t g = 0; g < layout->group_count; g++)
		state->direct &= !layout->groups[g].copy;
	return state->descriptor_count ? 0 : status;
}

/* Both lists are in one order, so a thread that is new shows as a step out of line. */
static bool any_new(const struct target *before, int before_count, const struct target *now,
		    int now_count)
{
	int found = 0;

	for (int i = 0; i < before_count && found < now_count; i++)
		found += before[i].pid == now[found].pid;
	return found < now_count;
}

/* A thread that starts meanwhile may or may not have inherited the events, so begin again. */
static int open_scope(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	struct perf_state *state = counters->state;
	struct target *targets, *later;
	int count = p4pmu_scope_targets(counters->os, &counters->scope, false, &targets, why);
	int status = MIN(count, 0);

	for (int tries = 0; !status && tries < 8 && (!tries || state->unsettled); tries++) {
		status = open_targets(counters, targets, (size_t)count, why);
		if (status || counters->scope.kind != P4PMU_SCOPE_PROCESS)
			break;
		int later_count =
			p4pmu_scope_targets(counters->os, &counters->scope, false, &later, NULL);
		state->unsettled = any_new(targets, count, later, later_count);
		free(targets);
		targets = later;
		count = later_count;
	}
	free(targets);
	return status;
}

static bool serves(const struct perf_group *group, const struct scope *scope)
{
	if (scope->kind != P4PMU_SCOPE_CPUS)
		return !group->needs_cpu;
	FOR_EACH_CPU(cpu, &scope->cpus)
		if (perf_group_covers(group, (struct target){ -1, cpu }))
			return true;
	return false;
}

/* Refuse an event whose PMU the scope never meets: it would read as an exact zero. */
static int check_reach(const struct p4pmu_counters *counters, const struct perf_layout *layout,
		       struct p4pmu_error *why)
{
	bool reached = false;

	for (size_t g = layout->group_count; g--;) {
		const struct perf_group *group = &layout->groups[g];

		reached |= serves(group, &counters->scope);
		if (group->copy)
			continue;
		if (!reached)
			return p4pmu_perf_blame(
				group->members,
				FAIL(why, P4PMU_E_UNSUPPORTED,
				     "its PMU counts only on certain CPUs; count whole CPUs (-a or "
				     "-C), with CPU %d among them",
				     p4pmu_cpus_next(group->cpus, -1)),
				why);
		reached = false;
	}
	return 0;
}

static int set_up(struct p4pmu_counters *counters, struct perf_state *state,
		  struct p4pmu_error *why)
{
	const struct scope *scope = &counters->scope;
	struct perf_layout *layout = &state->layout;
	/* A copy of a group in a child can get out of step, so join only what is not inherited. */
	bool inherits = scope->kind == P4PMU_SCOPE_PROCESS || scope->flags & P4PMU_SCOPE_CHILDREN;

	/* Linux moves POWER8's cycles and instructions to PMC5 and PMC6 only for a task. */
	if (scope->kind == P4PMU_SCOPE_CPUS && counters->machine.pmu->traits & PMU_HYPERVISOR_LEVEL)
		counters->plan_options.flags |= P4PMU_PLAN_NO_ALIAS;
	int status = p4pmu_perf_layout(counters->os, &counters->machine, counters->events,
				       counters->count, &counters->plan_options,
				       inherits ? 0 : LAYOUT_JOIN_SOFTWARE, layout, why);

	if (status || (status = check_reach(counters, layout, why)))
		return status;
	state->tallies = calloc(counters->count, sizeof *state->tallies);
	state->words = calloc(HEAD_WORDS + layout->member_count, sizeof *state->words);
	state->sums = calloc(layout->member_count, sizeof *state->sums);
	state->pass_enabled = calloc(layout->group_count, sizeof *state->pass_enabled);
	if (!state->tallies || !state->words || !state->sums || !state->pass_enabled)
		return out_of_memory(why);
	assign_passes(counters, state);
	/* These shape samples, and Linux refuses them on an event that only counts. */
	for (size_t i = 0; i < layout->member_count; i++) {
		layout->members[i].attr.precise_ip = 0;
		layout->members[i].attr.branch_sample_type = 0;
		layout->members[i].attr.sample_period = 0;
	}
	if (counters->os->rdpmc && !(counters->flags & P4PMU_COUNTERS_NO_RDPMC) &&
	    scope->kind == P4PMU_SCOPE_THREAD && !scope->pid && !scope->flags)
		state->owner = p4pmu_rdpmc_own(counters->os);
	status = open_scope(counters, why);
	for (size_t g = 0; !status && g < layout->group_count; g++)
		if (takes_turns_unsafely(counters, &layout->groups[g]))
			status = p4pmu_netburst_prime(counters->os, scope, &layout->groups[g],
						      NETBURST_COUNTING_PERIOD, why);
	state->running = scope->flags & P4PMU_SCOPE_AT_EXEC;
	counters->plan = layout->plan;
	return status;
}

int p4pmu_perf_open(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	static const struct counters_ops ops = { .start = perf_start,
						 .stop = perf_stop,
						 .read = p4pmu_perf_read,
						 .reset = perf_reset,
						 .select = perf_select,
						 .close = perf_close,
						 .notes = perf_notes };
	struct perf_state *state = calloc(1, sizeof *state);

	if (!state)
		return out_of_memory(why);
	counters->ops = &ops;
	counters->state = state;

	int status = set_up(counters, state, why);
	if (status)
		perf_close(counters, NULL);
	return status;
}
