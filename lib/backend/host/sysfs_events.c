/* The events that only the host can name: those that sysfs describes, and tracepoints. */
#include "backend/host/sysfs_events.h"

#include <limits.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/event/parser.h"

enum { NAME_SIZE = NAME_MAX + 1, FOLDER_SIZE = 3 * NAME_SIZE, CONFIG_WORDS = 4 };

bool p4pmu_sysfs_is_detail(const char *name)
{
	const char *suffix = strrchr(name, '.');

	return suffix && (name[0] == '.' || !strcmp(suffix, ".scale") || !strcmp(suffix, ".unit") ||
			  !strcmp(suffix, ".per-pkg") || !strcmp(suffix, ".snapshot"));
}

/* Looks a name up by listing its folder, so letter case does not matter and no text of the user's
 * becomes part of a path. */
struct search {
	struct nearest nearest;
	char found[NAME_SIZE];
};

static int compare_name(void *context, const char *name)
{
	struct search *search = context;
	struct token wanted = search->nearest.typo;

	if (p4pmu_sysfs_is_detail(name))
		return 0;
	if (strlen(name) != wanted.length || !token_is(wanted, name)) {
		p4pmu_nearest_offer(&search->nearest, name);
		return 0;
	}
	snprintf(search->found, sizeof search->found, "%s", name);
	return !memcmp(wanted.at, name, wanted.length);
}

static void list_below(const struct os *os, const char *root, const char *name, const char *folder,
		       int (*visit)(void *context, const char *name), void *context)
{
	char path[FOLDER_SIZE];

	snprintf(path, sizeof path, "%s/%s/%s", root, name, folder);
	os->list(os, path, visit, context);
}

static bool find_name(const struct os *os, struct search *search, const char *root,
		      const char *name, const char *folder)
{
	search->found[0] = '\0';
	list_below(os, root, name, folder, compare_name, search);
	return search->found[0];
}

static int append_choice(void *why, const char *name)
{
	p4pmu_error_append(why, " %s", name);
	return 0;
}

/* The reading of one event. */
struct reader {
	const struct os *os;
	struct token text;
	struct host_event *event;
	struct p4pmu_error *why;
	char pmu[NAME_SIZE];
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
	p4pmu_error_span(reader->why, (size_t)(part.at - reader->text.at), part.length);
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
	uint64_t *word = &reader->words[field.word], bits = 0;

	for (uint64_t rest = field.mask; rest; rest &= rest - 1, value >>= 1)
		bits |= (value & 1) << lowest_bit(rest);
	if (value)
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
	if (!find_name(reader->os, search, SYSFS_PMUS, reader->pmu, "format"))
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
	p4pmu_read_file(os, reader->event->unit, sizeof reader->event->unit,
			SYSFS_PMUS "/%s/events/%s.unit", reader->pmu, name);
	return 0;
}

static int unknown_term(const struct reader *reader, const struct search *search)
{
	struct token name = search->nearest.typo;

	p4pmu_error_set(reader->why, P4PMU_E_NAME, "%s has no term or event '%.*s'", reader->pmu,
			SHOW(name));
	p4pmu_error_suggest(reader->why, &search->nearest);
	p4pmu_error_append(reader->why, "; its terms are: config");
	list_below(reader->os, SYSFS_PMUS, reader->pmu, "format", append_choice, reader->why);
	return blame(reader, name, P4PMU_E_NAME);
}

static int contradiction(const struct reader *reader, struct token term)
{
	return blame(reader, term,
		     FAIL(reader->why, P4PMU_E_INVALID,
			  "'%.*s' contradicts an earlier term; drop one of them", SHOW(term)));
}

static int apply_term(struct reader *reader, struct token term)
{
	struct token value = term;
	struct search search = { .nearest.typo = p4pmu_token_cut(&value, '=') };
	struct token name = search.nearest.typo;
	struct field field = { 0 };
	uint64_t number = 1;
	bool period = token_is(name, "period");

	if (value.at && token_is(name, "name")) {
		reader->name = token_trim(value);
		return 0;
	}
	int status = period ? 1 : find_field(reader, &search, &field);

	if (!status && !value.at &&
	    find_name(reader->os, &search, SYSFS_PMUS, reader->pmu, "events")) {
		p4pmu_print(&reader->label, "%s,", search.found);
		return apply_named_event(reader, search.found);
	}
	if (status <= 0)
		return status ? status : unknown_term(reader, &search);
	if (value.at && !p4pmu_token_number(token_trim(value), 10, &number))
		return blame(reader, term,
			     FAIL(reader->why, P4PMU_E_SYNTAX,
				  "'%.*s' needs a number; write it in decimal, or in hex after 0x",
				  SHOW(name)));
	if (period) {
		if (reader->event->event.period && reader->event->event.period != number)
			return contradiction(reader, term);
		reader->event->event.period = number;
		return 0;
	}
	status = fill_field(reader, field, number, true);
	if (status == P4PMU_E_CONFLICT)
		return contradiction(reader, term);
	if (status)
		return blame(reader, term,
			     FAIL(reader->why, P4PMU_E_INVALID,
				  "'%.*s' has %u bits; give it a value that fits", SHOW(name),
				  bit_count(field.mask)));
	if (search.found[0])
		p4pmu_print(&reader->label, "%s", search.found);
	else
		p4pmu_print(&reader->label, field.word ? "config%u" : "config", field.word);
	p4pmu_print(&reader->label, "=%#llx,", (unsigned long long)number);
	return 0;
}

