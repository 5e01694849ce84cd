/* Perf events, and polling them. */
#include "calls.h"

#include <sys/epoll.h>

struct fake_event *event_at(struct fake *fake, int fd)
{
	struct fake_event *event = descriptor_at(fake, fd)->event;

	if (!event)
		FAIL_TEST("descriptor %d is no event", fd);
	return event;
}

static uint64_t id_of(const struct fake *fake, const struct fake_event *event)
{
	return FIRST_ID + (uint64_t)(event - fake->events);
}

static bool is_member(const struct fake_event *event, const struct fake_event *leader)
{
	return event->open && event->leader == leader;
}

static size_t group_size(const struct fake *fake, const struct fake_event *leader)
{
	size_t count = 0;

	for (size_t i = 0; i < fake->event_count; i++)
		count += is_member(&fake->events[i], leader);
	return count;
}

static bool needs_6_0(const struct perf_event_attr *attr)
{
	return attr->read_format & FORMAT_LOST ||
	       (attr->inherit && attr->sample_type & PERF_SAMPLE_READ);
}

/* The errno with which to refuse an event, or 0. */
static int judge(struct fake *fake, const struct fake_event *event)
{
	if (fails_now(fake))
		return fake->fail_with;
	if (fake->before_6_0 && needs_6_0(&event->attr))
		return EINVAL;
	if (fake->group_limit && group_size(fake, event->leader) == fake->group_limit)
		return EINVAL;
	return fake->refuse ? fake->refuse(fake, event) : fake->refusal;
}

static int fake_perf_open(const struct os *os, const struct perf_event_attr *attr, int pid, int cpu,
			  int group)
{
	struct fake *fake = fake_of(os);
	struct fake_event *event = &fake->events[fake->event_count];

	assert_true(fake->event_count < LENGTH(fake->events));
	*event = (struct fake_event){ .attr = *attr,
				      .pid = pid,
				      .cpu = cpu,
				      .ran_on = -1,
				      .leader = group < 0 ? event : event_at(fake, group),
				      .enabled = !attr->disabled };
	int error = judge(fake, event);
	if (error)
		return -error;
	event->open = true;
	fake->event_count++;
	return new_descriptor(fake, (struct fake_descriptor){ .event = event });
}

/* What follows a value in a reply. Returns the end. */
static uint64_t *put_id_and_losses(const struct fake *fake, const struct fake_event *event,
				   uint64_t format, uint64_t *next)
{
	if (format & PERF_FORMAT_ID)
		*next++ = id_of(fake, event);
	if (format & FORMAT_LOST)
		*next++ = event->lost;
	return next;
}

