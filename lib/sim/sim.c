#include "sim/sim.h"

_Static_assert(SIM_SIZE <= P4PMU_SIM_SIZE_MAX, "the published ceiling");

size_t p4pmu_sim_size(void)
{
	return SIM_SIZE;
}

int p4pmu_sim_create(struct p4pmu_sim **sim, void *memory, size_t size, const struct sim_ops *ops,
		     unsigned threads, struct p4pmu_error *why)
{
	int status = p4pmu_check_memory(memory, size, SIM_SIZE, why);

	if (status)
		return status;
	if (!sim || threads < 1 || threads > SIM_MAX_THREADS)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "a simulator needs a place for its handle, and 1 or 2 threads");
	*sim = memset(memory, 0, SIM_SIZE);
	(*sim)->ops = ops;
	(*sim)->threads = threads;
	for (unsigned i = 0; i < threads; i++)
		(*sim)->ports[i] = (struct sim_thread){ *sim, i };
	return 0;
}

static int access_register(struct sim_thread *port, uint32_t address, uint64_t *value, bool write)
{
	struct p4pmu_sim *sim = port->sim;
	bool done = false;

	if (!sim->fail_in || --sim->fail_in)
		done = write ? sim->ops->write(sim, port->index, address, *value)
			     : sim->ops->read(sim, port->index, address, value);
	if (sim->accesses < sim->log_capacity)
		sim->log[sim->accesses] = (struct p4pmu_access){
			.value = done || write ? *value : 0,
			.address = address,
			.thread = (uint16_t)port->index,
			.flags =
				(write ? P4PMU_ACCESS_WRITE : 0) | (done ? 0 : P4PMU_ACCESS_FAILED),
		};
	sim->accesses++;
	return done ? 0 : P4PMU_E_REGISTER;
}

static int port_read(void *context, uint32_t address, uint64_t *value)
{
	return access_register(context, address, value, false);
}

static int port_write(void *context, uint32_t address, uint64_t value)
{
	return access_register(context, address, &value, true);
}

static uint64_t port_clock(void *context)
{
	return ((struct sim_thread *)context)->sim->now_ns;
}

int p4pmu_sim_port(struct p4pmu_sim *sim, unsigned thread, struct p4pmu_port *port)
{
	if (!sim || thread >= sim->threads)
		return P4PMU_E_ARGUMENT;
	struct p4pmu_port ours = { .thread = thread,
				   .context = &sim->ports[thread],
				   .read = port_read,
				   .write = port_write,
				   .clock = port_clock };
	return p4pmu_copy_out(port, &ours, sizeof ours);
}

int p4pmu_sim_owns(const struct p4pmu_sim *sim, uint32_t address)
{
	/* Looking a register up changes nothing, but yields a pointer that could. */
	return sim && sim->ops->owns((struct p4pmu_sim *)sim, address);
}

int p4pmu_sim_cpuid(const struct p4pmu_sim *sim, uint32_t leaf, uint32_t subleaf,
		    uint32_t registers[4])
{
	if (!sim || !registers)
		return P4PMU_E_ARGUMENT;
	if (!sim->ops->cpuid)
		return P4PMU_E_UNSUPPORTED;
	sim->ops->cpuid(sim, leaf, subleaf, registers);
	return 0;
}

int p4pmu_sim_rdpmc(struct p4pmu_sim *sim, uint32_t ecx, uint64_t *value)
{
	if (!sim || !value)
		return P4PMU_E_ARGUMENT;
	if (!sim->ops->rdpmc)
		return P4PMU_E_UNSUPPORTED;
	return sim->ops->rdpmc(sim, ecx, value) ? 0 : P4PMU_E_REGISTER;
}

int p4pmu_sim_is_counting(const struct p4pmu_sim *sim)
{
	return sim && sim->counting;
}

void p4pmu_sim_reset(struct p4pmu_sim *sim)
{
	if (!sim)
		return;
	memset((char *)sim + sim->ops->state_offset, 0, SIM_SIZE - sim->ops->state_offset);
	sim->interrupts = 0;
	sim->counting = false;
	sim->ops->power_on(sim);
}

void p4pmu_sim_play(struct p4pmu_sim *sim, uint64_t cycles)
{
	if (sim)
		sim->ops->play(sim, cycles);
}

int p4pmu_sim_take_interrupt(struct p4pmu_sim *sim, unsigned thread)
{
	if (!sim || thread >= sim->threads || !(sim->interrupts >> thread & 1))
		return 0;
	sim->interrupts &= ~(1U << thread);
	return 1;
}

void p4pmu_sim_log(struct p4pmu_sim *sim, struct p4pmu_access *log, size_t capacity)
{
	if (!sim)
		return;
	sim->accesses = 0;
	sim->log = log;
	sim->log_capacity = log ? capacity : 0;
}

uint64_t p4pmu_sim_access_count(const struct p4pmu_sim *sim)
{
	return sim ? sim->accesses : 0;
}

void p4pmu_sim_fail_access(struct p4pmu_sim *sim, uint64_t nth)
{
	if (sim)
		sim->fail_in = nth;
}
