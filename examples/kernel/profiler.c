/* A kernel's use of the driver: its own port, static memory and an interrupt handler. */
#include "kernel.h"

enum { CYCLES, INSTRUCTIONS, EVENTS };

/* One of these for each CPU. */
static struct {
	uint64_t memory[P4PMU_DRIVER_SIZE_MAX(EVENTS) / sizeof(uint64_t)];
	struct p4pmu_driver *driver;
	unsigned samples;
} cpu;

static int port_read(void *context, uint32_t address, uint64_t *value)
{
	(void)context;
	return rdmsr_safe(address, value) ? P4PMU_E_REGISTER : 0;
}

static int port_write(void *context, uint32_t address, uint64_t value)
{
	(void)context;
	return wrmsr_safe(address, value) ? P4PMU_E_REGISTER : 0;
}

int profiler_start(struct p4pmu_error *why)
{
	struct p4pmu_machine machine = { .size = sizeof machine, .pmu = p4pmu_netburst(4) };
	struct p4pmu_port port = { .size = sizeof port, .read = port_read, .write = port_write };
	struct p4pmu_driver_options options = { .size = sizeof options,
						.flags = P4PMU_DRIVER_INTERRUPTS };
	struct p4pmu_event events[EVENTS];
	int status = p4pmu_event_parse_list(&machine, "cycles:period=100000,instructions", events,
					    EVENTS, why);

	if (status >= 0)
		status = p4pmu_driver_open(&cpu.driver, cpu.memory, sizeof cpu.memory, &machine,
					   &port, events, EVENTS, &options, why);
	if (!status && (status = p4pmu_driver_start(cpu.driver, why)))
		p4pmu_driver_close(cpu.driver, NULL);
	return status;
}

/* Called for every NMI. Returns 0 for "not mine", so that the next handler gets it. */
int profiler_interrupt(void)
{
	uint32_t overflowed[P4PMU_MAX_OVERFLOWS];
	int count = p4pmu_driver_interrupt(cpu.driver, overflowed, NULL);

	for (int i = 0; i < count; i++)
		cpu.samples += overflowed[i] == CYCLES;
	if (count > 0)
		unmask_counter_interrupt();
	return count > 0;
}

int profiler_stop(struct p4pmu_count *instructions, unsigned *samples, struct p4pmu_error *why)
{
	struct p4pmu_count counts[EVENTS] = { { 0 } };
	int status = p4pmu_driver_read(cpu.driver, counts, EVENTS, why);
	int closed = p4pmu_driver_close(cpu.driver, status ? NULL : why);

	*instructions = counts[INSTRUCTIONS];
	*samples = cpu.samples;
	return status ? status : closed;
}
