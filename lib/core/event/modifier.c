/* The modifiers that every family shares. */
#include "core/family.h"

enum { MAX_PRECISE = 3 };

int p4pmu_modifier_value(const struct parser *parser, const struct modifier *modifier,
			 uint64_t most, uint64_t *value)
{
	*value = 1;
	if (modifier->value.at ? p4pmu_token_number(modifier->value, 10, value) && *value <= most
			       : most == 1)
		return 0;
	return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
			  "bad value in '%.*s'; write %.*s=N, with N from 0 to %llu",
			  SHOW(modifier->whole), SHOW(modifier->key), (unsigned long long)most);
}

int p4pmu_contradiction(const struct parser *parser, const struct modifier *modifier)
{
	return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
			  "'%.*s' contradicts an earlier modifier; drop one of them",
			  SHOW(modifier->whole));
}

static bool is_one_of(char letter, const char *letters)
{
	while (*letters && *letters != letter)
		letters++;
	return *letters;
}

/* Whether perf would take the modifier as a run of its letters. Only p may repeat. */
static bool is_perf_run(const struct modifier *modifier)
{
	const char *letters = modifier->key.at;

	for (size_t i = 0; i < modifier->key.length; i++)
		if (!is_one_of(letters[i], "ukhpPIeGHSDWb") ||
		    (letters[i] != 'p' && memchr(letters, letters[i], i)))
			return false;
	return !modifier->value.at;
}

/* One of perf's letters beyond the levels and p. */
static int COLD apply_perf_letter(struct parser *parser, const struct modifier *modifier,
				  char letter)
{
	if (!is_one_of(letter, "PIe"))
		return PARSE_FAIL(parser, modifier->key, P4PMU_E_NAME,
				  "perf's modifier '%c' is not implemented here; drop it", letter);
	parser->event->flags |= letter == 'P'	? EVENT_MOST_PRECISE
				: letter == 'I' ? EVENT_NOT_IDLE
						: EVENT_EXCLUSIVE;
	return 0;
}

/* perf's P stands alone. In any other text, it is a p in capitals. */
static bool COLD is_perf_capital_p(const struct parser *parser, struct token key)
{
	unsigned count = 0;

	for (size_t i = 0; i < key.length; i++)
		count += key.at[i] == 'P';
	return count == 1 && parser->style != STYLE_FAMILY;
}

static int set_precision(struct parser *parser, struct token text, unsigned precise)
{
	if (precise > MAX_PRECISE)
		return PARSE_FAIL(parser, text, P4PMU_E_INVALID,
				  "there is no such precision; use p, pp or ppp, counting those of "
				  "an event and of its braces together");
	parser->event->precise = (uint8_t)MAX(parser->event->precise, precise);
	return 0;
}

/* perf's run of letters, such as "upp", and libpfm4's "u=0". */
static int apply_letters(struct parser *parser, const struct modifier *modifier)
{
	unsigned levels = 0, precise = 0;
	uint64_t on = 1;

	for (size_t i = 0; i < modifier->key.length; i++) {
		char typed = modifier->key.at[i], letter = fold_case(typed);

		if (letter == 'u')
			levels |= P4PMU_EXCLUDE_USER;
		else if (letter == 'k')
			levels |= P4PMU_EXCLUDE_KERNEL;
		else if (typed == 'h') /* perf's H means "host" */
			levels |= P4PMU_EXCLUDE_HV;
		else if (letter == 'p' && !modifier->value.at &&
			 (typed == 'p' || !is_perf_capital_p(parser, modifier->key)))
			precise++;
		else if (!is_perf_run(modifier))
			return 0;
		else if (apply_perf_letter(parser, modifier, typed))
			return P4PMU_E_NAME;
	}
	if (modifier->value.at && p4pmu_modifier_value(parser, modifier, 1, &on))
		return P4PMU_E_INVALID;
	parser->levels_on |= on ? levels : 0;
	parser->levels_off |= on ? 0 : levels;
	if (parser->levels_on & parser->levels_off)
		return p4pmu_contradiction(parser, modifier);
	return precise && set_precision(parser, modifier->whole, precise) ? P4PMU_E_INVALID : 1;
}

static int COLD apply_flag(struct parser *parser, const struct modifier *modifier, unsigned flag)
{
	struct event *event = parser->event;
	uint64_t on;

	if (!(flag & EVENT_PERF_FLAGS) &&
	    (!family_of(event) || !(family_of(event)->names->event_flags & flag)))
		return PARSE_FAIL(parser, modifier->key, P4PMU_E_UNSUPPORTED,
				  "this event has no modifier '%.*s' on the %s PMU; drop it",
				  SHOW(modifier->key), event->pmu->name);
	if (p4pmu_modifier_value(parser, modifier, 1, &on))
		return P4PMU_E_INVALID;
	if (!on && event->flags & flag)
		return p4pmu_contradiction(parser, modifier);
	event->flags |= on ? flag : 0;
	return 1;
}

static int COLD apply_pin(struct parser *parser, const struct modifier *modifier)
{
	struct event *event = parser->event;
	uint64_t counter;

	if (p4pmu_modifier_value(parser, modifier, 63, &counter))
		return P4PMU_E_INVALID;
	if (!(event->flags & EVENT_NATIVE && event->pmu->counters >> counter & 1))
		return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
				  "the %s PMU has no counter %u for this event; drop '%.*s'",
				  event->pmu->name, (unsigned)counter, SHOW(modifier->whole));
	if (event->pin && event->pin != counter + 1)
		return p4pmu_contradiction(parser, modifier);
	event->pin = (uint8_t)(counter + 1);
	return 1;
}

