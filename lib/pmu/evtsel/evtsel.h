/* What the files of the event-select family share. An event's config is its PERFEVTSEL value
 * without the bits that a driver sets, and config1 is the value of its extra register. */
#ifndef P4PMU_PMU_EVTSEL_H
#define P4PMU_PMU_EVTSEL_H

#include <p4pmu/intel.h>

#include "core/family.h"
#include "pmu/tables.h"

#define EVTSEL_EVENT BITS(7, 0)
#define EVTSEL_UMASK BITS(15, 8)
#define EVTSEL_USR BIT(16)
#define EVTSEL_OS BIT(17)
#define EVTSEL_EDGE BIT(18)
#define EVTSEL_PIN BIT(19)
#define EVTSEL_INT BIT(20)
#define EVTSEL_ANY BIT(21)
#define EVTSEL_ENABLE BIT(22)
#define EVTSEL_INV BIT(23)
#define EVTSEL_CMASK BITS(31, 24)
#define EVTSEL_LOG BIT(35)

#define EVTSEL_CODE (EVTSEL_EVENT | EVTSEL_UMASK)
#define EVTSEL_FILTERS (EVTSEL_EDGE | EVTSEL_INV | EVTSEL_CMASK)
#define EVTSEL_MODIFIERS (EVTSEL_FILTERS | EVTSEL_ANY)

#define OFFCORE_REQUESTS BITS(15, 0)
#define OFFCORE_RESPONSES BITS(63, 16)

enum {
	CODE_INSTRUCTIONS = 0x00c0,
	CODE_CYCLES = 0x003c,
	CODE_LOAD_LATENCY = 0x05d0,
	CODE_FIXED2 = 0x0300, /* Linux's name for the counter; no PERFEVTSEL takes it */
	FIXED_BASE = 32,      /* the public number of fixed counter 0 */
	FIXED_COUNT = 3,
	MAX_GENERAL = 8,
	MAX_LOGGING = 4,
};

#define GENERAL_COUNTERS BITS(MAX_GENERAL - 1, 0)
#define FIXED_COUNTERS BITS(FIXED_BASE + FIXED_COUNT - 1, FIXED_BASE)
/* The longest that a 32-bit write can preset, as full-width writes are optional. */
#define MAX_PERIOD (BIT(31) - 1)

/* clang-format off */
#define COMMON_METRICS \
	{ "ipc", "[instructions] / [cycles]", "", "Instructions per cycle" }, \
	{ "branch_miss_rate", "100 * [branch-misses] / [branches]", "%", "Mispredicted branches" }, \
	{ "cache_miss_rate", "100 * [cache-misses] / [cache-references]", "%", \
	  "Requests that missed the last cache level" }, \
	{ "l1i_miss_rate", "100 * [ICACHE.MISSES] / [ICACHE.ACCESSES]", "%", \
	  "Fetches that missed the instruction cache" }
/* clang-format on */

/* The solver's resources. They are the msr backend's lock bytes: never renumber. */
enum resource {
	OFFCORE_0 = 0,
	OFFCORE_1 = 1,
	LOAD_LATENCY = 2,
	SNOOP_0 = 3,
	SNOOP_1 = 4,
	EXTRA_REGISTERS,
	BRANCH_STACK = 5,
	RESOURCES,
	NO_EXTRA = RESOURCES,
};
_Static_assert(EXTRA_REGISTERS <= BRANCH_STACK, "a further register needs a lock byte of its own");

/* A register that holds an event's config1. */
struct extra_register {
	const char *name;
	const char *term; /* perf's name for the value */
	uint32_t address;
	uint16_t code; /* of the event that uses it */
};

extern const struct extra_register p4pmu_evtsel_extras[EXTRA_REGISTERS];

/* The BASE of BASE.MASK: an event code, with a row for each of its masks. Base 0 is "none". */
struct base_event {
	uint16_t name;
	uint16_t first_row, default_row;
	uint8_t mask_count;
	uint8_t combines; /* the umask bits that may be named together */
};

