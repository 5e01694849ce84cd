/* `p4pmu selftest`: loops whose counts are known, on the host's PMU. It touches registers only
 * through the library's backends, which avoid other users' counters and restore their own. */
#ifndef P4PMU_CLI_SELFTEST_H
#define P4PMU_CLI_SELFTEST_H

#include <sched.h>

#include "common/cli.h"
#include "selftest/loops.h"

/* What surrounds a loop is the same at both lengths, and so drops out of their difference. */
enum { SHORT_ROUNDS = 250000, LONG_ROUNDS = 1250000, PAIRS = 3 };
enum { MAX_EVENTS_AT_ONCE = 2, MAX_FIGURES = 4 };

enum result { RESULT_PASS, RESULT_FAIL, RESULT_NOT_RUN, RESULTS };

/* The raw counts of one event on one CPU. */
struct figure {
	const char *event;
	int cpu;
	unsigned run_count;
	struct run {
		uint64_t rounds, count;
	} runs[2 * PAIRS]; /* short and long in turn */
};

struct check {
	const char *name;
	enum p4pmu_backend backend;
	int cpu;
	bool on_netburst;

	enum result result;
	const char *answer; /* to an open question, as a word for scripts; or NULL */
	char detail[1024];
	struct figure figures[MAX_FIGURES];
	unsigned figure_count;
};

struct test {
	const char *name;
	unsigned backends; /* ON_PERF and ON_MSR */
	void (*run)(struct check *check);
};

enum { ON_PERF = 1 << P4PMU_BACKEND_PERF, ON_MSR = 1 << P4PMU_BACKEND_MSR };

/* checks.c and netburst.c. Each list ends with a NULL name. */
extern const struct test common_tests[], netburst_tests[];

/* measure.c. A function that returns NULL has concluded the check. */
void conclude(struct check *check, enum result result, const char *format, ...) PRINTF_LIKE(3, 4);

/* Events to count together, over PAIRS short and long runs of a loop. */
struct experiment {
	const char *events[MAX_EVENTS_AT_ONCE]; /* the unused ones are NULL */
	enum loop loop;
	bool needs_quiet; /* another task's activity would spoil it */
};

/* Adds a figure for each event to the check, and returns the first of them. */
const struct figure *measure(struct check *check, const struct experiment *experiment);
double lowest_count(const struct figure *figure, uint64_t rounds);
/* What one round adds, by the lowest count of each length: disturbances only ever add. */
double per_round(const struct figure *figure);

enum { DUE_INTERRUPTS = 5 };
/* Adds a figure of one run: the counter interrupts that `cpu` took, through perf. */
const struct figure *measure_interrupts(struct check *check, int cpu);
bool has_due_interrupts(const struct figure *figure);

/* cpus.c */
/* The first CPU of each kind of core that this process may use. */
void choose_cpus(cpu_set_t *chosen);
/* The first two hardware threads of the core of `cpu`, in Linux's order. False if it has one. */
bool find_threads(int cpu, int threads[2]);
/* Keep this thread on `cpu`. False, with errno, if it may not go there. */
bool move_to(int cpu);

/* report.c */
struct report {
	bool json;
	unsigned totals[RESULTS];
	char last_reason[1024];
};

void report_machine(const struct report *report, const struct p4pmu_machine *machine);
void report_check(struct report *report, const struct check *check);
void report_totals(const struct report *report);

#endif
