/* The catalogue of the host's own events. */
#include <limits.h>
#include <stdio.h>

#include "backend/host/sysfs_events.h"

struct listing {
	const struct os *os;
	int (*visit)(void *context, const struct p4pmu_entry *entry);
	void *context;
	int result;
	const char *tracefs; /* NULL while sysfs is being listed */
	const char *parent;  /* the PMU or subsystem */
};

/* NULL for a file that is no event. */
static const char *describe(const struct listing *listing, const char *name)
{
	const struct os *os = listing->os;
	char terms[P4PMU_MAX_EVENT_TEXT];

	if (listing->tracefs)
		return p4pmu_tracepoint_id(os, listing->tracefs, listing->parent, name) < 0
			       ? NULL
			       : "Tracepoint";
	if (p4pmu_sysfs_is_detail(name) ||
	    p4pmu_read_file(os, terms, sizeof terms, SYSFS_PMUS "/%s/events/%s", listing->parent,
			    name) <= 0)
		return NULL;
	return strchr(terms, '?') ? "Described by sysfs; add term=value for each ? in its file"
				  : "Described by sysfs";
}

static int list_event(void *context, const char *name)
{
	struct listing *listing = context;
	struct p4pmu_entry entry = { .size = sizeof entry, .kind = P4PMU_ENTRY_HOST };
	bool traced = listing->tracefs;

	entry.description = describe(listing, name);
	if (!entry.description)
		return 0;
	if (snprintf(entry.name, sizeof entry.name, traced ? "%s:%s" : "%s/%s/", listing->parent,
		     name) >= (int)sizeof entry.name)
		return 0;
	listing->result = listing->visit(listing->context, &entry);
	return listing->result != 0;
}

static int list_parent(void *context, const char *name)
{
	struct listing *listing = context;
	char path[2 * NAME_MAX];

	if (listing->tracefs)
		snprintf(path, sizeof path, "%s/%s", listing->tracefs, name);
	else
		snprintf(path, sizeof path, SYSFS_PMUS "/%s/events", name);
	listing->parent = name;
	listing->os->list(listing->os, path, list_event, listing);
	return listing->result != 0;
}

int p4pmu_host_list_on(const struct os *os,
		       int (*visit)(void *context, const struct p4pmu_entry *entry), void *context)
{
	struct listing listing = { .os = os, .visit = visit, .context = context };

	if (!visit)
		return P4PMU_E_ARGUMENT;
	os->list(os, SYSFS_PMUS, list_parent, &listing);
	listing.tracefs = p4pmu_host_tracefs(os, NULL);
	if (listing.tracefs && !listing.result)
		os->list(os, listing.tracefs, list_parent, &listing);
	return listing.result;
}

int p4pmu_host_list(int (*visit)(void *context, const struct p4pmu_entry *entry), void *context)
{
	return p4pmu_host_list_on(p4pmu_os(), visit, context);
}
