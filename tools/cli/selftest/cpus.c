/* Where the loops run. */
#include <glob.h>
#include <stdlib.h>

#include "common/process.h"
#include "selftest/selftest.h"

/* Takes one of Linux's lists, such as "0-3,8", and frees it. */
static cpu_set_t parse_cpus(char *list)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	for (char *at = list; *at >= '0' && *at <= '9'; at += *at == ',') {
		long first = strtol(at, &at, 10);
		long last = *at == '-' ? strtol(at + 1, &at, 10) : first;

		for (long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
			CPU_SET(cpu, &cpus);
	}
	free(list);
	return cpus;
}

/* -1 if there is none. */
static int next_cpu(const cpu_set_t *cpus, int after)
{
	for (int cpu = after + 1; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, cpus))
			return cpu;
	return -1;
}

static void add_first(cpu_set_t *chosen, const cpu_set_t *cpus)
{
	int first = next_cpu(cpus, -1);

	if (first >= 0)
		CPU_SET(first, chosen);
}

void choose_cpus(cpu_set_t *chosen)
{
	cpu_set_t allowed;
	glob_t kinds = { 0 };

	CPU_ZERO(chosen);
	if (sched_getaffinity(0, sizeof allowed, &allowed)) {
		CPU_SET(0, chosen);
		return;
	}
	add_first(chosen, &allowed);
	/* Only the PMUs of cores have this file. */
	glob("/sys/bus/event_source/devices/*/cpus", 0, NULL, &kinds);
	for (size_t i = 0; i < kinds.gl_pathc; i++) {
		cpu_set_t cpus = parse_cpus(read_text("%s", kinds.gl_pathv[i]));

		CPU_AND(&cpus, &cpus, &allowed);
		add_first(chosen, &cpus);
	}
	globfree(&kinds);
}

bool find_threads(int cpu, int threads[2])
{
	cpu_set_t siblings = parse_cpus(
		read_text("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu));

	threads[0] = next_cpu(&siblings, -1);
	threads[1] = next_cpu(&siblings, threads[0]);
	return threads[1] >= 0;
}

bool move_to(int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	return !sched_setaffinity(0, sizeof only, &only);
}
