/* The catalogue of the host's own events. */
#include <limits.h>
#include <stdio.h>

#include "backend/host/host.h"

struct listing {
	const struct os *os;
	int (*visit)(void *context, const struct p4pmu_entry *entry);
	void *context;
	int result;
	const char *tracefs; /* NULL while sysfs is being listed */
	const char *parent;  /* the PMU or subsystem */
};

static int list_event(void *context, const char *name)
{
	struct listing *listing = context;
	struct p4pmu_entry entry = { .size = sizeof entry, .kind = P4PMU_ENTRY_HOST };
	bool traced = listing->tracefs;

	/* Beside the events lie files such as NAME.scale in sysfs, and these two in tracefs. */
	if (strchr(name, '.') || (traced && (!strcmp(name, "enable") || !strcmp(name, "filter"))))
		return 0;
	entry.description = traced ? "Tracepoint" : "Described by sysfs";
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
