/* The one file that names every family, so that a static link can leave it out. */
#include <p4pmu/intel.h>
#include <p4pmu/netburst.h>
#include <p4pmu/power8.h>

#include "core/family.h"

const struct p4pmu_pmu *p4pmu_pmu_at(size_t index)
{
	const struct p4pmu_pmu *const all[] = {
		p4pmu_netburst(2), // "netburst"
		p4pmu_netburst(4), // "netburst_p"
		p4pmu_netburst(0), //
		p4pmu_netburst(1), //
		p4pmu_netburst(3), //
		p4pmu_netburst(6), //

		p4pmu_knl(), //
		p4pmu_srf(), //
		p4pmu_grr(), //

		p4pmu_power8(), //

		p4pmu_generic(),
	};

	return index < ARRAY_SIZE(all) ? all[index] : NULL;
}

const struct p4pmu_pmu *p4pmu_pmu_find(const char *name, struct p4pmu_error *why)
{
	struct nearest nearest = { .typo = token_trim(p4pmu_token(name ? name : "", 128)) };
	const struct p4pmu_pmu *pmu;

	for (size_t i = 0; (pmu = p4pmu_pmu_at(i)); i++) {
		if (token_is(nearest.typo, pmu->name))
			return pmu;
		p4pmu_nearest_offer(&nearest, pmu->name);
	}
	for (size_t i = 0; (pmu = p4pmu_pmu_at(i)); i++)
		if (p4pmu_pmu_is_called(pmu, nearest.typo))
			return pmu;
	p4pmu_error_set(why, P4PMU_E_NAME, "unknown PMU '%.*s'", SHOW(nearest.typo));
	p4pmu_error_suggest(why, &nearest);
	for (size_t i = 0; (pmu = p4pmu_pmu_at(i)); i++)
		p4pmu_error_append(why, "%s %s", i ? "," : "; choose from", pmu->name);
	return NULL;
}
