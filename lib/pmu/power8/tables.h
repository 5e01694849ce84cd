/* The tables that the build generates from power8.events. Names lack their "PM_". */
#ifndef P4PMU_PMU_POWER8_TABLES_H
#define P4PMU_PMU_POWER8_TABLES_H

#include "pmu/tables.h"

/* An event. The name of row n is that of key n. */
struct code_row {
	uint32_t code_low;
	uint16_t description;
	uint8_t code_high;
};

struct power8_catalogue {
	struct name_table names;
	const struct generic_row *generic;
	const struct code_row *rows;
	const uint16_t *rows_by_code;
	uint16_t row_count;
};

extern const struct power8_catalogue p4pmu_power8_catalogue;

#endif
