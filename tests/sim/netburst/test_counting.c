/* The NetBurst simulator: registers, wiring, filters and the built-in workload. */
#include "netburst.h"

TEST(bad_options_are_refused)
{
	static const struct p4pmu_netburst_sim_options bad[] = {
		{ .model = 5 },	  { .model = 7 },    { .stepping = 16 },
		{ .threads = 3 }, { .errata = 128 }, { .flags = 4 },
	};
	struct p4pmu_error why = NEW_ERROR;

	for (size_t i = 0; i < LENGTH(bad); i++) {
		struct p4pmu_netburst_sim_options options = bad[i];

		assert_int_equal(p4pmu_netburst_sim_init(&rig.sim, rig.sim_memory,
							 sizeof rig.sim_memory, &options, &why),
				 P4PMU_E_ARGUMENT);
		assert_contains(why.message, "size");
		options.size = sizeof options;
		assert_int_equal(p4pmu_netburst_sim_init(&rig.sim, rig.sim_memory,
							 sizeof rig.sim_memory, &options, &why),
				 P4PMU_E_ARGUMENT);
	}
	assert_int_equal(
		p4pmu_netburst_sim_init(&rig.sim, rig.sim_memory, p4pmu_sim_size(), NULL, &why), 0);
	assert_int_equal(
		p4pmu_netburst_sim_init(&rig.sim, rig.sim_memory, p4pmu_sim_size() - 1, NULL, &why),
		P4PMU_E_SPACE);
}

TEST(a_bad_activity_changes_nothing)
{
	static const activity bad[] = {
		{ .unit = BPU + 1 }, { .unit = 0x3c6 }, { .select = 64 },
		{ .thread = 1 },     { .rate = 16 },	{ .flags = 8 },
	};

	power_on_pentium4(.model = 4);
	poke(BPU, EVENT(3, 1) | T0);
	poke(CCCR, RUNNING(0));
	for (size_t i = 0; i < LENGTH(bad); i++) {
		activity pair[] = { DOING(BPU, 3, 1, 1), bad[i] };

		assert_int_equal(p4pmu_netburst_sim_advance(rig.sim, pair, 2, 9), P4PMU_E_ARGUMENT);
	}
	assert_int_equal(p4pmu_netburst_sim_advance(rig.sim, NULL, 1, 9), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_netburst_sim_branch(rig.sim, 1, 1, 2), P4PMU_E_ARGUMENT);
	assert_int_equal(p4pmu_intel_sim_advance(rig.sim, NULL, 0, 9, 0), P4PMU_E_ARGUMENT);
	assert_int_equal(peek(COUNTER), 0);
}

TEST(each_model_has_its_registers)
{
	static const unsigned models[] = { 0, 1, 2, 3, 4, 6 };

	for (size_t i = 0; i < LENGTH(models); i++) {
		FILE *file = open_data("sim/netburst/data/wiring.tsv");
		bool early = models[i] < 3;
		unsigned escrs = 0, all = 0;
		struct row row;

		power_on_pentium4(.model = models[i]);
		while (read_row(file, &row))
			assert_int_equal(exists((uint32_t)cell_number(&row, 1)),
					 models[i] <= cell_number(&row, 4));
		fclose(file);
		for (uint32_t address = 0; address < 0x2000; address++) {
			all += exists(address);
			escrs += address >= 0x3a0 && address < 0x3f0 && exists(address);
		}
		assert_int_equal(escrs, early ? 45 : 43);
		assert_int_equal(all - escrs, 2 * 18 + 9 + (early ? 4 : 32));
		for (unsigned n = 0; n < 18; n++) {
			bool extends = models[i] >= 2 && (n == 12 || n == 15 || n == 16 || n == 17);

			assert_int_equal(writable_bits(CCCR + n),
					 extends ? 0xc7fff800 : 0xc7fff000);
		}
	}
}

