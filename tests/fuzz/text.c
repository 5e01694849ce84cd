/* Event lists through the parser, the planner and the driver; and the smaller parsers. */
#include "fuzz.h"

enum { MOST = 24 };

static void require_sound(const struct p4pmu_plan *plan, size_t count,
			  const struct p4pmu_machine *machine)
{
	struct p4pmu_slot slot = { .size = sizeof slot };
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	uint64_t counters[MOST] = { 0 }, placed = 0;

	for (size_t i = 0; p4pmu_plan_slot(plan, i, &slot) > 0; i++) {
		REQUIRE(slot.pass < count && !(counters[slot.pass] >> slot.counter & 1));
		counters[slot.pass] |= UINT64_C(1) << slot.counter;
		placed += slot.flags & P4PMU_SLOT_HELPER ? 0 : UINT64_C(1) << slot.index;
		REQUIRE(p4pmu_plan_writes(plan, slot.pass, writes) <= P4PMU_MAX_WRITES);
		REQUIRE(p4pmu_linux_verdict(machine, &slot.event, NULL) >= 0);
	}
	REQUIRE(placed == (UINT64_C(1) << count) - 1);
}

static void plan(const struct p4pmu_machine *machine, const struct p4pmu_event *events,
		 size_t count, unsigned choice)
{
	struct p4pmu_plan_options options = { .size = sizeof options,
					      .target = choice & 3,
					      .flags = choice >> 2 & 7,
					      .max_steps = 2000 };
	struct p4pmu_error why = { .size = sizeof why };
	void *memory = malloc(p4pmu_plan_size(count));
	struct p4pmu_plan *result;
	int status = p4pmu_plan_build(&result, memory, p4pmu_plan_size(count), machine, events,
				      count, &options, &why);

	require_explained(status, &why, NULL);
	for (unsigned i = 0; status == P4PMU_E_CONFLICT && i < why.event_count; i++)
		REQUIRE(why.events[i] < count);
	if (!status)
		require_sound(result, count, machine);
	free(memory);
}

/* Whatever the driver agrees to program, the simulator must take without a fault. */
static void drive(const struct p4pmu_machine *machine, const struct p4pmu_event *events,
		  size_t count)
{
	struct p4pmu_counters_options options = { .size = sizeof options,
						  .backend = P4PMU_BACKEND_MOCK,
						  .machine = machine };
	struct p4pmu_plan_options brief = { .size = sizeof brief, .max_steps = 2000 };
	struct p4pmu_counters *counters;
	struct p4pmu_count counts[MOST];

	options.plan = &brief;
	int status = p4pmu_counters_open_events(&counters, events, count, &options, NULL);
	REQUIRE(status != P4PMU_E_REGISTER);
	if (status)
		return;
	REQUIRE(!p4pmu_counters_start(counters, NULL));
	p4pmu_sim_play(p4pmu_counters_sim(counters), 1000);
	REQUIRE(!p4pmu_counters_read(counters, counts, count, NULL));
	for (size_t i = 0; i < count; i++)
		REQUIRE(counts[i].count <= 255 * 1000 && counts[i].state != P4PMU_COUNT_UNRELIABLE);
	REQUIRE(!p4pmu_counters_close(counters, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct p4pmu_machine machine = take_machine(&input);
	unsigned choice = (unsigned)take_number(&input, 1);
	char *text = take_text(&input);
	/* Suggestions are slow, so only some inputs ask for them. */
	struct p4pmu_error record = { .size = sizeof record }, *why = choice % 16 ? NULL : &record;
	struct p4pmu_metric metric = { "", text, "", "" };
	struct p4pmu_registers registers = { 0 };
	struct p4pmu_event events[MOST];
	struct p4pmu_config config;
	int count = p4pmu_event_parse_list(&machine, text, events, MOST, why);

	if (why)
		require_explained(count, why, text);
	for (int i = 0; i < count; i++)
		require_round_trip(&machine, &events[i]);
	if (count > 0) {
		plan(&machine, events, (size_t)count, choice);
		drive(&machine, events, (size_t)count);
	}
	if (why) {
		require_explained(p4pmu_config_parse(&machine, text, &config, why), why, text);
		require_explained(p4pmu_branch_filter_parse(text, &config.branch_filter, why), why,
				  text);
		require_explained(p4pmu_registers_add(machine.pmu, &registers, text, why), why,
				  text);
		require_explained(p4pmu_metric_events(&machine, &metric, NULL, events, why), why,
				  text);
	}
	free(text);
	return 0;
}
