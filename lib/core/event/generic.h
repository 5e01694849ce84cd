/* perf's generic, software and cache events. Their ids start at 1; 0 is "none". */
#ifndef P4PMU_CORE_EVENT_GENERIC_H
#define P4PMU_CORE_EVENT_GENERIC_H

#include "core/event/event.h"

enum { GENERIC_CYCLES = 1, GENERIC_LAST = 64 };

unsigned p4pmu_generic_by_name(struct token name);
/* By its PERF_COUNT_ constant, as libpfm4 names it. A cache takes its masks off `rest`. */
unsigned p4pmu_generic_by_constant(struct token name, struct token *rest) COLD;
unsigned p4pmu_generic_by_config(uint32_t type, uint64_t config);
void p4pmu_generic_config(unsigned id, uint32_t *type, uint64_t *config);
struct short_name p4pmu_generic_name(unsigned id);
const char *p4pmu_generic_description(unsigned id);

/* Make `event`, whose pmu is set, this event. False if the PMU has no such thing. */
bool p4pmu_generic_event(unsigned id, struct event *event);

#endif
