/* The doctor's checks of the msr backend. */
#include "backend/host/doctor.h"
#include "backend/msr/msr.h"

int p4pmu_check_msr_device(const struct doctor *doctor)
{
	int cpu = first_cpu(doctor->os);
	int fd = p4pmu_msr_open_device(doctor->os, &doctor->machine, cpu, doctor->found);

	if (fd < 0)
		return P4PMU_HEALTH_UNAVAILABLE;
	doctor->os->close(doctor->os, fd);
	return FINDING(doctor, P4PMU_HEALTH_OK, MSR_DEVICE " opens", cpu);
}

int p4pmu_check_msr_writes(const struct doctor *doctor)
{
	char text[128];

	if (p4pmu_read_file(doctor->os, text, sizeof text, "/sys/kernel/security/lockdown") > 0 &&
	    !strstr(text, "[none]"))
		return FAULT(doctor, P4PMU_E_LOCKDOWN,
			     "kernel lockdown forbids register writes; use the perf backend, or "
			     "boot without lockdown and Secure Boot");
	p4pmu_read_file(doctor->os, text, sizeof text, "/sys/module/msr/parameters/allow_writes");
	if (!strcmp(text, "off"))
		return FAULT(doctor, P4PMU_E_LOCKDOWN,
			     "msr.allow_writes is off; write on to "
			     "/sys/module/msr/parameters/allow_writes");
	return FINDING(doctor, P4PMU_HEALTH_OK,
		       "neither lockdown nor msr.allow_writes is seen to forbid register writes");
}
