/* The shape of the generated tables. Names and descriptions are offsets into one text, so the
 * arrays need no relocations. Row 0 and group 0 stand for "none". */
#ifndef P4PMU_PMU_EVTSEL_TABLES_H
#define P4PMU_PMU_EVTSEL_TABLES_H

#include "core/base/util.h"

/* An event code and its masks. */
struct group {
	uint16_t name;
	uint16_t first_row, default_row;
	uint8_t row_count;
	uint8_t combines; /* the umask bits that may be named together */
};

enum row_flag {
	ROW_PRECISE = 1,   /* PEBS gives its exact address */
	ROW_PEBS_ONLY = 2, /* it counts only with PEBS */
	ROW_ALONE = 4,	   /* Intel wants no other event beside it */
	ROW_UNLISTED = 8,
};

/* GROUP.MASK */
struct mask_row {
	uint32_t config;
	uint16_t name, description;
	uint16_t ldlat;
	uint8_t group;
	uint8_t counters; /* the general counters that Intel allows it */
	uint8_t models;
	uint8_t flags;
};

enum part_flag { PART_DEFAULT = 1, PART_EXCLUSIVE = 2 };

/* An offcore request or response. The requests come first. */
struct part {
	uint64_t value;
	uint64_t listed_with; /* of a request: bit n if Intel lists it with part n */
	uint16_t name, description;
	uint8_t models;
	uint8_t flags;
};

enum key_kind { KEY_ROW, KEY_PART, KEY_GROUP, KEY_SECOND_OFFCORE };

/* A slot of the name hash, which is less than half full. */
struct key {
	uint16_t name;
	uint16_t target; /* a part, a row, or a group's first row */
	uint8_t length;	 /* 0 in an empty slot */
	uint8_t scope;	 /* the group that it is a mask of, or 0 */
	uint8_t kind;
};

enum { HARDWARE_ROWS = 10, CACHES = 7, CACHE_OPS = 3, CACHE_RESULTS = 2 };
enum { GENERIC_ROWS = HARDWARE_ROWS + CACHES * CACHE_OPS * CACHE_RESULTS };

/* What Linux makes of one of perf's names. */
struct generic_row {
	uint64_t offcore;
	uint32_t config; /* 0 if there is no such event */
	uint16_t row;
	bool meaningless; /* EINVAL rather than ENOENT */
};

struct catalogue {
	const char *text;
	const struct group *groups;
	const struct mask_row *rows;
	const struct part *parts;
	const struct key *keys;
	const struct generic_row *generic;
	uint64_t default_request, default_response;
	uint16_t offcore_row; /* the last row */
	uint8_t part_count;
	uint8_t key_bits;
};

extern const struct catalogue p4pmu_knl_catalogue, p4pmu_crestmont_catalogue;

#endif
