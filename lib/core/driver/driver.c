/* The calls that change an open driver's state. */
#include "core/driver/driver.h"

static int not_programmed(struct p4pmu_error *why)
{
	return FAIL(
		why, P4PMU_E_ARGUMENT,
		"the driver has no pass programmed; open it, resume it, or select a pass again");
}

/* Begin a call that changes the driver. It may interrupt as many as `reads` reads. */
static int enter(struct p4pmu_driver *driver, unsigned reads, struct p4pmu_error *why)
{
	if (!driver)
		return not_programmed(why);
	if (driver->changing || driver->depth > reads)
		return FAIL(why, P4PMU_E_BUSY,
			    "this call interrupts another on the same driver; make it after that "
			    "one has returned");
	driver->changing = true;
	handler_fence();
	driver->depth++;
	handler_fence();
	driver->port.why = why;
	return 0;
}

static int leave(struct p4pmu_driver *driver, int status)
{
	handler_fence();
	driver->depth--;
	handler_fence();
	driver->changing = false;
	return status;
}

/* Make a call that needs a programmed pass. */
static int change(struct p4pmu_driver *driver, int (*call)(struct p4pmu_driver *),
		  struct p4pmu_error *why)
{
	int status = enter(driver, 0, why);

	if (status)
		return status;
	return leave(driver, driver->programmed ? call(driver) : not_programmed(why));
}

static int stop(struct p4pmu_driver *driver)
{
	struct tally tally;
	int status;

	if (!tally_of(driver)->running)
		return 0;
	/* Reading before and after shows a carry that stopping loses. With VERIFY, the first read
	 * checks the owner too. */
	if ((!(driver->flags & P4PMU_DRIVER_VERIFY) && (status = p4pmu_check_owner(driver))) ||
	    (status = p4pmu_driver_update(driver, &tally)))
		return status;
	driver->stopping = true;
	handler_fence();
	if ((status = p4pmu_pass_switch(driver, false)) ||
	    (status = p4pmu_driver_update(driver, &tally))) {
		/* Start them all again, or some would stand still while their time runs on. */
		driver->port.why = NULL;
		p4pmu_pass_switch(driver, true);
	} else {
		tally = *tally_of(driver);
		tally.running = false;
		p4pmu_tally_replace(driver, &tally);
	}
	handler_fence();
	driver->stopping = false;
	return status;
}

/* What the time since the counters stopped was spent on. */
enum pause {
	PAUSE_ASKED_FOR,      /* it is left out */
	PAUSE_BETWEEN_PASSES, /* the events were enabled, but had no counter */
	PAUSE_IN_HANDLER,     /* they kept their counters, which leave the handler's own work out */
};

static int start_after(struct p4pmu_driver *driver, enum pause pause)
{
	struct tally next = *tally_of(driver);
	uint64_t now = read_clock(&driver->port);
	int status = p4pmu_pass_switch(driver, true);

	if (status) {
		driver->port.why = NULL;
		p4pmu_pass_switch(driver, false);
		/* Those that did start have moved. */
		next.unloaded = UINT32_MAX;
		p4pmu_tally_replace(driver, &next);
		return status;
	}
	if (pause != PAUSE_ASKED_FOR)
		next.enabled_ns += now - next.last_ns;
	for (unsigned i = 0; pause == PAUSE_IN_HANDLER && i < next.count; i++)
		next.counts[i].running_ns += now - next.last_ns;
	next.last_ns = now;
	next.running = next.started = true;
	p4pmu_tally_replace(driver, &next);
	return 0;
}

static int start(struct p4pmu_driver *driver)
{
	if (tally_of(driver)->running)
		return 0;
	int status = p4pmu_check_owner(driver);
	return status ? status : start_after(driver, PAUSE_ASKED_FOR);
}

int p4pmu_driver_start(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	return change(driver, start, why);
}

int p4pmu_driver_stop(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	return change(driver, stop, why);
}

static int rearm_family(const struct p4pmu_driver *driver)
{
	if (!driver->family->rearm || driver->lost_counters)
		return 0;
	return driver->family->rearm(&driver->pass, &driver->port);
}

static void zero_totals(struct p4pmu_driver *driver)
{
	driver->resetting = true;
	handler_fence();
	p4pmu_put_counts_away(driver);
	for (unsigned i = 0; i < driver->plan->event_count; i++)
		driver->counts[i] = (struct wide_count){ .flags = driver->counts[i].flags &
								  ~(uint32_t)P4PMU_DOUBT_ANY };
	p4pmu_take_counts_out(driver);
	driver->tallies[driver->version & 1].enabled_ns = 0;
	driver->tallies[driver->version & 1].started = false;
	handler_fence();
	driver->resetting = false;
}

static int reset(struct p4pmu_driver *driver)
{
	bool was_running = tally_of(driver)->running;
	int status = was_running ? stop(driver) : p4pmu_check_owner(driver);

	if (status)
		return status;
	zero_totals(driver);
	for (unsigned i = 0; i < driver->pass.count && !status; i++)
		status = p4pmu_counter_load(driver, i, driver->counters[i].period);
	/* An overflow that was waiting to be served is gone with the counts. */
	if (status || (status = rearm_family(driver)))
		return status;
	return was_running ? start_after(driver, PAUSE_ASKED_FOR) : 0;
}

