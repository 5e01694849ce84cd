/* Opening a sampler's descriptors, mapping its rings, and closing them. */
#include "backend/perf/sample/sampler.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "backend/host/host.h"
#include "core/base/error.h"
#include "core/event/event.h"

enum {
	KNOWN_FLAGS = P4PMU_SAMPLE_CHAIN | P4PMU_SAMPLE_ADDRESS | P4PMU_SAMPLE_VALUES |
		      P4PMU_SAMPLE_MAPPINGS,
	/* What Linux lets any user lock for each CPU, by default. */
	DEFAULT_RINGS = 512 << 10,
	SMALLEST_DEFAULT_RING = 32 << 10,
	MAPPINGS_RING = 256 << 10,
	LARGEST_RING = 1 << 30,
};

static int check_request(struct p4pmu_sampler *sampler, const struct p4pmu_event *events,
			 size_t count, const struct p4pmu_sampler_options *theirs,
			 struct p4pmu_error *why)
{
	struct p4pmu_sampler_options *options = &sampler->options;
	int status = p4pmu_copy_in(options, sizeof *options, theirs, "p4pmu_sampler_options", why);

	if (status < 0)
		return status;
	if (!events || !count)
		return FAIL(why, P4PMU_E_ARGUMENT, "there is nothing to sample; give an event");
	if (count > P4PMU_MAX_EVENTS)
		return FAIL(why, P4PMU_E_LIMIT, "%zu events are too many; give at most %d", count,
			    P4PMU_MAX_EVENTS);
	if (options->flags & ~(uint32_t)KNOWN_FLAGS)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the options have an unknown flag; see <p4pmu/sampler.h>");
	if (options->period && options->frequency)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "both a period and a frequency are set; choose one");
	if (options->ring_size > LARGEST_RING)
		return FAIL(why, P4PMU_E_LIMIT, "the buffers are too large; ask for at most 1 GiB");
	status = p4pmu_scope_import(sampler->os, &sampler->scope, options->scope, why);
	options->scope = NULL;
	return status;
}

static int find_targets(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	/* Linux lets one ring follow a thread, but not the threads that inherit from it. */
	bool per_cpu = sampler->scope.kind != P4PMU_SCOPE_THREAD ||
		       sampler->scope.flags & P4PMU_SCOPE_CHILDREN;
	int count =
		p4pmu_scope_targets(sampler->os, &sampler->scope, per_cpu, &sampler->targets, why);

	if (count < 0)
		return count;
	sampler->target_count = (size_t)count;
	sampler->cpu_count = per_cpu ? p4pmu_cpus_count(&sampler->scope.cpus) : 1;
	return 0;
}

static int open_descriptor(struct p4pmu_sampler *sampler, struct stream *stream, size_t target,
			   int leader, struct p4pmu_error *why)
{
	const struct os *os = sampler->os;
	int fd = p4pmu_perf_open_member(os, stream->member, &stream->attr, sampler->targets[target],
					leader, why);

	if (fd < 0) {
		if (why->os_error == EINVAL && stream->attr.inherit &&
		    stream->attr.sample_type & PERF_SAMPLE_READ)
			p4pmu_error_append(why,
					   "; values need Linux 6.12 for a process or children");
		if (stream_is_mappings(stream))
			why->event_count = 0;
		return fd;
	}
	stream->fds[target] = fd;

	int status =
		os->ioctl(os, fd, PERF_EVENT_IOC_ID, (uintptr_t)&stream->ids[stream->id_count++]);

	return status < 0 ? p4pmu_fail_errno(why, -status, "ask for an event's id") : 0;
}

