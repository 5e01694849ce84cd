/* Register access with explained failures, and the calls that need only a port. */
#include "core/driver/driver.h"

static int explain(const struct bus *bus, int status, const char *action, uint32_t address)
{
	char name[16];

	if (!status)
		return 0;
	if (status > 0)
		status = P4PMU_E_REGISTER;
	struct text text = p4pmu_text(name, sizeof name);
	p4pmu_print(&text, "%#x", (unsigned)address);
	p4pmu_error_set(bus->why, status,
			"%s register %s failed (%s); check that the machine's description is this "
			"processor's, and that a hypervisor does not hide its PMU",
			action, name, p4pmu_strerror(status));
	p4pmu_error_register(bus->why, name);
	return status;
}

int p4pmu_bus_read(const struct bus *bus, uint32_t address, uint64_t *value)
{
	return explain(bus, bus->port.read(bus->port.context, address, value), "reading", address);
}

int p4pmu_bus_write(const struct bus *bus, uint32_t address, uint64_t value)
{
	return explain(bus, bus->port.write(bus->port.context, address, value), "writing", address);
}

int p4pmu_bus_modify(const struct bus *bus, uint32_t address, uint64_t mask, uint64_t value)
{
	uint64_t old = 0;
	int status = ~mask ? p4pmu_bus_read(bus, address, &old) : 0;

	return status ? status : p4pmu_bus_write(bus, address, (old & ~mask) | (value & mask));
}

int p4pmu_bus_open(struct bus *bus, struct p4pmu_machine *ours, const struct p4pmu_machine *theirs,
		   const struct p4pmu_port *port, struct p4pmu_error *why)
{
	bus->why = why;
	if (p4pmu_machine_import(ours, theirs, why) ||
	    p4pmu_copy_in(&bus->port, sizeof bus->port, port, "p4pmu_port", why))
		return P4PMU_E_ARGUMENT;
	if (!bus->port.read || !bus->port.write)
		return FAIL(why, P4PMU_E_ARGUMENT, "the port lacks its read or write function");
	if (!ours->pmu->family)
		return FAIL(
			why, P4PMU_E_UNSUPPORTED,
			"no tables describe this processor, so its registers stay untouched; use "
			"the perf backend");
	return 0;
}

int p4pmu_port_survey(const struct p4pmu_machine *machine, const struct p4pmu_port *port,
		      struct p4pmu_registers *busy, struct p4pmu_error *why)
{
	struct p4pmu_machine ours;
	struct bus bus;
	uint32_t traits = 0;

	if (!busy)
		return FAIL(why, P4PMU_E_ARGUMENT, "give a place for the busy registers");
	*busy = (struct p4pmu_registers){ 0 };
	int status = p4pmu_bus_open(&bus, &ours, machine, port, why);
	return status ? status
		      : ours.pmu->family->survey(&ours, &bus, (struct held *)busy, &traits);
}

int p4pmu_port_reset(const struct p4pmu_machine *machine, const struct p4pmu_port *port,
		     struct p4pmu_error *why)
{
	struct p4pmu_machine ours;
	struct bus bus;
	int status = p4pmu_bus_open(&bus, &ours, machine, port, why);

	return status ? status : ours.pmu->family->reset(&ours, &bus);
}
