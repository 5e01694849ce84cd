/* The parser's state, as a family sees it. An event's text is a name, then modifiers after ':'. */
#ifndef P4PMU_CORE_EVENT_PARSER_H
#define P4PMU_CORE_EVENT_PARSER_H

#include "core/base/error.h"
#include "core/event/event.h"

/* Whose way of naming an event the text has, which decides what a letter behind it means. */
enum name_style {
	STYLE_FAMILY,
	STYLE_DOTTED, /* EVENT.MASK, which both perf and libpfm4 read */
	STYLE_PERF,
};

struct parser {
	const struct p4pmu_machine *machine;
	struct event *event;
	const char *origin, *end; /* the caller's text; error offsets count from its start */
	struct token whole;	  /* this event's text */
	struct token rest;	  /* the modifiers not read yet; .at is NULL when none is left */
	/* Those in its slashes, behind them and behind its braces, until their turn comes. */
	struct token terms, behind, shared;
	uint32_t seen; /* the family's own notes on what the text said; starts at 0 */
	uint8_t levels_on, levels_off; /* P4PMU_EXCLUDE_ bits of the levels named, or named "=0" */
	uint8_t style;		       /* enum name_style */
	struct settings settings;
	const struct resolver *resolver;
	struct p4pmu_error *why;
};

/* FAIL(), blaming a token of the text. */
#define PARSE_FAIL(parser, token, code, ...)                                                       \
	(p4pmu_error_set((parser)->why, code, __VA_ARGS__), p4pmu_parser_blame(parser, token),     \
	 (code))

void p4pmu_parser_blame(const struct parser *parser, struct token token) COLD;

/* `key` or `key=value`. A mask is a modifier too. */
struct modifier {
	struct token whole, key;
	struct token value; /* .at is NULL without '=' */
};

/* The modifier's value, from 0 to `most`. If `most` is 1, a bare key means 1. */
int p4pmu_modifier_value(const struct parser *parser, const struct modifier *modifier,
			 uint64_t most, uint64_t *value);

int p4pmu_contradiction(const struct parser *parser, const struct modifier *modifier) COLD;

/* Read `text` in place of the name just looked up, before the modifiers that follow that name.
 * For a name that abbreviates "event:MASK:...". Returns 1 or a failure. */
int p4pmu_parser_expand(struct parser *parser, const char *text) COLD;

/* Read the numeric spellings: rHEX, 0xHEX and cpu/terms/. Takes what it read off the front of
 * `text`. Returns 1, 0 if the text is none of them, or a failure. parser->event must be part of a
 * struct host_event. */
int p4pmu_parse_numbers(struct parser *parser, struct token *text,
			struct p4pmu_config *config) COLD;

/* rHEX or 0xHEX. Returns 1, 0 if the word is neither, or a failure. */
int p4pmu_read_raw_code(const struct parser *parser, struct token word, uint64_t *config) COLD;

/* Make the event the one that has these numbers, of any type. */
int p4pmu_use_numbers(struct parser *parser, const struct p4pmu_config *config) COLD;

/* Read what follows "mem:" off parser->rest. */
int p4pmu_read_breakpoint(struct parser *parser) COLD;

/* NAME/terms/behind, in which NAME is a PMU or an event. */
struct termed {
	struct token name, terms;
	struct token behind; /* .at is NULL if the terms are not closed */
};

/* False if the text has no terms. */
bool p4pmu_split_terms(struct token text, struct termed *parts) COLD;

/* In an event that leads with a number, as a breakpoint or a pair of register values does, a slash
 * that has a number behind it opens no terms. */
bool p4pmu_leads_with_number(struct token text);
bool p4pmu_slash_has_number(const char *slash, const char *end) COLD;

struct modifier p4pmu_next_term(struct token *terms) COLD;

/* Apply parser->terms and parser->behind to the event that stands before them. */
int p4pmu_parse_terms(struct parser *parser) COLD;

/* Fail if the modifier has another value in `rest`, or in the text that the parser still holds. */
int p4pmu_refuse_second_value(const struct parser *parser, const struct modifier *modifier,
			      struct token rest);

int p4pmu_apply_modifier(struct parser *parser, const struct modifier *modifier);

/* Apply modifiers, with ':' or '.' between them. There are none if .at is NULL. */
int p4pmu_parse_modifiers(struct parser *parser, struct token modifiers);

/* The modifiers that are settings, by name and by perf's letter. They return as a family's modify()
 * does. */
bool p4pmu_is_setting(struct token key) COLD;
int p4pmu_apply_setting(struct parser *parser, const struct modifier *modifier) COLD;
int p4pmu_apply_setting_letter(struct parser *parser, const struct modifier *modifier,
			       char letter) COLD;

/* Keep the settings in the event, which is part of a struct host_event. The second is for when all
 * are read, and checks them together first. */
int p4pmu_store_settings(const struct parser *parser) COLD;
int p4pmu_finish_settings(struct parser *parser) COLD;

/* Apply the modifiers behind the event's braces. */
int p4pmu_parse_shared(struct parser *parser) COLD;

/* Name the machine's default levels, if the text has named none and the event has a choice. */
void p4pmu_default_levels(struct parser *parser) COLD;

/* Turn the levels that the modifiers named into the event's exclude bits. */
void p4pmu_apply_levels(struct parser *parser);

/* Set a parser up for the caller's text, which is checked against `limit`. */
int p4pmu_parser_start(struct parser *parser, struct p4pmu_machine *ours,
		       const struct p4pmu_machine *theirs, const char *text, size_t limit,
		       struct p4pmu_error *why);

/* Parse parser->whole into parser->event, then apply the `shared` modifiers, or NO_TOKEN. */
int p4pmu_parse_event(struct parser *parser, struct token shared);

/* The checks that end both parsing and decoding. */
int p4pmu_parser_finish(struct parser *parser);

/* The errors for a name, a `pmu::` or a modifier that nobody knows, with the nearest and the
 * choices. */
int p4pmu_unknown_name(const struct parser *parser, struct token name) COLD;
int p4pmu_unknown_prefix(const struct parser *parser, struct token prefix, struct token rest) COLD;
int p4pmu_unknown_modifier(const struct parser *parser, struct token key) COLD;

#endif
