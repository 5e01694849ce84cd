/* What a typo gets: its place, the nearest name and the valid choices. */
#include "core/event/generic.h"
#include "core/family.h"

/* The PMU of a name in the vendors' uncore lists, or NULL. */
static const char *uncore_pmu(struct token name)
{
	static const struct {
		char start[16], pmu[12];
	} pmus[] = {
		{ "UNC_M_", "uncore_imc" },	 { "UNC_CHA_", "uncore_cha" },
		{ "UNC_C_", "uncore_cbox" },	 { "UNC_CBO_", "uncore_cbox" },
		{ "UNC_UPI_", "uncore_upi" },	 { "UNC_IIO_", "uncore_iio" },
		{ "UNC_P_", "uncore_pcu" },	 { "UNC_", "uncore_UNIT" },
		{ "l3_lookup_state", "amd_l3" }, { "l3_xi_", "amd_l3" },
		{ "dram_channel_", "amd_df" },	 { "umc_", "amd_umc" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++)
		if (p4pmu_token_skip(&name, pmus[i].start))
			return pmus[i].pmu;
	return NULL;
}

/* Whether it is one of the names that perf lists and we leave out on purpose. */
static bool explain_left_out(const struct parser *parser, struct token name)
{
	if (uncore_pmu(name))
		return PARSE_FAIL(parser, name, P4PMU_E_NAME,
				  "'%.*s' is an uncore event, and there are no tables of those; "
				  "write its codes from the vendor's list as "
				  "%s/event=N,umask=M/, which adds up all boxes of that kind",
				  SHOW(name), uncore_pmu(name));
	if (token_is(name, "duration_time") || token_is(name, "user_time") ||
	    token_is(name, "system_time"))
		return PARSE_FAIL(parser, name, P4PMU_E_NAME,
				  "%.*s is a tool's own figure, not an event; read a clock or "
				  "getrusage(), or count task-clock",
				  SHOW(name));
	return false;
}

int p4pmu_unknown_prefix(const struct parser *parser, struct token prefix, struct token rest)
{
	if (WITH_SPELLINGS && explain_left_out(parser, p4pmu_token_cut(&rest, ':')))
		return P4PMU_E_NAME;
	return PARSE_FAIL(parser, prefix, P4PMU_E_NAME,
			  "'%.*s::' is not this machine's PMU, %s; drop it, or choose that PMU",
			  SHOW(prefix), parser->event->pmu->name);
}

int p4pmu_unknown_name(const struct parser *parser, struct token name)
{
	const struct p4pmu_pmu *pmu = parser->machine->pmu;
	struct nearest nearest = { .typo = name };
	struct p4pmu_entry entry = { 0 };

	if (WITH_SPELLINGS && explain_left_out(parser, name))
		return P4PMU_E_NAME;
	(void)PARSE_FAIL(parser, name, P4PMU_E_NAME, "the %s PMU has no event '%.*s'", pmu->name,
			 SHOW(name));
	if (!WITH_SPELLINGS)
		p4pmu_error_append(
			parser->why,
			"; write its own name, or build libp4pmu with other tools' spellings");
	if (!WITH_SPELLINGS || !error_is_wanted(parser->why))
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
