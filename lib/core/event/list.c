/* perf's event lists: a,b and {a,b}:u. */
#include "core/event/parser.h"

enum { MAX_LIST_TEXT = 1 << 20 };

/* The first of `stops` at or after `at` that is not inside pmu/terms/; or the end. */
static const char *find_stop(const char *at, const char *end, const char stops[2])
{
	bool in_terms = false, numeric = false, starting = true;

	for (; at < end && (in_terms || (*at != stops[0] && *at != stops[1])); at++) {
		if (WITH_SPELLINGS && starting && !is_space(*at)) {
			numeric = p4pmu_leads_with_number(token_between(at, end));
			starting = false;
		}
		if (*at == '/')
			in_terms = !in_terms && !(numeric && p4pmu_slash_has_number(at, end));
		starting |= *at == ',' && !in_terms;
	}
	return at;
}

struct list {
	struct parser parser;
	struct p4pmu_event *events;
	size_t capacity, count;
	bool in_braces;
	bool grouped;		/* the next event shares braces with the last */
	bool exclusive, pinned; /* the first event of the current braces is */
};

/* As in perf, only the first event in braces asks for the whole PMU, or to stay on it. */
static void place_in_braces(struct list *list, struct host_event *host)
{
	struct settings settings = p4pmu_settings_of(host);

	if (!list->grouped) {
		list->exclusive = host->event.flags & EVENT_EXCLUSIVE;
		list->pinned = settings.flags & SET_PINNED;
		return;
	}
	host->event.flags |= EVENT_GROUPED;
	if (list->exclusive)
		host->event.flags &= (uint16_t)~EVENT_EXCLUSIVE;
	if (list->pinned) {
		settings.flags &= ~(uint32_t)SET_PINNED;
		p4pmu_keep_settings(host, &settings);
	}
}

static int refuse_long_list(const struct parser *parser)
{
	return PARSE_FAIL(parser, parser->whole, P4PMU_E_LIMIT,
			  "a list holds at most %d events of %d bytes each; shorten it",
			  P4PMU_MAX_EVENTS, P4PMU_MAX_EVENT_TEXT);
}

static int append_event(void *context, const struct host_event *parsed)
{
	struct list *list = context;
	struct p4pmu_event event = { 0 };

	if (list->count == P4PMU_MAX_EVENTS)
		return refuse_long_list(&list->parser);
	memcpy(&event, parsed, sizeof *parsed);
	place_in_braces(list, (struct host_event *)&event);
	if (list->count < list->capacity)
		list->events[list->count] = event;
	list->count++;
	list->grouped = list->in_braces;
	return 0;
}

/* `shared` holds the modifiers behind the event's braces. */
static int add_event(struct list *list, struct token text, struct token shared)
{
	struct parser *parser = &list->parser;
	const struct resolver *resolver = parser->resolver;
	struct p4pmu_event event = { 0 };
	const struct host_event *parsed = (const struct host_event *)&event;

	parser->whole = token_trim(text);
	if (parser->whole.length > P4PMU_MAX_EVENT_TEXT || shared.length > P4PMU_MAX_EVENT_TEXT)
		return refuse_long_list(parser);
	parser->event = event_of(&event);
	int status = (resolver ? resolver->parse : p4pmu_parse_event)(parser, shared);

	if (status) {
		p4pmu_error_event(parser->why, list->count);
		return status;
	}
	if (resolver && host_event_has(&parsed->event, HOST_PATTERN))
		return resolver->expand(resolver->context, parsed, append_event, list, parser->why);
	return append_event(list, parsed);
}

/* The '{' of a group that starts here, or NULL. perf lets a name stand before it, to no effect. */
static const char *opening_brace(const char *at, const char *end)
{
	while (at < end &&
	       (is_digit(*at) || is_space(*at) || is_letter_of(*at, "_-") || is_letter(*at)))
		at++;
	return at < end && *at == '{' ? at : NULL;
}

/* `*at` is at a '{', and is left at the ',' behind the group, or at the end. */
static int add_group(struct list *list, const char **at, const char *end)
{
	const char *open = *at, *close = find_stop(open + 1, end, "{}");

	if (close == end || *close == '{')
		return PARSE_FAIL(&list->parser, ((struct token){ open, 1 }), P4PMU_E_SYNTAX,
				  "this group is not closed; end it with '}', and do not nest it");
	*at = find_stop(close + 1, end, ",,");
	struct token shared = token_trim(token_between(close + 1, *at));
	if (!shared.length)
		shared.at = NULL;
	else if (!p4pmu_token_skip(&shared, ":"))
		return PARSE_FAIL(&list->parser, shared, P4PMU_E_SYNTAX,
				  "stray text after a group; put ',' or ':' behind the '}'");
	for (const char *start = open + 1; start <= close;) {
		const char *stop = find_stop(start, close, ",,");
		int status = add_event(list, token_between(start, stop), shared);

		if (status)
			return status;
		start = stop + 1;
	}
	return 0;
}

int p4pmu_parse_list(const struct p4pmu_machine *machine, const char *text,
		     const struct resolver *resolver, struct p4pmu_event *events, size_t capacity,
		     struct p4pmu_error *why)
{
	struct list list = { .events = events, .capacity = events ? capacity : 0 };
	struct p4pmu_machine ours;
	int status = p4pmu_parser_start(&list.parser, &ours, machine, text, MAX_LIST_TEXT, why);

	if (status)
		return status;
	list.parser.resolver = resolver;
	for (const char *at = list.parser.whole.at, *end = at + list.parser.whole.length;; at++) {
		const char *start = token_trim(token_between(at, end)).at;
		const char *brace = opening_brace(start, end);

		list.in_braces = brace;
		list.grouped = false;
		if (brace) {
			at = brace;
			status = add_group(&list, &at, end);
		} else {
			at = find_stop(start, end, ",,");
			status = add_event(&list, token_between(start, at), NO_TOKEN);
		}
		if (status)
			return status;
		if (at == end)
			break;
	}
	if (list.capacity && list.count > list.capacity)
		return FAIL(why, P4PMU_E_SPACE,
			    "the list has %zu events, and there is room for %zu; make room",
			    list.count, list.capacity);
	return (int)list.count;
}

int p4pmu_event_parse_list(const struct p4pmu_machine *machine, const char *text,
			   struct p4pmu_event *events, size_t capacity, struct p4pmu_error *why)
{
	return p4pmu_parse_list(machine, text, NULL, events, capacity, why);
}

size_t p4pmu_event_list_next(const char **text)
{
	if (!text || !*text)
		return 0;
	struct token rest = p4pmu_token(*text, MAX_LIST_TEXT);
	const char *at = rest.at, *end = at + rest.length;

	while (at < end && (is_space(*at) || *at == ',' || *at == '{' || *at == '}'))
		at = *at == '}' ? find_stop(at, end, ",,") : at + 1;
	*text = at;
	return token_trim(token_between(at, find_stop(at, end, ",}"))).length;
}
