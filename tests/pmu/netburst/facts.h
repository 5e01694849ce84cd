/* The published tables, read from data/, as the source of expected values. */
#ifndef P4PMU_TEST_NETBURST_FACTS_H
#define P4PMU_TEST_NETBURST_FACTS_H

#include "support/fixtures.h"

enum { EVENT_FACTS = 47, ESCR_FACTS = 45 };

struct escr_fact {
	char name[16];
	uint32_t address, select, counters, models;
};

struct event_fact {
	char linux_name[40], libpfm_name[40];
	uint32_t select, escr_select, models, mask;
	bool thread_shared;
	const struct escr_fact *escrs[2]; /* by side; NULL if it cannot use that one */
};

struct facts {
	struct escr_fact escrs[ESCR_FACTS];
	struct event_fact events[EVENT_FACTS];
};

static inline uint32_t bits_listed(char *list)
{
	uint32_t bits = 0;

	while (list)
		bits |= 1U << strtoul(strsep(&list, ","), NULL, 10);
	return bits;
}

static inline const struct escr_fact *escr_called(const struct facts *facts, const char *name)
{
	for (size_t i = 0; i < ESCR_FACTS; i++)
		if (!strcmp(facts->escrs[i].name, name))
			return &facts->escrs[i];
	FAIL_TEST("no ESCR is called %s", name);
}

static inline void read_facts(struct facts *facts)
{
	FILE *file = open_data("pmu/netburst/data/escrs.tsv");
	struct row row;

	for (struct escr_fact *escr = facts->escrs; escr < facts->escrs + ESCR_FACTS; escr++) {
		if (!read_row(file, &row))
			FAIL_TEST("too few ESCRs");
		*escr = (struct escr_fact){ "", (uint32_t)cell_number(&row, 1),
					    (uint32_t)cell_number(&row, 2),
					    bits_listed(row.cell[3]), bits_listed(row.cell[4]) };
		snprintf(escr->name, sizeof escr->name, "%s", row.cell[0]);
	}
	fclose(file);
	file = open_data("pmu/netburst/data/events.tsv");
	for (struct event_fact *event = facts->events; event < facts->events + EVENT_FACTS;
	     event++) {
		if (!read_row(file, &row))
			FAIL_TEST("too few events");
		*event = (struct event_fact){ .select = (uint32_t)cell_number(&row, 3),
					      .escr_select = (uint32_t)cell_number(&row, 4),
					      .models = bits_listed(row.cell[6]),
					      .thread_shared = !strcmp(row.cell[7], "TI"),
					      .mask = (uint32_t)cell_number(&row, 8) };
		snprintf(event->linux_name, sizeof event->linux_name, "%s", row.cell[1]);
		snprintf(event->libpfm_name, sizeof event->libpfm_name, "%s", row.cell[2]);
		for (char *names = row.cell[5]; names;) {
			const struct escr_fact *escr = escr_called(facts, strsep(&names, ","));

			event->escrs[escr->address & 1] = escr;
		}
	}
	fclose(file);
}

static inline const struct facts *the_facts(void)
{
	static struct facts facts;

	if (!facts.escrs[0].address)
		read_facts(&facts);
	return &facts;
}

#endif
