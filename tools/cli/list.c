#include <fnmatch.h>
#include <linux/perf_event.h>
#include <string.h>
#include <strings.h>

#include <p4pmu/host.h>

#include "common/cli.h"
#include "common/json.h"

enum { OPTION_PMUS = OPTION_OWN };

/* perf's words for what to list. Each stands for the bit of its place. */
static const char *const category_words[] = { "hw", "sw", "cache", "pmu", "tracepoint", "metric" };

enum category { HARDWARE = 1, SOFTWARE = 2, CACHE = 4, PMU = 8, TRACEPOINT = 16, METRIC = 32 };

struct listing {
	const struct p4pmu_machine *machine;
	const char *pattern;
	unsigned categories; /* those asked for, or 0 for no choice */
	const char *heading; /* of the last entry shown, or NULL */
	bool json;
	bool saw_tracepoint;
};

struct item {
	const char *kind, *heading, *name, *description;
	bool in_tables;			       /* the catalogue has facts about it */
	const struct p4pmu_pmu *pmu;	       /* of a PMU */
	const char *formula;		       /* of a metric */
	const struct p4pmu_topdown_node *node; /* of a top-down metric */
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

void json_topdown_place(struct json *json, const struct p4pmu_topdown_node *node)
{
	json_number(json, "level", node->level);
	json_string(json, "parent", node->parent[0] ? node->parent : NULL);
	json_string(json, "share_of", node->share_of);
}

/* Words with spaces between, as a list. `own` is left out. */
static void json_words(struct json *json, const char *key, const char *words, const char *own)
{
	char word[P4PMU_MAX_EVENT_TEXT];

	json_open(json, key, '[');
	while (*words) {
		size_t length = strcspn(words, " ");

		snprintf(word, sizeof word, "%.*s", (int)length, words);
		if (strcmp(word, own) != 0)
			json_string(json, NULL, word);
		words += length + (words[length] == ' ');
	}
	json_close(json, ']');
}

static void json_counters(struct json *json, uint64_t counters)
{
	json_open(json, "counters", '[');
	for (unsigned counter = 0; counter < 64; counter++)
		if (counters >> counter & 1)
			json_number(json, NULL, counter);
	json_close(json, ']');
}

static void json_modifiers(struct json *json, const struct p4pmu_entry_info *info)
{
	json_open(json, "modifiers", '[');
	for (const struct p4pmu_modifier *modifier = info->modifiers;
	     modifier < info->modifiers + info->modifier_count; modifier++) {
		json_open(json, NULL, '{');
		json_string(json, "name", modifier->name);
		json_string(json, "alias", *modifier->alias ? modifier->alias : NULL);
		json_hex(json, "most", modifier->most);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void json_event_facts(struct json *json, const struct p4pmu_machine *machine,
			     const char *name)
{
	struct p4pmu_entry_info info = { .size = sizeof info };

	if (p4pmu_entry_describe(machine, name, &info, NULL))
		return;
	json_bool(json, "native", info.flags & P4PMU_ENTRY_NATIVE);
	json_hex(json, "code", info.code);
	json_hex(json, "mask", info.mask);
	json_words(json, "aliases", info.aliases, name);
	json_bool(json, "needs_mask", info.flags & P4PMU_ENTRY_NEEDS_MASK);
	json_string(json, "default_masks", *info.default_masks ? info.default_masks : NULL);
	json_modifiers(json, &info);
	json_number(json, "max_precise", info.precise);
	json_bool(json, "exact", info.flags & P4PMU_ENTRY_EXACT);
	json_bool(json, "precise_only", info.flags & P4PMU_ENTRY_PRECISE_ONLY);
	json_bool(json, "deprecated", info.flags & P4PMU_ENTRY_DEPRECATED);
	json_counters(json, info.counters);
}

/* A model has its own counters, and not those of the host. */
static void json_pmu_facts(struct json *json, const struct p4pmu_pmu *pmu)
{
	struct p4pmu_machine machine = { .size = sizeof machine, .pmu = pmu };
	struct p4pmu_machine_info info = { .size = sizeof info };

	p4pmu_machine_describe(&machine, &info);
	json_words(json, "aliases", info.aliases, p4pmu_pmu_name(pmu));
	json_number(json, "width", info.width);
	json_counters(json, info.counters);
	json_number(json, "fixed_counters", info.fixed_counters);
	json_number(json, "general_counters", info.general_counters);
	machine.flags = P4PMU_MACHINE_HT;
	p4pmu_machine_describe(&machine, &info);
	json_number(json, "general_counters_ht", info.general_counters);
}

static void print_json(const struct listing *listing, const struct item *item)
{
	struct json json = { .out = stdout };

	json_open(&json, NULL, '{');
	json_string(&json, "name", item->name);
	json_string(&json, "kind", item->kind);
	json_string(&json, "description", item->description);
	if (item->in_tables)
		json_event_facts(&json, listing->machine, item->name);
	if (item->pmu)
		json_pmu_facts(&json, item->pmu);
	if (item->formula)
		json_string(&json, "formula", item->formula);
	if (item->node)
		json_topdown_place(&json, item->node);
	json_close(&json, '}');
}

static void print_text(const struct listing *listing, const struct item *item)
{
	int indent = !strcmp(item->kind, "mask") || (item->node && item->node->level > 1) ? 4 : 2;
	bool described = *item->description;

	if (!listing->heading || strcmp(item->heading, listing->heading) != 0)
		printf("%s%s:\n", listing->heading ? "\n" : "", item->heading);
	printf("%*s%-*s%s%s\n", indent, "", described ? 42 - indent : 0, item->name,
	       described ? "  " : "", item->description);
	/* A top-down formula can fill a screen. */
	if (item->formula && !item->node)
		printf("    = %s\n", item->formula);
}

static void show(struct listing *listing, struct item item)
{
	if (!matches(listing->pattern, item.name, item.description) &&
	    !(item.node && matches(listing->pattern, "topdown", "")))
		return;
	if (listing->json)
		print_json(listing, &item);
	else
		print_text(listing, &item);
	listing->heading = item.heading;
}

static bool wants(const struct listing *listing, unsigned categories)
{
	return !listing->categories || listing->categories & categories;
}

static enum category category_of(const struct p4pmu_entry *entry)
{
	struct p4pmu_event event;
	struct p4pmu_config config = { 0 };

	if (entry->kind == P4PMU_ENTRY_HOST)
		return strchr(entry->name, '/') ? PMU : TRACEPOINT;
	if (entry->kind != P4PMU_ENTRY_GENERIC)
		return entry->kind == P4PMU_ENTRY_SOFTWARE ? SOFTWARE : PMU;
	/* Without tables, perf's names keep perf's numbers. */
	const struct p4pmu_machine plain = { .size = sizeof plain, .pmu = p4pmu_generic() };

	if (!p4pmu_event_parse(&plain, entry->name, &event, NULL))
		p4pmu_event_encode(&event, &config, NULL);
	return config.type == PERF_TYPE_HW_CACHE ? CACHE : HARDWARE;
}

static void show_entry(struct listing *listing, const struct p4pmu_entry *entry)
{
	if (wants(listing, category_of(entry)))
		show(listing, (struct item){ kinds[entry->kind].name, kinds[entry->kind].heading,
					     entry->name, entry->description,
					     .in_tables = entry->kind != P4PMU_ENTRY_HOST });
}

static void show_metrics(struct listing *listing)
{
	struct p4pmu_topdown_node node = { .size = sizeof node };
	const struct p4pmu_metric *metric;

	for (size_t i = 0; (metric = p4pmu_metric_at(listing->machine->pmu, i)); i++)
		show(listing, (struct item){ "metric", "Metrics, for stat -M", metric->name,
					     metric->description, .formula = metric->formula });
	for (size_t i = 0; p4pmu_topdown_at(listing->machine, "topdown2", i, &node, NULL) > 0; i++)
		show(listing,
		     (struct item){ "metric", "Top-down metrics, for stat -M topdown or topdown2",
				    node.name, node.description, .formula = node.formula,
				    .node = &node });
}

/* The tracepoints come last, and each costs a read. */
static int show_host_entry(void *context, const struct p4pmu_entry *entry)
{
	struct listing *listing = context;

	listing->saw_tracepoint = category_of(entry) == TRACEPOINT;
	show_entry(listing, entry);
	return listing->saw_tracepoint && !wants(listing, TRACEPOINT);
}

static void show_names(struct listing *listing, bool is_host)
{
	const struct p4pmu_pmu *pmu = listing->machine->pmu;
	struct p4pmu_entry entry = { .size = sizeof entry };
	bool traced = listing->categories & TRACEPOINT;

	for (size_t i = 0; p4pmu_pmu_entry(pmu, i, &entry) > 0; i++)
		show_entry(listing, &entry);
	if (wants(listing, METRIC))
		show_metrics(listing);
	/* What sysfs describes is no part of a PMU that was named. */
	if (!is_host && traced)
		listing->categories = TRACEPOINT;
	if (traced || (is_host && wants(listing, PMU)))
		p4pmu_host_list(show_host_entry, listing);
	if (traced && !listing->saw_tracepoint)
		message("no tracepoint can be read; mount tracefs on /sys/kernel/tracing, and run "
			"as a user who may read it");
	else if (!listing->heading && listing->categories)
		message("the %s PMU has no such name of that kind; to search all names for a word "
			"like cache, write '*cache*'",
			p4pmu_pmu_name(pmu));
	else if (!listing->heading)
		message("no name of the %s PMU matches '%s'; try a shorter pattern, or another "
			"--pmu",
			p4pmu_pmu_name(pmu), listing->pattern);
}

static void show_pmus(struct listing *listing)
{
	const struct p4pmu_pmu *pmu;

	for (size_t i = 0; (pmu = p4pmu_pmu_at(i)); i++)
		show(listing, (struct item){ "pmu", "PMUs, for --pmu", p4pmu_pmu_name(pmu),
					     p4pmu_pmu_description(pmu), .pmu = pmu });
	if (!listing->heading)
		message("no PMU matches '%s'; try a shorter pattern", listing->pattern);
}

/* 0 for any other word. */
static unsigned category_called(const char *word)
{
	for (size_t i = 0; i < LENGTH(category_words); i++)
		if (!strcasecmp(word, category_words[i]))
			return 1U << i;
	return 0;
}

static int run(struct request *request)
{
	bool pmus = false;

	while (next_option(request) == OPTION_PMUS)
		pmus = true;
	struct listing listing = { .machine = &request->machine, .json = request->json };

	for (char *const *word = request->command; word && *word; word++) {
		if (!pmus && category_called(*word))
			listing.categories |= category_called(*word);
		else if (listing.pattern)
			usage_error("list takes one pattern at most");
		else
			listing.pattern = *word;
	}
	if (!listing.pattern)
		listing.pattern = "";
	if (pmus)
		show_pmus(&listing);
	else
		show_names(&listing, !request->pmu);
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
	.help = "Usage: p4pmu list [OPTION]... [KIND]... [PATTERN]\n"
		"Show the names that contain PATTERN, or match it as a glob, in any letter case.\n"
		"A PATTERN with a space in it searches the descriptions.\n"
		"A KIND is hw, sw, cache, pmu, tracepoint or metric, and leaves the others out.\n"
		"To search for such a word, write it as a glob: '*cache*'.\n\n"
		"  --pmus              show the PMUs that --pmu takes, not events\n"
		"  --json              one JSON object a line\n",
	.letters = ":h",
	.options = options,
	.run = run,
};
