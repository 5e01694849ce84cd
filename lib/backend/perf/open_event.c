/* Opening one event, in the form that this kernel takes. */
#include "backend/perf/perf.h"

/* Some drivers, such as Apple's, cannot count while a virtual machine runs, and want that said.
 * The attr keeps the change, which the notes report. */
static int open_on_host(const struct os *os, struct perf_event_attr *attr, struct target target,
			int leader_fd)
{
	int fd = os->perf_open(os, attr, target.pid, target.cpu, leader_fd);

	if (fd != -EOPNOTSUPP || attr->exclude_guest || attr->exclude_host)
		return fd;
	attr->exclude_guest = 1;
	fd = os->perf_open(os, attr, target.pid, target.cpu, leader_fd);
	attr->exclude_guest = fd >= 0;
	return fd;
}

bool p4pmu_perf_lacks_extended_type(const struct os *os, const struct perf_event_attr *attr,
				    struct core_kind *kind)
{
	/* Every core counts cycles, so only the type can be at fault. */
	struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE,
					  .config = attr->config & BITS(63, 32),
					  .exclude_kernel = 1 };
	struct core_kinds kinds;

	if ((attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE) ||
	    !cycles.config)
		return false;
	int error = p4pmu_perf_probe(os, &cycles, THIS_THREAD);

	if (error != ENOENT && error != EINVAL)
		return false;
	p4pmu_host_find_kinds(os, &kinds);
	const struct core_kind *found = p4pmu_kind_of_type(&kinds, (uint32_t)(attr->config >> 32));

	if (!found || !found->lists_cpus)
		return false;
	*kind = *found;
	return true;
}

int p4pmu_perf_open_event(const struct os *os, struct perf_event_attr *attr, struct target target,
			  int leader_fd)
{
	struct core_kind kind = { 0 };

	/* Before Linux 5.13, a cache event's type is ignored, and any kind of core may count it. */
	if (target.cpu < 0 && attr->type == PERF_TYPE_HW_CACHE &&
	    p4pmu_perf_lacks_extended_type(os, attr, &kind))
		return -ENOENT;
	int fd = open_on_host(os, attr, target, leader_fd);

	/* On one CPU, Linux finds the same PMU without being told. */
	if ((fd == -ENOENT || fd == -EINVAL) && target.cpu >= 0 &&
	    p4pmu_perf_lacks_extended_type(os, attr, &kind) && cpus_has(&kind.cpus, target.cpu)) {
		attr->config &= UINT32_MAX;
		fd = open_on_host(os, attr, target, leader_fd);
	}
	/* Before Linux 4.13, an inherited group cannot be read as one. */
	if (fd == -EINVAL && attr->inherit && attr->read_format & PERF_FORMAT_GROUP &&
	    !attr->sample_type && leader_fd < 0) {
		attr->read_format &= ~(uint64_t)PERF_FORMAT_GROUP;
		if ((fd = open_on_host(os, attr, target, leader_fd)) < 0)
			attr->read_format |= PERF_FORMAT_GROUP;
	}
	return fd;
}

int p4pmu_perf_probe(const struct os *os, struct perf_event_attr *attr, struct target target)
{
	attr->size = sizeof *attr;
	attr->disabled = 1;
	int fd = p4pmu_perf_open_event(os, attr, target, -1);

	if (fd >= 0)
		os->close(os, fd);
	return -MIN(fd, 0);
}
