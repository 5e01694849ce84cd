/* What a packed config means. What the hardware does not define is an error; what is merely odd is
 * a warning. */
#include "pmu/netburst/netburst.h"

enum { LEAST_PERIOD = 2, LEAST_SAFE_PERIOD = 9 };
enum { DRDY_BOTH = 0x06, DBSY_BOTH = 0x30 }; /* FSB_data_activity's OWN and OTHER masks */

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

static int decode(struct parser *parser)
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
	for (const struct mask *mask = row->masks; mask->name; mask++)
		if (bits >> mask->bit & 1)
			p4pmu_error_append(why, " %s (bit %d)", mask->name, mask->bit);
}

static int default_mask(struct parser *parser)
{
	struct event *event = parser->event;
	const struct row *row = row_of(event);

	if (bit_count(row->defined) == 1)
		event->config |= PACK(0, row->defined);
	else if (event->row == REPLAY_EVENT && replay_of(event))
		event->config |= PACK(0, 0x1);
	if (mask_of(event) || row->flags & MASK_IS_CODE)
		return 0;
	(void)PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
			 "%s counts nothing without a mask; add one or more of", row->name);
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
				   row->name);
		return P4PMU_E_INVALID;
	}
	(void)PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID, "%s does not define mask",
			 row->name);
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
				  row->name, event->pin - 1);
	return 0;
}

static void COLD warn(const struct p4pmu_machine *machine, const struct event *event,
		      struct text *text)
{
	const struct row *row = row_of(event);
	uint64_t filter = event->config & CCCR_FILTER;
	unsigned key = event->row, mask = mask_of(event);
	bool always = counts_every_cycle(filter), by_hand = !always && !event->subtype;
	bool one_level = event->flags & EVENT_EXCLUDES;
	bool entries = key == IOQ_ACTIVE_ENTRIES || key == BSQ_ACTIVE_ENTRIES;
	const struct {
		bool applies;
		const char *finding;
	} findings[] = {
		{ event->extra & EXTRA_HALF_EMPTY,
		  "the upper half of this config is empty; if it is a register's value, write "
		  "CCCR/ESCR@counter" },
		{ event->extra & EXTRA_IGNORED_LEVELS,
		  "the config's own user and kernel bits are ignored, as in Linux; use :u or :k" },
		{ event->extra & EXTRA_IGNORED_BITS,
		  "the config has bits that do nothing here, and they were dropped" },
		{ !mask && !always && !(row->flags & MASK_IS_CODE),
		  "it can count nothing: the mask is empty" },
		{ (filter & CCCR_ALWAYS) == (CCCR_COMPARE | CCCR_THRESHOLD),
		  "it can count nothing: the input never exceeds a threshold of 15" },
		{ always && filter & CCCR_EDGE,
		  "it can count next to nothing: a condition that always holds has no edges" },
		{ always && (one_level || event->flags & (EVENT_THREAD0 | EVENT_THREAD1)),
		  "cmpl with thr=15 counts every cycle of the core, in user and kernel mode "
		  "alike" },
		{ filter && !(filter & CCCR_COMPARE),
		  "edge, cmpl and thr do nothing while compare is off" },
		{ key == UOP_TYPE && by_hand, "it can count nothing itself, and only tags; "
					      "memory_loads and memory_stores count" },
		{ key == FRONT_END_EVENT && by_hand,
		  "it counts only what a uop_type event tags, and else nothing; memory_loads "
		  "brings its own" },
		{ key == EXECUTION_EVENT && by_hand,
		  "it counts only what a TAGn event tags, and else nothing; recipes such as "
		  "packed_SP_retired bring their own" },
		{ key == REPLAY_EVENT && !always && !replay_of(event),
		  "it can count nothing without a metric such as L1_LD_MISS; under Linux it "
		  "inherits the last one used" },
		{ key != REPLAY_EVENT && replay_of(event),
		  "a replay metric does nothing for any event but replay_event" },
		{ event->extra & EXTRA_ACTIVE_NONE,
		  "it counts only while both threads are halted" },
		{ row->flags & UNVERIFIED,
		  "it is unverified: Intel's manual gives it an ESCR select that its ESCRs do not "
		  "have, and some models may lack it" },
		{ mask & row->unverified, "its mask is unverified" },
		{ row->flags & THREAD_SHARED && has_ht(machine) &&
			  event->flags & (EVENT_THREAD0 | EVENT_THREAD1),
		  "it counts both threads, whichever it is tied to" },
		{ one_level && (key == IOQ_ACTIVE_ENTRIES ||
				(key == IOQ_ALLOCATION && has_early_bus_unit(machine))),
		  "it ignores :u and :k, and counts both modes" },
		{ entries && filter & CCCR_EDGE,
		  "edge makes a count of active entries meaningless" },
		{ key == FSB_DATA_ACTIVITY &&
			  ((mask & DRDY_BOTH) == DRDY_BOTH || (mask & DBSY_BOTH) == DBSY_BOTH),
		  "its OWN and OTHER masks exclude each other" },
		{ key == MACHINE_CLEAR && bit_count(mask) > 1,
		  "its masks count in different units; use one at a time" },
		{ event->config & CCCR_FORCE_OVF ||
			  (event->period && event->period < LEAST_SAFE_PERIOD),
		  "overflows this frequent can interrupt one instruction without end" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(findings); i++)
		if (findings[i].applies)
			p4pmu_print(text, "%s\n", findings[i].finding);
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
	.warn = warn,
	.field = p4pmu_netburst_field,
	.terms = terms,
};
