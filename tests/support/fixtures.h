/* Short ways to machines, events and plans. Each fails the test if the library does. */
#ifndef P4PMU_TEST_FIXTURES_H
#define P4PMU_TEST_FIXTURES_H

#include <p4pmu/p4pmu.h>

#include "test.h"

#define ONE(bit) (UINT64_C(1) << (bit))
#define MACHINE(model)                                                                             \
	((struct p4pmu_machine){ .size = sizeof(struct p4pmu_machine), .pmu = (model) })
#define FOR_PERF OPTIONS(plan, .target = P4PMU_TARGET_PERF)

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

static inline struct string warnings_of(struct p4pmu_machine machine, struct p4pmu_event event)
{
	struct string lines = { "" };

	assert_in_range(p4pmu_event_warnings(&machine, &event, lines.text, sizeof lines.text), 0,
			sizeof lines.text - 1);
	return lines;
}

/* The canonical name gives the same config and the same name again. */
static inline void assert_round_trip(struct p4pmu_machine machine, struct p4pmu_event event)
{
	struct string name = canonical(event);
	struct p4pmu_event again = event_from(machine, name.text);
	struct p4pmu_config first = config_of(event), second = config_of(again);
	struct string second_name = canonical(again);

	if (memcmp(&first, &second, sizeof first) != 0 || strcmp(name.text, second_name.text) != 0)
		FAIL_TEST("%s parses back to %s, or to another config", name.text,
			  second_name.text);
}

/* Parse a list that must fit. Returns how many events it has. */
static inline size_t events_from(struct p4pmu_machine machine, const char *list,
				 struct p4pmu_event *events, size_t capacity)
{
	struct p4pmu_error why = NEW_ERROR;
	int count = p4pmu_event_parse_list(&machine, list, events, capacity, &why);

	if (count < 0)
		FAIL_TEST("%s: %s", list, why.message);
	assert_in_range(count, 1, capacity);
	return (size_t)count;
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

static inline const struct attempt *try_events(struct p4pmu_machine machine,
					       const struct p4pmu_event *events, size_t count,
					       struct p4pmu_plan_options options)
{
	static struct attempt attempt;

	assert_true(count <= MOST_TRIED);
	memcpy(attempt.events, events, count * sizeof *events);
	attempt.count = count;
	attempt.why = NEW_ERROR;
	attempt.info = (struct p4pmu_plan_info){ .size = sizeof attempt.info };
	options.size = sizeof options;
	attempt.status = p4pmu_plan_build(&attempt.plan, attempt.memory, p4pmu_plan_size(count),
					  &machine, attempt.events, count, &options, &attempt.why);
	if (!attempt.status)
		assert_int_equal(p4pmu_plan_describe(attempt.plan, &attempt.info), 0);
	return &attempt;
}

static inline const struct attempt *try_plan(struct p4pmu_machine machine, const char *list,
					     struct p4pmu_plan_options options)
{
	struct p4pmu_event events[MOST_TRIED];

	return try_events(machine, events, events_from(machine, list, events, MOST_TRIED), options);
}

static inline struct p4pmu_slot slot_at(const struct p4pmu_plan *plan, size_t index)
{
	struct p4pmu_slot slot = { .size = sizeof slot };

	assert_int_equal(p4pmu_plan_slot(plan, index, &slot), 1);
	return slot;
}

/* What a register that was zero holds once the first pass is counting. */
static inline uint64_t written(const struct p4pmu_plan *plan, uint32_t address)
{
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	int count = p4pmu_plan_writes(plan, 0, writes);
	uint64_t value = 0;

	for (int i = 0; i < count; i++)
		if (writes[i].address == address)
			value = (value & ~writes[i].mask) | writes[i].value;
	return value;
}

/* The counters that an event can be planned on. */
static inline uint64_t counters_of(struct p4pmu_machine machine, const char *text)
{
	struct p4pmu_plan_options options = DEFAULTS(plan);
	const struct attempt *tried;
	uint64_t counters = 0;

	while ((tried = try_plan(machine, text, options))->status == 0) {
		struct p4pmu_slot slot = slot_at(tried->plan, 0);

		counters |= ONE(slot.counter);
		assert_int_equal(p4pmu_registers_add(machine.pmu, &options.reserved,
						     slot.counter_name, NULL),
				 0);
	}
	return counters;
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
