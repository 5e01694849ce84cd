/* The private contents of struct p4pmu_event. */
#ifndef P4PMU_CORE_EVENT_H
#define P4PMU_CORE_EVENT_H

#include <p4pmu/event.h>

#include "core/event/settings.h"

/* perf's attr.type. */
enum { TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_TRACEPOINT, TYPE_CACHE, TYPE_RAW, TYPE_BREAKPOINT };

/* The flags of a machine that say how to read text, and nothing of the processor. */
enum {
	DEFAULT_LEVELS = P4PMU_MACHINE_USER_BY_DEFAULT | P4PMU_MACHINE_KERNEL_BY_DEFAULT,
	PARSING_FLAGS = DEFAULT_LEVELS | P4PMU_MACHINE_KEEP_UNKNOWN,
};

enum event_flag {
	/* Bits 0-2 are P4PMU_EXCLUDE_USER, _KERNEL and _HV. */
	EVENT_EXCLUDES = 7,
	EVENT_NATIVE = 1 << 3,	/* config is the family's own encoding and type is TYPE_RAW */
	EVENT_GROUPED = 1 << 4, /* shares braces with the event before it */
	EVENT_THREAD0 = 1 << 5,
	EVENT_THREAD1 = 1 << 6,
	EVENT_CASCADE = 1 << 7,	 /* started by the overflow of the event before it */
	EVENT_LOGS = 1 << 8,	 /* logs into the branch stack */
	EVENT_LABELLED = 1 << 9, /* struct host_event: the label is its name */
	EVENT_NOT_IDLE = 1 << 10,
	/* As precise as can be. With tables, `precise` is the most that they allow; else it is 0.
	 */
	EVENT_MOST_PRECISE = 1 << 11,
	EVENT_EXCLUSIVE = 1 << 12, /* Linux takes it on a group's leader only */
	/* The family took a letter that means something else to perf. */
	EVENT_TYPED_E = 1 << 13,
	EVENT_TYPED_I = 1 << 14,
	EVENT_VERBATIM =
		1 << 15, /* native, but it keeps the numbers and the text that it came with */
	EVENT_PERF_FLAGS = EVENT_NOT_IDLE | EVENT_MOST_PRECISE | EVENT_EXCLUSIVE,
};

/* The flags that a modifier sets, in their canonical order. */
static const struct {
	char name[14];
	uint16_t flag;
} flag_modifiers[] = { { "cascade", EVENT_CASCADE },
		       { "log", EVENT_LOGS },
		       { "t0", EVENT_THREAD0 },
		       { "t1", EVENT_THREAD1 },
		       { "exclude_idle", EVENT_NOT_IDLE },
		       { "exclusive", EVENT_EXCLUSIVE },
		       { "precise_max", EVENT_MOST_PRECISE } };

struct MAY_ALIAS event {
	uint64_t config, config1, config2;
	uint64_t period; /* counts between overflows, or 0 */
	const struct p4pmu_pmu *pmu;
	uint32_t type;
	uint16_t flags;
	uint16_t row;	 /* the family's own: usually its table row. A breakpoint's bp_type. */
	uint8_t generic; /* id of the perf name that it was spelled with, or 0; see generic.h */
	uint8_t precise;
	uint8_t pin;	 /* 1 + the counter that it must use, or 0 */
	uint8_t subtype; /* the family's own: 0, or which named variant of its row it is */
	uint32_t extra;	 /* the family's own; with EVENT_LABELLED, enum host_extra */
};

enum host_extra {
	HOST_SNAPSHOT = 1,
	HOST_CONFIG3 = 2,
	HOST_CORE = 4,	      /* it is for the core that `pmu` describes, and has its `row` */
	HOST_NAMED = 8,	      /* by a name from the tables */
	HOST_UNKNOWN = 16,    /* nobody could read its text, of which the label is the start */
	HOST_HAS_LEVELS = 32, /* its PMU is a core's; set only for a machine with DEFAULT_LEVELS */
	HOST_ONE_KIND =
		64, /* a generic event for the one kind of a hybrid's cores that has `type` */
	HOST_BOXES =
		128, /* its label's PMU stands for several, and its numbers are one's of them */
	HOST_PATTERN = 256, /* its label matches tracepoints, which take its place in a list */
};

/* The whole of a parsed event. Most of the rest is for one that only the host can name: a
 * tracepoint, or one that sysfs describes. */
struct MAY_ALIAS host_event {
	struct event event;
	double scale;  /* 0 stands for 1 */
	char unit[15]; /* without a '\0' if it is full */
	bool has_settings;
	union {
		/* Up to three texts, each with a '\0': with EVENT_LABELLED, its name without
		 * modifiers; its name=; and its spelling. Any settings are at the end. */
		char label[112];
		struct {
			char shorter_label[104];
			uint64_t config3; /* with HOST_CONFIG3 */
		};
	};
};

