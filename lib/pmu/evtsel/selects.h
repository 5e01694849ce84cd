/* What the drivers of Intel and AMD share: a general counter is an event select with a counter. */
#ifndef P4PMU_PMU_EVTSEL_SELECTS_H
#define P4PMU_PMU_EVTSEL_SELECTS_H

#include "pmu/evtsel/evtsel.h"

/* Set a select up, all but its enable bit. */
static inline void set_up_select(const struct pass *pass, const struct event *event,
				 uint64_t config, uint32_t address, struct writes *writes)
{
	config |= event->flags & P4PMU_EXCLUDE_USER ? 0 : EVTSEL_USR;
	config |= event->flags & P4PMU_EXCLUDE_KERNEL ? 0 : EVTSEL_OS;
	config |= event->flags & EVENT_LOGS ? EVTSEL_LOG : 0;
	config |= pass->interrupts ? EVTSEL_INT : 0;
	add_write(writes, P4PMU_WRITE_SETUP, address, ~EVTSEL_ENABLE, config);
}

/* Each counter's own enable bit starts and stops it. A global control cannot do that alone, because
 * Linux sets all of it whenever it schedules an event of its own. */
static inline void enable_select(uint32_t address, struct writes *writes)
{
	add_write(writes, P4PMU_WRITE_ENABLE, address, EVTSEL_ENABLE, EVTSEL_ENABLE);
}

static inline void locate_select(uint32_t address, struct counter_location *location)
{
	location->control_address = address;
	location->control_bits = UINT64_MAX;
	location->interrupt_bits = EVTSEL_INT;
}

/* Where the tables only advise, the parser lets a config through for Linux to judge. The driver has
 * no such judge behind it. */
static inline const char *why_not_selectable(const struct p4pmu_machine *machine,
					     const struct event *event)
{
	const char *fault = p4pmu_evtsel_fault(machine, event);

	if (!fault && event->config & ~config_bits(machine->pmu))
		return "its config has bits that the tables of this PMU do not know; clear them, "
		       "or "
		       "count it through perf";
	return fault;
}

#endif
