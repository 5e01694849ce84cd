#include "backend/perf/count/rdpmc.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* This bit of a counter's number selects Intel's PERF_METRICS, which holds shares and no count. */
enum { RDPMC_METRICS = 1 << 29 };

/* It lives in a page that fork() wipes: the child has the same pthread_self(), but neither the
 * events' pages nor their counters. */
struct rdpmc_owner {
	bool same_process;
	pthread_t thread;
};

struct rdpmc_owner *p4pmu_rdpmc_own(const struct os *os)
{
	void *page;

	if (os->map_wiped_on_fork(os, sizeof(struct rdpmc_owner), &page))
		return NULL;
	*(struct rdpmc_owner *)page = (struct rdpmc_owner){ true, pthread_self() };
	return page;
}

void p4pmu_rdpmc_disown(const struct os *os, struct rdpmc_owner *owner)
{
	if (owner)
		os->unmap(os, owner, sizeof *owner);
}

bool p4pmu_rdpmc_owned(const struct rdpmc_owner *owner)
{
	return owner->same_process && pthread_equal(owner->thread, pthread_self());
}

static bool offered(const volatile struct perf_event_mmap_page *page)
{
	return page->cap_user_rdpmc && page->cap_user_time;
}

struct perf_event_mmap_page *p4pmu_rdpmc_map(const struct os *os, int fd)
{
	void *page;

	if (os->map(os, fd, (size_t)getpagesize(), false, &page))
		return NULL;
	if (offered(page))
		return page;
	os->unmap(os, page, (size_t)getpagesize());
	return NULL;
}

void p4pmu_rdpmc_unmap(const struct os *os, const struct rdpmc_owner *owner,
		       struct perf_event_mmap_page *page)
{
	if (page && owner->same_process)
		os->unmap(os, page, (size_t)getpagesize());
}

/* The time since the kernel last wrote the page. */
static uint64_t time_since(const volatile struct perf_event_mmap_page *page, uint64_t cycles)
{
	unsigned shift = page->time_shift & 63;
	uint64_t factor = page->time_mult;

	return page->time_offset + (cycles >> shift) * factor +
	       ((cycles & (BIT(shift) - 1)) * factor >> shift);
}

bool p4pmu_rdpmc_read(const struct os *os, const volatile struct perf_event_mmap_page *page,
		      struct reading *reading)
{
	uint32_t sequence;

	/* Only this CPU writes the page, in an interrupt, so a compiler barrier is enough. */
	do {
		sequence = page->lock;
		atomic_signal_fence(memory_order_seq_cst);
		if (!offered(page))
			return false;
		uint64_t elapsed = time_since(page, os->rdtsc(os));
		uint32_t index = page->index;

		if (index && (index - 1) & RDPMC_METRICS)
			return false;
		*reading = (struct reading){ (uint64_t)page->offset, page->time_enabled + elapsed,
					     page->time_running };
		if (index) {
			uint64_t sign = BIT((page->pmc_width - 1) & 63);

			reading->raw += ((os->rdpmc(os, index - 1) & (2 * sign - 1)) ^ sign) - sign;
			reading->running_ns += elapsed;
		}
		atomic_signal_fence(memory_order_seq_cst);
	} while (page->lock != sequence);
	return true;
}
