/* What a config means, whether it comes from text, a number or one of perf's names: whether it is
 * valid, what is odd about it, and its fields. */
#include "pmu/evtsel/evtsel.h"

enum { MIN_PDIST_PERIOD = 128 };

static bool map_generic(uint32_t type, uint64_t config, struct event *event)
{
	const struct model *model = model_of(event->pmu);
	const struct generic_row *generic = find_generic(model->catalogue->generic, type, config);

	if (!generic->config)
		return false;
	event->config = generic->config;
	event->config1 = generic->offcore & model->extra_valid[OFFCORE_0];
	event->row = generic->row;
	if (event->config1 != generic->offcore)
		event->subtype |= WARN_RESERVED_DROPPED;
	return true;
}

static int decode(struct parser *parser)
{
	struct event *event = parser->event;
	uint64_t reserved = event->config & BITS(63, 32);

	if (reserved == EVTSEL_LOG && model_of(event->pmu)->arch_lbr)
		return PARSE_FAIL(
			parser, parser->whole, P4PMU_E_INVALID,
			"Linux drops the logging bit (35) from a config; write :log instead");
	if (reserved)
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
				  "config bits %#llx are reserved; clear them",
				  (unsigned long long)reserved);
	event->extra = (uint32_t)(event->config & ~(EVTSEL_CODE | EVTSEL_MODIFIERS));
	event->config ^= event->extra;

	bool has_extra = extra_of(model_of(event->pmu), event->config) != NO_EXTRA;
	if (event->config2 || (event->config1 && !has_extra))
		event->subtype |= WARN_WORD_DROPPED;
	event->config1 = has_extra ? event->config1 : 0;
	event->config2 = 0;
	parser->seen |= event->config1 ? SEEN_VALUE : 0;
	return 0;
}

/* How well a row names an event. The better it fits, the fewer modifiers it leaves to add. */
enum fit { FIT_NONE, FIT_PART_OF_UMASK, FIT_CODE, FIT_MODIFIERS };

static enum fit row_fit(const struct event *event, const struct mask_row *row)
{
	const struct model *model = model_of(event->pmu);
	uint64_t differ = event->config ^ row->config;

	if (differ & EVTSEL_EVENT || !model_has(model, row->models))
		return FIT_NONE;
	if (differ & EVTSEL_UMASK) {
		uint64_t umask = field_get(event->config, EVTSEL_UMASK);
		uint64_t combines = model->catalogue->bases[row->base].combines;
		bool overlaps = event->config & row->config & EVTSEL_UMASK;

		return overlaps && !(umask & ~combines) ? FIT_PART_OF_UMASK : FIT_NONE;
	}
	/* What the row has built in, the event must have too. */
	if (differ & row->config & EVTSEL_EDGE ||
	    (row->config & EVTSEL_CMASK && differ & EVTSEL_CMASK) ||
	    (row->ldlat && row->ldlat != event->config1))
		return FIT_NONE;
	return row->config & EVTSEL_FILTERS || row->ldlat ? FIT_MODIFIERS : FIT_CODE;
}

static uint16_t find_row(const struct event *event)
{
	const struct catalogue *catalogue = catalogue_of(event);
	unsigned best = 0, best_fit = FIT_NONE;

	for (unsigned i = 1; i < catalogue->offcore_row; i++) {
		unsigned fit = row_fit(event, &catalogue->rows[i]);

		if (fit > best_fit) {
			best = i;
			best_fit = fit;
		}
	}
	return (uint16_t)best;
}

static int take_default_mask(struct parser *parser)
{
	struct event *event = parser->event;
	const struct catalogue *catalogue = catalogue_of(event);
	const struct base_event *base = base_of(event);
	const char *separator = " ";

	if (base->default_row)
		return p4pmu_evtsel_take_row(parser, base->default_row, parser->whole);
	(void)PARSE_FAIL(parser, parser->whole, P4PMU_E_AMBIGUOUS, "%s needs a mask; add one of",
			 catalogue->names.text + base->name);
	for (unsigned i = base->first_row; i < base->first_row + base->mask_count; i++) {
		if (!model_has(model_of(event->pmu), catalogue->rows[i].models))
			continue;
		p4pmu_error_append(parser->why, "%s%s", separator,
				   catalogue->names.text + catalogue->rows[i].name);
		separator = ", ";
	}
	return P4PMU_E_AMBIGUOUS;
}

