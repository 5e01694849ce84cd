/* Which registers are still ours. Nothing keeps another user, or a suspend, from writing them. */
#include "core/driver/driver.h"

/* The bits of a register whose change means that a counter has another user. */
static uint64_t control_bits(const struct counter *counter, uint32_t address)
{
	if (!counter->location.control_bits)
		return UINT64_MAX;
	return address == counter->location.control_address ? counter->location.control_bits : 0;
}

static uint64_t gate_bit(const struct counter *counter, uint32_t address)
{
	return address == counter->location.gate_address ? BIT(counter->slot->counter) : 0;
}

static void lose_partner(struct p4pmu_driver *driver, unsigned index)
{
	const struct counter *counter = &driver->counters[index];

	if (!counter->location.partner.address)
		return;
	driver->lost_partners |= 1U << index;
	for (unsigned i = 0; i < driver->write_count; i++) {
		uint32_t address = driver->writes[i].address;

		driver->lost_bits[i] |= address == counter->location.partner.control_address
						? UINT64_MAX
						: gate_bit(counter, address) << 1;
	}
}

/* `changed` is how the new user's control differs from ours. One who counts the same event has
 * taken the partner too, which does not show in the partner's own control. */
static void lose_counter(struct p4pmu_driver *driver, unsigned index, uint64_t changed)
{
	const struct counter *counter = &driver->counters[index];

	if (!(driver->lost_counters >> index & 1) &&
	    !(changed & counter->location.partner.needed_by))
		lose_partner(driver, index);
	driver->disturbed = true;
	driver->lost_counters |= 1U << index;
	for (unsigned i = 0; i < driver->write_count; i++)
		driver->lost_bits[i] |= control_bits(counter, driver->writes[i].address) |
					gate_bit(counter, driver->writes[i].address);
}

/* A register that counters share is lost field by field, and any other write as a whole. */
static void lose_bits(struct p4pmu_driver *driver, unsigned number, uint64_t changed)
{
	const struct p4pmu_write *write = &driver->writes[number];

	driver->disturbed = true;
	driver->lost_bits[number] |= changed;
	for (unsigned i = 0; i < driver->pass.count; i++) {
		const struct counter *counter = &driver->counters[i];
		uint64_t control = control_bits(counter, write->address);

		if (driver->lost_bits[number] & control)
			lose_counter(driver, i, changed);
		if (write->address == counter->location.partner.control_address)
			lose_partner(driver, i);
		changed &= ~(control | gate_bit(counter, write->address));
	}
	if (changed)
		driver->lost_bits[number] |= write->mask;
}

/* The bits of a write that stay as the driver left them, unless someone else writes them. */
static uint64_t steady_bits(const struct p4pmu_driver *driver, const struct p4pmu_write *write)
{
	uint64_t moving = 0, controls = 0;

	for (unsigned i = 0; i < driver->pass.count; i++) {
		const struct counter_location *location = &driver->counters[i].location;

		controls |= control_bits(&driver->counters[i], write->address);
		if (location->flag_address == write->address)
			moving |= location->flag | location->alert_bits;
	}
	/* An overflow may turn the branch stack off, so only the counters' switches tell. */
	if (write->kind == P4PMU_WRITE_ENABLE)
		return driver->stopping ? 0 : write->mask & controls;
	for (unsigned i = 0; i < driver->write_count; i++)
		if (driver->writes[i].kind == P4PMU_WRITE_ENABLE &&
		    driver->writes[i].address == write->address)
			moving |= driver->writes[i].mask;
	return write->kind == P4PMU_WRITE_SETUP ? write->mask & ~moving : 0;
}

