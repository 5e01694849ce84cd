/* The perf backend's read path: one read() for each group, and no allocation. */
#include <alloca.h>

#include "backend/perf/count/count.h"
#include "backend/quirks/quirks.h"
#include "core/base/error.h"

/* Returned in place of a failure for a group that has lost its members. */
enum { BROKEN_UP = 1 };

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
	return got == (int)size || got < 0 ? MIN(got, 0) : BROKEN_UP;
}

static COLD int refuse_broken_group(struct p4pmu_error *why)
{
	return FAIL(
		why, P4PMU_E_NO_DEVICE,
		"the kernel has broken a group up, as it does when a CPU goes offline; open the "
		"events again");
}

/* When a CPU goes offline, each member of its groups is left alone with what it had counted. */
static COLD int read_apart(const struct perf_counters *state, const struct descriptor *leader,
			   const struct member_state *members, uint64_t *words,
			   struct p4pmu_error *why)
{
	if (state->perf.scope->kind != P4PMU_SCOPE_CPUS)
		return refuse_broken_group(why);
	for (uint32_t i = leader->group_size; i--;) {
		int status = read_group(state, (struct descriptor){ leader[i].fd, 1 }, &members[i],
					words, why);

		if (status)
			return status < 0 ? status : refuse_broken_group(why);
		words[HEAD_WORDS + i] = words[HEAD_WORDS];
		if (members[i].event != NO_EVENT)
			state->events[members[i].event].flags |= P4PMU_DOUBT_CPUS;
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

/* `sums` gets each member's, over all targets. */
static int sum_targets(const struct perf_counters *state, struct reading *sums,
		       struct p4pmu_error *why)
{
	const struct perf *perf = &state->perf;
	uint64_t *words = alloca((HEAD_WORDS + perf->member_count) * sizeof *words);

	memset(words, 0, (HEAD_WORDS + perf->member_count) * sizeof *words);
	memset(sums, 0, perf->member_count * sizeof *sums);
	for (size_t d = 0; d < descriptor_count(perf); d++) {
		const struct descriptor *leader = &perf->descriptors[d];
		const struct member_state *members = &state->members[d % perf->member_count];
		struct reading *sum = &sums[d % perf->member_count];
		int status =
			leader->group_size ? read_group(state, *leader, members, words, why) : 0;

		if (status == BROKEN_UP)
			status = read_apart(state, leader, members, words, why);
		if (status)
			return status;
		for (size_t i = 0; i < leader->group_size; i++) {
			sum[i].raw += words[members->first_value + i];
			sum[i].enabled_ns += words[WORD_ENABLED];
			sum[i].running_ns += words[WORD_RUNNING];
		}
	}
	return 0;
}

/* A task's time is enabled on every kind of core at once, and runs on one of them. A copy comes
 * right after the group that it repeats. */
static void fold_copies(const struct perf *perf, struct reading *sums)
{
	for (const struct perf_group *copy = perf->groups + perf->group_count;
	     copy-- > perf->groups;) {
		struct reading *from = &sums[copy->members - perf->members];

		for (uint32_t i = 0; copy->is_copy && i < copy->count; i++) {
			struct reading *to = from + i - copy->count;

			to->raw += from[i].raw;
			to->running_ns += from[i].running_ns;
			to->enabled_ns = perf->scope->kind == P4PMU_SCOPE_CPUS
						 ? to->enabled_ns + from[i].enabled_ns
						 : MIN(to->enabled_ns, from[i].enabled_ns);
		}
	}
}

/* How long the passes were enabled, all together. Each has one group that is no copy. */
static uint64_t time_of_passes(const struct perf *perf, const struct reading *sums)
{
	uint64_t ns = 0;

	for (const struct perf_group *group = perf->groups;
	     group < perf->groups + perf->group_count; group++)
		if (group->pass != EVERY_PASS && !group->is_copy)
			ns += sums[group->members - perf->members].enabled_ns;
	return ns;
}

/* How long the task was on CPUs that a group's PMU does not serve. */
static uint64_t time_elsewhere(const struct perf *perf, const struct perf_group *group,
			       const struct reading *sums)
{
	uint64_t ns = 0;

	for (const struct perf_group *clock = perf->groups + perf->group_count;
	     group->has_one_kind_of_core && (--clock)->clocks_cpu;)
		if (!group_covers(group, clock->clocked_cpu))
			ns += sums[clock->members - perf->members].running_ns;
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

static NOINLINE int read_with_sums(const struct perf_counters *state, struct p4pmu_count *counts,
				   struct p4pmu_error *why)
{
	const struct perf *perf = &state->perf;
	struct reading *sums = alloca(perf->member_count * sizeof *sums);
	int status = sum_targets(state, sums, why);

	if (status)
		return status;
	fold_copies(perf, sums);
	const uint64_t all_passes_ns = time_of_passes(perf, sums);

	FOR_EACH_MEMBER(perf, group, member) {
		uint32_t index = state->members[member - perf->members].event;
		struct reading total = sums[member - perf->members];

		if (index == NO_EVENT || group->is_copy)
			continue;
		if (perf->quirks->is_miscount && member_is_native(member))
			check_gain(perf, &state->events[index], total);
		total.running_ns = MIN(total.running_ns, total.enabled_ns);
		/* It was wanted during the other passes too, though the kernel had it disabled. */
		if (group->pass != EVERY_PASS)
			total.enabled_ns +=
				all_passes_ns - sums[group->members - perf->members].enabled_ns;
		total.enabled_ns -=
			MIN(time_elsewhere(perf, group, sums), total.enabled_ns - total.running_ns);
		fill_count(&counts[index], &state->events[index], total);
		p4pmu_count_interval(NULL, &counts[index], &counts[index]);
	}
	return 0;
}

int p4pmu_perf_counters_read(struct p4pmu_counters *counters, struct p4pmu_count *counts,
			     struct p4pmu_error *why)
{
	const struct perf_counters *state = counters->state;
	uint64_t words[HEAD_WORDS + FEW_MEMBERS];

	if (!state->needs_no_sums)
		return read_with_sums(state, counts, why);
	for (size_t m = 0, end = state->perf.member_count; m < end;) {
		struct descriptor leader = state->perf.descriptors[m];
		const struct member_state *members = &state->members[m];
		int status = read_group(state, leader, members, words, why);

		if (status)
			return status < 0 ? status : refuse_broken_group(why);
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
