/* One name for several PMUs: uncore_imc, imc or a pattern for uncore_imc_0, uncore_imc_1 and so on.
 * Each of those is a box, and their event is the sum over all that have it. */
#include <stdio.h>

#include "backend/host/sysfs_events.h"
#include "core/event/parser.h"

enum { SHORTEST_ADDRESS = 3 };

/* Linux ends a box's name with its number, or with '_' and its address. */
size_t p4pmu_box_prefix_length(const char *pmu)
{
	size_t length = strlen(pmu), number = length, address = length;

	while (number && is_digit(pmu[number - 1]))
		number--;
	while (address && is_hex_digit(pmu[address - 1]))
		address--;
	if (address && pmu[address - 1] == '_' &&
	    (address == number ? address < length : length - address >= SHORTEST_ADDRESS))
		return address - 1;
	return number;
}

static bool stands_for(struct token name, const char *pmu)
{
	return p4pmu_fits_pattern(name, pmu) ||
	       p4pmu_tokens_match(name, (struct token){ pmu, p4pmu_box_prefix_length(pmu) });
}

bool p4pmu_names_pmu(struct token name, const char *pmu)
{
	struct token short_name = p4pmu_token(pmu, NAME_MAX);

	return stands_for(name, pmu) ||
	       (p4pmu_token_skip(&short_name, "uncore_") && stands_for(name, short_name.at));
}

struct survey {
	const struct os *os;
	struct token name, terms;
	struct host_event *event; /* as the first box that has it reads it */
	struct boxes *boxes;
	bool differ;
};

static bool has_cpumask(const struct os *os, const char *pmu)
{
	struct cpus cpus;

	return p4pmu_cpus_read(os, &cpus, SYSFS_PMUS "/%s/cpumask", pmu);
}

/* Whether the counts of two boxes can be added. */
static bool are_alike(const struct host_event *a, const struct host_event *b)
{
	return a->scale == b->scale && !memcmp(a->unit, b->unit, sizeof a->unit) &&
	       a->event.extra == b->event.extra;
}

static int survey_box(void *context, const char *pmu)
{
	struct survey *survey = context;
	struct boxes *boxes = survey->boxes;
	struct host_event event = { .event.pmu = survey->event->event.pmu };

	if (!p4pmu_names_pmu(survey->name, pmu))
		return 0;
	int status = p4pmu_sysfs_read(survey->os, pmu, survey->terms, survey->terms, &event, NULL);
	bool fails = status && status != P4PMU_E_NAME;

	if (!*boxes->first || fails || (!status && !boxes->count))
		snprintf(boxes->first, sizeof boxes->first, "%s", pmu);
	if (fails)
		boxes->count = 0;
	if (status)
		return fails;
	if (!boxes->count++)
		*survey->event = event;
	survey->differ |= !are_alike(survey->event, &event) || !has_cpumask(survey->os, pmu);
	return 0;
}

int p4pmu_read_boxes(const struct os *os, struct token name, struct token terms,
		     struct boxes *boxes, struct host_event *event, struct p4pmu_error *why)
{
	struct host_event sum = *event;
	struct survey survey = { os, name, terms, &sum, boxes, false };
	char label[P4PMU_MAX_EVENT_TEXT + sizeof sum.label];

	*boxes = (struct boxes){ 0 };
	p4pmu_list_below(os, SYSFS_PMUS, "", "", survey_box, &survey);
	if (boxes->count < 2)
		return 0;
	if (survey.differ || boxes->count > MAX_BOXES)
		return FAIL(why, P4PMU_E_AMBIGUOUS,
			    "'%.*s' stands for %u PMUs that are not up to %d boxes with one unit; "
			    "name one, such as %s",
			    SHOW(name), boxes->count, MAX_BOXES, boxes->first);
	snprintf(label, sizeof label, "%.*s%s", (int)name.length, name.at, strchr(sum.label, '/'));
	for (size_t i = 0; i < name.length; i++)
		label[i] = fold_case(label[i]);
	if (!p4pmu_relabel(&sum, label))
		return FAIL(why, P4PMU_E_LIMIT, "the event's name is too long; shorten its PMU's");
	sum.event.extra |= HOST_BOXES;
	*event = sum;
	return 0;
}

struct token p4pmu_boxes_name(const struct event *event)
{
	const struct host_event *host = (const struct host_event *)event;
	struct token label = p4pmu_token(host->label, sizeof host->label - 1);

	return p4pmu_token_cut(&label, '/');
}

bool p4pmu_event_on_box(const struct os *os, const struct event *event, const char *pmu,
			struct p4pmu_event *own)
{
	const struct host_event *sum = (const struct host_event *)event;
	struct host_event *result = (struct host_event *)own, read = { 0 };
	struct termed parts;

	if (!p4pmu_split_terms(p4pmu_token(sum->label, sizeof sum->label - 1), &parts) ||
	    !p4pmu_names_pmu(parts.name, pmu) ||
	    p4pmu_sysfs_read(os, pmu, parts.terms, parts.terms, &read, NULL))
		return false;
	*own = *(const struct p4pmu_event *)event;
	result->event.type = read.event.type;
	result->event.config = read.event.config;
	result->event.config1 = read.event.config1;
	result->event.config2 = read.event.config2;
	result->event.extra &= ~(uint32_t)HOST_BOXES;
	if (host_event_has(&sum->event, HOST_CONFIG3))
		result->config3 = read.config3;
	return true;
}
