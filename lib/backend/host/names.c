/* Event names on the host: which of sysfs and the tables reads a text, and for which kinds of
 * core. A text that a host without tables can read means the same on one whose tables only advise.
 */
#include <stdio.h>

#include "backend/host/sysfs_events.h"
#include "core/event/generic.h"
#include "core/family.h"

struct host_names {
	struct sysfs_names sysfs;
	const struct p4pmu_pmu *pmu; /* of the machine that the text is read for */
	bool has_default_levels;
	struct core_kinds kinds; /* see kinds_of() */
};

/* The kinds are found only when a text needs them. */
static const struct core_kinds *kinds_of(struct host_names *names)
{
	if (!names->kinds.count)
		p4pmu_host_find_kinds(names->sysfs.os, &names->kinds);
	return &names->kinds;
}

static bool describes_host(struct host_names *names)
{
	return is_advisory(names->pmu) && p4pmu_kind_of_model(kinds_of(names), names->pmu);
}

/* Make an event that is given by number one of this kind's. */
static void find_row(const struct core_kind *kind, struct event *event)
{
	const struct p4pmu_config config = { .type = TYPE_RAW,
					     .config = event->config,
					     .config1 = event->config1 };
	struct p4pmu_event decoded;

	p4pmu_event_decode(&kind->machine, &config, &decoded, NULL);
	event->pmu = kind->machine.pmu;
	event->row = event_of(&decoded)->row;
}

/* Read the NAME,terms between a PMU's slashes as NAME/terms/. */
static bool read_inside(const struct p4pmu_machine *machine, struct token terms,
			struct p4pmu_event *event)
{
	struct token name = p4pmu_token_cut(&terms, ',');
	char text[P4PMU_MAX_EVENT_TEXT + 1];

	snprintf(text, sizeof text, "%.*s/%.*s/", (int)name.length, name.at, (int)terms.length,
		 terms.at ? terms.at : "");
	return !p4pmu_event_parse(machine, text, event, NULL);
}

/* A generic event on one kind of core. The core reads cpu/NAME/ by itself. */
static bool read_generic_on(struct host_names *names, const struct core_kind *kind,
			    struct token terms, struct p4pmu_event *parsed, struct text *label)
{
	const struct p4pmu_machine generic = { .size = sizeof generic, .pmu = p4pmu_generic() };
	struct event *event = event_of(parsed);

	if (!strcmp(kind->name, "cpu") || !read_inside(&generic, terms, parsed) ||
	    !event->generic || event->type == TYPE_SOFTWARE)
		return false;
	p4pmu_put(label, p4pmu_generic_name(event->generic).text);
	event->pmu = describes_host(names) && is_advisory(kind->machine.pmu) ? kind->machine.pmu
									     : names->pmu;
	event->extra = HOST_HAS_LEVELS | (names->kinds.count > 1 ? HOST_ONE_KIND : 0);
	return true;
}

/* A name from the tables of one kind of core. */
static bool read_named_on(struct host_names *names, const struct core_kind *kind,
			  struct token terms, struct p4pmu_event *parsed, struct text *label)
{
	struct event *event = event_of(parsed);

	if (!describes_host(names) || !read_inside(&kind->machine, terms, parsed) ||
	    !family_of(event) || event->generic)
		return false;
	family_of(event)->names->format(event, label);
	event->flags &= (uint16_t) ~(EVENT_NATIVE | EVENT_VERBATIM);
	event->extra = HOST_CORE | HOST_NAMED;
	return true;
}

/* perf's PMU/NAME,terms/, for a core and a name that sysfs lacks. Returns as a resolver does, but
 * never fails. */
static int resolve_on_kind(struct host_names *names, struct token text, struct host_event *event)
{
	struct termed parts;

	if (!p4pmu_split_terms(text, &parts) || !parts.behind.at)
		return 0;
	const struct core_kind *kind = kinds_of(names)->kind, *end = kind + names->kinds.count;
	char buffer[sizeof event->label];
	struct text label = p4pmu_text(buffer, sizeof buffer);
	struct p4pmu_event parsed;

	while (kind < end && !(*kind->name && token_is(parts.name, kind->name)))
		kind++;
	if (kind == end)
		return 0;
	p4pmu_print(&label, "%s/", kind->name);
	if (!read_generic_on(names, kind, parts.terms, &parsed, &label) &&
	    !read_named_on(names, kind, parts.terms, &parsed, &label))
		return 0;
	p4pmu_put(&label, "/");
	if (label.length >= label.size || !p4pmu_relabel((struct host_event *)&parsed, buffer))
		return 0;
	event_of(&parsed)->type = kind->type;
	memcpy(event, &parsed, sizeof *event);
	return (int)(parts.behind.at - text.at);
}

