/* The private contents of struct p4pmu_event. */
#ifndef P4PMU_CORE_EVENT_H
#define P4PMU_CORE_EVENT_H

#include <p4pmu/event.h>

#include "core/base/text.h"

/* perf's attr.type. */
enum { TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_TRACEPOINT, TYPE_CACHE, TYPE_RAW };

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
	uint16_t row;	 /* the family's own: usually its table row */
	uint8_t generic; /* id of the perf name that it was spelled with, or 0; see generic.h */
	uint8_t precise;
	uint8_t pin;	 /* 1 + the counter that it must use, or 0 */
	uint8_t subtype; /* the family's own: 0, or which named variant of its row it is */
	uint32_t extra;	 /* the family's own; with EVENT_LABELLED, enum host_extra */
};

enum host_extra { HOST_SNAPSHOT = 1, HOST_CONFIG3 = 2 };

/* The whole of a parsed event. Most of the rest is for one that only the host can name: a
 * tracepoint, or one that sysfs describes. */
struct MAY_ALIAS host_event {
	struct event event;
	double scale; /* 0 stands for 1 */
	char unit[16];
	union {
		/* With EVENT_LABELLED, its name without modifiers and a '\0'. Then its name=. */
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
	return event->flags & EVENT_LABELLED && event->extra & extra;
}

/* The text of the event's name=, which may be empty, and a way to set it. */
struct token p4pmu_given_name(const struct host_event *host) COLD;
int p4pmu_give_name(struct host_event *host, struct token name, struct p4pmu_error *why) COLD;

/* cpu-clock or task-clock. */
static inline bool event_is_clock(const struct event *event)
{
	return event->type == TYPE_SOFTWARE && event->config < 2;
}

static inline void event_export(struct p4pmu_event *to, const struct event *from)
{
	*to = (struct p4pmu_event){ 0 };
	*event_of(to) = *from;
}

/* Reads an event that the core does not know. Gets the text of one event with its modifiers, and
 * a zeroed event with only its pmu set. Returns how many bytes at the front were the name (the core
 * reads the modifiers behind it), 0 for "not mine", or a failure whose span counts from text.at. */
struct resolver {
	int (*resolve)(void *context, struct token text, struct host_event *event,
		       struct p4pmu_error *why);
	void *context;
};

/* p4pmu_event_parse_list() with a second source of names, which may be NULL. It is asked about
 * `pmu/terms/` and about unknown names, but about `cpu/terms/` only if the tables do not know a
 * term. */
int p4pmu_parse_list(const struct p4pmu_machine *machine, const char *text,
		     const struct resolver *resolver, struct p4pmu_event *events, size_t capacity,
		     struct p4pmu_error *why);

/* The public functions of the same job, for an event that is known to be valid. */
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
