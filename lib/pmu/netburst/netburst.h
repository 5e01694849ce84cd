/* NetBurst's registers and tables. Sources: Intel's SDM vol. 3 (325384-059US), sections 17.11 and
 * 18.15-18.17; for the packed config, Linux 6.12's perf_event_p4.h. */
#ifndef P4PMU_PMU_NETBURST_H
#define P4PMU_PMU_NETBURST_H

#include <p4pmu/netburst.h>

#include "core/family.h"
#include "pmu/tables.h"

enum {
	COUNTERS = 18,
	MSR_MISC_ENABLE = 0x1a0,
	MSR_DEBUGCTLA = 0x1d9,
	MSR_COUNTER0 = 0x300,
	MSR_CCCR0 = 0x360,
	MSR_PEBS_ENABLE = 0x3f1,
	MSR_PEBS_MATRIX_VERT = 0x3f2,
	MSR_DS_AREA = 0x600,
};

#define ESCR_T1_USR BIT(0)
#define ESCR_T1_OS BIT(1)
#define ESCR_T0_USR BIT(2)
#define ESCR_T0_OS BIT(3)
#define ESCR_T1 (ESCR_T1_USR | ESCR_T1_OS)
#define ESCR_T0 (ESCR_T0_USR | ESCR_T0_OS)
#define ESCR_TAG_ENABLE BIT(4)
#define ESCR_TAG_VALUE BITS(8, 5)
#define ESCR_MASK BITS(24, 9)
#define ESCR_SELECT BITS(30, 25)

#define CCCR_EXTENDED_CASCADE BIT(11)
#define CCCR_ENABLE BIT(12)
#define CCCR_ESCR_SELECT BITS(15, 13)
#define CCCR_ACTIVE BITS(17, 16)
#define CCCR_COMPARE BIT(18)
#define CCCR_COMPLEMENT BIT(19)
#define CCCR_THRESHOLD BITS(23, 20)
#define CCCR_EDGE BIT(24)
#define CCCR_FORCE_OVF BIT(25)
#define CCCR_PMI_T0 BIT(26)
#define CCCR_PMI_T1 BIT(27)
#define CCCR_CASCADE BIT(30)
#define CCCR_OVF BIT(31)
#define CCCR_DEFINED (BITS(27, 11) | BITS(31, 30))
#define CCCR_FILTER (CCCR_COMPARE | CCCR_COMPLEMENT | CCCR_THRESHOLD | CCCR_EDGE)
/* "At most 15" holds in every cycle, whatever the ESCR says. */
#define CCCR_ALWAYS (CCCR_COMPARE | CCCR_COMPLEMENT | CCCR_THRESHOLD)

enum { ACTIVE_ANY = 3 }; /* in CCCR_ACTIVE */
enum { TAGS = 4, ALL_TAGS = 15 };
enum { UNTAGGED_INSTRUCTIONS = 0x5 }; /* of instr_retired; a tagged kind is the next bit up */
enum { ONLY_THREAD1 = 2, BOTH_THREADS = 3 }; /* masks of threads */

/* The packed config is ESCR << 32 | CCCR, with a key in place of the event select. */
#define CONFIG_METRIC BITS(5, 0)
#define CONFIG_PEBS BIT(7)
#define CONFIG_ALIASABLE BIT(9)
#define CONFIG_TAG_ENABLE (ESCR_TAG_ENABLE << 32)
#define CONFIG_TAG_VALUE (ESCR_TAG_VALUE << 32)
#define CONFIG_MASK (ESCR_MASK << 32)
#define CONFIG_KEY (ESCR_SELECT << 32)
/* What an event keeps. An active thread of 0 stands for "any" here. */
#define CONFIG_KEPT (BITS(62, 36) | CCCR_FILTER | CCCR_ACTIVE | CCCR_FORCE_OVF | CONFIG_METRIC)
#define PACK(key, mask) ((uint64_t)(key) << 57 | (uint64_t)(mask) << 41)

