/* An event's placements for the solver, and the order in which Linux must get a group. */
#include "pmu/evtsel/evtsel.h"

/* Through these, events agree on how to share the general counters. */
enum {
	SHARING = FIRST_PRIVATE_RESOURCE,
	LOW_COUNTERS,
	FIRST_HALF_TOKEN, /* one for each counter that a thread keeps under SMT_ERRATUM */
	HALF_TOKENS = 2,
	FIRST_PAIR = FIRST_HALF_TOKEN + HALF_TOKENS, /* one for each even counter and the next */
};
enum { SHARED_FREELY = 1, SHARED_BY_TOKENS = 2 };
enum { LOW_NEEDED = 1, LOW_MAYBE_TAKEN = 2 };

const struct extra_register p4pmu_evtsel_extras[RESOURCES] = {
	[OFFCORE_0] = { "OFFCORE_RSP_0", "offcore_rsp", 0x1a6 },
	[OFFCORE_1] = { "OFFCORE_RSP_1", "offcore_rsp", 0x1a7 },
	[LOAD_LATENCY] = { "PEBS_LD_LAT_THRESHOLD", "ldlat", 0x3f6 },
	[SNOOP_0] = { "SNOOP_RSP_0", "snoop_rsp", 0x1328 },
	[SNOOP_1] = { "SNOOP_RSP_1", "snoop_rsp", 0x1329 },
	[FRONT_END] = { "PEBS_FRONTEND", "frontend", 0x3f7 },
	[OFF_MODULE_0] = { "OMR_0", "offmodule_rsp", 0x3e0 },
};

static unsigned highest_bit(uint64_t bits)
{
	return 63 - (unsigned)__builtin_clzll(bits);
}

static unsigned sharing_limits(const struct event *event)
{
	return (traits_of(event)->alone ? LIMIT_ALONE : 0) |
	       (p4pmu_evtsel_leaks(event) ? LIMIT_HALF : 0) |
	       (p4pmu_evtsel_takes_pair(event) ? LIMIT_PAIR : 0);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the family's links() has this type
void p4pmu_evtsel_limits(const struct event *event, unsigned *limits, unsigned *unused)
{
	(void)unused;
	if (!is_advisory(event->pmu))
		return;
	uint64_t low = p4pmu_evtsel_kept_limit(&(struct p4pmu_machine){ .pmu = event->pmu }, event);

	if (low)
		*limits |= (unsigned)field_set(0, LIMIT_LOW, BIT(highest_bit(low)));
	*limits |= sharing_limits(event);
}

unsigned p4pmu_evtsel_helpers(const struct event *event, struct event helpers[P4PMU_MAX_HELPERS])
{
	if (!is_metric(event->pmu, event->config))
		return 0;
	helpers[0] = (struct event){ .pmu = event->pmu,
				     .type = event->type,
				     .config = CODE_SLOTS,
				     .flags = event->flags & (EVENT_NATIVE | EVENT_EXCLUDES) };
	helpers[0].row = p4pmu_evtsel_find_row(helpers);
	return 1;
}

static int admit_branches(const struct request *request, const struct event *event,
			  struct p4pmu_error *why)
{
	uint64_t filter = request->branch_filter;

	if (is_advisory(event->pmu) && !is_for_perf(request))
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"on %s, only Linux programs the branch stack; plan for perf, or drop the "
			"branch filter and :log",
			event->pmu->name);
	if (event->flags & EVENT_LOGS) {
		const char *reason = p4pmu_evtsel_why_no_logging(&request->machine, event->config);

		if (reason)
			return FAIL(why, P4PMU_E_UNSUPPORTED, "%s", reason);
		if (filter & P4PMU_BRANCH_CALL_STACK)
			return FAIL(why, P4PMU_E_UNSUPPORTED, "%s", LOG_WITH_CALL_STACK);
	}
	if (!filter)
		return 0;
	if (!(filter & BRANCH_KINDS))
		return FAIL(why, P4PMU_E_INVALID,
			    "the branch filter names no kind of branch; add one, such as `any`");

	int verdict = p4pmu_evtsel_lbr_judge(&request->machine, filter, why);
	return verdict == P4PMU_LINUX_OK ? 0 : p4pmu_verdict_code(verdict);
}

