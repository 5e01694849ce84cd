/* Which counters an event may use: by Linux's rules, and by its vendor's. */
#include "pmu/evtsel/evtsel.h"

uint64_t p4pmu_evtsel_present(const struct p4pmu_machine *machine)
{
	unsigned with_smt = core_of(machine->pmu)->general_with_smt;
	uint64_t counters = machine->pmu->counters;

	if (machine->counters)
		return machine->counters & (counters | GENERAL_COUNTERS);
	if (with_smt && machine->flags & P4PMU_MACHINE_HT)
		return counters & (GENERAL(with_smt) | ~GENERAL_COUNTERS);
	return counters;
}

static const struct constraint *find_constraint(const struct constraint *row, uint64_t config)
{
	for (; row && row->mask; row++)
		if ((config & row->mask) >= row->first && (config & row->mask) <= row->last)
			return row;
	return NULL;
}

static uint64_t usual_counters(const struct core *core, uint64_t config)
{
	const struct constraint *row = find_constraint(core->constraints, config);

	return row ? row->counters : GENERAL_COUNTERS;
}

static uint64_t precise_counters(const struct core *core, uint64_t config, unsigned precise)
{
	uint32_t for_cycles = core->precise_cycles[precise == 3];

	if (for_cycles && (config & (EVTSEL_CODE | EVTSEL_FILTERS)) == CODE_CYCLES)
		config ^= CODE_CYCLES ^ for_cycles;
	const struct constraint *row = find_constraint(core->pebs_constraints, config);
	uint64_t counters = row				     ? row->counters
			    : core->quirks & PEBS_EVERYWHERE ? usual_counters(core, config)
							     : 0;

	if (precise < 3)
		return counters;
	if (core->ppp_instructions && (config & FIXED_MATCH) == CODE_INSTRUCTIONS)
		return core->ppp_instructions;
	if (core->quirks & PPP_ON_COUNTER_0)
		return BIT(0);
	return core->ppp_counters ? counters & core->ppp_counters : counters;
}

static uint64_t rule_for(const struct p4pmu_pmu *pmu, const struct event *event)
{
	uint64_t config = event->config & (config_bits(pmu) | EVTSEL_ANY);

	return event->precise && !has_quirk(pmu, PRECISE_IS_IGNORED)
		       ? precise_counters(core_of(pmu), config, event->precise)
		       : usual_counters(core_of(pmu), config);
}

bool p4pmu_evtsel_halves(const struct p4pmu_machine *machine, const struct event *event)
{
	return machine->flags & P4PMU_MACHINE_HT && rule_for(machine->pmu, event) & EXCLUSIVE;
}

uint64_t p4pmu_evtsel_counters(const struct p4pmu_machine *machine, const struct event *event)
{
	const struct core *core = core_of(machine->pmu);
	uint64_t counters = rule_for(machine->pmu, event);

	if (event->config & EVTSEL_IN_TX_CP & core->optional_bits)
		counters &= BIT(2);
	if (event->config1 & ARM_THRESHOLD & core->layout->config1)
		counters &= GENERAL_COUNTERS;
	/* User mode cannot read a chained pair at once, but the cycle counter has 64 bits. */
	if (event->config1 & ARM_RDPMC & core->layout->config1 && p4pmu_evtsel_takes_pair(event))
		counters &= FIXED_COUNTERS;
	if (event->flags & EVENT_LOGS)
		counters &= log_counters(machine);
	return counters & p4pmu_evtsel_present(machine);
}

uint64_t p4pmu_evtsel_vendor_limit(const struct p4pmu_machine *machine, const struct event *event)
{
	uint64_t allowed = traits_of(event)->counters;

	if (!allowed || !is_advisory(event->pmu))
		return 0;
	uint64_t general = p4pmu_evtsel_counters(machine, event) & GENERAL_COUNTERS;

	/* Where the two have no counter in common, Linux's choice is the one that is in use. */
	return general & ~allowed ? general & allowed : 0;
}

/* Linux takes the lowest counter that is free, so it can be kept to the lowest few. The vendor's
 * limits on offcore events are in doubt: its lists disagree about equal cores. */
uint64_t p4pmu_evtsel_kept_limit(const struct p4pmu_machine *machine, const struct event *event)
{
	uint64_t limit = offcore_of(event) ? 0 : p4pmu_evtsel_vendor_limit(machine, event);

	if (!limit)
		return 0;
	uint64_t others = p4pmu_evtsel_counters(machine, event) & GENERAL_COUNTERS & ~limit;

	return (others & -others) > limit ? limit : 0;
}

bool p4pmu_evtsel_takes_pair(const struct event *event)
{
	const struct layout *layout = layout_of(event->pmu);

	if (layout->vendor == VENDOR_AMD)
		return (event->config & layout->event) == CODE_AMD_FLOPS;
	return event->config1 & ARM_LONG & layout->config1 && event->pmu->width < 64;
}

bool p4pmu_evtsel_leaks(const struct event *event)
{
	enum { FIRST = 0xd0, WHICH = 3 };

	return has_quirk(event->pmu, SMT_ERRATUM) &&
	       (event->config & EVTSEL_EVENT & ~(uint64_t)WHICH) == FIRST;
}

const char *p4pmu_evtsel_why_no_logging(const struct p4pmu_machine *machine, uint64_t config)
{
	if (!log_counters(machine))
		return "this processor cannot log events into its branch stack; drop :log and the "
		       "branch filter `counter`";
	if (config & ~EVTSEL_CODE)
		return "a logging event takes no edge, inv, cmask or any; drop those, or do not "
		       "log this event";
	if (config == CODE_FIXED2)
		return "fixed counters cannot log; use CPU_CLK_UNHALTED.REF_TSC_P";
	return NULL;
}
