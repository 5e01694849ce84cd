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

static int read_flag(const struct checked_port *port, const struct counter_location *location,
		     bool *set)
{
	uint64_t value = 0;
	int status = location->flag ? p4pmu_read_register(port, location->flag_address, &value) : 0;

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

int p4pmu_counter_load(const struct p4pmu_driver *driver, struct counter *counter,
		       uint64_t distance)
{
	uint64_t value = distance ? driver->pmu->overflow_at - distance : 0;
	int status = p4pmu_write_counter(driver, counter->location.load_address, value);

	if (status) {
		if (counter->count) /* it may be half written */
			counter->count->flags |= P4PMU_DOUBT_REGISTERS;
		return status;
	}
	counter->last = value;
	return clear_flag(driver, &counter->location);
}

/* How far a preset counter is past its overflow; more than half its range means "not yet". */
static uint64_t overshoot(const struct p4pmu_pmu *pmu, uint64_t value)
{
	return (value - pmu->overflow_at) & width_mask(pmu);
}

int p4pmu_counter_overflowed(const struct p4pmu_driver *driver, const struct counter *counter)
{
	uint64_t value;
	bool flagged;
	int status;

	/* The flag of a cascade's source is what keeps its destination running. */
	if (!counter->period || counter->slot->starts || counter->location.reloads_itself)
		return 0;
	if ((status = read_flag(&driver->port, &counter->location, &flagged)) ||
	    (status = p4pmu_read_register(&driver->port, counter->location.read_address, &value)))
		return status;
	/* Some PMUs interrupt with the flag clear; then the counter's value tells. */
	return flagged || overshoot(driver->pmu, value) <= width_mask(driver->pmu) / 2;
}

int p4pmu_counter_rearm(const struct p4pmu_driver *driver, struct counter *counter)
{
	uint64_t past = overshoot(driver->pmu, counter->last);

	if (past > width_mask(driver->pmu) / 2)
		past = 0;
	return p4pmu_counter_load(driver, counter, counter->period - past % counter->period);
}

/* A counter cannot run backwards between two reads so close together: it lost a carry. */
static int restore_carry(const struct p4pmu_driver *driver, const struct counter *counter,
			 uint64_t *value)
{
	uint64_t mask = width_mask(driver->pmu), back = (counter->last - *value) & mask;

	if (!(driver->pmu->traits & PMU_STOP_LOSES_CARRY) || !back || back > BIT(32))
		return 0;
	*value = (*value + BIT(32)) & mask;
	return p4pmu_write_counter(driver, counter->location.load_address, *value);
}

static int read_counter(const struct p4pmu_driver *driver, struct counter *counter, bool overdue,
			bool just_stopped)
{
	const struct counter_location *location = &counter->location;
	/* The flag of a preset counter belongs to the interrupt handler. */
	bool owns_flag = location->flag && !counter->period && !location->flags_every_count;
	/* An interrupt catches each wrap, however late this read is. */
	bool interrupts =
		driver->pass.interrupts && !location->cannot_interrupt && !counter->slot->starts;
	bool flagged = false;
	uint64_t value;
	int status;

	if (location->reloads_itself) {
		counter->count->flags |= P4PMU_DOUBT_WRAP;
		return 0;
	}
	/* The flag comes first, so that a wrap that it shows is in the value too. */
	if ((owns_flag && (status = read_flag(&driver->port, location, &flagged))) ||
	    (status = p4pmu_read_register(&driver->port, location->read_address, &value)) ||
	    (just_stopped && (status = restore_carry(driver, counter, &value))))
		return status;
	value &= width_mask(driver->pmu);
	bool wrapped = flagged || value < counter->last;
	if (owns_flag && wrapped && (status = clear_flag(driver, location)))
		return status;
	counter->count->raw += value - counter->last + (wrapped ? BIT(driver->pmu->width) : 0);
	counter->last = value;
	/* After so long it may have wrapped twice, unless a clear flag shows that it never did. */
	if (overdue && !interrupts && (wrapped || !owns_flag))
		counter->count->flags |= P4PMU_DOUBT_WRAP;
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
		if (driver->counters[i].location.flag_address == address)
			bits |= driver->counters[i].location.flag |
				driver->counters[i].location.alert_bits;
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
	uint64_t now = read_clock(&driver->port);
	uint64_t elapsed = now - driver->last_ns;
	bool overdue = elapsed > p4pmu_driver_safe_ns(driver);
	int intruder = 0, status;

	if (driver->flags & P4PMU_DRIVER_VERIFY && !just_stopped &&
	    (intruder = find_intruder(driver)) < 0)
		return intruder;
	for (unsigned i = 0; i < driver->pass.count; i++)
		if (driver->counters[i].count &&
		    (status = read_counter(driver, &driver->counters[i], overdue, just_stopped)))
			return status;
	/* Only now, so that a failed read can be tried again without counting its time twice. */
	for (unsigned i = 0; i < driver->pass.count; i++) {
		struct wide_count *count = driver->counters[i].count;

		if (count) {
			count->running_ns += elapsed;
			count->ran = true;
			count->flags |= intruder ? P4PMU_DOUBT_REGISTERS : 0;
		}
	}
	driver->enabled_ns += elapsed;
	driver->last_ns = now;
	return 0;
}
