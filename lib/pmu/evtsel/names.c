/* Events by name, with their masks and modifiers, and back; and the catalogue of names. */
#include "pmu/evtsel/evtsel.h"

static const struct {
	const char *name, *letter; /* perf's and libpfm4's */
	uint32_t field;
} modifiers[] = {
	{ "edge", "e", EVTSEL_EDGE },
	{ "inv", "i", EVTSEL_INV },
	{ "cmask", "c", EVTSEL_CMASK },
	{ "any", "t", EVTSEL_ANY },
};

static int refuse_other_model(const struct parser *parser, struct token name)
{
	return PARSE_FAIL(parser, name, P4PMU_E_NAME,
			  "%.*s belongs to another model than %s; use one of this model's events",
			  SHOW(name), parser->event->pmu->name);
}

static bool has_mask(const struct parser *parser)
{
	return parser->seen & SEEN_MASK;
}

/* Modifiers in the text win over those that a row has built in. */
int p4pmu_evtsel_take_row(struct parser *parser, unsigned number, struct token name)
{
	struct event *event = parser->event;
	const struct mask_row *row = &catalogue_of(event)->rows[number];
	uint64_t kept = parser->seen & EVTSEL_MODIFIERS;

	if (!model_has(model_of(event->pmu), row->models))
		return refuse_other_model(parser, name);
	if (has_mask(parser) && base_of(event)->combines)
		kept |= event->config & EVTSEL_UMASK;
	else if (has_mask(parser) &&
		 (number != event->row || (event->config ^ row->config) & EVTSEL_CODE))
		return PARSE_FAIL(
			parser, name, P4PMU_E_INVALID,
			"the masks of %s do not combine; count each as an event of its own",
			catalogue_of(event)->names.text + base_of(event)->name);
	event->config = (event->config & kept) | (row->config & ~kept);
	event->row = (uint16_t)number;
	if (!(parser->seen & SEEN_VALUE))
		event->config1 = row->ldlat;
	parser->seen |= SEEN_MASK;
	return 1;
}

static int take_value(struct parser *parser, uint64_t value, struct token text)
{
	struct event *event = parser->event;
	bool composed = is_offcore_row(event) && has_mask(parser);

	if (composed || (parser->seen & SEEN_VALUE && event->config1 != value))
		return PARSE_FAIL(parser, text, P4PMU_E_INVALID, VALUE_GIVEN_TWICE);
	event->config1 = value;
	parser->seen |= SEEN_VALUE;
	return 1;
}

/* libpfm4's BASE:0xUMASK, and OFFCORE_RESPONSE:0xVALUE. */
static int take_number(struct parser *parser, struct token text)
{
	struct event *event = parser->event;
	uint64_t number;

	if (!is_digit(text.at[0]) || !p4pmu_token_number(text, 10, &number))
		return 0;
	if (is_offcore_row(event))
		return take_value(parser, number, text);
	if (has_mask(parser) || number > UINT8_MAX)
		return PARSE_FAIL(parser, text, P4PMU_E_INVALID,
				  "a numeric umask stands alone and is at most 0xff");
	event->config = field_set(event->config, EVTSEL_UMASK, number);
	parser->seen |= SEEN_MASK;
	return 1;
}

/* A dot ends a mask, but a few responses have one inside. Their second half is another name for the
 * whole, so it changes nothing when its turn comes. */
static struct token with_next_word(struct token name)
{
	if (name.at[name.length] != '.')
		return (struct token){ NULL, 0 };
	for (name.length++;; name.length++) {
		char c = fold_case(name.at[name.length]);

		if (c != '_' && (c < 'a' || c > 'z'))
			return name;
	}
}

static int take_mask(struct parser *parser, struct token name)
{
	const struct model *model = model_of(parser->event->pmu);
	const struct catalogue *catalogue = model->catalogue;
	unsigned base = row_of(parser->event)->base;
	const struct name_key *key = find_name(&catalogue->names, base, name);

	if (!key)
		key = find_name(&catalogue->names, base, with_next_word(name));
	if (!key)
		return take_number(parser, name);
	if (key->kind == KEY_ROW)
		return p4pmu_evtsel_take_row(parser, key->target, name);
	if (!model_has(model, catalogue->parts[key->target].models))
		return refuse_other_model(parser, name);
	return p4pmu_evtsel_offcore_add(parser, &catalogue->parts[key->target], name);
}

