/* The perf backend's read path: one read() for each group, and no allocation. */
#include <alloca.h>

#include "backend/perf/count/count.h"
#include "backend/quirks/quirks.h"
#include "core/base/error.h"

/* Returned in place of a failure for a group that has lost its members, or its pinned place. */
enum { BROKEN_UP = 1, UNPINNED };

/* One target of a handle, as a read sees it. */
struct part {
	const struct perf_counters *state;
	const struct perf *perf;
	size_t target;
	struct event_state *events;
	struct reading *readings; /* of each member */
	uint64_t *words;	  /* room for what a group's read() gives */
};

/* Fill `words` as read() would, but with RDPMC. False if that cannot be done now. */
static bool read_pages(const struct perf_counters *state, const struct member_state *members,
		       uint32_t count, uint64_t *words)
{
	const struct perf *perf = &state->perf;
	struct reading reading = { 0 };

	/* The times on a page run on, which they must not for an event that is disabled. */
	if (!perf->running || !pass_is_selected(perf, members->pass) ||
	    !p4pmu_rdpmc_owned(state->owner))
		return false;
	/* The leader comes last, to give the times. */
	for (uint32_t i = count; i--;) {
		if (!members[i].page || !p4pmu_rdpmc_read(perf->os, members[i].page, &reading))
			return false;
		words[members->first_value + i] = reading.raw;
	}
	words[WORD_ENABLED] = reading.enabled_ns;
	words[WORD_RUNNING] = reading.running_ns;
	return true;
}

/* Read the group of `leader`, whose members start at `members`. */
static ALWAYS_INLINE int read_group(const struct perf_counters *state, struct descriptor leader,
				    const struct member_state *members, uint64_t *words,
				    struct p4pmu_error *why)
{
	size_t size =
		sizeof(uint64_t) * (HEAD_WORDS + (members->first_value ? leader.group_size : 0));

	if (members->page && read_pages(state, members, leader.group_size, words))
		return 0;
	int got = perf_read(state->perf.os, leader.fd, words, size, why);
	return got == (int)size || got < 0 ? MIN(got, 0) : got ? BROKEN_UP : UNPINNED;
}

static COLD int refuse_broken_group(int status, struct p4pmu_error *why)
{
	if (status < 0)
		return status;
	if (status == UNPINNED)
		return FAIL(why, P4PMU_E_BUSY,
			    "Linux had no counter for a pinned event, and gave it up; pin fewer "
			    "events, or stop other profilers");
	return FAIL(
		why, P4PMU_E_NO_DEVICE,
		"the kernel has broken a group up, as it does when a CPU goes offline; open the "
		"events again");
}

/* When a CPU goes offline, each member of its groups is left alone with what it had counted. */
static COLD int read_apart(const struct part *part, const struct descriptor *leader,
			   const struct member_state *members, struct p4pmu_error *why)
{
	for (uint32_t i = leader->group_size; i--;) {
		int status = read_group(part->state, (struct descriptor){ leader[i].fd, 1 },
					&members[i], part->words, why);

		if (status)
			return status;
		part->words[HEAD_WORDS + i] = part->words[HEAD_WORDS];
		if (members[i].event != NO_EVENT)
			part->events[members[i].event].flags |= P4PMU_DOUBT_CPUS;
	}
	return 0;
}

static ALWAYS_INLINE void fill_count(struct p4pmu_count *count, const struct event_state *event,
				     struct reading total)
{
	uint64_t raw = total.raw - event->at_reset.raw;

	*count = (struct p4pmu_count){ .count = raw,
				       .raw = raw,
				       .enabled_ns = total.enabled_ns - event->at_reset.enabled_ns,
				       .running_ns = total.running_ns - event->at_reset.running_ns,
				       .flags = event->flags };
}

static int read_members(const struct part *part, struct p4pmu_error *why)
{
	const struct perf *perf = part->perf;

	memset(part->readings, 0, perf->member_count * sizeof *part->readings);
	for (size_t m = 0; m < perf->member_count; m++) {
		const struct descriptor *leader =
			descriptor_of(perf, part->target, &perf->members[m]);
		const struct member_state *members = &part->state->members[m];
		int status = leader->group_size
				     ? read_group(part->state, *leader, members, part->words, why)
				     : 0;

		if (status == BROKEN_UP && perf->scope->kind == P4PMU_SCOPE_CPUS)
			status = read_apart(part, leader, members, why);
		if (status)
			return refuse_broken_group(status, why);
		for (size_t i = 0; i < leader->group_size; i++)
			part->readings[m + i] =
				(struct reading){ part->words[members->first_value + i],
						  part->words[WORD_ENABLED],
						  part->words[WORD_RUNNING] };
	}
	return 0;
}

