/* The metrics for what slows a Pentium 4, on known activity. The numbers are the SDM's. */
#include "netburst_test.h"

enum { FIRM = 0x3a4, DAC = 0x3a8, MOB = 0x3aa, SAAT = 0x3ae, CRU2 = 0x3cc };

/* Beside what a metric should count stand the neighbours that it should not. */
static const struct step {
	uint16_t unit;
	uint8_t select;
	uint16_t mask;
	uint64_t cycles;
	uint8_t flags;
	uint32_t replay_causes;
} script[] = {
	{ CRU, 0x02, 0x1, 2000, 0, 0 }, /* instructions */
	{ CRU, 0x02, 0x4, 700, P4PMU_NETBURST_ACTIVITY_BOGUS, 0 },
	{ DAC, 0x02, 0x8, 14, 0, 0 },	   /* aliasing */
	{ DAC, 0x02, 0x4, 100, 0, 0 },	   /* no store buffer */
	{ MOB, 0x03, 0x10, 4, 0, 0x200 },  /* partial data */
	{ MOB, 0x03, 0x20, 6, 0, 0x200 },  /* another offset */
	{ MOB, 0x03, 0x0a, 50, 0, 0x200 }, /* a store that is not ready */
	{ MOB, 0x03, 0x10, 30, P4PMU_NETBURST_ACTIVITY_BOGUS, 0x200 },
	{ SAAT, 0x08, 0x1, 16, 0, 0 },	  /* split loads */
	{ SAAT, 0x08, 0x2, 6, 0, 0 },	  /* split stores */
	{ SAAT, 0x08, 0xc, 90, 0, 0 },	  /* uncacheable */
	{ CRU2, 0x03, 0x04, 2, 0, 0 },	  /* x87 overflow */
	{ CRU2, 0x03, 0x08, 8, 0, 0 },	  /* x87 underflow */
	{ CRU2, 0x03, 0x10, 16, 0, 0 },	  /* x87 input */
	{ CRU2, 0x03, 0x03, 80, 0, 0 },	  /* x87 stack faults */
	{ FIRM, 0x34, 0x8000, 34, 0, 0 }, /* SSE input */
	{ CRU2, 0x02, 0x1, 40, 0, 0 },	  /* one machine clear */
	{ TC, 0x01, 0x01, 600, 0, 0 },	  /* the trace cache delivers: DD, DI, ID */
	{ TC, 0x01, 0x04, 60, 0, 0 },
	{ TC, 0x01, 0x40, 30, 0, 0 },
	{ CRU2, 0x02, 0x1, 25, 0, 0 }, /* another clear */
	{ TC, 0x01, 0x02, 10, 0, 0 },  /* it builds: DB, BD, BB, BI, IB */
	{ TC, 0x01, 0x08, 20, 0, 0 },
	{ TC, 0x01, 0x10, 40, 0, 0 },
	{ TC, 0x01, 0x20, 80, 0, 0 },
	{ TC, 0x01, 0x80, 160, 0, 0 },
};

static const struct {
	const char *name;
	double value;
	bool suits_linux[2]; /* without Hyper-Threading, and with it */
} expected[] = {
	{ "aliasing_64k", 7, { true, true } },	      { "failed_forwards", 5, { true, true } },
	{ "split_accesses", 11, { true, true } },     { "x87_assists", 13, { true, true } },
	{ "sse_assists", 17, { true, false } },	      { "machine_clears", 1, { true, true } },
	{ "trace_build_time", 31, { false, false } },
};

static void play_script(struct p4pmu_sim *sim)
{
	for (const struct step *step = script; step < script + LENGTH(script); step++) {
		struct p4pmu_netburst_activity activity = { .unit = step->unit,
							    .select = step->select,
							    .mask = step->mask,
							    .rate = 1,
							    .flags = step->flags,
							    .replay_causes = step->replay_causes,
							    .replay_kind = 1 };

		assert_int_equal(p4pmu_netburst_sim_advance(sim, &activity, 1, step->cycles), 0);
	}
}

static size_t events_of(const struct p4pmu_machine *machine, const struct p4pmu_metric *metric,
			struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS])
{
	int count = p4pmu_metric_events(machine, metric, NULL, events, NULL);

	assert_in_range(count, 1, P4PMU_MAX_METRIC_EVENTS);
	return (size_t)count;
}

TEST(each_metric_counts_its_own_activity_in_one_pass)
{
	struct p4pmu_machine machine = MACHINE(p4pmu_netburst(2));
	struct p4pmu_counters_options mock = { .size = sizeof mock,
					       .backend = P4PMU_BACKEND_MOCK,
					       .machine = &machine };
	struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS];
	struct p4pmu_count counts[P4PMU_MAX_METRIC_EVENTS];
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_counters *counters;
	double value;

	for (size_t i = 0; i < LENGTH(expected); i++) {
		const struct p4pmu_metric *metric =
			p4pmu_metric_find(machine.pmu, expected[i].name, NULL);
		size_t count = events_of(&machine, metric, events);

		assert_ok(p4pmu_counters_open_events(&counters, events, count, &mock, &why), why);
		assert_ok(p4pmu_counters_start(counters, &why), why);
		play_script(p4pmu_counters_sim(counters));
		assert_ok(p4pmu_counters_read(counters, counts, count, &why), why);
		assert_ok(p4pmu_counters_close(counters, &why), why);
		assert_int_equal(p4pmu_metric_compute(metric, counts, 1, &value),
				 P4PMU_COUNT_EXACT);
		assert_float_equal(value, expected[i].value, 1e-6);
	}
}

/* test_recipes.c has the eight that come first. */
TEST(no_metric_goes_untested)
{
	assert_non_null(p4pmu_metric_at(p4pmu_netburst(2), 8 + LENGTH(expected) - 1));
	assert_null(p4pmu_metric_at(p4pmu_netburst(2), 8 + LENGTH(expected)));
}

/* The how-to says which of them need the msr backend. */
TEST(linux_takes_those_whose_masks_it_knows)
{
	struct p4pmu_plan_options perf = { .size = sizeof perf, .target = P4PMU_TARGET_PERF };
	struct p4pmu_machine machine = MACHINE(p4pmu_netburst(2));
	static uint64_t memory[P4PMU_PLAN_SIZE_MAX(P4PMU_MAX_METRIC_EVENTS) / 8];
	struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS];
	struct p4pmu_plan *plan;

	for (size_t i = 0; i < LENGTH(expected); i++) {
		for (unsigned ht = 0; ht < 2; ht++) {
			machine.flags = ht ? P4PMU_MACHINE_HT : 0;
			size_t count = events_of(
				&machine, p4pmu_metric_find(machine.pmu, expected[i].name, NULL),
				events);

			assert_int_equal(!p4pmu_plan_build(&plan, memory, sizeof memory, &machine,
							   events, count, &perf, NULL),
					 expected[i].suits_linux[ht]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_metric_counts_its_own_activity_in_one_pass),
		cmocka_unit_test(no_metric_goes_untested),
		cmocka_unit_test(linux_takes_those_whose_masks_it_knows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
