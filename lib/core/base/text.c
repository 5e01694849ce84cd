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
	if (value >= base)
		put_number(text, value / base, base);
	put(text, "0123456789abcdef"[value % base]);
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

bool p4pmu_tokens_match(struct token a, struct token b)
{
	size_t same = 0;

	while (same < MIN(a.length, b.length) && fold_case(a.at[same]) == fold_case(b.at[same]))
		same++;
	return same == a.length && same == b.length;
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

/* Levenshtein's distance, in any letter case, one row at a time. The name fits struct nearest. */
static size_t edit_distance(struct token typo, struct token name)
{
	uint8_t row[sizeof((struct nearest *)0)->name];

	for (size_t j = 0; j <= name.length; j++)
		row[j] = (uint8_t)j;
	for (size_t i = 0; i < typo.length; i++) {
		int diagonal = row[0]++;

		for (size_t j = 0; j < name.length; j++) {
			int replace = diagonal + (fold_case(typo.at[i]) != fold_case(name.at[j]));

			diagonal = row[j + 1];
			row[j + 1] = (uint8_t)MIN(replace, MIN(row[j], diagonal) + 1);
		}
	}
	return row[name.length];
}

void p4pmu_nearest_offer(struct nearest *nearest, const char *name)
{
	struct token offer = p4pmu_token(name, sizeof nearest->name);

	if (MAX(offer.length, nearest->typo.length) >= sizeof nearest->name)
		return;
	size_t distance = edit_distance(nearest->typo, offer);
	/* Near enough means that at most half of the letters change. */
	if (distance * 2 > MAX(offer.length, nearest->typo.length) ||
	    (nearest->name[0] && distance >= nearest->distance))
		return;
	nearest->distance = distance;
	memcpy(nearest->name, name, offer.length + 1);
}
