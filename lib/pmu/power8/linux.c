/* What Linux 6.12 makes of POWER8 events, opened for a task. */
#include "pmu/power8/power8.h"

static const struct generic_row *generic_of(const struct p4pmu_config *config)
{
	return &p4pmu_power8_catalogue.generic[generic_index(config->type, config->config)];
}

static uint64_t code_of(const struct p4pmu_config *config)
{
	return config->type == TYPE_RAW ? config->config : generic_of(config)->config;
}

static int judge_open(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
		      unsigned thread, struct p4pmu_error *why)
{
	uint64_t code = code_of(config);
	bool meaningless = config->type == TYPE_CACHE && generic_of(config)->meaningless;
	uint64_t branches = config->branch_filter & ~(uint64_t)BRANCH_LEVELS;

	(void)machine, (void)thread;
	if (config->type != TYPE_RAW && !code)
		return VERDICT(why, meaningless ? P4PMU_LINUX_EINVAL : P4PMU_LINUX_EOPNOTSUPP,
			       "Linux has no POWER8 event for this generic one; name a PM_ event");
	if ((code & CODE_EBB) && ((config->flags & P4PMU_CONFIG_SAMPLES) || branches))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "Linux does not sample an EBB event; drop the period or ebb");
	if (branches && branches != P4PMU_BRANCH_ANY && branches != P4PMU_BRANCH_ANY_CALL)
		return VERDICT(why, P4PMU_LINUX_EOPNOTSUPP,
			       "POWER8 records either every branch or calls; use any or any_call");
	if (p4pmu_power8_validate(code, why))
		return P4PMU_LINUX_EINVAL;
	if (is_l2_or_l3(code) && (code & CODE_CACHE_GROUP))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "its L2 or L3 group is chosen in MMCRC, which Linux leaves at 0; "
			       "only a hypervisor can count it, with the driver");
	return P4PMU_LINUX_OK;
}

/* A group, as Linux fills it. */
struct group {
	uint64_t named_pmcs;
	unsigned programmable; /* how many members need one of PMC1-4 */
	unsigned claimed;      /* a bit for each shared field that has its value */
	uint64_t value[SHARED_FIELDS];
};

/* NULL if the code joins; otherwise the rule that it breaks. */
static const char *join(struct group *group, uint64_t code)
{
	struct placement needs = { 0 };
	uint64_t pmc = field_get(code, CODE_PMC);

	p4pmu_power8_needs(code, &needs);
	if (pmc && (group->named_pmcs & BIT(pmc)))
		return "two events need the same PMC";
	group->named_pmcs |= BIT(pmc);
	if (pmc <= LAST_PROGRAMMABLE_PMC && ++group->programmable > LAST_PROGRAMMABLE_PMC)
		return "more than four events need PMC1-4";
	for (unsigned i = 0; i < needs.claims; i++) {
		unsigned field = needs.resource[i];

		if ((group->claimed >> field & 1) && group->value[field] != needs.value[i])
			return p4pmu_power8_placement.resource_rule(field);
		group->claimed |= 1U << field;
		group->value[field] = needs.value[i];
	}
	return NULL;
}

/* Put the first alternatives that fit in place of the codes; the last code varies fastest. */
static bool choose(const struct group *so_far, uint64_t *codes, size_t count)
{
	uint64_t options[MAX_ALTERNATIVES];

	if (!count)
		return true;
	for (int i = 0, n = p4pmu_power8_alternatives(codes[0], true, options); i < n; i++) {
		struct group group = *so_far;

		if (!join(&group, options[i]) && choose(&group, codes + 1, count - 1)) {
			codes[0] = options[i];
			return true;
		}
	}
	return false;
}

static void assign_counters(const uint64_t *codes, size_t count, struct p4pmu_outcome *outcomes)
{
	uint64_t free = ALL_PMCS;

	for (size_t i = 0; i < count; i++)
		free &= ~BIT(field_get(codes[i], CODE_PMC));
	for (size_t i = 0; i < count; i++) {
		unsigned pmc = (unsigned)field_get(codes[i], CODE_PMC);

		pmc = pmc ? pmc : lowest_bit(free);
		free &= ~BIT(pmc);
		outcomes[i].counter = (int32_t)pmc;
	}
}

static int explain_refusal(const uint64_t *codes, size_t count, struct p4pmu_error *why)
{
	struct group group = { 0 };
	const char *rule = NULL;

	for (size_t i = 0; i < count && !rule; i++)
		rule = join(&group, codes[i]);
	return VERDICT(why, P4PMU_LINUX_EINVAL,
		       "%s, and no alternative code helps; open it in another group", rule);
}

static int judge_group(const struct p4pmu_machine *machine, const struct p4pmu_config *configs,
		       size_t count, bool leads, unsigned thread, struct p4pmu_outcome *outcomes,
		       struct p4pmu_error *why)
{
	static const struct group empty;
	uint64_t kept[PMC_COUNT], trial[PMC_COUNT];

	(void)machine, (void)thread;
	if (count > PMC_COUNT)
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "POWER8 has six counters; open it in another group");
	/* Each member keeps the alternative that it got when it joined. */
	for (size_t last = 0; last < count; last++) {
		kept[last] = code_of(&configs[last]);
		if (!leads && (kept[last] & CODE_EBB))
			return VERDICT(
				why, P4PMU_LINUX_EINVAL,
				"an EBB event needs an EBB leader; open it in another group");
		memcpy(trial, kept, (last + 1) * sizeof kept[0]);
		if (!choose(&empty, trial, last + 1))
			return explain_refusal(kept, last + 1, why);
		kept[last] = trial[last];
	}
	choose(&empty, kept, count);
	assign_counters(kept, count, outcomes);
	return P4PMU_LINUX_OK;
}

const struct family_linux p4pmu_power8_linux = {
	.open = judge_open,
	.group = judge_group,
};
