/* From events and options to a plan. */
#include "core/plan.h"

enum { DEFAULT_STEPS = 1000000, ITEMS_PER_EVENT = 1 + P4PMU_MAX_HELPERS };

#define BYTES_PER_EVENT                                                                            \
	(ITEMS_PER_EVENT * (sizeof(struct item) + sizeof(void *)) + sizeof(struct member) +        \
	 sizeof(void *))

_Static_assert(sizeof(struct p4pmu_plan) <= P4PMU_PLAN_SIZE_MAX(0) &&
		       BYTES_PER_EVENT <= P4PMU_PLAN_SIZE_MAX(1) - P4PMU_PLAN_SIZE_MAX(0),
	       "the published ceiling");
_Static_assert(sizeof(struct held) <= sizeof(struct p4pmu_registers), "it must fit");

size_t p4pmu_plan_size(size_t events)
{
	return sizeof(struct p4pmu_plan) + MIN(events, P4PMU_MAX_EVENTS) * BYTES_PER_EVENT;
}

static int read_request(struct p4pmu_plan *plan, const struct p4pmu_machine *machine,
			const struct p4pmu_plan_options *given, unsigned *threads,
			struct p4pmu_error *why)
{
	enum { FLAGS = P4PMU_PLAN_SPLIT | P4PMU_PLAN_ALLOW_COUNTER1 | P4PMU_PLAN_NO_ALIAS };
	struct request *request = &plan->request;
	struct p4pmu_plan_options options;

	if (p4pmu_machine_import(&request->machine, machine, why) ||
	    p4pmu_copy_in(&options, sizeof options, given, "p4pmu_plan_options", why))
		return P4PMU_E_ARGUMENT;
	if (options.target > P4PMU_TARGET_PERF || options.flags & ~(uint32_t)FLAGS)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the plan's target or flags are unknown to libp4pmu %s; upgrade it",
			    P4PMU_VERSION);
	if (!request->machine.pmu->family)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "there are no tables to plan with for this processor; choose one that "
			    "has them with --pmu");

	unsigned present = request->machine.flags & P4PMU_MACHINE_HT ? 3 : 1;
	if (options.target == P4PMU_TARGET_THREAD0 || options.target == P4PMU_TARGET_THREAD1)
		*threads = options.target;
	else
		*threads = options.threads ? options.threads : present;
	if (*threads & ~present)
		return FAIL(why, P4PMU_E_INVALID,
			    "this machine has no such thread; describe one with Hyper-Threading");
	request->target = options.target;
	request->flags = options.flags;
	request->sent = request->received = 0;
	request->branch_filter = options.branch_filter;
	memcpy(&request->reserved, &options.reserved, sizeof request->reserved);
	plan->max_steps = options.max_steps ? MIN(options.max_steps, BIT(48)) : DEFAULT_STEPS;
	return 0;
}

static void lay_out(struct p4pmu_plan *plan, size_t count)
{
	plan->items = (struct item *)(plan + 1);
	plan->members = (struct member *)(plan->items + ITEMS_PER_EVENT * count);
	plan->slots = (struct item **)(plan->members + count);
	plan->queue = (struct member **)(plan->slots + ITEMS_PER_EVENT * count);
	plan->member_count = (unsigned)count;
	plan->item_count = 0;
	plan->passes = 1;
	plan->flags = P4PMU_PLAN_IS_FEWEST;
	plan->solver.request = &plan->request;
	plan->solver.steps = plan->solver.count = 0;
	memset(plan->solver.holder, 0, sizeof plan->solver.holder);
}

/* An event asked for that is this helper already: a second copy might not fit beside it. */
static struct member *find_provider(const struct p4pmu_plan *plan, const struct p4pmu_event *events,
				    const struct event *helper)
{
	if (helper->recipe || plan->member_count > MAX_PASS_ITEMS)
		return NULL;
	for (unsigned i = 0; i < plan->member_count; i++) {
		const struct event *event = const_event_of(&events[i]);

		if (event->config == helper->config &&
		    (event->flags & ~EVENT_GROUPED) == helper->flags)
			return &plan->members[i];
	}
	return NULL;
}

