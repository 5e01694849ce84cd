/* Our verdicts on random groups, against the recorded answers of a real kernel: each member's
 * errno, or the counter that it got. */
#include "evtsel_test.h"
#include "random_groups.h"

struct subject {
	const char *model, *design;
	size_t groups;
	uint32_t flags; /* of the machine that was emulated */
	uint64_t lacks; /* config bits that it ignored, as it had no TSX */
};

#define TSX (ONE(32) | ONE(33))
#define NO_IBS (P4PMU_MACHINE_NO_PRECISE | P4PMU_MACHINE_LBR_KNOWN)

static const struct subject subjects[] = {
	{ "hsw", "intel", 1000, P4PMU_MACHINE_HT, TSX },
	{ "skx", "intel", 1000, P4PMU_MACHINE_HT, 0 },
	{ "icx", "intel", 1000, 0, 0 },
	{ "spr", "intel", 1000, 0, 0 },
	{ "adl_glc", "intel", 1000, 0, 0 },
	{ "adl_grt", "intel", 1000, 0, 0 },
	{ "zen2", "amd", 1000, NO_IBS, 0 },
	{ "zen4", "amd", 1000, NO_IBS, 0 },
	{ "neoverse_n1", "arm", 1000, 0, 0 },
	{ "snb", "intel", 300, P4PMU_MACHINE_HT, 0 },
	{ "bdx", "intel", 300, P4PMU_MACHINE_HT, 0 },
	{ "gnr", "intel", 300, 0, 0 },
	{ "mtl_rwc", "intel", 300, 0, 0 },
	{ "mtl_cmt", "intel", 300, 0, 0 },
	{ "lnl_lnc", "intel", 300, 0, 0 },
	{ "lnl_skt", "intel", 300, 0, 0 },
	{ "glm", "intel", 300, 0, 0 },
};

static bool opens(char letter)
{
	return letter < 'A' || letter > 'Z';
}

static char letter_of(struct p4pmu_outcome outcome, const char *design)
{
	if (outcome.verdict > P4PMU_LINUX_MISCOUNTS)
		return refusal_letter(p4pmu_verdict_name(outcome.verdict));
	if (!strcmp(design, "arm"))
		return ON_SOME_COUNTER;
	return outcome.counter < 0 ? NEVER_RUNS : counter_letter((unsigned)outcome.counter);
}

struct tally {
	size_t groups, whole, different, precise_opened, precise_refused;
};

static void compare(const struct subject *subject, uint64_t *seed, const char *theirs,
		    struct tally *tally)
{
	struct p4pmu_machine machine = machine_called(subject->model, subject->flags);
	struct p4pmu_config configs[MOST_MEMBERS];
	struct p4pmu_outcome outcomes[MOST_MEMBERS];
	struct p4pmu_error why = NEW_ERROR;
	size_t count = draw_group(seed, subject->design, configs);
	char ours[MOST_MEMBERS + 1] = "", members[MOST_MEMBERS * 60] = "";
	bool whole = true;

	assert_int_equal(strlen(theirs), count);
	for (size_t i = 0; i < count; i++)
		configs[i].config &= ~subject->lacks;
	if (p4pmu_linux_group(&machine, configs, count, 0, outcomes, &why) != P4PMU_LINUX_OK)
		assert_contains(why.message, "; ");
	for (size_t i = 0; i < count; i++) {
		const struct p4pmu_config *config = &configs[i];

		ours[i] = letter_of(outcomes[i], subject->design);
		whole &= opens(theirs[i]);
		if (config->precise)
			++*(opens(theirs[i]) ? &tally->precise_opened : &tally->precise_refused);
		append(members, " %u:%llx:%llx:%llx%.*s%s", config->type,
		       (unsigned long long)config->config, (unsigned long long)config->config1,
		       (unsigned long long)config->branch_filter, config->precise, "ppp",
		       config->flags & P4PMU_CONFIG_SAMPLES ? "s" : "");
	}
	tally->groups++;
	tally->whole += whole;
	if (strcmp(ours, theirs) != 0 && tally->different++ < 10)
		print_message("%s: we say %s, Linux %s:%s\n", subject->model, ours, theirs,
			      members);
}

static struct tally compare_all(const struct subject *subject)
{
	FILE *file = open_data("pmu/evtsel/data/kernel_answers.tsv");
	uint64_t seed = seed_of(subject->model);
	struct tally tally = { 0 };

	for (struct row row; read_row(file, &row);)
		for (char *rest = row.cell[1]; rest && !strcmp(row.cell[0], subject->model);)
			compare(subject, &seed, strsep(&rest, " "), &tally);
	fclose(file);
	return tally;
}

TEST(random_groups_go_as_in_the_kernel)
{
	size_t different = 0;

	for (const struct subject *at = subjects; at < subjects + LENGTH(subjects); at++) {
		struct tally tally = compare_all(at);

		print_message("%-12s %4zu groups, %3zu open whole; precise events: %3zu open, %3zu "
			      "do not; %zu differ\n",
			      at->model, tally.groups, tally.whole, tally.precise_opened,
			      tally.precise_refused, tally.different);
		different += tally.different;
		assert_int_equal(tally.groups, at->groups);
		assert_in_range(tally.whole, at->groups / 5, at->groups * 4 / 5);
	}
	assert_int_equal(different, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(random_groups_go_as_in_the_kernel) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
