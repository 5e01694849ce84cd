/* What Linux needs on Intel's, AMD's and Arm's cores. */
#include "pmu/evtsel/evtsel.h"

#include <stdio.h>

#include "backend/quirks/quirks.h"

/* Precision and logging narrow an event's counters, but only in a sampler. */
static struct event as_counted(struct event event)
{
	event.precise = 0;
	event.flags &= (uint16_t)~EVENT_LOGS;
	return event;
}

static uint64_t counters_of(const struct p4pmu_machine *machine, const struct event *event)
{
	const struct event counted = as_counted(*event);

	return p4pmu_evtsel_counters(machine, &counted);
}

/* The low counters to which Intel keeps it, and Linux does not; or 0. */
static uint64_t limit_of(const struct p4pmu_machine *machine, const struct event *event)
{
	const struct event counted = as_counted(*event);

	return p4pmu_evtsel_kept_limit(machine, &counted);
}

static bool counts_alone(const struct event *event)
{
	return is_advisory(event->pmu) && is_named(event) && traits_of(event)->alone;
}

static enum plan_need plan_need(const struct p4pmu_machine *machine, const struct event *event)
{
	if (!counters_of(machine, event))
		return PLAN_IMPOSSIBLE;
	if (limit_of(machine, event) || counts_alone(event))
		return PLAN_PADDED;
	return is_named(event) || is_metric(event->pmu, event->config) ? PLAN_NEEDED
								       : PLAN_OPTIONAL;
}

static struct event event_in(const struct perf_group *pass, uint32_t place)
{
	return family_view(const_event_of(&pass->members[place].event));
}

/* How many general counters other groups may take beside a member. Linux gives out the lowest
 * first: to the events that have the fewest to choose from, and among equals to the earliest. */
static unsigned room_beside(const struct p4pmu_machine *machine, const struct perf_group *pass,
			    uint32_t place)
{
	const struct event own = event_in(pass, place);
	unsigned room = bit_count(limit_of(machine, &own));
	unsigned choices = bit_count(counters_of(machine, &own));

	if (counts_alone(&own))
		return 0;
	if (!room)
		return MAX_GENERAL;
	for (uint32_t i = 0; room && i < pass->count; i++) {
		const struct event other = event_in(pass, i);
		uint64_t counters = counters_of(machine, &other);

		room -= counters & GENERAL_COUNTERS && bit_count(counters) < choices + (i <= place);
	}
	return room;
}

/* Linux runs groups side by side if they fit, so a pass takes all counters that it cannot spare. */
static unsigned find_padding(const struct p4pmu_machine *machine, const struct perf_group *pass,
			     const struct p4pmu_registers *reserved, uint64_t *config)
{
	enum { BRANCHES = 0xc4 }; /* which any general counter takes */
	uint64_t unused =
		p4pmu_evtsel_present(machine) & ~((const struct register_set *)reserved)->counters;
	unsigned spare = MAX_GENERAL;

	for (uint32_t i = 0; is_advisory(machine->pmu) && i < pass->count; i++) {
		const struct event event = event_in(pass, i);
		uint64_t special = counters_of(machine, &event) & unused & ~GENERAL_COUNTERS;
		uint64_t taken = special ? special : unused & GENERAL_COUNTERS;

		unused ^= taken & -taken;
		spare = MIN(spare, room_beside(machine, pass, i));
	}
	*config = BRANCHES;
	return MAX(bit_count(unused & GENERAL_COUNTERS), spare) - spare;
}

static void note_unpadded(const struct p4pmu_machine *machine, const struct event *event,
			  const char *name, struct text *text)
{
	uint64_t limit = p4pmu_evtsel_kept_limit(machine, event);

	if (limit)
		p4pmu_print(
			text,
			"%s: Intel allows it only the lowest %u counters, but beside %u or more "
			"other events Linux may give it another\n",
			name, bit_count(limit), bit_count(limit));
}

