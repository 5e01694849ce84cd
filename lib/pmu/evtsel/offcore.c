/* Offcore response: a register value that is composed of requests and responses. */
#include "pmu/evtsel/evtsel.h"

static uint64_t half_of(const struct offcore_part *part)
{
	return part->value & OFFCORE_REQUESTS ? OFFCORE_REQUESTS : OFFCORE_RESPONSES;
}

int p4pmu_evtsel_offcore_add(struct parser *parser, const struct offcore_part *part,
			     struct token name)
{
	struct event *event = parser->event;
	bool request = half_of(part) == OFFCORE_REQUESTS;
	unsigned exclusive = request ? SEEN_EXCLUSIVE_REQUEST : SEEN_EXCLUSIVE_RESPONSE;
	uint64_t earlier = event->config1 & half_of(part);

	if (parser->seen & SEEN_VALUE)
		return PARSE_FAIL(parser, name, P4PMU_E_INVALID, VALUE_GIVEN_TWICE);
	parser->seen |= SEEN_MASK | (part->exclusive ? exclusive : 0);
	if (parser->seen & exclusive && earlier && earlier != part->value)
		return PARSE_FAIL(parser, name, P4PMU_E_INVALID,
				  "%.*s cannot join the %s before it, as %s; use two events",
				  SHOW(name), request ? "request" : "response",
				  request ? "ANY_REQUEST stands alone"
					  : "ANY_RESPONSE and OUTSTANDING stand alone");
	event->config1 |= part->value;
	return 1;
}

static int fill_defaults(struct parser *parser)
{
	struct event *event = parser->event;
	const struct catalogue *catalogue = catalogue_of(event);

	if (!(event->config1 & OFFCORE_RESPONSES))
		event->config1 |= catalogue->default_response;
	if (!(event->config1 & OFFCORE_REQUESTS))
		event->config1 |= catalogue->default_request;
	if (event->config1 & OFFCORE_REQUESTS)
		return 0;
	return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
			  "an offcore event needs a request; add one, such as %s",
			  catalogue->names.text + catalogue->parts[0].name);
}

int p4pmu_evtsel_offcore_finish(struct parser *parser)
{
	struct event *event = parser->event;
	const struct model *model = model_of(event->pmu);
	bool named = parser->seen & SEEN_BASE;

	if (named && !(parser->seen & SEEN_VALUE) && fill_defaults(parser) < 0)
		return P4PMU_E_INVALID;
	/* libpfm4's OFFCORE_RESPONSE_0 also has requests that only the other register takes. */
	if (named && (parser->seen & SEEN_SECOND_OFFCORE ||
		      !register_takes(model, OFFCORE_0, event->config1)))
		event->config = with_register(event->config, OFFCORE_1);
	event->row = model->catalogue->offcore_row;

	enum resource extra = extra_of(model, event->config), other = other_offcore(extra);
	if (register_takes(model, extra, event->config1))
		return 0;
	p4pmu_error_set(parser->why, P4PMU_E_INVALID, "%s lacks bits %#llx of the value",
			p4pmu_evtsel_extras[extra].name,
			(unsigned long long)(event->config1 & ~model->extra_valid[extra]));
	if (register_takes(model, other, event->config1))
		p4pmu_error_append(parser->why,
				   "; use OFFCORE_RESPONSE_%u (umask %u), which has them", other,
				   other + 1);
	else
		p4pmu_error_append(
			parser->why, ", and %s lacks %#llx; leave those out",
			p4pmu_evtsel_extras[other].name,
			(unsigned long long)(event->config1 & ~model->extra_valid[other]));
	p4pmu_error_register(parser->why, p4pmu_evtsel_extras[extra].name);
	p4pmu_parser_blame(parser, parser->whole);
	return P4PMU_E_INVALID;
}

/* A mask of parts that compose one half of the value, widest first; 0 if no names do. */
static uint64_t name_half(const struct model *model, uint64_t half)
{
	const struct catalogue *catalogue = model->catalogue;
	uint64_t chosen = 0;

	for (uint64_t left = half; left;) {
		unsigned best = 0, most = 0;

		for (unsigned i = 0; i < catalogue->part_count; i++) {
			const struct offcore_part *part = &catalogue->parts[i];
			bool fits = part->exclusive ? part->value == half : !(part->value & ~half);

			if (fits && model_has(model, part->models) &&
			    bit_count(part->value & left) > most) {
				best = i;
				most = bit_count(part->value & left);
			}
		}
		if (!most)
			return 0;
		chosen |= BIT(best);
		left &= ~catalogue->parts[best].value;
	}
	return chosen;
}

void p4pmu_evtsel_offcore_format(const struct event *event, struct text *text)
{
	const struct model *model = model_of(event->pmu);
	const struct catalogue *catalogue = model->catalogue;
	uint64_t requests = name_half(model, event->config1 & OFFCORE_REQUESTS);
	uint64_t responses = name_half(model, event->config1 & OFFCORE_RESPONSES);
	char separator = '.';

	p4pmu_print(text, "%s", catalogue->names.text + base_of(event)->name);
	if (extra_of(model, event->config) == OFFCORE_1 &&
	    register_takes(model, OFFCORE_0, event->config1))
		p4pmu_print(text, "_1");
	if (!requests || !responses) {
		p4pmu_print(text, ":%#llx", (unsigned long long)event->config1);
		return;
	}
	/* Intel's spelling for a pair, and libpfm4's for more. */
	if (bit_count(requests | responses) > 2)
		separator = ':';
	for (uint64_t left = requests | responses; left; left &= left - 1)
		p4pmu_print(text, "%c%s", separator,
			    catalogue->names.text + catalogue->parts[lowest_bit(left)].name);
}

void p4pmu_evtsel_offcore_warn(const struct event *event, struct text *text)
{
	const struct catalogue *catalogue = catalogue_of(event);

	if (!(event->config1 & OFFCORE_REQUESTS) || !(event->config1 & OFFCORE_RESPONSES))
		p4pmu_print(text,
			    "its offcore value lacks a request or a response, so it may count "
			    "nothing\n");
	for (unsigned i = 0; i < catalogue->part_count; i++) {
		const struct offcore_part *part = &catalogue->parts[i];

		if (part->exclusive && event->config1 & part->value &&
		    (event->config1 & half_of(part)) != part->value)
			p4pmu_print(text, "%s is meant to stand alone, not beside other bits\n",
				    catalogue->names.text + part->name);
	}
}