/* Open the group that `leader` starts on every target. */
static int open_group(struct p4pmu_sampler *sampler, struct stream *leader, struct p4pmu_error *why)
{
	const size_t members = leader->group->count;
	size_t opened = 0;
	int status = 0;

	for (struct stream *stream = leader; stream < leader + members; stream++) {
		stream->ids = calloc(sampler->target_count, sizeof *stream->ids);
		stream->fds = calloc(sampler->target_count, sizeof *stream->fds);
		if (stream->fds)
			memset(stream->fds, -1, sampler->target_count * sizeof *stream->fds);
		if (!stream->ids || !stream->fds)
			return p4pmu_fail_errno(why, ENOMEM, "open the events");
	}
	for (size_t target = 0; target < sampler->target_count; target++) {
		if (!perf_group_covers(leader->group, sampler->targets[target]))
			continue;
		status = 0;
		for (size_t i = 0; status == 0 && i < members; i++)
			status = open_descriptor(sampler, leader + i, target, leader->fds[target],
						 why);
		opened += status == 0;
		/* A thread may end between being listed and being opened. */
		if (status < 0 &&
		    (status != P4PMU_E_NO_DEVICE || sampler->scope.kind != P4PMU_SCOPE_PROCESS))
			return status;
	}
	return opened ? 0 : status;
}

static int open_groups(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	int status = 0;

	for (size_t i = 0; status == 0 && i < sampler->stream_count;
	     i += sampler->streams[i].group->count)
		status = open_group(sampler, &sampler->streams[i], why);
	return status;
}

/* On a hybrid host, a kind of core that is outside the scope has no descriptors. */
static int check_every_event_is_open(const struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	bool open[P4PMU_MAX_EVENTS] = { false };

	for (size_t i = 0; i < sampler->layout.member_count; i++)
		open[sampler->streams[i].member->index] |= sampler->streams[i].id_count > 0;
	for (size_t i = 0; i < sampler->event_count; i++) {
		if (open[i])
			continue;
		p4pmu_error_set(why, P4PMU_E_UNSUPPORTED,
				"the PMU of event %zu serves none of these CPUs; choose others",
				i + 1);
		p4pmu_error_event(why, i);
		return P4PMU_E_UNSUPPORTED;
	}
	return 0;
}

/* Give each stream a buffer for every CPU that it is open on. Mappings are read first, so that they
 * tend to come before the samples that fall in them. */
static int list_buffers(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	const size_t streams = sampler->stream_count, members = sampler->layout.member_count;

	sampler->reply = calloc(reply_words(sampler), sizeof *sampler->reply);
	sampler->buffers = calloc(streams * sampler->cpu_count, sizeof *sampler->buffers);
	if (!sampler->reply || !sampler->buffers)
		return p4pmu_fail_errno(why, ENOMEM, "open the events");

	for (size_t i = 0; i < streams; i++) {
		struct stream *stream = &sampler->streams[(members + i) % streams];

		for (size_t cpu = 0; stream_has_ring(stream) && cpu < sampler->cpu_count; cpu++) {
			size_t target = cpu;

			while (target < sampler->target_count && stream->fds[target] < 0)
				target += sampler->cpu_count;
			if (target < sampler->target_count)
				sampler->buffers[sampler->buffer_count++] =
					(struct buffer){ .stream = stream, .first_target = target };
		}
	}
	return 0;
}

static void unmap_buffers(struct p4pmu_sampler *sampler)
{
	for (size_t i = 0; i < sampler->buffer_count; i++) {
		struct buffer *buffer = &sampler->buffers[i];

		if (buffer->mapping)
			sampler->os->unmap(sampler->os, buffer->mapping, buffer->mapping_size);
		buffer->mapping = NULL;
	}
}

/* Returns minus errno, with nothing mapped. */
static int map_buffers(struct p4pmu_sampler *sampler, size_t page, size_t size, size_t for_mappings)
{
	int status = 0;

	for (size_t i = 0; status == 0 && i < sampler->buffer_count; i++) {
		struct buffer *buffer = &sampler->buffers[i];

		buffer->mapping_size =
			page + MAX(page, stream_is_mappings(buffer->stream) ? for_mappings : size);
		status = sampler->os->map(sampler->os, buffer->stream->fds[buffer->first_target],
					  buffer->mapping_size, true, &buffer->mapping);
	}
	if (status < 0)
		unmap_buffers(sampler);
	return status;
}

