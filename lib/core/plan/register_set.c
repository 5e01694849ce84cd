/* Sets of registers, by name. */
#include "core/family.h"

/* Here registers have one numbering: the counters, then the resources that are registers. */
enum { FIRST_RESOURCE = 64, NUMBERS = FIRST_RESOURCE + FIRST_PRIVATE_RESOURCE };

/* NULL if the PMU has no such register. */
static const char *name_at(const struct p4pmu_pmu *pmu, unsigned number)
{
	if (number >= FIRST_RESOURCE)
		return pmu->family->placement->resource_name(pmu, number - FIRST_RESOURCE);
	return pmu->counters >> number & 1 ? pmu->family->placement->counter_name(number) : NULL;
}

static bool add_counter_by_number(const struct p4pmu_pmu *pmu, struct token name,
				  struct register_set *set)
{
	uint64_t counter;

	p4pmu_token_skip(&name, "counter");
	if (p4pmu_token_skip(&name, "0x") || !p4pmu_token_number(token_trim(name), 10, &counter) ||
	    counter >= 64 || !(pmu->counters >> counter & 1))
		return false;
	set->counters |= BIT(counter);
	return true;
}

int p4pmu_registers_add(const struct p4pmu_pmu *pmu, struct p4pmu_registers *registers,
			const char *text, struct p4pmu_error *why)
{
	struct register_set *set = (struct register_set *)registers;
	bool found = false;

	if (!pmu || !pmu->family || !set || !text)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "registers need a PMU with tables, a set and a name");
	struct nearest nearest = { .typo = token_trim(p4pmu_token(text, 128)) };
	struct token name = nearest.typo;

	p4pmu_token_skip(&name, "MSR_");
	for (unsigned number = 0; number < NUMBERS; number++) {
		if (!name_at(pmu, number) || !token_is(name, name_at(pmu, number)))
			continue;
		found = true;
		if (number < FIRST_RESOURCE)
			set->counters |= BIT(number);
		else
			add_resource(set, number - FIRST_RESOURCE);
	}
	const struct family_driver *driver = driver_of(pmu);
	if (found || add_counter_by_number(pmu, name, set) ||
	    (driver && driver->find_register && driver->find_register(pmu, name, set)))
		return 0;

	for (unsigned number = 0; number < NUMBERS; number++)
		if (name_at(pmu, number))
			p4pmu_nearest_offer(&nearest, name_at(pmu, number));
	p4pmu_error_set(why, P4PMU_E_NAME, "the %s PMU has no register '%.*s'", pmu->name,
			SHOW(nearest.typo));
	p4pmu_error_suggest(why, &nearest);
	p4pmu_error_append(why, "; use a name that a plan shows, or counterN");
	return P4PMU_E_NAME;
}

int p4pmu_registers_format(const struct p4pmu_pmu *pmu, const struct p4pmu_registers *registers,
			   char *buffer, size_t size)
{
	const struct register_set *set = (const struct register_set *)registers;
	struct text text = p4pmu_text(buffer, size);
	const char *last = "";

	if (!pmu || !set)
		return P4PMU_E_ARGUMENT;
	for (unsigned number = 0; pmu->family && number < NUMBERS; number++) {
		const char *name = name_at(pmu, number);
		bool in_set = number < FIRST_RESOURCE ? set->counters >> number & 1
						      : has_resource(set, number - FIRST_RESOURCE);

		/* Neighbouring resources may share a name. */
		if (!name || !in_set || token_is(p4pmu_token(last, 64), name))
			continue;
		p4pmu_print(&text, "%s%s", text.length ? ", " : "", name);
		last = name;
	}
	return (int)text.length;
}
