/* Reading a perf ring buffer: Linux moves the head, we move the tail. */
#include "core/sample/ring.h"

#include "core/base/error.h"

/* Words of the control page. */
enum { PAGE_HEAD = 128, PAGE_TAIL, PAGE_DATA_OFFSET, PAGE_DATA_SIZE, PAGE_WORDS };
enum { LARGEST_RING = 1 << 30 };

struct MAY_ALIAS attached_ring {
	struct p4pmu_ring ring;
	record_word joined[LONGEST_RECORD / 8];
};

_Static_assert(sizeof(struct attached_ring) <= P4PMU_RING_SIZE_MAX, "the published ceiling");

/* A 32-bit machine shares only the low half of a position, which it can load in one piece. */
static ring_position *position_in(record_word *word)
{
	return (ring_position *)word + (BIG_ENDIAN_MACHINE && UINTPTR_MAX == UINT32_MAX);
}

int p4pmu_ring_init(struct p4pmu_ring *ring, const struct p4pmu_ring_source *source,
		    record_word *joined, struct p4pmu_error *why)
{
	record_word *page = source->mapping;

	if (!page || (uintptr_t)page % _Alignof(uint64_t) || source->mapping_size < PAGE_WORDS * 8)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the ring's mapping is NULL, misaligned or too short; give what mmap() "
			    "returned, with its length");

	uint64_t offset = page[PAGE_DATA_OFFSET], size = page[PAGE_DATA_SIZE];

	if (size < 8 || size > LARGEST_RING || size & (size - 1) || offset % 8 ||
	    offset < PAGE_WORDS * 8 || offset > source->mapping_size ||
	    size > source->mapping_size - offset)
		return FAIL(why, P4PMU_E_CORRUPT,
			    "the control page describes no ring within the mapping; map one page "
			    "more than a power of two, at most 1 GiB, on Linux 4.1 or later");

	*ring = (struct p4pmu_ring){
		.shared_head = position_in(page + PAGE_HEAD),
		.shared_tail = position_in(page + PAGE_TAIL),
		.data = (const unsigned char *)page + offset,
		.size = (size_t)size,
		.tail = *position_in(page + PAGE_TAIL),
		.joined = joined,
	};
	return p4pmu_record_layout_init(&ring->layout, source, why);
}

size_t p4pmu_ring_size(void)
{
	return sizeof(struct attached_ring);
}

int p4pmu_ring_attach(struct p4pmu_ring **ring, void *memory, size_t size,
		      const struct p4pmu_ring_source *source, struct p4pmu_error *why)
{
	struct attached_ring *attached = memory;
	struct p4pmu_ring_source ours;
	int status;

	if (!ring)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "there is nowhere to put the ring; give a pointer");
	*ring = NULL;
	if ((status = p4pmu_check_memory(memory, size, sizeof *attached, why)) ||
	    (status = p4pmu_copy_in(&ours, sizeof ours, source, "p4pmu_ring_source", why)) ||
	    (status = p4pmu_ring_init(&attached->ring, &ours, attached->joined, why)))
		return status;
	*ring = &attached->ring;
	return 0;
}

/* The fast path: decode plain samples for as long as they follow each other within `bytes`. Their
 * length is known beforehand, so no load waits for the one before it. */
static ALWAYS_INLINE size_t decode_run(const struct record_layout *layout, uint32_t parts,
				       const record_word *words, size_t bytes,
				       struct p4pmu_record *records, size_t capacity)
{
	const size_t stride = 1 + bit_count(parts);
	const uint64_t period = layout->period, event = layout->event;
	const struct record_header wanted = { P4PMU_RECORD_SAMPLE, 0, (uint16_t)(stride * 8) };
	const struct record_header checked = { UINT32_MAX, 0, UINT16_MAX };
	const struct p4pmu_record *end = records + MIN(capacity, bytes / (stride * 8));
	struct p4pmu_record *record = records;
	uint64_t header, mask;

