/* What a person should know about a handle and its counts. */
#include "backend/notes.h"

#include "backend/counters.h"
#include "backend/host/host.h"
#include "core/plan/plan.h"

void p4pmu_note_warnings(const struct p4pmu_machine *machine, const struct p4pmu_event *event,
			 const char *name, struct text *text)
{
	char warnings[2048];

	p4pmu_event_warnings(machine, event, warnings, sizeof warnings);
	for (struct token rest = p4pmu_token(warnings, sizeof warnings - 1); rest.length;) {
		struct token line = p4pmu_token_cut(&rest, '\n');

		p4pmu_print(text, "%s: %.*s\n", name, (int)line.length, line.at);
	}
}

static void note_event(const struct p4pmu_counters *counters, const struct p4pmu_event *event,
		       struct text *text)
{
	char name[P4PMU_MAX_EVENT_TEXT];

	p4pmu_event_format(event, name, sizeof name);
	if (event_is_clock(const_event_of(event)) && const_event_of(event)->flags & EVENT_EXCLUDES)
		p4pmu_print(text, "%s: Linux counts a clock in user and kernel mode alike\n", name);
	p4pmu_note_warnings(&counters->machine, event, name, text);
}

void p4pmu_note_plan(const struct p4pmu_plan *plan, bool was_split, struct text *text)
{
	struct p4pmu_plan_info info = { .size = sizeof info };
	struct p4pmu_slot slot = { .size = sizeof slot };
	char name[P4PMU_MAX_EVENT_TEXT];

	p4pmu_plan_describe(plan, &info);
	if (was_split || info.flags & P4PMU_PLAN_HAS_SPLIT_GROUP)
		p4pmu_print(text, "a group, or the events of a metric, did not fit in one pass and "
				  "was split\n");
	for (size_t i = 0; p4pmu_plan_slot(plan, i, &slot) > 0; i++) {
		if (!(slot.flags & P4PMU_SLOT_SWAPPED))
			continue;
		p4pmu_event_format(&slot.event, name, sizeof name);
		p4pmu_print(text,
			    "%s: another event stands in for it, its alias %s, as its own "
			    "registers are taken\n",
			    p4pmu_short_name(&plan->order[i]->event).text, name);
	}
}

static void note_never_ran(const struct p4pmu_counters *counters, struct text *text)
{
	p4pmu_print(text, "an event that never ran had no counter: ");
	if (counters->passes > 1)
		p4pmu_print(text,
			    "the events need %u passes and its own was never selected; measure for "
			    "longer, or split the events and count each pass in a run of its own\n",
			    counters->passes);
	else
		p4pmu_print(
			text,
			"%s or another profiler held it, or the run ended before its turn; split "
			"the group, or count fewer events\n",
			p4pmu_host_watchdog(counters->os)
				? "the NMI watchdog (sysctl kernel.nmi_watchdog=0 frees it)"
				: "a hypervisor");
}

void p4pmu_note_doubts(uint32_t doubts, struct text *text)
{
	static const struct {
		uint32_t doubt;
		const char *cause_and_cure;
	} notes[] = {
		{ P4PMU_DOUBT_THREADS,
		  "the process kept starting threads while the events were opened, so some may be "
		  "left out; measure it from its start, or measure whole CPUs" },
		{ P4PMU_DOUBT_CPUS, "a CPU went offline or came online, and what ran on it from "
				    "then on is left out; open the events again" },
		{ P4PMU_DOUBT_WRAP,
		  "a counter may have lost a wrap between two reads; read more often" },
		{ P4PMU_DOUBT_REGISTERS, "someone else wrote its registers, or a suspend cleared "
					 "them; stop other profilers, and measure again" },
		{ P4PMU_DOUBT_KERNEL, "Linux loaded a counter with a stale value of another perf "
				      "user's; stop other profilers, or use the msr backend" },
		{ P4PMU_DOUBT_RESET,
		  "the totals were reset within the interval; begin the interval after the reset" },
		{ P4PMU_DOUBT_OVERFLOWS, "Linux miscounts an event that overflows so often that it "
					 "is throttled, and on some "
					 "PMUs any that overflows; give it a longer period and "
					 "take its overflows in the handler, or "
					 "count it without a period" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(notes); i++)
		if (doubts & notes[i].doubt)
			p4pmu_print(text, "unreliable: %s\n", notes[i].cause_and_cure);
}

static void note_counts(const struct p4pmu_counters *counters, const struct p4pmu_count *counts,
			struct text *text)
{
	bool seen[P4PMU_COUNT_UNRELIABLE + 1] = { false };
	uint32_t flags = 0;

	for (size_t i = 0; i < counters->asked; i++) {
		seen[MIN(counts[i].state, P4PMU_COUNT_UNRELIABLE)] |=
			!(counts[i].flags & (P4PMU_COUNT_IS_REFUSED | P4PMU_COUNT_IS_ABSENT));
		flags |= counts[i].flags;
	}
	if (flags & P4PMU_COUNT_IS_THREAD_SHARED && counters->machine.flags & P4PMU_MACHINE_HT)
		p4pmu_print(text, "a thread-shared count includes the core's other thread\n");
	if (seen[P4PMU_COUNT_SCALED])
		p4pmu_print(text,
			    "a scaled count is an estimate from the time that the event had a "
			    "counter; count each pass in a run of its own for exact ones\n");
	if (seen[P4PMU_COUNT_NEVER_RAN])
		note_never_ran(counters, text);
	p4pmu_note_doubts(flags, text);
}

int p4pmu_counters_notes(const struct p4pmu_counters *counters, const struct p4pmu_count *counts,
			 char *text, size_t size)
{
	struct text out = p4pmu_text(text, size);

	if (!counters)
		return P4PMU_E_ARGUMENT;
	if (counters->sim)
		p4pmu_print(&out,
			    "the counts are simulated: they come from a model of %s, not from "
			    "this machine\n",
			    p4pmu_pmu_name(counters->machine.pmu));
	for (size_t i = 0; i < counters->count; i++)
		note_event(counters, &counters->events[i], &out);
	if (counters->ops)
		counters->ops->notes(counters, &out);
	if (counts)
		note_counts(counters, counts, &out);
	else
		p4pmu_note_doubts(counters->doubts, &out);
	return (int)out.length;
}
