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

static int descriptor(const struct p4pmu_counters *counters, size_t index,
		      struct p4pmu_descriptor *found)
{
	return p4pmu_perf_descriptor(perf_of(counters), index, found);
}

static uint64_t take_overflows(struct p4pmu_counters *counters, size_t event)
{
	return p4pmu_overflows_take(((struct perf_counters *)counters->state)->overflows, event);
}

static int rearm(struct p4pmu_counters *counters, size_t event, uint64_t period,
		 struct p4pmu_error *why)
{
	return p4pmu_overflows_rearm(((struct perf_counters *)counters->state)->overflows, event,
				     period, why);
}

/* The kernel's own reset would leave the times, and the counts of children that have ended. */
static int reset(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	struct event_state *events = ((struct perf_counters *)counters->state)->events,
			   *event = events;
	const struct p4pmu_count *counts = counters->scratch;

	for (size_t t = 0; t < counters->parts; t++) {
		int status = p4pmu_perf_counters_read_part(counters, t, &(struct p4pmu_part){ 0 },
							   counters->scratch, why);

		if (status)
			return status;
		for (size_t i = 0; i < counters->count; i++)
			event++->to_reset = (struct reading){ counts[i].raw, counts[i].enabled_ns,
							      counts[i].running_ns };
	}
	while (event > events) {
		event--;
		event->at_reset.raw += event->to_reset.raw;
		event->at_reset.enabled_ns += event->to_reset.enabled_ns;
		event->at_reset.running_ns += event->to_reset.running_ns;
		/* A miscount goes with the count, but a scope that has gaps keeps them. */
		event->flags &= ~(uint32_t)P4PMU_DOUBT_KERNEL;
	}
	return 0;
}

