/* Starting, stopping and reading a sampler, with an account of every sample that was lost. */
#include "backend/perf/sample/sampler.h"

#include <stdatomic.h>
#include <sys/epoll.h>

#include "backend/quirks/quirks.h"
#include "core/base/error.h"

static int check_sampler(const struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	if (!sampler)
		return FAIL(why, P4PMU_E_ARGUMENT, "the sampler is NULL; open one first");
	if (!sampler_is_owned(sampler))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the buffers belong to the process that opened the sampler; after a "
			    "fork, close it and open another");
	return 0;
}

int p4pmu_sampler_start(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	if (check_sampler(sampler, why))
		return P4PMU_E_ARGUMENT;
	int status = p4pmu_perf_dry_run(&sampler->perf, why);
	return status ? status : p4pmu_perf_start(&sampler->perf, why);
}

/* The values in the samples are counts, and can bear the same marks. */
static void check_values(struct p4pmu_sampler *sampler, const struct perf_group *group)
{
	const struct quirks *quirks = sampler->perf.quirks;
	const uint64_t *reply = sampler->reply, *value = reply + 3;

	for (size_t i = 0; quirks->is_miscount && i < MIN(reply[0], group->count);
	     i++, value += 2 + sampler->counts_losses)
		if (member_is_native(&group->members[i]) &&
		    quirks->is_miscount(sampler->machine.pmu, *value, reply[2]))
			sampler->perf.doubts |= P4PMU_DOUBT_KERNEL;
}

/* Add one descriptor's final figures to its buffer and stream. */
static int read_totals(struct p4pmu_sampler *sampler, struct buffer *buffer, int fd,
		       struct p4pmu_error *why)
{
	struct stream *stream = buffer->stream;
	uint64_t *reply = sampler->reply;
	int size =
		perf_read(sampler->perf.os, fd, reply, reply_words(sampler) * sizeof *reply, why);
	/* Alone: value, two times, id, lost. A group: members, two times, then value, id, lost. */
	size_t value = 0, id = 3;

	if (stream->member->attr.read_format & READ_GROUP) {
		value = 3 + (size_t)(stream->member - stream->group->members) *
				    (2 + sampler->counts_losses);
		id = value + 1;
	}
	if (size < 0)
		return size;
	if ((size_t)size < (id + 1 + sampler->counts_losses) * sizeof *reply)
		return p4pmu_fail_errno(why, EIO, "read the counts");
	if (stream->member->attr.read_format & READ_GROUP)
		check_values(sampler, stream->group);
	stream->count += reply[value];
	stream->enabled_ns += reply[1];
	stream->running_ns += reply[2];
	buffer->lost_at_stop += sampler->counts_losses ? reply[id + 1] : 0;
	return 0;
}

int p4pmu_sampler_stop(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	if (check_sampler(sampler, why))
		return P4PMU_E_ARGUMENT;

	bool was_running = sampler->perf.running;
	int status = p4pmu_perf_stop(&sampler->perf, why);

	if (was_running && p4pmu_cpus_changed(sampler->watch))
		sampler->perf.doubts |= P4PMU_DOUBT_CPUS;
	sampler->stop_time = sampler->perf.os->clock(sampler->perf.os);
	sampler->in_round = sampler->drained = false;
	for (size_t i = 0; i < sampler->buffer_count; i++) {
		struct buffer *buffer = &sampler->buffers[i];

		buffer->lost_at_stop = 0;
		buffer->stream->count = buffer->stream->enabled_ns = buffer->stream->running_ns = 0;
	}
	for (size_t d = 0; status == 0 && d < descriptor_count(&sampler->perf); d++)
		if (sampler->buffer_of[d])
			status = read_totals(sampler, sampler->buffer_of[d],
					     sampler->perf.descriptors[d].fd, why);
	return status;
}

int p4pmu_sampler_fd(const struct p4pmu_sampler *sampler)
{
	return sampler ? sampler->poll_fd : P4PMU_E_ARGUMENT;
}

/* A descriptor whose tasks have ended is always ready, so stop watching it, unless it is the last.
 * This also uses up the wake-ups so far, and so must come before the rings are read. */
