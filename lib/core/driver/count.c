/* Scaling a count by its times, and judging how far to trust it. */
#include <p4pmu/count.h>

#include "core/base/util.h"

void p4pmu_count_interval(const struct p4pmu_count *before, const struct p4pmu_count *now,
			  struct p4pmu_count *interval)
{
	struct p4pmu_count change = *now;

	/* Totals that went down were reset in between, and what came before that is lost. */
	bool was_reset =
		before && (now->raw < before->raw || now->enabled_ns < before->enabled_ns ||
			   now->running_ns < before->running_ns);

	if (before && !was_reset) {
		change.raw -= before->raw;
		change.enabled_ns -= before->enabled_ns;
		change.running_ns -= before->running_ns;
	}
	if (change.running_ns >= change.enabled_ns) {
		change.count = change.raw;
		change.state = P4PMU_COUNT_EXACT;
	} else if (change.running_ns) {
		change.count = p4pmu_mul_div(change.raw, change.enabled_ns, change.running_ns);
		change.state = P4PMU_COUNT_SCALED;
	} else {
		change.count = 0;
		change.state = P4PMU_COUNT_NEVER_RAN;
	}
	/* With no time enabled the times cannot tell, so an event that never ran stays so. */
	if (now->state == P4PMU_COUNT_UNRELIABLE ||
	    (now->state == P4PMU_COUNT_NEVER_RAN && !now->running_ns))
		change.state = now->state;
	if (was_reset)
		change.state = P4PMU_COUNT_UNRELIABLE;
	*interval = change;
}

const char *p4pmu_count_state_name(unsigned state)
{
	static const char *const names[] = { "exact", "scaled", "never-ran", "unreliable" };

	return state < ARRAY_SIZE(names) ? names[state] : "unknown";
}
