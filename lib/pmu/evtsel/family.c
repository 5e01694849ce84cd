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

static const struct family_linux linux_model = {
	.open = p4pmu_intel_linux_open,
	.group = p4pmu_intel_linux_group,
	.encode = p4pmu_intel_encode,
	.open_rank = p4pmu_intel_open_rank,
};

static const struct family_driver driver = {
	.survey = p4pmu_intel_survey,
	.reset = p4pmu_intel_reset,
	.list_writes = p4pmu_intel_list_writes,
	.locate = p4pmu_intel_locate,
	.rearm = p4pmu_lbr_rearm,
	.branches = p4pmu_lbr_read,
	.find_register = p4pmu_intel_find_register,
};

const struct family p4pmu_intel_family = {
	.text.lookup = p4pmu_intel_lookup,
	.text.modify = p4pmu_intel_modify,
	.text.generic = p4pmu_intel_generic,
	.text.decode = p4pmu_intel_decode,
	.text.finish = p4pmu_intel_finish,
	.text.modifier_at = p4pmu_intel_modifier_at,
	.text.format = p4pmu_intel_format,
	.text.entry = p4pmu_intel_entry,
	.text.warn = p4pmu_intel_warn,
	.text.describe = p4pmu_intel_describe,
	.text.field = p4pmu_intel_field,
	.text.terms = terms,
	.text.event_flags = EVENT_LOGS,
	.placement.admit = p4pmu_intel_admit,
	.placement.place = p4pmu_intel_place,
	.placement.resolve = p4pmu_intel_resolve,
	.placement.counter_name = p4pmu_intel_counter_name,
	.placement.resource_name = p4pmu_intel_resource_name,
	.placement.resource_rule = p4pmu_intel_resource_rule,
	.placement.solve_rank = p4pmu_intel_solve_rank,
	.linux_model = &linux_model,
	.driver = &driver,
};
