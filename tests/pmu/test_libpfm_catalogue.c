/* Our catalogue beside libpfm4's, on each model that both know. */
#include "libpfm.h"

/* The vendor's masks of these have several codes, or another than libpfm4's. */
#define OTHER_CODES " CPU_CLK_UNHALTED MACRO_INSTS MEM_LOAD_MISC_RETIRED TOPDOWN "

/* False for a name that only libpfm4 has, and that needs a mask. */
static bool check_event(struct p4pmu_machine machine, const struct their_name *name)
{
	struct p4pmu_entry_info info = { .size = sizeof info };
	struct p4pmu_error why = NEW_ERROR;
	uint64_t select = strstr(name->text, "amd64") ? 0xfff : 0xff;
	char word[128] = "";

	/* It lists this one, but has masks for it only on the server. */
	if (!strcmp(name->text, "snb::MEM_LOAD_UOPS_LLC_MISS_RETIRED"))
		return false;
	if (p4pmu_entry_describe(&machine, name->text, &info, &why) == P4PMU_E_AMBIGUOUS) {
		assert_contains(why.message, "needs a mask");
		return false;
	}
	append(word, " %s ", name->event.name);
	if (!info.flags || (info.code != (name->event.code & select) && !strstr(OTHER_CODES, word)))
		FAIL_TEST("%s has the code %#x here. %s", name->text, (unsigned)info.code,
			  why.message);
	return true;
}

static void check_default_mask(struct p4pmu_machine machine, const struct their_name *name)
{
	struct p4pmu_entry_info info = { .size = sizeof info };

	assert_int_equal(p4pmu_entry_describe(&machine, name->event.name, &info, NULL), 0);
	if (info.flags & P4PMU_ENTRY_NEEDS_MASK)
		FAIL_TEST("%s is no default here", name->text);
}

TEST(its_events_have_its_codes_and_need_no_mask_where_it_has_a_default)
{
	unsigned events = 0, described = 0, defaults = 0;

	for (const struct shared_model *model = shared_models;
	     model < shared_models + LENGTH(shared_models); model++) {
		struct p4pmu_machine machine = machine_called(model->ours, 0);

		for (struct their_name name = { .pmu = force_pmu(model->theirs) };
		     next_name(&name);) {
			if (!name.mask.name) {
				described += check_event(machine, &name);
				events++;
			} else if (name.mask.is_dfl) {
				check_default_mask(machine, &name);
				defaults++;
			}
		}
	}
	print_message("%u of %u events described, %u default masks\n", described, events, defaults);
	assert_true(defaults > 0 && 100 * described >= 99 * events);
}

TEST(its_counter_totals_are_ours)
{
	for (const struct shared_model *model = shared_models;
	     model < shared_models + LENGTH(shared_models); model++) {
		struct p4pmu_machine machine = machine_called(model->ours, 0);
		struct p4pmu_machine_info info = { .size = sizeof info };
		pfm_pmu_info_t theirs = force_pmu(model->theirs);

		assert_int_equal(p4pmu_machine_describe(&machine, &info), 0);
		assert_int_equal(info.fixed_counters, theirs.num_fixed_cntrs);
		/* It gives these twice the general counters that Intel's manual does. */
		assert_int_equal(info.general_counters
					 << is_one_of(machine.pmu, " icl icx tgl rkl spr slm "),
				 theirs.num_cntrs);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(its_events_have_its_codes_and_need_no_mask_where_it_has_a_default),
		cmocka_unit_test(its_counter_totals_are_ours),
	};
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	pfm_terminate();
	return failed;
}