static bool is_on_target(const struct perf *perf, size_t target, const struct perf_group *group)
{
	return descriptor_of(perf, target, group->members)->fd >= 0;
}

/* How long a group's pass was enabled here, or UINT64_MAX if this target has no group of it. The
 * copies of a group follow it. */
static uint64_t time_of_pass(const struct part *part, const struct perf_group *group)
{
	const struct perf *perf = part->perf;
	bool is_here = false;
	uint64_t ns = 0;

	do {
		is_here |= is_on_target(perf, part->target, group);
		ns = MAX(ns, part->readings[group->members - perf->members].enabled_ns);
	} while (++group < perf->groups + perf->group_count && group->is_copy);
	return is_here ? ns : UINT64_MAX;
}

/* A pass that only another kind of core has takes the same time on every CPU. */
static uint64_t time_on_other_cpu(const struct part *part, const struct perf_group *group)
{
	const struct perf *perf = part->perf;

	for (size_t t = 0; perf->scope->kind == P4PMU_SCOPE_CPUS && t < perf->target_count; t++)
		if (is_on_target(perf, t, group) &&
		    read_group(part->state, *descriptor_of(perf, t, group->members),
			       &part->state->members[group->members - perf->members], part->words,
			       NULL) >= 0)
			return part->words[WORD_ENABLED];
	return 0;
}

/* An event was wanted during the other passes too, though the kernel had it disabled. */
static void add_other_passes(const struct part *part)
{
	const struct perf *perf = part->perf;
	const struct perf_group *group, *end = perf->groups + perf->group_count;
	uint64_t all_ns = 0, own_ns = 0;

	for (group = perf->groups; group < end; group++) {
		if (group->pass == EVERY_PASS || group->is_copy)
			continue;
		own_ns = time_of_pass(part, group);
		all_ns += own_ns == UINT64_MAX ? time_on_other_cpu(part, group) : own_ns;
	}
	for (group = perf->groups; group < end; group++) {
		if (group->pass == EVERY_PASS)
			continue;
		if (!group->is_copy)
			own_ns = time_of_pass(part, group);
		for (uint32_t i = 0; is_on_target(perf, part->target, group) && i < group->count;
		     i++)
			part->readings[group->members + i - perf->members].enabled_ns +=
				all_ns - own_ns;
	}
}

/* A task's time is enabled on every kind of core at once, and runs on one of them. */
static void fold_copies(const struct perf *perf, struct reading *readings)
{
	for (size_t m = 0; m < perf->member_count; m++) {
		struct reading *to = &readings[perf->members[m].first];

		if (!perf->members[m].copy)
			continue;
		to->raw += readings[m].raw;
		to->running_ns += readings[m].running_ns;
		to->enabled_ns = perf->scope->kind == P4PMU_SCOPE_CPUS
					 ? to->enabled_ns + readings[m].enabled_ns
					 : MIN(to->enabled_ns, readings[m].enabled_ns);
	}
}

/* How long the task was on kinds of core that lack a member's event. */
static uint64_t time_elsewhere(const struct perf *perf, const struct perf_member *member,
			       const struct reading *readings)
{
	uint64_t ns = 0;

	for (const struct perf_group *clock = perf->groups + perf->group_count;
	     member->missed_kinds && (--clock)->clocks_cpu;)
		if (member_misses(perf, member, clock->kind))
			ns += readings[clock->members - perf->members].running_ns;
	return ns;
}

static void check_gain(const struct perf *perf, struct event_state *event, struct reading total)
{
	/* A read that interrupted this one may have seen later totals. */
	if (total.raw < event->checked.raw || total.running_ns < event->checked.running_ns)
		return;
	if (perf->quirks->is_miscount(perf->machine->pmu, total.raw - event->checked.raw,
				      total.running_ns - event->checked.running_ns))
		event->flags |= P4PMU_DOUBT_KERNEL;
	event->checked = total;
}

static void check_guard(const struct part *part, const struct perf_group *group,
			const struct perf_member *guard, uint64_t value)
{
	uint64_t *last = &part->state->guard_values[descriptor_of(part->perf, part->target, guard) -
						    part->perf->descriptors];

	for (uint32_t i = 0; value != *last && i < group->count; i++)
		part->events[group->members[i].index].flags |= P4PMU_DOUBT_KERNEL;
	*last = value;
}