/* Linux's keys, which are also the rows of the event table. */
// clang-format off
enum key {
	TC_DELIVER_MODE, BPU_FETCH_REQUEST, ITLB_REFERENCE, MEMORY_CANCEL, MEMORY_COMPLETE,
	LOAD_PORT_REPLAY, STORE_PORT_REPLAY, MOB_LOAD_REPLAY, PAGE_WALK_TYPE, BSQ_CACHE_REFERENCE,
	IOQ_ALLOCATION, IOQ_ACTIVE_ENTRIES, FSB_DATA_ACTIVITY, BSQ_ALLOCATION, BSQ_ACTIVE_ENTRIES,
	SSE_INPUT_ASSIST, PACKED_SP_UOP, PACKED_DP_UOP, SCALAR_SP_UOP, SCALAR_DP_UOP, MMX64_UOP,
	MMX128_UOP, X87_FP_UOP, TC_MISC, GLOBAL_POWER_EVENTS, TC_MS_XFER, UOP_QUEUE_WRITES,
	RETIRED_MISPRED_BRANCH_TYPE, RETIRED_BRANCH_TYPE, RESOURCE_STALL, WC_BUFFER, B2B_CYCLES,
	BNR, SNOOP, RESPONSE, FRONT_END_EVENT, EXECUTION_EVENT, REPLAY_EVENT, INSTR_RETIRED,
	UOPS_RETIRED, UOP_TYPE, BRANCH_RETIRED, MISPRED_BRANCH_RETIRED, X87_ASSIST, MACHINE_CLEAR,
	INSTR_COMPLETED,
	X87_SIMD_MOVES_UOP, /* Linux has no key for it */
	KEYS,
};
// clang-format on

/* The keys of the events that count tagged uops. */
#define TAG_COUNTERS (BIT(FRONT_END_EVENT) | BIT(EXECUTION_EVENT) | BIT(REPLAY_EVENT))
#define CYCLES_CONFIG PACK(GLOBAL_POWER_EVENTS, 0x1)
#define CYCLES_ALIAS (PACK(EXECUTION_EVENT, 0xff) | CCCR_ALWAYS)

/* ESCRs come in pairs. ESCR number 2 * pair + side is also the solver's resource.
 * Pairs, and resources below the private ones, are the msr backend's lock bytes: never renumber. */
// clang-format off
enum pair {
	BSU = 0, FSB = 1, FIRM = 2, FLAME = 3, DAC = 4, MOB = 5, PMH = 6, SAAT = 7, U2L = 8,
	BPU = 9, IS = 10, ITLB = 11, CRU01 = 12, IQ = 13, RAT = 14, SSU = 15, MS = 16, TBPU = 17,
	TC = 18, IX = 19, ALF = 20, CRU23 = 21, CRU45 = 22, PAIRS,
};
// clang-format on

enum resource {
	ESCRS = 2 * PAIRS,
	RESOURCE_REPLAY = 46,
	RESOURCE_TAG_LOADS = 47, /* the one front-end tag: 1 if loads get it */
	RESOURCE_TAG_STORES = 48,
	RESOURCE_UNTAGGED = 49, /* reserved while someone counts only untagged instructions */
	RESOURCE_TAG0 = 50,	/* to 53 */
	RESOURCE_PEBS = 54,
	RESOURCE_CASCADE0 = FIRST_PRIVATE_RESOURCE, /* value: 1 + the source's counter */
	/* Value: 1 + the link scope of the events that use the front-end tag without a recipe. */
	RESOURCE_LINK_SCOPE = RESOURCE_CASCADE0 + MAX_CASCADES,
	RESOURCE_RECIPE0, /* value: 1 + the recipe's tag */
};
_Static_assert(ESCRS <= RESOURCE_REPLAY, "a further ESCR needs a lock byte of its own");

struct escr_pair {
	char names[2][12];
	uint32_t counters[2];
	uint16_t address; /* of the even one */
	uint8_t select;	  /* in the CCCR */
};

/* Masks and rows are generated from netburst.events. A name is an offset into p4pmu_netburst_text,
 * and a description into p4pmu_netburst_descriptions. */
struct mask {
	uint16_t name;	   /* 0 ends a list */
	uint16_t spelling; /* another tool's, or 0 */
	uint16_t description;
	uint8_t bit, length;
};

/* Which ESCRs of the pair an event cannot use. */
enum { NOT_EVEN = 1, NOT_ODD = 2 };

enum row_flag {
	THREAD_SHARED = 4, /* it counts both threads together */
	LINUX_SHARED = 8,  /* and Linux knows that */
	UNVERIFIED = 16,   /* the SDM contradicts itself on its ESCR select */
	FROM_MODEL3 = 32,
	MASK_IS_CODE = 64, /* so an empty mask means something */
};

