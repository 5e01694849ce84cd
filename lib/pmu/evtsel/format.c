/* From a config back to a name and its fields; and the catalogue of names. */
#include "pmu/evtsel/evtsel.h"

/* Whether a row is one of the masks that make up the event's umask. "ANY" would be ambiguous. */
static bool is_part_of_umask(const struct event *event, unsigned row)
{
	const struct catalogue *catalogue = catalogue_of(event);
	const struct layout *layout = layout_of(event->pmu);
	uint64_t config = config_at(catalogue, row);

	return traits_at(catalogue, row)->combines && config & layout->umask &&
	       !(config & ~event->config) && !((config ^ event->config) & layout->event) &&
	       !token_is(p4pmu_token("ANY", 3), mask_name(catalogue, row));
}

static bool combines_to_umask(const struct event *event, unsigned base)
{
	uint64_t left = event->config & layout_of(event->pmu)->umask;

	FOR_EACH_ROW(list_of(event), base, row)
		if (is_part_of_umask(event, row))
			left &= ~config_at(catalogue_of(event), row);
	return !left;
}

/* A listed name tells its value. libpfm4's names leave a latency open, but not a front-end event.
 */
static bool takes_other_value(const struct event *event, const struct traits *traits)
{
	const struct extra_use *extra =
		traits->unlisted ? extra_of(event->pmu, event->config) : NULL;

	if (extra && extra->resource == FRONT_END)
		return !((traits->value ^ event->config1) & ~FRONT_END_CYCLES);
	return traits->unlisted;
}

/* How well a row names an event. The better it fits, the fewer modifiers it leaves to add. */
enum fit { FIT_NONE, FIT_PART_OF_UMASK, FIT_CODE, FIT_MODIFIERS, FIT_WHOLE };

static enum fit row_fit(const struct event *event, unsigned row)
{
	const struct catalogue *catalogue = catalogue_of(event);
	const struct layout *layout = layout_of(event->pmu);
	const struct traits *traits = traits_at(catalogue, row);
	uint64_t config = config_at(catalogue, row);
	uint64_t differ = (event->config & config_bits(event->pmu)) ^ config;
	bool same_value = layout->config1 || traits->value == event->config1;

	if (differ & layout->event || !row || traits->synonym || traits->offcore)
		return FIT_NONE;
	if (differ & layout->umask)
		return is_part_of_umask(event, row) &&
				       combines_to_umask(event, catalogue->rows[row].base)
			       ? FIT_PART_OF_UMASK
			       : FIT_NONE;
	if (!differ && same_value)
		return FIT_WHOLE;
	/* What the row has built in, the event must have too. */
	if (differ & config || (config & EVTSEL_CMASK && differ & EVTSEL_CMASK) ||
	    (traits->value && !same_value && !takes_other_value(event, traits)))
		return FIT_NONE;
	return config >> 16 & ~((layout->event | layout->umask) >> 16) ||
			       (traits->value && same_value)
		       ? FIT_MODIFIERS
		       : FIT_CODE;
}

/* Of rows that fit equally, the vendor's current names come first, and then those without limits.
 */
static unsigned row_score(const struct event *event, unsigned row)
{
	const struct traits *traits = traits_at(catalogue_of(event), row);
	unsigned fit = row_fit(event, row);

	if (!fit || !is_advisory(event->pmu))
		return 16 * fit;
	return 16 * fit + 8 * !traits->unlisted + 4 * !traits->deprecated + 2 * !traits->pebs_only +
	       !traits->counters;
}

uint16_t p4pmu_evtsel_find_row(const struct event *event)
{
	const struct event_list *list = list_of(event);
	unsigned fit = row_fit(event, event->row), best = fit ? event->row : 0;
	unsigned best_score = fit ? 16 * fit + 15 : 0;

	if (fit > FIT_PART_OF_UMASK)
		return event->row;
	for (unsigned row = 1; row < list->catalogue->row_count; row++) {
		if ((list->catalogue->rows[row].code ^ event->config) & EVTSEL_EVENT ||
		    !list_has(list, row))
			continue;
		unsigned score = row_score(event, row);

		if (score > best_score) {
			best = row;
			best_score = score;
		}
	}
	return (uint16_t)best;
}

static void put_name(const struct catalogue *catalogue, unsigned row, struct text *text)
{
	p4pmu_print(text, catalogue->rows[row].name ? "%s.%s" : "%s%s", base_name(catalogue, row),
		    mask_name(catalogue, row));
}

