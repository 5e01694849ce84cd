/* The host as a machine: a kind of core, and the user's rights. */
#include "backend/host/host.h"
#include "core/family.h"
#include "pmu/models.h"

static struct p4pmu_machine with_rights(const struct os *os, const struct core_kind *kind,
					bool for_backend)
{
	const struct rights rights = p4pmu_host_rights(os);
	struct p4pmu_machine machine = kind->machine;

	machine.paranoid = rights.paranoid;
	if (!rights.privileged || (rights.shut_out && !for_backend))
		machine.flags |= P4PMU_MACHINE_UNPRIVILEGED;
	if (for_backend)
		machine.paranoid = MIN(rights.paranoid, 1);
	/* Verdicts refuse every event above level 2, which this kernel does not. */
	else if (!rights.shut_out && !rights.privileged)
		machine.paranoid = MIN(rights.paranoid, 2);
	return machine;
}

void p4pmu_host_detect(const struct os *os, struct p4pmu_machine *machine)
{
	p4pmu_host_require(os, NULL, machine, NULL);
}

bool p4pmu_host_kind_on(const struct os *os, size_t index, struct p4pmu_machine *machine)
{
	struct core_kinds kinds;

	p4pmu_host_find_kinds(os, &kinds);
	if (index >= kinds.count)
		return false;
	*machine = with_rights(os, &kinds.kind[index], false);
	return true;
}

int p4pmu_host_kind(size_t index, struct p4pmu_machine *machine, struct p4pmu_error *why)
{
	struct p4pmu_machine kind;

	if (!p4pmu_host_kind_on(p4pmu_os(), index, &kind))
		return 0;
	if (p4pmu_copy_out(machine, &kind, sizeof kind))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "struct p4pmu_machine has no valid size; set its size member to its "
			    "sizeof");
	return 1;
}

int p4pmu_host_machine(struct p4pmu_machine *machine, struct p4pmu_error *why)
{
	int status = p4pmu_host_kind(0, machine, why);

	return MIN(status, 0);
}

int p4pmu_host_require(const struct os *os, const struct p4pmu_machine *wanted,
		       struct p4pmu_machine *machine, struct p4pmu_error *why)
{
	struct p4pmu_machine given = { 0 };
	struct core_kinds kinds;
	int status = wanted ? p4pmu_machine_import(&given, wanted, why) : 0;

	p4pmu_host_find_kinds(os, &kinds);
	const struct core_kind *kind = p4pmu_kind_of_model(&kinds, given.pmu);

	*machine = with_rights(os, kind ? kind : kinds.kind, true);
	machine->flags |= given.flags & PARSING_FLAGS;
	if (status || !wanted || kind)
		return status;
	/* A caller may do without tables that only advise. */
	if (given.pmu == p4pmu_generic() && is_advisory(machine->pmu)) {
		machine->pmu = given.pmu;
		return 0;
	}
	return FAIL(why, P4PMU_E_UNSUPPORTED, "this host's PMU is %s, not %s; count that one %s",
		    p4pmu_pmu_name(machine->pmu), p4pmu_pmu_name(given.pmu),
		    p4pmu_model_vendor(given.pmu) == VENDOR_ARM
			    ? "with the perf backend on such a host, as Arm has no msr device and "
			      "no simulator"
			    : "on the mock backend, which simulates it");
}
