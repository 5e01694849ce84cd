/* Sets of CPUs, and the lists of them that Linux and its users write. */
#ifndef P4PMU_BACKEND_LINUX_CPUS_H
#define P4PMU_BACKEND_LINUX_CPUS_H

#include "backend/linux/os.h"

/* MAX_CPUS is Linux's own ceiling. */
enum { MAX_CPUS = 8192, CPUS_PER_WORD = 8 * sizeof(unsigned long) };

/* Laid out as the kernel's affinity mask. */
struct cpus {
	unsigned long words[MAX_CPUS / CPUS_PER_WORD];
};

static inline bool cpus_has(const struct cpus *cpus, int cpu)
{
	return cpus->words[cpu / CPUS_PER_WORD] >> cpu % CPUS_PER_WORD & 1;
}

static inline void cpus_add(struct cpus *cpus, int cpu)
{
	cpus->words[cpu / CPUS_PER_WORD] |= 1UL << cpu % CPUS_PER_WORD;
}

/* The first CPU above `after`, or -1. */
int p4pmu_cpus_next(const struct cpus *cpus, int after);
unsigned p4pmu_cpus_count(const struct cpus *cpus);

// NOLINTNEXTLINE(bugprone-macro-parentheses): `cpu` is declared here
#define FOR_EACH_CPU(cpu, cpus) for (int cpu = -1; ((cpu) = p4pmu_cpus_next(cpus, cpu)) >= 0;)

/* Read a list such as "0-3,8". False if it is malformed or empty. */
bool p4pmu_cpus_parse(const char *text, struct cpus *cpus);

/* Read such a list from a file. False, with no CPUs, if there is none. */
bool p4pmu_cpus_read(const struct os *os, struct cpus *cpus, const char *path_format, ...)
	PRINTF_LIKE(3, 4);

/* The CPUs that are online; without sysfs, those that the caller may run on. */
void p4pmu_cpus_online(const struct os *os, struct cpus *cpus);

/* The hardware threads of a CPU's core, itself included. The lowest is thread 0. */
void p4pmu_cpus_siblings(const struct os *os, int cpu, struct cpus *siblings);

#endif
