/* Two releases that share a core must lock the same bytes of its msr device for a register. The
 * backend locks byte 1 + n for bit n of a register set, as tests/core/test_msr.c shows.
 *   usage: test-release-lock-bytes TABLE     check this library against a release's table
 *          test-release-lock-bytes record    print this library's table */
#include "1.0.0/common.h"

enum { SET_BITS = 8 * sizeof(struct p4pmu_registers), LINE = 256 };

static const char *table_path;

static void write_row(char row[LINE], const char *model, const char *name)
{
	struct p4pmu_registers set = { 0 };
	int length = snprintf(row, LINE, "%s\t%s", model, name);
	char separator = '\t';

	p4pmu_registers_add(p4pmu_pmu_find(model, NULL), &set, name, NULL);
	for (unsigned bit = 0; bit < SET_BITS && length < LINE; bit++)
		if (set.opaque[bit / 64] >> bit % 64 & 1) {
			length += snprintf(row + length, (size_t)(LINE - length), "%c%u", separator,
					   1 + bit);
			separator = ' ';
		}
}

static void record(const struct p4pmu_pmu *pmu)
{
	char name[64], last[64] = "", row[LINE];

	for (unsigned bit = 0; bit < SET_BITS; bit++) {
		struct p4pmu_registers set = { 0 };

		set.opaque[bit / 64] = UINT64_C(1) << bit % 64;
		if (p4pmu_registers_format(pmu, &set, name, sizeof name) <= 0 ||
		    !strcmp(name, last))
			continue;
		write_row(row, p4pmu_pmu_name(pmu), name);
		puts(row);
		memcpy(last, name, sizeof last);
	}
}

TEST(every_register_keeps_its_bytes)
{
	char recorded[LINE], now[LINE], model[32], name[64];
	FILE *table = fopen(table_path, "r");
	unsigned rows = 0;

	assert_non_null(table);
	for (; fscanf(table, " %255[^\n]", recorded) == 1; rows++) {
		assert_int_equal(sscanf(recorded, "%31[^\t]\t%63[^\t]", model, name), 2);
		write_row(now, model, name);
		assert_string_equal(now, recorded);
	}
	fclose(table);
	assert_true(rows > 400);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_register_keeps_its_bytes) };

	if (argc != 2)
		return 2;
	table_path = argv[1];
	if (strcmp(argv[1], "record") != 0)
		return cmocka_run_group_tests(tests, NULL, NULL);
	for (size_t i = 0; p4pmu_pmu_at(i); i++)
		if (p4pmu_pmu_at(i) != p4pmu_power8())
			record(p4pmu_pmu_at(i));
	return 0;
}
