/* The branch stack: Knights Landing's ring, and the architectural LBR with event logging. */
#include "pmu/evtsel/intel/intel.h"

enum {
	MSR_LBR_TOS = 0x1c9,
	MSR_DEBUGCTL = 0x1d9,
	MSR_KNL_LBR_FROM = 0x680,
	MSR_KNL_LBR_TO = 0x6c0,
	MSR_ARCH_LBR_INFO = 0x1200,
	MSR_LBR_DEPTH = 0x14cf,
	MSR_ARCH_LBR_FROM = 0x1500,
	MSR_ARCH_LBR_TO = 0x1600,
};

#define DEBUGCTL_FREEZE_ON_PMI BIT(11)
#define STATUS_LBR_FROZEN BIT(58)
#define FROM_MISPREDICTED BIT(63)
#define INFO_CYCLES BITS(15, 0)
#define INFO_COUNTS BITS(39, 32)
#define INFO_TYPE BITS(59, 56)
#define INFO_CYCLES_VALID BIT(60)
#define INFO_MISPREDICTED BIT(63)
#define CPUID_DEPTHS BITS(7, 0)
#define CPUID_LOG_COUNTERS BITS(19, 16)

enum { SELECT_ALL = 0x1ff, COUNT_MAX = 3 };

int p4pmu_arch_lbr_enumerate(struct p4pmu_machine *machine, uint32_t eax, uint32_t ecx)
{
	struct p4pmu_machine ours;
	int status = machine ? p4pmu_copy_in(&ours, sizeof ours, machine, "machine", NULL)
			     : P4PMU_E_ARGUMENT;

	if (status < 0 || machine->size < offsetof(struct p4pmu_machine, counters))
		return P4PMU_E_ARGUMENT;
	machine->flags |= P4PMU_MACHINE_LBR_KNOWN;
	machine->lbr_depth = 0;
	for (uint64_t depths = eax & CPUID_DEPTHS; depths; depths >>= 1)
		machine->lbr_depth += 8;
	machine->lbr_log_counters =
		machine->lbr_depth ? (uint32_t)field_get(ecx, CPUID_LOG_COUNTERS) : 0;
	return 0;
}

static uint8_t prediction(bool mispredicted)
{
	return mispredicted ? P4PMU_BRANCH_WAS_MISPREDICTED : P4PMU_BRANCH_WAS_PREDICTED;
}

int p4pmu_knl_lbr_decode(const uint64_t from[P4PMU_KNL_LBR_DEPTH],
			 const uint64_t to[P4PMU_KNL_LBR_DEPTH], uint64_t top,
			 struct p4pmu_branch branches[P4PMU_KNL_LBR_DEPTH])
{
	if (!from || !to || !branches)
		return P4PMU_E_ARGUMENT;
	for (unsigned age = 0; age < P4PMU_KNL_LBR_DEPTH; age++) {
		uint64_t at = (top - age) % P4PMU_KNL_LBR_DEPTH;

		if (!from[at])
			return (int)age;
		/* The flag has taken the place of the address's sign. */
		branches[age] = (struct p4pmu_branch){
			.from = (from[at] & ~FROM_MISPREDICTED) |
				(from[at] << 1 & FROM_MISPREDICTED),
			.to = to[at],
			.flags = prediction(from[at] & FROM_MISPREDICTED),
		};
	}
	return P4PMU_KNL_LBR_DEPTH;
}

