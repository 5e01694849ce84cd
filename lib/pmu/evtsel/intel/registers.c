/* The counters' registers: who is using them, and what to write. */
#include "pmu/evtsel/intel/intel.h"
#include "pmu/evtsel/selects.h"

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
	/* From version 6, each counter also has a block of addresses: itself, then its select. */
	MSR_GENERAL_BLOCK = 0x1900,
	MSR_FIXED_BLOCK = 0x1980,
	BLOCK_SIZE = 4,
};

#define CAPABILITY_FULL_WIDTH BIT(13)

/* A fixed counter's four bits of FIXED_CTR_CTRL. */
enum { FIXED_OS = 1, FIXED_USR = 2, FIXED_ANY = 4, FIXED_PMI = 8, FIXED_FIELD = 15 };
enum { ALL_FIXED_LEVELS = 0x3333333 }; /* FIXED_OS and FIXED_USR of each */

#define REAL_COUNTERS (GENERAL_COUNTERS | FIXED_COUNTERS) /* not the fields of PERF_METRICS */
#define OLDER_COUNTERS (GENERAL(8) | FIXED_UP_TO(3))	  /* those from before version 6 */

static unsigned fixed_shift(unsigned counter)
{
	return 4 * (counter - FIXED_BASE);
}

/* `load` takes the counter's full width, where the processor has that. */
struct addresses {
	uint32_t select, read, load;
};

static struct addresses consecutive_addresses(unsigned counter)
{
	uint32_t fixed = MSR_FIXED_CTR + counter - FIXED_BASE;

	if (counter >= FIXED_BASE)
		return (struct addresses){ .read = fixed, .load = fixed };
	return (struct addresses){ MSR_PERFEVTSEL + counter, MSR_PMC + counter,
				   MSR_PMC_FULL_WIDTH + counter };
}

static struct addresses block_addresses(unsigned counter)
{
	uint32_t block = counter < FIXED_BASE
				 ? MSR_GENERAL_BLOCK + BLOCK_SIZE * counter
				 : MSR_FIXED_BLOCK + BLOCK_SIZE * (counter - FIXED_BASE);

	return (struct addresses){ counter < FIXED_BASE ? block + 1 : 0, block, block };
}

/* Arrow Lake-H has the cores of version 6, but reports version 5 and its addresses. */
static bool has_blocks(const struct p4pmu_machine *machine)
{
	enum { ARROW_LAKE_H = 0xc5 };
	uint32_t signature = machine->signature;
	unsigned model = signature ? (signature >> 4 & 0xf) | (signature >> 12 & 0xf0)
				   : model_of(machine->pmu)->processors.models[0][0];

	return core_of(machine->pmu)->optional_bits & EVTSEL_VERSION_6 && model != ARROW_LAKE_H;
}

/* The older counters keep their older addresses, the only ones that a hypervisor offers. */
static struct addresses addresses_of(const struct p4pmu_machine *machine, unsigned counter)
{
	return OLDER_COUNTERS & BIT(counter) || !has_blocks(machine)
		       ? consecutive_addresses(counter)
		       : block_addresses(counter);
}

static bool is_one_of(uint64_t address, struct addresses own)
{
	return address && (address == own.select || address == own.read || address == own.load);
}

static bool find_register(const struct p4pmu_pmu *pmu, struct token name, struct register_set *set)
{
	bool blocks = core_of(pmu)->optional_bits & EVTSEL_VERSION_6;
	uint64_t address, number;

	if (p4pmu_token_skip(&name, "PERFEVTSEL")) {
		if (!p4pmu_token_number(name, 10, &number) || number >= MAX_GENERAL)
			return false;
		address = MSR_PERFEVTSEL + number;
	} else if (!p4pmu_token_number(name, 16, &address)) {
		return false;
	}
	for (uint64_t left = pmu->counters & REAL_COUNTERS; left; left &= left - 1) {
		unsigned counter = lowest_bit(left);

		if (is_one_of(address, consecutive_addresses(counter)) ||
		    (blocks && is_one_of(address, block_addresses(counter)))) {
			set->counters |= BIT(counter);
			return true;
		}
	}
	for (const struct extra_use *use = core_of(pmu)->extras; use && use->code; use++) {
		if (address == register_of(use)->address) {
			add_resource(set, use->resource);
			return true;
		}
	}
	if (address != (has_quirk(pmu, ARCH_LBR) ? MSR_LBR_CTL : MSR_LBR_SELECT))
		return false;
	add_resource(set, BRANCH_STACK);
	return true;
}

