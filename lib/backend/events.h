/* The events of a handle, which counting and sampling take in alike. */
#ifndef P4PMU_BACKEND_EVENTS_H
#define P4PMU_BACKEND_EVENTS_H

#include "backend/host/host.h"

/* A list as text if that is not NULL, and otherwise an array. */
struct event_source {
	const char *text;
	const struct p4pmu_event *events;
	size_t count;
};

#define EVENT_TEXT(text) ((struct event_source){ text, NULL, 0 })
#define EVENT_ARRAY(events, count) ((struct event_source){ NULL, events, count })

/* Copy or parse them into `*events`, which is to be freed even on failure. Returns how many. */
int p4pmu_events_import(const struct os *os, const struct p4pmu_machine *machine,
			struct event_source source, struct p4pmu_event **events,
			struct p4pmu_error *why);

#endif
