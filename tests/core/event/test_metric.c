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
						 "1.5",
						 "min(1, 2)",
						 "2 > 1",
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

static struct p4pmu_machine set_machine;
static struct p4pmu_event set_events[P4PMU_MAX_FORMULA_EVENTS];

static struct p4pmu_formula_set empty_set(size_t capacity, const char *modifiers)
{
	set_machine = MACHINE(p4pmu_generic());
	return (struct p4pmu_formula_set){ .size = sizeof(struct p4pmu_formula_set),
					   .machine = &set_machine,
					   .modifiers = modifiers,
					   .events = set_events,
					   .capacity = capacity };
}

TEST(a_set_has_each_event_once_and_a_value_has_the_state_of_its_own)
{
	struct p4pmu_formula_set set = empty_set(3, "u");
	struct p4pmu_count counts[] = { { .count = 12 },
					{ .count = 3, .state = P4PMU_COUNT_SCALED },
					{ .count = 2, .state = P4PMU_COUNT_UNRELIABLE } };
	double value;

	assert_int_equal(p4pmu_formula_add(&set, "[instructions] / [cycles]", NULL), 0);
	assert_int_equal(p4pmu_formula_add(&set, "[branches] + [cpu-cycles]", NULL), 0);
	assert_int_equal(set.count, 3);
	assert_string_equal(canonical(set_events[2]).text, "branches:u");
	assert_int_equal(p4pmu_formula_compute(&set, "[instructions]", counts, 0, &value),
			 P4PMU_COUNT_EXACT);
	assert_int_equal(p4pmu_formula_compute(&set, "[cycles] / [instructions] / seconds", counts,
					       500000000, &value),
			 P4PMU_COUNT_SCALED);
	assert_float_equal(value, 0.5, 1e-6);
	assert_int_equal(p4pmu_formula_compute(&set, "[branches] * [cycles]", counts, 0, &value),
			 P4PMU_COUNT_UNRELIABLE);
	assert_float_equal(value, 6, 1e-6);
	counts[2].state = P4PMU_COUNT_NEVER_RAN;
	assert_int_equal(p4pmu_formula_compute(&set, "ratio(1, [branches])", counts, 0, &value),
			 P4PMU_COUNT_NEVER_RAN);
}

TEST(a_set_has_a_wider_grammar)
{
	static const struct {
		const char *formula;
		double value;
	} cases[] = {
		{ "0.25 + 10.5", 10.75 },
		{ "min(3, 2) * MAX(1 + 4, 2)", 10 },
		{ "min(2, 3) + max(1, 5)", 7 },
		{ "1 + 2 > 2 * 1", 1 },
		{ "2 > 2", 0 },
		{ "if(3 > 2, 7, 1 / 0) + if(0, 1 / 0, 2)", 9 },
		{ "ratio(1, 0) + ratio(3, 2)", 1.5 },
	};
	static const char *const undefined[] = { "if(1, 1 / 0, 1)", "if(1 / 0, 1, 1)",
						 "1 / 0 + if(0, 1, 1)", "max(0, 1 / 0)" };
	struct p4pmu_formula_set set = empty_set(0, NULL);
	struct p4pmu_count none;
	double value;

	for (size_t i = 0; i < LENGTH(cases); i++) {
		assert_int_equal(p4pmu_formula_compute(&set, cases[i].formula, &none, 0, &value),
				 0);
		assert_float_equal(value, cases[i].value, 1e-6);
	}
	for (size_t i = 0; i < LENGTH(undefined); i++)
		assert_int_equal(p4pmu_formula_compute(&set, undefined[i], &none, 0, &value),
				 P4PMU_COUNT_NEVER_RAN);
}

TEST(a_set_refuses_what_is_malformed_or_past_its_limits)
{
	static const char *const malformed[] = { "1.",		 ".5",	     "min(1)",
						 "max(1, 2, 3)", "if(1, 2)", "1 > 2 > 3",
						 "ratio(1, 2" };
	struct p4pmu_formula_set set = empty_set(P4PMU_MAX_FORMULA_EVENTS, NULL);
	char formula[P4PMU_MAX_FORMULA_TEXT + 1] = "0";
	struct p4pmu_error why = NEW_ERROR;

	for (size_t i = 0; i < LENGTH(malformed); i++)
		assert_int_equal(p4pmu_formula_add(&set, malformed[i], &why), P4PMU_E_SYNTAX);
	assert_contains(why.message, "up to 32 [events]");
	for (unsigned i = 1; i <= P4PMU_MAX_FORMULA_EVENTS; i++)
		append(formula, " + [r%x]", i);
	assert_ok(p4pmu_formula_add(&set, formula, &why), why);
	assert_int_equal(set.count, P4PMU_MAX_FORMULA_EVENTS);
	append(formula, " + [cycles]");
	assert_int_equal(p4pmu_formula_add(&set, formula, NULL), P4PMU_E_SYNTAX);

	snprintf(formula, sizeof formula, "%*d", P4PMU_MAX_FORMULA_TEXT, 1);
	assert_int_equal(p4pmu_formula_add(&set, formula, NULL), P4PMU_E_SYNTAX);
	assert_int_equal(p4pmu_formula_add(&set, formula + 1, NULL), 0);
	strcpy(formula, "1");
	for (unsigned depth = 1; depth <= 17; depth++) {
		size_t length = strlen(formula);

		memmove(formula + 7, formula, length + 1);
		memcpy(formula, "min(1, ", 7);
		append(formula, ")");
		assert_int_equal(p4pmu_formula_add(&set, formula, NULL),
				 depth <= 16 ? 0 : P4PMU_E_SYNTAX);
	}
}

TEST(a_failure_leaves_a_set_as_it_was)
{
	struct p4pmu_formula_set set = empty_set(2, NULL);
	struct p4pmu_count counts[2] = { { 0 } };
	struct p4pmu_error why = NEW_ERROR;
	double value;

	assert_int_equal(p4pmu_formula_add(&set, "[cycles]", NULL), 0);
	assert_int_equal(p4pmu_formula_add(&set, "[branches] + [instructions]", &why),
			 P4PMU_E_SPACE);
	assert_int_equal(p4pmu_formula_add(&set, "[branches] + [cylces]", &why), P4PMU_E_NAME);
	assert_int_equal(why.offset, 14);
	assert_int_equal(set.count, 1);
	assert_int_equal(p4pmu_formula_compute(&set, "[branches]", counts, 0, &value),
			 P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_formula_compute(&set, "[cycles", counts, 0, &value), P4PMU_E_SYNTAX);
	assert_int_equal(p4pmu_formula_compute(&set, "1", NULL, 0, &value), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_formula_add(&set, NULL, NULL), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_formula_add(NULL, "1", NULL), P4PMU_E_ARGUMENT);
	set.count = 3;
	assert_int_equal(p4pmu_formula_add(&set, "1", NULL), P4PMU_E_ARGUMENT);
	set.size = set.count = 0;
	assert_int_equal(p4pmu_formula_add(&set, "1", NULL), P4PMU_E_ARGUMENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formulas_follow_arithmetic_and_the_worst_count),
		cmocka_unit_test(every_metric_of_every_pmu_names_real_events),
		cmocka_unit_test(a_set_has_each_event_once_and_a_value_has_the_state_of_its_own),
		cmocka_unit_test(a_set_has_a_wider_grammar),
		cmocka_unit_test(a_set_refuses_what_is_malformed_or_past_its_limits),
		cmocka_unit_test(a_failure_leaves_a_set_as_it_was),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
