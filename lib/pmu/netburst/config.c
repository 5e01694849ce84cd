/* The packed config, perf's generic events, and the helpers that an event brings. */
#include "pmu/netburst/netburst.h"

/* Linux 6.12's arch/x86/events/intel/p4.c. */
bool p4pmu_netburst_generic(uint32_t type, uint64_t config, struct event *event)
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

static const char *find_fault(const struct event *event)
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

int p4pmu_netburst_unpack(struct parser *parser)
{
	/* What libpfm4 and Linux put into a config of their own accord. */
	const uint64_t usual = CONFIG_ALIASABLE | CCCR_ENABLE | CCCR_ESCR_SELECT | CCCR_PMI_T0 |
			       CCCR_PMI_T1 | CCCR_CASCADE | (ESCR_T0 | ESCR_T1) << 32 | BIT(63);
	struct event *event = parser->event;
	uint64_t config = event->config, kept = config & CONFIG_KEPT;
	uint64_t levels = field_get(config >> 32, ESCR_T0) | field_get(config >> 32, ESCR_T1);
	const char *fault = find_fault(event);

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

static struct event helper_for(const struct event *event, uint64_t config, unsigned extra)
{
	struct event helper = {
		.pmu = event->pmu,
		.type = TYPE_RAW,
		.flags = event->flags &
			 (EVENT_NATIVE | EVENT_EXCLUDES | EVENT_THREAD0 | EVENT_THREAD1),
		.subtype = event->subtype,
		.extra = extra,
	};

	set_config(&helper, config);
	return helper;
}

unsigned p4pmu_netburst_helpers(const struct event *event, struct event helpers[P4PMU_MAX_HELPERS])
{
	const struct recipe *recipe = event->extra & EXTRA_TAGGER ? NULL : recipe_of(event);
	const struct replay_metric *replay = event->row == REPLAY_EVENT ? replay_of(event) : NULL;
	unsigned count = 0;

	for (; recipe && count < P4PMU_MAX_HELPERS && recipe->taggers[count]; count++) {
		uint64_t tag = field_set(CONFIG_TAG_ENABLE, CONFIG_TAG_VALUE, BIT(recipe->tag));

		helpers[count] = helper_for(
			event, recipe->taggers[count] | (recipe->key == EXECUTION_EVENT ? tag : 0),
			EXTRA_TAGGER);
	}
	if (replay && replay->helper)
		helpers[count++] = helper_for(event, replay->helper, replay->helper_sides);
	/* The queue's entries are those that its allocation event, in the even ESCR, selects. */
	if (event->row == IOQ_ACTIVE_ENTRIES || event->row == BSQ_ACTIVE_ENTRIES)
		helpers[count++] = helper_for(event, PACK(event->row - 1, mask_of(event)), NOT_ODD);
	return count;
}
