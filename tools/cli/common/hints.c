#include "common/hints.h"

#include <ctype.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <string.h>

#define CHOOSE_PMU "--pmu takes a name from `p4pmu list --pmus`"

static void PRINTF_LIKE(2, 3) append(struct p4pmu_error *why, const char *format, ...)
{
	size_t used = strlen(why->message);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(why->message + used, sizeof why->message - used, format, arguments);
	va_end(arguments);
}

/* Offer --pmu or --ht where it exists. Of the backends, only the mock can be another machine. */
static void offer_machine(struct p4pmu_error *why, const struct request *request, const char *hint)
{
	bool on_host = subcommand->measures && request->backend != P4PMU_BACKEND_MOCK;

	if (subcommand->takes_machine)
		append(why, "; %s%s", hint, on_host ? ", for --backend mock" : "");
}

static struct p4pmu_machine with_threads(struct p4pmu_machine machine)
{
	machine.flags |= P4PMU_MACHINE_HT;
	return machine;
}

/* Whether the fault at this place of the text goes away on a machine with two threads. */
static bool needs_threads(const struct p4pmu_error *why, const struct request *request,
			  const char *text)
{
	struct p4pmu_machine machine = with_threads(request->machine);
	struct p4pmu_error next = { .size = sizeof next };

	return parse_list(request, &machine, text, NULL, 0, &next) >= 0 ||
	       next.offset > why->offset;
}

/* Where the name starts of the event that holds `fault`, in a list of events. */
static const char *name_start(const char *list, const char *fault)
{
	const char *start = list;
	bool in_terms = false;

	for (const char *at = list; at < fault; at++) {
		/* The slash of CCCR/ESCR opens no terms. */
		in_terms ^= *at == '/' && !isdigit((unsigned char)at[1]);
		if (!in_terms && (*at == ',' || (*at == ':' && at > list && at[-1] == ':')))
			start = at + 1;
	}
	while (start < fault && !isalnum((unsigned char)*start))
		start++;
	return start;
}

static void offer_list(struct p4pmu_error *why, const struct request *request, const char *pattern)
{
	append(why, "; `p4pmu list%s%s%s%s` shows the valid names", request->pmu ? " --pmu " : "",
	       request->pmu ? p4pmu_pmu_name(request->pmu) : "", *pattern ? " " : "", pattern);
}

/* Whether the entry's name has more parts after `first`. If so, `first` gains the separator. */
static int continues(void *first, const struct p4pmu_entry *entry)
{
	size_t length = strlen(first);

	if (strncasecmp(entry->name, first, length) != 0 || !strspn(entry->name + length, ":./"))
		return false;
	strncat(first, entry->name + length, 1);
	return true;
}

/* The fault lies behind "event:", "system:" or "pmu/". Point to the names that start so, if any. */
static void offer_similar(struct p4pmu_error *why, const struct request *request, const char *name)
{
	struct p4pmu_entry entry = { .size = sizeof entry };
	char first[sizeof entry.name];

	snprintf(first, sizeof first, "%.*s", (int)strcspn(name, ":./"), name);
	for (size_t i = 0; p4pmu_pmu_entry(request->machine.pmu, i, &entry) > 0; i++) {
		if (continues(first, &entry)) {
			offer_list(why, request, first);
			return;
		}
	}
	if ((!request->pmu || subcommand->measures) && p4pmu_host_list(continues, first) > 0)
		append(why, "; `p4pmu list %s` shows its events", first);
}

void hint_parse(struct p4pmu_error *why, const struct request *request, const char *text)
{
	const char *fault = text + strnlen(text, why->offset), *name = name_start(text, fault);
	const char *rest = fault + strnlen(fault, why->length);
	bool unknown = why->code == P4PMU_E_NAME;
	bool missing = why->code == P4PMU_E_SYNTAX && strchr(",:} ", *fault);

	if (why->code == P4PMU_E_INVALID && needs_threads(why, request, text)) {
		offer_machine(why, request, "--ht describes one");
	} else if (name != fault || *rest == '/') {
		if (unknown)
			offer_similar(why, request, name);
	} else if (unknown && !strncmp(rest + strspn(rest, " "), "::", 2)) {
		offer_machine(why, request, "--pmu chooses it");
	} else if (unknown || missing || why->code == P4PMU_E_UNSUPPORTED) {
		offer_list(why, request, "");
		if (unknown && request->machine.pmu == p4pmu_generic())
			offer_machine(why, request, "--pmu chooses another PMU");
	}
}

void hint_metric(struct p4pmu_error *why, const struct request *request,
		 const struct p4pmu_metric *metric, const char *modifiers)
{
	struct p4pmu_machine machine = with_threads(request->machine);
	struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS];

	if (metric && p4pmu_metric_events(&machine, metric, modifiers, events, NULL) >= 0)
		offer_machine(why, request, "--ht describes one");
}

void hint_plan(struct p4pmu_error *why, const struct request *request)
{
	if (why->code == P4PMU_E_NAME)
		append(why, "; `p4pmu plan` shows the registers of any event");
	else if (request->machine.pmu == p4pmu_generic())
		offer_machine(why, request, CHOOSE_PMU);
}

void hint_open(struct p4pmu_error *why, const struct request *request)
{
	struct p4pmu_config config;

	if (why->code != P4PMU_E_UNSUPPORTED || !why->event_count ||
	    request->backend != P4PMU_BACKEND_PERF)
		return;
	if (why->os_error == ENOENT || why->os_error == ENODEV || why->os_error == ENXIO)
		append(why, "; `p4pmu list` shows other events");
	/* Without asking Linux, stat refuses an event of a PMU from sysfs only for its scope. */
	else if (!why->os_error && subcommand == &stat_subcommand &&
		 !p4pmu_event_encode(&request->events[why->events[0]], &config, NULL) &&
		 (config.type >= PERF_TYPE_MAX || request->machine.pmu == p4pmu_generic()))
		append(why, "; -a or -C chooses the CPUs");
}

const char *finding_hint(const struct p4pmu_finding *finding)
{
	bool no_tables = !strcmp(finding->check, "processor") && finding->health != P4PMU_HEALTH_OK;

	return no_tables ? "; `p4pmu list` shows the names" : "";
}

void suggest_rerun(const struct request *request, const struct p4pmu_count *counts, unsigned passes,
		   bool in_intervals)
{
	bool multiplexed = false;

	for (size_t i = 0; i < request->event_count; i++)
		multiplexed |= counts[i].state == P4PMU_COUNT_SCALED ||
			       (counts[i].state == P4PMU_COUNT_NEVER_RAN && passes > 1);
	if (multiplexed && (request->command || request->backend == P4PMU_BACKEND_MOCK))
		message("note: --rerun%s runs the command once for each pass",
			in_intervals ? ", in place of -I," : "");
}

void suggest_simulator(const struct request *request)
{
	if (request->pmu == p4pmu_generic())
		message("note: the generic PMU has no simulator; " CHOOSE_PMU);
}
