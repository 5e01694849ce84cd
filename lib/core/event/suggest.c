/* What a typo gets: its place, the nearest name and the valid choices. */
#include "core/event/generic.h"
#include "core/family.h"

int p4pmu_unknown_name(const struct parser *parser, struct token name)
{
	const struct p4pmu_pmu *pmu = parser->machine->pmu;
	struct nearest nearest = { .typo = name };
	struct p4pmu_entry entry = { 0 };

	(void)PARSE_FAIL(parser, name, P4PMU_E_NAME, "the %s PMU has no event '%.*s'", pmu->name,
			 SHOW(name));
	if (!error_is_wanted(parser->why))
		return P4PMU_E_NAME;
	for (unsigned id = 1; id <= GENERIC_LAST; id++)
		p4pmu_nearest_offer(&nearest, p4pmu_generic_name(id).text);
	for (size_t i = 0; pmu->family && pmu->family->names->entry(pmu, i, &entry); i++) {
		p4pmu_nearest_offer(&nearest, entry.name);
		entry = (struct p4pmu_entry){ 0 };
	}
	p4pmu_error_suggest(parser->why, &nearest);
	p4pmu_error_append(parser->why, "; use a name from its catalogue%s",
			   pmu->family ? "" : ", or choose a PMU that has tables");
	return P4PMU_E_NAME;
}

/* The masks and modifiers of an event: the family's, then the core's. NULL past the last. */
static const char *choice_at(const void *event, size_t index)
{
	static const char *const common[] = { "u", "k", "p", "period=" };
	const struct family *family = family_of(event);
	const char *name;

	if (family) {
		for (size_t i = 0; (name = family->names->modifier_at(event, i)); i++)
			if (!index--)
				return name;
		for (size_t i = 0; i < ARRAY_SIZE(flag_modifiers); i++)
			if (family->names->event_flags & flag_modifiers[i].flag && !index--)
				return flag_modifiers[i].name;
		if (!index--)
			return "counter=";
	}
	return index < ARRAY_SIZE(common) ? common[index] : NULL;
}

int p4pmu_unknown_modifier(const struct parser *parser, struct token key)
{
	(void)PARSE_FAIL(parser, key, P4PMU_E_NAME, "this event has no mask or modifier '%.*s'",
			 SHOW(key));
	p4pmu_error_choices(parser->why, key, choice_at, parser->event);
	return P4PMU_E_NAME;
}