TEST(reserved_bits_fault_and_threads_keep_their_own_debug_registers)
{
	power_on_pentium4(.model = 4, .flags = P4PMU_NETBURST_SIM_UNAVAILABLE);
	assert_int_equal(writable_bits(BPU), 0x7ffffffc);
	assert_false(takes(PEBS_ENABLE, ONE(26)));
	poke(0x1a0, 0x80);
	assert_int_equal(peek(0x1a0), 0x1800);

	power_on_pentium4(.model = 4, .threads = 2);
	assert_int_equal(writable_bits(BPU), 0x7fffffff);
	assert_int_equal(writable_bits(CCCR), 0xcffff000);
	assert_int_equal(writable_bits(0x1d9), 0x7f);
	assert_int_equal(writable_bits(0x1d7), 0);
	poke(COUNTER, UINT64_MAX);
	assert_int_equal(peek_on(1, COUNTER), ONE(40) - 1);
	poke(0x600, 0x1000);
	poke(0x1a0, 8);
	assert_int_equal(peek(0x1a0), 0x1888);
	assert_int_equal(peek_on(1, 0x1a0), 0x1881);
	assert_int_equal(peek_on(1, 0x600) | peek_on(1, 0x1d9), 0);
	poke(PEBS_ENABLE, ONE(25) | 1);
	assert_int_equal(peek_on(1, PEBS_ENABLE), ONE(26) | 1);
}

TEST(an_escr_reaches_only_the_counters_wired_to_it)
{
	FILE *file = open_data("sim/netburst/data/wiring.tsv");
	struct row row;

	while (read_row(file, &row))
		for (unsigned select = 0; select < 8; select++) {
			uint32_t escr = (uint32_t)cell_number(&row, 1);
			uint64_t wired = select == cell_number(&row, 2) ? cell_number(&row, 3) : 0;

			power_on_pentium4(.model = 2);
			poke(escr, EVENT(0x3f, 0x0180) | T0);
			for (unsigned n = 0; n < 18; n++)
				poke(CCCR + n, RUNNING(select));
			run(10, DOING(escr & ~1, 0x3f, 0x0081, 3),
			    DOING(escr & ~1, 0x3e, 0x0080, 1), DOING(escr & ~1, 0x3f, 0x0001, 1));
			for (unsigned n = 0; n < 18; n++)
				assert_int_equal(peek(COUNTER + n), wired >> n & 1 ? 30 : 0);
		}
	fclose(file);
}

/* Program a row of the event table. Returns false for events that count only tagged uops. */
static bool program(const struct row *row, uint64_t mask, unsigned modes)
{
	uint32_t escr = (uint32_t)cell_number(row, 1);

	power_on_pentium4(.model = 4, .threads = 2);
	poke(escr, EVENT(cell_number(row, 4), mask) | modes);
	poke(CCCR + (uint32_t)cell_number(row, 3), RUNNING(cell_number(row, 2)));
	if (strstr(row->cell[0], "active_entries"))
		poke(escr - 1, EVENT(escr - 1 == FSB ? 3 : 5, mask) | modes);
	return !strstr("front_end_event execution_event replay_event uop_type", row->cell[0]);
}

TEST(thread_specific_and_independent_events_filter_differently)
{
	FILE *file = open_data("sim/netburst/data/events.tsv");
	struct row row;

	while (read_row(file, &row))
		for (unsigned modes = 0; modes < 16; modes++) {
			uint16_t unit = cell_number(&row, 1) & ~1U, mask = cell_number(&row, 5);
			uint8_t select = cell_number(&row, 4);
			unsigned expected = modes;

			program(&row, mask, modes);
			/* Each rate is the bit that should let it through. */
			run(1, DOING(unit, select, mask, T0_USR),
			    DOING(unit, select, mask, T0_OS, .flags = KERNEL),
			    DOING(unit, select, mask, T1_USR, .thread = 1),
			    DOING(unit, select, mask, T1_OS, .thread = 1, .flags = KERNEL));
			if (!strcmp(row.cell[6], "TI"))
				expected = (modes & 5 ? 5 : 0) | (modes & 10 ? 10 : 0);
			if (!strcmp(row.cell[0], "ioq_active_entries"))
				expected = (modes & 3 ? 3 : 0) | (modes & 12 ? 12 : 0);
			if (!strcmp(row.cell[0], "uop_type"))
				expected = 0;
			assert_int_equal(drain((unsigned)cell_number(&row, 3)), expected);
		}
	fclose(file);
}

