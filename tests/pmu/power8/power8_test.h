/* What the POWER8 tests share. */
#ifndef P4PMU_POWER8_TEST_H
#define P4PMU_POWER8_TEST_H

#include "support/fixtures.h"

#define POWER8 MACHINE(p4pmu_power8())

enum { HARDWARE = 0, CACHE = 3, RAW = 4, MOST_EVENTS = 8 };

#endif