static int close_all(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	struct perf_counters *state = counters->state;

	(void)why;
	for (size_t m = 0; state->owner && m < state->perf.member_count; m++)
		p4pmu_rdpmc_unmap(counters->os, state->owner, state->members[m].page);
	p4pmu_rdpmc_disown(counters->os, state->owner);
	p4pmu_overflows_close(state->overflows);
	p4pmu_perf_close(&state->perf);
	free(state->guard_values);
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

static int finish_attr(const struct p4pmu_counters *counters, const struct perf_group *group,
		       struct perf_member *member, struct p4pmu_error *why)
{
	const struct quirks *quirks = perf_of(counters)->quirks;
	struct perf_event_attr *attr = &member->attr;
	const uint64_t period = attr->sample_period;

	member->signals = counters->overflow_signal && period && member_is_asked_for(member);
	/* These shape samples, and Linux refuses them on an event that only counts. */
	attr->precise_ip = attr->write_backward = 0;
	attr->sample_type = attr->branch_sample_type = attr->sample_period = 0;
	attr->sample_regs_user = attr->sample_stack_user = attr->sample_max_stack = 0;
	attr->freq &= member->signals;
	/* On every member, as any of them may come to lead a part of a split group. */
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
			    (group->count > 1 ? PERF_FORMAT_GROUP : 0);
	if (member_is_native(member) && quirks->amend_counting)
		quirks->amend_counting(attr, member == group->members);
	if (!member->signals)
		return 0;
	attr->sample_period = period;
	if (!member_is_native(member))
		return 0;
	int status = quirks->amend_sampling ? quirks->amend_sampling(attr, why) : 0;

	if (!status && quirks->cannot_multiplex && counters->passes > 1)
		status = FAIL(why, P4PMU_E_CONFLICT, "%s; count fewer events",
			      quirks->cannot_multiplex);
	return status ? p4pmu_perf_blame(member, status, why) : 0;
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
static void prepare_reads(const struct p4pmu_counters *counters, const struct perf_group *group,
			  const struct perf_member *member)
{
	struct perf_counters *state = counters->state;
	const struct perf *perf = &state->perf;
	struct member_state *kept = &state->members[member - perf->members];
	int fd = descriptor_of(perf, 0, member)->fd;

	kept->event = member->flags & P4PMU_SLOT_HELPER ? NO_EVENT : member->index;
	kept->first_value = member->attr.read_format & PERF_FORMAT_GROUP ? HEAD_WORDS : 0;
	kept->pass = group->pass;
	if (state->owner && !group->software && !member->signals && fd >= 0)
		kept->page = p4pmu_rdpmc_map(perf->os, fd);
	for (size_t t = 0; kept->event != NO_EVENT && t < perf->target_count; t++)
		state->events[t * counters->count + kept->event].flags = count_flags(perf, member);
	state->needs_no_sums &= fd >= 0 && !member->copy && !member->signals && !group->clocks_cpu;
}

/* Linux keeps an event of one kind of core enabled while its task is on another, so that time has
 * to be measured and taken off. Being last, the clocks start first and stop last. */
static void add_cpu_clocks(struct perf *perf, const struct core_kind *kind)
{
	const struct perf_member *absent = perf->members, *end = absent + perf->member_count;

	while (absent < end && !member_misses(perf, absent, kind))
		absent++;
	FOR_EACH_CPU(cpu, &perf->scope->cpus) {
		if (absent == end || !kind_covers(kind, cpu))
			continue;
		const struct perf_member member = {
			.attr = { .type = PERF_TYPE_SOFTWARE,
				  .size = sizeof member.attr,
				  .config = PERF_COUNT_SW_DUMMY,
				  .exclude_kernel = 1,
				  .exclude_hv = 1 },
			.event = absent->event, /* for a failure to name */
			.index = NO_EVENT,
		};
		struct perf_group *clock = p4pmu_perf_add_group(perf, &member);

		clock->clocks_cpu = true;
		clock->clocked_cpu = cpu;
		clock->kind = kind;
	}
}

static int open_groups(struct p4pmu_counters *counters, const struct p4pmu_event *events,
		       struct perf *perf, struct p4pmu_error *why)
{
	const struct scope *scope = &counters->scope;
	struct p4pmu_plan_options options = counters->plan_options;

	*perf = (struct perf){ .os = counters->os,
			       .machine = &counters->machine,
			       .scope = scope,
			       .only_counts = true,
			       .options = counters->perf_options };
	if (scope->kind == P4PMU_SCOPE_CPUS)
		options.flags |= p4pmu_quirks(&counters->machine)->whole_cpu_plan_flags;
	/* A child's copy of a group can get out of step, so join only what is not inherited. */
	int status = p4pmu_perf_make_groups(
		perf, events, counters->count, options,
		scope_inherits(scope) ? SOFTWARE_APART : SOFTWARE_JOINED, why);

	if (status)
		return status;
	for (unsigned i = 0;
	     scope->kind != P4PMU_SCOPE_CPUS && perf->kinds && i < perf->kinds->count; i++)
		add_cpu_clocks(perf, &perf->kinds->kind[i]);
	assign_passes(counters, perf);
	FOR_EACH_MEMBER(perf, group, member)
		status = status ? status : finish_attr(counters, group, member, why);
	return status ? status : p4pmu_perf_open(perf, false, why);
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
						 .read_part = p4pmu_perf_counters_read_part,
						 .reset = reset,
						 .select = select_pass,
						 .close = close_all,
						 .notes = notes,
						 .descriptor = descriptor,
						 .take_overflows = take_overflows,
						 .rearm = rearm };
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
	state->events = calloc(perf->target_count, counters->count * sizeof *state->events);
	state->guard_values = calloc(descriptor_count(perf), sizeof *state->guard_values);
	if (!state->members || !state->events || !state->guard_values)
		return p4pmu_fail_memory(why);
	counters->parts = perf->target_count;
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
		prepare_reads(counters, group, member);
	if (counters->overflow_signal &&
	    (status =
		     p4pmu_overflows_open(&state->overflows, perf, counters->overflow_signal, why)))
		return status;
	return p4pmu_perf_dry_run(perf, why);
}
