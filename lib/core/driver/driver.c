/* The order of things: survey, save, program, enable last, and undo in reverse. */
#include "core/driver/driver.h"

_Static_assert(sizeof(struct p4pmu_driver) + P4PMU_PLAN_SIZE_MAX(0) <= P4PMU_DRIVER_SIZE_MAX(0) &&
		       sizeof(struct wide_count) <= 256 &&
		       sizeof(struct wide_count) % _Alignof(uint64_t) == 0,
	       "the published ceiling, and the alignment of the plan behind the counts");

size_t p4pmu_driver_size(size_t events)
{
	return sizeof(struct p4pmu_driver) +
	       MIN(events, P4PMU_MAX_EVENTS) * sizeof(struct wide_count) + p4pmu_plan_size(events);
}

const struct p4pmu_plan *p4pmu_driver_plan(const struct p4pmu_driver *driver)
{
	return driver ? driver->plan : NULL;
}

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

static int check_owner(struct p4pmu_driver *driver)
{
	int found = p4pmu_find_intruder(driver, true);

	return MIN(found, 0);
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

/* Move the counts of the pass out of the tally. */
static void put_counts_away(struct p4pmu_driver *driver)
{
	struct tally next = *tally_of(driver);

	for (unsigned i = 0; i < next.count; i++)
		if (!driver->pass.slots[i]->helper)
			driver->counts[driver->pass.slots[i]->index] = next.counts[i];
	next.count = 0;
	next.running = false;
	p4pmu_tally_replace(driver, &next);
}

static void take_counts_out(struct p4pmu_driver *driver)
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

/* Restore what is still ours, going on past a failure. */
static int unprogram(struct p4pmu_driver *driver)
{
	int first = 0;

	if (driver->programmed)
		insist(driver, check_owner, &first);
	put_counts_away(driver);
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

/* Undo after a failure, keeping that failure's explanation. */
static int roll_back(struct p4pmu_driver *driver, int status)
{
	driver->port.why = NULL;
	unprogram(driver);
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
	return status ? status : p4pmu_counter_load(driver, index, distance);
}

static void claim_pass(struct p4pmu_driver *driver)
{
	memset(driver->lost_bits, 0, sizeof driver->lost_bits);
	driver->lost_counters = 0;
	driver->disturbed = false;
	driver->enabled_writes = 0;
}

/* Work out the writes and counters of a pass. */
static int choose_pass(struct p4pmu_driver *driver, unsigned number)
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
	claim_pass(driver);
	return 0;
}

static int program(struct p4pmu_driver *driver)
{
	const struct p4pmu_write *write, *end = driver->writes + driver->write_count;
	int status = 0;

	take_counts_out(driver);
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
		return roll_back(driver, status);
	driver->programmed = true;
	return 0;
}

static int admit_event(const struct p4pmu_driver *driver, const struct slot *slot,
		       struct p4pmu_error *why)
{
	const struct event *event = &slot->event;

	if (event->period > driver->pmu->max_period)
		return FAIL(why, P4PMU_E_INVALID, "a counter holds a period of %llu at most",
			    (unsigned long long)driver->pmu->max_period);
	if (event->precise && !driver->family->admit_precise)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "the driver has no precise sampling on this PMU; drop :p, or sample "
			    "through perf");
	if (event->precise && driver->family->admit_precise(&driver->pass, event, why))
		return P4PMU_E_UNSUPPORTED;
	if (slot->awaits && driver->plan->passes > 1)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "a cascade cannot be interrupted by other passes; count fewer events");
	return 0;
}

static int check_plan(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	const struct p4pmu_plan *plan = driver->plan;

	if (plan->passes > 1 && !driver->port.raw.clock)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the events take %u passes, which cannot be scaled without time; give "
			    "the port a clock",
			    plan->passes);
	for (unsigned i = 0; i < plan->event_count; i++) {
		const struct slot *slot = plan->events[i].slots;
		struct p4pmu_event_info info = { 0 };
		struct p4pmu_slot resolved;
		int status = admit_event(driver, slot, why);

		if (status) {
			p4pmu_error_prepend(why, p4pmu_short_name(&slot->event).text);
			p4pmu_error_event(why, i);
			return status;
		}
		p4pmu_resolve(&plan->request, slot, &resolved);
		driver->pmu->family->names->describe(event_of(&resolved.event), &info);
		driver->counts[i] = (struct wide_count){ 0 };
		if (info.flags & P4PMU_EVENT_THREAD_SHARED)
			driver->counts[i].flags |= P4PMU_COUNT_IS_THREAD_SHARED;
		if (resolved.flags & P4PMU_SLOT_SWAPPED)
			driver->counts[i].flags |= P4PMU_COUNT_IS_SWAPPED;
	}
	return 0;
}

static int read_options(struct p4pmu_driver *driver, const struct p4pmu_driver_options *given,
			struct p4pmu_plan_options *plan, struct p4pmu_error *why)
{
	struct p4pmu_driver_options options;

