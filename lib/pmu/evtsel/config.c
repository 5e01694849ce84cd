/* What a config means, whether it comes from text, a number or one of perf's names, and whether it
 * is valid. */
#include "pmu/evtsel/evtsel.h"

bool p4pmu_evtsel_generic(uint32_t type, uint64_t config, struct event *event)
{
	const struct catalogue *catalogue = catalogue_of(event);
	unsigned row = list_of(event)->generic[generic_index(type, config)];

	if (!row || row == MEANINGLESS)
		return false;
	event->config = config_at(catalogue, row);
	event->row = (uint16_t)(catalogue->rows[row].base ? row : 0);

	const struct extra_use *extra = extra_of(event->pmu, event->config);
	uint64_t value = traits_at(catalogue, row)->value;

	event->config1 = extra ? value & extra->valid : 0;
	if (event->config1 != value)
		event->subtype |= WARN_RESERVED_DROPPED;
	return true;
}

static void drop_controls(struct event *event)
{
	uint64_t controls = event->config & layout_of(event->pmu)->controls;

	event->extra |= (uint32_t)controls;
	event->config ^= controls;
}

/* Whether it has a word that the hardware would never see. */
static bool has_idle_word(const struct event *event)
{
	return event->config2 || (event->config1 & ~layout_of(event->pmu)->config1 &&
				  !extra_of(event->pmu, event->config));
}

/* Bits that the tables do not know, or that an offcore event's name has no place for. */
static bool has_nameless_bits(const struct event *event)
{
	const struct p4pmu_pmu *pmu = event->pmu;

	return event->config & ~(config_bits(pmu) | layout_of(pmu)->controls) ||
	       has_idle_word(event) ||
	       (event->config & EVTSEL_UMASK2 && is_offcore(extra_of(pmu, event->config)));
}

int p4pmu_evtsel_decode(struct parser *parser)
{
	struct event *event = parser->event;
	uint64_t reserved = event->config & BITS(63, 32);

	if (!is_advisory(event->pmu)) {
		if (reserved == EVTSEL_LOG && has_quirk(event->pmu, ARCH_LBR))
			return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
					  "Linux drops the logging bit (35) from a config; write "
					  ":log instead");
		if (reserved)
			return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
					  "config bits %#llx are reserved; clear them",
					  (unsigned long long)reserved);
		event->subtype |= has_idle_word(event) ? WARN_WORD_DROPPED : 0;
		event->config1 = extra_of(event->pmu, event->config) ? event->config1 : 0;
		event->config2 = 0;
	}
	parser->seen |= event->config1 ? SEEN_VALUE : 0;
	return 0;
}

static const char *why_not_precise(const struct p4pmu_machine *machine, const struct event *event)
{
	enum { LEAST_FOR_PPP = 128 };
	const struct p4pmu_pmu *pmu = event->pmu;
	bool fixed_only = (event->config & EVTSEL_CODE) == CODE_FIXED2;

	if (has_quirk(pmu, PRECISE_IS_IGNORED))
		return "this PMU has no precise samples, and Linux ignores :p; drop it";
	if (!max_precise(machine))
		return "this machine offers no precise samples; drop the p";
	if (event->precise > max_precise(machine))
		return max_precise(machine) == 1 ? "this PMU has no precision beyond :p; drop a p"
						 : "this PMU has no precision beyond :pp; drop a p";
	if (has_quirk(pmu, PRECISE_IS_IBS))
		return p4pmu_evtsel_counters(machine, event)
			       ? NULL
			       : "only cycles and retired ops (0xc1) can be precise; drop the p";
	if (event->precise == 3 && has_quirk(pmu, PPP_NEEDS_128) && event->period &&
	    event->period < LEAST_FOR_PPP)
		return ":ppp needs a period of at least 128; raise it or drop a p";
	if (fixed_only && !has_quirk(pmu, PEBS_EVERYWHERE))
		return "PEBS works only on general counters, and this event only on fixed counter "
		       "2; use the event 0x13c (CPU_CLK_UNHALTED.REF) or drop the p";
	struct event unlogged = *event;

	unlogged.flags &= (uint16_t)~EVENT_LOGS;
	if (p4pmu_evtsel_counters(machine, &unlogged))
		return NULL;
	if (fixed_only)
		return ":ppp cannot use fixed counter 2; use CPU_CLK_UNHALTED.REF_TSC_P or drop a "
		       "p";
	return event->config & (EVTSEL_FILTERS | EVTSEL_ANY) && !has_quirk(pmu, PEBS_EVERYWHERE)
		       ? "PEBS takes no edge, inv, cmask or any here; drop those or the p"
		       : "no counter samples this event so precisely; drop a p";
}

