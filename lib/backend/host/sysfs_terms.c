/* The terms of one PMU that sysfs describes: its fields and its named events. */
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/host/sysfs_events.h"
#include "core/event/parser.h"

enum { CONFIG_WORDS = 4 };

int p4pmu_append_choice(void *why, const char *name)
{
	p4pmu_error_append(why, " %s", name);
	return 0;
}

/* The reading of one event. */
struct reader {
	const struct os *os;
	struct parser
		parser; /* for the terms that all PMUs have, and to blame a part of the text */
	struct host_event *event;
	struct p4pmu_error *why;
	const char *pmu;
	uint64_t words[CONFIG_WORDS];
	uint64_t left_to_user[CONFIG_WORDS]; /* bits that a named event leaves to the user */
	uint64_t given[CONFIG_WORDS];	     /* bits that the user's terms have decided */
	bool given_whole[CONFIG_WORDS];
	bool has_named_event, snapshot;
	struct token name; /* of name= */
	struct text label;
};

static int blame(const struct reader *reader, struct token part, int code)
{
	p4pmu_parser_blame(&reader->parser, part);
	return code;
}

static int bad_sysfs_file(const struct reader *reader, const char *folder, const char *name)
{
	return FAIL(reader->why, P4PMU_E_CORRUPT,
		    "cannot make sense of " SYSFS_PMUS "/%s/%s%s; write the event as %s/config=N/",
		    reader->pmu, folder, name, reader->pmu);
}

/* Where a term's value goes. */
struct field {
	unsigned word;
	uint64_t mask;
	bool whole; /* config=, config1= and so on */
};

static bool is_config_word(struct token name, struct field *field)
{
	static const char *const words[CONFIG_WORDS] = { "config", "config1", "config2",
							 "config3" };

	for (unsigned word = 0; word < CONFIG_WORDS; word++)
		if (token_is(name, words[word])) {
			*field = (struct field){ word, UINT64_MAX, true };
			return true;
		}
	return false;
}

/* Read a format such as "config:0-7,32-35". */
static int read_format(const struct reader *reader, const char *name, struct field *field)
{
	char format[256];
	struct cpus bits; /* the same notation */

	p4pmu_read_file(reader->os, format, sizeof format, SYSFS_PMUS "/%s/format/%s", reader->pmu,
			name);
	struct token rest = p4pmu_token(format, sizeof format - 1);
	if (!is_config_word(p4pmu_token_cut(&rest, ':'), field) || !rest.at ||
	    !p4pmu_cpus_parse(rest.at, &bits) || p4pmu_cpus_next(&bits, 63) >= 0)
		return bad_sysfs_file(reader, "format/", name);
	*field = (struct field){ .word = field->word };
	FOR_EACH_CPU(bit, &bits)
		field->mask |= BIT(bit);
	return 0;
}

/* Spread a value over the bits of a field. Returns 0, P4PMU_E_INVALID if it does not fit, or
 * P4PMU_E_CONFLICT if an earlier term of the user's says otherwise. */
static int fill_field(struct reader *reader, struct field field, uint64_t value, bool by_user)
{
	uint64_t *word = &reader->words[field.word], bits = spread_bits(value, field.mask);

	if (bit_count(bits) != bit_count(value))
		return P4PMU_E_INVALID;
	/* As in perf, a whole word adds its bits to those of the fields. */
	uint64_t decided = field.whole && !reader->given_whole[field.word] ? bits : field.mask;

	if ((*word ^ bits) & decided & reader->given[field.word])
		return P4PMU_E_CONFLICT;
	*word = (*word & ~decided) | bits;
	reader->left_to_user[field.word] &= ~field.mask;
	if (by_user) {
		reader->given[field.word] |= decided;
		reader->given_whole[field.word] |= field.whole;
	}
	return 0;
}

/* Returns 1 with the field, 0 if the PMU has no such term, or a failure. */
static int find_field(const struct reader *reader, struct search *search, struct field *field)
{
	if (is_config_word(search->nearest.typo, field))
		return 1;
	if (!p4pmu_find_name(reader->os, search, SYSFS_PMUS, reader->pmu, "format"))
		return 0;
	return read_format(reader, search->found, field) ? P4PMU_E_CORRUPT : 1;
}

/* The kernel writes a decimal point whatever the caller's locale is. */
static double read_scale(const char *text)
{
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	double scale = plain ? strtod_l(text, NULL, plain) : 0;

	if (plain)
		freelocale(plain);
	return scale;
}

