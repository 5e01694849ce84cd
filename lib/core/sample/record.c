/* Decoding one record. No count inside a record is trusted before it is checked against the
 * record's length. */
#include "core/sample/record.h"

#include "core/base/error.h"
#include "core/base/perf_attr.h"

enum { SMALLEST_ATTR = 64, BRANCH_WORDS = 3, DEFAULT_LOG_WIDTH = 2 };
/* Where an attr has sample_regs_user. */
enum { REGISTER_MASK_OFFSET = 80 };
/* The word before a sample's registers. */
enum { NO_REGISTERS, REGISTERS_32, REGISTERS_64 };

#define ATTR_BUILD_ID BIT_FIELD(34, 1)

/* The last word of a struct perf_branch_entry. */
#define ENTRY_MISPREDICTED BIT_FIELD(0, 1)
#define ENTRY_PREDICTED BIT_FIELD(1, 1)
#define ENTRY_CYCLES BIT_FIELD(4, 16)
#define ENTRY_TYPE BIT_FIELD(20, 4)

int p4pmu_record_layout_init(struct record_layout *layout, const struct p4pmu_ring_source *source,
			     struct p4pmu_error *why)
{
	struct perf_attr attr = { 0 };

	if (!source->attr || source->attr_size < SMALLEST_ATTR)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the ring has no perf_event_attr; give the one that opened the event, "
			    "with its size");
	memcpy(&attr, source->attr, MIN(sizeof attr, source->attr_size));

	uint32_t parts = attr.sample_type & (FIXED_PARTS | VARIABLE_PARTS);
	uint32_t width = source->log_width ? source->log_width : DEFAULT_LOG_WIDTH;
	bool logs = attr.branch_sample_type & P4PMU_BRANCH_COUNTERS;

	if (source->logged > P4PMU_MAX_LOGGED || width > 8)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "a branch holds at most %d counts of 8 bits; log fewer events",
			    P4PMU_MAX_LOGGED);
	if (parts & PART_VALUES && attr.read_format & ~(uint64_t)READ_PARTS)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "read_format has bits that this release does not know; clear them");
	if (attr.flags & ATTR_WRITE_BACKWARD)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "the ring is written backward; clear write_backward");

	*layout = (struct record_layout){
		.period = attr.flags & ATTR_FREQ ? 0 : attr.sample_period,
		.parts = parts,
		.trailer = attr.flags & ATTR_SAMPLE_ID_ALL ? parts & TRAILER_PARTS : 0,
		.fixed_words = 1 + bit_count(parts & FIXED_PARTS),
		.read_parts = attr.read_format & READ_PARTS,
		.has_top = attr.branch_sample_type & P4PMU_BRANCH_HW_INDEX,
		.logged = (uint8_t)(source->logged ? source->logged : logs),
		.log_width = (uint8_t)width,
		.late_parts = attr.sample_type & LATE_PARTS,
		.has_build_ids = attr.flags & ATTR_BUILD_ID,
	};
	if (source->attr_size >= REGISTER_MASK_OFFSET + sizeof layout->register_mask)
		memcpy(&layout->register_mask, (const char *)source->attr + REGISTER_MASK_OFFSET,
		       sizeof layout->register_mask);
	return 0;
}

/* The words of a record that are still to be read. */
struct cursor {
	const record_word *at;
	size_t left;
};

struct list {
	const record_word *entries;
	size_t count;
};

/* The parts of a sample whose size varies. */
struct variable_parts {
	struct list values, chain, branches;
	const record_word *times, *top, *raw;
	struct cursor rest; /* the LATE_PARTS */
};

static bool skip(struct cursor *cursor, size_t words)
{
	if (words > cursor->left)
		return false;
	cursor->at += words;
	cursor->left -= words;
	return true;
}

/* A count, `gap` other words, then that many entries of `width` words. */
static inline bool take_list(struct cursor *cursor, size_t gap, size_t width, struct list *list)
{
	if (!cursor->left || *cursor->at > cursor->left)
		return false;
	list->count = (size_t)*cursor->at;
	if (!skip(cursor, 1 + gap))
		return false;
	list->entries = cursor->at;
	return skip(cursor, list->count * width);
}

static size_t value_words(const struct record_layout *layout)
{
	return 1 + !!(layout->read_parts & READ_ID) + !!(layout->read_parts & READ_LOST);
}

static bool take_values(const struct record_layout *layout, struct cursor *cursor,
			struct variable_parts *found)
{
	size_t times =
		!!(layout->read_parts & READ_ENABLED) + !!(layout->read_parts & READ_RUNNING);

	if (!cursor->left)
		return false;
	found->times = cursor->at + 1;
	if (layout->read_parts & READ_GROUP)
		return take_list(cursor, times, value_words(layout), &found->values) &&
		       (!layout->value_places || found->values.count >= layout->values);
	found->values = (struct list){ cursor->at, 1 };
	return skip(cursor, times + value_words(layout));
}

