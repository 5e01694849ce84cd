/* Every table entry against the published figures in data/. */
#include <p4pmu/metric.h>

#include "evtsel_test.h"

enum { NAME, CONFIG, CONFIG1, COUNTERS, LOG_COUNTERS, MARKS };

static void check_encoding(struct p4pmu_machine machine, const struct row *row)
{
	struct p4pmu_config expected = { .type = RAW,
					 .config = cell_number(row, CONFIG),
					 .config1 = cell_number(row, CONFIG1) };
	struct p4pmu_event event = event_from(machine, row->cell[NAME]), decoded;
	struct p4pmu_config config = config_of(event);
	struct p4pmu_event_info info = { .size = sizeof info };
	struct string name = canonical(event);

	if (memcmp(&config, &expected, sizeof config) != 0)
		FAIL_TEST("%s is %#llx, %#llx", row->cell[NAME], (unsigned long long)config.config,
			  (unsigned long long)config.config1);
	if (strcmp(row->cell[NAME], "OFFCORE_RESPONSE") != 0)
		assert_string_equal(name.text, row->cell[NAME]);
	assert_int_equal(p4pmu_linux_verdict(&machine, &event, NULL), P4PMU_LINUX_OK);
	assert_int_equal(p4pmu_event_describe(&event, &info), 0);
	assert_true(strlen(info.description) > 8);

	/* Decoding gives a published name, with no modifier to make up a difference. */
	assert_int_equal(p4pmu_event_decode(&machine, &expected, &decoded, NULL), 0);
	name = canonical(decoded);
	assert_null(strchr(name.text, ':'));
	assert_non_null(strchr(name.text, '.'));
	assert_round_trip(machine, decoded);
}

/* libpfm4's colons, in lower case. */
static void check_other_spelling(struct p4pmu_machine machine, const struct row *row)
{
	char text[128] = { 0 };

	for (size_t i = 0; row->cell[NAME][i]; i++)
		text[i] = (char)(row->cell[NAME][i] >= 'A' && row->cell[NAME][i] <= 'Z'
					 ? row->cell[NAME][i] | 0x20
					 : row->cell[NAME][i]);
	if (strchr(text, '.'))
		*strchr(text, '.') = ':';

	struct p4pmu_event event = event_from(machine, text);
	assert_int_equal(config_of(event).config, cell_number(row, CONFIG));
	assert_int_equal(config_of(event).config1, cell_number(row, CONFIG1));
}

static void check_counters(struct p4pmu_machine machine, const struct row *row)
{
	uint64_t expected = cell_number(row, COUNTERS), config = cell_number(row, CONFIG);
	uint64_t general = machine.pmu == p4pmu_knl() ? 0x3 : 0xff;
	struct p4pmu_event event;
	char text[160];

	/* A fixed counter and its general twin have one config, so either name may use both. */
	if (config == 0xc0 && !strchr(row->cell[MARKS], 'o'))
		expected = general | FIXED(0);
	else if (config == 0x3c)
		expected = general | FIXED(1);
	else if (config == 0x13c && machine.pmu != p4pmu_knl())
		expected = general | FIXED(2);
	assert_int_equal(counters_of(machine, row->cell[NAME]), expected);

	snprintf(text, sizeof text, "%s:log", row->cell[NAME]);
	if (cell_number(row, LOG_COUNTERS))
		assert_int_equal(counters_of(machine, text), cell_number(row, LOG_COUNTERS));
	else
		assert_int_equal(p4pmu_event_parse(&machine, text, &event, NULL), P4PMU_E_INVALID);
}

static void check_marks(struct p4pmu_machine machine, const struct row *row)
{
	struct p4pmu_event event = event_from(machine, row->cell[NAME]);
	struct string warnings = warnings_of(machine, event);
	const char *marks = row->cell[MARKS];
	char text[160];

	assert_int_equal(!strstr(warnings.text, "only with PEBS"), !strchr(marks, 'o'));
	assert_int_equal(!strstr(warnings.text, "no other event"), !strchr(marks, 'a'));
	assert_int_equal(!warnings.text[0], !strpbrk(marks, "oa"));
	snprintf(text, sizeof text, "%s:p", row->cell[NAME]);
	if (p4pmu_event_parse(&machine, text, &event, NULL) < 0) {
		assert_null(strchr(marks, 'p'));
		return;
	}
	warnings = warnings_of(machine, event);
	assert_int_equal(!strstr(warnings.text, "not list it as precise"), !!strchr(marks, 'p'));
}

