/* Register access with explained failures, and the calls that need only a port. */
#include "core/driver/driver.h"

static int explain(const struct checked_port *port, int status, const char *action,
		   uint32_t address)
{
	char name[16];

	if (!status)
		return 0;
	if (status > 0)
		status = P4PMU_E_REGISTER;
	struct text text = p4pmu_text(name, sizeof name);
	p4pmu_print(&text, "%#x", (unsigned)address);
	p4pmu_error_set(port->why, status,
			"%s register %s failed (%s); check that the machine's description is this "
			"processor's, and that a hypervisor does not hide its PMU",
			action, name, p4pmu_strerror(status));
	p4pmu_error_register(port->why, name);
	return status;
}

int p4pmu_read_register(const struct checked_port *port, uint32_t address, uint64_t *value)
{
	return explain(port, port->raw.read(port->raw.context, address, value), "reading", address);
}

int p4pmu_write_register(const struct checked_port *port, uint32_t address, uint64_t value)
{
	return explain(port, port->raw.write(port->raw.context, address, value), "writing",
		       address);
}

int p4pmu_modify_register(const struct checked_port *port, uint32_t address, uint64_t mask,
			  uint64_t value)
{
	uint64_t old = 0;
	int status = ~mask ? p4pmu_read_register(port, address, &old) : 0;

	return status ? status
		      : p4pmu_write_register(port, address, (old & ~mask) | (value & mask));
}

int p4pmu_port_import(struct checked_port *port, struct p4pmu_machine *ours,
		      const struct p4pmu_machine *theirs, const struct p4pmu_port *given,
		      struct p4pmu_error *why)
{
	port->why = why;
	if (p4pmu_machine_import(ours, theirs, why) ||
	    p4pmu_copy_in(&port->raw, sizeof port->raw, given, "p4pmu_port", why))
		return P4PMU_E_ARGUMENT;
	if (!port->raw.read || !port->raw.write)
		return FAIL(why, P4PMU_E_ARGUMENT, "the port lacks its read or write function");
	if (!driver_of(ours->pmu))
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "%s this processor's registers, so they stay untouched; use the perf "
			    "backend",
			    ours->pmu->family ? "only Linux programs" : "no tables describe");
	return 0;
}

int p4pmu_port_survey(const struct p4pmu_machine *machine, const struct p4pmu_port *given,
		      struct p4pmu_registers *busy, struct p4pmu_error *why)
{
	struct p4pmu_machine ours;
	struct checked_port port;
	uint32_t features = 0;

	if (!busy)
		return FAIL(why, P4PMU_E_ARGUMENT, "give a place for the busy registers");
	*busy = (struct p4pmu_registers){ 0 };
	struct register_set *set = (struct register_set *)busy;
	int status = p4pmu_port_import(&port, &ours, machine, given, why);
	return status ? status : driver_of(ours.pmu)->survey(&ours, &port, set, &features);
}

int p4pmu_port_reset(const struct p4pmu_machine *machine, const struct p4pmu_port *given,
		     struct p4pmu_error *why)
{
	struct p4pmu_machine ours;
	struct checked_port port;
	int status = p4pmu_port_import(&port, &ours, machine, given, why);

	return status ? status : driver_of(ours.pmu)->reset(&ours, &port);
}