/* One term in the file of the event `name`. */
static int apply_event_term(struct reader *reader, const char *name, struct token value)
{
	struct search search = { .nearest.typo = p4pmu_token_cut(&value, '=') };
	struct field field;
	uint64_t number = 1;

	if (find_field(reader, &search, &field) <= 0)
		return bad_sysfs_file(reader, "events/", name);
	if (value.at && token_is(value, "?")) {
		reader->left_to_user[field.word] |= field.mask & ~reader->given[field.word];
		return 0;
	}
	int status = value.at && !p4pmu_token_number(value, 10, &number)
			     ? P4PMU_E_INVALID
			     : fill_field(reader, field, number, false);

	if (status == P4PMU_E_CONFLICT)
		return FAIL(reader->why, P4PMU_E_INVALID,
			    "%s sets '%.*s', which contradicts an earlier term; put %s first, so "
			    "that the term replaces its value",
			    name, SHOW(search.nearest.typo), name);
	return status ? bad_sysfs_file(reader, "events/", name) : 0;
}

static int apply_named_event(struct reader *reader, const char *name)
{
	const struct os *os = reader->os;
	char text[P4PMU_MAX_EVENT_TEXT];

	if (reader->has_named_event)
		return FAIL(reader->why, P4PMU_E_INVALID,
			    "%s is a second event between the slashes; write each as an event of "
			    "its own",
			    name);
	reader->has_named_event = true;
	if (p4pmu_read_file(os, text, sizeof text, SYSFS_PMUS "/%s/events/%s", reader->pmu, name) <=
	    0)
		return bad_sysfs_file(reader, "events/", name);
	for (struct token rest = p4pmu_token(text, sizeof text - 1); rest.at;) {
		int status = apply_event_term(reader, name, p4pmu_token_cut(&rest, ','));

		if (status)
			return status;
	}
	reader->snapshot = p4pmu_read_number(os, 0, SYSFS_PMUS "/%s/events/%s.snapshot",
					     reader->pmu, name) > 0;
	if (p4pmu_read_file(os, text, sizeof text, SYSFS_PMUS "/%s/events/%s.scale", reader->pmu,
			    name) > 0) {
		reader->event->scale = read_scale(text);
		if (!isfinite(reader->event->scale) || reader->event->scale <= 0)
			return bad_sysfs_file(reader, "events/", name);
	}
	char unit[sizeof reader->event->unit + 1] = "";

	p4pmu_read_file(os, unit, sizeof unit, SYSFS_PMUS "/%s/events/%s.unit", reader->pmu, name);
	memcpy(reader->event->unit, unit, sizeof reader->event->unit);
	return 0;
}

static int unknown_term(const struct reader *reader, const struct search *search)
{
	struct token name = search->nearest.typo;

	p4pmu_error_set(reader->why, P4PMU_E_NAME, "%s has no term or event '%.*s'", reader->pmu,
			SHOW(name));
	p4pmu_error_suggest(reader->why, &search->nearest);
	p4pmu_error_append(reader->why, "; its terms are: config");
	p4pmu_list_below(reader->os, SYSFS_PMUS, reader->pmu, "format", p4pmu_append_choice,
			 reader->why);
	return blame(reader, name, P4PMU_E_NAME);
}

static int contradiction(const struct reader *reader, struct token term)
{
	return blame(reader, term,
		     FAIL(reader->why, P4PMU_E_INVALID,
			  "'%.*s' contradicts an earlier term; drop one of them", SHOW(term)));
}

/* `name` is the field's in sysfs, or empty for a whole word. */
static int set_field(struct reader *reader, const struct modifier *term, struct field field,
		     const char *name, uint64_t number)
{
	int status = fill_field(reader, field, number, true);

	if (status == P4PMU_E_CONFLICT)
		return contradiction(reader, term->whole);
	if (status)
		return blame(reader, term->whole,
			     FAIL(reader->why, P4PMU_E_INVALID,
				  "'%.*s' has %u bits; give it a value that fits", SHOW(term->key),
				  bit_count(field.mask)));
	if (*name)
		p4pmu_print(&reader->label, "%s", name);
	else
		p4pmu_print(&reader->label, field.word ? "config%u" : "config", field.word);
	p4pmu_print(&reader->label, "=%#llx,", (unsigned long long)number);
	return 0;
}

/* Returns 1, 0 if the PMU has no such event, or a failure. */
static int try_named_event(struct reader *reader, struct search *search)
{
	if (!p4pmu_find_name(reader->os, search, SYSFS_PMUS, reader->pmu, "events"))
		return 0;
	p4pmu_print(&reader->label, "%s,", search->found);
	int status = apply_named_event(reader, search->found);

	return status ? status : 1;
}

