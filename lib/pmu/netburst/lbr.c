/* The branch stack. */
#include "pmu/netburst/netburst.h"

enum { MSR_LBR_TOS = 0x1da, MSR_LBR_PACKED = 0x1db, MSR_LBR_FROM = 0x680, MSR_LBR_TO = 0x6c0 };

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

int p4pmu_netburst_branches(const struct pass *pass, const struct checked_port *port,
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
