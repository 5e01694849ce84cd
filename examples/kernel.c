/* A kernel's use of the driver: its own port, static memory and an interrupt handler.
 *
 * The first half is freestanding, and calls only the three functions that any x86 kernel has. The
 * second half stands in for the processor, with the simulator. */
#include <p4pmu/driver.h>
#include <p4pmu/netburst.h>

int rdmsr_safe(uint32_t address, uint64_t *value); /* 0, or not 0 after a fault */
int wrmsr_safe(uint32_t address, uint64_t value);
void unmask_counter_interrupt(void);

int profiler_start(struct p4pmu_error *why);
int profiler_interrupt(void);
int profiler_stop(uint64_t *instructions, unsigned *samples, struct p4pmu_error *why);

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

int profiler_stop(uint64_t *instructions, unsigned *samples, struct p4pmu_error *why)
{
	struct p4pmu_count counts[EVENTS] = { { 0 } };
	int status = p4pmu_driver_read(cpu.driver, counts, EVENTS, why);
	int closed = p4pmu_driver_close(cpu.driver, status ? NULL : why);

	*instructions = counts[INSTRUCTIONS].count;
	*samples = cpu.samples;
	return status ? status : closed;
}

#if __STDC_HOSTED__
#include <stdio.h>

#include <p4pmu/netburst_sim.h>

static struct p4pmu_port processor = { .size = sizeof processor };
static int interrupt_masked;

int rdmsr_safe(uint32_t address, uint64_t *value)
{
	return processor.read(processor.context, address, value);
}

int wrmsr_safe(uint32_t address, uint64_t value)
{
	return processor.write(processor.context, address, value);
}

void unmask_counter_interrupt(void)
{
	interrupt_masked = 0;
}

int main(void)
{
	static uint64_t memory[P4PMU_SIM_SIZE_MAX / sizeof(uint64_t)];
	static const struct p4pmu_netburst_activity work[] = {
		{ .unit = 0x3a2, .select = 0x13, .mask = 1, .rate = 1 }, /* running */
		{ .unit = 0x3b8, .select = 0x02, .mask = 1, .rate = 2 }, /* two instructions */
	};
	struct p4pmu_netburst_sim_options chip = {
		.size = sizeof chip, .model = 4, .errata = P4PMU_NETBURST_SIM_UNFLAGGED_OVERFLOW
	};
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_sim *sim;
	uint64_t instructions;
	unsigned samples;

	if (p4pmu_netburst_sim_init(&sim, memory, sizeof memory, &chip, &why) ||
	    p4pmu_sim_port(sim, 0, &processor) || profiler_start(&why))
		return puts(why.message), 1;
	for (int batch = 0; batch < 1000; batch++) {
		p4pmu_netburst_sim_advance(sim, work, 2, 1013);
		if (p4pmu_sim_take_interrupt(sim, 0) && !interrupt_masked) {
			interrupt_masked = 1;
			profiler_interrupt();
		}
	}
	int stray = profiler_interrupt(); /* an NMI from somewhere else */
	if (profiler_stop(&instructions, &samples, &why))
		return puts(why.message), 1;
	printf("%u samples, %llu instructions; a stray NMI was %s\n", samples,
	       (unsigned long long)instructions, stray ? "swallowed" : "passed on");
	return samples != 10 || instructions != 2 * 1013000 || stray;
}
#endif
