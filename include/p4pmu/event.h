/** @file
 * Events: from text or a perf config to a checked value, and back. Everything here is pure.
 */
#ifndef P4PMU_EVENT_H
#define P4PMU_EVENT_H

#include <p4pmu/machine.h>

/** An event that is valid for its PMU. Copy it freely, but store its canonical text, not its
 * bytes. Functions refuse a zeroed one with ::P4PMU_E_ARGUMENT. */
struct p4pmu_event {
	uint64_t opaque[24]; /**< Private. */
};

/** What p4pmu_config::flags may hold. */
enum p4pmu_config_flag {
	P4PMU_EXCLUDE_USER = 1,	  /**< Do not count user mode. */
	P4PMU_EXCLUDE_KERNEL = 2, /**< Do not count kernel mode. */
	P4PMU_EXCLUDE_HV = 4,	  /**< Do not count the hypervisor. */
	P4PMU_CONFIG_SAMPLES = 8, /**< Opened with a sample period; for verdicts only. */
};

/** The part of a @c perf_event_attr that says what to count. Unchecked. */
struct p4pmu_config {
	uint32_t type;		/**< A PERF_TYPE_ number, or a PMU's type from sysfs. */
	uint16_t flags;		/**< ::p4pmu_config_flag bits. */
	uint16_t precise;	/**< precise_ip, 0 to 3. */
	uint64_t config;	/**< attr.config. */
	uint64_t config1;	/**< attr.config1. */
	uint64_t config2;	/**< attr.config2. */
	uint64_t branch_filter; /**< attr.branch_sample_type. */
};

/** Read one event in any spelling that its family knows, and validate it for @p machine. Letter
 * case and spaces around the parts do not matter, but perf's modifiers keep their case behind a
 * name that perf reads. On failure @p event is zeroed.
 * @return 0, ::P4PMU_E_SYNTAX, ::P4PMU_E_NAME, ::P4PMU_E_INVALID, ::P4PMU_E_AMBIGUOUS,
 * ::P4PMU_E_UNSUPPORTED or ::P4PMU_E_LIMIT. */
P4PMU_API int p4pmu_event_parse(const struct p4pmu_machine *machine, const char *text,
				struct p4pmu_event *event, struct p4pmu_error *why);

/** Read a list such as `a,b` or `{a,b}:u,c`. Events in braces are kept in one pass where they fit.
 * A @p capacity of 0 only counts them.
 * @return The number of events, ::P4PMU_E_SPACE if there is no room for all, or a failure of
 * p4pmu_event_parse(). */
P4PMU_API int p4pmu_event_parse_list(const struct p4pmu_machine *machine, const char *text,
				     struct p4pmu_event *events, size_t capacity,
				     struct p4pmu_error *why);

/** Find the next event in the text of a valid list, as it was typed. It moves @p text, which is
 * at the start of the list or behind an event, to that one. @return Its length; 0 at the end. */
P4PMU_API size_t p4pmu_event_list_next(const char **text);

/** Write the canonical spelling of @p event, which parses back to the same event.
 * @return Its length. */
P4PMU_API int p4pmu_event_format(const struct p4pmu_event *event, char *text, size_t size);

/** Write what is odd about @p event on @p machine, one line for each finding: it can count
 * nothing, say, or bits of its config were ignored. @return The length; 0 if all is well. */
P4PMU_API int p4pmu_event_warnings(const struct p4pmu_machine *machine,
				   const struct p4pmu_event *event, char *text, size_t size);

/** Give the perf config of @p event, without its helpers. p4pmu_linux_verdict() says whether Linux
 * counts it correctly. A breakpoint's access and modifiers such as `G` show only in an attr.
 * @return 0, or ::P4PMU_E_UNSUPPORTED if no config expresses the event: then
 * only the flags and the precision hold. */
