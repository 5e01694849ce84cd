/* A Linux that says what a test tells it to, with two CPUs and a root user. */
#ifndef P4PMU_TEST_SAMPLE_SCRIPTED_H
#define P4PMU_TEST_SAMPLE_SCRIPTED_H

#include "backend/perf/sample/sampler.h"
#include "ring.h"

/* CPUID signatures. */
enum { NO_TABLES = 0x306c3, PENTIUM4 = 0xf41, KNIGHTS_LANDING = 0x50671, SIERRA_FOREST = 0xa06f3 };

struct opened {
	struct perf_event_attr attr;
	int fd; /* -1 once it is closed */
	int pid, cpu;
	const struct opened *leader, *output;
	bool enabled, ever_enabled;
	struct perf_event_mmap_page *page;
	uint64_t count, running_ns, lost; /* what read() gives */
};

/* Start from { .signature = ... }. */
struct script {
	struct os os;
	uint32_t signature;
	const char *const *files; /* path, text, and so on until NULL; a folder lists its names */
	bool before_6_0;
	int gone_thread;
	size_t lockable;	      /* bytes that may be mapped; 0 is any number */
	unsigned failing_call, calls; /* opens, maps, ioctls and reads of events count from 1 */

	size_t locked;
	const char *open_file;
	struct opened opened[128];
	size_t count;
};

/* An event's id is its place in `opened` plus this. */
enum { FIRST_ID = 1000 };

int script_open(struct script *script, struct p4pmu_sampler **sampler, const char *events,
		struct p4pmu_sampler_options options, struct p4pmu_error *why);
struct p4pmu_sampler *script_sampler(struct script *script, const char *events,
				     struct p4pmu_sampler_options options);

/* Descriptor number `index` among those that are still open. */
struct opened *script_event(struct script *script, size_t index);
size_t script_open_count(const struct script *script);

/* Close the sampler, and check that nothing is left open or mapped. */
void script_close(struct script *script, struct p4pmu_sampler *sampler);

void assert_notes(const struct p4pmu_sampler *sampler, const char *part);

#endif
