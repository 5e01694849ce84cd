/* The part of Linux's verdict that every PMU shares. */
#include "core/family.h"

const char *p4pmu_verdict_name(int verdict)
{
	static const char *const names[] = { "ok",     "miscounts", "inexpressible", "EINVAL",
					     "EACCES", "ENOENT",    "EOPNOTSUPP" };

	/* P4PMU_LINUX_UNKNOWN is past the table. */
	return (unsigned)verdict < ARRAY_SIZE(names) ? names[verdict] : "unknown";
}

static bool opens(int verdict)
{
	return verdict == P4PMU_LINUX_OK || verdict == P4PMU_LINUX_MISCOUNTS;
}

/* Whether the config takes a counter, of a PMU for which there is a model of Linux. */
static bool is_modelled(const struct p4pmu_machine *machine, const struct p4pmu_config *config)
{
	return linux_model_of(machine->pmu) &&
	       (config->type == TYPE_HARDWARE || config->type == TYPE_CACHE ||
		config->type == TYPE_RAW);
}

static int open_alone(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
		      unsigned thread, struct p4pmu_error *why)
{
	int level = machine->flags & P4PMU_MACHINE_UNPRIVILEGED ? machine->paranoid : -1;

	if (level > 2)
		return VERDICT(why, P4PMU_LINUX_EACCES,
			       "perf_event_paranoid is %d, at which Debian's kernels refuse every "
			       "event without CAP_SYS_ADMIN; run as root, or set "
			       "kernel.perf_event_paranoid to %d",
			       level, config->flags & P4PMU_EXCLUDE_KERNEL ? 2 : 1);
	if (level > 1 && !(config->flags & P4PMU_EXCLUDE_KERNEL))
		return VERDICT(why, P4PMU_LINUX_EACCES,
			       "perf_event_paranoid is %d, which forbids counting kernel mode; add "
			       ":u, run as root, or set kernel.perf_event_paranoid to 1",
			       level);
	if (!is_modelled(machine, config))
		return P4PMU_LINUX_OK;
	return linux_model_of(machine->pmu)->open(machine, config, thread, why);
}

/* The members that hold a counter so far. */
struct group {
	struct p4pmu_config configs[P4PMU_MAX_GROUP];
	struct p4pmu_outcome outcomes[P4PMU_MAX_GROUP];
	uint8_t index[P4PMU_MAX_GROUP]; /* among the caller's configs */
	size_t count;
	bool has_leader, leader_has_counter;
};

/* Open one more member. Returns its refusal, or else the worst verdict in the group. */
static int join(struct group *group, const struct p4pmu_machine *machine,
		const struct p4pmu_config *config, unsigned thread, struct p4pmu_error *why)
{
	struct p4pmu_outcome trial[P4PMU_MAX_GROUP];
	int verdict = open_alone(machine, config, thread, why);
	size_t count = group->count + 1;

	if (!opens(verdict))
		return verdict;
	if (is_modelled(machine, config)) {
		group->configs[group->count] = *config;
		memcpy(trial, group->outcomes, group->count * sizeof trial[0]);
		trial[group->count] = (struct p4pmu_outcome){ verdict, -1 };
		bool leads = group->leader_has_counter || !group->has_leader;
		int together =
			linux_model_of(machine->pmu)
				->group(machine, group->configs, count, leads, thread, trial, why);
		if (!opens(together))
			return together;
		memcpy(group->outcomes, trial, count * sizeof trial[0]);
		group->count = count;
		group->leader_has_counter = leads;
		for (size_t i = 0; i < count; i++)
			verdict = MAX(verdict, trial[i].verdict);
	}
	group->has_leader = true;
	return verdict;
}

int p4pmu_linux_group(const struct p4pmu_machine *machine, const struct p4pmu_config *configs,
		      size_t count, unsigned thread, struct p4pmu_outcome *outcomes,
		      struct p4pmu_error *why)
{
	struct p4pmu_machine ours;
	struct group group;
	int first = P4PMU_LINUX_OK;

