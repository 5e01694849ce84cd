/** @file
 * The machine that an event is meant for. It is always an argument, so every family works on every
 * host.
 */
#ifndef P4PMU_MACHINE_H
#define P4PMU_MACHINE_H

#include <p4pmu/error.h>

/** The description of one PMU model: const and static. Each family's header gives its own. */
struct p4pmu_pmu;

/** What p4pmu_machine::flags may hold. */
enum p4pmu_machine_flag {
	P4PMU_MACHINE_HT = 1,		/**< The core runs more than one hardware thread. */
	P4PMU_MACHINE_UNPRIVILEGED = 2, /**< Judge for a user bound by @c paranoid, not for root. */
	P4PMU_MACHINE_LBR_KNOWN = 4,	/**< The two LBR fields replace the model's defaults. */
};

/** A processor and its user. `{ .size = sizeof machine, .pmu = p4pmu_netburst(2) }` is enough. */
struct p4pmu_machine {
	uint32_t size;		     /**< sizeof this struct. */
	uint32_t flags;		     /**< ::p4pmu_machine_flag bits. */
	const struct p4pmu_pmu *pmu; /**< The PMU model. */
	int32_t paranoid;	     /**< Linux's perf_event_paranoid. */
	uint32_t signature;	     /**< CPUID.1:EAX, or 0 for the model's last stepping. */
	uint32_t lbr_depth;	     /**< Entries in the branch stack; 0 if there is none. */
	uint32_t lbr_log_counters;   /**< Mask of the counters that can log into it. */
};

/** @return The model to use for a PMU without tables: perf's generic events and raw configs pass
 * through to Linux, and nothing can be planned. */
P4PMU_API const struct p4pmu_pmu *p4pmu_generic(void);

/** @return The PMU at @p index among all that the library knows, or NULL past the end. This and
 * p4pmu_pmu_find() pull every family into a static link. */
P4PMU_API const struct p4pmu_pmu *p4pmu_pmu_at(size_t index);

/** @return The PMU called @p name, in any letter case, or NULL after filling @p why. */
P4PMU_API const struct p4pmu_pmu *p4pmu_pmu_find(const char *name, struct p4pmu_error *why);

/** @return The short name of @p pmu, such as "netburst". */
P4PMU_API const char *p4pmu_pmu_name(const struct p4pmu_pmu *pmu);

/** @return The processors that @p pmu stands for, in words. */
P4PMU_API const char *p4pmu_pmu_description(const struct p4pmu_pmu *pmu);

/** What a catalogue entry is. */
enum p4pmu_entry_kind {
	P4PMU_ENTRY_EVENT = 0,	  /**< An event of the hardware. */
	P4PMU_ENTRY_MASK = 1,	  /**< One mask of the event before it. */
	P4PMU_ENTRY_RECIPE = 2,	  /**< A named combination of events. */
	P4PMU_ENTRY_GENERIC = 3,  /**< One of perf's generic or cache events. */
	P4PMU_ENTRY_SOFTWARE = 4, /**< Counted by Linux itself. */
	P4PMU_ENTRY_HOST = 5,	  /**< A tracepoint, or an event that sysfs describes. */
};

/** One name that the parser takes. */
struct p4pmu_entry {
	uint32_t size;		 /**< sizeof this struct. */
	uint32_t kind;		 /**< A ::p4pmu_entry_kind. */
	const char *description; /**< One static line; may be empty. */
	char name[128];		 /**< The whole spelling. */
};

/** Fill @p entry with name number @p index of @p pmu.
 * @return 1, 0 past the end, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_pmu_entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry);

#endif
