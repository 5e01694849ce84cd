/* Which processor this is. */
#include <stdio.h>

#include <p4pmu/intel.h>

#include "backend/host/host.h"
#include "backend/perf/perf.h"
#include "core/family.h"
#include "pmu/models.h"

enum { EAX, EBX, ECX, EDX };

static const struct p4pmu_pmu *find_x86_model(const char *vendor, uint32_t signature)
{
	unsigned family = (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
	unsigned model = (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
	char processor[32];

	snprintf(processor, sizeof processor, "%s-%u-%x", vendor, family, model);
	return p4pmu_model_of_processor(processor);
}

/* Linux's view comes first: a hypervisor or a firmware can hide what CPUID promises. */
static void detect_branch_stack(const struct os *os, struct p4pmu_machine *machine)
{
	long long depth = p4pmu_read_number(os, 0, SYSFS_PMUS "/cpu/caps/branches");
	long long logging = p4pmu_read_number(os, 0, SYSFS_PMUS "/cpu/caps/branch_counter_nr");
	uint32_t leaf[4];

	os->cpuid(os, 0x1c, leaf);
	if (depth > 0) {
		machine->lbr_depth = (uint32_t)depth;
		machine->lbr_log_counters = logging > 0 && logging < 32 ? (1U << logging) - 1 : 0;
		machine->flags |= P4PMU_MACHINE_LBR_KNOWN;
	} else if (leaf[EAX] & 0xff) {
		p4pmu_arch_lbr_enumerate(machine, leaf[EAX], leaf[ECX]);
	}
}

static bool runs_threads(const struct os *os)
{
	long long active = p4pmu_read_number(os, -1, "/sys/devices/system/cpu/smt/active");
	struct cpus siblings;

	p4pmu_cpus_siblings(os, 0, &siblings);
	return active > 0 || p4pmu_cpus_count(&siblings) > 1;
}

static void detect_processor(const struct os *os, struct p4pmu_machine *machine)
{
	uint32_t leaf[4];

	os->cpuid(os, 0, leaf);
	const uint32_t words[] = { leaf[EBX], leaf[EDX], leaf[ECX] };
	char vendor[sizeof words + 1] = "";

	for (size_t i = 0; i < sizeof words; i++)
		vendor[i] = (char)(words[i / 4] >> i % 4 * 8);
	os->cpuid(os, 1, leaf);
	*machine =
		(struct p4pmu_machine){ .size = sizeof *machine,
					.pmu = *vendor ? find_x86_model(vendor, leaf[EAX])
						       : p4pmu_model_of_processor(os->platform(os)),
					.signature = leaf[EAX] };
	if (!strcmp(vendor, "GenuineIntel"))
		detect_branch_stack(os, machine);
	if (runs_threads(os))
		machine->flags |= P4PMU_MACHINE_HT;
}

void p4pmu_host_detect(const struct os *os, struct p4pmu_machine *machine)
{
	const struct rights rights = p4pmu_host_rights(os);

	detect_processor(os, machine);
	machine->paranoid = MIN(rights.paranoid, 1);
	if (!rights.privileged)
		machine->flags |= P4PMU_MACHINE_UNPRIVILEGED;
}

void p4pmu_host_machine_on(const struct os *os, struct p4pmu_machine *machine)
{
	const struct rights rights = p4pmu_host_rights(os);

	detect_processor(os, machine);
	machine->paranoid = rights.paranoid;
	if (rights.shut_out || !rights.privileged)
		machine->flags |= P4PMU_MACHINE_UNPRIVILEGED;
	/* Verdicts refuse every event above level 2, which this kernel does not. */
	if (!rights.shut_out && !rights.privileged)
		machine->paranoid = MIN(rights.paranoid, 2);
}

int p4pmu_host_machine(struct p4pmu_machine *machine, struct p4pmu_error *why)
{
	struct p4pmu_machine host;

	p4pmu_host_machine_on(p4pmu_os(), &host);
	if (p4pmu_copy_out(machine, &host, sizeof host))
		return FAIL(why, P4PMU_E_ARGUMENT,
			    "struct p4pmu_machine has no valid size; set its size member to its "
			    "sizeof");
	return 0;
}

int p4pmu_host_require(const struct os *os, const struct p4pmu_machine *wanted,
		       struct p4pmu_machine *machine, struct p4pmu_error *why)
{
	struct p4pmu_machine given = { 0 };
	int status = wanted ? p4pmu_machine_import(&given, wanted, why) : 0;

	p4pmu_host_detect(os, machine);
	if (status || !wanted || given.pmu == machine->pmu)
		return status;
	return FAIL(why, P4PMU_E_UNSUPPORTED,
		    "this host's PMU is %s, not %s; count that one on the mock backend, which "
		    "simulates it",
		    p4pmu_pmu_name(machine->pmu), p4pmu_pmu_name(given.pmu));
}

struct kind_search {
	const struct os *os;
	uint32_t type;
	struct core_kind *kind;
};

static int match_kind(void *context, const char *name)
{
	const struct kind_search *search = context;

	snprintf(search->kind->name, sizeof search->kind->name, "%s", name);
	return p4pmu_read_number(search->os, -1, SYSFS_PMUS "/%s/type", name) == search->type &&
	       p4pmu_cpus_read(search->os, &search->kind->cpus, SYSFS_PMUS "/%s/cpus", name);
}

bool p4pmu_host_lacks_extended_type(const struct os *os, const struct perf_event_attr *attr,
				    struct core_kind *kind)
{
	struct kind_search search = { os, (uint32_t)(attr->config >> 32), kind };
	/* Every core counts cycles, so only the type can be at fault. */
	struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE,
					  .config = attr->config & BITS(63, 32),
					  .exclude_kernel = 1 };

	if ((attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE) || !search.type)
		return false;
	int error = p4pmu_perf_probe(os, &cycles, THIS_THREAD);

	return (error == ENOENT || error == EINVAL) &&
	       os->list(os, SYSFS_PMUS, match_kind, &search) > 0;
}
