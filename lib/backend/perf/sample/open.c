/* Opening a sampler, mapping its rings, and closing it. */
#include "backend/perf/sample/sampler.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/error.h"

enum {
	KNOWN_FLAGS = 2 * P4PMU_SAMPLE_BUILD_IDS - 1,
	/* What Linux lets any user lock for each CPU, by default. */
	DEFAULT_RINGS = 512 << 10,
	/* Samples with stacks are some 100 times as large. */
	DEFAULT_RINGS_FOR_STACKS = 2 << 20,
	/* A sample with a stack has at least this much else, most of it registers. */
	BESIDE_STACK = 128,
	SMALLEST_DEFAULT_RING = 32 << 10,
	SIDE_BAND_RING = 256 << 10,
	LARGEST_RING = 1 << 30,
};

static int read_options(struct p4pmu_sampler *sampler, const struct p4pmu_sampler_options *theirs,
			struct p4pmu_error *why)
{
	struct p4pmu_sampler_options *options = &sampler->options;
	int status = p4pmu_copy_in(options, sizeof *options, theirs, "p4pmu_sampler_options", why);

	if (status < 0)
		return status;
	if (options->flags & ~(uint32_t)KNOWN_FLAGS)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the options have an unknown flag; see <p4pmu/sampler.h>");
	if (options->period && options->frequency)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "both a period and a frequency are set; choose one");
	if (options->ring_size > LARGEST_RING)
		return FAIL(why, P4PMU_E_LIMIT, "the buffers are too large; ask for at most 1 GiB");
	if (options->stack_size > P4PMU_MAX_STACK_SIZE)
		return FAIL(why, P4PMU_E_LIMIT,
			    "a sample cannot hold so much stack; ask for at most %d bytes",
			    P4PMU_MAX_STACK_SIZE);
	status = p4pmu_copy_in(&sampler->perf.options, sizeof sampler->perf.options, options->perf,
			       "p4pmu_perf_options", why);
	if (!status)
		status = p4pmu_scope_import(sampler->perf.os, &sampler->scope, options->scope, why);
	options->scope = NULL;
	options->perf = NULL;
	return status;
}

/* Learn the ids of a stream's descriptors, and give it a buffer on each CPU that it is open on. */
static int list_descriptors(struct p4pmu_sampler *sampler, struct stream *stream,
			    struct p4pmu_error *why)
{
	const struct perf *perf = &sampler->perf;
	struct buffer *first = &sampler->buffers[sampler->buffer_count];
	bool has_samples = stream->flags & P4PMU_STREAM_SAMPLES;

	if (!(stream->ids = calloc(perf->target_count, sizeof *stream->ids)))
		return p4pmu_fail_memory(why);
	for (size_t t = 0; t < perf->target_count; t++) {
		const struct descriptor *open = descriptor_of(perf, t, stream->member);
		struct buffer *buffer = first, *end = &sampler->buffers[sampler->buffer_count];
		int cpu = perf->targets[t].cpu;

		if (open->fd < 0)
			continue;
		uint64_t *id = &stream->ids[stream->id_count++];
		int status = perf->os->ioctl(perf->os, open->fd, PERF_EVENT_IOC_ID, (uintptr_t)id);
		if (status < 0)
			return p4pmu_fail_errno(why, -status, "ask for an event's id");
		if (!has_samples && !stream_is_side_band(stream))
			continue;
		while (buffer < end && buffer->cpu != cpu)
			buffer++;
		if (buffer == end)
			sampler->buffers[sampler->buffer_count++] =
				(struct buffer){ .stream = stream,
						 .fd = open->fd,
						 .cpu = cpu,
						 .id = *id,
						 .has_samples = has_samples };
		sampler->buffer_of[open - perf->descriptors] = buffer;
	}
	return 0;
}

