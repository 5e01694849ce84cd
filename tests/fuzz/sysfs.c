/* What sysfs, tracefs and /proc say. The input's lines are an event list, then the files. */
#include "fuzz.h"
#include "support/handles.h"

static int check_entry(void *context, const struct p4pmu_entry *entry)
{
	(void)context;
	REQUIRE(memchr(entry->name, '\0', sizeof entry->name) && entry->description);
	return 0;
}

static void require_host_round_trip(struct fake *fake, const struct p4pmu_event *event)
{
	struct p4pmu_config config, config_again;
	char name[P4PMU_MAX_EVENT_TEXT];
	struct p4pmu_event again;

	p4pmu_event_format(event, name, sizeof name);
	int count = fake_parse(fake, name, &again, 1);
	if (count != 1)
		fprintf(stderr, "%s: %s\n", name, fake->why.message);
	REQUIRE(count == 1);
	REQUIRE(!p4pmu_event_encode(event, &config, NULL) &&
		!p4pmu_event_encode(&again, &config_again, NULL));
	REQUIRE(!memcmp(&config, &config_again, sizeof config));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const paths[] = {
		SYSFS_PMUS "/box/type",
		SYSFS_PMUS "/box/format/event",
		SYSFS_PMUS "/box/format/mask",
		SYSFS_PMUS "/box/events/heat",
		SYSFS_PMUS "/box/events/heat.scale",
		SYSFS_PMUS "/box/events/heat.unit",
		SYSFS_PMUS "/box/cpumask",
		TRACEFS "/sched/wake/id",
		SYSFS_PMUS "/cpu/caps/branches",
		SYSFS_PMUS "/cpu/caps/branch_counter_nr",
		"/sys/devices/system/cpu/online",
		PARANOID,
		STATUS,
	};
	struct input input = { data, size };
	char *text = take_text(&input), *rest = text, *list = strsep(&rest, "\n");
	struct fake *fake = fake_new(SKYLAKE);
	struct p4pmu_counters *counters;
	struct p4pmu_event events[4];

	for (size_t i = 0; i < LENGTH(paths) && rest; i++)
		fake_file(fake, paths[i], strsep(&rest, "\n"));
	int count = fake_parse(fake, list, events, LENGTH(events));
	require_explained(count, &fake->why, list);
	for (int i = 0; i < count; i++)
		require_host_round_trip(fake, &events[i]);
	if (count > 0 && !p4pmu_counters_open_on(&fake->os, &counters,
						 EVENT_ARRAY(events, (size_t)count), NULL, NULL))
		REQUIRE(!p4pmu_counters_close(counters, NULL));
	REQUIRE(!p4pmu_host_list_on(&fake->os, check_entry, NULL));
	free(text);
	return 0;
}
