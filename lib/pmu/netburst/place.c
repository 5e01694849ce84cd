/* Where an event can go. A choice is a side of its ESCR pair, then a variant (the cycles alias or a
 * tag), then for a cascade a counter and the kind of cascade. */
#include "pmu/netburst/netburst.h"

#include "core/event/generic.h"

/* The links are the four execution tags, then the front-end tag as set by hand or by a recipe. */
enum { LINK_FRONT_END = 1 << TAGS, LINK_FRONT_END_RECIPE = 2 << TAGS };

enum { SIDE_COUNTERS = 3, CASCADE_KINDS = 2, BROKEN_COUNTER = 1, PEBS_COUNTER0 = 16 };
enum { BY_HAND = 0x100 }; /* in a claim's value, so that it agrees with no recipe's */

_Static_assert(RESOURCE_RECIPE0 + RECIPES <= MAX_RESOURCES, "a resource for each recipe");

enum variation { FIXED, ALIAS, RETAG };

struct choice {
	uint64_t config;
	unsigned side, variant, tag, cascade, count;
	enum variation variation;
};

static enum variation variation_of(const struct request *request, const struct event *event)
{
	/* The alias counts every level on both threads. */
	bool narrowed = event->flags & (EVENT_EXCLUDES | EVENT_THREAD0 | EVENT_THREAD1);

	if (event->generic == GENERIC_CYCLES)
		return narrowed || request->flags & P4PMU_PLAN_NO_ALIAS ? FIXED : ALIAS;
	return event->subtype && recipe_of(event)->key == EXECUTION_EVENT ? RETAG : FIXED;
}

/* The tags that recipes choose from. A pass has room for two recipes, so if two tags are free of
 * all other use, trying more would only make the search longer. */
static unsigned spare_tags(const struct request *request)
{
	unsigned reserved = (unsigned)(request->reserved.resources[0] >> RESOURCE_TAG0);
	unsigned spare = ~(request->sent | request->received | reserved) & ALL_TAGS;

	return spare & (spare - 1) ? spare : 0; /* two or more */
}

/* Tag number `variant` of those in `tags`, from the one that the recipe prefers. */
static unsigned pick_tag(const struct event *event, unsigned tags, unsigned variant)
{
	tags |= tags << TAGS; /* twice over, so that the search wraps around */
	for (tags &= ~0U << recipe_of(event)->tag; variant; variant--)
		tags &= tags - 1;
	return lowest_bit(tags) % TAGS;
}

/* The front-end tag moves instructions to other mask bits. Tagging that the user did not spell out
 * must not change a count, and no tagging may change one that means all instructions. */
static bool needs_tagged_bits(const struct request *request, const struct event *event)
{
	if (event->row != INSTR_RETIRED)
		return false;
	if (request->sent & LINK_FRONT_END)
		return event->generic || event->subtype;
	return request->sent & LINK_FRONT_END_RECIPE ||
	       request->reserved.resources[0] &
		       (BIT(RESOURCE_TAG_LOADS) | BIT(RESOURCE_TAG_STORES));
}

/* Thread 1 starts at its own side, which leaves the other to a user on thread 0. */
static unsigned side_of(const struct slot *slot, unsigned number)
{
	return (number & 1) ^ (slot->threads == ONLY_THREAD1);
}

static HOT_INLINE struct choice read_choice(const struct request *request, const struct slot *slot,
					    unsigned number)
{
	const struct event *event = &slot->event;
	struct choice choice = { .config = event->config,
				 .side = side_of(slot, number),
				 .variation = variation_of(request, event) };
	unsigned spare = choice.variation == RETAG ? spare_tags(request) : 0;
	unsigned variant_bits = choice.variation == RETAG && !spare ? 2 : choice.variation != FIXED;
	unsigned cascades = slot->awaits   ? SIDE_COUNTERS * CASCADE_KINDS
			    : slot->starts ? SIDE_COUNTERS
					   : 1;

	choice.variant = number >> 1 & ((1U << variant_bits) - 1);
	choice.cascade = number >> 1 >> variant_bits;
	choice.count = cascades << 1 << variant_bits;
	if (choice.variation == RETAG) {
		choice.tag = pick_tag(event, spare ? spare : ALL_TAGS, choice.variant);
		if (event->extra & EXTRA_TAGGER)
			choice.config = field_set(choice.config, CONFIG_TAG_VALUE, BIT(choice.tag));
		else
			choice.config = field_set(choice.config, CONFIG_MASK, BIT(choice.tag));
	} else if (choice.variant) {
		choice.config = CYCLES_ALIAS;
	} else if (needs_tagged_bits(request, event)) {
		choice.config |= (choice.config & PACK(0, UNTAGGED_INSTRUCTIONS)) << 1;
	}
	return choice;
}

