/* Filling the caller's error record. Every function takes a NULL record. */
#ifndef P4PMU_CORE_BASE_ERROR_H
#define P4PMU_CORE_BASE_ERROR_H

#include "core/base/text.h"

/* Whether there is a record to fill. No release's was shorter than one that ends with `message`. */
static inline bool error_is_wanted(const struct p4pmu_error *why)
{
	return why && why->size >= offsetof(struct p4pmu_error, message) + sizeof why->message;
}

void p4pmu_error_set(struct p4pmu_error *why, int code, const char *format, ...) COLD
	PRINTF_LIKE(3, 4);

/* Clear the record, write "cause; cure" and yield the code. A macro, so that analysers see that
 * the result is a failure; `code` is evaluated twice. */
#define FAIL(why, code, ...) (p4pmu_error_set(why, code, __VA_ARGS__), (code))

/* Clear the record and give its message to write into: for our own words, never the user's. */
struct text p4pmu_error_begin(struct p4pmu_error *why, int code);

/* These add to a record that FAIL() has just filled. */
void p4pmu_error_append(struct p4pmu_error *why, const char *format, ...) COLD PRINTF_LIKE(2, 3);
void p4pmu_error_prepend(struct p4pmu_error *why, const char *subject) COLD;
void p4pmu_error_span(struct p4pmu_error *why, size_t offset, size_t length) COLD;
void p4pmu_error_event(struct p4pmu_error *why, size_t index);
void p4pmu_error_only_event(struct p4pmu_error *why, size_t index) COLD;
void p4pmu_error_register(struct p4pmu_error *why, const char *name);
void p4pmu_error_errno(struct p4pmu_error *why, int os_error) COLD;
/* Appends " (did you mean NAME?)" if a name was near enough. */
void p4pmu_error_suggest(struct p4pmu_error *why, const struct nearest *nearest) COLD;
/* Suggest the nearest of a list of names, then list them all. name_at() is NULL past the last. */
void p4pmu_error_choices(struct p4pmu_error *why, struct token typo,
			 const char *(*name_at)(const void *list, size_t index),
			 const void *list) COLD;

#endif
