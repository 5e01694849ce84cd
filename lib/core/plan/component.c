/* Which events can get in each other's way at all. Those that cannot are searched apart. */
#include "core/plan/plan.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

void p4pmu_measure(const struct request *request, struct member *member)
{
	struct placement placement;
	uint64_t hash = 0;

	member->reach = (struct held){ 0 };
	for (unsigned i = 0; i < member->item_count; i++) {
		for (unsigned choice = 0, choices = 1; choice < choices; choice++) {
			choices = p4pmu_place(request, &member->items[i], choice, &placement);
			if (!placement.counters)
				continue;
			member->reach.counters |= placement.counters;
			hash = mix(hash + i, placement.counters);
			for (unsigned n = 0; n < placement.claims; n++) {
				hold_resource(&member->reach, placement.resource[n]);
				hash = mix(hash + placement.resource[n],
					   MIN(placement.value[n], ALONE));
			}
		}
	}
	member->signature = hash;
}

static bool before(const struct member *a, const struct member *b)
{
	if (a->reach.counters != b->reach.counters) {
		int wider = (int)bit_count(a->reach.counters) - (int)bit_count(b->reach.counters);

		return wider ? wider < 0 : a->reach.counters < b->reach.counters;
	}
	if (a->signature != b->signature)
		return a->signature < b->signature;
	return a->items->rank < b->items->rank;
}

unsigned p4pmu_gather_component(struct member **members, unsigned count)
{
	struct held reach = members[0]->reach;
	unsigned size = 1;

	for (unsigned known = 0; known != size;) {
		known = size;
		for (unsigned i = size; i < count; i++) {
			struct member *other = members[i];

			if (!held_overlap(&reach, &other->reach))
				continue;
			held_merge(&reach, &other->reach);
			members[i] = members[size];
			members[size++] = other;
		}
	}
	SORT(member, members, size, before)
	return size;
}