static int COLD apply_period(struct parser *parser, const struct modifier *modifier)
{
	uint64_t period;

	if (p4pmu_modifier_value(parser, modifier, INT64_MAX, &period))
		return P4PMU_E_INVALID;
	if (parser->event->period && parser->event->period != period)
		return p4pmu_contradiction(parser, modifier);
	parser->event->period = period;
	return 1;
}

static int apply_common(struct parser *parser, const struct modifier *modifier)
{
	int status = apply_letters(parser, modifier);

	if (status)
		return status;
	for (size_t i = 0; i < ARRAY_SIZE(flag_modifiers); i++)
		if (token_is(modifier->key, flag_modifiers[i].name))
			return apply_flag(parser, modifier, flag_modifiers[i].flag);
	if (token_is(modifier->key, "counter"))
		return apply_pin(parser, modifier);
	if (!token_is(modifier->key, "period"))
		return p4pmu_unknown_modifier(parser, modifier->key);
	return apply_period(parser, modifier);
}

/* A modifier ends at ':', or at a '.' that is not in its value. */
static struct modifier next_modifier(struct token *rest)
{
	const char *at = rest->at, *end = at + rest->length, *equals = NULL, *stop = at;

	for (; stop < end && *stop != ':' && (*stop != '.' || equals); stop++)
		if (*stop == '=' && !equals)
			equals = stop;
	*rest = stop < end ? token_between(stop + 1, end) : NO_TOKEN;
	struct token whole = token_trim(token_between(at, stop));
	if (!equals)
		return (struct modifier){ whole, whole, NO_TOKEN };
	return (struct modifier){ whole, token_trim(token_between(at, equals)),
				  token_trim(token_between(equals + 1, stop)) };
}

/* Which of two values would win is a guess, so neither does. */
static int refuse_second_value(const struct parser *parser, const struct modifier *modifier,
			       struct token rest)
{
	while (rest.at) {
		struct modifier later = next_modifier(&rest);

		if (later.value.at && p4pmu_tokens_match(later.key, modifier->key) &&
		    !p4pmu_tokens_match(later.value, modifier->value))
			return PARSE_FAIL(parser, later.whole, P4PMU_E_INVALID,
					  "'%.*s' contradicts '%.*s'; drop one of them",
					  SHOW(later.whole), SHOW(modifier->whole));
	}
	return 0;
}

/* As the family's modify(), behind a name that perf reads too. Its letters come before the family's
 * where only perf has such a name. A lone e stays edge. */
static int modify_perf_name(struct parser *parser, const struct modifier *modifier)
{
	struct event *event = parser->event;
	bool is_run = is_perf_run(modifier);
	bool lone = is_run && modifier->key.length == 1, edge = lone && modifier->key.at[0] == 'e';

	if (is_run && !edge && parser->style == STYLE_PERF)
		return 0;
	int status = event->pmu->family->names->modify(parser, modifier);

	if (status > 0 && edge)
		event->flags |= EVENT_TYPED_E;
	if (status > 0 && lone && modifier->key.at[0] == 'I')
		event->flags |= EVENT_TYPED_I;
	return status;
}

int p4pmu_parse_modifiers(struct parser *parser, struct token modifiers)
{
	struct event *event = parser->event;

	while (modifiers.at) {
		struct modifier modifier = next_modifier(&modifiers);
		int status = 0;

		if (!modifier.key.length)
			return PARSE_FAIL(parser, modifier.whole, P4PMU_E_SYNTAX,
					  "a mask or modifier is missing here; drop the extra ':'");
		if (modifier.value.at)
			status = refuse_second_value(parser, &modifier, modifiers);
		if (!status && modifier.value.at)
			status = refuse_second_value(parser, &modifier, parser->shared);
		if (!status && event->flags & EVENT_NATIVE)
			status = parser->style == STYLE_FAMILY
					 ? event->pmu->family->names->modify(parser, &modifier)
					 : modify_perf_name(parser, &modifier);
		if (status > 0)
			event->generic = 0;
		else if (!status)
			status = apply_common(parser, &modifier);
		if (status < 0)
			return status;
	}
	return 0;
}

int p4pmu_parse_shared(struct parser *parser)
{
	struct token shared = parser->shared;
	unsigned own = parser->event->precise;

	parser->shared = NO_TOKEN;
	parser->event->precise = 0;
	int status = p4pmu_parse_modifiers(parser, shared);

	/* As in perf, the two precisions add. */
	return status ? status : set_precision(parser, shared, own + parser->event->precise);
}

void p4pmu_apply_levels(struct parser *parser)
{
	enum { USER_AND_KERNEL = P4PMU_EXCLUDE_USER | P4PMU_EXCLUDE_KERNEL };
	struct event *event = parser->event;
	unsigned excludes =
		parser->levels_on ? EVENT_EXCLUDES & ~parser->levels_on : parser->levels_off;

	/* Where it is no level of its own, the hypervisor follows :u and :k. Only tables can tell
	 * that, so any other event keeps the bits that perf gives its letters. */
	if (!(event->pmu->traits & PMU_HYPERVISOR_LEVEL)) {
		if (event->flags & EVENT_NATIVE)
			excludes = excludes & USER_AND_KERNEL ? excludes | P4PMU_EXCLUDE_HV : 0;
		else if (!parser->levels_on && excludes)
			excludes |= P4PMU_EXCLUDE_HV;
	}
	event->flags |= (uint16_t)excludes;
}
