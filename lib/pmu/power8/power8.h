/* What the files of the POWER8 family share. The event code and its rules are those of Linux 6.12's
 * POWER8 driver. */
#ifndef P4PMU_PMU_POWER8_H
#define P4PMU_PMU_POWER8_H

#include <p4pmu/power8.h>

#include "core/family.h"
#include "pmu/tables.h"

#define CODE_EBB BIT(63)
#define CODE_BHRB BIT(62)
#define CODE_IFM BITS(61, 60)
#define CODE_THRESH_CMP BITS(49, 40)
#define CODE_THRESH_START BITS(39, 36)
#define CODE_THRESH_STOP BITS(35, 32)
#define CODE_THRESH_SEL BITS(31, 29)
#define CODE_SAMPLE BITS(28, 24)
#define CODE_CACHE BITS(23, 20)
#define CODE_PMC BITS(19, 16)
#define CODE_UNIT BITS(15, 12)
#define CODE_COMBINE BIT(11)
#define CODE_MARK BIT(8)
#define CODE_SELECTOR BITS(7, 0)

#define CODE_LINUX (CODE_EBB | CODE_BHRB | CODE_IFM)
#define CODE_SAMPLE_ELIGIBLE BITS(28, 26)
#define CODE_SAMPLE_MODE BITS(25, 24)
#define CODE_THRESH_CONTROL (CODE_THRESH_START | CODE_THRESH_STOP)
#define CODE_THRESHOLD (CODE_THRESH_CMP | CODE_THRESH_CONTROL | CODE_THRESH_SEL)
/* The cache field is a bank and a group for an L2 or L3 event; else a flag and a qualifier. */
#define CODE_L3_BANK BIT(23)
#define CODE_CACHE_GROUP BITS(22, 20)
#define CODE_IS_L1 BIT(22)
#define CODE_L1_QUALIFIER BITS(21, 20)

enum { PM_INST_CMPL = 0x2, PM_CYC = 0x1e, PM_RUN_INST_CMPL = 0x500fa, PM_RUN_CYC = 0x600f4 };
enum { PMC_COUNT = 6, LAST_PROGRAMMABLE_PMC = 4, MAX_ALTERNATIVES = 3 };
enum { FIRST_L2_UNIT = 6, FIRST_L3_UNIT = 8, LAST_L3_UNIT = 9 };
#define ALL_PMCS BITS(PMC_COUNT, 1)
#define PROGRAMMABLE_PMCS BITS(LAST_PROGRAMMABLE_PMC, 1)

/* The register fields that the events of a group have in common. */
enum shared_field {
	SHARED_EBB,
	SHARED_IFM,
	SHARED_L1_QUALIFIER,
	SHARED_SAMPLE,
	SHARED_FABRIC_MATCH,
	SHARED_THRESHOLD,
	SHARED_L2_GROUP,
	SHARED_L3_BANK0_GROUP,
	SHARED_L3_BANK1_GROUP,
	SHARED_FIELDS,
};

/* An event. The name of row n is that of key n, and lacks its "PM_". */
struct code_row {
	uint32_t code_low;
	uint16_t description;
	uint8_t code_high;
};

/* What Linux programs for one of perf's hardware and cache events. */
struct generic_row {
	uint32_t config; /* 0 if there is no such event */
	uint16_t row;
	bool meaningless; /* Linux answers EINVAL, not "unsupported" */
};

/* What the build generates from a .events file. */
struct power8_catalogue {
	struct name_table names;
	const struct generic_row *generic;
	const struct code_row *rows;
	const uint16_t *rows_by_code;
	uint16_t row_count;
};

extern const struct power8_catalogue p4pmu_power8_catalogue;
extern const struct family p4pmu_power8_family;
extern const struct family_names p4pmu_power8_names;
extern const struct family_configs p4pmu_power8_configs;
extern const struct family_placement p4pmu_power8_placement;
extern const struct family_manual p4pmu_power8_manual;
extern const struct family_linux p4pmu_power8_linux;
extern const struct family_driver p4pmu_power8_driver;

static inline bool is_l2_or_l3(uint64_t code)
{
	return field_get(code, CODE_UNIT) >= FIRST_L2_UNIT &&
	       field_get(code, CODE_UNIT) <= LAST_L3_UNIT;
}

/* config.c */
/* 0 or P4PMU_E_INVALID. */
int p4pmu_power8_validate(uint64_t code, struct p4pmu_error *why);
/* The same event on another counter, or 0. */
uint64_t p4pmu_power8_partner(uint64_t code);
/* A code and those that count the same on other counters, in the order that Linux tries them. For a
 * task the run latch is set, so run cycles and run instructions equal the plain ones. */
int p4pmu_power8_alternatives(uint64_t code, int per_task, uint64_t codes[MAX_ALTERNATIVES]);
void p4pmu_power8_warn(const struct p4pmu_machine *machine, const struct event *event,
		       struct text *text);
bool p4pmu_power8_field(const struct event *event, size_t index, struct p4pmu_field *field);
/* The counters that a valid code can use, and what it needs of the shared fields. */
void p4pmu_power8_needs(uint64_t code, struct placement *placement);

/* names.c: the row that names an event, or 0. */
uint16_t p4pmu_power8_find_row(const struct event *event);

/* place.c */
/* The alternative of a code that belongs on a counter. */
uint64_t p4pmu_power8_code_on(uint64_t code, unsigned counter);

#endif
