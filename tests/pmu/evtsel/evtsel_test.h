/* What the tests of the event-select family share. */
#ifndef P4PMU_EVTSEL_TEST_H
#define P4PMU_EVTSEL_TEST_H

#include "support/fixtures.h"

#define KNL MACHINE(p4pmu_knl())
#define SRF MACHINE(p4pmu_srf())
#define GRR MACHINE(p4pmu_grr())

#define FIXED(n) ONE(32 + (n))

enum { MOST_EVENTS = 16, RAW = 4 };

static inline struct p4pmu_machine machine_called(const char *model, uint32_t flags)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_machine machine = MACHINE(p4pmu_pmu_find(model, &why));

	if (!machine.pmu)
		FAIL_TEST("%s", why.message);
	machine.flags = flags;
	return machine;
}

#endif
