/* From the events asked for to the solver's slots: helpers, links, refusals and their order. */
#include "core/plan/plan.h"

/* Find an event asked for that can do this helper's job: a second copy might not fit beside it.
 * A helper with a subtype is its own event's alone, and a long list is not worth the search. */
static struct plan_event *find_provider(const struct p4pmu_plan *plan,
					const struct p4pmu_event *events,
					const struct event *helper)
{
	if (helper->subtype || plan->event_count > MAX_PASS_SLOTS)
		return NULL;
	for (unsigned i = 0; i < plan->event_count; i++) {
		const struct event *event = const_event_of(&events[i]);

		if (event->config == helper->config &&
		    (event->flags & ~EVENT_GROUPED) == helper->flags)
			return &plan->events[i];
	}
	return NULL;
}

static bool can_lead(const struct event *event, const struct event *helper)
{
	return event->config == helper->config &&
	       !((event->flags ^ helper->flags) & EVENT_EXCLUDES);
}

/* Find the event that is, or has brought, the leader that event `index` needs. A leader serves each
 * config once, so a repeat brings another. */
static struct plan_event *COLD find_leader(const struct p4pmu_plan *plan,
					   const struct p4pmu_event *events, unsigned index,
					   const struct event *helper)
{
	struct plan_event *leader = NULL;

	for (unsigned i = 0; i < plan->event_count && (i < index || !leader); i++) {
		const struct event *event = const_event_of(&events[i]);
		struct plan_event *other = &plan->events[i];

		if (can_lead(i < index && other->slot_count > 1 ? &other->slots[1].event : event,
			     helper))
			leader = other;
		if (i < index && event->config == const_event_of(&events[index])->config &&
		    (other == leader || other->provider == leader))
			leader = NULL;
	}
	for (unsigned i = 0; leader && i < index; i++)
		if (plan->events[i].provider == leader &&
		    const_event_of(&events[i])->config == const_event_of(&events[index])->config)
			return NULL;
	return leader;
}

static void add_slots(struct p4pmu_plan *plan, const struct p4pmu_event *events, unsigned index,
		      unsigned threads)
{
	const struct event view = family_view(const_event_of(&events[index])), *event = &view;
	struct event helpers[P4PMU_MAX_HELPERS];
	struct plan_event *added = plan->queue[index] = &plan->events[index];
	unsigned tied = (unsigned)field_get(event->flags, EVENT_THREAD0 | EVENT_THREAD1);
	unsigned helper_count = p4pmu_helpers(event, helpers);

	if (plan->request.placer->links)
		plan->request.placer->links(event, &plan->request.sent, &plan->request.received);
	added->provider = helper_count != 1 ? NULL
			  : plan->request.placer->helper_leads
				  ? find_leader(plan, events, index, helpers)
				  : find_provider(plan, events, helpers);
	added->settings = settings_of(&events[index]);
	added->slots = &plan->slots[plan->slot_count];
	added->slot_count = (uint8_t)(added->provider ? 1 : 1 + helper_count);
	for (unsigned i = 0; i < added->slot_count; i++) {
		added->slots[i] = (struct slot){
			.event = i ? helpers[i - 1] : *event,
			.id = (uint16_t)plan->slot_count,
			.index = (uint16_t)index,
			.helper = (uint8_t)i,
			.threads = (uint8_t)(tied ? tied : threads),
		};
		plan->order[plan->slot_count++] = &added->slots[i];
	}
}

/* A provider must keep to the registers that the helper would have used, which `extra` tells. */
static void restrict_providers(const struct p4pmu_plan *plan)
{
	struct event helpers[P4PMU_MAX_HELPERS];

	for (unsigned i = 0; i < plan->event_count; i++)
		if (plan->events[i].provider &&
		    p4pmu_helpers(&plan->events[i].slots->event, helpers))
			plan->events[i].provider->slots->event.extra |= helpers[0].extra;
}

static void find_link_scopes(const struct p4pmu_plan *plan)
{
	const struct family_placement *placer = plan->request.placer;

	for (unsigned first = 0, end; first < plan->event_count; first = end) {
		unsigned sent = 0, received = 0;

		end = braces_end(plan, first);
		for (unsigned i = first; i < end; i++)
			placer->links(&plan->events[i].slots->event, &sent, &received);
		for (unsigned i = first; i < end; i++) {
			unsigned links = 0;

			placer->links(&plan->events[i].slots->event, &links, &links);
			if (links & sent & received)
				plan->events[i].slots->link_scope = (uint16_t)(first + 1);
		}
	}
}

static int link_cascade(struct p4pmu_plan *plan, unsigned index, unsigned *cascades,
			struct p4pmu_error *why)
{
	if (!index || !plan->events[index - 1].slots->event.period)
		return FAIL(why, P4PMU_E_INVALID,
			    "it waits for the overflow of the event before it; put one there, with "
			    "period=N");
	if (++*cascades > MAX_CASCADES)
		return FAIL(why, P4PMU_E_LIMIT, "a plan has at most %d cascades; use fewer",
			    MAX_CASCADES);
	plan->events[index - 1].slots->starts = (uint8_t)*cascades;
	plan->events[index].slots->awaits = (uint8_t)*cascades;
	return 0;
}

