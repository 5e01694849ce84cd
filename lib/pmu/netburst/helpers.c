/* The helpers that an event brings. */
#include "pmu/netburst/netburst.h"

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
