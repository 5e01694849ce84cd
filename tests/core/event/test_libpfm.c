/* libpfm4's own strings for perf's events, against its own attr for each. */
#include <perfmon/pfmlib_perf_event.h>

#include "support/fixtures.h"

/* Returns whether libpfm4 has the event. */
static bool compare(const char *name, const char *modifiers)
{
	struct perf_event_attr theirs = { 0 }, ours;
	char text[256] = "", *written = NULL;
	pfm_perf_encode_arg_t result = { .attr = &theirs, .fstr = &written, .size = sizeof result };

	append(text, "perf::%s%s", name, modifiers);
	if (pfm_get_os_event_encoding(text, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &result))
		return false;
	struct p4pmu_event event = event_from(MACHINE(p4pmu_generic()), written);

	assert_int_equal(p4pmu_event_to_attr(&event, &ours, sizeof ours, NULL), 0);
	/* Its text leaves out pinned=, and h= where the hypervisor is no level of its own. */
#define SAME(field) (ours.field == theirs.field)
	if (!(SAME(type) && SAME(config) && SAME(exclude_user) && SAME(exclude_kernel) &&
	      SAME(exclude_guest) && SAME(exclude_host) && SAME(exclusive) && SAME(precise_ip) &&
	      SAME(sample_period)))
		FAIL_TEST("%s gives another attr", written);
	free(written);
	return true;
}

TEST(every_event_of_libpfm4_s_perf_pmu_gives_its_attr)
{
	static const char *const modifiers[] = {
		"",	      ":k",	    ":u:k",    ":period=1000",	":freq=9",	  ":mg=1",
		":mg=1:mh=1", ":precise=2", ":excl=1", ":WRITE:ACCESS", ":PREFETCH:MISS",
	};
	pfm_pmu_info_t pmu = { .size = sizeof pmu };
	unsigned compared = 0;

	assert_int_equal(pfm_initialize(), PFM_SUCCESS);
	if (pfm_get_pmu_info(PFM_PMU_PERF_EVENT, &pmu) || !pmu.is_present)
		skip_missing("a kernel with perf events, without which libpfm4 hides them");
	for (int index = pmu.first_event; index >= 0; index = pfm_get_event_next(index)) {
		pfm_event_info_t info = { .size = sizeof info };

		assert_int_equal(pfm_get_event_info(index, PFM_OS_PERF_EVENT_EXT, &info), 0);
		/* The others are the host's tracepoints. */
		if (strncmp(info.name, "PERF_COUNT_", strlen("PERF_COUNT_")) != 0 && !info.equiv)
			continue;
		for (size_t i = 0; i < LENGTH(modifiers); i++)
			compared += compare(info.name, modifiers[i]);
	}
	print_message("%u strings\n", compared);
	assert_true(compared > 500);
	pfm_terminate();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_event_of_libpfm4_s_perf_pmu_gives_its_attr),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
