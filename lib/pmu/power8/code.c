/* The raw event code: its fields, its validity, its alternatives and what it needs. */
#include "pmu/power8/power8.h"

/* thresh_cmp is a floating-point number. */
enum { COMPARE_EXPONENT = 0x380, COMPARE_MANTISSA_TOP = 0x60 };

int p4pmu_power8_validate(uint64_t code, struct p4pmu_error *why)
{
	uint64_t reserved = code & (BITS(59, 50) | BITS(10, 9));
	unsigned pmc = (unsigned)field_get(code, CODE_PMC);
	unsigned compare = (unsigned)field_get(code, CODE_THRESH_CMP);
	unsigned fixed = pmc == 5 ? PM_RUN_INST_CMPL : PM_RUN_CYC;

	if (reserved)
		return FAIL(why, P4PMU_E_INVALID,
			    "bits %#llx of the event code are reserved; clear them",
			    (unsigned long long)reserved);
	if (pmc > PMC_COUNT)
		return FAIL(why, P4PMU_E_INVALID,
			    "there is no PMC%u; use pmc 1 to 6, or 0 for any of PMC1-4", pmc);
	if (pmc > LAST_PROGRAMMABLE_PMC && (code & ~CODE_LINUX) != fixed)
		return FAIL(why, P4PMU_E_INVALID,
			    "PMC%u counts only %s (%#x), with no other field; use that, or PMC1-4",
			    pmc, pmc == 5 ? "PM_RUN_INST_CMPL" : "PM_RUN_CYC", fixed);
	if (is_l2_or_l3(code) && field_get(code, CODE_UNIT) >= FIRST_L3_UNIT &&
	    field_get(code, CODE_CACHE) > 11)
		return FAIL(why, P4PMU_E_INVALID,
			    "the second L3 bank has four groups; use a cache_sel of 0 to 11");
	if (!is_fabric_match(code) && compare & COMPARE_EXPONENT &&
	    !(compare & COMPARE_MANTISSA_TOP))
		return FAIL(why, P4PMU_E_INVALID,
			    "thresh_cmp %#x has an exponent, so its mantissa (the low 7 bits) must "
			    "be at least 0x20; lower the exponent and raise the mantissa",
			    compare);
	if ((code & CODE_EBB) && !pmc)
		return FAIL(why, P4PMU_E_INVALID,
			    "an EBB event must name its counter; add pmc=1, 2, 3 or 4");
	if ((code & CODE_BHRB) && !(code & CODE_EBB))
		return FAIL(
			why, P4PMU_E_INVALID,
			"only an EBB event can ask for the branch history; add ebb or drop bhrb");
	return 0;
}

uint64_t p4pmu_power8_partner(uint64_t code)
{
	static const uint32_t pairs[][2] = {
		{ 0x10134, 0x301e2 }, { 0x10138, 0x40138 }, { 0x18082, 0x3e05e },
		{ 0x1d14e, 0x401e8 }, { 0x1e054, 0x4000a }, { 0x20036, 0x40036 },
		{ 0x200f2, 0x300f2 }, { 0x200f4, 0x600f4 }, { 0x2013c, 0x3012e },
		{ 0x3e054, 0x400f0 }, { 0x400fa, 0x500fa },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (code == pairs[i][0] || code == pairs[i][1])
			return pairs[i][code == pairs[i][0]];
	return 0;
}

/* The event that is the same while the run latch is set, or 0. */
static uint64_t run_alias(uint64_t code)
{
	if (code == PM_CYC || code == PM_RUN_CYC)
		return code == PM_CYC ? PM_RUN_CYC : PM_CYC;
	if (code == PM_INST_CMPL || code == PM_RUN_INST_CMPL)
		return code == PM_INST_CMPL ? PM_RUN_INST_CMPL : PM_INST_CMPL;
	return 0;
}

int p4pmu_power8_alternatives(uint64_t code, int per_task, uint64_t codes[MAX_ALTERNATIVES])
{
	uint64_t partner = p4pmu_power8_partner(code);
	uint64_t alias = per_task ? run_alias(code) | run_alias(partner) : 0;
	int count = 0;

	codes[count++] = code;
	if (partner)
		codes[count++] = partner;
	if (alias)
		codes[count++] = alias;
	return count;
}

/* A claim of 0 would mean "idle", and 0 is a setting like any other for this field. */
static void claim_field(struct placement *placement, enum shared_field field, uint64_t bits)
{
	claim(placement, field, bits | 1);
}

static enum shared_field cache_group_of(uint64_t code)
{
	if (field_get(code, CODE_UNIT) < FIRST_L3_UNIT)
		return SHARED_L2_GROUP;
	return code & CODE_L3_BANK ? SHARED_L3_BANK1_GROUP : SHARED_L3_BANK0_GROUP;
}

void p4pmu_power8_needs(uint64_t code, struct placement *placement)
{
	uint64_t pmc = field_get(code, CODE_PMC);

	placement->counters = pmc ? BIT(pmc) : PROGRAMMABLE_PMCS;
	claim(placement, SHARED_EBB, code & CODE_EBB);
	if (code & CODE_BHRB)
		claim_field(placement, SHARED_IFM, code & CODE_IFM);
	if (pmc > LAST_PROGRAMMABLE_PMC)
		return;
	if (is_l2_or_l3(code))
		claim_field(placement, cache_group_of(code), code & CODE_CACHE_GROUP);
	else if (code & CODE_IS_L1)
		claim_field(placement, SHARED_L1_QUALIFIER, code & CODE_L1_QUALIFIER);
	if (code & CODE_MARK)
		claim_field(placement, SHARED_SAMPLE, code & CODE_SAMPLE);
	if (is_fabric_match(code))
		claim_field(placement, SHARED_FABRIC_MATCH, code & CODE_THRESH_CONTROL);
	else
		claim(placement, SHARED_THRESHOLD, code & CODE_THRESHOLD);
}