/* BASE.MASK */
struct mask_row {
	uint32_t config;
	uint16_t name, description;
	uint16_t ldlat;
	uint8_t base;
	uint8_t counters;   /* the general counters that Intel allows it */
	uint8_t models;	    /* a bit for each model that has it */
	bool precise : 1;   /* PEBS gives its exact address */
	bool pebs_only : 1; /* it counts only with PEBS */
	bool alone : 1;	    /* Intel wants no other event beside it */
	bool unlisted : 1;
};

/* An offcore request or response. The requests come first. */
struct offcore_part {
	uint64_t value;
	uint64_t listed_with; /* of a request: bit n if Intel lists it with part n */
	uint16_t name, description;
	uint8_t models;
	bool is_default;
	bool exclusive; /* it excludes the others of its kind */
};

/* What a name's target is. That of a base, offcore or not, is its first row. */
enum key_kind { KEY_ROW, KEY_PART, KEY_BASE, KEY_SECOND_OFFCORE };

/* What the build generates from a .events file. */
struct catalogue {
	struct name_table names;
	const struct generic_row *generic;
	const struct base_event *bases;
	const struct mask_row *rows;
	const struct offcore_part *parts;
	uint64_t default_request, default_response;
	uint16_t offcore_row; /* the last row */
	uint8_t part_count;
};

extern const struct catalogue p4pmu_knl_catalogue, p4pmu_crestmont_catalogue;

/* What a model has, besides its events. */
struct model {
	const struct catalogue *catalogue;
	uint64_t extra_valid[EXTRA_REGISTERS]; /* the bits of each register; 0 if it is absent */
	uint16_t fixed2_alias;		       /* a general event that fixed counter 2 counts too */
	uint8_t bit;			       /* in a row's `models` */
	uint8_t max_precise;
	uint8_t lbr_depth, lbr_log_counters; /* unless the machine knows better */
	bool any_thread;
	bool arch_lbr;
	bool pebs_everywhere; /* otherwise only on counter 0, without filters */
	bool pairs_offcore;   /* register n should go with counter n */
};

/* What to warn of, in event.subtype. The config bits that were dropped are in event.extra. */
enum warning { WARN_WORD_DROPPED = 1, WARN_RESERVED_DROPPED = 2 };

/* parser.seen: these, and the EVTSEL_MODIFIERS fields that the text has set. */
enum seen {
	SEEN_BASE = 1, /* a base event's name, so masks may follow */
	SEEN_MASK = 2,
	SEEN_VALUE = 4, /* config1 as a number */
	SEEN_SECOND_OFFCORE = 8,
	SEEN_EXCLUSIVE_REQUEST = 16,
	SEEN_EXCLUSIVE_RESPONSE = 32,
};

#define BRANCH_KINDS (BITS(6, 3) | BITS(13, 10)) /* ANY to IND_CALL, and COND to CALL */
#define VALUE_GIVEN_TWICE "the extra register already has a value; give names or one number"
#define LOG_WITH_CALL_STACK                                                                        \
	"call-stack mode drops entries with their counts, so it excludes event logging; use `any`"

enum { MSR_LBR_SELECT = 0x1c8, MSR_GLOBAL_OVF_CTRL = 0x390, MSR_LBR_CTL = 0x14ce };
#define LBR_ON BIT(0) /* in the register that p4pmu_evtsel_lbr_switch() gives */

/* pass.features */
enum { FEATURE_FULL_WIDTH = 1 };

static inline const struct model *model_of(const struct p4pmu_pmu *pmu)
{
	return pmu->tables;
}

static inline bool model_has(const struct model *model, unsigned models)
{
	return models & model->bit;
}

static inline const struct catalogue *catalogue_of(const struct event *event)
{
	return model_of(event->pmu)->catalogue;
}

static inline const struct mask_row *row_of(const struct event *event)
{
	return &catalogue_of(event)->rows[event->row];
}

static inline const struct base_event *base_of(const struct event *event)
{
	return &catalogue_of(event)->bases[row_of(event)->base];
}

