/* The msr backend on a scripted Linux whose devices are the threads of one simulated core. */
#include "pmu/netburst/netburst_test.h"
#include "support/handles.h"

#include "backend/msr/msr.h"

static struct fake *fake;

static void boot(void)
{
	power_on_pentium4(.model = 4, .threads = 2);
	fake = fake_new(PRESCOTT);
	fake->process_id = 100;
	fake_msr_devices(fake, rig.sim);
}

static int open_on(struct p4pmu_counters **counters, const char *cpus, const char *list)
{
	return fake_try(fake, counters, list,
			OPTIONS(counters, .backend = P4PMU_BACKEND_MSR,
				.scope = SCOPE(.kind = P4PMU_SCOPE_CPUS, .cpus = cpus)));
}

static struct p4pmu_count first_count(struct p4pmu_counters *counters)
{
	struct p4pmu_count count = { 0 };

	assert_int_equal(p4pmu_counters_read(counters, &count, 1, NULL), 0);
	return count;
}

static void assert_left_clean(void)
{
	uint64_t value;

	p4pmu_sim_fail_access(rig.sim, 0);
	for (uint32_t address = 0x300; address <= 0x3f2; address++)
		if (!rig.port.read(rig.port.context, address, &value))
			assert_int_equal(value, 0);
	fake_assert_idle(fake);
}

TEST(a_missing_device_a_denied_one_and_locked_writes_get_three_diagnoses)
{
	static const struct {
		int open_error, write_error, code;
		const char *cause, *cure;
	} faults[] = {
		{ ENOENT, 0, P4PMU_E_NO_DEVICE, "/dev/cpu/1/msr is not there", "modprobe msr" },
		{ EACCES, 0, P4PMU_E_PERMISSION, "by its mode", "CAP_SYS_RAWIO" },
		{ EPERM, 0, P4PMU_E_PERMISSION, "want of CAP_SYS_RAWIO", "root" },
		{ 0, EPERM, P4PMU_E_LOCKDOWN, "lockdown", "allow_writes" },
		{ 0, ENXIO, P4PMU_E_NO_DEVICE, "offline", "CPU 1" },
		{ EMFILE, 0, P4PMU_E_RESOURCES, "open the msr device", "ulimit" },
	};
	struct p4pmu_counters *counters;

	for (size_t i = 0; i < LENGTH(faults); i++) {
		boot();
		fake->devices[1].file->error = faults[i].open_error;
		fake->write_error = faults[i].write_error;
		assert_int_equal(open_on(&counters, "1", "cycles"), faults[i].code);
		assert_int_equal(fake->why.os_error, faults[i].open_error + faults[i].write_error);
		assert_contains(fake->why.message, faults[i].cause);
		assert_contains(fake->why.message, faults[i].cure);
		assert_left_clean();
	}
}

TEST(a_processor_without_tables_is_never_touched)
{
	enum { PENTIUM_M = 0x6d8, UNKNOWN_PENTIUM_4 = 0xf51, K10 = 0x100f42 };
	static const uint32_t signatures[] = { PENTIUM_M, UNKNOWN_PENTIUM_4, K10 };
	struct p4pmu_counters *counters;

	for (size_t i = 0; i < LENGTH(signatures); i++) {
		boot();
		fake->leaves[1][0] = signatures[i];
		fake->amd = signatures[i] == K10;
		fake->intel = !fake->amd;
		assert_int_equal(open_on(&counters, "0", "cycles"), P4PMU_E_UNSUPPORTED);
		assert_int_equal(p4pmu_sim_access_count(rig.sim), 0);
	}
}

