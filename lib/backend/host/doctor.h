/* What the checks of p4pmu_host_diagnose() share. */
#ifndef P4PMU_BACKEND_HOST_DOCTOR_H
#define P4PMU_BACKEND_HOST_DOCTOR_H

#include "backend/host/host.h"
#include "core/base/error.h"

/* A check writes its detail as the message of `found`, with a code if something fails, and returns
 * an enum p4pmu_health. */
struct doctor {
	const struct os *os;
	struct p4pmu_machine machine;
	struct p4pmu_error *found;
};

#define FINDING(doctor, health, ...) (p4pmu_error_set((doctor)->found, 0, __VA_ARGS__), (health))
#define FAULT(doctor, code, ...)                                                                   \
	(p4pmu_error_set((doctor)->found, code, __VA_ARGS__), P4PMU_HEALTH_UNAVAILABLE)

static inline int first_cpu(const struct os *os)
{
	struct cpus online;

	p4pmu_cpus_online(os, &online);
	return p4pmu_cpus_next(&online, -1);
}

int p4pmu_check_msr_device(const struct doctor *doctor);
int p4pmu_check_msr_writes(const struct doctor *doctor);

#endif