static size_t first_ring_size(const struct p4pmu_sampler *sampler, size_t page)
{
	size_t size = page, sampling = sampler_has_leader(sampler) ? 1 : sampler->event_count;
	size_t wanted = sampler->options.ring_size;

	if (!wanted)
		wanted = MAX(DEFAULT_RINGS / sampling, SMALLEST_DEFAULT_RING);
	while (size < wanted)
		size *= 2;
	return size;
}

static int map_largest_buffers(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	const size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t size = first_ring_size(sampler, page), for_mappings = MAX(size, MAPPINGS_RING);
	int status;

	for_mappings = MIN(for_mappings, 4 * MAPPINGS_RING);
	while ((status = map_buffers(sampler, page, size, for_mappings)) == -EPERM) {
		bool may_shrink = !sampler->options.ring_size && size > page;

		if (!may_shrink && for_mappings <= page)
			break;
		size /= may_shrink ? 2 : 1;
		for_mappings /= 2;
	}
	if (status != -EPERM)
		return status < 0 ? p4pmu_fail_errno(why, -status, "map a ring buffer") : 0;
	p4pmu_error_set(why, P4PMU_E_PERMISSION,
			"this user may not lock %zu buffers of %zu KiB in memory; ask for smaller "
			"ones, or raise kernel.perf_event_mlock_kb or ulimit -l",
			sampler->buffer_count, size >> 10);
	p4pmu_error_errno(why, EPERM);
	return P4PMU_E_PERMISSION;
}

/* Send every thread's records to the buffer, and watch them all: the descriptor of a thread that
 * has ended wakes nobody. */
static int connect_buffer(struct p4pmu_sampler *sampler, struct buffer *buffer,
			  struct p4pmu_error *why)
{
	const struct os *os = sampler->os;
	const struct stream *stream = buffer->stream;
	const struct p4pmu_ring_source source = {
		.attr = &stream->attr,
		.attr_size = sizeof stream->attr,
		.mapping = buffer->mapping,
		.mapping_size = buffer->mapping_size,
		.log_width = stream->attr.branch_sample_type
				     ? (uint32_t)p4pmu_read_number(
					       os, 0, SYSFS_PMUS "/cpu/caps/branch_counter_width")
				     : 0,
	};
	int status = p4pmu_ring_init(&buffer->ring, &source, sampler->joined, why);

	if (status < 0)
		return status;
	p4pmu_sampler_finish_layout(sampler, stream, &buffer->ring.layout);

	for (size_t i = buffer->first_target; i < sampler->target_count; i += sampler->cpu_count) {

		if (stream->fds[i] < 0)
			continue;
		if (i != buffer->first_target)
			status = os->ioctl(os, stream->fds[i], PERF_EVENT_IOC_SET_OUTPUT,
					   (unsigned long)stream->fds[buffer->first_target]);
		if (status < 0)
			return p4pmu_fail_errno(why, -status,
						"share a ring buffer between threads");
		if ((status = os->poll_watch(os, sampler->poll_fd, stream->fds[i], true)))
			return p4pmu_fail_errno(why, -status, "watch a ring buffer");
		sampler->watched++;
	}
	return 0;
}

static int connect_buffers(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	int status = 0;

	sampler->poll_fd = sampler->os->poll_create(sampler->os);
	if (sampler->poll_fd < 0)
		return p4pmu_fail_errno(why, -sampler->poll_fd, "watch the ring buffers");
	for (size_t i = 0; status == 0 && i < sampler->buffer_count; i++)
		status = connect_buffer(sampler, &sampler->buffers[i], why);
	return status;
}

