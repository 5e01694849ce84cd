/* What the programs of this release share. They include nothing else from the tree, which moves on.
 * Every expected value is what the release gave: if one fails, mend the library. */
#ifndef P4PMU_RELEASE_COMMON_H
#define P4PMU_RELEASE_COMMON_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <p4pmu/p4pmu.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define TEST(name) static void name(void **state __attribute__((unused)))
#define SIZED(name, ...) name = { .size = sizeof name, __VA_ARGS__ }
#define EMPTY(name) name = { .size = sizeof name }
#define MEMORY(name, bytes) static uint64_t name[(bytes) / sizeof(uint64_t)]
#define assert_ok(call) assert_int_equal(call, 0)

static inline struct p4pmu_machine machine_of(const struct p4pmu_pmu *pmu)
{
	return (struct p4pmu_machine){ .size = sizeof(struct p4pmu_machine), .pmu = pmu };
}

/* The text lasts until the next call. */
static inline const char *name_of(const struct p4pmu_event *event)
{
	static char text[P4PMU_MAX_EVENT_TEXT];
	int length = p4pmu_event_format(event, text, sizeof text);

	assert_int_equal(length, strlen(text));
	return text;
}

#endif
