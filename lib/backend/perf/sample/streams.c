/* What a sampler asks of Linux: who samples, how often, and with what in each record. */
#include "backend/perf/sample/sampler.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "backend/host/host.h"
#include "core/base/error.h"
#include "core/event/event.h"

enum {
	DEFAULT_FREQUENCY = 4000,
	BRANCH_MODES = P4PMU_BRANCH_USER | P4PMU_BRANCH_KERNEL | P4PMU_BRANCH_HV,
	BRANCH_EXTRAS = P4PMU_BRANCH_TYPE_SAVE | P4PMU_BRANCH_HW_INDEX | P4PMU_BRANCH_COUNTERS,
};

static bool is_hardware(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT &&
	       attr->type != PERF_TYPE_BREAKPOINT;
}

static bool is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

bool p4pmu_stream_reloads_stale(const struct p4pmu_sampler *sampler, const struct stream *stream)
{
	return p4pmu_is_netburst(&sampler->machine) && stream->group->kind == GROUP_PLANNED &&
	       is_hardware(&stream->attr);
}

static int set_frequency(const struct p4pmu_sampler *sampler, struct stream *stream,
			 struct p4pmu_error *why)
{
	unsigned long long wanted = sampler->options.frequency;
	unsigned long long most = (unsigned long long)p4pmu_read_number(
		sampler->os, INT32_MAX, "/proc/sys/kernel/perf_event_max_sample_rate");

	if (p4pmu_stream_reloads_stale(sampler, stream))
		return FAIL(why, P4PMU_E_MISCOUNT,
			    "Linux loads a NetBurst counter with the period before the one that it "
			    "reports, so it cannot sample by frequency; give a period instead");
	if (wanted > most)
		return FAIL(
			why, P4PMU_E_LIMIT,
			"%llu samples a second are more than Linux allows; ask for at most %llu, "
			"or raise kernel.perf_event_max_sample_rate",
			wanted, most);
	stream->attr.freq = 1;
	stream->attr.sample_freq = wanted ? wanted : MIN(DEFAULT_FREQUENCY, most);
	/* Only here: with a fixed period, this makes a software event sample every count. */
	stream->attr.sample_type |= PERF_SAMPLE_PERIOD;
	return 0;
}

static int set_rate(const struct p4pmu_sampler *sampler, struct stream *stream,
		    struct p4pmu_error *why)
{
	uint64_t period = const_event_of(&sampler->events[stream->member->index])->period;

	if (!period)
		period = sampler->options.period;
	if (!period && !sampler->options.frequency) {
		if (stream->attr.type == PERF_TYPE_TRACEPOINT)
			period = 1;
		else if (p4pmu_stream_reloads_stale(sampler, stream))
			period = DEFAULT_NETBURST_PERIOD;
	}
	if (!period)
		return set_frequency(sampler, stream, why);
	if (period > INT64_MAX)
		return FAIL(why, P4PMU_E_LIMIT, "the period is too long; keep it below 2^63");
	stream->period_raised = is_clock(&stream->attr) && period < SHORTEST_CLOCK_PERIOD;
	stream->attr.sample_period = stream->period_raised ? SHORTEST_CLOCK_PERIOD : period;
	return 0;
}

static bool any_marked_to_log(const struct p4pmu_sampler *sampler)
{
	for (size_t i = 0; i < sampler->event_count; i++)
		if (const_event_of(&sampler->events[i])->flags & EVENT_LOGS)
			return true;
	return false;
}

static void set_branches(const struct p4pmu_sampler *sampler, struct stream *stream, bool marked)
{
	uint64_t filter = sampler->options.branch_filter;
	const struct event *own = const_event_of(&sampler->events[stream->member->index]);
	/* The members of a group share one filter register, so they must agree on the modes. */
	const struct event *judge =
		sampler_has_leader(sampler) ? const_event_of(&sampler->events[0]) : own;

	stream->attr.branch_sample_type = 0;
	if (!filter || !is_hardware(&stream->attr) || stream->flags & P4PMU_STREAM_HELPER)
		return;
	if (!(filter & BRANCH_MODES))
		filter |= (judge->flags & P4PMU_EXCLUDE_USER ? 0 : P4PMU_BRANCH_USER) |
			  (judge->flags & P4PMU_EXCLUDE_KERNEL ? 0 : P4PMU_BRANCH_KERNEL);
	if (marked && !(own->flags & EVENT_LOGS))
		filter &= ~(uint64_t)P4PMU_BRANCH_COUNTERS;
	if (filter & P4PMU_BRANCH_COUNTERS)
		stream->flags |= P4PMU_STREAM_LOGS;
	stream->attr.branch_sample_type = filter;
	stream->attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
}

