/* Short ways to machines, events and plans. Each fails the test if the library does. */
#ifndef P4PMU_TEST_FIXTURES_H
#define P4PMU_TEST_FIXTURES_H

#include <p4pmu/p4pmu.h>

#include "test.h"

static inline struct p4pmu_machine pentium4(unsigned model, uint32_t flags)
{
	return (struct p4pmu_machine){ .size = sizeof(struct p4pmu_machine),
				       .flags = flags,
				       .pmu = p4pmu_netburst(model) };
}

static inline struct p4pmu_event event_from(struct p4pmu_machine machine, const char *text)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_event event;

	if (p4pmu_event_parse(&machine, text, &event, &why))
		FAIL_TEST("%s: %s", text, why.message);
	return event;
}

/* The record of a parse that must fail with `code`. */
static inline struct p4pmu_error refusal(struct p4pmu_machine machine, const char *text, int code)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_event event;
	int status = p4pmu_event_parse(&machine, text, &event, &why);

	if (status != code || why.code != code || p4pmu_event_format(&event, NULL, 0) >= 0)
		FAIL_TEST("%s gave %d, not %d: %s", text, status, code, why.message);
	return why;
}

struct string {
	char text[P4PMU_MAX_EVENT_TEXT];
};

static inline struct string canonical(struct p4pmu_event event)
{
	struct string name;

	assert_in_range(p4pmu_event_format(&event, name.text, sizeof name.text), 1,
			sizeof name.text - 1);
	return name;
}

static inline struct p4pmu_config config_of(struct p4pmu_event event)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_config config;

	assert_ok(p4pmu_event_encode(&event, &config, &why), why);
	return config;
}

enum { MOST_TRIED = 256 };

/* A plan that was tried, whether it came about or not. One lives at a time. */
struct attempt {
	int status;
	size_t count;
	struct p4pmu_event events[MOST_TRIED];
	struct p4pmu_plan *plan;
	struct p4pmu_plan_info info;
	struct p4pmu_error why;
	uint64_t memory[P4PMU_PLAN_SIZE_MAX(MOST_TRIED) / sizeof(uint64_t)];
};

static inline const struct attempt *try_plan(struct p4pmu_machine machine, const char *list,
					     struct p4pmu_plan_options options)
{
	static struct attempt attempt;

	attempt.why = NEW_ERROR;
	attempt.info = (struct p4pmu_plan_info){ .size = sizeof attempt.info };
	options.size = sizeof options;
	int count =
		p4pmu_event_parse_list(&machine, list, attempt.events, MOST_TRIED, &attempt.why);
	if (count < 0)
		FAIL_TEST("%s: %s", list, attempt.why.message);
	attempt.count = (size_t)count;
	attempt.status =
		p4pmu_plan_build(&attempt.plan, attempt.memory, p4pmu_plan_size(attempt.count),
				 &machine, attempt.events, attempt.count, &options, &attempt.why);
	if (!attempt.status)
		assert_int_equal(p4pmu_plan_describe(attempt.plan, &attempt.info), 0);
	return &attempt;
}

static inline struct p4pmu_slot slot_at(const struct p4pmu_plan *plan, size_t index)
{
	struct p4pmu_slot slot = { .size = sizeof slot };

	assert_int_equal(p4pmu_plan_slot(plan, index, &slot), 1);
	return slot;
}

/* Add to a text of known size, as printf() would. */
#define append(text, ...) append_within(text, sizeof(text), __VA_ARGS__)

__attribute__((format(printf, 3, 4))) static inline void append_within(char *text, size_t size,
								       const char *format, ...)
{
	size_t used = strlen(text);
	va_list arguments;

	va_start(arguments, format);
	assert_in_range(vsnprintf(text + used, size - used, format, arguments), 0, size - used - 1);
	va_end(arguments);
}

#endif
