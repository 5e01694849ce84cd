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
		if (!is_hex_digit(digits.at[i]))
			return false;
	return digits.length != 0;
}

int p4pmu_read_raw_code(const struct parser *parser, struct token word, uint64_t *config)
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

static int set_field(const struct parser *parser, const struct modifier *modifier,
		     const struct term *term, uint64_t words[WORDS])
{
	uint64_t most = UINT64_MAX >> (64 - bit_count(term->mask)), value;

	/* As in perf, a term without a value is 1. */
	if (p4pmu_modifier_value(parser, modifier, modifier->value.at ? most : 1, &value))
		return P4PMU_E_INVALID;
	uint64_t before = words[term->word] & term->mask, bits = spread_bits(value, term->mask);

	if (before && before != bits)
		return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
				  "'%.*s' contradicts an earlier term; drop one of them",
				  SHOW(modifier->whole));
	words[term->word] |= bits;
	return 0;
}

static int read_term(struct parser *parser, const struct modifier *modifier, uint64_t words[WORDS])
{
	const struct term *term;
	uint64_t code = 0;
	int status;

	if (token_is(modifier->key, "name"))
		return p4pmu_give_name((struct host_event *)parser->event, modifier->value,
				       parser->why);
	if (!modifier->value.at && (status = p4pmu_read_raw_code(parser, modifier->key, &code))) {
		words[WORD_CONFIG] |= code;
		return status;
	}
	if (p4pmu_is_setting(modifier->key))
		return p4pmu_apply_setting(parser, modifier);
	status = find_term(parser, modifier->key, &term);
	return status ? status : set_field(parser, modifier, term, words);
}

static int read_terms(struct parser *parser, struct token terms, uint64_t words[WORDS])
{
	while (terms.at) {
		const struct modifier modifier = p4pmu_next_term(&terms);
		int status = read_term(parser, &modifier, words);

		if (status < 0)
			return status;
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
		status = p4pmu_read_raw_code(parser, word, &words[WORD_CONFIG]);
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
