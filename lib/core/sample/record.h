/* Where the parts of a perf record lie. The numbers are Linux's ABI (linux/perf_event.h). */
#ifndef P4PMU_CORE_SAMPLE_RECORD_H
#define P4PMU_CORE_SAMPLE_RECORD_H

#include <p4pmu/record.h>

#include "core/base/util.h"

/* Records are made of aligned 64-bit words, in memory of any declared type. */
typedef uint64_t MAY_ALIAS record_word;

enum sample_part {
	PART_IP = 1 << 0,
	PART_TID = 1 << 1,
	PART_TIME = 1 << 2,
	PART_ADDRESS = 1 << 3,
	PART_VALUES = 1 << 4,
	PART_CHAIN = 1 << 5,
	PART_ID = 1 << 6,
	PART_CPU = 1 << 7,
	PART_PERIOD = 1 << 8,
	PART_STREAM = 1 << 9,
	PART_RAW = 1 << 10,
	PART_BRANCHES = 1 << 11,
	PART_REGISTERS = 1 << 12,
	PART_STACK = 1 << 13,
	PART_WEIGHT = 1 << 14,
	PART_DATA_SOURCE = 1 << 15,
	PART_IDENTIFIER = 1 << 16,
	PART_WEIGHTS = 1 << 24, /* three, in the word of PART_WEIGHT */

	/* One word each. Other records end with the TRAILER_PARTS, if the event asks for it. */
	TRAILER_PARTS = PART_TID | PART_TIME | PART_ID | PART_STREAM | PART_CPU | PART_IDENTIFIER,
	FIXED_PARTS = TRAILER_PARTS | PART_IP | PART_ADDRESS | PART_PERIOD,
	VARIABLE_PARTS = PART_VALUES | PART_CHAIN | PART_RAW | PART_BRANCHES,
	/* They follow the branches, and are looked at only when the caller asks for them. */
	LATE_PARTS = PART_REGISTERS | PART_STACK | PART_WEIGHT | PART_WEIGHTS | PART_DATA_SOURCE,
};

enum read_part {
	READ_ENABLED = 1 << 0,
	READ_RUNNING = 1 << 1,
	READ_ID = 1 << 2,
	READ_GROUP = 1 << 3,
	READ_LOST = 1 << 4,
	READ_PARTS = (1 << 5) - 1,
};

struct record_header {
	uint32_t type;
	uint16_t misc, length;
};

struct MAY_ALIAS record_layout {
	uint64_t period;      /* of a sample that states none */
	uint32_t parts;	      /* enum sample_part, without the LATE_PARTS */
	uint32_t trailer;     /* the parts at the end of other records */
	uint32_t fixed_words; /* of a sample, with its header */
	uint32_t read_parts;  /* enum read_part */
	uint32_t event;	      /* for p4pmu_record::event */
	bool has_top; /* a branch stack comes with the hardware's index of its newest entry */
	uint8_t logged, log_width; /* how many counts each branch has, and the bits of each */
	/* Where Linux puts each of the `values` values that the caller asked for, or NULL. */
	const uint16_t *value_places;
	uint32_t values;
	uint32_t late_parts;
	uint64_t register_mask;
	bool has_build_ids;
};

int p4pmu_record_layout_init(struct record_layout *layout, const struct p4pmu_ring_source *source,
			     struct p4pmu_error *why);

/* Decode any record, whose stated length is known to be there. False if its parts overrun it. */
bool p4pmu_record_decode(const struct record_layout *layout, const record_word *words,
			 struct p4pmu_record *record);

static inline bool record_has_type(const struct p4pmu_record *record, enum p4pmu_record_type type)
{
	return record && record->type == type && record->layout;
}

static inline struct record_header header_of(const record_word *words)
{
	struct record_header header;

	memcpy(&header, words, sizeof header);
	return header;
}

/* Decoding is mostly stores, so the first 64 bytes of a p4pmu_record are filled in four of 16. */
typedef uint64_t __attribute__((vector_size(16), aligned(_Alignof(uint64_t)))) MAY_ALIAS word_pair;

struct MAY_ALIAS record_pairs {
	word_pair header_and_id, ip_and_thread, time_and_cpu, period_and_address;
};

_Static_assert(offsetof(struct p4pmu_record, bytes) == sizeof(struct record_pairs), "the same");

/* Fill all of `record`, with the one-word `parts` taken from `at`. For constant `parts` this comes
 * down to a few moves, since the struct has the order of the usual sample. The layout's period and
 * event come as values, because the compiler would load them again after each store. */
static ALWAYS_INLINE void decode_fixed(const struct record_layout *layout, uint64_t period,
				       uint64_t event, uint32_t parts, const record_word *words,
				       const record_word *at, struct p4pmu_record *record)
{
	/* Linux's CPU number fills half of its word, and our `event` takes the other half. */
	const word_pair keep_cpu = { UINT64_MAX, BIG_ENDIAN_MACHINE ? BITS(63, 32) : BITS(31, 0) };
	const word_pair add_event = { 0, BIG_ENDIAN_MACHINE ? event : event << 32 };
	bool id_follows_header = parts & PART_IDENTIFIER && !(parts & PART_ID);
	struct record_pairs *pairs = (struct record_pairs *)record;

	uint64_t id = parts & PART_IDENTIFIER ? *at++ : 0;
	uint64_t ip = parts & PART_IP ? *at++ : 0;
	uint64_t thread = parts & PART_TID ? *at++ : 0;
	uint64_t time = parts & PART_TIME ? *at++ : 0;
	uint64_t address = parts & PART_ADDRESS ? *at++ : 0;
	id = parts & PART_ID ? *at++ : id;
	at += !!(parts & PART_STREAM);
	uint64_t cpu = parts & PART_CPU ? *at++ : 0;
	period = parts & PART_PERIOD ? *at : period;

	pairs->header_and_id =
		id_follows_header ? *(const word_pair *)words : (word_pair){ *words, id };
	pairs->ip_and_thread = (word_pair){ ip, thread };
	pairs->time_and_cpu = ((word_pair){ time, cpu } & keep_cpu) | add_event;
	pairs->period_and_address = (word_pair){ period, address };
	record->bytes = words;
	record->layout = layout;
}

#endif
