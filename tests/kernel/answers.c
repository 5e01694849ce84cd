/* answers PMU...: what the core says about each name of those PMUs. Built against the library and
 * against an amalgamation, it must print the same. A description follows a tab. */
#include <inttypes.h>
#include <stdio.h>

#include "p4pmu.h"

static void print_plan(const struct p4pmu_machine *machine, const struct p4pmu_event *event,
		       uint32_t target)
{
	static uint64_t memory[P4PMU_PLAN_SIZE_MAX(1) / sizeof(uint64_t)];
	struct p4pmu_plan_options options = { .size = sizeof options, .target = target };
	struct p4pmu_error why = P4PMU_INIT(p4pmu_error);
	struct p4pmu_slot slot = { 0 };
	struct p4pmu_write writes[P4PMU_MAX_WRITES];
	struct p4pmu_plan *plan;

	if (p4pmu_plan_build(&plan, memory, sizeof memory, machine, event, 1, &options, &why)) {
		printf(" %s", why.message);
		return;
	}
	for (size_t i = 0; p4pmu_plan_slot(plan, i, &slot) > 0; i++)
		printf(" %s %s", slot.counter_name, slot.register_name ? slot.register_name : "");
	for (int i = 0, count = p4pmu_plan_writes(plan, 0, writes); i < count; i++)
		printf(" %" PRIx32 "=%" PRIx64, writes[i].address, writes[i].value);
}

static void print_entry(const struct p4pmu_machine *machine, const struct p4pmu_entry *entry)
{
	struct p4pmu_error why = P4PMU_INIT(p4pmu_error);
	struct p4pmu_event event;
	char text[P4PMU_MAX_EVENT_TEXT];

	printf("%s", entry->name);
	if (p4pmu_event_parse(machine, entry->name, &event, &why)) {
		printf(" %s", why.message);
	} else {
		p4pmu_event_format(&event, text, sizeof text);
		printf(" %s", text);
		p4pmu_event_warnings(machine, &event, text, sizeof text);
		printf(" %s", text);
		print_plan(machine, &event, P4PMU_TARGET_CORE);
	}
	printf("\t%s\n", entry->description);
}

/* Without the part `spellings`, each of these must be refused, and never be misread. */
static void print_other_spellings(const struct p4pmu_machine *machine)
{
	static const char *const texts[] = { "cycles/period=1000/u",
					     "cpu/config=0x3c/",
					     "cycles:G",
					     "cycles:uP",
					     "cycles:I",
					     "cycles:freq=99",
					     "mem:0x1000",
					     "4:0x3c",
					     "PERF_COUNT_HW_CPU_CYCLES",
					     "PAPI_BR_INS",
					     "instr_retired:10000:1",
					     "0x39000/0x4000204@12" };

	for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
		struct p4pmu_event event;

		printf("Spelling: %s %s\n", texts[i],
		       p4pmu_event_parse(machine, texts[i], &event, NULL) ? "refused" : "read");
	}
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct p4pmu_machine machine = { .size = sizeof machine,
						 .pmu = p4pmu_pmu_find(argv[i], NULL) };
		struct p4pmu_entry entry = P4PMU_INIT(p4pmu_entry);
		struct p4pmu_event cycles;

		if (p4pmu_event_parse(&machine, "cycles", &cycles, NULL))
			return 1;
		print_entry(&machine, &(struct p4pmu_entry){ .name = "r4000200000000c0:u",
							     .description = "" });
		print_entry(&machine, &(struct p4pmu_entry){ .name = "0xc0", .description = "" });
		for (size_t index = 0; p4pmu_pmu_entry(machine.pmu, index, &entry) > 0; index++)
			print_entry(&machine, &entry);
		print_other_spellings(&machine);
		printf("For perf:");
		print_plan(&machine, &cycles, P4PMU_TARGET_PERF);
		printf("\t%s\n", p4pmu_pmu_description(machine.pmu));
	}
	return 0;
}
