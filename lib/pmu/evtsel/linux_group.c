/* What Linux 6.12 does with a group, each of whose members opens alone. */
#include "pmu/evtsel/linux.h"

static int judge_logging(const struct member *members, size_t count, bool leads,
			 struct p4pmu_error *why)
{
	if (!members[count - 1].logs)
		return P4PMU_LINUX_OK;
	for (size_t i = 0; i < count; i++)
		if (members[i].filter & P4PMU_BRANCH_CALL_STACK)
			return VERDICT(why, P4PMU_LINUX_EINVAL, "%s", LOG_WITH_CALL_STACK);
	if (!leads || !members[0].records)
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "an event logs only in a group whose leader samples the branch "
			       "stack; give the leader a branch filter such as `any`");
	return P4PMU_LINUX_OK;
}

/* The shared registers, first come first served. */
struct shared_registers {
	uint64_t value[RESOURCES];
	bool taken[RESOURCES];
};

static bool take_register(struct shared_registers *shared, enum resource resource, uint64_t value)
{
	if (shared->taken[resource] && shared->value[resource] != value)
		return false;
	shared->taken[resource] = true;
	shared->value[resource] = value;
	return true;
}

/* The resource that the member cannot have, or RESOURCES. */
static enum resource take_registers(const struct p4pmu_pmu *pmu, struct shared_registers *shared,
				    const struct member *member)
{
	const struct extra_use *extra = member->extra, *twin = twin_of(extra);

	if (member->counters == BIT(COUNTER_GUEST_LBR))
		return RESOURCES;
	if (extra && !take_register(shared, extra->resource, member->value) &&
	    !(register_takes(twin, member->value) &&
	      take_register(shared, twin->resource, member->value)))
		return extra->resource;
	if (member->records &&
	    !take_register(shared, BRANCH_STACK, p4pmu_evtsel_lbr_selection(pmu, member->filter)))
		return BRANCH_STACK;
	return RESOURCES;
}

static int judge_registers(const struct p4pmu_pmu *pmu, const struct member *members, size_t count,
			   struct p4pmu_error *why)
{
	struct shared_registers shared = { 0 };

	for (size_t i = 0; i < count; i++) {
		enum resource clash = take_registers(pmu, &shared, &members[i]);

		if (clash == RESOURCES)
			continue;
		const char *name = p4pmu_evtsel_resource_name(pmu, clash);
		p4pmu_error_set(
			why, p4pmu_verdict_code(P4PMU_LINUX_EINVAL),
			"an earlier member holds %s at another value; reorder or split the group",
			name);
		p4pmu_error_register(why, name);
		return P4PMU_LINUX_EINVAL;
	}
	return P4PMU_LINUX_OK;
}

/* A member takes a fixed counter if it can, and else the lowest. False if none is free. */
static bool take_counter(const struct member *member, uint64_t *unused, int32_t *counter)
{
	uint64_t free = member->counters & *unused;
	bool is_pair = member->takes_pair && !(free & ~GENERAL_COUNTERS);

	if (free & ~GENERAL_COUNTERS)
		free &= ~GENERAL_COUNTERS;
	if (is_pair)
		free &= *unused >> 1 & UINT64_MAX / 3;
	if (!free)
		return false;
	*counter = (int32_t)lowest_bit(free);
	*unused &= ~((is_pair ? BITS(1, 0) : 1) << lowest_bit(free));
	return true;
}

/* On x86, the members with the fewest counters choose first. */
static bool assign_counters(const struct p4pmu_machine *machine, const struct member *members,
			    size_t count, struct p4pmu_outcome *outcomes)
{
	uint64_t unused = p4pmu_evtsel_present(machine) | BIT(COUNTER_GUEST_LBR);
	bool in_order = has_quirk(machine->pmu, FIRST_COME);

	for (unsigned weight = 1, left = (unsigned)count; left; weight++) {
		for (size_t i = 0; i < count; i++) {
			if (!in_order && bit_count(members[i].counters) != weight)
				continue;
			if (!take_counter(&members[i], &unused, &outcomes[i].counter))
				return false;
			left--;
		}
	}
	return true;
}