static struct p4pmu_branch arch_branch(const struct p4pmu_arch_lbr_entry *entry,
				       const uint8_t *counters, size_t logged)
{
	/* perf's COND, IND, UNCOND, IND_CALL, CALL and RET; the rest would need the instruction. */
	static const uint8_t types[16] = { 1, 3, 2, 5, 4, 6 };
	struct p4pmu_branch branch = {
		.from = entry->from,
		.to = entry->to,
		.cycles = entry->info & INFO_CYCLES_VALID ? entry->info & INFO_CYCLES : 0,
		.flags = prediction(entry->info & INFO_MISPREDICTED),
		.type = types[field_get(entry->info, INFO_TYPE)],
		.logged = (uint8_t)logged,
	};

	for (size_t i = 0; i < logged; i++) {
		branch.counts[i] =
			field_get(entry->info, INFO_COUNTS) >> 2 * counters[i] & COUNT_MAX;
		branch.saturated |= (uint8_t)((branch.counts[i] == COUNT_MAX) << i);
	}
	return branch;
}

int p4pmu_arch_lbr_decode(const struct p4pmu_arch_lbr_entry *entries, size_t count,
			  const uint8_t *counters, size_t logged, struct p4pmu_branch *branches)
{
	size_t used = 0;

	if ((count && (!entries || !branches)) || count > P4PMU_MAX_BRANCHES ||
	    logged > MAX_LOGGING || (logged && !counters))
		return P4PMU_E_ARGUMENT;
	for (size_t i = 0; i < logged; i++)
		if (counters[i] >= MAX_LOGGING)
			return P4PMU_E_ARGUMENT;
	for (; used < count && entries[used].from; used++)
		branches[used] = arch_branch(&entries[used], counters, logged);
	return (int)used;
}

uint32_t p4pmu_evtsel_lbr_switch(const struct p4pmu_pmu *pmu)
{
	return has_quirk(pmu, ARCH_LBR) ? MSR_LBR_CTL : MSR_DEBUGCTL;
}

/* The counters of the logging events, in the order asked for. Returns how many. */
static size_t logging_counters(const struct pass *pass, uint8_t counters[MAX_LOGGING])
{
	size_t logged = 0;

	for (unsigned i = 0; i < pass->count; i++)
		if (pass->slots[i]->event.flags & EVENT_LOGS)
			counters[logged++] = pass->slots[i]->counter;
	return logged;
}

/* A frozen call stack would miss the handler's returns. */
static bool freezes(const struct pass *pass)
{
	uint64_t filter = pass->request->branch_filter;

	return filter && pass->interrupts && !(filter & P4PMU_BRANCH_CALL_STACK);
}

void p4pmu_evtsel_lbr_list_writes(const struct pass *pass, struct writes *writes)
{
	const struct p4pmu_machine *machine = &pass->request->machine;
	const struct p4pmu_pmu *pmu = machine->pmu;
	uint64_t filter = pass->request->branch_filter;
	uint8_t counters[MAX_LOGGING];

	/* Writing the depth empties the stack. Saved and restored like any setting, it does so
	 * whenever the counters change hands, so that no entry outlives the events it counted. */
	if (has_quirk(pmu, ARCH_LBR) && (filter || logging_counters(pass, counters)))
		add_write(writes, P4PMU_WRITE_SETUP, MSR_LBR_DEPTH, UINT64_MAX, lbr_depth(machine));
	if (!filter)
		return;

	uint32_t kept = p4pmu_evtsel_lbr_selection(
		pmu, p4pmu_evtsel_lbr_levels(filter, pass->slots[0]->event.flags));
	if (has_quirk(pmu, ARCH_LBR)) {
		add_write(writes, P4PMU_WRITE_SETUP, MSR_LBR_CTL, ~LBR_ON, kept);
		/* An interrupt that nobody served would keep it frozen. */
		add_write(writes, P4PMU_WRITE_STROBE, MSR_GLOBAL_OVF_CTRL, UINT64_MAX,
			  STATUS_LBR_FROZEN);
	} else {
		add_write(writes, P4PMU_WRITE_SETUP, MSR_LBR_SELECT, UINT64_MAX, kept ^ SELECT_ALL);
		for (unsigned i = 0; i < P4PMU_KNL_LBR_DEPTH; i++) {
			add_write(writes, P4PMU_WRITE_STROBE, MSR_KNL_LBR_FROM + i, UINT64_MAX, 0);
			add_write(writes, P4PMU_WRITE_STROBE, MSR_KNL_LBR_TO + i, UINT64_MAX, 0);
		}
	}
	add_write(writes, P4PMU_WRITE_SETUP, MSR_DEBUGCTL, DEBUGCTL_FREEZE_ON_PMI,
		  freezes(pass) ? DEBUGCTL_FREEZE_ON_PMI : 0);
	add_write(writes, P4PMU_WRITE_ENABLE, p4pmu_evtsel_lbr_switch(pmu), LBR_ON, LBR_ON);
}

