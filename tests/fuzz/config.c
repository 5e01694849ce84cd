/* Raw configs and NetBurst register values. */
#include "fuzz.h"

/* A config that was encoded must decode to an event that encodes the same. */
static void require_stable(const struct p4pmu_machine *machine, const struct p4pmu_event *event)
{
	struct p4pmu_config first, second;
	struct p4pmu_event again;

	require_round_trip(machine, event);
	if (p4pmu_event_encode(event, &first, NULL))
		return;
	REQUIRE(!p4pmu_event_decode(machine, &first, &again, NULL));
	REQUIRE(!p4pmu_event_encode(&again, &second, NULL) &&
		!memcmp(&first, &second, sizeof first));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct p4pmu_machine machine = take_machine(&input);
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_outcome outcomes[8];
	struct p4pmu_config configs[8];
	struct p4pmu_event events[8];
	size_t count = 0;

	do {
		struct p4pmu_config *config = &configs[count++];
		uint64_t kind = take_number(&input, 2);

		*config = (struct p4pmu_config){ .type = (kind & 7) ^ 4,
						 .flags = kind >> 3 & 15,
						 .precise = kind >> 7 & 3 };
		config->config = take_number(&input, 8);
		config->config1 = take_number(&input, kind >> 9 & 1 ? 8 : 0);
		config->config2 = take_number(&input, kind >> 10 & 1);
		config->branch_filter = take_number(&input, kind >> 11 & 1 ? 3 : 0);
		int status = p4pmu_event_decode(&machine, config, events, &why);
		require_explained(status, &why, NULL);
		if (!status)
			require_stable(&machine, events);
	} while (input.size && count < 8);

	int verdict = p4pmu_linux_group(&machine, configs, count, machine.flags & P4PMU_MACHINE_HT,
					outcomes, &why);
	for (size_t i = 0; i < count; i++)
		REQUIRE(verdict > 0 || (!verdict && !outcomes[i].verdict));

	int candidates = p4pmu_netburst_decode(&machine, configs[0].config >> 32,
					       configs[0].config & UINT32_MAX,
					       configs[0].config1 & 0x3ff, events, 8, &why);
	require_explained(candidates, &why, NULL);
	for (int i = 0; i < candidates && i < 8; i++)
		require_round_trip(&machine, &events[i]);
	return 0;
}
