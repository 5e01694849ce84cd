/* Offcore response: a register value that is composed of requests and responses. */
#include "pmu/evtsel/evtsel.h"

/* An offcore event's table, at hand. */
struct parts {
	const struct catalogue *catalogue;
	const struct offcore *table;
};

/* A request and a response, by their numbers among the parts. */
struct pair {
	unsigned request, response;
};

/* Only for an offcore event. */
static struct parts parts_of(const struct event *event)
{
	const struct catalogue *catalogue = catalogue_of(event);

	return (struct parts){ catalogue, &catalogue->offcores[traits_of(event)->offcore] };
}

static const struct offcore_part *part(struct parts parts, unsigned number)
{
	return part_at(parts.catalogue, parts.table, number);
}

static const char *name_of(struct parts parts, unsigned number)
{
	return parts.catalogue->names.text + part(parts, number)->name;
}

static bool is_request(struct parts parts, unsigned number)
{
	return number < parts.table->request_count;
}

static uint64_t half_of(struct parts parts, unsigned number)
{
	return is_request(parts, number) ? parts.table->requests : ~(uint64_t)parts.table->requests;
}

static char mark_of(struct parts parts, struct pair pair)
{
	const struct offcore *table = parts.table;
	unsigned responses = table->part_count - table->request_count;

	return parts.catalogue->words[table->marks + pair.request * responses + pair.response -
				      table->request_count];
}

static bool vendor_lists(struct parts parts, struct pair pair)
{
	return mark_of(parts, pair) != '.';
}

static bool is_deprecated(struct parts parts, struct pair pair)
{
	return fold_case(mark_of(parts, pair)) == 'd';
}

static uint64_t value_of(struct parts parts, struct pair pair)
{
	const struct offcore_pair *odd = &parts.catalogue->pairs[parts.table->first_pair];
	char mark = mark_of(parts, pair);

	if (mark == fold_case(mark))
		return part(parts, pair.request)->value | part(parts, pair.response)->value;
	while (odd->request != pair.request || odd->response != pair.response)
		odd++;
	return odd->value;
}

/* The responses that the vendor lists with a request. */
#define FOR_EACH_RESPONSE(parts, pair)                                                             \
	for ((pair).response = (parts).table->request_count;                                       \
	     (pair).response < (parts).table->part_count; (pair).response++)                       \
		if (vendor_lists(parts, pair))

static struct pair pair_of(const struct event *event)
{
	return (struct pair){ (unsigned)field_get(event->extra, EXTRA_REQUEST) - 1,
			      (unsigned)field_get(event->extra, EXTRA_RESPONSE) - 1 };
}

static void set_pair(struct event *event, unsigned request, unsigned response)
{
	event->extra = (uint32_t)field_set(field_set(event->extra, EXTRA_REQUEST, request + 1),
					   EXTRA_RESPONSE, response + 1);
}

/* The value of the response that is taken if none is named, or 0. */
static uint64_t any_response_of(struct parts parts)
{
	unsigned number = parts.table->default_response;

	return number ? part(parts, number - 1)->value : 0;
}

/* libpfm4 writes ANY_RESPONSE beside snoops that have no supplier. */
static bool has_no_supplier(struct parts parts, uint64_t response)
{
	return !(response & ~(parts.table->snoops | any_response_of(parts)));
}

int p4pmu_evtsel_offcore_add(struct parser *parser, unsigned number, struct token name)
{
	struct event *event = parser->event;
	struct parts parts = parts_of(event);
	const struct offcore_part *added = part(parts, number);
	bool request = is_request(parts, number);
	unsigned exclusive = request ? SEEN_EXCLUSIVE_REQUEST : SEEN_EXCLUSIVE_RESPONSE;
	uint64_t earlier = event->config1 & half_of(parts, number);

	if (parser->seen & SEEN_VALUE)
		return PARSE_FAIL(parser, name, P4PMU_E_INVALID, VALUE_GIVEN_TWICE);
	parser->seen |= SEEN_MASK | (added->exclusive ? exclusive : 0) |
			(earlier && earlier != added->value ? SEEN_SEVERAL_PARTS : 0);
	if (parser->seen & exclusive && earlier && earlier != added->value &&
	    !has_no_supplier(parts, earlier | added->value))
		return PARSE_FAIL(parser, name, P4PMU_E_INVALID,
				  "%.*s cannot join the %s before it, as %s; use two events",
				  SHOW(name), request ? "request" : "response",
				  request ? "ANY_REQUEST stands alone"
					  : "ANY_RESPONSE and OUTSTANDING stand alone");
	event->config1 |= added->value;
	event->extra = (uint32_t)field_set(event->extra, request ? EXTRA_REQUEST : EXTRA_RESPONSE,
					   number + 1);
	return 1;
}

