/* Encode and plan Pentium 4 events. This needs no such processor, no heap and no set-up. */
#include <stdio.h>

#include <p4pmu/netburst.h>
#include <p4pmu/plan.h>

enum { MOST = 18 };

int main(int argc, char **argv)
{
	const char *list =
		argc > 1 ? argv[1] : "cycles,instr_retired:NBOGUSNTAG:u,packed_SP_retired";
	static uint64_t memory[P4PMU_PLAN_SIZE_MAX(MOST) / sizeof(uint64_t)];
	struct p4pmu_machine machine = { .size = sizeof machine, .pmu = p4pmu_netburst(2) };
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_slot slot = { .size = sizeof slot };
	struct p4pmu_event events[MOST];
	struct p4pmu_plan *plan;
	int count = p4pmu_event_parse_list(&machine, list, events, MOST, &why);

	if (count < 0 || p4pmu_plan_build(&plan, memory, sizeof memory, &machine, events,
					  (size_t)count, NULL, &why)) {
		fprintf(stderr, "%s\n", why.message);
		return 1;
	}
	for (size_t i = 0; p4pmu_plan_slot(plan, i, &slot) > 0; i++) {
		char name[P4PMU_MAX_EVENT_TEXT];
		struct p4pmu_config config;

		p4pmu_event_format(&slot.event, name, sizeof name);
		printf("%-10s -> counter %-2u %s", slot.register_name, (unsigned)slot.counter,
		       name);
		if (!p4pmu_event_encode(&slot.event, &config, NULL))
			printf(" (perf type %u, config %#llx)", (unsigned)config.type,
			       (unsigned long long)config.config);
		putchar('\n');
	}
	return 0;
}
