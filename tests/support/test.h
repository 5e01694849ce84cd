/* What every CMocka test includes. */
#ifndef P4PMU_TEST_H
#define P4PMU_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <p4pmu/error.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define TEST(name) static void name(void **state __attribute__((unused)))
#define NEW_ERROR ((struct p4pmu_error){ .size = sizeof(struct p4pmu_error) })

/* A struct p4pmu_KIND_options with its size set, as in OPTIONS(plan, .flags = P4PMU_PLAN_SPLIT). */
#define OPTIONS(kind, ...)                                                                         \
	((struct p4pmu_##kind##_options){ .size = sizeof(struct p4pmu_##kind##_options),           \
					  __VA_ARGS__ })
#define DEFAULTS(kind) OPTIONS(kind, )

/* CMocka's failures jump away, which analysers cannot see without the abort(). */
#define FAIL_TEST(...)                                                                             \
	do {                                                                                       \
		fail_msg(__VA_ARGS__);                                                             \
		abort();                                                                           \
	} while (0)

#define assert_contains(text, part)                                                                \
	do {                                                                                       \
		if (!strstr(text, part))                                                           \
			FAIL_TEST("\"%s\" lacks \"%s\"", text, part);                              \
	} while (0)

/* For a call that takes &why: shows the message if it fails. */
#define assert_ok(call, why)                                                                       \
	do {                                                                                       \
		if ((call) < 0)                                                                    \
			FAIL_TEST("%s: %s", #call, (why).message);                                 \
	} while (0)

/* A missing prerequisite is a visible skip, and under CI a failure. */
#define skip_missing(what)                                                                         \
	do {                                                                                       \
		if (getenv("CI"))                                                                  \
			FAIL_TEST("missing prerequisite: %s", what);                               \
		print_message("missing prerequisite: %s\n", what);                                 \
		skip();                                                                            \
	} while (0)

/* SplitMix64: the same numbers on every host. */
static inline uint64_t random_next(uint64_t *seed)
{
	uint64_t mixed = *seed += UINT64_C(0x9e3779b97f4a7c15);

	mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
	return mixed ^ mixed >> 31;
}

static inline unsigned random_below(uint64_t *seed, size_t limit)
{
	if (!limit)
		FAIL_TEST("there is nothing to draw from");
	return (unsigned)(random_next(seed) % limit);
}

/* Open a file of test data, by its path below tests/. */
static inline FILE *open_data(const char *path)
{
	const char *source = getenv("P4PMU_SOURCE");
	char whole[4096];

	snprintf(whole, sizeof whole, "%s/tests/%s", source ? source : ".", path);
	FILE *file = fopen(whole, "r");
	if (!file)
		FAIL_TEST("cannot open %s; set P4PMU_SOURCE to the source tree", whole);
	return file;
}

/* One line of a tab-separated data file. */
struct row {
	char line[4096];
	char *cell[40];
	size_t cells;
};

/* Read the next row, passing over comments. False at the end. */
static inline bool read_row(FILE *file, struct row *row)
{
	do {
		if (!fgets(row->line, sizeof row->line, file))
			return false;
	} while (row->line[0] == '#' || row->line[0] == '\n');
	row->line[strcspn(row->line, "\n")] = '\0';
	row->cells = 0;
	for (char *rest = row->line; rest && row->cells < LENGTH(row->cell);)
		row->cell[row->cells++] = strsep(&rest, "\t");
	return true;
}

static inline uint64_t cell_number(const struct row *row, size_t column)
{
	return strtoull(row->cell[column], NULL, 0);
}

#endif
