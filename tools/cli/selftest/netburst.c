/* The questions that NetBurst's manuals leave open. Each has a control, so that a silent counter is
 * not taken for an answer. A question fails if the library's choice is wrong for this chip. */
#include "selftest/selftest.h"

static void answer(struct check *check, enum result result, const char *word, const char *detail)
{
	check->answer = word;
	conclude(check, result, "%s", detail);
}

/* The comparison counts every cycle, whatever the event. The watchdog leaves these ESCRs free. */
#define EVERY_CYCLE "ITLB_reference:HIT:cmpl:thr=15"

static void ask_counter1(struct check *check)
{
	static const struct experiment experiment = {
		.events = { EVERY_CYCLE ":counter=1", EVERY_CYCLE ":counter=3" },
		.needs_quiet = true,
	};
	const struct figure *counter1 = measure(check, &experiment);

	if (!counter1)
		return;
	double control = per_round(counter1 + 1),
	       share = control ? per_round(counter1) / control : 0;

	if (control < 0.25)
		conclude(check, RESULT_FAIL, "counter 3, the control, does not count cycles");
	else if (share > 0.9 && share < 1.1)
		answer(check, RESULT_PASS, "works", "counter 1 counts as counter 3 does");
	else if (!counter1->runs[1].count)
		answer(check, RESULT_PASS, "dead",
		       "its enable bit does not start counter 1, which plans avoid");
	else
		answer(check, RESULT_PASS, "erratic",
		       "counter 1, which plans avoid, does not count as counter 3 does");
}

/* split_store_retired always brings a helper in SAAT_ESCR0. Counter 10 reads SAAT_ESCR1, which
 * first holds the control, and then a second helper. That one has no `:u`, or a plan would take it
 * for the first. */
static void ask_split_stores(struct check *check)
{
	static const struct experiment experiments[] = {
		{ .events = { "split_store_retired:u", "memory_complete:SSC:u:counter=10" },
		  .loop = LOOP_SPLIT_STORES },
		{ .events = { "split_store_retired:u", "store_port_replay:SPLIT_ST:counter=10" },
		  .loop = LOOP_SPLIT_STORES },
	};
	const struct figure *even = measure(check, &experiments[0]);
	const struct figure *both = even ? measure(check, &experiments[1]) : NULL;
	const double seen = 0.5;

	if (!both)
		return;
	if (per_round(even) >= seen)
		answer(check, RESULT_PASS, "SAAT_ESCR0", "SAAT_ESCR0 tags split stores");
	else if (per_round(both) >= seen)
		answer(check, RESULT_FAIL, "SAAT_ESCR1",
		       "split stores need SAAT_ESCR1, so split_store_retired misses them");
	else if (per_round(even + 1) >= seen)
		answer(check, RESULT_FAIL, "neither",
		       "no ESCR tags split stores, so split_store_retired misses them");
	else
		conclude(check, RESULT_FAIL, "memory_complete, the control, sees no split store");
}

/* Nobody says how often b2b_cycles happens, and other agents use the bus too. So this asks only
 * whether each long run counted a little. */
static bool counts_at_all(const struct figure *figure)
{
	return lowest_count(figure, LONG_ROUNDS) >= 100;
}

/* Counters 2 and 3 can both reach FSB_ESCR1. The library gives counter 2 the select 6. Counter 3
 * gets select 3 from an ITLB event that counts nothing, so what it shows is the bus event's. */
#define SELECT3 "ITLB_reference:mask=0:counter=3"

static void ask_b2b_select(struct check *check)
{
	static const struct experiment experiments[] = {
		{ .events = { "b2b_cycles:mask=0x7e:counter=2", SELECT3 }, .loop = LOOP_BUS },
		{ .events = { "FSB_data_activity:DRDY_OWN:counter=2", SELECT3 }, .loop = LOOP_BUS },
	};
	const struct figure *b2b = measure(check, &experiments[0]);
	const struct figure *control = b2b ? measure(check, &experiments[1]) : NULL;

	if (!control)
		return;
	bool six = counts_at_all(b2b), three = counts_at_all(b2b + 1);

	if (!counts_at_all(control))
		conclude(check, RESULT_FAIL, "FSB_data_activity, the control, sees no bus traffic");
	else if (counts_at_all(control + 1))
		conclude(check, RESULT_NOT_RUN, "select 3 counts even without b2b_cycles");
	else if (six && three)
		answer(check, RESULT_PASS, "both", "b2b_cycles counts with selects 3 and 6");
	else if (six)
		answer(check, RESULT_PASS, "6", "b2b_cycles counts with select 6");
	else if (three)
		answer(check, RESULT_FAIL, "3", "b2b_cycles needs select 3, but is given 6");
	else
		answer(check, RESULT_NOT_RUN, "neither",
		       "b2b_cycles counts with neither select; this model may lack it");
}

static void ask_thread1_interrupt(struct check *check)
{
	int threads[2];

	if (!find_threads(check->cpu, threads)) {
		conclude(check, RESULT_NOT_RUN,
			 "it needs Hyper-Threading, with both threads online");
		return;
	}
	const struct figure *first = measure_interrupts(check, threads[0]);
	const struct figure *second = first ? measure_interrupts(check, threads[1]) : NULL;

	if (!second)
		return;
	if (!has_due_interrupts(first))
		conclude(check, RESULT_FAIL, "thread 0, the control, is not interrupted when due");
	else if (has_due_interrupts(second))
		answer(check, RESULT_PASS, "works", "thread 1 is interrupted as thread 0 is");
	/* Any other NMI makes Linux look at the counters, so one can appear without an interrupt.
	 */
	else if (second->runs[0].count <= 1)
		answer(check, RESULT_FAIL, "dead", "thread 1 is not interrupted, so cannot sample");
	else
		answer(check, RESULT_FAIL, "erratic", "thread 1 is not interrupted when due");
}

const struct test netburst_tests[] = {
	{ "thread1-interrupt", ON_PERF, ask_thread1_interrupt },
	{ "counter1", ON_MSR, ask_counter1 },
	{ "split-store-escr", ON_MSR, ask_split_stores },
	{ "b2b-select", ON_MSR, ask_b2b_select },
	{ NULL, 0, NULL },
};
