/* Knights Landing against the real libpfm4: every event, mask, pair of masks and modifier that it
 * knows, and every name that we list. A difference must be one of those listed here. */
#include <perfmon/pfmlib.h>

#include "evtsel_test.h"

enum difference {
	SAME,
	DDR_FAR,
	SECOND_REGISTER,
	NO_REGISTER,
	REFERENCE_CYCLES,
	WALKS,
	EDGE_ALONE,
	ANY_THREAD,
	MASK_ANY,
	THEY_LACK,
	DIFFERENCES,
	UNEXPLAINED = DIFFERENCES,
};

static const char *const reasons[DIFFERENCES] = {
	[SAME] = "the same encoding, or refused by both",
	[DDR_FAR] = "DDR_FAR has bit 32 in Intel's list, and bit 31 in libpfm4",
	[SECOND_REGISTER] = "libpfm4 puts bits 8, 11 and 14 on register 0, which Linux refuses",
	[NO_REGISTER] = "no register takes those bits with OUTSTANDING, so we refuse the pair",
	[REFERENCE_CYCLES] = "reference cycles are 0x13c for Intel and Linux, and 0x23c in libpfm4",
	[WALKS] = "libpfm4 adds cmask 1 to PAGE_WALKS.*WALKS, and fixes the group's edge and cmask",
	[EDGE_ALONE] = "libpfm4 refuses edge without cmask, which Intel's own list uses",
	[ANY_THREAD] = "libpfm4 allows any-thread only under three names, Linux on every event",
	[MASK_ANY] = "after another mask, ANY is also perf's name for the any-thread modifier",
	[THEY_LACK] = "libpfm4 lacks this name of Intel's",
};

static unsigned tally[DIFFERENCES];

struct encoding {
	bool valid;
	uint64_t select, value; /* select has its usr and os bits */
};

static struct encoding theirs(const char *text)
{
	uint64_t codes[2] = { 0 };
	pfm_pmu_encode_arg_t argument = { .codes = codes, .count = 2, .size = sizeof argument };

	if (pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &argument))
		return (struct encoding){ 0 };
	return (struct encoding){ true, codes[0] & ~UINT64_C(0x500000), codes[1] };
}

static struct encoding ours(const char *text)
{
	struct p4pmu_event event;

	if (p4pmu_event_parse(&KNL, text, &event, NULL) < 0)
		return (struct encoding){ 0 };
	struct p4pmu_config config = config_of(event);
	return (struct encoding){ true, config.config | (uint64_t)(~config.flags & 3) << 16,
				  config.config1 };
}

static enum difference explain_refusal(const char *text, struct encoding our)
{
	if (our.select >> 21 & 1)
		return ANY_THREAD;
	if ((our.select & 0xff) == 0x05 && (strstr(text, ":c=") || strstr(text, ":e")))
		return WALKS;
	return our.select >> 18 & 1 && !(our.select >> 24) ? EDGE_ALONE : UNEXPLAINED;
}

/* Undo each known fault of libpfm4's encoding in turn; nothing else may be left. */
static enum difference explain(const char *text, struct encoding our, struct encoding their)
{
	enum difference found = SAME;

	if (our.valid != their.valid && our.valid)
		return explain_refusal(text, our);
	if (our.valid != their.valid)
		return their.value & 0x4900 && their.value >> 38 ? NO_REGISTER : UNEXPLAINED;
	if (strstr(text, "DDR_FAR") && our.value != their.value) {
		their.value = (their.value | ONE(32)) & ~(~our.value & ONE(31));
		found = DDR_FAR;
	}
	if ((their.select & 0xffff) == 0x1b7 && their.value & 0x4900) {
		their.select ^= 0x300;
		found = SECOND_REGISTER;
	} else if ((their.select & 0xffff) == 0x23c) {
		their.select ^= 0x300;
		found = REFERENCE_CYCLES;
	} else if ((their.select & 0xff0400ff) == 0x1040005 && !(our.select >> 24)) {
		their.select ^= 0x1000000;
		found = WALKS;
	}
	return our.select == their.select && our.value == their.value ? found : UNEXPLAINED;
}

