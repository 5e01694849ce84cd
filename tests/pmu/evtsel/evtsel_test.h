/* What the tests of the event-select family share. */
#ifndef P4PMU_EVTSEL_TEST_H
#define P4PMU_EVTSEL_TEST_H

#include "support/fixtures.h"

#define KNL MACHINE(p4pmu_knl())
#define SRF MACHINE(p4pmu_srf())
#define GRR MACHINE(p4pmu_grr())

#define FIXED(n) ONE(32 + (n))

enum { MOST_EVENTS = 16, RAW = 4 };

#endif
