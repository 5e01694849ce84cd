/* The order of things: survey, save, program, enable last, and undo in reverse. */
#include "core/driver/driver.h"

_Static_assert(sizeof(struct p4pmu_driver) + P4PMU_PLAN_SIZE_MAX(0) <= P4PMU_DRIVER_SIZE_MAX(0) &&
		       sizeof(struct wide_count) <= 256 &&
		       sizeof(struct wide_count) % _Alignof(uint64_t) == 0,
	       "the published ceiling, and the alignment of the plan behind the counts");

/* In the undo list: a counter, which is written with more care than a control register. */
enum { WRITE_COUNTER = 100 };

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
	if (write->kind == WRITE_COUNTER)
		return p4pmu_write_counter(driver, write->address, write->value);
	if (write->kind == P4PMU_WRITE_STROBE)
		return p4pmu_write_register(&driver->port, write->address, write->value);
	return p4pmu_modify_register(&driver->port, write->address, write->mask, write->value);
}

/* Goes on past a failure, and tries a failed write twice: this is the last chance. */
static int unprogram(struct p4pmu_driver *driver)
{
	struct p4pmu_error *why = driver->port.why;
	int first = 0;

	while (driver->undo_count) {
		const struct p4pmu_write *write = &driver->undo[--driver->undo_count];

		driver->port.why = NULL;
		if (!apply(driver, write))
			continue;
		driver->port.why = first ? NULL : why;
		int status = apply(driver, write);
		first = first ? first : status;
	}
	driver->port.why = why;
	driver->programmed = driver->running = false;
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
	const struct slot *slot = driver->pass.slots[index];
	struct counter *counter = &driver->counters[index];

	*counter = (struct counter){ .slot = slot, .period = slot->event.period };
	driver->family->locate(&driver->pass, slot, &counter->location);
	if (!slot->helper)
		counter->count = &driver->counts[slot->index];
	if (counter->count && driver->pass.interrupts && counter->location.cannot_interrupt)
		counter->count->flags |= P4PMU_COUNT_IS_POLLED;
	/* Only a preset counter can tell an overflow that left no flag. */
	if (!counter->period && driver->pass.interrupts)
		counter->period = driver->pmu->max_period;
	/* An overflow of ours must not be left for the counter's next user. */
	if (counter->location.ack_address)
		driver->undo[driver->undo_count++] =
			(struct p4pmu_write){ counter->location.flag, UINT64_MAX,
					      counter->location.ack_address, P4PMU_WRITE_STROBE };
	struct p4pmu_write load = { 0, UINT64_MAX, counter->location.load_address, WRITE_COUNTER };
	int status = save(driver, load, counter->location.read_address);
	return status ? status : p4pmu_counter_load(driver, counter, counter->period);
}

static int program(struct p4pmu_driver *driver, unsigned number)
{
	const struct p4pmu_write *write;
	int count = p4pmu_load_pass(driver->plan, number, &driver->pass, driver->writes,
				    driver->port.why);
	int status = 0;

	if (count < 0)
		return count;
	driver->write_count = (unsigned)count;
	for (write = driver->writes; write < driver->writes + count && !status; write++) {
		if (write->kind == P4PMU_WRITE_SETUP)
			status = save(driver, *write, write->address);
		if (write->kind != P4PMU_WRITE_ENABLE && !status)
			status = apply(driver, write);
	}
	for (unsigned i = 0; i < driver->pass.count && !status; i++)
		status = program_counter(driver, i);
	for (write = driver->writes; write < driver->writes + count && !status; write++)
		if (write->kind == P4PMU_WRITE_ENABLE)
			status = save(driver, *write, write->address);
	driver->programmed = true;
	return status ? roll_back(driver, status) : 0;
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
	    (status = check_plan(driver, why)) || (status = program(driver, 0)))
		return status;
	*result = driver;
	return 0;
}

static int begin_call(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	if (!driver || !driver->programmed)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the driver has no pass programmed; open it, or select a pass again");
	driver->port.why = why;
	return 0;
}

static int switch_counters(const struct p4pmu_driver *driver, bool on)
{
	for (unsigned i = 0; i < driver->write_count; i++) {
		const struct p4pmu_write *write = &driver->writes[i];
		int status = 0;

		if (write->kind == P4PMU_WRITE_ENABLE)
			status = p4pmu_modify_register(&driver->port, write->address, write->mask,
						       on ? write->value : ~write->value);
		if (status)
			return status;
	}
	return 0;
}

static int stop(struct p4pmu_driver *driver)
{
	int status;

	if (!driver->running)
		return 0;
	/* Reading before and after shows a carry that stopping loses. */
	if ((status = p4pmu_driver_update(driver, false)) ||
	    (status = switch_counters(driver, false)) ||
	    (status = p4pmu_driver_update(driver, true))) {
		/* Start them all again, or some would stand still while their time runs on. */
		driver->port.why = NULL;
		switch_counters(driver, true);
		return status;
	}
	driver->running = false;
	return 0;
}

