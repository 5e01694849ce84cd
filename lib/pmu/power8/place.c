/* POWER8 for the solver: each alternative code is a placement. */
#include "pmu/power8/power8.h"

static const struct {
	const char *register_name, *rule;
} shared_fields[SHARED_FIELDS] = {
	[SHARED_EBB] = { "MMCR0", "either all events of a group use EBB or none does" },
	[SHARED_IFM] = { "MMCRA", "events with bhrb must agree on ifm" },
	[SHARED_L1_QUALIFIER] = { "MMCR1", "L1 events must agree on cache_sel" },
	[SHARED_SAMPLE] = { "MMCRA", "marked events must agree on sample_mode" },
	[SHARED_FABRIC_MATCH] = { "MMCR1", "fabric match events must agree on what they match" },
	[SHARED_THRESHOLD] = { "MMCRA", "events on PMC1-4 must agree on the threshold fields, even "
					"where those are 0" },
	[SHARED_L2_GROUP] = { "MMCRC", "L2 events must agree on cache_sel" },
	[SHARED_L3_BANK0_GROUP] = { "MMCRC",
				    "events of the first L3 bank must agree on cache_sel" },
	[SHARED_L3_BANK1_GROUP] = { "MMCRC",
				    "events of the second L3 bank must agree on cache_sel" },
};

static const char *resource_name(const struct p4pmu_pmu *pmu, unsigned resource)
{
	(void)pmu;
	return resource < SHARED_FIELDS ? shared_fields[resource].register_name : NULL;
}

static const char *resource_rule(unsigned resource)
{
	return shared_fields[resource].rule;
}

static const char *counter_name(unsigned counter)
{
	static const char names[PMC_COUNT][5] = { "PMC1", "PMC2", "PMC3", "PMC4", "PMC5", "PMC6" };

	return names[counter - 1];
}

static int admit(const struct request *request, const struct slot *slot, struct p4pmu_error *why)
{
	(void)slot;
	if (has_resource(&request->reserved, SHARED_EBB))
		return FAIL(why, P4PMU_E_CONFLICT,
			    "MMCR0 starts and stops every counter, and it is reserved; free it");
	if (request->branch_filter && !is_for_perf(request))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "POWER8's branch history is read by an instruction, not through a "
			    "register port; record branches with the perf backend");
	return 0;
}

static unsigned place(const struct request *request, const struct slot *slot, unsigned choice,
		      struct placement *placement)
{
	uint64_t codes[MAX_ALTERNATIVES];
	int count = p4pmu_power8_alternatives(slot->event.config,
					      !(request->flags & P4PMU_PLAN_NO_ALIAS), codes);

	p4pmu_power8_needs(codes[choice], placement);
	/* MMCR1 also holds the selectors of PMC1-4. */
	if (has_resource(&request->reserved, SHARED_L1_QUALIFIER))
		placement->counters &= ~PROGRAMMABLE_PMCS;
	return (unsigned)count;
}

uint64_t p4pmu_power8_code_on(uint64_t code, unsigned counter)
{
	uint64_t codes[MAX_ALTERNATIVES];
	int last = p4pmu_power8_alternatives(code, true, codes) - 1;

	for (int i = 0; i < last; i++) {
		uint64_t pmc = field_get(codes[i], CODE_PMC);

		if (pmc ? pmc == counter : counter <= LAST_PROGRAMMABLE_PMC)
			return codes[i];
	}
	return codes[last];
}

static void resolve(const struct request *request, const struct slot *slot,
		    struct p4pmu_slot *resolved)
{
	struct event *event = event_of(&resolved->event);
	uint64_t code = p4pmu_power8_code_on(event->config, slot->counter);

	/* Linux finds the alternative by itself, and knows when run cycles would not do. */
	if (code == event->config || is_for_perf(request))
		return;
	event->extra = (uint32_t)event->config; /* for p4pmu_power8_plan_mmcr() */
	event->config = code;
	event->generic = 0;
	resolved->flags |= P4PMU_SLOT_SWAPPED;
}

const struct family_placement p4pmu_power8_placement = {
	.admit = admit,
	.place = place,
	.resolve = resolve,
	.counter_name = counter_name,
	.resource_name = resource_name,
	.resource_rule = resource_rule,
};
