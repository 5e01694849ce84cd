/* What a packed config means. What the hardware does not define is an error. */
#include "pmu/netburst/netburst.h"

enum { LEAST_PERIOD = 2 };

/* Linux 6.12's arch/x86/events/intel/p4.c. */
static bool map_generic(uint32_t type, uint64_t config, struct event *event)
{
	static const struct {
		uint32_t type, config;
		uint64_t packed;
	} mapped[] = {
		{ TYPE_HARDWARE, 0, CYCLES_CONFIG },
		{ TYPE_HARDWARE, 1, PACK(INSTR_RETIRED, 0x5) },
		{ TYPE_HARDWARE, 2, PACK(BSQ_CACHE_REFERENCE, 0x3f) },
		{ TYPE_HARDWARE, 3, PACK(BSQ_CACHE_REFERENCE, 0x700) },
		{ TYPE_HARDWARE, 4, PACK(RETIRED_BRANCH_TYPE, 0x1e) },
		{ TYPE_HARDWARE, 5, PACK(MISPRED_BRANCH_RETIRED, 0x1) },
		{ TYPE_HARDWARE, 6, PACK(FSB_DATA_ACTIVITY, 0x3) | CCCR_COMPARE | CCCR_EDGE },
		{ TYPE_CACHE, 0x10000, PACK(REPLAY_EVENT, 0x1) | 1 }, /* L1-dcache-load-misses */
		{ TYPE_CACHE, 0x10002, PACK(REPLAY_EVENT, 0x1) | 2 }, /* LLC-load-misses */
		{ TYPE_CACHE, 0x10003, PACK(REPLAY_EVENT, 0x1) | 3 }, /* dTLB-load-misses */
		{ TYPE_CACHE, 0x10103, PACK(REPLAY_EVENT, 0x1) | 4 }, /* dTLB-store-misses */
		{ TYPE_CACHE, 0x00004, PACK(ITLB_REFERENCE, 0x1) },   /* iTLB-loads */
		{ TYPE_CACHE, 0x10004, PACK(ITLB_REFERENCE, 0x2) },   /* iTLB-load-misses */
	};

	for (size_t i = 0; i < ARRAY_SIZE(mapped); i++) {
		if (mapped[i].type == type && mapped[i].config == config) {
			set_config(event, mapped[i].packed);
			return true;
		}
	}
	return false;
}

static const char *find_config_fault(const struct event *event)
{
	if (event->config1 || event->config2)
		return "NetBurst has no config1 or config2; leave them 0";
	if (key_of(event->config) >= X87_SIMD_MOVES_UOP)
		return "bits 57-62 hold no event's key; they take Linux's key, 0 to 45, not the "
		       "hardware's event select";
	if (event->config & BITS(29, 28))
		return "bits 28 and 29 are reserved; clear them";
	if (event->config & CONFIG_PEBS)
		return "bit 7 asks for PEBS, which Linux refuses; clear it, and use :p with the "
		       "driver";
	if ((event->config & CONFIG_METRIC) > REPLAY_METRICS)
		return "bits 0-5 hold no replay metric; use 1 to 9, or 0 for none";
	return NULL;
}

static int COLD decode(struct parser *parser)
{
	/* What libpfm4 and Linux put into a config of their own accord. */
	const uint64_t usual = CONFIG_ALIASABLE | CCCR_ENABLE | CCCR_ESCR_SELECT | CCCR_PMI_T0 |
			       CCCR_PMI_T1 | CCCR_CASCADE | (ESCR_T0 | ESCR_T1) << 32 | BIT(63);
	struct event *event = parser->event;
	uint64_t config = event->config, kept = config & CONFIG_KEPT;
	uint64_t levels = field_get(config >> 32, ESCR_T0) | field_get(config >> 32, ESCR_T1);
	const char *fault = find_config_fault(event);

	if (fault)
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID, "%s", fault);
	if ((kept & CCCR_ACTIVE) == CCCR_ACTIVE)
		config = field_set(config, CCCR_ACTIVE, 0);
	if (!has_ht(parser->machine) || !(config & CCCR_ACTIVE))
		kept &= ~CCCR_ACTIVE;
	if (!(kept & CONFIG_TAG_ENABLE))
		kept &= ~CONFIG_TAG_VALUE;
	set_config(event, kept);
	event->flags |= config & CCCR_CASCADE ? EVENT_CASCADE : 0;
	event->extra = (config & ~(kept | usual) ? EXTRA_IGNORED_BITS : 0) |
		       (levels && levels != ESCR_T1 ? EXTRA_IGNORED_LEVELS : 0) |
		       (config && !(config >> 32) ? EXTRA_HALF_EMPTY : 0);
	parser->seen |= SEEN_MASK | (kept & CCCR_FILTER ? SEEN_COMPARE : 0);
	return 0;
}

