/* From one event's text to the event. */
#include "core/event/generic.h"
#include "core/family.h"

void p4pmu_parser_blame(const struct parser *parser, struct token token)
{
	if (!parser->origin)
		return;
	/* A token from an expansion is not in the user's text. */
	if ((uintptr_t)token.at < (uintptr_t)parser->origin ||
	    (uintptr_t)token.at > (uintptr_t)parser->end)
		token = parser->whole;
	p4pmu_error_span(parser->why, (size_t)(token.at - parser->origin), MAX(token.length, 1));
}

int p4pmu_parser_expand(struct parser *parser, const char *text)
{
	struct token typed = parser->rest;

	parser->rest = p4pmu_token(text, P4PMU_MAX_EVENT_TEXT);
	struct token name = p4pmu_token_cut(&parser->rest, ':');
	int status = parser->event->pmu->family->names->lookup(parser, name);

	if (status > 0)
		status = p4pmu_parse_modifiers(parser, parser->rest);
	else if (!status)
		status = p4pmu_unknown_name(parser, name);
	parser->rest = typed;
	return status < 0 ? status : 1;
}

static int use_generic(struct parser *parser, unsigned id, struct token name)
{
	struct event *event = parser->event;

	if (p4pmu_generic_event(id, event))
		return 0;
	if (is_advisory(event->pmu)) {
		event->flags &= (uint16_t)~EVENT_NATIVE;
		p4pmu_generic_config(id, &event->type, &event->config);
		return 0;
	}
	return PARSE_FAIL(parser, name, P4PMU_E_UNSUPPORTED,
			  "the %s PMU has no event for %s; choose one of its own", event->pmu->name,
			  p4pmu_generic_name(id).text);
}

/* Fill parser->event from a config, unchecked. */
static int decode_config(struct parser *parser, const struct p4pmu_config *config)
{
	struct event *event = parser->event;
	unsigned id = p4pmu_generic_by_config(config->type, config->config);

	parser->levels_off |= config->flags & EVENT_EXCLUDES;
	event->precise = (uint8_t)config->precise;
	if (id)
		return use_generic(parser, id, parser->whole);
	if (config->type != TYPE_RAW)
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_UNSUPPORTED,
				  "type %u with config %#llx is no generic, software, cache or raw "
				  "event; name a tracepoint or another PMU's event by its text",
				  (unsigned)config->type, (unsigned long long)config->config);
	event->type = TYPE_RAW;
	event->config = config->config;
	event->config1 = config->config1;
	event->config2 = config->config2;
	if (!event->pmu->family)
		return 0;
	event->flags |= EVENT_NATIVE;
	int status = event->pmu->family->configs->decode(parser);
	return MIN(status, 0);
}

int p4pmu_use_numbers(struct parser *parser, const struct p4pmu_config *config)
{
	struct event *event = parser->event;
	bool is_generic = p4pmu_generic_by_config(config->type, config->config);

	event->generic = 0;
	event->flags &= (uint16_t) ~(EVENT_NATIVE | EVENT_VERBATIM);
	if (config->type == TYPE_RAW && is_advisory(event->pmu))
		event->flags |= EVENT_VERBATIM;
	if (config->type == TYPE_RAW || (is_generic && !config->config1 && !config->config2))
		return decode_config(parser, config);
	if (config->type == TYPE_BREAKPOINT ||
	    (!is_generic && (config->type == TYPE_HARDWARE || config->type == TYPE_CACHE)))
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_UNSUPPORTED,
				  "type %u has no event %#llx; write mem:ADDRESS for a breakpoint, "
				  "or PMU/NAME/ for a generic event on one kind of core",
				  (unsigned)config->type, (unsigned long long)config->config);
	event->type = config->type;
	event->config = config->config;
	event->config1 = config->config1;
	event->config2 = config->config2;
	return 0;
}

/* What follows a name that ended before `rest`: as in perf, the ':' is optional after a '/'. */
static struct token modifiers_in(struct token rest)
{
	rest = token_trim(rest);
	if (!p4pmu_token_skip(&rest, ":") && !rest.length)
		rest.at = NULL;
	return rest;
}

static int ask_resolver(struct parser *parser, struct token *text)
{
	struct p4pmu_error *why = parser->why;
	int status = parser->resolver->resolve(parser->resolver->context, *text,
					       (struct host_event *)parser->event, why);

	if (status > 0) {
		*text = token_from(*text, text->at + status);
		parser->settings = p4pmu_settings_of((struct host_event *)parser->event);
	}
	/* The resolver's span counts from this event, and the caller's from the whole text. */
	if (status < 0 && error_is_wanted(why))
		p4pmu_parser_blame(
			parser, why->length ? (struct token){ text->at + why->offset, why->length }
					    : *text);
	return status;
}