	if (p4pmu_copy_in(&options, sizeof options, given, "p4pmu_driver_options", why) ||
	    p4pmu_copy_in(plan, sizeof *plan, options.plan, "p4pmu_plan_options", why))
		return P4PMU_E_ARGUMENT;
	if (options.flags & ~(uint32_t)(P4PMU_DRIVER_INTERRUPTS | P4PMU_DRIVER_VERIFY) ||
	    plan->target == P4PMU_TARGET_PERF)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the driver's flags are unknown, or its plan is for Linux; use another "
			    "target");
	driver->flags = options.flags;
	driver->pass.interrupts = options.flags & P4PMU_DRIVER_INTERRUPTS;
	driver->pass.ds_area = options.ds_area;
	driver->pass.thread = driver->port.raw.thread;
	/* Count the port's own thread. The plan refuses bit 2, which stands for any above 1. */
	if (!plan->threads && driver->pmu->traits & PMU_SHARED_COUNTERS)
		plan->threads = 1U << MIN(driver->pass.thread, 2);
	return 0;
}

int p4pmu_driver_open(struct p4pmu_driver **result, void *memory, size_t size,
		      const struct p4pmu_machine *machine, const struct p4pmu_port *port,
		      const struct p4pmu_event *events, size_t count,
		      const struct p4pmu_driver_options *options, struct p4pmu_error *why)
{
	struct p4pmu_plan_options plan;
	struct p4pmu_machine ours;
	struct register_set busy = { 0 };
	int status;

	if (!result)
		return FAIL(why, P4PMU_E_ARGUMENT, "give a place for the driver");
	*result = NULL;
	if ((status = p4pmu_check_memory(memory, size, p4pmu_driver_size(count), why)))
		return status;
	struct p4pmu_driver *driver = memset(memory, 0, sizeof *driver);
	if ((status = p4pmu_port_import(&driver->port, &ours, machine, port, why)))
		return status;
	driver->pmu = ours.pmu;
	driver->family = driver_of(ours.pmu);
	driver->counts = (struct wide_count *)(driver + 1);
	if ((status = read_options(driver, options, &plan, why)) ||
	    (status = driver->family->survey(&ours, &driver->port, &busy, &driver->pass.features)))
		return status;
	merge_registers((struct register_set *)&plan.reserved, &busy);
	if ((status = p4pmu_plan_build(&driver->plan, driver->counts + MIN(count, P4PMU_MAX_EVENTS),
				       p4pmu_plan_size(count), &ours, events, count, &plan, why)) ||
	    (status = check_plan(driver, why)) || (status = choose_pass(driver, 0)) ||
	    (status = program(driver)))
		return status;
	*result = driver;
	return 0;
}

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

static int switch_counters(struct p4pmu_driver *driver, bool on)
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

static int stop(struct p4pmu_driver *driver)
{
	struct tally tally;
	int status;

	if (!tally_of(driver)->running)
		return 0;
	/* Reading before and after shows a carry that stopping loses. With VERIFY, the first read
	 * checks the owner too. */
	if ((!(driver->flags & P4PMU_DRIVER_VERIFY) && (status = check_owner(driver))) ||
	    (status = p4pmu_driver_update(driver, &tally)))
		return status;
	driver->stopping = true;
	handler_fence();
	if ((status = switch_counters(driver, false)) ||
	    (status = p4pmu_driver_update(driver, &tally))) {
		/* Start them all again, or some would stand still while their time runs on. */
		driver->port.why = NULL;
		switch_counters(driver, true);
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
	int status = switch_counters(driver, true);

	if (status) {
		driver->port.why = NULL;
		switch_counters(driver, false);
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
	int status = check_owner(driver);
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
	put_counts_away(driver);
	for (unsigned i = 0; i < driver->plan->event_count; i++)
		driver->counts[i] = (struct wide_count){ .flags = driver->counts[i].flags &
								  ~(uint32_t)P4PMU_DOUBT_ANY };
	take_counts_out(driver);
	driver->tallies[driver->version & 1].enabled_ns = 0;
	driver->tallies[driver->version & 1].started = false;
	handler_fence();
	driver->resetting = false;
}

static int reset(struct p4pmu_driver *driver)
{
	bool was_running = tally_of(driver)->running;
	int status = was_running ? stop(driver) : check_owner(driver);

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
	if ((status = stop(driver)) || (status = unprogram(driver)) ||
	    (status = choose_pass(driver, pass)) ||
	    (status = p4pmu_yield_busy_registers(driver, true)) || (status = program(driver)) ||
	    (was_running && (status = start_after(driver, PAUSE_BETWEEN_PASSES))))
		return roll_back(driver, status);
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
	return unprogram(driver);
}

int p4pmu_driver_suspend(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	return driver && driver->suspended ? 0 : change(driver, suspend, why);
}

static int resume(struct p4pmu_driver *driver)
{
	int status;

	claim_pass(driver);
	if ((status = p4pmu_yield_busy_registers(driver, true)))
		return status;
	if (driver->disturbed)
		return FAIL(driver->port.why, P4PMU_E_BUSY,
			    "the driver's registers are counting for someone else; suspend that "
			    "user first, or resume later");
	if ((status = program(driver)) ||
	    (driver->starts_on_resume && (status = start_after(driver, PAUSE_ASKED_FOR))))
		return roll_back(driver, status);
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
	if ((status = was_running ? stop(driver) : check_owner(driver)))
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
	return leave(driver, unprogram(driver));
}
