/* Every model that Debian's libpfm4 knows too: each of its events and masks, alone and with
 * modifiers, and each name that we list. A difference must have one of the causes here. With any
 * argument, it prints each difference. */
#include "../libpfm.h"

enum cause {
	SAME,
	FIXED_COUNTER,
	CODE,
	UMASK,
	MODIFIERS,
	VALUE,
	OFFCORE_VALUE,
	ANY_RESPONSE,
	REFUSED_BIT,
	SECOND_REGISTER,
	SELECTS_NOTHING,
	TWO_MASKS,
	MASK_ANY,
	NO_TSX,
	NO_THRESHOLD,
	CMASKS_MERGED,
	THEY_LACK,
	CAUSES,
	UNEXPLAINED = CAUSES,
};

static const char *const reasons[CAUSES] = {
	[SAME] = "the same encoding",
	[FIXED_COUNTER] = "another config for the same fixed counter",
	[CODE] = "the vendor lists another event code",
	[UMASK] = "the vendor lists another umask",
	[MODIFIERS] = "the vendor lists other modifiers",
	[VALUE] = "the vendor lists another latency or front-end value",
	[OFFCORE_VALUE] = "the vendor lists another offcore value",
	[ANY_RESPONSE] = "libpfm4 adds ANY_RESPONSE to a supplier",
	[REFUSED_BIT] = "libpfm4 adds offcore bit 35, which Linux refuses",
	[SECOND_REGISTER] = "libpfm4 puts OFFCORE_RESPONSE_1 on register 0",
	[SELECTS_NOTHING] = "we refuse event code 0 where no counter takes it so",
	[TWO_MASKS] = "we refuse two masks that the vendor does not combine",
	[MASK_ANY] = "we refuse ANY after another mask, where it is also a modifier",
	[NO_TSX] = "we refuse intx on a core without TSX",
	[NO_THRESHOLD] = "we refuse fe_thres where libpfm4 ignores it",
	[CMASKS_MERGED] = "libpfm4 ORs a cmask into the one that the name has",
	[THEY_LACK] = "libpfm4 lacks the name",
};

/* Where requests and responses compose a value that the vendor does not list. */
static const struct {
	const char *models, *part;
	uint64_t bits;
	enum cause cause;
} offcore_bits[] = {
	{ " jkt ivt ", "_DRAM", 0x3980000000, OFFCORE_VALUE },
	{ " skx ", "L3_MISS", 0x38000000, OFFCORE_VALUE },
	{ " skl ", "", 0x10000, ANY_RESPONSE },
	{ " slm ", "", 0x7ff7, OFFCORE_VALUE }, /* ANY_REQUEST */
	{ " slm ", "L2_HIT", 0x800007ff7, REFUSED_BIT },
};

struct encoding {
	bool valid;
	uint64_t config, value;
};

static const char *forced;
static bool prints_each;

static struct encoding theirs(const char *event)
{
	char text[256] = "";
	uint64_t codes[4] = { 0 };
	pfm_pmu_encode_arg_t argument = { .codes = codes, .count = 4, .size = sizeof argument };

	append(text, "%s::%s", forced, event);
	if (pfm_get_os_event_encoding(text, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &argument))
		return (struct encoding){ 0 };
	return (struct encoding){ true,
				  codes[0] & ~(EVTSEL_USR | EVTSEL_OS | EVTSEL_INT | EVTSEL_ENABLE),
				  codes[1] };
}

/* Whether the text is the name, but for letter case and for how words are joined. */
static bool spells(const char *text, const char *name)
{
	for (; *text && *name; text++, name++)
		if (fold_case(*text) != fold_case(*name) && !(strchr(".:_", *text) && *name == '.'))
			return false;
	return !*text && !*name;
}

static enum cause explain_refusal(struct p4pmu_machine machine, const struct p4pmu_error *why,
				  struct encoding their)
{
	if (their.config & EVTSEL_TSX && is_one_of(machine.pmu, " snb jkt ivb ivt tgl "))
		return NO_TSX;
	if (strstr(why->message, "fe_thres is") && !(their.value & 0xfff00))
		return NO_THRESHOLD;
	if (strstr(why->message, "do not combine"))
		return TWO_MASKS;
	if (strstr(why->message, "a mask and a modifier"))
		return MASK_ANY;
	return their.config & EVTSEL_EVENT ? UNEXPLAINED : SELECTS_NOTHING;
}

static enum cause explain(struct p4pmu_machine machine, const char *text, struct encoding their)
{
	struct p4pmu_error why = NEW_ERROR;
	struct p4pmu_event event;

	if (p4pmu_event_parse(&machine, text, &event, &why) < 0)
		return explain_refusal(machine, &why, their);
	const struct event *our = event_of(&event);
	uint64_t differ = our->config ^ their.config;

