/* The fully qualified strings that libpfm4 writes for each of its events and masks, for the
 * hardware and for perf. With any argument, it prints each string that is not as the short one. */
#include "libpfm.h"

struct answer {
	bool valid;
	char text[P4PMU_MAX_EVENT_TEXT];
	struct perf_event_attr attr;
};

enum outcome {
	AS_SHORT,	/* encoded as we encode the short string */
	OTHER_REGISTER, /* the same, but libpfm4 has named the other offcore register */
	AS_THEIRS,	/* it spells out where libpfm4 and the vendor differ, and we obey it */
	AS_VENDOR,	/* it spells out a mask, for which we have the vendor's number */
	REFUSED,
	OUTCOMES,
};

static const char *const outcomes[OUTCOMES] = { "as short", "register", "as theirs", "as vendor",
						"refused" };

/* Each string of the kind AS_VENDOR has one of these. */
static const char *const vendor_masks[] = {
	"::BR_INST_RETIRED:ALL_BRANCHES:",
	"::BR_MISP_RETIRED:ALL_BRANCHES:",
	"spr::INST_RETIRED:ANY:",
};

static bool prints_each;

static struct answer ask(const char *text, int levels, pfm_os_t os)
{
	struct answer answer = { 0 };
	char *full = NULL;
	uint64_t codes[4];
	pfm_pmu_encode_arg_t raw = {
		.codes = codes, .count = 4, .fstr = &full, .size = sizeof raw
	};
	pfm_perf_encode_arg_t perf = { .attr = &answer.attr, .fstr = &full, .size = sizeof perf };

	answer.valid = !pfm_get_os_event_encoding(text, levels, os,
						  os == PFM_OS_NONE ? (void *)&raw : &perf);
	if (answer.valid)
		append(answer.text, "%s", full);
	free(full);
	return answer;
}

static bool encode(struct p4pmu_machine machine, const char *text, struct p4pmu_config *config)
{
	struct p4pmu_event event;

	if (p4pmu_event_parse(&machine, text, &event, NULL))
		return false;
	/* One NetBurst event has no config under Linux, and then only the levels hold. */
	p4pmu_event_encode(&event, config, NULL);
	return true;
}

static bool is_on_other_register(struct p4pmu_machine machine, struct p4pmu_config one,
				 struct p4pmu_config other)
{
	const struct extra_use *twin = twin_of(extra_of(machine.pmu, one.config));

	one.config = twin ? with_register(one.config, twin) : one.config;
	return !memcmp(&one, &other, sizeof one);
}

static enum outcome judge(struct p4pmu_machine machine, const char *name, const char *full,
			  int levels)
{
	struct p4pmu_config ours, brief = { 0 };
	char text[300] = "";

	if (!encode(machine, full, &ours))
		return REFUSED;
	/* One of Nehalem's events has no modifiers at all. */
	levels = strstr(full, ":u=") ? levels : PFM_PLM0 | PFM_PLM3;
	assert_int_equal(!(ours.flags & P4PMU_EXCLUDE_USER), !!(levels & PFM_PLM3));
	assert_int_equal(!(ours.flags & P4PMU_EXCLUDE_KERNEL), !!(levels & PFM_PLM0));
	append(text, "%s%s", name, levels == PFM_PLM3 ? ":u" : levels == PFM_PLM0 ? ":k" : "");
	encode(machine, text, &brief);
	/* On x86 this bit does nothing, and libpfm4's strings leave it open. */
	ours.flags |= P4PMU_EXCLUDE_HV;
	brief.flags |= P4PMU_EXCLUDE_HV;
	if (!memcmp(&ours, &brief, sizeof ours))
		return AS_SHORT;
	if (machine.pmu->family == p4pmu_knl()->family &&
	    is_on_other_register(machine, ours, brief))
		return OTHER_REGISTER;
	struct answer theirs = ask(full, levels, PFM_OS_PERF_EVENT_EXT);

	/* It cannot read a few of its own strings. */
	if (!theirs.valid)
		theirs = ask(name, levels, PFM_OS_PERF_EVENT_EXT);
	if (ours.config == theirs.attr.config && ours.config1 == theirs.attr.config1)
		return AS_THEIRS;
	for (size_t i = 0; i < LENGTH(vendor_masks); i++)
		if (strstr(full, vendor_masks[i]))
			return AS_VENDOR;
	FAIL_TEST("%s is %#llx, %#llx here, but %#llx, %#llx in libpfm4", full,
		  (unsigned long long)ours.config, (unsigned long long)ours.config1,
		  (unsigned long long)theirs.attr.config, (unsigned long long)theirs.attr.config1);
}

