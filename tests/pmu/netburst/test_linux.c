/* Our verdict against the answers of a booted kernel, and the groups that we hand to it. */
#include "facts.h"

static size_t read_group(char *text, struct p4pmu_config *configs)
{
	size_t count = 0;

	while (text) {
		char *member = strsep(&text, " ");

		configs[count++] =
			(struct p4pmu_config){ .type = (uint32_t)(member[0] - '0'),
					       .flags = P4PMU_EXCLUDE_KERNEL,
					       .config = strtoull(member + 2, NULL, 16) };
	}
	return count;
}

/* Faults that the stand-in registers cannot show: counter 1 works there, only user mode ran, and
 * replay settings tag nothing. */
static bool hidden_miscount(const struct p4pmu_config *config, int counter)
{
	return counter == 1 || (config->type == 0 && config->config == 0 && counter >= 12);
}

static void check_machine(const char *name, const struct p4pmu_config *configs, size_t count,
			  const char *answers)
{
	struct p4pmu_machine machine =
		pentium4((unsigned)(name[0] - '0'), name[2] == '2' ? P4PMU_MACHINE_HT : 0);
	struct p4pmu_outcome outcomes[P4PMU_MAX_GROUP];
	struct p4pmu_error why = NEW_ERROR;
	int first = 0;

	if (name[6] != 'r') {
		machine.flags |= P4PMU_MACHINE_UNPRIVILEGED;
		machine.paranoid = name[6] - '0';
	}
	int verdict = p4pmu_linux_group(&machine, configs, count, (unsigned)(name[4] - '0'),
					outcomes, &why);
	for (size_t i = 0; i < count; i++) {
		char ours = "=x?IAN?"[outcomes[i].verdict];

		if (ours != answers[i] && !(ours == 'x' && answers[i] == '=' &&
					    hidden_miscount(&configs[i], outcomes[i].counter)))
			FAIL_TEST("%s, member %zu, %#llx: %c, but Linux says %s", name, i,
				  (unsigned long long)configs[i].config, ours, answers);
		first = first ? first : outcomes[i].verdict;
	}
	assert_int_equal(verdict, first);
	assert_true(!verdict || strlen(why.message) > 20);
}

static unsigned check_file(const char *path)
{
	static struct row machines, row;
	struct p4pmu_config configs[P4PMU_MAX_GROUP];
	FILE *file = open_data(path);
	unsigned rows = 0;

	assert_true(read_row(file, &machines));
	for (; read_row(file, &row); rows++) {
		size_t count = read_group(row.cell[0], configs);

		for (size_t column = 1; column < row.cells; column++)
			check_machine(machines.cell[column], configs, count, row.cell[column]);
	}
	fclose(file);
	return rows;
}

TEST(every_key_and_mask_bit_gets_the_kernel_s_answer)
{
	assert_true(check_file("pmu/netburst/data/linux_events.tsv") > 48 * 17);
}

TEST(random_groups_get_the_kernel_s_answer)
{
	assert_int_equal(check_file("pmu/netburst/data/linux_groups.tsv"), 2000);
}

TEST(each_event_gets_linux_s_counter_on_each_thread)
{
	FILE *file = open_data("pmu/netburst/data/linux_counters.tsv");
	struct p4pmu_machine machine = pentium4(4, P4PMU_MACHINE_HT);
	struct p4pmu_outcome outcome;
	uint64_t key = 0;
	struct row row;

	for (; read_row(file, &row); key++) {
		struct p4pmu_config config = { .type = 4, .config = key << 57 };

		for (unsigned thread = 0; thread < 2; thread++) {
			p4pmu_linux_group(&machine, &config, 1, thread, &outcome, NULL);
			assert_int_equal(outcome.counter, cell_number(&row, 1 + thread));
		}
	}
	assert_int_equal(key, 46);
	fclose(file);
}