	if (!differ && our->config1 == their.value)
		return SAME;
	if (strstr(text, ":c=2") && !(differ & ~(their.config & EVTSEL_CMASK)) &&
	    our->config >> 24 == 2)
		return CMASKS_MERGED;
	if (offcore_of(our) && differ == 1 && our->config1 == their.value && strstr(text, "_1"))
		return SECOND_REGISTER;
	for (size_t i = 0; offcore_of(our) && !differ && i < LENGTH(offcore_bits); i++)
		if (is_one_of(machine.pmu, offcore_bits[i].models) &&
		    strstr(text, offcore_bits[i].part) &&
		    !((our->config1 ^ their.value) & ~offcore_bits[i].bits))
			return offcore_bits[i].cause;
	/* What is left must be one of the vendor's names, which test_names.c holds to its list. */
	struct string name = canonical(event);
	struct encoding same_name = theirs(name.text);

	if (!is_listed(traits_of(our)) || strchr(name.text, ':') ||
	    !(offcore_of(our) || spells(text, name.text) ||
	      (same_name.config == their.config && same_name.valid)))
		return UNEXPLAINED;
	if ((our->config == 0xc0 && their.config == 0x100) ||
	    (our->config == 0x3c && their.config == 0x200))
		return FIXED_COUNTER;
	if (!differ)
		return offcore_of(our) ? OFFCORE_VALUE : VALUE;
	return differ & layout_of(machine.pmu)->event ? CODE
	       : differ & EVTSEL_UMASK		      ? UMASK
						      : MODIFIERS;
}

static void compare(struct p4pmu_machine machine, const char *text, unsigned *tally)
{
	struct encoding their = theirs(text);
	enum cause cause = their.valid ? explain(machine, text, their) : THEY_LACK;

	if (cause == UNEXPLAINED)
		FAIL_TEST("%s: %s is %#llx, %#llx in libpfm4", machine.pmu->name, text,
			  (unsigned long long)their.config, (unsigned long long)their.value);
	if (prints_each && cause != SAME && cause != THEY_LACK)
		print_message("%s %s: %s\n", machine.pmu->name, text, reasons[cause]);
	tally[cause]++;
}

static void compare_parts(struct p4pmu_machine machine, unsigned *tally, const char *event,
			  const char *mask, const char *more)
{
	char text[256] = "";

	append(text, "%s%s%s%s%s", event, *mask ? ":" : "", mask, *more ? ":" : "", more);
	if (theirs(text).valid)
		compare(machine, text, tally);
}

/* Each mask alone, and where we agree on that, beside the one before it and with each modifier. */
static void compare_event(struct p4pmu_machine machine, int index, unsigned *alone,
			  unsigned *combined)
{
	static const char *const modifiers[] = { "c=2:i=1:e=1", "t=1", "intx=1:intxcp=1",
						 "ldlat=32", "fe_thres=8" };
	pfm_event_info_t event = { .size = sizeof event };
	const char *earlier = NULL;

	assert_int_equal(pfm_get_event_info(index, PFM_OS_NONE, &event), 0);
	for (int i = -1; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof mask,
					       .name = "",
					       .type = PFM_ATTR_UMASK };
		unsigned same = alone[SAME];

		if (i >= 0)
			assert_int_equal(pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask), 0);
		if (mask.type != PFM_ATTR_UMASK)
			continue;
		compare_parts(machine, alone, event.name, mask.name, "");
		if (alone[SAME] == same)
			continue;
		for (size_t j = 0; j < LENGTH(modifiers); j++)
			compare_parts(machine, combined, event.name, mask.name, modifiers[j]);
		if (earlier)
			compare_parts(machine, combined, event.name, earlier, mask.name);
		earlier = i < 0 ? NULL : mask.name;
	}
}

TEST(each_difference_has_a_cause)
{
	unsigned of_theirs[CAUSES] = { 0 }, combined[CAUSES] = { 0 }, of_ours[CAUSES] = { 0 };

	for (size_t i = 0; i < LENGTH(shared_models); i++) {
		struct p4pmu_machine machine = machine_called(shared_models[i].ours, 0);
		pfm_pmu_info_t pmu = force_pmu(forced = shared_models[i].theirs);
		struct p4pmu_entry entry;

		/* The others have tests of their own. */
		if (!is_advisory(machine.pmu))
			continue;
		for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index))
			compare_event(machine, index, of_theirs, combined);
		for (size_t index = 0; next_event(machine.pmu, &index, &entry);)
			compare(machine, entry.name, of_ours);
	}
	pfm_terminate();
	print_message("theirs  combined  ours\n");
	for (size_t i = 0; i < CAUSES; i++) {
		assert_true(of_theirs[i] + combined[i] + of_ours[i] > 0);
		print_message("%6u %9u %5u  %s\n", of_theirs[i], combined[i], of_ours[i],
			      reasons[i]);
	}
	assert_true(of_theirs[SAME] > 11000 && of_ours[SAME] > 5900);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_difference_has_a_cause) };

	(void)argv;
	prints_each = argc > 1;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