/* Returns how many strings there were. */
static unsigned judge_model(const char *ours, const char *theirs, unsigned tally[OUTCOMES])
{
	static const int levels[] = { PFM_PLM3, PFM_PLM0, PFM_PLM0 | PFM_PLM3 };
	static const pfm_os_t systems[] = { PFM_OS_NONE, PFM_OS_PERF_EVENT_EXT };
	struct p4pmu_machine machine = machine_called(ours, 0);
	unsigned strings = 0;

	for (struct their_name name = { .pmu = force_pmu(theirs) }; next_name(&name);) {
		for (size_t i = 0; i < LENGTH(levels) * LENGTH(systems); i++) {
			int level = levels[i % LENGTH(levels)];
			struct answer full = ask(name.text, level, systems[i / LENGTH(levels)]);

			if (!full.valid)
				continue;
			enum outcome outcome = judge(machine, name.text, full.text, level);

			if (prints_each && outcome != AS_SHORT)
				print_message("%s: %s\n", outcomes[outcome], full.text);
			tally[outcome]++;
			strings++;
		}
	}
	return strings;
}

TEST(at_least_99_per_cent_parse_on_each_model)
{
	unsigned below = 0;

	print_message("%-10s %-17s %7s %7s", "model", "libpfm4's name", "strings", "parse");
	for (size_t i = 0; i < OUTCOMES; i++)
		print_message(" %9s", outcomes[i]);
	for (const struct shared_model *model = shared_models;
	     model < shared_models + LENGTH(shared_models); model++) {
		unsigned tally[OUTCOMES] = { 0 },
			 strings = judge_model(model->ours, model->theirs, tally);

		print_message("\n%-10s %-17s %7u %6.2f%%", model->ours, model->theirs, strings,
			      100 - 100.0 * tally[REFUSED] / strings);
		for (size_t i = 0; i < OUTCOMES; i++)
			print_message(" %9u", tally[i]);
		below += !strings || 100 * tally[REFUSED] > strings;
	}
	print_message("\n");
	assert_int_equal(below, 0);
}

static void assert_same_attr(struct p4pmu_machine machine, const struct answer *theirs)
{
	struct p4pmu_event event = event_from(machine, theirs->text);
	struct perf_event_attr ours = { .size = sizeof ours };
	struct p4pmu_error why = NEW_ERROR;

	assert_ok(p4pmu_event_update_attr(&event, &ours, sizeof ours, &why), why);
	const struct perf_event_attr *their = &theirs->attr;

	if (ours.config != their->config || ours.config1 != their->config1 ||
	    ours.exclude_user != their->exclude_user ||
	    ours.exclude_kernel != their->exclude_kernel ||
	    ours.exclude_guest != their->exclude_guest ||
	    ours.exclude_host != their->exclude_host || ours.exclusive != their->exclusive ||
	    ours.precise_ip != their->precise_ip || ours.freq != their->freq ||
	    ours.sample_period != their->sample_period)
		FAIL_TEST("%s gives another attr here", theirs->text);
}

