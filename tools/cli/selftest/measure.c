/* Running a loop under counters. Nothing is printed while they are open. */
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/resource.h>

#include <p4pmu/host.h>

#include "common/signals.h"
#include "selftest/selftest.h"

enum { MOST_ATTEMPTS = 30 };

#define PERIODIC_EVENT "instructions:u:period=1000000"
_Static_assert(LONG_ROUNDS == 1000000 * DUE_INTERRUPTS / PLAIN_INSTRUCTIONS, "that event's period");

void conclude(struct check *check, enum result result, const char *format, ...)
{
	va_list arguments;

	check->result = result;
	va_start(arguments, format);
	vsnprintf(check->detail, sizeof check->detail, format, arguments);
	va_end(arguments);
}

static long context_switches(void)
{
	struct rusage usage = { 0 };

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

static void give_up_as_busy(struct check *check)
{
	conclude(check, RESULT_NOT_RUN,
		 "other tasks took the CPU in %d runs in a row; try again on an idle machine",
		 MOST_ATTEMPTS);
}

/* The library's notes say why it does not vouch for the counts. */
static void give_up_with_notes(struct check *check, const struct p4pmu_counters *counters,
			       const struct p4pmu_count *counts, const char *problem)
{
	char notes[768];

	p4pmu_counters_notes(counters, counts, notes, sizeof notes);
	for (char *end; (end = strchr(notes, '\n'));)
		*end = end[1] ? ';' : '\0';
	conclude(check, RESULT_NOT_RUN, "%s%s%s", problem, *notes ? ": " : "", notes);
}

/* The msr backend takes one kind of core, and refuses the CPUs of another. */
static int open_msr(struct p4pmu_counters **counters, const char *events, int cpu,
		    struct p4pmu_error *why)
{
	char list[16];
	struct p4pmu_machine machine = { .size = sizeof machine };
	struct p4pmu_scope scope = { .size = sizeof scope, .kind = P4PMU_SCOPE_CPUS, .cpus = list };
	struct p4pmu_counters_options options = { .size = sizeof options,
						  .backend = P4PMU_BACKEND_MSR,
						  .machine = &machine,
						  .scope = &scope };
	int status = P4PMU_E_UNSUPPORTED;

	snprintf(list, sizeof list, "%d", cpu);
	for (size_t kind = 0;
	     status == P4PMU_E_UNSUPPORTED && p4pmu_host_kind(kind, &machine, NULL) > 0; kind++)
		status = p4pmu_counters_open(counters, events, &options, why);
	return status;
}

static struct p4pmu_counters *open_on(struct check *check, int cpu, const char *events, int signal)
{
	struct p4pmu_counters_options perf = { .size = sizeof perf, .overflow_signal = signal };
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_counters *counters = NULL;

	if (!has_plain_loop)
		conclude(check, RESULT_NOT_RUN, "the loops are written for x86, arm64 and ppc64");
	else if (!move_to(cpu))
		conclude(check, RESULT_NOT_RUN, "cannot run on CPU %d: %s", cpu, strerror(errno));
	else if (check->backend == P4PMU_BACKEND_MSR
			 ? open_msr(&counters, events, cpu, &why)
			 : p4pmu_counters_open(&counters, events, &perf, &why))
		conclude(check, RESULT_NOT_RUN, "%s%s", why.message,
			 why.code == P4PMU_E_CONFLICT ? "; `p4pmu doctor` shows who holds them"
						      : "");
	return counters;
}

/* What fails once the events are open is a failure of the check. */
static bool went_well(struct check *check, int status, const struct p4pmu_error *why)
{
	if (status)
		conclude(check, RESULT_FAIL, "%s", why->message);
	return !status;
}

static bool close_counters(struct check *check, struct p4pmu_counters *counters)
{
	struct p4pmu_error why = { .size = sizeof why };

	return went_well(check, p4pmu_counters_close(counters, &why), &why);
}

/* `quiet` tells whether this thread kept its CPU throughout. */
static bool count_loop(struct check *check, struct p4pmu_counters *counters, enum loop loop,
		       unsigned long rounds, bool *quiet)
{
	struct p4pmu_error why = { .size = sizeof why };
	long switches = context_switches();

	if (ending_signal() || !went_well(check, p4pmu_counters_start(counters, &why), &why))
		return false;
	run_loop(loop, rounds);
	int status = p4pmu_counters_stop(counters, &why);

	*quiet = context_switches() == switches;
	return went_well(check, status, &why);
}

/* An experiment whose events are open. */
struct trial {
	const struct experiment *experiment;
	struct p4pmu_counters *counters;
	size_t count;
	struct figure *figures;
	struct p4pmu_count totals[MAX_EVENTS_AT_ONCE];
};

/* Set `gains` to what the counts have gained since the last call, if that is exact. */
static bool read_gains(struct check *check, struct trial *trial, struct p4pmu_count *gains)
{
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_count now[MAX_EVENTS_AT_ONCE];

	if (!went_well(check, p4pmu_counters_read(trial->counters, now, trial->count, &why), &why))
		return false;
	for (size_t i = 0; i < trial->count; i++) {
		p4pmu_count_interval(&trial->totals[i], &now[i], &gains[i]);
		trial->totals[i] = now[i];
		if (gains[i].state != P4PMU_COUNT_EXACT) {
			give_up_with_notes(check, trial->counters, now, "a count is not exact");
			return false;
		}
	}
	return true;
}

static bool add_run(struct check *check, struct trial *trial, unsigned long rounds)
{
	/* perf counts this thread alone, but the msr backend counts all that runs on the CPU. */
	bool needs_quiet = trial->experiment->needs_quiet && check->backend == P4PMU_BACKEND_MSR;
	struct p4pmu_count gains[MAX_EVENTS_AT_ONCE];
	bool quiet;

	for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
		if (!count_loop(check, trial->counters, trial->experiment->loop, rounds, &quiet) ||
		    !read_gains(check, trial, gains))
			return false;
		if (needs_quiet && !quiet)
			continue;
		for (size_t i = 0; i < trial->count; i++) {
			struct figure *figure = &trial->figures[i];

			figure->runs[figure->run_count++] = (struct run){ rounds, gains[i].count };
		}
		return true;
	}
	give_up_as_busy(check);
	return false;
}

