/* The way round Linux's stale reload on NetBurst.
 *
 * Linux writes each counter twice, and the second write repeats the value of the counter's previous
 * load on that CPU: zero after boot. A dry run makes the previous load equal to the next. */
#include <errno.h>

#include "backend/perf/perf.h"
#include "core/base/error.h"

enum { MOST_MEMBERS = 32, KEY_SHIFT = 57 };

struct dry_run {
	struct perf_event_attr attrs[MOST_MEMBERS];
	size_t count;
};

static void add(struct dry_run *run, uint32_t type, uint64_t config, uint64_t period)
{
	bool leads = !run->count;

	/* Pinned and exclusive, it runs at once and shares no counter with the caller's others. */
	run->attrs[run->count++] = (struct perf_event_attr){ .size = sizeof run->attrs[0],
							     .type = type,
							     .config = config,
							     .sample_period = period,
							     .disabled = leads,
							     .pinned = leads,
							     .exclusive = leads,
							     .exclude_user = 1,
							     .exclude_kernel = 1 };
}

/* Returns 0 or minus errno, with the attr at fault. */
static int play(const struct os *os, const struct dry_run *run, struct target target,
		const struct perf_event_attr **attr)
{
	int fds[MOST_MEMBERS], status = 0;
	size_t open = 0;

	while (open < run->count && status >= 0) {
		*attr = &run->attrs[open];
		status = os->perf_open(os, *attr, target.pid, target.cpu, open ? fds[0] : -1);
		if (status >= 0)
			fds[open++] = status;
	}
	if (open && status >= 0)
		status = os->ioctl(os, fds[0], PERF_EVENT_IOC_ENABLE, 0);
	/* Without their leader, the others would run on as groups of their own. */
	while (open)
		os->close(os, fds[--open]);
	return status;
}

static int prime_cpu(const struct os *os, int cpu, const struct dry_run *runs, size_t count,
		     struct p4pmu_error *why)
{
	struct cpus only = { 0 };

	cpus_add(&only, cpu);
	bool there = !os->set_affinity(os, &only);
	struct target target = there ? (struct target){ 0, -1 } : (struct target){ -1, cpu };
	for (size_t i = 0; i < count; i++) {
		const struct perf_event_attr *attr = runs[i].attrs;
		int status = play(os, &runs[i], target, &attr);

		/* A CPU outside the caller's cpuset is out of its children's reach too. */
		if (status == -EACCES && !there)
			return 0;
		if (status)
			return p4pmu_perf_explain(os, attr, target, -status, why);
	}
	return 0;
}

int p4pmu_netburst_prime(const struct os *os, const struct scope *scope,
			 const struct perf_group *group, uint64_t period, struct p4pmu_error *why)
{
	/* Beside someone else's events a group lands on other counters. These keys, which any user
	 * may open, fill a thread's counters in the FLAME, MS and IQ blocks. The BPU block has a
	 * run of its own, as the watchdog may hold it. */
	static const uint64_t other_blocks[] = { 3, 4, 25, 28, 29, 38, 41 }, bpu_block = 2;
	struct dry_run runs[3] = { 0 };
	struct cpus before;

	for (size_t i = 0; i < MIN(group->count, MOST_MEMBERS); i++) {
		const struct perf_event_attr *attr = &group->members[i].attr;

		if (perf_type_is_core(attr->type))
			add(&runs[0], attr->type, attr->config,
			    attr->sample_period && !attr->freq ? attr->sample_period : period);
	}
	if (period == NETBURST_COUNTING_PERIOD && !group->pass) {
		/* The group's own run comes last, so that its periods are the ones that stay. */
		runs[2] = runs[0];
		runs[0].count = 0;
		for (size_t i = 0; i < ARRAY_SIZE(other_blocks); i++)
			add(&runs[0], PERF_TYPE_RAW, other_blocks[i] << KEY_SHIFT, period);
		add(&runs[1], PERF_TYPE_RAW, bpu_block << KEY_SHIFT, period);
	}

	int status = os->get_affinity(os, &before);
	if (status)
		return p4pmu_fail_errno(why, -status, "read the thread's affinity");
	for (int cpu = -1; !status && (cpu = p4pmu_cpus_next(&scope->cpus, cpu)) >= 0;)
		status = prime_cpu(os, cpu, runs, ARRAY_SIZE(runs), why);
	int restored = os->set_affinity(os, &before);
	if (restored && !status)
		return p4pmu_fail_errno(why, -restored, "restore the thread's affinity");
	return status;
}