P4PMU_API int p4pmu_event_encode(const struct p4pmu_event *event, struct p4pmu_config *config,
				 struct p4pmu_error *why);

/** Like p4pmu_event_encode(), into the @c perf_event_attr of @p size bytes at @p attr. The fields
 * that its modifiers and terms stand for, such as `period=`, `pinned` and `call-graph=`, are set as
 * its text says, and every other field is cleared.
 * @return 0, ::P4PMU_E_UNSUPPORTED or ::P4PMU_E_SPACE. */
P4PMU_API int p4pmu_event_to_attr(const struct p4pmu_event *event, void *attr, size_t size,
				  struct p4pmu_error *why);

/** Likewise, into an attr that the caller has begun. It always sets @c size, @c type, the configs,
 * @c bp_type, @c exclude_user, @c exclude_kernel and @c exclude_hv, and changes another field only
 * if the event's text asks for that. A failure changes nothing. */
P4PMU_API int p4pmu_event_update_attr(const struct p4pmu_event *event, void *attr, size_t size,
				      struct p4pmu_error *why);

/** Find the event that @p config means on @p machine, and validate it.
 * @return 0, ::P4PMU_E_INVALID or ::P4PMU_E_UNSUPPORTED. */
P4PMU_API int p4pmu_event_decode(const struct p4pmu_machine *machine,
				 const struct p4pmu_config *config, struct p4pmu_event *event,
				 struct p4pmu_error *why);

/** Read `rHEX`, `0xHEX` or `cpu/term=value/`, with perf's modifiers, without judging the numbers.
 * @return 0, or ::P4PMU_E_SYNTAX or ::P4PMU_E_NAME for any other text. */
P4PMU_API int p4pmu_config_parse(const struct p4pmu_machine *machine, const char *text,
				 struct p4pmu_config *config, struct p4pmu_error *why);

/** Most helpers that an event brings. */
#define P4PMU_MAX_HELPERS 2

/** Give the events that must run beside @p event for it to count. Plans add them by themselves.
 * @return How many there are. */
P4PMU_API int p4pmu_event_helpers(const struct p4pmu_event *event,
				  struct p4pmu_event helpers[P4PMU_MAX_HELPERS]);

/** What p4pmu_event_info::flags may hold. */
enum p4pmu_event_flag {
	P4PMU_EVENT_NATIVE = 1,	       /**< It takes a counter of the machine's own PMU. */
	P4PMU_EVENT_THREAD_SHARED = 2, /**< It counts all threads of the core together. */
	P4PMU_EVENT_GROUPED = 4,       /**< It shares braces with the event before it. */
	P4PMU_EVENT_SNAPSHOT = 8,      /**< A reading is a level: do not subtract an earlier one. */
};

/** Facts about an event. */
struct p4pmu_event_info {
	uint32_t size;		 /**< sizeof this struct. */
	uint32_t flags;		 /**< ::p4pmu_event_flag bits. */
	uint64_t period;	 /**< The `period=` of its text, or 0. */
	double scale;		 /**< A count times this is in @c unit. */
	char unit[16];		 /**< Empty for a plain number. */
	const char *description; /**< One static line; may be empty. */
	char label[112];	 /**< The `name=` of its text, or empty. */
};

/** Fill @p info, whose @c size is set. @return 0 or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_event_describe(const struct p4pmu_event *event, struct p4pmu_event_info *info);

/** One bit field of an encoded event. */
struct p4pmu_field {
	const char *register_name; /**< Static: "config", "ESCR" and so on. */
	const char *name;	   /**< Static. */
	uint64_t value;		   /**< Shifted down to bit 0. */
	uint32_t low;		   /**< Its lowest bit. */
	uint32_t width;		   /**< Its bits. */
};

/** Fill @p field with field number @p index of @p event: register by register, high bits first.
 * @return 1, 0 past the end, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_event_field(const struct p4pmu_event *event, size_t index,
				struct p4pmu_field *field);

#endif
