/* Turning the errno of perf_event_open() into a cause and a cure. */
#include "backend/host/host.h"
#include "backend/perf/perf.h"
#include "core/base/error.h"

static int explain_filter(struct p4pmu_error *why)
{
	return FAIL(why, P4PMU_E_PERMISSION,
		    "a seccomp filter, as containers have, blocks perf_event_open; allow that call "
		    "in the container's profile, or give the container CAP_PERFMON");
}

static int explain_denial(const struct os *os, const struct perf_event_attr *attr,
			  struct target target, struct p4pmu_error *why)
{
	static const char *const forbidden[] = { "measuring whole CPUs", "measuring kernel mode",
						 "all measuring" };
	int level = p4pmu_host_paranoid(os);
	int needed = target.pid < 0 ? 0 : attr->exclude_kernel ? 2 : 1;

	if (p4pmu_host_privileged(os))
		return FAIL(why, P4PMU_E_PERMISSION,
			    "the kernel refuses this even with CAP_PERFMON; look at lockdown, the "
			    "security module's policy and whether the target is another user's");
	if (level > needed)
		return FAIL(
			why, P4PMU_E_PERMISSION,
			"perf_event_paranoid is %d, which forbids %s without CAP_PERFMON; %srun "
			"sysctl kernel.perf_event_paranoid=%d as root",
			level, forbidden[level > 2 ? 2 : needed],
			level == 2 && needed == 1 ? "add :u to count user mode only, or " : "",
			needed);
	if (target.pid > 0)
		return FAIL(why, P4PMU_E_PERMISSION,
			    "this user may not watch task %d or use this event; run as the task's "
			    "owner, or with CAP_PERFMON",
			    target.pid);
	return FAIL(why, P4PMU_E_PERMISSION,
		    "this event needs more than perf_event_paranoid %d allows; run with "
		    "CAP_PERFMON, or run sysctl kernel.perf_event_paranoid=-1 as root",
		    level);
}

static bool has_core_pmu(const struct os *os)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_HARDWARE,
					.config = PERF_COUNT_HW_INSTRUCTIONS,
					.exclude_kernel = 1 };
	int error = p4pmu_perf_probe(os, &attr, THIS_THREAD);

	return error != ENOENT && error != ENODEV;
}

static int explain_absence(const struct os *os, const struct perf_event_attr *attr,
			   struct p4pmu_error *why)
{
	uint32_t leaf[4];

	if (!perf_type_is_core(attr->type) || has_core_pmu(os))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "this host cannot count the event; choose another");
	os->cpuid(os, 1, leaf);
	return FAIL(why, P4PMU_E_UNSUPPORTED,
		    "this host has no hardware counters, as %s; or count software events such as "
		    "task-clock, or simulate with the mock backend",
		    leaf[2] >> 31 ? "it is a virtual machine without a PMU; have the hypervisor "
				    "pass one through"
				  : "Linux found no PMU that it can drive; see its boot log");
}

/* Linux does not say which setting it refuses, so name those that are in play. */
static int explain_refusal(const struct os *os, const struct perf_event_attr *attr,
			   struct p4pmu_error *why)
{
	unsigned long long most = p4pmu_host_max_sample_rate(os);

	if (attr->freq && attr->sample_freq > most)
		return FAIL(
			why, P4PMU_E_LIMIT,
			"the kernel takes at most %llu samples a second; ask for fewer, or raise "
			"the sysctl kernel.perf_event_max_sample_rate",
			most);
	p4pmu_error_set(why, P4PMU_E_UNSUPPORTED,
			"the kernel refuses the event as it is set up; check its code");
	if (attr->precise_ip)
		p4pmu_error_append(why, ", or ask for less precision (:p)");
	if (attr->branch_sample_type)
		p4pmu_error_append(why, ", or drop the branch filter");
	if (attr->type >= PERF_TYPE_MAX && (attr->exclude_user || attr->exclude_kernel))
		p4pmu_error_append(why, ", or drop :u and :k, which some PMUs cannot tell apart");
	if (attr->sample_type)
		p4pmu_error_append(why, ", or count it, as not every event can be sampled");
	if (attr->inherit_thread)
		p4pmu_error_append(why, ", or before Linux 5.13 include the process's children");
	if (attr->inherit && attr->sample_type & PERF_SAMPLE_READ)
		p4pmu_error_append(why, "; values need Linux 6.12 for a process or children");
	return P4PMU_E_UNSUPPORTED;
}

static int explain(const struct os *os, const struct perf_event_attr *attr, struct target target,
		   int error, struct p4pmu_error *why)
{
	switch (error) {
	case EPERM:
		return p4pmu_host_filtered(os) ? explain_filter(why)
					       : explain_denial(os, attr, target, why);
	case EACCES:
		return explain_denial(os, attr, target, why);
	case ENOSYS:
		if (p4pmu_host_filtered(os))
			return explain_filter(why);
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "this kernel or emulator has no perf_event_open; boot a kernel with "
			    "CONFIG_PERF_EVENTS, or simulate with the mock backend");
	case ENOENT:
	case ENODEV:
	case ENXIO:
		return explain_absence(os, attr, why);
	case EINVAL:
	case EOPNOTSUPP:
	case E2BIG:
		return explain_refusal(os, attr, why);
	case ESRCH:
		return FAIL(why, P4PMU_E_NO_DEVICE,
			    "there is no task %d, or it has ended; check the number", target.pid);
	case EBUSY:
	case ENOSPC:
		return FAIL(why, P4PMU_E_BUSY,
			    "the hardware for this event is taken; stop the other profiler, "
			    "debugger or tracer");
	default:
		return p4pmu_fail_errno(why, error, "open the event");
	}
}

int p4pmu_perf_explain(const struct os *os, const struct perf_event_attr *attr,
		       struct target target, int error, struct p4pmu_error *why)
{
	int code = explain(os, attr, target, error, why);

	p4pmu_error_errno(why, error);
	return code;
}

int p4pmu_perf_blame(const struct perf_member *member, int code, struct p4pmu_error *why)
{
	char name[P4PMU_MAX_EVENT_TEXT];

	p4pmu_event_format(&member->event, name, sizeof name);
	p4pmu_error_prepend(why, name);
	if (member->index != NO_EVENT)
		p4pmu_error_event(why, member->index);
	return code;
}