TEST(events_are_judged_with_their_helpers_on_every_thread)
{
	static const struct {
		const char *text, *alone, *with_ht;
	} verdicts[] = {
		{ "cycles:u", "ok", "ok" },
		{ "bus-cycles", "ok", "ok" },
		{ "task-clock", "ok", "ok" },
		{ "memory_loads", "ok", "ok" },
		{ "mob_load_replay_retired", "ok", "ok" },
		{ "packed_SP_retired", "ok", "EINVAL" },
		{ "split_load_retired", "miscounts", "miscounts" },
		{ "split_store_retired", "ok", "miscounts" },
		{ "retired_mispred_branch_type:CALL", "ok", "miscounts" },
		{ "BSQ_allocation", "ok", "miscounts" },
		{ "BSQ_active_entries", "ok", "miscounts" },
		{ "IOQ_active_entries:OWN", "ok", "miscounts" },
		{ "IOQ_active_entries:TYPE_BIT1", "EINVAL", "EINVAL" },
		{ "memory_loads:p", "miscounts", "miscounts" },
		{ "tc_misc:force_ovf", "miscounts", "miscounts" },
		{ "tc_misc:t0", "ok", "inexpressible" },
		{ "tc_misc:cascade", "inexpressible", "inexpressible" },
		{ "x87_SIMD_moves_uop:ALLP0", "inexpressible", "inexpressible" },
		{ "X87_SIMD_memory_moves_retired", "inexpressible", "inexpressible" },
	};

	for (size_t i = 0; i < 2 * LENGTH(verdicts); i++) {
		struct p4pmu_machine machine = pentium4(4, i % 2 ? P4PMU_MACHINE_HT : 0);
		struct p4pmu_event event = event_from(machine, verdicts[i / 2].text);
		struct p4pmu_error why = NEW_ERROR;
		int verdict = p4pmu_linux_verdict(&machine, &event, &why);

		assert_string_equal(p4pmu_verdict_name(verdict),
				    i % 2 ? verdicts[i / 2].with_ht : verdicts[i / 2].alone);
		if (verdict && !strstr(verdicts[i / 2].text, ":p"))
			assert_contains(why.message, "msr backend");
	}
}

static int verdict_at(int paranoid, const char *text)
{
	struct p4pmu_machine machine = pentium4(4, P4PMU_MACHINE_HT | P4PMU_MACHINE_UNPRIVILEGED);
	struct p4pmu_event event = event_from(machine, text);

	machine.paranoid = paranoid;
	return p4pmu_linux_verdict(&machine, &event, NULL);
}

TEST(the_paranoid_level_guards_kernel_mode_and_the_sibling)
{
	assert_int_equal(verdict_at(2, "instructions"), P4PMU_LINUX_EACCES);
	assert_int_equal(verdict_at(1, "instructions"), P4PMU_LINUX_OK);
	assert_int_equal(verdict_at(1, "page_walk_type:DTMISS:u"), P4PMU_LINUX_EACCES);
	assert_int_equal(verdict_at(0, "page_walk_type:DTMISS:u"), P4PMU_LINUX_OK);
	assert_int_equal(verdict_at(2, "bus-cycles:u"), P4PMU_LINUX_OK);
	assert_int_equal(verdict_at(0, "tc_misc:active=both"), P4PMU_LINUX_MISCOUNTS);
	assert_int_equal(verdict_at(0, "tc_misc:active=none"), P4PMU_LINUX_INEXPRESSIBLE);
}

TEST(groups_that_open_can_still_miscount)
{
	static const struct p4pmu_config groups[][2] = {
		{ { .type = 0, .config = 3 }, { .type = 0, .flags = P4PMU_EXCLUDE_KERNEL } },
		{ { .type = 3, .config = 0x10000 }, { .type = 4, .config = 0x4801fe0000fc0200 } },
		{ { .type = 3, .config = 0x10000 }, { .type = 4, .config = 0x4c00020000000002 } },
	};
	struct p4pmu_machine machine = pentium4(2, 0);

	for (size_t i = 0; i < LENGTH(groups); i++) {
		assert_int_equal(p4pmu_linux_group(&machine, groups[i], 2, 0, NULL, NULL),
				 P4PMU_LINUX_MISCOUNTS);
		assert_int_equal(p4pmu_linux_group(&machine, groups[i] + 1, 1, 0, NULL, NULL),
				 P4PMU_LINUX_OK);
	}
}

static bool right_on_both_threads(const struct p4pmu_machine *machine,
				  const struct p4pmu_config *configs, size_t count)
{
	return !p4pmu_linux_group(machine, configs, count, 0, NULL, NULL) &&
	       !p4pmu_linux_group(machine, configs, count, 1, NULL, NULL);
}

