/* Our verdict against the answers of a real kernel, and the rules that it could not be asked. */
#include "evtsel_test.h"

static size_t read_group(const char *text, struct p4pmu_config *configs)
{
	size_t count = 0;

	for (; *text; count++) {
		uint64_t words[4] = { 0 };
		size_t used = 0;

		do {
			char *end;

			words[used] = strtoull(text + (used != 0), &end, 16);
			text = end;
		} while (++used < LENGTH(words) && *text == ':');
		configs[count] =
			(struct p4pmu_config){ .type = (uint32_t)words[0],
					       .flags = P4PMU_EXCLUDE_KERNEL | P4PMU_CONFIG_SAMPLES,
					       .config = words[1],
					       .config1 = words[2],
					       .branch_filter = words[3] };
	}
	return count;
}

static void check_group(const struct p4pmu_pmu *pmu, const struct row *row)
{
	struct p4pmu_machine machine = MACHINE(pmu);
	struct p4pmu_config configs[P4PMU_MAX_GROUP];
	struct p4pmu_outcome outcomes[P4PMU_MAX_GROUP];
	struct p4pmu_error why = NEW_ERROR;
	size_t count = read_group(row->cell[1], configs);
	uint64_t counters = 0;
	char ours[512] = "";

	machine.flags = strcmp(row->cell[0], "root") ? P4PMU_MACHINE_UNPRIVILEGED : 0;
	machine.paranoid = (int32_t)cell_number(row, 0);
	if (p4pmu_linux_group(&machine, configs, count, 0, outcomes, &why) != P4PMU_LINUX_OK)
		assert_contains(why.message, "; ");
	for (size_t i = 0; i < count; i++) {
		int verdict = outcomes[i].verdict == P4PMU_LINUX_MISCOUNTS ? P4PMU_LINUX_OK
									   : outcomes[i].verdict;

		snprintf(ours + strlen(ours), sizeof ours - strlen(ours), " %s",
			 p4pmu_verdict_name(verdict));
		if (outcomes[i].counter >= 0 && outcomes[i].counter < 35)
			counters |= ONE(outcomes[i].counter);
	}
	if (strcmp(ours + 1, row->cell[2]) != 0 || counters != cell_number(row, 3))
		FAIL_TEST("%s: we say%s on %#llx, Linux %s on %s", row->cell[1], ours,
			  (unsigned long long)counters, row->cell[2], row->cell[3]);
}

static void check_groups(const struct p4pmu_pmu *pmu, const char *path)
{
	FILE *file = open_data(path);
	struct row row;
	size_t count = 0;

	for (; read_row(file, &row); count++)
		check_group(pmu, &row);
	fclose(file);
	assert_int_equal(count, 2300);
}

TEST(knights_landing_groups_go_as_in_the_kernel)
{
	check_groups(p4pmu_knl(), "pmu/evtsel/data/knl_groups.tsv");
}

TEST(sierra_forest_groups_go_as_in_the_kernel)
{
	check_groups(p4pmu_srf(), "pmu/evtsel/data/srf_groups.tsv");
}

static int verdict_of(struct p4pmu_machine machine, uint64_t config, unsigned precise,
		      unsigned flags)
{
	struct p4pmu_config raw = { .type = RAW,
				    .flags = (uint16_t)flags,
				    .precise = (uint16_t)precise,
				    .config = config };

	return p4pmu_linux_group(&machine, &raw, 1, 0, NULL, NULL);
}

/* From the kernel's source: the emulated PMU has no PEBS. */
TEST(precise_events)
{
	struct p4pmu_event event = event_from(KNL, "branches:pp");

	assert_int_equal(p4pmu_linux_verdict(&KNL, &event, NULL), P4PMU_LINUX_OK);
	assert_int_equal(verdict_of(KNL, 0xc4, 1, 0), P4PMU_LINUX_EINVAL);
	assert_int_equal(verdict_of(KNL, 0xc4, 3, P4PMU_CONFIG_SAMPLES), P4PMU_LINUX_EOPNOTSUPP);
	assert_int_equal(verdict_of(KNL, 0x400c4, 1, P4PMU_CONFIG_SAMPLES), P4PMU_LINUX_EINVAL);
	assert_int_equal(verdict_of(SRF, 0x400c4, 3, P4PMU_CONFIG_SAMPLES), P4PMU_LINUX_OK);
	assert_int_equal(verdict_of(SRF, 0x300, 3, P4PMU_CONFIG_SAMPLES), P4PMU_LINUX_EINVAL);
	assert_int_equal(verdict_of(SRF, 0x1b00, 1, P4PMU_CONFIG_SAMPLES), P4PMU_LINUX_EINVAL);
}

