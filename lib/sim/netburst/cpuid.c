/* How CPUID describes the PMU: by the family and model alone, but for the debug store. */
#include "sim/cpuid.h"
#include "sim/netburst/chip.h"

void p4pmu_nbsim_cpuid(const struct p4pmu_sim *sim, uint32_t leaf, uint32_t subleaf,
		       uint32_t registers[4])
{
	static const uint8_t last_steppings[] = { 10, 3, 9, 4, 10, 0, 8 };
	const struct p4pmu_netburst_sim_options *options = &((const struct netburst *)sim)->options;

	(void)subleaf;
	if (leaf == 0) {
		cpuid_vendor(registers, false, 1);
	} else if (leaf == 1) {
		registers[CPUID_EAX] = cpuid_signature(
			15, options->model,
			options->stepping ? options->stepping : last_steppings[options->model]);
		cpuid_feature(&registers[CPUID_ECX], CPUID_ECX_PERF_CAPABILITIES, false);
		cpuid_feature(&registers[CPUID_ECX], CPUID_ECX_DS64,
			      options->memory && options->flags & P4PMU_NETBURST_SIM_DS64);
		cpuid_feature(&registers[CPUID_EDX], CPUID_EDX_DS, options->memory != NULL);
	} else if (leaf == 0xa) { /* there are no architectural counters */
		cpuid_answer(registers, 0, 0, 0, 0);
	}
}
