/* Which events can get in each other's way at all. A component is the events that are connected
 * by the registers they could use; each component is searched by itself. */
#include "core/plan/plan.h"

#define FOR_EACH_PLACEMENT(request, slot, placement)                                               \
	for (unsigned choice_ = 0, choices_ = 1;                                                   \
	     choice_ < choices_ && (choices_ = p4pmu_place(request, slot, choice_, placement));    \
	     choice_++)

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

void p4pmu_find_reach(const struct request *request, struct plan_event *event)
{
	struct placement placement;
	uint64_t hash = 0;

	event->reach = (struct register_set){ 0 };
	event->helper_counters = event->room = 0;
	for (unsigned i = 0; i < event->slot_count; i++) {
		FOR_EACH_PLACEMENT(request, &event->slots[i], &placement) {
			if (!placement.counters)
				continue;
			event->reach.counters |= placement.counters;
			event->helper_counters |= i ? placement.counters : 0;
			hash = mix(hash + i, placement.counters);
			for (unsigned n = 0; n < placement.claims; n++) {
				add_resource(&event->reach, placement.resource[n]);
				/* MIN() drops the slot's id from a claim_alone(). */
				hash = mix(hash + placement.resource[n],
					   MIN(placement.value[n], ALONE));
			}
		}
	}
	event->signature = hash;
}

static bool narrower(const struct plan_event *a, const struct plan_event *b)
{
	uint64_t ours = a->reach.counters, theirs = b->reach.counters;

	if (ours != theirs)
		return bit_count(ours) != bit_count(theirs) ? bit_count(ours) < bit_count(theirs)
							    : ours < theirs;
	if (a->signature != b->signature)
		return a->signature < b->signature;
	return a->slots->rank < b->slots->rank;
}

unsigned p4pmu_gather_component(struct plan_event **events, unsigned count)
{
	struct register_set reach = events[0]->reach;
	unsigned size = 1;

	for (unsigned known = 0; known != size;) {
		known = size;
		for (unsigned i = size; i < count; i++) {
			struct plan_event *other = events[i];

			if (!registers_overlap(&reach, &other->reach))
				continue;
			merge_registers(&reach, &other->reach);
			events[i] = events[size];
			events[size++] = other;
		}
	}
	SORT(plan_event, events, size, narrower)
	return size;
}

/* The claims of a component's events. */
struct rivalry {
	struct register_set claimed;
	struct register_set disputed; /* claimed at two values, or reserved */
	uint64_t *values;	      /* the last claim on each resource */
};

static void note_claims(struct rivalry *rivalry, const struct placement *placement)
{
	for (unsigned i = 0; placement->counters && i < placement->claims; i++) {
		unsigned resource = placement->resource[i];

		if (has_resource(&rivalry->claimed, resource) &&
		    rivalry->values[resource] != placement->value[i])
			add_resource(&rivalry->disputed, resource);
		add_resource(&rivalry->claimed, resource);
		rivalry->values[resource] = placement->value[i];
	}
}

static bool is_disputed(const struct rivalry *rivalry, const struct placement *placement)
{
	for (unsigned i = 0; i < placement->claims; i++)
		if (has_resource(&rivalry->disputed, placement->resource[i]))
			return true;
	return false;
}

/* How many of the counters are left if every helper that can takes one. */
static uint8_t spared_by_helpers(uint64_t counters, struct plan_event *const *events,
				 unsigned count)
{
	int left = (int)bit_count(counters);

	for (unsigned i = 0; i < count && left > 0; i++)
		if (events[i]->helper_counters & counters)
			left -= events[i]->slot_count - 1;
	return (uint8_t)MAX(left, 0);
}

/* Where nobody disputes an event's claims, the others can only take its counters, one each. */
void p4pmu_find_room(struct solver *solver, struct plan_event *const *events, unsigned count)
{
	const struct request *request = solver->request;
	struct rivalry rivalry = { .disputed = request->reserved, .values = solver->claimed_value };
	struct placement placement;

	for (unsigned i = 0; i < count; i++)
		for (unsigned slot = 0; slot < events[i]->slot_count; slot++)
			FOR_EACH_PLACEMENT(request, &events[i]->slots[slot], &placement)
				note_claims(&rivalry, &placement);
	for (unsigned i = 0; i < count; i++) {
		uint64_t counters = 0;

		if (events[i]->slot_count == 1)
			FOR_EACH_PLACEMENT(request, events[i]->slots, &placement)
				counters |=
					is_disputed(&rivalry, &placement) ? 0 : placement.counters;
		events[i]->room = spared_by_helpers(counters, events, count);
	}
}