TEST(strings_whose_modifiers_are_set_give_its_attr)
{
	static const char *const events[][3] = {
		{ "knl", "knl", "UOPS_RETIRED:ALL" },
		{ "snb", "snb", "MEM_TRANS_RETIRED:LATENCY_ABOVE_THRESHOLD:ldlat=50" },
		{ "skx", "skx", "MEM_LOAD_RETIRED:L1_MISS" },
		{ "skx", "skx", "FRONTEND_RETIRED:IDQ_2_BUBBLES:fe_thres=9" },
		{ "spr", "spr", "BR_INST_RETIRED:COND" },
		{ "bnl", "atom", "L2_LD:BOTH_CORES:PREFETCH:S_STATE" },
		{ "zen1", "amd64_fam17h", "RETIRED_INSTRUCTIONS" },
		{ "zen4", "amd64_fam19h_zen4", "RETIRED_INSTRUCTIONS" },
	};
	/* Without freq=N, for which it writes the same string as for period=N. */
	static const char *const modifiers[] = {
		"e=1:c=1",	 "i=1:c=200", "t=1",	   "intx=1", "intxcp=1",
		"period=100003", "precise=1", "precise=2", "excl=1", "mg=1",
		"mh=1",		 "mg=1:mh=1", "g=1:mg=1",  "h=1",
	};

	for (size_t i = 0; i < LENGTH(events); i++) {
		unsigned compared = 0;

		force_pmu(events[i][1]);
		for (size_t j = 0; j < LENGTH(modifiers); j++) {
			char text[160] = "";

			append(text, "%s::%s:%s", events[i][1], events[i][2], modifiers[j]);
			struct answer theirs = ask(text, PFM_PLM3, PFM_OS_PERF_EVENT_EXT);

			if (theirs.valid)
				assert_same_attr(machine_called(events[i][0], 0), &theirs);
			compared += theirs.valid;
		}
		assert_in_range(compared, 6, LENGTH(modifiers));
	}
}

/* For perf, libpfm4 ignores g, and so would count the host. */
TEST(amd_s_guest_bit_counts_guests_or_is_refused)
{
	struct p4pmu_machine machine = machine_called("zen4", 0);

	assert_string_equal(canonical(event_from(machine, "RETIRED_INSTRUCTIONS:g=1:h=0")).text,
			    "ex_ret_instr:uk:mg=1:mh=0");
	refusal(machine, "RETIRED_INSTRUCTIONS:g=1:mg=0:mh=1", P4PMU_E_INVALID);
}

TEST(any_response_beside_snoops_gets_a_warning)
{
	struct p4pmu_machine machine = machine_called("snb", 0);
	static const char *const hidden = "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE:SNP_MISS";

	assert_true(warns(machine, event_from(machine, hidden), "overrides its snoop bits"));
	assert_false(warns(machine,
			   event_from(machine, "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE"),
			   "overrides"));
}

TEST(the_architectural_names_have_its_configs_on_each_intel_model)
{
	const struct p4pmu_pmu *pmu;
	unsigned names = 0;

	for (struct their_name name = { .pmu = force_pmu("ix86arch") }; next_name(&name); names++) {
		struct answer theirs = ask(name.text, PFM_PLM3, PFM_OS_PERF_EVENT_EXT);

		assert_true(theirs.valid);
		for (size_t i = 0; (pmu = p4pmu_pmu_at(i)); i++) {
			if (pmu->family != p4pmu_knl()->family) {
				refusal(MACHINE(pmu), name.text, P4PMU_E_NAME);
				continue;
			}
			struct p4pmu_event event = event_from(MACHINE(pmu), theirs.text);

			assert_int_equal(config_of(event).config, theirs.attr.config);
			assert_true(config_of(event).flags & P4PMU_EXCLUDE_KERNEL);
			assert_round_trip(MACHINE(pmu), event);
		}
	}
	assert_int_equal(names, 7);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(at_least_99_per_cent_parse_on_each_model),
		cmocka_unit_test(strings_whose_modifiers_are_set_give_its_attr),
		cmocka_unit_test(amd_s_guest_bit_counts_guests_or_is_refused),
		cmocka_unit_test(any_response_beside_snoops_gets_a_warning),
		cmocka_unit_test(the_architectural_names_have_its_configs_on_each_intel_model),
	};

	(void)argv;
	prints_each = argc > 1;
	int failed = cmocka_run_group_tests(tests, NULL, NULL);

	pfm_terminate();
	return failed;
}