/* Start a stream with what all of them share. */
static struct stream *add_stream(struct p4pmu_sampler *sampler, const struct perf_group *group,
				 const struct perf_member *member)
{
	struct stream *stream = &sampler->streams[sampler->stream_count++];
	struct perf_event_attr *attr = &stream->attr;
	bool leader = member == group->members;

	*stream = (struct stream){ .group = group, .member = member, .attr = member->attr };
	stream->flags = (leader ? 0 : P4PMU_STREAM_MEMBER) |
			(member->flags & P4PMU_SLOT_HELPER ? P4PMU_STREAM_HELPER : 0);
	attr->size = sizeof *attr;
	attr->sample_period = 0;
	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	attr->read_format =
		READ_ENABLED | READ_RUNNING | READ_ID | (sampler->counts_losses ? READ_LOST : 0);
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	p4pmu_scope_to_attr(&sampler->scope, leader, attr);
	return stream;
}

static int set_sampling(const struct p4pmu_sampler *sampler, struct stream *stream,
			struct p4pmu_error *why)
{
	uint32_t wanted = sampler->options.flags;

	if (wanted & P4PMU_SAMPLE_CHAIN) {
		stream->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		stream->attr.exclude_callchain_kernel = stream->attr.exclude_kernel;
	}
	if (wanted & P4PMU_SAMPLE_ADDRESS)
		stream->attr.sample_type |= PERF_SAMPLE_ADDR;

	/* Linux zeroes the logged counts of a second sample from the same interrupt. */
	if (stream->flags & P4PMU_STREAM_HELPER ||
	    (sampler_has_leader(sampler) && stream->member->index != 0)) {
		/* Linux takes a precision level only from an event that samples. */
		stream->attr.precise_ip = 0;
		if (p4pmu_stream_reloads_stale(sampler, stream))
			stream->attr.sample_period = NETBURST_COUNTING_PERIOD;
		return 0;
	}
	stream->flags |= P4PMU_STREAM_SAMPLES;
	if (wanted & P4PMU_SAMPLE_VALUES) {
		if (p4pmu_stream_reloads_stale(sampler, stream))
			return FAIL(why, P4PMU_E_MISCOUNT,
				    "Linux miscounts a NetBurst event that samples; put cpu-clock "
				    "first, or sample without values");
		stream->attr.sample_type |= PERF_SAMPLE_READ;
		stream->attr.read_format |= READ_GROUP;
	}
	return set_rate(sampler, stream, why);
}

static void add_mappings(struct p4pmu_sampler *sampler)
{
	sampler->mappings_member = (struct perf_member){
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .config = PERF_COUNT_SW_DUMMY,
			  .exclude_kernel = 1,
			  .exclude_hv = 1,
			  .mmap = 1,
			  .mmap2 = 1,
			  .comm = 1,
			  .comm_exec = 1,
			  .task = 1 },
		.event = sampler->events[0],
		.index = P4PMU_NO_EVENT,
	};
	sampler->mappings_group =
		(struct perf_group){ .members = &sampler->mappings_member, .count = 1 };
	add_stream(sampler, &sampler->mappings_group, &sampler->mappings_member)
		->attr.sample_period = 1;
}

/* Linux 6.0 began to count the losses that it has not been able to write. */
static bool kernel_counts_losses(const struct os *os)
{
	const struct perf_event_attr probe = { .type = PERF_TYPE_SOFTWARE,
					       .size = sizeof probe,
					       .config = PERF_COUNT_SW_DUMMY,
					       .read_format = READ_LOST,
					       .disabled = 1,
					       .exclude_kernel = 1 };
	int fd = os->perf_open(os, &probe, 0, -1, -1);

	if (fd >= 0)
		os->close(os, fd);
	return fd != -EINVAL;
}

static int make_groups(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	bool led = sampler_has_leader(sampler), netburst = p4pmu_is_netburst(&sampler->machine);
	const struct p4pmu_plan_options plan = {
		.size = sizeof plan,
		.flags = led || netburst ? 0 : P4PMU_PLAN_SPLIT,
		.branch_filter = sampler->options.branch_filter,
	};

	for (size_t i = 1; led && i < sampler->event_count; i++)
		event_of(&sampler->events[i])->flags |= EVENT_GROUPED;

	int status = p4pmu_perf_layout(sampler->os, &sampler->machine, sampler->events,
				       sampler->event_count, &plan, LAYOUT_KEEP_BRACES,
				       &sampler->layout, why);

	if (status == P4PMU_E_CONFLICT && netburst && sampler->event_count > 1)
		p4pmu_error_append(why, "; NetBurst events cannot take turns to sample, because "
					"Linux would give each the other's period");
	if (status < 0) {
		sampler->layout = (struct perf_layout){ 0 };
		return status;
	}
	for (size_t i = 1; led && i < sampler->layout.group_count; i++)
		if (!sampler->layout.groups[i].copy)
			return FAIL(why, P4PMU_E_CONFLICT,
				    "values and logging need one group, but these events belong to "
				    "several PMUs; leave some out");
	return 0;
}

