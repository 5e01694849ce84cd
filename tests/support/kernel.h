/* A scripted Linux: files, a processor and perf events that a test sets up and looks into. */
#ifndef P4PMU_TEST_FAKE_H
#define P4PMU_TEST_FAKE_H

#include "test.h"

#include "backend/counters.h"
#include "backend/host/host.h"
#include "backend/perf/perf.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"
#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"
#define STATUS "/proc/thread-self/status"
#define TRACEFS "/sys/kernel/tracing/events"

/* CPUID.1:EAX */
enum { PRESCOTT = 0xf41, KNIGHTS_LANDING = 0x50671, SKYLAKE = 0x506e3 };

struct fake_event {
	struct perf_event_attr attr;
	int pid, cpu;
	int ran_on; /* the caller's only CPU when the event was enabled, or -1 */
	struct fake_event *leader;
	bool open, enabled;
	uint64_t value, enabled_ns, running_ns;
	struct perf_event_mmap_page page;
};

struct fake {
	struct os os;

	struct fake_file {
		char path[160];
		const char *text;
		int error; /* of opening it */
	} files[64];
	size_t file_count;
	const char *reading;

	bool intel;
	uint32_t leaves[0x20][4];
	const char *platform;
	struct cpus affinity, cpuset;

	struct fake_event events[512]; /* in the order opened; never reused */
	size_t event_count;
	/* Gives the errno with which to refuse an event, or 0. */
	int (*refuse)(struct fake *fake, const struct fake_event *event);
	int refusal;	    /* the errno for every event */
	size_t group_limit; /* most members of a group; 0 is any number */
	/* Call number `fail_in` from now on perf events or the affinity fails with `fail_with`. */
	unsigned fail_in;
	int fail_with;
	int read_error;

	bool offers_rdpmc;
	uint64_t pmc, tsc;
	unsigned reads, rdpmcs, mappings, descriptors;
	struct p4pmu_error why;
};

/* Root on two CPUs of an Intel processor. There is one fake, which each call renews. */
struct fake *fake_new(uint32_t signature);

/* Add or replace a file; NULL removes it. Folders are implied. */
struct fake_file *fake_file(struct fake *fake, const char *path, const char *text);
void fake_unprivileged(struct fake *fake, const char *paranoid);
void fake_hybrid(struct fake *fake);

/* Let time pass for the enabled groups, in which each event gains `count`. */
void fake_run(struct fake *fake, uint64_t ns, uint64_t count);

/* Event number `index` among those that are open. */
struct fake_event *fake_open_event(struct fake *fake, size_t index);

int fake_parse(struct fake *fake, const char *text, struct p4pmu_event *events, size_t capacity);

/* Open counters with `options`, whose size is set here. */
int fake_try(struct fake *fake, struct p4pmu_counters **counters, const char *text,
	     struct p4pmu_counters_options options);
struct p4pmu_counters *fake_counters(struct fake *fake, const char *text,
				     struct p4pmu_counters_options options);

/* Close, and check that nothing is left open or mapped. */
void fake_close(struct fake *fake, struct p4pmu_counters *counters);

/* The open must fail with `code`, say `words` and leak nothing. */
void fake_refuses(struct fake *fake, const char *text, struct p4pmu_counters_options options,
		  int code, const char *words);

const char *notes_of(const struct p4pmu_counters *counters, const struct p4pmu_count *counts);

#define DEFAULTS ((struct p4pmu_counters_options){ 0 })
#define WITH(...) ((struct p4pmu_counters_options){ __VA_ARGS__ })
#define SCOPE(...) (&(struct p4pmu_scope){ .size = sizeof(struct p4pmu_scope), __VA_ARGS__ })

#define assert_count(result, wanted_count, wanted_state)                                           \
	do {                                                                                       \
		assert_int_equal((result).count, wanted_count);                                    \
		assert_int_equal((result).state, wanted_state);                                    \
	} while (0)

#endif
