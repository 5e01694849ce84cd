/* perf's NAME/terms/modifiers: where the terms are, and what they do to an event that has a name.
 */
#include "core/event/generic.h"
#include "core/family.h"

bool p4pmu_leads_with_number(struct token text)
{
	if (!p4pmu_token_skip(&text, "mem"))
		return text.length && is_digit(*text.at);
	text = token_trim(text);
	return p4pmu_token_skip(&text, ":");
}

bool p4pmu_slash_has_number(const char *slash, const char *end)
{
	const char *at = slash + 1;

	while (at < end && is_space(*at))
		at++;
	const char *start = at;

	while (at < end && is_hex_digit(*at))
		at++;
	if (at < end && *at == '@')
		return true;
	return at > start && (is_digit(*start) || at == end || is_letter_of(*at, ":,} "));
}

bool p4pmu_split_terms(struct token text, struct termed *parts)
{
	const char *end = text.at + text.length, *slash = text.at;
	bool numeric = p4pmu_leads_with_number(text);

	while (slash < end && (*slash != '/' || (numeric && p4pmu_slash_has_number(slash, end))))
		slash++;
	if (slash == end)
		return false;
	parts->name = token_trim(token_between(text.at, slash));
	parts->behind = token_between(slash + 1, end);
	parts->terms = p4pmu_token_cut(&parts->behind, '/');
	return true;
}

struct modifier p4pmu_next_term(struct token *terms)
{
	struct token all = *terms;
	struct modifier term = { .whole = p4pmu_token_cut(terms, ',') };

	term.value = term.whole;
	term.key = p4pmu_token_cut(&term.value, '=');
	term.value = token_trim(term.value);
	if (!term.value.length || *term.value.at != '\'')
		return term;

	/* A value in quotes may have commas. */
	struct token rest = token_from(all, term.value.at + 1);

	p4pmu_token_cut(&rest, '\'');
	if (!rest.at)
		return term;
	struct token stray = p4pmu_token_cut(&rest, ',');

	term.value = token_trim(token_between(term.value.at, stray.at + stray.length));
	term.whole = token_between(term.key.at, term.value.at + term.value.length);
	*terms = rest;
	return term;
}

/* config1= or config2=. An event with a name of its PMU's has its own values there. */
static int set_config_word(struct parser *parser, const struct modifier *term, bool is_first)
{
	struct event *event = parser->event;
	struct p4pmu_config config = { .type = event->type,
				       .precise = event->precise,
				       .config = event->config };
	uint64_t *word = is_first ? &config.config1 : &config.config2;

	if (event->flags & EVENT_LABELLED || (family_of(event) && !is_advisory(event->pmu)) ||
	    is_named(event))
		return PARSE_FAIL(parser, term->key, P4PMU_E_UNSUPPORTED,
				  "this event sets %.*s by itself; write all of it as "
				  "PMU/config=N,%.*s=M/",
				  SHOW(term->key), SHOW(term->key));
	if (event->pin || event->flags & EVENT_LOGS)
		return p4pmu_contradiction(parser, term);
	if (event->generic) {
		p4pmu_generic_config(event->generic, &config.type, &config.config);
	} else {
		config.config1 = event->config1;
		config.config2 = event->config2;
	}
	if (p4pmu_modifier_value(parser, term, term->value.at ? UINT64_MAX : 1, word))
		return P4PMU_E_INVALID;
	return p4pmu_use_numbers(parser, &config);
}

static int apply_term(struct parser *parser, const struct modifier *term)
{
	bool is_first = token_is(term->key, "config1");
	int status = p4pmu_refuse_second_value(parser, term, NO_TOKEN);

	if (status)
		return status;
	if (is_first || token_is(term->key, "config2"))
		return set_config_word(parser, term, is_first);
	if (!token_is(term->key, "name"))
		return p4pmu_apply_modifier(parser, term);
	status = p4pmu_give_name((struct host_event *)parser->event, term->value, parser->why);
	if (status)
		p4pmu_parser_blame(parser, term->whole);
	return status;
}

int p4pmu_parse_terms(struct parser *parser)
{
	int status = 0;

	while (!status && parser->terms.length) {
		const struct modifier term = p4pmu_next_term(&parser->terms);

		status = term.key.length ? apply_term(parser, &term)
					 : PARSE_FAIL(parser, term.whole, P4PMU_E_SYNTAX,
						      "a term is missing here; drop the extra ','");
	}
	struct token behind = parser->behind;

	parser->terms = parser->behind = NO_TOKEN;
	return status ? status : p4pmu_parse_modifiers(parser, behind);
}
