/* What the files of the event-select family share. An event's config is its event select without
 * the bits that a driver sets, and config1 is the value of its extra register. */
#ifndef P4PMU_PMU_EVTSEL_H
#define P4PMU_PMU_EVTSEL_H

#include <p4pmu/intel.h>

#include "pmu/evtsel/model.h"

enum {
	CODE_INSTRUCTIONS = 0x00c0,
	CODE_CYCLES = 0x003c,
	/* Linux's names for counters. No event select takes them. */
	CODE_FIXED2 = 0x0300,
	CODE_SLOTS = 0x0400,
	CODE_FIRST_METRIC = 0x8000,
	CODE_AMD_FLOPS = 0x003,
	CODE_ARM_CYCLES = 0x11,
	MAX_LOGGING = 4,
};

/* The bits by which Linux knows an event of a fixed counter. */
#define FIXED_MATCH (EVTSEL_CODE | EVTSEL_FILTERS | EVTSEL_TSX)

/* In a front-end value: for how long slots must stay empty. */
#define FRONT_END_CYCLES BITS(19, 8)

/* Among a constraint's counters: it is a rule by which Linux works round SMT_ERRATUM. */
#define EXCLUSIVE BIT(63)

/* What to warn of, in event.subtype. */
enum warning { WARN_WORD_DROPPED = 1, WARN_RESERVED_DROPPED = 2 };

/* event.extra: the config bits that were dropped, and 1 + each part of a listed offcore pair. */
#define EXTRA_DROPPED BITS(31, 16)
#define EXTRA_RESPONSE BITS(15, 8)
#define EXTRA_REQUEST BITS(7, 0)
/* While any other event is being read: the bits of the umask that its masks have named. */
#define EXTRA_FIELDS EVTSEL_UMASK

/* parser.seen */
enum seen {
	SEEN_MASK = 1,
	SEEN_VALUE = 2, /* config1 as a number */
	SEEN_SECOND_OFFCORE = 4,
	SEEN_SYNONYM = 8,
	SEEN_EXCLUSIVE_REQUEST = 16,
	SEEN_EXCLUSIVE_RESPONSE = 32,
	SEEN_SEVERAL_PARTS = 64, /* requests, or responses */
};
#define SEEN_AHEAD BITS(8, 7) /* how many words a mask with dots has taken in advance */
enum { MOST_DOTS = 3 };
#define SEEN_MODIFIERS BITS(15, 9) /* by their place in the layout */
#define SEEN_BASE BITS(31, 16)	   /* the base whose masks may follow */

#define ARCHITECTURAL_PREFIX "ix86arch"

#define BRANCH_KINDS (BITS(6, 3) | BITS(13, 10)) /* ANY to IND_CALL, and COND to CALL */
#define VALUE_GIVEN_TWICE "the extra register already has a value; give names or one number"
#define LOG_WITH_CALL_STACK                                                                        \
	"call-stack mode drops entries with their counts, so it excludes event logging; use `any`"

static inline const struct event_list *list_of(const struct event *event)
{
	return model_of(event->pmu)->events;
}

static inline const struct catalogue *catalogue_of(const struct event *event)
{
	return list_of(event)->catalogue;
}

static inline const struct traits *traits_of(const struct event *event)
{
	return traits_at(catalogue_of(event), event->row);
}

/* NULL unless its row is that of an offcore event. */
static inline const struct offcore *offcore_of(const struct event *event)
{
	unsigned number = traits_of(event)->offcore;

	return number ? &catalogue_of(event)->offcores[number] : NULL;
}

/* NULL if it has no extra register. */
static inline const struct extra_use *extra_of(const struct p4pmu_pmu *pmu, uint64_t config)
{
	for (const struct extra_use *use = core_of(pmu)->extras; use && use->code; use++)
		if (use->code == (config & EVTSEL_CODE))
			return use;
	return NULL;
}

static inline bool is_offcore(const struct extra_use *use)
{
	return use && use->resource <= OFFCORE_1;
}

/* The other offcore register, or NULL. */
static inline const struct extra_use *twin_of(const struct extra_use *use)
{
	if (!is_offcore(use))
		return NULL;
	if (use->resource == OFFCORE_1)
		return use - 1;
	return use[1].resource == OFFCORE_1 ? use + 1 : NULL;
}

