/* What the reader and the catalogue of the host's own events share. */
#ifndef P4PMU_BACKEND_HOST_SYSFS_EVENTS_H
#define P4PMU_BACKEND_HOST_SYSFS_EVENTS_H

#include "backend/host/host.h"

/* Whether a file is a detail of an event, as NAME.scale is, or hidden. Names may have other dots.
 */
bool p4pmu_sysfs_is_detail(const char *name);

#endif
