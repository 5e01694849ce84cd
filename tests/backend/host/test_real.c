/* Breakpoints and patterns on the real kernel, with workloads whose counts are known. */
#include "support/host.h"

#include <inttypes.h>
#include <sys/syscall.h>

#include "support/fixtures.h"

static volatile uint32_t watched;

static struct p4pmu_counters *open_or_skip(const char *text)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_counters *counters;

	need_perf_events();
	int status = p4pmu_counters_open(&counters, text, NULL, &why);

	if (status == P4PMU_E_PERMISSION || status == P4PMU_E_UNSUPPORTED ||
	    (status == P4PMU_E_NAME && strstr(why.message, "tracepoint"))) {
		print_message("this host cannot count it: %s\n", why.message);
		skip();
	}
	assert_ok(status, why);
	return counters;
}

TEST(a_breakpoint_counts_each_access_of_its_kind)
{
	struct string text = { "" };
	struct p4pmu_count counts[3];

	append(text.text, "mem:%#" PRIxPTR ":w:u,faults:u,mem:%" PRIuPTR "/4:u",
	       (uintptr_t)&watched, (uintptr_t)&watched);
	struct p4pmu_counters *counters = open_or_skip(text.text);

	assert_int_equal(p4pmu_counters_start(counters, NULL), 0);
	for (uint32_t i = 0; i < 300; i++)
		watched = i;
	for (uint32_t i = 0; i < 50; i++)
		assert_int_equal(watched, 299);
	assert_int_equal(p4pmu_counters_stop(counters, NULL), 0);
	assert_int_equal(p4pmu_counters_read(counters, counts, 3, NULL), 0);
	p4pmu_counters_close(counters, NULL);
	assert_int_equal(counts[0].count, 300);
	assert_int_equal(counts[2].count, 350);
	assert_int_equal(counts[2].state, P4PMU_COUNT_EXACT);
}

TEST(a_pattern_counts_each_tracepoint_that_it_matches)
{
	if (sizeof(void *) == 4) {
		print_message("a 64-bit kernel's syscalls: tracepoints ignore a 32-bit program\n");
		skip();
	}
	struct p4pmu_counters *counters = open_or_skip("syscalls:sys_e*_getppid");
	struct p4pmu_count counts[2];

	assert_int_equal(p4pmu_counters_start(counters, NULL), 0);
	for (int i = 0; i < 40; i++)
		syscall(SYS_getppid);
	assert_int_equal(p4pmu_counters_read(counters, counts, 2, NULL), 0);
	p4pmu_counters_close(counters, NULL);
	assert_int_equal(counts[0].count, 40);
	assert_int_equal(counts[1].count, 40);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_breakpoint_counts_each_access_of_its_kind),
		cmocka_unit_test(a_pattern_counts_each_tracepoint_that_it_matches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