/* A name in cpu/.../ that only sysfs knows still gives a config, which the tables then judge.
 * Returns 1 or a failure; P4PMU_E_NAME leaves the error of the tables in place. */
static int COLD ask_sysfs(struct parser *parser, struct token *text, struct p4pmu_config *config)
{
	struct p4pmu_event event = { 0 };
	struct host_event *host = (struct host_event *)&event;

	host->event.pmu = parser->event->pmu;
	int length = parser->resolver->resolve(parser->resolver->context, *text, host, NULL);

	if (!length || length == P4PMU_E_NAME)
		return P4PMU_E_NAME;
	if (length < 0)
		return ask_resolver(parser, text); /* again, for its reason */
	*text = token_from(*text, text->at + length);
	parser->event->period = host->event.period;
	parser->settings = p4pmu_settings_of(host);
	int status = p4pmu_event_encode(&event, config, parser->why);

	if (!status)
		status = p4pmu_give_name((struct host_event *)parser->event, p4pmu_given_name(host),
					 parser->why);
	return status ? status : 1;
}

static int read_numbers(struct parser *parser, struct token *text)
{
	struct p4pmu_config config;
	int status = p4pmu_parse_numbers(parser, text, &config);

	if (status == P4PMU_E_NAME && parser->resolver)
		status = ask_sysfs(parser, text, &config);
	if (status <= 0)
		return status;
	status = p4pmu_use_numbers(parser, &config);
	return status ? status : 1;
}

/* perf's TYPE:CONFIG. Returns 1, 0 if the text is no such pair, or a failure. */
static int read_type_and_config(struct parser *parser, struct token name)
{
	struct token rest = parser->rest;
	struct p4pmu_config config = { 0 };
	uint64_t type;

	if (!rest.at || !p4pmu_token_number(name, 10, &type) || type > INT32_MAX ||
	    p4pmu_token_skip(&name, "0x") ||
	    !p4pmu_token_number(p4pmu_token_cut(&rest, ':'), 10, &config.config))
		return 0;
	config.type = (uint32_t)type;
	parser->rest = rest;
	int status = p4pmu_use_numbers(parser, &config);

	return status ? status : 1;
}

/* A raw code, PMU/terms/, or a name that only the host knows. Returns as the last function does. */
static int read_raw_or_host(struct parser *parser, struct token text)
{
	bool host_first = parser->resolver && !parser->event->pmu->family;
	int status = host_first ? ask_resolver(parser, &text) : 0;

	if (!status)
		status = read_numbers(parser, &text);
	if (!status && parser->resolver && !host_first)
		status = ask_resolver(parser, &text);
	if (status > 0)
		parser->rest = modifiers_in(text);
	return status;
}

static int read_only_raw_code(struct parser *parser, struct token name)
{
	struct p4pmu_config config = { .type = TYPE_RAW };
	int status = p4pmu_read_raw_code(parser, name, &config.config);

	if (!status)
		return p4pmu_unknown_name(parser, name);
	return status < 0 ? status : p4pmu_use_numbers(parser, &config);
}

/* Every spelling but a family's own names. */
static int NOINLINE read_other_name(struct parser *parser, struct token name, struct token text)
{
	unsigned id = p4pmu_generic_by_name(name);

	parser->style = STYLE_PERF;
	if (id || (WITH_SPELLINGS && (id = p4pmu_generic_by_constant(name, &parser->rest))))
		return use_generic(parser, id, name);
	if (!WITH_SPELLINGS)
		return read_only_raw_code(parser, name);
	if (parser->rest.at && token_is(name, "mem"))
		return p4pmu_read_breakpoint(parser);
	int status = read_type_and_config(parser, name);

	if (!status)
		status = read_raw_or_host(parser, text);
	return status ? MIN(status, 0) : p4pmu_unknown_name(parser, name);
}

/* Read the name at the front of a text without terms. Its modifiers are in parser->rest. */
static HOT_INLINE int read_cut_name(struct parser *parser, struct token name, struct token text)
{
	struct event *event = parser->event;

	if (!name.length)
		return PARSE_FAIL(parser, name, P4PMU_E_SYNTAX,
				  "an event's name is missing here; write one");
	if (event->pmu->family) {
		event->type = TYPE_RAW;
		event->flags = EVENT_NATIVE;
		int status = event->pmu->family->names->lookup(parser, name);

		if (status)
			return MIN(status, 0);
		event->type = event->flags = 0;
	}
	return read_other_name(parser, name, text);
}

static struct token cut_name(struct parser *parser, struct token text)
{
	parser->rest = text;
	return p4pmu_token_cut(&parser->rest, ':');
}

static int COLD read_name(struct parser *parser, struct token text)
{
	return read_cut_name(parser, cut_name(parser, text), text);
}

