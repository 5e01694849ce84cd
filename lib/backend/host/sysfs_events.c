/* Which of the host's PMUs or tracepoints a text names. */
#include "backend/host/sysfs_events.h"

#include <stdio.h>

#include "core/event/parser.h"

/* One event's text, and where its result goes. */
struct request {
	const struct os *os;
	struct token text;
	struct host_event *event;
	struct p4pmu_error *why;
};

/* Returns as a resolver does, for a name that ends with `last`. */
static int finish(const struct request *request, struct token last, int status)
{
	size_t offset = (size_t)(last.at - request->text.at);

	if (!status)
		return (int)(offset + last.length);
	p4pmu_error_span(request->why, offset, last.length);
	return status;
}

/* Whether the core knows every term of cpu/terms/ without any table. */
static bool has_only_common_terms(struct token text)
{
	struct p4pmu_machine machine = { .pmu = p4pmu_generic() };
	struct host_event event = { 0 };
	struct parser parser = { .machine = &machine, .event = &event.event };
	struct p4pmu_config config;

	return p4pmu_parse_numbers(&parser, &text, &config) != P4PMU_E_NAME;
}

static int unknown_pmu(const struct request *request, const struct search *search)
{
	struct token name = search->nearest.typo;
	struct p4pmu_error *why = request->why;

	p4pmu_error_set(why, P4PMU_E_NAME, "this host has no PMU called '%.*s'", SHOW(name));
	p4pmu_error_suggest(why, &search->nearest);
	if (token_is(name, "cpu"))
		p4pmu_error_append(why, ": a virtual machine may hide the counters, or Linux may "
					"have another name for them");
	p4pmu_error_append(why, "; it has:");
	p4pmu_list_below(request->os, SYSFS_PMUS, "", "", p4pmu_append_choice, why);
	return finish(request, name, P4PMU_E_NAME);
}

static int resolve_pmu(const struct request *request, struct termed parts)
{
	struct search search = { .nearest.typo = parts.name };
	struct boxes boxes = { 0 };
	const char *pmu = search.found;
	int status = 0;

	if (!p4pmu_find_name(request->os, &search, SYSFS_PMUS, "", "")) {
		status = p4pmu_read_boxes(request->os, parts.name, parts.terms, &boxes,
					  request->event, request->why);
		pmu = boxes.first;
	}
	if (status)
		return finish(request, parts.name, status);
	/* The core reads cpu/config=N/ by itself, so opening it explains what the host lacks. */
	if (!*pmu)
		return token_is(parts.name, "cpu") && has_only_common_terms(request->text)
			       ? 0
			       : unknown_pmu(request, &search);
	if (boxes.count < 2)
		status = p4pmu_sysfs_read(request->os, pmu, request->text, parts.terms,
					  request->event, request->why);
	return status ? status : (int)(parts.behind.at - request->text.at);
}

static int is_named_by(void *name, const char *pmu)
{
	return p4pmu_names_pmu(*(const struct token *)name, pmu);
}

bool p4pmu_sysfs_has_pmu(const struct os *os, struct token name)
{
	return p4pmu_list_below(os, SYSFS_PMUS, "", "", is_named_by, &name) > 0;
}

/* The PMUs that have an event of some name. */
struct owners {
	const struct os *os;
	struct token event;
	unsigned count;
	char first[NAME_SIZE];
};

static int count_owner(void *context, const char *pmu)
{
	struct owners *owners = context;
	struct search search = { .nearest.typo = owners->event };

	if (p4pmu_find_name(owners->os, &search, SYSFS_PMUS, pmu, "events") && !owners->count++)
		snprintf(owners->first, sizeof owners->first, "%s", pmu);
	return 0;
}

/* A named event without its PMU. Of several PMUs, only the boxes of one kind can be meant. */
static int resolve_without_pmu(const struct request *request, struct token name)
{
	struct owners owners = { .os = request->os, .event = name };
	struct boxes boxes;

	p4pmu_list_below(request->os, SYSFS_PMUS, "", "", count_owner, &owners);
	if (!owners.count)
		return 0;
	if (owners.count == 1) {
		int status = p4pmu_sysfs_read(request->os, owners.first, request->text, name,
					      request->event, request->why);

		return status ? status : finish(request, name, 0);
	}
	const struct token prefix = { owners.first, p4pmu_box_prefix_length(owners.first) };
	struct search namesake = { .nearest.typo = prefix };

	if (!p4pmu_find_name(request->os, &namesake, SYSFS_PMUS, "", "") &&
	    !p4pmu_read_boxes(request->os, prefix, name, &boxes, request->event, NULL) &&
	    boxes.count == owners.count)
		return finish(request, name, 0);
	return finish(request, name,
		      FAIL(request->why, P4PMU_E_AMBIGUOUS,
			   "%u PMUs have an event '%.*s'; name one, as in %s/%.*s/", owners.count,
			   SHOW(name), owners.first, SHOW(name)));
}

/* SYSTEM:NAME, or an event of some PMU with its modifiers. */
static int resolve_without_terms(struct sysfs_names *names, const struct request *request)
{
	const struct os *os = request->os;
	struct token rest = request->text, first = p4pmu_token_cut(&rest, ':');
	struct token second = rest.at ? p4pmu_token_cut(&rest, ':') : rest;
	struct search system = { .nearest.typo = first }, tracepoint = { .nearest.typo = second };
	bool is_pattern = p4pmu_is_pattern(first) || p4pmu_is_pattern(second);
	/* What is as short as a run of modifiers is a tracepoint only if tracefs has it. */
	bool is_likely = is_pattern || second.length > strlen("ukh");
	const char *root = second.length
				   ? p4pmu_host_tracefs(os, is_likely ? &names->no_tracefs : NULL)
				   : NULL;

	if (root && is_pattern)
		return finish(request, token_between(first.at, second.at + second.length),
			      p4pmu_read_tracepoint_pattern(os, first, second, request->event,
							    request->why));
	bool has_system = root && p4pmu_find_name(os, &system, root, "", "");

	if (root && !has_system && is_likely && p4pmu_is_in_sysfs_style(second))
		p4pmu_error_set(&names->no_tracefs, P4PMU_E_NAME, "%s has no system of that name",
				root);
	if (!has_system || !p4pmu_find_name(os, &tracepoint, root, system.found, "")) {
		int length = resolve_without_pmu(request, first);

		if (length)
			names->no_tracefs.code = 0;
		if (length || !has_system)
			return length;
	}
	return finish(request, second,
		      p4pmu_read_tracepoint(os, root, system.found, second, request->event,
					    request->why));
}

int p4pmu_sysfs_resolve(struct sysfs_names *names, struct token text, struct host_event *event,
			struct p4pmu_error *why)
{
	const struct request request = { names->os, text, event, why };
	struct termed parts;

	names->no_tracefs.code = 0;
	*event = (struct host_event){ .event.pmu = event->event.pmu };
	if (p4pmu_split_terms(text, &parts) && parts.behind.at)
		return resolve_pmu(&request, parts);
	return resolve_without_terms(names, &request);
}
