/* The driver's use of the registers: who is using them, what to write, and the branch stack. */
#include "pmu/netburst/netburst.h"

enum { MSR_LBR_TOS = 0x1da, MSR_LBR_PACKED = 0x1db, MSR_LBR_FROM = 0x680, MSR_LBR_TO = 0x6c0 };

#define MISC_COUNTERS_PRESENT BIT(7)
#define MISC_PEBS_ABSENT BIT(12)
#define PEBS_REPLAY_TAGGING BITS(24, 0)
#define PEBS_THIS_THREAD BIT(25)
#define PEBS_SIBLING BIT(26)
#define DEBUGCTLA_LBR BIT(0)
#define CCCR_STARTS (CCCR_ENABLE | CCCR_CASCADE | CCCR_EXTENDED_CASCADE)

static uint32_t escr_address(unsigned escr)
{
	return p4pmu_netburst_pairs[escr / 2].address + escr % 2;
}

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
	location->control_address = location->flag_address = MSR_CCCR0 + slot->counter;
	location->control_bits = UINT64_MAX;
	location->interrupt_bits = CCCR_PMI_T0 | CCCR_PMI_T1;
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
	uint64_t escr = escr_value(&event, setting.config, slot->threads);
	/* Linux may write this ESCR for another counter, and end with our very event. So we sign it
	 * with a tag value, which does nothing while tagging is off. */
	if (pass->verifies && !(escr & ESCR_TAG_ENABLE))
		escr |= ESCR_TAG_VALUE;
	if (!(*written >> setting.escr & 1))
		add_write(writes, P4PMU_WRITE_SETUP, escr_address(setting.escr), UINT64_MAX, escr);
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

static bool packs_branches(const struct p4pmu_pmu *pmu)
{
	return pmu->model < 3;
}

int p4pmu_netburst_lbr_decode(const struct p4pmu_pmu *pmu, uint64_t first, uint64_t second,
			      struct p4pmu_branch *branch)
{
	if (!pmu || pmu->family != &p4pmu_netburst_family || !branch)
		return P4PMU_E_ARGUMENT;
	*branch = packs_branches(pmu)
			  ? (struct p4pmu_branch){ .from = first & UINT32_MAX, .to = first >> 32 }
			  : (struct p4pmu_branch){ .from = first, .to = second };
	return branch->from || branch->to;
}

static int read_branches(const struct pass *pass, const struct checked_port *port,
			 struct p4pmu_branch *branches, size_t capacity)
{
	const struct p4pmu_pmu *pmu = pass->request->machine.pmu;
	bool packed = packs_branches(pmu);
	unsigned depth = packed ? 4 : 16, count = 0;
	uint64_t top, first, second = 0;
	int status = p4pmu_read_register(port, MSR_LBR_TOS, &top);

	for (; !status && count < MIN(depth, capacity); count++) {
		unsigned entry = (unsigned)(top - count) % depth;

		status = p4pmu_read_register(port, (packed ? MSR_LBR_PACKED : MSR_LBR_FROM) + entry,
					     &first);
		if (!status && !packed)
			status = p4pmu_read_register(port, MSR_LBR_TO + entry, &second);
		if (!status && !p4pmu_netburst_lbr_decode(pmu, first, second, &branches[count]))
			break;
	}
	return status ? status : (int)count;
}

/* BPU_CCCR0 and Linux's BPU_PERFCTR0 stand for BPU_COUNTER0; so does CCCR0. */
static int counter_called(struct token name)
{
	static const char *const blocks[] = { "BPU_", "MS_", "FLAME_", "IQ_" };
	uint64_t first = 0, limit = COUNTERS, number;

	for (unsigned block = 0; block < ARRAY_SIZE(blocks) && limit == COUNTERS; block++) {
		if (p4pmu_token_skip(&name, blocks[block])) {
			first = 4 * block;
			limit = block == 3 ? 6 : 4;
		}
	}
	if ((p4pmu_token_skip(&name, "CCCR") || p4pmu_token_skip(&name, "PERFCTR") ||
	     p4pmu_token_skip(&name, "COUNTER")) &&
	    p4pmu_token_number(name, 10, &number) && number < limit)
		return (int)(first + number);
	return -1;
}

static bool COLD find_register(const struct p4pmu_pmu *pmu, struct token name,
			       struct register_set *set)
{
	struct token digits = name;
	uint64_t address = 0;

	if (p4pmu_token_skip(&digits, "0x"))
		p4pmu_token_number(digits, 16, &address);
	p4pmu_token_skip(&name, "P4_");
	for (unsigned escr = 0; escr < ESCRS; escr++) {
		const char *its = p4pmu_netburst_resource_name(pmu, escr);

		if (its && (address == escr_address(escr) || token_is(name, its))) {
			add_resource(set, escr);
			return true;
		}
	}
	if (address == MSR_PEBS_ENABLE || address == MSR_PEBS_MATRIX_VERT ||
	    token_is(name, "PEBS_MATRIX_VERT")) {
		add_resource(set, RESOURCE_REPLAY);
		return true;
	}
	int counter = address ? counter_at(address) : counter_called(name);
	if (counter >= 0)
		set->counters |= BIT(counter);
	return counter >= 0;
}

const struct family_driver p4pmu_netburst_driver = {
	.survey = survey,
	.reset = reset,
	.list_writes = list_writes,
	.locate = locate,
	.admit_precise = admit_precise,
	.branches = read_branches,
	.find_register = find_register,
};
