/* What the tables of tools/generate_tables.py have in every family. A string is an offset into one
 * text, so loading relocates no array. Row 0 and key 0 stand for "none". The generator's FIELDS
 * has the width of each member, here and in a family's header: change both together. */
#ifndef P4PMU_PMU_TABLES_H
#define P4PMU_PMU_TABLES_H

#include "core/event/event.h"

/* A name, and what it stands for. */
struct name_key {
	uint16_t name;
	uint16_t target; /* an index; `kind` says into which of the family's arrays */
	uint8_t length;
	uint8_t scope; /* for a mask, the number of its event; otherwise 0 */
	uint8_t kind;
};

/* A hash table. It is less than half full, so every search ends. */
struct name_table {
	const char *text;
	const struct name_key *keys;
	const uint16_t *buckets; /* indices of keys */
	uint8_t hash_bits;
};

/* A letter gives the same in either case. */
static inline uint32_t letter_at(struct token name, size_t at)
{
	return (uint8_t)name.at[at] | 0x20;
}

/* Four letters and the length tell most names apart, and cost less than reading every letter. The
 * generator has the same hash. */
static inline uint32_t hash_name(unsigned scope, struct token name, unsigned bits)
{
	const uint32_t golden_ratio = 0x9e3779b1;
	size_t last = name.length - 1;
	uint32_t mixed = letter_at(name, 0) | letter_at(name, last / 2) << 8 |
			 letter_at(name, last * 3 / 4) << 16 | letter_at(name, last) << 24;

	mixed += (scope * 64 + (uint32_t)name.length) * 0x10101;
	return mixed * golden_ratio >> (32 - bits);
}

/* Find a name in any letter case; NULL if the scope lacks it. */
static inline const struct name_key *find_name(const struct name_table *table, unsigned scope,
					       struct token name)
{
	if (!name.length)
		return NULL;
	for (uint32_t bucket = hash_name(scope, name, table->hash_bits); table->buckets[bucket];
	     bucket = (bucket + 1) % (1U << table->hash_bits)) {
		const struct name_key *key = &table->keys[table->buckets[bucket]];
		const char *text = table->text + key->name;

		/* Most names are written as listed, and memcmp() is the faster test. */
		if (key->length == name.length && key->scope == scope &&
		    (!memcmp(name.at, text, name.length) || token_is(name, text)))
			return key;
	}
	return NULL;
}

enum { HARDWARE_ROWS = 10, CACHES = 7, CACHE_OPS = 3, CACHE_RESULTS = 2 };
enum { GENERIC_ROWS = HARDWARE_ROWS + CACHES * CACHE_OPS * CACHE_RESULTS };

/* What Linux programs for one of perf's hardware and cache events. */
struct generic_row {
	uint64_t offcore;
	uint32_t config; /* 0 if there is no such event */
	uint16_t row;
	bool meaningless; /* Linux answers EINVAL, not "unsupported" */
};

/* One more row, marked meaningless, stands for every config outside perf's numbering. */
static inline const struct generic_row *find_generic(const struct generic_row *rows, uint32_t type,
						     uint64_t config)
{
	unsigned cache = config & 0xff, op = config >> 8 & 0xff, result = config >> 16 & 0xff;

	if (type == TYPE_HARDWARE)
		return &rows[config < HARDWARE_ROWS ? config : GENERIC_ROWS];
	if (cache >= CACHES || op >= CACHE_OPS || result >= CACHE_RESULTS)
		return &rows[GENERIC_ROWS];
	return &rows[HARDWARE_ROWS + (cache * CACHE_OPS + op) * CACHE_RESULTS + result];
}

#endif
