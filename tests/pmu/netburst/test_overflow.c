/* Presets, interrupts, cascades, PEBS, the branch stack and the errata, on the simulator. */
#include "netburst_test.h"

#define INTERRUPTS OPTIONS(driver, .flags = P4PMU_DRIVER_INTERRUPTS)

static int serve(void)
{
	return p4pmu_driver_interrupt(rig.driver, NULL, &rig.why);
}

/* How many interrupts were the driver's, over many short batches. */
static int interrupts_in(uint8_t thread, int batches)
{
	int served = 0;

	for (; batches; batches--) {
		work_on(thread, 7);
		if (p4pmu_sim_take_interrupt(rig.sim, thread))
			served += serve();
	}
	return served;
}

TEST(a_period_interrupts_on_time_and_loses_no_count_whatever_the_errata)
{
	static const uint32_t errata[] = { 0, P4PMU_NETBURST_SIM_UNFLAGGED_OVERFLOW,
					   P4PMU_NETBURST_SIM_LIVE_WRITE,
					   P4PMU_NETBURST_SIM_LOST_CARRY };

	for (size_t i = 0; i < LENGTH(errata); i++) {
		power_on_pentium4(.model = 2, .errata = errata[i]);
		begin("cycles,instructions:period=1000", INTERRUPTS);
		assert_int_equal(peek(0x30c), (UINT64_C(1) << 40) - 1000);
		assert_int_equal(interrupts_in(0, 1010), 21);
		assert_exact(0, 7070);
		assert_exact(1, 21210);
	}
}

TEST(with_the_flag_clear_the_counter_s_sign_says_whose_interrupt_it_is)
{
	uint32_t events[P4PMU_MAX_OVERFLOWS];
	struct p4pmu_access log[16];

	power_on_pentium4(.model = 2);
	begin("cycles,instructions:period=4096", INTERRUPTS);
	poke(0x30c, 0xffffffff00);
	p4pmu_sim_log(rig.sim, log, LENGTH(log));
	assert_int_equal(serve(), 0);
	for (size_t i = 0; i < p4pmu_sim_access_count(rig.sim); i++)
		assert_int_equal(log[i].flags, 0);
	p4pmu_sim_log(rig.sim, NULL, 0);
	poke(0x30c, 0x0000000005);
	assert_int_equal(p4pmu_driver_interrupt(rig.driver, events, NULL), 1);
	assert_int_equal(events[0], 1);
	assert_int_equal(peek(0x30c), 0xfffffff005);
	assert_exact(1, 4101);
	/* The sign is bit 39 alone. */
	poke(0x30c, 0x8000000000);
	assert_int_equal(serve(), 0);
	poke(0x30c, 0x7fffffffff);
	assert_int_equal(serve(), 1);
}

TEST(a_read_leaves_a_pending_overflow_to_the_handler)
{
	power_on_pentium4(.model = 2);
	begin("cycles:period=100", INTERRUPTS);
	work(250);
	assert_exact(0, 250);
	assert_int_equal(p4pmu_driver_stop(rig.driver, NULL), 0);
	assert_int_equal(serve(), 1);
	assert_int_equal(peek(0x360), 0x0403c000);
	assert_int_equal(peek(0x300), (UINT64_C(1) << 40) - 50);
	assert_int_equal(serve(), 0);
}

TEST(forced_overflows_are_not_taken_for_wraps)
{
	power_on_pentium4(.model = 2);
	begin("tc_misc:force_ovf", DEFAULTS(driver));
	work(5);
	assert_exact(0, 5);
}

TEST(erratum_o8_a_live_counter_is_written_twice)
{
	power_on_pentium4(.model = 2, .errata = P4PMU_NETBURST_SIM_LIVE_WRITE);
	begin("instructions", DEFAULTS(driver));
	work(10);
	assert_exact(0, 30);
	poke(0x30c, 0);
	assert_int_equal(peek(0x30c), UINT64_C(1) << 32); /* what one write would do */
}

