/* The counting API on the simulated chips. */
#include <signal.h>
#include <sys/time.h>

#include "pmu/evtsel/evtsel_test.h"

TEST(the_mock_counts_a_simulated_workload)
{
	struct p4pmu_machine machine = { .size = sizeof machine, .pmu = p4pmu_netburst(4) };
	struct p4pmu_counters_options options = { .size = sizeof options,
						  .backend = P4PMU_BACKEND_MOCK };
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_counters *counters;
	struct p4pmu_count count;
	char notes[512];

	for (int round = 0; round < 2; round++, options.machine = &machine) {
		assert_ok(p4pmu_counters_open(&counters, "cycles,instructions", &options, &why),
			  why);
		p4pmu_counters_start(counters, NULL);
		p4pmu_sim_play(p4pmu_counters_sim(counters), 5000);
		assert_ok(p4pmu_counters_read(counters, &count, 1, &why), why);
		assert_int_equal(count.count, 5000);
		assert_true(count.flags & P4PMU_COUNT_IS_SIMULATED);
		p4pmu_counters_notes(counters, NULL, notes, sizeof notes);
		assert_contains(notes, "simulated");
		assert_non_null(p4pmu_counters_event(counters, 1));
		assert_null(p4pmu_counters_event(counters, 2));
		assert_int_equal(p4pmu_counters_read(counters, &count, 3, NULL), P4PMU_E_ARGUMENT);
		p4pmu_counters_close(counters, NULL);
	}
}

/* Each pass sees 1000 cycles of steady activity, so a scaled count is the true one too. */
static void check(struct p4pmu_machine machine, const char *events, unsigned passes,
		  const uint64_t *rates)
{
	static const struct p4pmu_intel_activity activities[] = { { 0, 0x00c0, 2 },
								  { 0, 0x00c4, 3 },
								  { 0, 0x00c5, 5 },
								  { 0x80800001, 0x01b7, 7 },
								  { 0x80200002, 0x01b7, 11 } };
	struct p4pmu_counters_options options = { .size = sizeof options,
						  .backend = P4PMU_BACKEND_MOCK,
						  .machine = &machine };
	struct p4pmu_counters_info info = { .size = sizeof info };
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_count counts[MOST_EVENTS];
	struct p4pmu_counters *counters;

	assert_ok(p4pmu_counters_open(&counters, events, &options, &why), why);
	assert_int_equal(p4pmu_counters_describe(counters, &info), 0);
	assert_int_equal(info.passes, passes);
	assert_ok(p4pmu_counters_start(counters, &why), why);
	for (unsigned pass = 0; pass < passes; pass++) {
		assert_ok(p4pmu_counters_select(counters, pass, &why), why);
		assert_int_equal(p4pmu_intel_sim_advance(p4pmu_counters_sim(counters), activities,
							 LENGTH(activities), 1000, 0),
				 0);
	}
	assert_ok(p4pmu_counters_read(counters, counts, info.events, &why), why);
	for (size_t i = 0; i < info.events; i++) {
		assert_int_equal(counts[i].count, rates[i] * 1000 * passes);
		assert_int_equal(counts[i].state,
				 passes > 1 ? P4PMU_COUNT_SCALED : P4PMU_COUNT_EXACT);
		assert_true(counts[i].flags & P4PMU_COUNT_IS_SIMULATED);
	}
	assert_ok(p4pmu_counters_close(counters, &why), why);
}

TEST(each_model_counts_in_as_many_passes_as_it_needs)
{
	static const char events[] = "instructions,branches,branch-misses,LLC-loads,LLC-stores";
	static const uint64_t rates[] = { 2, 3, 5, 7, 11 };

	check(KNL, "instructions,branches,branch-misses", 1, rates);
	check(KNL, events, 2, rates);
	check(SRF, events, 1, rates);
	check(GRR, events, 1, rates);
}

static struct {
	struct p4pmu_counters *counters;
	uint64_t expected;
	volatile sig_atomic_t playing, reads, wrong;
} profiled;

static void read_on_signal(int signal)
{
	struct p4pmu_count counts[2];

	(void)signal;
	if (profiled.playing || profiled.reads >= 1000)
		return;
	if (p4pmu_counters_read(profiled.counters, counts, 2, NULL) ||
	    counts[0].raw + counts[1].raw != profiled.expected ||
	    (counts[0].flags | counts[1].flags) & P4PMU_DOUBT_ANY)
		profiled.wrong = 1;
	profiled.reads++;
}

TEST(a_signal_handler_reads_the_right_totals_wherever_it_interrupts)
{
	struct p4pmu_machine machine = pentium4(4, 0);
	struct p4pmu_count counts[2] = { { 0 } };
	int status = 0;

	/* Both count every cycle, and they take turns on one counter. */
	assert_int_equal(p4pmu_counters_open(&profiled.counters,
					     "cycles:counter=0,cycles:counter=0",
					     &OPTIONS(counters, .backend = P4PMU_BACKEND_MOCK,
						      .machine = &machine),
					     NULL),
			 0);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = read_on_signal }, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
	for (unsigned round = 0; profiled.reads < 1000 && !status; round++) {
		status |= p4pmu_counters_start(profiled.counters, NULL);
		profiled.playing = 1;
		p4pmu_sim_play(p4pmu_counters_sim(profiled.counters), 10);
		profiled.expected += 10;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		profiled.playing = 0;
		status |= p4pmu_counters_read(profiled.counters, counts, 2, NULL);
		status |= p4pmu_counters_select(profiled.counters, round % 2, NULL);
		status |= p4pmu_counters_stop(profiled.counters, NULL);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 0 }, { 0, 0 } }, NULL);
	assert_int_equal(status, 0);
	assert_int_equal(counts[0].raw + counts[1].raw, profiled.expected);
	assert_false(profiled.wrong);
	assert_int_equal(p4pmu_counters_close(profiled.counters, NULL), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_mock_counts_a_simulated_workload),
		cmocka_unit_test(each_model_counts_in_as_many_passes_as_it_needs),
		cmocka_unit_test(a_signal_handler_reads_the_right_totals_wherever_it_interrupts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