int p4pmu_driver_reset(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	return change(driver, reset, why);
}

static int select_pass(struct p4pmu_driver *driver, unsigned pass)
{
	bool was_running = tally_of(driver)->running;
	int status;

	if (driver->suspended)
		return not_programmed(driver->port.why);
	if (driver->programmed && driver->pass.slots[0]->pass == pass)
		return 0;
	if ((status = stop(driver)) || (status = p4pmu_pass_restore(driver)) ||
	    (status = p4pmu_pass_choose(driver, pass)) ||
	    (status = p4pmu_yield_busy_registers(driver, true)) ||
	    (status = p4pmu_pass_program(driver)) ||
	    (was_running && (status = start_after(driver, PAUSE_BETWEEN_PASSES))))
		return p4pmu_pass_roll_back(driver, status);
	return 0;
}

int p4pmu_driver_select(struct p4pmu_driver *driver, unsigned pass, struct p4pmu_error *why)
{
	if (!driver || pass >= driver->plan->passes)
		return FAIL(why, P4PMU_E_ARGUMENT, "give a driver, and a pass that its plan has");
	int status = enter(driver, 0, why);
	return status ? status : leave(driver, select_pass(driver, pass));
}

static int suspend(struct p4pmu_driver *driver)
{
	bool was_running = tally_of(driver)->running;

	for (unsigned i = 0; i < driver->pass.count; i++)
		if (driver->pass.slots[i]->awaits)
			return FAIL(driver->port.why, P4PMU_E_UNSUPPORTED,
				    "a cascade cannot be suspended; stop it, or drop :cascade");
	int status = stop(driver);
	if (status)
		return status;
	driver->suspended = true;
	driver->starts_on_resume = was_running;
	return p4pmu_pass_restore(driver);
}

int p4pmu_driver_suspend(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	return driver && driver->suspended ? 0 : change(driver, suspend, why);
}

static int resume(struct p4pmu_driver *driver)
{
	int status;

	p4pmu_pass_claim(driver);
	if ((status = p4pmu_yield_busy_registers(driver, true)))
		return status;
	if (driver->disturbed)
		return FAIL(driver->port.why, P4PMU_E_BUSY,
			    "the driver's registers are counting for someone else; suspend that "
			    "user first, or resume later");
	if ((status = p4pmu_pass_program(driver)) ||
	    (driver->starts_on_resume && (status = start_after(driver, PAUSE_ASKED_FOR))))
		return p4pmu_pass_roll_back(driver, status);
	driver->suspended = false;
	return 0;
}

int p4pmu_driver_resume(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	int status = enter(driver, 0, why);

	if (status)
		return status;
	if (driver->suspended)
		return leave(driver, resume(driver));
	return leave(driver, driver->programmed ? 0 : not_programmed(why));
}

static int serve_overflows(struct p4pmu_driver *driver, uint32_t events[P4PMU_MAX_OVERFLOWS])
{
	bool was_running = tally_of(driver)->running;
	uint32_t overflowed = 0;
	int status, count = 0;

	if (!driver->programmed)
		return driver->suspended ? 0 : not_programmed(driver->port.why);
	for (unsigned i = 0; i < driver->pass.count; i++) {
		if ((status = p4pmu_counter_overflowed(driver, i)) < 0)
			return status;
		overflowed |= (uint32_t)status << i;
	}
	if (!(overflowed & ~driver->lost_counters))
		return 0;
	if ((status = was_running ? stop(driver) : p4pmu_check_owner(driver)))
		return status;
	for (overflowed &= ~driver->lost_counters; overflowed; overflowed &= overflowed - 1) {
		unsigned index = lowest_bit(overflowed);

		if ((status = p4pmu_counter_load(driver, index,
						 p4pmu_counter_distance(driver, index))))
			return status;
		if (events)
			events[count] = driver->pass.slots[index]->index;
		count++;
	}
	if ((status = rearm_family(driver)) ||
	    (was_running && (status = start_after(driver, PAUSE_IN_HANDLER))))
		return status;
	return count;
}

int p4pmu_driver_interrupt(struct p4pmu_driver *driver, uint32_t events[P4PMU_MAX_OVERFLOWS],
			   struct p4pmu_error *why)
{
	struct p4pmu_error *outer_why = driver ? driver->port.why : NULL;
	int status = enter(driver, UINT32_MAX, why);

	if (status)
		return status;
	status = serve_overflows(driver, events);
	driver->port.why = outer_why;
	return leave(driver, status);
}

int p4pmu_driver_branches(struct p4pmu_driver *driver, struct p4pmu_branch *branches,
			  size_t capacity, struct p4pmu_error *why)
{
	if (!driver || !driver->programmed)
		return not_programmed(why);
	if (!driver->plan->request.branch_filter || !driver->family->branches || !branches)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "no branches are recorded; open the driver with a branch_filter");
	struct checked_port port = { driver->port.raw, why };
	return driver->family->branches(&driver->pass, &port, branches, capacity);
}

int p4pmu_driver_close(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	int status = driver ? enter(driver, 0, why) : 0;

	if (!driver || status)
		return status;
	driver->suspended = false;
	return leave(driver, p4pmu_pass_restore(driver));
}