TEST(erratum_o9_a_carry_that_stopping_loses_is_put_back)
{
	power_on_pentium4(.model = 2, .errata = P4PMU_NETBURST_SIM_LOST_CARRY);
	begin("cycles", DEFAULTS(driver));
	work(UINT64_C(1) << 32);
	assert_int_equal(p4pmu_driver_stop(rig.driver, NULL), 0);
	assert_exact(0, UINT64_C(1) << 32);
	assert_int_equal(p4pmu_driver_start(rig.driver, NULL), 0);
	work(UINT64_C(1) << 32);
	poke(0x360, 0x3c000);
	assert_int_equal(peek(0x300), UINT64_C(1) << 32); /* what a bare stop would do */
}

TEST(counter_1_is_avoided_because_it_may_not_start)
{
	struct p4pmu_plan_options allowed = { .size = sizeof allowed,
					      .flags = P4PMU_PLAN_ALLOW_COUNTER1 };

	for (int allow = 0; allow < 2; allow++) {
		power_on_pentium4(.model = 2, .errata = P4PMU_NETBURST_SIM_DEAD_COUNTER1);
		begin("cycles:u,cycles:u", OPTIONS(driver, .plan = allow ? &allowed : NULL));
		work(10);
		assert_exact(1, allow ? 0 : 10);
	}
}

TEST(thread_1_is_polled_on_the_stepping_where_it_cannot_interrupt)
{
	for (uint32_t stepping = 3; stepping <= 4; stepping++) {
		power_on_pentium4(.model = 4, .stepping = stepping, .threads = 2,
				  .errata = stepping == 4 ? P4PMU_NETBURST_SIM_DEAD_PMI_T1 : 0);
		p4pmu_sim_port(rig.sim, 1, &rig.port);
		begin("cycles:period=100", INTERRUPTS);
		assert_int_equal(reading(0).flags, stepping == 4 ? P4PMU_COUNT_IS_POLLED : 0);
		assert_int_equal(interrupts_in(1, 20), stepping == 3);
		assert_int_equal(serve(), stepping == 4);
	}
}

TEST(a_cascade_starts_its_second_counter_at_the_overflow)
{
	static const char *const lists[] = {
		"instructions:period=300,instructions:cascade",
		"instructions:period=300:counter=16,instructions:cascade:counter=12",
		"instructions:period=300:counter=14,instructions:cascade:counter=16"
	};

	for (size_t i = 0; i < LENGTH(lists); i++) {
		power_on_pentium4(.model = 4);
		begin(lists[i], INTERRUPTS);
		work(99);
		assert_exact(1, 0);
		work(51);
		assert_int_equal(serve(), 0);
		assert_int_equal(p4pmu_driver_stop(rig.driver, NULL), 0);
		work(1000);
		assert_int_equal(p4pmu_driver_start(rig.driver, NULL), 0);
		work(50);
		assert_exact(0, 600);
		assert_exact(1, 300);
		assert_int_equal(p4pmu_driver_reset(rig.driver, NULL), 0);
		work(99);
		assert_exact(1, 0);
	}
}

TEST(a_cascaded_counter_is_polled_where_it_cannot_interrupt)
{
	static const uint32_t chips[][3] = { { 2, 0, 1 }, { 1, 10, 1 }, { 1, 9, 0 }, { 3, 0, 0 } };

	for (size_t i = 0; i < LENGTH(chips); i++) {
		bool silent = chips[i][2];
		power_on_pentium4(.model = chips[i][0], .stepping = chips[i][1],
				  .errata = silent ? P4PMU_NETBURST_SIM_SILENT_CASCADE : 0);
		begin("tc_misc:period=50,tc_misc:cascade:period=50", INTERRUPTS);
		assert_int_equal(reading(1).flags, silent ? P4PMU_COUNT_IS_POLLED : 0);
		assert_int_equal(interrupts_in(0, 20), !silent);
		assert_int_equal(serve(), silent);
	}
}

/* A guest's memory: the debug store's header, then its buffer. */
static struct guest {
	uint64_t base;
	uint8_t bytes[P4PMU_NETBURST_DS_SIZE + 1024];
	uint64_t records, highest_write;
} guest;