static void append_masks(const struct row *row, unsigned bits, struct p4pmu_error *why)
{
	for (const struct mask *mask = masks_of(row); mask->name; mask++)
		if (bits >> mask->bit & 1)
			p4pmu_error_append(why, " %s (bit %d)", text_at(mask->name), mask->bit);
}

static int default_mask(struct parser *parser)
{
	struct event *event = parser->event;
	const struct row *row = row_of(event);

	if (!(row->defined & (row->defined - 1)))
		event->config |= PACK(0, row->defined);
	else if (event->row == REPLAY_EVENT && replay_of(event))
		event->config |= PACK(0, 0x1);
	if (mask_of(event) || row->flags & MASK_IS_CODE)
		return 0;
	(void)PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
			 "%s counts nothing without a mask; add one or more of",
			 text_at(row->name));
	append_masks(row, row->defined, parser->why);
	return P4PMU_E_INVALID;
}

static int COLD refuse_mask(const struct parser *parser, unsigned undefined)
{
	const struct row *row = row_of(parser->event);

	if (!(undefined & ~row->unverified)) {
		(void)PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID, "the mask");
		append_masks(row, undefined, parser->why);
		p4pmu_error_append(parser->why,
				   " of %s is only in an appendix of Intel's manual, not in the "
				   "event's definition; add :unverified to count it all the same",
				   text_at(row->name));
		return P4PMU_E_INVALID;
	}
	(void)PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID, "%s does not define mask",
			 text_at(row->name));
	for (unsigned bits = undefined; bits; bits &= bits - 1)
		p4pmu_error_append(parser->why, "%s bit %u", bits == undefined ? "" : ",",
				   lowest_bit(bits));
	p4pmu_error_append(parser->why, " (%#x); choose from", undefined);
	append_masks(row, row->defined, parser->why);
	return P4PMU_E_INVALID;
}

/* The cause and cure of what is wrong beside the mask, or NULL. */
static const char *find_fault(const struct p4pmu_machine *machine, const struct event *event)
{
	if (!model_has(machine->pmu, row_of(event)))
		return "instr_completed exists on models 3, 4 and 6 only; use instr_retired, or "
		       "the PMU netburst_p";
	if (!has_ht(machine) && (event->config & CCCR_ACTIVE || event->extra & EXTRA_ACTIVE_NONE))
		return "without Hyper-Threading the active thread must be \"any\"; drop active=, "
		       "or describe a machine with it";
	if (event->precise && !(TAG_COUNTERS & BIT(event->row)))
		return "PEBS samples only front_end_event, execution_event, replay_event and their "
		       "recipes; drop :p";
	if (event->precise > 1)
		return "NetBurst has one level of precision; use :p";
	if (event->period &&
	    (event->period < LEAST_PERIOD || event->period > machine->pmu->max_period))
		return "no counter can be preset to this period; use 2 to 549755813887";
	return NULL;
}

static uint32_t wired_counters(const struct row *row)
{
	const uint32_t *counters = p4pmu_netburst_pairs[row->pair].counters;

	return (row->flags & NOT_EVEN ? 0 : counters[0]) | (row->flags & NOT_ODD ? 0 : counters[1]);
}

static int finish(struct parser *parser)
{
	struct event *event = parser->event;
	const struct row *row = row_of(event);
	unsigned known = row->defined | (event->extra & EXTRA_UNVERIFIED ? row->unverified : 0);
	const char *fault = find_fault(parser->machine, event);

	if (fault)
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID, "%s", fault);
	if (mask_of(event) & ~known)
		return refuse_mask(parser, mask_of(event) & ~known);
	if (!mask_of(event) && !(parser->seen & SEEN_MASK) && default_mask(parser))
		return P4PMU_E_INVALID;
	if (!(parser->seen & SEEN_COMPARE) && event->config & CCCR_FILTER)
		event->config |= CCCR_COMPARE;
	event->extra &= ~(uint32_t)EXTRA_UNVERIFIED;
	if (event->pin && !(wired_counters(row) & BIT(event->pin - 1)))
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
				  "no ESCR of %s is wired to counter %d; drop counter=, "
				  "and let a plan choose",
				  text_at(row->name), event->pin - 1);
	return 0;
}

static bool counts_both_threads(const struct event *event)
{
	return row_of(event)->flags & THREAD_SHARED || counts_every_cycle(event->config);
}

/* Linux's sysfs format files. */
static const struct term terms[] = {
	{ "cccr", BITS(31, 0), 0 },
	{ "escr", BITS(62, 32), 0 },
	{ "ht", BIT(63), 0 },
	{ NULL, 0, 0 },
};

const struct family_configs p4pmu_netburst_configs = {
	.generic = map_generic,
	.decode = decode,
	.finish = finish,
	.terms = terms,
	.counts_both_threads = counts_both_threads,
};
