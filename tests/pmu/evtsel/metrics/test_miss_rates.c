/* Which of its vendor's plain metrics a model has, and what they count. The configs are those of
 * the vendors' lists, and for perf's names those that Linux 6.12 programs. */
#include "support/fixtures.h"

static struct string names_of(const struct p4pmu_pmu *pmu)
{
	const struct p4pmu_metric *metric;
	struct string names = { "" };

	for (size_t i = 0; (metric = p4pmu_metric_at(pmu, i)); i++)
		append(names.text, "%s%.*s", i ? " " : "", (int)strcspn(metric->name, "_"),
		       metric->name);
	return names;
}

TEST(a_model_has_the_miss_rates_that_its_events_allow_and_each_once)
{
	static const char *const expected[][2] = {
		{ "intel_arch", "ipc branch cache" },
		{ "bnl", "ipc branch cache l1i dtlb itlb" },
		{ "snb", "ipc branch cache l1i l1d dtlb itlb" },
		{ "skx", "ipc branch cache l1i l1d l2 dtlb itlb" },
		{ "spr", "ipc branch cache l1d l2 dtlb itlb" },
		{ "lnl_skt", "ipc branch cache l1i l1d l2 dtlb itlb" },
		{ "zen3", "ipc branch cache l1i l1d l2 dtlb itlb" },
		{ "zen6", "ipc branch cache l1d l2 dtlb itlb" },
		{ "cortex_a57", "ipc branch cache l1i l1d l2 dtlb itlb" },
		{ "neoverse_v2", "ipc branch cache l1i l1d l2 dtlb itlb" },
	};

	for (size_t i = 0; i < LENGTH(expected); i++) {
		struct string names = names_of(p4pmu_pmu_find(expected[i][0], NULL));

		assert_string_equal(names.text, expected[i][1]);
	}
}

/* What reaches the counter, also for a generic event. */
static uint64_t programmed(const struct p4pmu_event *event)
{
	struct p4pmu_field field;
	uint64_t config = 0;

	for (size_t i = 0; p4pmu_event_field(event, i, &field) > 0; i++) {
		config |= !strcmp(field.name, "event") ? field.value : 0;
		config |= !strcmp(field.name, "umask") ? field.value << 8 : 0;
	}
	return config;
}

TEST(miss_rates_divide_the_right_events)
{
	/* With 1000 of the first event and 4000 of the second. 20 means that the second is hits. */
	static const struct {
		const char *model, *name;
		uint64_t misses, others;
		double value;
	} rates[] = {
		{ "nhm_ep", "l1i", 0x280, 0x380, 25 },
		{ "nhm_ep", "l1d", 0x151, 0x10b, 25 },
		{ "hsw", "l1i", 0x280, 0x180, 20 },
		{ "hsw", "l1d", 0x8d1, 0x81d0, 25 },
		{ "skx", "l1i", 0x283, 0x183, 20 },
		{ "skx", "l1d", 0x8d1, 0x81d0, 25 },
		{ "skx", "l2", 0x3f24, 0xff24, 25 },
		{ "spr", "dtlb", 0xe12, 0x81d0, 25 },
		{ "spr", "itlb", 0xe11, 0xc0, 25 },
		{ "slm", "l1d", 0x104, 0x4004, 25 },
		{ "slm", "dtlb", 0x804, 0x4004, 25 },
		{ "mtl_cmt", "l1i", 0x280, 0x380, 25 },
		{ "mtl_cmt", "l2", 0x124, 0x224, 20 },
		{ "zen2", "l1i", 0x81, 0x80, 25 },
		{ "zen2", "l1d", 0xc860, 0x729, 25 },
		{ "zen2", "dtlb", 0xf045, 0x729, 25 },
		{ "zen5", "l1d", 0xc860, 0x729, 25 },
		{ "zen5", "l2", 0x964, 0xff60, 25 },
		{ "zen5", "itlb", 0xff85, 0xc0, 25 },
		{ "cortex_a57", "branch", 0x10, 0x12, 25 },
		{ "cortex_a57", "dtlb", 0x5, 0x4, 25 },
		{ "cortex_a57", "itlb", 0x2, 0x8, 25 },
		{ "neoverse_n1", "branch", 0x10, 0x21, 25 },
		{ "neoverse_n1", "l1i", 0x1, 0x14, 25 },
		{ "neoverse_n1", "l1d", 0x3, 0x4, 25 },
		{ "neoverse_n1", "l2", 0x17, 0x16, 25 },
		{ "neoverse_n1", "dtlb", 0x34, 0x25, 25 },
		{ "neoverse_n1", "itlb", 0x35, 0x8, 25 },
	};
	const struct p4pmu_count counts[] = { { .count = 1000 }, { .count = 4000 } };

	for (size_t i = 0; i < LENGTH(rates); i++) {
		struct p4pmu_machine machine = MACHINE(p4pmu_pmu_find(rates[i].model, NULL));
		struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS];
		char name[32] = "";
		double value;

		append(name, "%s_miss_rate", rates[i].name);
		const struct p4pmu_metric *metric = p4pmu_metric_find(machine.pmu, name, NULL);

		assert_int_equal(p4pmu_metric_events(&machine, metric, NULL, events, NULL), 2);
		if (programmed(&events[0]) != rates[i].misses ||
		    programmed(&events[1]) != rates[i].others)
			FAIL_TEST("%s of %s is %s", name, rates[i].model, metric->formula);
		assert_int_equal(p4pmu_metric_compute(metric, counts, 0, &value),
				 P4PMU_COUNT_EXACT);
		assert_float_equal(value, rates[i].value, 1e-6);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_model_has_the_miss_rates_that_its_events_allow_and_each_once),
		cmocka_unit_test(miss_rates_divide_the_right_events),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