static int start(struct p4pmu_driver *driver)
{
	if (driver->running)
		return 0;
	driver->last_ns = read_clock(&driver->port);
	int status = switch_counters(driver, true);
	if (status) {
		driver->port.why = NULL;
		switch_counters(driver, false);
		return status;
	}
	driver->running = driver->started = true;
	return 0;
}

int p4pmu_driver_start(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	return begin_call(driver, why) ? P4PMU_E_ARGUMENT : start(driver);
}

int p4pmu_driver_stop(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	return begin_call(driver, why) ? P4PMU_E_ARGUMENT : stop(driver);
}

int p4pmu_driver_read(struct p4pmu_driver *driver, struct p4pmu_count *counts, size_t count,
		      struct p4pmu_error *why)
{
	if (!driver || count > driver->plan->event_count || (count && !counts))
		return FAIL(why, P4PMU_E_ARGUMENT, "give a driver, and no more counts than events");
	driver->port.why = why;
	int status = driver->running ? p4pmu_driver_update(driver, false) : 0;
	for (size_t i = 0; i < count && !status; i++) {
		const struct wide_count *wide = &driver->counts[i];

		counts[i] = (struct p4pmu_count){ .raw = wide->raw,
						  .enabled_ns = driver->enabled_ns,
						  .running_ns = wide->running_ns,
						  .flags = wide->flags };
		if (driver->started && !wide->ran)
			counts[i].state = P4PMU_COUNT_NEVER_RAN;
		p4pmu_count_interval(NULL, &counts[i], &counts[i]);
	}
	return status;
}

int p4pmu_driver_reset(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	if (begin_call(driver, why))
		return P4PMU_E_ARGUMENT;
	bool was_running = driver->running;
	int status = stop(driver);

	if (status)
		return status;
	for (unsigned i = 0; i < driver->plan->event_count; i++)
		driver->counts[i] = (struct wide_count){ .flags = driver->counts[i].flags &
								  ~(uint32_t)P4PMU_DOUBT_ANY };
	driver->enabled_ns = 0;
	driver->started = false;
	for (unsigned i = 0; i < driver->pass.count && !status; i++)
		status = p4pmu_counter_load(driver, &driver->counters[i],
					    driver->counters[i].period);
	/* An overflow that was waiting to be served is gone with the counts. */
	if (!status && driver->family->rearm)
		status = driver->family->rearm(&driver->pass, &driver->port);
	return status || !was_running ? status : start(driver);
}

int p4pmu_driver_select(struct p4pmu_driver *driver, unsigned pass, struct p4pmu_error *why)
{
	if (!driver || pass >= driver->plan->passes)
		return FAIL(why, P4PMU_E_ARGUMENT, "give a driver, and a pass that its plan has");
	if (driver->programmed && driver->pass.slots[0]->pass == pass)
		return 0;
	bool was_running = driver->running;
	driver->port.why = why;
	int status = stop(driver);
	if (status || (status = unprogram(driver)) || (status = program(driver, pass)) ||
	    (was_running && (status = start(driver))))
		return roll_back(driver, status);
	return 0;
}

int p4pmu_driver_interrupt(struct p4pmu_driver *driver, uint32_t events[P4PMU_MAX_OVERFLOWS],
			   struct p4pmu_error *why)
{
	uint32_t overflowed = 0;
	int status, count = 0;

	if (begin_call(driver, why))
		return P4PMU_E_ARGUMENT;
	for (unsigned i = 0; i < driver->pass.count; i++) {
		if ((status = p4pmu_counter_overflowed(driver, &driver->counters[i])) < 0)
			return status;
		overflowed |= (uint32_t)status << i;
	}
	if (!overflowed)
		return 0;

	bool was_running = driver->running;
	if ((status = stop(driver)))
		return status;
	for (; overflowed; overflowed &= overflowed - 1) {
		struct counter *counter = &driver->counters[lowest_bit(overflowed)];

		if ((status = p4pmu_counter_rearm(driver, counter)))
			return status;
		if (events)
			events[count] = counter->slot->index;
		count++;
	}
	if ((driver->family->rearm &&
	     (status = driver->family->rearm(&driver->pass, &driver->port))) ||
	    (was_running && (status = start(driver))))
		return status;
	return count;
}

int p4pmu_driver_branches(struct p4pmu_driver *driver, struct p4pmu_branch *branches,
			  size_t capacity, struct p4pmu_error *why)
{
	if (begin_call(driver, why))
		return P4PMU_E_ARGUMENT;
	if (!driver->plan->request.branch_filter || !driver->family->branches || !branches)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "no branches are recorded; open the driver with a branch_filter");
	return driver->family->branches(&driver->pass, &driver->port, branches, capacity);
}

int p4pmu_driver_close(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	if (!driver)
		return 0;
	driver->port.why = why;
	return unprogram(driver);
}
