/* Reading an event's name, with its masks and modifiers. */
#include "pmu/evtsel/evtsel.h"

static unsigned base_seen(const struct parser *parser)
{
	return (unsigned)field_get(parser->seen, SEEN_BASE);
}

static void see(struct parser *parser, uint64_t field, uint64_t value)
{
	parser->seen = (uint32_t)field_set(parser->seen, field, value);
}

static bool has_mask(const struct parser *parser)
{
	return parser->seen & SEEN_MASK;
}

/* The bits of the config that modifiers have set. */
static uint64_t modified_bits(const struct parser *parser)
{
	const struct modifier_field *modifiers = layout_of(parser->event->pmu)->modifiers;
	uint64_t bits = 0;

	for (uint64_t left = field_get(parser->seen, SEEN_MODIFIERS); left; left &= left - 1)
		if (!modifiers[lowest_bit(left)].in_config1)
			bits |= modifiers[lowest_bit(left)].mask;
	return bits;
}

static int take_value(struct parser *parser, uint64_t value, struct token text)
{
	struct event *event = parser->event;
	bool composed = offcore_of(event) && has_mask(parser);

	if (composed || (parser->seen & SEEN_VALUE && event->config1 != value))
		return PARSE_FAIL(parser, text, P4PMU_E_INVALID, VALUE_GIVEN_TWICE);
	event->config1 = value;
	parser->seen |= SEEN_VALUE;
	return 1;
}

/* Whether a row means what the event's own does. */
static bool repeats_mask(const struct event *event, unsigned row)
{
	const struct catalogue *catalogue = catalogue_of(event);
	uint64_t config = config_at(catalogue, row);

	if ((event->config ^ config) & layout_of(event->pmu)->umask)
		return false;
	return row == event->row ||
	       (is_advisory(event->pmu) && config == config_at(catalogue, event->row) &&
		traits_at(catalogue, row)->value == traits_of(event)->value);
}

/* The bits of the umask that a mask sets, if it names a field that the masks before it left open.
 */
static uint64_t open_field(const struct event *event, unsigned named)
{
	uint64_t field = (uint64_t)traits_at(catalogue_of(event), named)->field << 8;

	return event->extra & EXTRA_FIELDS && !(event->extra & field) ? field : 0;
}

/* Modifiers in the text win over those that a row has built in. */
static int take_row(struct parser *parser, unsigned named, struct token name)
{
	struct event *event = parser->event;
	const struct catalogue *catalogue = catalogue_of(event);
	const struct layout *layout = layout_of(event->pmu);
	unsigned row = target_of(catalogue, named);
	const struct traits *traits = traits_at(catalogue, row);
	uint64_t config = config_at(catalogue, row), kept = modified_bits(parser);

	if (offcore_of(event))
		return take_value(parser, traits->value, name);
	if (has_mask(parser) && open_field(event, named))
		kept |= layout->umask & ~open_field(event, named);
	else if (has_mask(parser) && traits->combines && traits_of(event)->combines &&
		 !((event->config ^ config) & layout->event))
		config |= event->config & layout->umask;
	else if (has_mask(parser) && !repeats_mask(event, row))
		return PARSE_FAIL(
			parser, name, P4PMU_E_INVALID,
			"the masks of %s do not combine; count each as an event of its own",
			base_name(catalogue, named));
	event->config = (event->config & kept) | (config & ~kept);
	event->row = (uint16_t)row;
	event->extra |= (uint32_t)traits_at(catalogue, named)->field << 8;
	if (!(parser->seen & SEEN_VALUE) && !layout->config1)
		event->config1 = traits->value;
	parser->seen |= SEEN_MASK;
	return 1;
}

int p4pmu_evtsel_take_default(struct parser *parser)
{
	const struct event_list *list = list_of(parser->event);
	const struct catalogue *catalogue = list->catalogue;
	unsigned base = base_seen(parser), only = 0, listed = 0;
	const char *separator = " ";

	FOR_EACH_ROW(list, base, row) {
		if (!*mask_name(catalogue, row))
			return take_row(parser, row, parser->whole);
		if (is_listed(traits_at(catalogue, row)) && !listed++)
			only = row;
	}
	if (listed == 1)
		return take_row(parser, only, parser->whole);
	(void)PARSE_FAIL(parser, parser->whole, P4PMU_E_AMBIGUOUS, "%s needs a mask; add one of",
			 base_name(catalogue, catalogue->bases[base].first_row));
	FOR_EACH_ROW(list, base, row) {
		if (listed && !is_listed(traits_at(catalogue, row)))
			continue;
		p4pmu_error_append(parser->why, "%s%s", separator, mask_name(catalogue, row));
		separator = ", ";
	}
	return P4PMU_E_AMBIGUOUS;
}

