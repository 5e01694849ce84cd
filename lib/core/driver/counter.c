/* From narrow hardware counters to 64-bit counts. */
#include "core/driver/driver.h"

static uint64_t width_mask(const struct p4pmu_pmu *pmu)
{
	return BIT(pmu->width) - 1;
}

uint64_t p4pmu_driver_safe_ns(const struct p4pmu_driver *driver)
{
	return driver ? quotient_of(width_mask(driver->pmu), driver->pmu->max_rate) : 0;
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

/* Fails if a handler has changed the tally since it had this `version`. */
static bool publish(struct p4pmu_driver *driver, unsigned version, const struct tally *next)
{
	/* The read that this call interrupts may be filling the spare tally. */
	unsigned new_version = version + (driver->depth > 1 ? 2 : 1);

	driver->tallies[new_version & 1] = *next;
	return __atomic_compare_exchange_n(&driver->version, &version, new_version, false,
					   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

void p4pmu_tally_replace(struct p4pmu_driver *driver, const struct tally *next)
{
	publish(driver, driver->version, next);
}

int p4pmu_counter_load(struct p4pmu_driver *driver, unsigned index, uint64_t distance)
{
	const struct counter_location *location = &driver->counters[index].location;
	uint64_t value = distance ? driver->pmu->overflow_at - distance : 0;
	struct tally next = *tally_of(driver);

	if (driver->lost_counters >> index & 1)
		return 0;
	int status = p4pmu_write_counter(driver, location->load_address, value);
	if (!status && location->partner.address && !(driver->lost_partners >> index & 1))
		status = p4pmu_write_counter(driver, location->partner.address,
					     UINT64_MAX >> driver->pmu->width);
	if (status) { /* it may be half written */
		next.counts[index].flags |= P4PMU_DOUBT_REGISTERS;
		next.unloaded |= 1U << index;
	} else {
		next.last[index] = value;
		next.unloaded &= ~(1U << index);
		next.counted_flags |= 1U << index;
		if (!(status = clear_flag(driver, location)))
			next.counted_flags &= ~(1U << index);
	}
	p4pmu_tally_replace(driver, &next);
	return status;
}

/* How far a preset counter is past its overflow; more than half its range means "not yet". */
static uint64_t overshoot(const struct p4pmu_pmu *pmu, uint64_t value)
{
	return (value - pmu->overflow_at) & width_mask(pmu);
}

int p4pmu_counter_overflowed(const struct p4pmu_driver *driver, unsigned index)
{
	const struct counter *counter = &driver->counters[index];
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

uint64_t p4pmu_counter_distance(const struct p4pmu_driver *driver, unsigned index)
{
	uint64_t period = driver->counters[index].period;
	uint64_t past = overshoot(driver->pmu, tally_of(driver)->last[index]);

	if (!period)
		return 0;
	if (past <= width_mask(driver->pmu) / 2)
		return period - remainder_of(past, period);
	return MIN(period, -past & width_mask(driver->pmu));
}

/* A counter cannot run backwards between two reads so close together: it lost a carry. */
static bool lost_carry(const struct p4pmu_driver *driver, uint64_t last, uint64_t value)
{
	uint64_t back = (last - value) & width_mask(driver->pmu);

	return driver->stopping && driver->pmu->traits & PMU_STOP_LOSES_CARRY && back &&
	       back <= BIT(32);
}

/* Returns 1 if the counter lacks a carry that the tally now has, or else 0 or a failure. */
static int read_counter(const struct p4pmu_driver *driver, struct tally *tally, unsigned index,
			bool overdue)
{
	const struct counter *counter = &driver->counters[index];
	const struct counter_location *location = &counter->location;
	struct wide_count *count = &tally->counts[index];
	/* The flag of a preset counter belongs to the interrupt handler. */
	bool owns_flag = location->flag && !counter->period && !location->flags_every_count;
	bool flag_tells = owns_flag && !(tally->counted_flags >> index & 1);
	/* An interrupt catches each wrap, however late this read is. */
	bool interrupts =
		driver->pass.interrupts && !location->cannot_interrupt && !counter->slot->starts;
	bool flagged = false;
	uint64_t value, last = tally->last[index];
	int status;

	if (location->reloads_itself) {
		count->flags |= P4PMU_DOUBT_WRAP;
		return 0;
	}
	/* The flag comes first, so that a wrap that it shows is in the value too. */
	if ((flag_tells && (status = read_flag(&driver->port, location, &flagged))) ||
	    (status = p4pmu_read_register(&driver->port, location->read_address, &value)))
		return status;
	bool lacks_carry = lost_carry(driver, last, value);
	value = (value + (lacks_carry ? BIT(32) : 0)) & width_mask(driver->pmu);
	bool wrapped = flagged || value < last;
	if (owns_flag && wrapped)
		tally->counted_flags |= 1U << index;
	count->raw += value - last + (wrapped ? BIT(driver->pmu->width) : 0);
	tally->last[index] = value;
	/* After so long it may have wrapped twice, unless a clear flag shows that it never did. */
	if (overdue && !interrupts && (wrapped || !flag_tells))
		count->flags |= P4PMU_DOUBT_WRAP;
	return lacks_carry;
}

/* Bring a copy of the tally up to date. Unless it `may_write`, it changes nothing else. */
static int advance(struct p4pmu_driver *driver, struct tally *tally, bool may_write)
{
	uint64_t now = read_clock(&driver->port), elapsed = now - tally->last_ns;
	bool overdue = elapsed > p4pmu_driver_safe_ns(driver);
	int status, intruder = driver->disturbed;

	for (unsigned i = 0; i < tally->count; i++) {
		if (driver->counters[i].slot->helper || driver->lost_counters >> i & 1)
			continue;
		status = read_counter(driver, tally, i, overdue);
		if (status > 0 && may_write)
			status = p4pmu_write_counter(
				driver, driver->counters[i].location.load_address, tally->last[i]);
		if (status < 0)
			return status;
	}
	/* After the values, to vouch for them, and before any flag is cleared. */
	if ((driver->flags & P4PMU_DRIVER_VERIFY || tally->counted_flags) &&
	    (intruder = p4pmu_find_intruder(driver, may_write)) < 0)
		return intruder;
	for (unsigned i = 0; i < tally->count; i++) {
		if (driver->lost_counters >> i & 1) /* that value was someone else's */
			tally->counts[i] = tally_of(driver)->counts[i];
		tally->counts[i].running_ns += elapsed;
		tally->counts[i].ran = true;
		tally->counts[i].flags |= intruder ? P4PMU_DOUBT_REGISTERS : 0;
	}
	tally->enabled_ns += elapsed;
	tally->last_ns = now;
	return 0;
}

/* Starts again whenever p4pmu_driver_interrupt() has come in between. */
static int take_tally(struct p4pmu_driver *driver, enum read_mode mode, struct tally *tally,
		      unsigned *version)
{
	int status;

	do {
		*version = driver->version;
		handler_fence();
		*tally = driver->tallies[*version & 1];
		status = tally->running && mode != READ_LAST_KNOWN
				 ? advance(driver, tally, mode == READ_UPDATE)
				 : 0;
		handler_fence();
	} while (!status && *version != driver->version);
	return status;
}

int p4pmu_driver_update(struct p4pmu_driver *driver, struct tally *tally)
{
	unsigned version;
	int status;

	do {
		if ((status = take_tally(driver, READ_UPDATE, tally, &version)) || !tally->running)
			return status;
	} while (!publish(driver, version, tally));
	/* Only now, or a read from a handler would find neither the flag nor its wrap. */
	for (uint32_t left = tally->counted_flags; left; left &= left - 1) {
		unsigned index = lowest_bit(left);

		if (!driver->counters[index].period && !(driver->lost_counters >> index & 1) &&
		    (status = clear_flag(driver, &driver->counters[index].location)))
			return status;
		__atomic_fetch_and(&driver->tallies[driver->version & 1].counted_flags,
				   ~(1U << index), __ATOMIC_SEQ_CST);
	}
	return 0;
}

static void add_count(const struct p4pmu_driver *driver, const struct tally *tally, size_t event,
		      struct p4pmu_count *sum)
{
	const struct wide_count *count = &driver->counts[event];

	for (unsigned i = 0; i < tally->count; i++)
		if (driver->counters[i].slot == driver->plan->events[event].slots)
			count = &tally->counts[i];
	sum->raw += count->raw;
	sum->enabled_ns += tally->enabled_ns;
	sum->running_ns += count->running_ns;
	sum->flags |= count->flags;
	if (tally->started && !count->ran)
		sum->state = P4PMU_COUNT_NEVER_RAN;
}

static int read_tally(struct p4pmu_driver *driver, enum read_mode mode, struct tally *tally,
		      struct p4pmu_error *why)
{
	struct p4pmu_error *outer_why = driver->port.why;
	unsigned version;

	if (driver->resetting || (driver->changing && driver->depth > 1))
		return FAIL(why, P4PMU_E_BUSY,
			    "this read interrupts a call that is rewriting the totals; read again "
			    "after that call");
	/* Only the outermost call keeps what it reads. */
	if (driver->depth++ && mode == READ_UPDATE)
		mode = READ_PEEK;
	handler_fence();
	driver->port.why = why;
	int status = mode == READ_UPDATE ? p4pmu_driver_update(driver, tally)
					 : take_tally(driver, mode, tally, &version);
	driver->port.why = outer_why;
	handler_fence();
	driver->depth--;
	return status;
}

int p4pmu_driver_add_counts(struct p4pmu_driver *driver, enum read_mode mode,
			    struct p4pmu_count *sums, size_t count, struct p4pmu_error *why)
{
	struct tally tally;
	int status = read_tally(driver, mode, &tally, why);

	for (size_t i = 0; i < count && !status; i++)
		add_count(driver, &tally, i, &sums[i]);
	return status;
}

int p4pmu_driver_read(struct p4pmu_driver *driver, struct p4pmu_count *counts, size_t count,
		      struct p4pmu_error *why)
{
	struct tally tally;

	if (!driver || count > driver->plan->event_count || (count && !counts))
		return FAIL(why, P4PMU_E_ARGUMENT, "give a driver, and no more counts than events");
	int status = read_tally(driver, READ_UPDATE, &tally, why);
	for (size_t i = 0; i < count && !status; i++) {
		counts[i] = (struct p4pmu_count){ 0 };
		add_count(driver, &tally, i, &counts[i]);
		p4pmu_count_interval(NULL, &counts[i], &counts[i]);
	}
	return status;
}
