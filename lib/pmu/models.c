/* The one file that names every model, so that a static link can leave it out. */
#include "pmu/models.h"

#include <p4pmu/intel.h>
#include <p4pmu/intel_sim.h>
#include <p4pmu/netburst.h>
#include <p4pmu/netburst_sim.h>
#include <p4pmu/power8.h>
#include <p4pmu/power8_sim.h>

#include "core/family.h"

struct model {
	const struct p4pmu_pmu *pmu;
	/* Not a pointer, so that looking a name up does not link the simulators. */
	enum { NO_SIM, NETBURST_SIM, INTEL_SIM, POWER8_SIM } simulator;
	const char *processors; /* with spaces between */
};

/* The first is what the mock simulates unless it is told otherwise. */
static struct model model_at(size_t index)
{
	const struct model models[] = {
		{ p4pmu_netburst(2), NETBURST_SIM, "GenuineIntel-15-2" },
		{ p4pmu_netburst(4), NETBURST_SIM, "GenuineIntel-15-4" },
		{ p4pmu_netburst(0), NETBURST_SIM, "GenuineIntel-15-0" },
		{ p4pmu_netburst(1), NETBURST_SIM, "GenuineIntel-15-1" },
		{ p4pmu_netburst(3), NETBURST_SIM, "GenuineIntel-15-3" },
		{ p4pmu_netburst(6), NETBURST_SIM, "GenuineIntel-15-6" },
		{ p4pmu_knl(), INTEL_SIM, "GenuineIntel-6-57 GenuineIntel-6-85" },
		{ p4pmu_srf(), INTEL_SIM, "GenuineIntel-6-af" },
		{ p4pmu_grr(), INTEL_SIM, "GenuineIntel-6-b6" },
		{ p4pmu_power8(), POWER8_SIM, "power8" },
		{ p4pmu_generic(), NO_SIM, "" },
	};

	return index < ARRAY_SIZE(models) ? models[index] : (struct model){ 0 };
}

const struct p4pmu_pmu *p4pmu_pmu_at(size_t index)
{
	return model_at(index).pmu;
}

static const char *name_at(const void *unused, size_t index)
{
	(void)unused;
	return p4pmu_pmu_at(index) ? p4pmu_pmu_at(index)->name : NULL;
}

const struct p4pmu_pmu *p4pmu_pmu_find(const char *text, struct p4pmu_error *why)
{
	struct token name = token_trim(p4pmu_token(text ? text : "", 128));
	const struct p4pmu_pmu *pmu, *found = NULL;

	/* A model's own name counts for more than the same word among another's other names. */
	for (size_t i = 0; (pmu = p4pmu_pmu_at(i)); i++)
		if (token_is(name, pmu->name) || (!found && p4pmu_pmu_is_called(pmu, name)))
			found = pmu;
	if (found)
		return found;
	p4pmu_error_set(why, P4PMU_E_NAME, "unknown PMU '%.*s'", SHOW(name));
	p4pmu_error_choices(why, name, name_at, NULL);
	return NULL;
}

const struct p4pmu_pmu *p4pmu_model_of_processor(const char *processor)
{
	struct model model;

	for (size_t i = 0; (model = model_at(i)).pmu; i++)
		for (struct token rest = p4pmu_token(model.processors, LONGEST_STRING);
		     rest.length;)
			if (token_is(p4pmu_token_cut(&rest, ' '), processor))
				return model.pmu;
	return p4pmu_generic();
}

int p4pmu_model_simulate(struct p4pmu_sim **sim, void *memory, const struct p4pmu_machine *machine,
			 struct p4pmu_error *why)
{
	const struct p4pmu_netburst_sim_options netburst = {
		.size = sizeof netburst,
		.model = machine->pmu->model,
		.stepping = machine->signature & 15,
		.threads = machine->flags & P4PMU_MACHINE_HT ? 2 : 1,
	};
	const struct p4pmu_intel_sim_options intel = { .size = sizeof intel,
						       .model = machine->pmu->model };
	size_t index = 0;

	while (model_at(index).pmu && model_at(index).pmu != machine->pmu)
		index++;
	switch (model_at(index).simulator) {
	case NETBURST_SIM:
		return p4pmu_netburst_sim_init(sim, memory, p4pmu_sim_size(), &netburst, why);
	case INTEL_SIM:
		return p4pmu_intel_sim_init(sim, memory, p4pmu_sim_size(), &intel, why);
	case POWER8_SIM:
		return p4pmu_power8_sim_init(sim, memory, p4pmu_sim_size(), NULL, why);
	default:
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"there is no simulator of this processor; choose a PMU that has tables");
	}
}
