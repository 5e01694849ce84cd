/* The NetBurst simulator: the three kinds of tagging, and PEBS. */
#include "netburst.h"

enum { FRONT_END = 0x08, REPLAY = 0x09, EXECUTION = 0x0c };

static void count_tagged(unsigned select, unsigned mask)
{
	poke(CRU2, EVENT(select, mask) | T0 | TAG(15));
	poke(CCCR + 16, RUNNING(5));
}

TEST(execution_tags_need_power_and_keep_apart)
{
	const activity uops[] = {
		DOING(FIRM, 0x08, 0x8000, 1),
		DOING(FIRM, 0x0c, 0x8000, 2),
		DOING(FIRM, 0x08, 0x8000, 4, .flags = BOGUS),
		DOING(FIRM, 0x08, 0x8000, 8, .flags = P4PMU_NETBURST_ACTIVITY_CANCELLED),
	};
	static const unsigned cases[][2] = { { 0x01, 1 }, { 0x02, 0 }, { 0x08, 2 },
					     { 0x09, 3 }, { 0x10, 4 }, { 0xff, 7 } };

	power_on_pentium4(.model = 4);
	poke(FIRM, EVENT(0x08, 0x8000) | T0 | TAG(1));
	poke(FIRM + 1, EVENT(0x0c, 0x8000) | T0 | TAG(8));
	count_tagged(EXECUTION, 0xff);
	run_all(1, uops, LENGTH(uops));
	assert_int_equal(drain(16), 0);
	poke(CCCR + 8, RUNNING(1));
	for (size_t i = 0; i < LENGTH(cases); i++) {
		count_tagged(EXECUTION, cases[i][0]);
		run_all(1, uops, LENGTH(uops));
		assert_int_equal(drain(16), cases[i][1]);
		assert_int_equal(drain(8), 13);
	}
	poke(FIRM, peek(FIRM) & ~ONE(4));
	run_all(1, uops, LENGTH(uops));
	assert_int_equal(drain(16), 2);
}

