/* The one table of models. p4pmu_pmu_at() and p4pmu_pmu_find() read it too. */
#ifndef P4PMU_PMU_MODELS_H
#define P4PMU_PMU_MODELS_H

#include <p4pmu/machine.h>
#include <p4pmu/sim.h>

/* The model of a processor, or p4pmu_generic(). An x86 goes by its CPUID vendor, family in decimal
 * and model in hex, as in "GenuineIntel-6-af". Any other goes by its ELF platform name. */
const struct p4pmu_pmu *p4pmu_model_of_processor(const char *processor);

/* Make a simulator of `machine` in p4pmu_sim_size() bytes of `memory`. */
int p4pmu_model_simulate(struct p4pmu_sim **sim, void *memory, const struct p4pmu_machine *machine,
			 struct p4pmu_error *why);

#endif