/* libpfm4 has suppliers and snoops apart, and a value needs one of each. */
static void complete_response(struct event *event, uint64_t any_response)
{
	const struct offcore *table = offcore_of(event);
	uint64_t response = event->config1 & ~(uint64_t)table->requests;

	if (!(response & ~table->snoops))
		event->config1 |= any_response;
	else if (!(response & (table->snoops | any_response)))
		event->config1 |= table->snoops;
}

/* Give the named parts their defaults, and a listed pair the vendor's value. */
static int compose(struct parser *parser)
{
	struct event *event = parser->event;
	struct parts parts = parts_of(event);

	if (!(event->extra & EXTRA_REQUEST) && parts.table->default_request)
		p4pmu_evtsel_offcore_add(parser, parts.table->default_request - 1U, parser->whole);
	if (!(event->extra & EXTRA_RESPONSE) && parts.table->default_response)
		p4pmu_evtsel_offcore_add(parser, parts.table->default_response - 1U, parser->whole);
	if (!(event->extra & EXTRA_REQUEST) || !(event->extra & EXTRA_RESPONSE)) {
		bool request = !(event->extra & EXTRA_REQUEST);
		unsigned example = request ? 0 : parts.table->request_count;

		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
				  "an offcore event needs a %s; add one, such as %s",
				  request ? "request" : "response",
				  example < parts.table->part_count ? name_of(parts, example)
								    : "0x10001");
	}
	if (!(parser->seen & SEEN_SEVERAL_PARTS))
		event->config1 = value_of(parts, pair_of(event));
	if (part(parts, pair_of(event).response)->unlisted && parts.table->snoops)
		complete_response(event, any_response_of(parts));
	return 0;
}

static bool is_odd_value(struct parts parts, uint64_t value)
{
	for (unsigned i = 0; i < parts.table->pair_count; i++)
		if (parts.catalogue->pairs[parts.table->first_pair + i].value == value)
			return true;
	return false;
}

/* Set the first listed pair that has the event's value, and a deprecated one only as a last resort.
 */
static void find_pair(struct event *event, struct parts parts)
{
	/* But for the odd pairs, a value has every bit of its two parts, and no other. */
	const uint64_t value = event->config1, absent = is_odd_value(parts, value) ? 0 : ~value;

	for (struct pair pair = { 0 }; pair.request < parts.table->request_count; pair.request++) {
		uint64_t request = part(parts, pair.request)->value;

		if (request & absent || (absent && value & parts.table->requests & ~request))
			continue;
		FOR_EACH_RESPONSE(parts, pair) {
			if (part(parts, pair.response)->value & absent ||
			    value_of(parts, pair) != value)
				continue;
			set_pair(event, pair.request, pair.response);
			if (!is_deprecated(parts, pair))
				return;
		}
	}
}

/* Keep the pair that was named if the vendor lists it, or else find one that has the value. */
static void settle_pair(struct event *event)
{
	struct parts parts = parts_of(event);
	struct pair pair = pair_of(event);

	if (is_advisory(event->pmu) && event->extra & EXTRA_REQUEST &&
	    event->extra & EXTRA_RESPONSE && vendor_lists(parts, pair) &&
	    value_of(parts, pair) == event->config1)
		return;
	event->extra &= EXTRA_DROPPED;
	if (is_advisory(event->pmu))
		find_pair(event, parts);
}

