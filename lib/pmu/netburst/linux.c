/* A model of what Linux 6.12's NetBurst driver accepts and gets wrong. */
#include "pmu/netburst/netburst.h"

#include "core/event/generic.h"

#define USE_MSR "; use the msr backend"

/* A thread takes the ESCR of its own number, unless the event cannot use that one. */
static unsigned linux_side(unsigned key, unsigned thread)
{
	return p4pmu_netburst_rows[key].flags >> thread & 1 ? !thread : thread;
}

unsigned p4pmu_netburst_linux_escr(unsigned key, unsigned thread)
{
	unsigned side = key == RETIRED_MISPRED_BRANCH_TYPE ? 0 : linux_side(key, thread);

	return 2U * p4pmu_netburst_rows[key].pair + side;
}

uint32_t p4pmu_netburst_linux_counters(unsigned key, unsigned thread)
{
	const struct row *row = &p4pmu_netburst_rows[key];
	uint32_t counters = p4pmu_netburst_pairs[row->pair].counters[linux_side(key, thread)];

	if (!(counters & BITS(3, 0)))
		return counters;
	/* Of counters 0 to 3 it takes the even ones, unless both threads must share one ESCR. */
	return counters & (thread && row->flags & (NOT_EVEN | NOT_ODD) ? 0xa : 0x5);
}

/* The mask bits that Linux accepts. */
static unsigned linux_mask(unsigned key)
{
	const struct row *row = &p4pmu_netburst_rows[key];

	if (key == TC_DELIVER_MODE)
		return 0x7f;
	if (key == IOQ_ALLOCATION || key == IOQ_ACTIVE_ENTRIES)
		return 0xefe1;
	if (key == MACHINE_CLEAR)
		return 0x7;
	return row->flags & UNVERIFIED ? 0 : row->defined;
}

static int refuse_generic(const struct p4pmu_config *config, struct p4pmu_error *why)
{
	enum { ITLB_CACHE = 4, NODE_CACHE = 6 };
	unsigned cache = config->config & 0xff;

	if (!p4pmu_generic_by_config(config->type, config->config))
		return VERDICT(why, P4PMU_LINUX_EINVAL, "perf defines no such generic event");
	if (config->type == TYPE_HARDWARE)
		return VERDICT(why, P4PMU_LINUX_MISCOUNTS,
			       "NetBurst has no such event, yet Linux opens it and counts nothing");
	int verdict = cache == ITLB_CACHE || cache == NODE_CACHE ? P4PMU_LINUX_EINVAL
								 : P4PMU_LINUX_ENOENT;
	return VERDICT(why, verdict, "Linux maps this cache event to nothing on NetBurst");
}

/* Its checks of a raw config, in its order. */
static int refuse_raw(const struct p4pmu_machine *machine, uint64_t config, struct p4pmu_error *why)
{
	unsigned key = key_of(config);
	unsigned mask = (unsigned)field_get(config, CONFIG_MASK);

	if (key >= X87_SIMD_MOVES_UOP)
		return VERDICT(why, P4PMU_LINUX_EINVAL, "Linux has no event with key %u", key);
	const struct row *row = &p4pmu_netburst_rows[key];
	bool shared = has_ht(machine) && row->flags & LINUX_SHARED;

	if (!model_has(machine->pmu, row))
		return VERDICT(why, P4PMU_LINUX_EINVAL, "this model lacks %s", text_at(row->name));
	if (shared && paranoid_above(machine, 0))
		return VERDICT(why, P4PMU_LINUX_EACCES,
			       "%s also counts the sibling thread, which needs perf_event_paranoid "
			       "0; run sysctl kernel.perf_event_paranoid=0 as root",
			       text_at(row->name));
	if (shared && mask & ~linux_mask(TC_DELIVER_MODE))
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "with Hyper-Threading, Linux checks the mask of %s against another "
			       "event's and refuses it, even to root" USE_MSR,
			       text_at(row->name));
	if (!shared && mask & ~linux_mask(key))
		return VERDICT(why, P4PMU_LINUX_EINVAL, "Linux does not know mask %#x of %s%s",
			       mask & ~linux_mask(key), text_at(row->name),
			       mask & ~(row->defined | row->unverified) ? "" : USE_MSR);
	if (config & CONFIG_PEBS || (config & CONFIG_METRIC) > REPLAY_METRICS)
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "Linux refuses the PEBS bit, and replay metrics above 9");
	return P4PMU_LINUX_OK;
}

/* Why an event that opens is wrong, or NULL. */
static const char *find_miscount(const struct p4pmu_machine *machine, uint64_t config,
				 unsigned thread)
{
	unsigned key = key_of(config);
	unsigned active = (unsigned)field_get(config, CCCR_ACTIVE);

	if (thread && key == RETIRED_MISPRED_BRANCH_TYPE)
		return "on thread 1, Linux writes retired_mispred_branch_type into thread 0's "
		       "ESCR, and counts nothing";
	if (thread && key == BSQ_ALLOCATION)
		return "on thread 1, Linux puts BSQ_allocation on counter 1, which it knows as "
		       "broken";
	if (p4pmu_netburst_rows[key].flags & UNVERIFIED)
		return "Linux points this event's counter at the instruction TLB's ESCR";
	if (config & (CCCR_FORCE_OVF | CCCR_CASCADE) || (has_ht(machine) && active % ACTIVE_ANY))
		return "Linux silently drops the active thread, FORCE_OVF and the cascade bit";
	return NULL;
}

