/* Turning the errno of perf_event_open() into a cause and a cure. */
#include <fcntl.h>
#include <stdio.h>

#include "backend/host/host.h"
#include "backend/perf/perf.h"
#include "core/base/error.h"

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

static int explain_filter(const struct os *os, struct p4pmu_error *why)
{
	const struct rights rights = p4pmu_host_rights(os);

	return FAIL(why, P4PMU_E_PERMISSION,
		    "a seccomp filter, as containers have, blocks perf_event_open; allow that call "
		    "in the container's profile%s",
		    rights.privileged || rights.namespaced ? ""
							   : ", or give the container CAP_PERFMON");
}

/* The highest perf_event_paranoid that allows an event, and what the next level forbids. */
struct need {
	int level;
	const char *what;
};

static struct need need_of(const struct perf_event_attr *attr, struct target target)
{
	if (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW)
		return (struct need){ -1, "reading a tracepoint's raw data" };
	if (target.pid < 0)
		return (struct need){ 0, "measuring whole CPUs" };
	if (!attr->exclude_kernel)
		return (struct need){ 1, "measuring kernel mode" };
	/* A branch filter that names no mode takes the event's. */
	if (attr->branch_sample_type & (PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV) ||
	    (attr->branch_sample_type && !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_USER) &&
	     !attr->exclude_hv))
		return (struct need){ 1, "recording the kernel's branches" };
	return (struct need){ 2, "all measuring" };
}

/* Linux guards this link with the check that it makes of a task to be measured. */
static bool is_out_of_reach(const struct os *os, struct target target)
{
	char path[32];

	if (target.pid <= 0)
		return false;
	snprintf(path, sizeof path, "/proc/%d/root", target.pid);
	int fd = os->open(os, path, O_PATH);

	if (fd >= 0)
		os->close(os, fd);
	return fd == -EACCES;
}

/* In user mode these count nothing, so :u is no cure for them. */
static bool occurs_only_in_kernel(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT || happens_in_scheduler(attr->type, attr->config);
}

static int probe_user_mode(const struct os *os, struct perf_event_attr attr, struct target target)
{
	if (attr.exclude_user || attr.exclude_kernel || occurs_only_in_kernel(&attr))
		return EACCES;
	attr.exclude_kernel = attr.exclude_hv = 1;
	return p4pmu_perf_probe(os, &attr, target);
}

static int explain_policy(const struct rights *rights, bool out_of_reach, struct p4pmu_error *why)
{
	return FAIL(why, P4PMU_E_PERMISSION,
		    "the kernel refuses this %s; look at the security module's policy and at "
		    "lockdown%s",
		    rights->privileged ? "even with CAP_PERFMON or CAP_SYS_ADMIN"
				       : "although perf_event_paranoid allows it",
		    out_of_reach ? ", or before Linux 5.9 add CAP_SYS_PTRACE for this task" : "");
}

/* Each cure that is offered removes every obstacle, and none is something that the user has. */
static int explain_denial(const struct os *os, const struct perf_event_attr *attr,
			  struct target target, struct p4pmu_error *why)
{
	const struct rights rights = p4pmu_host_rights(os);
	const char *capability = rights.shut_out ? "CAP_SYS_ADMIN" : p4pmu_host_capability(os);
	const char *outside = rights.namespaced ? " outside the user namespace" : "";
	struct need need = need_of(attr, target);
	bool out_of_reach = is_out_of_reach(os, target);
	int refusal = p4pmu_host_refusal(os), as_user = probe_user_mode(os, *attr, target);

	if (!rights.shut_out && (rights.privileged || refusal == EACCES || refusal == EPERM))
		return explain_policy(&rights, out_of_reach, why);
	/* No right would help. */
	if (as_user == ENOENT)
		return explain_absence(os, attr, why);
	if (rights.privileged) {
		need.level = 2;
		out_of_reach = false;
	}

	int level = rights.shut_out ? rights.paranoid : MIN(rights.paranoid, 2);
	/* A driver can ask for more, as for an event that also counts the sibling thread. */
	if (level <= need.level && !out_of_reach)
		need = (struct need){ -1, "this event" };

	bool too_paranoid = level > need.level;
	p4pmu_error_set(why, P4PMU_E_PERMISSION, "%s", "");
	if (too_paranoid)
		p4pmu_error_append(why, "perf_event_paranoid is %d, which forbids %s",
				   rights.paranoid, rights.shut_out ? "all measuring" : need.what);
	if (out_of_reach)
		p4pmu_error_append(why, "%sthis user may not watch task %d",
				   too_paranoid ? ", and " : "", target.pid);
	else if (!too_paranoid)
		p4pmu_error_append(why, "this event is not allowed");
	p4pmu_error_append(why, " without %s; %srun with %s%s", capability,
			   as_user ? "" : "add :u to count user mode only, or ", capability,
			   outside);

	/* A task of the same user is out of reach if it has more privilege. */
	if (out_of_reach && !p4pmu_host_is_other_user(os, target.pid))
		return P4PMU_E_PERMISSION;
	if (too_paranoid)
		p4pmu_error_append(why, ", or run sysctl kernel.perf_event_paranoid=%d as root%s",
				   need.level, outside);
	if (out_of_reach)
		p4pmu_error_append(why, "%s run as the task's owner%s",
				   too_paranoid ? " and then" : ", or", outside);
	return P4PMU_E_PERMISSION;
}