static void add_items(struct p4pmu_plan *plan, const struct p4pmu_event *events, unsigned index,
		      unsigned threads)
{
	const struct event *event = const_event_of(&events[index]);
	struct event helpers[P4PMU_MAX_HELPERS];
	struct member *member = plan->queue[index] = &plan->members[index];
	unsigned tied = (unsigned)field_get(event->flags, EVENT_THREAD0 | EVENT_THREAD1);
	unsigned helper_count = p4pmu_helpers(event, helpers);

	if (event->pmu->family->signals)
		event->pmu->family->signals(event, &plan->request.sent, &plan->request.received);
	member->provider = helper_count == 1 ? find_provider(plan, events, helpers) : NULL;
	member->items = &plan->items[plan->item_count];
	member->item_count = (uint8_t)(member->provider ? 1 : 1 + helper_count);
	for (unsigned i = 0; i < member->item_count; i++) {
		member->items[i] = (struct item){
			.event = i ? helpers[i - 1] : *event,
			.id = (uint16_t)plan->item_count,
			.index = (uint16_t)index,
			.helper = (uint8_t)i,
			.threads = (uint8_t)(tied ? tied : threads),
		};
		plan->slots[plan->item_count++] = &member->items[i];
	}
}

/* A provider must keep to the registers that the helper would have used. */
static void brief_providers(const struct p4pmu_plan *plan)
{
	struct event helpers[P4PMU_MAX_HELPERS];

	for (unsigned i = 0; i < plan->member_count; i++)
		if (plan->members[i].provider &&
		    p4pmu_helpers(&plan->members[i].items->event, helpers))
			plan->members[i].provider->items->event.extra |= helpers[0].extra;
}

static void find_circuits(const struct p4pmu_plan *plan)
{
	const struct family *family = plan->request.machine.pmu->family;

	for (unsigned first = 0, end; first < plan->member_count; first = end) {
		unsigned sent = 0, received = 0;

		end = group_end(plan, first);
		for (unsigned i = first; i < end; i++)
			family->signals(&plan->members[i].items->event, &sent, &received);
		for (unsigned i = first; i < end; i++) {
			unsigned signals = 0;

			family->signals(&plan->members[i].items->event, &signals, &signals);
			if (signals & sent & received)
				plan->members[i].items->circuit = (uint16_t)(first + 1);
		}
	}
}

static int link_cascade(struct p4pmu_plan *plan, unsigned index, unsigned *cascades,
			struct p4pmu_error *why)
{
	if (!index || !plan->members[index - 1].items->event.period)
		return FAIL(why, P4PMU_E_INVALID,
			    "it waits for the overflow of the event before it; put one there, with "
			    "period=N");
	if (++*cascades > MAX_CASCADES)
		return FAIL(why, P4PMU_E_LIMIT, "a plan has at most %d cascades; use fewer",
			    MAX_CASCADES);
	plan->members[index - 1].items->starts = (uint8_t)*cascades;
	plan->members[index].items->awaits = (uint8_t)*cascades;
	return 0;
}

static int admit(const struct request *request, const struct member *member, unsigned threads,
		 struct p4pmu_error *why)
{
	const struct family *family = request->machine.pmu->family;
	int status = 0;

	if (request->target == P4PMU_TARGET_PERF) {
		if ((status = p4pmu_judge_event(&request->machine, &member->items->event, why)))
			return p4pmu_verdict_code(status);
	} else if (request->target != P4PMU_TARGET_CORE && member->items->threads != threads) {
		return FAIL(why, P4PMU_E_INVALID,
			    "it is tied to another thread than the target; use the target core");
	}
	for (unsigned i = 0; family->admit && i < member->item_count && !status; i++)
		status = family->admit(request, &member->items[i], why);
	return status;
}

static int add_events(struct p4pmu_plan *plan, const struct p4pmu_event *events, unsigned threads,
		      struct p4pmu_error *why)
{
	bool all_log = plan->request.branch_filter & P4PMU_BRANCH_COUNTERS;
	unsigned cascades = 0;

