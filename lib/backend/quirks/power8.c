#include "pmu/power8/power8.h"
#include "backend/quirks/quirks.h"

const struct quirks p4pmu_power8_quirks = {
	.family = &p4pmu_power8_family,
	/* Linux moves cycles and instructions to PMC5 and PMC6 only for a task. */
	.whole_cpu_plan_flags = P4PMU_PLAN_NO_ALIAS,
};
