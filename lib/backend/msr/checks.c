/* The doctor's checks of the msr backend. */
#include "backend/host/doctor.h"
#include "backend/msr/msr.h"

/* The counters of one kind of owner: how many, and the first few by name. */
struct holdings {
	unsigned count;
	char names[160];
};

static void add_holding(void *context, const struct p4pmu_busy_counter *counter)
{
	enum { MOST_NAMED = 4 };
	struct holdings *holdings = (struct holdings *)context + counter->owner;
	size_t used = strlen(holdings->names);
	struct text text = p4pmu_text(holdings->names + used, sizeof holdings->names - used);

	if (holdings->count++ < MOST_NAMED)
		p4pmu_print(&text, "%s%s on CPU %u", used ? ", " : "", counter->name,
			    (unsigned)counter->cpu);
	else if (holdings->count == MOST_NAMED + 1)
		p4pmu_print(&text, " and more");
}

static int report_busy_counters(const struct doctor *doctor, int cpu)
{
	static const char *const owners[] = {
		[P4PMU_OWNER_NONE] = ("left running by an msr user that was killed, until "
				      "p4pmu_host_reset() clears them"),
		[P4PMU_OWNER_MSR] = "held by a live msr user",
		[P4PMU_OWNER_LINUX] = "held by perf or the NMI watchdog",
	};
	struct holdings holdings[ARRAY_SIZE(owners)] = { { 0 } };
	struct p4pmu_error why = { .size = sizeof why };
	char busy[768] = "";
	struct text text = p4pmu_text(busy, sizeof busy);

	if (p4pmu_msr_sweep(doctor->os, NULL,
			    &(struct sweep){ CLEAR_NOTHING, add_holding, holdings }, &why))
		p4pmu_print(&text, "; which counters are busy is not known: %s", why.message);
	for (size_t i = ARRAY_SIZE(owners); i--;)
		if (holdings[i].count)
			p4pmu_print(&text, "; %s: %s", owners[i], holdings[i].names);
	return FINDING(doctor,
		       holdings[P4PMU_OWNER_NONE].count ? P4PMU_HEALTH_LIMITED : P4PMU_HEALTH_OK,
		       MSR_DEVICE " opens%s", cpu, *busy ? busy : ", and no counter is busy");
}

int p4pmu_check_msr_device(const struct doctor *doctor)
{
	int cpu = first_cpu(doctor->os);
	const struct core_kind *kind;
	struct core_kinds kinds;

	p4pmu_host_find_kinds(doctor->os, &kinds);
	if (p4pmu_msr_find_kind(doctor->os, &kinds, cpu, &kind, doctor->found))
		return P4PMU_HEALTH_UNAVAILABLE;
	int fd = p4pmu_msr_open_device(doctor->os, cpu, doctor->found);
	if (fd < 0)
		return P4PMU_HEALTH_UNAVAILABLE;
	doctor->os->close(doctor->os, fd);
	return report_busy_counters(doctor, cpu);
}

int p4pmu_check_msr_writes(const struct doctor *doctor)
{
	char text[128];

	if (p4pmu_read_file(doctor->os, text, sizeof text, "/sys/kernel/security/lockdown") > 0 &&
	    !strstr(text, "[none]"))
		return FAULT(doctor, P4PMU_E_LOCKDOWN,
			     "kernel lockdown forbids register writes; use the perf backend, or "
			     "boot without lockdown and Secure Boot");
	p4pmu_read_file(doctor->os, text, sizeof text, "/sys/module/msr/parameters/allow_writes");
	if (!strcmp(text, "off"))
		return FAULT(doctor, P4PMU_E_LOCKDOWN,
			     "msr.allow_writes is off; write on to "
			     "/sys/module/msr/parameters/allow_writes");
	return FINDING(doctor, P4PMU_HEALTH_OK,
		       "neither lockdown nor msr.allow_writes is seen to forbid register writes; a "
		       "write taints the kernel until the next boot, and is logged unless "
		       "msr.allow_writes is on");
}