	if (p4pmu_machine_import(&ours, machine, why))
		return P4PMU_E_ARGUMENT;
	if (!configs || (thread && !(ours.flags & P4PMU_MACHINE_HT)))
		return FAIL(why, P4PMU_E_ARGUMENT, "give configs, and a thread that the core has");
	if (count > P4PMU_MAX_GROUP)
		return FAIL(why, P4PMU_E_LIMIT, "a group has at most %d members; split it",
			    P4PMU_MAX_GROUP);
	group.count = 0;
	group.has_leader = group.leader_has_counter = false;
	for (size_t i = 0; i < count; i++) {
		group.index[group.count] = (uint8_t)i;
		int verdict = join(&group, &ours, &configs[i], thread, first ? NULL : why);

		if (outcomes)
			outcomes[i] = (struct p4pmu_outcome){ verdict, -1 };
		if (verdict && !first) {
			first = verdict;
			p4pmu_error_event(why, i);
		}
	}
	for (size_t i = 0; outcomes && i < group.count; i++)
		outcomes[group.index[i]] = group.outcomes[i];
	return first;
}

int p4pmu_judge_event(const struct p4pmu_machine *machine, const struct event *event,
		      struct p4pmu_error *why)
{
	struct p4pmu_config configs[1 + P4PMU_MAX_HELPERS] = { { 0 } };
	struct event helpers[P4PMU_MAX_HELPERS];
	unsigned count = 1 + p4pmu_helpers(event, helpers);
	bool threads = machine->flags & P4PMU_MACHINE_HT;

	bool helper_leads = count > 1 && event->pmu->family->placement->helper_leads;

	for (unsigned i = 0; i < count; i++)
		if (p4pmu_encode(i ? &helpers[i - 1] : event, &configs[i ^ helper_leads], why))
			return P4PMU_LINUX_INEXPRESSIBLE;
	if (host_event_has(event, HOST_ONE_KIND))
		configs[0].config &= UINT32_MAX;
	if (event->flags & EVENT_CASCADE ||
	    (threads && event->flags & (EVENT_THREAD0 | EVENT_THREAD1)))
		return VERDICT(why, P4PMU_LINUX_INEXPRESSIBLE,
			       "perf can neither cascade counters nor tie one to a hardware "
			       "thread; use the msr backend");
	/* Alone, a logging event leads its group. */
	if (event->flags & EVENT_LOGS) {
		configs[0].branch_filter |= P4PMU_BRANCH_ANY;
		configs[0].flags |= P4PMU_CONFIG_SAMPLES;
	}

	/* The event's own refusal is the one that the user would meet first. */
	int verdict = open_alone(machine, &configs[helper_leads], 0, why);
	if (!opens(verdict))
		return verdict;
	const struct family_linux *model = linux_model_of(machine->pmu);
	if (event->flags & EVENT_NATIVE && model && model->event &&
	    (verdict = model->event(machine, event, why)))
		return verdict;
	for (unsigned thread = 0; thread < (threads ? 2 : 1); thread++)
		if ((verdict = p4pmu_linux_group(machine, configs, count, thread, NULL, why)))
			return verdict;
	return P4PMU_LINUX_OK;
}

int p4pmu_linux_verdict(const struct p4pmu_machine *machine, const struct p4pmu_event *event,
			struct p4pmu_error *why)
{
	struct p4pmu_machine ours;

	if (p4pmu_machine_import(&ours, machine, why))
		return P4PMU_E_ARGUMENT;
	const struct event *judged = const_event_of(event);

	/* On a hybrid, it may be for another kind of core. */
	if (judged && judged->pmu && judged->pmu != ours.pmu && is_advisory(judged->pmu) &&
	    is_advisory(ours.pmu) && judged->pmu->family == ours.pmu->family) {
		ours.pmu = judged->pmu;
		ours.counters = 0;
	}
	if (!judged || !judged->pmu || judged->pmu != ours.pmu)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "give an event that was parsed for this machine");
	int verdict = p4pmu_judge_event(&ours, judged, why);

	if (!verdict && (judged->flags & EVENT_LABELLED || judged->type > TYPE_RAW) &&
	    judged->type != TYPE_TRACEPOINT)
		return VERDICT(
			why, P4PMU_LINUX_UNKNOWN,
			"the driver of this PMU has rules of its own; open the event to find "
			"out");
	return verdict;
}
