/* Formulas, and the events that they name. */
#include "support/fixtures.h"

static int compute(const char *formula, uint32_t second_state, double *value)
{
	struct p4pmu_count counts[P4PMU_MAX_METRIC_EVENTS] = {
		{ .count = 12 }, { .count = 3, .state = second_state }
	};
	struct p4pmu_metric metric = { "test", formula, "", "" };

	return p4pmu_metric_compute(&metric, counts, 500000000, value);
}

TEST(formulas_follow_arithmetic_and_the_worst_count)
{
	static const char *const malformed[] = { "",
						 "[a",
						 "(1",
						 "1 +",
						 "1 2",
						 "x",
						 "((((((((((((((((((1))))))))))))))))))",
						 "[a]+[b]+[c]+[d]+[e]+[f]+[g]+[h]+[i]" };
	double value;

	assert_int_equal(
		compute("[a] - [b] * 2 - (10 + [A]) / [b] / seconds", P4PMU_COUNT_SCALED, &value),
		P4PMU_COUNT_SCALED);
	assert_float_equal(value, 6 - 44.0 / 3, 1e-5);
	assert_int_equal(compute("[a] + [b]", P4PMU_COUNT_NEVER_RAN, &value),
			 P4PMU_COUNT_NEVER_RAN);
	assert_int_equal(compute("[a] / ([b] - 3)", P4PMU_COUNT_EXACT, &value),
			 P4PMU_COUNT_NEVER_RAN);
	for (size_t i = 0; i < LENGTH(malformed); i++)
		assert_int_equal(compute(malformed[i], 0, &value), P4PMU_E_SYNTAX);
}

TEST(every_metric_of_every_pmu_names_real_events)
{
	struct p4pmu_machine machine = { .size = sizeof machine };
	struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS];
	const struct p4pmu_metric *metric, typo = { "", "1 + [cylces]", "", "" };
	struct p4pmu_error why = NEW_ERROR;

	for (size_t i = 0; (machine.pmu = p4pmu_pmu_at(i)); i++) {
		assert_non_null(p4pmu_metric_find(machine.pmu, " IPC", NULL));
		for (size_t n = 0; (metric = p4pmu_metric_at(machine.pmu, n)); n++)
			assert_ok(p4pmu_metric_events(&machine, metric, NULL, events, &why), why);
	}
	machine.pmu = p4pmu_generic();
	assert_int_equal(p4pmu_metric_events(&machine, &typo, NULL, events, &why), P4PMU_E_NAME);
	assert_int_equal(why.offset, 5);
	assert_null(p4pmu_metric_find(machine.pmu, "ipx", &why));
	assert_string_equal(why.suggestion, "ipc");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formulas_follow_arithmetic_and_the_worst_count),
		cmocka_unit_test(every_metric_of_every_pmu_names_real_events),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
