/* Events by name, in libpfm4's and Linux's spelling, and back. */
#include "pmu/netburst/netburst.h"

static bool counts_recipe(const struct event *event)
{
	return event->subtype && !(event->extra & EXTRA_TAGGER);
}

static int find_key(struct token name)
{
	for (unsigned key = 0; key < KEYS; key++)
		if (p4pmu_netburst_rows[key].name_length == name.length &&
		    token_is(name, p4pmu_netburst_rows[key].name))
			return (int)key;
	return token_is(name, "uops_type") ? UOP_TYPE : -1;
}

static bool find_recipe(struct parser *parser, struct token name)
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
	if (key < 0)
		return find_recipe(parser, name) ? 1 : p4pmu_netburst_other_name(parser, name);
	set_config(parser->event, PACK(key, 0));
	if (masks.at && (status = p4pmu_parse_modifiers(parser, masks)))
		return status;
	/* No mask or modifier starts with a digit, but OProfile's period does. */
	bool number_follows = parser->rest.length && parser->rest.at[0] <= '9';

	return number_follows ? p4pmu_netburst_oprofile(parser) : 1;
}

static bool add_mask(struct parser *parser, struct token name)
{
	struct event *event = parser->event;

	for (const struct mask *mask = row_of(event)->masks; mask->name; mask++) {
		if ((name.length == mask->name_length && token_is(name, mask->name)) ||
		    (mask->spelling && token_is(name, mask->spelling))) {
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
		if (add_mask(parser, key))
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
	    (field_get(event->config, CCCR_ACTIVE) != active % ACTIVE_ANY ||
	     !active != !!(event->extra & EXTRA_ACTIVE_NONE)))
		return p4pmu_contradiction(parser, modifier);
	parser->seen |= (uint32_t)CCCR_ACTIVE;
	event->config = field_set(event->config, CCCR_ACTIVE, active % ACTIVE_ANY);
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
	if (!status &&
	    (token_is(modifier->key, "active") || token_is(modifier->key, "active_thread")))
		return set_active_thread(parser, modifier);
	return status;
}

static COLD const char *modifier_at(const struct event *event, size_t index)
{
	static const char *const tags[] = { "TAG0", "TAG1", "TAG2", "TAG3" };
	static const char *const common[] = { "edge", "cmpl", "thr=", "active=", "force_ovf" };
	const struct row *row = row_of(event);

	if (!event->subtype) {
		for (const struct mask *mask = row->masks; mask->name; mask++)
			if (row->defined >> mask->bit & 1 && !index--)
				return mask->name;
		for (unsigned i = 0; event->row == REPLAY_EVENT && i < REPLAY_METRICS; i++)
			if (!index--)
				return p4pmu_netburst_replays[i].name;
		for (unsigned i = 0; row->pair == FIRM && i < ARRAY_SIZE(tags); i++)
			if (!index--)
				return tags[i];
	}
	return index < ARRAY_SIZE(common) ? common[index] : NULL;
}

static void format_source(const struct event *event, struct text *text)
{
	const struct row *row = row_of(event);
	uint64_t tags = field_get(event->config, CONFIG_TAG_VALUE);

	p4pmu_put(text, row->name);
	if (!mask_of(event))
		p4pmu_put(text, ":mask=0");
	for (const struct mask *mask = row->masks; mask->name; mask++) {
		if (mask_of(event) >> mask->bit & 1) {
			p4pmu_put(text, ":");
			p4pmu_put(text, mask->name);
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

static void format(const struct event *event, struct text *text)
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

static bool COLD get_entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry)
{
	for (const struct row *row = p4pmu_netburst_rows; row < p4pmu_netburst_rows + KEYS; row++) {
		if (!model_has(pmu, row))
			continue;
		if (!index--)
			return fill_entry(entry, P4PMU_ENTRY_EVENT, row->name, row->description);
		for (const struct mask *mask = row->masks; mask->name; mask++) {
			if (index--)
				continue;
			fill_entry(entry, P4PMU_ENTRY_MASK, row->name, mask->description);
			struct text text = { entry->name, sizeof entry->name, row->name_length };
			p4pmu_print(&text, ":%s%s", mask->name,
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
	return index < PRESETS &&
	       fill_entry(entry, P4PMU_ENTRY_RECIPE, p4pmu_netburst_presets[index].name,
			  p4pmu_netburst_presets[index].spelling);
}

static void describe(const struct event *event, struct p4pmu_event_info *info)
{
	info->description = row_of(event)->description;
	if (counts_recipe(event))
		info->description = recipe_of(event)->description;
	else if (event->row == REPLAY_EVENT && replay_of(event))
		info->description = replay_of(event)->description;
	if (row_of(event)->flags & THREAD_SHARED || counts_every_cycle(event->config))
		info->flags |= P4PMU_EVENT_THREAD_SHARED;
}

const struct family_names p4pmu_netburst_names = {
	.lookup = lookup,
	.modify = modify,
	.modifier_at = modifier_at,
	.format = format,
	.entry = get_entry,
	.describe = describe,
	.event_flags = EVENT_THREAD0 | EVENT_THREAD1 | EVENT_CASCADE,
};
