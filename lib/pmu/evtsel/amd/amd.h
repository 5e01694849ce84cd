/* What AMD's files share. */
#ifndef P4PMU_PMU_EVTSEL_AMD_H
#define P4PMU_PMU_EVTSEL_AMD_H

#include "pmu/evtsel/evtsel.h"

extern const struct family_driver p4pmu_amd_driver;

#endif
