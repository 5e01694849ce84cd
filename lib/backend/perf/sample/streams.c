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
	SIDE_BAND_FLAGS = P4PMU_SAMPLE_MAPPINGS | P4PMU_SAMPLE_BUILD_IDS | P4PMU_SAMPLE_SWITCHES,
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
	int status;

	/* The event's own period= or freq= is there already, and comes first. */
	if (!attr->sample_period) {
		attr->freq = sampler->options.frequency != 0;
		attr->sample_period =
			attr->freq ? sampler->options.frequency : sampler->options.period;
	}
	const uint64_t period = attr->freq ? 0 : attr->sample_period;

	stream->default_period = !attr->sample_period;
	if (member_is_native(stream->member) && quirks->amend_sampling &&
	    (status = quirks->amend_sampling(attr, why)))
		return status;
	if (period > INT64_MAX)
		return FAIL(why, P4PMU_E_LIMIT, "the period is too long; keep it below 2^63");
	if (!attr->sample_period &&
	    (attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT))
		attr->sample_period = 1;
	else if (!attr->sample_period)
		set_default_frequency(sampler->perf.os, attr);
	/* With a fixed period, this makes a software event sample each hit once. A tracepoint that
	 * adds a delay's nanoseconds at each hit would otherwise repeat its sample for each. */
	if (attr->freq || (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_period == 1))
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

/* Whether its text says which branches to record, or that it records none. */
static bool has_own_branches(const struct p4pmu_event *event)
{
	const struct settings own = settings_of(event);

	return own.branch_type || own.flags & SET_NO_BRANCHES || own.call_graph == GRAPH_LBR;
}

static int set_branches(const struct p4pmu_sampler *sampler, struct stream *stream, bool marked,
			struct p4pmu_error *why)
{
	uint64_t filter = sampler->options.branch_filter;
	const struct event *own = const_event_of(&sampler->events[stream->member->index]);
	/* The members of a group share one filter register, so they must agree on the modes. */
	const struct event *modes =
		sampler_has_leader(sampler) ? const_event_of(&sampler->events[0]) : own;

	if (has_own_branches(&stream->member->event)) {
		if ((filter | stream->member->attr.branch_sample_type) & P4PMU_BRANCH_COUNTERS)
			return FAIL(why, P4PMU_E_CONFLICT,
				    "logging needs one branch filter for all events; drop this "
				    "event's own");
		return 0;
	}
	stream->member->attr.branch_sample_type = 0;
	if (!filter || !is_hardware(&stream->member->attr) || stream->flags & P4PMU_STREAM_HELPER)
		return 0;
	if (!(filter & BRANCH_LEVELS))
		filter |= (modes->flags & P4PMU_EXCLUDE_USER ? 0 : P4PMU_BRANCH_USER) |
			  (modes->flags & P4PMU_EXCLUDE_KERNEL ? 0 : P4PMU_BRANCH_KERNEL);
	if (marked && !(own->flags & EVENT_LOGS))
		filter &= ~(uint64_t)P4PMU_BRANCH_COUNTERS;
	if (filter & P4PMU_BRANCH_COUNTERS)
		stream->flags |= P4PMU_STREAM_LOGS;
	stream->member->attr.branch_sample_type = filter;
	stream->member->attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	return 0;
}

/* Start a stream with what all of them share. */
static void begin_stream(const struct p4pmu_sampler *sampler, struct stream *stream)
{
	const struct perf_member *member = stream->member;
	struct perf_event_attr *attr = &stream->member->attr;
	bool leader = member == stream->group->members;

	stream->flags = (leader ? 0 : P4PMU_STREAM_MEMBER) |
			(member->flags & P4PMU_SLOT_HELPER ? P4PMU_STREAM_HELPER : 0);
	/* Of the parts that its text asks for, the values are only for the one that samples. */
	attr->sample_type &= ~(uint64_t)PERF_SAMPLE_READ;
	attr->sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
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
	int status = p4pmu_sampler_set_contents(sampler, stream->member, why);

	if (status)
		return status;
	/* Linux zeroes the logged counts of a second sample from the same interrupt. */
	if (stream->flags & P4PMU_STREAM_HELPER ||
	    (sampler_has_leader(sampler) && stream->member->index != 0)) {
		/* Linux takes a precision level only from an event that samples. */
		stream->member->attr.precise_ip = 0;
		stream->member->attr.sample_period = stream->member->attr.freq = 0;
		if (member_is_native(stream->member) && sampler->perf.quirks->amend_counting)
			sampler->perf.quirks->amend_counting(&stream->member->attr, false);
		return 0;
	}
	stream->flags |= P4PMU_STREAM_SAMPLES;
	/* The open lowers this until Linux takes it. */
	if (member_seeks_precision(stream->member) && is_hardware(&stream->member->attr) &&
	    (!member_is_native(stream->member) || is_advisory(sampler->machine.pmu)))
		stream->member->attr.precise_ip = 3;
	if (sampler->options.flags & P4PMU_SAMPLE_VALUES) {
		stream->member->attr.sample_type |= PERF_SAMPLE_READ;
		stream->member->attr.read_format |= READ_GROUP;
	}
	return set_rate(sampler, stream, why);
}

