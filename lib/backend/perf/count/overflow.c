#include "backend/perf/count/overflow.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/quirks/quirks.h"
#include "core/base/error.h"

/* It is mapped read-only, so Linux writes round and round it without waiting for us. */
struct overflow_ring {
	struct perf_event_mmap_page *page; /* NULL for a member that does not signal */
	uint64_t taken;			   /* up to where it has been read */
	bool spoiled;
};

struct overflows {
	struct perf *perf;
	int process; /* the child of a fork() has no rings */
	size_t page_size;
	struct overflow_ring rings[]; /* for each member */
};

static bool is_in_owner(const struct overflows *overflows)
{
	const struct os *os = overflows->perf->os;

	return os->process_id(os) == overflows->process;
}

static uint64_t head_of(const struct overflow_ring *ring)
{
	uint64_t head = *(const volatile __u64 *)&ring->page->data_head;

	atomic_thread_fence(memory_order_acquire);
	return head;
}

/* Count the overflows that have not been taken, and move `ring` past them. A sample has no fields,
 * so it is only a header. */
static uint64_t advance(struct overflow_ring *ring, size_t page_size)
{
	const volatile struct perf_event_header *records = (void *)((char *)ring->page + page_size);
	const size_t unit = sizeof *records;
	uint64_t head = head_of(ring), at = ring->taken, samples = 0;

	if (head - at > page_size) {
		ring->spoiled = true;
		samples = (head - at) / unit;
		at = head;
	}
	while (at < head) {
		const volatile struct perf_event_header *record =
			&records[(at & (page_size - 1)) / unit];

		samples += record->type == PERF_RECORD_SAMPLE;
		ring->spoiled |= record->type == PERF_RECORD_THROTTLE;
		at += MAX(record->size, unit);
	}
	ring->taken = head;
	return samples;
}

uint64_t p4pmu_overflows_take(struct overflows *overflows, size_t event)
{
	const struct perf *perf = overflows->perf;
	uint64_t taken = 0;

	for (size_t m = 0; m < perf->member_count; m++)
		if (overflows->rings[m].page && perf->members[m].index == event &&
		    is_in_owner(overflows))
			taken += advance(&overflows->rings[m], overflows->page_size);
	return taken;
}

bool p4pmu_overflows_spoil(const struct overflows *overflows, const struct perf_member *member)
{
	/* A copy, as the handler may take the overflows meanwhile. */
	struct overflow_ring ring = overflows->rings[member - overflows->perf->members];

	if (ring.page && is_in_owner(overflows))
		advance(&ring, overflows->page_size);
	return ring.spoiled;
}

/* Then Linux needs one fixed period, and still miscounts. */
static bool reloads_wrongly(const struct perf *perf, const struct perf_member *member)
{
	return perf->quirks->is_miscount && member_is_native(member);
}

int p4pmu_overflows_rearm(struct overflows *overflows, size_t event, uint64_t period,
			  struct p4pmu_error *why)
{
	const struct perf *perf = overflows->perf;
	bool found = false;

	for (size_t m = 0; m < perf->member_count; m++) {
		const struct perf_member *member = &perf->members[m];

		if (!overflows->rings[m].page || member->index != event || member->attr.freq)
			continue;
		if (reloads_wrongly(perf, member))
			return FAIL(why, P4PMU_E_MISCOUNT,
				    "Linux would load this counter with its earlier period; leave "
				    "it as it is, as it stays armed");
		if (perf->os->ioctl(perf->os, perf->descriptors[m].fd, PERF_EVENT_IOC_PERIOD,
				    (unsigned long)&period))
			return FAIL(why, P4PMU_E_INVALID,
				    "Linux refuses the period %llu for this event; choose another",
				    (unsigned long long)period);
		found = true;
	}
	return found ? 0
		     : FAIL(why, P4PMU_E_ARGUMENT,
			    "the event has no period; open it with period=N");
}

static int arm(struct overflows *overflows, const struct perf_member *member, int signal,
	       struct p4pmu_error *why)
{
	const struct perf *perf = overflows->perf;
	struct overflow_ring *ring = &overflows->rings[member - perf->members];
	int fd = descriptor_of(perf, 0, member)->fd;
	void *page;
	int error = -perf->os->map(perf->os, fd, 2 * overflows->page_size, false, &page);

	if (error == EPERM)
		return FAIL(why, P4PMU_E_RESOURCES,
			    "an event that signals locks two pages, and this user may lock no "
			    "more; raise ulimit -l or kernel.perf_event_mlock_kb");
	if (error)
		return p4pmu_fail_errno(why, error, "map the event's ring");
	*ring = (struct overflow_ring){ .page = page, .spoiled = reloads_wrongly(perf, member) };
	error = -perf->os->signal_thread(perf->os, fd, perf->scope->pid, signal);
	if (error == EINVAL)
		return FAIL(why, P4PMU_E_ARGUMENT, "%d is no signal; choose one such as SIGPROF",
			    signal);
	return error ? p4pmu_fail_errno(why, error, "direct the overflow signal") : 0;
}

int p4pmu_overflows_open(struct overflows **overflows, struct perf *perf, int signal,
			 struct p4pmu_error *why)
{
	struct overflows *ours = *overflows =
		calloc(1, sizeof *ours + perf->member_count * sizeof ours->rings[0]);
	int status = 0;

	if (!ours)
		return p4pmu_fail_memory(why);
	ours->perf = perf;
	ours->process = perf->os->process_id(perf->os);
	ours->page_size = (size_t)getpagesize();
	for (size_t m = 0; !status && m < perf->member_count; m++)
		if (perf->members[m].signals)
			status = arm(ours, &perf->members[m], signal, why);
	return status;
}

void p4pmu_overflows_close(struct overflows *overflows)
{
	if (overflows && is_in_owner(overflows)) {
		struct perf *perf = overflows->perf;

		/* A child's copies of the descriptors would keep the signals coming. */
		p4pmu_perf_stop(perf, NULL);
		for (size_t m = 0; m < perf->member_count; m++)
			if (overflows->rings[m].page)
				perf->os->unmap(perf->os, overflows->rings[m].page,
						2 * overflows->page_size);
	}
	free(overflows);
}