static uint64_t count_once(uint32_t escr, unsigned escr_select, unsigned n, unsigned select)
{
	poke(escr, EVENT(select, 1) | T0_USR);
	poke(CCCR + n, RUNNING(escr_select));
	run(1, DOING(escr & ~1, select, 1, 1), DOING(escr & ~1, select, 1, 2, .flags = KERNEL));
	return drain(n);
}

TEST(some_events_need_a_model_an_escr_or_a_companion)
{
	power_on_pentium4(.model = 2, .stepping = 6);
	assert_int_equal(count_once(FSB + 1, 6, 2, 0x1a), 0);
	assert_int_equal(count_once(FSB + 1, 6, 2, 0x03), 0);
	assert_int_equal(count_once(FSB, 6, 0, 0x03), 3);
	assert_int_equal(count_once(FSB + 1, 6, 2, 0x1a), 3);
	poke(FSB, EVENT(0x03, 3) | T0_USR);
	assert_int_equal(count_once(FSB + 1, 6, 2, 0x1a), 0);
	assert_int_equal(count_once(FSB, 6, 0, 0x1a), 0);

	power_on_pentium4(.model = 2, .stepping = 7);
	assert_int_equal(count_once(FSB + 1, 6, 2, 0x03), 1);
	assert_int_equal(count_once(BSU + 1, 7, 2, 0x05), 0);
	assert_int_equal(count_once(BSU, 7, 0, 0x06), 0);
	assert_int_equal(count_once(BSU + 1, 7, 2, 0x06), 0);
	assert_int_equal(count_once(BSU, 7, 0, 0x05), 1);
	assert_int_equal(count_once(BSU + 1, 7, 2, 0x06), 1);
	assert_int_equal(count_once(CRU0, 4, 12, 0x07), 0);
	power_on_pentium4(.model = 3);
	assert_int_equal(count_once(CRU0, 4, 12, 0x07), 1);
}

