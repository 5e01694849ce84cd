/* The tables that the build generates from each NAME.events. */
#ifndef P4PMU_PMU_EVTSEL_TABLES_H
#define P4PMU_PMU_EVTSEL_TABLES_H

#include "pmu/tables.h"

/* The BASE of BASE.MASK: an event code, with a row for each of its masks. Base 0 is "none". */
struct base_event {
	uint16_t name;
	uint16_t first_row, default_row;
	uint8_t mask_count;
	uint8_t combines; /* the umask bits that may be named together */
};

/* BASE.MASK */
struct mask_row {
	uint32_t config;
	uint16_t name, description;
	uint16_t ldlat;
	uint8_t base;
	uint8_t counters;   /* the general counters that Intel allows it */
	uint8_t models;	    /* a bit for each model that has it */
	bool precise : 1;   /* PEBS gives its exact address */
	bool pebs_only : 1; /* it counts only with PEBS */
	bool alone : 1;	    /* Intel wants no other event beside it */
	bool unlisted : 1;
};

/* An offcore request or response. The requests come first. */
struct offcore_part {
	uint64_t value;
	uint64_t listed_with; /* of a request: bit n if Intel lists it with part n */
	uint16_t name, description;
	uint8_t models;
	bool is_default;
	bool exclusive; /* it excludes the others of its kind */
};

/* What a name's target is. That of a base, offcore or not, is its first row. */
enum key_kind { KEY_ROW, KEY_PART, KEY_BASE, KEY_SECOND_OFFCORE };

struct catalogue {
	struct name_table names;
	const struct generic_row *generic;
	const struct base_event *bases;
	const struct mask_row *rows;
	const struct offcore_part *parts;
	uint64_t default_request, default_response;
	uint16_t offcore_row; /* the last row */
	uint8_t part_count;
};

extern const struct catalogue p4pmu_knl_catalogue, p4pmu_crestmont_catalogue;

#endif
