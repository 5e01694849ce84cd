/* What Linux 6.12 does with a config or a group. The checks come in the kernel's order, so the
 * first that fails gives its errno. PEBS is taken to be available. */
#include "pmu/evtsel/evtsel.h"

/* A pseudo-event with which KVM reserves the branch stack. It has a counter number to itself. */
enum { CODE_GUEST_LBR = 0x1b00, COUNTER_GUEST_LBR = 58 };
enum { TYPE_BREAKPOINT = 5 };

/* A member as the kernel holds it. */
struct member {
	uint64_t config, value, counters;
	uint64_t filter; /* with its levels */
	enum resource extra;
	bool meaningless; /* a generic config that Linux refuses with EINVAL */
	bool logs;
	bool records; /* it sets up the branch stack */
};

/* The high half of a generic config is a PMU's type. Linux passes over one that does not exist. */
static bool names_other_pmu(uint64_t type)
{
	return type == TYPE_SOFTWARE || type == TYPE_TRACEPOINT || type == TYPE_BREAKPOINT;
}

static uint64_t own_config(const struct p4pmu_config *config)
{
	return config->type == TYPE_RAW ? config->config : (uint32_t)config->config;
}

static struct member member_of(const struct p4pmu_machine *machine,
			       const struct p4pmu_config *config)
{
	const struct model *model = model_of(machine->pmu);
	struct member member = {
		.config = config->config & (EVTSEL_CODE | EVTSEL_MODIFIERS),
		.value = config->config1,
		.filter = p4pmu_evtsel_lbr_levels(config->branch_filter, config->flags),
		.logs = config->branch_filter & P4PMU_BRANCH_COUNTERS,
		.records = config->branch_filter & ~(BRANCH_LEVELS | P4PMU_BRANCH_COUNTERS),
	};

	if (config->type != TYPE_RAW) {
		const struct generic_row *generic =
			find_generic(model->catalogue->generic, config->type, own_config(config));

		member.config = generic->config;
		member.value = generic->offcore;
		member.meaningless = generic->meaningless;
	}
	member.extra = extra_of(model, member.config);
	member.counters =
		p4pmu_evtsel_counters(machine, member.config, config->precise, member.logs);
	if ((member.config & ~EVTSEL_ANY) == CODE_GUEST_LBR)
		member.counters = config->precise || member.logs ? 0 : BIT(COUNTER_GUEST_LBR);
	return member;
}

static int judge_attr(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
		      const struct member *member, struct p4pmu_error *why)
{
	uint64_t filter = config->branch_filter;

	if (filter && (filter >= 2 * P4PMU_BRANCH_COUNTERS || !(filter & ~BRANCH_LEVELS)))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "the branch filter has unknown bits or only levels; try `any`");
	if (filter && member->filter & (P4PMU_BRANCH_KERNEL | P4PMU_BRANCH_HV) &&
	    paranoid_above(machine, 1))
		return VERDICT(why, P4PMU_LINUX_EACCES,
			       "kernel branches need perf_event_paranoid 1 or CAP_PERFMON; "
			       "let the branch filter name `u` alone");
	if (config->type != TYPE_RAW && names_other_pmu(config->config >> 32))
		return VERDICT(why, P4PMU_LINUX_ENOENT,
			       "config bits 32-63 name another PMU than the core's; clear them");
	if (config->precise > model_of(machine->pmu)->max_precise)
		return VERDICT(why, P4PMU_LINUX_EOPNOTSUPP,
			       "this PMU is not that precise; drop a p");
	if (config->precise && !(config->flags & P4PMU_CONFIG_SAMPLES))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       ":p is only for sampling; drop it to count");
	return P4PMU_LINUX_OK;
}

static int judge_event(const struct model *model, const struct p4pmu_config *config,
		       const struct member *member, struct p4pmu_error *why)
{
	if (config->type != TYPE_RAW && !member->config)
		return VERDICT(
			why, member->meaningless ? P4PMU_LINUX_EINVAL : P4PMU_LINUX_ENOENT,
			"Linux has no event for this generic config here; name one of the PMU's");
	if (member->extra == NO_EXTRA || register_takes(model, member->extra, member->value))
		return P4PMU_LINUX_OK;

	uint64_t valid = model->extra_valid[member->extra];
	p4pmu_error_set(why, p4pmu_verdict_code(P4PMU_LINUX_EINVAL), "%s lacks bits %#llx of ",
			p4pmu_evtsel_extras[member->extra].name,
			(unsigned long long)(member->value & ~valid));
	if (config->type == TYPE_RAW)
		p4pmu_error_append(why, "config1; clear them, or name a register that has them");
	else
		p4pmu_error_append(why,
				   "Linux's own value for this event; use OFFCORE_RESPONSE:%#llx",
				   (unsigned long long)(member->value & valid));
	p4pmu_error_register(why, p4pmu_evtsel_extras[member->extra].name);
	return P4PMU_LINUX_EINVAL;
}

