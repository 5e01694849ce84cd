/* An event's page or ring, and the memory that fork() wipes. */
#include "calls.h"

#include <pthread.h>
#include <unistd.h>

static int fake_map(const struct os *os, int fd, size_t size, bool writable, void **memory)
{
	struct fake *fake = fake_of(os);
	struct fake_event *event = event_at(fake, fd);
	const size_t page = (size_t)getpagesize();
	bool ring = size > page;

	/* Only the reader of samples has something to write: how far it has read. */
	assert_true(size >= page && writable == (ring && event->attr.sample_type));
	if (fails_now(fake))
		return -fake->fail_with;
	if (ring && fake->lockable && fake->locked + size > fake->lockable)
		return -EPERM;
	if (ring) {
		fake->locked += size;
		*memory = event->ring = new_mapping(size - page);
	} else {
		event->page.cap_user_rdpmc = event->page.cap_user_time = fake->offers_rdpmc;
		*memory = &event->page;
	}
	fake->mappings++;
	return 0;
}

/* With NULL, a free place. */
static struct fake_memory *find_wiped(struct fake *fake, const void *memory)
{
	for (size_t i = 0; i < LENGTH(fake->wiped_on_fork); i++)
		if (fake->wiped_on_fork[i].at == memory)
			return &fake->wiped_on_fork[i];
	return NULL;
}

static struct fake *to_wipe;

static void wipe(void)
{
	for (size_t i = 0; i < LENGTH(to_wipe->wiped_on_fork); i++)
		if (to_wipe->wiped_on_fork[i].at)
			memset(to_wipe->wiped_on_fork[i].at, 0, to_wipe->wiped_on_fork[i].size);
}

static int fake_map_wiped_on_fork(const struct os *os, size_t size, void **memory)
{
	struct fake_memory *place = find_wiped(fake_of(os), NULL);

	if (!to_wipe)
		assert_int_equal(pthread_atfork(NULL, NULL, wipe), 0);
	to_wipe = fake_of(os);
	if (!place || !(*memory = calloc(1, size)))
		FAIL_TEST("too much memory is mapped");
	*place = (struct fake_memory){ *memory, size };
	return 0;
}

static void fake_unmap(const struct os *os, void *memory, size_t size)
{
	struct fake *fake = fake_of(os);
	struct fake_memory *wiped = find_wiped(fake, memory);

	assert_true(memory && size);
	if (wiped) {
		free(wiped->at);
		wiped->at = NULL;
		return;
	}
	fake->mappings--;
	for (size_t i = 0; i < fake->event_count; i++) {
		struct fake_event *event = &fake->events[i];

		if (memory == &event->page)
			return;
		if (memory == event->ring) {
			free(event->ring);
			event->ring = NULL;
			fake->locked -= size;
			return;
		}
	}
	FAIL_TEST("nothing is mapped at %p", memory);
}

void script_memory(struct os *os)
{
	os->map = fake_map;
	os->map_wiped_on_fork = fake_map_wiped_on_fork;
	os->unmap = fake_unmap;
}