/* Forget what an attempt at the text has left behind. */
static void start_again(struct parser *parser)
{
	*(struct host_event *)parser->event =
		(struct host_event){ .event.pmu = parser->event->pmu };
	parser->settings = (struct settings){ 0 };
	parser->seen = parser->levels_on = parser->levels_off = 0;
	parser->style = STYLE_FAMILY;
}

/* Whether the text starts with an event's name, whatever else is wrong with it. */
static bool names_an_event(const struct parser *parser, struct token text, bool of_core)
{
	struct host_event event = { .event.pmu = parser->event->pmu };
	struct parser trial = *parser;

	trial.event = &event.event;
	trial.why = NULL;
	trial.resolver = of_core ? NULL : parser->resolver;
	start_again(&trial);
	return text.length && read_name(&trial, text) != P4PMU_E_NAME &&
	       !(of_core && (event.event.type == TYPE_SOFTWARE ||
			     !(event.event.generic || is_named(&event.event))));
}

/* PMU/terms/ if there is such a PMU, or else EVENT/terms/. cpu/EVENT,terms/ is the latter too. */
static int COLD read_name_and_terms(struct parser *parser, struct token text, struct termed parts)
{
	bool is_cpu = token_is(parts.name, "cpu");

	parser->rest = NO_TOKEN;
	if (!parts.behind.at)
		return PARSE_FAIL(parser, text, P4PMU_E_SYNTAX,
				  "the terms are not closed; end them with '/'");
	parser->style = STYLE_PERF;
	int status =
		memchr(parts.name.at, ':', parts.name.length) ? 0 : read_raw_or_host(parser, text);

	if (status && status != P4PMU_E_NAME)
		return MIN(status, 0);
	if (is_cpu)
		parts.name = p4pmu_token_cut(&parts.terms, ',');
	if (status && !names_an_event(parser, parts.name, is_cpu))
		return status;
	start_again(parser);
	parser->terms = token_trim(parts.terms);
	parser->behind = modifiers_in(parts.behind);
	if ((status = read_name(parser, parts.name)) ||
	    (status = p4pmu_parse_modifiers(parser, parser->rest)))
		return status;
	/* Only perf has terms, so the letters behind them are its own. */
	parser->style = STYLE_PERF;
	parser->rest = NO_TOKEN;
	return p4pmu_parse_terms(parser);
}

/* Whether a `name::` that is not the PMU's is a prefix all the same. Returns 1, 0 or a failure. */
static int COLD judge_prefix(const struct parser *parser, struct token name, struct token rest)
{
	if (p4pmu_generic_by_name(name) || memchr(name.at, '/', name.length))
		return 0;
	if (token_is(name, "perf") || token_is(name, "perf_raw"))
		return 1;
	return p4pmu_unknown_prefix(parser, name, rest);
}

static int read_event(struct parser *parser)
{
	struct token text = parser->whole, name = cut_name(parser, text);
	struct termed parts;
	int status;

	/* libpfm4's `pmu::` */
	if (parser->rest.length && parser->rest.at[0] == ':') {
		struct token rest = token_trim(token_from(text, parser->rest.at + 1));

		status = p4pmu_pmu_is_called(parser->event->pmu, name)
				 ? 1
				 : judge_prefix(parser, name, rest);
		if (status < 0)
			return status;
		if (status)
			name = cut_name(parser, text = rest);
	}
	if (WITH_SPELLINGS && text.length && memchr(text.at, '/', text.length) &&
	    p4pmu_split_terms(text, &parts))
		status = read_name_and_terms(parser, text, parts);
	else
		status = read_cut_name(parser, name, text);
	return status || !parser->rest.at ? status : p4pmu_parse_modifiers(parser, parser->rest);
}

/* The highest precision at which the family takes the event. */
static uint8_t COLD most_precise(const struct parser *parser)
{
	for (uint8_t precise = 3; precise && family_of(parser->event); precise--) {
		struct event event = *parser->event;
		struct parser trial = *parser;

		event.precise = precise;
		trial.event = &event;
		trial.why = NULL;
		if (event.pmu->family->configs->finish(&trial) >= 0)
			return precise;
	}
	return 0;
}

int p4pmu_parser_finish(struct parser *parser)
{
	struct event *event = parser->event;

	p4pmu_apply_levels(parser);
	if (event->flags & EVENT_MOST_PRECISE)
		event->precise = most_precise(parser);
	if (!(event->flags & EVENT_NATIVE))
		return 0;
	if (event->flags & EVENT_THREAD1 && !(parser->machine->flags & P4PMU_MACHINE_HT))
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
				  "this machine has no thread 1; drop :t1, or describe one with "
				  "Hyper-Threading");
	int status = event->pmu->family->configs->finish(parser);
	return MIN(status, 0);
}