static inline enum resource extra_of(const struct model *model, uint64_t config)
{
	for (unsigned extra = 0; extra < EXTRA_REGISTERS; extra++)
		if (p4pmu_evtsel_extras[extra].code == (config & EVTSEL_CODE))
			return model->extra_valid[extra] ? extra : NO_EXTRA;
	return NO_EXTRA;
}

static inline bool is_offcore(enum resource extra)
{
	return extra <= OFFCORE_1;
}

static inline bool is_offcore_row(const struct event *event)
{
	return event->row == catalogue_of(event)->offcore_row;
}

static inline enum resource other_offcore(enum resource extra)
{
	return extra ^ 1;
}

static inline bool register_takes(const struct model *model, enum resource extra, uint64_t value)
{
	return !(value & ~model->extra_valid[extra]);
}

static inline uint64_t with_register(uint64_t config, enum resource extra)
{
	return (config & ~EVTSEL_CODE) | p4pmu_evtsel_extras[extra].code;
}

static inline unsigned lbr_depth(const struct p4pmu_machine *machine)
{
	if (machine->flags & P4PMU_MACHINE_LBR_KNOWN)
		return MIN(machine->lbr_depth, P4PMU_MAX_BRANCHES);
	return model_of(machine->pmu)->lbr_depth;
}

static inline unsigned log_counters(const struct p4pmu_machine *machine)
{
	const struct model *model = model_of(machine->pmu);

	if (model->arch_lbr && machine->flags & P4PMU_MACHINE_LBR_KNOWN)
		return machine->lbr_depth ? machine->lbr_log_counters & BITS(MAX_LOGGING - 1, 0)
					  : 0;
	return model->lbr_log_counters;
}

extern const struct family p4pmu_evtsel_family;
extern const struct family_names p4pmu_evtsel_names;
extern const struct family_configs p4pmu_evtsel_configs;
extern const struct family_placement p4pmu_evtsel_placement;
extern const struct family_linux p4pmu_evtsel_linux;
extern const struct family_driver p4pmu_evtsel_driver;

/* names.c */
/* Apply a mask, blaming `name` for a failure. Returns 1 or that failure. */
int p4pmu_evtsel_take_row(struct parser *parser, unsigned number, struct token name);

/* offcore.c */
int p4pmu_evtsel_offcore_add(struct parser *parser, const struct offcore_part *part,
			     struct token name);
int p4pmu_evtsel_offcore_finish(struct parser *parser);
void p4pmu_evtsel_offcore_format(const struct event *event, struct text *text);
void p4pmu_evtsel_offcore_warn(const struct event *event, struct text *text);

/* place.c */
/* The counters that can count this config, by Linux's rules. */
uint64_t p4pmu_evtsel_counters(const struct p4pmu_machine *machine, uint64_t config,
			       unsigned precise, bool logs);
/* Why an event cannot log, with the cure; NULL if it can. */
const char *p4pmu_evtsel_why_no_logging(const struct p4pmu_machine *machine, uint64_t config);
/* The extra register of a placement. Choice 0 has the one that the event names. */
enum resource p4pmu_evtsel_extra_for(const struct event *event, unsigned choice);

/* lbr.c */
/* The filter with the event's own levels, if it names none. */
uint64_t p4pmu_evtsel_lbr_levels(uint64_t filter, unsigned excludes);
/* What the filter keeps, in the bits of LBR_CTL or of LBR_SELECT, which takes the complement. */
uint32_t p4pmu_evtsel_lbr_selection(const struct model *model, uint64_t filter);
/* A verdict on a filter that sets up the branch stack. */
int p4pmu_evtsel_lbr_judge(const struct p4pmu_machine *machine, uint64_t filter,
			   struct p4pmu_error *why);
/* The register that switches recording on. */
uint32_t p4pmu_evtsel_lbr_switch(const struct model *model);
void p4pmu_evtsel_lbr_list_writes(const struct pass *pass, struct writes *writes);
int p4pmu_evtsel_lbr_rearm(const struct pass *pass, const struct checked_port *port);
int p4pmu_evtsel_lbr_read(const struct pass *pass, const struct checked_port *port,
			  struct p4pmu_branch *branches, size_t capacity);

#endif
