/* Opening a driver: survey, plan around what is busy, and refuse what would be miscounted. */
#include "core/driver/driver.h"

_Static_assert(sizeof(struct p4pmu_driver) + sizeof(struct p4pmu_plan) <=
			       P4PMU_DRIVER_SIZE_MAX(0) &&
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

static int admit_event(const struct p4pmu_driver *driver, const struct slot *slot,
		       struct p4pmu_error *why)
{
	const struct event *event = &slot->event;
	struct counter_location location = { 0 };

	if (event->period > driver->pmu->max_period)
		return FAIL(why, P4PMU_E_INVALID, "a counter holds a period of %llu at most",
			    (unsigned long long)driver->pmu->max_period);
	if (event->precise && !driver->family->admit_precise)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "the driver has no precise sampling on this PMU; drop :p, or sample "
			    "through perf");
	if (event->precise && driver->family->admit_precise(&driver->pass, event, why))
		return P4PMU_E_UNSUPPORTED;
	driver->family->locate(&driver->pass, slot, &location);
	if (location.refusal)
		return FAIL(why, P4PMU_E_UNSUPPORTED, "%s", location.refusal);
	if (slot->awaits && driver->plan->passes > 1)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "a cascade cannot be interrupted by other passes; count fewer events");
	return 0;
}

static int check_plan(struct p4pmu_driver *driver, struct p4pmu_error *why)
{
	const struct p4pmu_plan *plan = driver->plan;

	driver->pass.request = &plan->request;
	if (plan->passes > 1 && !driver->port.raw.clock)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the events take %u passes, which cannot be scaled without time; give "
			    "the port a clock",
			    plan->passes);
	for (unsigned i = 0; i < plan->event_count; i++) {
		const struct slot *slot = plan->events[i].slots;
		struct p4pmu_slot resolved;
		int status = admit_event(driver, slot, why);

		if (status) {
			p4pmu_error_prepend(why, p4pmu_short_name(&slot->event).text);
			p4pmu_error_event(why, i);
			return status;
		}
		p4pmu_resolve(&plan->request, slot, &resolved);
		driver->counts[i] = (struct wide_count){ 0 };
		if (is_thread_shared(event_of(&resolved.event)))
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
	driver->pass.verifies = options.flags & P4PMU_DRIVER_VERIFY;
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
	    (status = check_plan(driver, why)) || (status = p4pmu_pass_choose(driver, 0)) ||
	    (status = p4pmu_pass_program(driver)))
		return status;
	*result = driver;
	return 0;
}
