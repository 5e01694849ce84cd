/* ring_vs_bare_loop: the time that p4pmu_ring_read() takes to decode samples, over that of a loop
 * written for their one layout. Both drain half of the sampler's default ring, as at a wake-up,
 * check lengths, join the record that wraps, free the space and use the same six fields. */
#include <linux/perf_event.h>
#include <string.h>

#include <p4pmu/record.h>

#include "timing.h"

enum { PAGE = 4096, RING = 64 * PAGE, BATCH = 64, LAPS = 10, ROUNDS = 3000 };

struct sample {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t period;
};

enum { SAMPLES = RING / sizeof(struct sample) };

static const struct perf_event_attr attr = {
	.freq = 1,
	.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
		       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
};

/* Fill the ring from its middle on, so that one sample wraps. The samples and one short record of
 * another type make a whole lap, so moving the head on by a lap offers them all again. */
static void fill(struct perf_event_mmap_page *page)
{
	unsigned char *data = (unsigned char *)page + PAGE;
	struct perf_event_header other = { PERF_RECORD_SWITCH, 0, RING % sizeof(struct sample) };
	size_t at = RING / 2;

	page->data_offset = PAGE;
	page->data_size = RING;
	page->data_head = page->data_tail = at;
	for (uint32_t i = 0; i < SAMPLES; i++) {
		struct sample sample = {
			.header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof sample },
			.ip = 0x401000 + i * 37 % 4096,
			.pid = 100,
			.tid = 100 + i % 4,
			.time = UINT64_C(250000) * i,
			.cpu = i % 2,
			.period = 100000 + i,
		};

		for (size_t byte = 0; byte < sizeof sample; byte += 8, at += 8)
			memcpy(data + at % RING, (const char *)&sample + byte, 8);
	}
	memcpy(data + at % RING, &other, sizeof other);
}

#define USE(s) ((s)->ip + (s)->pid + (s)->tid + (s)->time + (s)->cpu + (s)->period)

static __attribute__((noinline)) uint64_t drain_by_hand(void *context)
{
	static uint64_t joined[65536 / 8];
	struct perf_event_mmap_page *page = context;
	const unsigned char *data = (const unsigned char *)page + PAGE;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = page->data_tail, sum = 0;

	while (tail != head) {
		size_t offset = tail % RING;
		const struct sample *sample = (const void *)(data + offset);
		size_t length = sample->header.size;

		if (!length || length > head - tail)
			abort();
		if (offset + length > RING) {
			memcpy(joined, sample, RING - offset);
			memcpy((char *)joined + RING - offset, data, offset + length - RING);
			sample = (const void *)joined;
		}
		if (sample->header.type == PERF_RECORD_SAMPLE)
			sum += USE(sample);
		tail += length;
	}
	__atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
	return sum;
}

static __attribute__((noinline)) uint64_t drain_by_library(void *ring)
{
	struct p4pmu_record records[BATCH];
	uint64_t sum = 0;
	int count;

	while ((count = p4pmu_ring_read(ring, records, BATCH, NULL)) > 0)
		for (int i = 0; i < count; i++)
			if (records[i].type == P4PMU_RECORD_SAMPLE)
				sum += USE(&records[i]);
	return sum;
}

struct contender {
	uint64_t (*drain)(void *context);
	void *context;
	struct perf_event_mmap_page *page;
	uint64_t sum;
	double best;
};

static void run_round(struct contender *contender)
{
	double start = now();

	for (int lap = 0; lap < LAPS; lap++) {
		contender->page->data_head += RING;
		contender->sum += contender->drain(contender->context);
	}

	double each = (now() - start) / LAPS / SAMPLES;

	if (contender->best == 0 || each < contender->best)
		contender->best = each;
}

int main(void)
{
	static _Alignas(PAGE) union {
		struct perf_event_mmap_page page;
		unsigned char bytes[PAGE + RING];
	} mappings[2];
	static uint64_t memory[P4PMU_RING_SIZE_MAX / 8];
	struct p4pmu_ring_source source = {
		.size = sizeof source,
		.attr = &attr,
		.attr_size = sizeof attr,
		.mapping = &mappings[1],
		.mapping_size = sizeof mappings[1],
	};
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_ring *ring;

	fill(&mappings[0].page);
	fill(&mappings[1].page);
	if (p4pmu_ring_attach(&ring, memory, sizeof memory, &source, &why) < 0)
		give_up(why.message);

	struct contender bare = { drain_by_hand, &mappings[0], &mappings[0].page, 0, 0 };
	struct contender ours = { drain_by_library, ring, &mappings[1].page, 0, 0 };

	for (int round = 0; round < ROUNDS; round++) {
		run_round(&bare);
		run_round(&ours);
	}
	if (!bare.sum || bare.sum != ours.sum)
		give_up("the two loops saw different samples");
	fprintf(stderr, "# a sample takes %.2f ns, and %.2f ns by hand\n", ours.best, bare.best);
	printf("ring_vs_bare_loop %.2f\n", ours.best / bare.best);
	return 0;
}
