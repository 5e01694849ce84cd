#include "backend/linux/threads.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/error.h"

/* Making a thread takes tens of microseconds. A thread that computes never sleeps, so the wait for
 * all of them together has an end. */
enum { PAUSE_NS = 100000, MOST_PAUSES = 40 };

struct listing {
	const struct os *os;
	char folder[32];
	int (*visit)(void *context, int thread);
	void *context;
	bool translates; /* /proc belongs to an outer PID namespace */
	int own_thread;
	unsigned pauses;
};

static struct listing listing_of(const struct os *os, int pid)
{
	struct listing listing = { .os = os, .folder = "/proc/self/task" };

	if (pid)
		snprintf(listing.folder, sizeof listing.folder, "/proc/%d/task", pid);
	return listing;
}

/* A status file has a task's id in each PID namespace, from that of /proc inwards. Returns the last
 * if there are several, 0 if not, or minus errno. */
static int inner_id(const struct os *os, const char *folder, const char *name)
{
	char status[16384], *end;
	int length = p4pmu_read_file(os, status, sizeof status, "%s/%s/status", folder, name);
	const char *line = strstr(status, "\nNSpid:");
	long id = 0;

	if (!line)
		return length == -EFBIG ? 0 : MIN(length, 0);
	strtol(line + strlen("\nNSpid:"), &end, 10);
	while (*end == '\t')
		id = strtol(end + 1, &end, 10);
	return (int)id;
}

static int visit_thread(void *context, const char *name)
{
	const struct listing *listing = context;
	int thread = listing->translates ? inner_id(listing->os, listing->folder, name)
					 : (int)strtol(name, NULL, 10);

	if (thread == -ENOENT || thread == -ESRCH) /* it has just ended */
		return 0;
	return thread < 0 ? thread : listing->visit(listing->context, thread);
}

int p4pmu_threads_visit(const struct os *os, int pid, int (*visit)(void *context, int thread),
			void *context, struct p4pmu_error *why)
{
	int own_id = inner_id(os, "/proc", "self");
	struct listing listing = listing_of(os, own_id > 0 && pid == own_id ? 0 : pid);
	/* The /proc of an inner namespace has processes, but not the caller. */
	bool foreign = own_id > 0 ? pid && pid != own_id
				  : own_id == -ENOENT && inner_id(os, "/proc", "1") >= 0;

	if (foreign)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "/proc belongs to another PID namespace, so its ids are not this "
			    "process's; run in one with a /proc of its own, as the mount-proc "
			    "option of unshare makes");
	listing.visit = visit;
	listing.context = context;
	listing.translates = own_id > 0;
	int status = os->list(os, listing.folder, visit_thread, &listing);

	return status && status != -ENOENT
		       ? p4pmu_fail_errno(why, -status, "list the threads to measure")
		       : 0;
}

/* The file reads "ID (NAME) STATE ...". R runs, and D waits inside the kernel. */
static bool is_busy(const struct listing *listing, const char *name)
{
	char stat[128];

	p4pmu_read_file(listing->os, stat, sizeof stat, "%s/%s/stat", listing->folder, name);
	const char *state = strrchr(stat, ')');

	return state && state[1] && (state[2] == 'R' || state[2] == 'D');
}

static int await_thread(void *context, const char *name)
{
	struct listing *listing = context;

	if (strtol(name, NULL, 10) == listing->own_thread)
		return 0;
	for (; listing->pauses < MOST_PAUSES && is_busy(listing, name); listing->pauses++)
		listing->os->sleep(listing->os, PAUSE_NS);
	return listing->pauses == MOST_PAUSES;
}

void p4pmu_threads_await_births(const struct os *os, int pid)
{
	struct listing listing = listing_of(os, pid == os->process_id(os) ? 0 : pid);
	char stat[16];

	p4pmu_read_file(os, stat, sizeof stat, "/proc/thread-self/stat");
	listing.own_thread = (int)strtol(stat, NULL, 10);
	os->list(os, listing.folder, await_thread, &listing);
}
