/* The kinds of core that the host has. Each is a machine with a PMU of its own. */
#ifndef P4PMU_BACKEND_HOST_KINDS_H
#define P4PMU_BACKEND_HOST_KINDS_H

#include <p4pmu/machine.h>

#include "backend/linux/cpus.h"

#define SYSFS_PMUS "/sys/bus/event_source/devices"

enum { MAX_KINDS = 8 };

struct core_kind {
	struct p4pmu_machine machine; /* without the user's rights */
	struct cpus cpus;	      /* that are online; unset unless `lists_cpus` */
	char name[64];		      /* of its PMU in sysfs; empty if Linux has none */
	uint32_t type;		      /* that PMU's attr.type */
	bool lists_cpus;
};

struct core_kinds {
	struct core_kind kind[MAX_KINDS]; /* the biggest core first */
	unsigned count;			  /* at least 1 */
	bool has_more;			  /* than there is room for */
};

void p4pmu_host_find_kinds(const struct os *os, struct core_kinds *kinds);

/* Set the machine of a kind whose other members are set. */
void p4pmu_host_identify(const struct os *os, struct core_kind *kind);

/* Whether an Intel processor says that it has several kinds of core, whatever Linux shows. */
bool p4pmu_host_is_hybrid(const struct os *os);

/* The first kind of that model, or NULL. */
const struct core_kind *p4pmu_kind_of_model(const struct core_kinds *kinds,
					    const struct p4pmu_pmu *pmu);

/* The kind whose PMU has that attr.type, or NULL. */
const struct core_kind *p4pmu_kind_of_type(const struct core_kinds *kinds, uint32_t type);

/* Whether its PMU has a file, such as "events/slots". */
bool p4pmu_kind_has_file(const struct os *os, const struct core_kind *kind, const char *file);

/* Whether a CPU, or any for -1, is of that kind. */
static inline bool kind_covers(const struct core_kind *kind, int cpu)
{
	return cpu < 0 || !kind->lists_cpus || cpus_has(&kind->cpus, cpu);
}

#endif