/* On Intel, event code 0 is for the counters that have no event select. */
static const char *why_no_code(const struct event *event)
{
	const struct p4pmu_pmu *pmu = event->pmu;

	if (layout_of(pmu)->vendor != VENDOR_INTEL || event->config & EVTSEL_EVENT)
		return NULL;
	if (!event->row && (event->config & EVTSEL_CODE) != CODE_FIXED2)
		return "event code 0 selects nothing; fixed counters 0, 1 and 2 go by the configs "
		       "0xc0, 0x3c and 0x300";
	if (!(event->config & (EVTSEL_FILTERS | EVTSEL_TSX)))
		return NULL;
	return (event->config & EVTSEL_CODE) == CODE_FIXED2
		       ? "fixed counter 2 has no edge, inv or cmask; put them on the general event "
			 "0x13c"
		       : "its counter has no edge, inv or cmask; use an event of a general counter";
}

/* What no kernel could count. */
static const char *why_invalid(const struct p4pmu_machine *machine, const struct event *event)
{
	const struct extra_use *extra = extra_of(event->pmu, event->config);
	const char *reason = why_no_code(event);

	if (reason)
		return reason;
	if ((event->precise || event->period) && is_metric(event->pmu, event->config))
		return "a top-down metric cannot sample; drop the p or the period";
	if (has_idle_word(event))
		return "this event has no extra register; drop its value";
	if (extra && extra->resource == LOAD_LATENCY && !register_takes(extra, event->config1))
		return "ldlat has 16 bits; give at most 65535 cycles";
	if (event->config & EVTSEL_ANY & ~config_bits(event->pmu) &&
	    layout_of(event->pmu)->vendor == VENDOR_INTEL)
		return "this core has no any-thread bit; drop that modifier";
	return event->flags & EVENT_LOGS ? p4pmu_evtsel_why_no_logging(machine, event->config)
					 : NULL;
}

const char *p4pmu_evtsel_fault(const struct p4pmu_machine *machine, const struct event *event)
{
	const char *reason = why_invalid(machine, event);

	return reason || !event->precise ? reason : why_not_precise(machine, event);
}

/* Where the tables only advise, they refuse only a name with modifiers that no kernel could count.
 */
static const char *why_refused(const struct parser *parser)
{
	const struct event *event = parser->event;

	if (!is_advisory(event->pmu) || (event->flags & EVENT_MOST_PRECISE && event->precise))
		return p4pmu_evtsel_fault(parser->machine, event);
	return parser->seen & SEEN_BASE ? why_invalid(parser->machine, event) : NULL;
}

int p4pmu_evtsel_finish(struct parser *parser)
{
	struct event *event = parser->event;
	const struct p4pmu_pmu *pmu = event->pmu;
	int status = 0;

	if (is_advisory(pmu) && !(parser->seen & SEEN_BASE) && has_nameless_bits(event))
		event->flags |= EVENT_VERBATIM;
	if (!(event->flags & EVENT_VERBATIM))
		drop_controls(event);
	if (parser->seen & SEEN_BASE && !(parser->seen & SEEN_MASK) && !offcore_of(event))
		status = p4pmu_evtsel_take_default(parser);
	/* The row stays, so that the catalogue can ask for the masks. */
	if (status < 0)
		return status;
	if (!offcore_of(event))
		event->extra &= ~(uint32_t)EXTRA_FIELDS;
	if (list_of(event)->offcore_row && is_offcore(extra_of(pmu, event->config)))
		status = p4pmu_evtsel_offcore_finish(parser);
	else
		event->row = p4pmu_evtsel_find_row(event);
	if (status < 0)
		return status;
	/* Nor for a number that would be refused under its name. */
	if (is_advisory(pmu) && !(parser->seen & SEEN_BASE) && why_invalid(parser->machine, event))
		event->flags |= EVENT_VERBATIM;
	const char *reason = why_refused(parser);

	return reason ? PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID, "%s", reason) : 0;
}

bool p4pmu_evtsel_counts_both_threads(const struct event *event)
{
	return event->config & EVTSEL_ANY & config_bits(event->pmu);
}