static inline bool register_takes(const struct extra_use *use, uint64_t value)
{
	return use && !(value & ~use->valid);
}

static inline const struct extra_register *register_of(const struct extra_use *use)
{
	return &p4pmu_evtsel_extras[use->resource];
}

static inline uint64_t with_register(uint64_t config, const struct extra_use *use)
{
	return (config & ~EVTSEL_CODE) | use->code;
}

/* Whether it is a byte of PERF_METRICS, on a model that has that byte. */
static inline bool is_metric(const struct p4pmu_pmu *pmu, uint64_t config)
{
	return (config & EVTSEL_CODE & ~BITS(10, 8)) == CODE_FIRST_METRIC &&
	       pmu->counters & BIT(METRIC_BASE + field_get(config, BITS(10, 8)));
}

static inline bool is_slots(const struct p4pmu_pmu *pmu, uint64_t config)
{
	return (config & EVTSEL_CODE) == CODE_SLOTS && pmu->counters & METRIC_COUNTERS;
}

/* Whether a front-end event is of the kind that has FRONT_END_CYCLES. */
static inline bool counts_bubbles(const struct event *event)
{
	return field_get(event->config1, BITS(7, 0)) == 6;
}

static inline unsigned max_precise(const struct p4pmu_machine *machine)
{
	return machine->flags & P4PMU_MACHINE_NO_PRECISE ? 0 : core_of(machine->pmu)->max_precise;
}

static inline unsigned lbr_depth(const struct p4pmu_machine *machine)
{
	if (machine->flags & P4PMU_MACHINE_LBR_KNOWN)
		return MIN(machine->lbr_depth, P4PMU_MAX_BRANCHES);
	return core_of(machine->pmu)->lbr_depth;
}

static inline unsigned log_counters(const struct p4pmu_machine *machine)
{
	if (has_quirk(machine->pmu, ARCH_LBR) && machine->flags & P4PMU_MACHINE_LBR_KNOWN)
		return machine->lbr_depth ? machine->lbr_log_counters & BITS(MAX_LOGGING - 1, 0)
					  : 0;
	return core_of(machine->pmu)->lbr_log_counters;
}

/* The parts of a family that the vendors share. Each has its own terms and counter names. */
extern const struct family_names p4pmu_evtsel_names;
extern const struct family_manual p4pmu_evtsel_manual;
extern const struct family_linux p4pmu_evtsel_linux;

#define EVTSEL_CONFIGS(own_terms)                                                                  \
	{                                                                                          \
		.generic = p4pmu_evtsel_generic, .decode = p4pmu_evtsel_decode,                    \
		.finish = p4pmu_evtsel_finish, .terms = (own_terms),                               \
		.counts_both_threads = p4pmu_evtsel_counts_both_threads                            \
	}

#define EVTSEL_PLACEMENT(own_counter_name)                                                         \
	{                                                                                          \
		.admit = p4pmu_evtsel_admit, .place = p4pmu_evtsel_place,                          \
		.resolve = p4pmu_evtsel_resolve, .counter_name = (own_counter_name),               \
		.resource_name = p4pmu_evtsel_resource_name,                                       \
		.resource_rule = p4pmu_evtsel_resource_rule,                                       \
		.solve_rank = p4pmu_evtsel_solve_rank, .open_rank = p4pmu_evtsel_open_rank,        \
		.helpers = p4pmu_evtsel_helpers, .links = p4pmu_evtsel_limits,                     \
		.helper_leads = true                                                               \
	}

/* names.c */
/* Apply the mask that the base means alone, or say which to add. Returns 1 or a failure. */
int p4pmu_evtsel_take_default(struct parser *parser);

/* format.c */
void p4pmu_evtsel_format(const struct event *event, struct text *text);
bool p4pmu_evtsel_entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry);
/* The row that names the event best, or 0. Its own stays unless another fits better. */
uint16_t p4pmu_evtsel_find_row(const struct event *event);

/* config.c */
bool p4pmu_evtsel_generic(uint32_t type, uint64_t config, struct event *event);
int p4pmu_evtsel_decode(struct parser *parser);
int p4pmu_evtsel_finish(struct parser *parser);
bool p4pmu_evtsel_counts_both_threads(const struct event *event);
/* Why the hardware cannot count or sample the event, with the cure; NULL if it can. */
const char *p4pmu_evtsel_fault(const struct p4pmu_machine *machine, const struct event *event);

