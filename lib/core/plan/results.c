/* Reading a plan. */
#include "core/plan/plan.h"

int p4pmu_plan_describe(const struct p4pmu_plan *plan, struct p4pmu_plan_info *info)
{
	struct placement placement;
	struct held used = { 0 };

	if (!plan)
		return P4PMU_E_ARGUMENT;
	for (const struct item *item = plan->items; item < plan->items + plan->item_count; item++) {
		p4pmu_place(&plan->request, item, item->choice, &placement);
		used.counters |= BIT(item->counter);
		for (unsigned i = 0; i < placement.claims; i++)
			if (placement.value[i] && placement.resource[i] < FIRST_PRIVATE_RESOURCE)
				hold_resource(&used, placement.resource[i]);
	}
	struct p4pmu_plan_info ours = { .flags = plan->flags,
					.passes = plan->passes,
					.slots = plan->item_count,
					.steps = plan->solver.steps };
	memcpy(&ours.used, &used, sizeof used);
	return p4pmu_copy_out(info, &ours, sizeof ours);
}

int p4pmu_plan_slot(const struct p4pmu_plan *plan, size_t index, struct p4pmu_slot *slot)
{
	struct p4pmu_slot ours;

	if (!plan)
		return P4PMU_E_ARGUMENT;
	if (index >= plan->item_count)
		return 0;
	p4pmu_resolve(&plan->request, plan->slots[index], &ours);
	return p4pmu_copy_out(slot, &ours, sizeof ours) ? P4PMU_E_ARGUMENT : 1;
}

void p4pmu_plan_pass(const struct p4pmu_plan *plan, unsigned number, struct pass *pass)
{
	pass->request = &plan->request;
	pass->count = 0;
	for (unsigned i = 0; i < plan->item_count && plan->slots[i]->pass <= number; i++)
		if (plan->slots[i]->pass == number)
			pass->items[pass->count++] = plan->slots[i];
}

int p4pmu_plan_writes(const struct p4pmu_plan *plan, unsigned number,
		      struct p4pmu_write list[P4PMU_MAX_WRITES])
{
	struct writes writes = { list, 0 };

	if (!plan || !list || number >= plan->passes || plan->request.target == P4PMU_TARGET_PERF)
		return P4PMU_E_ARGUMENT;
	struct pass pass = { .thread = plan->request.target == P4PMU_TARGET_THREAD1 };
	p4pmu_plan_pass(plan, number, &pass);
	plan->request.machine.pmu->family->emit(&pass, &writes);
	return (int)writes.count;
}