/* What Linux programs for a config that opens. */
static uint64_t packed_config(const struct p4pmu_config *config)
{
	struct event event = { .config = 0 };

	if (config->type == TYPE_RAW)
		return config->config;
	p4pmu_netburst_configs.generic(config->type, config->config, &event);
	return event.config == CYCLES_CONFIG ? CYCLES_CONFIG | CONFIG_ALIASABLE : event.config;
}

static int COLD judge_open(const struct p4pmu_machine *machine, const struct p4pmu_config *config,
			   unsigned thread, struct p4pmu_error *why)
{
	uint64_t packed = packed_config(config);
	int verdict = P4PMU_LINUX_OK;

	if (config->type == TYPE_RAW)
		verdict = refuse_raw(machine, packed, why);
	else if (!packed)
		verdict = refuse_generic(config, why);
	if (verdict)
		return verdict;
	if (config->precise || config->branch_filter)
		return VERDICT(why, P4PMU_LINUX_MISCOUNTS,
			       "Linux accepts precise events and branch stacks on NetBurst, and "
			       "serves neither; drop them, or embed the driver in a kernel");
	const char *miscount = find_miscount(machine, packed, thread);
	return miscount ? VERDICT(why, P4PMU_LINUX_MISCOUNTS, "%s" USE_MSR, miscount) : verdict;
}

/* The registers that a group has taken. */
struct taken {
	uint64_t escrs;
	uint32_t counters;
};

static int first_fit(struct taken *taken, uint64_t config, unsigned thread)
{
	unsigned key = key_of(config);
	uint32_t free = p4pmu_netburst_linux_counters(key, thread) & ~taken->counters;
	uint64_t escr = BIT(p4pmu_netburst_linux_escr(key, thread));

	if (!free || taken->escrs & escr)
		return -1;
	taken->escrs |= escr;
	taken->counters |= free & -free;
	return (int)lowest_bit(free);
}

static uint64_t alias_of(uint64_t config)
{
	uint64_t match = config & (BITS(62, 36) | CCCR_FILTER);

	if (!(config & CONFIG_ALIASABLE) || (match != CYCLES_CONFIG && match != CYCLES_ALIAS))
		return 0;
	return match == CYCLES_CONFIG ? CYCLES_ALIAS : CYCLES_CONFIG;
}

static int COLD judge_group(const struct p4pmu_machine *machine, const struct p4pmu_config *configs,
			    size_t count, bool leads, unsigned thread,
			    struct p4pmu_outcome *outcomes, struct p4pmu_error *why)
{
	struct taken taken = { 0, 0 };
	uint64_t metric = 0;

	(void)machine, (void)leads;
	for (size_t i = 0; i < count; i++) {
		uint64_t config = packed_config(&configs[i]), alias = 0;
		const char *miscount = NULL;
		int counter = first_fit(&taken, config, thread);

		if (counter < 0 && (alias = alias_of(config)))
			counter = first_fit(&taken, alias, thread);
		if (counter < 0)
			return VERDICT(
				why, P4PMU_LINUX_EINVAL,
				"Linux gives a thread one ESCR of each pair, first come first "
				"served, and has no room left for %s; reorder or split the "
				"group, or use the msr backend",
				text_at(p4pmu_netburst_rows[key_of(config)].name));
		if (alias == CYCLES_CONFIG)
			miscount =
				"Linux swaps the alias of cycles back, and loses its ESCR select";
		else if (alias && configs[i].flags & (P4PMU_EXCLUDE_USER | P4PMU_EXCLUDE_KERNEL))
			miscount =
				"Linux swaps cycles for an alias that counts every privilege level";
		else if (metric && config & CONFIG_METRIC && metric != (config & CONFIG_METRIC))
			miscount = "Linux lets one replay metric overwrite another";
		if (config & CONFIG_METRIC)
			metric = config & CONFIG_METRIC;
		outcomes[i].counter = counter;
		if (miscount && !outcomes[i].verdict)
			outcomes[i].verdict = VERDICT(why, P4PMU_LINUX_MISCOUNTS,
						      "%s; split the group", miscount);
	}
	return P4PMU_LINUX_OK;
}

static int COLD judge_event(const struct p4pmu_machine *machine, const struct event *event,
			    struct p4pmu_error *why)
{
	struct event helpers[P4PMU_MAX_HELPERS];
	unsigned reached = has_ht(machine) ? NOT_EVEN | NOT_ODD : NOT_EVEN;

	if (!p4pmu_netburst_helpers(event, helpers) || !(helpers[0].extra & reached))
		return P4PMU_LINUX_OK;
	return VERDICT(
		why, P4PMU_LINUX_MISCOUNTS,
		"it needs %s in %s, where Linux cannot keep it on every thread" USE_MSR,
		text_at(row_of(helpers)->name),
		p4pmu_netburst_pairs[row_of(helpers)->pair].names[helpers->extra & NOT_EVEN]);
}

static int encode(const struct event *event, struct p4pmu_config *config, struct p4pmu_error *why)
{
	if (event->row == X87_SIMD_MOVES_UOP || event->extra & EXTRA_ACTIVE_NONE)
		return FAIL(why, P4PMU_E_UNSUPPORTED,
			    "Linux has no config for %s; use the msr backend",
			    event->row == X87_SIMD_MOVES_UOP ? text_at(row_of(event)->name)
							     : "active=none");
	/* Linux could swap generic cycles for an alias that ignores privilege levels. */
	if (event->generic == GENERIC_CYCLES && event->flags & EVENT_EXCLUDES) {
		config->type = TYPE_RAW;
		config->config = event->config;
	}
	return 0;
}

const struct family_linux p4pmu_netburst_linux = {
	.open = judge_open,
	.group = judge_group,
	.event = judge_event,
	.encode = encode,
};
