#include "pmu/evtsel/evtsel.h"

const struct extra_register p4pmu_intel_extras[EXTRA_REGISTERS] = {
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

const struct family p4pmu_intel_family = {
	.lookup = p4pmu_intel_lookup,
	.modify = p4pmu_intel_modify,
	.finish = p4pmu_intel_finish,
	.choice = p4pmu_intel_choice,
	.format = p4pmu_intel_format,
	.entry = p4pmu_intel_entry,
	.terms = terms,
	.event_flags = EVENT_LOGS,

	.generic = p4pmu_intel_generic,
	.decode = p4pmu_intel_decode,
	.encode = p4pmu_intel_encode,
	.warn = p4pmu_intel_warn,
	.describe = p4pmu_intel_describe,
	.field = p4pmu_intel_field,

	.linux_open = p4pmu_intel_linux_open,
	.linux_group = p4pmu_intel_linux_group,

	.admit = p4pmu_intel_admit,
	.place = p4pmu_intel_place,
	.solve_rank = p4pmu_intel_solve_rank,
	.open_rank = p4pmu_intel_open_rank,
	.resolve = p4pmu_intel_resolve,
	.counter_name = p4pmu_intel_counter_name,
	.resource_name = p4pmu_intel_resource_name,
	.resource_rule = p4pmu_intel_resource_rule,
	.find_register = p4pmu_intel_find_register,

	.survey = p4pmu_intel_survey,
	.reset = p4pmu_intel_reset,
	.emit = p4pmu_intel_emit,
	.wire = p4pmu_intel_wire,
	.rearm = p4pmu_lbr_rearm,
	.branches = p4pmu_lbr_read,
};
