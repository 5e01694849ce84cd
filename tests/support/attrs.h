/* Comparing an event with a whole perf_event_attr. */
#ifndef P4PMU_TEST_ATTRS_H
#define P4PMU_TEST_ATTRS_H

#include <linux/perf_event.h>

#include "fixtures.h"

#define ANY MACHINE(p4pmu_generic())
#define ATTR(...) ((struct perf_event_attr){ .size = sizeof(struct perf_event_attr), __VA_ARGS__ })

static inline struct perf_event_attr attr_from(struct p4pmu_event event)
{
	struct p4pmu_error why = NEW_ERROR;
	struct perf_event_attr attr;

	assert_ok(p4pmu_event_to_attr(&event, &attr, sizeof attr, &why), why);
	return attr;
}

static inline void assert_attr(const char *text, struct p4pmu_event event,
			       struct perf_event_attr wanted)
{
	struct perf_event_attr attr = attr_from(event);

	if (memcmp((const char *)&attr, (const char *)&wanted, sizeof attr) != 0)
		FAIL_TEST("%s, read as %s, gives another attr", text, canonical(event).text);
}

/* The canonical text must give the same attr. */
static inline void expect_on(struct p4pmu_machine machine, const char *text,
			     struct perf_event_attr wanted)
{
	struct p4pmu_event event = event_from(machine, text);

	assert_attr(text, event, wanted);
	assert_attr(text, event_from(machine, canonical(event).text), wanted);
}

#define expect(text, ...) expect_on(ANY, text, ATTR(__VA_ARGS__))

#endif
