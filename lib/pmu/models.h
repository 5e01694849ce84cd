/* The one table of models. p4pmu_pmu_at() and p4pmu_pmu_find() read it too. */
#ifndef P4PMU_PMU_MODELS_H
#define P4PMU_PMU_MODELS_H

#include <p4pmu/machine.h>
#include <p4pmu/sim.h>

#include "pmu/evtsel/model.h"

/* What a processor says of itself, in the terms of struct processors. */
struct processor {
	enum vendor vendor;
	unsigned family, model, stepping;
	uint32_t core_type;   /* 0 for a hybrid's big core; its low 24 bits may be left out */
	const char *platform; /* the ELF loader's name for it, or NULL */
};

enum { UNKNOWN_MODEL = 0xffff };

/* Its model. A newer core than any of Intel's or Arm's gets their common events, and any other
 * p4pmu_generic(). */
const struct p4pmu_pmu *p4pmu_model_of_processor(const struct processor *processor);

/* Whose event select a model has, if it has one. */
enum vendor p4pmu_model_vendor(const struct p4pmu_pmu *pmu);

/* The counters that a machine of such a model has. */
uint64_t p4pmu_model_counters(const struct p4pmu_machine *machine);

/* Make a simulator of `machine` in p4pmu_sim_size() bytes of `memory`. */
int p4pmu_model_simulate(struct p4pmu_sim **sim, void *memory, const struct p4pmu_machine *machine,
			 struct p4pmu_error *why);

#endif