/* Linux drops without a word the bits of an event that it has no term for. */
static const char *find_dropped_term(const struct os *os, const struct core_kind *kind,
				     const struct event *event)
{
	const struct extra_use *extra = extra_of(event->pmu, event->config);
	char text[64];

	for (const struct term *term = event->pmu->family->configs->terms; term->name; term++) {
		uint64_t bits = (term->word ? event->config1 : event->config) & term->mask;

		if (!bits || (term->word && extra))
			continue;
		if (p4pmu_read_file(os, text, sizeof text, SYSFS_PMUS "/%s/format/%s", kind->name,
				    term->name) <= 0)
			return term->name;
		if (!term->word && bits & EVTSEL_UMASK2 && !strchr(text, ','))
			return "umask2";
	}
	if (extra && event->config1 &&
	    p4pmu_read_file(os, text, sizeof text, SYSFS_PMUS "/%s/format/%s", kind->name,
			    register_of(extra)->term) <= 0)
		return register_of(extra)->term;
	return NULL;
}

static int check_event(const struct os *os, const struct core_kind *kind, const struct event *event,
		       struct p4pmu_error *why)
{
	if (!is_advisory(event->pmu) || !*kind->name)
		return 0;
	if (event->pin)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "Linux picks the counter itself; drop counter=");
	if (!is_named(event))
		return 0;
	if (!counters_of(&kind->machine, event))
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"this host lacks its counter, as a virtual machine may; use an event of "
			"the general counters");
	const char *dropped = find_dropped_term(os, kind, event);

	if (dropped)
		return FAIL(why, P4PMU_E_MISCOUNT,
			    "this kernel has no `%s` for this processor, and would count another "
			    "event; "
			    "choose an event without it, or boot a kernel that has it",
			    dropped);
	return 0;
}

struct code_search {
	const struct os *os;
	const struct core_kind *kind;
	uint64_t code;
};

static int match_code(void *context, const char *name)
{
	const struct code_search *search = context;
	char text[32], wanted[32];

	snprintf(wanted, sizeof wanted, "event=0x%04x", (unsigned)search->code);
	p4pmu_read_file(search->os, text, sizeof text, SYSFS_PMUS "/%s/events/%s",
			search->kind->name, name);
	return !strcmp(text, wanted);
}

/* Linux lists those of the first common events that the core says it has. The others count 0. */
static int check_arm_event(const struct os *os, const struct core_kind *kind,
			   const struct event *event, struct p4pmu_error *why)
{
	enum { FIRST_LISTED = 0x01, LAST_LISTED = 0x2f, CHAIN = 0x1e };
	struct code_search search = { os, kind, event->config };
	char folder[sizeof SYSFS_PMUS + sizeof kind->name + sizeof "/events"];
	int status = check_event(os, kind, event, why);

	if (status || !*kind->name || !is_named(event) || event->config < FIRST_LISTED ||
	    event->config > LAST_LISTED || event->config == CHAIN)
		return status;
	snprintf(folder, sizeof folder, SYSFS_PMUS "/%s/events", kind->name);
	if (os->list(os, folder, match_code, &search) > 0)
		return 0;
	return FAIL(
		why, P4PMU_E_UNSUPPORTED,
		"this core says that it lacks the event, so it would count 0; choose another, or "
		"write r%x to try it anyway",
		(unsigned)event->config);
}

const struct quirks p4pmu_intel_quirks = {
	.family = &p4pmu_intel_family,
	.has_msr_device = true,
	.watchdog_registers = { { "counter33" }, { "counter33" } }, /* the fixed one of cycles */
	.plan_need = plan_need,
	.find_padding = find_padding,
	.check_event = check_event,
	.note_unpadded = note_unpadded,
};

const struct quirks p4pmu_amd_quirks = {
	.family = &p4pmu_amd_family,
	.has_msr_device = true,
	.watchdog_registers = { { "counter0" }, { "counter0" } },
	.plan_need = plan_need,
	.check_event = check_event,
};

const struct quirks p4pmu_arm_quirks = {
	.family = &p4pmu_arm_family,
	.watchdog_registers = { { "counter32" }, { "counter32" } }, /* the cycle counter */
	.plan_need = plan_need,
	.check_event = check_arm_event,
};