/* NOT_EVEN and NOT_ODD: the sides that the hardware denies an event. */
static unsigned barred_sides(const struct request *request, const struct event *event)
{
	unsigned barred = row_of(event)->flags | event->extra;

	if (event->row == IOQ_ALLOCATION && has_early_bus_unit(&request->machine))
		barred |= NOT_ODD;
	return barred & (NOT_EVEN | NOT_ODD);
}

static inline uint32_t counters_for(const struct request *request, const struct slot *slot,
				    unsigned key, unsigned side)
{
	const struct event *event = &slot->event;
	unsigned pair = p4pmu_netburst_rows[key].pair;
	uint32_t counters = p4pmu_netburst_pairs[pair].counters[side];

	if (is_for_perf(request))
		return p4pmu_netburst_linux_escr(key, 0) == 2 * pair + side
			       ? p4pmu_netburst_linux_counters(key, 0)
			       : 0;
	if (barred_sides(request, event) >> side & 1 ||
	    (request->target != P4PMU_TARGET_CORE &&
	     request->target != P4PMU_TARGET_THREAD0 + side))
		return 0;
	if (event->precise)
		return counters & 1U << (PEBS_COUNTER0 + (slot->threads == ONLY_THREAD1));
	if (!(request->flags & P4PMU_PLAN_ALLOW_COUNTER1) && event->pin != 1 + BROKEN_COUNTER)
		counters &= ~(1U << BROKEN_COUNTER);
	return counters;
}

/* The counter whose overflow can start this one, or -1. */
static int cascade_source(const struct p4pmu_pmu *pmu, unsigned counter, bool extended)
{
	static const uint8_t extended_sources[COUNTERS] = {
		[12] = 16, [15] = 17, [16] = 17, [17] = 16
	};

	if (!extended)
		return counter < 16 ? (int)(counter ^ 2) : (int)counter - 2;
	return pmu->model >= 2 && extended_sources[counter] ? extended_sources[counter] : -1;
}

static void claim_cascade(const struct request *request, const struct slot *slot, unsigned cascade,
			  struct placement *placement)
{
	uint64_t counters = placement->counters;

	for (unsigned skipped = cascade % SIDE_COUNTERS; skipped; skipped--)
		counters &= counters - 1;
	placement->counters = counters & -counters;
	if (!counters)
		return;
	unsigned counter = lowest_bit(counters);
	if (slot->starts)
		claim(placement, RESOURCE_CASCADE0 + slot->starts - 1U, counter + 1);
	if (slot->awaits) {
		int source =
			cascade_source(request->machine.pmu, counter, cascade >= SIDE_COUNTERS);

		claim(placement, RESOURCE_CASCADE0 + slot->awaits - 1U, (unsigned)(source + 1));
		if (source < 0)
			placement->counters = 0;
	}
}

/* Execution tags that an event sets or counts "by hand", which means without a recipe. */
static unsigned tags_set(const struct event *event)
{
	return event->subtype ? 0 : (unsigned)field_get(event->config, CONFIG_TAG_VALUE);
}

static bool counts_by_hand(const struct event *event, unsigned key)
{
	return event->row == key && !event->subtype && !counts_every_cycle(event->config);
}

static unsigned tags_counted(const struct event *event)
{
	return counts_by_hand(event, EXECUTION_EVENT) ? tags_in_mask(mask_of(event)) : 0;
}