static int set_up(struct p4pmu_sampler *sampler, const struct p4pmu_event *events, size_t count,
		  struct p4pmu_error *why)
{
	sampler->events = calloc(count, sizeof *events);
	if (!sampler->events)
		return p4pmu_fail_errno(why, ENOMEM, "open the events");
	memcpy(sampler->events, events, count * sizeof *events);
	sampler->event_count = count;
	p4pmu_host_detect(sampler->os, &sampler->machine);

	int status = p4pmu_sampler_make_streams(sampler, why);

	if (status == 0)
		status = find_targets(sampler, why);
	if (status == 0)
		status = open_groups(sampler, why);
	if (status == 0)
		status = check_every_event_is_open(sampler, why);
	if (status == 0)
		status = list_buffers(sampler, why);
	if (status == 0)
		status = map_largest_buffers(sampler, why);
	if (status == 0)
		status = connect_buffers(sampler, why);
	return status == 0 ? p4pmu_sampler_prime(sampler, why) : status;
}

int p4pmu_sampler_open_on(const struct os *os, struct p4pmu_sampler **sampler,
			  const struct p4pmu_event *events, size_t count,
			  const struct p4pmu_sampler_options *options, struct p4pmu_error *why)
{
	/* A whole record of our own: the caller's may be short or missing, and a thread that was
	 * gone is no failure. */
	struct p4pmu_error detail = { .size = sizeof detail };

	if (!sampler)
		return FAIL(why, P4PMU_E_ARGUMENT, "there is nowhere to put the sampler");
	*sampler = calloc(1, sizeof **sampler);
	if (!*sampler)
		return p4pmu_fail_errno(why, ENOMEM, "open the events");
	(*sampler)->os = os;
	(*sampler)->poll_fd = -1;

	int status = check_request(*sampler, events, count, options, &detail);

	if (status == 0)
		status = set_up(*sampler, events, count, &detail);
	if (status < 0) {
		p4pmu_copy_out(why, &detail, sizeof detail);
		p4pmu_sampler_close(*sampler);
		*sampler = NULL;
	}
	return status;
}

int p4pmu_sampler_open_events(struct p4pmu_sampler **sampler, const struct p4pmu_event *events,
			      size_t count, const struct p4pmu_sampler_options *options,
			      struct p4pmu_error *why)
{
	return p4pmu_sampler_open_on(p4pmu_os(), sampler, events, count, options, why);
}

int p4pmu_sampler_open(struct p4pmu_sampler **sampler, const char *events,
		       const struct p4pmu_sampler_options *options, struct p4pmu_error *why)
{
	int count = p4pmu_host_parse_list(NULL, events, NULL, 0, why);

	if (sampler)
		*sampler = NULL;
	if (count < 0)
		return count;

	struct p4pmu_event *parsed = calloc((size_t)count + 1, sizeof *parsed);
	int status = parsed ? p4pmu_host_parse_list(NULL, events, parsed, (size_t)count, why)
			    : p4pmu_fail_errno(why, ENOMEM, "read the events");

	if (status >= 0)
		status = p4pmu_sampler_open_events(sampler, parsed, (size_t)count, options, why);
	free(parsed);
	return status;
}

void p4pmu_sampler_close(struct p4pmu_sampler *sampler)
{
	if (!sampler)
		return;
	if (sampler->poll_fd >= 0)
		sampler->os->close(sampler->os, sampler->poll_fd);
	unmap_buffers(sampler);
	/* Members first: they would start to run by themselves once their leader was gone. */
	for (size_t i = sampler->stream_count; i-- > 0;) {
		struct stream *stream = &sampler->streams[i];

		for (size_t target = 0; stream->fds && target < sampler->target_count; target++)
			if (stream->fds[target] >= 0)
				sampler->os->close(sampler->os, stream->fds[target]);
		free(stream->fds);
		free(stream->ids);
	}
	p4pmu_perf_layout_free(&sampler->layout);
	free(sampler->buffers);
	free(sampler->reply);
	free(sampler->targets);
	free(sampler->value_slots);
	free(sampler->streams);
	free(sampler->events);
	free(sampler);
}
