/* What Linux 6.12 does with a config that is opened alone. The checks come in the kernel's order,
 * so the first that fails gives its errno. */
#include "pmu/evtsel/linux.h"

enum { CODE_ARM_CHAIN = 0x1e };

static bool is_generic(const struct p4pmu_config *config)
{
	return config->type == TYPE_HARDWARE || config->type == TYPE_CACHE;
}

/* The high half of a generic config is a PMU's type. Linux passes over one that does not exist. */
static bool names_other_pmu(uint64_t type)
{
	return type == TYPE_SOFTWARE || type == TYPE_TRACEPOINT || type == TYPE_BREAKPOINT;
}

static uint64_t own_config(const struct p4pmu_config *config)
{
	return is_generic(config) ? (uint32_t)config->config : config->config;
}

struct member p4pmu_evtsel_member(const struct p4pmu_machine *machine,
				  const struct p4pmu_config *config)
{
	const struct p4pmu_pmu *pmu = machine->pmu;
	const struct event_list *list = model_of(pmu)->events;
	bool is_intel = layout_of(pmu)->vendor == VENDOR_INTEL;
	struct member member = {
		.config = config->config & (config_bits(pmu) | (is_intel ? EVTSEL_ANY : 0)),
		.value = config->config1,
		.filter = p4pmu_evtsel_lbr_levels(config->branch_filter, config->flags),
		.logs = config->branch_filter & P4PMU_BRANCH_COUNTERS,
		.records = config->branch_filter & ~(BRANCH_LEVELS | P4PMU_BRANCH_COUNTERS),
	};

	if (is_generic(config)) {
		unsigned row = list->generic[generic_index(config->type, own_config(config))];

		member.meaningless = row == MEANINGLESS;
		member.absent = !row || member.meaningless;
		member.config = member.absent ? 0 : config_at(list->catalogue, row);
		if (is_intel)
			member.value = member.absent ? 0 : traits_at(list->catalogue, row)->value;
	}
	const struct event event = { .pmu = pmu,
				     .config = member.config,
				     .config1 = member.value,
				     .precise = (uint8_t)config->precise,
				     .flags = member.logs ? EVENT_LOGS : 0 };

	member.extra = extra_of(pmu, member.config);
	member.is_metric = is_metric(pmu, member.config) && config->config <= EVTSEL_CODE;
	member.halves = p4pmu_evtsel_halves(machine, &event);
	member.takes_pair = p4pmu_evtsel_takes_pair(&event);
	member.counters = p4pmu_evtsel_counters(machine, &event);
	if (is_intel && (member.config & ~EVTSEL_ANY) == CODE_GUEST_LBR)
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
	if (is_generic(config) && names_other_pmu(config->config >> 32))
		return VERDICT(why, P4PMU_LINUX_ENOENT,
			       "config bits 32-63 name another PMU than the core's; clear them");
	return P4PMU_LINUX_OK;
}

static int judge_precision(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
			   const struct member *member, struct p4pmu_error *why)
{
	if (!config->precise || has_quirk(machine->pmu, PRECISE_IS_IGNORED))
		return P4PMU_LINUX_OK;
	if (config->precise > max_precise(machine))
		return VERDICT(why, P4PMU_LINUX_EOPNOTSUPP,
			       "this PMU is not that precise; drop a p");
	if (has_quirk(machine->pmu, PRECISE_IS_IBS) && !member->counters)
		return VERDICT(why, P4PMU_LINUX_EOPNOTSUPP,
			       "only cycles and retired ops (0xc1) can be precise; drop the p");
	if (has_quirk(machine->pmu, PRECISE_IS_IBS) && config->flags & EVENT_EXCLUDES)
		return VERDICT(
			why, P4PMU_LINUX_EINVAL,
			"a precise event goes to IBS, which has no privilege levels; drop :u "
			"and :k, or the p");
	if (!(config->flags & P4PMU_CONFIG_SAMPLES))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       ":p is only for sampling; drop it to count");
	if (config->precise > 1 && config->branch_filter &&
	    has_quirk(machine->pmu, LBR_FIXES_SKID) &&
	    (!(member->filter & P4PMU_BRANCH_ANY) ||
	     (member->filter ^ ~config->flags) & (P4PMU_BRANCH_USER | P4PMU_BRANCH_KERNEL)))
		return VERDICT(why, P4PMU_LINUX_EOPNOTSUPP,
			       ":pp needs every branch of the event's levels on this core; use the "
			       "filter `any`, or :p");
	return P4PMU_LINUX_OK;
}

static int judge_event(const struct p4pmu_config *config, const struct member *member,
		       struct p4pmu_error *why)
{
	if (member->absent)
		return VERDICT(
			why, member->meaningless ? P4PMU_LINUX_EINVAL : P4PMU_LINUX_ENOENT,
			"Linux has no event for this generic config here; name one of the PMU's");
	if (!member->extra || register_takes(member->extra, member->value))
		return P4PMU_LINUX_OK;