	for (unsigned i = 0; all_log && i < plan->member_count; i++)
		all_log = !(const_event_of(&events[i])->flags & EVENT_LOGS);
	for (unsigned i = 0; i < plan->member_count; i++) {
		const struct event *event = const_event_of(&events[i]);
		int status = 0;

		if (event->pmu != plan->request.machine.pmu)
			return FAIL(why, P4PMU_E_ARGUMENT,
				    "event %u was not parsed for this machine; parse it again", i);
		if (event->flags & EVENT_NATIVE) {
			add_items(plan, events, i, threads);
			if (all_log)
				plan->members[i].items->event.flags |=
					EVENT_LOGS & event->pmu->family->event_flags;
			if (event->flags & EVENT_CASCADE)
				status = link_cascade(plan, i, &cascades, why);
			if (!status)
				status = admit(&plan->request, &plan->members[i], threads, why);
		} else {
			status =
				FAIL(why, P4PMU_E_UNSUPPORTED,
				     "it takes no counter of this PMU; leave it out of a plan, and "
				     "count it with the perf backend");
		}
		if (status) {
			p4pmu_error_prepend(why, p4pmu_short_name(event).text);
			p4pmu_error_only_event(why, i);
			return status;
		}
	}
	brief_providers(plan);
	if (plan->request.sent & plan->request.received)
		find_circuits(plan);
	return 0;
}

/* All but the config that tells two items apart for the solver. */
static uint64_t traits_of(const struct item *item)
{
	const struct event *event = &item->event;

	return (uint64_t)(event->flags & ~EVENT_GROUPED) << 48 | (uint64_t)event->generic << 40 |
	       (uint64_t)event->recipe << 32 | (uint64_t)event->pin << 24 | item->starts << 16 |
	       item->awaits << 8 | event->precise << 4 | item->helper << 2 | item->threads;
}

