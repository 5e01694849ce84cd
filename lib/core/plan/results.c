/* Reading a plan. */
#include "core/plan/plan.h"

int p4pmu_plan_describe(const struct p4pmu_plan *plan, struct p4pmu_plan_info *info)
{
	struct placement placement;
	struct register_set used = { 0 };

	if (!plan)
		return P4PMU_E_ARGUMENT;
	for (const struct slot *slot = plan->slots; slot < plan->slots + plan->slot_count; slot++) {
		p4pmu_place(&plan->request, slot, slot->choice, &placement);
		used.counters |= BIT(slot->counter) | placement.partner;
		for (unsigned i = 0; i < placement.claims; i++)
			if (placement.value[i] && placement.resource[i] < FIRST_PRIVATE_RESOURCE)
				add_resource(&used, placement.resource[i]);
	}
	struct p4pmu_plan_info ours = { .flags = plan->flags,
					.passes = plan->passes,
					.slots = plan->slot_count,
					.steps = plan->solver.steps };
	memcpy(&ours.used, &used, sizeof used);
	return p4pmu_copy_out(info, &ours, sizeof ours);
}

int p4pmu_plan_slot(const struct p4pmu_plan *plan, size_t index, struct p4pmu_slot *resolved)
{
	struct p4pmu_slot ours;

	if (!plan)
		return P4PMU_E_ARGUMENT;
	if (index >= plan->slot_count)
		return 0;
	const struct slot *slot = plan->order[index];
	struct settings settings = plan->events[slot->index].settings;

	/* A helper runs where its event does, and takes no samples. */
	if (slot->helper)
		settings = (struct settings){ .flags = settings.flags & SET_GUEST_AND_HOST };
	p4pmu_resolve(&plan->request, slot, &ours);
	p4pmu_keep_settings((struct host_event *)&ours.event, &settings);
	return p4pmu_copy_out(resolved, &ours, sizeof ours) ? P4PMU_E_ARGUMENT : 1;
}

int p4pmu_load_pass(const struct p4pmu_plan *plan, unsigned number, struct pass *pass,
		    struct p4pmu_write list[P4PMU_MAX_WRITES], struct p4pmu_error *why)
{
	struct writes writes = { list, 0 };

	pass->request = &plan->request;
	pass->count = 0;
	for (unsigned i = 0; i < plan->slot_count && plan->order[i]->pass <= number; i++)
		if (plan->order[i]->pass == number)
			pass->slots[pass->count++] = plan->order[i];
	driver_of(plan->request.machine.pmu)->list_writes(pass, &writes);
	if (writes.count > P4PMU_MAX_WRITES)
		return FAIL(why, P4PMU_E_LIMIT,
			    "the pass needs more than %d register writes; count fewer events",
			    P4PMU_MAX_WRITES);
	return (int)writes.count;
}

int p4pmu_plan_writes(const struct p4pmu_plan *plan, unsigned number,
		      struct p4pmu_write list[P4PMU_MAX_WRITES])
{
	if (!plan || !list || number >= plan->passes || is_for_perf(&plan->request))
		return P4PMU_E_ARGUMENT;
	if (!driver_of(plan->request.machine.pmu))
		return P4PMU_E_UNSUPPORTED;
	struct pass pass = { .thread = plan->request.target == P4PMU_TARGET_THREAD1 };
	return p4pmu_load_pass(plan, number, &pass, list, NULL);
}