/* A user who programs the very same event shows only in the value of a stopped counter. */
static int find_moved_counters(struct p4pmu_driver *driver)
{
	const struct tally *tally = tally_of(driver);

	for (unsigned i = 0; i < driver->pass.count; i++) {
		const struct counter *counter = &driver->counters[i];
		uint64_t value;

		if (counter->slot->helper || counter->location.reloads_itself ||
		    tally->unloaded >> i & 1)
			continue;
		int status =
			p4pmu_read_register(&driver->port, counter->location.read_address, &value);
		if (status)
			return status;
		if ((value ^ tally->last[i]) & (BIT(driver->pmu->width) - 1))
			lose_counter(driver, i, 0);
	}
	return 0;
}

int p4pmu_find_intruder(struct p4pmu_driver *driver, bool remember)
{
	int status;

	for (unsigned i = 0; i < driver->write_count; i++) {
		const struct p4pmu_write *write = &driver->writes[i];
		bool off = write->kind == P4PMU_WRITE_ENABLE && !(driver->enabled_writes >> i & 1);
		uint64_t value, steady = steady_bits(driver, write) & ~driver->lost_bits[i];

		if (!steady)
			continue;
		if ((status = p4pmu_read_register(&driver->port, write->address, &value)))
			return status;
		uint64_t changed = (value ^ (off ? ~write->value : write->value)) & steady;
		if (changed && !remember)
			return 1;
		if (changed)
			lose_bits(driver, i, changed);
	}
	if (remember && !tally_of(driver)->running && !driver->enabled_writes &&
	    (status = find_moved_counters(driver)))
		return status;
	return driver->disturbed;
}

int p4pmu_check_owner(struct p4pmu_driver *driver)
{
	int found = p4pmu_find_intruder(driver, true);

	return MIN(found, 0);
}

/* A family knows its registers by their addresses too, as users may reserve them so. */
static bool COLD is_among(const struct p4pmu_driver *driver, uint32_t address,
			  const struct register_set *set)
{
	struct register_set found = { 0 };
	char name[16];
	struct text text = p4pmu_text(name, sizeof name);

	p4pmu_print(&text, "%#x", (unsigned)address);
	return driver->family->find_register &&
	       driver->family->find_register(driver->pmu, p4pmu_token(name, sizeof name), &found) &&
	       registers_overlap(&found, set);
}

int p4pmu_yield_busy_registers(struct p4pmu_driver *driver, bool with_counters)
{
	struct p4pmu_plan_info info = { .size = sizeof info };
	const struct register_set *used = (const struct register_set *)&info.used;
	struct register_set busy = { 0 };
	uint32_t features;
	int status = driver->family->survey(&driver->plan->request.machine, &driver->port, &busy,
					    &features);

	if (status)
		return status;
	for (unsigned i = 0; with_counters && i < driver->pass.count; i++)
		if (busy.counters >> driver->pass.slots[i]->counter &
		    (driver->counters[i].location.partner.address ? BITS(1, 0) : 1))
			lose_counter(driver, i, 0);
	p4pmu_plan_describe(driver->plan, &info);
	busy.counters = 0;
	for (size_t i = 0; i < ARRAY_SIZE(busy.resources); i++)
		busy.resources[i] &= used->resources[i];
	for (unsigned i = 0; registers_overlap(&busy, used) && i < driver->write_count; i++)
		if (is_among(driver, driver->writes[i].address, &busy))
			lose_bits(driver, i, driver->writes[i].mask);
	return 0;
}

uint64_t p4pmu_owned_bits(const struct p4pmu_driver *driver, const struct p4pmu_write *write)
{
	uint64_t bits = write->mask;

	for (unsigned i = 0; driver->disturbed && i < driver->write_count; i++)
		if (driver->writes[i].address == write->address)
			bits &= ~driver->lost_bits[i];
	for (unsigned i = 0; driver->disturbed && i < driver->pass.count; i++) {
		const struct counter_location *location = &driver->counters[i].location;

		if (driver->lost_partners >> i & 1 && write->address == location->partner.address)
			return 0;
		if (driver->lost_counters >> i & 1 &&
		    (write->address == location->load_address ||
		     (write->address == location->ack_address && write->value == location->flag)))
			return 0;
	}
	return bits;
}
