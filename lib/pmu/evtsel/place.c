/* Which counters and registers an event may have, and what they are called. */
#include "pmu/evtsel/evtsel.h"

enum {
	CODE_STORE_LATENCY = 0x06d0,
	CONFIG_PEBS_CYCLES = 0x108000c0, /* cycles with fewer than 16 instructions: all of them */
};

static uint64_t usual_counters(const struct p4pmu_pmu *pmu, uint64_t config)
{
	uint64_t general = pmu->counters & GENERAL_COUNTERS;

	config &= ~EVTSEL_ANY;
	if (config == CODE_INSTRUCTIONS)
		return general | BIT(FIXED_BASE);
	if (config == CODE_CYCLES)
		return general | BIT(FIXED_BASE + 1);
	if (config == CODE_FIXED2)
		return BIT(FIXED_BASE + 2);
	if (config && config == model_of(pmu)->fixed2_alias)
		return general | BIT(FIXED_BASE + 2);
	return general;
}

static uint64_t precise_counters(const struct p4pmu_pmu *pmu, uint64_t config, unsigned precise)
{
	uint64_t usual = usual_counters(pmu, config);

	if (!model_of(pmu)->pebs_everywhere)
		return config == CONFIG_PEBS_CYCLES || !(config & EVTSEL_MODIFIERS) ? BIT(0) : 0;
	if (precise == 3)
		return usual & (BITS(1, 0) | BIT(FIXED_BASE));
	if (config == CODE_LOAD_LATENCY)
		return BITS(1, 0);
	return config == CODE_STORE_LATENCY ? BITS(5, 0) : usual;
}