/* Keep recipes from adding into each other, or into what the user tags by hand. */
static void claim_tags(const struct slot *slot, const struct choice *choice,
		       struct placement *placement)
{
	const struct event *event = &slot->event;

	if (event->row == REPLAY_EVENT || event->config & CONFIG_METRIC)
		claim(placement, RESOURCE_REPLAY, BY_HAND | (event->config & CONFIG_METRIC));
	if (choice->variation == RETAG) {
		claim(placement, RESOURCE_TAG0 + choice->tag, event->subtype);
		claim(placement, RESOURCE_RECIPE0 + event->subtype - 1U, choice->tag + 1);
	}
	for (unsigned tags = tags_set(event) | tags_counted(event); tags; tags &= tags - 1)
		claim(placement, RESOURCE_TAG0 + lowest_bit(tags), BY_HAND + slot->link_scope);
	if (event->row == UOP_TYPE) {
		/* A recipe also needs the other kind of uop to stay untagged. */
		for (unsigned i = 0, tagged = mask_of(event) >> 1; i < 2; i++)
			if (event->subtype || tagged >> i & 1)
				claim(placement, RESOURCE_TAG_LOADS + i, tagged >> i & 1);
		claim(placement, RESOURCE_UNTAGGED, 0);
	}
	if (counts_by_hand(event, UOP_TYPE) || counts_by_hand(event, FRONT_END_EVENT))
		claim(placement, RESOURCE_LINK_SCOPE, 1U + slot->link_scope);
	if (event->precise)
		claim(placement, RESOURCE_PEBS, event->row);
}

static inline void claim_escr(const struct request *request, const struct slot *slot,
			      uint64_t config, unsigned side, struct placement *placement)
{
	unsigned escr = 2U * p4pmu_netburst_rows[key_of(config)].pair + side;

	if (is_for_perf(request))
		claim_alone(placement, escr, slot);
	else
		claim(placement, escr, escr_value(&slot->event, config, slot->threads));
}

static NOINLINE unsigned place_any(const struct request *request, const struct slot *slot,
				   unsigned number, struct placement *placement)
{
	struct choice choice = read_choice(request, slot, number);

	placement->counters = counters_for(request, slot, key_of(choice.config), choice.side);
	if (!placement->counters)
		return choice.count;
	if (slot->starts | slot->awaits)
		claim_cascade(request, slot, choice.cascade, placement);
	claim_tags(slot, &choice, placement);
	claim_escr(request, slot, choice.config, choice.side, placement);
	return choice.count;
}

static unsigned place(const struct request *request, const struct slot *slot, unsigned number,
		      struct placement *placement)
{
	const uint64_t tagging = TAG_COUNTERS | BIT(UOP_TYPE);
	const struct event *event = &slot->event;
	unsigned side = side_of(slot, number);

	/* Most events have only their side to choose, and the solver spends its time here. */
	if ((event->config & (CONFIG_METRIC | CONFIG_TAG_VALUE)) | (tagging >> event->row & 1) |
	    event->generic | event->subtype | event->precise | slot->starts | slot->awaits |
	    needs_tagged_bits(request, event))
		return place_any(request, slot, number, placement);
	placement->counters = counters_for(request, slot, event->row, side);
	claim_escr(request, slot, event->config, side, placement);
	return 2;
}

struct setting p4pmu_netburst_setting(const struct request *request, const struct slot *slot)
{
	struct choice choice = read_choice(request, slot, slot->choice);
	unsigned pair = p4pmu_netburst_rows[key_of(choice.config)].pair;

	return (struct setting){ choice.config, 2 * pair + choice.side,
				 choice.cascade >= SIDE_COUNTERS };
}