static bool take_raw(struct cursor *cursor, struct variable_parts *found)
{
	uint32_t bytes;

	if (!cursor->left)
		return false;
	found->raw = cursor->at;
	memcpy(&bytes, cursor->at, sizeof bytes);
	return skip(cursor, (size_t)(((uint64_t)bytes + sizeof bytes + 7) / 8));
}

static bool take_branches(const struct record_layout *layout, struct cursor *cursor,
			  struct variable_parts *found)
{
	/* Linux leaves the index out of an empty stack, asked for or not. */
	bool has_top = layout->has_top && cursor->left && *cursor->at;

	if (has_top)
		found->top = cursor->at + 1;
	return take_list(cursor, has_top, BRANCH_WORDS + !!layout->logged, &found->branches);
}

static ALWAYS_INLINE bool locate(const struct record_layout *layout, const record_word *words,
				 size_t length, struct variable_parts *found)
{
	struct cursor cursor = { words, length / 8 };

	*found = (struct variable_parts){ 0 };
	bool fits = skip(&cursor, layout->fixed_words) &&
		    (!(layout->parts & PART_VALUES) || take_values(layout, &cursor, found)) &&
		    (!(layout->parts & PART_CHAIN) || take_list(&cursor, 0, 1, &found->chain)) &&
		    (!(layout->parts & PART_RAW) || take_raw(&cursor, found)) &&
		    (!(layout->parts & PART_BRANCHES) || take_branches(layout, &cursor, found));

	found->rest = cursor;
	return fits;
}

/* The words that we read behind the header of a record that is not a sample. */
static const uint8_t body_words[] = {
	[P4PMU_RECORD_LOST] = 2,
	[P4PMU_RECORD_THROTTLE] = 3,
	[P4PMU_RECORD_UNTHROTTLE] = 3,
	[P4PMU_RECORD_LOST_SAMPLES] = 1,
};

bool p4pmu_record_decode(const struct record_layout *layout, const record_word *words,
			 struct p4pmu_record *record)
{
	struct record_header header = header_of(words);
	size_t count = header.length / 8, trailer = bit_count(layout->trailer);

	if (header.type == P4PMU_RECORD_SAMPLE) {
		struct variable_parts found;

		if (!locate(layout, words, header.length, &found))
			return false;
		decode_fixed(layout, layout->period, layout->event, layout->parts, words, words + 1,
			     record);
		return true;
	}

	size_t body = header.type < ARRAY_SIZE(body_words) ? body_words[header.type] : 0;
	if (count < 1 + body + trailer)
		return false;
	/* A trailer has the order of a sample, but for the identifier, which comes last. */
	decode_fixed(layout, layout->period, layout->event, layout->trailer & ~PART_IDENTIFIER,
		     words, words + count - trailer, record);
	if (layout->trailer & PART_IDENTIFIER)
		record->id = words[count - 1];
	record->period = 0;
	if (header.type == P4PMU_RECORD_LOST_SAMPLES) {
		record->period = words[1];
	} else if (header.type == P4PMU_RECORD_LOST) {
		record->id = words[1];
		record->period = words[2];
	} else if (header.type == P4PMU_RECORD_THROTTLE || header.type == P4PMU_RECORD_UNTHROTTLE) {
		record->time = words[1];
		record->id = words[2];
	}
	return true;
}

static ALWAYS_INLINE bool locate_in(const struct p4pmu_record *record, struct variable_parts *found)
{
	return record_has_type(record, P4PMU_RECORD_SAMPLE) &&
	       locate(record->layout, record->bytes, record->length, found);
}

int p4pmu_record_chain(const struct p4pmu_record *record, const uint64_t **chain)
{
	struct variable_parts found;

	if (!locate_in(record, &found))
		found.chain = (struct list){ 0 };
	if (chain)
		*chain = found.chain.entries;
	return (int)found.chain.count;
}

int p4pmu_record_values(const struct p4pmu_record *record, struct p4pmu_count *values,
			size_t capacity)
{
	struct variable_parts found;

	if (!locate_in(record, &found) || !found.values.count)
		return 0;

	const struct record_layout *layout = record->layout;
	size_t count = layout->value_places ? layout->values : found.values.count;
	const record_word *time = found.times;
	struct p4pmu_count value = { 0 };

	if (layout->read_parts & READ_ENABLED)
		value.enabled_ns = *time++;
	if (layout->read_parts & READ_RUNNING)
		value.running_ns = *time;
	/* Without both times nothing can be scaled, and the value stands as it is. */
	bool timed = layout->read_parts & READ_ENABLED && layout->read_parts & READ_RUNNING;

	for (size_t i = 0; values && i < MIN(count, capacity); i++) {
		size_t at = layout->value_places ? layout->value_places[i] : i;

		if (at >= found.values.count)
			return 0;
		value.count = value.raw = found.values.entries[at * value_words(layout)];
		values[i] = value;
		if (timed)
			p4pmu_count_interval(NULL, &value, &values[i]);
	}
	return (int)count;
}

