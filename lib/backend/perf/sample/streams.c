/* What a sampler asks of Linux: who samples, how often, and with what in each record. */
#include "backend/perf/sample/sampler.h"

#include <stdlib.h>
#include <time.h>

#include "backend/host/host.h"
#include "backend/quirks/quirks.h"
#include "core/family.h"

enum {
	DEFAULT_FREQUENCY = 4000,
	BRANCH_EXTRAS = P4PMU_BRANCH_TYPE_SAVE | P4PMU_BRANCH_HW_INDEX | P4PMU_BRANCH_COUNTERS,
};

static bool is_hardware(const struct perf_event_attr *attr)
{
	return attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT &&
	       attr->type != PERF_TYPE_BREAKPOINT;
}

static void set_default_frequency(const struct os *os, struct perf_event_attr *attr)
{
	uint64_t most = p4pmu_host_max_sample_rate(os);

	attr->freq = 1;
	attr->sample_freq = MIN(most, DEFAULT_FREQUENCY);
}

static int set_rate(const struct p4pmu_sampler *sampler, struct stream *stream,
		    struct p4pmu_error *why)
{
	const struct event *event = const_event_of(&sampler->events[stream->member->index]);
	const struct quirks *quirks = sampler->perf.quirks;
	struct perf_event_attr *attr = &stream->member->attr;
	uint64_t period = event->period ? event->period : sampler->options.period;
	int status;

	attr->freq = !period && sampler->options.frequency;
	attr->sample_period = attr->freq ? sampler->options.frequency : period;
	stream->default_period = !attr->sample_period;
	if (member_is_native(stream->member) && quirks->amend_sampling &&
	    (status = quirks->amend_sampling(attr, why)))
		return status;
	if (period > INT64_MAX)
		return FAIL(why, P4PMU_E_LIMIT, "the period is too long; keep it below 2^63");
	if (!attr->sample_period && attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_period = 1;
	else if (!attr->sample_period)
		set_default_frequency(sampler->perf.os, attr);
	/* Only then: with a fixed period, this makes a software event sample every count. */
	if (attr->freq)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	stream->period_raised = period && period < SHORTEST_CLOCK_PERIOD && event_is_clock(event);
	if (stream->period_raised)
		attr->sample_period = SHORTEST_CLOCK_PERIOD;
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
	const struct event *modes =
		sampler_has_leader(sampler) ? const_event_of(&sampler->events[0]) : own;

	stream->member->attr.branch_sample_type = 0;
	if (!filter || !is_hardware(&stream->member->attr) || stream->flags & P4PMU_STREAM_HELPER)
		return;
	if (!(filter & BRANCH_LEVELS))
		filter |= (modes->flags & P4PMU_EXCLUDE_USER ? 0 : P4PMU_BRANCH_USER) |
			  (modes->flags & P4PMU_EXCLUDE_KERNEL ? 0 : P4PMU_BRANCH_KERNEL);
	if (marked && !(own->flags & EVENT_LOGS))
		filter &= ~(uint64_t)P4PMU_BRANCH_COUNTERS;
	if (filter & P4PMU_BRANCH_COUNTERS)
		stream->flags |= P4PMU_STREAM_LOGS;
	stream->member->attr.branch_sample_type = filter;
	stream->member->attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
}

/* Start a stream with what all of them share. */
static void begin_stream(const struct p4pmu_sampler *sampler, struct stream *stream)
{
	const struct perf_member *member = stream->member;
	struct perf_event_attr *attr = &stream->member->attr;
	bool leader = member == stream->group->members;

	stream->flags = (leader ? 0 : P4PMU_STREAM_MEMBER) |
			(member->flags & P4PMU_SLOT_HELPER ? P4PMU_STREAM_HELPER : 0);
	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	attr->read_format =
		READ_ENABLED | READ_RUNNING | READ_ID | (sampler->counts_losses ? READ_LOST : 0);
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
}

static int set_sampling(const struct p4pmu_sampler *sampler, struct stream *stream,
			struct p4pmu_error *why)
{
	uint32_t wanted = sampler->options.flags;

	if (wanted & P4PMU_SAMPLE_CHAIN) {
		stream->member->attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		stream->member->attr.exclude_callchain_kernel = stream->member->attr.exclude_kernel;
	}
	if (wanted & P4PMU_SAMPLE_ADDRESS)
		stream->member->attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;

	/* Linux zeroes the logged counts of a second sample from the same interrupt. */
	if (stream->flags & P4PMU_STREAM_HELPER ||
	    (sampler_has_leader(sampler) && stream->member->index != 0)) {
		/* Linux takes a precision level only from an event that samples. */
		stream->member->attr.precise_ip = 0;
		stream->member->attr.sample_period = 0;
		if (member_is_native(stream->member) && sampler->perf.quirks->amend_counting)
			sampler->perf.quirks->amend_counting(&stream->member->attr, false);
		return 0;
	}
	stream->flags |= P4PMU_STREAM_SAMPLES;
	/* The open lowers this until Linux takes it. */
	if (member_seeks_precision(stream->member) && !member_is_native(stream->member) &&
	    is_hardware(&stream->member->attr))
		stream->member->attr.precise_ip = 3;
	if (wanted & P4PMU_SAMPLE_VALUES) {
		stream->member->attr.sample_type |= PERF_SAMPLE_READ;
		stream->member->attr.read_format |= READ_GROUP;
	}
	return set_rate(sampler, stream, why);
}

/* The records of mappings and tasks come from an event of their own. */
static void add_mappings(struct p4pmu_sampler *sampler)
{
	const struct perf_member mappings = {
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .size = sizeof mappings.attr,
			  .config = PERF_COUNT_SW_DUMMY,
			  .sample_period = 1,
			  .exclude_kernel = 1,
			  .exclude_hv = 1,
			  .mmap = 1,
			  .mmap2 = 1,
			  .mmap_data = !!(sampler->options.flags & P4PMU_SAMPLE_ADDRESS),
			  .comm = 1,
			  .comm_exec = 1,
			  .task = 1 },
		.event = sampler->events[0], /* for a failure to name */
		.index = NO_EVENT,
	};