TEST(front_end_tags_move_instructions_to_the_tagged_mask)
{
	/* uop_type's mask; front_end_event; instr_retired's four masks */
	static const unsigned cases[][6] = {
		{ 0, 0, 5, 0, 3, 0 },
		{ 2, 2, 3, 2, 2, 1 },
		{ 4, 4, 1, 4, 3, 0 },
		{ 6, 6, 0, 5, 2, 1 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++)
		for (unsigned bit = 0; bit < 4; bit++) {
			power_on_pentium4(.model = 4);
			count_tagged(FRONT_END, 1);
			poke(RAT + 1, EVENT(2, cases[i][0]) | T0);
			poke(CRU0, EVENT(2, 1 << bit) | T0);
			poke(CCCR + 12, RUNNING(4));
			run(1, DOING(CRU0, 2, 1, 5), DOING(CRU0, 2, 4, 3), DOING(RAT, 2, 2, 2),
			    DOING(RAT, 2, 4, 4), DOING(RAT, 2, 2, 1, .flags = BOGUS));
			assert_int_equal(drain(16), cases[i][1]);
			assert_int_equal(drain(12), cases[i][2 + bit]);
		}
}

static const struct replay {
	uint32_t enable, matrix, escr, event;
	unsigned expected;
} replays[] = {
	{ 0x1000001, 1, 0, 0, 1 },
	{ 0x1000002, 1, 0, 0, 2 },
	{ 0x1000004, 1, 0, 0, 3 },
	{ 0x1000004, 2, 0, 0, 4 },
	{ 0x1000004, 3, 0, 0, 7 },
	{ 0x1018000, 0x10, 0, 0, 5 },
	{ 0x1000200, 1, MOB, EVENT(3, 0x30), 6 },
	{ 0x1000200, 1, MOB + 1, EVENT(3, 0x30), 6 },
	{ 0x1000400, 1, SAAT + 1, EVENT(4, 2), 8 },
	{ 0x1000400, 2, SAAT, EVENT(5, 2), 9 },
	/* Each of these lacks something. */
	{ 0x0000001, 1, 0, 0, 0 },
	{ 0x1000001, 2, 0, 0, 0 },
	{ 0x1008000, 0x10, 0, 0, 0 },
	{ 0x1000200, 1, 0, 0, 0 },
	{ 0x1000400, 1, SAAT, EVENT(4, 2), 0 },
	{ 0x1000400, 2, SAAT + 1, EVENT(5, 2), 0 },
};

#define REPLAYED(causes, kind) .replay_causes = (causes), .replay_kind = (kind)

TEST(replay_tags_follow_the_two_registers_and_the_companion)
{
	for (const struct replay *replay = replays; replay < replays + LENGTH(replays); replay++) {
		power_on_pentium4(.model = 4);
		poke(PEBS_ENABLE, replay->enable);
		poke(MATRIX_VERT, replay->matrix);
		if (replay->escr)
			poke(replay->escr, replay->event | T0);
		poke(CCCR + 0, RUNNING(2));
		poke(CCCR + 8, RUNNING(2));
		count_tagged(REPLAY, 1);
		run(1, DOING(0, 0, 0, 1, REPLAYED(1, 1)), DOING(0, 0, 0, 2, REPLAYED(2, 1)),
		    DOING(0, 0, 0, 3, REPLAYED(4, 1)), DOING(0, 0, 0, 4, REPLAYED(4, 2)),
		    DOING(0, 0, 0, 5, REPLAYED(0x18000, 0x10)),
		    DOING(MOB, 3, 0x10, 6, REPLAYED(0x200, 1)),
		    DOING(SAAT, 4, 2, 8, REPLAYED(0x400, 1)),
		    DOING(SAAT, 5, 2, 9, REPLAYED(0x400, 2)),
		    DOING(0, 0, 0, 1, .flags = BOGUS, REPLAYED(1, 1)));
		assert_int_equal(drain(16), replay->expected);
		for (unsigned mask = 1; mask <= 2; mask++) {
			count_tagged(REPLAY, mask);
			p4pmu_sim_play(rig.sim, 1000);
			assert_int_equal(drain(16) > 0, replay->expected > 0);
		}
	}
}

static void assert_played(unsigned select, unsigned mask)
{
	count_tagged(select, mask);
	p4pmu_sim_play(rig.sim, 1000);
	uint64_t once = drain(16);
	assert_in_range(once, 1, 500);
	p4pmu_sim_play(rig.sim, 1000000);
	assert_int_equal(drain(16), 1000 * once);
}

TEST(the_workload_feeds_the_other_recipes)
{
	static const unsigned selects[] = { 0x08, 0x0c, 0x0a, 0x0e, 0x02, 0x1a, 0x04, 0x2e };

	power_on_pentium4(.model = 4);
	poke(CCCR + 8, RUNNING(1));
	for (size_t i = 0; i < LENGTH(selects); i++) {
		poke(FIRM, EVENT(selects[i], selects[i] == 0x2e ? 0x18 : 0x8000) | T0 | TAG(2));
		assert_played(EXECUTION, 0x02);
		assert_played(EXECUTION, 0x20);
	}
	for (unsigned mask = 2; mask <= 4; mask += 2) {
		poke(RAT, EVENT(2, mask) | T0);
		assert_played(FRONT_END, 1);
		assert_played(FRONT_END, 2);
	}
}

/* The guest's memory: 1024 bytes, repeated all over the address space but for one hole. */
enum { DS = 0x10000, BUFFER = 0x10100, HOLE = 0x20000 };
static uint8_t guest[1024];

static int copy(void *context, uint64_t address, void *bytes, size_t size, int write)
{
	uint8_t *ram = context, *theirs = bytes;

	if (address >> 16 == HOLE >> 16)
		return -1;
	for (size_t i = 0; i < size; i++)
		if (write)
			ram[(address + i) % sizeof guest] = theirs[i];
		else
			theirs[i] = ram[(address + i) % sizeof guest];
	return 0;
}

static void snapshot(void *context, unsigned thread, uint64_t registers[18])
{
	(void)context;
	for (unsigned i = 2; i < 18; i++)
		registers[i] = ONE(40) + 0x100 * thread + i;
}

static uint64_t guest_word(uint64_t address, unsigned width)
{
	uint64_t value = 0;

	while (width--)
		value = value << 8 | guest[(address + width) % sizeof guest];
	return value;
}

/* Sample L1 load misses on thread 1, every tenth. */
static void boot_sampling(unsigned width, unsigned errata, uint64_t base, uint64_t size)
{
	const uint64_t fields[] = { base, base, base + size, base + (width == 8 ? 288 : 80) };

	memset(guest, 0, sizeof guest);
	for (unsigned i = 0; i < 4 * width; i++)
		guest[4 * width + i] = (uint8_t)(fields[i / width] >> 8 * (i % width));
	for (unsigned i = 0; i < 8; i++)
		guest[8 * width + i] = (uint8_t)(MINUS(9) >> 8 * i);
	power_on_pentium4(.model = 4, .threads = 2, .errata = errata, .context = guest,
			  .memory = copy, .snapshot = snapshot,
			  .flags = width == 8 ? P4PMU_NETBURST_SIM_DS64 : 0);
	assert_true(takes_on(1, 0x600, DS));
	assert_true(takes_on(1, PEBS_ENABLE, 0x3000001));
	poke(MATRIX_VERT, 1);
	poke(CRU2 + 1, EVENT(REPLAY, 1) | T1_USR);
	poke(COUNTER + 17, MINUS(9));
	poke(CCCR + 17, RUNNING(5));
}

#define MISSES DOING(0, 0, 0, 1, .thread = 1, REPLAYED(1, 1))

TEST(pebs_fills_its_buffer_in_both_layouts)
{
	for (unsigned width = 4; width <= 8; width += 4) {
		unsigned record = width == 8 ? 144 : 40;

		boot_sampling(width, 0, BUFFER, 3 * record + 1);
		assert_false(peek(0x1a0) & ONE(12));
		p4pmu_netburst_sim_branch(rig.sim, 1, 0x1000, 0x2000);
		run(19, MISSES);
		assert_int_equal(guest_word(DS + 5 * width, width), BUFFER + record);
		assert_int_equal(guest_word(BUFFER + width, width), 0x2000);
		assert_int_equal(guest_word(BUFFER + record - width, width),
				 width == 8 ? ONE(40) + 0x111 : 0x109);
		assert_false(interrupted(1));
		run(1, MISSES);
		assert_true(interrupted(1));
		assert_int_equal(peek(COUNTER + 17), MINUS(9));
		assert_false(peek(CCCR + 17) & OVF);
		run(1000000000, MISSES);
		assert_int_equal(guest_word(DS + 5 * width, width), BUFFER + 3 * record);
		assert_int_equal(peek(COUNTER + 17), 1000000000 - 19);
	}
}

TEST(pebs_needs_its_switch_its_event_and_mapped_memory)
{
	for (unsigned fault = 0; fault < 4; fault++) {
		boot_sampling(4, 0, fault == 0 ? HOLE : BUFFER, 400);
		if (fault == 1)
			assert_true(takes_on(1, 0x600, HOLE));
		if (fault == 2)
			poke(PEBS_ENABLE, 0x3000001);
		if (fault == 3)
			poke(CRU2 + 1, EVENT(0x06, 1) | T1_USR);
		run(50, MISSES, DOING(CRU2, 0x06, 1, 1, .thread = 1));
		assert_int_equal(guest_word(DS + 20, 4), guest_word(DS + 16, 4));
		assert_int_equal(peek(COUNTER + 17), 41);
	}
}

TEST(pebs_overruns_a_ragged_buffer_at_the_top_only_with_the_erratum)
{
	for (unsigned on = 0; on < 2; on++)
		for (unsigned spare = 0; spare < 2; spare++) {
			boot_sampling(4, on * P4PMU_NETBURST_SIM_PEBS_OVERRUN, 0xffffffa0,
				      80 + spare);
			run(30, MISSES);
			assert_int_equal(guest_word(0xffffffa0 + 80 + 8, 4),
					 on && spare ? 0x102 : 0);
		}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(execution_tags_need_power_and_keep_apart),
		cmocka_unit_test(front_end_tags_move_instructions_to_the_tagged_mask),
		cmocka_unit_test(replay_tags_follow_the_two_registers_and_the_companion),
		cmocka_unit_test(the_workload_feeds_the_other_recipes),
		cmocka_unit_test(pebs_fills_its_buffer_in_both_layouts),
		cmocka_unit_test(pebs_needs_its_switch_its_event_and_mapped_memory),
		cmocka_unit_test(pebs_overruns_a_ragged_buffer_at_the_top_only_with_the_erratum),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
