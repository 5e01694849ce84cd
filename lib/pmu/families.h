/* The families that this build has. What a false constant guards is never linked. */
#ifndef P4PMU_PMU_FAMILIES_H
#define P4PMU_PMU_FAMILIES_H

#ifdef P4PMU_WITHOUT_NETBURST
#define WITH_NETBURST 0
#else
#define WITH_NETBURST 1
#endif

#ifdef P4PMU_WITHOUT_INTEL
#define WITH_INTEL 0
#else
#define WITH_INTEL 1
#endif

#ifdef P4PMU_WITHOUT_AMD
#define WITH_AMD 0
#else
#define WITH_AMD 1
#endif

#ifdef P4PMU_WITHOUT_ARM
#define WITH_ARM 0
#else
#define WITH_ARM 1
#endif

#ifdef P4PMU_WITHOUT_POWER8
#define WITH_POWER8 0
#else
#define WITH_POWER8 1
#endif

#endif
