#include <fnmatch.h>
#include <string.h>

#include <p4pmu/host.h>
#include <p4pmu/metric.h>

#include "common/cli.h"
#include "common/json.h"

enum { OPTION_PMUS = OPTION_OWN };

struct listing {
	const char *pattern;
	const char *heading; /* of the last entry shown, or NULL */
	bool json;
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
		if (!listing->heading || strcmp(heading, listing->heading) != 0)
			printf("%s%s:\n", listing->heading ? "\n" : "", heading);
		int indent = strcmp(kind, "mask") != 0 ? 2 : 4;
		printf("%*s%-*s%s%s\n", indent, "", *description ? 42 - indent : 0, name,
		       *description ? "  " : "", description);
		if (formula)
			printf("    = %s\n", formula);
	}
	listing->heading = heading;
}

static int show_entry(void *listing, const struct p4pmu_entry *entry)
{
	show(listing, kinds[entry->kind].name, kinds[entry->kind].heading, entry->name,
	     entry->description, NULL);
	return 0;
}

static void show_pmus(struct listing *listing)
{
	const struct p4pmu_pmu *pmu;

	for (size_t i = 0; (pmu = p4pmu_pmu_at(i)); i++)
		show(listing, "pmu", "PMUs, for --pmu", p4pmu_pmu_name(pmu),
		     p4pmu_pmu_description(pmu), NULL);
	if (!listing->heading)
		message("no PMU matches '%s'; try a shorter pattern", listing->pattern);
}

static void show_names(struct listing *listing, const struct request *request)
{
	const struct p4pmu_pmu *pmu = request->machine.pmu;
	struct p4pmu_entry entry = { .size = sizeof entry };
	const struct p4pmu_metric *metric;

	for (size_t i = 0; p4pmu_pmu_entry(pmu, i, &entry) > 0; i++)
		show_entry(listing, &entry);
	for (size_t i = 0; (metric = p4pmu_metric_at(pmu, i)); i++)
		show(listing, "metric", "Metrics, for stat -M", metric->name, metric->description,
		     metric->formula);
	if (!request->pmu)
		p4pmu_host_list(show_entry, listing);
	if (!listing->heading)
		message("no name of the %s PMU matches '%s'; try a shorter pattern, or another "
			"--pmu",
			p4pmu_pmu_name(pmu), listing->pattern);
}

static int run(struct request *request)
{
	bool pmus = false;

	while (next_option(request) == OPTION_PMUS)
		pmus = true;
	if (request->command && request->command[1])
		usage_error("list takes one pattern at most");
	struct listing listing = { request->command ? *request->command : "", NULL, request->json };

	if (pmus)
		show_pmus(&listing);
	else
		show_names(&listing, request);
	return listing.heading ? EXIT_YES : EXIT_NO;
}

static const struct option options[] = {
	COMMON_OPTIONS,
	MACHINE_OPTIONS,
	{ "pmus", no_argument, NULL, OPTION_PMUS },
	{ "pm", required_argument, NULL, OPTION_PMU }, /* --pmus would make it ambiguous */
	{ 0 },
};

const struct subcommand list_subcommand = {
	.name = "list",
	.summary = "show the events, masks and metrics of a machine",
	.help = "Usage: p4pmu list [OPTION]... [PATTERN]\n"
		"Show the names that contain PATTERN, or match it as a glob, in any letter case.\n"
		"A PATTERN with a space in it searches the descriptions.\n\n"
		"  --pmus              show the PMUs that --pmu takes, not events\n"
		"  --json              one JSON object a line\n",
	.letters = ":h",
	.options = options,
	.run = run,
};
