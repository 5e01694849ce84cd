/* Opening groups over a scope, switching them on and off, and closing them. */
#include <stdlib.h>

#include "backend/host/host.h"
#include "backend/linux/threads.h"
#include "backend/quirks/quirks.h"
#include "core/base/error.h"

enum { OPEN_TRIES = 8, READ_TRIES = 2000, READ_PAUSE_NS = 100000 };
/* Returned in place of a failure for a thread that has ended while its process goes on. */
enum { THREAD_ENDED = 1 };

/* Returns a descriptor or minus errno. */
static int open_member(const struct perf *perf, const struct perf_group *group,
		       struct perf_member *member, struct target target,
		       const struct descriptor *leader)
{
	const struct scope *scope = perf->scope;
	struct perf_event_attr *attr = &member->attr;

	if (group->clocks_cpu)
		target.cpu = group->clocked_cpu;
	attr->inherit = scope_inherits(scope);
	attr->inherit_thread = attr->inherit && !(scope->flags & P4PMU_SCOPE_CHILDREN);
	attr->disabled = !leader;
	attr->enable_on_exec = !leader && scope->flags & P4PMU_SCOPE_AT_EXEC &&
			       pass_is_selected(perf, group->pass);
	for (;; attr->precise_ip--) {
		int fd = p4pmu_perf_open_event(perf->os, attr, target, leader ? leader->fd : -1);

		if ((fd != -EINVAL && fd != -EOPNOTSUPP && fd != -ENOENT && fd != -ENXIO) ||
		    !attr->precise_ip || !member_seeks_precision(member))
			return fd;
	}
}

/* Whether it counts, and its read() gives no other member of its group. */
static bool is_read_alone(const struct perf_member *member)
{
	return !member->attr.sample_type && !(member->attr.read_format & PERF_FORMAT_GROUP);
}

/* The cure for a denial must also be enough for the events that have not been tried yet. */
static const struct perf_member *neediest(const struct perf *perf, const struct perf_member *denied)
{
	if (!denied->attr.exclude_kernel || p4pmu_host_rights(perf->os).paranoid < 2)
		return denied;
	FOR_EACH_MEMBER(perf, group, member)
		if (!member->attr.exclude_kernel)
			return member;
	return denied;
}

/* Linux gives ENOENT both for that and for an event that it lacks. */
static bool cgroup_lacks_controller(const struct os *os, struct target target)
{
	const struct perf_event_attr dummy = { .type = PERF_TYPE_SOFTWARE,
					       .size = sizeof dummy,
					       .config = PERF_COUNT_SW_DUMMY,
					       .disabled = 1 };
	int fd = os->perf_open(os, &dummy, target.pid, target.cpu, -1);

	if (fd >= 0)
		os->close(os, fd);
	return fd == -ENOENT;
}

static int explain(const struct perf *perf, const struct perf_member *member, struct target target,
		   int error, struct p4pmu_error *why)
{
	if (error == EACCES)
		member = neediest(perf, member);
	if (error == EBADF && perf->scope->cgroup)
		return FAIL(why, P4PMU_E_NO_DEVICE,
			    "'%.*s' is no cgroup that perf can count; name one of version 2, or "
			    "one of the perf_event controller",
			    200, perf->scope->cgroup);
	if (error == ENOENT && perf->scope->cgroup && cgroup_lacks_controller(perf->os, target))
		return FAIL(why, P4PMU_E_NO_DEVICE,
			    "the cgroup '%.*s' lacks the perf_event controller; name one below "
			    "that controller's own mount, or if it has none, write +pids to the "
			    "top cgroup.subtree_control",
			    200, perf->scope->cgroup);
	return p4pmu_perf_blame(
		member, p4pmu_perf_explain(perf->os, &member->attr, target, error, why), why);
}

static int open_group(struct perf *perf, const struct perf_group *group, size_t index,
		      struct p4pmu_error *why)
{
	struct target target = perf->targets[index];
	struct descriptor *leader = NULL;