static int open_streams(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	/* Linux lets one ring follow a thread, but not the threads that inherit from it. */
	bool per_cpu = sampler->scope.kind == P4PMU_SCOPE_CPUS || scope_inherits(&sampler->scope);
	const size_t count = sampler->perf.member_count;
	int status = per_cpu ? p4pmu_cpu_watch_open(sampler->perf.os, &sampler->scope,
						    &sampler->watch, why)
			     : 0;

	if (status || (status = p4pmu_perf_open(&sampler->perf, per_cpu, why)))
		return status;
	size_t cpus = per_cpu ? p4pmu_cpus_count(&sampler->scope.cpus) : 1;
	sampler->reply = calloc(reply_words(sampler), sizeof *sampler->reply);
	sampler->buffers = calloc(count * cpus, sizeof *sampler->buffers);
	sampler->buffer_of = calloc(descriptor_count(&sampler->perf), sizeof(struct buffer *));
	if (!sampler->reply || !sampler->buffers || !sampler->buffer_of)
		return p4pmu_fail_memory(why);
	/* Mappings are read first, so as to come before the samples that fall in them. */
	size_t first = stream_is_side_band(&sampler->streams[count - 1]) ? count - 1 : 0;
	for (size_t i = 0; !status && i < count; i++)
		status = list_descriptors(sampler, &sampler->streams[(first + i) % count], why);
	return status;
}

static void unmap_buffers(struct p4pmu_sampler *sampler)
{
	for (size_t i = 0; i < sampler->buffer_count; i++) {
		struct buffer *buffer = &sampler->buffers[i];

		if (buffer->mapping)
			sampler->perf.os->unmap(sampler->perf.os, buffer->mapping,
						buffer->mapping_size);
		buffer->mapping = NULL;
	}
}

/* Returns minus errno, with nothing mapped. */
static int map_buffers(struct p4pmu_sampler *sampler, size_t page, size_t size,
		       size_t for_side_band)
{
	int status = 0;

	for (size_t i = 0; status == 0 && i < sampler->buffer_count; i++) {
		struct buffer *buffer = &sampler->buffers[i];

		buffer->mapping_size = page + MAX(page, buffer->has_samples ? size : for_side_band);
		status = sampler->perf.os->map(sampler->perf.os, buffer->fd, buffer->mapping_size,
					       true, &buffer->mapping);
	}
	if (status < 0)
		unmap_buffers(sampler);
	return status;
}

static size_t first_ring_size(const struct p4pmu_sampler *sampler, size_t page)
{
	size_t size = page, sampling = sampler_has_leader(sampler) ? 1 : sampler->event_count;
	size_t wanted = sampler->options.ring_size, stack = p4pmu_sampler_largest_stack(sampler);

	if (!wanted)
		wanted = stack ? MAX(DEFAULT_RINGS_FOR_STACKS / sampling, 4 * stack)
			       : MAX(DEFAULT_RINGS / sampling, SMALLEST_DEFAULT_RING);
	while (size < wanted)
		size *= 2;
	return size;
}

