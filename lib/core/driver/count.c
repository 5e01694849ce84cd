/* The one judge of a count. Backends only give it evidence: the times, and doubts. */
#include <p4pmu/count.h>

#include "core/base/util.h"

static void judge(struct p4pmu_count *count, bool never_ran)
{
	if (count->running_ns >= count->enabled_ns) {
		count->count = count->raw;
		count->state = P4PMU_COUNT_EXACT;
	} else if (count->running_ns) {
		count->count = p4pmu_mul_div(count->raw, count->enabled_ns, count->running_ns);
		count->state = P4PMU_COUNT_SCALED;
	} else {
		count->count = 0;
		never_ran = true;
	}
	if (never_ran || count->flags & P4PMU_COUNT_IS_ABSENT)
		count->state = P4PMU_COUNT_NEVER_RAN;
	if (count->flags & P4PMU_DOUBT_ANY)
		count->state = P4PMU_COUNT_UNRELIABLE;
}

void p4pmu_count_interval(const struct p4pmu_count *before, const struct p4pmu_count *now,
			  struct p4pmu_count *interval)
{
	if (!now || !interval)
		return;
	struct p4pmu_count change = *now;

	/* Totals that went down were reset in between, and what came before that is lost. */
	if (before && (now->raw < before->raw || now->enabled_ns < before->enabled_ns ||
		       now->running_ns < before->running_ns)) {
		change.flags |= P4PMU_DOUBT_RESET;
	} else if (before) {
		change.raw -= before->raw;
		change.enabled_ns -= before->enabled_ns;
		change.running_ns -= before->running_ns;
	}
	/* With no time enabled the times cannot tell, so an event that never ran stays so. */
	judge(&change, now->state == P4PMU_COUNT_NEVER_RAN && !now->running_ns);
	/* A caller may have doubts of its own. */
	if (now->state == P4PMU_COUNT_UNRELIABLE)
		change.state = now->state;
	*interval = change;
}

const char *p4pmu_count_state_name(unsigned state)
{
	static const char *const names[] = { "exact", "scaled", "never-ran", "unreliable" };

	return state < ARRAY_SIZE(names) ? names[state] : "unknown";
}
