/* Events by name, in libpfm4's and Linux's spelling, and back. */
#include "pmu/facts.h"
#include "pmu/netburst/netburst.h"

static int find_key(struct token name)
{
	unsigned number = find_name(&p4pmu_netburst_catalogue, name);

	if (number)
		return (int)number - 1;
	return token_is(name, "uops_type") ? UOP_TYPE : -1;
}

static bool COLD find_recipe(struct parser *parser, struct token name)
{
	for (unsigned i = 0; i < REPLAY_METRICS; i++) {
		if (token_is(name, p4pmu_netburst_replays[i].recipe)) {
			set_config(parser->event, PACK(REPLAY_EVENT, 0) | (i + 1));
			return true;
		}
	}
	for (unsigned i = 0; i < RECIPES; i++) {
		const struct recipe *recipe = &p4pmu_netburst_recipes[i];

		if (token_is(name, recipe->name)) {
			set_config(parser->event, PACK(recipe->key, 1U << recipe->tag));
			parser->event->subtype = (uint8_t)(i + 1);
			return true;
		}
	}
	return false;
}

static int lookup(struct parser *parser, struct token name)
{
	struct token masks = { NULL, 0 };
	int key = find_key(name), status;

	if (key < 0) {
		masks = name;
		p4pmu_token_skip(&masks, "P4_EVENT_");
		key = find_key(p4pmu_token_cut(&masks, '.'));
	}
	if (key < 0 && find_recipe(parser, name))
		return 1;
	if (key < 0)
		return WITH_SPELLINGS ? p4pmu_netburst_other_name(parser, name) : 0;
	set_config(parser->event, PACK(key, 0));
	if (masks.at && (status = p4pmu_parse_modifiers(parser, masks)))
		return status;
	if (masks.at)
		parser->style = STYLE_DOTTED;
	/* No mask or modifier starts with a digit, but OProfile's period does. */
	bool number_follows = parser->rest.length && parser->rest.at[0] <= '9';

	return WITH_SPELLINGS && number_follows ? p4pmu_netburst_oprofile(parser) : 1;
}

static bool add_mask(struct event *event, struct token name)
{
	const struct row *row = row_of(event);
	unsigned at = row->first_mask, end = at + row->mask_count;
	uint8_t hash = mask_hash(name);

	for (; (at = next_with_hash(p4pmu_netburst_mask_hashes, at, end, hash)) < end; at++) {
		const struct mask *mask = &p4pmu_netburst_masks[at];

		if (token_spells(name, text_at(mask->name), mask->length)) {
			event->config |= PACK(0, 1U << mask->bit);
			return true;
		}
	}
	return false;
}

static bool COLD add_mask_by_spelling(struct event *event, struct token name)
{
	for (const struct mask *mask = masks_of(row_of(event)); mask->name; mask++) {
		if (mask->spelling && token_is(name, text_at(mask->spelling))) {
			event->config |= PACK(0, 1U << mask->bit);
			return true;
		}
	}
	return false;
}

static int set_metric(struct parser *parser, const struct modifier *modifier, uint64_t metric)
{
	uint64_t before = parser->event->config & CONFIG_METRIC;

	if (before && before != metric)
		return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
				  "a core has one replay setting, so an event has one metric; ask "
				  "for %.*s as an event of its own",
				  SHOW(modifier->whole));
	parser->event->config |= metric;
	return 1;
}

enum { SHORTEST_METRIC = sizeof "BR_MSP" - 1 };

/* What only an event without a recipe may choose: masks, tags and the replay metric. */
static int modify_source(struct parser *parser, const struct modifier *modifier)
{
	struct event *event = parser->event;
	struct token key = modifier->key;
	uint64_t value;

	if (!modifier->value.at) {
		if (add_mask(event, key))
			return 1;
		if (key.length == 4 && p4pmu_token_skip(&key, "TAG") && *key.at >= '0' &&
		    *key.at <= '3') {
			event->config |=
				field_set(CONFIG_TAG_ENABLE, CONFIG_TAG_VALUE, BIT(*key.at - '0'));
			return 1;
		}
		for (unsigned i = 0; modifier->key.length >= SHORTEST_METRIC && i < REPLAY_METRICS;
		     i++)
			if (token_is(modifier->key, p4pmu_netburst_replays[i].name))
				return set_metric(parser, modifier, i + 1);
	}
	if (token_is(modifier->key, "mask")) {
		if (p4pmu_modifier_value(parser, modifier, 0xffff, &value))
			return P4PMU_E_INVALID;
		event->config |= PACK(0, value);
		parser->seen |= SEEN_MASK;
		return 1;
	}
	if (token_is(modifier->key, "tag")) {
		if (p4pmu_modifier_value(parser, modifier, ALL_TAGS, &value))
			return P4PMU_E_INVALID;
		event->config |= field_set(CONFIG_TAG_ENABLE, CONFIG_TAG_VALUE, value);
		return 1;
	}
	if (!token_is(modifier->whole, "unverified"))
		return 0;
	event->extra |= EXTRA_UNVERIFIED;
	return 1;
}

