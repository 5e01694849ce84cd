/* Where the parts of a perf record lie. The numbers are Linux's ABI (linux/perf_event.h). */
#ifndef P4PMU_CORE_SAMPLE_RECORD_H
#define P4PMU_CORE_SAMPLE_RECORD_H

#include <p4pmu/record.h>

#include "core/base/util.h"

#define BIG_ENDIAN_MACHINE (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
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
	PART_IDENTIFIER = 1 << 16,

	/* One word each. Other records end with the first set, if the event asks for it. */
	TRAILER_PARTS = PART_TID | PART_TIME | PART_ID | PART_STREAM | PART_CPU | PART_IDENTIFIER,
	FIXED_PARTS = TRAILER_PARTS | PART_IP | PART_ADDRESS | PART_PERIOD,
	VARIABLE_PARTS = PART_VALUES | PART_CHAIN | PART_RAW | PART_BRANCHES,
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

struct MAY_ALIAS layout {
	uint64_t period;      /* of a sample that states none */
	uint32_t parts;	      /* enum sample_part; what follows the branches is not decoded */
	uint32_t trailer;     /* the parts at the end of other records */
	uint32_t fixed_words; /* of a sample, with its header */
	uint32_t read_parts;
	uint32_t event;
	bool has_top;
	uint8_t logged, log_width;
	/* Where Linux puts each of the `values` values that the caller asked for, or NULL. */
	const uint16_t *value_slot;
	uint32_t values;
};

int p4pmu_layout_init(struct layout *layout, const struct p4pmu_ring_source *source,
		      struct p4pmu_error *why);

/* Decode any record, whose stated length is known to be there. False if its parts overrun it. */
bool p4pmu_record_decode(const struct layout *layout, const record_word *words,
			 struct p4pmu_record *record);

/* Whether the parts behind the fixed ones fit in a sample of `length` bytes. */
bool p4pmu_sample_fits(const struct layout *layout, const record_word *words, size_t length);

static inline struct record_header header_of(const record_word *words)
{
	struct record_header header;

	memcpy(&header, words, sizeof header);
	return header;
}

/* Stores are what decoding costs, so they go two words at a time where the machine can. */
typedef uint64_t __attribute__((vector_size(16), aligned(_Alignof(uint64_t)))) MAY_ALIAS word_pair;

_Static_assert(offsetof(struct p4pmu_record, bytes) == 4 * sizeof(word_pair), "four pairs");

/* What records get from their layout, as a value that can stay in registers. */
struct stamp {
	const struct layout *layout;
	uint64_t period;
	uint64_t event; /* in the reserved half of the CPU's word */
};

static inline struct stamp stamp_of(const struct layout *layout)
{
	return (struct stamp){ layout, layout->period,
			       (uint64_t)layout->event << (BIG_ENDIAN_MACHINE ? 0 : 32) };
}

/* Fill all of `record`, with the one-word `parts` taken from `at`. For constant `parts` this comes
 * down to a few moves, since the struct has the order of the usual sample. */
static ALWAYS_INLINE void decode_fixed(struct stamp stamp, uint32_t parts, const record_word *words,
				       const record_word *at, struct p4pmu_record *record)
{
	const word_pair kept = { UINT64_MAX, BIG_ENDIAN_MACHINE ? BITS(63, 32) : BITS(31, 0) };
	word_pair *pairs = (word_pair *)record;

	uint64_t id = parts & PART_IDENTIFIER ? *at++ : 0;
	uint64_t ip = parts & PART_IP ? *at++ : 0;
	uint64_t thread = parts & PART_TID ? *at++ : 0;
	uint64_t time = parts & PART_TIME ? *at++ : 0;
	uint64_t address = parts & PART_ADDRESS ? *at++ : 0;

	id = parts & PART_ID ? *at++ : id;
	at += !!(parts & PART_STREAM);

	uint64_t cpu = parts & PART_CPU ? *at++ : 0;
	uint64_t period = parts & PART_PERIOD ? *at : stamp.period;

	pairs[0] = parts & PART_IDENTIFIER && !(parts & PART_ID) ? *(const word_pair *)words
								 : (word_pair){ *words, id };
	pairs[1] = (word_pair){ ip, thread };
	pairs[2] = ((word_pair){ time, cpu } & kept) | (word_pair){ 0, stamp.event };
	pairs[3] = (word_pair){ period, address };
	record->bytes = words;
	record->layout = stamp.layout;
}

#endif