uint64_t p4pmu_evtsel_counters(const struct p4pmu_machine *machine, uint64_t config,
			       unsigned precise, bool logs)
{
	uint64_t counters = precise ? precise_counters(machine->pmu, config, precise)
				    : usual_counters(machine->pmu, config);

	return logs ? counters & log_counters(machine) : counters;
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

static int admit(const struct request *request, const struct slot *slot, struct p4pmu_error *why)
{
	const struct event *event = &slot->event;
	uint64_t filter = request->branch_filter;

	if (event->flags & EVENT_LOGS) {
		const char *reason = p4pmu_evtsel_why_no_logging(&request->machine, event->config);

		if (reason)
			return FAIL(why, P4PMU_E_UNSUPPORTED, "%s", reason);
		if (filter & P4PMU_BRANCH_CALL_STACK)
			return FAIL(why, P4PMU_E_UNSUPPORTED, "%s", LOG_WITH_CALL_STACK);
	}
	if (!filter)
		return 0;
	if (!(filter & BRANCH_KINDS))
		return FAIL(why, P4PMU_E_INVALID,
			    "the branch filter names no kind of branch; add one, such as `any`");

	int verdict = p4pmu_evtsel_lbr_judge(&request->machine, filter, why);
	return verdict == P4PMU_LINUX_OK ? 0 : p4pmu_verdict_code(verdict);
}

/* Only an offcore event has choices: bit 0 takes the other register, and bit 1 any counter. */
enum { CHOICE_OTHER_REGISTER = 1, CHOICE_UNPAIRED = 2 };

enum resource p4pmu_evtsel_extra_for(const struct event *event, unsigned choice)
{
	enum resource extra = extra_of(model_of(event->pmu), event->config);

	return choice & CHOICE_OTHER_REGISTER ? other_offcore(extra) : extra;
}

/* To the solver a claim of 0 means "idle", so a value of 0 is claimed as this. Bit 62 is reserved
 * in all but the snoop registers. */
#define CLAIM_OF_ZERO UINT64_C(0x4e37d1c5a9b3f286)

static unsigned place(const struct request *request, const struct slot *slot, unsigned choice,
		      struct placement *placement)
{
	const struct event *event = &slot->event;
	const struct model *model = model_of(event->pmu);
	bool logs = event->flags & EVENT_LOGS, by_driver = request->target != P4PMU_TARGET_PERF;
	uint64_t counters =
		p4pmu_evtsel_counters(&request->machine, event->config, event->precise, logs);
	enum resource extra = p4pmu_evtsel_extra_for(event, choice);
	unsigned choices = 1;

	/* Linux knows nothing of Intel's limits on single events. */
	if (by_driver && event->row && row_of(event)->counters != UINT8_MAX)
		counters &= row_of(event)->counters;
	if (is_offcore(extra)) {
		bool pairs = by_driver && model->pairs_offcore;

		choices = pairs ? 4 : 2;
		if (!register_takes(model, extra, event->config1))
			return choices;
		if (pairs && !(choice & CHOICE_UNPAIRED))
			counters &= BIT(extra);
	}
	placement->counters = counters;
	if (extra != NO_EXTRA)
		claim(placement, extra, event->config1 ? event->config1 : CLAIM_OF_ZERO);
	if (logs || request->branch_filter)
		claim(placement, BRANCH_STACK, 1);
	return choices;
}

/* First the offcore values that only one register takes, then those that name register 0, then 1,
 * then all other events. open_rank() relies on the first of them staying where it asked to be. */
static unsigned solve_rank(const struct slot *slot)
{
	const struct model *model = model_of(slot->event.pmu);
	enum resource extra = extra_of(model, slot->event.config);

	if (!is_offcore(extra))
		return 3;
	return register_takes(model, other_offcore(extra), slot->event.config1) ? 1 + extra : 0;
}

/* Linux gives an event the register that it names, if that is free, and never takes it back. So an
 * event that the plan moves comes after one that holds the register it names. A sampling leader
 * and the logging events keep their places; their slots name the right register anyway. */
static unsigned open_rank(const struct request *request, const struct slot *slot)
{
	const struct event *event = &slot->event;
	enum resource named = p4pmu_evtsel_extra_for(event, 0);
	bool samples = request->branch_filter || event->period || event->precise;

	if (!is_offcore(named) || event->flags & EVENT_LOGS || (samples && !slot->index))
		return 0;
	return 2 * named + (slot->choice & CHOICE_OTHER_REGISTER);
}

static void resolve(const struct request *request, const struct slot *slot,
		    struct p4pmu_slot *resolved)
{
	struct event *event = event_of(&resolved->event);
	enum resource extra = p4pmu_evtsel_extra_for(&slot->event, slot->choice);

	(void)request;
	if (extra == NO_EXTRA)
		return;
	resolved->register_name = p4pmu_evtsel_extras[extra].name;
	if (extra != p4pmu_evtsel_extra_for(event, 0)) {
		event->config = with_register(event->config, extra);
		event->generic = 0;
	}
}

static const char *counter_name(unsigned counter)
{
	static const char general[MAX_GENERAL][5] = { "PMC0", "PMC1", "PMC2", "PMC3",
						      "PMC4", "PMC5", "PMC6", "PMC7" };
	static const char fixed[FIXED_COUNT][11] = { "FIXED_CTR0", "FIXED_CTR1", "FIXED_CTR2" };

	return counter < MAX_GENERAL ? general[counter] : fixed[counter - FIXED_BASE];
}

static const char *resource_name(const struct p4pmu_pmu *pmu, unsigned resource)
{
	const struct model *model = model_of(pmu);

	if (resource == BRANCH_STACK)
		return model->arch_lbr ? "LBR_CTL" : "LBR_SELECT";
	if (resource >= EXTRA_REGISTERS || !model->extra_valid[resource])
		return NULL;
	return p4pmu_evtsel_extras[resource].name;
}

static const char *resource_rule(unsigned resource)
{
	if (resource == BRANCH_STACK)
		return "a CPU has one branch stack";
	return is_offcore(resource)
		       ? "each of the two offcore registers holds one value, and has its own bits"
		       : "it holds one value";
}

const struct family_placement p4pmu_evtsel_placement = {
	.admit = admit,
	.place = place,
	.resolve = resolve,
	.counter_name = counter_name,
	.resource_name = resource_name,
	.resource_rule = resource_rule,
	.solve_rank = solve_rank,
	.open_rank = open_rank,
};
