#include "backend/host/kinds.h"

#include <stdio.h>

#include "core/event/event.h"

struct search {
	const struct os *os;
	struct core_kinds *kinds;
	long long sizes[MAX_KINDS];
};

/* Intel's PMUs tell by their names which core is bigger, and Arm's CPUs by their capacity. */
static long long size_of(const struct os *os, const struct core_kind *kind)
{
	if (!strcmp(kind->name, "cpu_core"))
		return 2;
	if (!strcmp(kind->name, "cpu_atom"))
		return 1;
	return p4pmu_read_number(os, 0, "/sys/devices/system/cpu/cpu%d/cpu_capacity",
				 p4pmu_cpus_next(&kind->cpus, -1));
}

/* Only the PMU of a core has a file `cpus`. */
static int add_kind(void *context, const char *name)
{
	struct search *search = context;
	struct core_kinds *kinds = search->kinds;
	struct core_kind kind = { .lists_cpus = true };

	if (!p4pmu_cpus_read(search->os, &kind.cpus, SYSFS_PMUS "/%s/cpus", name))
		return 0;
	if (kinds->count == MAX_KINDS)
		return kinds->has_more = true;
	snprintf(kind.name, sizeof kind.name, "%s", name);
	kind.type = (uint32_t)p4pmu_read_number(search->os, -1, SYSFS_PMUS "/%s/type", name);
	long long size = size_of(search->os, &kind);
	unsigned place = kinds->count++;

	for (; place && search->sizes[place - 1] < size; place--) {
		kinds->kind[place] = kinds->kind[place - 1];
		search->sizes[place] = search->sizes[place - 1];
	}
	kinds->kind[place] = kind;
	search->sizes[place] = size;
	return 0;
}

void p4pmu_host_find_kinds(const struct os *os, struct core_kinds *kinds)
{
	struct search search = { .os = os, .kinds = kinds };
	bool serves_all = p4pmu_read_number(os, -1, SYSFS_PMUS "/cpu/type") >= 0;

	kinds->count = 0;
	kinds->has_more = false;
	if (!serves_all)
		os->list(os, SYSFS_PMUS, add_kind, &search);
	if (!kinds->count) {
		kinds->kind[kinds->count++] = (struct core_kind){ .type = TYPE_RAW };
		if (serves_all)
			strcpy(kinds->kind->name, "cpu");
	}
	for (unsigned i = 0; i < kinds->count; i++)
		p4pmu_host_identify(os, &kinds->kind[i]);
}

const struct core_kind *p4pmu_kind_of_model(const struct core_kinds *kinds,
					    const struct p4pmu_pmu *pmu)
{
	for (unsigned i = 0; i < kinds->count; i++)
		if (kinds->kind[i].machine.pmu == pmu)
			return &kinds->kind[i];
	return NULL;
}

const struct core_kind *p4pmu_kind_of_type(const struct core_kinds *kinds, uint32_t type)
{
	for (unsigned i = 0; i < kinds->count; i++)
		if (kinds->kind[i].type == type)
			return &kinds->kind[i];
	return NULL;
}

bool p4pmu_kind_has_file(const struct os *os, const struct core_kind *kind, const char *file)
{
	char text[128];

	return p4pmu_read_file(os, text, sizeof text, SYSFS_PMUS "/%s/%s", kind->name, file) > 0;
}
