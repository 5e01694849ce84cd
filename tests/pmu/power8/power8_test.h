/* What the POWER8 tests share. */
#ifndef P4PMU_POWER8_TEST_H
#define P4PMU_POWER8_TEST_H

#include <p4pmu/power8.h>
#include <p4pmu/verdict.h>

#include "support/test.h"

enum { HARDWARE = 0, CACHE = 3, RAW = 4, MOST_EVENTS = 8 };

#define POWER8                                                                                     \
	(&(struct p4pmu_machine){ .size = sizeof(struct p4pmu_machine), .pmu = p4pmu_power8() })

static inline size_t parse_events(const char *text, struct p4pmu_event events[MOST_EVENTS])
{
	struct p4pmu_error why = NEW_ERROR;
	int count = p4pmu_event_parse_list(POWER8, text, events, MOST_EVENTS, &why);

	assert_ok(count, why);
	assert_in_range(count, 1, MOST_EVENTS);
	return (size_t)count;
}

static inline uint64_t code_of(const struct p4pmu_event *event)
{
	struct p4pmu_config config;

	assert_int_equal(p4pmu_event_encode(event, &config, NULL), 0);
	return config.config;
}

#endif
