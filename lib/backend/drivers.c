#include "backend/drivers.h"

#include <stdlib.h>

#include "backend/notes.h"
#include "core/driver/driver.h"

struct device_driver {
	void *device, *memory;
	struct p4pmu_driver *driver; /* NULL until it is open */
	unsigned passes;
	int cpu;	  /* -1 for a simulator */
	bool has_threads; /* it counts several CPUs, which share their counters */
	bool offline;	  /* its CPU went away, so its counts stay as they were */
};

struct drivers {
	const struct device_kind *kind;
	const struct p4pmu_plan *plan; /* one of those with the most passes */
	struct p4pmu_registers avoided;
	size_t count;
	struct device_driver list[];
};

static int explained(const struct drivers *drivers, const struct device_driver *one, int status,
		     struct p4pmu_error *why)
{
	if (status && drivers->kind->explain)
		drivers->kind->explain(one->device, status, why);
	return status;
}

/* A CPU that goes offline costs its own share of the counts, and not the whole run. */
static int outcome(const struct drivers *drivers, struct device_driver *one, int status,
		   struct p4pmu_error *why)
{
	if (status != P4PMU_E_NO_DEVICE)
		return explained(drivers, one, status, why);
	one->offline = true;
	return 0;
}

/* A simulator has no owner: the child of a fork() has its own copy. */
static bool in_child(const struct p4pmu_counters *counters)
{
	return counters->owner && counters->owner != counters->os->process_id(counters->os);
}

static int for_each_driver(const struct p4pmu_counters *counters,
			   int (*call)(struct p4pmu_driver *, struct p4pmu_error *),
			   struct p4pmu_error *why)
{
	struct drivers *drivers = counters->state;
	int first = 0;