static int refuse_value(const struct parser *parser, const struct extra_use *extra)
{
	const struct extra_use *twin = twin_of(extra);
	uint64_t value = parser->event->config1;

	p4pmu_error_set(parser->why, P4PMU_E_INVALID, "%s lacks bits %#llx of the value",
			register_of(extra)->name, (unsigned long long)(value & ~extra->valid));
	if (register_takes(twin, value))
		p4pmu_error_append(parser->why,
				   "; use OFFCORE_RESPONSE_%u (umask %u), which has them",
				   twin->resource, twin->resource + 1U);
	else if (twin)
		p4pmu_error_append(parser->why, ", and %s lacks %#llx; leave those out",
				   register_of(twin)->name,
				   (unsigned long long)(value & ~twin->valid));
	p4pmu_error_register(parser->why, register_of(extra)->name);
	p4pmu_parser_blame(parser, parser->whole);
	return P4PMU_E_INVALID;
}

/* libpfm4's OFFCORE_RESPONSE_0 also has requests that only the other register takes. */
static int choose_register(const struct parser *parser)
{
	struct event *event = parser->event;
	const struct extra_use *extra = extra_of(event->pmu, event->config), *twin = twin_of(extra);
	bool only_twin = !register_takes(extra, event->config1) &&
			 (register_takes(twin, event->config1) || !is_advisory(event->pmu));

	if (!(parser->seen & SEEN_SECOND_OFFCORE) && !only_twin)
		return 0;
	if (!twin)
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_NAME,
				  "this core has one offcore register; use OFFCORE_RESPONSE_0");
	if (twin->resource == OFFCORE_1)
		event->config = with_register(event->config, twin);
	return 0;
}

int p4pmu_evtsel_offcore_finish(struct parser *parser)
{
	struct event *event = parser->event;
	int status = 0;

	if (!offcore_of(event))
		event->row = list_of(event)->offcore_row;
	bool is_bare = offcore_of(event)->bare && is_advisory(event->pmu) &&
		       !(parser->seen & (SEEN_MASK | SEEN_SYNONYM));

	if (parser->seen & SEEN_BASE && !(parser->seen & SEEN_VALUE) && !is_bare)
		status = compose(parser);
	if (status || (parser->seen & SEEN_BASE && (status = choose_register(parser))))
		return status;
	if (!(event->flags & EVENT_VERBATIM))
		settle_pair(event);

	const struct extra_use *extra = extra_of(event->pmu, event->config);
	return is_advisory(event->pmu) || register_takes(extra, event->config1)
		       ? 0
		       : refuse_value(parser, extra);
}

/* Choose listed parts that compose one half of the value, widest first. Returns how many, or 0. */
static unsigned name_half(struct parts parts, uint64_t half, bool *chosen)
{
	unsigned count = 0;

	for (uint64_t left = half; left; count++) {
		unsigned best = 0, most = 0;

		for (unsigned i = 0; i < parts.table->part_count; i++) {
			const struct offcore_part *one = part(parts, i);
			bool fits = one->exclusive ? one->value == half : !(one->value & ~half);

			if (fits && !one->unlisted && bit_count(one->value & left) > most) {
				best = i;
				most = bit_count(one->value & left);
			}
		}
		if (!most)
			return 0;
		chosen[best] = true;
		left &= ~part(parts, best)->value;
	}
	return count;
}

static void put_pair(struct parts parts, struct pair pair, struct text *text)
{
	p4pmu_print(text, parts.table->keyed ? ":request=%s:response=%s" : ".%s.%s",
		    name_of(parts, pair.request), name_of(parts, pair.response));
}

