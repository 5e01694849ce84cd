/* Ring records. The same bytes must decode alike wherever in the ring they lie, wrapped or not. */
#include <linux/perf_event.h>

#include "fuzz.h"

enum { PAGE = 4096, RING = 4096 };

static uint64_t fold(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = hash * 1099511628211 + ((const uint8_t *)bytes)[i];
	return hash;
}

/* Fold a part, which must lie within its record. */
static uint64_t fold_part(uint64_t hash, const struct p4pmu_record *record, const void *part,
			  size_t size)
{
	size_t offset = (uintptr_t)part - (uintptr_t)record->bytes;

	REQUIRE(!size || (offset <= record->length && size <= record->length - offset));
	return fold(hash, part, size);
}

static uint64_t digest_contents(uint64_t hash, const struct p4pmu_record *record)
{
	struct p4pmu_sample sample = { .size = sizeof sample };
	struct p4pmu_mapping mapping = { .size = sizeof mapping, .path = "" };
	struct p4pmu_switch change = { .size = sizeof change };
	const int results[] = { p4pmu_record_sample(record, &sample),
				p4pmu_record_mapping(record, &mapping),
				p4pmu_record_switch(record, &change) };

	hash = fold(hash, results, sizeof results);
	hash = fold_part(hash, record, sample.raw, sample.raw_size);
	hash = fold_part(hash, record, sample.registers,
			 8 * (size_t)__builtin_popcountll(sample.register_mask));
	hash = fold_part(hash, record, sample.stack, sample.stack_size);
	hash = fold_part(hash, record, mapping.path, strlen(mapping.path));
	hash = fold(hash, &mapping, offsetof(struct p4pmu_mapping, path));
	return fold(hash, &change, sizeof change);
}

static uint64_t digest_record(uint64_t hash, const struct p4pmu_record *record)
{
	struct p4pmu_branch branches[P4PMU_MAX_BRANCHES];
	struct p4pmu_count values[4];
	const uint64_t *chain;
	uint64_t top;
	int links = p4pmu_record_chain(record, &chain),
	    held = p4pmu_record_values(record, values, 4);
	int taken = p4pmu_record_branches(record, branches, P4PMU_MAX_BRANCHES, &top);

	REQUIRE(links >= 0 && held >= 0 && taken >= 0 &&
		links * 8 + held * 8 + taken * 24 <= record->length);
	hash = fold(hash, record, offsetof(struct p4pmu_record, bytes));
	hash = fold(hash, chain, (size_t)links * sizeof *chain);
	hash = fold(hash, values, (size_t)(held < 4 ? held : 4) * sizeof *values);
	return fold(hash, branches, (size_t)taken * sizeof *branches);
}

static uint64_t digest(struct p4pmu_ring_source source, struct input stream, size_t start,
		       size_t batch)
{
	static uint64_t memory[P4PMU_RING_SIZE_MAX / 8];
	struct perf_event_mmap_page *page = calloc(1, PAGE + RING);
	struct p4pmu_record records[8];
	struct p4pmu_ring *ring;
	size_t used = 0;
	uint64_t hash = 0;

	REQUIRE(page);
	page->data_offset = PAGE;
	page->data_size = RING;
	page->data_tail = start;
	page->data_head = start + stream.size;
	for (size_t i = 0; i < stream.size; i++)
		((uint8_t *)page)[PAGE + (start + i) % RING] = stream.data[i];
	source.mapping = page;
	source.mapping_size = PAGE + RING;
	int count = p4pmu_ring_attach(&ring, memory, sizeof memory, &source, NULL);
	while (count >= 0 && (count = p4pmu_ring_read(ring, records, batch, NULL)) > 0) {
		for (int i = 0; i < count; used += records[i++].length) {
			REQUIRE(records[i].length && used + records[i].length <= stream.size);
			REQUIRE(!memcmp(records[i].bytes, stream.data + used, records[i].length));
			hash = digest_contents(digest_record(hash, &records[i]), &records[i]);
		}
	}
	REQUIRE(count < 0 || (used == stream.size && page->data_tail == page->data_head));
	free(page);
	return fold(hash, &count, sizeof count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	uint64_t choice = take_number(&input, 3);
	struct perf_event_attr attr = { .sample_period = 1,
					.freq = choice & 1,
					.sample_id_all = choice >> 1 & 1,
					.build_id = choice >> 20 & 1,
					.sample_regs_user = choice >> 21 };
	struct p4pmu_ring_source source = { .size = sizeof source,
					    .attr_size = sizeof attr,
					    .attr = &attr,
					    .logged = choice >> 2 & 7,
					    .log_width = choice >> 5 & 7 };

	attr.sample_type = take_number(&input, 4);
	attr.read_format = take_number(&input, 1);
	attr.branch_sample_type = take_number(&input, 3);
	if (input.size <= RING)
		REQUIRE(digest(source, input, 0, 8) == digest(source, input,
							      RING - (choice >> 8 & 0x1ff) * 8,
							      1 + (choice >> 17 & 7)));
	return 0;
}
