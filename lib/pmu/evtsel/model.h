/* The descriptors of the event-select family. A model is a core's rules and a list of events, and
 * a core has its vendor's layout. */
#ifndef P4PMU_PMU_EVTSEL_MODEL_H
#define P4PMU_PMU_EVTSEL_MODEL_H

#include "core/family.h"
#include "pmu/evtsel/catalogue.h"

/* Intel's event select. AMD's has the same bits up to 31, and Arm's config is only a code. */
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
#define EVTSEL_IN_TX BIT(32)
#define EVTSEL_IN_TX_CP BIT(33)
#define EVTSEL_LOG BIT(35)
#define EVTSEL_EQ BIT(36)
#define EVTSEL_UMASK2 BITS(47, 40)
#define AMD_EVENT (BITS(35, 32) | EVTSEL_EVENT)

#define EVTSEL_CODE (EVTSEL_EVENT | EVTSEL_UMASK)
#define EVTSEL_FILTERS (EVTSEL_EDGE | EVTSEL_INV | EVTSEL_CMASK)
#define EVTSEL_TSX (EVTSEL_IN_TX | EVTSEL_IN_TX_CP)
#define EVTSEL_VERSION_6 (EVTSEL_EQ | EVTSEL_UMASK2)

/* In Arm's config1. */
#define ARM_LONG BIT(0)
#define ARM_RDPMC BIT(1)
#define ARM_THRESHOLD BITS(16, 5)

/* The public numbers of counters are Linux's on x86. Arm's cycle counter is fixed counter 0. */
enum { MAX_GENERAL = 20, FIXED_BASE = 32, MAX_FIXED = 7, METRIC_BASE = 48, MAX_METRICS = 8 };

#define GENERAL(count) BITS((count)-1, 0)
#define FIXED(n) BIT(FIXED_BASE + (n))
#define FIXED_UP_TO(n) BITS(FIXED_BASE + (n), FIXED_BASE)
#define METRICS(count) BITS(METRIC_BASE + (count)-1, METRIC_BASE)
#define GENERAL_COUNTERS GENERAL(MAX_GENERAL)
#define FIXED_COUNTERS FIXED_UP_TO(MAX_FIXED - 1)
#define METRIC_COUNTERS METRICS(MAX_METRICS)

/* A field that text can set. */
struct modifier_field {
	const char *name, *other_name; /* perf's, and libpfm4's; NULL ends a table */
	uint64_t mask;
	bool in_config1;
};

enum vendor { VENDOR_OTHER, VENDOR_INTEL, VENDOR_AMD, VENDOR_ARM };

struct layout {
	enum vendor vendor;
	const char *vendor_name;
	uint64_t event, umask; /* their bits of a config */
	uint64_t filters;      /* the other bits that every core has */
	uint64_t controls;     /* those that only a driver sets */
	uint64_t config1;      /* the bits that serve any event */
	const struct modifier_field *modifiers;
	const struct field_layout *fields;
	size_t field_count;
};

/* The counters of the configs whose bits in `mask` lie from `first` to `last`. The first row that
 * matches decides, and a mask of 0 ends a table. */
struct constraint {
	uint64_t mask;
	uint32_t first, last;
	uint64_t counters;
};

/* The solver's resources. They are the msr backend's lock bytes: never renumber. */
enum resource {
	OFFCORE_0 = 0,
	OFFCORE_1 = 1,
	LOAD_LATENCY = 2,
	SNOOP_0 = 3,
	SNOOP_1 = 4,
	BRANCH_STACK = 5,
	FRONT_END = 6,
	OFF_MODULE_0 = 7,
	RESOURCES,
};

/* A register that holds an event's config1. */
struct extra_register {
	const char *name;
	const char *term; /* perf's name for the value */
	uint32_t address;
};

extern const struct extra_register p4pmu_evtsel_extras[RESOURCES];

/* An event that has an extra register. A code of 0 ends a table; OFFCORE_1 follows OFFCORE_0. */
struct extra_use {
	uint16_t code;
	uint8_t resource;
	uint64_t valid; /* the bits that Linux takes */
};

