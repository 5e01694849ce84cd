/* What this machine can count for this user, found out by trying. */
#include "backend/host/doctor.h"

#include "backend/quirks/quirks.h"

static int check_processor(const struct doctor *doctor)
{
	const struct p4pmu_pmu *pmu = doctor->machine.pmu;

	if (pmu == p4pmu_generic())
		return FINDING(doctor, P4PMU_HEALTH_LIMITED,
			       "there are no tables for this processor; use perf's generic names, "
			       "raw codes and the host's own events");
	return FINDING(doctor, P4PMU_HEALTH_OK, "%s: %s, %s", p4pmu_pmu_name(pmu),
		       p4pmu_pmu_description(pmu),
		       doctor->machine.flags & P4PMU_MACHINE_HT ? "with hardware threads"
								: "one thread to a core");
}

static int check_privilege(const struct doctor *doctor)
{
	const struct rights rights = p4pmu_host_rights(doctor->os);
	const char *needed = rights.shut_out ? "CAP_SYS_ADMIN" : p4pmu_host_capability(doctor->os);

	if (rights.privileged && !rights.shut_out)
		return FINDING(doctor, P4PMU_HEALTH_OK,
			       "this user has CAP_PERFMON or CAP_SYS_ADMIN, so perf_event_paranoid "
			       "(%d) does not apply",
			       rights.paranoid);
	return FINDING(doctor, rights.paranoid > 0 ? P4PMU_HEALTH_LIMITED : P4PMU_HEALTH_OK,
		       "this user lacks %s%s, so perf_event_paranoid (%d) applies%s", needed,
		       rights.namespaced ? " outside its user namespace" : "", rights.paranoid,
		       rights.shut_out ? " and forbids all measuring" : "");
}

static int check_filter(const struct doctor *doctor)
{
	if (!p4pmu_host_filtered(doctor->os))
		return FINDING(doctor, P4PMU_HEALTH_OK, "no seccomp filter screens system calls");
	return FINDING(
		doctor, P4PMU_HEALTH_LIMITED,
		"a seccomp filter, as containers have, screens system calls; if events do not "
		"open, allow perf_event_open in its profile");
}

static int try_event(const struct doctor *doctor, uint32_t type, bool kernel, struct target target,
		     const char *success)
{
	_Static_assert((int)PERF_COUNT_HW_INSTRUCTIONS == (int)PERF_COUNT_SW_TASK_CLOCK,
		       "one config serves both types");
	struct perf_event_attr attr = { .type = type,
					.config = PERF_COUNT_HW_INSTRUCTIONS,
					.exclude_kernel = !kernel };
	int error = p4pmu_perf_probe(doctor->os, &attr, target);

	if (!error)
		return FINDING(doctor, P4PMU_HEALTH_OK, "%s", success);
	p4pmu_perf_explain(doctor->os, &attr, target, error, doctor->found);
	return P4PMU_HEALTH_UNAVAILABLE;
}

static int check_software(const struct doctor *doctor)
{
	return try_event(doctor, PERF_TYPE_SOFTWARE, false, THIS_THREAD,
			 "events such as task-clock:u and page-faults:u open");
}

static int check_hardware(const struct doctor *doctor)
{
	return try_event(doctor, PERF_TYPE_HARDWARE, false, THIS_THREAD,
			 "events such as instructions:u open");
}

static int check_kernel_mode(const struct doctor *doctor)
{
	return try_event(doctor, PERF_TYPE_SOFTWARE, true, THIS_THREAD, "events open without :u");
}

static int check_whole_cpus(const struct doctor *doctor)
{
	return try_event(doctor, PERF_TYPE_SOFTWARE, false,
			 (struct target){ -1, first_cpu(doctor->os) }, "events open on whole CPUs");
}

static int check_tracepoints(const struct doctor *doctor)
{
	const char *folder = p4pmu_host_tracefs(doctor->os, doctor->found);

	return folder ? FINDING(doctor, P4PMU_HEALTH_OK, "their names are in %s", folder)
		      : P4PMU_HEALTH_UNAVAILABLE;
}

static int check_watchdog(const struct doctor *doctor)
{
	const char *victims = p4pmu_quirks(&doctor->machine)->watchdog_victims;

	if (!p4pmu_host_watchdog(doctor->os))
		return FINDING(doctor, P4PMU_HEALTH_OK, "the NMI watchdog holds no counter");
	return FINDING(
		doctor, P4PMU_HEALTH_LIMITED,
		"the NMI watchdog holds a counter%s%s; sysctl kernel.nmi_watchdog=0 frees it",
		victims ? " that is needed by " : "", victims ? victims : "");
}

static int check_kernel_faults(const struct doctor *doctor)
{
	const char *faults =
		p4pmu_quirks(&doctor->machine)->faults[doctor->machine.flags & P4PMU_MACHINE_HT];

	return faults ? FINDING(doctor, P4PMU_HEALTH_LIMITED, "%s", faults)
		      : FINDING(doctor, P4PMU_HEALTH_OK, "none is known for this processor");
}

int p4pmu_host_diagnose_on(const struct os *os,
			   int (*visit)(void *context, const struct p4pmu_finding *finding),
			   void *context)
{
	static const struct {
		const char *name;
		int (*run)(const struct doctor *doctor);
	} checks[] = {
		{ "processor", check_processor },	  { "privilege", check_privilege },
		{ "container-filter", check_filter },	  { "software-events", check_software },
		{ "hardware-events", check_hardware },	  { "kernel-mode", check_kernel_mode },
		{ "whole-cpus", check_whole_cpus },	  { "tracepoints", check_tracepoints },
		{ "watchdog", check_watchdog },		  { "msr-device", p4pmu_check_msr_device },
		{ "msr-writes", p4pmu_check_msr_writes }, { "kernel-faults", check_kernel_faults },
	};
	struct p4pmu_error found = { .size = sizeof found };
	struct doctor doctor = { .os = os, .found = &found };
	int result = 0;

	if (!visit)
		return P4PMU_E_ARGUMENT;
	p4pmu_host_detect(os, &doctor.machine);
	for (size_t i = 0; !result && i < ARRAY_SIZE(checks); i++) {
		uint32_t health = (uint32_t)checks[i].run(&doctor);

		result = visit(context, &(struct p4pmu_finding){ health, found.code, checks[i].name,
								 found.message });
	}
	return result;
}

int p4pmu_host_diagnose(int (*visit)(void *context, const struct p4pmu_finding *finding),
			void *context)
{
	return p4pmu_host_diagnose_on(p4pmu_os(), visit, context);
}
