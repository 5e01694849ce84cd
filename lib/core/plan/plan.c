/* From events and options to a plan. */
#include "core/plan/plan.h"

enum { DEFAULT_STEPS = 1000000, SLOTS_PER_EVENT = 1 + P4PMU_MAX_HELPERS };

/* The arrays that divide_memory() puts behind the plan. */
#define BYTES_PER_EVENT                                                                            \
	(SLOTS_PER_EVENT * (sizeof(struct slot) + sizeof(void *)) + sizeof(struct plan_event) +    \
	 2 * sizeof(void *))

_Static_assert(sizeof(struct p4pmu_plan) <= P4PMU_PLAN_SIZE_MAX(0) &&
		       BYTES_PER_EVENT <= P4PMU_PLAN_SIZE_MAX(1) - P4PMU_PLAN_SIZE_MAX(0),
	       "the published ceiling");
_Static_assert(sizeof(struct register_set) <= sizeof(struct p4pmu_registers), "it must fit");

size_t p4pmu_plan_size(size_t events)
{
	return sizeof(struct p4pmu_plan) + MIN(events, P4PMU_MAX_EVENTS) * BYTES_PER_EVENT;
}

static int read_request(struct p4pmu_plan *plan, const struct p4pmu_machine *machine,
			const struct p4pmu_plan_options *given, unsigned *threads,
			struct p4pmu_error *why)
{
	enum {
		FLAGS = P4PMU_PLAN_SPLIT | P4PMU_PLAN_ALLOW_COUNTER1 | P4PMU_PLAN_NO_ALIAS |
			PLAN_UNJUDGED
	};
	struct request *request = &plan->request;
	struct p4pmu_plan_options options;

	if (p4pmu_machine_import(&request->machine, machine, why) ||
	    p4pmu_copy_in(&options, sizeof options, given, "p4pmu_plan_options", why))
		return P4PMU_E_ARGUMENT;
	if (options.target > P4PMU_TARGET_PERF || options.flags & ~(uint32_t)FLAGS)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the plan's target or flags are unknown to libp4pmu %s; upgrade it",
			    P4PMU_VERSION);
	if (!WITH_LINUX_MODEL && options.target == P4PMU_TARGET_PERF)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"this libp4pmu was built without its model of Linux; build it with that "
			"part, or use another target");
	if (!request->machine.pmu->family)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "there are no tables to plan with for this processor; choose a PMU "
			    "that has them");

	unsigned present = request->machine.flags & P4PMU_MACHINE_HT ? 3 : 1;
	if (options.target == P4PMU_TARGET_THREAD0 || options.target == P4PMU_TARGET_THREAD1)
		*threads = 1U << (options.target - P4PMU_TARGET_THREAD0);
	else
		*threads = options.threads ? options.threads : present;
	if (*threads & ~present)
		return FAIL(why, P4PMU_E_INVALID,
			    "this machine has no such thread; describe one with Hyper-Threading");
	request->placer = request->machine.pmu->family->placement;
	request->target = options.target;
	request->flags = options.flags;
	request->sent = request->received = 0;
	request->branch_filter = options.branch_filter;
	memcpy(&request->reserved, &options.reserved, sizeof request->reserved);
	plan->max_steps = options.max_steps ? MIN(options.max_steps, BIT(48)) : DEFAULT_STEPS;
	return 0;
}

static void divide_memory(struct p4pmu_plan *plan, size_t count)
{
	plan->slots = (struct slot *)(plan + 1);
	plan->events = (struct plan_event *)(plan->slots + SLOTS_PER_EVENT * count);
	plan->order = (struct slot **)(plan->events + count);
	plan->queue = (struct plan_event **)(plan->order + SLOTS_PER_EVENT * count);
	plan->first_in_pass = plan->queue + count;
	plan->event_count = (unsigned)count;
	plan->slot_count = 0;
	plan->passes = 1;
	plan->flags = P4PMU_PLAN_IS_FEWEST;
	plan->solver.request = &plan->request;
	plan->solver.steps = plan->solver.count = 0;
	memset(plan->solver.claimant, 0, sizeof plan->solver.claimant);
}

static int assign(struct p4pmu_plan *plan, struct p4pmu_error *why)
{
	p4pmu_rank_slots(plan);
	for (unsigned i = 0; i < MIN(plan->slot_count, SOLVER_SLOTS); i++)
		plan->solver.slots[plan->solver.count++] = plan->order[i];
	renew_budget(plan);
	int status = p4pmu_solve(&plan->solver);

	if (!status)
		p4pmu_solver_keep(&plan->solver, 0);
	else if (plan->request.flags & P4PMU_PLAN_SPLIT)
		status = p4pmu_split(plan, why);
	else if (status == P4PMU_E_CONFLICT)
		status = p4pmu_explain_conflict(plan, plan->event_count, why);
	if (status == P4PMU_E_GAVE_UP)
		return FAIL(why, P4PMU_E_GAVE_UP,
			    "the solver gave up after %llu steps; raise max_steps, or plan fewer "
			    "events",
			    (unsigned long long)plan->max_steps);
	return status;
}

static bool listed_before(const struct slot *a, const struct slot *b)
{
	if (a->pass != b->pass)
		return a->pass < b->pass;
	if (a->rank != b->rank)
		return a->rank < b->rank;
	return !a->helper != !b->helper ? !a->helper : a->id < b->id;
}

/* Sort the slots as p4pmu_plan_slot() lists them. Solving is over, so `rank` is free for this. */
static void order_slots(struct p4pmu_plan *plan)
{
	const struct request *request = &plan->request;
	bool ranked = is_for_perf(request) && request->placer->open_rank;

	for (unsigned i = 0; i < plan->slot_count; i++) {
		struct slot *slot = plan->order[i] = &plan->slots[i];

		slot->rank = (uint16_t)(ranked ? request->placer->open_rank(request, slot) : 0);
	}
	SORT(slot, plan->order, plan->slot_count, listed_before)
}

void p4pmu_resolve(const struct request *request, const struct slot *slot,
		   struct p4pmu_slot *resolved)
{
	const struct family_placement *family = request->placer;

	*resolved = (struct p4pmu_slot){ .flags = slot->helper ? P4PMU_SLOT_HELPER : 0,
					 .pass = slot->pass,
					 .index = slot->index,
					 .counter = slot->counter,
					 .counter_name = family->counter_name(slot->counter) };
	event_export(&resolved->event, &slot->event);
	family->resolve(request, slot, resolved);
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
	divide_memory(plan, count);
	if ((status = p4pmu_add_events(plan, events, threads, why)) || (status = assign(plan, why)))
		return status;
	order_slots(plan);
	if (WITH_LINUX_MODEL && is_judged(&plan->request) &&
	    (status = p4pmu_use_linux_counters(plan, why)))
		return status;
	*result = plan;
	return 0;
}
