/* The family's parts and its models. */
#include "pmu/netburst/netburst.h"

const struct family p4pmu_netburst_family = {
	.names = &p4pmu_netburst_names,
	.configs = &p4pmu_netburst_configs,
	.placement = &p4pmu_netburst_placement,
	.linux_model = &p4pmu_netburst_linux,
	.is_detached = true,
};

/* Nothing reads this. It takes the detached parts' files out of an archive. */
const void *const p4pmu_netburst_parts[] = { &p4pmu_netburst_driver, &p4pmu_netburst_manual };

/* 15 counts a cycle at 3.8 GHz is the most that any model can do. */
#define MODEL(number, name_, description_)                                                         \
	{                                                                                          \
		.name = (name_), .description = (description_), .aliases = "netburst netburst_p",  \
		.family = &p4pmu_netburst_family, .counters = BIT(COUNTERS) - 1,                   \
		.overflow_at = BIT(40), .max_period = BIT(39) - 1, .model = (number), .width = 40, \
		.max_rate = 57,                                                                    \
		.traits = PMU_SHARED_COUNTERS | PMU_WRITE_TWICE | PMU_STOP_LOSES_CARRY,            \
	}

const struct p4pmu_pmu *p4pmu_netburst(unsigned model)
{
	static const struct p4pmu_pmu models[] = {
		MODEL(0, "netburst_m0", "Pentium 4, model 0 (early Willamette)"),
		MODEL(1, "netburst_m1", "Pentium 4, model 1 (Willamette)"),
		MODEL(2, "netburst", "Pentium 4, model 2 (Northwood)"),
		MODEL(3, "netburst_m3", "Pentium 4, model 3 (early Prescott)"),
		MODEL(4, "netburst_p", "Pentium 4, model 4 (Prescott)"),
		MODEL(6, "netburst_m6", "Pentium 4, model 6 (Cedar Mill)"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (models[i].model == model)
			return &models[i];
	return NULL;
}
