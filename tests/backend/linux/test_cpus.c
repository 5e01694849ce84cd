/* Lists of CPUs. */
#include "support/kernel.h"

TEST(cpu_lists_are_read_as_people_type_them)
{
	static const char *const bad[] = { "", "1-", "3-1", "a", "0,,1", "8192", "1-2-3", "-1" };
	struct fake *fake = fake_new(SKYLAKE);
	struct cpus cpus;

	assert_true(p4pmu_cpus_parse(" 0 - 2, 64,8191\n", &cpus));
	assert_int_equal(p4pmu_cpus_count(&cpus), 5);
	assert_int_equal(p4pmu_cpus_next(&cpus, 2), 64);
	assert_int_equal(p4pmu_cpus_next(&cpus, 64), 8191);
	assert_int_equal(p4pmu_cpus_next(&cpus, 8191), -1);
	for (size_t i = 0; i < LENGTH(bad); i++)
		assert_false(p4pmu_cpus_parse(bad[i], &cpus));
	fake_file(fake, "/sys/devices/system/cpu/online", NULL);
	p4pmu_cpus_online(&fake->os, &cpus);
	assert_int_equal(cpus.words[0], 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpu_lists_are_read_as_people_type_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
