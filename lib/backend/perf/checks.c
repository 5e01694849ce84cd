/* Refusing groups that Linux would open, and then give a wrong count for. */
#include "backend/host/host.h"
#include "backend/perf/perf.h"
#include "core/base/error.h"

static bool can_reach(const struct perf_group *group, const struct scope *scope)
{
	if (scope->kind != P4PMU_SCOPE_CPUS)
		return !group->needs_cpu;
	FOR_EACH_CPU(cpu, &scope->cpus)
		if (group_covers(group, cpu))
			return true;
	return false;
}

/* Refuse an event whose PMU the scope never meets: it would read as an exact zero. */
static int check_reach(const struct perf *perf, struct p4pmu_error *why)
{
	bool reached = false;

	/* Backwards, so that a group's copies come before it. One of them all is enough. */
	for (size_t g = perf->group_count; g--;) {
		const struct perf_group *group = &perf->groups[g];

		reached |= can_reach(group, perf->scope);
		if (!reached && !group->is_copy) {
			p4pmu_error_set(why, P4PMU_E_UNSUPPORTED,
					"its PMU %s; measure whole CPUs, with CPU %d among them",
					perf->scope->kind == P4PMU_SCOPE_CPUS
						? "serves none of these CPUs"
						: "cannot follow a task",
					p4pmu_cpus_next(group->cpus, -1));
			return p4pmu_perf_blame(group->members, P4PMU_E_UNSUPPORTED, why);
		}
		reached &= group->is_copy;
	}
	return 0;
}

static bool has_topdown_metrics(const struct os *os)
{
	char text[64];

	return p4pmu_read_file(os, text, sizeof text, SYSFS_PMUS "/cpu/events/topdown-retiring") >
		       0 ||
	       p4pmu_read_file(os, text, sizeof text,
			       SYSFS_PMUS "/cpu_core/events/topdown-retiring") > 0;
}

/* Intel's top-down metrics are shares of the slots counter, and have no levels of their own. */
static int check_topdown_levels(const struct perf *perf, struct p4pmu_error *why)
{
	enum { SLOTS = 0x400, METRIC = 0x8000, WHICH_METRIC = 0x700 };

	FOR_EACH_MEMBER(perf, group, member) {
		const struct perf_event_attr *leader = &group->members->attr, *attr = &member->attr;

		if (leader->type != PERF_TYPE_RAW || leader->config != SLOTS ||
		    attr->type != PERF_TYPE_RAW ||
		    (attr->config & ~(uint64_t)WHICH_METRIC) != METRIC)
			continue;
		if ((attr->exclude_user != leader->exclude_user ||
		     attr->exclude_kernel != leader->exclude_kernel) &&
		    has_topdown_metrics(perf->os))
			return p4pmu_perf_blame(
				member,
				FAIL(why, P4PMU_E_MISCOUNT,
				     "a top-down metric counts at the privilege levels of slots, "
				     "its leader, "
				     "and not at its own; give :u or :k to the whole group"),
				why);
	}
	return 0;
}

int p4pmu_perf_check_groups(const struct perf *perf, struct p4pmu_error *why)
{
	int status = check_reach(perf, why);

	return status ? status : check_topdown_levels(perf, why);
}
