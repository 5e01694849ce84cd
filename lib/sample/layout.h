/* Where the parts of a perf record lie. The numbers are Linux's ABI (linux/perf_event.h). */
#ifndef P4PMU_SAMPLE_LAYOUT_H
#define P4PMU_SAMPLE_LAYOUT_H

#include <p4pmu/record.h>

#include "core/util.h"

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
	/* Linux goes by the order of opening, our callers by the order that they asked in. */
	uint8_t log_slot[P4PMU_MAX_LOGGED]; /* the slot of each logging event */
	const uint16_t *value_slot;	    /* the same for `values` values, or NULL */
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

/* Fill all of `record`, with the one-word `parts` taken from `at`. Always inlined: for constant
 * `parts` it comes down to a few moves. */
static inline __attribute__((always_inline)) void
decode_fixed(const struct layout *layout, uint32_t parts, const record_word *words,
	     const record_word *at, struct p4pmu_record *restrict record)
{
	memcpy(record, words, sizeof(struct record_header));
	record->id = parts & PART_IDENTIFIER ? *at++ : 0;
	record->ip = parts & PART_IP ? *at++ : 0;
	uint64_t thread = parts & PART_TID ? *at++ : 0;
	memcpy((char *)record + offsetof(struct p4pmu_record, pid), &thread, sizeof thread);
	record->time = parts & PART_TIME ? *at++ : 0;
	record->address = parts & PART_ADDRESS ? *at++ : 0;
	if (parts & PART_ID)
		record->id = *at++;
	if (parts & PART_STREAM)
		at++;
	record->cpu = 0;
	if (parts & PART_CPU)
		memcpy(&record->cpu, at++, sizeof record->cpu);
	record->event = layout->event;
	record->period = parts & PART_PERIOD ? *at : layout->period;
	record->lost = 0;
	record->bytes = words;
	record->layout = layout;
}

#endif
