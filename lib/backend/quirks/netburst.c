/* The ways round two faults of Linux's NetBurst driver.
 *
 * The stale reload: Linux writes each counter twice, and the second write repeats the value of the
 * counter's previous load on that CPU, which is zero after boot. So every load must be the same,
 * and a dry run makes the previous load equal to the next. Another perf user's load differs again.
 * So a guard, an event that counts nothing, takes the counter that anyone gets first, and shows it.
 *
 * Multiplexing: Linux puts a group back on its old counters without looking whether another group
 * has taken them, so two of our groups must never be enabled at once. */
#include "pmu/netburst/netburst.h"
#include "backend/quirks/quirks.h"

/* Linux cuts this to the longest load that a counter takes, however much of it has passed. */
#define COUNTING_PERIOD BIT(62)
#define LONGEST_LOAD BIT(39)
/* A miscount lies below a multiple of that by the short loads, and above it by the true gain. */
#define SHORT_LOADS BIT(35)
#define TRUE_GAIN BIT(36)

/* The default period is a prime, so as not to fall in step with a loop. */
enum { DEFAULT_PERIOD = 1000003, COUNTER_BITS = 40 };

static void amend_counting(struct perf_event_attr *attr, bool leads_pass)
{
	attr->sample_period = COUNTING_PERIOD;
	attr->exclusive |= leads_pass;
}

static int amend_sampling(struct perf_event_attr *attr, struct p4pmu_error *why)
{
	if (attr->sample_type & PERF_SAMPLE_READ)
		return FAIL(
			why, P4PMU_E_MISCOUNT,
			"Linux miscounts a NetBurst event that samples; put cpu-clock first, or "
			"sample without values");
	if (attr->freq)
		return FAIL(why, P4PMU_E_MISCOUNT,
			    "Linux loads a NetBurst counter with the period before the one that it "
			    "reports, so it cannot sample by frequency; give a period instead");
	if (!attr->sample_period)
		attr->sample_period = DEFAULT_PERIOD;
	return 0;
}

/* Any user may open these, and they fill a thread's counters in the FLAME, MS and IQ blocks. */
static const enum key idle_keys[] = { MEMORY_CANCEL,	   MEMORY_COMPLETE, TC_MS_XFER,
				      RETIRED_BRANCH_TYPE, RESOURCE_STALL,  INSTR_RETIRED,
				      BRANCH_RETIRED };

static bool fits_on_each_thread(const struct p4pmu_machine *machine,
				const struct p4pmu_config *configs, size_t count)
{
	return !p4pmu_linux_group(machine, configs, count, 0, NULL, NULL) &&
	       !p4pmu_linux_group(machine, configs, count, has_ht(machine), NULL, NULL);
}

/* One guard for each block that the pass uses and does not fill. A thread has only one counter of
 * the BPU block, so the IQ block, which most users need, is guarded in any case. */
static unsigned find_guards(const struct p4pmu_machine *machine, const struct perf_group *pass,
			    uint64_t guards[MAX_GUARDS])
{
	struct p4pmu_config configs[MAX_GUARDS + COUNTERS], *first = configs + MAX_GUARDS;
	uint32_t unguarded = p4pmu_netburst_linux_counters(INSTR_RETIRED, 0);
	unsigned count = 0;

	for (uint32_t i = 0; i < pass->count; i++) {
		const struct perf_member *member = &pass->members[i];
		const struct event *event = const_event_of(&member->event);

		/* A guard would move it off the counter that it asks for. */
		if (event->pin)
			return 0;
		first[i] = (struct p4pmu_config){ .type = member->attr.type,
						  .config = member->attr.config,
						  .flags = P4PMU_EXCLUDE_KERNEL };
		unguarded |= p4pmu_netburst_linux_counters(key_of(event->config), 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(idle_keys) && count < MAX_GUARDS; i++) {
		uint32_t counters = p4pmu_netburst_linux_counters(idle_keys[i], 0);

		first[-1] = (struct p4pmu_config){ .type = PERF_TYPE_RAW,
						   .config = PACK(idle_keys[i], 0),
						   .flags = P4PMU_EXCLUDE_KERNEL };
		if (counters & unguarded &&
		    fits_on_each_thread(machine, first - 1, pass->count + count + 1)) {
			guards[count++] = (--first)->config;
			unguarded &= ~counters;
		}
	}
	return count;
}

/* A group that is enabled once, and counts nothing. */
struct dry_group {
	struct perf_event_attr attrs[COUNTERS];
	size_t count;
};

static void add_event(struct dry_group *group, uint32_t type, uint64_t config, uint64_t period)
{
	bool leads = !group->count;

	/* Pinned and exclusive, it runs at once and shares no counter with the caller's others. */
	group->attrs[group->count++] = (struct perf_event_attr){ .size = sizeof group->attrs[0],
								 .type = type,
								 .config = config,
								 .sample_period = period,
								 .disabled = leads,
								 .pinned = leads,
								 .exclusive = leads,
								 .exclude_user = 1,
								 .exclude_kernel = 1 };
}

/* Returns 0 or minus errno, with the attr at fault. */
static int enable_once(const struct os *os, const struct dry_group *group, struct target target,
		       const struct perf_event_attr **attr)
{
	int fds[COUNTERS], status = 0;
	size_t open = 0;

	while (open < group->count && status >= 0) {
		*attr = &group->attrs[open];
		status = os->perf_open(os, *attr, target.pid, target.cpu, open ? fds[0] : -1);
		if (status >= 0)
			fds[open++] = status;
	}
	if (open && status >= 0)
		status = os->ioctl(os, fds[0], PERF_EVENT_IOC_ENABLE, 0);
	/* Without their leader, the others would run on as groups of their own. */
	while (open)
		os->close(os, fds[--open]);
	return status;
}

/* Moving the calling thread needs no privilege. Where it cannot go, measuring the CPU may do. */
static int run_everywhere(const struct perf *perf, const struct dry_group *group,
			  struct p4pmu_error *why)
{
	const struct os *os = perf->os;

	FOR_EACH_CPU(cpu, &perf->scope->cpus) {
		const struct perf_event_attr *attr = group->attrs;
		struct cpus only = { 0 };

		cpus_add(&only, cpu);
		bool moved = !os->set_affinity(os, &only);
		struct target target = moved ? THIS_THREAD : (struct target){ -1, cpu };
		int error = -enable_once(os, group, target, &attr);

		/* A CPU outside the caller's cpuset is out of its children's reach too. */
		if (error && (moved || error != EACCES))
			return p4pmu_perf_explain(os, attr, target, error, why);
	}
	return 0;
}

/* Beside someone else's events a group lands on other counters than alone, so load them all. */
static int load_all_counters(const struct perf *perf, struct p4pmu_error *why)
{
	/* The BPU block has a run of its own, as the watchdog may hold it. */
	struct dry_group others = { 0 }, bpu = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(idle_keys); i++)
		add_event(&others, PERF_TYPE_RAW, PACK(idle_keys[i], 0), COUNTING_PERIOD);
	add_event(&bpu, PERF_TYPE_RAW, PACK(ITLB_REFERENCE, 0), COUNTING_PERIOD);
	int status = run_everywhere(perf, &others, why);
	return status ? status : run_everywhere(perf, &bpu, why);
}

