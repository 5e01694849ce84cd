/* What this machine can count for this user, found out by trying. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "backend/host/host.h"
#include "backend/perf/perf.h"
#include "core/base/error.h"

/* A check writes its detail as the message of `found`, with a code if something fails, and returns
 * an enum p4pmu_health. */
struct exam {
	const struct os *os;
	struct p4pmu_machine machine;
	struct p4pmu_error *found;
};

#define FINDING(exam, health, ...) (p4pmu_error_set((exam)->found, 0, __VA_ARGS__), (health))
#define FAULT(exam, code, ...)                                                                     \
	(p4pmu_error_set((exam)->found, code, __VA_ARGS__), P4PMU_HEALTH_UNAVAILABLE)

static int check_processor(const struct exam *exam)
{
	const struct p4pmu_pmu *pmu = exam->machine.pmu;

	if (pmu == p4pmu_generic())
		return FINDING(exam, P4PMU_HEALTH_LIMITED,
			       "there are no tables for this processor; use perf's generic names, "
			       "raw codes and the events that p4pmu list shows");
	return FINDING(exam, P4PMU_HEALTH_OK, "%s: %s, %s", p4pmu_pmu_name(pmu),
		       p4pmu_pmu_description(pmu),
		       exam->machine.flags & P4PMU_MACHINE_HT ? "with hardware threads"
							      : "one thread to a core");
}

static int check_privilege(const struct exam *exam)
{
	int level = exam->machine.paranoid;

	if (!(exam->machine.flags & P4PMU_MACHINE_UNPRIVILEGED))
		return FINDING(exam, P4PMU_HEALTH_OK,
			       "this user has CAP_PERFMON or CAP_SYS_ADMIN, so perf_event_paranoid "
			       "(%d) does not apply",
			       level);
	return FINDING(exam, level > 0 ? P4PMU_HEALTH_LIMITED : P4PMU_HEALTH_OK,
		       "this user lacks CAP_PERFMON, so perf_event_paranoid (%d) applies", level);
}

static int check_filter(const struct exam *exam)
{
	if (!p4pmu_host_filtered(exam->os))
		return FINDING(exam, P4PMU_HEALTH_OK, "no seccomp filter screens system calls");
	return FINDING(
		exam, P4PMU_HEALTH_LIMITED,
		"a seccomp filter, as containers have, screens system calls; if events do not "
		"open, allow perf_event_open in its profile");
}

static int try_event(const struct exam *exam, uint32_t type, bool kernel, struct target target,
		     const char *success)
{
	_Static_assert((int)PERF_COUNT_HW_INSTRUCTIONS == (int)PERF_COUNT_SW_TASK_CLOCK,
		       "one config serves both types");
	const struct os *os = exam->os;
	struct perf_event_attr attr = { .size = sizeof attr,
					.type = type,
					.config = PERF_COUNT_HW_INSTRUCTIONS,
					.disabled = 1,
					.exclude_kernel = !kernel };
	int fd = os->perf_open(os, &attr, target.pid, target.cpu, -1);

	if (fd < 0) {
		p4pmu_perf_explain(os, &attr, target, -fd, exam->found);
		return P4PMU_HEALTH_UNAVAILABLE;
	}
	os->close(os, fd);
	return FINDING(exam, P4PMU_HEALTH_OK, "%s", success);
}

static int check_software(const struct exam *exam)
{
	return try_event(exam, PERF_TYPE_SOFTWARE, false, (struct target){ 0, -1 },
			 "events such as task-clock:u and page-faults:u open");
}

static int check_hardware(const struct exam *exam)
{
	return try_event(exam, PERF_TYPE_HARDWARE, false, (struct target){ 0, -1 },
			 "events such as instructions:u open");
}

static int check_kernel_mode(const struct exam *exam)
{
	return try_event(exam, PERF_TYPE_SOFTWARE, true, (struct target){ 0, -1 },
			 "events open without :u");
}

static int first_cpu(const struct os *os)
{
	struct cpus online;

	p4pmu_cpus_online(os, &online);
	return p4pmu_cpus_next(&online, -1);
}

static int check_whole_cpus(const struct exam *exam)
{
	return try_event(exam, PERF_TYPE_SOFTWARE, false,
			 (struct target){ -1, first_cpu(exam->os) }, "events open on whole CPUs");
}

static int check_tracepoints(const struct exam *exam)
{
	const char *folder = p4pmu_host_tracefs(exam->os, exam->found);

	return folder ? FINDING(exam, P4PMU_HEALTH_OK, "their names are in %s", folder)
		      : P4PMU_HEALTH_UNAVAILABLE;
}

