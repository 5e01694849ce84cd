/* Which events can get in each other's way at all. A component is the events that are connected
 * by the registers they could use; each component is searched by itself. */
#include "core/plan/plan.h"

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
	for (unsigned i = 0; i < event->slot_count; i++) {
		for (unsigned choice = 0, choices = 1; choice < choices; choice++) {
			choices = p4pmu_place(request, &event->slots[i], choice, &placement);
			if (!placement.counters)
				continue;
			event->reach.counters |= placement.counters;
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
