/* AMD's event select and counters, and its family put together. */
#include "pmu/evtsel/amd/amd.h"

static const struct modifier_field modifiers[] = {
	{ "edge", "e", EVTSEL_EDGE, false },
	{ "inv", "i", EVTSEL_INV, false },
	{ "cmask", "c", EVTSEL_CMASK, false },
	{ NULL, NULL, 0, false },
};

static const struct field_layout fields[] = {
	{ "event_high", BITS(35, 32) }, { "cmask", EVTSEL_CMASK }, { "inv", EVTSEL_INV },
	{ "edge", EVTSEL_EDGE },	{ "umask", EVTSEL_UMASK }, { "event", EVTSEL_EVENT },
};

const struct layout p4pmu_amd_layout = {
	.vendor = VENDOR_AMD,
	.vendor_name = "AMD",
	.event = AMD_EVENT,
	.umask = EVTSEL_UMASK,
	.filters = EVTSEL_FILTERS,
	.controls = EVTSEL_USR | EVTSEL_OS | EVTSEL_INT | EVTSEL_ENABLE,
	.modifiers = modifiers,
	.fields = fields,
	.field_count = ARRAY_SIZE(fields),
};

static const struct term terms[] = {
	{ "event", AMD_EVENT, 0 }, { "umask", EVTSEL_UMASK, 0 }, { "edge", EVTSEL_EDGE, 0 },
	{ "inv", EVTSEL_INV, 0 },  { "cmask", EVTSEL_CMASK, 0 }, { NULL, 0, 0 },
};

static const char *counter_name(unsigned counter)
{
	static const char names[][10] = { "PERF_CTR0", "PERF_CTR1", "PERF_CTR2", "PERF_CTR3",
					  "PERF_CTR4", "PERF_CTR5", "PERF_CTR6", "PERF_CTR7" };

	return counter < ARRAY_SIZE(names) ? names[counter] : "PERF_CTR";
}

const struct family p4pmu_amd_family = {
	.names = &p4pmu_evtsel_names,
	.configs = &(const struct family_configs)EVTSEL_CONFIGS(terms),
	.placement = &(const struct family_placement)EVTSEL_PLACEMENT(counter_name),
	.manual = &p4pmu_evtsel_manual,
	.linux_model = &p4pmu_evtsel_linux,
	.driver = &p4pmu_amd_driver,
};
