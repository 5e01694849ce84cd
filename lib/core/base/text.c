#include "core/base/text.h"

struct text p4pmu_text(char *buffer, size_t size)
{
	if (buffer && size)
		buffer[0] = '\0';
	return (struct text){ buffer, buffer ? size : 0, 0 };
}

static void put_bytes(struct text *text, const char *bytes, size_t count)
{
	if (text->length < text->size) {
		size_t fitting = MIN(count, text->size - 1 - text->length);

		memcpy(text->buffer + text->length, bytes, fitting);
		text->buffer[text->length + fitting] = '\0';
	}
	text->length += count;
}

static void put(struct text *text, char c)
{
	put_bytes(text, &c, 1);
}

static void put_string(struct text *text, const char *string, size_t limit)
{
	if (limit && *string)
		put_bytes(text, string, MIN(p4pmu_token(string, limit - 1).length, limit));
}

void p4pmu_put(struct text *text, const char *string)
{
	put_string(text, string, LONGEST_STRING);
}

static void put_number(struct text *text, unsigned long long value, unsigned base)
{
	char digits[20], *first = digits + sizeof digits;

	do {
		uint64_t rest = quotient_of(value, base);

		*--first = "0123456789abcdef"[value - rest * base];
		value = rest;
	} while (value);
	put_bytes(text, first, (size_t)(digits + sizeof digits - first));
}

void p4pmu_vprint(struct text *text, const char *format, va_list arguments)
{
	for (; *format; format++) {
		size_t limit = LONGEST_STRING, bytes = sizeof(int);
		unsigned long long value;

		if (*format != '%') {
			const char *start = format;

			while (format[1] && format[1] != '%')
				format++;
			put_bytes(text, start, (size_t)(format + 1 - start));
			continue;
		}
		if (*++format == '%') {
			put(text, '%');
			continue;
		}
		if (*format == '#') {
			put_string(text, "0x", 2);
			format++;
		}
		if (*format == '.') {
			limit = (size_t)va_arg(arguments, int);
			format += 2;
		}
		for (; *format == 'l' || *format == 'z'; format++)
			bytes = format[-1] == 'l' ? sizeof(long long) : sizeof(long);
		if (*format == 's') {
			put_string(text, va_arg(arguments, const char *), limit);
			continue;
		}
		if (bytes > sizeof(int))
			value = va_arg(arguments, unsigned long long);
		else if (*format == 'd')
			value = (unsigned long long)va_arg(arguments, int);
		else
			value = va_arg(arguments, unsigned);
		if (*format == 'd' && value >> 63) {
			put(text, '-');
			value = -value;
		}
		if (*format == 'c')
			put(text, (char)value);
		else
			put_number(text, value, *format == 'x' ? 16 : 10);
	}
}

void p4pmu_print(struct text *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	p4pmu_vprint(text, format, arguments);
	va_end(arguments);
}

struct token p4pmu_token_trim(struct token token)
{
	while (token.length && is_space(token.at[0]))
		token.at++, token.length--;
	while (token.length && is_space(token.at[token.length - 1]))
		token.length--;
	return token;
}

bool p4pmu_token_is(struct token token, const char *name)
{
	for (size_t i = 0; i < token.length; i++)
		if (token.at[i] != name[i] && fold_case(token.at[i]) != fold_case(name[i]))
			return false;
	return name[token.length] == '\0';
}

bool p4pmu_tokens_match(struct token a, struct token b)
{
	size_t same = 0;

	while (same < MIN(a.length, b.length) && fold_case(a.at[same]) == fold_case(b.at[same]))
		same++;
	return same == a.length && same == b.length;
}

int p4pmu_word_place(struct token words, struct token word)
{
	for (int place = 0; words.at; place++)
		if (p4pmu_tokens_match(p4pmu_token_cut(&words, ' '), word))
			return place;
	return -1;
}

struct token p4pmu_token(const char *string, size_t limit)
{
	const char *end = memchr(string, '\0', limit + 1);

	return (struct token){ string, end ? (size_t)(end - string) : limit + 1 };
}

bool p4pmu_token_skip(struct token *token, const char *prefix)
{
	size_t i = 0;

	for (; prefix[i]; i++)
		if (i == token->length || fold_case(token->at[i]) != fold_case(prefix[i]))
			return false;
	*token = token_from(*token, token->at + i);
	return true;
}

