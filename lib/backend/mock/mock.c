/* The mock backend: the driver over a simulator. */
#include <errno.h>
#include <stdlib.h>

#include <p4pmu/intel_sim.h>
#include <p4pmu/netburst_sim.h>
#include <p4pmu/power8_sim.h>

#include "backend/drivers.h"
#include "core/family.h"

static int create_simulator(struct p4pmu_counters *counters, void *memory, struct p4pmu_error *why)
{
	const struct p4pmu_machine *machine = &counters->machine;
	struct p4pmu_netburst_sim_options netburst = {
		.size = sizeof netburst,
		.model = machine->pmu->model,
		.stepping = machine->signature & 15,
		.threads = machine->flags & P4PMU_MACHINE_HT ? 2 : 1,
	};
	struct p4pmu_intel_sim_options intel = { .size = sizeof intel,
						 .model = machine->pmu->model };

	if (machine->pmu->traits & PMU_SHARED_COUNTERS)
		return p4pmu_netburst_sim_init(&counters->sim, memory, p4pmu_sim_size(), &netburst,
					       why);
	if (machine->pmu->traits & PMU_HYPERVISOR_LEVEL)
		return p4pmu_power8_sim_init(&counters->sim, memory, p4pmu_sim_size(), NULL, why);
	return p4pmu_intel_sim_init(&counters->sim, memory, p4pmu_sim_size(), &intel, why);
}

int p4pmu_mock_open(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	struct p4pmu_plan_options plan = counters->plan_options;
	struct p4pmu_port port = { .size = sizeof port };
	int status;

	if (!counters->machine.pmu->family)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "there is no simulator of this processor; choose one with --pmu");
	if ((status = p4pmu_driven_create(counters, 1, why)))
		return status;
	struct driven *driven = counters->state;

	plan.target = P4PMU_TARGET_CORE;
	driven->count_flags = P4PMU_COUNT_IS_SIMULATED;
	if (!(driven->sim_memory = malloc(p4pmu_sim_size())))
		return p4pmu_driven_fail(counters,
					 p4pmu_fail_errno(why, ENOMEM, "make a simulator"));
	if ((status = create_simulator(counters, driven->sim_memory, why)) ||
	    (status = p4pmu_sim_port(counters->sim, 0, &port)) ||
	    (status = p4pmu_driven_open(counters, p4pmu_driven_add(counters), &port, &plan, why)))
		return p4pmu_driven_fail(counters, status);
	return 0;
}