static void decode_log(const struct record_layout *layout, uint64_t word,
		       struct p4pmu_branch *branch)
{
	unsigned most = (1U << layout->log_width) - 1;

	branch->logged = layout->logged;
	for (unsigned i = 0; i < layout->logged; i++) {
		branch->counts[i] = word >> i * layout->log_width & most;
		branch->saturated |= (branch->counts[i] == most) << i;
	}
}

int p4pmu_record_branches(const struct p4pmu_record *record, struct p4pmu_branch *branches,
			  size_t capacity, uint64_t *top)
{
	struct variable_parts found;

	if (top)
		*top = UINT64_MAX;
	if (!locate_in(record, &found) || !found.branches.count)
		return 0;
	if (top && found.top)
		*top = *found.top;

	const struct record_layout *layout = record->layout;
	const record_word *entry = found.branches.entries;
	const record_word *logs = entry + found.branches.count * BRANCH_WORDS;
	size_t count = branches ? MIN(found.branches.count, capacity) : 0;

	for (size_t i = 0; i < count; i++, entry += BRANCH_WORDS) {
		branches[i] = (struct p4pmu_branch){
			.from = entry[0],
			.to = entry[1],
			.flags = (entry[2] & ENTRY_MISPREDICTED ? P4PMU_BRANCH_WAS_MISPREDICTED
								: 0) |
				 (entry[2] & ENTRY_PREDICTED ? P4PMU_BRANCH_WAS_PREDICTED : 0),
			.cycles = field_get(entry[2], ENTRY_CYCLES),
			.type = field_get(entry[2], ENTRY_TYPE),
		};
		if (layout->logged)
			decode_log(layout, logs[i], &branches[i]);
	}
	return (int)count;
}

static bool take_word(struct cursor *cursor, uint64_t *word)
{
	if (cursor->left)
		*word = *cursor->at;
	return skip(cursor, 1);
}

static bool take_registers(struct cursor *cursor, uint64_t mask, struct p4pmu_sample *sample)
{
	uint64_t kind;

	if (!take_word(cursor, &kind) || kind > REGISTERS_64)
		return false;
	if (kind == NO_REGISTERS)
		return true;
	sample->register_bits = kind == REGISTERS_32 ? 32 : 64;
	sample->register_mask = mask;
	sample->registers = cursor->at;
	return skip(cursor, bit_count(mask));
}

/* The size of the room, and unless that is 0 the room and how much of it Linux could fill. */
static bool take_stack(struct cursor *cursor, struct p4pmu_sample *sample)
{
	uint64_t room, filled;

	if (!take_word(cursor, &room) || room % 8 || room / 8 > cursor->left)
		return false;
	if (!room)
		return true;

	const record_word *stack = cursor->at;

	if (!skip(cursor, (size_t)(room / 8)) || !take_word(cursor, &filled) || filled > room)
		return false;
	sample->stack = filled ? stack : NULL;
	sample->stack_size = (size_t)filled;
	return true;
}

static bool take_late_parts(const struct record_layout *layout, struct cursor *cursor,
			    struct p4pmu_sample *sample)
{
	const uint32_t parts = layout->late_parts;

	if ((parts & PART_REGISTERS && !take_registers(cursor, layout->register_mask, sample)) ||
	    (parts & PART_STACK && !take_stack(cursor, sample)) ||
	    (parts & (PART_WEIGHT | PART_WEIGHTS) && !take_word(cursor, &sample->weight)))
		return false;
	if (parts & PART_WEIGHTS) {
		sample->weight3 = (uint16_t)(sample->weight >> 48);
		sample->weight2 = (uint16_t)(sample->weight >> 32);
		sample->weight &= UINT32_MAX;
	}
	return !(parts & PART_DATA_SOURCE) || take_word(cursor, &sample->data_source);
}

int p4pmu_record_sample(const struct p4pmu_record *record, struct p4pmu_sample *sample)
{
	struct p4pmu_sample ours = { 0 };
	struct variable_parts found;

	if (!locate_in(record, &found))
		return 0;
	if (!take_late_parts(record->layout, &found.rest, &ours))
		return P4PMU_E_CORRUPT;
	if (found.raw) {
		memcpy(&ours.raw_size, found.raw, sizeof ours.raw_size);
		ours.raw = (const char *)found.raw + sizeof ours.raw_size;
	}
	return p4pmu_copy_out(sample, &ours, sizeof ours) < 0 ? P4PMU_E_ARGUMENT : 1;
}
