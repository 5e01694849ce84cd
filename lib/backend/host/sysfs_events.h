/* The events that only the host can name: those that sysfs describes, and tracepoints. */
#ifndef P4PMU_BACKEND_HOST_SYSFS_EVENTS_H
#define P4PMU_BACKEND_HOST_SYSFS_EVENTS_H

#include "backend/host/host.h"
#include "backend/host/search.h"
#include "core/event/event.h"

struct sysfs_names {
	const struct os *os;
	struct p4pmu_error no_tracefs; /* set if the last unknown name may be a tracepoint */
};

/* As a resolver's resolve(). */
int p4pmu_sysfs_resolve(struct sysfs_names *names, struct token text, struct host_event *event,
			struct p4pmu_error *why);

/* Whether a name stands for one of the host's PMUs, or for several. */
bool p4pmu_sysfs_has_pmu(const struct os *os, struct token name);

/* sysfs_terms.c */
/* Read the terms of one PMU into a zeroed event. A failure's span counts from text.at. */
int p4pmu_sysfs_read(const struct os *os, const char *pmu, struct token text, struct token terms,
		     struct host_event *event, struct p4pmu_error *why);
/* For os->list(): add each name to a message. */
int p4pmu_append_choice(void *why, const char *name);

/* boxes.c */
enum { MAX_BOXES = UINT8_MAX };

struct boxes {
	unsigned count; /* of the PMUs that the name stands for and that have the event */
	/* The first of them. With none, the PMU to ask for the reason, or empty. */
	char first[NAME_SIZE];
};

size_t p4pmu_box_prefix_length(const char *pmu);
bool p4pmu_names_pmu(struct token name, const char *pmu);
/* Fill `boxes`, and if they are more than one, `event` with their sum. */
int p4pmu_read_boxes(const struct os *os, struct token name, struct token terms,
		     struct boxes *boxes, struct host_event *event, struct p4pmu_error *why);
/* For an event with HOST_BOXES: the name of its PMUs, and its part on one PMU if it has one. */
struct token p4pmu_boxes_name(const struct event *event);
bool p4pmu_event_on_box(const struct os *os, const struct event *event, const char *pmu,
			struct p4pmu_event *own);

/* tracepoints.c. `root` is p4pmu_host_tracefs(). */
/* Negative if there is none. */
long long p4pmu_tracepoint_id(const struct os *os, const char *root, const char *system,
			      const char *name);
int p4pmu_read_tracepoint(const struct os *os, const char *root, const char *system,
			  struct token name, struct host_event *event, struct p4pmu_error *why);
/* Give an event with HOST_PATTERN, if any tracepoint matches. */
int p4pmu_read_tracepoint_pattern(const struct os *os, struct token systems, struct token names,
				  struct host_event *event, struct p4pmu_error *why);
/* As a resolver's expand(). */
int p4pmu_expand_tracepoints(const struct os *os, const struct host_event *pattern,
			     int (*add)(void *list, const struct host_event *event), void *list,
			     struct p4pmu_error *why);

#endif
