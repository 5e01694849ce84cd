/* `p4pmu stat`: one run, from opening the counters to closing them. */
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <p4pmu/sim.h>

#include "common/child.h"
#include "stat/stat.h"

/* How long a pass keeps the counters. The mock's workload is a simulated second, in enough turns
 * for every pass of the largest set. */
enum { TURN_NS = 10000000, SIMULATED_TURN_NS = 200000, SIMULATED_NS = 1000000000 };

#define NEVER UINT64_MAX

struct run {
	struct counting *counting;
	size_t event_count;
	struct child child;
	struct p4pmu_counters *handles[MAX_PIDS]; /* one for each process, or just one */
	struct pollfd alive[MAX_PIDS];
	size_t handle_count;
	struct p4pmu_counters_info info;
	struct p4pmu_sim *sim;
	struct p4pmu_count *totals, *printed, *scratch; /* `printed`: the totals at `printed_ns` */
	uint64_t elapsed_ns, printed_ns;
	struct p4pmu_error why;
};

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static bool for_each_handle(struct run *run,
			    int (*act)(struct p4pmu_counters *, struct p4pmu_error *))
{
	bool good = true;

	for (size_t i = 0; i < run->handle_count; i++)
		good &= succeeded(act(run->handles[i], &run->why), &run->why);
	return good;
}

static bool open_handles(struct run *run, unsigned pass)
{
	const struct request *request = run->counting->request;

	do {
		struct p4pmu_scope scope = scope_of(request, run->handle_count, run->child.pid);
		struct p4pmu_counters_options options = {
			.size = sizeof options,
			.backend = request->backend,
			.flags = run->counting->rerun ? P4PMU_COUNTERS_BY_PASS : 0,
			.first_pass = pass,
			.machine = &request->machine,
			.scope = &scope,
			.plan = &request->plan,
		};

		if (p4pmu_counters_open_events(&run->handles[run->handle_count], request->events,
					       run->event_count, &options, &run->why)) {
			if (run->why.code == P4PMU_E_SYNTAX) /* of the list of CPUs */
				run->counting->status = EXIT_USAGE;
			add_hint(&run->why, request);
			message("%s", run->why.message);
			return false;
		}
		/* Without a command, counting ends when these processes do. */
		int pidfd = request->pid_count && !request->command
				    ? (int)syscall(SYS_pidfd_open, scope.pid, 0)
				    : -1;
		run->alive[run->handle_count++] = (struct pollfd){ .fd = pidfd, .events = POLLIN };
	} while (run->handle_count < request->pid_count);
	p4pmu_counters_describe(run->handles[0], &run->info);
	run->sim = p4pmu_counters_sim(run->handles[0]);
	run->counting->passes = run->info.passes;
	return true;
}

static bool read_totals(struct run *run)
{
	for (size_t h = 0; h < run->handle_count; h++) {
		if (!succeeded(p4pmu_counters_read(run->handles[h], h ? run->scratch : run->totals,
						   run->event_count, &run->why),
			       &run->why))
			return false;
		for (size_t i = 0; h && i < run->event_count; i++) {
			struct p4pmu_count *sum = &run->totals[i];

			sum->raw += run->scratch[i].raw;
			sum->enabled_ns += run->scratch[i].enabled_ns;
			sum->running_ns += run->scratch[i].running_ns;
			sum->flags |= run->scratch[i].flags;
			p4pmu_count_interval(NULL, sum, sum);
		}
	}
	return true;
}

static bool print_interval(struct run *run)
{
	struct result result = { .counts = run->scratch,
				 .elapsed_ns = run->elapsed_ns - run->printed_ns,
				 .time_ns = run->elapsed_ns };

	for (size_t i = 0; i < run->event_count; i++) {
		p4pmu_count_interval(&run->printed[i], &run->totals[i], &result.counts[i]);
		run->printed[i] = run->totals[i];
	}
	run->printed_ns = run->elapsed_ns;
	return print_result(run->counting, &result);
}

static bool select_next_pass(struct run *run)
{
	int status = 0;

	run->info.pass = (run->info.pass + 1) % run->info.passes;
	for (size_t i = 0; !status && i < run->handle_count; i++)
		status = p4pmu_counters_select(run->handles[i], run->info.pass, &run->why);
	return succeeded(status, &run->why);
}

/* Let time pass, real or simulated, at most until `until_ns`. False once the run is over. */
static bool advance(struct run *run, uint64_t until_ns)
{
	size_t ended = 0;

	if (run->sim) {
		until_ns = least(until_ns, SIMULATED_NS);
		p4pmu_sim_play(run->sim, until_ns - run->elapsed_ns);
		run->elapsed_ns = until_ns;
		return until_ns < SIMULATED_NS;
	}
	uint64_t now = now_ns() - run->child.released_ns;
	child_wait(&run->child, run->alive, run->handle_count, until_ns - least(now, until_ns));
	run->elapsed_ns = now_ns() - run->child.released_ns;
	for (size_t i = 0; i < run->handle_count; i++) {
		struct pollfd *process = &run->alive[i];

		if (process->revents) {
			close(process->fd);
			*process = (struct pollfd){ .fd = -1 };
		}
		ended += !process->events;
	}
	return !run->child.ended && ended < run->handle_count;
}