static const char *why_not_precise(const struct p4pmu_machine *machine, const struct event *event)
{
	const struct model *model = model_of(event->pmu);

	if (event->precise > model->max_precise)
		return "this PMU has no precision beyond :pp; drop a p";
	if (event->precise == 3 && event->period && event->period < MIN_PDIST_PERIOD)
		return ":ppp needs a period of at least 128; raise it or drop a p";
	if (!model->pebs_everywhere && event->config == CODE_FIXED2)
		return "PEBS works only on counter 0, and this event only on fixed counter 2; use "
		       "CPU_CLK_UNHALTED.REF or drop the p";
	if (p4pmu_evtsel_counters(machine, event->config, event->precise, false))
		return NULL;
	if (model->pebs_everywhere)
		return ":ppp cannot use fixed counter 2; use CPU_CLK_UNHALTED.REF_TSC_P or drop a "
		       "p";
	return "PEBS takes no edge, inv, cmask or any here; drop those or the p";
}

/* Why the hardware cannot count the event, with the cure; NULL if it can. */
static const char *find_fault(const struct p4pmu_machine *machine, const struct event *event)
{
	const char *reason = NULL;

	if (!(event->config & EVTSEL_EVENT) && (event->config & EVTSEL_CODE) != CODE_FIXED2)
		return "event code 0 selects nothing; fixed counters 0, 1 and 2 go by the configs "
		       "0xc0, 0x3c and 0x300";
	if (!(event->config & EVTSEL_EVENT) && event->config & EVTSEL_FILTERS)
		return "fixed counter 2 has no edge, inv or cmask; put them on the general event "
		       "0x13c";
	if (event->config & EVTSEL_ANY && !model_of(event->pmu)->any_thread)
		return "this core has one thread and no any-thread bit; drop that modifier";
	if (event->precise)
		reason = why_not_precise(machine, event);
	if (!reason && event->flags & EVENT_LOGS)
		reason = p4pmu_evtsel_why_no_logging(machine, event->config);
	return reason;
}

static int finish(struct parser *parser)
{
	struct event *event = parser->event;
	const struct model *model = model_of(event->pmu);
	int status = 0;

	if ((parser->seen & (SEEN_BASE | SEEN_MASK)) == SEEN_BASE && !is_offcore_row(event))
		status = take_default_mask(parser);

	enum resource extra = extra_of(model, event->config);
	if (is_offcore(extra))
		status = p4pmu_evtsel_offcore_finish(parser);
	else if (row_fit(event, row_of(event)) == FIT_NONE)
		event->row = find_row(event);
	if (status < 0)
		return status;
	if (extra == NO_EXTRA && event->config1)
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
				  "this event has no extra register; drop its value");
	if (extra == LOAD_LATENCY && !register_takes(model, extra, event->config1))
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
				  "ldlat has 16 bits; give at most 65535 cycles");

	const char *reason = find_fault(parser->machine, event);
	return reason ? PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID, "%s", reason) : 0;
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

static void warn(const struct p4pmu_machine *machine, const struct event *event, struct text *text)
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

static bool get_field(const struct event *event, size_t index, struct p4pmu_field *field)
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

static const struct term terms[] = {
	{ "event", EVTSEL_EVENT, 0 },
	{ "umask", EVTSEL_UMASK, 0 },
	{ "edge", EVTSEL_EDGE, 0 },
	{ "pc", EVTSEL_PIN, 0 },
	{ "any", EVTSEL_ANY, 0 },
	{ "inv", EVTSEL_INV, 0 },
	{ "cmask", EVTSEL_CMASK, 0 },
	{ "offcore_rsp", UINT64_MAX, 1 },
	{ "ldlat", BITS(15, 0), 1 },
	{ "snoop_rsp", UINT64_MAX, 1 },
	{ NULL, 0, 0 },
};

const struct family_configs p4pmu_evtsel_configs = {
	.generic = map_generic,
	.decode = decode,
	.finish = finish,
	.warn = warn,
	.field = get_field,
	.terms = terms,
};
