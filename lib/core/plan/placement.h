/* What the solver works on. A slot has placements; a placement wants one counter out of a set,
 * and claims resources, which two slots can share only at equal value. */
#ifndef P4PMU_CORE_PLAN_PLACEMENT_H
#define P4PMU_CORE_PLAN_PLACEMENT_H

#include <p4pmu/plan.h>

#include "core/event/event.h"

enum {
	MAX_RESOURCES = 128, /* a family numbers its own from 0 */
	/* Resources from here on are not registers: they only make a plan's slots agree. */
	FIRST_PRIVATE_RESOURCE = 96,
	MAX_CLAIMS = 12, /* the most that any model makes; tests/core/test_family.c checks it */
	MAX_CHOICES = 64,
	MAX_CASCADES = 8,
	MAX_PASS_SLOTS = 22, /* no PMU has more counters */
};

/* The private contents of struct p4pmu_registers. Counters go by their public numbers. */
struct MAY_ALIAS register_set {
	uint64_t counters;
	uint64_t resources[MAX_RESOURCES / 64];
};

static inline void add_resource(struct register_set *set, unsigned resource)
{
	set->resources[resource / 64] |= BIT(resource % 64);
}

static inline bool has_resource(const struct register_set *set, unsigned resource)
{
	return set->resources[resource / 64] >> resource % 64 & 1;
}

static inline bool registers_overlap(const struct register_set *a, const struct register_set *b)
{
	return (a->counters & b->counters) | (a->resources[0] & b->resources[0]) |
	       (a->resources[1] & b->resources[1]);
}

static inline void merge_registers(struct register_set *into, const struct register_set *from)
{
	into->counters |= from->counters;
	into->resources[0] |= from->resources[0];
	into->resources[1] |= from->resources[1];
}

/* A plan flag of the perf backend's: the running kernel will judge, so Linux's model must not. */
enum { PLAN_UNJUDGED = 1 << 30 };

/* What holds for a whole plan. */
struct request {
	struct p4pmu_machine machine;
	const struct family_placement *placer; /* the machine's, at hand for the solver */
	struct register_set reserved;
	uint64_t branch_filter;
	uint32_t target;	 /* enum p4pmu_target */
	uint32_t flags;		 /* enum p4pmu_plan_flag */
	unsigned sent, received; /* the links on which any event sends, and receives */
};

static ALWAYS_INLINE bool is_for_perf(const struct request *request)
{
	return WITH_LINUX_MODEL && request->target == P4PMU_TARGET_PERF;
}

/* An event or a helper in a plan. With P4PMU_BRANCH_COUNTERS, EVENT_LOGS is already set. */
struct slot {
	struct event event;
	uint16_t id;	 /* unique; rises in the order asked for, a helper after its event */
	uint16_t index;	 /* of the event asked for */
	uint8_t helper;	 /* 0, or 1 + which of that event's helpers it is */
	uint8_t threads; /* mask of the hardware threads to count */
	uint8_t starts;	 /* 1 + the number of the cascade that its overflow starts, or 0 */
	uint8_t awaits;	 /* 1 + the number of the cascade that starts it, or 0 */
	/* Braces that hold both the sender and the receiver of a link keep it to themselves. Both
	 * slots then have the same number here, unique to those braces. Otherwise it is 0. */
	uint16_t link_scope;
	/* The solver's answer. */
	uint16_t pass;
	uint8_t choice; /* which placement */
	uint8_t counter;
	uint16_t rank; /* its place in the order of solving, whatever the order asked for */
	bool twin;     /* interchangeable with the slot one rank before */
};

struct placement {
	uint64_t counters; /* any one will do; the solver applies reservations and counter= */
	uint64_t partner;  /* a further counter that goes with it, and that its claims keep free */
	unsigned claims;
	uint8_t resource[MAX_CLAIMS]; /* the earlier of two clashing claims is the one reported */
	uint64_t value[MAX_CLAIMS];
};

/* A claim of 0 asks that the resource stay idle, so it is not reported as used. */
static inline void claim(struct placement *placement, unsigned resource, uint64_t value)
{
	placement->resource[placement->claims] = (uint8_t)resource;
	placement->value[placement->claims++] = value;
}

/* Set in a value that no other slot can share: the bits below hold the slot's id. */
#define ALONE BITS(63, 16)

static inline void claim_alone(struct placement *placement, unsigned resource,
			       const struct slot *slot)
{
	claim(placement, resource, ALONE | slot->id);
}

#endif
