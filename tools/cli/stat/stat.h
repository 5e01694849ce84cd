/* The parts of `p4pmu stat`: options, one run, repeats and printing. */
#ifndef P4PMU_CLI_STAT_H
#define P4PMU_CLI_STAT_H

#include "common/cli.h"
#include "common/output.h"

/* Events that are counted together, for one plain metric or for the metrics of a top-down tree. */
struct chosen_metric {
	struct p4pmu_machine machine;
	const char *kind;      /* of core that counts them on a hybrid host, or NULL for all */
	const char *modifiers; /* or NULL */
	size_t first_event, event_count;
	const struct p4pmu_metric *metric; /* NULL for a tree */
	struct p4pmu_topdown_node *nodes;
	size_t node_count;
};

/* The flags of a count that had no descriptor or counter to come from. */
enum { NOT_OPEN = P4PMU_COUNT_IS_REFUSED | P4PMU_COUNT_IS_ABSENT };

/* The times that stat measures itself, and shows as events. */
enum own_time { NO_TIME, DURATION_TIME, USER_TIME, SYSTEM_TIME };
extern const char *const time_names[];

/* What stat knows about one of the request's events. */
struct event_role {
	char *input;	    /* as typed; NULL for a metric's, and unless JSON needs it */
	const char *cgroup; /* or NULL */
	enum own_time time;
	bool is_optional; /* the run goes on if it cannot be counted */
	char *refusal;	  /* then, the reason */
};

/* The values of -G, each with the number of inputs before it. */
struct cgroup_options {
	struct cgroup_option {
		char *names;
		size_t inputs_before; /* SIZE_MAX if it is for all events */
	} * list;
	size_t count;
};

enum breakdown { IN_TOTAL, BY_CPU, BY_CORE, BY_SOCKET, BY_THREAD };

/* A CPU, core, socket or thread that has counts of its own, or the whole scope. */
struct part {
	int cpu, core, die, socket, tid; /* -1 where the breakdown has none */
	unsigned cpus;			 /* how many it sums */
	char comm[32];
	char name[48]; /* as perf shows it */
};

/* One call of stat: what to count, how to show it, and what its runs have found. */
struct counting {
	const struct request *request;
	struct chosen_metric *metrics;
	size_t metric_count;
	struct event_role *roles;
	struct cgroup_options cgroups;
	unsigned detail;     /* how often -d was given */
	size_t given_inputs; /* those behind them are defaults */
	bool uses_defaults, keep_going, rerun;
	enum breakdown breakdown;
	uint64_t interval_ns, delay_ns, timeout_ns;
	unsigned repeats;
	const char *separator; /* of CSV, or NULL */
	struct output output;

	struct part *parts; /* the first run finds them */
	size_t part_count;
	/* For each part, those of all events: of the last run, or with --rerun of the last for each
	 * pass. NULL until the parts are known. */
	struct p4pmu_count *counts;
	unsigned passes;
	char *notes; /* of all handles and runs, each line once; NULL before the first */
	int status;  /* to exit with: the first that was not 0 */
	bool interrupted, detached;
	bool lacks_kernel_mode; /* so the default events count user mode */
};

static inline size_t counts_in(const struct counting *counting)
{
	return counting->part_count * counting->request->event_count;
}

/* Counts over one stretch of time, or their means over several runs, for each part. */
struct result {
	struct p4pmu_count *counts;
	double *deviations; /* of one run; NULL unless there were several */
	unsigned runs;
	uint64_t elapsed_ns;
	uint64_t time_ns;	 /* of an interval's end since the start; 0 for a total */
	const struct part *part; /* the only one that it has, or NULL */
};

/* Before the events are read: add the default ones, and those of -d, to the inputs and `metrics`.
 */
void complete_inputs(struct counting *counting, struct request *request, struct inputs *metrics);
/* After they and the metrics have been read. */
void assign_roles(struct counting *counting);
void free_roles(struct counting *counting);

void add_cgroup_option(struct counting *counting, char *names);
/* Call it after the last option. */
void finish_cgroup_options(struct counting *counting);
/* Set each role's cgroup. Exits on bad usage. */
void assign_cgroups(struct counting *counting);
bool share_cgroup(const struct event_role *a, const struct event_role *b);

/* The number of the part that has a CPU or thread, which the first run adds. `is_new_cpu` says that
 * no earlier call had that CPU. SIZE_MAX after a message. */
size_t find_part(struct counting *counting, struct p4pmu_part piece, bool is_new_cpu);
/* Call it once a run has found its parts. */
void finish_parts(struct counting *counting);

/* Add the lines that are new to the notes. */
void keep_notes(struct counting *counting, const char *lines);
void print_notes(const struct counting *counting);

/* Add the metrics of -M, with their events. False after a message. It keeps pointers to `texts`. */
bool add_metrics(struct counting *counting, struct request *request, const struct inputs *texts);
void free_metrics(struct counting *counting);
/* The value of a plain metric, or of a tree's `node`. Returns its state. */
unsigned compute_metric(const struct counting *counting, const struct chosen_metric *chosen,
			size_t node, const struct result *of_part, double *value);
/* Say why a metric needs the event that could not be opened, where that is not plain. */
void add_metric_hint(const struct counting *counting, struct p4pmu_error *why);
/* The one kind of core on which a metric counts event `index`, or NULL; and whether any has one. */
const char *kind_of_event(const struct counting *counting, size_t index);
bool shows_kinds(const struct counting *counting);
/* Whether a note says that an event covers one kind of core, and the results show that already. */
bool only_repeats_a_kind(const struct counting *counting, const char *note);

/* Count once, starting with `pass`, and add the time taken to `elapsed_ns`. These three return
 * false after a message. */
bool run_once(struct counting *counting, unsigned pass, uint64_t *elapsed_ns);
/* Make all the runs that -r and --rerun ask for, and print their result. */
bool run_all(struct counting *counting);
bool print_result(struct counting *counting, const struct result *result);

#endif