/* Note it if an event from sysfs is for one of the host's cores. */
static void mark_core_event(struct host_names *names, struct event *event)
{
	if (describes_host(names)) {
		const struct core_kind *kind = p4pmu_kind_of_type(&names->kinds, event->type);

		event->pmu = names->pmu;
		if (kind && is_advisory(kind->machine.pmu) && !event->extra) {
			find_row(kind, event);
			event->extra = HOST_CORE;
			return;
		}
	}
	if (names->has_default_levels && event->type > TYPE_BREAKPOINT &&
	    p4pmu_kind_of_type(kinds_of(names), event->type))
		event->extra |= HOST_HAS_LEVELS;
}

static int resolve(void *context, struct token text, struct host_event *event,
		   struct p4pmu_error *why)
{
	struct host_names *names = context;
	int length = p4pmu_sysfs_resolve(&names->sysfs, text, event, NULL);
	int named = length < 0 ? resolve_on_kind(names, text, event) : 0;

	if (named)
		return named;
	if (length < 0)
		return p4pmu_sysfs_resolve(&names->sysfs, text, event, why); /* for its reason */
	if (length)
		mark_core_event(names, &event->event);
	return length;
}

static int expand(void *context, const struct host_event *pattern,
		  int (*add)(void *list, const struct host_event *event), void *list,
		  struct p4pmu_error *why)
{
	const struct host_names *names = context;

	return p4pmu_expand_tracepoints(names->sysfs.os, pattern, add, list, why);
}

/* Parse the parser's text afresh. */
static int attempt(const struct parser *parser, struct token shared,
		   const struct p4pmu_machine *machine, const struct resolver *resolver,
		   struct p4pmu_error *why)
{
	struct p4pmu_machine ours = *machine;
	struct parser trial = *parser;

	ours.flags |= parser->machine->flags & PARSING_FLAGS;
	memset(trial.event, 0, sizeof(struct p4pmu_event));
	trial.machine = &ours;
	trial.resolver = resolver;
	trial.why = why;
	return p4pmu_parse_event(&trial, shared);
}

/* Leave the event as the biggest kind of core that has it reads it. Returns how many have it. */
static unsigned parse_on_kinds(const struct parser *parser, struct token shared,
			       const struct core_kinds *kinds)
{
	struct p4pmu_event first;
	unsigned count = 0;

	for (unsigned i = 0; i < kinds->count; i++) {
		if (attempt(parser, shared, &kinds->kind[i].machine, NULL, NULL) || count++)
			continue;
		/* So that its attr is for that kind. */
		if (is_named(parser->event))
			parser->event->type = kinds->kind[i].type;
		memcpy(&first, parser->event, sizeof first);
	}
	if (count)
		memcpy(parser->event, &first, sizeof first);
	return count;
}

static int keep_spelling(const struct parser *parser, struct token shared)
{
	struct host_event *host = (struct host_event *)parser->event;
	struct token room = p4pmu_spelling_room(host);
	struct text text = p4pmu_text(host->label + (room.at - host->label), room.length);

	p4pmu_print(&text, "%.*s", (int)parser->whole.length, parser->whole.at);
	if (shared.at)
		p4pmu_print(&text, ":%.*s", (int)shared.length, shared.at);
	if (text.length < text.size)
		return 0;
	return PARSE_FAIL(
		parser, parser->whole, P4PMU_E_LIMIT,
		"an event for several kinds of core has at most %zu bytes; shorten it, or "
		"name one kind, as in cpu_core/NAME/",
		MAX(text.size, 1) - 1);
}

/* The kind that reads the most of a text that none takes has the best reason. */
static const struct p4pmu_machine *best_informed(const struct parser *parser, struct token shared,
						 const struct core_kinds *kinds)
{
	const struct p4pmu_machine *best = parser->machine;
	uint32_t furthest = 0;

	for (unsigned i = 0; i < kinds->count; i++) {
		struct p4pmu_error why = { .size = sizeof why };
		int status = attempt(parser, shared, &kinds->kind[i].machine, NULL, &why);
		uint32_t reached = status == P4PMU_E_NAME ? why.offset : UINT32_MAX;

		if (i && reached > furthest)
			best = &kinds->kind[i].machine;
		furthest = MAX(furthest, reached);
	}
	return best;
}

