/* Events spelled as numbers: rHEX, 0xHEX and cpu/term=value/. */
#include "core/family.h"

static const struct term common_terms[] = {
	{ "config", UINT64_MAX, 0 },
	{ "config1", UINT64_MAX, 1 },
	{ "config2", UINT64_MAX, 2 },
	{ "period", INT64_MAX, 3 },
	{ NULL, 0, 0 },
};

static bool all_hex(struct token digits)
{
	for (size_t i = 0; i < digits.length; i++)
		if (!is_digit(digits.at[i]) &&
		    (fold_case(digits.at[i]) < 'a' || fold_case(digits.at[i]) > 'f'))
			return false;
	return digits.length != 0;
}

static int read_raw(const struct parser *parser, struct token word, uint64_t *config)
{
	struct token digits = word;
	bool marked = p4pmu_token_skip(&digits, "r");

	marked |= p4pmu_token_skip(&digits, "0x");
	if (!all_hex(digits) || (!marked && !is_digit(digits.at[0])))
		return 0;
	if (!marked)
		return PARSE_FAIL(parser, word, P4PMU_E_AMBIGUOUS,
				  "the bare number %.*s says nothing of its numbering; write a "
				  "config as rHEX or 0xHEX, or use the event's name",
				  SHOW(word));
	if (!p4pmu_token_number(digits, 16, config))
		return PARSE_FAIL(parser, word, P4PMU_E_SYNTAX,
				  "this config has more than 64 bits; write 16 hex digits at most");
	return 1;
}

static int find_term(const struct parser *parser, struct token name, const struct term **found)
{
	const struct family *family = parser->machine->pmu->family;
	const struct term *tables[] = { family ? family->text.terms : NULL, common_terms };
	struct nearest nearest = { .typo = name };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (*found = tables[i]; *found && (*found)->name; ++*found) {
			if (token_is(name, (*found)->name))
				return 0;
			p4pmu_nearest_offer(&nearest, (*found)->name);
		}
	}
	(void)PARSE_FAIL(parser, name, P4PMU_E_NAME, "unknown term '%.*s'", SHOW(name));
	p4pmu_error_suggest(parser->why, &nearest);
	p4pmu_error_append(parser->why, "; choose from");
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct term *term = tables[i]; term && term->name; term++)
			p4pmu_error_append(parser->why, " %s", term->name);
	return P4PMU_E_NAME;
}

static int read_terms(const struct parser *parser, struct token terms, uint64_t words[4])
{
	while (terms.at) {
		struct modifier modifier = { .whole = p4pmu_token_cut(&terms, ',') };
		const struct term *term;
		uint64_t value;
		int status;

		modifier.value = modifier.whole;
		modifier.key = p4pmu_token_cut(&modifier.value, '=');
		modifier.value = token_trim(modifier.value);
		/* perf's name= only labels the output. */
		if (token_is(modifier.key, "name"))
			continue;
		if (!modifier.value.at && (status = read_raw(parser, modifier.key, &value))) {
			if (status < 0)
				return status;
			words[0] |= value;
			continue;
		}
		if ((status = find_term(parser, modifier.key, &term)) ||
		    (status = p4pmu_modifier_value(parser, &modifier,
						   field_get(term->mask, term->mask), &value)))
			return status;
		uint64_t before = field_get(words[term->word], term->mask);
		if (before && before != value)
			return PARSE_FAIL(parser, modifier.whole, P4PMU_E_INVALID,
					  "'%.*s' contradicts an earlier term; drop one of them",
					  SHOW(modifier.whole));
		words[term->word] = field_set(words[term->word], term->mask, value);
	}
	return 1;
}

int p4pmu_parse_numbers(struct parser *parser, struct token *text, struct p4pmu_config *config)
{
	struct token rest = *text;
	uint64_t words[4] = { 0 };
	int status;

	if (token_is(p4pmu_token_cut(&rest, '/'), "cpu") && rest.at) {
		struct token terms = p4pmu_token_cut(&rest, '/');

		if (!rest.at)
			return PARSE_FAIL(parser, *text, P4PMU_E_SYNTAX,
					  "the terms are not closed; end them with '/'");
		status = read_terms(parser, terms, words);
	} else {
		rest = *text;
		struct token word = p4pmu_token_cut(&rest, ':');

		rest = (struct token){ word.at + word.length,
				       text->length - (size_t)(word.at + word.length - text->at) };
		status = read_raw(parser, word, &words[0]);
	}
	if (status <= 0)
		return status;
	*config = (struct p4pmu_config){
		.type = TYPE_RAW, .config = words[0], .config1 = words[1], .config2 = words[2]
	};
	parser->event->period = words[3];
	*text = rest;
	return 1;
}