static int guest_memory(void *context, uint64_t address, void *bytes, size_t size, int write)
{
	uint64_t offset = address - guest.base;

	(void)context;
	if (write && offset + size > guest.highest_write)
		guest.highest_write = offset + size;
	if (offset + size > sizeof guest.bytes)
		return 1;
	memcpy(write ? guest.bytes + offset : bytes, write ? bytes : guest.bytes + offset, size);
	return 0;
}

static void guest_state(void *context, unsigned thread, uint64_t registers[18])
{
	(void)context, (void)thread;
	for (unsigned i = 0; i < 18; i++)
		registers[i] = UINT64_C(0x500000000) + 0x100 * guest.records + i;
	guest.records++;
}

static void sample_misses(struct p4pmu_netburst_ds *ds, uint64_t base, uint32_t errata,
			  uint64_t cycles)
{
	static const struct p4pmu_netburst_activity miss = { .rate = 1,
							     .replay_causes = 1,
							     .replay_kind = 1 };
	power_on_pentium4(.model = 4, .errata = errata,
			  .flags = ds->wide ? P4PMU_NETBURST_SIM_DS64 : 0, .memory = guest_memory,
			  .snapshot = guest_state);
	guest = (struct guest){ .base = base };
	ds->size = sizeof *ds;
	ds->period = 100;
	ds->buffer_address = base + P4PMU_NETBURST_DS_SIZE;
	assert_ok(p4pmu_netburst_ds_init(ds, guest.bytes, &rig.why), rig.why);
	assert_int_equal(try_open("L1-dcache-load-misses:p:period=100", DEFAULTS(driver)),
			 P4PMU_E_UNSUPPORTED);
	begin("L1-dcache-load-misses:p:period=100",
	      OPTIONS(driver, .flags = P4PMU_DRIVER_INTERRUPTS, .ds_area = base));
	assert_int_equal(p4pmu_netburst_sim_advance(rig.sim, &miss, 1, cycles), 0);
}

TEST(pebs_records_come_back_in_both_sizes)
{
	const uint8_t *buffer = guest.bytes + P4PMU_NETBURST_DS_SIZE;
	struct p4pmu_netburst_pebs record;

	for (uint32_t wide = 0; wide < 2; wide++) {
		struct p4pmu_netburst_ds ds = { .wide = wide,
						.buffer_size = 1024,
						.interrupt_records = 3 };
		uint64_t high = wide ? UINT64_C(0x500000000) : 0;
		sample_misses(&ds, 0x10000, 0, 250);
		assert_false(p4pmu_sim_take_interrupt(rig.sim, 0));
		sample_misses(&ds, 0x10000, 0, 350);
		assert_true(p4pmu_sim_take_interrupt(rig.sim, 0));
		assert_int_equal(serve(), 0);
		for (size_t i = 0; i < 3; i++) {
			assert_int_equal(
				p4pmu_netburst_pebs_decode(&ds, guest.bytes, buffer, i, &record),
				1);
			assert_int_equal(record.flags, high + 0x100 * i);
			assert_int_equal(record.ip, high + 0x100 * i + 1);
			assert_int_equal(record.registers[7], high + 0x100 * i + 9);
			assert_int_equal(record.registers[15], wide ? high + 0x100 * i + 17 : 0);
		}
		assert_int_equal(p4pmu_netburst_pebs_decode(&ds, guest.bytes, buffer, 3, &record),
				 0);
		assert_int_equal(reading(0).state, P4PMU_COUNT_UNRELIABLE);
		assert_int_equal(reading(0).count, 0);
		assert_int_equal(p4pmu_driver_close(rig.driver, NULL), 0);
		assert_int_equal(peek(0x600) | peek(0x3f1), 0);
		guest.bytes[wide ? 40 : 20]++;
		assert_int_equal(p4pmu_netburst_pebs_decode(&ds, guest.bytes, buffer, 0, &record),
				 P4PMU_E_CORRUPT);
	}
}

TEST(erratum_p79_no_record_is_written_past_the_buffer)
{
	struct p4pmu_netburst_ds ds = { .buffer_size = 5 * 40 + 1 };

	sample_misses(&ds, UINT32_MAX - P4PMU_NETBURST_DS_SIZE - 5 * 40 - 7,
		      P4PMU_NETBURST_SIM_PEBS_OVERRUN, 2000);
	assert_int_equal(guest.highest_write, P4PMU_NETBURST_DS_SIZE + 5 * 40);
}

