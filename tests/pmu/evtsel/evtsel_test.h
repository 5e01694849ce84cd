/* What the tests of the Intel family share. */
#ifndef P4PMU_INTEL_TEST_H
#define P4PMU_INTEL_TEST_H

#include <p4pmu/intel.h>
#include <p4pmu/plan.h>
#include <p4pmu/verdict.h>

#include "support/test.h"

#define MACHINE(model)                                                                             \
	(&(struct p4pmu_machine){ .size = sizeof(struct p4pmu_machine), .pmu = (model) })
#define KNL MACHINE(p4pmu_knl())
#define SRF MACHINE(p4pmu_srf())
#define GRR MACHINE(p4pmu_grr())

#define ONE UINT64_C(1)
#define FIXED(n) (ONE << (32 + (n)))

enum { MOST_EVENTS = 16, RAW = 4 };

static inline struct p4pmu_event parse(const struct p4pmu_machine *machine, const char *text)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_event event;

	if (p4pmu_event_parse(machine, text, &event, &why) < 0)
		FAIL_TEST("%s: %s", text, why.message);
	return event;
}

static inline struct p4pmu_config config_of(const struct p4pmu_event *event)
{
	struct p4pmu_config config;

	assert_int_equal(p4pmu_event_encode(event, &config, NULL), 0);
	return config;
}

struct words {
	char text[P4PMU_MAX_EVENT_TEXT];
};

static inline struct words name_of(const struct p4pmu_event *event)
{
	struct words name = { "" };

	assert_in_range(p4pmu_event_format(event, name.text, sizeof name.text), 1,
			sizeof name.text - 1);
	return name;
}

static inline struct words warnings_of(const struct p4pmu_machine *machine,
				       const struct p4pmu_event *event)
{
	struct words lines = { "" };

	assert_in_range(p4pmu_event_warnings(machine, event, lines.text, sizeof lines.text), 0,
			sizeof lines.text - 1);
	return lines;
}

/* The canonical name gives the same config and the same name again. */
static inline void assert_round_trip(const struct p4pmu_machine *machine,
				     const struct p4pmu_event *event)
{
	struct words name = name_of(event);
	struct p4pmu_event again = parse(machine, name.text);
	struct p4pmu_config first = config_of(event), second = config_of(&again);
	struct words second_name = name_of(&again);

	if (memcmp(&first, &second, sizeof first) != 0 || strcmp(name.text, second_name.text) != 0)
		FAIL_TEST("%s parses back to %s, or to another config", name.text,
			  second_name.text);
}

/* The result of planning; a failure leaves only `status` and `why`. */
struct planned {
	int status;
	size_t count;
	struct p4pmu_slot slots[MOST_EVENTS];
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	int write_count;
	struct p4pmu_error why;
};

static inline void plan_list(struct planned *result, const struct p4pmu_machine *machine,
			     const char *list, struct p4pmu_plan_options options)
{
	static uint64_t memory[P4PMU_PLAN_SIZE_MAX(MOST_EVENTS) / sizeof(uint64_t)];
	struct p4pmu_event events[MOST_EVENTS];
	struct p4pmu_plan *plan;

	*result = (struct planned){ .why = NEW_ERROR };
	options.size = sizeof options;
	int count = p4pmu_event_parse_list(machine, list, events, LENGTH(events), &result->why);
	if (count < 0 || count > MOST_EVENTS)
		FAIL_TEST("%s: %s", list, result->why.message);
	result->status = p4pmu_plan_build(&plan, memory, sizeof memory, machine, events,
					  (size_t)count, &options, &result->why);
	if (result->status < 0)
		return;
	for (; result->count < (size_t)count; result->count++) {
		result->slots[result->count].size = sizeof result->slots[0];
		assert_int_equal(
			p4pmu_plan_slot(plan, result->count, &result->slots[result->count]), 1);
	}
	result->write_count = p4pmu_plan_writes(plan, 0, result->writes);
}

/* What a register that was zero holds once the plan is counting. */
static inline uint64_t written(const struct planned *plan, uint32_t address)
{
	uint64_t value = 0;

	for (int i = 0; i < plan->write_count; i++)
		if (plan->writes[i].address == address)
			value = (value & ~plan->writes[i].mask) | plan->writes[i].value;
	return value;
}

/* The counters that an event can be planned on. */
static inline uint64_t counters_of(const struct p4pmu_machine *machine, const char *text)
{
	struct p4pmu_plan_options options = { 0 };
	struct planned plan;
	uint64_t counters = 0;

	for (plan_list(&plan, machine, text, options); plan.status == 0;
	     plan_list(&plan, machine, text, options)) {
		counters |= ONE << plan.slots[0].counter;
		assert_int_equal(p4pmu_registers_add(machine->pmu, &options.reserved,
						     plan.slots[0].counter_name, NULL),
				 0);
	}
	return counters;
}

#endif
