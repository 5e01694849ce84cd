/* What the core asks of a family of PMUs. The events that reach a family are EVENT_NATIVE. */
#ifndef P4PMU_CORE_FAMILY_H
#define P4PMU_CORE_FAMILY_H

#include <p4pmu/metric.h>
#include <p4pmu/verdict.h>

#include "core/driver/port.h"
#include "core/event/parser.h"

/* A term of cpu/term=value/. The core knows config, config1, config2 and period. */
struct term {
	const char *name; /* NULL ends a table */
	uint64_t mask;	  /* its bits need not be neighbours */
	unsigned word;	  /* 0 for config, 1 for config1; in the core also config2 and the period */
};

/* A bit field, for p4pmu_event_field(). */
struct field_layout {
	const char *name;
	uint64_t mask;
};

/* Fill `field` if *index is inside this register; otherwise step *index past the register. */
bool p4pmu_field_pick(const char *register_name, uint64_t value, const struct field_layout *layout,
		      size_t count, size_t *index, struct p4pmu_field *field);

/* Explain a verdict other than P4PMU_LINUX_OK and yield it. */
#define VERDICT(why, verdict, ...)                                                                 \
	(p4pmu_error_set(why, p4pmu_verdict_code(verdict), __VA_ARGS__), (verdict))

static inline int p4pmu_verdict_code(int verdict)
{
	if (verdict == P4PMU_LINUX_MISCOUNTS)
		return P4PMU_E_MISCOUNT;
	return verdict == P4PMU_LINUX_EACCES ? P4PMU_E_PERMISSION : P4PMU_E_UNSUPPORTED;
}

#define BRANCH_LEVELS (P4PMU_BRANCH_USER | P4PMU_BRANCH_KERNEL | P4PMU_BRANCH_HV)

static inline bool paranoid_above(const struct p4pmu_machine *machine, int level)
{
	return machine->flags & P4PMU_MACHINE_UNPRIVILEGED && machine->paranoid > level;
}

/* p4pmu_linux_verdict(), for a machine and an event that are known to be valid. */
int p4pmu_judge_event(const struct p4pmu_machine *machine, const struct event *event,
		      struct p4pmu_error *why) COLD;

/* Required: events as text. The core itself reads pmu::, rHEX, cpu/terms/, perf's names and the
 * common modifiers. A function that reads text returns 1 for done, 0 for "not mine" with nothing
 * changed, or a failure. */
struct family_names {
	/* Set the event's config and row from a name. It may take tokens off parser->rest. After
	 * EVENT.MASK, it sets STYLE_DOTTED. */
	int (*lookup)(struct parser *parser, struct token name);
	/* Apply a mask or a modifier; asked before the core, but not about a lone u or k. The
	 * event then stops being generic. */
	int (*modify)(struct parser *parser, const struct modifier *modifier);
	/* The masks and modifiers that modify() takes for this event; NULL past the last. */
	const char *(*modifier_at)(const struct event *event, size_t index);
	/* The canonical name with the family's own modifiers. Not called for a generic event. */
	void (*format)(const struct event *event, struct text *text);
	/* Fill a zeroed catalogue entry, whose description it may leave out; false past the last.
	 * The core puts perf's names first. It is for suggestions, so NULL without WITH_SPELLINGS.
	 */
	bool (*entry)(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry);
	uint16_t event_flags; /* which of EVENT_THREAD0, _THREAD1, _CASCADE and _LOGS it has */
};

/* Required: what a config means. */
struct family_configs {
	/* Map a TYPE_HARDWARE or TYPE_CACHE config to event->pmu's; false if it has none. */
	bool (*generic)(uint32_t type, uint64_t config, struct event *event);
	/* A raw config is in parser->event already: find its row and refuse reserved bits. */
	int (*decode)(struct parser *parser);
	/* Fill in defaults and validate; 0 or a failure. Ends both parsing and decoding. */
	int (*finish)(struct parser *parser);
	const struct term *terms;
	/* Whether it counts for both threads of a core. May be NULL. */
	bool (*counts_both_threads)(const struct event *event);
};

