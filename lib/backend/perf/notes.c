/* What a person should know about the groups. */
#include "backend/notes.h"

#include "backend/quirks/quirks.h"
#include "core/family.h"

static void note_kinds_of_core(const struct perf *perf, const struct perf_member *member,
			       struct text *text)
{
	const struct event *event = const_event_of(&member->event);

	if (member->copy == 1 && event->type == TYPE_RAW && !event->generic &&
	    (!family_of(event) || event->flags & EVENT_VERBATIM))
		p4pmu_print(text,
			    "%s: one code can mean a different event on each kind of core, and "
			    "this adds them up; name one PMU, as in cpu_core/config=N/\n",
			    p4pmu_short_name(event).text);
	if (member->missed_kinds && event->flags & EVENT_LABELLED &&
	    perf->scope->kind != P4PMU_SCOPE_CPUS)
		p4pmu_print(text,
			    "%s: it belongs to one kind of core, and counts nothing while the task "
			    "runs on another\n",
			    p4pmu_short_name(event).text);
}

/* One line for all the names that the same kinds of core lack. */
static void note_missed_kinds(const struct perf *perf, unsigned missed, struct text *text)
{
	const char *separator = "";

	FOR_EACH_MEMBER(perf, group, member) {
		const struct event *event = const_event_of(&member->event);

		if (member->missed_kinds != missed || member->copy || event->flags & EVENT_LABELLED)
			continue;
		p4pmu_print(text, "%s%s", separator, p4pmu_short_name(event).text);
		separator = ", ";
	}
	if (!*separator)
		return;
	separator = ": counted only on ";
	for (unsigned i = 0; i < perf->kinds->count; i++) {
		if (missed >> i & 1)
			continue;
		p4pmu_print(text, "%s%s", separator, perf->kinds->kind[i].name);
		separator = " and ";
	}
	p4pmu_put(text, "; what runs on another kind of core is left out\n");
}

static void note_member(const struct perf *perf, const struct perf_group *group,
			const struct perf_member *member, struct text *text)
{
	const struct event event = family_view(const_event_of(&member->event));

	note_kinds_of_core(perf, member, text);
	if (!perf->only_counts && perf->quirks->note_unpadded && family_of(&event))
		perf->quirks->note_unpadded(&kind_of(perf, group)->machine, &event,
					    p4pmu_short_name(const_event_of(&member->event)).text,
					    text);
}

void p4pmu_perf_notes(const struct perf *perf, struct text *text)
{
	bool excludes_guests = false;

	p4pmu_note_plan(perf->plan, perf->was_split || perf->splits_braces, text);
	if (perf->mixes_pmus)
		p4pmu_print(text, "a group has events of several PMUs, which cannot run as one, "
				  "and was split\n");
	FOR_EACH_MEMBER(perf, group, member) {
		if (member->index != NO_EVENT && !(member->flags & P4PMU_SLOT_HELPER))
			note_member(perf, group, member, text);
		excludes_guests |= member->attr.exclude_guest &&
				   !(settings_of(&member->event).flags & SET_NO_GUEST);
	}
	for (unsigned missed = 1; perf->kinds && missed < BIT(perf->kinds->count) - 1; missed++)
		note_missed_kinds(perf, missed, text);
	if (excludes_guests)
		p4pmu_print(text,
			    "this PMU's driver does not count while a virtual machine runs on "
			    "this host\n");
}
