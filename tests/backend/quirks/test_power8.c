/* The perf backend on a scripted POWER8 host. */
#include "support/handles.h"

static struct fake *power8_host(void)
{
	struct fake *fake = fake_new(0);

	fake->intel = false;
	fake->platform = "power8";
	return fake;
}

TEST(six_events_are_one_group_with_the_codes_asked_for)
{
	static const struct {
		uint32_t type;
		uint64_t config;
	} expected[] = { { PERF_TYPE_HARDWARE, 0 },  { PERF_TYPE_RAW, 0x2 },
			 { PERF_TYPE_RAW, 0x10068 }, { PERF_TYPE_RAW, 0x200f2 },
			 { PERF_TYPE_RAW, 0x3e054 }, { PERF_TYPE_RAW, 0x300fc } };
	struct fake *fake = power8_host();
	struct p4pmu_counters *counters = fake_counters(
		fake, "cycles:u,PM_INST_CMPL,PM_BRU_FIN,PM_INST_DISP,PM_LD_MISS_L1,PM_DTLB_MISS",
		DEFAULTS(counters));

	assert_int_equal(fake->descriptors, LENGTH(expected));
	for (size_t i = 0; i < LENGTH(expected); i++) {
		const struct fake_event *event = fake_open_event(fake, i);

		assert_int_equal(event->attr.type, expected[i].type);
		assert_int_equal(event->attr.config, expected[i].config);
		assert_int_equal(event->attr.exclude_kernel, i == 0);
		assert_int_equal(event->attr.exclude_hv, i == 0);
		assert_ptr_equal(event->leader, fake_open_event(fake, 0));
	}
	fake_close(fake, counters);
}

TEST(what_cannot_be_counted_is_explained)
{
	fake_refuses(power8_host(), "PM_L2_RCLD_DISP", DEFAULTS(counters), P4PMU_E_UNSUPPORTED,
		     "MMCRC");
	fake_refuses(power8_host(), "cycles",
		     OPTIONS(counters, .backend = P4PMU_BACKEND_MSR,
			     .scope = SCOPE(.kind = P4PMU_SCOPE_CPUS)),
		     P4PMU_E_UNSUPPORTED, "msr backend");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(six_events_are_one_group_with_the_codes_asked_for),
		cmocka_unit_test(what_cannot_be_counted_is_explained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