/* The vendor's spelling for a pair, libpfm4's for more, and else the number. */
static void put_parts(struct parts parts, uint64_t value, struct text *text)
{
	bool chosen[UINT8_MAX] = { false };
	unsigned requests = name_half(parts, value & parts.table->requests, chosen);
	unsigned responses = name_half(parts, value & ~(uint64_t)parts.table->requests, chosen);
	bool is_pair = requests == 1 && responses == 1;
	struct pair pair = { 0 };

	for (unsigned i = 0; i < parts.table->part_count; i++)
		if (chosen[i])
			*(is_request(parts, i) ? &pair.request : &pair.response) = i;
	if (!requests || !responses || (is_pair && value_of(parts, pair) != value))
		p4pmu_print(text, ":%#llx", (unsigned long long)value);
	else if (is_pair)
		put_pair(parts, pair, text);
	else
		for (unsigned i = 0; i < parts.table->part_count; i++)
			if (chosen[i])
				p4pmu_print(text, ":%s", name_of(parts, i));
}

void p4pmu_evtsel_offcore_format(const struct event *event, struct text *text)
{
	struct parts parts = parts_of(event);
	const struct extra_use *extra = extra_of(event->pmu, event->config);
	/* A value that only the second register takes gets there by itself. */
	bool second =
		extra->resource == OFFCORE_1 && (register_takes(twin_of(extra), event->config1) ||
						 !register_takes(extra, event->config1));

	p4pmu_put(text, second ? parts.catalogue->names.text + parts.table->second_name
			       : base_name(parts.catalogue, event->row));
	if (event->extra & EXTRA_REQUEST)
		put_pair(parts, pair_of(event), text);
	else if (event->config1 || !parts.table->bare || !is_advisory(event->pmu) || second)
		put_parts(parts, event->config1, text);
}

bool p4pmu_evtsel_offcore_entry(const struct catalogue *catalogue, unsigned row, size_t *index,
				struct p4pmu_entry *entry)
{
	struct parts parts = { catalogue,
			       &catalogue->offcores[traits_at(catalogue, row)->offcore] };
	struct text name = p4pmu_text(entry->name, sizeof entry->name);

	p4pmu_put(&name, base_name(catalogue, row));
	if (parts.table->bare && !(*index)--)
		return true;
	for (struct pair pair = { 0 }; pair.request < parts.table->request_count; pair.request++) {
		FOR_EACH_RESPONSE(parts, pair) {
			if ((*index)--)
				continue;
			/* A pair is described by its response, unless that is "any". */
			bool is_any = pair.response + 1 == parts.table->default_response;
			unsigned words =
				part(parts, is_any ? pair.request : pair.response)->description;

			put_pair(parts, pair, &name);
			if (words)
				entry->description = catalogue->words + words;
			return true;
		}
	}
	return false;
}

bool p4pmu_evtsel_offcore_is_deprecated(const struct event *event)
{
	return offcore_of(event) && event->extra & EXTRA_REQUEST &&
	       is_deprecated(parts_of(event), pair_of(event));
}

void p4pmu_evtsel_offcore_warn(const struct event *event, struct text *text)
{
	struct parts parts = parts_of(event);

	if (event->extra & EXTRA_REQUEST && !(event->flags & EVENT_VERBATIM)) {
		if (p4pmu_evtsel_offcore_is_deprecated(event) && !event->generic)
			p4pmu_put(text, "this name is deprecated, and Intel's list may drop it\n");
		return;
	}
	if (!(event->config1 & parts.table->requests) ||
	    !(event->config1 & ~(uint64_t)parts.table->requests))
		p4pmu_print(text,
			    "its offcore value lacks a request or a response, so it may count "
			    "nothing\n");
	uint64_t snoops = event->config1 & parts.table->snoops;

	if (event->config1 & any_response_of(parts) && snoops && snoops != parts.table->snoops &&
	    !event->generic)
		p4pmu_put(text, "ANY_RESPONSE overrides its snoop bits, so every response is "
				"counted; name a supplier in its place\n");
	for (unsigned i = 0; i < parts.table->part_count && !is_advisory(event->pmu); i++) {
		const struct offcore_part *one = part(parts, i);

		if (one->exclusive && !one->unlisted && event->config1 & one->value &&
		    (event->config1 & half_of(parts, i)) != one->value)
			p4pmu_print(text, "%s is meant to stand alone, not beside other bits\n",
				    name_of(parts, i));
	}
}