/* By their value in the CCCR. */
static const char *const active_threads[] = { "none", "single", "both", "any" };

static int COLD set_active_thread(struct parser *parser, const struct modifier *modifier)
{
	uint64_t active = ARRAY_SIZE(active_threads);

	for (unsigned i = 0; i < ARRAY_SIZE(active_threads); i++)
		if (token_is(modifier->value, active_threads[i]))
			active = i;
	p4pmu_token_number(modifier->value, 10, &active);
	if (!modifier->value.length || active >= ARRAY_SIZE(active_threads))
		return PARSE_FAIL(parser, modifier->whole, P4PMU_E_INVALID,
				  "bad value in '%.*s'; write active=none, single, both or any",
				  SHOW(modifier->whole));
	struct event *event = parser->event;

	if (parser->seen & CCCR_ACTIVE &&
	    (field_get(event->config, CCCR_ACTIVE) != (unsigned)active % ACTIVE_ANY ||
	     !active != !!(event->extra & EXTRA_ACTIVE_NONE)))
		return p4pmu_contradiction(parser, modifier);
	parser->seen |= (uint32_t)CCCR_ACTIVE;
	event->config = field_set(event->config, CCCR_ACTIVE, (unsigned)active % ACTIVE_ANY);
	event->extra |= active ? 0 : EXTRA_ACTIVE_NONE;
	return 1;
}

/* The first name of each is the canonical one. */
static const struct {
	const char *name, *spelling;
	uint64_t bits;
} filters[] = {
	{ "e", "edge", CCCR_EDGE },
	{ "cmpl", "complement", CCCR_COMPLEMENT },
	{ "thr", "threshold", CCCR_THRESHOLD },
	{ "force_ovf", "force_overflow", CCCR_FORCE_OVF },
	{ "cmp", "compare", CCCR_COMPARE },
};

static int modify(struct parser *parser, const struct modifier *modifier)
{
	struct event *event = parser->event;
	int status = event->subtype ? 0 : modify_source(parser, modifier);
	uint64_t value;

	for (size_t i = 0; !status && i < ARRAY_SIZE(filters); i++) {
		uint64_t bits = filters[i].bits;

		if (!token_is(modifier->key, filters[i].name) &&
		    !token_is(modifier->key, filters[i].spelling))
			continue;
		if (p4pmu_modifier_value(parser, modifier, field_get(bits, bits), &value))
			return P4PMU_E_INVALID;
		if (parser->seen & bits && field_get(event->config, bits) != value)
			return p4pmu_contradiction(parser, modifier);
		event->config = field_set(event->config, bits, value);
		parser->seen |= (uint32_t)bits | (bits == CCCR_COMPARE ? SEEN_COMPARE : 0);
		return 1;
	}
	if (status)
		return status;
	if (token_is(modifier->key, "active") || token_is(modifier->key, "active_thread"))
		return set_active_thread(parser, modifier);
	return !event->subtype && !modifier->value.at && add_mask_by_spelling(event, modifier->key);
}

static COLD const char *modifier_at(const struct event *event, size_t index)
{
	static const char *const tags[] = { "TAG0", "TAG1", "TAG2", "TAG3" };
	static const char *const common[] = { "edge", "cmpl", "thr=", "active=", "force_ovf" };
	const struct row *row = row_of(event);

	if (!event->subtype) {
		for (const struct mask *mask = masks_of(row); mask->name; mask++)
			if (row->defined >> mask->bit & 1 && !index--)
				return text_at(mask->name);
		for (unsigned i = 0; event->row == REPLAY_EVENT && i < REPLAY_METRICS; i++)
			if (!index--)
				return p4pmu_netburst_replays[i].name;
		for (unsigned i = 0; row->pair == FIRM && i < ARRAY_SIZE(tags); i++)
			if (!index--)
				return tags[i];
	}
	return index < ARRAY_SIZE(common) ? common[index] : NULL;
}

static void COLD format_source(const struct event *event, struct text *text)
{
	const struct row *row = row_of(event);
	uint64_t tags = field_get(event->config, CONFIG_TAG_VALUE);

	p4pmu_put(text, text_at(row->name));
	if (!mask_of(event))
		p4pmu_put(text, ":mask=0");
	for (const struct mask *mask = masks_of(row); mask->name; mask++) {
		if (mask_of(event) >> mask->bit & 1) {
			p4pmu_put(text, ":");
			p4pmu_put(text, text_at(mask->name));
		}
	}
	if (mask_of(event) & row->unverified)
		p4pmu_print(text, ":unverified");
	if (replay_of(event))
		p4pmu_print(text, ":%s", replay_of(event)->name);
	if (event->config & CONFIG_TAG_ENABLE && !tags)
		p4pmu_print(text, ":tag=0");
	for (; tags; tags &= tags - 1)
		p4pmu_print(text, ":TAG%u", lowest_bit(tags));
}

