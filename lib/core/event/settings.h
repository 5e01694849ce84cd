/* How Linux is to run an event, as against what the event counts. No family sees these. */
#ifndef P4PMU_CORE_EVENT_SETTINGS_H
#define P4PMU_CORE_EVENT_SETTINGS_H

#include "core/base/text.h"

/* A pair such as SET_TIME and SET_NO_TIME leaves a third state, in which the text says nothing. */
enum setting_flag {
	SET_PINNED = 1 << 0,
	SET_WEAK = 1 << 1,
	SET_SAMPLE_READ = 1 << 2,
	SET_BPF = 1 << 3,
	SET_PER_CORE = 1 << 4,
	SET_AUX_OUTPUT = 1 << 5,
	SET_GUEST = 1 << 6,
	SET_NO_GUEST = 1 << 7,
	SET_HOST = 1 << 8,
	SET_NO_HOST = 1 << 9,
	SET_TIME = 1 << 10,
	SET_NO_TIME = 1 << 11,
	SET_INHERIT = 1 << 12,
	SET_NO_INHERIT = 1 << 13,
	SET_OVERWRITE = 1 << 14,
	SET_NO_OVERWRITE = 1 << 15,
	SET_NO_BRANCHES = 1 << 16,
	SET_EVERY_LEVEL = 1 << 17, /* its text names them all, against the machine's default */
	SET_RATE_TWICE = 1 << 18,  /* its text has one number as both period= and freq= */
	SET_GUEST_AND_HOST = SET_GUEST | SET_NO_GUEST | SET_HOST | SET_NO_HOST,
	SET_FOR_COUNTS = SET_GUEST_AND_HOST | SET_PINNED | SET_INHERIT | SET_NO_INHERIT,
};

enum call_graph { GRAPH_UNSAID, GRAPH_NONE, GRAPH_FP, GRAPH_DWARF, GRAPH_LBR };

/* Zero where the text says nothing. It has no padding. */
struct settings {
	uint32_t flags;
	uint32_t frequency, branch_type, aux_sample_size;
	uint16_t stack_size, max_stack;
	uint32_t call_graph;
};

static inline bool settings_are_empty(const struct settings *settings)
{
	return !(settings->flags | settings->frequency | settings->branch_type |
		 settings->aux_sample_size | settings->stack_size | settings->max_stack |
		 settings->call_graph);
}

/* Write them as modifiers. */
void p4pmu_format_settings(const struct settings *settings, struct text *text) COLD;

/* A line for each that is not followed to the letter. */
void p4pmu_warn_of_settings(const struct settings *settings, struct text *text) COLD;

/* Read the names of a branch filter, with `separator` between. Returns 0, or P4PMU_E_NAME with the
 * name in *unknown. */
int p4pmu_read_branch_filter(struct token names, char separator, uint64_t *filter,
			     struct token *unknown, struct p4pmu_error *why) COLD;
/* Write them with '+' between. */
void p4pmu_format_branch_filter(uint64_t filter, struct text *text) COLD;

#endif
