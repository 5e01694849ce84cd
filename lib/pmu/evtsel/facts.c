/* What the catalogue tells of an event and of a machine's counters. */
#include "pmu/facts.h"

#include "pmu/evtsel/evtsel.h"

/* The reverse of spread_bits(). */
static uint64_t gather_bits(uint64_t word, uint64_t mask)
{
	uint64_t value = 0;

	for (uint64_t bit = 1; mask; mask &= mask - 1, bit <<= 1)
		value |= word & mask & -mask ? bit : 0;
	return value;
}

/* A fixed counter lacks most fields. */
static bool takes_field(const struct p4pmu_machine *machine, const struct event *event,
			const struct modifier_field *field)
{
	struct event modified = *event;

	modified.precise = 0;
	*(field->in_config1 ? &modified.config1 : &modified.config) |= field->mask;
	return core_has(event->pmu, field) && !p4pmu_evtsel_fault(machine, &modified);
}

static void add_modifiers(const struct p4pmu_machine *machine, const struct event *event,
			  struct p4pmu_entry_info *info)
{
	const struct extra_use *extra = extra_of(event->pmu, event->config);

	for (const struct modifier_field *field = layout_of(event->pmu)->modifiers; field->name;
	     field++)
		if (takes_field(machine, event, field))
			add_modifier(info, field->name, field->other_name,
				     field_get(field->mask, field->mask));
	/* Requests and responses have given an offcore event its value already. */
	if (!extra || (offcore_of(event) && event->config1))
		return;
	add_modifier(info, register_of(extra)->term, "", extra->valid);
	if (extra->resource == FRONT_END && counts_bubbles(event))
		add_modifier(info, "fe_thres", "", field_get(FRONT_END_CYCLES, FRONT_END_CYCLES));
}

/* The names of the rows that have the event's config, or that stand for such a row. */
static void put_spellings(const struct event *event, struct text *text)
{
	const struct event_list *list = list_of(event);
	const struct catalogue *catalogue = list->catalogue;
	struct short_name name = p4pmu_short_name(event);
	const char *parts = "";

	if (offcore_of(event))
		for (parts = name.text; *parts && *parts != '.' && *parts != ':';)
			parts++;
	for (unsigned row = 1; row < catalogue->row_count; row++) {
		if (!list_has(list, row))
			continue;
		unsigned target = target_of(catalogue, row);
		bool has_mask = catalogue->rows[row].name;

		if (target == event->row || (config_at(catalogue, target) == event->config &&
					     traits_at(catalogue, target)->value == event->config1))
			p4pmu_print(text, " %s%s%s", base_name(catalogue, row), has_mask ? "." : "",
				    has_mask ? mask_name(catalogue, row) : parts);
	}
}

static void get_facts(const struct p4pmu_machine *machine, const struct event *event,
		      struct p4pmu_entry_info *info, struct text *spellings)
{
	const struct traits *traits = traits_of(event);

	info->code = gather_bits(event->config, layout_of(event->pmu)->event);
	info->mask = gather_bits(event->config, layout_of(event->pmu)->umask);
	info->flags |= (traits->precise ? P4PMU_ENTRY_EXACT : 0) |
		       (traits->pebs_only ? P4PMU_ENTRY_PRECISE_ONLY : 0);
	if (!event->generic && (traits->deprecated || p4pmu_evtsel_offcore_is_deprecated(event)))
		info->flags |= P4PMU_ENTRY_DEPRECATED;
	add_modifiers(machine, event, info);
	put_spellings(event, spellings);
}

static void get_totals(const struct p4pmu_machine *machine, struct p4pmu_machine_info *info)
{
	info->counters = p4pmu_evtsel_present(machine);
	info->general_counters = bit_count(info->counters & GENERAL_COUNTERS);
	info->fixed_counters = bit_count(info->counters & FIXED_COUNTERS);
}

const struct family_facts p4pmu_evtsel_facts = { get_facts, get_totals };