/* The next multiple of a period. */
static uint64_t next_due(uint64_t now, uint64_t period)
{
	return period == NEVER ? NEVER : (now / period + 1) * period;
}

/* Until the run is over: multiplex the passes, print intervals, and read before a counter wraps. */
static bool watch(struct run *run)
{
	const struct counting *counting = run->counting;
	uint64_t interval = counting->interval_ns ? counting->interval_ns : NEVER;
	uint64_t turn = run->sim ? SIMULATED_TURN_NS : least(TURN_NS, interval / run->info.passes);
	/* A quarter of the safe time leaves room for a late wake-up. */
	uint64_t poll = run->info.safe_ns == NEVER ? NEVER : run->info.safe_ns / 4000 * 1000;

	if (counting->rerun || run->info.passes == 1)
		turn = NEVER;
	for (uint64_t turn_due = turn, print_due = interval;;) {
		if (!advance(run,
			     least(least(turn_due, print_due), next_due(run->elapsed_ns, poll))))
			return true;

		bool print = run->elapsed_ns >= print_due;
		if ((print || poll != NEVER) && !read_totals(run))
			return false;
		if (print && !print_interval(run))
			return false;
		print_due = next_due(run->elapsed_ns, interval);
		if (run->elapsed_ns < turn_due)
			continue;
		if (!select_next_pass(run))
			return false;
		turn_due = (run->sim ? run->elapsed_ns : now_ns() - run->child.released_ns) + turn;
	}
}

static bool count(struct run *run)
{
	struct counting *counting = run->counting;
	const struct request *request = counting->request;
	bool at_exec = scope_of(request, 0, run->child.pid).flags & P4PMU_SCOPE_AT_EXEC;

	if (!counting->output.begun && request->backend == P4PMU_BACKEND_MSR &&
	    !request->whole_cpus)
		message("note: the msr backend counts everything on all CPUs; choose some with -C");
	if (!at_exec && !for_each_handle(run, p4pmu_counters_start))
		return false;
	if (!child_release(&run->child, at_exec)) {
		counting->status = run->child.status;
		return false;
	}
	output_begin(&counting->output);
	if (!watch(run) || !for_each_handle(run, p4pmu_counters_stop) || !read_totals(run))
		return false;
	if (child_is_detached(&run->child)) {
		counting->detached = true;
		for (size_t i = 0; i < run->event_count; i++)
			run->totals[i] = (struct p4pmu_count){ .state = P4PMU_COUNT_NEVER_RAN };
		memset(run->printed, 0, run->event_count * sizeof *run->printed);
	}
	return !counting->interval_ns || print_interval(run);
}

/* Keep each event's count from the first run in which it had a counter, and the notes on them. */
static void keep_counts(const struct run *run, unsigned pass)
{
	struct counting *counting = run->counting;

	for (size_t i = 0; i < run->event_count; i++)
		if (!pass || counting->counts[i].state == P4PMU_COUNT_NEVER_RAN)
			counting->counts[i] = run->totals[i];

	size_t size = (size_t)p4pmu_counters_notes(run->handles[0], counting->counts, NULL, 0) + 1;
	counting->notes = resize(counting->notes, size, 1);
	p4pmu_counters_notes(run->handles[0], counting->counts, counting->notes, size);
}

bool run_once(struct counting *counting, unsigned pass, uint64_t *elapsed_ns)
{
	size_t events = counting->request->event_count;
	struct p4pmu_count *counts = zeroed(3 * events, sizeof *counts);
	struct run run = { .counting = counting,
			   .event_count = events,
			   .info.size = sizeof run.info,
			   .totals = counts,
			   .printed = counts + events,
			   .scratch = counts + 2 * events,
			   .why.size = sizeof run.why };
	bool good = child_start(&run.child, counting->request->command) &&
		    open_handles(&run, pass) && count(&run);

	if (good)
		keep_counts(&run, pass);
	for (size_t i = 0; i < run.handle_count; i++)
		if (run.alive[i].fd >= 0)
			close(run.alive[i].fd);
	good &= for_each_handle(&run, p4pmu_counters_close);
	child_finish(&run.child);
	/* The mock never waits, so let a signal in here. */
	if (!counting->request->command)
		child_wait(&run.child, NULL, 0, 0);
	if (!counting->status)
		counting->status = good ? run.child.status : EXIT_NO;
	counting->interrupted = run.child.signal;
	*elapsed_ns += run.elapsed_ns;
	free(counts);
	return good;
}
