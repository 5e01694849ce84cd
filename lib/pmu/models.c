/* The one file that names every model, so that a static link can leave it out. */
#include "pmu/models.h"

#include <p4pmu/intel.h>
#include <p4pmu/intel_sim.h>
#include <p4pmu/netburst.h>
#include <p4pmu/netburst_sim.h>
#include <p4pmu/power8.h>
#include <p4pmu/power8_sim.h>

#include "core/family.h"
#include "pmu/evtsel/evtsel.h"
#include "pmu/facts.h"
#include "pmu/families.h"

enum { NETBURST_FAMILY = 15, CORE_2 = 0x0f };

/* The first is what the mock simulates unless it is told otherwise. */
const struct p4pmu_pmu *p4pmu_pmu_at(size_t index)
{
	static const uint8_t pentium_4s[] = { 2, 4, 0, 1, 3, 6 };
	const struct p4pmu_pmu *const single[] = {
		WITH_INTEL ? p4pmu_knl() : NULL,
		WITH_INTEL ? p4pmu_srf() : NULL,
		WITH_INTEL ? p4pmu_grr() : NULL,
		WITH_POWER8 ? p4pmu_power8() : NULL,
		p4pmu_generic(),
	};
	const struct model_list *const lists[] = { WITH_INTEL ? &p4pmu_intel_models : NULL,
						   WITH_AMD ? &p4pmu_amd_models : NULL,
						   WITH_ARM ? &p4pmu_arm_models : NULL };

	for (size_t i = 0; WITH_NETBURST && i < ARRAY_SIZE(pentium_4s); i++)
		if (!index--)
			return p4pmu_netburst(pentium_4s[i]);
	for (size_t i = 0; i < ARRAY_SIZE(single); i++)
		if (single[i] && !index--)
			return single[i];
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		if (lists[i] && index < lists[i]->count)
			return &lists[i]->models[index].pmu;
		index -= lists[i] ? lists[i]->count : 0;
	}
	return NULL;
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
		if (token_is(name, pmu->name) || (!found && p4pmu_pmu_has_alias(pmu, name)))
			found = pmu;
	if (found)
		return found;
	p4pmu_error_set(why, P4PMU_E_NAME, "unknown PMU '%.*s'", SHOW(name));
	p4pmu_error_choices(why, name, name_at, NULL);
	return NULL;
}

enum vendor p4pmu_model_vendor(const struct p4pmu_pmu *pmu)
{
	if (WITH_INTEL && pmu->family == &p4pmu_intel_family)
		return VENDOR_INTEL;
	if (WITH_AMD && pmu->family == &p4pmu_amd_family)
		return VENDOR_AMD;
	return WITH_ARM && pmu->family == &p4pmu_arm_family ? VENDOR_ARM : VENDOR_OTHER;
}

uint64_t p4pmu_model_counters(const struct p4pmu_machine *machine)
{
	return WITH_INTEL || WITH_AMD || WITH_ARM ? p4pmu_evtsel_present(machine) : 0;
}

const struct family_facts *p4pmu_model_facts(const struct p4pmu_pmu *pmu)
{
	if (WITH_NETBURST && pmu->family == p4pmu_netburst(2)->family)
		return &p4pmu_netburst_facts;
	if (WITH_POWER8 && pmu == p4pmu_power8())
		return &p4pmu_power8_facts;
	return (WITH_INTEL || WITH_AMD || WITH_ARM) && p4pmu_model_vendor(pmu) != VENDOR_OTHER
		       ? &p4pmu_evtsel_facts
		       : NULL;
}

static bool is_among(const struct processor *one, const struct processors *some)
{
	uint32_t told = one->core_type & BITS(23, 0) ? UINT32_MAX : BITS(31, 24);

	if (one->family != some->family || one->stepping < some->first_stepping ||
	    (some->end_stepping && one->stepping >= some->end_stepping) ||
	    (one->core_type && some->core_type && (one->core_type ^ some->core_type) & told))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(some->models) && some->models[i][1]; i++)
		if (one->model >= some->models[i][0] && one->model <= some->models[i][1])
			return true;
	return false;
}

const struct p4pmu_pmu *p4pmu_model_of_processor(const struct processor *processor)
{
	const struct p4pmu_pmu *pmu, *common = p4pmu_generic();

	if (WITH_POWER8 && processor->platform &&
	    token_is(p4pmu_token(processor->platform, 64), "power8"))
		return p4pmu_power8();
	if (processor->vendor == VENDOR_INTEL && processor->family == NETBURST_FAMILY)
		return WITH_NETBURST && p4pmu_netburst(processor->model)
			       ? p4pmu_netburst(processor->model)
			       : common;
	if (processor->vendor == VENDOR_INTEL && processor->family < NETBURST_FAMILY &&
	    (processor->family != 6 || processor->model < CORE_2))
		return common;
	for (size_t i = 0; processor->vendor != VENDOR_OTHER && (pmu = p4pmu_pmu_at(i)); i++) {
		if (p4pmu_model_vendor(pmu) != processor->vendor)
			continue;
		if (is_among(processor, &model_of(pmu)->processors))
			return pmu;
		if (!model_of(pmu)->processors.family)
			common = pmu;
	}
	return common;
}

int p4pmu_model_simulate(struct p4pmu_sim **sim, void *memory, const struct p4pmu_machine *machine,
			 struct p4pmu_error *why)
{
	const struct p4pmu_pmu *pmu = machine->pmu;
	bool has_threads = machine->flags & P4PMU_MACHINE_HT;

	if (WITH_NETBURST && pmu->family == p4pmu_netburst(2)->family) {
		const struct p4pmu_netburst_sim_options options = {
			.size = sizeof options,
			.model = pmu->model,
			.stepping = machine->signature & 15,
			.threads = has_threads ? 2 : 1,
		};

		return p4pmu_netburst_sim_init(sim, memory, p4pmu_sim_size(), &options, why);
	}
	if (WITH_POWER8 && pmu == p4pmu_power8())
		return p4pmu_power8_sim_init(sim, memory, p4pmu_sim_size(), NULL, why);
	if (p4pmu_model_vendor(pmu) == VENDOR_ARM)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"there is no simulator of Arm's PMU, whose registers only Linux programs "
			"here; count on such a host with the perf backend");
	if (!(WITH_INTEL || WITH_AMD) || p4pmu_model_vendor(pmu) == VENDOR_OTHER ||
	    !model_of(pmu)->processors.family)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"there is no simulator of this processor; choose a PMU that has tables");
	const struct processors *processors = &model_of(pmu)->processors;
	const struct p4pmu_intel_sim_options options = {
		.size = sizeof options,
		.model = processors->models[0][0],
		.flags = has_threads ? P4PMU_INTEL_SIM_SMT : 0,
		.family = processors->family,
		.core_type = processors->core_type,
	};

	return p4pmu_intel_sim_init(sim, memory, p4pmu_sim_size(), &options, why);
}