/* libpfm4's BASE:0xUMASK, and OFFCORE_RESPONSE:0xVALUE. */
static int take_number(struct parser *parser, struct token text)
{
	struct event *event = parser->event;
	uint64_t number;

	if (!layout_of(event->pmu)->umask || !is_digit(text.at[0]) ||
	    !p4pmu_token_number(text, 10, &number))
		return 0;
	if (offcore_of(event))
		return take_value(parser, number, text);
	if (has_mask(parser) || number > UINT8_MAX)
		return PARSE_FAIL(parser, text, P4PMU_E_INVALID,
				  "a numeric umask stands alone and is at most 0xff");
	event->config = (event->config & ~layout_of(event->pmu)->umask) | number << 8;
	parser->seen |= SEEN_MASK;
	return 1;
}

/* In any letter case, and with libpfm4's '_' for a dot. */
static bool NOINLINE spells_loosely(struct token text, const char *name)
{
	for (size_t i = 0; i < text.length; i++)
		if (fold_case(name[i]) != fold_case(text.at[i]) &&
		    (name[i] != '.' || text.at[i] != '_'))
			return false;
	return true;
}

/* Whether the text is the name at that offset. */
static ALWAYS_INLINE bool spells(const struct catalogue *catalogue, struct token text,
				 unsigned offset)
{
	const char *name = catalogue->names.text + offset;

	if (offset + text.length >= catalogue->names_size || name[text.length])
		return false;
	/* Most names are written as listed, and memcmp() is the faster test. */
	return !memcmp(text.at, name, text.length) || spells_loosely(text, name);
}

/* The model's row for BASE.MASK, or 0. */
static unsigned find_mask(const struct event_list *list, unsigned base, struct token mask)
{
	const struct catalogue *catalogue = list->catalogue;
	unsigned row = catalogue->bases[base].first_row, end = catalogue->bases[base + 1].first_row;
	uint8_t hash = mask_hash(mask);

	for (; (row = next_with_hash(catalogue->row_hashes, row, end, hash)) < end; row++)
		if (list_has(list, row) && spells(catalogue, mask, catalogue->rows[row].name))
			return row;
	return 0;
}

/* The offcore part that has this name and a number from `part` up to `end`, or -1. */
static int find_part(const struct catalogue *catalogue, const struct offcore *offcore,
		     unsigned part, unsigned end, struct token name)
{
	const uint8_t *hashes = catalogue->part_hashes + offcore->first_part;
	uint8_t hash = mask_hash(name);

	for (; (part = next_with_hash(hashes, part, end, hash)) < end; part++)
		if (spells(catalogue, name, part_at(catalogue, offcore, part)->name))
			return (int)part;
	return -1;
}

/* What a text names: a row, or one or two offcore parts, or nothing. */
struct match {
	struct token text;
	unsigned row;
	int request, part; /* -1 for none; a request here is one that stands before `part` */
};

static bool is_found(const struct match *match)
{
	return match->row || match->part >= 0;
}

/* libpfm4 joins a request and a response with '_'. */
static void match_parts(const struct event *event, struct match *match)
{
	const struct catalogue *catalogue = catalogue_of(event);
	const struct offcore *offcore = offcore_of(event);
	const unsigned requests = offcore->request_count, parts = offcore->part_count;
	struct token text = match->text, response = text;

	match->part = find_part(catalogue, offcore, 0, parts, text);
	while (match->part < 0) {
		p4pmu_token_cut(&response, '_');
		if (!response.at)
			return;
		int request = find_part(catalogue, offcore, 0, requests,
					token_between(text.at, response.at - 1));

		if (request >= 0)
			match->part = find_part(catalogue, offcore, requests, parts, response);
		if (match->part >= 0)
			match->request = request;
	}
}

static bool is_in_word(char c)
{
	return c == '_' || is_digit(c) || is_letter(c);
}

/* The longest name that starts with this word. A dot ends a word, but some names have dots inside.
 * Base 0 stands for offcore parts only. */
static struct match match_mask(const struct event *event, unsigned base, struct token word)
{
	struct match match = { word, 0, -1, -1 };
	size_t *end = &match.text.length;

