/* The private contents of struct p4pmu_sampler.
 *
 * Every sampling event has a ring of its own on each CPU, and so have the mapping records. A ring
 * therefore has one layout, and what it loses are samples of one event. */
#ifndef P4PMU_BACKEND_PERF_SAMPLE_SAMPLER_H
#define P4PMU_BACKEND_PERF_SAMPLE_SAMPLER_H

#include <p4pmu/sampler.h>

#include "backend/perf/perf.h"
#include "core/sample/ring.h"

/* Linux's timer for cpu-clock and task-clock fires no more often, whatever it is asked. */
enum { SHORTEST_CLOCK_PERIOD = 10000 };
/* A prime, so as not to fall in step with a loop. */
enum { DEFAULT_NETBURST_PERIOD = 1000003 };

struct stream {
	const struct perf_group *group;
	const struct perf_member *member;
	struct perf_event_attr attr;
	uint32_t flags; /* enum p4pmu_stream_flag */
	bool period_raised;
	int *fds; /* for each target; -1 where it is not open */
	uint64_t *ids;
	size_t id_count;
	uint64_t samples, lost, throttles;
	uint64_t count, enabled_ns, running_ns; /* at the last stop */
};

struct buffer {
	struct p4pmu_ring ring;
	struct stream *stream;
	size_t first_target; /* the one whose descriptor is mapped */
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
	const struct os *os;
	struct p4pmu_machine machine;
	struct p4pmu_sampler_options options;
	struct scope scope;
	struct p4pmu_event *events;
	size_t event_count;

	struct perf_layout layout;
	struct perf_member mappings_member;
	struct perf_group mappings_group;
	struct stream *streams; /* one for each member of the layout, then the mappings */
	size_t stream_count;
	uint16_t *value_slots; /* for each group, the place of each event in it */
	bool counts_losses;    /* the kernel has PERF_FORMAT_LOST */

	/* Targets come thread by thread, each with `cpu_count` CPUs in the same order. */
	struct target *targets;
	size_t target_count, cpu_count;
	struct buffer *buffers;
	size_t buffer_count;
	int poll_fd;
	size_t watched; /* descriptors in poll_fd */
	bool ended;

	/* The round of reading that is under way. */
	bool in_round;
	size_t turn;
	ring_position turn_start;

	uint64_t stop_time;
	uint64_t *reply; /* room for a group's read() */
	struct lost_record last_loss;
	record_word joined[LONGEST_RECORD / 8];
};

int p4pmu_sampler_open_on(const struct os *os, struct p4pmu_sampler **sampler,
			  const struct p4pmu_event *events, size_t count,
			  const struct p4pmu_sampler_options *options, struct p4pmu_error *why);

/* Sort the events into groups and settle what each stream asks of Linux. */
int p4pmu_sampler_make_streams(struct p4pmu_sampler *sampler, struct p4pmu_error *why);

/* Fill in what a stream's attr does not say about its records. */
void p4pmu_sampler_finish_layout(const struct p4pmu_sampler *sampler, const struct stream *stream,
				 struct layout *layout);

/* On NetBurst, make the sample period the counters' previous load. */
int p4pmu_sampler_prime(const struct p4pmu_sampler *sampler, struct p4pmu_error *why);

/* Whether Linux loads this stream's counter with the period of the load before. */
bool p4pmu_stream_reloads_stale(const struct p4pmu_sampler *sampler, const struct stream *stream);

/* Whether all events are one group, in which only the first samples. */
static inline bool sampler_has_leader(const struct p4pmu_sampler *sampler)
{
	return sampler->options.flags & P4PMU_SAMPLE_VALUES ||
	       sampler->options.branch_filter & P4PMU_BRANCH_COUNTERS;
}

static inline bool stream_is_mappings(const struct stream *stream)
{
	return stream->member->index == P4PMU_NO_EVENT;
}

static inline bool stream_has_ring(const struct stream *stream)
{
	return stream->flags & P4PMU_STREAM_SAMPLES || stream_is_mappings(stream);
}

/* A read() gives a count of members or a value, two times, and for each member up to three more. */
static inline size_t reply_words(const struct p4pmu_sampler *sampler)
{
	return 3 + 3 * sampler->stream_count;
}

#endif