/* Required: what a person may ask about an event. */
struct family_manual {
	/* As that of the names, with the description. */
	bool (*entry)(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry);
	const char *(*describe)(const struct event *event);
	/* Each warning is a line that ends in '\n'. */
	void (*warn)(const struct p4pmu_machine *machine, const struct event *event,
		     struct text *text);
	bool (*field)(const struct event *event, size_t index, struct p4pmu_field *field);
	const struct p4pmu_metric *metrics; /* of the models that have none of their own, or NULL */
};

/* Required: where a slot can go. */
struct family_placement {
	/* Refuse a slot that this request cannot have, with the reason. */
	int (*admit)(const struct request *request, const struct slot *slot,
		     struct p4pmu_error *why);
	/* Fill placement number `choice`, best first; its counters and claims start at 0, and no
	 * counters means "not this one". Returns how many choices there are (1 to MAX_CHOICES).
	 * It makes at most MAX_CLAIMS claims. This is the solver's hot path. */
	unsigned (*place)(const struct request *request, const struct slot *slot, unsigned choice,
			  struct placement *placement);
	/* Turn resolved->event, a copy of the slot's, into what its choice programs; set
	 * register_name and P4PMU_SLOT_SWAPPED. A perf group opens that event's config. */
	void (*resolve)(const struct request *request, const struct slot *slot,
			struct p4pmu_slot *resolved);
	const char *(*counter_name)(unsigned counter);
	/* NULL if this PMU has no such resource. Several resources may share one name. */
	const char *(*resource_name)(const struct p4pmu_pmu *pmu, unsigned resource);
	/* Why two slots cannot share this resource, in a few words; or NULL. */
	const char *(*resource_rule)(unsigned resource);

	/* The rest may be NULL. */

	/* The solver places lower ranks first, so they get their best placement. */
	unsigned (*solve_rank)(const struct slot *slot);
	/* Lower ranks are opened first in a perf group; equal ones stay as asked. */
	unsigned (*open_rank)(const struct request *request, const struct slot *slot);
	/* The events that must run beside this one. Returns how many. */
	unsigned (*helpers)(const struct event *event, struct event helpers[P4PMU_MAX_HELPERS]);
	/* Add a bit for each link, such as a tag, by which the user feeds one event from another.
	 * Events that send and events that receive on one link are kept in one pass. */
	void (*links)(const struct event *event, unsigned *sends, unsigned *receives);
	/* An event's one helper must lead its group, and serves all who need it there. */
	bool helper_leads;
};

/* Optional: a model of Linux's driver. Without it, only perf_event_paranoid refuses a config, and
 * a plan for perf shows the solver's counters. */
struct family_linux {
	/* The verdict on a generic, cache or raw config as written, opened alone. */
	int (*open)(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
		    unsigned thread, struct p4pmu_error *why);
	/* Each member opens alone and all but the last are a group already. If the last one joins,
	 * set every member's counter, and the verdict of any that the group makes miscount. `leads`
	 * is false if the group's leader is a software event, which is not among `configs`. */
	int (*group)(const struct p4pmu_machine *machine, const struct p4pmu_config *configs,
		     size_t count, bool leads, unsigned thread, struct p4pmu_outcome *outcomes,
		     struct p4pmu_error *why);

	/* The rest may be NULL. */

	/* The verdict on what only the event shows, not its config; asked once the config opens. */
	int (*event)(const struct p4pmu_machine *machine, const struct event *event,
		     struct p4pmu_error *why);
	/* Amend the config that the core made (generic if the event is), or refuse. */
	int (*encode)(const struct event *event, struct p4pmu_config *config,
		      struct p4pmu_error *why);
};

/* Optional: the registers. The driver saves what it will write, writes SETUP and STROBE in order,
 * loads the counters, and starts with ENABLE. It restores in the reverse order. */
struct family_driver {
	/* Find the registers in use, and any `features` that the functions below must know. */
	int (*survey)(const struct p4pmu_machine *machine, const struct checked_port *port,
		      struct register_set *busy, uint32_t *features);
	int (*reset)(const struct p4pmu_machine *machine, const struct checked_port *port);
	void (*list_writes)(const struct pass *pass, struct writes *writes);
	/* Fill a zeroed location. */
	void (*locate)(const struct pass *pass, const struct slot *slot,
		       struct counter_location *location);

