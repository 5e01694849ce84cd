/* The driver's use of the registers: who is using them, and what to write. */
#include "pmu/netburst/netburst.h"

#define MISC_COUNTERS_PRESENT BIT(7)
#define MISC_PEBS_ABSENT BIT(12)
#define PEBS_REPLAY_TAGGING BITS(24, 0)
#define PEBS_THIS_THREAD BIT(25)
#define PEBS_SIBLING BIT(26)
#define DEBUGCTLA_LBR BIT(0)
#define CCCR_STARTS (CCCR_ENABLE | CCCR_CASCADE | CCCR_EXTENDED_CASCADE)

static bool selects(unsigned escr, uint64_t value, unsigned key)
{
	return escr / 2 == p4pmu_netburst_rows[key].pair &&
	       field_get(value, ESCR_SELECT) == p4pmu_netburst_rows[key].select;
}

/* Someone else's running event also relies on the tags that it sets or counts. */
static void hold_tags(unsigned escr, uint64_t value, uint64_t cccr, struct register_set *busy)
{
	unsigned mask = (unsigned)field_get(value, ESCR_MASK);
	uint64_t tags = value & ESCR_TAG_ENABLE ? field_get(value, ESCR_TAG_VALUE) : 0;

	if (selects(escr, value, EXECUTION_EVENT) && !counts_every_cycle(cccr))
		tags |= tags_in_mask(mask);
	for (; tags; tags &= tags - 1)
		add_resource(busy, RESOURCE_TAG0 + lowest_bit(tags));
	if (selects(escr, value, REPLAY_EVENT))
		add_resource(busy, RESOURCE_REPLAY);
	if (selects(escr, value, UOP_TYPE) || selects(escr, value, FRONT_END_EVENT)) {
		add_resource(busy, RESOURCE_TAG_LOADS);
		add_resource(busy, RESOURCE_TAG_STORES);
	}
	/* An untagged kind of instruction is counted without its tagged kind. */
	if (selects(escr, value, INSTR_RETIRED) && mask & ~(mask >> 1) & UNTAGGED_INSTRUCTIONS)
		add_resource(busy, RESOURCE_UNTAGGED);
}

static int require_counters(const struct checked_port *port, uint64_t *misc)
{
	int status = p4pmu_read_register(port, MSR_MISC_ENABLE, misc);

	if (status || *misc & MISC_COUNTERS_PRESENT)
		return status;
	return FAIL(port->why, P4PMU_E_UNSUPPORTED,
		    "IA32_MISC_ENABLE says that this processor has no counters; in a virtual "
		    "machine, run on the host instead");
}

static int COLD survey(const struct p4pmu_machine *machine, const struct checked_port *port,
		       struct register_set *busy, uint32_t *features)
{
	uint64_t misc, cccr, value;
	int status = require_counters(port, &misc);

	*features = 0;
	if (status)
		return status;
	if (misc & MISC_PEBS_ABSENT)
		add_resource(busy, RESOURCE_PEBS);
	for (unsigned counter = 0; counter < COUNTERS; counter++) {
		if ((status = p4pmu_read_register(port, MSR_CCCR0 + counter, &cccr)))
			return status;
		if (!(cccr & CCCR_STARTS))
			continue;
		busy->counters |= BIT(counter);
		int escr = p4pmu_netburst_escr_of(machine->pmu, counter,
						  (unsigned)field_get(cccr, CCCR_ESCR_SELECT));
		if (escr < 0)
			continue;
		add_resource(busy, (unsigned)escr);
		/* Sources differ on which models have the IQ pair, and no event uses it. */
		if (escr / 2 == IQ)
			continue;
		if ((status = p4pmu_read_register(port, escr_address((unsigned)escr), &value)))
			return status;
		hold_tags((unsigned)escr, value, cccr, busy);
	}
	return 0;
}

static int COLD reset(const struct p4pmu_machine *machine, const struct checked_port *port)
{
	uint64_t misc;
	int status = require_counters(port, &misc);

	for (unsigned counter = 0; counter < COUNTERS && !status; counter++)
		status = p4pmu_write_register(port, MSR_CCCR0 + counter, 0);
	for (unsigned escr = 0; escr < ESCRS && !status; escr++)
		if (escr / 2 != IQ && p4pmu_netburst_resource_name(machine->pmu, escr))
			status = p4pmu_write_register(port, escr_address(escr), 0);
	for (unsigned counter = 0; counter < COUNTERS && !status; counter++)
		status = p4pmu_write_register(port, MSR_COUNTER0 + counter, 0);
	if (!status)
		status = p4pmu_write_register(port, MSR_PEBS_ENABLE, 0);
	return status ? status : p4pmu_write_register(port, MSR_PEBS_MATRIX_VERT, 0);
}

static int COLD admit_precise(const struct pass *pass, const struct event *event,
			      struct p4pmu_error *why)
{
	if (pass->ds_area && event->period)
		return 0;
	return FAIL(why, P4PMU_E_UNSUPPORTED,
		    "PEBS needs a period= and a debug store mapped in every address space, "
		    "which only a kernel can give the driver; drop :p");
}

