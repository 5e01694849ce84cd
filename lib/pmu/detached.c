/* The parts that a family does not point at, so that a static link has one only if the program both
 * names the family and calls a function that needs the part. */
#include "core/family.h"
#include "pmu/families.h"

extern const struct family_driver p4pmu_netburst_driver;
extern const struct family_manual p4pmu_netburst_manual;

/* A weak reference takes no file out of the archive; the family's own file does that. The linker
 * then keeps a part only if it keeps the function below that returns it. */
#ifdef P4PMU_BUILDING
#pragma weak p4pmu_netburst_driver
#pragma weak p4pmu_netburst_manual
#define IF_LINKED(family, part) (&(part))
#else
#define IF_LINKED(family, part) ((family) ? &(part) : NULL)
#endif

const struct family_driver *p4pmu_detached_driver(void)
{
	return IF_LINKED(WITH_NETBURST, p4pmu_netburst_driver);
}

const struct family_manual *p4pmu_detached_manual(void)
{
	return IF_LINKED(WITH_NETBURST, p4pmu_netburst_manual);
}