struct row {
	uint16_t name, description, first_mask;
	uint8_t mask_count;
	uint8_t select; /* in the ESCR */
	uint8_t pair;
	uint8_t flags;	     /* enum row_flag, NOT_EVEN and NOT_ODD */
	uint16_t defined;    /* mask bits */
	uint16_t unverified; /* those that only the SDM's table 19-34 lists */
};

enum { REPLAY_METRICS = 9 };

struct replay_metric {
	const char *name, *recipe, *description;
	uint32_t pebs_enable;
	uint8_t matrix_vert;
	uint8_t helper_sides; /* NOT_EVEN or NOT_ODD */
	uint64_t helper;      /* a packed config, or 0 */
};

/* A counting event, and the events that tag uops for it. */
struct recipe {
	const char *name, *description;
	uint8_t key;
	uint8_t tag; /* for EXECUTION_EVENT, the one it prefers */
	uint64_t taggers[P4PMU_MAX_HELPERS];
};

enum { RECIPES = 17 };

/* In event->extra, beside NOT_EVEN and NOT_ODD. event->subtype is 1 + a row of the recipes. */
enum extra {
	EXTRA_TAGGER = 4,      /* a recipe's helper */
	EXTRA_ACTIVE_NONE = 8, /* count while neither thread runs */
	EXTRA_UNVERIFIED = 16, /* the text allowed unverified mask bits */
	EXTRA_IGNORED_LEVELS = 32,
	EXTRA_IGNORED_BITS = 64,
	EXTRA_HALF_EMPTY = 128, /* a config that looks like a bare register value */
};

/* In parser->seen, beside the CCCR's fields that a modifier has set. */
enum { SEEN_MASK = 1, SEEN_COMPARE = 2 };

extern const struct escr_pair p4pmu_netburst_pairs[PAIRS];
extern const char p4pmu_netburst_text[], p4pmu_netburst_descriptions[];
extern const struct name_table p4pmu_netburst_catalogue; /* it numbers the rows from 1 */
extern const struct row p4pmu_netburst_rows[KEYS];
extern const struct mask p4pmu_netburst_masks[];
extern const uint8_t p4pmu_netburst_mask_hashes[]; /* mask_hash() of each */
extern const struct replay_metric p4pmu_netburst_replays[REPLAY_METRICS];
extern const struct recipe p4pmu_netburst_recipes[RECIPES];
extern const struct family p4pmu_netburst_family;
extern const struct family_names p4pmu_netburst_names;
extern const struct family_configs p4pmu_netburst_configs;
extern const struct family_placement p4pmu_netburst_placement;
extern const struct family_linux p4pmu_netburst_linux;
extern const struct family_driver p4pmu_netburst_driver;
extern const struct family_manual p4pmu_netburst_manual;
extern const struct p4pmu_metric p4pmu_netburst_metrics[];

static inline const struct row *row_of(const struct event *event)
{
	return &p4pmu_netburst_rows[event->row];
}

static inline const char *text_at(unsigned offset)
{
	return p4pmu_netburst_text + offset;
}

static inline const struct mask *masks_of(const struct row *row)
{
	return &p4pmu_netburst_masks[row->first_mask];
}

static inline unsigned mask_of(const struct event *event)
{
	return (unsigned)field_get(event->config, CONFIG_MASK);
}

static inline unsigned key_of(uint64_t config)
{
	return (unsigned)field_get(config, CONFIG_KEY);
}

static inline void set_config(struct event *event, uint64_t config)
{
	event->config = config;
	event->row = (uint16_t)key_of(config);
}

/* The recipe that an event counts, or tags for; or NULL. */
static inline const struct recipe *recipe_of(const struct event *event)
{
	return event->subtype ? &p4pmu_netburst_recipes[event->subtype - 1] : NULL;
}

static inline const struct replay_metric *replay_of(const struct event *event)
{
	uint64_t metric = event->config & CONFIG_METRIC;

	return metric ? &p4pmu_netburst_replays[metric - 1] : NULL;
}

/* Takes a CCCR or a packed config. */
static inline bool counts_every_cycle(uint64_t cccr)
{
	return (cccr & CCCR_ALWAYS) == CCCR_ALWAYS;
}