static int check_label(struct reader *reader)
{
	reader->event->event.flags |= EVENT_LABELLED;
	if (reader->label.length < reader->label.size)
		return p4pmu_give_name(reader->event, reader->name, reader->why);
	return FAIL(reader->why, P4PMU_E_LIMIT,
		    "the event's name is longer than %zu bytes; write it with config=, config1= "
		    "and config2=",
		    reader->label.size - 1);
}

static int read_terms(struct reader *reader, const char *pmu, struct token terms)
{
	struct event *event = &reader->event->event;
	long long type = p4pmu_read_number(reader->os, -1, SYSFS_PMUS "/%s/type", pmu);

	snprintf(reader->pmu, sizeof reader->pmu, "%s", pmu);
	if (type < 0 || type > UINT32_MAX)
		return bad_sysfs_file(reader, "", "type");
	p4pmu_print(&reader->label, "%s/", pmu);
	size_t bare = reader->label.length;
	for (terms = token_trim(terms); terms.length;) {
		int status = apply_term(reader, p4pmu_token_cut(&terms, ','));

		if (status)
			return status;
	}
	if (reader->left_to_user[0] | reader->left_to_user[1] | reader->left_to_user[2] |
	    reader->left_to_user[3])
		return FAIL(reader->why, P4PMU_E_SYNTAX,
			    "the event takes a parameter; add term=value for each term that is ? "
			    "in its file under " SYSFS_PMUS "/%s/events",
			    pmu);
	reader->label.length -= reader->label.length > bare; /* the last comma */
	p4pmu_print(&reader->label, "/");
	event->type = (uint32_t)type;
	event->config = reader->words[0];
	event->config1 = reader->words[1];
	event->config2 = reader->words[2];
	event->extra = reader->snapshot ? HOST_SNAPSHOT : 0;
	if (reader->words[3]) {
		event->extra |= HOST_CONFIG3;
		reader->event->config3 = reader->words[3];
		reader->label.size = sizeof reader->event->shorter_label;
	}
	return check_label(reader);
}

/* Whether the core knows every term of cpu/terms/ without any table. */
static bool has_only_common_terms(struct token text)
{
	struct p4pmu_machine machine = { .pmu = p4pmu_generic() };
	struct host_event event = { 0 };
	struct parser parser = { .machine = &machine, .event = &event.event };
	struct p4pmu_config config;

	return p4pmu_parse_numbers(&parser, &text, &config) != P4PMU_E_NAME;
}

/* pmu/terms/ */
static int resolve_pmu(struct reader *reader)
{
	struct token rest = reader->text;
	struct search search = { .nearest.typo = p4pmu_token_cut(&rest, '/') };
	struct token name = search.nearest.typo, terms = p4pmu_token_cut(&rest, '/');

	if (!rest.at)
		return blame(reader, reader->text,
			     FAIL(reader->why, P4PMU_E_SYNTAX,
				  "the closing / is missing; write pmu/term=value/"));
	if (find_name(reader->os, &search, SYSFS_PMUS, "", "")) {
		int status = read_terms(reader, search.found, terms);

		return status ? status : (int)(rest.at - reader->text.at);
	}
	/* The core reads cpu/config=N/ by itself, so opening it explains what the host lacks. */
	if (token_is(name, "cpu") && has_only_common_terms(reader->text))
		return 0;
	p4pmu_error_set(reader->why, P4PMU_E_NAME, "this host has no PMU called '%.*s'",
			SHOW(name));
	p4pmu_error_suggest(reader->why, &search.nearest);
	if (token_is(name, "cpu"))
		p4pmu_error_append(reader->why,
				   ": a virtual machine may hide the counters, or Linux "
				   "may have another name for them");
	p4pmu_error_append(reader->why, "; it has:");
	list_below(reader->os, SYSFS_PMUS, "", "", append_choice, reader->why);
	return blame(reader, name, P4PMU_E_NAME);
}

