/* perf's event lists: a,b and {a,b}:u. */
#include "core/event/parser.h"

enum { MAX_LIST_TEXT = 1 << 20 };

/* The first of `stops` at or after `at` that is not inside pmu/terms/; or the end. In an event that
 * starts with a digit, a slash only parts two register values, and opens no terms. */
static const char *find_stop(const char *at, const char *end, const char stops[2])
{
	bool in_terms = false, numeric = false, starting = true;

	for (; at < end && (in_terms || (*at != stops[0] && *at != stops[1])); at++) {
		if (starting && !is_space(*at)) {
			numeric = is_digit(*at);
			starting = false;
		}
		in_terms ^= *at == '/' && !numeric;
		starting |= *at == ',' && !in_terms;
	}
	return at;
}

struct list {
	struct parser parser;
	struct p4pmu_event *events;
	size_t capacity, count;
	bool exclusive; /* the first event of the current braces is */
};

/* `shared` holds the modifiers behind the event's braces. */
static int add_event(struct list *list, struct token text, struct token shared, bool grouped)
{
	struct parser *parser = &list->parser;
	struct p4pmu_event event = { 0 };

	parser->whole = token_trim(text);
	if (list->count == P4PMU_MAX_EVENTS || parser->whole.length > P4PMU_MAX_EVENT_TEXT ||
	    shared.length > P4PMU_MAX_EVENT_TEXT)
		return PARSE_FAIL(parser, text, P4PMU_E_LIMIT,
				  "a list holds at most %d events of %d bytes each; shorten it",
				  P4PMU_MAX_EVENTS, P4PMU_MAX_EVENT_TEXT);
	parser->event = event_of(&event);
	int status = p4pmu_parse_event(parser, shared);
	if (status) {
		p4pmu_error_event(parser->why, list->count);
		return status;
	}
	parser->event->flags |= grouped ? EVENT_GROUPED : 0;
	/* As in perf, only the first event in braces asks for the whole PMU. */
	if (grouped && list->exclusive)
		parser->event->flags &= (uint16_t)~EVENT_EXCLUSIVE;
	else if (!grouped)
		list->exclusive = parser->event->flags & EVENT_EXCLUSIVE;
	if (list->count < list->capacity)
		list->events[list->count] = event;
	list->count++;
	return 0;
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
		int status = add_event(list, token_between(start, stop), shared, start != open + 1);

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

		if (start < end && *start == '{') {
			at = start;
			status = add_group(&list, &at, end);
		} else {
			at = find_stop(start, end, ",,");
			status = add_event(&list, token_between(start, at), NO_TOKEN, false);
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
