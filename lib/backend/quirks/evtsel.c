#include "pmu/evtsel/evtsel.h"
#include "backend/quirks/quirks.h"

const struct quirks p4pmu_evtsel_quirks = {
	.family = &p4pmu_evtsel_family,
	.has_msr_device = true,
	.watchdog_registers = { { "counter33" }, { "counter33" } }, /* the fixed one of cycles */
};
