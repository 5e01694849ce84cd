/* The monitor mode control registers for a set of events, and the driver's use of them. */
#include "pmu/power8/power8.h"

enum {
	SPR_MMCR2 = 785,
	SPR_MMCRA = 786,
	SPR_PMC1 = 787,
	SPR_MMCR0 = 795,
	SPR_MMCR1 = 798,
	SPR_MMCRC = 851,
};

#define MMCR0_FC BIT(31)
#define MMCR0_PMAE BIT(26)
#define MMCR0_BHRBA BIT(21)
#define MMCR0_EBE BIT(20)
#define MMCR0_PMCC_USER_WRITES BIT(19)
#define MMCR0_PMC1CE BIT(15)
#define MMCR0_PMCJCE BIT(14)
#define MMCR0_C56RUN BIT(8)
#define MMCR0_PMAO BIT(7)
#define MMCR0_FC14 BIT(5)
#define MMCR0_FC56 BIT(4)

#define MMCR1_UNIT(pmc) (UINT64_C(0xf) << (64 - 4 * (pmc)))
#define MMCR1_L1_QUALIFIER BITS(47, 46)
#define MMCR1_FABRIC_MATCH BITS(43, 36)
#define MMCR1_COMBINE(pmc) BIT(36 - (pmc))
#define MMCR1_SELECTORS BITS(31, 0)
#define MMCR1_SELECTOR(pmc) (UINT64_C(0xff) << (32 - 8 * (pmc)))

#define MMCR2_FREEZES(pmc, bits) ((uint64_t)(bits) << (64 - 9 * (pmc)))
enum { FCS = 0x100, FCP = 0x80, FCWAIT = 0x8, FCH = 0x4, EVERY_FREEZE = 0x1ff };

#define MMCRA_SDAR_ON_TLB_MISS BIT(42)
#define MMCRA_THRESH_CMP BITS(41, 32)
#define MMCRA_IFM BITS(31, 30)
#define MMCRA_THRESH_SEL BITS(18, 16)
#define MMCRA_THRESH_CONTROL BITS(15, 8)
#define MMCRA_SAMPLE_ELIGIBLE BITS(6, 4)
#define MMCRA_SAMPLE_MODE BITS(2, 1)
#define MMCRA_SAMPLE_ENABLE BIT(0)

#define MMCRC_L3_BANK0 BITS(16, 14)
#define MMCRC_L3_BANK1 BITS(13, 12)
#define MMCRC_L2 BITS(10, 8)

/* The registers, as events are added to them. */
struct setting {
	struct p4pmu_power8_mmcr mmcr;
	uint64_t counters;
	uint64_t mmcrc_mask;
	uint64_t run_counters; /* those of PMC5-6 that must follow the run latch */
	bool ebb;
};

static uint64_t move(uint64_t code, uint64_t from, uint64_t to)
{
	return to ? field_set(0, to, field_get(code, from)) : 0;
}

/* Where the bits of a code go when it claims a shared field. Each row has one destination. */
static const struct route {
	enum shared_field field;
	uint64_t from, mmcr1, mmcra, mmcrc;
} routes[] = {
	{ SHARED_IFM, CODE_IFM, .mmcra = MMCRA_IFM },
	{ SHARED_L1_QUALIFIER, CODE_L1_QUALIFIER, .mmcr1 = MMCR1_L1_QUALIFIER },
	{ SHARED_SAMPLE, CODE_MARK, .mmcra = MMCRA_SAMPLE_ENABLE },
	{ SHARED_SAMPLE, CODE_SAMPLE_MODE, .mmcra = MMCRA_SAMPLE_MODE },
	{ SHARED_SAMPLE, CODE_SAMPLE_ELIGIBLE, .mmcra = MMCRA_SAMPLE_ELIGIBLE },
	{ SHARED_FABRIC_MATCH, CODE_THRESH_CONTROL, .mmcr1 = MMCR1_FABRIC_MATCH },
	{ SHARED_THRESHOLD, CODE_THRESH_CMP, .mmcra = MMCRA_THRESH_CMP },
	{ SHARED_THRESHOLD, CODE_THRESH_CONTROL, .mmcra = MMCRA_THRESH_CONTROL },
	{ SHARED_THRESHOLD, CODE_THRESH_SEL, .mmcra = MMCRA_THRESH_SEL },
	{ SHARED_L2_GROUP, CODE_CACHE_GROUP, .mmcrc = MMCRC_L2 },
	{ SHARED_L3_BANK0_GROUP, CODE_CACHE_GROUP, .mmcrc = MMCRC_L3_BANK0 },
	{ SHARED_L3_BANK1_GROUP, CODE_CACHE_GROUP, .mmcrc = MMCRC_L3_BANK1 },
};