int p4pmu_parse_event(struct parser *parser, struct token shared)
{
	int status;

	parser->event->pmu = parser->machine->pmu;
	parser->seen = parser->levels_on = parser->levels_off = 0;
	parser->style = STYLE_FAMILY;
	parser->terms = parser->behind = NO_TOKEN;
	parser->shared = shared;
	parser->settings = (struct settings){ 0 };
	if ((status = read_event(parser)) || (shared.at && (status = p4pmu_parse_shared(parser))))
		return status;
	if (parser->machine->flags & DEFAULT_LEVELS)
		p4pmu_default_levels(parser);
	if (!settings_are_empty(&parser->settings))
		status = WITH_SPELLINGS ? p4pmu_finish_settings(parser)
					: p4pmu_store_settings(parser);
	return status ? status : p4pmu_parser_finish(parser);
}

int p4pmu_parser_start(struct parser *parser, struct p4pmu_machine *ours,
		       const struct p4pmu_machine *theirs, const char *text, size_t limit,
		       struct p4pmu_error *why)
{
	*parser = (struct parser){ .machine = ours, .origin = text, .why = why };
	if (p4pmu_machine_import(ours, theirs, why))
		return P4PMU_E_ARGUMENT;
	if (!text)
		return FAIL(why, P4PMU_E_ARGUMENT, "the text is NULL; name an event");
	parser->whole = p4pmu_token(text, limit);
	if (parser->whole.length > limit)
		return FAIL(why, P4PMU_E_LIMIT, "the text is longer than %zu bytes; shorten it",
			    limit);
	parser->end = text + parser->whole.length;
	if (text[0] == '\xef') /* UTF-8's byte order mark */
		p4pmu_token_skip(&parser->whole, "\xef\xbb\xbf");
	parser->whole = token_trim(parser->whole);
	return 0;
}

/* A caller's event is zero unless it is valid. */
static int keep_if_valid(int status, struct p4pmu_event *event)
{
	if (status)
		*event = (struct p4pmu_event){ 0 };
	return status;
}

int p4pmu_event_parse(const struct p4pmu_machine *machine, const char *text,
		      struct p4pmu_event *event, struct p4pmu_error *why)
{
	struct p4pmu_machine ours;
	struct parser parser;

	if (!event)
		return FAIL(why, P4PMU_E_ARGUMENT, "the event is NULL; give a place for it");
	*event = (struct p4pmu_event){ 0 };
	int status = p4pmu_parser_start(&parser, &ours, machine, text, P4PMU_MAX_EVENT_TEXT, why);
	if (status)
		return status;
	parser.event = event_of(event);
	return keep_if_valid(p4pmu_parse_event(&parser, NO_TOKEN), event);
}

int p4pmu_event_decode(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
		       struct p4pmu_event *event, struct p4pmu_error *why)
{
	struct p4pmu_machine ours;
	struct parser parser = { .machine = &ours, .event = event_of(event), .why = why };

	if (!event || !config || config->precise > 3)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "give a config with a precision of 0 to 3, and a place for the event");
	*event = (struct p4pmu_event){ 0 };
	if (p4pmu_machine_import(&ours, machine, why))
		return P4PMU_E_ARGUMENT;
	parser.event->pmu = ours.pmu;
	int status = decode_config(&parser, config);
	if (!status && config->branch_filter & P4PMU_BRANCH_COUNTERS)
		status = p4pmu_parse_modifiers(&parser, p4pmu_token("log", 3));
	return keep_if_valid(status ? status : p4pmu_parser_finish(&parser), event);
}

int p4pmu_config_parse(const struct p4pmu_machine *machine, const char *text,
		       struct p4pmu_config *config, struct p4pmu_error *why)
{
	struct p4pmu_machine ours;
	struct parser parser;
	int status = p4pmu_parser_start(&parser, &ours, machine, text, P4PMU_MAX_EVENT_TEXT, why);

	if (status)
		return status;
	if (!config)
		return FAIL(why, P4PMU_E_ARGUMENT, "the config is NULL; give a place for it");
	struct host_event modified = { .event.pmu = ours.pmu };
	struct token rest = parser.whole;

	parser.event = &modified.event;
	parser.style = STYLE_PERF;
	status = p4pmu_parse_numbers(&parser, &rest, config);
	if (!status)
		return PARSE_FAIL(&parser, parser.whole, P4PMU_E_SYNTAX,
				  "this is no config; write rHEX, 0xHEX or cpu/term=value/");
	if (status < 0 || (status = p4pmu_parse_modifiers(&parser, modifiers_in(rest))))
		return status;
	modified.event.type = config->type;
	p4pmu_default_levels(&parser);
	config->flags = modified.event.flags & EVENT_EXCLUDES;
	config->precise = modified.event.precise;
	return 0;
}
