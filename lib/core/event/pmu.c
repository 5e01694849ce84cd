/* A machine, and the catalogue of its PMU. */
#include "core/event/generic.h"
#include "core/family.h"

const struct p4pmu_pmu *p4pmu_generic(void)
{
	static const struct p4pmu_metric metrics[] = {
		{ "ipc", "[instructions] / [cycles]", "", "Instructions retired per cycle" },
		{ "branch_miss_rate", "100 * [branch-misses] / [branches]", "%",
		  "Share of branches that were mispredicted" },
		{ "cache_miss_rate", "100 * [cache-misses] / [cache-references]", "%",
		  "Share of cache accesses that missed" },
		{ NULL, NULL, NULL, NULL },
	};
	static const struct p4pmu_pmu pmu = {
		.name = "generic",
		.description = "Any processor, through perf's own events",
		.metrics = metrics,
	};

	return &pmu;
}

const char *p4pmu_pmu_name(const struct p4pmu_pmu *pmu)
{
	return pmu ? pmu->name : "";
}

const char *p4pmu_pmu_description(const struct p4pmu_pmu *pmu)
{
	return pmu ? pmu->description : "";
}

int p4pmu_machine_import(struct p4pmu_machine *ours, const struct p4pmu_machine *theirs,
			 struct p4pmu_error *why)
{
	enum {
		FLAGS = P4PMU_MACHINE_HT | P4PMU_MACHINE_UNPRIVILEGED | P4PMU_MACHINE_LBR_KNOWN |
			P4PMU_MACHINE_NO_PRECISE | PARSING_FLAGS
	};

	if (theirs && theirs->size == sizeof *ours)
		*ours = *theirs;
	else if (p4pmu_copy_in(ours, sizeof *ours, theirs, "p4pmu_machine", why))
		return P4PMU_E_ARGUMENT;
	if (ours->flags & ~(uint32_t)FLAGS)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the machine has flags that libp4pmu %s does not know; upgrade it",
			    P4PMU_VERSION);
	if (!ours->pmu)
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "the machine has no PMU, as for a model without tables; set its pmu "
			    "member, or fill it with p4pmu_host_machine()");
	return 0;
}

/* Fill `entry` if *index is among perf's names for this PMU; otherwise step *index past them. */
static bool generic_entry(const struct p4pmu_pmu *pmu, size_t *index, struct p4pmu_entry *entry)
{
	for (unsigned id = 1; id <= GENERIC_LAST; id++) {
		struct event event = { .pmu = pmu };

		if (!p4pmu_generic_event(id, &event) || (*index)--)
			continue;
		struct text name = p4pmu_text(entry->name, sizeof entry->name);
		p4pmu_put(&name, p4pmu_generic_name(id).text);
		entry->kind =
			event.type == TYPE_SOFTWARE ? P4PMU_ENTRY_SOFTWARE : P4PMU_ENTRY_GENERIC;
		entry->description = p4pmu_generic_description(id);
		return true;
	}
	return false;
}

int p4pmu_pmu_entry(const struct p4pmu_pmu *pmu, size_t index, struct p4pmu_entry *entry)
{
	struct p4pmu_entry ours = { 0 };

	if (!pmu)
		return P4PMU_E_ARGUMENT;
	if (!generic_entry(pmu, &index, &ours) &&
	    !(pmu->family && manual_of(pmu->family)->entry(pmu, index, &ours)))
		return 0;
	if (!ours.description)
		ours.description = "";
	return p4pmu_copy_out(entry, &ours, sizeof ours) ? P4PMU_E_ARGUMENT : 1;
}

bool p4pmu_pmu_has_alias(const struct p4pmu_pmu *pmu, struct token name)
{
	return pmu->aliases && has_word(p4pmu_token(pmu->aliases, LONGEST_STRING), name);
}

bool p4pmu_pmu_is_called(const struct p4pmu_pmu *pmu, struct token name)
{
	return token_is(name, pmu->name) || p4pmu_pmu_has_alias(pmu, name) ||
	       (pmu->family && pmu->family->prefix && token_is(name, pmu->family->prefix));
}
