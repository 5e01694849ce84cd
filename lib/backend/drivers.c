#include "backend/drivers.h"

#include <errno.h>
#include <stdlib.h>

static int explained(const struct driven *driven, const struct driven_unit *unit, int status,
		     struct p4pmu_error *why)
{
	return status && driven->explain ? driven->explain(unit, status, why) : status;
}

static int for_each_driver(const struct p4pmu_counters *counters,
			   int (*call)(struct p4pmu_driver *, struct p4pmu_error *),
			   struct p4pmu_error *why)
{
	const struct driven *driven = counters->state;
	int first = 0;

	/* One unit's failure must not leave the others running or programmed. */
	for (size_t i = 0; i < driven->unit_count; i++) {
		struct p4pmu_error *detail = first ? NULL : why;
		int status = explained(driven, &driven->units[i],
				       call(driven->units[i].driver, detail), detail);

		first = first ? first : status;
	}
	return first;
}

static int stop(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	return for_each_driver(counters, p4pmu_driver_stop, why);
}

static int start(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	int status = for_each_driver(counters, p4pmu_driver_start, why);

	if (status)
		stop(counters, NULL);
	return status;
}

static int reset(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	return for_each_driver(counters, p4pmu_driver_reset, why);
}

static void add_count(struct p4pmu_count *sum, const struct p4pmu_count *part)
{
	sum->raw += part->raw;
	sum->enabled_ns += part->enabled_ns;
	sum->running_ns += part->running_ns;
	sum->flags |= part->flags;
	sum->state = MAX(sum->state, part->state);
}

static int read_counts(struct p4pmu_counters *counters, struct p4pmu_count *counts,
		       struct p4pmu_error *why)
{
	const struct driven *driven = counters->state;

	for (size_t n = 0; n < counters->count; n++)
		counts[n] = (struct p4pmu_count){ .flags = driven->count_flags };
	for (const struct driven_unit *unit = driven->units;
	     unit < driven->units + driven->unit_count; unit++) {
		int status = p4pmu_driver_read(unit->driver, driven->part, counters->count, why);

		if (status)
			return explained(driven, unit, status, why);
		for (size_t n = 0; n < counters->count; n++)
			add_count(&counts[n], &driven->part[n]);
	}
	for (size_t n = 0; n < counters->count; n++)
		p4pmu_count_interval(NULL, &counts[n], &counts[n]);
	return 0;
}

static int select_pass(struct p4pmu_counters *counters, unsigned pass, struct p4pmu_error *why)
{
	const struct driven *driven = counters->state;

	/* A core with fewer busy counters may need fewer passes than the others. */
	for (const struct driven_unit *unit = driven->units;
	     unit < driven->units + driven->unit_count; unit++) {
		int status = p4pmu_driver_select(unit->driver, pass % unit->passes, why);

		if (status)
			return explained(driven, unit, status, why);
	}
	return 0;
}

static int close_all(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	struct driven *driven = counters->state;
	int status = for_each_driver(counters, p4pmu_driver_close, why);

	for (struct driven_unit *unit = driven->units; unit < driven->units + driven->unit_count;
	     unit++) {
		if (unit->lock >= 0)
			counters->os->close(counters->os, unit->lock);
		if (unit->device >= 0)
			counters->os->close(counters->os, unit->device);
		free(unit->memory);
	}
	free(driven->sim_memory);
	free(driven->part);
	free(driven);
	return status;
}

static void notes(const struct p4pmu_counters *counters, struct text *text)
{
	const struct driven *driven = counters->state;
	char names[512];

	if (p4pmu_registers_format(counters->machine.pmu, &driven->avoided, names, sizeof names) >
	    0)
		p4pmu_print(text, "in use by someone else, and left alone: %s\n", names);
}

int p4pmu_driven_create(struct p4pmu_counters *counters, size_t units, struct p4pmu_error *why)
{
	static const struct counters_ops ops = { .start = start,
						 .stop = stop,
						 .read = read_counts,
						 .reset = reset,
						 .select = select_pass,
						 .close = close_all,
						 .notes = notes };
	struct driven *driven = calloc(1, sizeof *driven + units * sizeof driven->units[0]);

	if (!driven || !(driven->part = calloc(counters->count, sizeof *driven->part))) {
		free(driven);
		p4pmu_fail_errno(why, ENOMEM, "open the counters");
		return P4PMU_E_RESOURCES;
	}
	counters->state = driven;
	counters->ops = &ops;
	return 0;
}

struct driven_unit *p4pmu_driven_add(struct p4pmu_counters *counters)
{
	struct driven *driven = counters->state;
	struct driven_unit *unit = &driven->units[driven->unit_count++];

	unit->os = counters->os;
	unit->device = unit->lock = -1;
	return unit;
}

int p4pmu_driven_open(struct p4pmu_counters *counters, struct driven_unit *unit,
		      const struct p4pmu_port *port, const struct p4pmu_plan_options *plan,
		      struct p4pmu_error *why)
{
	/* Nothing keeps Linux, or whoever else has the port, from taking a counter of ours. */
	struct p4pmu_driver_options options = { .size = sizeof options,
						.flags = P4PMU_DRIVER_VERIFY,
						.plan = plan };
	struct p4pmu_plan_info info = { .size = sizeof info };
	size_t size = p4pmu_driver_size(counters->count);

	if (!(unit->memory = malloc(size)))
		return p4pmu_fail_errno(why, ENOMEM, "open the counters");
	int status = p4pmu_driver_open(&unit->driver, unit->memory, size, &counters->machine, port,
				       counters->events, counters->count, &options, why);
	if (status)
		return explained(counters->state, unit, status, why);
	p4pmu_plan_describe(p4pmu_driver_plan(unit->driver), &info);
	unit->passes = info.passes;
	if (info.passes >= counters->passes)
		counters->plan = p4pmu_driver_plan(unit->driver);
	counters->passes = MAX(counters->passes, info.passes);
	counters->safe_ns = p4pmu_driver_safe_ns(unit->driver);
	return 0;
}

int p4pmu_driven_fail(struct p4pmu_counters *counters, int status)
{
	close_all(counters, NULL);
	return status;
}