static void gather_doubts(const struct part *part)
{
	const struct perf *perf = part->perf;

	FOR_EACH_MEMBER(perf, group, member) {
		struct reading total = part->readings[member - perf->members];

		if (member->is_guard)
			check_guard(part, group, member, total.raw);
		if (!member_is_asked_for(member))
			continue;
		if (perf->quirks->is_miscount && member_is_native(member))
			check_gain(perf, &part->events[member->index], total);
		if (part->state->overflows && p4pmu_overflows_spoil(part->state->overflows, member))
			part->events[member->index].flags |= P4PMU_DOUBT_OVERFLOWS;
	}
}

static void add_counts(const struct part *part, struct p4pmu_count *counts)
{
	const struct perf *perf = part->perf;

	for (size_t m = 0; m < perf->member_count; m++) {
		const struct perf_member *member = &perf->members[m];
		struct reading total = part->readings[m];
		struct p4pmu_count own;

		if (!member_is_asked_for(member) || member->copy)
			continue;
		struct p4pmu_count *sum = &counts[member->index];

		total.running_ns = MIN(total.running_ns, total.enabled_ns);
		total.enabled_ns -= MIN(time_elsewhere(perf, member, part->readings),
					total.enabled_ns - total.running_ns);
		fill_count(&own, &part->events[member->index], total);
		sum->raw += own.raw;
		sum->enabled_ns += own.enabled_ns;
		sum->running_ns += own.running_ns;
		sum->flags |= own.flags;
	}
}

/* The sum of the targets from `first` up to `end`. */
static NOINLINE int read_targets(const struct p4pmu_counters *counters, size_t first, size_t end,
				 struct p4pmu_count *counts, struct p4pmu_error *why)
{
	const struct perf_counters *state = counters->state;
	size_t members = state->perf.member_count;
	struct part part = { .state = state, .perf = &state->perf };

	part.readings = alloca(members * sizeof *part.readings);
	part.words = alloca((HEAD_WORDS + members) * sizeof *part.words);
	memset(part.words, 0, (HEAD_WORDS + members) * sizeof *part.words);
	memset(counts, 0, counters->count * sizeof *counts);
	for (part.target = first; part.target < end; part.target++) {
		part.events = state->events + part.target * counters->count;
		int status = read_members(&part, why);

		if (status)
			return status;
		gather_doubts(&part);
		add_other_passes(&part);
		fold_copies(part.perf, part.readings);
		add_counts(&part, counts);
	}
	for (size_t i = 0; i < counters->count; i++)
		p4pmu_count_interval(NULL, &counts[i], &counts[i]);
	return 0;
}

int p4pmu_perf_counters_read_part(struct p4pmu_counters *counters, size_t index,
				  struct p4pmu_part *part, struct p4pmu_count *counts,
				  struct p4pmu_error *why)
{
	const struct perf *perf = &((struct perf_counters *)counters->state)->perf;
	struct target target = perf->targets[index];
	int status = read_targets(counters, index, index + 1, counts, why);

	*part = (struct p4pmu_part){ .cpu = target.cpu, .tid = MAX(target.pid, -1) };
	if (status || target.cpu < 0)
		return status;
	for (size_t i = 0; i < counters->count; i++)
		counts[i].flags |= P4PMU_COUNT_IS_ABSENT;
	FOR_EACH_MEMBER(perf, group, member)
		if (member_is_asked_for(member) && is_on_target(perf, index, group))
			counts[member->index].flags &= ~(uint32_t)P4PMU_COUNT_IS_ABSENT;
	return 0;
}

int p4pmu_perf_counters_read(struct p4pmu_counters *counters, struct p4pmu_count *counts,
			     struct p4pmu_error *why)
{
	const struct perf_counters *state = counters->state;
	uint64_t words[HEAD_WORDS + FEW_MEMBERS];

	if (!state->needs_no_sums)
		return read_targets(counters, 0, counters->parts, counts, why);
	for (size_t m = 0, end = state->perf.member_count; m < end;) {
		struct descriptor leader = state->perf.descriptors[m];
		const struct member_state *members = &state->members[m];
		int status = read_group(state, leader, members, words, why);

		if (status)
			return refuse_broken_group(status, why);
		struct reading total = { 0, words[WORD_ENABLED], words[WORD_RUNNING] };
		const uint64_t *values = words + members->first_value;

		for (uint32_t i = 0; i < leader.group_size; i++) {
			uint32_t event = members[i].event;

			if (event == NO_EVENT)
				continue;
			total.raw = values[i];
			fill_count(&counts[event], &state->events[event], total);
			/* With no doubt and equal times, the judge would change nothing. */
			if (counts[event].running_ns < counts[event].enabled_ns)
				p4pmu_count_interval(NULL, &counts[event], &counts[event]);
		}
		m += leader.group_size;
	}
	return 0;
}
