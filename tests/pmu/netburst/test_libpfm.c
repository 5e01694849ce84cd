/* Every event, mask and modifier of the real libpfm4 against ours. */
#include <perfmon/pfmlib_perf_event.h>

#include "support/fixtures.h"

/* libpfm4 also sets the privilege bits, enable, the ESCR select and the active thread, all of which
 * Linux drops or overrides. */
#define COMPARED UINT64_C(0x7ffffff001fc0fff)

/* Where the two differ, libpfm4 is wrong. `ours` and `theirs` are the bits that only one sets. */
static struct difference {
	const char *event, *attribute;
	uint64_t ours, theirs;
	const char *reason;
	unsigned seen;
} differences[] = {
	{ "b2b_cycles", "BIT5", UINT64_C(0x20) << 41, UINT64_C(0x10) << 41, "it puts BIT5 on bit 4",
	  0 },
	{ "b2b_cycles", "BIT6", UINT64_C(0x40) << 41, UINT64_C(0x10) << 41, "it puts BIT6 on bit 4",
	  0 },
	{ "_uop", "TAG", UINT64_C(0x8000) << 41, 0,
	  "with a tag alone it leaves the mask empty, so nothing is tagged", 0 },
#define DROPPED(name, metric)                                                                      \
	{                                                                                          \
		"replay_event", name, UINT64_C(1) << 41 | (metric), 0,                             \
			"it drops the metric, and leaves the mask empty", 0                        \
	}
	DROPPED("L1_LD_MISS", 1),
	DROPPED("L2_LD_MISS", 2),
	DROPPED("DTLB_LD_MISS", 3),
	DROPPED("DTLB_ST_MISS", 4),
	DROPPED("DTLB_ALL_MISS", 5),
	DROPPED("BR_MSP", 6),
	DROPPED("MOB_LD_REPLAY", 7),
	DROPPED("SP_LD_RET", 8),
	DROPPED("SP_ST_RET", 9),
};

static void compare(const char *event, const char *attribute, const char *modifiers)
{
	struct p4pmu_machine machine = pentium4(4, 0);
	struct perf_event_attr theirs = { 0 }, ours;
	pfm_perf_encode_arg_t argument = { .attr = &theirs, .size = sizeof argument };
	char text[256];

	snprintf(text, sizeof text, "netburst_p::%s:%s%s", event, attribute, modifiers);
	assert_int_equal(
		pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &argument),
		PFM_SUCCESS);
	struct p4pmu_event parsed = event_from(machine, text);
	assert_int_equal(p4pmu_event_to_attr(&parsed, &ours, sizeof ours, NULL), 0);
	assert_int_equal(ours.type, theirs.type);
	assert_int_equal(ours.exclude_user, theirs.exclude_user);
	assert_int_equal(ours.exclude_kernel, theirs.exclude_kernel);

	uint64_t differing = (ours.config ^ theirs.config) & COMPARED;
	for (struct difference *known = differences; known < differences + LENGTH(differences);
	     known++) {
		if (strstr(event, known->event) &&
		    strstr(attribute, known->attribute) == attribute) {
			assert_int_equal(differing & ours.config, known->ours);
			assert_int_equal(differing & theirs.config, known->theirs);
			known->seen++;
			return;
		}
	}
	if (differing)
		FAIL_TEST("%s: ours %#llx, libpfm4's %#llx", text, (unsigned long long)ours.config,
			  (unsigned long long)theirs.config);
}

static unsigned compare_modifiers(const char *event, const char *attribute)
{
	static const char *const levels[] = { "", ":u", ":k", ":u:k", ":u=1:k=0" };
	static const char *const shapes[] = { "", ":e", ":cmpl", ":e=1:cmpl=1", ":e=0:cmpl=0" };
	unsigned count = 0;
	char modifiers[64];

	for (size_t i = 0; i < LENGTH(levels) * LENGTH(shapes); i++) {
		for (int threshold = -1; threshold <= 15; threshold++, count++) {
			snprintf(modifiers, sizeof modifiers, "%s%s", levels[i % LENGTH(levels)],
				 shapes[i / LENGTH(levels)]);
			if (threshold >= 0)
				append(modifiers, ":thr=%d", threshold);
			compare(event, attribute, modifiers);
		}
	}
	return count;
}

TEST(libpfm4_agrees_but_for_its_listed_faults)
{
	pfm_pmu_info_t pmu = { .size = sizeof pmu };
	unsigned events = 0, strings = 0;

	setenv("LIBPFM_FORCE_PMU", "netburst_p", 1);
	assert_int_equal(pfm_initialize(), PFM_SUCCESS);
	assert_int_equal(pfm_get_pmu_info(PFM_PMU_INTEL_NETBURST_P, &pmu), PFM_SUCCESS);
	for (int index = pmu.first_event; index != -1;
	     index = pfm_get_event_next(index), events++) {
		pfm_event_info_t event = { .size = sizeof event };

		assert_int_equal(pfm_get_event_info(index, PFM_OS_NONE, &event), PFM_SUCCESS);
		for (int i = 0; i < event.nattrs; i++) {
			pfm_event_attr_info_t attribute = { .size = sizeof attribute };

			assert_int_equal(pfm_get_event_attr_info(index, i, PFM_OS_NONE, &attribute),
					 PFM_SUCCESS);
			if (attribute.type == PFM_ATTR_UMASK)
				strings += compare_modifiers(event.name, attribute.name);
		}
	}
	assert_int_equal(events, 46);
	print_message("%u strings of %u events compared; libpfm4 differs on:\n", strings, events);
	for (struct difference *known = differences; known < differences + LENGTH(differences);
	     known++) {
		print_message("  %s:%s (%u strings): %s\n", known->event, known->attribute,
			      known->seen, known->reason);
		assert_true(known->seen > 0);
	}
	pfm_terminate();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(libpfm4_agrees_but_for_its_listed_faults),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