/* Knights Landing freezes by clearing the enable bit, which starting again sets. */
int p4pmu_evtsel_lbr_rearm(const struct pass *pass, const struct checked_port *port)
{
	if (!freezes(pass) || !has_quirk(pass->request->machine.pmu, ARCH_LBR))
		return 0;
	return p4pmu_write_register(port, MSR_GLOBAL_OVF_CTRL, STATUS_LBR_FROZEN);
}

static int read_ring(const struct checked_port *port, struct p4pmu_branch *branches,
		     size_t capacity)
{
	uint64_t from[P4PMU_KNL_LBR_DEPTH], to[P4PMU_KNL_LBR_DEPTH], top;
	struct p4pmu_branch all[P4PMU_KNL_LBR_DEPTH];
	int status = p4pmu_read_register(port, MSR_LBR_TOS, &top);

	for (unsigned i = 0; i < P4PMU_KNL_LBR_DEPTH && status >= 0; i++) {
		status = p4pmu_read_register(port, MSR_KNL_LBR_FROM + i, &from[i]);
		if (status >= 0)
			status = p4pmu_read_register(port, MSR_KNL_LBR_TO + i, &to[i]);
	}
	if (status < 0)
		return status;

	size_t count = (size_t)p4pmu_knl_lbr_decode(from, to, top, all);
	for (size_t i = 0; i < count && i < capacity; i++)
		branches[i] = all[i];
	return (int)MIN(count, capacity);
}

static int read_arch(const struct pass *pass, const struct checked_port *port,
		     struct p4pmu_branch *branches, size_t capacity)
{
	uint8_t counters[MAX_LOGGING];
	size_t logged = logging_counters(pass, counters);
	unsigned i = 0;

	for (; i < lbr_depth(&pass->request->machine) && i < capacity; i++) {
		struct p4pmu_arch_lbr_entry entry;
		int status = p4pmu_read_register(port, MSR_ARCH_LBR_FROM + i, &entry.from);

		if (status >= 0 && !entry.from)
			break;
		if (status >= 0)
			status = p4pmu_read_register(port, MSR_ARCH_LBR_TO + i, &entry.to);
		if (status >= 0)
			status = p4pmu_read_register(port, MSR_ARCH_LBR_INFO + i, &entry.info);
		if (status < 0)
			return status;
		branches[i] = arch_branch(&entry, counters, logged);
	}
	return (int)i;
}

/* Recording pauses meanwhile, or the reader's own branches would move the entries. */
int p4pmu_evtsel_lbr_read(const struct pass *pass, const struct checked_port *port,
			  struct p4pmu_branch *branches, size_t capacity)
{
	const struct p4pmu_pmu *pmu = pass->request->machine.pmu;
	uint32_t address = p4pmu_evtsel_lbr_switch(pmu);
	uint64_t control;
	int status = p4pmu_read_register(port, address, &control);

	if (status >= 0 && control & LBR_ON)
		status = p4pmu_write_register(port, address, control & ~LBR_ON);
	if (status < 0)
		return status;

	int count = has_quirk(pmu, ARCH_LBR) ? read_arch(pass, port, branches, capacity)
					     : read_ring(port, branches, capacity);
	if (control & LBR_ON)
		status = p4pmu_write_register(port, address, control);
	return status < 0 ? status : count;
}