static struct figure *add_figure(struct check *check, const char *event, int cpu)
{
	struct figure *figure = &check->figures[check->figure_count++];

	*figure = (struct figure){ .event = event, .cpu = cpu };
	return figure;
}

const struct figure *measure(struct check *check, const struct experiment *experiment)
{
	const char *const *events = experiment->events;
	struct trial trial = { .experiment = experiment,
			       .count = events[1] ? 2 : 1,
			       .figures = &check->figures[check->figure_count] };
	char list[256];
	bool done = true;

	snprintf(list, sizeof list, "%s%s%s", events[0], events[1] ? "," : "",
		 events[1] ? events[1] : "");
	if (!(trial.counters = open_on(check, check->cpu, list, 0)))
		return NULL;
	for (size_t i = 0; i < trial.count; i++)
		add_figure(check, events[i], check->cpu);
	for (int run = 0; done && run < 2 * PAIRS; run++)
		done = add_run(check, &trial, run % 2 ? LONG_ROUNDS : SHORT_ROUNDS);
	return close_counters(check, trial.counters) && done ? trial.figures : NULL;
}

double lowest_count(const struct figure *figure, uint64_t rounds)
{
	uint64_t lowest = UINT64_MAX;

	for (unsigned i = 0; i < figure->run_count; i++)
		if (figure->runs[i].rounds == rounds && figure->runs[i].count < lowest)
			lowest = figure->runs[i].count;
	return (double)lowest;
}

double per_round(const struct figure *figure)
{
	return (lowest_count(figure, LONG_ROUNDS) - lowest_count(figure, SHORT_ROUNDS)) /
	       (LONG_ROUNDS - SHORT_ROUNDS);
}

/* The last interrupt can skid past the stop. */
bool has_due_interrupts(const struct figure *figure)
{
	return figure->runs[0].count + 1 >= DUE_INTERRUPTS &&
	       figure->runs[0].count <= DUE_INTERRUPTS + 1;
}

/* Interrupts say nothing if the event was multiplexed or throttled. On NetBurst the count of an
 * event that overflows is always in doubt, so only the times can tell. */
static bool ran_freely(struct check *check, struct p4pmu_counters *counters)
{
	struct p4pmu_error why = { .size = sizeof why };
	struct p4pmu_count count;

	if (!went_well(check, p4pmu_counters_read(counters, &count, 1, &why), &why))
		return false;
	if (count.state == P4PMU_COUNT_EXACT ||
	    (check->on_netburst && count.running_ns && count.running_ns == count.enabled_ns))
		return true;
	give_up_with_notes(check, counters, &count, "the event did not count all the time");
	return false;
}

/* On NetBurst, Linux forgets a part of the period at a stop or a context switch. So each attempt
 * opens the event afresh, and there a disturbed one cannot fail. */
const struct figure *measure_interrupts(struct check *check, int cpu)
{
	struct figure *figure = add_figure(check, PERIODIC_EVENT, cpu);

	for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
		/* This signal is ignored. Linux also notes each interrupt in the event's ring. */
		struct p4pmu_counters *counters = open_on(check, cpu, PERIODIC_EVENT, SIGURG);
		bool quiet;

		if (!counters)
			return NULL;
		bool done = count_loop(check, counters, LOOP_PLAIN, LONG_ROUNDS, &quiet) &&
			    ran_freely(check, counters);

		figure->runs[0] = (struct run){ .rounds = LONG_ROUNDS };
		p4pmu_counters_overflows(counters, &figure->runs[0].count, 1);
		if (!close_counters(check, counters) || !done)
			return NULL;
		if (quiet || !check->on_netburst || has_due_interrupts(figure)) {
			figure->run_count = 1;
			return figure;
		}
	}
	give_up_as_busy(check);
	return NULL;
}