/* Linux's rules give a precise event counters on which it means nothing. */
static bool has_counter(const struct p4pmu_machine *machine, const struct event *event)
{
	uint64_t counters = p4pmu_evtsel_counters(machine, event);

	if (event->precise && (event->config & EVTSEL_CODE) == CODE_FIXED2 &&
	    layout_of(event->pmu)->vendor == VENDOR_INTEL)
		return counters & FIXED_COUNTERS;
	return counters & (event->precise ? ~METRIC_COUNTERS : UINT64_MAX);
}

int p4pmu_evtsel_admit(const struct request *request, const struct slot *slot,
		       struct p4pmu_error *why)
{
	const struct event *event = &slot->event;

	if (event->precise && has_quirk(event->pmu, PRECISE_IS_IBS))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "a precise event goes to IBS, and takes no counter; leave it out of a "
			    "plan, and sample it with the perf backend");
	if (is_advisory(event->pmu) && !has_counter(&request->machine, event)) {
		const char *fault = p4pmu_evtsel_fault(&request->machine, event);

		return FAIL(why, P4PMU_E_UNSUPPORTED, "%s",
			    fault ? fault
				  : "this machine lacks its counter, as a virtual machine may; use "
				    "an event of the general counters");
	}
	if (request->branch_filter || event->flags & EVENT_LOGS)
		return admit_branches(request, event, why);
	return 0;
}

/* A choice is one of the registers, then one of the ways to share the counters, and then one of the
 * ways to keep the low ones. Only an offcore event has several of the first kind: bit 0 takes the
 * other register, and bit 1 any counter. */
enum { CHOICE_OTHER_REGISTER = 1, CHOICE_UNPAIRED = 2 };

const struct extra_use *p4pmu_evtsel_extra_for(const struct event *event, unsigned choice)
{
	const struct extra_use *extra = extra_of(event->pmu, event->config);

	return choice & CHOICE_OTHER_REGISTER && twin_of(extra) ? twin_of(extra) : extra;
}

static uint64_t allowed_counters(const struct request *request, const struct event *event)
{
	uint64_t counters = p4pmu_evtsel_counters(&request->machine, event);
	uint64_t limit = traits_of(event)->counters;

	/* Linux would put these on a fixed counter, which has no such bits. */
	if (event->config & EVTSEL_VERSION_6 & core_of(event->pmu)->optional_bits)
		counters &= GENERAL_COUNTERS;
	if (is_for_perf(request)) {
		limit = limit ? p4pmu_evtsel_kept_limit(&request->machine, event) : 0;
		return limit ? counters & (limit | ~GENERAL_COUNTERS) : counters;
	}
	return counters & limit ? counters & limit : counters;
}

/* The first way has only the counters that need no sharing. */
static void share_by_pairs(uint64_t usable, const struct slot *slot, unsigned way,
			   struct placement *placement)
{
	uint64_t pair = way ? BITS(1, 0) << 2 * (way - 1) : ~GENERAL_COUNTERS;

	placement->counters &= pair;
	if (way && p4pmu_evtsel_takes_pair(&slot->event)) {
		placement->partner = pair & pair << 1;
		placement->counters &= placement->partner & usable ? ~placement->partner : 0;
		claim_alone(placement, FIRST_PAIR + way - 1, slot);
	} else if (way) {
		claim(placement, FIRST_PAIR + way - 1, SHARED_FREELY);
	}
}

static void share_by_turns(const struct slot *slot, unsigned half, unsigned way,
			   struct placement *placement)
{
	unsigned own = sharing_limits(&slot->event);

