/* The event-select family, put together. */
#include "pmu/evtsel/evtsel.h"

const struct extra_register p4pmu_evtsel_extras[EXTRA_REGISTERS] = {
	[OFFCORE_0] = { "OFFCORE_RSP_0", "offcore_rsp", 0x1a6, 0x01b7 },
	[OFFCORE_1] = { "OFFCORE_RSP_1", "offcore_rsp", 0x1a7, 0x02b7 },
	[LOAD_LATENCY] = { "PEBS_LD_LAT_THRESHOLD", "ldlat", 0x3f6, CODE_LOAD_LATENCY },
	[SNOOP_0] = { "SNOOP_RSP_0", "snoop_rsp", 0x1328, 0x0127 },
	[SNOOP_1] = { "SNOOP_RSP_1", "snoop_rsp", 0x1329, 0x0227 },
};

const struct family p4pmu_evtsel_family = {
	.names = &p4pmu_evtsel_names,
	.configs = &p4pmu_evtsel_configs,
	.placement = &p4pmu_evtsel_placement,
	.linux_model = &p4pmu_evtsel_linux,
	.driver = &p4pmu_evtsel_driver,
};
