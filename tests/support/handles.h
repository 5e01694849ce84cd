/* Counters and samplers on the scripted kernel. Sizes of options are set here, and a failure is
 * in fake->why. */
#ifndef P4PMU_TEST_HANDLES_H
#define P4PMU_TEST_HANDLES_H

#include "kernel.h"

#include "backend/counters.h"
#include "backend/perf/sample/sampler.h"

#define SCOPE(...) (&(struct p4pmu_scope){ .size = sizeof(struct p4pmu_scope), __VA_ARGS__ })
#define PERF(...)                                                                                  \
	(&(struct p4pmu_perf_options){ .size = sizeof(struct p4pmu_perf_options), __VA_ARGS__ })

int fake_parse(struct fake *fake, const char *text, struct p4pmu_event *events, size_t capacity);

int fake_try(struct fake *fake, struct p4pmu_counters **counters, const char *text,
	     struct p4pmu_counters_options options);
int fake_try_sampler(struct fake *fake, struct p4pmu_sampler **sampler, const char *text,
		     struct p4pmu_sampler_options options);

/* The same, when the open must succeed. */
struct p4pmu_counters *fake_counters(struct fake *fake, const char *text,
				     struct p4pmu_counters_options options);
struct p4pmu_sampler *fake_sampler(struct fake *fake, const char *text,
				   struct p4pmu_sampler_options options);

/* Close, and check that nothing is left open or mapped. */
void fake_close(struct fake *fake, struct p4pmu_counters *counters);
void fake_close_sampler(struct fake *fake, struct p4pmu_sampler *sampler);

/* The open must fail with `code`, say `words` and leak nothing. */
void fake_refuses(struct fake *fake, const char *text, struct p4pmu_counters_options options,
		  int code, const char *words);
void fake_refuses_sampler(struct fake *fake, const char *text, struct p4pmu_sampler_options options,
			  int code, const char *words);

const char *notes_of(const struct p4pmu_counters *counters, const struct p4pmu_count *counts);

/* With "", there must be none. */
void assert_notes(const struct p4pmu_sampler *sampler, const char *part);

#define assert_count(result, wanted_count, wanted_state)                                           \
	do {                                                                                       \
		assert_int_equal((result).count, wanted_count);                                    \
		assert_int_equal((result).state, wanted_state);                                    \
	} while (0)

#endif
