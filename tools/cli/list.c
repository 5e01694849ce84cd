#include <fnmatch.h>
#include <string.h>

#include <p4pmu/host.h>
#include <p4pmu/metric.h>

#include "common/cli.h"
#include "common/json.h"

struct listing {
	const char *pattern;
	const char *heading; /* the one printed last */
	bool json;
	size_t shown;
};

static const struct {
	const char *name, *heading;
} kinds[] = {
	[P4PMU_ENTRY_EVENT] = { "event", "Events" },
	[P4PMU_ENTRY_MASK] = { "mask", "Events" },
	[P4PMU_ENTRY_RECIPE] = { "recipe", "Recipes and presets" },
	[P4PMU_ENTRY_GENERIC] = { "generic", "perf's events" },
	[P4PMU_ENTRY_SOFTWARE] = { "software", "perf's events" },
	[P4PMU_ENTRY_HOST] = { "host", "This host's own events" },
};

static bool matches(const char *pattern, const char *name, const char *description)
{
	if (strpbrk(pattern, "*?["))
		return !fnmatch(pattern, name, FNM_CASEFOLD);
	return strcasestr(name, pattern) ||
	       (strchr(pattern, ' ') && strcasestr(description, pattern));
}

static void show(struct listing *listing, const char *kind, const char *heading, const char *name,
		 const char *description, const char *formula)
{
	struct json json = { .out = stdout };

	if (!matches(listing->pattern, name, description))
		return;
	if (listing->json) {
		json_open(&json, NULL, '{');
		json_string(&json, "name", name);
		json_string(&json, "kind", kind);
		json_string(&json, "description", description);
		if (formula)
			json_string(&json, "formula", formula);
		json_close(&json, '}');
	} else {
		if (strcmp(heading, listing->heading) != 0)
			printf("%s%s:\n", listing->shown ? "\n" : "", heading);
		int indent = strcmp(kind, "mask") != 0 ? 2 : 4;
		printf("%*s%-*s%s%s\n", indent, "", *description ? 42 - indent : 0, name,
		       *description ? "  " : "", description);
		if (formula)
			printf("    = %s\n", formula);
	}
	listing->heading = heading;
	listing->shown++;
}

static int show_entry(void *listing, const struct p4pmu_entry *entry)
{
	show(listing, kinds[entry->kind].name, kinds[entry->kind].heading, entry->name,
	     entry->description, NULL);
	return 0;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = { COMMON_OPTIONS, MACHINE_OPTIONS, { 0 } };
	struct common_options common = { 0 };
	struct p4pmu_entry entry = { .size = sizeof entry };
	const struct p4pmu_metric *metric;

	next_option(argc, argv, "", options, &common);
	if (argc - optind > 1)
		usage_error("list takes one pattern at most");
	struct p4pmu_machine machine = chosen_machine(&common);
	struct listing listing = { optind < argc ? argv[optind] : "", "", common.json, 0 };

	for (size_t i = 0; p4pmu_pmu_entry(machine.pmu, i, &entry) > 0; i++)
		show_entry(&listing, &entry);
	for (size_t i = 0; (metric = p4pmu_metric_at(machine.pmu, i)); i++)
		show(&listing, "metric", "Metrics, for stat -M", metric->name, metric->description,
		     metric->formula);
	if (!common.pmu)
		p4pmu_host_list(show_entry, &listing);
	if (listing.shown)
		return EXIT_YES;
	message("no name of the %s PMU matches '%s'; try a shorter pattern, or another --pmu",
		p4pmu_pmu_name(machine.pmu), listing.pattern);
	return EXIT_NO;
}

const struct command list_command = {
	"list",
	"show the events, masks and metrics of a machine",
	"Usage: p4pmu list [OPTION]... [PATTERN]\n"
	"Show the names that contain PATTERN, or match it as a glob, in any letter case.\n"
	"A PATTERN with a space in it searches the descriptions.\n\n" MACHINE_HELP
	"  --json              one JSON object a line\n",
	run,
};
