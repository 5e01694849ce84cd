/* `p4pmu stat`: what a person should know about the results. */
#include <string.h>

#include "common/child.h"
#include "stat/stat.h"

static bool has_line(const char *lines, const char *line, size_t length)
{
	for (; *lines; lines = strchr(lines, '\n') + 1)
		if (!strncmp(lines, line, length) && lines[length] == '\n')
			return true;
	return false;
}

void keep_notes(struct counting *counting, const char *lines)
{
	size_t used = counting->notes ? strlen(counting->notes) : 0;

	counting->notes = resize(counting->notes, used + strlen(lines) + sizeof "\n", 1);
	counting->notes[used] = '\0';
	for (size_t length; *lines; lines += length + (lines[length] != '\0')) {
		length = strcspn(lines, "\n");
		if (!length || has_line(counting->notes, lines, length))
			continue;
		sprintf(counting->notes + used, "%.*s\n", (int)length, lines);
		if (!only_repeats_a_kind(counting, counting->notes + used))
			used += length + 1;
		counting->notes[used] = '\0';
	}
}

/* Why an event was left out, without its name; or NULL. */
static const char *reason_for(const struct counting *counting, size_t index)
{
	const char *refusal = counting->roles[index].refusal;

	if (!refusal)
		return NULL;
	struct event_name name = name_of(&counting->request->events[index]);
	size_t length = strlen(name.text);

	return !strncmp(refusal, name.text, length) && !strncmp(refusal + length, ": ", 2)
		       ? refusal + length + 2
		       : refusal;
}

/* The first event from `index` on that was left out for this reason, or the number of events. */
static size_t next_refused(const struct counting *counting, size_t index, const char *reason)
{
	for (; index < counting->request->event_count; index++) {
		const char *own = reason_for(counting, index);

		if (own && !strcmp(own, reason))
			break;
	}
	return index;
}

/* Each reason once, with all its events. */
static void print_refusals(const struct counting *counting)
{
	const struct request *request = counting->request;

	for (size_t first = 0; first < request->event_count; first++) {
		const char *reason = reason_for(counting, first);

		if (!reason || next_refused(counting, 0, reason) != first)
			continue;
		fputs("p4pmu: note: cannot count ", stderr);
		for (size_t i = first; i < request->event_count;
		     i = next_refused(counting, i + 1, reason))
			fprintf(stderr, "%s%s", i == first ? "" : ", ",
				name_of(&request->events[i]).text);
		fprintf(stderr, ": %s\n", reason);
	}
}

/* Say so if --rerun would improve the counts. */
static void suggest_rerun(const struct counting *counting)
{
	const struct request *request = counting->request;
	bool multiplexed = false;

	for (size_t i = 0; i < counts_in(counting); i++) {
		const struct p4pmu_count *count = &counting->counts[i];

		multiplexed |= count->state == P4PMU_COUNT_SCALED ||
			       (count->state == P4PMU_COUNT_NEVER_RAN && counting->passes > 1 &&
				!(count->flags & NOT_OPEN));
	}
	if (multiplexed && !counting->rerun &&
	    (request->command || request->backend == P4PMU_BACKEND_MOCK))
		message("note: --rerun%s runs the command once for each pass",
			counting->interval_ns ? ", in place of -I," : "");
}

void print_notes(const struct counting *counting)
{
	if (counting->lacks_kernel_mode)
		message("note: this user may not count kernel mode, so the default events count "
			"user mode only; `p4pmu doctor` says how to allow it");
	print_refusals(counting);
	if (counting->detached) {
		explain_detached();
		return;
	}
	message_lines("note", counting->notes);
	if (strstr(counting->notes, "p4pmu_host_reset()"))
		message("note: run `p4pmu reset`");
	suggest_rerun(counting);
}
