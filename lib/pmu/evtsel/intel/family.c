/* Intel's event select and counters, and its family put together. */
#include "pmu/evtsel/intel/intel.h"

static const struct modifier_field modifiers[] = {
	{ "edge", "e", EVTSEL_EDGE, false },
	{ "inv", "i", EVTSEL_INV, false },
	{ "cmask", "c", EVTSEL_CMASK, false },
	{ "any", "t", EVTSEL_ANY, false },
	{ "eq", "eq1", EVTSEL_EQ, false },
	{ "in_tx", "intx", EVTSEL_IN_TX, false },
	{ "in_tx_cp", "intxcp", EVTSEL_IN_TX_CP, false },
	{ NULL, NULL, 0, false },
};

static const struct field_layout fields[] = {
	{ "umask2", EVTSEL_UMASK2 }, { "eq", EVTSEL_EQ },	{ "in_tx_cp", EVTSEL_IN_TX_CP },
	{ "in_tx", EVTSEL_IN_TX },   { "cmask", EVTSEL_CMASK }, { "inv", EVTSEL_INV },
	{ "any", EVTSEL_ANY },	     { "edge", EVTSEL_EDGE },	{ "umask", EVTSEL_UMASK },
	{ "event", EVTSEL_EVENT },
};

const struct layout p4pmu_intel_layout = {
	.vendor = VENDOR_INTEL,
	.vendor_name = "Intel",
	.event = EVTSEL_EVENT,
	.umask = EVTSEL_UMASK | EVTSEL_UMASK2,
	.filters = EVTSEL_FILTERS,
	.controls = EVTSEL_USR | EVTSEL_OS | EVTSEL_PIN | EVTSEL_INT | EVTSEL_ENABLE,
	.modifiers = modifiers,
	.fields = fields,
	.field_count = ARRAY_SIZE(fields),
};

static const struct term terms[] = {
	{ "event", EVTSEL_EVENT, 0 },
	{ "umask", EVTSEL_UMASK | EVTSEL_UMASK2, 0 },
	{ "edge", EVTSEL_EDGE, 0 },
	{ "pc", EVTSEL_PIN, 0 },
	{ "any", EVTSEL_ANY, 0 },
	{ "inv", EVTSEL_INV, 0 },
	{ "cmask", EVTSEL_CMASK, 0 },
	{ "offcore_rsp", UINT64_MAX, 1 },
	{ "ldlat", BITS(15, 0), 1 },
	{ "snoop_rsp", UINT64_MAX, 1 },
	{ "frontend", BITS(23, 0), 1 },
	{ "in_tx", EVTSEL_IN_TX, 0 },
	{ "in_tx_cp", EVTSEL_IN_TX_CP, 0 },
	{ "eq", EVTSEL_EQ, 0 },
	{ NULL, 0, 0 },
};

static const char *counter_name(unsigned counter)
{
	static const char general[][6] = { "PMC0",  "PMC1",  "PMC2",  "PMC3",  "PMC4",
					   "PMC5",  "PMC6",  "PMC7",  "PMC8",  "PMC9",
					   "PMC10", "PMC11", "PMC12", "PMC13", "PMC14",
					   "PMC15", "PMC16", "PMC17", "PMC18", "PMC19" };
	static const char fixed[MAX_FIXED][11] = { "FIXED_CTR0", "FIXED_CTR1", "FIXED_CTR2",
						   "FIXED_CTR3", "FIXED_CTR4", "FIXED_CTR5",
						   "FIXED_CTR6" };
	static const char metrics[MAX_METRICS][8] = { "METRIC0", "METRIC1", "METRIC2", "METRIC3",
						      "METRIC4", "METRIC5", "METRIC6", "METRIC7" };

	_Static_assert(ARRAY_SIZE(general) == MAX_GENERAL, "each has a name");
	if (counter < FIXED_BASE)
		return general[counter];
	return counter < FIXED_BASE + MAX_FIXED ? fixed[counter - FIXED_BASE]
						: metrics[counter - METRIC_BASE];
}

const struct family p4pmu_intel_family = {
	.names = &p4pmu_evtsel_names,
	.configs = &(const struct family_configs)EVTSEL_CONFIGS(terms),
	.placement = &(const struct family_placement)EVTSEL_PLACEMENT(counter_name),
	.manual = &p4pmu_evtsel_manual,
	.linux_model = &p4pmu_evtsel_linux,
	.driver = &p4pmu_intel_driver,
	.prefix = ARCHITECTURAL_PREFIX,
};