static int admit(const struct request *request, const struct plan_event *event, unsigned threads,
		 struct p4pmu_error *why)
{
	int status = 0;

	if (WITH_LINUX_MODEL && is_judged(request)) {
		if ((status = p4pmu_judge_event(&request->machine, &event->slots->event, why)))
			return p4pmu_verdict_code(status);
		if (event->slots->event.pin && !linux_model_of(request->machine.pmu))
			return FAIL(why, P4PMU_E_UNSUPPORTED,
				    "Linux picks the counter itself; drop counter=");
	} else if (request->target != P4PMU_TARGET_CORE && !is_for_perf(request) &&
		   event->slots->threads != threads) {
		return FAIL(why, P4PMU_E_INVALID,
			    "it is tied to another thread than the target; use the target core");
	}
	if (WITH_SPELLINGS && !is_for_perf(request) &&
	    (event->settings.flags & SET_NO_HOST || event->settings.frequency))
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"only Linux can count guests alone, or keep to a frequency; drop :G and "
			"freq=, or count it through perf");
	for (unsigned i = 0; i < event->slot_count && !status; i++)
		status = request->placer->admit(request, &event->slots[i], why);
	return status;
}

int p4pmu_add_events(struct p4pmu_plan *plan, const struct p4pmu_event *events, unsigned threads,
		     struct p4pmu_error *why)
{
	/* P4PMU_BRANCH_COUNTERS logs the events marked :log, or all if none is marked. */
	bool all_log = plan->request.branch_filter & P4PMU_BRANCH_COUNTERS;
	unsigned cascades = 0;

	for (unsigned i = 0; all_log && i < plan->event_count; i++)
		all_log = !(const_event_of(&events[i])->flags & EVENT_LOGS);
	for (unsigned i = 0; i < plan->event_count; i++) {
		const struct event *event = const_event_of(&events[i]);
		int status = 0;

		if (event->pmu != plan->request.machine.pmu)
			return FAIL(why, P4PMU_E_ARGUMENT,
				    "event %u was not parsed for this machine; parse it again", i);
		if (event->flags & EVENT_NATIVE || host_event_has(event, HOST_CORE)) {
			add_slots(plan, events, i, threads);
			if (all_log)
				plan->events[i].slots->event.flags |=
					EVENT_LOGS & event->pmu->family->names->event_flags;
			if (event->flags & EVENT_CASCADE)
				status = link_cascade(plan, i, &cascades, why);
			if (!status)
				status = admit(&plan->request, &plan->events[i], threads, why);
		} else {
			status = FAIL(why, P4PMU_E_UNSUPPORTED,
				      "it takes no counter of this PMU; leave it out of a plan, "
				      "and count it with the perf backend");
		}
		if (status) {
			p4pmu_error_prepend(why, p4pmu_short_name(event).text);
			p4pmu_error_only_event(why, i);
			return status;
		}
	}
	restrict_providers(plan);
	if (plan->request.sent & plan->request.received)
		find_link_scopes(plan);
	return 0;
}

/* The small fields that can tell two slots apart, side by side in one word. */
static uint64_t packed_fields(const struct slot *slot)
{
	const struct event *event = &slot->event;

	return (uint64_t)(event->flags & ~EVENT_GROUPED) << 48 | (uint64_t)event->generic << 40 |
	       (uint64_t)event->subtype << 32 | (uint64_t)event->pin << 24 | slot->starts << 16 |
	       slot->awaits << 8 | event->precise << 4 | slot->helper << 2 | slot->threads;
}

/* Order two slots of equal config by all else that a family can see. 0 for twins. */
static int compare_slots(const struct slot *a, const struct slot *b)
{
	const uint64_t pairs[][2] = {
		{ a->event.config1, b->event.config1 }, { packed_fields(a), packed_fields(b) },
		{ a->event.extra, b->event.extra },	{ a->event.row, b->event.row },
		{ a->event.period, b->event.period },	{ a->link_scope, b->link_scope },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (pairs[i][0] != pairs[i][1])
			return pairs[i][0] < pairs[i][1] ? -1 : 1;
	return 0;
}

/* During this sort, `rank` holds the family's solve_rank(). */
static bool solved_before(const struct slot *a, const struct slot *b)
{
	if (a->rank != b->rank)
		return a->rank < b->rank;
	if (a->event.config != b->event.config)
		return a->event.config < b->event.config;
	int order = compare_slots(a, b);
	return order ? order < 0 : a->id < b->id;
}

void p4pmu_rank_slots(struct p4pmu_plan *plan)
{
	const struct family_placement *placer = plan->request.placer;
	struct slot **order = plan->order;

	for (unsigned i = 0; placer->solve_rank && i < plan->slot_count; i++)
		order[i]->rank = (uint16_t)placer->solve_rank(order[i]);
	SORT(slot, order, plan->slot_count, solved_before)
	for (unsigned i = 0; i < plan->slot_count; i++) {
		order[i]->rank = (uint16_t)i;
		order[i]->twin = i && order[i]->event.config == order[i - 1]->event.config &&
				 !compare_slots(order[i], order[i - 1]);
	}
}