TEST(comparison_counts_cycles_and_edges)
{
	static const uint8_t rates[] = { 0, 3, 4, 4, 2, 15, 0 };
	static const uint64_t cases[][2] = {
		{ 0, 280 },
		{ EDGE | COMPLEMENT | ONE(22), 280 },
		{ ABOVE(3), 30 },
		{ ABOVE(3) | COMPLEMENT, 40 },
		{ ABOVE(3) | EDGE, 2 },
		{ ABOVE(3) | COMPLEMENT | EDGE, 3 },
		{ ABOVE(15), 0 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		power_on_pentium4(.model = 4);
		poke(BPU, EVENT(3, 1) | T0);
		poke(CCCR, RUNNING(0) | cases[i][0]);
		for (size_t j = 0; j < LENGTH(rates); j++)
			run(10, DOING(BPU, 3, 1, rates[j]));
		assert_int_equal(peek(COUNTER), cases[i][1]);
	}
	poke(CCCR, RUNNING(0));
	run(1, DOING(BPU, 3, 1, 9), DOING(BPU, 3, 1, 9));
	assert_int_equal(peek(COUNTER), 15);
}

TEST(the_always_true_comparison_needs_only_power_and_suitable_threads)
{
	const uint64_t always = ENABLE | ABOVE(15) | COMPLEMENT;

	for (unsigned threads = 1; threads <= 2; threads++)
		for (unsigned active = 0; active < 4; active++) {
			static const uint64_t expected[2][4] = { { 0, 0, 0, 10 },
								 { 1, 10, 100, 110 } };

			power_on_pentium4(.model = 4, .threads = threads);
			poke(CCCR + 12, always | active << 16);
			poke(CRU2 + 1, EVENT(0x0c, 0));
			run(1000, DOING(0, 0, 0, 0));
			poke(CRU2, EVENT(0x0c, 0));
			run_all(1, NULL, 0);
			run(10, DOING(0, 0, 0, 0, .flags = KERNEL));
			if (threads == 2)
				run(100, DOING(0, 0, 0, 0), DOING(0, 0, 0, 0, .thread = 1));
			assert_int_equal(peek(COUNTER + 12), expected[threads - 1][active]);
		}
}

static uint64_t play(const struct row *row, uint64_t mask, unsigned modes, uint64_t cycles)
{
	program(row, mask, modes);
	p4pmu_sim_play(rig.sim, cycles);
	return drain((unsigned)cell_number(row, 3));
}

TEST(the_workload_has_every_mask_in_proportion)
{
	FILE *file = open_data("sim/netburst/data/events.tsv");
	struct row row;

	while (read_row(file, &row)) {
		uint64_t masks = cell_number(&row, 5);

		if (!strcmp(row.cell[0], "instr_retired"))
			masks = 0x5; /* the others need tagging */
		for (uint64_t mask = 1; mask <= masks; mask <<= 1) {
			if (!(mask & masks) || !program(&row, mask, 0))
				continue;
			for (unsigned modes = 1; modes < 16; modes <<= 1) {
				uint64_t once = play(&row, mask, modes, 1000);

				assert_in_range(once, 1, 3000);
				assert_int_equal(play(&row, mask, modes, 7000000000),
						 once * 7000000);
			}
		}
		if (!strcmp(row.cell[0], "global_power_events")) {
			assert_int_equal(play(&row, 1, T0_USR, 5000), 4000);
			assert_int_equal(play(&row, 1, T1_OS, 5000), 1000);
		}
		if (!strcmp(row.cell[0], "instr_retired"))
			assert_in_range(play(&row, 3, T0, 1000), 500, 1500);
	}
	fclose(file);
}

TEST(the_workload_does_not_depend_on_how_it_is_cut_up)
{
	static const uint32_t watched[] = { COUNTER + 12, COUNTER + 14, COUNTER + 16, CCCR + 12,
					    CCCR + 14,	  CCCR + 16,	0x1da,	      0x680 };
	uint64_t seed = 1;

	for (int round = 0; round < 60; round++) {
		power_on_pentium4(.model = 4);
		poke(0x1d9, 1);
		poke(CRU0, EVENT(2, 3) | T0);
		poke(CRU0 + 1, EVENT(1, 1) | T0);
		poke(COUNTER + 12, MINUS(1 + random_below(&seed, 9000)));
		poke(COUNTER + 14, MINUS(1 + random_below(&seed, 9000)));
		poke(CCCR + 12, RUNNING(4));
		poke(CCCR + 14, STOPPED(4) | CASCADE | PMI_T0);
		poke(CCCR + 16, STOPPED(4) | CASCADE | (round % 2 ? ABOVE(1) | EDGE : 0));
		assert_same_play(&seed, 15000 + random_below(&seed, 9000), watched,
				 LENGTH(watched));
		assert_int_not_equal(peek(0x680), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bad_options_are_refused),
		cmocka_unit_test(a_bad_activity_changes_nothing),
		cmocka_unit_test(each_model_has_its_registers),
		cmocka_unit_test(reserved_bits_fault_and_threads_keep_their_own_debug_registers),
		cmocka_unit_test(an_escr_reaches_only_the_counters_wired_to_it),
		cmocka_unit_test(thread_specific_and_independent_events_filter_differently),
		cmocka_unit_test(some_events_need_a_model_an_escr_or_a_companion),
		cmocka_unit_test(comparison_counts_cycles_and_edges),
		cmocka_unit_test(the_always_true_comparison_needs_only_power_and_suitable_threads),
		cmocka_unit_test(the_workload_has_every_mask_in_proportion),
		cmocka_unit_test(the_workload_does_not_depend_on_how_it_is_cut_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
