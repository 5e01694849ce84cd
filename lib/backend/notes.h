/* The notes that counting and sampling share. */
#ifndef P4PMU_BACKEND_NOTES_H
#define P4PMU_BACKEND_NOTES_H

#include "core/event/event.h"

/* Print each of an event's warnings on a line of its own, after `name`. */
void p4pmu_note_warnings(const struct p4pmu_machine *machine, const struct p4pmu_event *event,
			 const char *name, struct text *text);

#endif