/* Linux opens such a group, as it applies SMT_ERRATUM only when it schedules one. */
static bool never_runs(const struct p4pmu_machine *machine, const struct member *members,
		       size_t count, const struct p4pmu_outcome *outcomes)
{
	unsigned general = 0;
	bool halved = false;

	for (size_t i = 0; i < count; i++) {
		general += outcomes[i].counter < FIXED_BASE;
		halved |= members[i].halves;
	}
	return halved && general > bit_count(p4pmu_evtsel_present(machine) & GENERAL_COUNTERS) / 2;
}

/* Linux does not know all of the vendor's limits. */
static void judge_limit(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
			const struct member *member, struct p4pmu_outcome *outcome,
			struct p4pmu_error *why)
{
	struct event event = { .pmu = machine->pmu,
			       .config = member->config,
			       .config1 = member->extra ? member->value : 0,
			       .precise = (uint8_t)config->precise };

	if (outcome->verdict || !outcome->counter || outcome->counter >= FIXED_BASE ||
	    is_offcore(member->extra) || layout_of(machine->pmu)->vendor != VENDOR_INTEL ||
	    !is_advisory(machine->pmu))
		return;
	event.row = p4pmu_evtsel_find_row(&event);
	uint64_t limit = p4pmu_evtsel_kept_limit(machine, &event);

	if (limit && !(limit >> outcome->counter & 1))
		outcome->verdict = VERDICT(
			why, P4PMU_LINUX_MISCOUNTS,
			"Linux puts %s%s%s on counter %d, where Intel does not allow it; open it "
			"earlier, or split the group",
			base_name(catalogue_of(&event), event.row),
			catalogue_of(&event)->rows[event.row].name ? "." : "",
			mask_name(catalogue_of(&event), event.row), (int)outcome->counter);
}

int p4pmu_evtsel_judge_group(const struct p4pmu_machine *machine,
			     const struct p4pmu_config *configs, size_t count, bool leads,
			     unsigned thread, struct p4pmu_outcome *outcomes,
			     struct p4pmu_error *why)
{
	const struct p4pmu_pmu *pmu = machine->pmu;
	struct member members[MAX_PASS_SLOTS];
	int verdict;

	(void)thread;
	if (!count || count > MIN(bit_count(p4pmu_evtsel_present(machine)), ARRAY_SIZE(members)))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "the group has more events than the PMU has counters; split it");
	for (size_t i = 0; i < count; i++)
		members[i] = p4pmu_evtsel_member(machine, &configs[i]);
	if (members[count - 1].is_metric && (!leads || !is_slots(pmu, members[0].config) ||
					     configs[0].flags & P4PMU_CONFIG_SAMPLES))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "a top-down metric needs slots, not sampling, as the leader of its "
			       "group; put slots first");
	if (count > 1 && has_quirk(pmu, PRECISE_IS_IBS) &&
	    (configs[0].precise || configs[count - 1].precise))
		return VERDICT(
			why, P4PMU_LINUX_EINVAL,
			"a precise event goes to IBS, and joins no group of counters; split it");
	if ((verdict = judge_registers(pmu, members, count, why)) ||
	    (verdict = judge_logging(members, count, leads, why)))
		return verdict;
	if (!assign_counters(machine, members, count, outcomes))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "the group leaves no counter that this event can use; split it");
	bool idle = never_runs(machine, members, count, outcomes);

	for (size_t i = 0; i < count; i++)
		if (idle)
			outcomes[i] = (struct p4pmu_outcome){ P4PMU_LINUX_MISCOUNTS, -1 };
		else
			judge_limit(machine, &configs[i], &members[i], &outcomes[i], why);
	if (idle)
		return VERDICT(why, P4PMU_LINUX_MISCOUNTS,
			       "the group opens but never runs, as an erratum leaves a thread half "
			       "its general counters beside events 0xd0 to 0xd3; split it");
	return P4PMU_LINUX_OK;
}