TEST(users_on_sibling_cpus_keep_out_of_each_other_even_while_stopped)
{
	struct p4pmu_counters *first, *second, *third;
	char notes[256];

	boot();
	assert_int_equal(open_on(&first, "1", "instructions:counter=12"), 0);
	assert_int_equal(open_on(&second, "0", "instructions"), 0);
	assert_int_equal(open_on(&third, "0", "branch-misses"), P4PMU_E_CONFLICT);
	assert_contains(fake->why.message, "other msr users");
	p4pmu_counters_notes(second, NULL, notes, sizeof notes);
	assert_contains(notes, "left alone: IQ_COUNTER0");
	assert_int_equal(p4pmu_counters_start(first, NULL) | p4pmu_counters_start(second, NULL), 0);
	work_on(0, 10);
	work_on(1, 200);
	assert_int_equal(first_count(first).count, 600);
	assert_int_equal(p4pmu_counters_close(first, NULL), 0);
	assert_int_equal(open_on(&third, "0", "branch-misses"), 0);
	work_on(0, 10);
	assert_int_equal(first_count(second).count, 60);
	assert_int_equal(first_count(second).state, P4PMU_COUNT_EXACT);
	assert_int_equal(p4pmu_counters_close(second, NULL) | p4pmu_counters_close(third, NULL), 0);
	assert_left_clean();
}

/* The locked bytes of the core's file, which is the device of CPU 0. */
static const char *locked_bytes(void)
{
	static char text[4 * LOCK_BYTES + 1];

	text[0] = '\0';
	for (unsigned byte = 0; byte < LOCK_BYTES; byte++) {
		assert_int_equal(fake->devices[1].lock_holders[byte], 0);
		if (fake->devices[0].lock_holders[byte])
			append(text, "%s%u", text[0] ? " " : "", byte);
	}
	return text;
}

/* The numbers are literal because other releases lock them too. */
TEST(the_lock_bytes_are_those_of_every_release)
{
	static const struct {
		const char *event, *bytes;
	} cases[] = {
		{ "instructions:counter=14", "15 90" },
		{ "memory_loads", "15 16 94 108 112" },
		{ "memory_stores", "15 16 94 108 113" },
		{ "packed_SP_retired", "11 15 70 108 115" },
		{ "split_load_retired", "11 15 80 108 111" },
	};
	struct p4pmu_counters *counters;

	for (size_t i = 0; i < LENGTH(cases); i++) {
		boot();
		assert_int_equal(open_on(&counters, "1", cases[i].event), 0);
		assert_string_equal(locked_bytes(), cases[i].bytes);
		assert_int_equal(fake->first_locked_byte, 0);
		assert_int_equal(p4pmu_counters_close(counters, NULL), 0);
		assert_string_equal(locked_bytes(), "");
	}
}

TEST(bytes_that_another_release_holds_are_planned_around)
{
	enum { STRANGER = 1, COUNTER12 = 13, CRU_ESCR0 = 89, CRU_ESCR1 = 90, UNTAGGED = 114 };
	struct p4pmu_counters *counters;

	boot();
	fake->devices[0].lock_holders[COUNTER12] = STRANGER;
	assert_int_equal(open_on(&counters, "0", "instructions:counter=12"), P4PMU_E_CONFLICT);
	assert_int_equal(open_on(&counters, "0", "instructions"), 0);
	assert_string_equal(locked_bytes(), "13 14 89");
	assert_int_equal(p4pmu_counters_close(counters, NULL), 0);

	boot();
	fake->devices[0].lock_holders[CRU_ESCR0] = STRANGER;
	assert_int_equal(open_on(&counters, "0", "instructions"), 0);
	assert_string_equal(locked_bytes(), "15 89 90");
	assert_int_equal(p4pmu_counters_close(counters, NULL), 0);
	fake->devices[0].lock_holders[CRU_ESCR1] = STRANGER;
	assert_int_equal(open_on(&counters, "0", "instructions"), P4PMU_E_CONFLICT);

	boot();
	fake->devices[0].lock_holders[UNTAGGED] = STRANGER;
	assert_int_equal(open_on(&counters, "0", "memory_loads"), P4PMU_E_CONFLICT);
	assert_left_clean();
}

TEST(both_threads_of_a_core_share_one_plan)
{
	struct p4pmu_counters_info info = { .size = sizeof info };
	struct p4pmu_counters *counters;

	boot();
	assert_int_equal(
		open_on(&counters, NULL,
			"instructions,cycles,branches,branch-misses,cache-references,cache-misses"),
		0);
	p4pmu_counters_describe(counters, &info);
	assert_int_equal(info.passes, 1);
	assert_int_equal(p4pmu_counters_start(counters, NULL), 0);
	work_on(0, 10);
	work_on(1, 200);
	assert_int_equal(first_count(counters).count, 630);
	assert_int_equal(p4pmu_counters_close(counters, NULL), 0);
	assert_left_clean();
}

