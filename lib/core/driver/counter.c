/* From narrow hardware counters to 64-bit counts. */
#include "core/driver/driver.h"

static uint64_t width_mask(const struct p4pmu_pmu *pmu)
{
	return BIT(pmu->width) - 1;
}

uint64_t p4pmu_driver_safe_ns(const struct p4pmu_driver *driver)
{
	return driver ? width_mask(driver->pmu) / driver->pmu->max_rate : 0;
}

int p4pmu_write_counter(const struct p4pmu_driver *driver, uint32_t address, uint64_t value)
{
	int status = p4pmu_write_register(&driver->port, address, value);

	if (status || !(driver->pmu->traits & PMU_WRITE_TWICE))
		return status;
	return p4pmu_write_register(&driver->port, address, value);
}

static int read_flag(const struct p4pmu_driver *driver, const struct counter_location *location,
		     bool *set)
{
	uint64_t value = 0;
	int status = location->flag
			     ? p4pmu_read_register(&driver->port, location->flag_address, &value)
			     : 0;

	*set = value & location->flag;
	return status;
}

static int clear_flag(const struct p4pmu_driver *driver, const struct counter_location *location)
{
	if (!location->flag)
		return 0;
	if (location->ack_address)
		return p4pmu_write_register(&driver->port, location->ack_address, location->flag);
	return p4pmu_modify_register(&driver->port, location->flag_address, location->flag, 0);
}

int p4pmu_gauge_load(const struct p4pmu_driver *driver, struct gauge *gauge, uint64_t counts)
{
	uint64_t value = counts ? driver->pmu->overflow_at - counts : 0;
	int status = p4pmu_write_counter(driver, gauge->location.load_address, value);

	if (status) {
		if (gauge->total) /* it may be half written */
			gauge->total->unreliable = true;
		return status;
	}
	gauge->last = value;
	return clear_flag(driver, &gauge->location);
}

/* How far a preset counter is past its overflow; more than half its range means "not yet". */
static uint64_t overshoot(const struct p4pmu_pmu *pmu, uint64_t value)
{
	return (value - pmu->overflow_at) & width_mask(pmu);
}

int p4pmu_gauge_overflowed(const struct p4pmu_driver *driver, const struct gauge *gauge)
{
	uint64_t value;
	bool flagged;
	int status;

	/* The flag of a cascade's source is what keeps its destination running. */
	if (!gauge->period || gauge->slot->starts || gauge->location.reloads_itself)
		return 0;
	if ((status = read_flag(driver, &gauge->location, &flagged)) ||
	    (status = p4pmu_read_register(&driver->port, gauge->location.read_address, &value)))
		return status;
	/* NetBurst can interrupt with the flag clear; the counter's own sign tells. */
	return flagged || overshoot(driver->pmu, value) <= width_mask(driver->pmu) / 2;
}

int p4pmu_gauge_rearm(const struct p4pmu_driver *driver, struct gauge *gauge)
{
	uint64_t past = overshoot(driver->pmu, gauge->last);

	if (past > width_mask(driver->pmu) / 2)
		past = 0;
	return p4pmu_gauge_load(driver, gauge, gauge->period - past % gauge->period);
}

/* A counter cannot run backwards between two reads so close together: it lost a carry. */
static int restore_carry(const struct p4pmu_driver *driver, const struct gauge *gauge,
			 uint64_t *value)
{
	uint64_t mask = width_mask(driver->pmu), back = (gauge->last - *value) & mask;

	if (!(driver->pmu->traits & PMU_STOP_LOSES_CARRY) || !back || back > BIT(32))
		return 0;
	*value = (*value + BIT(32)) & mask;
	return p4pmu_write_counter(driver, gauge->location.load_address, *value);
}

static int read_gauge(const struct p4pmu_driver *driver, struct gauge *gauge, bool overdue,
		      bool just_stopped)
{
	const struct counter_location *location = &gauge->location;
	/* The flag of a preset counter belongs to the interrupt handler. */
	bool owns_flag = location->flag && !gauge->period && !location->flags_every_count;
	bool watched =
		driver->pass.interrupts && !location->cannot_interrupt && !gauge->slot->starts;
	bool flagged = false;
	uint64_t value;
	int status;

	if (location->reloads_itself) {
		gauge->total->unreliable = true;
		return 0;
	}
	/* The flag comes first, so that a wrap that it shows is in the value too. */
	if ((owns_flag && (status = read_flag(driver, location, &flagged))) ||
	    (status = p4pmu_read_register(&driver->port, location->read_address, &value)) ||
	    (just_stopped && (status = restore_carry(driver, gauge, &value))))
		return status;
	value &= width_mask(driver->pmu);
	bool wrapped = flagged || value < gauge->last;
	if (owns_flag && wrapped && (status = clear_flag(driver, location)))
		return status;
	gauge->total->raw += value - gauge->last + (wrapped ? BIT(driver->pmu->width) : 0);
	gauge->last = value;
	if (overdue && !watched && (wrapped || !owns_flag))
		gauge->total->unreliable = true;
	return 0;
}

/* The bits of a register that change while it is ours. */
static uint64_t moving_bits(const struct p4pmu_driver *driver, uint32_t address)
{
	uint64_t bits = 0;

	for (unsigned i = 0; i < driver->write_count; i++)
		if (driver->writes[i].kind == P4PMU_WRITE_ENABLE &&
		    driver->writes[i].address == address)
			bits |= driver->writes[i].mask;
	for (unsigned i = 0; i < driver->pass.count; i++)
		if (driver->gauges[i].location.flag_address == address)
			bits |= driver->gauges[i].location.flag |
				driver->gauges[i].location.alert_bits;
	return bits;
}

/* 1 if someone else has written a control register of ours. */
static int find_intruder(const struct p4pmu_driver *driver)
{
	for (const struct p4pmu_write *write = driver->writes;
	     write < driver->writes + driver->write_count; write++) {
		uint64_t value, ours = write->mask;

		if (write->kind == P4PMU_WRITE_SETUP)
			ours &= ~moving_bits(driver, write->address);
		else if (write->kind != P4PMU_WRITE_ENABLE)
			continue;
		int status = p4pmu_read_register(&driver->port, write->address, &value);
		if (status || (value ^ write->value) & ours)
			return status ? status : 1;
	}
	return 0;
}

int p4pmu_driver_update(struct p4pmu_driver *driver, bool just_stopped)
{
	const struct p4pmu_port *port = &driver->port.raw;
	uint64_t now = port->clock ? port->clock(port->context) : 0;
	uint64_t elapsed = driver->running ? now - driver->last_ns : 0;
	int intruder = 0, status;

	if (driver->flags & P4PMU_DRIVER_VERIFY && driver->running && !just_stopped &&
	    (intruder = find_intruder(driver)) < 0)
		return intruder;
	for (unsigned i = 0; driver->running && i < driver->pass.count; i++) {
		struct gauge *gauge = &driver->gauges[i];

		if (gauge->total &&
		    (status = read_gauge(driver, gauge, elapsed > p4pmu_driver_safe_ns(driver),
					 just_stopped)))
			return status;
	}
	for (unsigned i = 0; driver->running && i < driver->pass.count; i++) {
		struct total *total = driver->gauges[i].total;

		if (total) {
			total->running_ns += elapsed;
			total->ran = true;
			total->unreliable |= intruder;
		}
	}
	driver->enabled_ns += elapsed;
	driver->last_ns = now;
	return 0;
}
