/* `p4pmu stat`: one run, from opening the counters to closing them. */
#include <stdlib.h>

#include <p4pmu/sim.h>

#include "common/child.h"
#include "common/process.h"
#include "stat/handles.h"

/* How long a pass keeps the counters. The mock's workload is a simulated second, in enough turns
 * for every pass of the largest set. */
enum { TURN_NS = 10000000, SIMULATED_TURN_NS = 200000, SIMULATED_NS = 1000000000 };

#define NEVER UINT64_MAX

struct run {
	struct counting *counting;
	struct child child;
	struct handles handles;
	struct awaited processes;
	bool is_simulated;
	struct p4pmu_count *totals, *printed, *scratch; /* `printed`: the totals at `printed_ns` */
	bool counted_nothing;
	uint64_t start_ns; /* of counting */
	uint64_t elapsed_ns, printed_ns;
};

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static uint64_t nanoseconds(struct timeval time)
{
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static bool open_run(struct run *run, unsigned pass)
{
	struct counting *counting = run->counting;
	const struct request *request = counting->request;

	if (!open_handles(&run->handles, counting, run->child.pid, pass))
		return false;
	/* Without a command, counting ends when these processes do. */
	if (!request->command)
		await_processes(&run->processes, request->pids, request->pid_count);
	counting->passes = run->handles.passes;
	run->is_simulated = run->handles.sim || request->backend == P4PMU_BACKEND_MOCK;
	run->totals = zeroed(3 * counts_in(counting), sizeof *run->totals);
	run->printed = run->totals + counts_in(counting);
	run->scratch = run->printed + counts_in(counting);
	return true;
}

/* As in perf, they go to the first part. */
static void add_own_times(struct run *run)
{
	const struct counting *counting = run->counting;
	const uint64_t times[] = { [DURATION_TIME] = run->elapsed_ns,
				   [USER_TIME] = nanoseconds(run->child.usage.ru_utime),
				   [SYSTEM_TIME] = nanoseconds(run->child.usage.ru_stime) };
	const bool has_usage =
		run->child.was_reaped && !counting->interval_ns && !counting->delay_ns;

	for (size_t i = 0; i < counting->request->event_count; i++) {
		enum own_time time = counting->roles[i].time;
		uint64_t ns = times[time];

		if (time == DURATION_TIME || (time && has_usage)) {
			run->totals[i] = (struct p4pmu_count){
				.count = ns, .raw = ns, .enabled_ns = ns, .running_ns = ns
			};
		} else if (time) {
			run->totals[i] = (struct p4pmu_count){ .state = P4PMU_COUNT_NEVER_RAN };
			keep_notes(run->counting,
				   "user_time and system_time are known only for the whole of a "
				   "command that has ended; give one, without -I or -D");
		}
	}
}

static bool print_interval(struct run *run)
{
	const struct request *request = run->counting->request;
	struct result result = { .counts = run->scratch,
				 .elapsed_ns = run->elapsed_ns - run->printed_ns,
				 .time_ns = run->elapsed_ns };

	add_own_times(run);
	for (size_t i = 0; i < counts_in(run->counting); i++) {
		struct p4pmu_event_info info = { .size = sizeof info };

		p4pmu_event_describe(&request->events[i % request->event_count], &info);
		p4pmu_count_interval(info.flags & P4PMU_EVENT_SNAPSHOT ? NULL : &run->printed[i],
				     &run->totals[i], &result.counts[i]);
		run->printed[i] = run->totals[i];
	}
	run->printed_ns = run->elapsed_ns;
	return output_begin(&run->counting->output) && print_result(run->counting, &result);
}

/* Let time pass, real or simulated, at most until `until_ns`. False once the run is over. */
static bool advance(struct run *run, uint64_t until_ns)
{
	if (run->is_simulated) {
		until_ns = least(until_ns, SIMULATED_NS);
		if (run->handles.sim) /* there is none without an event to count */
			p4pmu_sim_play(run->handles.sim, until_ns - run->elapsed_ns);
		run->elapsed_ns = until_ns;
		return until_ns < SIMULATED_NS;
	}
	uint64_t now = now_ns() - run->start_ns;
	child_wait(&run->child, run->processes.fds, run->processes.count,
		   least(until_ns - least(now, until_ns), awaited_timeout_ns(&run->processes)));
	run->elapsed_ns = now_ns() - run->start_ns;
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
	uint64_t end = counting->timeout_ns ? counting->timeout_ns : NEVER;
	uint64_t turn = run->is_simulated ? SIMULATED_TURN_NS
					  : least(TURN_NS, interval / run->handles.passes);
	/* A quarter of the safe time leaves room for a late wake-up. */
	uint64_t poll = run->handles.safe_ns == NEVER ? NEVER : run->handles.safe_ns / 4000 * 1000;

	if (counting->rerun || run->handles.passes == 1)
		turn = NEVER;
	for (uint64_t turn_due = turn, print_due = interval;;) {
		uint64_t due = least(least(turn_due, print_due), next_due(run->elapsed_ns, poll));

		if (!advance(run, least(due, end)) || run->elapsed_ns >= end)
			return true;

		bool print = run->elapsed_ns >= print_due;
		if ((print || poll != NEVER) && !read_handles(&run->handles, run->totals))
			return false;
		if (print && !print_interval(run))
			return false;
		print_due = next_due(run->elapsed_ns, interval);
		if (run->elapsed_ns < turn_due)
			continue;
		if (!select_pass(&run->handles, run->handles.pass + 1))
			return false;
		turn_due = (run->is_simulated ? run->elapsed_ns : now_ns() - run->start_ns) + turn;
	}
}

/* Wait out -D. False if the run is over before that. */
static bool outlasts_delay(struct run *run)
{
	bool goes_on = true;

	while (goes_on && run->elapsed_ns < run->counting->delay_ns)
		goes_on = advance(run, run->counting->delay_ns);
	run->start_ns += run->elapsed_ns;
	run->elapsed_ns = 0;
	return goes_on;
}

static void mark_never_ran(struct run *run)
{
	for (size_t i = 0; i < counts_in(run->counting); i++) {
		run->totals[i] = (struct p4pmu_count){ .state = P4PMU_COUNT_NEVER_RAN,
						       .flags = run->totals[i].flags & NOT_OPEN };
		run->printed[i] = (struct p4pmu_count){ 0 };
	}
	run->counted_nothing = true;
}

static bool count(struct run *run)
{
	struct counting *counting = run->counting;
	const struct request *request = counting->request;
	struct handles *handles = &run->handles;
	bool follows_child = scope_of(request, 0, run->child.pid).flags & P4PMU_SCOPE_AT_EXEC;

	if (!counting->notes && request->backend == P4PMU_BACKEND_MSR && !request->whole_cpus)
		message("note: the msr backend counts everything on all CPUs; choose some with -C");
	keep_notes(counting, "");
	if (!follows_child && !counting->delay_ns &&
	    !for_each_handle(handles, p4pmu_counters_start))
		return false;
	if (!child_release(&run->child, follows_child)) {
		counting->status = run->child.status;
		return false;
	}
	run->start_ns = run->child.released_ns;
	bool counts = outlasts_delay(run);

	if (counts && counting->delay_ns && !for_each_handle(handles, p4pmu_counters_start))
		return false;
	if ((counts && !watch(run)) || !for_each_handle(handles, p4pmu_counters_stop) ||
	    !read_handles(handles, run->totals))
		return false;
	if (counting->timeout_ns && run->elapsed_ns >= counting->timeout_ns)
		child_time_out(&run->child);
	if (!counts)
		keep_notes(counting, "the run was over before the delay; give -D a shorter one");
	counting->detached |= child_is_detached(&run->child);
	if (!counts || child_is_detached(&run->child))
		mark_never_ran(run);
	add_own_times(run);
	return !counting->interval_ns || print_interval(run);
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

	for (size_t i = 0; i < counts_in(counting); i++) {
		struct p4pmu_count *kept = &counting->counts[i];

		if (!pass || kept->state == P4PMU_COUNT_NEVER_RAN ||
		    (!had_counter(kept) && had_counter(&run->totals[i])))
			*kept = run->totals[i];
	}
	/* Before the last pass, the counts would tell of events that are yet to run. */
	keep_handles_notes(&run->handles,
			   is_last && !run->counted_nothing ? counting->counts : NULL);
}

bool run_once(struct counting *counting, unsigned pass, uint64_t *elapsed_ns)
{
	struct run run = { .counting = counting };
	bool good = child_start(&run.child, counting->request->command) && open_run(&run, pass) &&
		    count(&run);

	if (good)
		keep_counts(&run, pass);
	close_awaited(&run.processes);
	good &= close_handles(&run.handles);
	child_finish(&run.child);
	/* The mock never waits, so let a signal in here. */
	if (!counting->request->command)
		child_wait(&run.child, NULL, 0, 0);
	if (!counting->status)
		counting->status = good ? run.child.status : EXIT_NO;
	counting->interrupted = run.child.signal;
	*elapsed_ns += run.elapsed_ns;
	free(run.totals);
	return good;
}
