/* The perf backend: what counting asks of the perf layer. */
#include <stdlib.h>

#include "backend/perf/count/count.h"
#include "backend/quirks/quirks.h"
#include "core/family.h"

static struct perf *perf_of(const struct p4pmu_counters *counters)
{
	return &((struct perf_counters *)counters->state)->perf;
}

static int start(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	return p4pmu_perf_start(perf_of(counters), why);
}

static int stop(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	return p4pmu_perf_stop(perf_of(counters), why);
}

static int select_pass(struct p4pmu_counters *counters, unsigned pass, struct p4pmu_error *why)
{
	return p4pmu_perf_select(perf_of(counters), pass, why);
}

static void notes(const struct p4pmu_counters *counters, struct text *text)
{
	p4pmu_perf_notes(perf_of(counters), text);
}

/* The kernel's own reset would leave the times, and the counts of children that have ended. */
static int reset(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	struct perf_counters *state = counters->state;
	int status = p4pmu_perf_counters_read(counters, counters->scratch, why);

	for (size_t i = 0; !status && i < counters->count; i++) {
		state->events[i].at_reset.raw += counters->scratch[i].raw;
		state->events[i].at_reset.enabled_ns += counters->scratch[i].enabled_ns;
		state->events[i].at_reset.running_ns += counters->scratch[i].running_ns;
		/* A miscount goes with the count, but a scope that has gaps keeps them. */
		state->events[i].flags &= ~(uint32_t)P4PMU_DOUBT_KERNEL;
	}
	return status;
}

static int close_all(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	struct perf_counters *state = counters->state;

	(void)why;
	for (size_t m = 0; state->owner && m < state->perf.member_count; m++)
		p4pmu_rdpmc_unmap(counters->os, state->owner, state->members[m].page);
	p4pmu_rdpmc_disown(counters->os, state->owner);
	p4pmu_perf_close(&state->perf);
	free(state->members);
	free(state->events);
	free(state);
	return 0;
}

static bool needs_core_counters(const struct perf_group *group)
{
	return group->cpus ? !group->needs_cpu : perf_type_is_core(group->members->attr.type);
}

/* Give a pass to each group that the caller is to multiplex. Linux multiplexes the others. */
static void assign_passes(struct p4pmu_counters *counters, struct perf *perf)
{
	unsigned passes = 0;

	for (size_t g = 0; g < perf->group_count; g++) {
		struct perf_group *group = &perf->groups[g];
		bool must = g < perf->planned_count && perf->quirks->cannot_multiplex;

		group->may_split = !must;
		if (must ||
		    (counters->flags & P4PMU_COUNTERS_BY_PASS && needs_core_counters(group))) {
			passes += !group->is_copy;
			group->pass = passes - 1;
		}
	}
	counters->passes = MAX(passes, 1);
	counters->pass = perf->pass = counters->first_pass < passes ? counters->first_pass : 0;
}

static void finish_attr(const struct perf *perf, const struct perf_group *group,
			struct perf_member *member)
{
	struct perf_event_attr *attr = &member->attr;

	/* These shape samples, and Linux refuses them on an event that only counts. */
	attr->precise_ip = 0;
	attr->branch_sample_type = attr->sample_period = 0;
	/* On every member, as any of them may come to lead a part of a split group. */
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			    (group->count > 1 ? PERF_FORMAT_GROUP : 0);
	if (member_is_native(member) && perf->quirks->amend_counting)
		perf->quirks->amend_counting(attr, member == group->members);
}

static uint32_t count_flags(const struct perf *perf, const struct perf_member *member)
{
	struct p4pmu_event_info info = { .size = sizeof info };

	p4pmu_event_describe(&member->event, &info);
	bool shared =
		info.flags & P4PMU_EVENT_THREAD_SHARED && perf->machine->flags & P4PMU_MACHINE_HT;
	return (shared ? P4PMU_COUNT_IS_THREAD_SHARED : 0) |
	       (member->flags & P4PMU_SLOT_SWAPPED ? P4PMU_COUNT_IS_SWAPPED : 0);
}

/* Keep what a read needs to know about a member that is open. */
static void prepare_reads(struct perf_counters *state, const struct perf_group *group,
			  const struct perf_member *member)
{
	const struct perf *perf = &state->perf;
	struct member_state *kept = &state->members[member - perf->members];
	int fd = descriptor_of(perf, 0, member)->fd;

	kept->event = member->flags & P4PMU_SLOT_HELPER ? NO_EVENT : member->index;
	kept->first_value = member->attr.read_format & PERF_FORMAT_GROUP ? HEAD_WORDS : 0;
	kept->pass = group->pass;
	if (state->owner && !group->software)
		kept->page = p4pmu_rdpmc_map(perf->os, fd);
	if (kept->event != NO_EVENT)
		state->events[kept->event].flags = count_flags(perf, member);
	state->needs_no_sums &= fd >= 0 && !group->is_copy && !group->clocks_cpu;
}

