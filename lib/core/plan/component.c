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

	member->reach = (struct register_set){ 0 };
	for (unsigned i = 0; i < member->slot_count; i++) {
		for (unsigned choice = 0, choices = 1; choice < choices; choice++) {
			choices = p4pmu_place(request, &member->slots[i], choice, &placement);
			if (!placement.counters)
				continue;
			member->reach.counters |= placement.counters;
			hash = mix(hash + i, placement.counters);
			for (unsigned n = 0; n < placement.claims; n++) {
				add_resource(&member->reach, placement.resource[n]);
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
	return a->slots->rank < b->slots->rank;
}

unsigned p4pmu_gather_component(struct member **members, unsigned count)
{
	struct register_set reach = members[0]->reach;
	unsigned size = 1;

	for (unsigned known = 0; known != size;) {
		known = size;
		for (unsigned i = size; i < count; i++) {
			struct member *other = members[i];

			if (!registers_overlap(&reach, &other->reach))
				continue;
			merge_registers(&reach, &other->reach);
			members[i] = members[size];
			members[size++] = other;
		}
	}
	SORT(member, members, size, before)
	return size;
}