static int compare_items(const struct item *a, const struct item *b)
{
	const uint64_t pairs[][2] = {
		{ a->event.config1, b->event.config1 }, { traits_of(a), traits_of(b) },
		{ a->event.extra, b->event.extra },	{ a->event.row, b->event.row },
		{ a->event.period, b->event.period },	{ a->circuit, b->circuit },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (pairs[i][0] != pairs[i][1])
			return pairs[i][0] < pairs[i][1] ? -1 : 1;
	return 0;
}

/* While sorting, `rank` holds the family's. */
static bool solved_before(const struct item *a, const struct item *b)
{
	if (a->rank != b->rank)
		return a->rank < b->rank;
	if (a->event.config != b->event.config)
		return a->event.config < b->event.config;
	int order = compare_items(a, b);
	return order ? order < 0 : a->id < b->id;
}

static void rank_items(struct p4pmu_plan *plan)
{
	const struct family *family = plan->request.machine.pmu->family;
	struct item **slots = plan->slots;

	for (unsigned i = 0; family->solve_rank && i < plan->item_count; i++)
		slots[i]->rank = (uint16_t)family->solve_rank(slots[i]);
	SORT(item, slots, plan->item_count, solved_before)
	for (unsigned i = 0; i < plan->item_count; i++) {
		slots[i]->rank = (uint16_t)i;
		slots[i]->twin = i && slots[i]->event.config == slots[i - 1]->event.config &&
				 !compare_items(slots[i], slots[i - 1]);
	}
}

static int assign(struct p4pmu_plan *plan, struct p4pmu_error *why)
{
	rank_items(plan);
	for (unsigned i = 0; i < MIN(plan->item_count, SOLVER_ITEMS); i++)
		plan->solver.items[plan->solver.count++] = plan->slots[i];
	renew_budget(plan);
	int status = p4pmu_solve(&plan->solver);

	if (!status)
		p4pmu_solver_keep(&plan->solver, 0);
	else if (plan->request.flags & P4PMU_PLAN_SPLIT)
		status = p4pmu_split(plan, why);
	else if (status == P4PMU_E_CONFLICT)
		status = p4pmu_explain_conflict(plan, plan->member_count, why);
	if (status == P4PMU_E_GAVE_UP)
		return FAIL(why, P4PMU_E_GAVE_UP,
			    "the solver gave up after %llu steps; raise max_steps, or plan fewer "
			    "events",
			    (unsigned long long)plan->max_steps);
	return status;
}

static bool listed_before(const struct item *a, const struct item *b)
{
	if (a->pass != b->pass)
		return a->pass < b->pass;
	if (a->rank != b->rank)
		return a->rank < b->rank;
	return !a->helper != !b->helper ? !a->helper : a->id < b->id;
}

static void order_slots(struct p4pmu_plan *plan)
{
	const struct family *family = plan->request.machine.pmu->family;
	bool ranked = plan->request.target == P4PMU_TARGET_PERF && family->open_rank;

	for (unsigned i = 0; i < plan->item_count; i++) {
		struct item *item = plan->slots[i] = &plan->items[i];

		item->rank = (uint16_t)(ranked ? family->open_rank(&plan->request, item) : 0);
	}
	SORT(item, plan->slots, plan->item_count, listed_before)
}

void p4pmu_resolve(const struct request *request, const struct item *item, struct p4pmu_slot *slot)
{
	const struct family *family = request->machine.pmu->family;

	*slot = (struct p4pmu_slot){ .flags = item->helper ? P4PMU_SLOT_HELPER : 0,
				     .pass = item->pass,
				     .index = item->index,
				     .counter = item->counter,
				     .counter_name = family->counter_name(item->counter) };
	event_export(&slot->event, &item->event);
	family->resolve(request, item, slot);
}

/* Linux picks the counters itself, so ask the model of it which. */
static int follow_linux(const struct request *request, struct item **items, unsigned count,
			struct p4pmu_error *why)
{
	struct p4pmu_config configs[MAX_PASS_ITEMS];
	struct p4pmu_outcome outcomes[MAX_PASS_ITEMS];
	struct p4pmu_slot slot;
	int status;

	for (unsigned i = 0; i < count; i++) {
		p4pmu_resolve(request, items[i], &slot);
		if ((status = p4pmu_encode(event_of(&slot.event), &configs[i], why)))
			return status;
		if (!i && request->branch_filter) {
			configs[0].branch_filter |= request->branch_filter & ~P4PMU_BRANCH_COUNTERS;
			configs[0].flags |= P4PMU_CONFIG_SAMPLES;
		}
	}
	if (!request->branch_filter) {
		for (unsigned i = 0; i < count; i++) {
			if (configs[i].branch_filter) {
				configs[0].branch_filter |= P4PMU_BRANCH_ANY;
				configs[0].flags |= P4PMU_CONFIG_SAMPLES;
			}
		}
	}
	for (int thread = request->machine.flags & P4PMU_MACHINE_HT; thread >= 0; thread--) {
		status = p4pmu_linux_group(&request->machine, configs, count, (unsigned)thread,
					   outcomes, why);
		if (status)
			return p4pmu_verdict_code(status);
	}
	/* The model starts from idle counters; with some reserved, the solver's are nearer. */
	for (unsigned i = 0; i < count && !request->reserved.counters; i++) {
		if (items[i]->event.pin && items[i]->counter != outcomes[i].counter)
			return FAIL(
				why, P4PMU_E_UNSUPPORTED,
				"%s: Linux picks the counter itself, and would give it %d; drop "
				"the pin, or use the msr backend",
				p4pmu_short_name(&items[i]->event).text, (int)outcomes[i].counter);
		items[i]->counter = (uint8_t)outcomes[i].counter;
	}
	return 0;
}

static unsigned pass_length(const struct p4pmu_plan *plan, unsigned first)
{
	unsigned end = first + 1;

	while (end < plan->item_count && plan->slots[end]->pass == plan->slots[first]->pass)
		end++;
	return end - first;
}

int p4pmu_plan_build(struct p4pmu_plan **result, void *memory, size_t size,
		     const struct p4pmu_machine *machine, const struct p4pmu_event *events,
		     size_t count, const struct p4pmu_plan_options *options,
		     struct p4pmu_error *why)
{
	struct p4pmu_plan *plan = memory;
	unsigned threads;
	int status;

	if (result)
		*result = NULL;
	if (!result || !events || !count)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "give at least one event, and a place for the plan");
	if (count > P4PMU_MAX_EVENTS)
		return FAIL(why, P4PMU_E_LIMIT, "a plan holds at most %d events; ask for fewer",
			    P4PMU_MAX_EVENTS);
	if ((status = p4pmu_check_memory(memory, size, p4pmu_plan_size(count), why)) ||
	    (status = read_request(plan, machine, options, &threads, why)))
		return status;
	lay_out(plan, count);
	if ((status = add_events(plan, events, threads, why)) || (status = assign(plan, why)))
		return status;
	order_slots(plan);
	for (unsigned first = 0;
	     plan->request.target == P4PMU_TARGET_PERF && first < plan->item_count;
	     first += pass_length(plan, first))
		if ((status = follow_linux(&plan->request, plan->slots + first,
					   pass_length(plan, first), why)))
			return status;
	*result = plan;
	return 0;
}
