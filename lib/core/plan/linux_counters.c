/* A plan for perf, replayed through the model of Linux. */
#include "core/plan/plan.h"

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

int p4pmu_use_linux_counters(const struct p4pmu_plan *plan, struct p4pmu_error *why)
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