static int parse_known(struct parser *parser, struct token shared)
{
	struct host_names *names = parser->resolver->context;
	const struct core_kinds *kinds = &names->kinds;
	const struct p4pmu_machine *machine = parser->machine;
	struct termed parts = { .name = parser->whole };
	bool has_terms = p4pmu_split_terms(parser->whole, &parts);
	struct token name = p4pmu_token_cut(&parts.name, ':');

	if (p4pmu_generic_by_name(name) || token_is(name, "mem") || !describes_host(names))
		return p4pmu_parse_event(parser, shared);
	bool has_pmu = has_terms && !parts.name.at &&
		       (token_is(name, "cpu") || p4pmu_sysfs_has_pmu(names->sysfs.os, name));

	if (has_pmu || p4pmu_is_in_sysfs_style(name)) {
		const struct p4pmu_machine without_tables = { .pmu = p4pmu_generic() };
		bool decides = has_pmu && *kinds->kind->name;
		int status = attempt(parser, shared, &without_tables, parser->resolver,
				     decides ? parser->why : NULL);

		if (status ? decides : parser->event->flags & EVENT_LABELLED)
			return status;
	}
	if (kinds->count > 1 && machine->pmu == kinds->kind->machine.pmu) {
		unsigned count = parse_on_kinds(parser, shared, kinds);

		if (count > 1 && is_named(parser->event))
			return keep_spelling(parser, shared);
		if (count)
			return 0;
		machine = best_informed(parser, shared, kinds);
	}
	return attempt(parser, shared, machine, parser->resolver, parser->why);
}

static int parse(struct parser *parser, struct token shared)
{
	struct host_event *unknown = (struct host_event *)parser->event;
	int status = parse_known(parser, shared);

	if (!status || !(parser->machine->flags & P4PMU_MACHINE_KEEP_UNKNOWN))
		return status;
	*unknown = (struct host_event){ .event = { .pmu = parser->machine->pmu,
						   .type = UINT32_MAX,
						   .flags = EVENT_LABELLED,
						   .extra = HOST_UNKNOWN } };
	snprintf(unknown->label, sizeof unknown->label, "%.*s%s%.*s", (int)parser->whole.length,
		 parser->whole.at, shared.at ? ":" : "", (int)shared.length,
		 shared.at ? shared.at : "");
	return 0;
}

bool p4pmu_host_event_on_kind(const struct core_kind *kind, const struct p4pmu_event *event,
			      struct p4pmu_event *own)
{
	const struct host_event *host = (const struct host_event *)event;
	const struct event *given = &host->event;
	struct event *result = event_of(own);

	*own = *event;
	if (given->flags & EVENT_LABELLED || (!family_of(given) && given->type > TYPE_BREAKPOINT))
		return given->type == kind->type;
	if (given->pmu == kind->machine.pmu || !family_of(given))
		return true;
	if (!is_named(given)) {
		struct event same = { .pmu = kind->machine.pmu };

		/* Whatever the tables lack is left to Linux. */
		if (!is_advisory(same.pmu) ||
		    (given->generic && !p4pmu_generic_event(given->generic, &same))) {
			result->flags &= (uint16_t)~EVENT_NATIVE;
			if (given->generic)
				p4pmu_generic_config(given->generic, &result->type,
						     &result->config);
			return true;
		}
		if (given->generic) {
			result->config = same.config;
			result->config1 = same.config1;
		}
		find_row(kind, result);
		return true;
	}
	struct token spelling = p4pmu_spelling_room(host);

	if (!spelling.length || !*spelling.at ||
	    p4pmu_event_parse(&kind->machine, spelling.at, own, NULL))
		return false;
	result->flags = given->flags;
	result->precise = given->precise;
	return true;
}

int p4pmu_host_parse_on(const struct os *os, const struct p4pmu_machine *machine, const char *text,
			struct p4pmu_event *events, size_t capacity, struct p4pmu_error *why)
{
	struct host_names names;
	const struct resolver resolver = { resolve, &names, parse, expand };
	struct p4pmu_machine ours;

	if (!machine)
		p4pmu_host_detect(os, &ours);
	else if (p4pmu_machine_import(&ours, machine, why))
		return P4PMU_E_ARGUMENT;
	names.sysfs = (struct sysfs_names){ os, { .size = sizeof names.sysfs.no_tracefs } };
	names.pmu = ours.pmu;
	names.has_default_levels = ours.flags & DEFAULT_LEVELS;
	names.kinds.count = 0;
	int count = p4pmu_parse_list(&ours, text, &resolver, events, capacity, why);

	if (count == P4PMU_E_NAME && names.sysfs.no_tracefs.code)
		p4pmu_error_append(why, "; if it is a tracepoint: %s",
				   names.sysfs.no_tracefs.message);
	return count;
}

int p4pmu_host_parse_list(const struct p4pmu_machine *machine, const char *text,
			  struct p4pmu_event *events, size_t capacity, struct p4pmu_error *why)
{
	return p4pmu_host_parse_on(p4pmu_os(), machine, text, events, capacity, why);
}
