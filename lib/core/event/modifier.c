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

/* Whether perf would take the modifier as a run of its letters. Only p may repeat. */
static bool is_perf_run(const struct modifier *modifier)
{
	const char *letters = modifier->key.at;

	for (size_t i = 0; i < modifier->key.length; i++)
		if (!is_letter_of(letters[i], "ukhpPIeGHSDWbR") ||
		    (letters[i] != 'p' && memchr(letters, letters[i], i)))
			return false;
	return !modifier->value.at;
}

/* One of perf's letters beyond the levels and p. */
static int COLD apply_perf_letter(struct parser *parser, const struct modifier *modifier,
				  char letter)
{
	/* Behind a dot stands a mask, such as the S of a cache line's state. */
	if (!is_letter_of(letter, "PIe") && modifier->key.at[-1] == '.')
		return p4pmu_unknown_modifier(parser, modifier->key);
	if (!is_letter_of(letter, "PIe"))
		return p4pmu_apply_setting_letter(parser, modifier, letter);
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

static int name_levels(struct parser *parser, const struct modifier *modifier, unsigned levels)
{
	uint64_t on = 1;

	if (modifier->value.at && p4pmu_modifier_value(parser, modifier, 1, &on))
		return P4PMU_E_INVALID;
	*(on ? &parser->levels_on : &parser->levels_off) |= (uint8_t)levels;
	return parser->levels_on & parser->levels_off ? p4pmu_contradiction(parser, modifier) : 0;
}

/* perf's run of letters, such as "upp", and libpfm4's "u=0". */
static int apply_letters(struct parser *parser, const struct modifier *modifier)
{
	unsigned levels = 0, precise = 0;
	int status;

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
		else if (!WITH_SPELLINGS || !is_perf_run(modifier))
			return 0;
		else if ((status = apply_perf_letter(parser, modifier, typed)) < 0)
			return status;
	}
	if (name_levels(parser, modifier, levels))
		return P4PMU_E_INVALID;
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

/* libpfm4's precise=N. Its hw_smpl sets the same field. */
static int COLD apply_precision(struct parser *parser, const struct modifier *modifier)
{
	uint64_t precise = 1;

	if ((modifier->value.at && p4pmu_modifier_value(parser, modifier, MAX_PRECISE, &precise)) ||
	    set_precision(parser, modifier->whole, (unsigned)precise))
		return P4PMU_E_INVALID;
	return 1;
}

static int NOINLINE apply_common(struct parser *parser, const struct modifier *modifier)
{
	int status = apply_letters(parser, modifier);

	if (status)
		return status;
	for (size_t i = 0; i < ARRAY_SIZE(flag_modifiers); i++)
		if (token_is(modifier->key, flag_modifiers[i].name))
			return apply_flag(parser, modifier, flag_modifiers[i].flag);
	if (token_is(modifier->key, "counter"))
		return apply_pin(parser, modifier);
	if (token_is(modifier->key, "period"))
		return apply_period(parser, modifier);
	if (token_is(modifier->key, "excl"))
		return apply_flag(parser, modifier, EVENT_EXCLUSIVE);
	if (token_is(modifier->key, "precise") || token_is(modifier->key, "hw_smpl"))
		return apply_precision(parser, modifier);
	status = WITH_SPELLINGS ? p4pmu_apply_setting(parser, modifier) : 0;
	return status ? status : p4pmu_unknown_modifier(parser, modifier->key);
}

/* Step towards the first ':', '.' or '=', eight bytes at a time. It may stop short of it. */
static HOT_INLINE const char *skip_letters(const char *at, const char *end)
{
	uint64_t eight;

	if (!BUILT_FOR_SPEED || end - at < 8)
		return at;
	for (const char *last = end - 8;; at = MIN(at + 8, last)) {
		memcpy(&eight, at, sizeof eight);
		/* Those three have bit 3 set and bit 6 clear, as no letter and few digits have. */
		uint64_t hits = eight & ~eight >> 3 & 0x0808080808080808;

		if (hits)
			return BIG_ENDIAN_MACHINE ? at : at + lowest_bit(hits) / 8;
		if (at == last)
			return end;
	}
}

/* A modifier ends at ':', or at a '.' that is not in its value. */
static HOT_INLINE struct modifier next_modifier(struct token *rest)
{
	const char *at = rest->at, *end = at + rest->length, *equals = NULL;
	const char *stop = skip_letters(at, end);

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

static struct modifier next_later_modifier(struct token *rest)
{
	return next_modifier(rest);
}

/* Which of two values would win is a guess, so neither does. */
static int NOINLINE search_for_second_value(const struct parser *parser,
					    const struct modifier *modifier, struct token rest,
					    struct modifier (*next)(struct token *rest))
{
	while (rest.at) {
		struct modifier later = next(&rest);

		if (later.value.at && p4pmu_tokens_match(later.key, modifier->key) &&
		    !p4pmu_tokens_match(later.value, modifier->value))
			return PARSE_FAIL(parser, later.whole, P4PMU_E_INVALID,
					  "'%.*s' contradicts '%.*s'; drop one of them",
					  SHOW(later.whole), SHOW(modifier->whole));
	}
	return 0;
}

static int find_second_value(const struct parser *parser, const struct modifier *modifier,
			     struct token rest, struct modifier (*next)(struct token *rest))
{
	return rest.at ? search_for_second_value(parser, modifier, rest, next) : 0;
}

int p4pmu_refuse_second_value(const struct parser *parser, const struct modifier *modifier,
			      struct token rest)
{
	if (modifier->value.at &&
	    (find_second_value(parser, modifier, rest, next_later_modifier) ||
	     (WITH_SPELLINGS &&
	      find_second_value(parser, modifier, parser->terms, p4pmu_next_term)) ||
	     find_second_value(parser, modifier, parser->behind, next_later_modifier) ||
	     find_second_value(parser, modifier, parser->shared, next_later_modifier)))
		return P4PMU_E_INVALID;
	return 0;
}

/* As the family's modify(), behind a name that perf reads too. Its letters come before the family's
 * where only perf has such a name. A lone e stays edge, unless the tables only advise. */
static int NOINLINE modify_perf_name(struct parser *parser, const struct modifier *modifier)
{
	struct event *event = parser->event;
	bool is_run = is_perf_run(modifier);
	bool lone = is_run && modifier->key.length == 1, edge = lone && modifier->key.at[0] == 'e';

	if (is_run && (!edge || is_advisory(event->pmu)) && parser->style == STYLE_PERF)
		return 0;
	int status = event->pmu->family->names->modify(parser, modifier);

	if (status > 0 && edge)
		event->flags |= EVENT_TYPED_E;
	if (status > 0 && lone && modifier->key.at[0] == 'I')
		event->flags |= EVENT_TYPED_I;
	return status;
}

static HOT_INLINE int apply_modifier(struct parser *parser, const struct modifier *modifier)
{
	struct event *event = parser->event;
	char letter = modifier->key.length == 1 ? fold_case(modifier->key.at[0]) : 0;
	int status = 0;

	if (letter == 'u' || letter == 'k')
		return name_levels(parser, modifier,
				   letter == 'u' ? P4PMU_EXCLUDE_USER : P4PMU_EXCLUDE_KERNEL);
	if ((event->flags & (EVENT_NATIVE | EVENT_LABELLED)) == EVENT_NATIVE)
		status = parser->style == STYLE_FAMILY
				 ? event->pmu->family->names->modify(parser, modifier)
				 : modify_perf_name(parser, modifier);
	if (status > 0) {
		event->generic = 0;
		event->flags &= (uint16_t)~EVENT_VERBATIM;
	} else if (!status) {
		status = apply_common(parser, modifier);
	}
	return MIN(status, 0);
}

int p4pmu_apply_modifier(struct parser *parser, const struct modifier *modifier)
{
	return apply_modifier(parser, modifier);
}

int p4pmu_parse_modifiers(struct parser *parser, struct token modifiers)
{
	while (modifiers.at) {
		struct modifier modifier = next_modifier(&modifiers);
		int status;

		if (!modifier.key.length)
			return PARSE_FAIL(parser, modifier.whole, P4PMU_E_SYNTAX,
					  "a mask or modifier is missing here; drop the extra ':'");
		if ((modifier.value.at &&
		     (status = p4pmu_refuse_second_value(parser, &modifier, modifiers))) ||
		    (status = apply_modifier(parser, &modifier)))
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

/* Whether Linux can count or sample it at one privilege level and not at another. */
static bool has_levels(const struct event *event)
{
	if (event->type == TYPE_SOFTWARE)
		return !happens_in_scheduler(event->type, event->config);
	if (event->type > TYPE_BREAKPOINT)
		return host_event_has(event, HOST_CORE | HOST_HAS_LEVELS);
	return event->type != TYPE_TRACEPOINT;
}

void p4pmu_default_levels(struct parser *parser)
{
	uint32_t flags = parser->machine->flags;

	if (!has_levels(parser->event))
		return;
	if (!parser->levels_on && !parser->levels_off && !(parser->event->flags & EVENT_EXCLUDES))
		parser->levels_on =
			(flags & P4PMU_MACHINE_USER_BY_DEFAULT ? P4PMU_EXCLUDE_USER : 0) |
			(flags & P4PMU_MACHINE_KERNEL_BY_DEFAULT ? P4PMU_EXCLUDE_KERNEL : 0);
	p4pmu_apply_levels(parser);
	/* Without this, its canonical text would name no level, and read back as the default. */
	if (!(parser->event->flags & EVENT_EXCLUDES))
		parser->settings.flags |= SET_EVERY_LEVEL;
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
		if (event->flags & EVENT_NATIVE && !is_advisory(event->pmu))
			excludes = excludes & USER_AND_KERNEL ? excludes | P4PMU_EXCLUDE_HV : 0;
		else if (!parser->levels_on && excludes)
			excludes |= P4PMU_EXCLUDE_HV;
	}
	event->flags |= (uint16_t)excludes;
}