static int map_largest_buffers(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	const size_t page = (size_t)getpagesize(), stack = p4pmu_sampler_largest_stack(sampler);
	size_t size = first_ring_size(sampler, page), for_side_band = MAX(size, SIDE_BAND_RING);
	int status;

	if (size <= stack + BESIDE_STACK)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "no sample with %zu bytes of stack fits in a buffer of %zu; ask for "
			    "larger buffers or less stack",
			    stack, size);
	for_side_band = MIN(for_side_band, 4 * SIDE_BAND_RING);
	while ((status = map_buffers(sampler, page, size, for_side_band)) == -EPERM) {
		bool may_shrink = !sampler->options.ring_size && size > page &&
				  size / 2 > stack + BESIDE_STACK;

		if (!may_shrink && for_side_band <= page)
			break;
		size /= may_shrink ? 2 : 1;
		for_side_band /= 2;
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

static int attach_rings(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	struct p4pmu_ring_source source = { .attr_size = sizeof(struct perf_event_attr) };

	if (sampler->options.branch_filter)
		source.log_width = (uint32_t)p4pmu_read_number(
			sampler->perf.os, 0, SYSFS_PMUS "/cpu/caps/branch_counter_width");
	for (size_t i = 0; i < sampler->buffer_count; i++) {
		struct buffer *buffer = &sampler->buffers[i];

		source.attr = &buffer->stream->member->attr;
		source.mapping = buffer->mapping;
		source.mapping_size = buffer->mapping_size;
		int status = p4pmu_ring_init(&buffer->ring, &source, sampler->joined, why);
		if (status < 0)
			return status;
		p4pmu_sampler_finish_layout(sampler, buffer->stream, &buffer->ring.layout);
	}
	return 0;
}

/* Send every thread's records to its buffer, and watch them all: the descriptor of a thread that
 * has ended wakes nobody. */
static int connect_descriptors(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	const struct os *os = sampler->perf.os;
	int status = sampler->poll_fd = os->poll_create(os);

	for (size_t d = 0; status >= 0 && d < descriptor_count(&sampler->perf); d++) {
		const struct buffer *buffer = sampler->buffer_of[d];
		int fd = sampler->perf.descriptors[d].fd;

		if (!buffer)
			continue;
		if (fd != buffer->fd)
			status = os->ioctl(os, fd, PERF_EVENT_IOC_SET_OUTPUT,
					   (unsigned long)buffer->fd);
		if (status >= 0)
			status = os->poll_watch(os, sampler->poll_fd, fd, true);
		sampler->watched++;
	}
	return status < 0 ? p4pmu_fail_errno(why, -status, "connect the ring buffers") : 0;
}

static int set_up(struct p4pmu_sampler *sampler, const struct os *os, struct event_source source,
		  const struct p4pmu_sampler_options *options, struct p4pmu_error *why)
{
	sampler->perf =
		(struct perf){ .os = os, .machine = &sampler->machine, .scope = &sampler->scope };
	sampler->poll_fd = -1;
	sampler->owner = os->process_id(os);
	p4pmu_host_detect(os, &sampler->machine);
	int status = p4pmu_events_import(os, &sampler->machine, source, &sampler->events, why);

	if (status < 0)
		return status;
	sampler->event_count = (size_t)status;
	if ((status = read_options(sampler, options, why)) ||
	    (status = p4pmu_sampler_make_streams(sampler, why)) ||
	    (status = open_streams(sampler, why)) || (status = map_largest_buffers(sampler, why)) ||
	    (status = attach_rings(sampler, why)) || (status = connect_descriptors(sampler, why)))
		return status;
	return p4pmu_perf_dry_run(&sampler->perf, why);
}

int p4pmu_sampler_open_on(const struct os *os, struct p4pmu_sampler **sampler,
			  struct event_source source, const struct p4pmu_sampler_options *options,
			  struct p4pmu_error *why)
{
	if (!sampler)
		return FAIL(why, P4PMU_E_ARGUMENT, "there is no place for the handle; give one");
	if (!(*sampler = calloc(1, sizeof **sampler)))
		return p4pmu_fail_memory(why);
	int status = set_up(*sampler, os, source, options, why);
	if (status) {
		p4pmu_sampler_close(*sampler);
		*sampler = NULL;
	}
	return status;
}

int p4pmu_sampler_open_events(struct p4pmu_sampler **sampler, const struct p4pmu_event *events,
			      size_t count, const struct p4pmu_sampler_options *options,
			      struct p4pmu_error *why)
{
	return p4pmu_sampler_open_on(p4pmu_os(), sampler, EVENT_ARRAY(events, count), options, why);
}

int p4pmu_sampler_open(struct p4pmu_sampler **sampler, const char *events,
		       const struct p4pmu_sampler_options *options, struct p4pmu_error *why)
{
	return p4pmu_sampler_open_on(p4pmu_os(), sampler, EVENT_TEXT(events), options, why);
}

void p4pmu_sampler_close(struct p4pmu_sampler *sampler)
{
	if (!sampler)
		return;
	if (sampler->poll_fd >= 0)
		sampler->perf.os->close(sampler->perf.os, sampler->poll_fd);
	if (sampler_is_owned(sampler))
		unmap_buffers(sampler);
	p4pmu_cpu_watch_close(sampler->watch);
	for (size_t i = 0; sampler->streams && i < sampler->perf.member_count; i++)
		free(sampler->streams[i].ids);
	p4pmu_perf_close(&sampler->perf);
	free(sampler->buffers);
	free(sampler->buffer_of);
	free(sampler->reply);
	free(sampler->value_places);
	free(sampler->streams);
	free(sampler->events);
	free(sampler);
}