static void set_shared_field(struct setting *setting, enum shared_field field, uint64_t code)
{
	for (const struct route *route = routes; route < routes + ARRAY_SIZE(routes); route++) {
		if (route->field != field)
			continue;
		setting->mmcr.mmcr1 |= move(code, route->from, route->mmcr1);
		setting->mmcr.mmcra |= move(code, route->from, route->mmcra);
		setting->mmcr.mmcrc |= move(code, route->from, route->mmcrc);
		setting->mmcrc_mask |= route->mmcrc;
	}
}

/* A plain event and its run alias are equal only inside a task. So where one is swapped for the
 * other, the run latch is taken off it or put on it. */
static void match_run_latch(struct setting *setting, uint64_t asked, uint64_t code, unsigned pmc)
{
	bool plain_asked = asked == PM_CYC || asked == PM_INST_CMPL;
	bool plain_given = code == PM_CYC || code == PM_INST_CMPL;

	if (plain_asked && !plain_given)
		setting->mmcr.mmcr0 |= MMCR0_C56RUN;
	else if (!plain_asked && plain_given)
		setting->mmcr.mmcr2 |= MMCR2_FREEZES(pmc, FCWAIT);
	else if (pmc > LAST_PROGRAMMABLE_PMC)
		setting->run_counters |= BIT(pmc);
}

static void add_event(struct setting *setting, uint64_t asked, unsigned excludes, unsigned pmc)
{
	uint64_t code = p4pmu_power8_code_on(asked, pmc);
	struct placement needs = { 0 };

	setting->counters |= BIT(pmc);
	setting->ebb = code & CODE_EBB;
	if (pmc <= LAST_PROGRAMMABLE_PMC)
		setting->mmcr.mmcr1 |= move(code, CODE_UNIT, MMCR1_UNIT(pmc)) |
				       move(code, CODE_COMBINE, MMCR1_COMBINE(pmc)) |
				       move(code, CODE_SELECTOR, MMCR1_SELECTOR(pmc));
	setting->mmcr.mmcr2 |=
		MMCR2_FREEZES(pmc, (excludes & P4PMU_EXCLUDE_USER ? FCP : 0) |
					   (excludes & P4PMU_EXCLUDE_KERNEL ? FCS : 0) |
					   (excludes & P4PMU_EXCLUDE_HV ? FCH : 0));
	p4pmu_power8_needs(code, &needs);
	for (unsigned i = 0; i < needs.claims; i++)
		set_shared_field(setting, needs.resource[i], code);
	match_run_latch(setting, asked, code, pmc);
}

static void finish(struct setting *setting)
{
	struct p4pmu_power8_mmcr *mmcr = &setting->mmcr;

	mmcr->mmcra |= MMCRA_SDAR_ON_TLB_MISS;
	mmcr->mmcr0 |= (setting->counters & BIT(1) ? MMCR0_PMC1CE : 0) |
		       (setting->counters & BITS(6, 2) ? MMCR0_PMCJCE : 0) |
		       (setting->counters & BITS(6, 5) ? 0 : MMCR0_FC56);
	/* C56RUN frees both counters from the latch. */
	if ((mmcr->mmcr0 & MMCR0_C56RUN) && setting->run_counters)
		mmcr->mmcr2 |= MMCR2_FREEZES(lowest_bit(setting->run_counters), FCWAIT);
}

int p4pmu_power8_plan_mmcr(const struct p4pmu_plan *plan, unsigned pass,
			   struct p4pmu_power8_mmcr *mmcr)
{
	struct setting setting = { 0 };
	struct p4pmu_slot slot = { .size = sizeof slot };
	const struct event *event = const_event_of(&slot.event);

	for (size_t i = 0; p4pmu_plan_slot(plan, i, &slot) > 0 && slot.pass <= pass; i++) {
		if (event->pmu != p4pmu_power8())
			return P4PMU_E_ARGUMENT;
		if (slot.pass == pass)
			add_event(&setting,
				  slot.flags & P4PMU_SLOT_SWAPPED ? event->extra : event->config,
				  event->flags, slot.counter);
	}
	if (!setting.counters)
		return P4PMU_E_ARGUMENT;
	finish(&setting);
	return p4pmu_copy_out(mmcr, &setting.mmcr, sizeof setting.mmcr);
}

/* A counter that nobody reloads would turn negative and then alert for ever. */
static void park_spare_counters(struct setting *setting, uint64_t spare, struct writes *writes)
{
	for (; spare; spare &= spare - 1) {
		unsigned pmc = lowest_bit(spare);

		add_write(writes, P4PMU_WRITE_SETUP, SPR_PMC1 + pmc - 1, UINT64_MAX, 0);
		setting->mmcr.mmcr2 |= MMCR2_FREEZES(pmc, FCS | FCP | FCH);
	}
}