TEST(the_pseudo_code_on_a_general_counter_miscounts)
{
	assert_int_equal(verdict_of(KNL, 0x300, 0, 0), P4PMU_LINUX_OK);
	assert_int_equal(verdict_of(KNL, 0x1000300, 0, 0), P4PMU_LINUX_MISCOUNTS);
	assert_int_equal(verdict_of(KNL, 0x300, 1, P4PMU_CONFIG_SAMPLES), P4PMU_LINUX_MISCOUNTS);
}

TEST(a_generic_event_of_another_pmu_is_not_there)
{
	for (uint64_t type = 0; type < 6; type++) {
		struct p4pmu_config config = { .config = type << 32 };

		assert_int_equal(p4pmu_linux_group(&KNL, &config, 1, 0, NULL, NULL),
				 type == 1 || type == 2 || type == 5 ? P4PMU_LINUX_ENOENT
								     : P4PMU_LINUX_OK);
	}
}

TEST(a_cache_event_that_linux_gets_wrong_has_a_cure)
{
	struct p4pmu_event event = event_from(KNL, "LLC-store-misses");
	struct p4pmu_error why = NEW_ERROR;

	assert_int_equal(p4pmu_linux_verdict(&KNL, &event, &why), P4PMU_LINUX_EINVAL);
	assert_contains(why.message, "use OFFCORE_RESPONSE:0x3981f80002");
	event = event_from(KNL, "OFFCORE_RESPONSE:0x3981f80002");
	assert_int_equal(p4pmu_linux_verdict(&KNL, &event, &why), P4PMU_LINUX_OK);
}

TEST(a_generic_cache_miss_cannot_log)
{
	struct p4pmu_config config = { .type = 3,
				       .config = 0x10001,
				       .branch_filter = P4PMU_BRANCH_ANY | P4PMU_BRANCH_COUNTERS };
	struct p4pmu_error why = NEW_ERROR;

	assert_int_equal(p4pmu_linux_group(&SRF, &config, 1, 0, NULL, &why), P4PMU_LINUX_EINVAL);
	assert_contains(why.message, "give its raw config");
}

TEST(the_machine_decides_whether_branches_are_recorded_and_logged)
{
	struct p4pmu_config config = { .type = RAW,
				       .config = 0xc4,
				       .branch_filter = P4PMU_BRANCH_ANY };
	struct p4pmu_machine machine = SRF;

	assert_int_equal(p4pmu_arch_lbr_enumerate(&machine, 0, 0), 0);
	assert_int_equal(p4pmu_linux_group(&machine, &config, 1, 0, NULL, NULL),
			 P4PMU_LINUX_EOPNOTSUPP);
	assert_int_equal(p4pmu_arch_lbr_enumerate(&machine, 0xc000000b, 0x7), 0);
	assert_int_equal(p4pmu_linux_group(&machine, &config, 1, 0, NULL, NULL), P4PMU_LINUX_OK);
	config.branch_filter |= P4PMU_BRANCH_COUNTERS;
	assert_int_equal(p4pmu_linux_group(&machine, &config, 1, 0, NULL, NULL),
			 P4PMU_LINUX_EINVAL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(knights_landing_groups_go_as_in_the_kernel),
		cmocka_unit_test(sierra_forest_groups_go_as_in_the_kernel),
		cmocka_unit_test(precise_events),
		cmocka_unit_test(the_pseudo_code_on_a_general_counter_miscounts),
		cmocka_unit_test(a_generic_event_of_another_pmu_is_not_there),
		cmocka_unit_test(a_cache_event_that_linux_gets_wrong_has_a_cure),
		cmocka_unit_test(a_generic_cache_miss_cannot_log),
		cmocka_unit_test(the_machine_decides_whether_branches_are_recorded_and_logged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
