/* What events.tsv says of a model. */
#ifndef P4PMU_EVTSEL_DRIVER_FACTS_H
#define P4PMU_EVTSEL_DRIVER_FACTS_H

#include "support/fixtures.h"

struct listed {
	char name[128], modifiers[8];
	uint32_t event, cmask, address;
	uint64_t counters[2]; /* with SMT, and without */
	uint64_t value;
};

struct facts {
	char name[16];
	uint32_t family, model, core_type;
	struct listed events[16];
	size_t count;
};

static inline uint64_t hex_cell(const struct row *row, size_t column)
{
	return column < row->cells ? strtoull(row->cell[column], NULL, 16) : 0;
}

static inline struct listed listed_from(const struct row *row)
{
	struct listed listed = { .event = (uint32_t)hex_cell(row, 1),
				 .cmask = (uint32_t)hex_cell(row, 2),
				 .counters = { hex_cell(row, 4), hex_cell(row, 5) },
				 .address = (uint32_t)hex_cell(row, 6),
				 .value = hex_cell(row, 7) };

	append(listed.name, "%s", row->cell[0]);
	append(listed.modifiers, "%s", row->cell[3]);
	return listed;
}

/* Valid until another model is asked for. */
static inline const struct facts *facts_of(const char *name)
{
	enum { MODEL_CELLS = 4 };
	static struct facts facts;
	static struct row row;

	if (!strcmp(facts.name, name))
		return &facts;
	FILE *file = open_data("pmu/evtsel/driver/events.tsv");
	do {
		if (!read_row(file, &row))
			FAIL_TEST("events.tsv lacks the model %s", name);
	} while (row.cells != MODEL_CELLS || strcmp(row.cell[0], name) != 0);
	facts = (struct facts){ .family = (uint32_t)hex_cell(&row, 1),
				.model = (uint32_t)hex_cell(&row, 2),
				.core_type = (uint32_t)hex_cell(&row, 3) };
	append(facts.name, "%s", name);
	while (facts.count < LENGTH(facts.events) && read_row(file, &row) &&
	       row.cells > MODEL_CELLS)
		facts.events[facts.count++] = listed_from(&row);
	fclose(file);
	return &facts;
}

#endif
