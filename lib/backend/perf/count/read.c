/* The perf backend's read path: one read() for each group, and no allocation. */
#include "backend/perf/count/count.h"
#include "core/base/error.h"

/* Fill state->words as read() would, but with RDPMC. False if that cannot be done now. */
static bool read_pages(const struct perf_counters *state, const struct member_state *members,
		       uint32_t count)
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
		state->words[members->first_value + i] = reading.raw;
	}
	state->words[WORD_ENABLED] = reading.enabled_ns;
	state->words[WORD_RUNNING] = reading.running_ns;
	return true;
}

/* Read the group of `leader`, whose members start at `members`, into state->words. */
static ALWAYS_INLINE int read_group(const struct perf_counters *state, struct descriptor leader,
				    const struct member_state *members, struct p4pmu_error *why)
{
	size_t size =
		sizeof(uint64_t) * (HEAD_WORDS + (members->first_value ? leader.group_size : 0));

	if (members->page && read_pages(state, members, leader.group_size))
		return 0;
	int got = perf_read(state->perf.os, leader.fd, state->words, size, why);
	if (got == (int)size || got < 0)
		return MIN(got, 0);
	return FAIL(
		why, P4PMU_E_NO_DEVICE,
		"the kernel has broken a group up, as it does when a CPU goes offline; open the "
		"events again");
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
	if (count->running_ns < count->enabled_ns)
		p4pmu_count_interval(NULL, count, count);
}

static int sum_targets(const struct perf_counters *state, struct p4pmu_error *why)
{
	const struct perf *perf = &state->perf;

	for (size_t m = 0; m < perf->member_count; m++)
		state->members[m].sum = (struct reading){ 0 };
	for (size_t d = 0; d < descriptor_count(perf); d++) {
		struct descriptor leader = perf->descriptors[d];
		struct member_state *members = &state->members[d % perf->member_count];
		int status = leader.group_size ? read_group(state, leader, members, why) : 0;

		if (status)
			return status;
		for (size_t i = 0; i < leader.group_size; i++) {
			members[i].sum.raw += state->words[members->first_value + i];
			members[i].sum.enabled_ns += state->words[WORD_ENABLED];
			members[i].sum.running_ns += state->words[WORD_RUNNING];
		}
	}
	return 0;
}

/* A task's time is enabled on every kind of core at once, and runs on one of them. */
static void sum_kinds_of_core(const struct perf_counters *state, struct p4pmu_count *counts)
{
	const struct perf *perf = &state->perf;

	FOR_EACH_MEMBER(perf, group, member) {
		const struct reading *sum = &state->members[member - perf->members].sum;
		struct p4pmu_count *count = &counts[member->index];

		if (member->flags & P4PMU_SLOT_HELPER)
			continue;
		if (!group->is_copy)
			*count = (struct p4pmu_count){ 0 };
		count->raw += sum->raw;
		count->running_ns += sum->running_ns;
		if (!group->is_copy || perf->scope->kind == P4PMU_SCOPE_CPUS)
			count->enabled_ns += sum->enabled_ns;
		else
			count->enabled_ns = MIN(count->enabled_ns, sum->enabled_ns);
	}
}

static NOINLINE int read_with_sums(const struct p4pmu_counters *counters,
				   struct p4pmu_count *counts, struct p4pmu_error *why)
{
	const struct perf_counters *state = counters->state;
	uint64_t all_passes_ns = 0;
	int status = sum_targets(state, why);

	if (status)
		return status;
	sum_kinds_of_core(state, counts);
	/* An event was wanted during the other passes too, though the kernel had it disabled. */
	for (size_t i = 0; i < counters->count; i++)
		if (state->events[i].pass != EVERY_PASS)
			state->pass_enabled_ns[state->events[i].pass] = counts[i].enabled_ns;
	for (size_t pass = 0; pass < counters->passes; pass++)
		all_passes_ns += state->pass_enabled_ns[pass];
	for (size_t i = 0; i < counters->count; i++) {
		const struct event_state *event = &state->events[i];
		struct reading total = { counts[i].raw, counts[i].enabled_ns,
					 MIN(counts[i].running_ns, counts[i].enabled_ns) };

		if (event->pass != EVERY_PASS)
			total.enabled_ns += all_passes_ns - state->pass_enabled_ns[event->pass];
		fill_count(&counts[i], event, total);
	}
	return 0;
}

int p4pmu_perf_counters_read(struct p4pmu_counters *counters, struct p4pmu_count *counts,
			     struct p4pmu_error *why)
{
	const struct perf_counters *state = counters->state;
	const uint64_t *words = state->words;

	if (!state->needs_no_sums)
		return read_with_sums(counters, counts, why);
	for (size_t m = 0, end = state->perf.member_count; m < end;) {
		struct descriptor leader = state->perf.descriptors[m];
		const struct member_state *members = &state->members[m];
		int status = read_group(state, leader, members, why);

		if (status)
			return status;
		struct reading total = { 0, words[WORD_ENABLED], words[WORD_RUNNING] };
		const uint64_t *values = words + members->first_value;

		for (uint32_t i = 0; i < leader.group_size; i++) {
			uint32_t event = members[i].event;

			total.raw = values[i];
			if (event != NO_EVENT)
				fill_count(&counts[event], &state->events[event], total);
		}
		m += leader.group_size;
	}
	return 0;
}