	for (unsigned dots = 0; dots < MOST_DOTS && word.at[*end] == '.'; dots++)
		while (is_in_word(word.at[++*end]))
			continue;
	for (;;) {
		if (offcore_of(event))
			match_parts(event, &match);
		if (base && match.part < 0)
			match.row = find_mask(list_of(event), base, match.text);
		if (is_found(&match) || *end == word.length)
			return match;
		while (word.at[--*end] != '.')
			continue;
	}
}

static int take_mask(struct parser *parser, struct token word)
{
	struct match match = match_mask(parser->event, base_seen(parser), word);
	unsigned dots = 0;

	if (!is_found(&match))
		return take_number(parser, word);
	for (size_t i = word.length; i < match.text.length; i++)
		dots += match.text.at[i] == '.';
	see(parser, SEEN_AHEAD, dots);
	if (match.row)
		return take_row(parser, match.row, match.text);
	int status = match.request < 0 ? 1
				       : p4pmu_evtsel_offcore_add(parser, (unsigned)match.request,
								  match.text);

	return status < 0 ? status
			  : p4pmu_evtsel_offcore_add(parser, (unsigned)match.part, match.text);
}

static bool is_only_row(const struct event_list *list, unsigned base, unsigned only)
{
	FOR_EACH_ROW(list, base, row)
		if (row != only)
			return false;
	return true;
}

/* The row without a mask's name, or else the base's first; 0 if the model lacks the base. */
static unsigned first_row_of(const struct event_list *list, unsigned base)
{
	const struct catalogue *catalogue = list->catalogue;
	unsigned first = 0;

	FOR_EACH_ROW(list, base, row) {
		if (!catalogue->rows[row].name)
			return row;
		first = first ? first : row;
		if (row >= catalogue->bases[base].last_nameless)
			break;
	}
	return first;
}

/* Until a mask is named, the event is the base's default, or else its first. */
static int take_base(struct parser *parser, unsigned base, struct token name)
{
	struct event *event = parser->event;
	const struct event_list *list = list_of(event);
	const struct catalogue *catalogue = list->catalogue;
	unsigned first = first_row_of(list, base);

	if (!first)
		return 0;
	const struct traits *traits = traits_at(catalogue, first);

	event->row = (uint16_t)target_of(catalogue, first);
	event->config = config_at(catalogue, event->row) &
			(layout_of(event->pmu)->event | layout_of(event->pmu)->umask);
	see(parser, SEEN_BASE, offcore_of(event) ? catalogue->rows[event->row].base : base);
	parser->seen |=
		(traits->synonym ? SEEN_SYNONYM : 0) | (traits->second ? SEEN_SECOND_OFFCORE : 0);
	if (catalogue->rows[first].name || offcore_of(event) || !is_only_row(list, base, first))
		return 1;
	/* perf reads such a name too. */
	if (is_advisory(event->pmu))
		parser->style = STYLE_DOTTED;
	return take_row(parser, first, name);
}

/* libpfm4's names for the events that every Intel core has. The prefix matters: without it,
 * UNHALTED_REFERENCE_CYCLES is the event of fixed counter 2, which has another clock. */
static bool COLD take_architectural(struct parser *parser, struct token name)
{
	static const struct {
		char name[28];
		uint16_t config;
	} events[] = {
		{ "UNHALTED_CORE_CYCLES", 0x003c },
		{ "INSTRUCTION_RETIRED", 0x00c0 },
		{ "UNHALTED_REFERENCE_CYCLES", 0x013c },
		{ "LLC_REFERENCES", 0x4f2e },
		{ "LLC_MISSES", 0x412e },
		{ "BRANCH_INSTRUCTIONS_RETIRED", 0x00c4 },
		{ "MISPREDICTED_BRANCH_RETIRED", 0x00c5 },
	};
	struct token text = parser->whole;

	if (!token_is(p4pmu_token_cut(&text, ':'), ARCHITECTURAL_PREFIX))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		if (token_is(name, events[i].name)) {
			parser->event->config = events[i].config;
			return true;
		}
	}
	return false;
}

static int lookup(struct parser *parser, struct token name)
{
	if (name.at != parser->whole.at &&
	    fold_case(parser->whole.at[0]) == ARCHITECTURAL_PREFIX[0] &&
	    take_architectural(parser, name))
		return 1;
	struct token masks = name;
	struct token word = p4pmu_token_cut(&masks, '.');
	unsigned base = find_name(&catalogue_of(parser->event)->names, word);
	int status = base ? take_base(parser, base, word) : 0;

	if (status <= 0 || !masks.at)
		return status;
	status = p4pmu_parse_modifiers(parser, masks);
	parser->style = STYLE_DOTTED;
	return status < 0 ? status : 1;
}

