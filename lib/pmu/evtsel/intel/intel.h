/* What Intel's files share: the branch stack's registers, and a short way to write descriptors. */
#ifndef P4PMU_PMU_EVTSEL_INTEL_H
#define P4PMU_PMU_EVTSEL_INTEL_H

#include "pmu/evtsel/evtsel.h"

enum { MSR_LBR_SELECT = 0x1c8, MSR_GLOBAL_OVF_CTRL = 0x390, MSR_LBR_CTL = 0x14ce };
#define LBR_ON BIT(0) /* in the register that p4pmu_evtsel_lbr_switch() gives */

/* pass.features */
enum { FEATURE_FULL_WIDTH = 1 };

extern const struct family_driver p4pmu_intel_driver;

/* refusals.c */
/* Why the driver cannot count a slot exactly, with the cure; NULL if it can. */
const char *p4pmu_intel_refusal(const struct p4pmu_machine *machine, const struct slot *slot);

/* lbr.c */
/* The register that switches recording on. */
uint32_t p4pmu_evtsel_lbr_switch(const struct p4pmu_pmu *pmu);
void p4pmu_evtsel_lbr_list_writes(const struct pass *pass, struct writes *writes);
int p4pmu_evtsel_lbr_rearm(const struct pass *pass, const struct checked_port *port);
int p4pmu_evtsel_lbr_read(const struct pass *pass, const struct checked_port *port,
			  struct p4pmu_branch *branches, size_t capacity);

/* cores.c */
extern const struct core p4pmu_nehalem, p4pmu_westmere, p4pmu_sandy_bridge, p4pmu_sandy_bridge_ep,
	p4pmu_ivy_bridge, p4pmu_ivy_bridge_ep, p4pmu_haswell, p4pmu_broadwell, p4pmu_skylake,
	p4pmu_ice_lake, p4pmu_tiger_lake, p4pmu_sapphire_rapids, p4pmu_golden_cove,
	p4pmu_granite_rapids, p4pmu_redwood_cove, p4pmu_lion_cove, p4pmu_cougar_cove,
	p4pmu_coyote_cove, p4pmu_architectural;
/* atoms.c */
extern const struct core p4pmu_bonnell, p4pmu_silvermont, p4pmu_knights_landing, p4pmu_goldmont,
	p4pmu_goldmont_plus, p4pmu_tremont, p4pmu_gracemont, p4pmu_crestmont,
	p4pmu_crestmont_low_power, p4pmu_skymont, p4pmu_darkmont, p4pmu_arctic_wolf;

/* metrics.c */
extern const struct p4pmu_metric p4pmu_intel_metrics[];

/* clang-format off */
/* Constraints: by the event's code, by its code and umask, and by those with no modifier set. */
#define CODES(first, last, counters) { EVTSEL_EVENT, first, last, counters }
#define CODE(code, counters) CODES(code, code, counters)
#define UMASK(config, counters) { EVTSEL_CODE, config, config, counters }
#define MODIFIERS (EVTSEL_FILTERS | EVTSEL_TSX | EVTSEL_ANY | EVTSEL_PIN)
#define PLAIN_CODES(first, last, counters) { MODIFIERS | EVTSEL_EVENT, first, last, counters }
#define PLAIN_CODE(code, counters) PLAIN_CODES(code, code, counters)
#define PLAIN(config, counters) { MODIFIERS | EVTSEL_CODE, config, config, counters }
#define ANY_PLAIN(counters) { MODIFIERS, 0, 0, counters }
/* An event that has a fixed counter only, and one that has the general counters too. */
#define ONLY_FIXED(config, n) { FIXED_MATCH, config, config, FIXED(n) }
#define ALSO_FIXED(config, n) { FIXED_MATCH, config, config, FIXED(n) | GENERAL_COUNTERS }
#define THREE_FIXED \
	ALSO_FIXED(CODE_INSTRUCTIONS, 0), ALSO_FIXED(CODE_CYCLES, 1), ONLY_FIXED(CODE_FIXED2, 2)
#define END { 0 }

#define TWO_OFFCORE(code0, valid0, code1, valid1) \
	{ code0, OFFCORE_0, valid0 }, { code1, OFFCORE_1, valid1 }
#define LATENCY(code) { code, LOAD_LATENCY, 0xffff }

#define RULES(usual, pebs, extra) \
	.layout = &p4pmu_intel_layout, .constraints = (usual), .pebs_constraints = (pebs), \
	.extras = (extra)

#define COMMON_METRICS \
	{ "ipc", "[instructions] / [cycles]", "", "Instructions per cycle" }, \
	{ "branch_miss_rate", "100 * [branch-misses] / [branches]", "%", "Mispredicted branches" }, \
	{ "cache_miss_rate", "100 * [cache-misses] / [cache-references]", "%", \
	  "Requests that missed the last cache level" }, \
	{ "l1i_miss_rate", "100 * [ICACHE.MISSES] / [ICACHE.ACCESSES]", "%", \
	  "Fetches that missed the instruction cache" }
/* clang-format on */

#endif