/* The catalogue has the published names and no others. */
static void check_catalogue(struct p4pmu_machine machine, const char *names, size_t count)
{
	struct p4pmu_entry entry = { .size = sizeof entry };
	size_t listed = 0;
	char line[160];

	for (size_t i = 0; p4pmu_pmu_entry(machine.pmu, i, &entry) == 1; i++) {
		if (entry.kind != P4PMU_ENTRY_EVENT)
			continue;
		snprintf(line, sizeof line, "\n%s\n", entry.name);
		if (!strstr(names, line) || !entry.description[0])
			FAIL_TEST("%s is not published, or not described", entry.name);
		listed++;
	}
	assert_int_equal(listed, count);
}

static void check_table(struct p4pmu_machine machine, const char *path, size_t published)
{
	static char names[32768];
	FILE *file = open_data(path);
	size_t count = 0, length = 0;
	struct row row;

	for (; read_row(file, &row); count++) {
		check_encoding(machine, &row);
		check_other_spelling(machine, &row);
		check_counters(machine, &row);
		check_marks(machine, &row);
		length += (size_t)snprintf(names + length, sizeof names - length, "\n%s\n",
					   row.cell[NAME]);
	}
	fclose(file);
	assert_int_equal(count, published);
	check_catalogue(machine, names, count);
}

TEST(knights_landing_has_its_376_events)
{
	check_table(KNL, "pmu/evtsel/data/knl.tsv", 376);
}

TEST(sierra_forest_has_its_238_events)
{
	check_table(SRF, "pmu/evtsel/data/srf.tsv", 238);
}

TEST(grand_ridge_has_its_235_events)
{
	check_table(GRR, "pmu/evtsel/data/grr.tsv", 235);
}

/* What the driver would program for a generic event. */
static void check_programmed(struct p4pmu_machine machine, const struct p4pmu_event *event,
			     const struct row *row)
{
	struct string name = canonical(*event);
	const struct attempt *tried;
	char text[sizeof name.text + 16];
	bool fixed_only = cell_number(row, 3) == 0x300;

	snprintf(text, sizeof text, "%s:counter=%d", name.text, fixed_only ? 34 : 0);
	tried = try_plan(machine, text, DEFAULTS(plan));
	assert_ok(tried->status, tried->why);
	assert_int_equal(written(tried->plan, 0x186),
			 fixed_only ? 0 : cell_number(row, 3) | 0x430000);
	assert_int_equal(written(tried->plan, 0x1a6), cell_number(row, 4));
}

TEST(generic_events_mean_what_they_do_in_linux)
{
	FILE *file = open_data("pmu/evtsel/data/generic.tsv");
	struct row row;
	size_t count = 0;

	for (; read_row(file, &row); count++) {
		struct p4pmu_machine machine = MACHINE(p4pmu_pmu_find(row.cell[0], NULL));
		struct p4pmu_config config = { .type = (uint32_t)cell_number(&row, 1),
					       .config = cell_number(&row, 2) };
		struct p4pmu_event event;
		int status = p4pmu_event_decode(&machine, &config, &event, NULL);

		assert_int_equal(status, cell_number(&row, 3) ? 0 : P4PMU_E_UNSUPPORTED);
		if (!status)
			check_programmed(machine, &event, &row);
		assert_string_equal(
			p4pmu_verdict_name(p4pmu_linux_group(&machine, &config, 1, 0, NULL, NULL)),
			row.cell[5]);
		config.branch_filter = P4PMU_BRANCH_ANY | P4PMU_BRANCH_COUNTERS;
		assert_string_equal(
			p4pmu_verdict_name(p4pmu_linux_group(&machine, &config, 1, 0, NULL, NULL)),
			row.cell[6]);
	}
	fclose(file);
	assert_int_equal(count, 2 * 52);
}

static bool takes_bit(struct p4pmu_machine machine, uint64_t code, uint64_t bit)
{
	struct p4pmu_config config = { .type = RAW, .config = code, .config1 = ONE(bit) };
	struct p4pmu_event event;
	bool valid = p4pmu_event_decode(&machine, &config, &event, NULL) == 0;

	assert_int_equal(p4pmu_linux_group(&machine, &config, 1, 0, NULL, NULL),
			 valid ? P4PMU_LINUX_OK : P4PMU_LINUX_EINVAL);
	return valid;
}