	placement->counters &= way ? GENERAL_COUNTERS : ~GENERAL_COUNTERS;
	if (way == 1 && own & LIMIT_ALONE) {
		claim_alone(placement, SHARING, slot);
	} else if (way && (own & LIMIT_ALONE || (way == 1 && own & half))) {
		placement->counters = 0;
	} else if (way) {
		claim(placement, SHARING, way == 1 ? SHARED_FREELY : SHARED_BY_TOKENS);
		if (way > 1)
			claim_alone(placement, FIRST_HALF_TOKEN + way - 2, slot);
	}
}

/* Returns how many ways there are, and takes `choice` modulo that. */
static unsigned share(const struct request *request, const struct slot *slot, unsigned choice,
		      struct placement *placement)
{
	unsigned half = request->machine.flags & P4PMU_MACHINE_HT ? request->sent & LIMIT_HALF : 0;
	unsigned ways = 1;

	if (request->sent & LIMIT_PAIR) {
		uint64_t present = p4pmu_evtsel_present(&request->machine) & GENERAL_COUNTERS;

		ways = 2 + highest_bit(present | 1) / 2;
		share_by_pairs(present & ~request->reserved.counters, slot, choice % ways,
			       placement);
	} else if (half || request->sent & LIMIT_ALONE) {
		ways = half ? 2 + HALF_TOKENS : 2;
		share_by_turns(slot, half, choice % ways, placement);
	}
	return ways;
}

static bool is_sampling_leader(const struct request *request, const struct slot *slot)
{
	return (request->branch_filter || slot->event.period || slot->event.precise) &&
	       !slot->index && !slot->helper;
}

/* Linux serves the events with fewer counters first, and the leader before its equals. Each takes
 * the lowest counter that is free, whatever the solver has in mind for it. So beside an event that
 * needs a low counter, such an event takes the first way, and counts as having a low one. */
static unsigned keep_low_counters(const struct request *request, const struct slot *slot,
				  unsigned way, struct placement *placement)
{
	uint64_t tops = field_get(request->sent, LIMIT_LOW);

	if (!tops || !is_for_perf(request))
		return 1;
	uint64_t low = GENERAL(lowest_bit(tops) + 1);
	uint64_t all = p4pmu_evtsel_present(&request->machine) & GENERAL_COUNTERS;
	uint64_t own = p4pmu_evtsel_counters(&request->machine, &slot->event);

	if (p4pmu_evtsel_kept_limit(&request->machine, &slot->event)) {
		claim(placement, LOW_COUNTERS, LOW_NEEDED);
		if (is_sampling_leader(request, slot) && own & low)
			placement->counters &= low;
		return way + 1;
	}
	/* A slot starts at the way of its twin, which may be the leader. */
	if (own & ~all || !(own & low) || !(own & ~low) ||
	    (own == all && !is_sampling_leader(request, slot)))
		return way + 1;
	if (way)
		claim(placement, LOW_COUNTERS, LOW_MAYBE_TAKEN);
	else
		placement->counters &= low;
	return 2;
}

/* To the solver a claim of 0 means "idle", so a value of 0 is claimed as this. Bit 62 is reserved
 * in all but the snoop registers. */
#define CLAIM_OF_ZERO UINT64_C(0x4e37d1c5a9b3f286)

unsigned p4pmu_evtsel_place(const struct request *request, const struct slot *slot, unsigned choice,
			    struct placement *placement)
{
	const struct event *event = &slot->event;
	const struct extra_use *extra = p4pmu_evtsel_extra_for(event, choice),
			       *twin = twin_of(extra);
	bool pairs = !is_for_perf(request) && has_quirk(event->pmu, PAIRS_OFFCORE);
	unsigned registers = !twin ? 1 : pairs ? 4 : 2;

	placement->counters = allowed_counters(request, event);
	/* A listed value that Linux refuses in both registers stays in the one that it names. */
	if (twin && !register_takes(extra, event->config1) &&
	    (choice & CHOICE_OTHER_REGISTER || register_takes(twin, event->config1)))
		placement->counters = 0;
	if (twin && pairs && !(choice & CHOICE_UNPAIRED))
		placement->counters &= BIT(extra->resource);
	if (extra)
		claim(placement, extra->resource, event->config1 ? event->config1 : CLAIM_OF_ZERO);
	if (event->flags & EVENT_LOGS || request->branch_filter)
		claim(placement, BRANCH_STACK, 1);
	unsigned choices = registers * share(request, slot, choice / registers, placement);