/* Linux keeps an event of one kind of core enabled while its task is on another, so that time has
 * to be measured and taken off. Being last, the clocks start first and stop last. */
static void add_cpu_clocks(struct perf *perf)
{
	const size_t count = perf->group_count;

	FOR_EACH_CPU(cpu, &perf->scope->cpus) {
		const struct perf_group *absent = perf->groups;

		while (absent < perf->groups + count &&
		       (!absent->has_one_kind_of_core || group_covers(absent, cpu)))
			absent++;
		if (absent == perf->groups + count)
			continue;
		const struct perf_member member = {
			.attr = { .type = PERF_TYPE_SOFTWARE,
				  .size = sizeof member.attr,
				  .config = PERF_COUNT_SW_DUMMY,
				  .exclude_kernel = 1,
				  .exclude_hv = 1 },
			.event = absent->members->event, /* for a failure to name */
			.index = NO_EVENT,
		};
		struct perf_group *clock = p4pmu_perf_add_group(perf, &member);

		clock->clocks_cpu = true;
		clock->clocked_cpu = cpu;
	}
}

static int open_groups(struct p4pmu_counters *counters, const struct p4pmu_event *events,
		       struct perf *perf, struct p4pmu_error *why)
{
	const struct scope *scope = &counters->scope;
	struct p4pmu_plan_options options = counters->plan_options;

	*perf = (struct perf){ .os = counters->os, .machine = &counters->machine, .scope = scope };
	if (scope->kind == P4PMU_SCOPE_CPUS)
		options.flags |= p4pmu_quirks(&counters->machine)->whole_cpu_plan_flags;
	/* A child's copy of a group can get out of step, so join only what is not inherited. */
	int status = p4pmu_perf_make_groups(
		perf, events, counters->count, options,
		scope_inherits(scope) ? SOFTWARE_APART : SOFTWARE_JOINED, why);

	if (status)
		return status;
	if (scope->kind != P4PMU_SCOPE_CPUS)
		add_cpu_clocks(perf);
	assign_passes(counters, perf);
	FOR_EACH_MEMBER(perf, group, member)
		finish_attr(perf, group, member);
	return p4pmu_perf_open(perf, false, why);
}

/* The parts of a group that proved too large would share its pass, and be multiplexed in it. So
 * end the braces where a part begins, and open all again. */
static int open_parts_as_groups(struct p4pmu_counters *counters, struct perf *perf,
				struct p4pmu_error *why)
{
	struct p4pmu_event *events = calloc(counters->count, sizeof *events);

	if (!events)
		return p4pmu_fail_memory(why);
	memcpy(events, counters->events, counters->count * sizeof *events);
	FOR_EACH_MEMBER(perf, group, member)
		for (size_t t = 0; member != group->members && t < perf->target_count; t++)
			if (descriptor_of(perf, t, member)->group_size)
				event_of(&events[member->index])->flags &= ~EVENT_GROUPED;
	p4pmu_perf_close(perf);
	int status = open_groups(counters, events, perf, why);

	perf->was_split = true;
	free(events);
	return status;
}

int p4pmu_perf_counters_open(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	static const struct counters_ops ops = { .start = start,
						 .stop = stop,
						 .read = p4pmu_perf_counters_read,
						 .reset = reset,
						 .select = select_pass,
						 .close = close_all,
						 .notes = notes };
	const struct scope *scope = &counters->scope;
	struct perf_counters *state = counters->state = calloc(1, sizeof *state);
	int status;

	if (!state)
		return p4pmu_fail_memory(why);
	struct perf *perf = &state->perf;

	counters->ops = &ops;
	if ((status = open_groups(counters, counters->events, perf, why)) ||
	    (perf->was_split && counters->flags & P4PMU_COUNTERS_BY_PASS &&
	     (status = open_parts_as_groups(counters, perf, why))))
		return status;
	state->members = calloc(perf->member_count, sizeof *state->members);
	state->events = calloc(counters->count, sizeof *state->events);
	if (!state->members || !state->events)
		return p4pmu_fail_memory(why);
	if (counters->os->rdpmc && !(counters->flags & P4PMU_COUNTERS_NO_RDPMC) &&
	    scope->kind == P4PMU_SCOPE_THREAD && !scope->pid && !scope->flags)
		state->owner = p4pmu_rdpmc_own(counters->os);
	counters->doubts = perf->doubts;
	if (perf->plan && perf->quirks->is_miscount)
		counters->safe_ns =
			perf->quirks->largest_true_gain / counters->machine.pmu->max_rate;
	state->needs_no_sums = perf->target_count == 1 && counters->passes == 1 &&
			       perf->member_count <= FEW_MEMBERS &&
			       scope->kind != P4PMU_SCOPE_CPUS && counters->safe_ns == UINT64_MAX;
	FOR_EACH_MEMBER(perf, group, member)
		prepare_reads(state, group, member);
	return p4pmu_perf_dry_run(perf, why);
}