static void compare(const char *text)
{
	struct encoding our = ours(text), their = theirs(text);
	enum difference difference = explain(text, our, their);

	if (difference == UNEXPLAINED)
		FAIL_TEST("%s: ours %#llx %#llx, libpfm4's %#llx %#llx", text,
			  (unsigned long long)our.select, (unsigned long long)our.value,
			  (unsigned long long)their.select, (unsigned long long)their.value);
	tally[difference]++;
}

static void compare_with_modifiers(const char *event, const char *mask)
{
	static const char *const modifiers[] = { "",	  ":u", ":k", ":u=1:k=0", ":u:k",
						 ":e",	  ":i", ":t", ":c=7",	  ":c=255:i=1:e=1",
						 ":c=256" };
	char text[256];

	for (size_t i = 0; i < LENGTH(modifiers); i++) {
		snprintf(text, sizeof text, "knl::%s%s%s%s", event, mask[0] ? ":" : "", mask,
			 modifiers[i]);
		compare(text);
	}
}

static size_t masks_of(const pfm_event_info_t *event, const char *masks[64])
{
	size_t count = 0;

	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t attribute = { .size = sizeof attribute };

		assert_int_equal(pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &attribute),
				 0);
		if (attribute.type == PFM_ATTR_UMASK && count < 64)
			masks[count++] = attribute.name;
	}
	return count;
}

TEST(all_that_libpfm4_lists)
{
	pfm_pmu_info_t pmu = { .size = sizeof pmu };
	char text[256];

	assert_int_equal(pfm_get_pmu_info(PFM_PMU_INTEL_KNL, &pmu), 0);
	for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
		pfm_event_info_t event = { .size = sizeof event };
		const char *masks[64];

		assert_int_equal(pfm_get_event_info(index, PFM_OS_NONE, &event), 0);
		compare_with_modifiers(event.name, "");
		for (size_t i = 0, count = masks_of(&event, masks); i < count; i++) {
			compare_with_modifiers(event.name, masks[i]);
			for (size_t j = 0; j < i; j++) {
				snprintf(text, sizeof text, "knl::%s:%s:%s", event.name, masks[j],
					 masks[i]);
				if (strcmp(masks[i], "ANY") != 0 ||
				    explain(text, ours(text), theirs(text)) == SAME)
					compare(text);
				else
					tally[MASK_ANY]++;
			}
		}
	}
	assert_true(tally[SAME] > 2000);
}

/* libpfm4 reads Intel's dots, but not the name OFFCORE_RESPONSE or the word DEMAND. */
TEST(all_that_we_list)
{
	struct p4pmu_entry entry = { .size = sizeof entry };
	char text[256];

	for (size_t i = 0; p4pmu_pmu_entry(p4pmu_knl(), i, &entry) == 1; i++) {
		const char *rest = entry.name + strlen("OFFCORE_RESPONSE");

		if (entry.kind != P4PMU_ENTRY_EVENT)
			continue;
		if (strncmp(entry.name, "OFFCORE_RESPONSE", strlen("OFFCORE_RESPONSE")) != 0)
			snprintf(text, sizeof text, "%s", entry.name);
		else if (strncmp(rest, ".DEMAND", strlen(".DEMAND")) != 0)
			snprintf(text, sizeof text, "OFFCORE_RESPONSE_0%s", rest);
		else
			snprintf(text, sizeof text, "OFFCORE_RESPONSE_0.DMND%s",
				 rest + strlen(".DEMAND"));
		if (theirs(text).valid)
			compare(text);
		else
			tally[THEY_LACK]++;
	}
	/* 66 offcore events with L2_HIT_THIS_TILE_* or L2_MISS; ALLOC_XQ and ANY_PS; and five that
	 * it calls otherwise: THREAD, REF, REF_TSC, RS_FULL_STALL.ALL and MS_ENTRY. */
	assert_int_equal(tally[THEY_LACK], 66 + 2 + 5);
}

TEST(each_listed_difference_is_real)
{
	for (unsigned i = 0; i < DIFFERENCES; i++) {
		print_message("%5u  %s\n", tally[i], reasons[i]);
		assert_true(tally[i] > 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_that_libpfm4_lists),
		cmocka_unit_test(all_that_we_list),
		cmocka_unit_test(each_listed_difference_is_real),
	};

	if (setenv("LIBPFM_FORCE_PMU", "knl", 1) || pfm_initialize())
		return 1;
	int failed = cmocka_run_group_tests(tests, NULL, NULL);
	pfm_terminate();
	return failed;
}