static int judge_branches(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
			  const struct member *member, struct p4pmu_error *why)
{
	if (member->logs) {
		const char *reason = p4pmu_evtsel_why_no_logging(machine, own_config(config));

		if (reason && log_counters(machine) && config->type == TYPE_CACHE)
			reason = "Linux lets no generic cache miss log; give its raw config";
		if (!reason && member->filter & P4PMU_BRANCH_CALL_STACK)
			reason = LOG_WITH_CALL_STACK;
		if (reason)
			return VERDICT(why, P4PMU_LINUX_EINVAL, "%s", reason);
	}
	return member->records ? p4pmu_evtsel_lbr_judge(machine, member->filter, why)
			       : P4PMU_LINUX_OK;
}

static int judge_open(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
		      unsigned thread, struct p4pmu_error *why)
{
	struct member member = member_of(machine, config);
	int verdict = judge_attr(machine, config, &member, why);

	(void)thread;
	if (verdict == P4PMU_LINUX_OK)
		verdict = judge_event(model_of(machine->pmu), config, &member, why);
	if (verdict == P4PMU_LINUX_OK)
		verdict = judge_branches(machine, config, &member, why);
	if (verdict != P4PMU_LINUX_OK)
		return verdict;
	if (member.config & EVTSEL_ANY && paranoid_above(machine, 0))
		return VERDICT(why, P4PMU_LINUX_EACCES,
			       "any-thread counting needs perf_event_paranoid 0; run sysctl "
			       "kernel.perf_event_paranoid=0 as root");
	if (!member.counters)
		return VERDICT(
			why, P4PMU_LINUX_EINVAL,
			"no counter takes this event with these modifiers; drop the p or :log");
	if ((member.config & EVTSEL_CODE) == CODE_FIXED2 && member.counters & GENERAL_COUNTERS)
		return VERDICT(why, P4PMU_LINUX_MISCOUNTS,
			       "Linux puts 0x300 with these modifiers on a general counter, "
			       "where it selects nothing; use 0x13c");
	return P4PMU_LINUX_OK;
}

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
static enum resource take_registers(const struct model *model, struct shared_registers *shared,
				    const struct member *member)
{
	enum resource extra = member->extra;

	if (member->counters == BIT(COUNTER_GUEST_LBR))
		return RESOURCES;
	if (extra != NO_EXTRA && !take_register(shared, extra, member->value)) {
		enum resource other = other_offcore(extra);

		if (!is_offcore(extra) || !register_takes(model, other, member->value) ||
		    !take_register(shared, other, member->value))
			return extra;
	}
	if (member->records &&
	    !take_register(shared, BRANCH_STACK, p4pmu_evtsel_lbr_selection(model, member->filter)))
		return BRANCH_STACK;
	return RESOURCES;
}

/* The members with the fewest counters choose first, and take a fixed one if they can. */
static bool assign_counters(const struct member *members, size_t count, uint8_t *counters)
{
	uint64_t used = 0;

	for (unsigned weight = 1; weight <= MAX_GENERAL + 1; weight++) {
		for (size_t i = 0; i < count; i++) {
			uint64_t unused = members[i].counters & ~used;

			if (bit_count(members[i].counters) != weight)
				continue;
			if (!unused)
				return false;
			if (unused & ~GENERAL_COUNTERS)
				unused &= ~GENERAL_COUNTERS;
			counters[i] = (uint8_t)lowest_bit(unused);
			used |= BIT(counters[i]);
		}
	}
	return true;
}

static int judge_group(const struct p4pmu_machine *machine, const struct p4pmu_config *configs,
		       size_t count, bool leads, unsigned thread, struct p4pmu_outcome *outcomes,
		       struct p4pmu_error *why)
{
	struct member members[MAX_GENERAL + FIXED_COUNT];
	uint8_t counters[ARRAY_SIZE(members)] = { 0 };
	struct shared_registers shared = { 0 };

	(void)thread;
	if (!count || count > bit_count(machine->pmu->counters))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "the group has more events than the PMU has counters; split it");
	for (size_t i = 0; i < count; i++) {
		members[i] = member_of(machine, &configs[i]);
		enum resource clash = take_registers(model_of(machine->pmu), &shared, &members[i]);

		if (clash == RESOURCES)
			continue;
		const char *name = p4pmu_evtsel_placement.resource_name(machine->pmu, clash);
		p4pmu_error_set(
			why, p4pmu_verdict_code(P4PMU_LINUX_EINVAL),
			"an earlier member holds %s at another value; reorder or split the group",
			name);
		p4pmu_error_register(why, name);
		return P4PMU_LINUX_EINVAL;
	}

	int verdict = judge_logging(members, count, leads, why);
	if (verdict != P4PMU_LINUX_OK)
		return verdict;
	if (!assign_counters(members, count, counters))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "the group leaves no counter that this event can use; split it");
	for (size_t i = 0; i < count; i++)
		outcomes[i].counter = counters[i];
	return P4PMU_LINUX_OK;
}

static int encode(const struct event *event, struct p4pmu_config *config, struct p4pmu_error *why)
{
	(void)why;
	if (event->precise) /* Linux takes :p only with a period */
		config->flags |= P4PMU_CONFIG_SAMPLES;
	/* Linux takes the "miss" bit of a logging cache event for a counter filter. */
	if (event->flags & EVENT_LOGS && config->type == TYPE_CACHE) {
		config->type = TYPE_RAW;
		config->config = event->config;
		config->config1 = event->config1;
	}
	return 0;
}

const struct family_linux p4pmu_evtsel_linux = {
	.open = judge_open,
	.group = judge_group,
	.encode = encode,
};
