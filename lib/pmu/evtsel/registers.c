/* The counters' registers: who is using them, and what to write. */
#include "pmu/evtsel/evtsel.h"

/* Instances of one register have consecutive addresses. */
enum {
	MSR_PMC = 0xc1, /* a write takes 32 bits and extends their sign */
	MSR_PERFEVTSEL = 0x186,
	MSR_FIXED_CTR = 0x309,
	MSR_PERF_CAPABILITIES = 0x345,
	MSR_FIXED_CTR_CTRL = 0x38d,
	MSR_GLOBAL_STATUS = 0x38e,
	MSR_GLOBAL_CTRL = 0x38f,
	MSR_PEBS_ENABLE = 0x3f1,
	MSR_PMC_FULL_WIDTH = 0x4c1,
};

#define CAPABILITY_FULL_WIDTH BIT(13)

/* A fixed counter's four bits of FIXED_CTR_CTRL. */
enum { FIXED_OS = 1, FIXED_USR = 2, FIXED_ANY = 4, FIXED_PMI = 8, FIXED_FIELD = 15 };
enum { ALL_FIXED_LEVELS = 0x333 }; /* FIXED_OS and FIXED_USR of all three */

static unsigned fixed_shift(unsigned counter)
{
	return 4 * (counter - FIXED_BASE);
}

static uint32_t counter_address(unsigned counter)
{
	return counter < FIXED_BASE ? MSR_PMC + counter : MSR_FIXED_CTR + counter - FIXED_BASE;
}

static bool find_register(const struct p4pmu_pmu *pmu, struct token name, struct register_set *set)
{
	const struct model *model = model_of(pmu);
	uint64_t address, number;

	if (p4pmu_token_skip(&name, "PERFEVTSEL")) {
		if (!p4pmu_token_number(name, 10, &number) || number >= MAX_GENERAL)
			return false;
		address = MSR_PERFEVTSEL + number;
	} else if (!p4pmu_token_number(name, 16, &address)) {
		return false;
	}
	for (uint64_t left = pmu->counters; left; left &= left - 1) {
		unsigned counter = lowest_bit(left);

		if (address == counter_address(counter) ||
		    (counter < FIXED_BASE && (address == MSR_PERFEVTSEL + counter ||
					      address == MSR_PMC_FULL_WIDTH + counter))) {
			set->counters |= BIT(counter);
			return true;
		}
	}
	for (unsigned extra = 0; extra < EXTRA_REGISTERS; extra++) {
		if (model->extra_valid[extra] && address == p4pmu_evtsel_extras[extra].address) {
			add_resource(set, extra);
			return true;
		}
	}
	if (address != (model->arch_lbr ? MSR_LBR_CTL : MSR_LBR_SELECT))
		return false;
	add_resource(set, BRANCH_STACK);
	return true;
}

static int survey_general(const struct p4pmu_pmu *pmu, const struct checked_port *port,
			  struct register_set *busy)
{
	for (unsigned counter = 0; pmu->counters & GENERAL_COUNTERS & BIT(counter); counter++) {
		uint64_t select;
		int status = p4pmu_read_register(port, MSR_PERFEVTSEL + counter, &select);

		if (status < 0)
			return status;
		if (!(select & EVTSEL_ENABLE))
			continue;
		busy->counters |= BIT(counter);
		enum resource extra = extra_of(model_of(pmu), select);
		if (extra != NO_EXTRA)
			add_resource(busy, extra);
	}
	return 0;
}

/* GLOBAL_CTRL says nothing about use: Linux sets all of it, and clears it for moments. */
static int survey(const struct p4pmu_machine *machine, const struct checked_port *port,
		  struct register_set *busy, uint32_t *features)
{
	uint64_t capabilities = 0, fixed = 0, pebs = 0, lbr = 0;
	int status = survey_general(machine->pmu, port, busy);

	if (status >= 0)
		status = p4pmu_read_register(port, MSR_FIXED_CTR_CTRL, &fixed);
	if (status >= 0)
		status = p4pmu_read_register(port, MSR_PEBS_ENABLE, &pebs);
	if (status >= 0)
		status = p4pmu_read_register(port, MSR_PERF_CAPABILITIES, &capabilities);
	if (status >= 0 && lbr_depth(machine))
		status = p4pmu_read_register(port, p4pmu_evtsel_lbr_switch(model_of(machine->pmu)),
					     &lbr);
	if (status < 0)
		return status;
	for (unsigned counter = FIXED_BASE; counter < FIXED_BASE + FIXED_COUNT; counter++)
		if (fixed >> fixed_shift(counter) & (FIXED_OS | FIXED_USR))
			busy->counters |= BIT(counter);
	busy->counters |= pebs & machine->pmu->counters;
	if (lbr & LBR_ON)
		add_resource(busy, BRANCH_STACK);
	*features = capabilities & CAPABILITY_FULL_WIDTH ? FEATURE_FULL_WIDTH : 0;
	return 0;
}

static int reset(const struct p4pmu_machine *machine, const struct checked_port *port)
{
	static const uint32_t controls[] = { MSR_GLOBAL_CTRL, MSR_PEBS_ENABLE, MSR_FIXED_CTR_CTRL };
	const struct p4pmu_pmu *pmu = machine->pmu;
	int status = 0;

	for (size_t i = 0; i < ARRAY_SIZE(controls) && status >= 0; i++)
		status = p4pmu_write_register(port, controls[i], 0);
	for (uint64_t left = pmu->counters; left && status >= 0; left &= left - 1) {
		if (lowest_bit(left) < FIXED_BASE)
			status = p4pmu_write_register(port, MSR_PERFEVTSEL + lowest_bit(left), 0);
		if (status >= 0)
			status = p4pmu_write_register(port, counter_address(lowest_bit(left)), 0);
	}
	for (unsigned extra = 0; extra < EXTRA_REGISTERS && status >= 0; extra++)
		if (model_of(pmu)->extra_valid[extra])
			status = p4pmu_write_register(port, p4pmu_evtsel_extras[extra].address, 0);
	if (status >= 0 && lbr_depth(machine))
		status = p4pmu_modify_register(port, p4pmu_evtsel_lbr_switch(model_of(pmu)), LBR_ON,
					       0);
	return status < 0 ? status : p4pmu_write_register(port, MSR_GLOBAL_OVF_CTRL, pmu->counters);
}

