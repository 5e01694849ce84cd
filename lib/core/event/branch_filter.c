/* perf's spelling of a branch filter. */
#include <p4pmu/branch.h>

#include "core/base/error.h"
#include "core/event/settings.h"

/* By their bit in branch_sample_type. */
static const char *const names[] = {
	"u",	    "k",	 "hv",	      "any",	  "any_call", "any_ret", "ind_call",
	"abort_tx", "in_tx",	 "no_tx",     "cond",	  "stack",    "ind_jmp", "call",
	"no_flags", "no_cycles", "save_type", "hw_index", "priv",     "counter", NULL,
};

static const char *name_at(const void *list, size_t index)
{
	return ((const char *const *)list)[index];
}

int p4pmu_read_branch_filter(struct token list, char separator, uint64_t *filter,
			     struct token *unknown, struct p4pmu_error *why)
{
	const uint64_t kinds = BITS(13, 3); /* "any" to "call" */
	uint64_t bits = 0;

	while (list.at) {
		struct token name = p4pmu_token_cut(&list, separator);
		size_t bit = 0;

		while (names[bit] && !token_is(name, names[bit]))
			bit++;
		if (!names[bit]) {
			p4pmu_error_set(why, P4PMU_E_NAME, "unknown branch filter '%.*s'",
					SHOW(name));
			p4pmu_error_choices(why, name, name_at, names);
			*unknown = name;
			return P4PMU_E_NAME;
		}
		bits |= BIT(bit);
	}
	*filter = bits & kinds ? bits : bits | P4PMU_BRANCH_ANY;
	return 0;
}

void p4pmu_format_branch_filter(uint64_t filter, struct text *text)
{
	for (uint64_t left = filter; left; left &= left - 1)
		p4pmu_print(text, "%s%s", left == filter ? "" : "+", names[lowest_bit(left)]);
}

int p4pmu_branch_filter_parse(const char *text, uint64_t *filter, struct p4pmu_error *why)
{
	if (!text || !filter)
		return FAIL(why, P4PMU_E_ARGUMENT, "give a text, and a place for the filter");
	struct token list = p4pmu_token(text, P4PMU_MAX_EVENT_TEXT), unknown;

	if (list.length > P4PMU_MAX_EVENT_TEXT)
		return FAIL(why, P4PMU_E_LIMIT, "the filter is longer than %d bytes; shorten it",
			    P4PMU_MAX_EVENT_TEXT);
	if (!p4pmu_read_branch_filter(list, ',', filter, &unknown, why))
		return 0;
	p4pmu_error_span(why, (size_t)(unknown.at - text), MAX(unknown.length, 1));
	return P4PMU_E_NAME;
}