static void list_writes(const struct pass *pass, struct writes *writes)
{
	const struct register_set *reserved = &pass->request->reserved;
	uint64_t mmcr1_mask = UINT64_MAX, mmcr2_mask = UINT64_MAX;
	struct setting setting = { 0 };
	struct p4pmu_power8_mmcr *mmcr = &setting.mmcr;

	for (unsigned i = 0; i < pass->count; i++)
		add_event(&setting, pass->slots[i]->event.config, pass->slots[i]->event.flags,
			  pass->slots[i]->counter);
	finish(&setting);
	for (uint64_t left = reserved->counters & ALL_PMCS; left; left &= left - 1) {
		unsigned pmc = lowest_bit(left);

		if (pmc <= LAST_PROGRAMMABLE_PMC)
			mmcr1_mask &= ~(MMCR1_UNIT(pmc) | MMCR1_COMBINE(pmc) | MMCR1_SELECTOR(pmc));
		else
			mmcr->mmcr0 &= ~MMCR0_FC56;
		mmcr2_mask &= ~MMCR2_FREEZES(pmc, EVERY_FREEZE);
	}
	if (setting.ebb)
		mmcr->mmcr0 |= MMCR0_EBE | MMCR0_BHRBA | MMCR0_PMCC_USER_WRITES;
	/* Without FCECE, nothing is lost while the interrupt waits. */
	if (pass->interrupts)
		mmcr->mmcr0 |= MMCR0_PMAE;
	else
		mmcr->mmcr0 &= ~(MMCR0_PMC1CE | MMCR0_PMCJCE);

	add_write(writes, P4PMU_WRITE_SETUP, SPR_MMCR0, UINT64_MAX, mmcr->mmcr0 | MMCR0_FC);
	if (pass->interrupts)
		park_spare_counters(&setting, ALL_PMCS & ~setting.counters & ~reserved->counters,
				    writes);
	/* A guest may not write MMCRC. Like Linux, rely on the hypervisor to keep it at 0. */
	if (mmcr->mmcrc)
		add_write(writes, P4PMU_WRITE_SETUP, SPR_MMCRC, setting.mmcrc_mask, mmcr->mmcrc);
	if (!has_resource(reserved, SHARED_THRESHOLD))
		add_write(writes, P4PMU_WRITE_SETUP, SPR_MMCRA, UINT64_MAX, mmcr->mmcra);
	if (!has_resource(reserved, SHARED_L1_QUALIFIER))
		add_write(writes, P4PMU_WRITE_SETUP, SPR_MMCR1, mmcr1_mask, mmcr->mmcr1);
	add_write(writes, P4PMU_WRITE_SETUP, SPR_MMCR2, mmcr2_mask, mmcr->mmcr2);
	add_write(writes, P4PMU_WRITE_ENABLE, SPR_MMCR0, MMCR0_FC, 0);
}

static void locate(const struct pass *pass, const struct slot *slot,
		   struct counter_location *location)
{
	location->read_address = location->load_address = SPR_PMC1 + slot->counter - 1;
	location->flag_address = SPR_MMCR0;
	location->alert_bits = pass->interrupts ? MMCR0_PMAE | MMCR0_PMAO : 0;
}

static int rearm(const struct pass *pass, const struct checked_port *port)
{
	if (!pass->interrupts)
		return 0;
	return p4pmu_modify_register(port, SPR_MMCR0, MMCR0_PMAE | MMCR0_PMAO, MMCR0_PMAE);
}

static int survey(const struct p4pmu_machine *machine, const struct checked_port *port,
		  struct register_set *busy, uint32_t *features)
{
	uint64_t mmcr0, mmcr1;
	int status = p4pmu_read_register(port, SPR_MMCR0, &mmcr0);

	(void)machine, (void)features;
	if (status || (status = p4pmu_read_register(port, SPR_MMCR1, &mmcr1)))
		return status;
	bool counting =
		!(mmcr0 & MMCR0_FC56) || (!(mmcr0 & MMCR0_FC14) && (mmcr1 & MMCR1_SELECTORS));

	/* One freeze bit starts and stops all six, so whoever uses one has them all. An alert
	 * freezes them only until their user has served it. */
	if (counting && (!(mmcr0 & MMCR0_FC) || (mmcr0 & MMCR0_PMAO)))
		busy->counters |= ALL_PMCS;
	return 0;
}

static int reset(const struct p4pmu_machine *machine, const struct checked_port *port)
{
	int status = p4pmu_write_register(port, SPR_MMCR0, MMCR0_FC);

	(void)machine;
	for (uint32_t spr = SPR_MMCR2; !status && spr < SPR_PMC1 + PMC_COUNT; spr++)
		status = p4pmu_write_register(port, spr, 0);
	return status ? status : p4pmu_write_register(port, SPR_MMCR1, 0);
}

const struct family_driver p4pmu_power8_driver = {
	.survey = survey,
	.reset = reset,
	.list_writes = list_writes,
	.locate = locate,
	.rearm = rearm,
};
