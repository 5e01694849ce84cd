/* What a person may ask about an event: what it counts, what is odd about it, and its fields. */
#include "pmu/netburst/netburst.h"

enum { LEAST_SAFE_PERIOD = 9 };
enum { DRDY_BOTH = 0x06, DBSY_BOTH = 0x30 }; /* FSB_data_activity's OWN and OTHER masks */

static bool COLD get_entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry)
{
	return p4pmu_netburst_entry(pmu, index, p4pmu_netburst_descriptions, entry);
}

static COLD const char *describe(const struct event *event)
{
	if (counts_recipe(event))
		return recipe_of(event)->description;
	if (event->row == REPLAY_EVENT && replay_of(event))
		return replay_of(event)->description;
	return &p4pmu_netburst_descriptions[row_of(event)->description];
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

static bool COLD get_field(const struct event *event, size_t index, struct p4pmu_field *field)
{
	static const struct field_layout config[] = {
		{ "key", CONFIG_KEY },
		{ "mask", CONFIG_MASK },
		{ "tag", CONFIG_TAG_VALUE },
		{ "tag_en", CONFIG_TAG_ENABLE },
		{ "edge", CCCR_EDGE },
		{ "threshold", CCCR_THRESHOLD },
		{ "complement", CCCR_COMPLEMENT },
		{ "compare", CCCR_COMPARE },
		{ "metric", CONFIG_METRIC },
	};
	static const struct field_layout escr[] = {
		{ "event_select", ESCR_SELECT }, { "mask", ESCR_MASK },
		{ "tag", ESCR_TAG_VALUE },	 { "tag_en", ESCR_TAG_ENABLE },
		{ "t0_os", ESCR_T0_OS },	 { "t0_usr", ESCR_T0_USR },
		{ "t1_os", ESCR_T1_OS },	 { "t1_usr", ESCR_T1_USR },
	};
	static const struct field_layout cccr[] = {
		{ "cascade", CCCR_CASCADE },
		{ "force_ovf", CCCR_FORCE_OVF },
		{ "edge", CCCR_EDGE },
		{ "threshold", CCCR_THRESHOLD },
		{ "complement", CCCR_COMPLEMENT },
		{ "compare", CCCR_COMPARE },
		{ "active", CCCR_ACTIVE },
		{ "escr_select", CCCR_ESCR_SELECT },
		{ "enable", CCCR_ENABLE },
	};
	struct p4pmu_netburst_values values = p4pmu_netburst_values_of(event, 0);

	return (event->row != X87_SIMD_MOVES_UOP &&
		p4pmu_field_pick("config", event->config, config, ARRAY_SIZE(config), &index,
				 field)) ||
	       p4pmu_field_pick("ESCR", values.escr, escr, ARRAY_SIZE(escr), &index, field) ||
	       p4pmu_field_pick("CCCR", values.cccr, cccr, ARRAY_SIZE(cccr), &index, field);
}

const struct family_manual p4pmu_netburst_manual = {
	.entry = get_entry,
	.describe = describe,
	.warn = warn,
	.field = get_field,
	.metrics = p4pmu_netburst_metrics,
};
