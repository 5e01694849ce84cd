/* The raw event code: its fields, its validity, its alternatives and what it needs. */
#include "pmu/power8/power8.h"

enum { PM_MRK_FAB_RSP_MATCH = 0x30056, PM_MRK_FAB_RSP_MATCH_CYC = 0x4f052 }; /* less the mark */

/* thresh_cmp is a floating-point number. */
enum { COMPARE_EXPONENT = 0x380, COMPARE_MANTISSA_TOP = 0x60 };

static bool is_fabric_match(uint64_t code)
{
	uint64_t event = code & (CODE_PMC | CODE_UNIT | CODE_SELECTOR) & ~BIT(0);

	return event == PM_MRK_FAB_RSP_MATCH || event == PM_MRK_FAB_RSP_MATCH_CYC;
}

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

static bool map_generic(uint32_t type, uint64_t config, struct event *event)
{
	const struct generic_row *row =
		&p4pmu_power8_catalogue.generic[generic_index(type, config)];

	if (!row->config)
		return false;
	event->config = row->config;
	event->row = row->row;
	return true;
}

static int decode(struct parser *parser)
{
	if (parser->event->config1 || parser->event->config2)
		return PARSE_FAIL(parser, parser->whole, P4PMU_E_INVALID,
				  "POWER8 has no use for config1 or config2; leave them 0");
	return 0;
}

static int finish(struct parser *parser)
{
	struct event *event = parser->event;
	int status = p4pmu_power8_validate(event->config, parser->why);

	if (status)
		p4pmu_parser_blame(parser, parser->whole);
	else
		event->row = p4pmu_power8_find_row(event);
	return status;
}

void p4pmu_power8_warn(const struct p4pmu_machine *machine, const struct event *event,
		       struct text *text)
{
	uint64_t code = event->config;
	bool cache_used = is_l2_or_l3(code) || (code & CODE_IS_L1);

	(void)machine;
	if (!(code & CODE_SELECTOR))
		p4pmu_print(text, "selector 0 counts nothing\n");
	else if (!p4pmu_power8_find_row(event))
		p4pmu_print(text, "no known event has this code\n");
	if ((code & CODE_SAMPLE) && !(code & CODE_MARK))
		p4pmu_print(text, "sample_mode is ignored, as the event is not a marked one\n");
	if ((code & CODE_CACHE) && !cache_used)
		p4pmu_print(text, "cache_sel is ignored, as this is no L1, L2 or L3 event\n");
	if (is_fabric_match(code) && (code & (CODE_THRESH_CMP | CODE_THRESH_SEL)))
		p4pmu_print(text, "a fabric match ignores thresh_cmp and thresh_sel\n");
	if ((code & CODE_IFM) && !(code & CODE_BHRB))
		p4pmu_print(text, "ifm is ignored without bhrb\n");
	if (code & CODE_EBB)
		p4pmu_print(text, "Linux opens an EBB event only for one task, under a pinned and "
				  "exclusive leader, and the task reads the counter itself\n");
}

bool p4pmu_power8_field(const struct event *event, size_t index, struct p4pmu_field *field)
{
	static const struct field_layout fields[] = {
		{ "ebb", CODE_EBB },
		{ "bhrb", CODE_BHRB },
		{ "ifm", CODE_IFM },
		{ "thresh_cmp", CODE_THRESH_CMP },
		{ "thresh_start", CODE_THRESH_START },
		{ "thresh_stop", CODE_THRESH_STOP },
		{ "thresh_sel", CODE_THRESH_SEL },
		{ "sample_mode", CODE_SAMPLE },
		{ "cache_sel", CODE_CACHE },
		{ "pmc", CODE_PMC },
		{ "unit", CODE_UNIT },
		{ "combine", CODE_COMBINE },
		{ "mark", CODE_MARK },
		{ "pmcxsel", CODE_SELECTOR },
	};

	return p4pmu_field_pick("config", event->config, fields, ARRAY_SIZE(fields), &index, field);
}

/* As in Linux's sysfs. */
static const struct term terms[] = {
	{ "event", BITS(49, 0), 0 },
	{ "pmcxsel", CODE_SELECTOR, 0 },
	{ "mark", CODE_MARK, 0 },
	{ "combine", CODE_COMBINE, 0 },
	{ "unit", CODE_UNIT, 0 },
	{ "pmc", CODE_PMC, 0 },
	{ "cache_sel", CODE_CACHE, 0 },
	{ "sample_mode", CODE_SAMPLE, 0 },
	{ "thresh_sel", CODE_THRESH_SEL, 0 },
	{ "thresh_stop", CODE_THRESH_STOP, 0 },
	{ "thresh_start", CODE_THRESH_START, 0 },
	{ "thresh_cmp", CODE_THRESH_CMP, 0 },
	{ 0 },
};

const struct family_configs p4pmu_power8_configs = {
	.generic = map_generic,
	.decode = decode,
	.finish = finish,
	.terms = terms,
};
