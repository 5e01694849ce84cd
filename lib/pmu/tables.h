/* What the tables of tools/generate_tables.py have in every family. A string is an offset into one
 * text, so loading relocates no array. Row 0 and key 0 stand for "none". FIELDS in
 * tools/tables/statements.py has the width of each member, here and in a family's header: change
 * both together. */
#ifndef P4PMU_PMU_TABLES_H
#define P4PMU_PMU_TABLES_H

#include "core/event/event.h"

struct name_key {
	uint16_t name;
	uint8_t length;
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
static inline uint32_t hash_name(struct token name, unsigned bits)
{
	const uint32_t golden_ratio = 0x9e3779b1;
	size_t last = name.length - 1;
	uint32_t mixed = letter_at(name, 0) | letter_at(name, last / 2) << 8 |
			 letter_at(name, last * 3 / 4) << 16 | letter_at(name, last) << 24;

	mixed += (uint32_t)name.length * 0x10101;
	return mixed * golden_ratio >> (32 - bits);
}

/* The index of a name's key, in any letter case; 0 if there is none. */
static inline unsigned find_name(const struct name_table *table, struct token name)
{
	if (!name.length)
		return 0;
	for (uint32_t bucket = hash_name(name, table->hash_bits); table->buckets[bucket];
	     bucket = (bucket + 1) % (1U << table->hash_bits)) {
		const struct name_key *key = &table->keys[table->buckets[bucket]];

		if (token_spells(name, table->text + key->name, key->length))
			return table->buckets[bucket];
	}
	return 0;
}

/* A byte, so that memchr() can search the masks of an event. It is the same in either letter case,
 * and with libpfm4's '_' for a dot. The generator has the same hash. */
static inline uint8_t mask_hash(struct token name)
{
	if (!name.length)
		return 0;
	uint32_t middle =
		name.at[name.length / 2] == '.' ? '_' | 0x20 : letter_at(name, name.length / 2);

	return (uint8_t)(name.length * 37 + letter_at(name, 0) * 9 + middle * 5 +
			 letter_at(name, name.length - 1));
}

/* The first index from `start` on that has this hash, or `end`. */
static inline unsigned next_with_hash(const uint8_t *hashes, unsigned start, unsigned end,
				      uint8_t hash)
{
	const uint8_t *found = memchr(hashes + start, hash, end - start);

	return found ? (unsigned)(found - hashes) : end;
}

enum { HARDWARE_ROWS = 10, CACHES = 7, CACHE_OPS = 3, CACHE_RESULTS = 2 };
enum { GENERIC_ROWS = HARDWARE_ROWS + CACHES * CACHE_OPS * CACHE_RESULTS };

/* The place of one of perf's hardware and cache events in a table of them. One more place, which
 * is marked meaningless, stands for every config outside perf's numbering. */
static inline unsigned generic_index(uint32_t type, uint64_t config)
{
	unsigned cache = config & 0xff, op = config >> 8 & 0xff, result = config >> 16 & 0xff;

	if (type == TYPE_HARDWARE)
		return config < HARDWARE_ROWS ? (unsigned)config : GENERIC_ROWS;
	if (cache >= CACHES || op >= CACHE_OPS || result >= CACHE_RESULTS)
		return GENERIC_ROWS;
	return HARDWARE_ROWS + (cache * CACHE_OPS + op) * CACHE_RESULTS + result;
}

#endif
