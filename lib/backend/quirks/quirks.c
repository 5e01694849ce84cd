#include "backend/quirks/quirks.h"

#include "core/family.h"
#include "pmu/families.h"

const struct quirks *p4pmu_quirks(const struct p4pmu_machine *machine)
{
	static const struct quirks none;
	static const struct quirks *const all[] = {
		WITH_NETBURST ? &p4pmu_netburst_quirks : NULL,
		WITH_INTEL ? &p4pmu_intel_quirks : NULL,
		WITH_AMD ? &p4pmu_amd_quirks : NULL,
		WITH_ARM ? &p4pmu_arm_quirks : NULL,
		WITH_POWER8 ? &p4pmu_power8_quirks : NULL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		if (all[i] && all[i]->family == machine->pmu->family)
			return all[i];
	return &none;
}