static int check_watchdog(const struct exam *exam)
{
	if (!p4pmu_host_watchdog(exam->os))
		return FINDING(exam, P4PMU_HEALTH_OK, "the NMI watchdog holds no counter");
	return FINDING(exam, P4PMU_HEALTH_LIMITED,
		       "the NMI watchdog holds a counter%s; sysctl kernel.nmi_watchdog=0 frees it",
		       p4pmu_is_netburst(&exam->machine)
			       ? " that cycles:u and the cache, TLB and bus events need"
			       : "");
}

static int check_msr_device(const struct exam *exam)
{
	const struct os *os = exam->os;
	char path[32];

	if (exam->machine.pmu == p4pmu_generic() || !exam->machine.signature)
		return FAULT(
			exam, P4PMU_E_UNSUPPORTED,
			"the msr backend writes only to x86 processors that it has tables for; "
			"use the perf backend");
	snprintf(path, sizeof path, "/dev/cpu/%d/msr", first_cpu(os));
	int fd = os->open(os, path, O_RDWR);
	if (fd == -EACCES || fd == -EPERM)
		return FAULT(
			exam, P4PMU_E_PERMISSION,
			"this user may not open %s; that takes its file mode and CAP_SYS_RAWIO",
			path);
	if (fd < 0)
		return FAULT(exam, P4PMU_E_NO_DEVICE,
			     "%s is not there; load its driver with modprobe msr", path);
	os->close(os, fd);
	return FINDING(exam, P4PMU_HEALTH_OK, "%s opens", path);
}

static int check_msr_writes(const struct exam *exam)
{
	char text[128];

	if (p4pmu_read_file(exam->os, text, sizeof text, "/sys/kernel/security/lockdown") > 0 &&
	    !strstr(text, "[none]"))
		return FAULT(exam, P4PMU_E_LOCKDOWN,
			     "kernel lockdown forbids register writes; use the perf backend, or "
			     "boot without lockdown and Secure Boot");
	p4pmu_read_file(exam->os, text, sizeof text, "/sys/module/msr/parameters/allow_writes");
	if (!strcmp(text, "off"))
		return FAULT(exam, P4PMU_E_LOCKDOWN,
			     "msr.allow_writes is off; write on to "
			     "/sys/module/msr/parameters/allow_writes");
	return FINDING(exam, P4PMU_HEALTH_OK,
		       "neither lockdown nor msr.allow_writes is seen to forbid register writes");
}

static int check_kernel_faults(const struct exam *exam)
{
	if (!p4pmu_is_netburst(&exam->machine))
		return FINDING(exam, P4PMU_HEALTH_OK, "none is known for this processor");
	return FINDING(
		exam, P4PMU_HEALTH_LIMITED,
		"Linux reloads NetBurst counters with a stale value and can put two groups on "
		"one counter, which this library works round only while no other perf user "
		"runs%s; the msr backend has none of these faults",
		exam->machine.flags & P4PMU_MACHINE_HT
			? ". With Hyper-Threading it also refuses most floating-point "
			  "events, and miscounts retired_mispred_branch_type and "
			  "BSQ_allocation on thread 1"
			: "");
}

int p4pmu_host_diagnose_on(const struct os *os,
			   int (*visit)(void *context, const struct p4pmu_finding *finding),
			   void *context)
{
	static const struct {
		const char *name;
		int (*run)(const struct exam *exam);
	} checks[] = {
		{ "processor", check_processor },      { "privilege", check_privilege },
		{ "container-filter", check_filter },  { "software-events", check_software },
		{ "hardware-events", check_hardware }, { "kernel-mode", check_kernel_mode },
		{ "whole-cpus", check_whole_cpus },    { "tracepoints", check_tracepoints },
		{ "watchdog", check_watchdog },	       { "msr-device", check_msr_device },
		{ "msr-writes", check_msr_writes },    { "kernel-faults", check_kernel_faults },
	};
	struct p4pmu_error found = { .size = sizeof found };
	struct exam exam = { .os = os, .found = &found };
	int result = 0;

	if (!visit)
		return P4PMU_E_ARGUMENT;
	p4pmu_host_detect(os, &exam.machine);
	for (size_t i = 0; !result && i < ARRAY_SIZE(checks); i++) {
		uint32_t health = (uint32_t)checks[i].run(&exam);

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