bool p4pmu_token_number(struct token token, unsigned base, uint64_t *value)
{
	uint64_t number = 0;

	if (p4pmu_token_skip(&token, "0x"))
		base = 16;
	for (size_t i = 0; i < token.length; i++) {
		char c = fold_case(token.at[i]);
		unsigned digit = base;

		if (is_digit(c))
			digit = (unsigned)(c - '0');
		else if (c >= 'a' && c <= 'f')
			digit = (unsigned)(c - 'a') + 10;
		if (digit >= base || __builtin_mul_overflow(number, base, &number) ||
		    __builtin_add_overflow(number, digit, &number))
			return false;
	}
	*value = number;
	return token.length != 0;
}

static bool is_separator(char c)
{
	return c == '_' || c == '-' || c == '.' || c == ':' || c == '=' || c == ' ';
}

/* Take the next word off `rest`. It is empty at the end. */
static struct token take_word(struct token *rest)
{
	const char *at = rest->at, *end = at + rest->length;

	while (at < end && is_separator(*at))
		at++;
	const char *start = at;

	while (at < end && !is_separator(*at))
		at++;
	*rest = token_between(at, end);
	return token_between(start, at);
}

static bool differ_in_separators_only(struct token a, struct token b)
{
	for (size_t i = 0, j = 0;; i++, j++) {
		while (i < a.length && is_separator(a.at[i]))
			i++;
		while (j < b.length && is_separator(b.at[j]))
			j++;
		if (i == a.length || j == b.length)
			return i == a.length && j == b.length;
		if (fold_case(a.at[i]) != fold_case(b.at[j]))
			return false;
	}
}

/* Whether one slip of the hand makes `typo` of another word. A digit, a first letter or a letter of
 * a short abbreviation carries meaning (L1 and L2, dTLB and iTLB, HIT and HITM), so it is no slip.
 */
static bool is_slip(struct token typo, struct token word)
{
	enum { SHORTEST_WORD = 3, LONGEST_ABBREVIATION = 4 };
	bool is_short = MAX(typo.length, word.length) <= LONGEST_ABBREVIATION;
	bool abbreviated = typo.length != word.length;
	const char *start = word.at;

	if (MIN(typo.length, word.length) < SHORTEST_WORD)
		return false;
	for (size_t i = 0; i < word.length; i++)
		abbreviated |= word.at[i] < 'a';
	/* Leave only what differs. */
	while (typo.length && word.length && fold_case(*typo.at) == fold_case(*word.at))
		typo.at++, typo.length--, word.at++, word.length--;
	while (typo.length && word.length &&
	       fold_case(typo.at[typo.length - 1]) == fold_case(word.at[word.length - 1]))
		typo.length--, word.length--;
	if ((typo.length && is_digit(*typo.at)) || (word.length && is_digit(*word.at)))
		return false;
	if (typo.length == 2 && word.length == 2)
		return fold_case(typo.at[0]) == fold_case(word.at[1]) &&
		       fold_case(typo.at[1]) == fold_case(word.at[0]);
	return typo.length <= 1 && word.length <= 1 && word.at != start &&
	       !(is_short && abbreviated);
}

/* How many words of the name are misspelled, or SIZE_MAX if the typo is another name. */
static size_t count_slips(struct token typo, struct token name)
{
	size_t slips = 0;

	if (differ_in_separators_only(typo, name))
		return 0;
	while (typo.length || name.length) {
		struct token typed = take_word(&typo), word = take_word(&name);

		if (p4pmu_tokens_match(typed, word))
			continue;
		if (!is_slip(typed, word))
			return SIZE_MAX;
		slips++;
	}
	return slips;
}

void p4pmu_nearest_offer(struct nearest *nearest, const char *name)
{
	enum { MOST_SLIPS = 2 };
	struct token offer = p4pmu_token(name, sizeof nearest->name);

	if (!WITH_SPELLINGS || !nearest->typo.length || offer.length >= sizeof nearest->name)
		return;
	size_t slips = count_slips(nearest->typo, offer);

	if (slips > MOST_SLIPS)
		return;
	if (!nearest->distance || slips + 1 < nearest->distance) {
		nearest->distance = slips + 1;
		memcpy(nearest->name, name, offer.length + 1);
	} else if (slips + 1 == nearest->distance && !token_is(offer, nearest->name)) {
		nearest->name[0] = '\0';
	}
}
