/* The event-select family, put together. */
#include "pmu/evtsel/evtsel.h"

const struct extra_register p4pmu_evtsel_extras[EXTRA_REGISTERS] = {
	[OFFCORE_0] = { "OFFCORE_RSP_0", "offcore_rsp", 0x1a6, 0x01b7 },
	[OFFCORE_1] = { "OFFCORE_RSP_1", "offcore_rsp", 0x1a7, 0x02b7 },
	[LOAD_LATENCY] = { "PEBS_LD_LAT_THRESHOLD", "ldlat", 0x3f6, 0x05d0 },
	[SNOOP_0] = { "SNOOP_RSP_0", "snoop_rsp", 0x1328, 0x0127 },
	[SNOOP_1] = { "SNOOP_RSP_1", "snoop_rsp", 0x1329, 0x0227 },
};

static const struct term terms[] = {
	{ "event", EVTSEL_EVENT, 0 },
	{ "umask", EVTSEL_UMASK, 0 },
	{ "edge", EVTSEL_EDGE, 0 },
	{ "pc", EVTSEL_PIN, 0 },
	{ "any", EVTSEL_ANY, 0 },
	{ "inv", EVTSEL_INV, 0 },
	{ "cmask", EVTSEL_CMASK, 0 },
	{ "offcore_rsp", UINT64_MAX, 1 },
	{ "ldlat", BITS(15, 0), 1 },
	{ "snoop_rsp", UINT64_MAX, 1 },
	{ NULL, 0, 0 },
};

const struct family p4pmu_evtsel_family = {
	.text.lookup = p4pmu_evtsel_lookup,
	.text.modify = p4pmu_evtsel_modify,
	.text.generic = p4pmu_evtsel_generic,
	.text.decode = p4pmu_evtsel_decode,
	.text.finish = p4pmu_evtsel_finish,
	.text.modifier_at = p4pmu_evtsel_modifier_at,
	.text.format = p4pmu_evtsel_format,
	.text.entry = p4pmu_evtsel_entry,
	.text.warn = p4pmu_evtsel_warn,
	.text.describe = p4pmu_evtsel_describe,
	.text.field = p4pmu_evtsel_field,
	.text.terms = terms,
	.text.event_flags = EVENT_LOGS,
	.placement.admit = p4pmu_evtsel_admit,
	.placement.place = p4pmu_evtsel_place,
	.placement.resolve = p4pmu_evtsel_resolve,
	.placement.counter_name = p4pmu_evtsel_counter_name,
	.placement.resource_name = p4pmu_evtsel_resource_name,
	.placement.resource_rule = p4pmu_evtsel_resource_rule,
	.placement.solve_rank = p4pmu_evtsel_solve_rank,
	.linux_model = &p4pmu_evtsel_linux,
	.driver = &p4pmu_evtsel_driver,
};
