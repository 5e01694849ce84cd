/* The events that the driver would count wrongly on Intel's cores. */
#include "pmu/evtsel/intel/intel.h"
#include "pmu/evtsel/selects.h"

/* The unit mask chooses one of four registers, and the tables have only the first. */
static bool needs_another_off_module_register(const struct event *event)
{
	if (event->row || extra_of(event->pmu, event->config))
		return false;
	for (const struct extra_use *use = core_of(event->pmu)->extras; use && use->code; use++)
		if (use->resource == OFF_MODULE_0 && !((use->code ^ event->config) & EVTSEL_EVENT))
			return true;
	return false;
}

/* Intel marks more events as needing PEBS, such as Goldmont's retired branches, but Linux counts
 * those without it. */
static bool counts_only_with_pebs(const struct event *event)
{
	enum { CODE_SAMPLED_MEMORY = 0xcd };
	const struct extra_use *extra = extra_of(event->pmu, event->config);

	if (extra)
		return extra->resource == LOAD_LATENCY;
	return traits_of(event)->pebs_only && (event->config & EVTSEL_EVENT) == CODE_SAMPLED_MEMORY;
}

const char *p4pmu_intel_refusal(const struct p4pmu_machine *machine, const struct slot *slot)
{
	const struct event *event = &slot->event;

	if (!event->pmu || !is_advisory(event->pmu))
		return NULL;
	if (slot->counter >= METRIC_BASE)
		return "PERF_METRICS holds only rounded shares of the slots, which the driver does "
		       "not read; use the top-down events of the general counters, or perf";
	if (counts_only_with_pebs(event))
		return "it counts only while PEBS samples it, which the driver does not do here; "
		       "sample it through perf, with :p";
	if (machine->flags & P4PMU_MACHINE_HT && p4pmu_evtsel_leaks(event))
		return "by an erratum it leaks into the sibling thread's counter, which the driver "
		       "cannot keep idle; count it through perf, or turn SMT off";
	if (needs_another_off_module_register(event))
		return "it needs an off-module register that the driver does not program; use a "
		       "listed name, or count it through perf";
	if (event->config & EVTSEL_IN_TX_CP && event->period)
		return "an overflow would abort the transaction and take the count back; drop "
		       "in_tx_cp or the period";
	return why_not_selectable(machine, event);
}
