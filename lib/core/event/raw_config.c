/* Events spelled as numbers: rHEX, 0xHEX and cpu/term=value/. */
#include "core/family.h"

enum { WORD_CONFIG, WORD_CONFIG1, WORD_CONFIG2, WORD_PERIOD, WORDS };

static const struct term common_terms[] = {
	{ "config", UINT64_MAX, WORD_CONFIG },
	{ "config1", UINT64_MAX, WORD_CONFIG1 },
	{ "config2", UINT64_MAX, WORD_CONFIG2 },
	{ "period", INT64_MAX, WORD_PERIOD },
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

/* The family's terms, then the core's. NULL past the last. */
static const struct term *term_at(const struct family *family, size_t index)
{
	for (const struct term *term = family ? family->configs->terms : NULL; term && term->name;
	     term++)
		if (!index--)
			return term;
	return index < ARRAY_SIZE(common_terms) ? &common_terms[index] : NULL;
}

static const char *name_at(const void *family, size_t index)
{
	return term_at(family, index) ? term_at(family, index)->name : NULL;
}

static int find_term(const struct parser *parser, struct token name, const struct term **found)
{
	const struct family *family = parser->machine->pmu->family;

	for (size_t i = 0; (*found = term_at(family, i)); i++)
		if (token_is(name, (*found)->name))
			return 0;
	(void)PARSE_FAIL(parser, name, P4PMU_E_NAME, "unknown term '%.*s'", SHOW(name));
	p4pmu_error_choices(parser->why, name, name_at, family);
	return P4PMU_E_NAME;
}

static int read_terms(const struct parser *parser, struct token terms, uint64_t words[WORDS])
{
	while (terms.at) {
		struct modifier modifier = { .whole = p4pmu_token_cut(&terms, ',') };
		const struct term *term;
		uint64_t value;
		int status;

		modifier.value = modifier.whole;
		modifier.key = p4pmu_token_cut(&modifier.value, '=');
		modifier.value = token_trim(modifier.value);
		if (token_is(modifier.key, "name")) {
			if (p4pmu_give_name((struct host_event *)parser->event, modifier.value,
					    parser->why))
				return P4PMU_E_LIMIT;
			continue;
		}
		if (!modifier.value.at && (status = read_raw(parser, modifier.key, &value))) {
			if (status < 0)
				return status;
			words[WORD_CONFIG] |= value;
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
	uint64_t words[WORDS] = { 0 };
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

		rest = token_from(*text, word.at + word.length);
		status = read_raw(parser, word, &words[WORD_CONFIG]);
	}
	if (status <= 0)
		return status;
	*config = (struct p4pmu_config){ .type = TYPE_RAW,
					 .config = words[WORD_CONFIG],
					 .config1 = words[WORD_CONFIG1],
					 .config2 = words[WORD_CONFIG2] };
	parser->event->period = words[WORD_PERIOD];
	*text = rest;
	return 1;
}
