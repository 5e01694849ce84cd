/* The table of named events. It holds offsets, not pointers, so loading it relocates nothing. */
#include "pmu/power8/power8.h"

struct row {
	uint32_t code_low;
	uint16_t name; /* where it is in `strings`; its description follows it */
	uint8_t code_high;
	bool described;
};

#pragma GCC diagnostic ignored "-Woverlength-strings"
#include "pmu/power8/events.inc"

const char *p4pmu_power8_row_name(size_t row)
{
	return row < ARRAY_SIZE(rows) ? &strings[rows[row].name] : NULL;
}

const char *p4pmu_power8_row_description(size_t row)
{
	if (row >= ARRAY_SIZE(rows) || !rows[row].described)
		return "";
	const char *name = p4pmu_power8_row_name(row);

	return name + p4pmu_token(name, P4PMU_MAX_EVENT_TEXT).length + 1;
}

uint64_t p4pmu_power8_row_code(size_t row)
{
	return (uint64_t)rows[row].code_high << 32 | rows[row].code_low;
}

static bool sorts_before(const char *name, struct token token)
{
	for (size_t i = 0; i < token.length; i++)
		if (!name[i] || fold_case(name[i]) != fold_case(token.at[i]))
			return (uint8_t)fold_case(name[i]) < (uint8_t)fold_case(token.at[i]);
	return false;
}

unsigned p4pmu_power8_row_named(struct token name)
{
	unsigned low = 0, high = ARRAY_SIZE(rows) - 1;

	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (sorts_before(&strings[rows[middle].name], name))
			low = middle + 1;
		else
			high = middle;
	}
	return token_is(name, &strings[rows[low].name]) ? low : NO_ROW;
}

unsigned p4pmu_power8_row_coded(uint64_t code)
{
	unsigned low = 0, high = ARRAY_SIZE(rows) - 1;

	while (low < high) {
		unsigned middle = (low + high) / 2;

		if (p4pmu_power8_row_code(rows_by_code[middle]) < code)
			low = middle + 1;
		else
			high = middle;
	}
	return p4pmu_power8_row_code(rows_by_code[low]) == code ? rows_by_code[low] : NO_ROW;
}
