/* Planning, against the time that libpfm4 takes to encode. */
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "libpfm4.h"

enum { MOST_EVENTS = 18, POOL = 1200, SETS = 100000, RETIMED = 200 };

static struct p4pmu_error why = { .size = sizeof why };

/* The strings of the PMU that both take. libpfm4 is timed on them again in each round of planning,
 * because a machine's speed drifts. */
static struct names yardsticks;

/* The geometric mean of the best times since round 0. */
static double time_yardsticks(int round)
{
	static double ns[LENGTH(yardsticks.text)];
	struct perf_event_attr attr;
	double logarithms = 0;

	for (size_t i = 0; i < yardsticks.count; i++) {
		ns[i] = round ? ns[i] : 0;
		TIME_ROUND(ns[i], 10, encode_theirs(yardsticks.text[i], &attr));
		logarithms += log(ns[i]);
	}
	return exp(logarithms / (double)yardsticks.count);
}

/* Every name that a PMU lists and that can be planned, with the counter that it gets alone. */
struct pool {
	struct p4pmu_machine machine;
	struct p4pmu_event events[POOL];
	unsigned counter[POOL], count;
};

struct set {
	const struct pool *pool;
	struct p4pmu_event events[MOST_EVENTS];
	size_t count;
	double ns;
};

static struct p4pmu_plan *plan;
/* With an error record, a set that does not fit also gets its smallest clash. */
static struct p4pmu_error *explanation;

static int plan_set(const struct set *set)
{
	static uint64_t memory[P4PMU_PLAN_SIZE_MAX(MOST_EVENTS) / 8];

	return p4pmu_plan_build(&plan, memory, sizeof memory, &set->pool->machine, set->events,
				set->count, NULL, explanation);
}

static void fill_pool(struct pool *pool, const char *name)
{
	struct p4pmu_entry entry = { .size = sizeof entry };
	struct p4pmu_slot slot = { .size = sizeof slot };
	struct set one = { .pool = pool, .count = 1 };

	pool->machine = (struct p4pmu_machine){ .size = sizeof pool->machine,
						.pmu = p4pmu_pmu_find(name, NULL) };
	for (size_t i = 0; p4pmu_pmu_entry(pool->machine.pmu, i, &entry) > 0 && pool->count < POOL;
	     i++) {
		if (p4pmu_event_parse(&pool->machine, entry.name, one.events, NULL) ||
		    plan_set(&one))
			continue;
		p4pmu_plan_slot(plan, 0, &slot);
		pool->counter[pool->count] = slot.counter;
		pool->events[pool->count++] = one.events[0];
	}
}

/* Events that start at `first` or above, of which only `kinds` differ. */
static void draw(struct set *set, const struct pool *pool, size_t count, size_t kinds,
		 unsigned first)
{
	set->pool = pool;
	set->count = count;
	set->ns = 0;
	for (size_t i = 0; i < count; i++) {
		size_t pick;

		do
			pick = random_below(pool->count);
		while (pool->counter[pick] < first);
		set->events[i] = i < kinds ? pool->events[pick] : set->events[random_below(kinds)];
	}
}

static int by_time(const void *a, const void *b)
{
	double ours = ((const struct set *)a)->ns, theirs = ((const struct set *)b)->ns;

	return (ours > theirs) - (ours < theirs);
}

/* Time the sets and sort them. Returns the time of one encoding by libpfm4 in the same rounds. */
static double race(struct set *sets, size_t count, int repeats)
{
	double yardstick = 0;

	for (int round = 0; round < 60; round++) {
		yardstick = time_yardsticks(round);
		for (size_t i = 0; i < count; i++)
			TIME_ROUND(sets[i].ns, repeats, plan_set(&sets[i]));
	}
	qsort(sets, count, sizeof *sets, by_time);
	return yardstick;
}

static double median_plan(const struct pool *pool, size_t count)
{
	static struct set sets[2001];
	size_t fitting = 0;

	for (size_t i = 0; i < LENGTH(sets); i++) {
		draw(&sets[i], pool, count, count, 0);
		fitting += !plan_set(&sets[i]);
	}
	double yardstick = race(sets, LENGTH(sets), 10), median = sets[LENGTH(sets) / 2].ns;
	fprintf(stderr,
		"# %zu events take %.0f ns on %s, and one takes %.0f ns in libpfm4; %zu of %zu "
		"sets fit\n",
		count, median, p4pmu_pmu_name(pool->machine.pmu), yardstick, fitting, LENGTH(sets));
	return median / yardstick;
}

/* The slowest of all is timed, which bounds the one with the most steps. Of every ten sets, three
 * are for other PMUs; five crowd NetBurst's last six counters, mostly with few kinds of event. */
static double worst_plan(const struct pool pools[4])
{
	static struct set slowest[RETIMED];
	struct set set, *worst = &slowest[RETIMED - 1], *least = slowest;
	char name[P4PMU_MAX_EVENT_TEXT];

	memset(slowest, 0, sizeof slowest);
	for (size_t i = 0; i < SETS; i++) {
		size_t style = i % 10, count = MOST_EVENTS - (i / 10 % 2 ? 0 : i / 20 % 17);

		draw(&set, &pools[style < 3 ? style + 1 : 0], count,
		     style > 5 ? 2 + i / 10 % 9 : count, style > 4 ? 12 : 0);
		int status = plan_set(&set);
		if (status && (status != P4PMU_E_CONFLICT ||
			       (explanation && strstr(why.message, "cut short"))))
			give_up("a search gave up");
		for (int round = 0; round < 3 && (!round || set.ns > least->ns); round++)
			TIME_ROUND(set.ns, 1, plan_set(&set));
		if (set.ns <= least->ns)
			continue;
		*least = set;
		for (size_t n = 0; n < RETIMED; n++)
			least = slowest[n].ns < least->ns ? &slowest[n] : least;
	}
	double yardstick = race(slowest, RETIMED, 2);
	fprintf(stderr, "# the slowest set takes %.0f ns, on %s:", worst->ns,
		p4pmu_pmu_name(worst->pool->machine.pmu));
	for (size_t i = 0; i < worst->count; i++) {
		p4pmu_event_format(&worst->events[i], name, sizeof name);
		fprintf(stderr, " %s", name);
	}
	fputc('\n', stderr);
	return worst->ns / yardstick;
}

int main(void)
{
	static const char *const names[] = { "netburst_p", "knl", "srf", "power8" };
	static struct pool pools[LENGTH(names)], spr;

	use_pmu(&yardsticks, "netburst_p", PFM_PMU_INTEL_NETBURST_P);
	for (size_t i = 0; i < LENGTH(names); i++)
		fill_pool(&pools[i], names[i]);
	printf("plan_vs_libpfm4 %.2f\n", median_plan(&pools[0], 6));
	printf("plan_worst_vs_libpfm4 %.1f\n", worst_plan(pools));
	explanation = &why;
	printf("explain_vs_libpfm4 %.2f\n", median_plan(&pools[0], 6));
	printf("explain_worst_vs_libpfm4 %.1f\n", worst_plan(pools));
	explanation = NULL;
	use_pmu(&yardsticks, "spr", PFM_PMU_INTEL_SPR);
	fill_pool(&spr, "spr");
	printf("plan_vs_libpfm4_spr %.2f\n", median_plan(&spr, 10));
	return 0;
}