static int admit(const struct request *request, const struct slot *slot, struct p4pmu_error *why)
{
	const uint64_t levels = P4PMU_BRANCH_USER | P4PMU_BRANCH_KERNEL;
	const struct event *event = &slot->event;
	uint64_t filter = request->branch_filter & ~(uint64_t)P4PMU_BRANCH_HV;
	unsigned side = request->target - P4PMU_TARGET_THREAD0;

	if (side < 2 && barred_sides(request, event) >> side & 1) {
		const char *escr = p4pmu_netburst_pairs[row_of(event)->pair].names[!side];

		p4pmu_error_set(
			why, P4PMU_E_CONFLICT,
			"%s needs %s, which belongs to the other thread; use the target core",
			text_at(row_of(event)->name), escr);
		p4pmu_error_register(why, escr);
		return P4PMU_E_CONFLICT;
	}
	if (event->precise && slot->threads == BOTH_THREADS)
		return FAIL(why, P4PMU_E_INVALID, "PEBS samples one thread; add :t0 or :t1");
	if (filter && filter != P4PMU_BRANCH_ANY && filter != (P4PMU_BRANCH_ANY | levels))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "NetBurst's branch stack records every branch at every level, and no "
			    "counts; use the filter \"any\"");
	return 0;
}

static unsigned solve_rank(const struct slot *slot)
{
	const struct event *event = &slot->event;
	unsigned block = lowest_bit(p4pmu_netburst_pairs[row_of(event)->pair].counters[0]);

	/* Cycles first, so that the alias is a last resort. Then block by block, each with the
	 * events that can adapt to the others at its end. */
	if (event->generic == GENERIC_CYCLES)
		return 0;
	return 1 + 2 * block + !!event->subtype;
}

static bool is_swapped(const struct request *request, const struct slot *slot)
{
	return slot->event.generic == GENERIC_CYCLES &&
	       read_choice(request, slot, slot->choice).variant;
}

static unsigned open_rank(const struct request *request, const struct slot *slot)
{
	uint32_t counters = p4pmu_netburst_linux_counters(slot->event.row, 0);

	/* Linux turns to the alias only once another event has taken the first choice. */
	if (is_swapped(request, slot))
		return 2 * SIDE_COUNTERS;
	return slot->event.pin ? 2 * bit_count(counters & (BIT(slot->counter) - 1)) : 1;
}

static void links(const struct event *event, unsigned *sends, unsigned *receives)
{
	*sends |= tags_set(event) | (counts_by_hand(event, UOP_TYPE) ? LINK_FRONT_END : 0) |
		  (event->subtype && event->row == FRONT_END_EVENT ? LINK_FRONT_END_RECIPE : 0);
	*receives |=
		tags_counted(event) | (counts_by_hand(event, FRONT_END_EVENT) ? LINK_FRONT_END : 0);
}

static void resolve(const struct request *request, const struct slot *slot,
		    struct p4pmu_slot *resolved)
{
	struct setting setting = p4pmu_netburst_setting(request, slot);
	struct event *event = event_of(&resolved->event);

	resolved->flags |= is_swapped(request, slot) ? P4PMU_SLOT_SWAPPED : 0;
	resolved->register_name = p4pmu_netburst_pairs[setting.escr / 2].names[setting.escr % 2];
	/* As a raw config, cycles cannot be swapped behind our back. */
	if (setting.config != event->config || event->generic == GENERIC_CYCLES)
		event->generic = 0;
	event->subtype = 0;
	event->extra &= EXTRA_ACTIVE_NONE;
	set_config(event, setting.config);
}

static const char *resource_rule(unsigned resource)
{
	if (resource < ESCRS)
		return "an ESCR holds one event at a time, and they have no other within reach";
	if (resource == RESOURCE_REPLAY)
		return "a core has one replay setting";
	if (resource < RESOURCE_TAG0)
		return "a core has just one, so their counts would add into each other";
	if (resource == RESOURCE_PEBS)
		return "it samples one kind of tagging at a time";
	if (resource >= RESOURCE_CASCADE0 && resource < RESOURCE_LINK_SCOPE)
		return "a counter can start only a fixed partner in its own block";
	return "they would add into each other's counts";
}

const struct family_placement p4pmu_netburst_placement = {
	.admit = admit,
	.place = place,
	.resolve = resolve,
	.counter_name = p4pmu_netburst_counter_name,
	.resource_name = p4pmu_netburst_resource_name,
	.resource_rule = resource_rule,
	.solve_rank = solve_rank,
	.open_rank = WITH_LINUX_MODEL ? open_rank : NULL,
	.helpers = p4pmu_netburst_helpers,
	.links = links,
};
