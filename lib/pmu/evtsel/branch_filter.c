/* What perf's branch filters mean to a branch stack. */
#include "pmu/evtsel/evtsel.h"

/* Sources: Linux 6.12, arch/x86/events/intel/lbr.c. */
static const struct {
	uint32_t filter, select, control; /* perf's bit, and its bits in LBR_SELECT and LBR_CTL */
} selections[] = {
	{ P4PMU_BRANCH_USER, 0x002, 0x000004 },	      { P4PMU_BRANCH_KERNEL, 0x001, 0x000002 },
	{ P4PMU_BRANCH_ANY, 0x1fc, 0x7f0000 },	      { P4PMU_BRANCH_ANY_CALL, 0x118, 0x580000 },
	{ P4PMU_BRANCH_ANY_RETURN, 0x120, 0x600000 }, { P4PMU_BRANCH_IND_CALL, 0x010, 0x100000 },
	{ P4PMU_BRANCH_COND, 0x004, 0x010000 },	      { P4PMU_BRANCH_CALL_STACK, 0, 0x380008 },
	{ P4PMU_BRANCH_IND_JUMP, 0x040, 0x040000 },   { P4PMU_BRANCH_CALL, 0x008, 0x080000 },
};

uint64_t p4pmu_evtsel_lbr_levels(uint64_t filter, unsigned excludes)
{
	_Static_assert((int)BRANCH_LEVELS == (int)EVENT_EXCLUDES, "the same three bits");

	return filter & BRANCH_LEVELS ? filter : filter | (~excludes & BRANCH_LEVELS);
}

uint32_t p4pmu_evtsel_lbr_selection(const struct p4pmu_pmu *pmu, uint64_t filter)
{
	uint32_t kept = 0;

	for (size_t i = 0; i < ARRAY_SIZE(selections); i++)
		if (filter & selections[i].filter)
			kept |= has_quirk(pmu, ARCH_LBR) ? selections[i].control
							 : selections[i].select;
	return kept;
}

int p4pmu_evtsel_lbr_judge(const struct p4pmu_machine *machine, uint64_t filter,
			   struct p4pmu_error *why)
{
	if (!lbr_depth(machine))
		return VERDICT(why, P4PMU_LINUX_EOPNOTSUPP,
			       "this machine shows no branch stack; drop the branch filter");
	if (!(filter & P4PMU_BRANCH_CALL_STACK))
		return P4PMU_LINUX_OK;
	if (!has_quirk(machine->pmu, LBR_CALL_STACK))
		return VERDICT(why, P4PMU_LINUX_EOPNOTSUPP,
			       "this branch stack has no call-stack mode; use `any_call,any_ret`");
	if (filter & BITS(10, 3)) /* ANY to COND */
		return VERDICT(why, P4PMU_LINUX_EINVAL,
			       "call-stack mode chooses its own kinds of branch; drop the others");
	return P4PMU_LINUX_OK;
}