TEST(a_debug_store_that_cannot_work_is_refused)
{
	const struct p4pmu_netburst_ds good = { sizeof good, 0, 0x1000, 400, 100, 0 };
	struct p4pmu_netburst_ds bad[] = { good, good, good, good, good };

	bad[0].buffer_size = 119;
	bad[1].interrupt_records = 10;
	bad[2].buffer_address = 0x1002;
	bad[3].buffer_address = UINT32_MAX - 399;
	bad[4].period = 1;
	assert_int_equal(p4pmu_netburst_ds_init(&good, guest.bytes, NULL), 0);
	for (size_t i = 0; i < LENGTH(bad); i++)
		assert_int_equal(p4pmu_netburst_ds_init(&bad[i], guest.bytes, NULL),
				 P4PMU_E_ARGUMENT);
}

TEST(both_branch_stacks_come_back_newest_first)
{
	struct p4pmu_plan_options plan = { .size = sizeof plan, .branch_filter = P4PMU_BRANCH_ANY };
	struct p4pmu_branch branches[P4PMU_MAX_BRANCHES];

	for (uint32_t model = 2; model <= 3; model++) {
		int depth = model == 2 ? 4 : 16;

		power_on_pentium4(.model = model);
		begin("cycles", OPTIONS(driver, .plan = &plan));
		for (int taken = 1; taken <= 21; taken++) {
			p4pmu_netburst_sim_branch(rig.sim, 0, 0x1000 + (unsigned)taken,
						  0x2000 + (unsigned)taken);
			int count =
				p4pmu_driver_branches(rig.driver, branches, LENGTH(branches), NULL);

			assert_int_equal(count, taken < depth ? taken : depth);
			for (int i = 0; i < count; i++) {
				assert_int_equal(branches[i].from, 0x1000 + taken - i);
				assert_int_equal(branches[i].to, 0x2000 + taken - i);
			}
		}
		assert_int_equal(p4pmu_driver_branches(rig.driver, branches, 2, NULL), 2);
		assert_int_equal(p4pmu_driver_branches(rig.driver, NULL, 2, NULL),
				 P4PMU_E_ARGUMENT);
		assert_int_equal(p4pmu_driver_close(rig.driver, NULL), 0);
		begin("cycles", DEFAULTS(driver));
		assert_int_equal(p4pmu_driver_read(rig.driver, NULL, 1, NULL), P4PMU_E_ARGUMENT);
		assert_int_equal(
			p4pmu_driver_read(rig.driver, (struct p4pmu_count[2]){ { 0 } }, 2, NULL),
			P4PMU_E_ARGUMENT);
		assert_int_equal(p4pmu_driver_branches(rig.driver, branches, 2, NULL),
				 P4PMU_E_ARGUMENT);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_period_interrupts_on_time_and_loses_no_count_whatever_the_errata),
		cmocka_unit_test(with_the_flag_clear_the_counter_s_sign_says_whose_interrupt_it_is),
		cmocka_unit_test(a_read_leaves_a_pending_overflow_to_the_handler),
		cmocka_unit_test(forced_overflows_are_not_taken_for_wraps),
		cmocka_unit_test(erratum_o8_a_live_counter_is_written_twice),
		cmocka_unit_test(erratum_o9_a_carry_that_stopping_loses_is_put_back),
		cmocka_unit_test(counter_1_is_avoided_because_it_may_not_start),
		cmocka_unit_test(thread_1_is_polled_on_the_stepping_where_it_cannot_interrupt),
		cmocka_unit_test(a_cascade_starts_its_second_counter_at_the_overflow),
		cmocka_unit_test(a_cascaded_counter_is_polled_where_it_cannot_interrupt),
		cmocka_unit_test(pebs_records_come_back_in_both_sizes),
		cmocka_unit_test(erratum_p79_no_record_is_written_past_the_buffer),
		cmocka_unit_test(a_debug_store_that_cannot_work_is_refused),
		cmocka_unit_test(both_branch_stacks_come_back_newest_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