/* As perf_event_open(2) lays it out. */
ssize_t read_event(struct fake *fake, const struct fake_event *event, void *buffer, size_t size)
{
	const uint64_t format = event->attr.read_format;
	uint64_t words[3 + 3 * LENGTH(fake->events)] = { event->value, event->enabled_ns,
							 event->running_ns };
	uint64_t *next = words + 3;

	fake->reads++;
	if (fails_now(fake))
		return -fake->fail_with;
	if (fake->read_error)
		return -fake->read_error;
	assert_int_equal(format & ~(uint64_t)(PERF_FORMAT_GROUP | PERF_FORMAT_ID | FORMAT_LOST),
			 PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (format & PERF_FORMAT_GROUP) {
		words[0] = group_size(fake, event->leader);
		for (size_t i = 0; i < fake->event_count; i++) {
			if (!is_member(&fake->events[i], event->leader))
				continue;
			*next = fake->events[i].value;
			next = put_id_and_losses(fake, &fake->events[i], format, next + 1);
		}
	} else {
		next = put_id_and_losses(fake, event, format, next);
	}

	size_t length = (size_t)(next - words) * sizeof *words;

	if (size < length)
		return -ENOSPC;
	if (fake->read_limit)
		length = MIN(length, fake->read_limit);
	memcpy(buffer, words, length);
	return (ssize_t)length;
}

static int fake_ioctl(const struct os *os, int fd, unsigned long request, unsigned long argument)
{
	struct fake *fake = fake_of(os);
	struct fake_event *event = event_at(fake, fd);

	if (fails_now(fake))
		return -fake->fail_with;
	switch (request) {
	case PERF_EVENT_IOC_ENABLE:
		assert_int_equal(argument, 0);
		event->enabled = true;
		event->enabled_at = fake->calls;
		if (p4pmu_cpus_count(&fake->affinity) == 1)
			event->ran_on = p4pmu_cpus_next(&fake->affinity, -1);
		return 0;
	case PERF_EVENT_IOC_DISABLE:
		assert_int_equal(argument, 0);
		event->enabled = false;
		event->disabled_at = fake->calls;
		return 0;
	case PERF_EVENT_IOC_ID:
		*(uint64_t *)argument = id_of(fake, event);
		return 0;
	case PERF_EVENT_IOC_SET_OUTPUT:
		event->output = event_at(fake, (int)argument);
		return 0;
	case PERF_EVENT_IOC_PERIOD:
		event->attr.sample_period = *(const uint64_t *)argument;
		return event->attr.sample_period ? 0 : -EINVAL;
	case PERF_EVENT_IOC_SET_FILTER:
		snprintf(event->filter, sizeof event->filter, "%s", (const char *)argument);
		return event->attr.type == PERF_TYPE_TRACEPOINT ? 0 : -EINVAL;
	default:
		FAIL_TEST("ioctl %#lx is not scripted", request);
	}
}

static int fake_signal_thread(const struct os *os, int fd, int tid, int signal)
{
	struct fake *fake = fake_of(os);
	struct fake_event *event = event_at(fake, fd);

	if (fails_now(fake))
		return -fake->fail_with;
	event->signal = signal;
	event->signalled_tid = tid;
	return 0;
}

static int fake_poll_create(const struct os *os)
{
	struct fake *fake = fake_of(os);

	if (fails_now(fake))
		return -fake->fail_with;
	return new_descriptor(fake, (struct fake_descriptor){ 0 });
}

static int fake_poll_watch(const struct os *os, int set, int fd, bool watched)
{
	struct fake *fake = fake_of(os);
	struct fake_event *event = event_at(fake, fd);

	descriptor_at(fake, set);
	assert_int_equal(event->watcher, watched ? 0 : set);
	if (fails_now(fake))
		return -fake->fail_with;
	event->watcher = watched ? set : 0;
	return 0;
}

static int fake_poll_ready(const struct os *os, int set, struct epoll_event *ready, int capacity)
{
	struct fake *fake = fake_of(os);
	int count = 0;

	descriptor_at(fake, set);
	for (int fd = 0; fd < (int)LENGTH(fake->table) && count < capacity; fd++) {
		const struct fake_event *event = fake->table[fd].event;

		if (event && event->open && event->watcher == set && event->task_ended)
			ready[count++] = (struct epoll_event){ .events = EPOLLHUP, .data.fd = fd };
	}
	return count;
}

void script_perf(struct os *os)
{
	os->perf_open = fake_perf_open;
	os->ioctl = fake_ioctl;
	os->signal_thread = fake_signal_thread;
	os->poll_create = fake_poll_create;
	os->poll_watch = fake_poll_watch;
	os->poll_ready = fake_poll_ready;
}

void fake_run(struct fake *fake, uint64_t ns, uint64_t count)
{
	fake->now_ns += ns;
	for (struct fake_event *event = fake->events; event < fake->events + fake->event_count;
	     event++) {
		if (!event->enabled || !event->leader->enabled)
			continue;
		event->value += event->attr.exclude_user && event->attr.exclude_kernel ? 0 : count;
		event->enabled_ns += ns;
		event->running_ns += ns;
	}
}

size_t fake_open_count(const struct fake *fake)
{
	size_t count = 0;

	for (size_t i = 0; i < fake->event_count; i++)
		count += fake->events[i].open;
	return count;
}

struct fake_event *fake_open_event(struct fake *fake, size_t index)
{
	for (size_t i = 0; i < fake->event_count; i++)
		if (fake->events[i].open && !index--)
			return &fake->events[i];
	FAIL_TEST("too few events are open");
}