	p4pmu_perf_add_group(&sampler->perf, &mappings);
}

/* Linux 6.0 began to count the losses that it has not been able to write. */
static bool kernel_counts_losses(const struct os *os)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.read_format = READ_LOST,
					.exclude_kernel = 1 };

	return p4pmu_perf_probe(os, &attr, THIS_THREAD) != EINVAL;
}

static int make_groups(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	const char *cannot_multiplex = p4pmu_quirks(&sampler->machine)->cannot_multiplex;
	bool one_group = sampler_has_leader(sampler);
	const struct p4pmu_plan_options plan = {
		.flags = one_group || cannot_multiplex ? 0 : P4PMU_PLAN_SPLIT,
		.branch_filter = sampler->options.branch_filter,
	};

	for (size_t i = 1; one_group && i < sampler->event_count; i++)
		event_of(&sampler->events[i])->flags |= EVENT_GROUPED;
	int status = p4pmu_perf_make_groups(&sampler->perf, sampler->events, sampler->event_count,
					    plan, SOFTWARE_IN_BRACES, why);
	if (status == P4PMU_E_CONFLICT && cannot_multiplex && sampler->event_count > 1)
		p4pmu_error_append(why, "; %s", cannot_multiplex);
	if (status)
		return status;
	for (size_t i = 1; one_group && i < sampler->perf.group_count; i++)
		if (!sampler->perf.groups[i].is_copy)
			return FAIL(why, P4PMU_E_CONFLICT,
				    "values and logging need one group, but these events belong to "
				    "several PMUs; leave some out");
	if (sampler->options.flags & P4PMU_SAMPLE_MAPPINGS)
		add_mappings(sampler);
	return 0;
}

static int check_branches(const struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	const uint64_t filter = sampler->options.branch_filter;
	size_t logged = 0;
	bool recorded = false;

	for (size_t i = 0; i < sampler->perf.member_count; i++) {
		const struct stream *stream = &sampler->streams[i];

		logged += stream->flags & P4PMU_STREAM_LOGS && !stream->group->is_copy;
		recorded |= stream->flags & P4PMU_STREAM_SAMPLES &&
			    stream->member->attr.branch_sample_type;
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

/* The table that gives each event's place in a group. */
static uint16_t *places_in(const struct p4pmu_sampler *sampler, const struct perf_group *group)
{
	return sampler->value_places +
	       (size_t)(group - sampler->perf.groups) * sampler->event_count;
}

static int set_streams(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	bool marked = any_marked_to_log(sampler);

	FOR_EACH_MEMBER(&sampler->perf, group, member) {
		struct stream *stream = &sampler->streams[member - sampler->perf.members];

		*stream = (struct stream){ .group = group, .member = member };
		begin_stream(sampler, stream);
		if (stream_is_mappings(stream))
			continue;
		int status = set_sampling(sampler, stream, why);
		if (status)
			return p4pmu_perf_blame(member, status, why);
		set_branches(sampler, stream, marked);
		if (sampler->value_places && !(stream->flags & P4PMU_STREAM_HELPER))
			places_in(sampler, group)[member->index] =
				(uint16_t)(member - group->members);
	}
	return 0;
}

int p4pmu_sampler_make_streams(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	uint64_t *filter = &sampler->options.branch_filter;
	bool values = sampler->options.flags & P4PMU_SAMPLE_VALUES;

	if (*filter && !(*filter & ~(uint64_t)(BRANCH_LEVELS | BRANCH_EXTRAS)))
		*filter |= P4PMU_BRANCH_ANY;

	int status = make_groups(sampler, why);

	if (status < 0)
		return status;
	sampler->counts_losses = kernel_counts_losses(sampler->perf.os);
	sampler->streams = calloc(sampler->perf.member_count, sizeof *sampler->streams);
	if (values)
		sampler->value_places = calloc(sampler->perf.group_count * sampler->event_count,
					       sizeof *sampler->value_places);
	if (!sampler->streams || (values && !sampler->value_places))
		return p4pmu_fail_memory(why);
	status = set_streams(sampler, why);
	return status ? status : check_branches(sampler, why);
}

void p4pmu_sampler_finish_layout(const struct p4pmu_sampler *sampler, const struct stream *stream,
				 struct record_layout *layout)
{
	const struct perf_group *group = stream->group;
	const struct stream *first = &sampler->streams[group->members - sampler->perf.members];

	layout->event = stream->member->index;
	if (stream->member->attr.sample_type & PERF_SAMPLE_READ) {
		layout->values = (uint32_t)sampler->event_count;
		layout->value_places = places_in(sampler, group);
	}

	/* Logged counts need no such table: the planner keeps logging events in their order. */
	layout->logged = 0;
	for (uint32_t i = 0; i < group->count; i++)
		layout->logged += (first[i].flags & P4PMU_STREAM_LOGS) != 0;
}
