/* Programming a pass and restoring the registers: save, write, enable last, and undo in reverse. */
#include "core/driver/driver.h"

static int apply(const struct p4pmu_driver *driver, const struct p4pmu_write *write)
{
	uint64_t bits = p4pmu_owned_bits(driver, write);

	if (!bits)
		return 0;
	if (write->kind == WRITE_COUNTER)
		return p4pmu_write_counter(driver, write->address, write->value);
	if (write->kind == P4PMU_WRITE_STROBE)
		return p4pmu_write_register(&driver->port, write->address, write->value);
	return p4pmu_modify_register(&driver->port, write->address, bits, write->value);
}

static int yield_resources(struct p4pmu_driver *driver)
{
	return p4pmu_yield_busy_registers(driver, false);
}

static int undo_last(struct p4pmu_driver *driver)
{
	return apply(driver, &driver->undo[driver->undo_count - 1]);
}

/* Restoring is the last chance, so each step has two tries. Keeps the `first` failure. */
static void insist(struct p4pmu_driver *driver, int (*step)(struct p4pmu_driver *), int *first)
{
	struct p4pmu_error *why = driver->port.why;

	driver->port.why = NULL;
	if (step(driver)) {
		driver->port.why = *first ? NULL : why;
		int status = step(driver);
		*first = *first ? *first : status;
	}
	driver->port.why = why;
}

void p4pmu_put_counts_away(struct p4pmu_driver *driver)
{
	struct tally next = *tally_of(driver);

	for (unsigned i = 0; i < next.count; i++)
		if (!driver->pass.slots[i]->helper)
			driver->counts[driver->pass.slots[i]->index] = next.counts[i];
	next.count = 0;
	next.running = false;
	p4pmu_tally_replace(driver, &next);
}

void p4pmu_take_counts_out(struct p4pmu_driver *driver)
{
	struct tally next = *tally_of(driver);

	for (next.count = 0; next.count < driver->pass.count; next.count++) {
		const struct counter *counter = &driver->counters[next.count];
		struct wide_count *count = &next.counts[next.count];

		*count = driver->counts[counter->slot->index];
		if (driver->pass.interrupts && counter->location.cannot_interrupt)
			count->flags |= P4PMU_COUNT_IS_POLLED;
	}
	next.counted_flags = 0;
	p4pmu_tally_replace(driver, &next);
}

int p4pmu_pass_restore(struct p4pmu_driver *driver)
{
	int first = 0;

	if (driver->programmed)
		insist(driver, p4pmu_check_owner, &first);
	p4pmu_put_counts_away(driver);
	for (;
	     driver->undo_count && driver->undo[driver->undo_count - 1].kind == P4PMU_WRITE_ENABLE;
	     driver->undo_count--)
		insist(driver, undo_last, &first);
	if (driver->programmed)
		insist(driver, yield_resources, &first);
	for (; driver->undo_count; driver->undo_count--)
		insist(driver, undo_last, &first);
	driver->programmed = false;
	return first;
}

int p4pmu_pass_roll_back(struct p4pmu_driver *driver, int status)
{
	driver->port.why = NULL;
	p4pmu_pass_restore(driver);
	return status;
}

/* Add to the undo list what `write` is about to replace, which is read at `address`. */
static int save(struct p4pmu_driver *driver, struct p4pmu_write write, uint32_t address)
{
	int status = p4pmu_read_register(&driver->port, address, &write.value);

	if (!status)
		driver->undo[driver->undo_count++] = write;
	return status;
}

static int program_counter(struct p4pmu_driver *driver, unsigned index)
{
	const struct counter *counter = &driver->counters[index];
	struct p4pmu_write load = { 0, UINT64_MAX, counter->location.load_address, WRITE_COUNTER };
	uint64_t distance =
		driver->suspended ? p4pmu_counter_distance(driver, index) : counter->period;

	/* An overflow of ours must not be left for the counter's next user. */
	if (counter->location.ack_address)
		driver->undo[driver->undo_count++] =
			(struct p4pmu_write){ counter->location.flag, UINT64_MAX,
					      counter->location.ack_address, P4PMU_WRITE_STROBE };
	int status = save(driver, load, counter->location.read_address);
	if (!status && counter->location.partner.address) {
		/* The read had the partner's bits too, which a write does not take. */
		driver->undo[driver->undo_count - 1].value &= BIT(driver->pmu->width) - 1;
		load.address = counter->location.partner.address;
		status = save(driver, load, load.address);
	}
	return status ? status : p4pmu_counter_load(driver, index, distance);
}

void p4pmu_pass_claim(struct p4pmu_driver *driver)
{
	memset(driver->lost_bits, 0, sizeof driver->lost_bits);
	driver->lost_counters = driver->lost_partners = 0;
	driver->disturbed = false;
	driver->enabled_writes = 0;
}

int p4pmu_pass_choose(struct p4pmu_driver *driver, unsigned number)
{
	int count = p4pmu_load_pass(driver->plan, number, &driver->pass, driver->writes,
				    driver->port.why);

	if (count < 0)
		return count;
	driver->write_count = (unsigned)count;
	for (unsigned i = 0; i < driver->pass.count; i++) {
		const struct slot *slot = driver->pass.slots[i];
		struct counter *counter = &driver->counters[i];

		*counter = (struct counter){ .slot = slot, .period = slot->event.period };
		driver->family->locate(&driver->pass, slot, &counter->location);
		/* Only a preset counter can tell an overflow that left no flag. */
		if (!counter->period && driver->pass.interrupts)
			counter->period = driver->pmu->max_period;
	}
	p4pmu_pass_claim(driver);
	return 0;
}

int p4pmu_pass_program(struct p4pmu_driver *driver)
{
	const struct p4pmu_write *write, *end = driver->writes + driver->write_count;
	int status = 0;

	p4pmu_take_counts_out(driver);
	for (write = driver->writes; write < end && !status; write++) {
		if (write->kind == P4PMU_WRITE_SETUP)
			status = save(driver, *write, write->address);
		if (write->kind != P4PMU_WRITE_ENABLE && !status)
			status = apply(driver, write);
	}
	for (unsigned i = 0; i < driver->pass.count && !status; i++)
		status = program_counter(driver, i);
	for (write = driver->writes; write < end && !status; write++)
		if (write->kind == P4PMU_WRITE_ENABLE)
			status = save(driver, *write, write->address);
	if (status)
		return p4pmu_pass_roll_back(driver, status);
	driver->programmed = true;
	return 0;
}

int p4pmu_pass_switch(struct p4pmu_driver *driver, bool on)
{
	for (unsigned i = 0; i < driver->write_count; i++) {
		struct p4pmu_write write = driver->writes[i];

		if (write.kind != P4PMU_WRITE_ENABLE)
			continue;
		write.value = on ? write.value : ~write.value;
		int status = apply(driver, &write);
		if (status)
			return status;
		driver->enabled_writes = (driver->enabled_writes & ~BIT(i)) | (on ? BIT(i) : 0);
	}
	return 0;
}
