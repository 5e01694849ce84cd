/* What the perf backend does about Linux on Intel's, AMD's and Arm's cores. */
#include "support/handles.h"

#include <errno.h>

#define STALLS "CYCLE_ACTIVITY.STALLS_L3_MISS" /* counters 0 to 3 by Intel, and all 8 by Linux */

enum { STALLS_CONFIG = 0x60006a3 };

static struct fake *server(uint32_t signature)
{
	struct fake *fake = fake_new(signature);

	fake_x86_pmu(fake, "cpu", true);
	return fake;
}

static size_t idle_events(struct fake *fake)
{
	size_t count = 0;

	for (size_t i = 0; i < fake_open_count(fake); i++)
		count += fake_open_event(fake, i)->attr.exclude_user &&
			 fake_open_event(fake, i)->attr.exclude_kernel;
	return count;
}

static void expect_padding(struct fake *fake, const char *text, size_t events, size_t idle)
{
	struct p4pmu_counters *counters = fake_counters(fake, text, DEFAULTS(counters));
	struct p4pmu_count counts[8];

	assert_int_equal(fake_open_event(fake, 0)->attr.config, STALLS_CONFIG);
	assert_int_equal(idle_events(fake), idle);
	assert_int_equal(fake_open_count(fake), events + idle);
	assert_ptr_equal(fake_open_event(fake, events + idle - 1)->leader,
			 fake_open_event(fake, 0));
	p4pmu_counters_start(counters, NULL);
	fake_run(fake, 10, 7);
	assert_int_equal(p4pmu_counters_read(counters, counts, events, NULL), 0);
	for (size_t i = 0; i < events; i++)
		assert_count(counts[i], 7, P4PMU_COUNT_EXACT);
	fake_close(fake, counters);
}

/* Beside one such event, others may have three of the eight counters. */
TEST(an_event_of_the_low_counters_comes_first_and_leaves_no_room_to_push_it_off)
{
	struct fake *fake = server(SAPPHIRE_RAPIDS);

	expect_padding(fake, STALLS, 1, 4);
	expect_padding(fake, "rc4,rc5,r1ae,r1b1,r60006a3", 5, 0);
	expect_padding(fake, "branches,cpu/event=0xa3,umask=6,cmask=6/", 2, 3);
	expect_padding(fake, STALLS "," STALLS ",branches", 3, 3);
	/* Linux knows that this one needs a low counter, and serves it first. */
	expect_padding(fake, STALLS ",MEM_LOAD_RETIRED.L1_MISS", 2, 4);
	expect_padding(fake, "instructions,cycles," STALLS, 3, 4);
	fake_file(fake, WATCHDOG, "1\n");
	expect_padding(fake, "instructions,cycles," STALLS, 3, 3);
	fake->group_limit = 3;
	expect_padding(fake, STALLS, 1, 2);
}

TEST(a_sampler_says_that_linux_may_misplace_it)
{
	struct fake *fake = server(SAPPHIRE_RAPIDS);
	struct p4pmu_sampler *sampler = fake_sampler(fake, STALLS, DEFAULTS(sampler));

	assert_notes(sampler, "Intel allows it only the lowest 4 counters");
	fake_close_sampler(fake, sampler);
}

TEST(an_event_to_be_taken_alone_shares_the_counters_with_no_other_group)
{
	struct fake *fake = server(SAPPHIRE_RAPIDS);
	struct p4pmu_counters *counters =
		fake_counters(fake, "FRONTEND_RETIRED.DSB_MISS,branches", DEFAULTS(counters));

	assert_int_equal(idle_events(fake), 7);
	assert_ptr_equal(fake_open_event(fake, 8)->leader, fake_open_event(fake, 8));
	fake_close(fake, counters);
}

static void expect_open(struct fake *fake, const char *text)
{
	fake_close(fake, fake_counters(fake, text, DEFAULTS(counters)));
}

TEST(a_name_is_refused_where_the_kernel_would_count_something_else_but_a_number_is_not)
{
	struct fake *fake = server(SAPPHIRE_RAPIDS);

	expect_open(fake, "OCR.DEMAND_DATA_RD.L3_MISS,TOPDOWN.SLOTS");
	fake_pmu_file(fake, "cpu", "format/offcore_rsp", NULL);
	fake_pmu_file(fake, "cpu", "events/slots", NULL);
	fake_refuses(fake, "OCR.DEMAND_DATA_RD.L3_MISS", DEFAULTS(counters), P4PMU_E_MISCOUNT,
		     "no `offcore_rsp`");
	fake_refuses(fake, "cpu/OCR.DEMAND_DATA_RD.L3_MISS/", DEFAULTS(counters), P4PMU_E_MISCOUNT,
		     "no `offcore_rsp`");
	fake_refuses(fake, "UOPS_ISSUED.ANY:in_tx", DEFAULTS(counters), P4PMU_E_MISCOUNT,
		     "no `in_tx`");
	fake_refuses(fake, "TOPDOWN.SLOTS", DEFAULTS(counters), P4PMU_E_UNSUPPORTED,
		     "lacks its counter");
	fake_refuses(fake, "UOPS_ISSUED.ANY:counter=2", DEFAULTS(counters), P4PMU_E_UNSUPPORTED,
		     "drop counter=");
	expect_open(fake, "cpu/config=0x12a,config1=0x3fbfc00001/,r400,r8000,UOPS_ISSUED.ANY");

	fake = server(LUNAR_LAKE);
	fake_refuses(fake, "BR_INST_RETIRED.COND_TAKEN_FWD", DEFAULTS(counters), P4PMU_E_MISCOUNT,
		     "no `umask2`");
	fake_pmu_file(fake, "cpu", "format/umask", "config:8-15,40-47\n");
	expect_open(fake, "BR_INST_RETIRED.COND_TAKEN_FWD");
}

static int refuse_offcore(struct fake *fake, const struct fake_event *event)
{
	(void)fake;
	return event->attr.config1 ? EINVAL : 0;
}

TEST(the_running_kernel_decides_what_opens)
{
	/* Linux 6.12 refuses this value, and later kernels take it. */
	const char *streaming = "OCR.FULL_STREAMING_WR.ANY_RESPONSE";
	struct fake *fake = server(0xb06e0);

	expect_open(fake, streaming);
	fake->refuse = refuse_offcore;
	fake_refuses(fake, streaming, DEFAULTS(counters), P4PMU_E_UNSUPPORTED,
		     "the kernel refuses");
}

TEST(a_common_event_that_an_arm_core_lacks_is_refused)
{
	struct fake *fake = fake_arm("0x414fd0c1", "0x414fd0c1");

	expect_open(fake, "INST_RETIRED,CPU_CYCLES,LD_SPEC,r3");
	fake_refuses(fake, "L1D_CACHE_REFILL", DEFAULTS(counters), P4PMU_E_UNSUPPORTED,
		     "write r3 ");
	fake_refuses(fake, "instructions",
		     OPTIONS(counters, .backend = P4PMU_BACKEND_MSR,
			     .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)),
		     P4PMU_E_UNSUPPORTED, "perf");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			an_event_of_the_low_counters_comes_first_and_leaves_no_room_to_push_it_off),
		cmocka_unit_test(a_sampler_says_that_linux_may_misplace_it),
		cmocka_unit_test(
			an_event_to_be_taken_alone_shares_the_counters_with_no_other_group),
		cmocka_unit_test(
			a_name_is_refused_where_the_kernel_would_count_something_else_but_a_number_is_not),
		cmocka_unit_test(the_running_kernel_decides_what_opens),
		cmocka_unit_test(a_common_event_that_an_arm_core_lacks_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