static bool some_order_is_right(const struct p4pmu_machine *machine, struct p4pmu_config *configs,
				size_t fixed, size_t count)
{
	bool found = fixed == count;

	for (size_t i = fixed; i < count && !found; i++) {
		struct p4pmu_config moved = configs[i];

		configs[i] = configs[fixed];
		configs[fixed] = moved;
		found = right_on_both_threads(machine, configs, fixed + 1) &&
			some_order_is_right(machine, configs, fixed + 1, count);
		configs[fixed] = configs[i];
		configs[i] = moved;
	}
	return found;
}

TEST(a_plan_for_perf_finds_an_order_whenever_there_is_one)
{
	static const char *const pool[] = { "cycles",
					    "cycles",
					    "cycles:u",
					    "instructions",
					    "branches",
					    "branch-misses",
					    "cache-misses",
					    "bus-cycles",
					    "L1-dcache-load-misses",
					    "tc_misc",
					    "resource_stall",
					    "tc_ms_xfer",
					    "memory_cancel:64K_CONF",
					    "BSQ_allocation",
					    "load_port_replay" };
	struct p4pmu_machine machine = pentium4(4, P4PMU_MACHINE_HT);
	struct p4pmu_config configs[6];
	unsigned fitted = 0, swapped = 0;
	uint64_t seed = 3;

	for (int round = 0; round < 3000; round++) {
		char list[512] = "";

		for (unsigned i = 0, count = 2 + random_below(&seed, 5); i < count; i++)
			append(list, "%s%s", i ? "," : "", pool[random_below(&seed, LENGTH(pool))]);
		const struct attempt *attempt =
			try_plan(machine, list, OPTIONS(plan, .target = P4PMU_TARGET_PERF));

		for (size_t i = 0; i < attempt->count; i++)
			configs[i] = config_of(attempt->events[i]);
		assert_int_equal(!attempt->status,
				 some_order_is_right(&machine, configs, 0, attempt->count));
		if (attempt->status)
			continue;
		/* The order must serve the events as they were asked for, too. */
		for (size_t i = 0; i < attempt->count; i++) {
			configs[i] = config_of(attempt->events[slot_at(attempt->plan, i).index]);
			swapped += slot_at(attempt->plan, i).flags == P4PMU_SLOT_SWAPPED;
		}
		assert_true(right_on_both_threads(&machine, configs, attempt->count));
		fitted++;
	}
	assert_true(fitted > 500 && swapped > 50);
}

TEST(a_plan_for_perf_honours_a_pin_or_says_why_not)
{
	struct p4pmu_plan_options perf = { .target = P4PMU_TARGET_PERF };
	const struct attempt *attempt =
		try_plan(pentium4(2, 0), "instructions:counter=13,resource_stall", perf);

	assert_int_equal(slot_at(attempt->plan, 1).index, 0);
	assert_int_equal(slot_at(attempt->plan, 1).counter, 13);
	attempt = try_plan(pentium4(2, 0), "instructions:counter=13", perf);
	assert_int_equal(attempt->status, P4PMU_E_UNSUPPORTED);
	assert_contains(attempt->why.message, "would give it 12");
	assert_int_equal(try_plan(pentium4(2, 0), "instructions:counter=14", perf)->status,
			 P4PMU_E_CONFLICT);
	assert_int_equal(try_plan(pentium4(2, 0), "split_load_retired", perf)->status,
			 P4PMU_E_MISCOUNT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_key_and_mask_bit_gets_the_kernel_s_answer),
		cmocka_unit_test(random_groups_get_the_kernel_s_answer),
		cmocka_unit_test(each_event_gets_linux_s_counter_on_each_thread),
		cmocka_unit_test(events_are_judged_with_their_helpers_on_every_thread),
		cmocka_unit_test(the_paranoid_level_guards_kernel_mode_and_the_sibling),
		cmocka_unit_test(groups_that_open_can_still_miscount),
		cmocka_unit_test(a_plan_for_perf_finds_an_order_whenever_there_is_one),
		cmocka_unit_test(a_plan_for_perf_honours_a_pin_or_says_why_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