/* warnings.c */
void p4pmu_evtsel_warn(const struct p4pmu_machine *machine, const struct event *event,
		       struct text *text);

/* offcore.c */
int p4pmu_evtsel_offcore_add(struct parser *parser, unsigned part, struct token name);
int p4pmu_evtsel_offcore_finish(struct parser *parser);
void p4pmu_evtsel_offcore_format(const struct event *event, struct text *text);
/* Fill `entry` if *index is among the names of this row; otherwise step *index past them. */
bool p4pmu_evtsel_offcore_entry(const struct catalogue *catalogue, unsigned row, size_t *index,
				struct p4pmu_entry *entry);
bool p4pmu_evtsel_offcore_is_deprecated(const struct event *event);
void p4pmu_evtsel_offcore_warn(const struct event *event, struct text *text);

/* counters.c */
/* The counters that the machine has. */
uint64_t p4pmu_evtsel_present(const struct p4pmu_machine *machine);
/* Those that Linux would let the event use. Of an event, this needs only its configs, its
 * precision and EVENT_LOGS. */
uint64_t p4pmu_evtsel_counters(const struct p4pmu_machine *machine, const struct event *event);
/* The general counters that the vendor allows it, if Linux allows more; else 0. */
uint64_t p4pmu_evtsel_vendor_limit(const struct p4pmu_machine *machine, const struct event *event);
/* The same, if the order of a group can keep Linux to that limit; else 0. */
uint64_t p4pmu_evtsel_kept_limit(const struct p4pmu_machine *machine, const struct event *event);
/* Whether it takes an even general counter and the next one. */
bool p4pmu_evtsel_takes_pair(const struct event *event);
/* Whether the erratum of SMT_ERRATUM concerns it, if SMT is on. */
bool p4pmu_evtsel_leaks(const struct event *event);
/* Whether Linux knows that, and so halves the general counters on this machine. */
bool p4pmu_evtsel_halves(const struct p4pmu_machine *machine, const struct event *event);
/* Why an event cannot log, with the cure; NULL if it can. */
const char *p4pmu_evtsel_why_no_logging(const struct p4pmu_machine *machine, uint64_t config);

/* place.c */
/* What an event does to those beside it. They reach the request as links that nobody receives. */
enum limit { LIMIT_ALONE = 1, LIMIT_HALF = 2, LIMIT_PAIR = 4 };
#define LIMIT_LOW BITS(31, 8) /* the highest counter of a limit that order must keep */

void p4pmu_evtsel_limits(const struct event *event, unsigned *limits, unsigned *unused);
int p4pmu_evtsel_admit(const struct request *request, const struct slot *slot,
		       struct p4pmu_error *why);
unsigned p4pmu_evtsel_place(const struct request *request, const struct slot *slot, unsigned choice,
			    struct placement *placement);
void p4pmu_evtsel_resolve(const struct request *request, const struct slot *slot,
			  struct p4pmu_slot *resolved);
const char *p4pmu_evtsel_resource_name(const struct p4pmu_pmu *pmu, unsigned resource);
const char *p4pmu_evtsel_resource_rule(unsigned resource);
unsigned p4pmu_evtsel_solve_rank(const struct slot *slot);
unsigned p4pmu_evtsel_open_rank(const struct request *request, const struct slot *slot);
unsigned p4pmu_evtsel_helpers(const struct event *event, struct event helpers[P4PMU_MAX_HELPERS]);
/* The extra register of a placement, or NULL. Choice 0 has the one that the event names. */
const struct extra_use *p4pmu_evtsel_extra_for(const struct event *event, unsigned choice);

/* branch_filter.c */
/* The filter with the event's own levels, if it names none. */
uint64_t p4pmu_evtsel_lbr_levels(uint64_t filter, unsigned excludes);
/* What the filter keeps, in the bits of LBR_CTL or of LBR_SELECT, which takes the complement. */
uint32_t p4pmu_evtsel_lbr_selection(const struct p4pmu_pmu *pmu, uint64_t filter);
/* A verdict on a filter that sets up the branch stack. */
int p4pmu_evtsel_lbr_judge(const struct p4pmu_machine *machine, uint64_t filter,
			   struct p4pmu_error *why);

#endif