	/* The rest may be NULL. */

	/* Refuse a `:p` event that cannot be programmed. Without this, all are refused. */
	int (*admit_precise)(const struct pass *pass, const struct event *event,
			     struct p4pmu_error *why);
	/* After a reset, or an interrupt that was ours, before the counters start. */
	int (*rearm)(const struct pass *pass, const struct checked_port *port);
	/* Read the branch stack, newest first; returns how many. */
	int (*branches)(const struct pass *pass, const struct checked_port *port,
			struct p4pmu_branch *branches, size_t capacity);
	/* Other spellings of registers, such as addresses. */
	bool (*find_register)(const struct p4pmu_pmu *pmu, struct token name,
			      struct register_set *set);
};

struct family {
	const struct family_names *names;
	const struct family_configs *configs;
	const struct family_placement *placement;
	const struct family_linux *linux_model;
	const struct family_driver *driver;
	const struct family_manual *manual;
	const char *prefix; /* a name that `pmu::` takes on all its models; may be NULL */
	/* Its driver and its manual are not above, but come from the functions below. */
	bool is_detached;
};

const struct family_driver *p4pmu_detached_driver(void);
const struct family_manual *p4pmu_detached_manual(void);

/* Each is one property of the hardware. None tells which family a PMU is of. */
enum pmu_trait {
	PMU_SHARED_COUNTERS = 1,  /* the threads of a core share all counters */
	PMU_WRITE_TWICE = 2,	  /* one write can leave a counter 2^32 too high */
	PMU_STOP_LOSES_CARRY = 4, /* stopping a counter can take 2^32 off it */
	PMU_HYPERVISOR_LEVEL = 8, /* the hypervisor is a privilege level of its own */
	/* The tables only advise: they refuse no generic event and none given by number, and the
	 * running kernel decides what opens. */
	PMU_ADVISORY = 16,
};

struct p4pmu_pmu {
	const char *name, *description;
	const char *aliases; /* more names that `pmu::` takes, with spaces between; may be NULL */
	const struct family *family;	    /* NULL for p4pmu_generic() */
	const struct p4pmu_metric *metrics; /* ends with a NULL name */
	uint64_t counters;		    /* mask of their public numbers */
	uint64_t overflow_at;		    /* a counter overflows on reaching this: 2^width, say */
	uint64_t max_period;
	uint16_t model;
	uint8_t width;	  /* bits in a counter */
	uint8_t max_rate; /* most counts in a nanosecond, rounded up */
	uint8_t traits;	  /* enum pmu_trait */
};

/* NULL unless the event is in its family's own encoding. */
static inline const struct family *family_of(const struct event *event)
{
	return event->flags & EVENT_NATIVE ? event->pmu->family : NULL;
}

static inline bool is_advisory(const struct p4pmu_pmu *pmu)
{
	return pmu->traits & PMU_ADVISORY;
}

/* NULL if the PMU has no tables, or its family lacks that part. */
static inline const struct family_linux *linux_model_of(const struct p4pmu_pmu *pmu)
{
	return pmu->family ? pmu->family->linux_model : NULL;
}

static inline const struct family_driver *driver_of(const struct p4pmu_pmu *pmu)
{
	if (!pmu->family)
		return NULL;
	return pmu->family->is_detached ? p4pmu_detached_driver() : pmu->family->driver;
}

static inline const struct family_manual *manual_of(const struct family *family)
{
	return family->is_detached ? p4pmu_detached_manual() : family->manual;
}

static inline bool is_thread_shared(const struct event *event)
{
	const struct family *family = family_of(event);

	return family && family->configs->counts_both_threads &&
	       family->configs->counts_both_threads(event);
}

bool p4pmu_pmu_has_alias(const struct p4pmu_pmu *pmu, struct token name) COLD;
/* Whether `name::` may stand before its events. */
bool p4pmu_pmu_is_called(const struct p4pmu_pmu *pmu, struct token name);

#endif