/* Two errata: one stepping has no interrupt on thread 1, and some have none from a cascade. */
static bool cannot_interrupt(const struct pass *pass, const struct slot *slot)
{
	unsigned signature = signature_of(&pass->request->machine);
	unsigned model = pass->request->machine.pmu->model;

	if (pass->thread == 1 && signature == 0xf44)
		return true;
	return slot->awaits && (model == 2 || (model < 2 && (signature & 15) > 9));
}

static void locate(const struct pass *pass, const struct slot *slot,
		   struct counter_location *location)
{
	location->flag = CCCR_OVF;
	location->flag_address = MSR_CCCR0 + slot->counter;
	location->read_address = location->load_address = MSR_COUNTER0 + slot->counter;
	location->flags_every_count = slot->event.config & CCCR_FORCE_OVF;
	location->cannot_interrupt = cannot_interrupt(pass, slot);
	location->reloads_itself = slot->event.precise;
}

static void set_up_tagging(const struct pass *pass, struct writes *writes)
{
	const struct event *tagged = NULL;

	for (unsigned i = 0; i < pass->count; i++)
		if (pass->slots[i]->event.row == REPLAY_EVENT || replay_of(&pass->slots[i]->event))
			tagged = &pass->slots[i]->event;
	if (!tagged)
		return;
	const struct replay_metric *replay = replay_of(tagged);
	add_write(writes, P4PMU_WRITE_SETUP, MSR_PEBS_MATRIX_VERT, UINT64_MAX,
		  replay ? replay->matrix_vert : 0);
	add_write(writes, P4PMU_WRITE_SETUP, MSR_PEBS_ENABLE, PEBS_REPLAY_TAGGING,
		  replay ? replay->pebs_enable : 0);
}

static void set_up_pebs(const struct pass *pass, struct writes *writes)
{
	uint64_t threads = 0;

	for (unsigned i = 0; i < pass->count; i++)
		if (pass->slots[i]->event.precise)
			threads |= pass->slots[i]->threads >> pass->thread & 1 ? PEBS_THIS_THREAD
									       : PEBS_SIBLING;
	if (threads & PEBS_THIS_THREAD && pass->ds_area)
		add_write(writes, P4PMU_WRITE_SETUP, MSR_DS_AREA, UINT64_MAX, pass->ds_area);
	if (threads)
		add_write(writes, P4PMU_WRITE_SETUP, MSR_PEBS_ENABLE, threads, threads);
}

/* Returns the CCCR bit that starts the counter. */
static uint64_t set_up_slot(const struct pass *pass, const struct slot *slot, uint64_t *written,
			    struct writes *writes)
{
	struct setting setting = p4pmu_netburst_setting(pass->request, slot);
	struct event event = slot->event;

	set_config(&event, setting.config);
	uint64_t cccr = p4pmu_netburst_cccr(&event);
	/* A cascade's source must keep its flag, and PEBS interrupts when its buffer fills. */
	if (pass->interrupts && !slot->starts && !event.precise && !cannot_interrupt(pass, slot))
		cccr |= pass->thread ? CCCR_PMI_T1 : CCCR_PMI_T0;
	if (!(*written >> setting.escr & 1))
		add_write(writes, P4PMU_WRITE_SETUP, escr_address(setting.escr), UINT64_MAX,
			  escr_value(&event, setting.config, slot->threads));
	*written |= BIT(setting.escr);
	add_write(writes, P4PMU_WRITE_SETUP, MSR_CCCR0 + slot->counter, UINT64_MAX, cccr);
	if (!slot->awaits)
		return CCCR_ENABLE;
	return setting.extended_cascade ? CCCR_EXTENDED_CASCADE : CCCR_CASCADE;
}

static void COLD list_writes(const struct pass *pass, struct writes *writes)
{
	uint64_t written = 0, starts[MAX_PASS_SLOTS];

	set_up_tagging(pass, writes);
	set_up_pebs(pass, writes);
	for (unsigned i = 0; i < pass->count; i++)
		starts[i] = set_up_slot(pass, pass->slots[i], &written, writes);
	/* Backwards, so that helpers and cascades are ready before what they serve. */
	for (unsigned i = pass->count; i--;)
		add_write(writes, P4PMU_WRITE_ENABLE, MSR_CCCR0 + pass->slots[i]->counter,
			  starts[i], starts[i]);
	if (pass->request->branch_filter)
		add_write(writes, P4PMU_WRITE_ENABLE, MSR_DEBUGCTLA, DEBUGCTLA_LBR, DEBUGCTLA_LBR);
}

const struct family_driver p4pmu_netburst_driver = {
	.survey = survey,
	.reset = reset,
	.list_writes = list_writes,
	.locate = locate,
	.admit_precise = admit_precise,
	.branches = p4pmu_netburst_branches,
	.find_register = p4pmu_netburst_find_register,
};