static void set_up_general(const struct pass *pass, const struct slot *slot, struct writes *writes)
{
	const struct event *event = &slot->event;
	enum resource extra = p4pmu_evtsel_extra_for(event, slot->choice);
	uint64_t select = extra == NO_EXTRA ? event->config : with_register(event->config, extra);

	select |= event->flags & P4PMU_EXCLUDE_USER ? 0 : EVTSEL_USR;
	select |= event->flags & P4PMU_EXCLUDE_KERNEL ? 0 : EVTSEL_OS;
	select |= event->flags & EVENT_LOGS ? EVTSEL_LOG : 0;
	select |= pass->interrupts ? EVTSEL_INT : 0;
	add_write(writes, P4PMU_WRITE_SETUP, MSR_PERFEVTSEL + slot->counter, ~EVTSEL_ENABLE,
		  select);
}

static void set_up_extras(const struct pass *pass, struct writes *writes)
{
	uint64_t written = BIT(NO_EXTRA);

	for (unsigned i = 0; i < pass->count; i++) {
		const struct slot *slot = pass->slots[i];
		enum resource extra = p4pmu_evtsel_extra_for(&slot->event, slot->choice);

		if (!(written & BIT(extra)))
			add_write(writes, P4PMU_WRITE_SETUP, p4pmu_evtsel_extras[extra].address,
				  UINT64_MAX, slot->event.config1);
		written |= BIT(extra);
	}
}

static uint64_t fixed_control(const struct pass *pass, const struct slot *slot)
{
	const struct event *event = &slot->event;
	uint64_t control = pass->interrupts ? FIXED_PMI : 0;

	control |= event->flags & P4PMU_EXCLUDE_USER ? 0 : FIXED_USR;
	control |= event->flags & P4PMU_EXCLUDE_KERNEL ? 0 : FIXED_OS;
	control |= event->config & EVTSEL_ANY ? FIXED_ANY : 0;
	return control << fixed_shift(slot->counter);
}

/* Each counter's own enable bits start and stop it. GLOBAL_CTRL cannot do that alone, because Linux
 * sets all of it whenever it schedules an event of its own. */
static void list_writes(const struct pass *pass, struct writes *writes)
{
	uint64_t counters = 0, fields = 0, control = 0;

	set_up_extras(pass, writes);
	for (unsigned i = 0; i < pass->count; i++) {
		const struct slot *slot = pass->slots[i];

		counters |= BIT(slot->counter);
		if (slot->counter < FIXED_BASE) {
			set_up_general(pass, slot, writes);
		} else {
			fields |= (uint64_t)FIXED_FIELD << fixed_shift(slot->counter);
			control |= fixed_control(pass, slot);
		}
	}

	uint64_t levels = control & ALL_FIXED_LEVELS;
	if (fields)
		add_write(writes, P4PMU_WRITE_SETUP, MSR_FIXED_CTR_CTRL, fields & ~levels, control);
	add_write(writes, P4PMU_WRITE_SETUP, MSR_GLOBAL_CTRL, counters, counters);
	p4pmu_evtsel_lbr_list_writes(pass, writes);
	for (uint64_t left = counters & GENERAL_COUNTERS; left; left &= left - 1)
		add_write(writes, P4PMU_WRITE_ENABLE, MSR_PERFEVTSEL + lowest_bit(left),
			  EVTSEL_ENABLE, EVTSEL_ENABLE);
	if (levels)
		add_write(writes, P4PMU_WRITE_ENABLE, MSR_FIXED_CTR_CTRL, levels, levels);
}

static void locate(const struct pass *pass, const struct slot *slot,
		   struct counter_location *location)
{
	if (slot->counter < FIXED_BASE) {
		location->control_address = MSR_PERFEVTSEL + slot->counter;
		location->control_bits = UINT64_MAX;
		location->interrupt_bits = EVTSEL_INT;
	} else {
		location->control_address = MSR_FIXED_CTR_CTRL;
		location->control_bits = (uint64_t)FIXED_FIELD << fixed_shift(slot->counter);
		location->interrupt_bits = (uint64_t)FIXED_PMI << fixed_shift(slot->counter);
	}
	location->gate_address = MSR_GLOBAL_CTRL;
	location->precise_address = MSR_PEBS_ENABLE;
	location->flag = BIT(slot->counter);
	location->flag_address = MSR_GLOBAL_STATUS;
	location->ack_address = MSR_GLOBAL_OVF_CTRL;
	location->read_address = location->load_address = counter_address(slot->counter);
	if (slot->counter < FIXED_BASE && pass->features & FEATURE_FULL_WIDTH)
		location->load_address = MSR_PMC_FULL_WIDTH + slot->counter;
}

const struct family_driver p4pmu_evtsel_driver = {
	.survey = survey,
	.reset = reset,
	.list_writes = list_writes,
	.locate = locate,
	.rearm = p4pmu_evtsel_lbr_rearm,
	.branches = p4pmu_evtsel_lbr_read,
	.find_register = find_register,
};
