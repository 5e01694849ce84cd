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
	bool ranked = request->target == P4PMU_TARGET_PERF && request->placer->open_rank;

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

/* Have a pass judged as one group on every thread. `outcomes` are left as on thread 0. */
static int judge_pass(const struct request *request, struct slot *const *slots, unsigned count,
		      struct p4pmu_outcome *outcomes, struct p4pmu_error *why)
{
	struct p4pmu_config configs[MAX_PASS_SLOTS];
	struct p4pmu_slot resolved;
	bool logs = false;
	int status;

	for (unsigned i = 0; i < count; i++) {
		p4pmu_resolve(request, slots[i], &resolved);
		if ((status = p4pmu_encode(event_of(&resolved.event), &configs[i], why)))
			return status;
		logs |= configs[i].branch_filter != 0;
	}
	/* The leader samples the branch stack, for the whole group. */
	if (count && (request->branch_filter || logs)) {
		configs[0].branch_filter |=
			request->branch_filter ? request->branch_filter & ~P4PMU_BRANCH_COUNTERS
					       : P4PMU_BRANCH_ANY;
		configs[0].flags |= P4PMU_CONFIG_SAMPLES;
	}
	for (int thread = !!(request->machine.flags & P4PMU_MACHINE_HT); thread >= 0; thread--)
		if ((status = p4pmu_linux_group(&request->machine, configs, count, (unsigned)thread,
						outcomes, why)))
			return p4pmu_verdict_code(status);
	return 0;
}

/* Linux picks the counters itself, so a plan for it shows those that the model of Linux picks. */
static int use_linux_counters(const struct p4pmu_plan *plan, struct p4pmu_error *why)
{
	const struct request *request = &plan->request;
	struct slot **end = plan->order + plan->slot_count;
	struct p4pmu_outcome outcomes[MAX_PASS_SLOTS];
	unsigned count;

	for (struct slot **slots = plan->order; slots < end; slots += count) {
		for (count = 1; slots + count < end && slots[count]->pass == slots[0]->pass;)
			count++;
		int status = judge_pass(request, slots, count, outcomes, why);
		if (status)
			return status;
		/* The model knows no reserved counters, so then the solver's are nearer. */
		if (request->reserved.counters || !linux_model_of(request->machine.pmu))
			continue;
		for (unsigned i = 0; i < count; i++) {
			if (slots[i]->event.pin && slots[i]->counter != outcomes[i].counter)
				return FAIL(
					why, P4PMU_E_UNSUPPORTED,
					"%s: Linux picks the counter itself, and would give it %d; "
					"drop the pin, or use the msr backend",
					p4pmu_short_name(&slots[i]->event).text,
					(int)outcomes[i].counter);
			slots[i]->counter = (uint8_t)outcomes[i].counter;
		}
	}
	return 0;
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
	if (plan->request.target == P4PMU_TARGET_PERF && (status = use_linux_counters(plan, why)))
		return status;
	*result = plan;
	return 0;
}
