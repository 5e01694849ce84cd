/* What Linux needs on one family, beyond what the family's own model of it says. The backends ask
 * here, and never which family a PMU is of. All zero stands for "nothing". */
#ifndef P4PMU_BACKEND_QUIRKS_H
#define P4PMU_BACKEND_QUIRKS_H

#include "backend/perf/perf.h"

/* What a sampler knows of one event once it has stopped. */
struct sample_totals {
	uint64_t count, running_ns;
	uint64_t taken; /* samples, lost ones included */
	bool follows_tasks, default_period;
};

enum { MAX_GUARDS = 3, MAX_PADDING = 20 };

/* What a plan does for an event on a PMU whose tables only advise. */
enum plan_need {
	PLAN_IMPOSSIBLE,
	PLAN_OPTIONAL, /* Linux counts it correctly as it was written */
	PLAN_NEEDED,
	PLAN_PADDED, /* and other groups must leave it room */
};

struct quirks {
	const struct family *family;
	bool has_msr_device;
	uint32_t whole_cpu_plan_flags; /* enum p4pmu_plan_flag, for counting on whole CPUs */
	/* Why Linux must not multiplex groups. Counting then runs one pass at a time, and sampling
	 * refuses a second. */
	const char *cannot_multiplex;

	/* Each is given without and with hardware threads. */
	const char *watchdog_registers[2][5]; /* what the NMI watchdog holds, until a NULL */
	const char *faults[2];		      /* the known ways in which Linux miscounts */
	const char *watchdog_victims;	      /* the events that need the watchdog's registers */

	/* These get only native events. */

	/* Find the raw configs of the guards that are to lead a pass. Returns how many. */
	unsigned (*find_guards)(const struct p4pmu_machine *machine, const struct perf_group *pass,
				uint64_t guards[MAX_GUARDS]);
	enum plan_need (*plan_need)(const struct p4pmu_machine *machine, const struct event *event);
	/* Find the raw config of the helpers that are to end a pass. Returns how many. */
	unsigned (*find_padding)(const struct p4pmu_machine *machine, const struct perf_group *pass,
				 const struct p4pmu_registers *reserved, uint64_t *config);
	/* Refuse an event that this kernel would open, and count something else for. */
	int (*check_event)(const struct os *os, const struct core_kind *kind,
			   const struct event *event, struct p4pmu_error *why);
	/* Notes on an event of a group that has no padding. */
	void (*note_unpadded)(const struct p4pmu_machine *machine, const struct event *event,
			      const char *name, struct text *text);
	/* Change the attr of an event that takes no samples. `leads_pass` is true for the leader of
	 * a group that the counting API opens. */
	void (*amend_counting)(struct perf_event_attr *attr, bool leads_pass);
	/* Change or refuse the attr of an event that samples. A rate of 0 is the default. */
	int (*amend_sampling)(struct perf_event_attr *attr, struct p4pmu_error *why);
	/* Put the counters in a known state on every CPU of the scope, once the groups are open. */
	int (*dry_run)(const struct perf *perf, struct p4pmu_error *why);
	/* Returns the doubts that its notes raise. */
	uint32_t (*note_samples)(const struct perf_event_attr *attr,
				 const struct sample_totals *totals, const char *name,
				 struct text *text);
	/* Whether what an event gained in some running time bears the mark of a fault of Linux. */
	bool (*is_miscount)(const struct p4pmu_pmu *pmu, uint64_t gain, uint64_t running_ns);
	uint64_t largest_true_gain; /* beside which that mark still shows */
};

extern const struct quirks p4pmu_netburst_quirks, p4pmu_intel_quirks, p4pmu_amd_quirks,
	p4pmu_arm_quirks, p4pmu_power8_quirks;

/* Never NULL. */
const struct quirks *p4pmu_quirks(const struct p4pmu_machine *machine);

#endif
