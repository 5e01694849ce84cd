/* The table of models. */
#include "support/fixtures.h"

TEST(pmus_are_found_by_name)
{
	struct p4pmu_error why = NEW_ERROR;
	const struct p4pmu_pmu *pmu;

	for (size_t i = 0; (pmu = p4pmu_pmu_at(i)); i++) {
		assert_ptr_equal(p4pmu_pmu_find(p4pmu_pmu_name(pmu), NULL), pmu);
		assert_true(strlen(p4pmu_pmu_description(pmu)) > 5);
	}
	assert_ptr_equal(p4pmu_pmu_find(" NetBurst ", NULL), p4pmu_netburst(2));
	assert_ptr_equal(p4pmu_pmu_find("netburst_p", NULL), p4pmu_netburst(4));
	assert_ptr_equal(p4pmu_pmu_find("knm", NULL), p4pmu_knl());
	assert_null(p4pmu_pmu_find("netbust", &why));
	assert_string_equal(why.suggestion, "netburst");
	assert_contains(why.message, "power8");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pmus_are_found_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
