/* Refusing what Linux would open, and then give a wrong count for. */
#include "backend/quirks/quirks.h"
#include "core/family.h"

static bool meets(const struct cpus *cpus, const struct scope *scope)
{
	FOR_EACH_CPU(cpu, &scope->cpus)
		if (!cpus || cpus_has(cpus, cpu))
			return true;
	return false;
}

static bool can_reach(const struct perf *perf, const struct perf_group *group,
		      const struct perf_member *member)
{
	if (perf->scope->kind != P4PMU_SCOPE_CPUS)
		return !group->needs_cpu;
	for (unsigned i = 0; group->kind && i < perf->kinds->count; i++)
		if (!member_misses(perf, member, &perf->kinds->kind[i]) &&
		    meets(&perf->kinds->kind[i].cpus, perf->scope))
			return true;
	return meets(group->cpus, perf->scope);
}

static int check_member(const struct perf *perf, const struct perf_group *group,
			const struct perf_member *member, struct p4pmu_error *why)
{
	const struct event event = family_view(const_event_of(&member->event));

	/* It would read as an exact zero. */
	if (!can_reach(perf, group, member))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "its PMU %s; measure whole CPUs, with CPU %d among them",
			    perf->scope->kind == P4PMU_SCOPE_CPUS ? "serves none of these CPUs"
								  : "cannot follow a task",
			    p4pmu_cpus_next(group->cpus, -1));
	if (settings_of(&member->event).flags &
		    (scope_inherits(perf->scope) ? SET_NO_INHERIT : SET_INHERIT) &&
	    member->index != NO_EVENT)
		return FAIL(why, P4PMU_E_CONFLICT,
			    "its inherit= contradicts the scope, which decides for all events "
			    "whether new tasks count; drop it, or change the scope");
	if (!family_of(&event) || !perf->quirks->check_event || member->index == NO_EVENT)
		return 0;
	return perf->quirks->check_event(perf->os, kind_of(perf, group), &event, why);
}

int p4pmu_perf_check_groups(const struct perf *perf, struct p4pmu_error *why)
{
	FOR_EACH_MEMBER(perf, group, member) {
		int status = member->flags & P4PMU_SLOT_HELPER
				     ? 0
				     : check_member(perf, group, member, why);

		if (status)
			return p4pmu_perf_blame(member, status, why);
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
int p4pmu_perf_check_topdown(const struct os *os, const struct p4pmu_event *events, size_t count,
			     struct p4pmu_error *why)
{
	enum { SLOTS = 0x400, METRIC = 0x8000, WHICH_METRIC = 0x700 };
	const struct event *leader = const_event_of(events);

	for (size_t i = 0; i < count; i++) {
		const struct event *event = const_event_of(&events[i]);

		leader = event->flags & EVENT_GROUPED ? leader : event;
		if (leader->type != TYPE_RAW || leader->config != SLOTS ||
		    event->type != TYPE_RAW ||
		    (event->config & ~(uint64_t)WHICH_METRIC) != METRIC ||
		    !((event->flags ^ leader->flags) &
		      (P4PMU_EXCLUDE_USER | P4PMU_EXCLUDE_KERNEL)) ||
		    !has_topdown_metrics(os))
			continue;
		return p4pmu_perf_blame(
			&(struct perf_member){ .event = events[i], .index = (uint32_t)i },
			FAIL(why, P4PMU_E_MISCOUNT,
			     "a top-down metric counts at the privilege levels of slots, its "
			     "leader, "
			     "and not at its own; give :u or :k to the whole group"),
			why);
	}
	return 0;
}
