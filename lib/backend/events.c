#include "backend/events.h"

#include <stdlib.h>

#include "core/base/error.h"

int p4pmu_events_import(const struct os *os, const struct p4pmu_machine *machine,
			struct event_source source, struct p4pmu_event **events,
			struct p4pmu_error *why)
{
	if (source.text) {
		int count = p4pmu_host_parse_on(os, machine, source.text, NULL, 0, why);

		if (count < 0)
			return count;
		source.count = (size_t)count;
	} else if (!source.events || !source.count) {
		return FAIL(why, P4PMU_E_ARGUMENT, "there are no events; give at least one");
	}
	if (source.count > P4PMU_MAX_EVENTS)
		return FAIL(why, P4PMU_E_LIMIT, "%zu events are too many; open at most %d at once",
			    source.count, P4PMU_MAX_EVENTS);
	if (!(*events = calloc(source.count, sizeof **events)))
		return p4pmu_fail_memory(why);
	if (source.text)
		return p4pmu_host_parse_on(os, machine, source.text, *events, source.count, why);
	memcpy(*events, source.events, source.count * sizeof **events);
	return (int)source.count;
}
