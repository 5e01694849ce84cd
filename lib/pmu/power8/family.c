/* POWER8, put together. */
#include "pmu/power8/power8.h"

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

static const struct p4pmu_metric metrics[] = {
	{ "ipc", "[PM_RUN_INST_CMPL] / [PM_RUN_CYC]", "", "Instructions completed in a run cycle" },
	{ "cpi", "[PM_RUN_CYC] / [PM_RUN_INST_CMPL]", "", "Run cycles for each instruction" },
	{ "branch_miss_rate", "100 * [PM_BR_MPRED_CMPL] / [PM_BRU_FIN]", "%",
	  "Branches that were mispredicted" },
	{ "l1d_miss_rate", "100 * [PM_LD_MISS_L1] / [PM_LD_REF_L1]", "%",
	  "Loads that miss the L1 data cache" },
	{ "dtlb_mpki", "1000 * [PM_DTLB_MISS] / [PM_RUN_INST_CMPL]", "",
	  "Data TLB misses in a thousand instructions" },
	{ "frontend_stalls", "100 * [PM_GCT_NOSLOT_CYC] / [PM_RUN_CYC]", "%",
	  "Run cycles with nothing waiting to complete" },
	{ "backend_stalls", "100 * [PM_CMPLU_STALL] / [PM_RUN_CYC]", "%",
	  "Run cycles in which completion is stalled" },
	{ "flops", "[PM_FLOP] / seconds", "/s", "Floating-point operations finished in a second" },
	{ 0 },
};

static bool generic(uint32_t type, uint64_t config, struct event *event)
{
	const struct generic_row *row = find_generic(p4pmu_power8_catalogue.generic, type, config);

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

static bool field(const struct event *event, size_t index, struct p4pmu_field *field)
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

const struct family p4pmu_power8_family = {
	.text.lookup = p4pmu_power8_lookup,
	.text.modify = p4pmu_power8_modify,
	.text.generic = generic,
	.text.decode = decode,
	.text.finish = p4pmu_power8_finish,
	.text.modifier_at = p4pmu_power8_modifier_at,
	.text.format = p4pmu_power8_format,
	.text.entry = p4pmu_power8_entry,
	.text.warn = p4pmu_power8_warn,
	.text.describe = p4pmu_power8_describe,
	.text.field = field,
	.text.terms = terms,
	.placement.admit = p4pmu_power8_admit,
	.placement.place = p4pmu_power8_place,
	.placement.resolve = p4pmu_power8_resolve,
	.placement.counter_name = p4pmu_power8_counter_name,
	.placement.resource_name = p4pmu_power8_resource_name,
	.placement.resource_rule = p4pmu_power8_resource_rule,
	.linux_model = &p4pmu_power8_linux,
	.driver = &p4pmu_power8_driver,
};

const struct p4pmu_pmu *p4pmu_power8(void)
{
	static const struct p4pmu_pmu pmu = {
		.name = "power8",
		.description = "IBM POWER8, POWER8E and POWER8NVL",
		.family = &p4pmu_power8_family,
		.metrics = metrics,
		.counters = ALL_PMCS,
		.overflow_at = BIT(31),
		.max_period = BIT(31) - 1,
		.width = 32,
		.max_rate = 40, /* eight instructions a cycle at 5 GHz */
		.traits = PMU_HYPERVISOR_LEVEL,
	};

	return &pmu;
}