_Static_assert(sizeof(struct host_event) <= sizeof(struct p4pmu_event), "it must fit");

static inline struct event *event_of(struct p4pmu_event *event)
{
	return (struct event *)event;
}

static inline const struct event *const_event_of(const struct p4pmu_event *event)
{
	return (const struct event *)event;
}

static inline bool host_event_has(const struct event *event, enum host_extra extra)
{
	return WITH_SPELLINGS && event->flags & EVENT_LABELLED && event->extra & extra;
}

/* Whether its config is the tables' choice, and not the user's or Linux's. */
static inline bool is_named(const struct event *event)
{
	return event->flags & EVENT_NATIVE && !event->generic && !(event->flags & EVENT_VERBATIM);
}

/* The event as its family sees it. Only one with HOST_CORE differs: that becomes native. */
static inline struct event family_view(const struct event *event)
{
	struct event view = *event;

	if (host_event_has(event, HOST_CORE)) {
		view.flags ^= EVENT_LABELLED | EVENT_NATIVE |
			      (event->extra & HOST_NAMED ? 0 : EVENT_VERBATIM);
		view.extra = 0;
	}
	return view;
}

/* The text of the event's name=, which may be empty, and a way to set it. */
struct token p4pmu_given_name(const struct host_event *host) COLD;
int p4pmu_give_name(struct host_event *host, struct token name, struct p4pmu_error *why) COLD;

/* The room behind that. For a name that several kinds of core have, it holds the text that each of
 * them is to read. */
struct token p4pmu_spelling_room(const struct host_event *host) COLD;

/* Make `label` the event's name, and keep its name= and its settings. False if there is no room. */
bool p4pmu_relabel(struct host_event *host, const char *label) COLD;

struct settings p4pmu_settings_of(const struct host_event *host);
/* False if the event's texts leave no room. */
bool p4pmu_keep_settings(struct host_event *host, const struct settings *settings);

static inline struct settings settings_of(const struct p4pmu_event *event)
{
	return p4pmu_settings_of((const struct host_event *)event);
}

/* cpu-clock or task-clock. */
static inline bool event_is_clock(const struct event *event)
{
	return event->type == TYPE_SOFTWARE && event->config < 2;
}

static inline bool happens_in_scheduler(uint32_t type, uint64_t config)
{
	enum { CONTEXT_SWITCHES = 3, MIGRATIONS = 4, CGROUP_SWITCHES = 11 };

	return type == TYPE_SOFTWARE &&
	       (config == CONTEXT_SWITCHES || config == MIGRATIONS || config == CGROUP_SWITCHES);
}

static inline void event_export(struct p4pmu_event *to, const struct event *from)
{
	*to = (struct p4pmu_event){ 0 };
	*event_of(to) = *from;
}

struct parser;

/* Reads an event that the core does not know. Gets the text of one event with its modifiers, and
 * a zeroed event with only its pmu set. Returns how many bytes at the front were the name (the core
 * reads the modifiers behind it), 0 for "not mine", or a failure whose span counts from text.at. */
struct resolver {
	int (*resolve)(void *context, struct token text, struct host_event *event,
		       struct p4pmu_error *why);
	void *context;
	/* Takes the place of p4pmu_parse_event() for each event of a list. */
	int (*parse)(struct parser *parser, struct token shared);
	/* Calls add() with each match of an event that has HOST_PATTERN. Returns 0 or a failure. */
	int (*expand)(void *context, const struct host_event *pattern,
		      int (*add)(void *list, const struct host_event *event), void *list,
		      struct p4pmu_error *why);
};

/* p4pmu_event_parse_list() with a second source of names, which may be NULL. It is asked about
 * `pmu/terms/` and about unknown names, but about `cpu/terms/` only if the tables do not know a
 * term. */
int p4pmu_parse_list(const struct p4pmu_machine *machine, const char *text,
		     const struct resolver *resolver, struct p4pmu_event *events, size_t capacity,
		     struct p4pmu_error *why);

/* The public functions of the same job, for an event that is known to be valid. They leave
 * its settings out. */
void p4pmu_format(const struct event *event, struct text *text);
int p4pmu_encode(const struct event *event, struct p4pmu_config *config, struct p4pmu_error *why);
unsigned p4pmu_helpers(const struct event *event, struct event helpers[P4PMU_MAX_HELPERS]);

/* A canonical name as a value, cut to a length that suits a message. */
struct short_name {
	char text[128];
};

struct short_name p4pmu_short_name(const struct event *event) COLD;

/* Copy a caller's machine in and check it. */
int p4pmu_machine_import(struct p4pmu_machine *ours, const struct p4pmu_machine *theirs,
			 struct p4pmu_error *why);

#endif
