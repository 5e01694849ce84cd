/* Seeded random groups that use none of the library's tables. ask_kernel.c opens them and prints
 * the kernel's answers, and test_kernel.c compares our verdicts with those. A change here needs a
 * new data/kernel_answers.tsv. */
#ifndef P4PMU_TEST_RANDOM_GROUPS_H
#define P4PMU_TEST_RANDOM_GROUPS_H

#include <p4pmu/event.h>

#include "support/test.h"

enum { MOST_MEMBERS = 16 };

#define PICK(seed, array) (array)[random_below(seed, LENGTH(array))]

static inline bool one_in(uint64_t *seed, unsigned chances)
{
	return !random_below(seed, chances);
}

/* What most members of one group are like, so that they compete. */
enum theme { MIXED, CONSTRAINED, FIXED_COUNTERS, EXTRA_REGISTERS, TOP_DOWN, PRECISE, THEMES };

static inline void draw_generic(uint64_t *seed, struct p4pmu_config *config)
{
	if (one_in(seed, 2)) {
		config->type = 0;
		config->config = random_below(seed, 10);
		return;
	}
	config->type = 3;
	config->config = random_below(seed, 7);
	config->config |= random_below(seed, 3) << 8;
	config->config |= random_below(seed, 2) << 16;
}

static inline uint64_t draw_any_code(uint64_t *seed)
{
	uint64_t code = 1 + random_below(seed, 0xff);

	return code | 0x100U << random_below(seed, 8);
}

static inline void draw_extra(uint64_t *seed, struct p4pmu_config *config)
{
	static const uint16_t codes[] = {
		0x1b7, 0x1b7, 0x1bb, 0x2b7,  0x12a, 0x12a, 0x12b,  0x1c6,
		0x2c6, 0x3c6, 0x4c2, 0x40ad, 0x1cd, 0x5d0, 0x100b, 0x127
	};
	static const uint32_t values[] = { 0, 1, 4, 8, 0x11, 0x12, 0x10001, 0x10002, 0x400106 };

	config->config = PICK(seed, codes);
	config->config1 = PICK(seed, values);
	if (one_in(seed, 6))
		config->config1 |= UINT64_C(1) << random_below(seed, 64);
}

static inline void draw_intel(uint64_t *seed, enum theme theme, struct p4pmu_config *config)
{
	static const uint16_t fixed[] = { 0xc0,	 0xc0, 0x3c,  0x3c,  0x300, 0x13c, 0x1c0,
					  0x100, 0x73, 0x19c, 0x2c2, 0x400, 0x500, 0x200 };
	/* Each has a rule of its own on some core. */
	static const uint16_t constrained[] = {
		0x148,	0x175,	0x279, 0x1a3, 0x2a3, 0x4a3, 0x5a3,  0x6a3, 0x8a3, 0xca3,
		0x10a3, 0x14a3, 0x4a4, 0x8a4, 0x1b1, 0x1c0, 0x10a4, 0x1c2, 0x1cd, 0x2cd,
		0x1ce,	0x81d0, 0x5d0, 0x6d0, 0x1d1, 0x1d2, 0x87d0, 0x1d3, 0xe0,  0x412e,
	};
	static const uint64_t modifiers[] = { 1 << 18,	  1 << 19,    1 << 21,	  1 << 24,
					      0x10800000, 1ULL << 32, 1ULL << 33, 3ULL << 32,
					      1ULL << 36, 1ULL << 40 };

	if (theme == TOP_DOWN)
		config->config = 0x8000 + 0x100 * random_below(seed, 8);
	else if (theme == FIXED_COUNTERS)
		config->config = PICK(seed, fixed);
	else if (theme == CONSTRAINED)
		config->config = PICK(seed, constrained);
	else if (theme == EXTRA_REGISTERS)
		draw_extra(seed, config);
	else if (one_in(seed, 4))
		draw_generic(seed, config);
	else
		config->config = draw_any_code(seed);
	if (config->type == 4 && one_in(seed, 6))
		config->config |= PICK(seed, modifiers);
}