enum core_quirk {
	PEBS_EVERYWHERE = 1 << 0, /* a precise event that no PEBS rule matches is placed as usual */
	PPP_ON_COUNTER_0 = 1 << 1, /* whatever counters the event has otherwise */
	PPP_NEEDS_128 = 1 << 2,	   /* as its period */
	/* With SMT, events 0xd0 to 0xd3 leak into the sibling's counter of the same number. While
	 * one counts, Linux gives each thread half its general counters. */
	SMT_ERRATUM = 1 << 3,
	PAIRS_OFFCORE = 1 << 4, /* register n should go with counter n */
	ARCH_LBR = 1 << 5,
	LBR_CALL_STACK = 1 << 6,
	/* Linux 6.12 takes it for any Intel core: it has no extra registers, umask2 or eq there.
	 * The other rules are those of Linux 7.2. */
	NEWER_THAN_LINUX = 1 << 7,
	PRECISE_IS_IBS = 1 << 8,     /* precise events go to another PMU */
	PRECISE_IS_IGNORED = 1 << 9, /* Linux takes :p, and samples as without */
	FIRST_COME = 1 << 10,	     /* Linux hands counters out in the group's order */
	LBR_FIXES_SKID = 1 << 11,    /* for :pp, Linux finds the address in the branch stack */
};

/* What the models of one design share. The rules are Linux's. */
struct core {
	const struct layout *layout;
	const struct constraint *constraints, *pebs_constraints;
	const struct extra_use *extras;
	uint64_t optional_bits; /* of a config, beyond the layout's */
	/* With :ppp, the only counters of instructions and of other events; 0 is no rule. */
	uint64_t ppp_instructions, ppp_counters;
	uint32_t precise_cycles[2]; /* what Linux samples in their place, below :ppp and with it */
	uint16_t quirks;	    /* enum core_quirk */
	uint8_t min_period;
	uint8_t general_with_smt; /* if it has fewer then */
	uint8_t max_precise;
	uint8_t lbr_depth, lbr_log_counters; /* unless the machine knows better */
};

/* By CPUID, or by MIDR: its implementer is the family, its part the model, and its variant and
 * revision are the two digits of the stepping. */
struct processors {
	uint16_t family;
	uint16_t models[6][2];		      /* ranges */
	uint8_t first_stepping, end_stepping; /* an end of 0 is none */
	uint32_t core_type;		      /* on a hybrid, CPUID.1AH:EAX */
};

#define ONLY(model)                                                                                \
	{                                                                                          \
		model, model                                                                       \
	}

struct model {
	struct p4pmu_pmu pmu;
	const struct core *core;
	const struct event_list *events;
	struct processors processors;
};

/* The longest that a 32-bit write can preset, as full-width writes are optional. */
#define MAX_PERIOD (BIT(31) - 1)

/* A model without processors is for the cores that the others do not know. */
struct model_list {
	const struct model *models;
	size_t count;
};

extern const struct model_list p4pmu_intel_models, p4pmu_amd_models, p4pmu_arm_models;
extern const struct layout p4pmu_intel_layout, p4pmu_amd_layout;
extern const struct family p4pmu_intel_family, p4pmu_amd_family, p4pmu_arm_family;

static inline const struct model *model_of(const struct p4pmu_pmu *pmu)
{
	return (const struct model *)pmu;
}

static inline const struct core *core_of(const struct p4pmu_pmu *pmu)
{
	return model_of(pmu)->core;
}

static inline const struct layout *layout_of(const struct p4pmu_pmu *pmu)
{
	return core_of(pmu)->layout;
}

static inline bool has_quirk(const struct p4pmu_pmu *pmu, enum core_quirk quirk)
{
	return core_of(pmu)->quirks & quirk;
}

/* The bits that a config may have. */
static inline uint64_t config_bits(const struct p4pmu_pmu *pmu)
{
	const struct layout *layout = layout_of(pmu);

	return layout->event | (layout->umask & EVTSEL_UMASK) | layout->filters |
	       core_of(pmu)->optional_bits;
}

static inline bool core_has(const struct p4pmu_pmu *pmu, const struct modifier_field *field)
{
	return field->in_config1 || field->mask & config_bits(pmu);
}

#endif