static int check_branches(const struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	const uint64_t filter = sampler->options.branch_filter;
	size_t logged = 0;
	bool recorded = false;

	for (size_t i = 0; i < sampler->stream_count; i++) {
		const struct stream *stream = &sampler->streams[i];

		logged += stream->flags & P4PMU_STREAM_LOGS && !stream->group->copy;
		recorded |= stream->flags & P4PMU_STREAM_SAMPLES && stream->attr.branch_sample_type;
	}
	if (filter && !recorded)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "only a hardware event's samples carry branches; sample one such as "
			    "cycles, and name it first");
	if (!(filter & P4PMU_BRANCH_COUNTERS) && any_marked_to_log(sampler))
		return FAIL(
			why, P4PMU_E_ARGUMENT,
			"an event is marked :log, but nothing is logged; use a branch filter such "
			"as any,counter");
	if (logged > P4PMU_MAX_LOGGED)
		return FAIL(why, P4PMU_E_LIMIT, "%zu events log; mark at most %d with :log", logged,
			    P4PMU_MAX_LOGGED);
	return 0;
}

static int add_group(struct p4pmu_sampler *sampler, size_t index, struct p4pmu_error *why)
{
	const struct perf_group *group = &sampler->layout.groups[index];
	bool marked = any_marked_to_log(sampler);

	for (uint32_t i = 0; i < group->count; i++) {
		struct stream *stream = add_stream(sampler, group, &group->members[i]);
		int status = set_sampling(sampler, stream, why);

		if (status < 0)
			return p4pmu_perf_blame(stream->member, status, why);
		set_branches(sampler, stream, marked);
		/* The dry run on NetBurst takes each counter's period from here. */
		group->members[i].attr.sample_period = stream->attr.sample_period;
		if (sampler->value_slots && !(stream->flags & P4PMU_STREAM_HELPER))
			sampler->value_slots[index * sampler->event_count + stream->member->index] =
				(uint16_t)i;
	}
	return 0;
}

int p4pmu_sampler_make_streams(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	uint64_t *filter = &sampler->options.branch_filter;
	bool values = sampler->options.flags & P4PMU_SAMPLE_VALUES;

	if (*filter && !(*filter & ~(uint64_t)(BRANCH_MODES | BRANCH_EXTRAS)))
		*filter |= P4PMU_BRANCH_ANY;

	int status = make_groups(sampler, why);

	if (status < 0)
		return status;
	sampler->counts_losses = kernel_counts_losses(sampler->os);
	sampler->streams = calloc(sampler->layout.member_count + 1, sizeof *sampler->streams);
	if (values)
		sampler->value_slots = calloc(sampler->layout.group_count * sampler->event_count,
					      sizeof *sampler->value_slots);
	if (!sampler->streams || (values && !sampler->value_slots))
		return p4pmu_fail_errno(why, ENOMEM, "open the events");

	for (size_t i = 0; status == 0 && i < sampler->layout.group_count; i++)
		status = add_group(sampler, i, why);
	if (status < 0)
		return status;
	if (sampler->options.flags & P4PMU_SAMPLE_MAPPINGS)
		add_mappings(sampler);
	return check_branches(sampler, why);
}

void p4pmu_sampler_finish_layout(const struct p4pmu_sampler *sampler, const struct stream *stream,
				 struct layout *layout)
{
	const struct perf_group *group = stream->group;
	const struct stream *first = stream - (stream->member - group->members);

	layout->event = stream->member->index;
	if (stream->attr.sample_type & PERF_SAMPLE_READ) {
		layout->values = (uint32_t)sampler->event_count;
		layout->value_slot = sampler->value_slots +
				     (size_t)(group - sampler->layout.groups) * layout->values;
	}

	/* Logged counts need no such table: the planner keeps logging events in their order. */
	layout->logged = 0;
	for (uint32_t i = 0; i < group->count; i++)
		layout->logged += (first[i].flags & P4PMU_STREAM_LOGS) != 0;
}

int p4pmu_sampler_prime(const struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	const struct perf_group *group = NULL;
	uint64_t period = NETBURST_COUNTING_PERIOD;

	for (size_t i = 0; i < sampler->stream_count; i++) {
		const struct stream *stream = &sampler->streams[i];

		if (p4pmu_stream_reloads_stale(sampler, stream)) {
			group = stream->group;
			period = MIN(period, stream->attr.sample_period);
		}
	}
	return group ? p4pmu_netburst_prime(sampler->os, &sampler->scope, group, period, why) : 0;
}