/* The counters that have a bit of PEBS_ENABLE. On older cores its upper bits mean other things. */
static uint64_t pebs_counters(const struct p4pmu_machine *machine)
{
	if (!max_precise(machine))
		return 0;
	return has_quirk(machine->pmu, PEBS_EVERYWHERE) ? REAL_COUNTERS : GENERAL_COUNTERS;
}

/* Elsewhere the branch stack is Linux's alone, and a virtual machine lacks it. */
static bool drives_branch_stack(const struct p4pmu_machine *machine)
{
	return !is_advisory(machine->pmu) && lbr_depth(machine);
}

static int survey_general(const struct p4pmu_machine *machine, const struct checked_port *port,
			  struct register_set *busy)
{
	for (uint64_t left = p4pmu_evtsel_present(machine) & GENERAL_COUNTERS; left;
	     left &= left - 1) {
		unsigned counter = lowest_bit(left);
		uint64_t select;
		int status =
			p4pmu_read_register(port, addresses_of(machine, counter).select, &select);

		if (status < 0)
			return status;
		if (!(select & EVTSEL_ENABLE))
			continue;
		busy->counters |= BIT(counter);
		const struct extra_use *extra = extra_of(machine->pmu, select);
		if (extra)
			add_resource(busy, extra->resource);
	}
	return 0;
}

static int find_features(const struct p4pmu_machine *machine, const struct checked_port *port,
			 uint32_t *features)
{
	uint64_t capabilities = 0;
	int status = 0;

	/* A hypervisor may hide the register, and the full-width addresses with it. */
	if (!is_advisory(machine->pmu) || !register_is_absent(port, MSR_PERF_CAPABILITIES))
		status = p4pmu_read_register(port, MSR_PERF_CAPABILITIES, &capabilities);
	*features = capabilities & CAPABILITY_FULL_WIDTH ? FEATURE_FULL_WIDTH : 0;
	return status;
}

/* GLOBAL_CTRL says nothing about use: Linux sets all of it, and clears it for moments. */
static int survey(const struct p4pmu_machine *machine, const struct checked_port *port,
		  struct register_set *busy, uint32_t *features)
{
	uint64_t present = p4pmu_evtsel_present(machine), fixed = 0, pebs = 0, lbr = 0;
	int status = survey_general(machine, port, busy);

	if (status >= 0 && present & FIXED_COUNTERS)
		status = p4pmu_read_register(port, MSR_FIXED_CTR_CTRL, &fixed);
	if (status >= 0 && pebs_counters(machine))
		status = p4pmu_read_register(port, MSR_PEBS_ENABLE, &pebs);
	if (status >= 0)
		status = find_features(machine, port, features);
	if (status >= 0 && drives_branch_stack(machine))
		status = p4pmu_read_register(port, p4pmu_evtsel_lbr_switch(machine->pmu), &lbr);
	if (status < 0)
		return status;
	for (uint64_t left = present & FIXED_COUNTERS; left; left &= left - 1)
		if (fixed >> fixed_shift(lowest_bit(left)) & (FIXED_OS | FIXED_USR))
			busy->counters |= BIT(lowest_bit(left));
	busy->counters |= pebs & pebs_counters(machine) & present;
	if (lbr & LBR_ON)
		add_resource(busy, BRANCH_STACK);
	return 0;
}

