/* Opening one event. */
#include "backend/perf/perf.h"

int p4pmu_perf_open_event(const struct os *os, struct perf_event_attr *attr, struct target target,
			  int leader_fd)
{
	return os->perf_open(os, attr, target.pid, target.cpu, leader_fd);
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
