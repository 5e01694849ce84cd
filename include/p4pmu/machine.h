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
	P4PMU_MACHINE_NO_PRECISE = 8,	/**< It has no PEBS or IBS, like most virtual machines. */
	/** An event whose text names no privilege level counts user mode only. Tracepoints, context
	 * switches and other events that have no such choice are left as they are. */
	P4PMU_MACHINE_USER_BY_DEFAULT = 16,
	P4PMU_MACHINE_KERNEL_BY_DEFAULT = 32, /**< Likewise for kernel mode. */
	/** p4pmu_host_parse_list() keeps an event that it cannot read. Its name is then its text,
	 * and encoding or opening it fails. For ::P4PMU_COUNTERS_BEST_EFFORT. */
	P4PMU_MACHINE_KEEP_UNKNOWN = 64,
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
	/** Mask of the counters that it has, numbered as in p4pmu_slot; 0 is the model's own. Only
	 * the Intel, AMD and Arm models read it. */
	uint64_t counters;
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

/** A modifier of an event, written `:name=N`. Where @c most is 1, `:name` is enough. */
struct p4pmu_modifier {
	const char *name;  /**< Static. */
	const char *alias; /**< Another name for it, such as libpfm4's; static, and may be empty. */
	uint64_t most;	   /**< Its highest value. */
};

/** What p4pmu_entry_info::flags may hold. */
enum p4pmu_entry_flag {
	P4PMU_ENTRY_NATIVE = 1, /**< It is an event of the PMU's own tables. */
	/** The name alone is no event. The counters and the precision are the most that any of
	 * its masks has, and the code and the modifiers are those of the first. */
	P4PMU_ENTRY_NEEDS_MASK = 2,
	P4PMU_ENTRY_EXACT = 4,	      /**< Its vendor lists it as giving exact addresses. */
	P4PMU_ENTRY_PRECISE_ONLY = 8, /**< Its vendor defines it only for precise sampling. */
	P4PMU_ENTRY_DEPRECATED = 16,  /**< Its vendor may drop the name. */
};

/** What the catalogue knows of a name. */
struct p4pmu_entry_info {
	uint32_t size;	/**< sizeof this struct. */
	uint32_t flags; /**< ::p4pmu_entry_flag bits. */
	/** The event select; on POWER8, the whole event code. Without ::P4PMU_ENTRY_NATIVE, perf's
	 * config. */
	uint64_t code;
	uint64_t mask;	   /**< The unit mask, or NetBurst's event mask. */
	uint64_t counters; /**< Mask of those that a plan can give it, numbered as in p4pmu_slot. */
	uint32_t precise;  /**< The highest precise_ip that the tables allow it, 0 to 3. */
	uint32_t modifier_count; /**< Entries used in @c modifiers. */
	/** The privilege levels, and the PMU's own. Those of perf apply to every event. */
	struct p4pmu_modifier modifiers[20];
	/** What the event's name stands for if no mask follows it, as text to put behind a ':'. */
	char default_masks[128];
	char aliases[512]; /**< Other names for the same event, with a space between two. */
};

/** Fill @p info, whose @c size is set, for @p name on @p machine. The name is that of a
 * ::p4pmu_entry, or any other text that p4pmu_event_parse() reads. This and
 * p4pmu_machine_describe() pull every family's code into a static link.
 * @return 0, ::P4PMU_E_ARGUMENT, a failure of p4pmu_event_parse(), or ::P4PMU_E_UNSUPPORTED if the
 * library was built without the PMU's family. */
P4PMU_API int p4pmu_entry_describe(const struct p4pmu_machine *machine, const char *name,
				   struct p4pmu_entry_info *info, struct p4pmu_error *why);

/** The counters of a machine. With p4pmu_generic(), all is 0. */
struct p4pmu_machine_info {
	uint32_t size;		   /**< sizeof this struct. */
	uint32_t width;		   /**< Bits in a general counter. */
	uint32_t general_counters; /**< How many can count an event of one's choice. */
	uint32_t fixed_counters;   /**< How many count one event each. */
	uint64_t counters;	   /**< Mask of them all, numbered as in p4pmu_slot. */
	const char *aliases;	   /**< Its other names before `::`, with spaces between; static. */
};

/** Fill @p info, whose @c size is set. The totals follow the machine's ::P4PMU_MACHINE_HT and its
 * @c counters. They are for one hardware thread; but NetBurst's threads share theirs.
 * @return 0, ::P4PMU_E_ARGUMENT, or ::P4PMU_E_UNSUPPORTED as p4pmu_entry_describe(). */
P4PMU_API int p4pmu_machine_describe(const struct p4pmu_machine *machine,
				     struct p4pmu_machine_info *info);

#endif
