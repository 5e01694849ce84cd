/* Text without libc: bounded output, and the pieces of input that every parser needs. */
#ifndef P4PMU_CORE_BASE_TEXT_H
#define P4PMU_CORE_BASE_TEXT_H

#include <stdarg.h>

#include "core/base/util.h"

/* The limit for a string of our own, which is known to end. */
enum { LONGEST_STRING = 1 << 24 };

/* Output that is cut to its buffer, always terminated, and knows the length it needed. */
struct text {
	char *buffer;
	size_t size;
	size_t length;
};

struct text p4pmu_text(char *buffer, size_t size);

void p4pmu_put(struct text *text, const char *string);

/* Knows %%, %c, %s, %.*s, and %d, %u, %x with #, l, ll or z. %#x always writes its 0x. */
void p4pmu_print(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void p4pmu_vprint(struct text *text, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* A stretch of someone else's text. */
struct token {
	const char *at;
	size_t length;
};

#define NO_TOKEN ((struct token){ NULL, 0 })

static inline struct token token_between(const char *start, const char *end)
{
	return (struct token){ start, (size_t)(end - start) };
}

/* What is left of a token from `start` on. */
static inline struct token token_from(struct token token, const char *start)
{
	return token_between(start, token.at + token.length);
}

/* The arguments for "%.*s", cut short so that a long token leaves room for the cure. */
#define SHOW(token) (int)MIN((token).length, 80), (token).at

static inline bool is_space(char c)
{
	return (unsigned char)c <= ' ' && (c == ' ' || (c >= '\t' && c <= '\r'));
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline char fold_case(char c)
{
	return c >= 'A' && c <= 'Z' ? (char)(c + ('a' - 'A')) : c;
}

static inline bool is_hex_digit(char c)
{
	return is_digit(c) || (fold_case(c) >= 'a' && fold_case(c) <= 'f');
}

static inline bool is_letter(char c)
{
	return fold_case(c) >= 'a' && fold_case(c) <= 'z';
}

static inline bool is_letter_of(char letter, const char *letters)
{
	while (*letters && *letters != letter)
		letters++;
	return *letters;
}

struct token p4pmu_token_trim(struct token token) __attribute__((__pure__));

/* Most tokens have nothing to trim, and are spared the call. */
static HOT_INLINE struct token token_trim(struct token token)
{
	if (token.length && (unsigned char)token.at[0] > ' ' &&
	    (unsigned char)token.at[token.length - 1] > ' ')
		return token;
	return p4pmu_token_trim(token);
}

/* Without the single quotes around it, if it has them. */
static inline struct token token_unquote(struct token token)
{
	if (token.length >= 2 && token.at[0] == '\'' && token.at[token.length - 1] == '\'')
		return (struct token){ token.at + 1, token.length - 2 };
	return token;
}

bool p4pmu_token_is(struct token token, const char *name);

/* Compare with a name, in any letter case. The cases of a letter differ in one bit, so the first
 * letter rules most names out without a call. */
static inline bool token_is(struct token token, const char *name)
{
	return !(token.length && (token.at[0] ^ name[0]) & ~('a' ^ 'A')) &&
	       p4pmu_token_is(token, name);
}

/* The same for a name of known length. Most are written as listed, and memcmp() is the faster test.
 */
static inline bool token_spells(struct token token, const char *name, size_t length)
{
	return token.length == length && !((token.at[0] ^ name[0]) & ~('a' ^ 'A')) &&
	       (!memcmp(token.at, name, length) || p4pmu_token_is(token, name));
}

bool p4pmu_tokens_match(struct token a, struct token b);

/* The place of a word in a list with spaces between, or -1. */
int p4pmu_word_place(struct token words, struct token word);

static inline bool has_word(struct token words, struct token word)
{
	return p4pmu_word_place(words, word) >= 0;
}

/* A C string as a token, of at most limit + 1 bytes: a longer result means "too long". */
struct token p4pmu_token(const char *string, size_t limit);

/* Take what comes before the next separator off `rest`, trimmed. After the last piece, which may
 * be empty, rest->at is NULL. */
static inline struct token p4pmu_token_cut(struct token *rest, char separator)
{
	struct token all = *rest;
	const char *end = all.length ? memchr(all.at, separator, all.length) : NULL;

	*rest = end ? token_from(all, end + 1) : NO_TOKEN;
	return token_trim(end ? token_between(all.at, end) : all);
}

/* Take a prefix off, in any letter case, if it is there. */
bool p4pmu_token_skip(struct token *token, const char *prefix);

/* Read a whole token as a number: hex after 0x, else in `base` (10 or 16). False on overflow. */
bool p4pmu_token_number(struct token token, unsigned base, uint64_t *value);

/* Finds the one name that a typo misspells. Start from { .typo = token } and offer every name. */
struct nearest {
	struct token typo;
	size_t distance; /* 1 + the fewest slips so far, or 0 */
	char name[96];	 /* empty while no name is near enough, or two are equally near */
};

void p4pmu_nearest_offer(struct nearest *nearest, const char *name) COLD;

#endif
