/* Finding the formats of tracepoints in tracefs. */
#include "record/tracepoints.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *tracefs(void)
{
	return access("/sys/kernel/tracing/events", F_OK) == 0 ? "/sys/kernel/tracing"
							       : "/sys/kernel/debug/tracing";
}

/* `name` is "system/event". False unless that tracepoint has this id. */
static bool read_tracepoint(struct tracepoint *tracepoint, const char *name, uint64_t id)
{
	char *format = read_text("%s/events/%s/format", tracefs(), name);
	const char *line = strstr(format, "\nID:");

	if (!line || strtoull(line + strlen("\nID:"), NULL, 10) != id) {
		free(format);
		return false;
	}
	size_t length = strcspn(name, "/");

	tracepoint->system = copy_of(name, length);
	tracepoint->format = format;
	parse_fields(tracepoint);
	return true;
}

/* The event's name usually starts with "system:event". */
static bool find_by_name(struct tracepoint *tracepoint, struct event_name name, uint64_t id)
{
	char *colon = strchr(name.text, ':');

	if (!colon)
		return false;
	colon[1 + strcspn(colon + 1, ":/")] = '\0';
	*colon = '/';
	return read_tracepoint(tracepoint, name.text, id);
}

static void find_by_id(struct tracepoint *tracepoint, uint64_t id)
{
	char pattern[PATH_MAX];
	size_t prefix = (size_t)snprintf(pattern, sizeof pattern, "%s/events/*/*", tracefs()) -
			strlen("*/*");
	glob_t found;

	if (glob(pattern, GLOB_ONLYDIR | GLOB_NOSORT, NULL, &found) != 0)
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (read_tracepoint(tracepoint, found.gl_pathv[i] + prefix, id))
			break;
	globfree(&found);
}

struct tracepoint *find_tracepoints(const struct recording *recording)
{
	struct tracepoint *tracepoints =
		zeroed(recording->request->event_count, sizeof *tracepoints);

	for (size_t i = 0; i < recording->stream_count; i++) {
		const uint32_t event = recording->streams[i].event;
		const struct perf_event_attr attr = attr_of(&recording->streams[i]);

		if (attr.type != PERF_TYPE_TRACEPOINT ||
		    find_by_name(&tracepoints[event], recording->names[event], attr.config))
			continue;
		find_by_id(&tracepoints[event], attr.config);
		if (!tracepoints[event].system)
			message("warning: %s: its format cannot be read, so neither can its "
				"samples' fields; mount tracefs where this user may read it",
				recording->names[event].text);
	}
	return tracepoints;
}

void free_tracepoints(struct tracepoint *tracepoints, size_t count)
{
	for (size_t i = 0; tracepoints && i < count; i++) {
		free(tracepoints[i].system);
		free(tracepoints[i].format);
		free(tracepoints[i].fields);
	}
	free(tracepoints);
}
