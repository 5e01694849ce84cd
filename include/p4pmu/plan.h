/** @file
 * Counter assignment. The solver is exact, deterministic, and independent of the events' order.
 */
#ifndef P4PMU_PLAN_H
#define P4PMU_PLAN_H

#include <p4pmu/event.h>

/** A set of one PMU's counters and shared registers. All zero is the empty set. */
struct p4pmu_registers {
	uint64_t opaque[4]; /**< Private. */
};

/** Add a register to @p set: by name ("FSB_ESCR0"), as a counter ("counter12"), or by its address
 * in hex. @return 0 or ::P4PMU_E_NAME. */
P4PMU_API int p4pmu_registers_add(const struct p4pmu_pmu *pmu, struct p4pmu_registers *set,
				  const char *name, struct p4pmu_error *why);

/** Write the names in @p set, with commas between them. @return The length. */
P4PMU_API int p4pmu_registers_format(const struct p4pmu_pmu *pmu, const struct p4pmu_registers *set,
				     char *text, size_t size);

/** Who will program the plan. */
enum p4pmu_target {
	P4PMU_TARGET_CORE = 0,	  /**< The owner of every register. */
	P4PMU_TARGET_THREAD0 = 1, /**< On NetBurst, the even ESCRs with their counters. */
	P4PMU_TARGET_THREAD1 = 2, /**< On NetBurst, the odd ones. */
	P4PMU_TARGET_PERF = 3,	  /**< Linux: a pass is a group that is correct on any thread. */
};

/** What p4pmu_plan_options::flags may hold. */
enum p4pmu_plan_flag {
	P4PMU_PLAN_SPLIT = 1,	       /**< Use as few passes as will hold the events. */
	P4PMU_PLAN_ALLOW_COUNTER1 = 2, /**< Use NetBurst's counter 1, which Linux calls broken. */
	P4PMU_PLAN_NO_ALIAS = 4,       /**< Never swap an event for its alias. */
};

/** How to plan. NULL stands for all defaults: one pass, on a core that is free. */
struct p4pmu_plan_options {
	uint32_t size;	 /**< sizeof this struct. */
	uint32_t target; /**< A ::p4pmu_target. */
	uint32_t flags;	 /**< ::p4pmu_plan_flag bits. */
	/** For ::P4PMU_TARGET_CORE: mask of the threads that an event without `:t0` or `:t1`
	 * counts. 0 is all. */
	uint32_t threads;
	uint64_t max_steps;		 /**< Work limit of each search; 0 is a million. */
	uint64_t branch_filter;		 /**< ::p4pmu_branch_filter bits; 0 records none. */
	struct p4pmu_registers reserved; /**< Held by someone else. */
};

/** An assignment. It lives in the caller's memory, which must not move, and needs no clean-up. */
struct p4pmu_plan;

/** No release needs more memory than this for a plan of @p events events. */
#define P4PMU_PLAN_SIZE_MAX(events) (8192 + 512 * (size_t)(events))

/** @return The bytes that a plan of @p events events needs, aligned as a @c uint64_t. */
P4PMU_API size_t p4pmu_plan_size(size_t events);

/** Assign @p count events and their helpers to counters, in the @p size bytes at @p memory.
 * @return 0 with @p plan set. ::P4PMU_E_CONFLICT, with a smallest clashing subset and its register
 * in @p why (NULL saves that search). ::P4PMU_E_GAVE_UP, ::P4PMU_E_INVALID, ::P4PMU_E_UNSUPPORTED,
 * ::P4PMU_E_SPACE or ::P4PMU_E_LIMIT. For ::P4PMU_TARGET_PERF also ::P4PMU_E_MISCOUNT and
 * ::P4PMU_E_PERMISSION. */
P4PMU_API int p4pmu_plan_build(struct p4pmu_plan **plan, void *memory, size_t size,
			       const struct p4pmu_machine *machine,
			       const struct p4pmu_event *events, size_t count,
			       const struct p4pmu_plan_options *options, struct p4pmu_error *why);

/** What p4pmu_plan_info::flags may hold. */
enum p4pmu_plan_result {
	P4PMU_PLAN_IS_FEWEST = 1,	/**< It is proven that fewer passes are not enough. */
	P4PMU_PLAN_HAS_SPLIT_GROUP = 2, /**< Events in braces did not fit in one pass. */
};

/** A plan as a whole. */
struct p4pmu_plan_info {
	uint32_t size;		     /**< sizeof this struct. */
	uint32_t flags;		     /**< ::p4pmu_plan_result bits. */
	uint32_t passes;	     /**< How many passes. */
	uint32_t slots;		     /**< Events and helpers in all of them. */
	uint64_t steps;		     /**< Placements that the solver tried. */
	struct p4pmu_registers used; /**< What any pass takes. */
};

/** Fill @p info, whose @c size is set. @return 0 or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_plan_describe(const struct p4pmu_plan *plan, struct p4pmu_plan_info *info);

/** What p4pmu_slot::flags may hold. */
enum p4pmu_slot_flag {
	P4PMU_SLOT_HELPER = 1,	/**< It only feeds the event at @c index. */
	P4PMU_SLOT_SWAPPED = 2, /**< @c event is an alias of the one asked for. */
};

/** One counter's job in one pass. */
struct p4pmu_slot {
	uint32_t size;		   /**< sizeof this struct. */
	uint32_t flags;		   /**< ::p4pmu_slot_flag bits. */
	uint32_t pass;		   /**< From 0. */
	uint32_t index;		   /**< The event asked for, by its place in the array. */
	uint32_t counter;	   /**< Intel's fixed counter n is 32 + n; POWER8's PMCn is n. */
	uint32_t reserved;	   /**< Zero. */
	struct p4pmu_event event;  /**< What is programmed, with tags and registers chosen. */
	const char *counter_name;  /**< Static. */
	const char *register_name; /**< The ESCR or extra register that feeds it, or NULL. */
};

/** Fill @p slot with slot number @p index. Slots come pass by pass, in the order asked for and
 * helpers last; for ::P4PMU_TARGET_PERF, in the order to open them in.
 * @return 1, 0 past the end, or ::P4PMU_E_ARGUMENT. */
P4PMU_API int p4pmu_plan_slot(const struct p4pmu_plan *plan, size_t index, struct p4pmu_slot *slot);

/** What a register write is for. */
enum p4pmu_write_kind {
	P4PMU_WRITE_SETUP = 0,	/**< Written while the counters stand still. */
	P4PMU_WRITE_ENABLE = 1, /**< Starts counting; the other value of its bits stops it. */
	P4PMU_WRITE_STROBE = 2, /**< Acts by being written; there is nothing to save. */
};

/** One register write. */
struct p4pmu_write {
	uint64_t value;	  /**< The new value of the bits in @c mask. */
	uint64_t mask;	  /**< Other bits belong to other users and keep their value. */
	uint32_t address; /**< The register. */
	uint32_t kind;	  /**< A ::p4pmu_write_kind. */
};

/** Most writes in one pass. */
#define P4PMU_MAX_WRITES 64

/** Give the control register values of one pass, in the order to write them, with interrupts off.
 * The driver does this and the rest for you.
 * @return How many. ::P4PMU_E_ARGUMENT for a pass that is not there or a plan for Linux,
 * ::P4PMU_E_UNSUPPORTED if the PMU's registers are not described, or ::P4PMU_E_LIMIT if the pass
 * needs more than ::P4PMU_MAX_WRITES. */
P4PMU_API int p4pmu_plan_writes(const struct p4pmu_plan *plan, unsigned pass,
				struct p4pmu_write writes[P4PMU_MAX_WRITES]);

#endif