static int count_in_two_passes(struct p4pmu_error *why)
{
	struct p4pmu_counters *counters;
	struct p4pmu_count count;
	int status = open_on(&counters, "1", "memory_loads,memory_stores,cycles");

	if (!status && !(status = p4pmu_counters_start(counters, why)) &&
	    !(status = p4pmu_counters_select(counters, 1, why)) &&
	    !(status = p4pmu_counters_reset(counters, why)) &&
	    !(status = p4pmu_counters_read(counters, &count, 1, why)))
		status = p4pmu_counters_stop(counters, why);
	assert_int_equal(p4pmu_counters_close(counters, NULL), 0);
	return status;
}

TEST(whichever_access_or_lock_fails_nothing_is_left_behind)
{
	unsigned reported = 0;

	boot();
	assert_int_equal(count_in_two_passes(&fake->why), 0);
	uint64_t accesses = p4pmu_sim_access_count(rig.sim);
	for (uint64_t failing = 1; failing <= accesses; failing++) {
		boot();
		p4pmu_sim_fail_access(rig.sim, failing);
		if (count_in_two_passes(&fake->why)) {
			assert_int_equal(fake->why.os_error, EIO);
			assert_contains(fake->why.message, "CPU 1: ");
			reported++;
		}
		assert_left_clean();
	}
	assert_true(reported > 100);
	for (unsigned failing = 1; failing <= 6; failing++) {
		boot();
		fake->fail_in = failing;
		fake->fail_with = ENOLCK;
		assert_int_equal(count_in_two_passes(&fake->why), P4PMU_E_SYSTEM);
		assert_left_clean();
	}
}

static void note_counter(void *text, const struct p4pmu_busy_counter *counter)
{
	static char line[64];

	snprintf(line, sizeof line, "%s %u %u;", counter->name, counter->owner, counter->cleared);
	memcpy(strchr(text, 0), line, strlen(line) + 1);
}

TEST(a_reset_clears_what_nobody_owns_and_the_rest_only_by_force)
{
	struct p4pmu_counters *live;
	char found[256] = "";

	boot();
	assert_int_equal(open_on(&live, "0", "instructions:counter=14"), 0);
	assert_int_equal(p4pmu_counters_start(live, NULL), 0);
	poke(0x360, 0x0403d000); /* the watchdog's, with an interrupt */
	poke(0x36c, 0x39000);
	struct p4pmu_counters *refused;
	assert_int_equal(open_on(&refused, "0", "branch-misses"), P4PMU_E_CONFLICT);
	assert_contains(fake->why.message, "was killed");
	assert_int_equal(open_on(&refused, "0", "cycles"), 0);
	char notes[512];
	p4pmu_counters_notes(refused, NULL, notes, sizeof notes);
	assert_contains(notes, "was killed");
	assert_int_equal(p4pmu_counters_close(refused, NULL), 0);

	struct sweep sweep = { CLEAR_ABANDONED, note_counter, found };
	assert_int_equal(p4pmu_msr_sweep(&fake->os, NULL, &sweep, NULL), 0);
	assert_string_equal(found, "BPU_COUNTER0 2 0;IQ_COUNTER0 0 1;IQ_COUNTER2 1 0;");
	assert_int_equal(peek(0x360), 0x0403d000);
	assert_int_equal(peek(0x36c), 0);
	work(10);
	assert_int_equal(first_count(live).count, 30);
	assert_int_equal(first_count(live).state, P4PMU_COUNT_EXACT);

	sweep = (struct sweep){ .clear = CLEAR_ALL };
	assert_int_equal(p4pmu_msr_sweep(&fake->os, "1", &sweep, NULL), 0);
	assert_int_equal(first_count(live).flags, P4PMU_DOUBT_REGISTERS);
	assert_int_equal(p4pmu_counters_close(live, NULL), 0);
	assert_left_clean();
	assert_int_equal(p4pmu_host_reset(NULL, 2, NULL, NULL, NULL), P4PMU_E_ARGUMENT);
}

