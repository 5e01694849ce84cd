/* Scaling and intervals. */
#include "support/fixtures.h"

static struct p4pmu_count judged(uint64_t raw, uint64_t enabled, uint64_t running)
{
	struct p4pmu_count count = { .raw = raw, .enabled_ns = enabled, .running_ns = running };

	p4pmu_count_interval(NULL, &count, &count);
	return count;
}

TEST(scaling_neither_overflows_nor_invents_a_count)
{
	/* The large ones were worked out with Python's integers. */
	static const uint64_t cases[][4] = {
		{ 10000000000, 4000000000, 2000000000, 20000000000 },
		{ 0x123456789abcdef, 0xfedcba9876543210, 0x7654321012345678, 0x2735a68d8ffc71d },
		{ UINT64_MAX - 7, UINT64_MAX - 1, UINT64_MAX - 2, 0xfffffffffffffff8 },
		{ UINT64_MAX / 2, 30, 10, UINT64_MAX },
		{ 10, 4, 3, 13 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		assert_int_equal(judged(cases[i][0], cases[i][1], cases[i][2]).count, cases[i][3]);
		assert_string_equal(
			p4pmu_count_state_name(judged(cases[i][0], cases[i][1], cases[i][2]).state),
			"scaled");
	}
	assert_string_equal(p4pmu_count_state_name(judged(0, 5000000, 0).state), "never-ran");
	assert_string_equal(p4pmu_count_state_name(judged(0, 0, 0).state), "exact");
	assert_string_equal(p4pmu_count_state_name(P4PMU_COUNT_UNRELIABLE + 1), "unknown");
}

TEST(an_interval_is_judged_by_its_own_times)
{
	struct p4pmu_count before = judged(100, 1000000, 999000),
			   now = judged(350, 2000000, 1999000), change;

	p4pmu_count_interval(&before, &now, &change);
	assert_int_equal(change.state, P4PMU_COUNT_EXACT);
	assert_int_equal(change.count, 250);
	p4pmu_count_interval(&now, &before, &change);
	assert_int_equal(change.state, P4PMU_COUNT_UNRELIABLE);
	assert_int_equal(change.count, 100);
	assert_int_equal(change.flags, P4PMU_DOUBT_RESET);
	now.state = P4PMU_COUNT_UNRELIABLE;
	p4pmu_count_interval(&before, &now, &change);
	assert_string_equal(p4pmu_count_state_name(change.state), "unreliable");
}

TEST(totals_that_stand_still_were_not_reset)
{
	const struct p4pmu_count before = judged(100, 1000, 1000), waited = judged(100, 3000, 1000);
	struct p4pmu_count change;

	p4pmu_count_interval(&before, &before, &change);
	assert_int_equal(change.state, P4PMU_COUNT_EXACT);
	assert_int_equal(change.count, 0);
	p4pmu_count_interval(&before, &waited, &change);
	assert_int_equal(change.state, P4PMU_COUNT_NEVER_RAN);
	assert_int_equal(change.enabled_ns, 2000);
}

TEST(any_doubt_makes_a_count_unreliable_whatever_its_times)
{
	static const uint64_t running_ns[] = { 1000, 500, 0 };

	for (uint32_t doubt = P4PMU_DOUBT_THREADS; doubt & P4PMU_DOUBT_ANY; doubt <<= 1) {
		for (size_t i = 0; i < LENGTH(running_ns); i++) {
			struct p4pmu_count count = { 0, 7, 1000, running_ns[i], 0, doubt };

			p4pmu_count_interval(NULL, &count, &count);
			assert_int_equal(count.state, P4PMU_COUNT_UNRELIABLE);
			assert_int_equal(count.flags, doubt);
		}
	}
}

TEST(a_missing_count_is_passed_over)
{
	struct p4pmu_count count = judged(5, 10, 10);

	p4pmu_count_interval(&count, NULL, &count);
	p4pmu_count_interval(NULL, &count, NULL);
	assert_int_equal(count.count, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scaling_neither_overflows_nor_invents_a_count),
		cmocka_unit_test(an_interval_is_judged_by_its_own_times),
		cmocka_unit_test(totals_that_stand_still_were_not_reset),
		cmocka_unit_test(any_doubt_makes_a_count_unreliable_whatever_its_times),
		cmocka_unit_test(a_missing_count_is_passed_over),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
