/* An event in words: its canonical name, its warnings and its bit fields. */
#include "pmu/evtsel/evtsel.h"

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

void p4pmu_evtsel_format(const struct event *event, struct text *text)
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

static void warn_of_row(const struct event *event, struct text *text)
{
	const struct mask_row *row = row_of(event);

	if (!event->row)
		p4pmu_print(text, "Intel lists no event %#x with umask %#x for %s\n",
			    (unsigned)field_get(event->config, EVTSEL_EVENT),
			    (unsigned)field_get(event->config, EVTSEL_UMASK), event->pmu->name);
	else if (event->precise && !row->precise)
		p4pmu_print(text, "Intel does not list it as precise, so :p may not be exact\n");
	if (!event->precise && row->pebs_only)
		p4pmu_print(text, "Intel defines it only with PEBS; sample it with :p\n");
	if (row->alone)
		p4pmu_print(text, "Intel advises using it with no other event beside it\n");
}

void p4pmu_evtsel_warn(const struct p4pmu_machine *machine, const struct event *event,
		       struct text *text)
{
	uint64_t code = event->config & EVTSEL_CODE;

	warn_of_row(event, text);
	if (event->extra)
		p4pmu_print(
			text,
			"config bits %#x are ignored, as in Linux; :u and :k choose the levels\n",
			event->extra);
	if (event->subtype & WARN_WORD_DROPPED)
		p4pmu_print(text,
			    "it has no register for its config1 or config2, which is ignored\n");
	if (event->subtype & WARN_RESERVED_DROPPED)
		p4pmu_print(text, "Linux's offcore value for it has reserved bits; what it counts "
				  "without them is unconfirmed\n");
	if (event->config & EVTSEL_INV && !(event->config & EVTSEL_CMASK))
		p4pmu_print(text, "inv inverts the cmask comparison, and there is no cmask\n");
	if (event->config & EVTSEL_ANY &&
	    !(p4pmu_evtsel_counters(machine, code, 0, false) & FIXED_COUNTERS))
		p4pmu_print(text,
			    "any-thread counting is confirmed only for cycles, reference cycles "
			    "and instructions\n");
	if (is_offcore_row(event))
		p4pmu_evtsel_offcore_warn(event, text);
}

void p4pmu_evtsel_describe(const struct event *event, struct p4pmu_event_info *info)
{
	const struct catalogue *catalogue = catalogue_of(event);
	const struct mask_row *row = row_of(event);
	bool combined = base_of(event)->combines && (event->config ^ row->config) & EVTSEL_UMASK;

	info->description = combined ? "" : catalogue->names.text + row->description;
	if (event->config & EVTSEL_ANY)
		info->flags |= P4PMU_EVENT_THREAD_SHARED;
}

bool p4pmu_evtsel_field(const struct event *event, size_t index, struct p4pmu_field *field)
{
	static const struct field_layout config[] = {
		{ "cmask", EVTSEL_CMASK }, { "inv", EVTSEL_INV },     { "any", EVTSEL_ANY },
		{ "edge", EVTSEL_EDGE },   { "umask", EVTSEL_UMASK }, { "event", EVTSEL_EVENT },
	};
	static const struct field_layout offcore[] = {
		{ "response", OFFCORE_RESPONSES },
		{ "request", OFFCORE_REQUESTS },
	};
	const struct model *model = model_of(event->pmu);
	enum resource extra = extra_of(model, event->config);

	if (p4pmu_field_pick("config", event->config, config, ARRAY_SIZE(config), &index, field))
		return true;
	if (extra == NO_EXTRA)
		return false;

	const struct extra_register *reg = &p4pmu_evtsel_extras[extra];
	struct field_layout whole = { reg->term, model->extra_valid[extra] };
	return p4pmu_field_pick(reg->name, event->config1, is_offcore(extra) ? offcore : &whole,
				is_offcore(extra) ? ARRAY_SIZE(offcore) : 1, &index, field);
}