static inline void draw_amd(uint64_t *seed, enum theme theme, struct p4pmu_config *config)
{
	/* Only the first is a pair: the others differ from it in the code's high bits. */
	static const uint64_t like_flops[] = { 0x3, 0x3, 0x3, 0x3, 0x100000003, 0x800000003 };

	if (theme == CONSTRAINED || theme == TOP_DOWN) {
		config->config = PICK(seed, like_flops);
		config->config |= random_below(seed, 0x100) << 8;
	} else if (theme == FIXED_COUNTERS) {
		draw_generic(seed, config);
	} else {
		config->config = draw_any_code(seed);
	}
	if (config->type == 4 && one_in(seed, 6))
		config->config |= UINT64_C(1) << (16 + random_below(seed, 28));
}

static inline void draw_arm(uint64_t *seed, enum theme theme, struct p4pmu_config *config)
{
	static const uint16_t codes[] = { 0x11, 0x11, 0x11, 0x08, 0x03, 0x1e, 0x4005 };

	if (theme == FIXED_COUNTERS && one_in(seed, 2))
		config->config = random_below(seed, 2), config->type = 0;
	else
		config->config = theme == MIXED ? random_below(seed, 0x100) : PICK(seed, codes);
	config->config1 = one_in(seed, 3);
	config->config1 |= one_in(seed, 5) ? 2 : 0;
}

/* `design` is "intel", "amd" or "arm". Returns how many members there are. */
static inline size_t draw_group(uint64_t *seed, const char *design,
				struct p4pmu_config configs[MOST_MEMBERS])
{
	static const uint16_t filters[] = { 0x8, 0x8, 0x10, 0x400, 0x800, 0x808 };
	bool is_intel = !strcmp(design, "intel");
	enum theme theme = (enum theme)random_below(seed, THEMES);
	size_t count = 1 + random_below(seed, one_in(seed, 3) ? MOST_MEMBERS : 6);

	for (size_t i = 0; i < count; i++) {
		struct p4pmu_config *config = &configs[i];
		enum theme own = theme == PRECISE || one_in(seed, 3)
					 ? (enum theme)random_below(seed, TOP_DOWN)
					 : theme;

		*config = (struct p4pmu_config){ .type = 4, .flags = P4PMU_EXCLUDE_KERNEL };
		(is_intel		  ? draw_intel
		 : !strcmp(design, "amd") ? draw_amd
					  : draw_arm)(seed, own, config);
		if (is_intel && theme == TOP_DOWN && !i && !one_in(seed, 6))
			config->type = 4, config->config = 0x400, config->config1 = 0;
		if (one_in(seed, theme == PRECISE ? 2 : 30))
			config->precise = (uint16_t)(1 + random_below(seed, 3));
		if (one_in(seed, 12) != !!config->precise)
			config->flags |= P4PMU_CONFIG_SAMPLES;
		if (is_intel && config->flags & P4PMU_CONFIG_SAMPLES && one_in(seed, 8))
			config->branch_filter = PICK(seed, filters);
	}
	return count;
}

/* An answer is a letter for each member. These stand for a member that opens. */
enum { ON_METRICS = 'm', NEVER_RUNS = '-', ON_SOME_COUNTER = '+' };

static inline char counter_letter(unsigned counter)
{
	return (char)(counter >= 48   ? ON_METRICS
		      : counter >= 32 ? 'a' + (counter - 32)
				      : '0' + counter);
}

/* The first letter after the E of EINVAL, ENOENT, EOPNOTSUPP and so on. */
static inline char refusal_letter(const char *errno_name)
{
	return errno_name[1];
}

/* Each model gets groups of its own. */
static inline uint64_t seed_of(const char *model)
{
	uint64_t seed = 0;

	while (*model)
		seed = seed * 131 + (unsigned char)*model++;
	return seed;
}

#endif