/* A term that is none of the PMU's fields. */
static int apply_other_term(struct reader *reader, const struct modifier *term,
			    struct search *search)
{
	uint64_t code;
	int status = term->value.at ? 0 : try_named_event(reader, search);

	if (!status)
		status = p4pmu_apply_setting(&reader->parser, term);
	if (status)
		return MIN(status, 0);
	/* A bare number is no code, nor worth a message of its own. */
	if (term->value.at || p4pmu_read_raw_code(&reader->parser, term->key, &code) <= 0)
		return unknown_term(reader, search);
	return set_field(reader, term, (struct field){ 0, UINT64_MAX, true }, "", code);
}

static int apply_term(struct reader *reader, const struct modifier *term)
{
	struct search search = { .nearest.typo = term->key },
		      named = { .nearest.typo = term->value };
	struct event *event = &reader->event->event;
	struct field field = { 0 };
	uint64_t number = 1;
	bool is_period = token_is(term->key, "period");

	if (term->value.at && token_is(term->key, "name")) {
		reader->name = term->value;
		return 0;
	}
	bool is_number = !term->value.at || p4pmu_token_number(term->value, 10, &number);
	int status =
		!is_number && token_is(term->key, "event") ? try_named_event(reader, &named) : 0;

	if (status)
		return MIN(status, 0);
	if (!is_period && (status = find_field(reader, &search, &field)) <= 0)
		return status ? status : apply_other_term(reader, term, &search);
	if (!is_number)
		return blame(reader, term->whole,
			     FAIL(reader->why, P4PMU_E_SYNTAX,
				  "'%.*s' needs a number; write it in decimal, or in hex after 0x",
				  SHOW(term->key)));
	if (!is_period)
		return set_field(reader, term, field, search.found, number);
	if (event->period && event->period != number)
		return contradiction(reader, term->whole);
	event->period = number;
	return 0;
}

static int finish_event(struct reader *reader, uint32_t type)
{
	struct event *event = &reader->event->event;

	event->type = type;
	event->config = reader->words[0];
	event->config1 = reader->words[1];
	event->config2 = reader->words[2];
	event->flags |= EVENT_LABELLED;
	event->extra = reader->snapshot ? HOST_SNAPSHOT : 0;
	if (reader->words[3]) {
		event->extra |= HOST_CONFIG3;
		reader->event->config3 = reader->words[3];
		reader->label.size = sizeof reader->event->shorter_label;
	}
	if (reader->label.length >= reader->label.size)
		return FAIL(reader->why, P4PMU_E_LIMIT,
			    "the event's name is longer than %zu bytes; write it with config=, "
			    "config1= and config2=",
			    reader->label.size - 1);
	int status = p4pmu_give_name(reader->event, reader->name, reader->why);

	return status ? status : p4pmu_store_settings(&reader->parser);
}

int p4pmu_sysfs_read(const struct os *os, const char *pmu, struct token text, struct token terms,
		     struct host_event *event, struct p4pmu_error *why)
{
	struct reader reader = { .os = os,
				 .parser = { .event = &event->event,
					     .origin = text.at,
					     .end = text.at + text.length,
					     .whole = text,
					     .why = why },
				 .event = event,
				 .why = why,
				 .pmu = pmu,
				 .label = p4pmu_text(event->label, sizeof event->label) };
	long long type = p4pmu_read_number(os, -1, SYSFS_PMUS "/%s/type", pmu);

	if (type < 0 || type > UINT32_MAX)
		return bad_sysfs_file(&reader, "", "type");
	p4pmu_print(&reader.label, "%s/", pmu);
	size_t bare = reader.label.length;

	while (terms.length) {
		const struct modifier term = p4pmu_next_term(&terms);
		int status = apply_term(&reader, &term);

		if (status)
			return status;
	}
	if (reader.left_to_user[0] | reader.left_to_user[1] | reader.left_to_user[2] |
	    reader.left_to_user[3])
		return FAIL(why, P4PMU_E_SYNTAX,
			    "the event takes a parameter; add term=value for each term that is ? "
			    "in its file under " SYSFS_PMUS "/%s/events",
			    pmu);
	reader.label.length -= reader.label.length > bare; /* the last comma */
	p4pmu_print(&reader.label, "/");
	return finish_event(&reader, (uint32_t)type);
}