static int load_group(const struct perf *perf, const struct perf_group *real,
		      struct p4pmu_error *why)
{
	struct dry_group group = { 0 };
	bool only_counts = true;

	for (const struct perf_member *member = real->members; member < real->members + real->count;
	     member++) {
		if (!member_is_native(member))
			continue;
		add_event(&group, member->attr.type, member->attr.config,
			  member->attr.sample_period);
		only_counts &= member->attr.sample_period == COUNTING_PERIOD;
	}
	/* The group's own run comes last, so that its periods are the ones that stay. */
	int status = only_counts && real == perf->groups ? load_all_counters(perf, why) : 0;
	return status ? status : run_everywhere(perf, &group, why);
}

static int dry_run(const struct perf *perf, struct p4pmu_error *why)
{
	const struct os *os = perf->os;
	struct cpus before;
	int status = os->get_affinity(os, &before);

	if (status)
		return p4pmu_fail_errno(why, -status, "read the thread's affinity");
	for (size_t g = 0; !status && g < perf->planned_count; g++)
		status = load_group(perf, &perf->groups[g], why);
	int restored = os->set_affinity(os, &before);
	if (restored && !status)
		return p4pmu_fail_errno(why, -restored, "restore the thread's affinity");
	return status;
}

/* Another user's sampling leaves a short load behind, and so does a CPU that is new. Each reload of
 * ours that meets one adds the longest load, less that short one. A gain that no chip can reach is
 * not enough of a mark, because a simulated PMU can reach any. */
static bool is_miscount(const struct p4pmu_pmu *pmu, uint64_t gain, uint64_t running_ns)
{
	return gain >= LONGEST_LOAD - SHORT_LOADS && gain > running_ns * pmu->max_rate &&
	       (gain + SHORT_LOADS) % LONGEST_LOAD <= SHORT_LOADS + TRUE_GAIN;
}

static uint32_t note_samples(const struct perf_event_attr *attr, const struct sample_totals *totals,
			     const char *name, struct text *text)
{
	/* The errors that the stale reload adds to a count cancel out, but for one period and
	 * multiples of the counter's range. So it still shows how many samples were due. */
	uint64_t unsampled =
		(totals->count - totals->taken * attr->sample_period) & BITS(COUNTER_BITS - 1, 0);
	bool negative = unsampled >> (COUNTER_BITS - 1);
	unsigned long long missing = negative ? 0 : unsampled / attr->sample_period;

	if (totals->default_period)
		p4pmu_print(
			text,
			"%s: the period is %d, since Linux cannot sample NetBurst by frequency\n",
			name, DEFAULT_PERIOD);
	if (!totals->follows_tasks || !totals->running_ns || missing <= 1)
		return 0;
	p4pmu_print(text,
		    "%s: about %llu periods passed without a sample: on NetBurst, Linux can "
		    "forget a part of a period at each context switch; use a shorter period, "
		    "or sample whole CPUs\n",
		    name, missing);
	return P4PMU_DOUBT_KERNEL;
}

#define FAULTS                                                                                     \
	"Linux reloads NetBurst counters with a stale value and can put two groups on one "        \
	"counter, which this library works round only while no other perf user runs; the msr "     \
	"backend has none of these faults"

const struct quirks p4pmu_netburst_quirks = {
	.family = &p4pmu_netburst_family,
	.has_msr_device = true,
	.cannot_multiplex = "NetBurst events cannot take turns to sample, because Linux would give "
			    "each the other's period",
	.watchdog_registers = { { "counter0", "FSB_ESCR0" },
				{ "counter0", "FSB_ESCR0", "counter2", "FSB_ESCR1" } },
	.watchdog_victims = "cycles:u and the cache, TLB and bus events",
	.faults = { FAULTS, FAULTS ". With Hyper-Threading Linux also refuses most floating-point "
				   "events, and miscounts retired_mispred_branch_type and "
				   "BSQ_allocation on thread 1" },
	.find_guards = find_guards,
	.amend_counting = amend_counting,
	.amend_sampling = amend_sampling,
	.dry_run = dry_run,
	.note_samples = note_samples,
	.is_miscount = is_miscount,
	.largest_true_gain = TRUE_GAIN,
};
