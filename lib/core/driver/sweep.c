/* Other users' counters: telling a kernel's from the rest, and clearing one. */
#include "core/driver/driver.h"

static struct counter_location locate(const struct p4pmu_machine *machine, unsigned counter)
{
	struct request request = { .machine = *machine };
	struct slot slot = { .counter = (uint8_t)counter };
	struct counter_location location = { 0 };

	driver_of(machine->pmu)->locate(&(struct pass){ .request = &request }, &slot, &location);
	return location;
}

int p4pmu_port_find_interrupting(const struct p4pmu_machine *machine,
				 const struct checked_port *port, uint64_t *counters)
{
	for (uint64_t left = *counters; left; left &= left - 1) {
		unsigned counter = lowest_bit(left);
		struct counter_location location = locate(machine, counter);
		uint64_t control, precise = 0;
		int status = p4pmu_read_register(port, location.control_address, &control);

		if (!status && location.precise_address)
			status = p4pmu_read_register(port, location.precise_address, &precise);
		if (status)
			return status;
		bool is_partner = control && control == location.control_as_partner;
		/* A partner belongs to the user of the counter before it, who is known by now. */
		if (is_partner ? !(*counters & BIT(counter - 1))
			       : !(control & location.interrupt_bits) && !(precise & BIT(counter)))
			*counters &= ~BIT(counter);
	}
	return 0;
}

int p4pmu_port_clear_counter(const struct p4pmu_machine *machine, const struct checked_port *port,
			     unsigned counter)
{
	struct counter_location location = locate(machine, counter);
	int status =
		p4pmu_modify_register(port, location.control_address, location.control_bits, 0);

	if (!status && location.precise_address)
		status = p4pmu_modify_register(port, location.precise_address, BIT(counter), 0);
	return status ? status : p4pmu_write_register(port, location.load_address, 0);
}