TEST(each_extra_register_has_its_own_bits)
{
	FILE *file = open_data("pmu/evtsel/data/offcore_bits.tsv");
	struct row row;
	uint64_t bit = 0;

	for (; read_row(file, &row); bit++) {
		assert_int_equal(takes_bit(KNL, 0x1b7, cell_number(&row, 0)), cell_number(&row, 1));
		assert_int_equal(takes_bit(KNL, 0x2b7, cell_number(&row, 0)), cell_number(&row, 2));
	}
	fclose(file);
	assert_int_equal(bit, 39);
	for (; bit < 64; bit++)
		assert_false(takes_bit(KNL, 0x1b7, bit) || takes_bit(KNL, 0x2b7, bit));
	for (bit = 0; bit < 64; bit++) {
		bool both = bit < 42 || (bit >= 44 && bit < 52);

		assert_int_equal(takes_bit(SRF, 0x1b7, bit), both || bit == 63);
		assert_int_equal(takes_bit(GRR, 0x2b7, bit), both);
		assert_int_equal(takes_bit(SRF, 0x5d0, bit), bit < 16);
		assert_true(takes_bit(SRF, 0x127, bit) && takes_bit(SRF, 0x227, bit));
	}
}

#define NONE UINT64_MAX

/* The events, by their offcore value or config, count 3000 and 12000 in half a second. */
static void check_metric(struct p4pmu_machine machine, const char *name, uint64_t first,
			 uint64_t second, double expected)
{
	const struct p4pmu_metric *metric = p4pmu_metric_find(machine.pmu, name, NULL);
	const struct p4pmu_count counts[] = { { .count = 3000 }, { .count = 12000 } };
	struct p4pmu_event events[P4PMU_MAX_METRIC_EVENTS];
	double value;

	assert_non_null(metric);
	assert_int_equal(p4pmu_metric_events(&machine, metric, NULL, events, NULL),
			 second == NONE ? 1 : 2);
	for (int i = 0; i < (second == NONE ? 1 : 2); i++) {
		struct p4pmu_config config = config_of(events[i]);

		assert_int_equal(config.config1 ? config.config1 : config.config,
				 i ? second : first);
	}
	assert_int_equal(p4pmu_metric_compute(metric, counts, 500000000, &value),
			 P4PMU_COUNT_EXACT);
	assert_float_equal(value, expected, 1e-6);
}

TEST(metrics_divide_the_right_events)
{
	check_metric(KNL, "ipc", 1, 0, 0.25);
	check_metric(SRF, "branch_miss_rate", 5, 4, 25);
	check_metric(SRF, "cache_miss_rate", 3, 2, 25);
	check_metric(GRR, "l1i_miss_rate", 0x280, 0x380, 25);
	check_metric(KNL, "l1d_miss_rate", 0x104, 0x4004, 25);
	check_metric(KNL, "dtlb_miss_rate", 0x804, 0x4004, 25);
	check_metric(KNL, "itlb_miss_rate", 0x40205, 1, 25);
	check_metric(KNL, "offcore_latency", 0x4000000001, 0x10001, 0.25);
	check_metric(KNL, "mcdram_traffic", 0x180608000, NONE, 384000);
	check_metric(KNL, "ddr_traffic", 0x181808000, NONE, 384000);
	check_metric(SRF, "l1d_miss_rate", 0x40d1, 0x81d0, 25);
	check_metric(SRF, "l2_miss_rate", 0x124, 0x224, 20);
	check_metric(SRF, "dtlb_miss_rate", 0xe08, 0x81d0, 25);
	check_metric(SRF, "itlb_miss_rate", 0xe85, 1, 25);
	check_metric(GRR, "flops", 0x3c8, NONE, 6000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(knights_landing_has_its_376_events),
		cmocka_unit_test(sierra_forest_has_its_238_events),
		cmocka_unit_test(grand_ridge_has_its_235_events),
		cmocka_unit_test(generic_events_mean_what_they_do_in_linux),
		cmocka_unit_test(each_extra_register_has_its_own_bits),
		cmocka_unit_test(metrics_divide_the_right_events),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