static int explain_rate(const struct os *os, unsigned long long wanted, struct p4pmu_error *why)
{
	/* At 0 and 100 per cent, Linux does not let the rate change. */
	bool fixed =
		p4pmu_read_number(os, 25, "/proc/sys/kernel/perf_cpu_time_max_percent") % 100 == 0;

	p4pmu_error_set(why, P4PMU_E_LIMIT,
			"the kernel takes at most %llu samples a second; ask for fewer",
			(unsigned long long)p4pmu_host_max_sample_rate(os));
	if (wanted <= INT32_MAX)
		p4pmu_error_append(
			why, ", or run sysctl %skernel.perf_event_max_sample_rate=%llu as root",
			fixed ? "kernel.perf_cpu_time_max_percent=25 " : "", wanted);
	return P4PMU_E_LIMIT;
}

/* Whether the kernel refuses the settings in `attr` on an event that it otherwise takes. */
static bool lacks(const struct os *os, struct perf_event_attr attr)
{
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_TASK_CLOCK;
	attr.exclude_kernel = 1;
	int error = p4pmu_perf_probe(os, &attr, THIS_THREAD);

	return (error == EINVAL || error == E2BIG) && !p4pmu_host_refusal(os);
}

#define LACKS(os, ...) lacks(os, (struct perf_event_attr){ __VA_ARGS__ })

/* What `attr` needs and this kernel is too old for, with the cure, or NULL. */
static const char *missing_feature(const struct os *os, const struct perf_event_attr *attr)
{
	if (attr->use_clockid && LACKS(os, .use_clockid = 1, .clockid = attr->clockid))
		return "sampling needs Linux 4.1; count the event instead";
	if (attr->context_switch && LACKS(os, .context_switch = 1))
		return "records of context switches need Linux 4.3; sample without them";
	if (attr->build_id && LACKS(os, .build_id = 1))
		return "build IDs in mappings need Linux 5.12; read them from the files";
	if (attr->inherit && attr->sample_type & PERF_SAMPLE_READ &&
	    LACKS(os, .inherit = 1, .sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_TID))
		return "values need Linux 6.12 for a process or children; sample one thread or "
		       "whole CPUs";
	if (attr->inherit_thread && LACKS(os, .inherit = 1, .inherit_thread = 1))
		return "following a process without its children needs Linux 5.13; include the "
		       "children";
	return NULL;
}

/* Linux does not say which setting it refuses, so try some and name the others that are in play. */
static int explain_refusal(const struct os *os, const struct perf_event_attr *attr,
			   struct p4pmu_error *why)
{
	const char *missing = missing_feature(os, attr);

	if (missing)
		return FAIL(why, P4PMU_E_UNSUPPORTED, "%s, or boot a newer kernel", missing);
	if (attr->freq && attr->sample_freq > p4pmu_host_max_sample_rate(os))
		return explain_rate(os, attr->sample_freq, why);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER &&
	    LACKS(os, .sample_type = PERF_SAMPLE_REGS_USER,
		  .sample_regs_user = attr->sample_regs_user))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "the kernel cannot sample the registers 0x%llx; choose others from "
			    "<asm/perf_regs.h>",
			    (unsigned long long)attr->sample_regs_user);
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
	return P4PMU_E_UNSUPPORTED;
}

static int explain(const struct os *os, const struct perf_event_attr *attr, struct target target,
		   int error, struct p4pmu_error *why)
{
	struct core_kind kind = { 0 };

	if ((error == ENOENT || error == EINVAL) && p4pmu_perf_lacks_extended_type(os, attr, &kind))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "this kernel cannot give a generic event to one kind of core, which on "
			    "Arm needs Linux 6.6; measure whole CPUs, or name each kind's own "
			    "event, such as one of the PMU %s",
			    kind.name);
	if (attr->type == PERF_TYPE_BREAKPOINT && (error == EINVAL || error == EOPNOTSUPP))
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"the processor has no such breakpoint; give it a length of 1, 2, 4 or 8 "
			"and an address that is a multiple of it, and on x86 write rw for r");
	if (attr->type == PERF_TYPE_BREAKPOINT && error == ENOSPC)
		return FAIL(why, P4PMU_E_BUSY,
			    "the processor's few breakpoint registers are all taken; watch fewer "
			    "addresses at once, or stop the debugger");
	switch (error) {
	case EPERM:
		if (p4pmu_host_filtered(os) && p4pmu_host_refusal(os) == EPERM)
			return explain_filter(os, why);
		return explain_denial(os, attr, target, why);
	case EACCES:
		return explain_denial(os, attr, target, why);
	case ENOSYS:
		if (p4pmu_host_filtered(os))
			return explain_filter(os, why);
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
	case EOVERFLOW:
		return FAIL(
			why, P4PMU_E_LIMIT,
			"the kernel takes call chains of at most %lld frames; ask for fewer, or "
			"raise kernel.perf_event_max_stack",
			(long long)p4pmu_read_number(os, PERF_MAX_STACK_DEPTH,
						     "/proc/sys/kernel/perf_event_max_stack"));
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