static int lookup(struct parser *parser, struct token name)
{
	struct event *event = parser->event;
	const struct catalogue *catalogue = catalogue_of(event);
	const struct name_key *key = find_name(&catalogue->names, 0, name);
	struct token masks = { NULL, 0 };

	if (!key) {
		masks = name;
		name = p4pmu_token_cut(&masks, '.');
		key = masks.at ? find_name(&catalogue->names, 0, name) : NULL;
	}
	if (!key)
		return 0;
	parser->seen |= SEEN_BASE | (key->kind == KEY_SECOND_OFFCORE ? SEEN_SECOND_OFFCORE : 0);
	event->row = key->target;
	event->config = catalogue->rows[key->target].config & EVTSEL_CODE;

	int status = key->kind == KEY_ROW ? p4pmu_evtsel_take_row(parser, key->target, name) : 0;
	if (status >= 0 && masks.at)
		status = p4pmu_parse_modifiers(parser, masks);
	return status < 0 ? status : 1;
}

static int set_field(struct parser *parser, const struct modifier *modifier, uint64_t field)
{
	struct event *event = parser->event;
	uint64_t value;
	int status = p4pmu_modifier_value(parser, modifier, field_get(field, field), &value);

	if (status < 0)
		return status;
	if (parser->seen & field && field_get(event->config, field) != value)
		return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
				  "%.*s has two different values; keep one", SHOW(modifier->key));
	event->config = field_set(event->config, field, value);
	parser->seen |= (uint32_t)field;
	return 1;
}

static int take_modifier(struct parser *parser, struct modifier modifier)
{
	const struct model *model = model_of(parser->event->pmu);
	enum resource extra = extra_of(model, parser->event->config);
	struct token key = modifier.key;
	uint64_t value;

	/* Intel's metric files write c1 for c=1. The core owns t0 and t1. */
	if (!modifier.value.at && key.length > 1 && is_digit(key.at[1]) &&
	    fold_case(key.at[0]) != 't') {
		modifier.value = (struct token){ key.at + 1, key.length - 1 };
		modifier.key.length = 1;
	}
	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++)
		if (token_is(modifier.key, modifiers[i].letter) || token_is(key, modifiers[i].name))
			return set_field(parser, &modifier, modifiers[i].field);
	if (extra == NO_EXTRA || !token_is(key, p4pmu_evtsel_extras[extra].term))
		return 0;
	int status = p4pmu_modifier_value(parser, &modifier, UINT64_MAX, &value);
	return status < 0 ? status : take_value(parser, value, modifier.whole);
}

static int modify(struct parser *parser, const struct modifier *modifier)
{
	const struct event *event = parser->event;
	struct token key = modifier->key;

	if (modifier->value.at || !(parser->seen & SEEN_BASE))
		return take_modifier(parser, *modifier);
	/* In L2_LINES_IN:E:e and BACLEARS:ANY:any, a mask comes first and a modifier second. */
	bool modifier_first = has_mask(parser) && !is_offcore_row(event);

	if (modifier_first && base_of(event)->combines && token_is(key, "any") &&
	    find_name(&catalogue_of(event)->names, row_of(event)->base, key))
		return PARSE_FAIL(parser, key, P4PMU_E_AMBIGUOUS,
				  "here 'any' is a mask and a modifier; write ALL or any=1");
	int status = modifier_first ? take_modifier(parser, *modifier) : take_mask(parser, key);

	if (status)
		return status;
	return modifier_first ? take_mask(parser, key) : take_modifier(parser, *modifier);
}

static const char *modifier_at(const struct event *event, size_t index)
{
	const struct model *model = model_of(event->pmu);
	const struct catalogue *catalogue = model->catalogue;
	const struct base_event *base = base_of(event);
	enum resource extra = extra_of(model, event->config);

	if (event->row == catalogue->offcore_row && !event->generic) {
		for (unsigned i = 0; i < catalogue->part_count; i++)
			if (model_has(model, catalogue->parts[i].models) && !index--)
				return catalogue->names.text + catalogue->parts[i].name;
	} else if (!event->generic) {
		for (unsigned i = base->first_row; i < base->first_row + base->mask_count; i++)
			if (model_has(model, catalogue->rows[i].models) && !index--)
				return catalogue->names.text + catalogue->rows[i].name;
	}
	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++)
		if ((modifiers[i].field != EVTSEL_ANY || model->any_thread) && !index--)
			return modifiers[i].name;
	return extra != NO_EXTRA && !index ? p4pmu_evtsel_extras[extra].term : NULL;
}

