/* QEMU has no PMU, so the simulator stands in for a Pentium 4's. On a real one, these functions
 * are RDMSR, WRMSR and a write to the local APIC's LVTPC, and there is nothing to run. */
#include "kernel.h"

static uint64_t memory[P4PMU_SIM_SIZE_MAX / sizeof(uint64_t)];
static struct p4pmu_sim *sim;
static struct p4pmu_port registers = { .size = sizeof registers };
static int interrupt_masked;

int processor_init(struct p4pmu_error *why)
{
	struct p4pmu_netburst_sim_options chip = {
		.size = sizeof chip, .model = 4, .errata = P4PMU_NETBURST_SIM_UNFLAGGED_OVERFLOW
	};
	int status = p4pmu_netburst_sim_init(&sim, memory, sizeof memory, &chip, why);

	return status ? status : p4pmu_sim_port(sim, 0, &registers);
}

void processor_run(unsigned cycles)
{
	static const struct p4pmu_netburst_activity work[] = {
		{ .unit = 0x3a2, .select = 0x13, .mask = 1, .rate = 1 }, /* running */
		{ .unit = 0x3b8, .select = 0x02, .mask = 1, .rate = 2 }, /* two instructions */
	};

	p4pmu_netburst_sim_advance(sim, work, 2, cycles);
	/* The local APIC masks the counter interrupt as it delivers it. */
	if (p4pmu_sim_take_interrupt(sim, 0) && !interrupt_masked) {
		interrupt_masked = 1;
		__asm__ volatile("int $2" : : : "memory");
	}
}

int rdmsr_safe(uint32_t address, uint64_t *value)
{
	return registers.read(registers.context, address, value);
}

int wrmsr_safe(uint32_t address, uint64_t value)
{
	return registers.write(registers.context, address, value);
}

void unmask_counter_interrupt(void)
{
	interrupt_masked = 0;
}
