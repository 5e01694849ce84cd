/* The perf backend's read path: one read() for each group, and no allocation. */
#include <errno.h>

#include "backend/perf/count/count.h"
#include "core/base/error.h"

static size_t read_size(const struct open_group *group)
{
	return sizeof(uint64_t) * (HEAD_WORDS + (group->first_value ? group->count : 0));
}

static COLD int read_with_care(const struct p4pmu_counters *counters,
			       const struct open_group *group, ssize_t got, struct p4pmu_error *why)
{
	const struct perf_state *state = counters->state;
	const struct os *os = counters->os;

	/* A group cannot be read while a child is taking its copy apart on its way out. */
	for (int tries = 0; got == -ECHILD && tries < 2000; tries++) {
		os->sleep(os, 100000);
		got = os_read(os, group->descriptors->fd, state->words, read_size(group));
	}
	if (got == (ssize_t)read_size(group))
		return 0;
	if (got == -ECHILD)
		return FAIL(why, P4PMU_E_BUSY,
			    "a task that began while the events were being opened has only part of "
			    "a group; open them again");
	if (got < 0)
		return p4pmu_fail_errno(why, (int)-got, "read the counts");
	return FAIL(
		why, P4PMU_E_NO_DEVICE,
		"the kernel has broken a group up, as it does when a CPU goes offline; open the "
		"events again");
}

static bool read_pages(const struct p4pmu_counters *counters, const struct open_group *group)
{
	const struct perf_state *state = counters->state;
	struct reading reading = { 0 };

	/* The times on a page run on, which they must not for an event that is disabled. */
	if (!state->running || (group->pass != NONE && group->pass != counters->pass) ||
	    !p4pmu_rdpmc_owned(state->owner))
		return false;
	/* The leader comes last, to give the times. */
	for (uint32_t i = group->count; i--;) {
		if (!p4pmu_rdpmc_read(counters->os, group->descriptors[i].page, &reading))
			return false;
		state->words[group->first_value + i] = reading.raw;
	}
	state->words[WORD_ENABLED] = reading.enabled_ns;
	state->words[WORD_RUNNING] = reading.running_ns;
	return true;
}

static ALWAYS_INLINE int read_group(const struct p4pmu_counters *counters,
				    const struct open_group *group, struct p4pmu_error *why)
{
	const struct perf_state *state = counters->state;
	size_t size = read_size(group);

	if (group->mapped && read_pages(counters, group))
		return 0;
	ssize_t got = os_read(counters->os, group->descriptors->fd, state->words, size);
	return got == (ssize_t)size ? 0 : read_with_care(counters, group, got, why);
}

static ALWAYS_INLINE void judge(struct p4pmu_count *count, const struct tally *tally,
				struct reading total)
{
	uint64_t raw = total.raw - tally->zero.raw;

	*count = (struct p4pmu_count){ .count = raw,
				       .raw = raw,
				       .enabled_ns = total.enabled_ns - tally->zero.enabled_ns,
				       .running_ns = total.running_ns - tally->zero.running_ns,
				       .flags = tally->flags };
	if (count->running_ns < count->enabled_ns)
		p4pmu_count_interval(NULL, count, count);
}

static int sum_targets(const struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	const struct perf_state *state = counters->state;

	memset(state->sums, 0, state->layout.member_count * sizeof *state->sums);
	for (size_t g = 0; g < state->group_count; g++) {
		const struct open_group *group = &state->groups[g];
		int status = read_group(counters, group, why);

		if (status)
			return status;
		for (size_t i = 0; i < group->count; i++) {
			struct reading *sum = &state->sums[group->descriptors[i].member];

			sum->raw += state->words[group->first_value + i];
			sum->enabled_ns += state->words[WORD_ENABLED];
			sum->running_ns += state->words[WORD_RUNNING];
		}
	}
	return 0;
}

/* A task's time is enabled on every kind of core at once, and runs on one of them. */
static void sum_kinds_of_core(const struct p4pmu_counters *counters, struct p4pmu_count *counts)
{
	const struct perf_state *state = counters->state;
	const struct reading *sum = state->sums;

	for (size_t g = 0; g < state->layout.group_count; g++) {
		const struct perf_group *group = &state->layout.groups[g];

		for (size_t i = 0; i < group->count; i++, sum++) {
			struct p4pmu_count *count = &counts[group->members[i].index];

			if (group->members[i].flags & P4PMU_SLOT_HELPER)
				continue;
			if (!group->copy)
				*count = (struct p4pmu_count){ 0 };
			count->raw += sum->raw;
			count->running_ns += sum->running_ns;
			if (!group->copy || counters->scope.kind == P4PMU_SCOPE_CPUS)
				count->enabled_ns += sum->enabled_ns;
			else
				count->enabled_ns = MIN(count->enabled_ns, sum->enabled_ns);
		}
	}
}

static NOINLINE int read_summed(const struct p4pmu_counters *counters, struct p4pmu_count *counts,
				struct p4pmu_error *why)
{
	const struct perf_state *state = counters->state;
	uint64_t all_passes = 0;
	int status = sum_targets(counters, why);

	if (status)
		return status;
	sum_kinds_of_core(counters, counts);
	/* An event was wanted during the other passes too, though the kernel had it disabled. */
	for (size_t i = 0; i < counters->count; i++)
		if (state->tallies[i].pass != NONE)
			state->pass_enabled[state->tallies[i].pass] = counts[i].enabled_ns;
	for (size_t pass = 0; pass < counters->passes; pass++)
		all_passes += state->pass_enabled[pass];
	for (size_t i = 0; i < counters->count; i++) {
		const struct tally *tally = &state->tallies[i];
		struct reading total = { counts[i].raw, counts[i].enabled_ns,
					 MIN(counts[i].running_ns, counts[i].enabled_ns) };

		if (tally->pass != NONE)
			total.enabled_ns += all_passes - state->pass_enabled[tally->pass];
		judge(&counts[i], tally, total);
	}
	return 0;
}

int p4pmu_perf_read(struct p4pmu_counters *counters, struct p4pmu_count *counts,
		    struct p4pmu_error *why)
{
	const struct perf_state *state = counters->state;
	const struct open_group *group = state->groups, *end = group + state->group_count;
	const uint64_t *words = state->words;

	if (!state->direct)
		return read_summed(counters, counts, why);
	for (; group < end; group++) {
		int status = read_group(counters, group, why);

		if (status)
			return status;
		struct reading total = { 0, words[WORD_ENABLED], words[WORD_RUNNING] };
		const uint64_t *values = words + group->first_value;

		for (uint32_t i = 0, count = group->count; i < count; i++) {
			uint32_t event = group->descriptors[i].event;

			total.raw = values[i];
			if (event != NONE)
				judge(&counts[event], &state->tallies[event], total);
		}
	}
	return 0;
}