static void format_masks(const struct event *event, struct text *text)
{
	const struct catalogue *catalogue = catalogue_of(event);
	const struct base_event *base = base_of(event);
	char separator = '.';

	p4pmu_print(text, "%s", catalogue->names.text + base->name);
	for (unsigned i = base->first_row; i < base->first_row + base->mask_count; i++) {
		const struct mask_row *row = &catalogue->rows[i];
		bool named = base->combines ? row->config & event->config & EVTSEL_UMASK
					    : i == event->row;

		if (named) {
			p4pmu_print(text, "%c%s", separator, catalogue->names.text + row->name);
			separator = ':';
		}
	}
}

static void format(const struct event *event, struct text *text)
{
	enum resource extra = extra_of(model_of(event->pmu), event->config);
	uint64_t added = event->config ^ row_of(event)->config;

	if (is_offcore(extra))
		p4pmu_evtsel_offcore_format(event, text);
	else if (event->row)
		format_masks(event, text);
	else
		p4pmu_print(text, "r%x", (unsigned)(event->config & EVTSEL_CODE));
	if (!is_offcore(extra) && event->config1 != row_of(event)->ldlat)
		p4pmu_print(text, extra == LOAD_LATENCY ? ":%s=%llu" : ":%s=%#llx",
			    p4pmu_evtsel_extras[extra].term, (unsigned long long)event->config1);
	if (added & EVTSEL_EDGE)
		p4pmu_print(text, ":edge");
	if (added & EVTSEL_INV)
		p4pmu_print(text, ":inv");
	if (added & EVTSEL_CMASK)
		p4pmu_print(text, ":cmask=%u", (unsigned)field_get(event->config, EVTSEL_CMASK));
	if (added & EVTSEL_ANY)
		p4pmu_print(text, base_of(event)->combines ? ":any=1" : ":any");
}

/* The pairs that Intel lists. A pair is described by its response, unless that is "any". */
static bool offcore_entry(const struct model *model, size_t index, struct p4pmu_entry *entry,
			  struct text *name)
{
	const struct catalogue *catalogue = model->catalogue;
	const struct offcore_part *parts = catalogue->parts;

	for (const struct offcore_part *request = parts; request < parts + catalogue->part_count;
	     request++) {
		for (uint64_t left = request->listed_with; left; left &= left - 1) {
			const struct offcore_part *response = &parts[lowest_bit(left)];

			if (!model_has(model, request->models & response->models) || index--)
				continue;
			p4pmu_print(name, ".%s.%s", catalogue->names.text + request->name,
				    catalogue->names.text + response->name);
			entry->description =
				catalogue->names.text +
				(response->is_default ? request : response)->description;
			return true;
		}
	}
	return false;
}

static bool get_entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry)
{
	const struct model *model = model_of(pmu);
	const struct catalogue *catalogue = model->catalogue;
	const struct mask_row *row = &catalogue->rows[1];
	const struct mask_row *offcore = &catalogue->rows[catalogue->offcore_row];
	struct text name = p4pmu_text(entry->name, sizeof entry->name);

	for (; row < offcore; row++)
		if (model_has(model, row->models) && !row->unlisted && !index--)
			break;
	p4pmu_print(&name, "%s", catalogue->names.text + catalogue->bases[row->base].name);
	entry->kind = P4PMU_ENTRY_EVENT;
	entry->description = catalogue->names.text + row->description;
	if (row < offcore) {
		p4pmu_print(&name, ".%s", catalogue->names.text + row->name);
		return true;
	}
	/* The bare name is an event where it has defaults. */
	if (catalogue->default_request && !index--)
		return true;
	return offcore_entry(model, index, entry, &name);
}

static void describe(const struct event *event, struct p4pmu_event_info *info)
{
	const struct catalogue *catalogue = catalogue_of(event);
	const struct mask_row *row = row_of(event);
	bool combined = base_of(event)->combines && (event->config ^ row->config) & EVTSEL_UMASK;

	info->description = combined ? "" : catalogue->names.text + row->description;
	if (event->config & EVTSEL_ANY)
		info->flags |= P4PMU_EVENT_THREAD_SHARED;
}

const struct family_names p4pmu_evtsel_names = {
	.lookup = lookup,
	.modify = modify,
	.modifier_at = modifier_at,
	.format = format,
	.entry = get_entry,
	.describe = describe,
	.event_flags = EVENT_LOGS,
};