	return choices * keep_low_counters(request, slot, choice / choices, placement);
}

/* First the offcore values that only one register takes, then those that name register 0, then 1,
 * then all other events. open_rank() relies on the first of them staying where it asked to be. */
unsigned p4pmu_evtsel_solve_rank(const struct slot *slot)
{
	const struct extra_use *extra = extra_of(slot->event.pmu, slot->event.config);

	if (!is_offcore(extra))
		return p4pmu_evtsel_takes_pair(&slot->event) ? 0 : 3;
	return register_takes(twin_of(extra), slot->event.config1) ? 1U + extra->resource : 0;
}

/* A sampling leader keeps its place, and slots must lead its metrics. Linux gives the lowest
 * counters to the earliest events, so those come next that need a low counter or a pair.
 *
 * Linux gives an offcore event the register that it names, if that is free, and never takes it
 * back. So one that the plan moves comes after one that holds the register it names. A sampling
 * leader and the logging events keep their places; their slots name the right register anyway. */
unsigned p4pmu_evtsel_open_rank(const struct request *request, const struct slot *slot)
{
	enum { LEADER, SLOTS, LIMITED, OTHER = LIMITED + MAX_GENERAL };
	const struct event *event = &slot->event;
	const struct extra_use *named = p4pmu_evtsel_extra_for(event, 0);
	uint64_t limit = p4pmu_evtsel_kept_limit(&request->machine, event);

	if (is_sampling_leader(request, slot))
		return LEADER;
	if (is_slots(event->pmu, event->config))
		return SLOTS;
	if (limit || p4pmu_evtsel_takes_pair(event))
		return LIMITED + bit_count(limit);
	if (!twin_of(named) || event->flags & EVENT_LOGS)
		return OTHER;
	return OTHER + 2U * named->resource + (slot->choice & CHOICE_OTHER_REGISTER);
}

void p4pmu_evtsel_resolve(const struct request *request, const struct slot *slot,
			  struct p4pmu_slot *resolved)
{
	struct event *event = event_of(&resolved->event);
	const struct extra_use *extra = p4pmu_evtsel_extra_for(&slot->event, slot->choice);

	(void)request;
	if (!extra)
		return;
	resolved->register_name = register_of(extra)->name;
	if (extra != p4pmu_evtsel_extra_for(event, 0)) {
		event->config = with_register(event->config, extra);
		event->generic = 0;
	}
}

const char *p4pmu_evtsel_resource_name(const struct p4pmu_pmu *pmu, unsigned resource)
{
	if (resource >= FIRST_PRIVATE_RESOURCE)
		return resource < FIRST_PAIR + MAX_GENERAL / 2 ? "the general counters" : NULL;
	if (resource == BRANCH_STACK && core_of(pmu)->lbr_depth)
		return has_quirk(pmu, ARCH_LBR) ? "LBR_CTL" : "LBR_SELECT";
	for (const struct extra_use *use = core_of(pmu)->extras; use && use->code; use++)
		if (use->resource == resource)
			return register_of(use)->name;
	return NULL;
}

const char *p4pmu_evtsel_resource_rule(unsigned resource)
{
	if (resource >= FIRST_PAIR)
		return "one of these events takes an even counter and the next";
	if (resource >= FIRST_HALF_TOKEN)
		return "by an erratum, a thread has only two while events 0xd0 to 0xd3 count";
	if (resource == LOW_COUNTERS)
		return "Linux would give another of these the low counter that one needs";
	if (resource == SHARING)
		return "one of these events must be taken alone, or halves them by an erratum";
	if (resource == BRANCH_STACK)
		return "a CPU has one branch stack";
	return resource <= OFFCORE_1
		       ? "each of the two offcore registers holds one value, and has its own bits"
		       : "it holds one value";
}