static void COLD format(const struct event *event, struct text *text)
{
	bool implies_compare = event->config & CCCR_FILTER & ~CCCR_COMPARE;
	uint64_t active = field_get(event->config, CCCR_ACTIVE);

	if (counts_recipe(event))
		p4pmu_print(text, "%s", recipe_of(event)->name);
	else
		format_source(event, text);
	for (size_t i = 0;
	     event->config & (CCCR_FILTER | CCCR_FORCE_OVF) && i < ARRAY_SIZE(filters); i++) {
		unsigned value = (unsigned)field_get(event->config, filters[i].bits);
		unsigned implied = filters[i].bits == CCCR_COMPARE && implies_compare;

		if (value == implied)
			continue;
		p4pmu_print(text, ":%s", filters[i].name);
		if (!value || filters[i].bits == CCCR_THRESHOLD)
			p4pmu_print(text, "=%u", value);
	}
	if (active || event->extra & EXTRA_ACTIVE_NONE)
		p4pmu_print(text, ":active=%s", active_threads[active]);
}

static bool fill_entry(struct p4pmu_entry *entry, enum p4pmu_entry_kind kind, const char *name,
		       const char *description)
{
	struct text text = p4pmu_text(entry->name, sizeof entry->name);

	p4pmu_print(&text, "%s", name);
	entry->kind = kind;
	entry->description = description;
	return true;
}

bool p4pmu_netburst_entry(const struct p4pmu_pmu *pmu, size_t index, const char *descriptions,
			  struct p4pmu_entry *entry)
{
	for (const struct row *row = p4pmu_netburst_rows; row < p4pmu_netburst_rows + KEYS; row++) {
		if (!model_has(pmu, row))
			continue;
		if (!index--)
			return fill_entry(entry, P4PMU_ENTRY_EVENT, text_at(row->name),
					  descriptions ? descriptions + row->description : NULL);
		for (const struct mask *mask = masks_of(row); mask->name; mask++) {
			if (index--)
				continue;
			fill_entry(entry, P4PMU_ENTRY_MASK, text_at(row->name),
				   descriptions ? descriptions + mask->description : NULL);
			struct text text = p4pmu_text(entry->name, sizeof entry->name);
			p4pmu_print(&text, "%s:%s%s", text_at(row->name), text_at(mask->name),
				    row->defined >> mask->bit & 1 ? "" : ":unverified");
			return true;
		}
	}
	for (unsigned i = 0; i < REPLAY_METRICS; i++)
		if (!index--)
			return fill_entry(entry, P4PMU_ENTRY_RECIPE,
					  p4pmu_netburst_replays[i].recipe,
					  p4pmu_netburst_replays[i].description);
	if (index < RECIPES)
		return fill_entry(entry, P4PMU_ENTRY_RECIPE, p4pmu_netburst_recipes[index].name,
				  p4pmu_netburst_recipes[index].description);
	index -= RECIPES;
	for (struct preset preset = { 0 }; WITH_SPELLINGS && p4pmu_netburst_next_preset(&preset);) {
		if (index--)
			continue;
		struct text name = p4pmu_text(entry->name, sizeof entry->name);

		p4pmu_print(&name, "PAPI_%s", preset.name);
		entry->kind = P4PMU_ENTRY_RECIPE;
		entry->description = preset.spelling;
		return true;
	}
	return false;
}

static bool COLD name_entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry)
{
	return p4pmu_netburst_entry(pmu, index, NULL, entry);
}

static void get_facts(const struct p4pmu_machine *machine, const struct event *event,
		      struct p4pmu_entry_info *info, struct text *spellings)
{
	const struct row *row = row_of(event);

	info->code = row->select;
	info->mask = mask_of(event);
	info->flags |= info->precise ? P4PMU_ENTRY_EXACT : 0;
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		add_modifier(info, filters[i].name, filters[i].spelling,
			     field_get(filters[i].bits, filters[i].bits));
	if (has_ht(machine))
		add_modifier(info, "active", "active_thread", ACTIVE_ANY);
	if (row->pair == FIRM)
		add_modifier(info, "tag", "", ALL_TAGS);
	for (const struct mask *mask = masks_of(row); mask->name; mask++)
		if (mask->spelling || event->row == UOP_TYPE)
			p4pmu_print(spellings, " %s:%s",
				    mask->spelling ? text_at(row->name) : "uops_type",
				    mask->spelling ? text_at(mask->spelling) : text_at(mask->name));
	if (replay_of(event))
		p4pmu_print(spellings, " %s", replay_of(event)->recipe);
	for (struct preset preset = { 0 }; WITH_SPELLINGS && p4pmu_netburst_next_preset(&preset);)
		p4pmu_print(spellings, " PAPI_%s", preset.name);
}

const struct family_names p4pmu_netburst_names = {
	.lookup = lookup,
	.modify = modify,
	.modifier_at = modifier_at,
	.format = format,
	.entry = WITH_SPELLINGS ? name_entry : NULL,
	.event_flags = EVENT_THREAD0 | EVENT_THREAD1 | EVENT_CASCADE,
};

const struct family_facts p4pmu_netburst_facts = { get_facts, NULL };