	/* One driver's failure must not leave the others running or programmed. */
	for (size_t i = 0; i < drivers->count; i++) {
		struct device_driver *one = &drivers->list[i];
		struct p4pmu_error *detail = first ? NULL : why;

		/* A CPU that has come back may still hold our settings. */
		if (one->offline && call != p4pmu_driver_close)
			continue;
		int status = outcome(drivers, one, call(one->driver, detail), detail);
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

/* The sum of the drivers from `first` up to `end`. */
static int read_drivers(struct p4pmu_counters *counters, size_t first, size_t end,
			struct p4pmu_count *counts, struct p4pmu_error *why)
{
	struct drivers *drivers = counters->state;
	enum read_mode mode = in_child(counters) ? READ_PEEK : READ_UPDATE;
	/* A child cannot know what its parent has done to the counters since the fork. */
	uint32_t flags =
		drivers->kind->count_flags | (mode == READ_PEEK ? P4PMU_DOUBT_REGISTERS : 0);

	memset(counts, 0, counters->count * sizeof *counts);
	for (size_t i = first; i < end; i++) {
		struct device_driver *one = &drivers->list[i];
		int status = one->offline ? P4PMU_E_NO_DEVICE
					  : p4pmu_driver_add_counts(one->driver, mode, counts,
								    counters->count, why);

		if (status == P4PMU_E_NO_DEVICE) {
			one->offline = true;
			flags |= P4PMU_DOUBT_CPUS;
			status = p4pmu_driver_add_counts(one->driver, READ_LAST_KNOWN, counts,
							 counters->count, why);
		}
		if (status)
			return explained(drivers, one, status, why);
	}
	for (size_t n = 0; n < counters->count; n++) {
		counts[n].flags |= flags;
		p4pmu_count_interval(NULL, &counts[n], &counts[n]);
	}
	return 0;
}

static int read_counts(struct p4pmu_counters *counters, struct p4pmu_count *counts,
		       struct p4pmu_error *why)
{
	return read_drivers(counters, 0, counters->parts, counts, why);
}

static int read_part(struct p4pmu_counters *counters, size_t index, struct p4pmu_part *part,
		     struct p4pmu_count *counts, struct p4pmu_error *why)
{
	const struct device_driver *one = &((struct drivers *)counters->state)->list[index];
	int status = read_drivers(counters, index, index + 1, counts, why);

	*part = (struct p4pmu_part){ .cpu = one->cpu, .tid = -1 };
	for (size_t i = 0; one->has_threads && i < counters->count; i++)
		counts[i].flags |= P4PMU_COUNT_IS_THREAD_SHARED;
	return status;
}

static int select_pass(struct p4pmu_counters *counters, unsigned pass, struct p4pmu_error *why)
{
	struct drivers *drivers = counters->state;

	/* A core with fewer busy counters may need fewer passes than the others. */
	for (size_t i = 0; i < drivers->count; i++) {
		struct device_driver *one = &drivers->list[i];
		int status = one->offline
				     ? 0
				     : p4pmu_driver_select(one->driver, pass % one->passes, why);

		if ((status = outcome(drivers, one, status, why)))
			return status;
	}
	return 0;
}

static int close_all(struct p4pmu_counters *counters, struct p4pmu_error *why)
{
	struct drivers *drivers = counters->state;
	bool child = in_child(counters);
	int status = child ? 0 : for_each_driver(counters, p4pmu_driver_close, why);

	for (size_t i = 0; i < drivers->count; i++) {
		if (drivers->kind->close)
			drivers->kind->close(drivers->list[i].device, child);
		free(drivers->list[i].device);
		free(drivers->list[i].memory);
	}
	free(drivers);
	return status;
}

static void notes(const struct p4pmu_counters *counters, struct text *text)
{
	const struct drivers *drivers = counters->state;
	char names[512] = "";

	p4pmu_note_plan(drivers->plan, false, text);
	p4pmu_registers_format(counters->machine.pmu, &drivers->avoided, names, sizeof names);
	if (*names)
		p4pmu_print(text, "in use by someone else, and left alone: %s\n", names);
	for (size_t i = 0; drivers->kind->has_abandoned_counters && i < drivers->count; i++) {
		if (drivers->kind->has_abandoned_counters(drivers->list[i].device)) {
			p4pmu_print(text, "an msr user that was killed left counters running, "
					  "which p4pmu_host_reset() clears\n");
			break;
		}
	}
}

int p4pmu_drivers_create(struct p4pmu_counters *counters, const struct device_kind *kind,
			 size_t most, struct p4pmu_error *why)
{
	static const struct counters_ops ops = { .start = start,
						 .stop = stop,
						 .read = read_counts,
						 .read_part = read_part,
						 .reset = reset,
						 .select = select_pass,
						 .close = close_all,
						 .notes = notes };
	struct drivers *drivers = calloc(1, sizeof *drivers + most * sizeof drivers->list[0]);

	if (!drivers)
		return p4pmu_fail_memory(why);
	counters->state = drivers;
	counters->ops = &ops;
	drivers->kind = kind;
	return 0;
}

void *p4pmu_drivers_add_device(struct p4pmu_counters *counters, int cpu, size_t size)
{
	struct drivers *drivers = counters->state;
	void *device = calloc(1, size);

	if (device)
		drivers->list[drivers->count++] =
			(struct device_driver){ .device = device, .cpu = cpu };
	counters->parts = drivers->count;
	return device;
}

int p4pmu_drivers_open(struct p4pmu_counters *counters, const struct p4pmu_port *port,
		       unsigned threads, const struct p4pmu_registers *busy,
		       struct p4pmu_registers *used, struct p4pmu_error *why)
{
	struct drivers *drivers = counters->state;
	struct device_driver *one = &drivers->list[drivers->count - 1];
	const struct register_set *taken = (const struct register_set *)busy;
	struct p4pmu_plan_options plan = counters->plan_options;
	/* Nothing keeps Linux, or whoever else has the port, from taking a counter of ours. */
	struct p4pmu_driver_options options = { .size = sizeof options,
						.flags = P4PMU_DRIVER_VERIFY,
						.plan = &plan };
	struct p4pmu_plan_info info = { .size = sizeof info };
	size_t size = p4pmu_driver_size(counters->count);

	plan.target = P4PMU_TARGET_CORE;
	plan.threads = threads;
	merge_registers((struct register_set *)&plan.reserved, taken);
	/* The notes name only the counters; the other registers follow from those. */
	((struct register_set *)&drivers->avoided)->counters |= taken->counters;
	if (!(one->memory = malloc(size)))
		return p4pmu_fail_memory(why);
	int status = p4pmu_driver_open(&one->driver, one->memory, size, &counters->machine, port,
				       counters->events, counters->count, &options, why);
	if (status)
		return explained(drivers, one, status, why);
	p4pmu_plan_describe(p4pmu_driver_plan(one->driver), &info);
	*used = info.used;
	one->passes = info.passes;
	one->has_threads = bit_count(threads) > 1;
	if (info.passes >= counters->passes) {
		drivers->plan = p4pmu_driver_plan(one->driver);
		counters->passes = info.passes;
	}
	counters->safe_ns = p4pmu_driver_safe_ns(one->driver);
	return 0;
}
