/* `p4pmu stat`: running a job. */
#include <math.h>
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

/* What outlives one run. */
struct meter {
	struct job *job;
	struct p4pmu_count *totals; /* of the run in progress */
	struct p4pmu_count *before; /* at the start of the interval */
	struct p4pmu_count *scratch;
	struct p4pmu_count *merged; /* of all the runs that --rerun makes */
	unsigned passes;
	char *notes;
	int status;
	bool interrupted, detached;
	struct p4pmu_error why;
};

struct run {
	struct child child;
	struct p4pmu_counters *handles[MAX_PIDS]; /* one for each process, or just one */
	size_t handle_count;
	struct p4pmu_counters *witness;
	struct pollfd alive[MAX_PIDS];
	struct p4pmu_counters_info info;
	struct p4pmu_sim *sim;
	uint64_t started_ns, elapsed_ns, printed_ns;
};

static uint64_t least(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static bool check(const struct meter *meter, int status)
{
	if (status)
		report(&meter->why, NULL);
	return !status;
}

static bool for_each_handle(struct meter *meter, const struct run *run,
			    int (*act)(struct p4pmu_counters *, struct p4pmu_error *))
{
	bool good = true;

	for (size_t i = 0; i < run->handle_count; i++)
		good &= check(meter, act(run->handles[i], &meter->why));
	return good;
}

static struct p4pmu_scope scope_of(const struct job *job, const struct run *run, size_t index)
{
	struct p4pmu_scope scope = { .size = sizeof scope };

	if (job->whole_cpus || job->backend == P4PMU_BACKEND_MSR) {
		scope.kind = P4PMU_SCOPE_CPUS;
		scope.cpus = job->cpus;
	} else if (job->backend == P4PMU_BACKEND_PERF) {
		scope.kind = P4PMU_SCOPE_PROCESS;
		scope.pid = job->pid_count ? job->pids[index] : run->child.pid;
		scope.flags = (job->no_children ? 0 : P4PMU_SCOPE_CHILDREN) |
			      (job->pid_count ? 0 : P4PMU_SCOPE_AT_EXEC);
	}
	return scope;
}

static bool open_handles(struct meter *meter, struct run *run, unsigned pass)
{
	const struct job *job = meter->job;

	do {
		struct p4pmu_scope scope = scope_of(job, run, run->handle_count);
		struct p4pmu_counters_options options = {
			.size = sizeof options,
			.backend = job->backend,
			.flags = job->rerun ? P4PMU_COUNTERS_BY_PASS : 0,
			.first_pass = pass,
			.machine = &job->machine,
			.scope = &scope,
			.plan = &job->plan,
		};

		if (!check(meter,
			   p4pmu_counters_open_events(&run->handles[run->handle_count], job->events,
						      job->event_count, &options, &meter->why)))
			return false;
		/* Without a command, counting ends when these processes do. */
		int pidfd = job->pid_count && !job->command
				    ? (int)syscall(SYS_pidfd_open, scope.pid, 0)
				    : -1;
		run->alive[run->handle_count++] = (struct pollfd){ .fd = pidfd, .events = POLLIN };
	} while (run->handle_count < job->pid_count);
	run->info.size = sizeof run->info;
	p4pmu_counters_describe(run->handles[0], &run->info);
	run->sim = p4pmu_counters_sim(run->handles[0]);
	meter->passes = run->info.passes;
	return true;
}

static bool read_totals(struct meter *meter, const struct run *run)
{
	size_t count = meter->job->event_count;

	for (size_t h = 0; h < run->handle_count; h++) {
		if (!check(meter,
			   p4pmu_counters_read(run->handles[h], h ? meter->scratch : meter->totals,
					       count, &meter->why)))
			return false;
		for (size_t i = 0; h && i < count; i++) {
			struct p4pmu_count *sum = &meter->totals[i];

			sum->raw += meter->scratch[i].raw;
			sum->enabled_ns += meter->scratch[i].enabled_ns;
			sum->running_ns += meter->scratch[i].running_ns;
			p4pmu_count_interval(NULL, sum, sum);
		}
	}
	return true;
}

static bool print_interval(struct meter *meter, struct run *run)
{
	struct result result = { .counts = meter->scratch,
				 .elapsed_ns = run->elapsed_ns - run->printed_ns,
				 .time_ns = run->elapsed_ns };

	for (size_t i = 0; i < meter->job->event_count; i++) {
		p4pmu_count_interval(&meter->before[i], &meter->totals[i], &result.counts[i]);
		meter->before[i] = meter->totals[i];
	}
	run->printed_ns = run->elapsed_ns;
	return print_result(meter->job, &result);
}

static bool rotate(struct meter *meter, struct run *run)
{
	bool good = true;

	run->info.pass = (run->info.pass + 1) % run->info.passes;
	for (size_t i = 0; good && i < run->handle_count; i++)
		good = check(meter,
			     p4pmu_counters_select(run->handles[i], run->info.pass, &meter->why));
	return good;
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
	uint64_t now = now_ns() - run->started_ns;
	child_wait(&run->child, run->alive, run->handle_count, until_ns - least(now, until_ns));
	run->elapsed_ns = now_ns() - run->started_ns;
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

static bool watch(struct meter *meter, struct run *run)
{
	const struct job *job = meter->job;
	uint64_t interval = job->interval_ns ? job->interval_ns : NEVER;
	uint64_t turn = run->sim ? SIMULATED_TURN_NS : least(TURN_NS, interval / run->info.passes);
	/* A quarter of the safe time leaves room for a late wake-up. */
	uint64_t poll = run->info.safe_ns == NEVER ? NEVER : run->info.safe_ns / 4000 * 1000;

	if (job->rerun || run->info.passes == 1)
		turn = NEVER;
	for (uint64_t turn_due = turn, print_due = interval;;) {
		if (!advance(run,
			     least(least(turn_due, print_due), next_due(run->elapsed_ns, poll))))
			return true;

		bool print = run->elapsed_ns >= print_due;
		if ((print || poll != NEVER) && !read_totals(meter, run))
			return false;
		if (print && !print_interval(meter, run))
			return false;
		print_due = next_due(run->elapsed_ns, interval);
		if (run->elapsed_ns < turn_due)
			continue;
		if (!rotate(meter, run))
			return false;
		turn_due = (run->sim ? run->elapsed_ns : now_ns() - run->started_ns) + turn;
	}
}

static void wait_for_command(struct run *run)
{
	while (run->child.pid && !child_wait(&run->child, NULL, 0, NEVER))
		continue;
}

/* Linux silently detaches the events from a program that gains privileges at its exec. Every
 * program takes page faults as it starts, so a count of none gives that away. */
static bool open_witness(struct meter *meter, struct run *run)
{
	struct p4pmu_scope scope = { .size = sizeof scope,
				     .flags = P4PMU_SCOPE_AT_EXEC,
				     .pid = run->child.pid };
	struct p4pmu_counters_options options = { .size = sizeof options, .scope = &scope };

	return check(meter,
		     p4pmu_counters_open(&run->witness, "page-faults:u", &options, &meter->why));
}

static void ask_witness(struct meter *meter, const struct run *run)
{
	struct p4pmu_count faults;

	if (!run->witness || p4pmu_counters_read(run->witness, &faults, 1, NULL) || faults.raw)
		return;
	for (size_t i = 0; i < meter->job->event_count; i++)
		meter->totals[i] = (struct p4pmu_count){ .state = P4PMU_COUNT_NEVER_RAN };
	memset(meter->before, 0, meter->job->event_count * sizeof *meter->before);
	meter->detached = true;
}

static bool count(struct meter *meter, struct run *run)
{
	struct job *job = meter->job;
	bool at_exec = scope_of(job, run, 0).flags & P4PMU_SCOPE_AT_EXEC;

	if (!job->out && job->backend == P4PMU_BACKEND_MSR && !job->whole_cpus)
		message("note: the msr backend counts everything on all CPUs; choose some with -C");
	if ((at_exec && !open_witness(meter, run)) || !open_output(job) ||
	    (!at_exec && !for_each_handle(meter, run, p4pmu_counters_start)))
		return false;
	run->started_ns = now_ns();
	if (!child_release(&run->child)) {
		meter->status = run->child.status;
		return false;
	}
	if (!watch(meter, run) || !for_each_handle(meter, run, p4pmu_counters_stop) ||
	    !read_totals(meter, run))
		return false;
	ask_witness(meter, run);
	return !job->interval_ns || print_interval(meter, run);
}

/* Keep each event's count from the first run in which it had a counter. */
static void merge(struct meter *meter, const struct run *run, unsigned pass)
{
	for (size_t i = 0; i < meter->job->event_count; i++)
		if (!pass || meter->merged[i].state == P4PMU_COUNT_NEVER_RAN)
			meter->merged[i] = meter->totals[i];

	size_t size = (size_t)p4pmu_counters_notes(run->handles[0], meter->merged, NULL, 0) + 1;
	meter->notes = resize(meter->notes, size, 1);
	p4pmu_counters_notes(run->handles[0], meter->merged, meter->notes, size);
}

static bool run_once(struct meter *meter, unsigned pass, uint64_t *elapsed_ns)
{
	struct run run = { 0 };
	char **command = meter->job->command;
	bool good = (!command || child_start(&run.child, command)) &&
		    open_handles(meter, &run, pass) && count(meter, &run);

	if (good)
		merge(meter, &run, pass);
	for (size_t i = 0; i < run.handle_count; i++)
		if (run.alive[i].fd >= 0)
			close(run.alive[i].fd);
	good &= for_each_handle(meter, &run, p4pmu_counters_close);
	p4pmu_counters_close(run.witness, NULL);
	child_cancel(&run.child);
	wait_for_command(&run);
	/* The mock never waits, so let a signal in here. */
	if (!command)
		child_wait(&run.child, NULL, 0, 0);
	if (!meter->status)
		meter->status = good ? run.child.status : EXIT_NO;
	meter->interrupted = run.child.signal;
	*elapsed_ns = run.elapsed_ns;
	return good;
}

/* Welford's running mean and spread. A long double holds any count exactly. */
struct mean {
	long double count, raw, enabled_ns, running_ns, squares;
	unsigned runs, state;
};

static void add_to_mean(struct mean *mean, const struct p4pmu_count *count)
{
	long double step = count->count - mean->count;

	if (count->state == P4PMU_COUNT_NEVER_RAN)
		return;
	mean->runs++;
	mean->count += step / mean->runs;
	mean->squares += step * (count->count - mean->count);
	mean->raw += (count->raw - mean->raw) / mean->runs;
	mean->enabled_ns += (count->enabled_ns - mean->enabled_ns) / mean->runs;
	mean->running_ns += (count->running_ns - mean->running_ns) / mean->runs;
	if (count->state > mean->state)
		mean->state = count->state;
}

static void take_means(const struct mean *means, size_t count, struct result *result)
{
	for (size_t i = 0; i < count; i++) {
		const struct mean *mean = &means[i];
		struct p4pmu_count *to = &result->counts[i];

		result->deviations[i] =
			mean->runs > 1 ? (double)sqrtl(mean->squares / (mean->runs - 1)) : 0;
		if (!mean->runs)
			continue;
		to->count = (uint64_t)roundl(mean->count);
		to->raw = (uint64_t)roundl(mean->raw);
		to->enabled_ns = (uint64_t)roundl(mean->enabled_ns);
		to->running_ns = (uint64_t)roundl(mean->running_ns);
		/* A mean over only some of the runs is an estimate. */
		to->state = mean->runs < result->runs && !mean->state ? P4PMU_COUNT_SCALED
								      : mean->state;
	}
}

static bool run_passes(struct meter *meter, uint64_t *elapsed_ns)
{
	uint64_t sum = 0;
	unsigned pass = 0;

	do {
		if (!run_once(meter, pass++, elapsed_ns))
			return false;
		sum += *elapsed_ns;
	} while (meter->job->rerun && pass < meter->passes && !meter->interrupted);
	*elapsed_ns = sum / pass;
	return true;
}

static void *zeroed(size_t count, size_t size)
{
	return memset(resize(NULL, count, size), 0, count * size);
}

static bool repeat(struct meter *meter)
{
	const struct job *job = meter->job;
	struct mean *means = zeroed(job->event_count, sizeof *means);
	struct result result = { .counts = meter->merged };
	uint64_t elapsed_ns = 0, sum_ns = 0;
	bool good = true;

	while (good && result.runs < job->repeats && !meter->interrupted) {
		good = run_passes(meter, &elapsed_ns);
		/* A run that was cut short would pull the mean down. */
		if (meter->interrupted && result.runs)
			break;
		for (size_t i = 0; i < job->event_count; i++)
			add_to_mean(&means[i], &meter->merged[i]);
		sum_ns += elapsed_ns;
		result.elapsed_ns = sum_ns / ++result.runs;
	}
	if (job->repeats > 1) {
		result.deviations = zeroed(job->event_count, sizeof *result.deviations);
		take_means(means, job->event_count, &result);
	}
	good = good && (job->interval_ns || print_result(job, &result));
	free(result.deviations);
	free(means);
	return good;
}

int measure(struct job *job)
{
	size_t count = job->event_count;
	struct p4pmu_count *counts = zeroed(4 * count, sizeof *counts);
	struct meter meter = { .job = job,
			       .totals = counts,
			       .before = counts + count,
			       .scratch = counts + 2 * count,
			       .merged = counts + 3 * count,
			       .why.size = sizeof meter.why };

	hold_signals();
	/* Whole lines, so that they do not mix with what the command writes. */
	setvbuf(stderr, NULL, _IOLBF, 0);
	bool good = repeat(&meter);
	good &= close_output(job);
	if (good && meter.detached)
		message("note: Linux does not count a command that gains privileges, as a "
			"set-user-ID one does; run p4pmu as its owner, or count whole CPUs");
	else if (good)
		message_lines("note", meter.notes);
	free(meter.notes);
	free(counts);
	return good || meter.status ? meter.status : EXIT_NO;
}