static int set_field(struct parser *parser, const struct modifier *modifier, size_t index)
{
	struct event *event = parser->event;
	const struct modifier_field *field = &layout_of(event->pmu)->modifiers[index];
	uint64_t *word = field->in_config1 ? &event->config1 : &event->config, value;
	uint32_t seen = (uint32_t)field_set(0, SEEN_MODIFIERS, BIT(index));
	int status =
		p4pmu_modifier_value(parser, modifier, field_get(field->mask, field->mask), &value);

	if (status < 0)
		return status;
	if (parser->seen & seen && field_get(*word, field->mask) != value)
		return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
				  "%.*s has two different values; keep one", SHOW(modifier->key));
	*word = field_set(*word, field->mask, value);
	parser->seen |= seen;
	return 1;
}

/* libpfm4's fe_thres: for how many cycles the front end must leave slots empty. */
static int take_threshold(struct parser *parser, const struct modifier *modifier)
{
	const uint64_t cycles = FRONT_END_CYCLES;
	struct event *event = parser->event;
	uint64_t value;
	int status = p4pmu_modifier_value(parser, modifier, field_get(cycles, cycles), &value);

	if (status < 0)
		return status;
	/* libpfm4 writes 0 behind the masks that have no threshold. */
	if (!value && !(event->config1 & cycles))
		return 1;
	if (!counts_bubbles(event) || !value)
		return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
				  "fe_thres is 1 to 4095 cycles, and follows a mask that counts "
				  "latency; use one such as LATENCY_GE_2");
	event->config1 = field_set(event->config1, cycles, value);
	parser->seen |= SEEN_VALUE;
	return 1;
}

/* libpfm4's g and h are AMD's bits for counting in guests and in the host, which Linux sets from
 * the attr. To perf, h is a privilege level too. */
static int take_guest_or_host(struct parser *parser, const struct modifier *modifier)
{
	bool guest = token_is(modifier->key, "g");
	uint64_t on;

	if (!guest && !token_is(modifier->key, "h"))
		return 0;
	int status = p4pmu_modifier_value(parser, modifier, 1, &on);

	if (status < 0 || !on)
		return status < 0 ? status : guest;
	status = p4pmu_parse_modifiers(parser,
				       p4pmu_token(guest ? "mg=1" : "h:mh=1", LONGEST_STRING));
	return status < 0 ? status : 1;
}

static bool is_set_to_zero(const struct modifier *modifier)
{
	return modifier->value.at && token_is(modifier->value, "0");
}

static int take_modifier(struct parser *parser, struct modifier modifier)
{
	const struct p4pmu_pmu *pmu = parser->event->pmu;
	const struct modifier_field *fields = layout_of(pmu)->modifiers;
	const struct extra_use *extra = extra_of(pmu, parser->event->config);
	struct token key = modifier.key;
	uint64_t value;

	/* Intel's metric files write c1 for c=1. The core owns t0 and t1. */
	if (!modifier.value.at && key.length > 1 && is_digit(key.at[1]) &&
	    fold_case(key.at[0]) != 't') {
		modifier.value = (struct token){ key.at + 1, key.length - 1 };
		modifier.key.length = 1;
	}
	/* `any` on a core without it gets a reason of its own, at the end. Any other field that the
	 * core lacks may still be set to 0. */
	for (size_t i = 0; fields[i].name; i++)
		if ((token_is(modifier.key, fields[i].other_name) ||
		     token_is(key, fields[i].name)) &&
		    (core_has(pmu, &fields[i]) || fields[i].mask == EVTSEL_ANY ||
		     is_set_to_zero(&modifier)))
			return set_field(parser, &modifier, i);
	if (layout_of(pmu)->vendor == VENDOR_AMD && modifier.value.at && base_seen(parser))
		return take_guest_or_host(parser, &modifier);
	if (extra && extra->resource == FRONT_END && token_is(key, "fe_thres"))
		return take_threshold(parser, &modifier);
	/* libpfm4 writes this behind each mask of an event, if one of them has a latency. */
	if (!extra && token_is(key, "ldlat"))
		return is_set_to_zero(&modifier);
	if (!extra || !token_is(key, register_of(extra)->term))
		return 0;
	int status = p4pmu_modifier_value(parser, &modifier, UINT64_MAX, &value);
	return status < 0 ? status : take_value(parser, value, modifier.whole);
}