static int reset(const struct p4pmu_machine *machine, const struct checked_port *port)
{
	const struct p4pmu_pmu *pmu = machine->pmu;
	uint64_t counters = p4pmu_evtsel_present(machine) & REAL_COUNTERS;
	/* An extra register does nothing without its event, and a virtual machine has none. */
	const struct extra_use *use = is_advisory(pmu) ? NULL : core_of(pmu)->extras;
	int status = p4pmu_write_register(port, MSR_GLOBAL_CTRL, 0);

	if (status >= 0 && pebs_counters(machine))
		status = p4pmu_write_register(port, MSR_PEBS_ENABLE, 0);
	if (status >= 0 && counters & FIXED_COUNTERS)
		status = p4pmu_write_register(port, MSR_FIXED_CTR_CTRL, 0);
	for (uint64_t left = counters; left && status >= 0; left &= left - 1) {
		struct addresses addresses = addresses_of(machine, lowest_bit(left));

		if (addresses.select)
			status = p4pmu_write_register(port, addresses.select, 0);
		if (status >= 0)
			status = p4pmu_write_register(port, addresses.read, 0);
	}
	for (; use && use->code && status >= 0; use++)
		status = p4pmu_write_register(port, register_of(use)->address, 0);
	if (status >= 0 && drives_branch_stack(machine))
		status = p4pmu_modify_register(port, p4pmu_evtsel_lbr_switch(pmu), LBR_ON, 0);
	return status < 0 ? status : p4pmu_write_register(port, MSR_GLOBAL_OVF_CTRL, counters);
}

static void set_up_general(const struct pass *pass, const struct slot *slot, struct writes *writes)
{
	const struct event *event = &slot->event;
	const struct extra_use *extra = p4pmu_evtsel_extra_for(event, slot->choice);

	set_up_select(pass, event, extra ? with_register(event->config, extra) : event->config,
		      addresses_of(&pass->request->machine, slot->counter).select, writes);
}

static void set_up_extras(const struct pass *pass, struct writes *writes)
{
	uint64_t written = 0;

	for (unsigned i = 0; i < pass->count; i++) {
		const struct slot *slot = pass->slots[i];
		const struct extra_use *extra = p4pmu_evtsel_extra_for(&slot->event, slot->choice);

		if (!extra || written & BIT(extra->resource))
			continue;
		add_write(writes, P4PMU_WRITE_SETUP, register_of(extra)->address, UINT64_MAX,
			  slot->event.config1);
		written |= BIT(extra->resource);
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

static void list_writes(const struct pass *pass, struct writes *writes)
{
	uint64_t counters = 0, fields = 0, control = 0;

	set_up_extras(pass, writes);
	for (unsigned i = 0; i < pass->count; i++) {
		const struct slot *slot = pass->slots[i];

		/* All of PERF_METRICS has one bit of GLOBAL_CTRL. */
		counters |= BIT(MIN(slot->counter, METRIC_BASE));
		if (slot->counter < FIXED_BASE) {
			set_up_general(pass, slot, writes);
		} else if (slot->counter < METRIC_BASE) {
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
		enable_select(addresses_of(&pass->request->machine, lowest_bit(left)).select,
			      writes);
	if (levels)
		add_write(writes, P4PMU_WRITE_ENABLE, MSR_FIXED_CTR_CTRL, levels, levels);
}

static void locate(const struct pass *pass, const struct slot *slot,
		   struct counter_location *location)
{
	const struct p4pmu_machine *machine = &pass->request->machine;
	struct addresses addresses = addresses_of(machine, slot->counter);

	if ((location->refusal = p4pmu_intel_refusal(machine, slot)))
		return;
	if (slot->counter < FIXED_BASE) {
		locate_select(addresses.select, location);
	} else {
		location->control_address = MSR_FIXED_CTR_CTRL;
		location->control_bits = (uint64_t)FIXED_FIELD << fixed_shift(slot->counter);
		location->interrupt_bits = (uint64_t)FIXED_PMI << fixed_shift(slot->counter);
	}
	location->gate_address = MSR_GLOBAL_CTRL;
	location->precise_address =
		pebs_counters(machine) & BIT(slot->counter) ? MSR_PEBS_ENABLE : 0;
	location->flag = BIT(slot->counter);
	location->flag_address = MSR_GLOBAL_STATUS;
	location->ack_address = MSR_GLOBAL_OVF_CTRL;
	location->read_address = addresses.read;
	location->load_address =
		pass->features & FEATURE_FULL_WIDTH ? addresses.load : addresses.read;
}

const struct family_driver p4pmu_intel_driver = {
	.survey = survey,
	.reset = reset,
	.list_writes = list_writes,
	.locate = locate,
	.rearm = p4pmu_evtsel_lbr_rearm,
	.branches = p4pmu_evtsel_lbr_read,
	.find_register = find_register,
};