static void format_masks(const struct event *event, struct text *text)
{
	const struct catalogue *catalogue = catalogue_of(event);
	uint64_t left = event->config & layout_of(event->pmu)->umask;
	char separator = '.';

	if (row_fit(event, event->row) != FIT_PART_OF_UMASK) {
		put_name(catalogue, event->row, text);
		return;
	}
	p4pmu_put(text, base_name(catalogue, event->row));
	FOR_EACH_ROW(list_of(event), catalogue->rows[event->row].base, row) {
		if (!is_part_of_umask(event, row) || !(config_at(catalogue, row) & left))
			continue;
		p4pmu_print(text, "%c%s", separator, mask_name(catalogue, row));
		left &= ~config_at(catalogue, row);
		separator = ':';
	}
}

void p4pmu_evtsel_format(const struct event *event, struct text *text)
{
	const struct layout *layout = layout_of(event->pmu);
	const struct extra_use *extra = extra_of(event->pmu, event->config);
	uint64_t added = event->config ^ config_at(catalogue_of(event), event->row);

	if (offcore_of(event))
		p4pmu_evtsel_offcore_format(event, text);
	else if (event->row)
		format_masks(event, text);
	else
		p4pmu_print(text, "r%llx",
			    (unsigned long long)(event->config & (layout->event | layout->umask)));
	if (extra && !offcore_of(event) && event->config1 != traits_of(event)->value)
		p4pmu_print(text, extra->resource == LOAD_LATENCY ? ":%s=%llu" : ":%s=%#llx",
			    register_of(extra)->term, (unsigned long long)event->config1);
	for (const struct modifier_field *field = layout->modifiers; field->name; field++) {
		uint64_t value = field_get(field->in_config1 ? event->config1 : added, field->mask);
		bool may_be_mask = field->mask == EVTSEL_ANY && traits_of(event)->combines;

		if (value && (bit_count(field->mask) > 1 || may_be_mask))
			p4pmu_print(text, ":%s=%u", field->name, (unsigned)value);
		else if (value)
			p4pmu_print(text, ":%s", field->name);
	}
}

static const char *describe_row(const struct catalogue *catalogue, unsigned row, bool whole)
{
	unsigned own = whole ? traits_at(catalogue, row)->description : 0;

	return catalogue->words +
	       (own ? own : catalogue->bases[catalogue->rows[row].base].description);
}

bool p4pmu_evtsel_entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry)
{
	const struct event_list *list = model_of(pmu)->events;
	const struct catalogue *catalogue = list->catalogue;

	entry->kind = P4PMU_ENTRY_EVENT;
	for (unsigned row = 1; row < catalogue->row_count; row++) {
		const struct traits *traits = traits_at(catalogue, row);

		if (!list_has(list, row) || !is_listed(traits))
			continue;
		if (traits->offcore) {
			entry->description = describe_row(catalogue, row, true);
			if (p4pmu_evtsel_offcore_entry(catalogue, row, &index, entry))
				return true;
		} else if (!index--) {
			struct text name = p4pmu_text(entry->name, sizeof entry->name);

			put_name(catalogue, row, &name);
			entry->description = describe_row(catalogue, row, true);
			return true;
		}
	}
	return false;
}

static const char *describe(const struct event *event)
{
	return describe_row(catalogue_of(event), event->row,
			    row_fit(event, event->row) != FIT_PART_OF_UMASK);
}

static bool pick_extra_field(const struct event *event, size_t index, struct p4pmu_field *field)
{
	const struct extra_use *extra = extra_of(event->pmu, event->config);

	if (!extra)
		return false;
	const struct extra_register *reg = register_of(extra);
	uint64_t requests = offcore_of(event) ? offcore_of(event)->requests : 0;
	const struct field_layout halves[] = { { "response", ~requests }, { "request", requests } };
	const struct field_layout whole = { reg->term, extra->resource == LOAD_LATENCY
							       ? extra->valid
							       : UINT64_MAX };

	return p4pmu_field_pick(reg->name, event->config1, requests ? halves : &whole,
				requests ? ARRAY_SIZE(halves) : 1, &index, field);
}

static bool get_field(const struct event *event, size_t index, struct p4pmu_field *field)
{
	const struct layout *layout = layout_of(event->pmu);

	for (const struct field_layout *at = layout->fields;
	     at < layout->fields + layout->field_count; at++)
		if (at->mask & (config_bits(event->pmu) | EVTSEL_ANY) &&
		    p4pmu_field_pick("config", event->config, at, 1, &index, field))
			return true;
	for (const struct modifier_field *at = layout->modifiers; at->name; at++)
		if (at->in_config1 && p4pmu_field_pick("config1", event->config1,
						       &(struct field_layout){ at->name, at->mask },
						       1, &index, field))
			return true;
	return pick_extra_field(event, index, field);
}

const struct family_manual p4pmu_evtsel_manual = {
	.entry = p4pmu_evtsel_entry,
	.describe = describe,
	.warn = p4pmu_evtsel_warn,
	.field = get_field,
};