/* The PMUs that have an event of some name. */
struct owners {
	const struct os *os;
	struct token event;
	unsigned count;
	char first[NAME_SIZE];
};

static int count_owner(void *context, const char *pmu)
{
	struct owners *owners = context;
	struct search search = { .nearest.typo = owners->event };

	if (find_name(owners->os, &search, SYSFS_PMUS, pmu, "events") && !owners->count++)
		snprintf(owners->first, sizeof owners->first, "%s", pmu);
	return 0;
}

/* A named event without its PMU. */
static int resolve_without_pmu(struct reader *reader, struct token name)
{
	struct owners owners = { .os = reader->os, .event = name };

	list_below(reader->os, SYSFS_PMUS, "", "", count_owner, &owners);
	if (!owners.count)
		return 0;
	if (owners.count > 1)
		return blame(reader, name,
			     FAIL(reader->why, P4PMU_E_AMBIGUOUS,
				  "%u PMUs have an event '%.*s'; name one, as in %s/%.*s/",
				  owners.count, SHOW(name), owners.first, SHOW(name)));
	int status = read_terms(reader, owners.first, name);
	return status ? status : (int)(name.at + name.length - reader->text.at);
}

static int resolve_tracepoint(struct reader *reader, const char *root, const char *system,
			      struct token name)
{
	struct search search = { .nearest.typo = name };
	long long id = -1;

	if (find_name(reader->os, &search, root, system, ""))
		id = p4pmu_read_number(reader->os, -1, "%s/%s/%s/id", root, system, search.found);
	if (id < 0) {
		p4pmu_error_set(reader->why, P4PMU_E_NAME,
				"%s has no tracepoint '%.*s' that this user can read", system,
				SHOW(name));
		p4pmu_error_suggest(reader->why, &search.nearest);
		p4pmu_error_append(reader->why, "; choose one of those in %s/%s", root, system);
		return blame(reader, name, P4PMU_E_NAME);
	}
	reader->event->event.type = TYPE_TRACEPOINT;
	reader->event->event.config = (uint64_t)id;
	p4pmu_print(&reader->label, "%s:%s", system, search.found);
	return check_label(reader) ? P4PMU_E_LIMIT : (int)(name.at + name.length - reader->text.at);
}

struct host_names {
	const struct os *os;
	struct p4pmu_error no_tracefs; /* set if the last unknown name may be a tracepoint */
};

static int resolve(void *context, struct token text, struct host_event *event,
		   struct p4pmu_error *why)
{
	struct host_names *names = context;
	struct reader reader = { .os = names->os,
				 .text = text,
				 .event = event,
				 .why = why,
				 .label = p4pmu_text(event->label, sizeof event->label) };
	struct token rest = text;
	struct search system = { .nearest.typo = p4pmu_token_cut(&rest, ':') };
	struct token second = rest.at ? p4pmu_token_cut(&rest, ':') : rest;

	names->no_tracefs.code = 0;
	if (memchr(text.at, '/', text.length))
		return resolve_pmu(&reader);
	/* What is as short as a run of modifiers is a tracepoint only if tracefs has it. */
	bool is_long = second.length > strlen("ukh");
	const char *root =
		second.length ? p4pmu_host_tracefs(names->os, is_long ? &names->no_tracefs : NULL)
			      : NULL;
	bool has_system = root && find_name(names->os, &system, root, "", "");
	struct search tracepoint = { .nearest.typo = second };

	if (has_system && find_name(names->os, &tracepoint, root, system.found, ""))
		return resolve_tracepoint(&reader, root, system.found, second);
	int length = resolve_without_pmu(&reader, system.nearest.typo);

	if (length)
		names->no_tracefs.code = 0;
	if (length || !has_system)
		return length;
	return resolve_tracepoint(&reader, root, system.found, second);
}

int p4pmu_host_parse_on(const struct os *os, const struct p4pmu_machine *machine, const char *text,
			struct p4pmu_event *events, size_t capacity, struct p4pmu_error *why)
{
	struct host_names names = { os, { .size = sizeof names.no_tracefs } };
	struct resolver resolver = { resolve, &names };
	struct p4pmu_machine host;

	if (!machine)
		p4pmu_host_detect(os, &host);
	int count =
		p4pmu_parse_list(machine ? machine : &host, text, &resolver, events, capacity, why);
	if (count == P4PMU_E_NAME && names.no_tracefs.code)
		p4pmu_error_append(why, "; if it is a tracepoint: %s", names.no_tracefs.message);
	return count;
}

int p4pmu_host_parse_list(const struct p4pmu_machine *machine, const char *text,
			  struct p4pmu_event *events, size_t capacity, struct p4pmu_error *why)
{
	return p4pmu_host_parse_on(p4pmu_os(), machine, text, events, capacity, why);
}
