/* The mock backend: the driver over a simulator. */
#include "backend/drivers.h"
#include "pmu/models.h"

int p4pmu_mock_open(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	static const struct device_kind simulator = { .count_flags = P4PMU_COUNT_IS_SIMULATED };
	struct p4pmu_port port = { .size = sizeof port };
	struct p4pmu_registers none = { 0 }, used;
	int status = p4pmu_drivers_create(counters, &simulator, 1, why);

	if (status)
		return status;
	void *memory = p4pmu_drivers_add_device(counters, -1, p4pmu_sim_size());
	if (!memory)
		return p4pmu_fail_memory(why);
	if ((status = p4pmu_model_simulate(&counters->sim, memory, &counters->machine, why)))
		return status;
	p4pmu_sim_port(counters->sim, 0, &port);
	return p4pmu_drivers_open(counters, &port, counters->plan_options.threads, &none, &used,
				  why);
}
