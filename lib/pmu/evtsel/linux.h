/* What the model of Linux shares between an event alone and a group. */
#ifndef P4PMU_PMU_EVTSEL_LINUX_H
#define P4PMU_PMU_EVTSEL_LINUX_H

#include "pmu/evtsel/evtsel.h"

/* A pseudo-event with which KVM reserves the branch stack. It has a counter number to itself. */
enum { CODE_GUEST_LBR = 0x1b00, COUNTER_GUEST_LBR = 58 };

/* A member as the kernel holds it. */
struct member {
	uint64_t config, value, counters;
	uint64_t filter; /* with its levels */
	const struct extra_use *extra;
	bool absent, meaningless; /* a generic config that Linux refuses with ENOENT, or EINVAL */
	bool is_metric;		  /* and not merely put on a metric's counter */
	bool takes_pair;
	bool halves; /* the general counters, by SMT_ERRATUM */
	bool logs;
	bool records; /* it sets up the branch stack */
};

struct member p4pmu_evtsel_member(const struct p4pmu_machine *machine,
				  const struct p4pmu_config *config);
int p4pmu_evtsel_judge_group(const struct p4pmu_machine *machine,
			     const struct p4pmu_config *configs, size_t count, bool leads,
			     unsigned thread, struct p4pmu_outcome *outcomes,
			     struct p4pmu_error *why);

#endif
