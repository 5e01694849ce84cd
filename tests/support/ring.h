/* Linux's side of a ring buffer, built from its own header. */
#ifndef P4PMU_TEST_FAKE_RING_H
#define P4PMU_TEST_FAKE_RING_H

#include <linux/perf_event.h>

#include <p4pmu/record.h>

#include "test.h"

enum { CONTROL_BYTES = 4096 };
/* PERF_FORMAT_LOST, which older headers lack. */
enum { FORMAT_LOST = 1 << 4 };

/* Two 32-bit fields as the word that they share. */
static inline uint64_t halves(uint32_t first, uint32_t second)
{
	uint64_t word;

	memcpy(&word, (const uint32_t[]){ first, second }, sizeof word);
	return word;
}

/* The flags of a branch entry, laid out by the compiler as Linux's are. */
#define BRANCH_FLAGS(...) flags_word((struct perf_branch_entry){ __VA_ARGS__ })

static inline uint64_t flags_word(struct perf_branch_entry entry)
{
	uint64_t words[3];

	memcpy(words, &entry, sizeof words);
	return words[2];
}

/* Exactly as long as it says, so that a sanitizer sees any read past the end. */
static inline struct perf_event_mmap_page *new_mapping(size_t data_size)
{
	struct perf_event_mmap_page *page = calloc(1, CONTROL_BYTES + data_size);

	if (!page)
		FAIL_TEST("out of memory");
	page->data_offset = CONTROL_BYTES;
	page->data_size = data_size;
	return page;
}

static inline void write_bytes(struct perf_event_mmap_page *page, const void *bytes, size_t size)
{
	unsigned char *data = (unsigned char *)page + page->data_offset;

	for (size_t i = 0; i < size; i++)
		memcpy(data + page->data_head++ % page->data_size, (const char *)bytes + i, 1);
}

static inline void write_record(struct perf_event_mmap_page *page, uint32_t type,
				const uint64_t *words, size_t count)
{
	struct perf_event_header header = { type, PERF_RECORD_MISC_USER,
					    (uint16_t)(8 + 8 * count) };

	write_bytes(page, &header, sizeof header);
	write_bytes(page, words, 8 * count);
}

#define WRITE(page, type, ...)                                                                     \
	write_record(page, type, (const uint64_t[]){ __VA_ARGS__ },                                \
		     LENGTH(((const uint64_t[]){ __VA_ARGS__ })))

struct fake_ring {
	struct perf_event_mmap_page *page;
	struct p4pmu_ring *ring;
	void *memory;
};

static inline struct p4pmu_ring_source source_of(struct perf_event_mmap_page *page,
						 const struct perf_event_attr *attr)
{
	return (struct p4pmu_ring_source){ .size = sizeof(struct p4pmu_ring_source),
					   .attr = attr,
					   .attr_size = sizeof *attr,
					   .mapping = page,
					   .mapping_size =
						   CONTROL_BYTES + (size_t)page->data_size };
}

static inline struct fake_ring attach_source(struct p4pmu_ring_source source)
{
	struct fake_ring fake = { .page = source.mapping, .memory = malloc(p4pmu_ring_size()) };
	struct p4pmu_error why = NEW_ERROR;

	assert_ok(p4pmu_ring_attach(&fake.ring, fake.memory, p4pmu_ring_size(), &source, &why),
		  why);
	return fake;
}

/* An empty ring of `size` bytes whose next record will be at `position`. */
static inline struct fake_ring new_ring(struct perf_event_attr attr, size_t size, uint64_t position)
{
	struct perf_event_mmap_page *page = new_mapping(size);

	page->data_head = page->data_tail = position;
	return attach_source(source_of(page, &attr));
}

static inline void free_ring(struct fake_ring fake)
{
	free(fake.page);
	free(fake.memory);
}

static inline struct p4pmu_record read_one(struct fake_ring fake)
{
	struct p4pmu_record record;

	memset(&record, 0xee, sizeof record);
	assert_int_equal(p4pmu_ring_read(fake.ring, &record, 1, NULL), 1);
	return record;
}

static inline void assert_corrupt(struct fake_ring fake)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_record record;

	assert_int_equal(p4pmu_ring_read(fake.ring, &record, 1, &why), P4PMU_E_CORRUPT);
	assert_contains(why.message, "open the event again");
}

#endif