/* Cascade Lake's list has :request=A:response=B. */
static int take_keyed_part(struct parser *parser, const struct modifier *modifier)
{
	bool is_request = token_is(modifier->key, "request");

	if (!is_request && !token_is(modifier->key, "response"))
		return take_modifier(parser, *modifier);
	struct match match = match_mask(parser->event, 0, modifier->value);

	if (!is_found(&match) || match.request >= 0 ||
	    is_request != (match.part < offcore_of(parser->event)->request_count))
		return PARSE_FAIL(parser, modifier->value, P4PMU_E_NAME,
				  "this event has no %.*s '%.*s'; use one from the catalogue",
				  SHOW(modifier->key), SHOW(modifier->value));
	return p4pmu_evtsel_offcore_add(parser, (unsigned)match.part, modifier->value);
}

/* After a mask, `any` is perf's modifier. But it may be meant as a second mask, if masks combine or
 * it has a capital. */
static bool any_is_ambiguous(const struct parser *parser, struct token key)
{
	const struct event *event = parser->event;

	if (!token_is(key, "any") || !(config_bits(event->pmu) & EVTSEL_ANY))
		return false;
	struct match match = match_mask(event, base_seen(parser), key);

	return is_found(&match) &&
	       (traits_of(event)->combines ||
		(is_advisory(event->pmu) && key.at[0] == 'A' && match.row != event->row));
}

/* As Bonnell's ANY does behind SELF. In small letters it stays perf's modifier. */
static bool names_open_field(const struct parser *parser, struct token key)
{
	return parser->event->extra & EXTRA_FIELDS && fold_case(key.at[0]) != key.at[0] &&
	       open_field(parser->event, match_mask(parser->event, base_seen(parser), key).row);
}

static int modify(struct parser *parser, const struct modifier *modifier)
{
	const struct event *event = parser->event;
	struct token key = modifier->key;

	if (parser->seen & SEEN_AHEAD) {
		see(parser, SEEN_AHEAD, field_get(parser->seen, SEEN_AHEAD) - 1);
		return 1;
	}
	if (modifier->value.at && base_seen(parser) && offcore_of(event))
		return take_keyed_part(parser, modifier);
	if (modifier->value.at || !base_seen(parser))
		return take_modifier(parser, *modifier);
	/* In L2_LINES_IN:E:e and BACLEARS:ANY:any, a mask comes first and a modifier second. Where
	 * masks combine, one letter is a mask if it is a capital. */
	bool modifier_first =
		has_mask(parser) && !offcore_of(event) && !names_open_field(parser, key);

	if (modifier_first && any_is_ambiguous(parser, key))
		return PARSE_FAIL(
			parser, key, P4PMU_E_AMBIGUOUS,
			"here 'any' is a mask and a modifier; write any=1, or put the mask first");
	if (modifier_first && traits_of(event)->combines)
		modifier_first = fold_case(key.at[0]) == key.at[0];
	int status = modifier_first ? take_modifier(parser, *modifier) : take_mask(parser, key);

	if (status)
		return status;
	return modifier_first ? take_mask(parser, key) : take_modifier(parser, *modifier);
}

static const char *modifier_at(const struct event *event, size_t index)
{
	const struct event_list *list = list_of(event);
	const struct catalogue *catalogue = list->catalogue;
	const struct offcore *offcore = offcore_of(event);
	const struct extra_use *extra = extra_of(event->pmu, event->config);

	for (unsigned i = 0; offcore && !event->generic && i < offcore->part_count; i++)
		if (!part_at(catalogue, offcore, i)->unlisted && !index--)
			return catalogue->names.text + part_at(catalogue, offcore, i)->name;
	if (!offcore && !event->generic)
		FOR_EACH_ROW(list, catalogue->rows[event->row].base, row)
			if (catalogue->rows[row].name && !traits_at(catalogue, row)->synonym &&
			    !index--)
				return mask_name(catalogue, row);
	for (const struct modifier_field *field = layout_of(event->pmu)->modifiers; field->name;
	     field++)
		if (core_has(event->pmu, field) && !index--)
			return field->name;
	return extra && !index ? register_of(extra)->term : NULL;
}

const struct family_names p4pmu_evtsel_names = {
	.lookup = lookup,
	.modify = modify,
	.modifier_at = modifier_at,
	.format = p4pmu_evtsel_format,
	.entry = p4pmu_evtsel_entry,
	.event_flags = EVENT_LOGS,
};