/* The records of mappings, tasks and switches come from an event of their own. */
static void add_side_band(struct p4pmu_sampler *sampler)
{
	const struct perf_member side_band = {
		.attr = { .type = PERF_TYPE_SOFTWARE,
			  .size = sizeof side_band.attr,
			  .config = PERF_COUNT_SW_DUMMY,
			  .sample_period = 1,
			  .exclude_kernel = 1,
			  .exclude_hv = 1 },
		.event = sampler->events[0], /* for a failure to name */
		.index = NO_EVENT,
	};

	p4pmu_perf_add_group(&sampler->perf, &side_band);
}

static bool kernel_knows(const struct os *os, uint64_t sample_type, uint64_t read_format)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_type = sample_type,
					.read_format = read_format,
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
	for (size_t i = 0; one_group && i < sampler->perf.group_count; i++)
		if (sampler->perf.groups[i].count < sampler->event_count ||
		    (i && !sampler->perf.groups[i].is_copy))
			return FAIL(why, P4PMU_E_CONFLICT,
				    "values and logging need one group, but these events belong to "
				    "several PMUs; leave some out");
	if (sampler->options.flags & SIDE_BAND_FLAGS)
		add_side_band(sampler);
	return 0;
}

static int check_branches(const struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	const uint64_t filter = sampler->options.branch_filter;
	size_t logged = 0;
	bool recorded = false;

	for (size_t i = 0; i < sampler->perf.member_count; i++) {
		const struct stream *stream = &sampler->streams[i];

		logged += stream->flags & P4PMU_STREAM_LOGS && !stream->member->copy;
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
		if (stream_is_side_band(stream)) {
			p4pmu_sampler_set_side_band(sampler, &member->attr);
			continue;
		}
		int status = set_sampling(sampler, stream, why);
		if (status || (status = set_branches(sampler, stream, marked, why)))
			return p4pmu_perf_blame(member, status, why);
		if (sampler->value_places && !(stream->flags & P4PMU_STREAM_HELPER))
			places_in(sampler, group)[member->index] =
				(uint16_t)(member - group->members);
	}
	return 0;
}

/* As in perf, {a,b}:S makes the first event sample with the values of both. */
static int take_values_from_text(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	bool asked = false, is_one_group = true;

	for (size_t i = 0; i < sampler->event_count; i++) {
		asked |= settings_of(&sampler->events[i]).flags & SET_SAMPLE_READ;
		is_one_group &= !i || const_event_of(&sampler->events[i])->flags & EVENT_GROUPED;
	}
	if (asked && !is_one_group && !sampler_has_leader(sampler))
		return FAIL(why, P4PMU_E_CONFLICT,
			    "with :S only the first event samples, with the values of all; put all "
			    "events in one group, as in {a,b}:S");
	sampler->options.flags |= asked ? P4PMU_SAMPLE_VALUES : 0;
	return 0;
}

int p4pmu_sampler_make_streams(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	uint64_t *filter = &sampler->options.branch_filter;
	int status;

	if (*filter && !(*filter & ~(uint64_t)(BRANCH_LEVELS | BRANCH_EXTRAS)))
		*filter |= P4PMU_BRANCH_ANY;
	if ((status = take_values_from_text(sampler, why)) || (status = make_groups(sampler, why)))
		return status;

	const bool values = sampler->options.flags & P4PMU_SAMPLE_VALUES;

	/* Linux 6.0 began to count the losses that it has not been able to write. */
	sampler->counts_losses = kernel_knows(sampler->perf.os, 0, READ_LOST);
	sampler->splits_weights = sampler->options.flags & P4PMU_SAMPLE_WEIGHT &&
				  kernel_knows(sampler->perf.os, PART_WEIGHTS, 0);
	sampler->streams = calloc(sampler->perf.member_count, sizeof *sampler->streams);
	if (values)
		sampler->value_places = calloc(sampler->perf.group_count * sampler->event_count,
					       sizeof *sampler->value_places);
	if (!sampler->streams || (values && !sampler->value_places))
		return p4pmu_fail_memory(why);
	if ((status = set_streams(sampler, why)) || (status = check_branches(sampler, why)))
		return status;
	return p4pmu_sampler_check_contents(sampler, why);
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