static void forget_ended_tasks(struct p4pmu_sampler *sampler)
{
	const struct os *os = sampler->perf.os;
	struct epoll_event ready[64];
	size_t before;

	do {
		int count = os->poll_ready(os, sampler->poll_fd, ready, ARRAY_SIZE(ready));

		before = sampler->watched;
		for (int i = 0; i < count; i++) {
			if (!(ready[i].events & EPOLLHUP))
				continue;
			if (sampler->watched == 1)
				sampler->ended = true;
			else if (!os->poll_watch(os, sampler->poll_fd, ready[i].data.fd, false))
				sampler->watched--;
		}
	} while (sampler->watched < before);
}

/* How many of a buffer's `total` losses the caller has not been told of. */
static uint64_t take_new_losses(struct buffer *buffer, uint64_t total)
{
	uint64_t fresh = total > buffer->lost_reported ? total - buffer->lost_reported : 0;

	buffer->lost_reported += fresh;
	buffer->stream->lost += fresh;
	return fresh;
}

static void count_records(struct buffer *buffer, struct p4pmu_record *records, int count)
{
	struct stream *stream = buffer->stream;

	for (struct p4pmu_record *record = records; record < records + count; record++) {
		if (record->type == P4PMU_RECORD_SAMPLE) {
			stream->samples++;
		} else if (record->type == P4PMU_RECORD_LOST) {
			/* After a restart Linux writes the losses that the stop has reported. */
			buffer->lost_written += record->period;
			record->period = take_new_losses(buffer, buffer->lost_written);
		} else if (record->type == P4PMU_RECORD_LOST_SAMPLES) {
			stream->lost += record->period;
		} else if (record->type == P4PMU_RECORD_THROTTLE) {
			stream->throttles++;
		}
	}
}

/* Linux writes a LOST record only in front of the next record that fits. If none came, we do. */
static int write_last_loss(struct p4pmu_sampler *sampler, struct buffer *buffer,
			   struct p4pmu_record *record)
{
	uint64_t lost = take_new_losses(buffer, buffer->lost_at_stop);

	if (!lost)
		return 0;
	sampler->last_loss = (struct lost_record){
		.header = { P4PMU_RECORD_LOST, 0, sizeof sampler->last_loss },
		.id = buffer->id,
		.lost = lost,
		.pid = UINT32_MAX,
		.tid = UINT32_MAX,
		.time = sampler->stop_time,
		.cpu = (uint32_t)MAX(buffer->cpu, 0),
		.identifier = buffer->id,
	};
	return p4pmu_record_decode(&buffer->ring.layout, (const void *)&sampler->last_loss, record);
}

static void begin_buffer(struct p4pmu_sampler *sampler, size_t index)
{
	sampler->reading = index;
	if (index < sampler->buffer_count)
		sampler->reading_from = sampler->buffers[index].ring.tail;
}

static int read_buffers(struct p4pmu_sampler *sampler, struct p4pmu_record *records,
			size_t capacity, struct p4pmu_error *why)
{
	if (!sampler->in_round) {
		forget_ended_tasks(sampler);
		begin_buffer(sampler, 0);
		sampler->in_round = true;
	}
	for (; sampler->reading < sampler->buffer_count;
	     begin_buffer(sampler, sampler->reading + 1)) {
		struct buffer *buffer = &sampler->buffers[sampler->reading];
		/* Move on after one lap of the ring, so that a busy ring cannot starve the others.
		 * Reading no records still frees the space. */
		bool lapped = buffer->ring.tail - sampler->reading_from > buffer->ring.size;
		int count = p4pmu_ring_read(&buffer->ring, records, lapped ? 0 : capacity, why);

		if (count > 0)
			count_records(buffer, records, count);
		else if (count == 0 && !lapped)
			count = write_last_loss(sampler, buffer, records);
		if (count != 0)
			return count;
	}
	sampler->in_round = false;
	sampler->drained = !sampler->perf.running;
	return 0;
}

int p4pmu_sampler_read(struct p4pmu_sampler *sampler, struct p4pmu_record *records, size_t capacity,
		       struct p4pmu_error *why)
{
	if (check_sampler(sampler, why))
		return P4PMU_E_ARGUMENT;
	if (!records || !capacity)
		return FAIL(why, P4PMU_E_ARGUMENT, "there is no room for records; give an array");
	/* A second reader would free the space under the records of the first. */
	if (sampler->in_read)
		return FAIL(why, P4PMU_E_BUSY,
			    "this call interrupted a read of the same sampler, and took nothing; "
			    "read again later");
	sampler->in_read = true;
	atomic_signal_fence(memory_order_seq_cst);
	int count = read_buffers(sampler, records, capacity, why);

	atomic_signal_fence(memory_order_seq_cst);
	sampler->in_read = false;
	return count;
}
