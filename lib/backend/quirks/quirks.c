#include "backend/quirks/quirks.h"

#include "core/family.h"

const struct quirks *p4pmu_quirks(const struct p4pmu_machine *machine)
{
	static const struct quirks none;
	static const struct quirks *const all[] = { &p4pmu_netburst_quirks, &p4pmu_evtsel_quirks,
						    &p4pmu_power8_quirks };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		if (all[i]->family == machine->pmu->family)
			return all[i];
	return &none;
}
