/* A family's part of the catalogue. It stands outside struct family, so that a static program pays
 * for it only if it asks the catalogue. */
#ifndef P4PMU_PMU_FACTS_H
#define P4PMU_PMU_FACTS_H

#include "core/family.h"

struct family_facts {
	/* Set the code, the mask and the vendor's flags, and add the family's modifiers. Write the
	 * names that may mean the same event, each behind a space; the caller checks them. */
	void (*event)(const struct p4pmu_machine *machine, const struct event *event,
		      struct p4pmu_entry_info *info, struct text *spellings);
	/* Correct the counters, which start as all of the model's, and general. May be NULL. */
	void (*totals)(const struct p4pmu_machine *machine, struct p4pmu_machine_info *info);
};

extern const struct family_facts p4pmu_netburst_facts, p4pmu_evtsel_facts, p4pmu_power8_facts;

/* models.c: NULL for a PMU without tables. */
const struct family_facts *p4pmu_model_facts(const struct p4pmu_pmu *pmu);

static inline void add_modifier(struct p4pmu_entry_info *info, const char *name, const char *alias,
				uint64_t most)
{
	if (info->modifier_count < ARRAY_SIZE(info->modifiers))
		info->modifiers[info->modifier_count++] =
			(struct p4pmu_modifier){ name, alias, most };
}

#endif