/* execution_event's mask has a bit for each tag on the real path, then on the wrong one. */
static inline unsigned tags_in_mask(unsigned mask)
{
	return (mask | mask >> TAGS) & ALL_TAGS;
}

static inline bool model_has(const struct p4pmu_pmu *pmu, const struct row *row)
{
	return !(row->flags & FROM_MODEL3) || pmu->model >= 3;
}

static inline bool has_ht(const struct p4pmu_machine *machine)
{
	return machine->flags & P4PMU_MACHINE_HT;
}

/* CPUID's family, model and stepping, as in 0xf27. An unknown stepping counts as the last. */
static inline unsigned signature_of(const struct p4pmu_machine *machine)
{
	return 0xf00 | machine->pmu->model << 4 |
	       (machine->signature ? machine->signature & 15 : 15);
}

/* There, IOQ_allocation has only the even ESCR, and ignores privilege levels. */
static inline bool has_early_bus_unit(const struct p4pmu_machine *machine)
{
	return signature_of(machine) < 0xf27;
}

/* The ESCR that counts `config` at the event's levels, on a mask of threads. */
static inline uint64_t escr_value(const struct event *event, uint64_t config, unsigned threads)
{
	uint64_t levels = ~event->flags & (P4PMU_EXCLUDE_USER | P4PMU_EXCLUDE_KERNEL);

	return field_set(config >> 32, ESCR_SELECT, p4pmu_netburst_rows[key_of(config)].select) |
	       (threads & 1 ? levels << 2 : 0) | (threads & 2 ? levels : 0);
}

static inline bool counts_recipe(const struct event *event)
{
	return event->subtype && !(event->extra & EXTRA_TAGGER);
}

/* names.c */
/* The family's entry(). `descriptions` is p4pmu_netburst_descriptions, or NULL to do without. */
bool p4pmu_netburst_entry(const struct p4pmu_pmu *pmu, size_t index, const char *descriptions,
			  struct p4pmu_entry *entry) COLD;

/* spellings.c */
struct preset {
	const char *name, *spelling; /* the name lacks its "PAPI_" */
};

/* Step to the next of PAPI's presets, or from a zeroed one to the first. False past the end. */
bool p4pmu_netburst_next_preset(struct preset *preset) COLD;
int p4pmu_netburst_other_name(struct parser *parser, struct token name) COLD;
int p4pmu_netburst_oprofile(struct parser *parser) COLD;

/* helpers.c */
unsigned p4pmu_netburst_helpers(const struct event *event, struct event helpers[P4PMU_MAX_HELPERS]);

/* values.c */
/* Stopped, with interrupts off. */
uint64_t p4pmu_netburst_cccr(const struct event *event);
struct p4pmu_netburst_values p4pmu_netburst_values_of(const struct event *event,
						      unsigned thread) COLD;
/* The ESCR that a counter reads at a select, or -1. */
int p4pmu_netburst_escr_of(const struct p4pmu_pmu *pmu, unsigned counter, unsigned select) COLD;
/* As p4pmu_netburst_decode(), for one event; `counter` may be -1. */
int p4pmu_netburst_read_values(struct parser *parser, uint64_t escr, uint64_t cccr,
			       int counter) COLD;

/* linux.c */
/* The ESCR and the counters that Linux gives an event on a thread. */
unsigned p4pmu_netburst_linux_escr(unsigned key, unsigned thread);
uint32_t p4pmu_netburst_linux_counters(unsigned key, unsigned thread);

/* place.c */
struct setting {
	uint64_t config; /* with the alias or the tag chosen */
	unsigned escr;
	bool extended_cascade;
};

struct setting p4pmu_netburst_setting(const struct request *request, const struct slot *slot);

/* wiring.c */
const char *p4pmu_netburst_counter_name(unsigned counter);
const char *p4pmu_netburst_resource_name(const struct p4pmu_pmu *pmu, unsigned resource);

/* The counter that has this address, or whose CCCR has; or -1. */
static inline int counter_at(uint64_t address)
{
	if (address - MSR_COUNTER0 < COUNTERS)
		return (int)(address - MSR_COUNTER0);
	return address - MSR_CCCR0 < COUNTERS ? (int)(address - MSR_CCCR0) : -1;
}

#endif