	for (struct perf_member *member = group->members; member < group->members + group->count;
	     member++) {
		struct descriptor *descriptor = descriptor_of(perf, index, member);

		if (leader && is_read_alone(group->members))
			member->attr.read_format = group->members->attr.read_format;
		int fd = open_member(perf, group, member, target, leader);

		/* Then the PMU has fewer counters than it seemed to, and they are all taken. */
		if (member->is_padding && (fd == -EINVAL || fd == -ENOSPC))
			break;
		/* If it opens alone, the fault was the size of the group. */
		if (leader && group->may_split &&
		    (fd == -EINVAL || fd == -ENOSPC || fd == -E2BIG)) {
			leader = NULL;
			fd = open_member(perf, group, member, target, leader);
			perf->was_split |= !group->software;
		}
		if (fd == -ESRCH && perf->scope->kind == P4PMU_SCOPE_PROCESS)
			return THREAD_ENDED;
		if (fd < 0)
			return explain(perf, member, target, -fd, why);
		descriptor->fd = fd;
		leader = leader ? leader : descriptor;
		(is_read_alone(member) ? descriptor : leader)->group_size++;
	}
	return 0;
}

/* Members first: without their leader they would start to run by themselves. */
static void close_target(const struct perf *perf, size_t target)
{
	for (size_t m = perf->member_count; m--;) {
		struct descriptor *descriptor = descriptor_of(perf, target, &perf->members[m]);

		if (descriptor->fd >= 0)
			perf->os->close(perf->os, descriptor->fd);
		*descriptor = (struct descriptor){ .fd = -1 };
	}
}

static void close_targets(struct perf *perf)
{
	while (perf->target_count)
		close_target(perf, --perf->target_count);
	free(perf->descriptors);
	free(perf->targets);
	perf->descriptors = NULL;
	perf->targets = NULL;
}

/* `cgroup` is a descriptor, or -1. */
static int open_targets(struct perf *perf, bool per_cpu, int cgroup, struct p4pmu_error *why)
{
	int count = p4pmu_scope_targets(perf->os, perf->scope, per_cpu, &perf->targets, why);
	bool any_open = false;

	if (count < 0)
		return count;
	perf->descriptors = calloc((size_t)count, perf->member_count * sizeof *perf->descriptors);
	if (!perf->descriptors)
		return p4pmu_fail_memory(why);
	perf->target_count = (size_t)count;
	for (size_t i = 0; i < descriptor_count(perf); i++)
		perf->descriptors[i].fd = -1;
	for (size_t t = 0; t < perf->target_count; t++) {
		int status = 0;

		if (cgroup >= 0)
			perf->targets[t].pid = CGROUP_PID(cgroup);
		for (size_t g = 0; !status && g < perf->group_count; g++)
			if (group_covers(&perf->groups[g], perf->targets[t].cpu))
				status = open_group(perf, &perf->groups[g], t, why);
		if (status < 0)
			return status;
		if (status == THREAD_ENDED)
			close_target(perf, t);
		any_open |= status != THREAD_ENDED;
	}
	return any_open ? 0 : explain(perf, perf->members, perf->targets[0], ESRCH, why);
}

static bool has_new_thread(const struct perf *perf, bool per_cpu)
{
	struct target *now;
	int count = p4pmu_scope_targets(perf->os, perf->scope, per_cpu, &now, NULL), known = 0;

	/* Both lists are in one order, so this walk gets stuck at the first new thread. */
	for (size_t t = 0; t < perf->target_count && known < count; t++)
		known += perf->targets[t].pid == now[known].pid;
	free(now);
	/* A process that has ended starts no thread; after any other failure there is no telling.
	 */
	return count < 0 ? count != P4PMU_E_NO_DEVICE : known < count;
}

/* Whether every thread has the events once. The second look also finds a thread that the first
 * skipped, as a listing does when another ends during it. */
static bool has_every_thread(const struct perf *perf, bool per_cpu)
{
	if (has_new_thread(perf, per_cpu))
		return false;
	p4pmu_threads_await_births(perf->os, perf->scope->pid);
	return !has_new_thread(perf, per_cpu);
}

