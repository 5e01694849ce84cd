/* The registers of AMD's counters: who is using them, and what to write. */
#include "pmu/evtsel/amd/amd.h"
#include "pmu/evtsel/selects.h"

#define MSR_GLOBAL_STATUS UINT32_C(0xc0000300)
#define MSR_GLOBAL_CONTROL UINT32_C(0xc0000301)
#define MSR_GLOBAL_STATUS_CLEAR UINT32_C(0xc0000302)
#define MSR_LEGACY_SELECT UINT32_C(0xc0010000) /* four selects, then their counters */
#define MSR_SELECT UINT32_C(0xc0010200)	       /* each select, then its counter */

/* Event 0xfff, enabled: an odd counter lends its input and 16 bits to the even one before it. */
#define MERGE (AMD_EVENT | EVTSEL_ENABLE)

enum { LEGACY_COUNTERS = 4 };

/* pass.features */
enum { FEATURE_GLOBALS_HIDDEN = 1 }; /* by a hypervisor */

/* A virtual machine with four counters may have only their older addresses. */
static bool is_legacy(const struct p4pmu_machine *machine)
{
	return p4pmu_evtsel_present(machine) < BIT(LEGACY_COUNTERS);
}

static uint32_t select_address(bool legacy, unsigned counter)
{
	return legacy ? MSR_LEGACY_SELECT + counter : MSR_SELECT + 2 * counter;
}

static uint32_t counter_address(bool legacy, unsigned counter)
{
	return select_address(legacy, counter) + (legacy ? LEGACY_COUNTERS : 1);
}

/* The global control and status came with Zen 4, as did the branch stack. */
static bool has_globals(const struct p4pmu_machine *machine, uint32_t features)
{
	return core_of(machine->pmu)->lbr_depth && !(features & FEATURE_GLOBALS_HIDDEN);
}

static uint32_t find_features(const struct p4pmu_machine *machine, const struct checked_port *port)
{
	return has_globals(machine, 0) && register_is_absent(port, MSR_GLOBAL_CONTROL)
		       ? FEATURE_GLOBALS_HIDDEN
		       : 0;
}

static bool find_register(const struct p4pmu_pmu *pmu, struct token name, struct register_set *set)
{
	uint64_t number, found = 0;
	bool by_name = p4pmu_token_skip(&name, "PERF_CTL");

	if (!p4pmu_token_number(name, by_name ? 10 : 16, &number))
		return false;
	if (by_name)
		found = number < MAX_GENERAL ? BIT(number) : 0;
	else if (number - MSR_SELECT < 2 * (uint64_t)MAX_GENERAL)
		found = BIT((number - MSR_SELECT) / 2);
	else if (number - MSR_LEGACY_SELECT < 2 * (uint64_t)LEGACY_COUNTERS)
		found = BIT(number % LEGACY_COUNTERS);
	set->counters |= found & pmu->counters;
	return found & pmu->counters;
}

static int survey(const struct p4pmu_machine *machine, const struct checked_port *port,
		  struct register_set *busy, uint32_t *features)
{
	for (uint64_t left = p4pmu_evtsel_present(machine); left; left &= left - 1) {
		unsigned counter = lowest_bit(left);
		uint64_t select;
		int status = p4pmu_read_register(port, select_address(is_legacy(machine), counter),
						 &select);

		if (status)
			return status;
		busy->counters |= select & EVTSEL_ENABLE ? BIT(counter) : 0;
	}
	*features = find_features(machine, port);
	return 0;
}

static int reset(const struct p4pmu_machine *machine, const struct checked_port *port)
{
	uint64_t present = p4pmu_evtsel_present(machine);
	bool legacy = is_legacy(machine);
	int status = 0;

	for (uint64_t left = present; left && !status; left &= left - 1)
		if (!(status = p4pmu_write_register(port, select_address(legacy, lowest_bit(left)),
						    0)))
			status = p4pmu_write_register(port,
						      counter_address(legacy, lowest_bit(left)), 0);
	if (status || !has_globals(machine, find_features(machine, port)) ||
	    (status = p4pmu_write_register(port, MSR_GLOBAL_CONTROL, 0)))
		return status;
	return p4pmu_write_register(port, MSR_GLOBAL_STATUS_CLEAR, present);
}

static void list_writes(const struct pass *pass, struct writes *writes)
{
	const struct p4pmu_machine *machine = &pass->request->machine;
	bool legacy = is_legacy(machine);
	uint64_t counters = 0;

	for (unsigned i = 0; i < pass->count; i++) {
		const struct slot *slot = pass->slots[i];

		/* It counts nothing itself, so it stays on from before the start until the close.
		 */
		if (p4pmu_evtsel_takes_pair(&slot->event)) {
			add_write(writes, P4PMU_WRITE_SETUP,
				  select_address(legacy, slot->counter + 1U), UINT64_MAX, MERGE);
			counters |= BIT(slot->counter + 1U);
		}
		set_up_select(pass, &slot->event, slot->event.config,
			      select_address(legacy, slot->counter), writes);
		counters |= BIT(slot->counter);
	}
	if (has_globals(machine, pass->features))
		add_write(writes, P4PMU_WRITE_SETUP, MSR_GLOBAL_CONTROL, counters, counters);
	for (unsigned i = 0; i < pass->count; i++)
		enable_select(select_address(legacy, pass->slots[i]->counter), writes);
}

static void locate(const struct pass *pass, const struct slot *slot,
		   struct counter_location *location)
{
	const struct p4pmu_machine *machine = &pass->request->machine;
	bool legacy = is_legacy(machine);

	locate_select(select_address(legacy, slot->counter), location);
	location->read_address = location->load_address = counter_address(legacy, slot->counter);
	location->control_as_partner = slot->counter % 2 ? MERGE : 0;
	if (has_globals(machine, pass->features)) {
		location->gate_address = MSR_GLOBAL_CONTROL;
		location->flag = BIT(slot->counter);
		location->flag_address = MSR_GLOBAL_STATUS;
		location->ack_address = MSR_GLOBAL_STATUS_CLEAR;
	}
	if (!slot->event.pmu)
		return;
	location->refusal = why_not_selectable(machine, &slot->event);
	if ((slot->event.config & AMD_EVENT) == AMD_EVENT)
		location->refusal =
			"the merge event counts nothing, and the driver adds it where it "
			"is needed; leave it out";
	if (p4pmu_evtsel_takes_pair(&slot->event)) {
		location->partner.control_address = select_address(legacy, slot->counter + 1U);
		location->partner.needed_by = AMD_EVENT;
		location->partner.address = counter_address(legacy, slot->counter + 1U);
		/* Only the pair's first wrap carries out of all 64 bits. */
		location->flags_every_count = true;
	}
}

const struct family_driver p4pmu_amd_driver = {
	.survey = survey,
	.reset = reset,
	.list_writes = list_writes,
	.locate = locate,
	.find_register = find_register,
};
