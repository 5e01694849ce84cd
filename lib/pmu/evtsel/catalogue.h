/* The event lists that the build generates from the .events files. Related models share one
 * catalogue, and each has some of its rows. */
#ifndef P4PMU_PMU_EVTSEL_CATALOGUE_H
#define P4PMU_PMU_EVTSEL_CATALOGUE_H

#include "pmu/tables.h"

/* The BASE of BASE.MASK. Its name is the key of the same number, and its rows end where those of
 * the next begin. Base 0 has the rows without a name. */
struct base_event {
	uint16_t first_row, description;
	uint16_t last_nameless; /* the last of its rows that has no name, or 0 */
};

/* BASE.MASK. The row with an empty name is what the base means alone. */
struct mask_row {
	uint16_t name;
	uint16_t code; /* the config's bits 15-0; of a synonym, the row that it stands for */
	uint16_t traits, base;
};

/* The rest of a row. Few of these serve many rows. */
struct traits {
	uint64_t value;	       /* of its extra register */
	uint32_t upper_config; /* the config's bits 47-16 */
	uint16_t description, errata;
	uint16_t counters; /* the general counters that the vendor allows it; 0 is all */
	uint8_t offcore;   /* which table has its requests and responses, or 0 */
	uint8_t field; /* the bits of the umask that its name speaks of, if others name the rest */
	bool precise : 1;   /* PEBS gives its exact address */
	bool pebs_only : 1; /* it counts only with PEBS */
	bool alone : 1;	    /* the vendor wants no other event beside it */
	bool deprecated : 1;
	bool combines : 1; /* it may be named together with others that do */
	bool unlisted : 1;
	bool unconfirmed : 1; /* the vendor does not list its config */
	bool synonym : 1;
	bool second : 1; /* a synonym that asks for the second offcore register */
};

/* An offcore request or response. */
struct offcore_part {
	uint64_t value;
	uint16_t name, description;
	bool exclusive; /* it excludes the others of its kind */
	bool unlisted;
};

/* A listed pair whose value is not that of its two parts. */
struct offcore_pair {
	uint64_t value;
	uint8_t request, response;
};

/* The parts of one offcore event, numbered from 0. The requests come first. */
struct offcore {
	uint64_t snoops;   /* what an unlisted response gets if it has none of these bits */
	uint16_t requests; /* the bits of a value that are requests */
	uint16_t first_part, first_pair, pair_count;
	/* For each request, a mark for each response: 'x' if the vendor lists the pair, 'd' if as
	 * deprecated, or '.'. The letter is a capital if the pair is among `pairs`. */
	uint16_t marks;
	uint16_t second_name; /* of the event on the second register */
	uint8_t part_count, request_count;
	uint8_t default_request, default_response; /* 1 + the part, or 0 */
	bool bare;				   /* the name alone is listed, with the value 0 */
	bool keyed;				   /* pairs are spelled :request=A:response=B */
};

struct catalogue {
	struct name_table names; /* its text has the names of masks and parts too */
	const char *words;	 /* the other strings */
	const struct base_event *bases;
	const struct mask_row *rows;
	const struct traits *traits;
	const struct offcore *offcores;
	const struct offcore_part *parts;
	const uint16_t *part_lists; /* indices of parts */
	const struct offcore_pair *pairs;
	const uint8_t *row_hashes,
		*part_hashes; /* mask_hash() of each of rows, and of part_lists */
	uint32_t names_size;
	uint16_t row_count;
};

/* In place of a generic event's row: Linux answers EINVAL, not "unsupported". */
enum { MEANINGLESS = 0xffff };

/* One model's events. */
struct event_list {
	const struct catalogue *catalogue;
	const uint8_t *has;	 /* a bit for each row */
	const uint16_t *generic; /* rows, by generic_index() */
	uint16_t offcore_row;	 /* the one to decode with, or 0 */
};

static inline bool list_has(const struct event_list *list, unsigned row)
{
	return list->has[row / 8] >> row % 8 & 1;
}

static inline const struct traits *traits_at(const struct catalogue *catalogue, unsigned row)
{
	return &catalogue->traits[catalogue->rows[row].traits];
}

/* The row that a synonym stands for; any other row itself. */
static inline unsigned target_of(const struct catalogue *catalogue, unsigned row)
{
	return traits_at(catalogue, row)->synonym ? catalogue->rows[row].code : row;
}

static inline uint64_t config_at(const struct catalogue *catalogue, unsigned row)
{
	return (uint64_t)traits_at(catalogue, row)->upper_config << 16 | catalogue->rows[row].code;
}

static inline const char *mask_name(const struct catalogue *catalogue, unsigned row)
{
	return catalogue->names.text + catalogue->rows[row].name;
}

static inline const char *base_name(const struct catalogue *catalogue, unsigned row)
{
	return catalogue->names.text + catalogue->names.keys[catalogue->rows[row].base].name;
}

static inline bool is_listed(const struct traits *traits)
{
	return !traits->synonym && !traits->unlisted;
}

static inline const struct offcore_part *part_at(const struct catalogue *catalogue,
						 const struct offcore *offcore, unsigned part)
{
	return &catalogue->parts[catalogue->part_lists[offcore->first_part + part]];
}

/* The rows of a base that a model has. */
// NOLINTBEGIN(bugprone-macro-parentheses): `row` is declared here
#define FOR_EACH_ROW(list, base, row)                                                              \
	for (unsigned row = (list)->catalogue->bases[base].first_row;                              \
	     row < (list)->catalogue->bases[(base) + 1].first_row; row++)                          \
		if (list_has(list, row))
// NOLINTEND(bugprone-macro-parentheses)

#endif
