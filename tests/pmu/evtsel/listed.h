/* The models of the event-select family, and their events, one by one. */
#ifndef P4PMU_TEST_LISTED_H
#define P4PMU_TEST_LISTED_H

#include "evtsel_test.h"

#undef FIXED /* the family has its own */
#include "pmu/evtsel/evtsel.h"

/* Step to the next row of data/digests.tsv, which has one for each model with advisory tables. */
static inline bool next_model(FILE **file, struct row *row, struct p4pmu_machine *machine)
{
	if (!*file)
		*file = open_data("pmu/evtsel/data/digests.tsv");
	if (!read_row(*file, row)) {
		fclose(*file);
		return false;
	}
	*machine = machine_called(row->cell[0], 0);
	return true;
}

/* Step to the next of the PMU's own events. */
static inline bool next_event(const struct p4pmu_pmu *pmu, size_t *index, struct p4pmu_entry *entry)
{
	do {
		entry->size = sizeof *entry;
		if (p4pmu_pmu_entry(pmu, (*index)++, entry) != 1)
			return false;
	} while (entry->kind != P4PMU_ENTRY_EVENT);
	return true;
}

/* The counters that a plan can give the event. */
static inline uint64_t counters_for(struct p4pmu_machine machine, struct p4pmu_event event)
{
	const struct family_placement *placing = machine.pmu->family->placement;
	struct request request = { .machine = machine };
	struct slot slot = { .event = *event_of(&event) };
	uint64_t counters = 0;

	if (placing->admit(&request, &slot, NULL))
		return 0;
	for (unsigned choice = 0, choices = 1; choice < choices; choice++) {
		struct placement placement = { 0 };

		choices = placing->place(&request, &slot, choice, &placement);
		counters |= placement.counters;
	}
	return counters;
}

/* `names` has a space before and after each. */
static inline bool is_one_of(const struct p4pmu_pmu *pmu, const char *names)
{
	char word[32] = "";

	append(word, " %s ", pmu->name);
	return strstr(names, word);
}

static inline bool warns(struct p4pmu_machine machine, struct p4pmu_event event, const char *part)
{
	struct string warnings = warnings_of(machine, event);

	return strstr(warnings.text, part);
}

#endif
