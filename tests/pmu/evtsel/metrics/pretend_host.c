/* Linked into the command, this stands in for hosts that the mock cannot be: hybrids and Arm. Their
 * kinds of core are the models that $KINDS names. Each event counts its own config. $SMT turns SMT
 * on, and $DENIED is the index of an event that may not be opened. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <p4pmu/p4pmu.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
__typeof__(p4pmu_host_kind) __wrap_p4pmu_host_kind;
__typeof__(p4pmu_host_machine) __wrap_p4pmu_host_machine;
__typeof__(p4pmu_counters_open_events) __wrap_p4pmu_counters_open_events,
	__real_p4pmu_counters_open_events;
__typeof__(p4pmu_counters_read) __wrap_p4pmu_counters_read;

static struct p4pmu_event opened[P4PMU_MAX_EVENTS];

int __wrap_p4pmu_host_kind(size_t index, struct p4pmu_machine *machine, struct p4pmu_error *why)
{
	const char *kinds = getenv("KINDS");
	char names[128], *rest = names, *name;

	snprintf(names, sizeof names, "%s", kinds ? kinds : "");
	while ((name = strsep(&rest, " ")) && index)
		index--;
	if (name)
		machine->pmu = p4pmu_pmu_find(name, why);
	machine->flags = getenv("SMT") ? P4PMU_MACHINE_HT : 0;
	return name != NULL;
}

int __wrap_p4pmu_host_machine(struct p4pmu_machine *machine, struct p4pmu_error *why)
{
	return __wrap_p4pmu_host_kind(0, machine, why) - 1;
}

/* A mock keeps the time. */
int __wrap_p4pmu_counters_open_events(struct p4pmu_counters **counters,
				      const struct p4pmu_event *events, size_t count,
				      const struct p4pmu_counters_options *options,
				      struct p4pmu_error *why)
{
	struct p4pmu_machine machine = { .size = sizeof machine, .pmu = p4pmu_knl() };
	struct p4pmu_counters_options mock = { .size = sizeof mock,
					       .backend = P4PMU_BACKEND_MOCK,
					       .machine = &machine };
	static struct p4pmu_event cycles[P4PMU_MAX_EVENTS];
	const char *denied = getenv("DENIED");

	(void)options;
	if (denied) {
		*why = (struct p4pmu_error){ .size = sizeof *why,
					     .code = P4PMU_E_PERMISSION,
					     .event_count = 1,
					     .events = { (uint16_t)strtoul(denied, NULL, 10) },
					     .message = "denied" };
		return why->code;
	}
	for (size_t i = 0; i < count; i++) {
		opened[i] = events[i];
		p4pmu_event_parse(&machine, "cycles", &cycles[i], why);
	}
	return __real_p4pmu_counters_open_events(counters, cycles, count, &mock, why);
}

int __wrap_p4pmu_counters_read(struct p4pmu_counters *counters, struct p4pmu_count *counts,
			       size_t count, struct p4pmu_error *why)
{
	struct p4pmu_config config;

	(void)counters;
	for (size_t i = 0; i < count; i++) {
		int status = p4pmu_event_encode(&opened[i], &config, why);

		if (status)
			return status;
		counts[i] = (struct p4pmu_count){ .count = config.config, .raw = config.config };
	}
	return 0;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
