/* The private contents of struct p4pmu_sampler.
 *
 * Every sampling event has a ring of its own on each CPU, and so has the side band: the records of
 * mappings, tasks and switches. A ring therefore has one layout, and what it loses are samples of
 * one event. */
#ifndef P4PMU_BACKEND_PERF_SAMPLE_SAMPLER_H
#define P4PMU_BACKEND_PERF_SAMPLE_SAMPLER_H

#include <signal.h>

#include <p4pmu/sampler.h>

#include "backend/events.h"
#include "backend/linux/hotplug.h"
#include "backend/perf/perf.h"
#include "core/sample/ring.h"

/* Linux's timer for cpu-clock and task-clock fires no more often, whatever it is asked. */
enum { SHORTEST_CLOCK_PERIOD = 10000 };

_Static_assert(NO_EVENT == P4PMU_NO_EVENT, "the side band's member");

/* What the sampler keeps about each member. */
struct stream {
	const struct perf_group *group;
	struct perf_member *member;
	uint32_t flags; /* enum p4pmu_stream_flag */
	bool period_raised, default_period;
	uint64_t *ids; /* of its descriptors */
	size_t id_count;
	uint64_t samples, lost, throttles;
	uint64_t count, enabled_ns, running_ns; /* at the last stop */
};

/* One stream's ring on one CPU. */
struct buffer {
	struct p4pmu_ring ring;
	struct stream *stream;
	int fd, cpu;	  /* of the descriptor that is mapped; the other threads' write to it too */
	bool has_samples; /* or else the side band */
	uint64_t id;
	void *mapping;
	size_t mapping_size;
	uint64_t lost_written;	/* by Linux, in LOST records that have been read */
	uint64_t lost_at_stop;	/* by Linux's own count, written or not */
	uint64_t lost_reported; /* to the caller */
};

/* A LOST record with the trailer that all our streams ask for. */
struct lost_record {
	struct record_header header;
	uint64_t id, lost;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t identifier;
};

struct p4pmu_sampler {
	struct p4pmu_machine machine;
	struct p4pmu_sampler_options options;
	struct scope scope;
	struct p4pmu_event *events;
	size_t event_count;

	struct perf perf;
	int owner;		 /* the process that has the rings; fork() does not copy them */
	struct cpu_watch *watch; /* NULL unless the events are opened on each CPU */
	struct stream *streams;	 /* one for each member; the side band is the last */
	uint16_t *value_places;	 /* for each group, the place of each event in it */
	bool counts_losses;	 /* the kernel has PERF_FORMAT_LOST */
	bool splits_weights;	 /* it has PERF_SAMPLE_WEIGHT_STRUCT */

	struct buffer **buffer_of; /* for each of perf.descriptors, or NULL */
	struct buffer *buffers;
	size_t buffer_count;
	int poll_fd;
	size_t watched; /* descriptors in poll_fd */
	bool ended;

	/* The round of reading that is under way. */
	volatile sig_atomic_t in_read;
	bool in_round;
	bool drained;		    /* a whole round has been read since the last stop */
	size_t reading;		    /* the buffer */
	ring_position reading_from; /* where it stood at the start */

	uint64_t stop_time;
	uint64_t *reply; /* room for a group's read() */
	struct lost_record last_loss;
	record_word joined[LONGEST_RECORD / 8];
};

int p4pmu_sampler_open_on(const struct os *os, struct p4pmu_sampler **sampler,
			  struct event_source source, const struct p4pmu_sampler_options *options,
			  struct p4pmu_error *why);

/* Sort the events into groups and settle what each stream asks of Linux. */
int p4pmu_sampler_make_streams(struct p4pmu_sampler *sampler, struct p4pmu_error *why);

/* Add to an attr the parts that the options ask for: of samples, or of the side band. The second
 * comes once every stream has had the first. */
int p4pmu_sampler_set_contents(const struct p4pmu_sampler *sampler, struct perf_member *member,
			       struct p4pmu_error *why);
void p4pmu_sampler_set_side_band(const struct p4pmu_sampler *sampler, struct perf_event_attr *attr);

/* The most bytes of stack that a stream asks for. */
uint32_t p4pmu_sampler_largest_stack(const struct p4pmu_sampler *sampler);

/* Refuse options for a part that no sample has. */
int p4pmu_sampler_check_contents(const struct p4pmu_sampler *sampler, struct p4pmu_error *why);

/* Fill in what a stream's attr does not say about its records. */
void p4pmu_sampler_finish_layout(const struct p4pmu_sampler *sampler, const struct stream *stream,
				 struct record_layout *layout);

/* Whether all events are one group, in which only the first samples. */
static inline bool sampler_has_leader(const struct p4pmu_sampler *sampler)
{
	return sampler->options.flags & P4PMU_SAMPLE_VALUES ||
	       sampler->options.branch_filter & P4PMU_BRANCH_COUNTERS;
}

static inline bool sampler_is_owned(const struct p4pmu_sampler *sampler)
{
	return sampler->owner == sampler->perf.os->process_id(sampler->perf.os);
}

static inline bool stream_is_side_band(const struct stream *stream)
{
	return stream->member->index == P4PMU_NO_EVENT;
}

/* A read() gives a count of members or a value, two times, and for each member up to three more. */
static inline size_t reply_words(const struct p4pmu_sampler *sampler)
{
	return 3 + 3 * sampler->perf.member_count;
}

#endif
