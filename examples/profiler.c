/* A sampling profiler for the calling thread: where in this program does the time go?
 * `addr2line -f -e PROGRAM OFFSET` turns an offset into a function and a line. */
#include <inttypes.h>
#include <stdio.h>

#include <p4pmu/sampler.h>

enum { SLOT_BYTES = 16, SLOTS = 65536, BATCH = 64, TOP = 5 };

extern const char __executable_start[]; /* from the linker */

/* Samples for each 16 bytes of this program. The last slot is for all other code. */
static uint64_t hits[SLOTS + 1];

static int collect(struct p4pmu_sampler *sampler, struct p4pmu_error *why)
{
	struct p4pmu_record records[BATCH];
	int count;

	while ((count = p4pmu_sampler_read(sampler, records, BATCH, why)) > 0) {
		for (int i = 0; i < count; i++) {
			uint64_t slot =
				(records[i].ip - (uintptr_t)__executable_start) / SLOT_BYTES;

			if (records[i].type == P4PMU_RECORD_SAMPLE)
				hits[slot < SLOTS ? slot : SLOTS]++;
		}
	}
	return count;
}

/* The work to profile: the steps that Collatz's rule takes from each of 50,000 numbers to 1. */
static uint64_t work(uint64_t first)
{
	uint64_t steps = 0;

	for (uint64_t start = first; start < first + 50000; start++)
		for (uint64_t n = start; n > 1; steps++)
			n = n % 2 ? 3 * n + 1 : n / 2;
	return steps;
}

static void print_hottest(uint64_t samples)
{
	for (int rank = 0; rank < TOP; rank++) {
		size_t best = 0;

		for (size_t slot = 1; slot < SLOTS; slot++)
			best = hits[slot] > hits[best] ? slot : best;
		if (hits[best])
			printf("%5.1f%%  offset %#zx\n", 100.0 * hits[best] / samples,
			       best * SLOT_BYTES);
		hits[best] = 0;
	}
}

int main(void)
{
	struct p4pmu_sampler_options options = { .size = sizeof options, .frequency = 1000 };
	struct p4pmu_sampler_info info = { .size = sizeof info };
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_sampler *sampler;
	uint64_t steps = 0;
	int status = p4pmu_sampler_open(&sampler, "cpu-clock:u", &options, &why);

	if (status == 0)
		status = p4pmu_sampler_start(sampler, &why);
	for (uint64_t first = 1; status == 0 && first < 1000000; first += 50000) {
		steps += work(first);
		status = collect(sampler, &why);
	}
	if (status == 0)
		status = p4pmu_sampler_stop(sampler, &why);
	if (status == 0)
		status = collect(sampler, &why);
	p4pmu_sampler_describe(sampler, &info);
	p4pmu_sampler_close(sampler);
	if (status < 0) {
		fprintf(stderr, "%s\n", why.message);
		return status == P4PMU_E_PERMISSION || status == P4PMU_E_UNSUPPORTED ? 77 : 1;
	}
	printf("%" PRIu64 " steps, %" PRIu64 " samples, %" PRIu64 " lost\n", steps, info.samples,
	       info.lost);
	print_hottest(info.samples);
	return info.samples ? 0 : 1;
}