TEST(a_forked_child_reads_and_closes_without_writing_a_register)
{
	struct p4pmu_counters *counters;
	struct p4pmu_access log[64];

	boot();
	assert_int_equal(open_on(&counters, "0", "instructions"), 0);
	assert_int_equal(p4pmu_counters_start(counters, NULL), 0);
	work((UINT64_C(1) << 40) / 3 + 1); /* the parent needs the flag of this wrap */
	fake->process_id++;
	p4pmu_sim_log(rig.sim, log, LENGTH(log));
	assert_true(first_count(counters).flags & P4PMU_DOUBT_REGISTERS);
	assert_int_equal(p4pmu_counters_close(counters, NULL), 0);
	assert_in_range(p4pmu_sim_access_count(rig.sim), 1, LENGTH(log));
	for (size_t i = 0; i < p4pmu_sim_access_count(rig.sim); i++)
		assert_int_equal(log[i].flags, 0);
	p4pmu_sim_log(rig.sim, NULL, 0);
	fake_assert_idle(fake);
}

static struct {
	ssize_t (*pread)(const struct os *, int, void *, size_t, uint64_t);
	struct p4pmu_counters *counters; /* NULL while the handler runs */
	unsigned reads;
} nested;

static ssize_t pread_after_handler(const struct os *os, int fd, void *value, size_t size,
				   uint64_t address)
{
	struct p4pmu_counters *counters = nested.counters;

	nested.counters = NULL;
	if (counters) {
		assert_int_equal(first_count(counters).count, 30);
		assert_int_equal(first_count(counters).state, P4PMU_COUNT_EXACT);
		nested.reads++;
	}
	nested.counters = counters;
	return nested.pread(os, fd, value, size, address);
}

TEST(a_handler_reads_a_handle_that_is_being_read_stopped_or_started)
{
	struct p4pmu_counters *counters;

	boot();
	assert_int_equal(open_on(&counters, "0", "instructions"), 0);
	assert_int_equal(p4pmu_counters_start(counters, NULL), 0);
	work(10);
	nested.pread = fake->os.pread;
	nested.counters = counters;
	fake->os.pread = pread_after_handler;
	assert_int_equal(first_count(counters).count, 30);
	assert_int_equal(p4pmu_counters_stop(counters, NULL), 0);
	assert_int_equal(p4pmu_counters_start(counters, NULL), 0);
	assert_true(nested.reads > 10);
	nested.counters = NULL;
	work(10);
	assert_int_equal(first_count(counters).count, 60);
	assert_int_equal(p4pmu_counters_close(counters, NULL), 0);
}

static void end_planning_after_a_second(const struct os *os, long ns)
{
	(void)os;
	if ((fake->now_ns += (uint64_t)ns) >= 1000000000)
		fake->devices[0].lock_holders[0] = 0;
}

TEST(another_user_s_planning_is_awaited_but_not_for_ever)
{
	enum { STRANGER = 1 };
	struct p4pmu_counters *counters;

	boot();
	fake->devices[0].lock_holders[0] = STRANGER;
	assert_int_equal(open_on(&counters, "1", "cycles"), P4PMU_E_BUSY);
	assert_contains(fake->why.message, "five seconds");
	assert_int_equal(fake->now_ns, 5000000000);
	fake->now_ns = 0;
	fake->os.sleep = end_planning_after_a_second;
	assert_int_equal(open_on(&counters, "1", "cycles"), 0);
	fake_close(fake, counters);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_missing_device_a_denied_one_and_locked_writes_get_three_diagnoses),
		cmocka_unit_test(a_processor_without_tables_is_never_touched),
		cmocka_unit_test(users_on_sibling_cpus_keep_out_of_each_other_even_while_stopped),
		cmocka_unit_test(the_lock_bytes_are_those_of_every_release),
		cmocka_unit_test(bytes_that_another_release_holds_are_planned_around),
		cmocka_unit_test(both_threads_of_a_core_share_one_plan),
		cmocka_unit_test(whichever_access_or_lock_fails_nothing_is_left_behind),
		cmocka_unit_test(a_reset_clears_what_nobody_owns_and_the_rest_only_by_force),
		cmocka_unit_test(a_forked_child_reads_and_closes_without_writing_a_register),
		cmocka_unit_test(a_handler_reads_a_handle_that_is_being_read_stopped_or_started),
		cmocka_unit_test(another_user_s_planning_is_awaited_but_not_for_ever),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