	uint64_t valid = member->extra->valid;
	p4pmu_error_set(why, p4pmu_verdict_code(P4PMU_LINUX_EINVAL), "%s lacks bits %#llx of ",
			register_of(member->extra)->name,
			(unsigned long long)(member->value & ~valid));
	if (is_generic(config))
		p4pmu_error_append(why,
				   "Linux's own value for this event; use OFFCORE_RESPONSE:%#llx",
				   (unsigned long long)(member->value & valid));
	else
		p4pmu_error_append(why, "config1; clear them, or name a register that has them");
	p4pmu_error_register(why, register_of(member->extra)->name);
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

static int judge_modifiers(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
			   const struct member *member, struct p4pmu_error *why)
{
	const struct p4pmu_pmu *pmu = machine->pmu;
	/* Even one of level 2, on a core that has only level 1. */
	bool like_metric = (member->config & EVTSEL_CODE & ~BITS(10, 8)) == CODE_FIRST_METRIC;
	bool has_metrics = p4pmu_evtsel_present(machine) & METRIC_COUNTERS;

	if (has_metrics && (like_metric || is_slots(pmu, member->config)) &&
	    (config->config1 || config->config2 ||
	     config->config & (EVTSEL_FILTERS | EVTSEL_TSX | EVTSEL_ANY | EVTSEL_PIN)))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "slots and the top-down metrics take no modifiers; drop them");
	if (member->is_metric && config->flags & P4PMU_CONFIG_SAMPLES)
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "a top-down metric cannot sample; count it");
	if (member->config & EVTSEL_ANY && paranoid_above(machine, 0))
		return VERDICT(why, P4PMU_LINUX_EACCES,
			       "any-thread counting needs perf_event_paranoid 0; run sysctl "
			       "kernel.perf_event_paranoid=0 as root");
	if (member->config & EVTSEL_TSX & core_of(pmu)->optional_bits &&
	    (member->config & EVTSEL_ANY || config->precise))
		return VERDICT(why, P4PMU_LINUX_EOPNOTSUPP,
			       "in_tx and in_tx_cp exclude any and :p; drop one of them");
	if (layout_of(pmu)->vendor == VENDOR_ARM && member->config == CODE_ARM_CHAIN)
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "Linux keeps CHAIN to itself; add :long to the event to be chained");
	if (member->takes_pair && member->value & ARM_RDPMC & layout_of(pmu)->config1 &&
	    !(member->counters & FIXED_COUNTERS))
		return VERDICT(
			why, P4PMU_LINUX_EOPNOTSUPP,
			"a chained pair cannot be read from user mode; drop :long or :rdpmc");
	return P4PMU_LINUX_OK;
}

/* Why an event that opens is wrong, or NULL. */
static const char *find_miscount(const struct p4pmu_pmu *pmu, const struct member *member)
{
	if ((member->config & EVTSEL_CODE) == CODE_FIXED2 && member->counters & GENERAL_COUNTERS &&
	    layout_of(pmu)->vendor == VENDOR_INTEL)
		return "Linux puts 0x300 with these modifiers on a general counter, where it "
		       "selects "
		       "nothing; use 0x13c";
	if (member->counters & METRIC_COUNTERS && !member->is_metric)
		return "with bits above 15, Linux does not tie a top-down metric to slots; clear "
		       "them";
	if (has_quirk(pmu, NEWER_THAN_LINUX) &&
	    (member->extra || member->config & EVTSEL_VERSION_6))
		return "Linux 6.12 does not know this processor, and drops this event's extra "
		       "register, umask2 or eq; use a later kernel";
	if (member->config & EVTSEL_VERSION_6 & core_of(pmu)->optional_bits &&
	    member->counters & FIXED_COUNTERS)
		return "Linux puts it on a fixed counter, which has no umask2 or eq; drop those";
	return NULL;
}

static int judge_open(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
		      unsigned thread, struct p4pmu_error *why)
{
	struct member member = p4pmu_evtsel_member(machine, config);
	int verdict;

	(void)thread;
	if ((verdict = judge_attr(machine, config, &member, why)) ||
	    (verdict = judge_precision(machine, config, &member, why)) ||
	    (verdict = judge_event(config, &member, why)) ||
	    (verdict = judge_branches(machine, config, &member, why)) ||
	    (verdict = judge_modifiers(machine, config, &member, why)))
		return verdict;
	if (!member.counters)
		return VERDICT(
			why, P4PMU_LINUX_EINVAL,
			"no counter takes this event with these modifiers; drop the p or :log");
	const char *miscount = find_miscount(machine->pmu, &member);

	return miscount ? VERDICT(why, P4PMU_LINUX_MISCOUNTS, "%s", miscount) : P4PMU_LINUX_OK;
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
	.group = p4pmu_evtsel_judge_group,
	.encode = encode,
};
