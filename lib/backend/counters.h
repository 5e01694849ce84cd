/* What the counting API asks of a backend. */
#ifndef P4PMU_BACKEND_COUNTERS_H
#define P4PMU_BACKEND_COUNTERS_H

#include <p4pmu/counters.h>

#include "backend/events.h"
#include "backend/linux/hotplug.h"

/* Arguments are checked already. start() and stop() may come twice in a row. */
struct counters_ops {
	int (*start)(struct p4pmu_counters *counters, struct p4pmu_error *why);
	int (*stop)(struct p4pmu_counters *counters, struct p4pmu_error *why);
	/* Fills the counts of all events, flags included. It may interrupt any call but reset() and
	 * close(). */
	int (*read)(struct p4pmu_counters *counters, struct p4pmu_count *counts,
		    struct p4pmu_error *why);
	/* Likewise for one part, which exists. */
	int (*read_part)(struct p4pmu_counters *counters, size_t index, struct p4pmu_part *part,
			 struct p4pmu_count *counts, struct p4pmu_error *why);
	int (*reset)(struct p4pmu_counters *counters, struct p4pmu_error *why);
	/* counters->pass is still the old one. */
	int (*select)(struct p4pmu_counters *counters, unsigned pass, struct p4pmu_error *why);
	/* Frees the state, even on failure. */
	int (*close)(struct p4pmu_counters *counters, struct p4pmu_error *why);
	/* The backend's own notes, each ending in a newline. */
	void (*notes)(const struct p4pmu_counters *counters, struct text *text);
	/* Only the perf backend has these. The last two are called only with an overflow signal. */
	int (*descriptor)(const struct p4pmu_counters *counters, size_t index,
			  struct p4pmu_descriptor *descriptor);
	uint64_t (*take_overflows)(struct p4pmu_counters *counters, size_t event);
	int (*rearm)(struct p4pmu_counters *counters, size_t event, uint64_t period,
		     struct p4pmu_error *why);
};

struct p4pmu_counters {
	/* Set by the backend's open. */
	const struct counters_ops *ops;
	void *state;
	struct p4pmu_sim *sim; /* the mock's */
	uint64_t safe_ns;      /* starts as UINT64_MAX */
	unsigned passes;       /* starts as 1 */
	unsigned pass;	       /* starts as 0; first_pass is selected after the open */
	size_t parts;

	/* Set before it, and in place until the close. */
	const struct os *os;
	struct p4pmu_machine machine;		/* for perf and msr, the host */
	struct p4pmu_plan_options plan_options; /* the caller's, plus P4PMU_PLAN_SPLIT */
	struct scope scope;			/* for msr, P4PMU_SCOPE_CPUS with online CPUs */
	uint32_t flags;				/* enum p4pmu_counters_flag */
	uint32_t first_pass;
	struct p4pmu_perf_options perf_options; /* what it points to lasts only for the open */
	int overflow_signal;
	size_t count; /* of the events that are counted; a backend gets at least one */
	struct p4pmu_event *events;
	struct p4pmu_count
		*scratch; /* room for a read of all events, but not for read()'s own use */

	/* The API's own. */
	size_t asked;		     /* how many events the caller gave */
	struct selection *selection; /* with best effort, which of them are counted; else NULL */
	struct cpu_watch *watch;     /* for whole CPUs, or NULL */
	uint32_t doubts;	     /* about the scope; the backend's open may set them too */
	bool running;
	int owner; /* the only process that may write registers, or 0 */
};

/* Once one of these has set the ops, close() cleans up after its failure. */
int p4pmu_perf_counters_open(struct p4pmu_counters *counters, struct p4pmu_error *why);
int p4pmu_msr_open(struct p4pmu_counters *counters, struct p4pmu_error *why);
int p4pmu_mock_open(struct p4pmu_counters *counters, struct p4pmu_error *why);

/* Open the backend on `events`. After a failure nothing of it is left, and it may be tried again.
 */
int p4pmu_open_backend(struct p4pmu_counters *counters, enum p4pmu_backend backend,
		       struct p4pmu_error *why);

/* The public opens, on a given system. */
int p4pmu_counters_open_on(const struct os *os, struct p4pmu_counters **handle,
			   struct event_source source, const struct p4pmu_counters_options *options,
			   struct p4pmu_error *why);

#endif
