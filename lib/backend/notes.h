/* The notes that counting and sampling share. */
#ifndef P4PMU_BACKEND_NOTES_H
#define P4PMU_BACKEND_NOTES_H

#include <p4pmu/plan.h>

#include "core/event/event.h"

/* Print each of an event's warnings on a line of its own, after `name`. */
void p4pmu_note_warnings(const struct p4pmu_machine *machine, const struct p4pmu_event *event,
			 const char *name, struct text *text);

/* Give the cause and the cure of each ::p4pmu_doubt. */
void p4pmu_note_doubts(uint32_t doubts, struct text *text);

/* Tell of aliases and of split groups. `plan` may be NULL; `was_split` adds a split outside it. */
void p4pmu_note_plan(const struct p4pmu_plan *plan, bool was_split, struct text *text);

#endif