int p4pmu_perf_open(struct perf *perf, bool per_cpu, struct p4pmu_error *why)
{
	int status, cgroup = -1;

	if ((status = p4pmu_perf_amend(perf, why)) || (status = p4pmu_perf_check_groups(perf, why)))
		return status;
	if (perf->scope->cgroup &&
	    (cgroup = p4pmu_scope_open_cgroup(perf->os, perf->scope, why)) < 0)
		return cgroup;
	/* A thread that starts meanwhile may or may not inherit the events, so begin again. */
	for (int tries = 0; !status && tries < OPEN_TRIES && (!tries || perf->doubts); tries++) {
		close_targets(perf);
		status = open_targets(perf, per_cpu, cgroup, why);
		bool complete = status || perf->scope->kind != P4PMU_SCOPE_PROCESS ||
				has_every_thread(perf, per_cpu);

		perf->doubts = complete ? 0 : P4PMU_DOUBT_THREADS;
	}
	if (cgroup >= 0)
		perf->os->close(perf->os, cgroup);
	perf->running = perf->scope->flags & P4PMU_SCOPE_AT_EXEC;
	return status ? status : p4pmu_perf_set_filters(perf, why);
}

void p4pmu_perf_close(struct perf *perf)
{
	close_targets(perf);
	p4pmu_perf_free_groups(perf);
}

int p4pmu_perf_dry_run(const struct perf *perf, struct p4pmu_error *why)
{
	return perf->plan && perf->quirks->dry_run ? perf->quirks->dry_run(perf, why) : 0;
}

/* Switch the groups of the selected pass, and with `all` also those that run in every pass. It goes
 * on past a failure. Groups start in reverse and stop in order: so the planned ones see the least
 * of this work, and the sampler's mappings, which are the last group, miss nothing. */
static int switch_groups(const struct perf *perf, bool on, bool all, struct p4pmu_error *why)
{
	unsigned long request = on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;
	int first_error = 0;

	for (size_t g = 0; g < perf->group_count; g++) {
		const struct perf_group *group = &perf->groups[on ? perf->group_count - 1 - g : g];

		if (group->pass == EVERY_PASS ? !all : group->pass != perf->pass)
			continue;
		for (size_t t = 0; t < perf->target_count; t++) {
			const struct descriptor *open = descriptor_of(perf, t, group->members);

			for (size_t i = 0; i < group->count && open[i].group_size;
			     i += open[i].group_size) {
				/* A member follows its leader, even if it is read alone. */
				if (is_read_alone(&group->members[i]) &&
				    !group->members[i].attr.disabled)
					continue;
				int error = -perf->os->ioctl(perf->os, open[i].fd, request, 0);

				first_error = first_error ? first_error : error;
			}
		}
	}
	if (first_error)
		return p4pmu_fail_errno(why, first_error,
					on ? "start the events" : "stop the events");
	return 0;
}

int p4pmu_perf_stop(struct perf *perf, struct p4pmu_error *why)
{
	perf->running = false;
	return switch_groups(perf, false, true, why);
}

int p4pmu_perf_start(struct perf *perf, struct p4pmu_error *why)
{
	int status = switch_groups(perf, true, true, why);

	perf->running = true;
	if (status)
		p4pmu_perf_stop(perf, NULL);
	return status;
}

int p4pmu_perf_select(struct perf *perf, uint32_t pass, struct p4pmu_error *why)
{
	uint32_t before = perf->pass;
	bool switches = perf->running && pass != before;
	int status = switches ? switch_groups(perf, false, false, why) : 0;

	if (!status)
		perf->pass = pass;
	if (!status && switches)
		status = switch_groups(perf, true, false, why);
	if (status) {
		p4pmu_perf_stop(perf, NULL);
		perf->pass = before;
	}
	return status;
}

int p4pmu_perf_retry_read(const struct os *os, int fd, uint64_t *words, size_t size, int error,
			  struct p4pmu_error *why)
{
	int got = -error;

	/* A group cannot be read while a child is taking its copy apart on its way out. */
	for (int tries = 0; got == -ECHILD && tries < READ_TRIES; tries++) {
		os->sleep(os, READ_PAUSE_NS);
		got = (int)os_read(os, fd, words, size);
	}
	if (got == -ECHILD)
		return FAIL(why, P4PMU_E_BUSY,
			    "a task that began while the events were being opened has only part of "
			    "a group; open them again");
	if (got >= 0)
		return got;
	/* By number, as strerror() is not safe in a signal handler. */
	p4pmu_error_set(
		why, P4PMU_E_SYSTEM,
		"cannot read the counts: errno %d; check that nothing has closed their descriptors",
		-got);
	p4pmu_error_errno(why, -got);
	return P4PMU_E_SYSTEM;
}
