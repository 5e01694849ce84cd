/* `p4pmu stat`: one run, from opening the counters to closing them. */
#include <stdlib.h>
#include <string.h>

#include <p4pmu/sim.h>

#include "common/child.h"
#include "common/process.h"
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
	size_t handle_count;
	struct awaited processes;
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
	} while (++run->handle_count < request->pid_count);
	/* Without a command, counting ends when these processes do. */
	if (!request->command)
		await_processes(&run->processes, request->pids, request->pid_count);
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
		struct p4pmu_event_info info = { .size = sizeof info };

		p4pmu_event_describe(&run->counting->request->events[i], &info);
		p4pmu_count_interval(info.flags & P4PMU_EVENT_SNAPSHOT ? NULL : &run->printed[i],
				     &run->totals[i], &result.counts[i]);
		run->printed[i] = run->totals[i];
	}
	run->printed_ns = run->elapsed_ns;
	return output_begin(&run->counting->output) && print_result(run->counting, &result);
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
	if (run->sim) {
		until_ns = least(until_ns, SIMULATED_NS);
		p4pmu_sim_play(run->sim, until_ns - run->elapsed_ns);
		run->elapsed_ns = until_ns;
		return until_ns < SIMULATED_NS;
	}
	uint64_t now = now_ns() - run->child.released_ns;
	child_wait(&run->child, run->processes.fds, run->processes.count,
		   least(until_ns - least(now, until_ns), awaited_timeout_ns(&run->processes)));
	run->elapsed_ns = now_ns() - run->child.released_ns;
	return !run->child.ended && !awaited_have_ended(&run->processes);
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

	if (!counting->notes && request->backend == P4PMU_BACKEND_MSR && !request->whole_cpus)
		message("note: the msr backend counts everything on all CPUs; choose some with -C");
	if (!at_exec && !for_each_handle(run, p4pmu_counters_start))
		return false;
	if (!child_release(&run->child, at_exec)) {
		counting->status = run->child.status;
		return false;
	}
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

static bool has_line(const char *lines, const char *line, size_t length)
{
	for (; *lines; lines = strchr(lines, '\n') + 1)
		if (!strncmp(lines, line, length) && lines[length] == '\n')
			return true;
	return false;
}

/* Add those of a handle's notes that are new. */
static void keep_notes(struct counting *counting, const struct p4pmu_counters *handle,
		       const struct p4pmu_count *counts)
{
	size_t size = (size_t)p4pmu_counters_notes(handle, counts, NULL, 0) + 1;
	size_t used = counting->notes ? strlen(counting->notes) : 0;
	char *notes = resize(NULL, size, 1);

	p4pmu_counters_notes(handle, counts, notes, size);
	counting->notes = resize(counting->notes, used + size + 1, 1);
	counting->notes[used] = '\0';
	for (char *rest = notes, *line; (line = strsep(&rest, "\n"));)
		if (*line && !has_line(counting->notes, line, strlen(line)))
			used += (size_t)sprintf(counting->notes + used, "%s\n", line);
	free(notes);
}

/* A doubt hides the state never-ran. */
static bool had_counter(const struct p4pmu_count *count)
{
	return count->state == P4PMU_COUNT_UNRELIABLE ? count->running_ns != 0
						      : count->state != P4PMU_COUNT_NEVER_RAN;
}

/* Keep each event's count from the first run in which it had a counter, and the notes on them. */
static void keep_counts(const struct run *run, unsigned pass)
{
	struct counting *counting = run->counting;
	bool is_last = !counting->rerun || pass + 1 >= counting->passes || run->child.signal;

	for (size_t i = 0; i < run->event_count; i++) {
		struct p4pmu_count *kept = &counting->counts[i];

		if (!pass || kept->state == P4PMU_COUNT_NEVER_RAN ||
		    (!had_counter(kept) && had_counter(&run->totals[i])))
			*kept = run->totals[i];
	}
	/* Before the last pass, the counts would tell of events that are yet to run. */
	for (size_t i = 0; i < run->handle_count; i++)
		keep_notes(counting, run->handles[i], is_last ? counting->counts : NULL);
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
	close_awaited(&run.processes);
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