	/* One comparison checks a header's type and length, and ignores its misc bits. */
	memcpy(&header, &wanted, sizeof header);
	memcpy(&mask, &checked, sizeof mask);
	for (; record < end && (*words & mask) == header; record++, words += stride)
		decode_fixed(layout, period, event, parts, words, words + 1, record);
	return (size_t)(record - records);
}

/* The layouts that the sampler and perf use by default get a loop of their own. */
static size_t decode_plain_samples(const struct record_layout *layout, const record_word *words,
				   size_t bytes, struct p4pmu_record *records, size_t capacity)
{
	enum { PERF = PART_IP | PART_TID | PART_TIME, OURS = PERF | PART_IDENTIFIER | PART_CPU };

	switch (layout->parts) {
	case PERF:
		return decode_run(layout, PERF, words, bytes, records, capacity);
	case PERF | PART_PERIOD:
		return decode_run(layout, PERF | PART_PERIOD, words, bytes, records, capacity);
	case OURS:
		return decode_run(layout, OURS, words, bytes, records, capacity);
	case OURS | PART_PERIOD:
		return decode_run(layout, OURS | PART_PERIOD, words, bytes, records, capacity);
	default:
		return decode_run(layout, layout->parts, words, bytes, records, capacity);
	}
}

/* Decode whatever lies at the tail. False if it is damaged. */
static bool decode_next(struct p4pmu_ring *ring, size_t unread, struct p4pmu_record *record)
{
	size_t offset = ring->tail & (ring->size - 1), before_end = ring->size - offset;
	const record_word *words = (const void *)(ring->data + offset);
	size_t length = header_of(words).length;

	if (!length || length % 8 || length > unread)
		return false;
	/* One read covers at most one lap, so at most one of its records is joined. */
	if (length > before_end) {
		memcpy(ring->joined, words, before_end);
		memcpy(ring->joined + before_end / 8, ring->data, length - before_end);
		words = ring->joined;
	}
	if (!p4pmu_record_decode(&ring->layout, words, record))
		return false;
	ring->tail += length;
	return true;
}

static int corrupt(const struct p4pmu_ring *ring, const char *what, struct p4pmu_error *why)
{
	return FAIL(why, P4PMU_E_CORRUPT,
		    "the ring buffer has %s at byte %zu; check that it has one reader and one "
		    "record layout, and open the event again",
		    what, (size_t)(ring->tail & (ring->size - 1)));
}

int p4pmu_ring_read(struct p4pmu_ring *ring, struct p4pmu_record *records, size_t capacity,
		    struct p4pmu_error *why)
{
	if (!ring || (!records && capacity))
		return FAIL(why, P4PMU_E_ARGUMENT, "the ring or the array of records is NULL");

	/* The last call's records were the caller's until now. */
	__atomic_store_n(ring->shared_tail, ring->tail, __ATOMIC_RELEASE);
	const ring_position head = __atomic_load_n(ring->shared_head, __ATOMIC_ACQUIRE);
	size_t count = 0;

	if (head - ring->tail > ring->size || (head | ring->tail) % 8)
		return corrupt(ring, "a head that does not match its tail", why);

	while (count < capacity && ring->tail != head) {
		if (!(ring->layout.parts & VARIABLE_PARTS)) {
			size_t offset = ring->tail & (ring->size - 1);
			size_t run = decode_plain_samples(
				&ring->layout, (const void *)(ring->data + offset),
				MIN(head - ring->tail, ring->size - offset), records + count,
				capacity - count);

			count += run;
			ring->tail += run * ring->layout.fixed_words * 8;
			if (count == capacity || ring->tail == head)
				break;
		}
		/* The good records before a damaged one are handed out first. */
		if (!decode_next(ring, head - ring->tail, &records[count]))
			return count ? (int)count : corrupt(ring, "a damaged record", why);
		count++;
	}
	return (int)count;
}
